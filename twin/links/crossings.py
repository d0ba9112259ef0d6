"""A link as it is walked: leg by leg, on the level, along a flight, or waiting for a lift."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np
import shapely

from twin.areas import grown
from twin.building import Building, Zone
from twin.fabric import Flight, Link, LinkKind
from twin.links.floors import Obstacles
from twin.links.lifts import is_lift
from twin.links.places import STEP_M
from twin.links.routes import corners_between
from twin.shapes import Point

Mode = Literal["walk", "stair", "ramp", "escalator", "wait", "lift"]

_HIGHEST_SILL_M = 0.1
_GATE_SPACING_M, _MOST_GATES_A_SIDE, _JAMB_M = 1.5, 3, 0.4
_STEP_OFF_M = 0.15


@dataclass(frozen=True)
class Leg:
    zone: Zone
    mode: Mode
    points: tuple[Point, ...]
    rise_m: float = 0.0

    @cached_property
    def length_m(self) -> float:
        return math.hypot(sum(math.dist(*step) for step in pairwise(self.points)), self.rise_m)

    def reversed(self) -> "Leg":
        return Leg(self.zone, self.mode, self.points[::-1], -self.rise_m)


@dataclass(frozen=True)
class Crossing:
    """One way, from just inside a zone to just inside another. Half of a flight counts to each."""

    kind: LinkKind
    legs: tuple[Leg, ...]
    is_step_free: bool

    @property
    def source(self) -> Zone:
        return self.legs[0].zone

    @property
    def target(self) -> Zone:
        return self.legs[-1].zone

    @property
    def threshold(self) -> Point:
        """Where the target is entered."""
        return next(leg for leg in self.legs if leg.zone is self.target).points[0]

    def reversed(self) -> "Crossing":
        return replace(self, legs=tuple(leg.reversed() for leg in self.legs[::-1]))


def list_crossings(building: Building, obstacles: Mapping[str, Obstacles]) -> list[Crossing]:
    """Indoors, and in each direction that may be walked. A wide opening may be crossed at several points."""
    rooms = {room.id: room for room in building.rooms}
    flights = shapely.STRtree([flight.footprint for flight in building.flights])
    found: list[Crossing] = []
    for link in building.links:
        if link.source not in rooms or link.target not in rooms or link.source == link.target:
            continue
        source, target = rooms[link.source], rooms[link.target]
        points = (link.start, *link.via, link.end)
        if link.kind in ("door", "opening", "open plan"):
            has_sill = abs(_rise_m(source, target)) > _HIGHEST_SILL_M and not any(
                map(is_lift, (source, target))
            )
            ways = [
                Crossing(link.kind, _halves(source, target, "walk", each), not has_sill)
                for each in (points, *_beside(link, source, target, obstacles[source.storey]))
            ]
        else:
            near = [building.flights[at] for at in flights.query(shapely.MultiPoint(points), "dwithin", 2)]
            legs = _along_flight(link.kind, points, source, target, near, obstacles)
            ways = [Crossing(link.kind, legs, link.kind in ("ramp", "lift"))]
        found += ways if link.one_way else [*ways, *(way.reversed() for way in ways)]
    rides = [_with_wait(ride) for ride in _longer_rides([way for way in found if way.kind == "lift"])]
    return [way for way in found if way.kind != "lift"] + rides


def _rise_m(source: Zone, target: Zone) -> float:
    return (target.floor_m or 0) - (source.floor_m or 0)


def _beside(link: Link, source: Zone, target: Zone, obstacles: Obstacles) -> list[tuple[Point, ...]]:
    reach_m = link.width_m / 2 - _JAMB_M
    if link.via or reach_m < _GATE_SPACING_M / 2 or link.start == link.end:
        return []
    count = min(math.ceil(reach_m / _GATE_SPACING_M), _MOST_GATES_A_SIDE)
    along = np.subtract(link.end, link.start)[::-1] * (1, -1) / math.dist(link.start, link.end)
    shifts = np.outer([step * reach_m / count for step in range(-count, count + 1) if step], along)
    starts, ends = shifts + link.start, shifts + link.end
    is_open = shapely.contains_xy(source.footprint, starts) & shapely.contains_xy(target.footprint, ends)
    is_open &= ~obstacles.stop(starts, ends)
    return [
        (tuple(a), tuple(b)) for a, b in zip(starts[is_open].tolist(), ends[is_open].tolist(), strict=True)
    ]


def _halves(
    source: Zone, target: Zone, mode: Mode, points: Sequence[Point], rise_m: float = 0
) -> tuple[Leg, Leg]:
    left_m = sum(math.dist(*step) for step in pairwise(points)) / 2
    at = 1
    while at < len(points) - 1 and (step_m := math.dist(points[at - 1], points[at])) < left_m:
        left_m, at = left_m - step_m, at + 1
    (x0, y0), (x1, y1) = points[at - 1], points[at]
    share = left_m / (math.hypot(x1 - x0, y1 - y0) or 1)
    middle = (x0 + share * (x1 - x0), y0 + share * (y1 - y0))
    return (
        Leg(source, mode, (*points[:at], middle), rise_m / 2),
        Leg(target, mode, (middle, *points[at:]), rise_m / 2),
    )


def _along_flight(
    kind: Literal["stair", "ramp", "escalator", "lift"],
    points: Sequence[Point],
    source: Zone,
    target: Zone,
    near: Sequence[Flight],
    obstacles: Mapping[str, Obstacles],
) -> tuple[Leg, ...]:
    rise_m = _rise_m(source, target)
    lower, upper = (source, target) if rise_m >= 0 else (target, source)
    upward = list(points if lower is source else points[::-1])
    options = [
        (math.dist(upward[at], flight.foot) + math.dist(upward[at + 1], flight.head), at, flight)
        for flight in near
        if flight.kind == kind
        and (lower.floor_m or 0) - STEP_M
        < (flight.bottom_m + flight.top_m) / 2
        < (upper.floor_m or 0) + STEP_M
        for at in range(len(upward) - 1)
    ]
    if not options:  # A link that the user added.
        return _halves(source, target, kind, points, rise_m)
    _, at, flight = min(options, key=lambda option: option[0])
    below, above = upward[: at + 1], upward[at + 1 :]
    if kind == "escalator":
        below = _past_the_end(flight, flight.head, flight.foot, lower) or below
        above = _past_the_end(flight, flight.foot, flight.head, upper) or above
    turns = _turns(flight, below[-1], above[0], obstacles[lower.storey]) if kind in ("stair", "ramp") else ()
    legs = (
        Leg(lower, "walk", tuple(below)),
        *_halves(lower, upper, kind, (below[-1], *turns, above[0]), abs(rise_m)),
        Leg(upper, "walk", tuple(above)),
    )
    return legs if lower is source else tuple(leg.reversed() for leg in legs[::-1])


def _past_the_end(flight: Flight, far: Point, end: Point, zone: Zone) -> list[Point] | None:
    """One leaves an escalator straight ahead, where its balustrades end."""
    ahead = np.subtract(end, far) / (math.dist(end, far) or 1)
    spot = end + ahead * (((shapely.get_coordinates(flight.footprint) - end) @ ahead).max() + _STEP_OFF_M)
    return [(float(spot[0]), float(spot[1]))] if shapely.contains_xy(zone.footprint, *spot) else None


def _turns(flight: Flight, foot: Point, head: Point, obstacles: Obstacles) -> tuple[Point, ...]:
    """A flight that ends beside its start turns at a landing on its far side. Any other keeps to its outline."""
    middle = np.add(foot, head) / 2
    inward = np.subtract(flight.footprint.centroid.coords[0], middle)
    if 2 * math.dist(foot, head) < flight.length_m and (depth_m := math.hypot(*inward)) > flight.width_m / 2:
        inward /= depth_m
        inward *= ((shapely.get_coordinates(flight.footprint) - middle) @ inward).max() - flight.width_m / 2
        way = np.array([foot, foot + inward, head + inward, head])
        if not obstacles.stop(way[:-1], way[1:]).any():
            return tuple((x, y) for x, y in way[1:3].tolist())
    return (
        corners_between(obstacles.without_walls(grown(flight.footprint, 2 * _STEP_OFF_M)), foot, head) or ()
    )


def _longer_rides(hops: Sequence[Crossing]) -> Iterator[Crossing]:
    """Each hop, and each run of hops in one shaft, which is waited for only once."""
    leaving = defaultdict(list)
    for hop in hops:
        leaving[hop.source.id].append(hop)
    rides, known = list(hops), set()
    for ride in rides:
        yield ride
        last = _in_car(ride)[-1]
        for hop in leaving[ride.target.id]:
            first = _in_car(hop)[0]
            left, entered = ride.legs[last], hop.legs[first]
            goes_on = (
                left.rise_m * entered.rise_m > 0 and math.dist(left.points[-1], entered.points[0]) < 0.01
            )
            if goes_on and (key := (ride.legs[0].points[0], ride.source.id, id(hop))) not in known:
                known.add(key)
                rides.append(replace(ride, legs=(*ride.legs[: last + 1], *hop.legs[first:])))


def _in_car(ride: Crossing) -> list[int]:
    return [at for at, leg in enumerate(ride.legs) if leg.mode == "lift"]


def _with_wait(ride: Crossing) -> Crossing:
    """Floors that the car passes are not visited."""
    in_car = _in_car(ride)
    legs = [
        replace(leg, zone=ride.source if at < in_car[len(in_car) // 2] else ride.target)
        for at, leg in enumerate(ride.legs)
    ]
    return replace(ride, legs=(Leg(ride.source, "wait", legs[0].points[:1]), *legs))
