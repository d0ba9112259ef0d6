"""Works out where each stair, ramp, escalator and lift is stepped on and off, and which floors it joins."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import NDArray

from twin.areas import merged
from twin.building import Building
from twin.fabric import Flight
from twin.ifc.bodies import Body
from twin.ifc.elements import Climb
from twin.links.lifts import is_lift, without_pits
from twin.shapes import NOTHING, Footprint, Point

# A first or last tread lies within a few steps of its floor, and a handrail rises about a metre above it.
_TREAD_TO_FLOOR_M, _HANDRAIL_TO_FLOOR_M = 0.65, 1.4
_NEAR_ROOM_M = 3.0
_STEP_OFF_M = 0.15
_MIN_STOREY_M = 1.8


def find_flights(building: Building, climbs: Sequence[Climb]) -> tuple[Flight, ...]:
    building = without_pits(building)
    floors = _Floors(building)
    sloping = _joined_at_landings([climb for climb in climbs if climb.kind != "lift"], floors)
    flights = [flight for climb in sloping for flight in _flights(climb, floors)]
    shafts = [climb.body.hull for climb in climbs if climb.kind == "lift"]
    shafts += [zone.footprint for zone in building.zones if zone.footprint and is_lift(zone)]
    for shaft in shapely.get_parts(merged(shafts)):
        flights += _lift_hops(shaft, building)
    return tuple(dict.fromkeys(flights))


class _Floors:
    def __init__(self, building: Building) -> None:
        self._rooms = building.rooms
        self._tree = shapely.STRtree([room.footprint or NOTHING for room in self._rooms])

    def near(self, footprint: Footprint) -> list[float]:
        indices = self._tree.query(footprint, "dwithin", _NEAR_ROOM_M)
        return sorted({self._rooms[index].floor_m or 0.0 for index in indices})


def _snapped(level_m: float, floors: Sequence[float], within_m: float) -> float | None:
    return min(
        (floor for floor in floors if abs(floor - level_m) <= within_m),
        key=lambda floor: abs(floor - level_m),
        default=None,
    )


def _joined_at_landings(climbs: Sequence[Climb], floors: _Floors) -> list[Climb]:
    """Makes one stair of runs that meet between floors."""
    joined: list[Climb] = []
    for climb in sorted(climbs, key=lambda climb: climb.body.bottom_m):
        for index, lower in enumerate(joined):
            if (
                lower.kind == climb.kind != "escalator"
                and abs(lower.body.top_m - climb.body.bottom_m) <= _TREAD_TO_FLOOR_M
                and climb.body.top_m > lower.body.top_m
                and lower.body.hull.distance(climb.body.hull) < 2
                and _snapped(lower.body.top_m, floors.near(lower.body.hull), 0.4) is None
            ):
                joined[index] = replace(lower, body=Body.joined([lower.body, climb.body]))
                break
        else:
            joined.append(climb)
    return joined


def _flights(climb: Climb, floors: _Floors) -> Iterator[Flight]:
    """One for each pair of floors, where a single element climbs several storeys."""
    body = climb.body
    sizes = np.linalg.norm(body.normals, axis=1)
    treads = body.triangles[(body.normals[:, 2] > 0.75 * sizes) & (sizes > 0.01)].reshape(-1, 3)
    points = np.unique((treads if len(treads) else body.triangles.reshape(-1, 3)).round(4), axis=0)
    low_m, high_m = float(points[:, 2].min()), float(points[:, 2].max())
    if high_m - low_m < 0.1:
        return
    levels = floors.near(body.hull)
    # A newel post or built-in handrail rises above the floor that the stair arrives at.
    arrival_m = _snapped(high_m, levels, _HANDRAIL_TO_FLOOR_M)
    if climb.kind == "stair" and arrival_m is not None and low_m + _MIN_STOREY_M < arrival_m < high_m:
        high_m = arrival_m
    stops = [low_m]
    for level in levels if climb.kind == "stair" else ():
        if (
            stops[-1] + _MIN_STOREY_M < level < high_m - _MIN_STOREY_M
            and (abs(points[:, 2] - level) < 0.1).any()
        ):
            stops.append(level)
    for bottom_m, top_m in pairwise([*stops, high_m]):
        run = points[(points[:, 2] > bottom_m - 0.1) & (points[:, 2] < top_m + 0.1)]
        foot, foot_width_m = _end(run, run[:, 2] - run[:, 2].min())
        head, head_width_m = _end(run, run[:, 2].max() - run[:, 2])
        # An escalator's highest points are a handrail's and not a tread's, but it is straight.
        is_straight = climb.kind == "escalator"
        width_m = max(_short_side(body.outline) if is_straight else min(foot_width_m, head_width_m), 0.5)
        reach_m = _HANDRAIL_TO_FLOOR_M if climb.kind == "escalator" else _TREAD_TO_FLOOR_M
        lower, upper = _snapped(bottom_m, levels, _TREAD_TO_FLOOR_M), _snapped(top_m, levels, reach_m)
        if lower is not None and lower == upper:
            lower, upper = (lower, None) if abs(lower - bottom_m) < abs(upper - top_m) else (None, upper)
        bottom_m, top_m = bottom_m if lower is None else lower, top_m if upper is None else upper
        length_m = math.hypot(body.outline.area / width_m, top_m - bottom_m)
        yield Flight(
            climb.kind,
            body.outline,
            foot,
            head,
            bottom_m,
            top_m,
            round(width_m, 3),
            round(length_m, 3),
            climb.runs,
        )


def _short_side(outline: shapely.Geometry) -> float:
    corners = shapely.get_coordinates(shapely.oriented_envelope(outline))
    return float(np.hypot(*np.diff(corners[:3], axis=0).T).min()) if len(corners) > 2 else 0.0


def _end(points: NDArray[np.float64], from_end_m: NDArray[np.float64]) -> tuple[Point, float]:
    """The spot just beyond the last tread, and that tread's width."""
    last = points[from_end_m <= 0.02, :2]
    further = from_end_m[from_end_m > 0.02]
    if not len(further):
        return (float(last[:, 0].mean()), float(last[:, 1].mean())), 0.0
    before = points[(from_end_m > 0.02) & (from_end_m <= further.min() + 0.25), :2]
    centre = (last.min(axis=0) + last.max(axis=0)) / 2
    way = centre - (before.min(axis=0) + before.max(axis=0)) / 2
    way /= np.linalg.norm(way) or 1
    x, y = centre + way * (((last - centre) @ way).max() + _STEP_OFF_M)
    return (round(float(x), 3), round(float(y), 3)), float(np.ptp(last @ [-way[1], way[0]]))


def _lift_hops(shaft: shapely.Polygon, building: Building) -> Iterator[Flight]:
    """A car is often drawn on one floor only, so it stops wherever its shaft has a way in."""
    stops: list[float] = []
    width_m = 2 * shapely.maximum_inscribed_circle(shaft, 0.01).length
    middle = shaft.point_on_surface()
    for storey in building.storeys:
        plan = storey.plan
        rooms = [room for room in building.rooms_on(storey) if shaft.distance(room.footprint) < 1]
        above_or_below = [
            room for room in rooms if middle.within(room.footprint) and (room.area_m2 or 0) > 4 * shaft.area
        ]
        is_open = middle.within(plan.voids) or any(
            shaft.distance(each.footprint) < 0.6 for each in plan.openings if each.kind != "skylight"
        )
        if (
            rooms
            and (is_open or any(map(is_lift, rooms)))
            and (not above_or_below or middle.within(plan.voids) or not stops)
        ):
            stops.append(rooms[0].floor_m or 0.0)
    spot = round(middle.x, 3), round(middle.y, 3)
    for bottom_m, top_m in pairwise(sorted(set(stops))):
        yield Flight("lift", shaft, spot, spot, bottom_m, top_m, round(width_m, 2), top_m - bottom_m)
