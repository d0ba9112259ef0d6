"""Putting up a partition. It runs from floor to ceiling, and the zones lose the floor under it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely import LineString
from shapely.ops import substring

from twin.areas import closed, grown, merged
from twin.building import Building, Storey, Zone
from twin.errors import BadInput
from twin.fabric import Opening, Plan
from twin.remodel.parts import SLIVER_M2, joined, less, shape_of, strip, with_plan, with_zones
from twin.shapes import NOTHING, Footprint

DOORWAY_HEIGHT_M = 2.1
# A line drawn by hand stops short of a wall, or passes it, by up to this much.
_SLIP_M = 0.3
_THICKEST_WALL_M = 0.7


def trace_partition(plan: Plan, rooms: Sequence[Zone], line: LineString) -> list[LineString]:
    """The stretches of a drawn line that cross these rooms' floor, or a doorway between them."""
    near = [shape_of(room) for room in rooms if shape_of(room).dwithin(line, _THICKEST_WALL_M)]
    floor = grown(closed(merged(near), _THICKEST_WALL_M), 0.001)
    standing = merged([plan.solid, plan.glass])
    reaching = _reaching(line, standing)
    inside = shapely.line_merge(reaching.intersection(floor).difference(standing), directed=True)
    return [part for part in shapely.get_parts(inside) if part.length > _SLIP_M]


def add_partition(
    building: Building,
    storey: Storey,
    stretches: Sequence[LineString],
    *,
    thickness_m: float,
    glazed: bool = False,
    doorway_m: float | None = None,
) -> Building:
    """The doorway is in the middle of the longest stretch, and has no door."""
    plan = storey.plan
    doorway = _doorway(max(stretches, key=lambda part: part.length), doorway_m, thickness_m)
    standing = merged([plan.solid, plan.glass])
    # Running on into the walls that it meets leaves no wedge at a slanting one.
    whole = merged(strip(_reaching(part, standing, thickness_m / 2), thickness_m) for part in stretches)
    blocked = [
        opening
        for opening in plan.openings
        if opening.kind in ("door", "gap")
        and opening.footprint.intersects(whole)
        and grown(whole, _SLIP_M).covers(opening.footprint)
    ]
    wall = less(merged([whole, *(grown(each.footprint, 0.005) for each in blocked)]), doorway)
    rooms = [room for room in building.rooms_on(storey) if shape_of(room).intersects(whole)]
    floor_m = min((room.floor_m for room in rooms if room.floor_m is not None), default=storey.elevation_m)
    ceiling_m = floor_m + max((room.height_m or 0 for room in rooms), default=0)

    openings = [opening for opening in plan.openings if opening not in blocked]
    if glazed:
        pane = less(wall, standing)
        top_m = max(ceiling_m, floor_m + DOORWAY_HEIGHT_M)
        openings.append(Opening("window", pane, floor_m, top_m, glazed=True))
        plan = replace(plan, glass=merged([plan.glass, pane]))
    else:
        plan = replace(plan, solid=merged([plan.solid, less(wall, plan.glass)]))
    if doorway:
        openings.append(Opening("gap", doorway, floor_m, floor_m + DOORWAY_HEIGHT_M, glazed=False))
    plan = replace(plan, barriers=less(plan.barriers, wall), openings=tuple(openings))
    smaller = [_without(room, wall, doorway) for room in rooms if (shape_of(room) & wall).area > SLIVER_M2]
    return with_zones(with_plan(building, storey, plan), smaller)


def count_parts(plan: Plan, room: Zone) -> int:
    """How many pieces its floor is in, if nobody squeezes through less than half a metre."""
    floor = grown(less(shape_of(room), merged([plan.solid, plan.glass])), -0.24)
    return int(shapely.get_num_geometries(floor))


def _without(room: Zone, wall: Footprint, doorway: Footprint) -> Zone:
    """A threshold is floor of a zone only if that zone is on both its sides."""
    is_own = (shape_of(room) & doorway).area >= 0.99 * doorway.area
    if (left := less(shape_of(room), wall if is_own else joined([wall, doorway]))).is_empty:
        raise BadInput(f"The partition would fill {room.label}; move it or make it thinner.")
    return replace(room, footprint=left)


def _doorway(stretch: LineString, width_m: float | None, thickness_m: float) -> Footprint:
    if width_m is None:
        return NOTHING
    if width_m > stretch.length - 0.1:
        raise BadInput(
            f"A doorway of {width_m:g} m does not fit in a partition of {stretch.length:.1f} m; make it narrower."
        )
    middle = stretch.length / 2
    return strip(substring(stretch, middle - width_m / 2, middle + width_m / 2), thickness_m + 0.002)


def _reaching(line: LineString, walls: Footprint, by_m: float = _SLIP_M) -> LineString:
    """With each end carried on to a wall that is just ahead of it."""
    points = shapely.get_coordinates(shapely.remove_repeated_points(line))
    for end, inner in ((0, 1), (-1, -2)) if not line.is_closed else ():
        heading = points[end] - points[inner]
        ahead = points[end] + by_m * heading / np.hypot(*heading)
        hit = walls.intersection(LineString([points[end], ahead]))
        if not hit.is_empty:
            points[end] = max(shapely.get_coordinates(hit), key=lambda point: point @ heading)
    return LineString(points)
