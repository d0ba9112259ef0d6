"""Finds every direct way from one place to another: doors, gaps, open edges and flights."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import shapely
from numpy.typing import NDArray

from twin.fabric import Flight, LinkKind
from twin.links.places import MIN_WIDTH_M, STEP_M, Place, StoreyPlaces
from twin.shapes import Point

_SPACING_M = 0.1
_INSET_M = 0.03


@dataclass(frozen=True)
class Passage:
    source: Place
    target: Place
    kind: LinkKind
    width_m: float
    length_m: float
    start: Point
    end: Point
    one_way: bool = False
    halls: tuple[tuple[Place, Point, Point], ...] = ()
    """Each hall on the way, with where it is entered and left."""
    via: tuple[Point, ...] = ()

    def reversed(self) -> "Passage":
        return replace(
            self,
            source=self.target,
            target=self.source,
            start=self.end,
            end=self.start,
            halls=tuple((hall, left, entered) for hall, entered, left in self.halls[::-1]),
            via=self.via[::-1],
        )


def through_portals(storey: StoreyPlaces) -> Iterator[Passage]:
    """Walks both ways from points across each door or gap. Its jambs stop the walks that go along the wall."""
    rows = []
    for index, portal in enumerate(storey.portals):
        corners = shapely.get_coordinates(shapely.oriented_envelope(portal.footprint))
        if len(corners) < 4:
            continue
        centre = (corners[0] + corners[2]) / 2
        level_m = min(storey.levels, key=lambda level: abs(level - portal.bottom_m))
        sides = sorted(
            [corners[1] - corners[0], corners[2] - corners[1]], key=lambda side: -math.hypot(*side)
        )
        for turn, (across, through) in enumerate([sides, sides[::-1]]):
            width_m, depth_m = math.hypot(*across), math.hypot(*through)
            count = math.ceil(width_m / _SPACING_M) if width_m >= MIN_WIDTH_M else 0
            for step in range(count):
                start = centre + across * ((step + 0.5) / count - 0.5)
                rows.append((index, turn, *start, *through / depth_m, depth_m / 2, level_m, width_m / count))
    if not rows:
        return
    table = np.array(rows)
    (behind, starts), (ahead, ends) = (
        storey.probe(table[:, 2:4], sign * table[:, 4:6], table[:, 7], storey.obstacles, clear_m=table[:, 6])
        for sign in (-1, 1)
    )
    crossings = defaultdict(list)
    for row in np.flatnonzero((behind >= 0) & (ahead >= 0) & (behind != ahead)):
        crossings[int(table[row, 0]), int(table[row, 1]), behind[row], ahead[row]].append(row)
    turns: dict[int, int] = {}
    known: defaultdict[frozenset[int], list[NDArray[np.float64]]] = defaultdict(list)
    for (index, turn, source, target), run in crossings.items():
        portal, width_m = storey.portals[index], table[run, 8].sum()
        # Each layer of a wall, and each file, may have its own opening for the same door.
        twins = known[frozenset((source, target))]
        middle = run[len(run) // 2]
        spot = table[middle, 2:4]
        if width_m < 0.7 * MIN_WIDTH_M or turns.setdefault(index, turn) != turn:
            continue
        if all(math.dist(spot, twin) > MIN_WIDTH_M for twin in twins):
            twins.append(spot)
            kind: LinkKind = "door" if portal.kind == "door" else "opening"
            yield _level(storey, source, target, kind, width_m, starts[middle], ends[middle])


def across_edges(storey: StoreyPlaces, *, is_ground: bool) -> Iterator[Passage]:
    """Walks outward from points all round each room. Only at ground level does a bare edge lead outside."""
    owners, rings, starts, normals, widths = _edge_points(storey)
    levels = np.array([(place.zone.floor_m or 0) if place.zone else 0 for place in storey.places])[owners]
    found, ends = storey.probe(starts, normals, levels, storey.shut, skip=owners, clear_m=_INSET_M)
    rows = np.flatnonzero(found >= 0)
    rows = rows[
        ~shapely.intersects_xy(storey.drops, *starts[rows].T)
        & ~shapely.intersects_xy(storey.drops, *ends[rows].T)
    ]
    runs: defaultdict[tuple[int, int], list[list[int]]] = defaultdict(list)
    for _, group in groupby(
        enumerate(rows), key=lambda pair: (pair[1] - pair[0], rings[pair[1]], found[pair[1]])
    ):
        run = [int(row) for _, row in group]
        earlier = runs[owners[run[0]], found[run[0]]]
        # An edge may pass through the point where its ring starts.
        if earlier and math.dist(starts[run[-1]], starts[earlier[0][0]]) < 1.5 * _SPACING_M:
            earlier[0] = run + earlier[0]
        else:
            earlier.append(run)
    wide = {pair: [run for run in each if widths[run].sum() >= MIN_WIDTH_M] for pair, each in runs.items()}
    for (source, target), each in wide.items():
        if (source > target and wide.get((target, source))) or (
            storey.places[target].is_outside and not is_ground
        ):
            continue
        for run in each:
            middle = run[len(run) // 2]
            yield _level(storey, source, target, "open plan", widths[run].sum(), starts[middle], ends[middle])


def _edge_points(
    storey: StoreyPlaces,
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    """Evenly spaced just inside the rooms' edges: each one's room, ring, position, outward normal and share of edge."""
    rooms = shapely.orient_polygons(
        np.array([place.shape for place in storey.places if place.zone], dtype=object)
    )
    parts, room_of_part = shapely.get_parts(rooms, return_index=True)
    rings, part_of_ring = shapely.get_rings(parts, return_index=True)
    corners, ring_of_corner = shapely.get_coordinates(rings, return_index=True)
    sides = np.diff(corners, axis=0)
    lengths = np.hypot(*sides.T)
    counts = np.ceil(lengths / _SPACING_M - 1e-9).astype(np.intp) * (np.diff(ring_of_corner) == 0)
    side = np.repeat(np.arange(len(sides)), counts)
    share = (np.arange(len(side)) - (counts.cumsum() - counts)[side] + 0.5) / counts[side]
    normals = sides[side, ::-1] * [1, -1] / lengths[side, None]
    points = corners[side] + sides[side] * share[:, None] - _INSET_M * normals
    ring = ring_of_corner[side]
    return room_of_part[part_of_ring[ring]], ring, points, normals, lengths[side] / counts[side]


def _level(
    storey: StoreyPlaces,
    source: int,
    target: int,
    kind: LinkKind,
    width_m: float,
    start: NDArray[np.float64],
    end: NDArray[np.float64],
) -> Passage:
    places = storey.places
    return Passage(
        places[source],
        places[target],
        kind,
        float(width_m),
        math.dist(start, end),
        (start[0], start[1]),
        (end[0], end[1]),
    )


def along_flights(storeys: Sequence[StoreyPlaces], flights: Sequence[Flight]) -> Iterator[Passage]:
    for flight in flights:
        foot = _landing(storeys, flight.foot, flight.bottom_m, flight)
        head = _landing(storeys, flight.head, flight.top_m, flight)
        if foot and head and foot[0] is not head[0]:
            up = Passage(
                foot[0],
                head[0],
                flight.kind,
                flight.width_m,
                flight.length_m,
                foot[1],
                head[1],
                flight.runs != "both",
            )
            yield up.reversed() if flight.runs == "down" else up


def _landing(
    storeys: Sequence[StoreyPlaces], point: Point, level_m: float, flight: Flight
) -> tuple[Place, Point] | None:
    def gap_m(storey: StoreyPlaces) -> float:
        return min(abs(level - level_m) for level in storey.levels)

    options = [
        (option[0] + gap_m(storey) + (0 if option[1].zone else 0.05), *option[1:])
        for storey in storeys
        if gap_m(storey) <= STEP_M and (option := storey.landing(point, level_m, flight))
    ]
    return min(options, key=lambda option: option[0])[1:] if options else None
