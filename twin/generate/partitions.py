"""Raise the walls, doors and windows of one floor from its rooms' cells and links."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import shapely
from shapely import LineString, MultiLineString, Point, Polygon

from twin.areas import sides_of
from twin.generate.design import XY, Material, Opening, Wall
from twin.generate.sketch import OUTSIDE, Link, Room

GRID_M = 0.001
OUTER_WALL_M = 0.5
INNER_WALL_M = 0.25
GLASS_WALL_M = 0.1
JAMB_M = 0.3

_OPENINGS = {
    "door": Opening("door", 0, 1.0, 2.1, Material.STEEL),
    "double door": Opening("door", 0, 1.8, 2.2, Material.STEEL),
    "glass front": Opening("door", 0, 1.8, 2.4, Material.GLASS),
    "window": Opening("window", 0, 2.4, 1.6, Material.GLASS, sill_m=0.9),
    "gap": Opening("gap", 0, 1.0, 2.1, Material.CONCRETE),
}


@dataclass(eq=False)
class _Run:
    """A straight length of wall with the same two rooms beside it."""

    line: LineString
    between: frozenset[str]
    glazed: bool
    openings: list[Opening] = field(default_factory=list)

    @property
    def thickness_m(self) -> float:
        if self.glazed:
            return GLASS_WALL_M
        return OUTER_WALL_M if OUTSIDE in self.between else INNER_WALL_M


def raise_walls(rooms: Sequence[Room], *, height_m: float) -> tuple[Wall, ...]:
    links: defaultdict[frozenset[str], list[Link]] = defaultdict(list)
    borders = _borders(rooms)
    for room in rooms:
        for link in room.links:
            pair = frozenset((room.long_name, link.to))
            if pair not in borders:
                raise ValueError(
                    f"{room.long_name} does not touch {link.to or 'the outside'}; move one of them."
                )
            links[pair].append(link)
    runs = []
    for pair, segments in borders.items():
        kinds = {link.kind for link in links[pair]}
        if "open" not in kinds:
            # An outside wall is glazed only where its doors are, or a whole pavilion would turn to glass.
            shared = [
                _Run(line, pair, "glass front" in kinds and OUTSIDE not in pair)
                for line in _straight(segments)
            ]
            for link in links[pair]:
                _pierce(shared, link)
            runs += shared
    sunk = defaultdict(float, {room.long_name: room.sunk_m for room in rooms})
    return tuple(
        Wall(
            start=_ends(run.line)[0],
            end=_ends(run.line)[1],
            thickness_m=run.thickness_m,
            outline=outline,
            height_m=height_m + (depth := max(sunk[name] for name in run.between)),
            material=Material.GLASS if run.glazed else Material.CONCRETE,
            openings=tuple(run.openings),
            base_m=-depth,
            external=OUTSIDE in run.between,
        )
        for run, outline in zip(runs, _mitred(runs), strict=True)
    )


def _borders(rooms: Sequence[Room]) -> dict[frozenset[str], list[LineString]]:
    """The cells' edges, by the names on their two sides."""
    cells = np.array([room.cell for room in rooms])
    ends = sides_of(shapely.get_parts(shapely.union_all(shapely.boundary(cells), grid_size=GRID_M)))
    beside: list[list[str]] = [[] for _ in ends]
    middles = np.asarray(shapely.points(ends.mean(axis=1)))
    for segment, room in shapely.STRtree(cells).query(middles, "dwithin", 2 * GRID_M).T:
        beside[segment].append(rooms[room].long_name)
    borders = defaultdict(list)
    for names, edge in zip(beside, ends, strict=True):
        borders[frozenset([*names, OUTSIDE][:2])].append(LineString(edge))
    return dict(borders)


def _straight(segments: list[LineString]) -> list[LineString]:
    if len(segments) == 1:
        return segments
    chains = shapely.get_parts(shapely.line_merge(MultiLineString(segments)).simplify(2 * GRID_M))
    return [LineString(chain.coords[i : i + 2]) for chain in chains for i in range(len(chain.coords) - 1)]


def _pierce(runs: list[_Run], link: Link) -> None:
    template = replace(_OPENINGS[link.kind], **(link.size._asdict() if link.size else {}))
    margin = template.width_m / 2 + JAMB_M
    wide_enough = [run for run in runs if run.line.length >= 2 * margin]
    if not wide_enough:
        raise ValueError(
            f"The wall to {link.to or 'the outside'} is too short for a {link.kind}; lengthen it."
        )
    middle = MultiLineString([run.line for run in wide_enough]).centroid
    for point in [Point(at) for at in link.near] or [middle]:
        run = min(wide_enough, key=lambda run: run.line.distance(point))
        along = min(max(run.line.project(point), margin), run.line.length - margin)
        run.openings.append(replace(template, along_m=along))
        run.glazed |= link.kind == "glass front"


def _mitred(runs: Sequence[_Run]) -> list[Polygon]:
    """Outlines that meet at every junction with no gap and no overlap."""
    spokes: defaultdict[XY, list[tuple[float, _Run]]] = defaultdict(list)
    for run in runs:
        start, end = _ends(run.line)
        for here, there in ((start, end), (end, start)):
            spokes[here].append((math.atan2(there[1] - here[1], there[0] - here[0]), run))
    corners: defaultdict[_Run, list[XY]] = defaultdict(list)
    for node, around in spokes.items():
        around.sort(key=lambda spoke: spoke[0])
        for index, spoke in enumerate(around):
            left, right = around[(index + 1) % len(around)], around[index - 1]
            corners[spoke[1]] += [_corner(node, spoke, left, 1), node, _corner(node, spoke, right, -1)]
    return list(shapely.simplify([Polygon(corners[run]) for run in runs], 1e-6))


def _corner(node: XY, spoke: tuple[float, _Run], other: tuple[float, _Run], side: int) -> XY:
    """Where a wall's left (1) or right (-1) face meets the face of the next wall round the junction."""
    angle, half = spoke[0], spoke[1].thickness_m / 2
    turn = side * (other[0] - angle)
    in_line = abs(math.sin(turn)) < 1e-3
    along = 0.0 if in_line else (other[1].thickness_m / 2 + half * math.cos(turn)) / math.sin(turn)
    cos, sin = math.cos(angle), math.sin(angle)
    return node[0] + along * cos - side * half * sin, node[1] + along * sin + side * half * cos


def _ends(line: LineString) -> tuple[XY, XY]:
    (x0, y0), (x1, y1) = shapely.get_coordinates(line).tolist()
    return (x0, y0), (x1, y1)
