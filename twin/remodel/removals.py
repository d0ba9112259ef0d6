"""Taking down a wall that has floor on both sides. The zones beside it share the floor under it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import LineString
from shapely.geometry.base import BaseGeometry

from twin.areas import closed, grown, merged, polygonal, sides_of
from twin.building import Building, Storey, Zone
from twin.fabric import Opening
from twin.remodel import parts
from twin.remodel.parts import HAIR_M, joined, less, opened, pieces, shape_of, strip, walls_of
from twin.shapes import Footprint

THICKEST_M = 0.7
# How far beside a wall a line may be drawn.
_SLIP_M = 0.3
_SHORTEST_M = 0.3
_TOUCH_M = 0.02
_STUB_M2 = 0.03


def find_wall_between(building: Building, storey: Storey, one: Footprint, other: Footprint) -> Footprint:
    walls = walls_of(storey.plan)
    sides = less(one, walls), less(other, walls)
    both = merged(sides)
    others = merged(
        less(shape_of(room), walls) for room in building.rooms_on(storey) if both.dwithin(room.footprint, 1)
    )
    gaps = _wall_pieces(closed(both, THICKEST_M).difference(others), walls)
    return merged(gap for gap in gaps if all(gap.dwithin(side, _TOUCH_M) for side in sides))


def find_wall_along(building: Building, storey: Storey, line: LineString) -> Footprint:
    """Leaves the walls that only cross the line, or end on it."""
    walls, around = walls_of(storey.plan), line.buffer(3 * THICKEST_M)
    floor = less(merged(polygonal(shape_of(room) & around) for room in building.rooms_on(storey)), walls)
    found = []
    for start, end in parts.segments(line):
        segment = LineString([start, end])
        across = THICKEST_M * np.array([start[1] - end[1], end[0] - start[0]]) / segment.length
        between = (_swept(floor, across) & _swept(floor, -across)).difference(floor)
        gaps = _wall_pieces(between & strip(segment, 2 * (THICKEST_M + _SLIP_M)), walls)
        # Of a thicker wall or a column, the sweeps meet only in the core.
        found += [
            gap
            for gap in gaps
            if gap.dwithin(segment, _SLIP_M)
            and _lies_along(gap, across)
            and (grown(gap, _TOUCH_M) & floor).area > _TOUCH_M * _SHORTEST_M
        ]
    return joined(found)


def remove_wall(building: Building, storey: Storey, wall: Footprint) -> Building:
    plan = storey.plan
    # Takes the film that rounding leaves along its faces, and nothing from the walls that it meets.
    gone = less(grown(wall, HAIR_M), opened((walls_of(plan) & grown(wall, 0.1)).difference(wall)))
    glass, solid = less(plan.glass, gone), less(plan.solid, gone)
    # Where a pane was let into a wall, the slot is filled.
    if stubs := [part for part in pieces(glass, 0) if part.area < _STUB_M2 and part.dwithin(gone, HAIR_M)]:
        glass, solid = less(glass, merged(stubs)), merged([solid, *stubs])
    cleared = replace(
        plan,
        solid=solid,
        glass=glass,
        barriers=less(plan.barriers, gone),
        openings=tuple(left for opening in plan.openings if (left := _left_of(opening, gone))),
    )
    rooms = [room for room in building.rooms_on(storey) if wall.dwithin(room.footprint, _TOUCH_M)]
    return parts.with_zones(parts.with_plan(building, storey, cleared), _sharing(wall, rooms))


def _wall_pieces(gaps: BaseGeometry, walls: Footprint) -> list[shapely.Polygon]:
    return [gap for gap in pieces(opened(gaps)) if (gap & walls).area > 0.3 * gap.area]


def _lies_along(gap: shapely.Polygon, across: NDArray[np.float64]) -> bool:
    wide, long = np.ptp(shapely.get_coordinates(gap) @ np.array([across, across[::-1] * (1, -1)]).T, axis=0)
    return bool(wide < 0.75 * long)


def _swept(shape: Footprint, by: NDArray[np.float64]) -> Footprint:
    """All that its edges pass over as it moves."""
    edges = sides_of(shapely.get_rings(shapely.get_parts(shape)))
    trails = np.asarray(shapely.convex_hull(shapely.multipoints(np.concatenate([edges, edges + by], axis=1))))
    return merged(trails[shapely.area(trails) > 1e-9])


def _left_of(opening: Opening, gone: Footprint) -> Opening | None:
    if opening.kind == "skylight" or not opening.footprint.intersects(gone):
        return opening
    left = less(opening.footprint, gone)
    return replace(opening, footprint=left) if left.area > 0.2 * opening.footprint.area else None


def _sharing(wall: Footprint, rooms: Sequence[Zone]) -> list[Zone]:
    """Each room reaches the middle of the wall, and then takes what is still left beside it."""
    gains: dict[int, list[Footprint]] = {room.id: [] for room in rooms}
    taken = merged(map(shape_of, rooms))
    for piece in pieces(wall):
        # Half the thickness of the rectangle with this area and perimeter.
        half_m = (piece.length / 2 - max(0, piece.length**2 / 4 - 4 * piece.area) ** 0.5) / 4
        left = less(piece, taken)
        beside = [room for room in rooms if (grown(piece, _TOUCH_M) & shape_of(room)).area > 0.002]
        for reach_m in (half_m, THICKEST_M):
            for room in beside:
                gains[room.id].append(gain := polygonal(left & grown(shape_of(room), reach_m)))
                left = less(left, gain)
    return [
        replace(room, footprint=polygonal(closed(joined([shape_of(room), gain]), 4 * HAIR_M).simplify(1e-4)))
        for room in rooms
        if (gain := joined(gains[room.id])).area > parts.SLIVER_M2
    ]
