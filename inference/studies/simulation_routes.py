"""Where simulated walkers go, and the people whom they meet."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from twin.areas import grown, merged, polygonal
from twin.building import Building, Storey, Zone
from twin.generate.station import BOARDING, PUBLIC
from twin.links.routes import corners_between
from twin.shapes import Footprint, Point

Floats = NDArray[np.float64]

_ELBOW_ROOM_M = 0.6
_MOST_MET_PER_S = 2.5


@dataclass(frozen=True, eq=False)
class Level:
    """The public part of a storey."""

    storey: Storey
    zones: dict[int, Zone]
    neighbours: dict[int, list[int]]
    floor: Footprint
    """Where there is room to walk."""

    def zones_at(self, points: Floats) -> list[Zone]:
        zones = list(self.zones.values())
        outlines = np.array([zone.footprint for zone in zones], dtype=object)
        return [
            zones[index] for index in shapely.distance(outlines[:, None], shapely.points(points)).argmin(0)
        ]

    def floor_of(self, *zone_ids: int) -> Footprint:
        return polygonal(self.floor.intersection(_joined([self.zones[each] for each in zone_ids])))


@dataclass(frozen=True, eq=False)
class Route:
    corners: Floats

    @cached_property
    def _walked_m(self) -> Floats:
        return np.append(0, np.hypot(*np.diff(self.corners, axis=0).T).cumsum())

    @property
    def length_m(self) -> float:
        return float(self._walked_m[-1])

    def position(self, along_m: Floats) -> Floats:
        return np.stack([np.interp(along_m, self._walked_m, axis) for axis in self.corners.T], axis=-1)

    def heading(self, along_m: Floats) -> Floats:
        """In radians. People turn a little before a corner."""
        ahead = self.position(along_m + 3) - self.position(along_m - 1)
        return np.arctan2(ahead[..., 1], ahead[..., 0])


@dataclass(frozen=True, eq=False)
class Crowd:
    """People who walk the route too, either way, and pass the walker once."""

    route: Route
    floor: Footprint
    met_s: Floats
    met_m: Floats
    speed_m_s: Floats
    aside_m: Floats
    clothes: Floats

    def at(self, second: int) -> Floats:
        """A row for each figure: x, y, the phase of its stride, and its clothes' red, green and blue."""
        near = np.flatnonzero(np.abs(self.met_s - second) < 30)
        along_m = self.met_m[near] + self.speed_m_s[near] * (second - self.met_s[near])
        heading = self.route.heading(along_m)
        left = np.column_stack([-np.sin(heading), np.cos(heading)])
        spots = self.route.position(along_m) + self.aside_m[near, None] * left
        there = (along_m > 0) & (along_m < self.route.length_m) & shapely.contains_xy(self.floor, *spots.T)
        return np.column_stack([spots, 4.5 * along_m, self.clothes[near]])[there]


def lay_out_level(building: Building, storey: Storey) -> Level:
    zones = {zone.id: zone for zone in building.rooms_on(storey) if {PUBLIC, BOARDING} & set(zone.groups)}
    plan = storey.plan
    flights = [flight.footprint for flight in building.flights_at(storey)]
    obstacles = shapely.union_all([plan.solid, plan.glass, plan.barriers, plan.voids, *flights])
    kept_clear = obstacles.simplify(0.15).buffer(_ELBOW_ROOM_M, join_style="mitre")
    floor = max(shapely.get_parts(_joined(list(zones.values())) - kept_clear), key=lambda part: part.area)
    shapely.prepare(floor)
    neighbours = {each: [other for other in building.neighbours[each] if other in zones] for each in zones}
    return Level(storey, zones, neighbours, floor)


def draw_route(level: Level, random: np.random.Generator, *, length_m: float) -> Route:
    """From zone to linked zone, each time to one of those visited least, until it is at least this long."""
    visits = dict.fromkeys(level.zones, 0)
    here = int(random.choice(list(level.zones)))
    corners = [_draw_spot(level.floor_of(here), random)]
    while Route(np.array(corners)).length_m < length_m:
        visits[here] += 1
        there = min(level.neighbours[here], key=lambda each: visits[each] + 1.5 * random.random())
        spot = _draw_spot(level.floor_of(there), random)
        turns = corners_between(level.floor_of(here, there), corners[-1], spot)
        if turns is not None:
            corners += [*turns, spot]
            here = there
    return Route(np.array(corners))


def draw_crowd(
    level: Level, route: Route, random: np.random.Generator, *, along_m: Floats, busyness: Floats
) -> Crowd:
    """For each second, `along_m` is how far the walker has come, and `busyness` is from 0 to 1."""
    seconds = np.repeat(np.arange(len(busyness)), random.poisson(_MOST_MET_PER_S * busyness))
    count = len(seconds)
    met_s = seconds + random.random(count)
    oncoming = random.random(count) < 0.7
    return Crowd(
        route,
        level.floor,
        met_s,
        met_m=np.interp(met_s, np.arange(len(along_m)), along_m),
        speed_m_s=np.where(oncoming, -random.uniform(0.8, 1.4, count), random.uniform(0.1, 0.6, count)),
        aside_m=random.choice([-1, 1], count) * random.uniform(0.5, 2.2, count),
        clothes=random.uniform(0.05, 0.85, (count, 3)),
    )


def _joined(zones: list[Zone]) -> Footprint:
    """Grown across the gaps between them."""
    return grown(merged(zone.footprint for zone in zones if zone.footprint), 0.2)


def _draw_spot(floor: Footprint, random: np.random.Generator) -> Point:
    west, south, east, north = floor.bounds
    while True:
        x, y = random.uniform(west, east), random.uniform(south, north)
        if shapely.contains_xy(floor, x, y):
            return x, y
