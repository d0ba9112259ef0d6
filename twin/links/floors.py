"""One room's floor as a walker meets it: the shortest ways round its corners, columns, stairs and voids."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.sparse.csgraph import dijkstra

from twin.areas import grown, merged, polygonal, rings_of
from twin.building import Building, Storey, Zone
from twin.links.places import STEP_M
from twin.shapes import Footprint, Point

Points = NDArray[np.float64]
"""n × 2, in metres."""

_CLEARANCE_M = 0.2
_SIMPLIFIED_M = 0.06


class Obstacles:
    """What stands in a walker's way on one storey."""

    def __init__(self, building: Building, storey: Storey) -> None:
        plan = storey.plan
        self._walls = shapely.STRtree(shapely.get_parts([plan.solid, plan.glass, plan.barriers]))
        shapely.prepare(self._walls.geometries)
        self._voids = shapely.STRtree(shapely.get_parts(plan.voids))
        self._flights = [flight for flight in building.flights_at(storey) if flight.kind != "lift"]

    def stop(self, starts: Points, ends: Points) -> NDArray[np.bool_]:
        """Which of these straight steps meet a wall, a column or a railing."""
        steps = np.asarray(shapely.linestrings(np.stack([starts, ends], axis=1)))
        step, wall = self._walls.query(steps)
        stopped = np.zeros(len(starts), dtype=bool)
        stopped[step[shapely.intersects(self._walls.geometries[wall], steps[step])]] = True
        return stopped

    def without_walls(self, shape: Footprint) -> Footprint:
        return _less(shape, self._walls.geometries[self._walls.query(shape)])

    def floor_of(self, zone: Zone) -> Footprint:
        assert zone.footprint
        voids = self._voids.geometries[self._voids.query(zone.footprint)]
        return _less(self.without_walls(zone.footprint), voids)

    def flights_from(self, zone: Zone) -> list[Footprint]:
        return [
            flight.footprint
            for flight in self._flights
            if abs(flight.bottom_m - (zone.floor_m or 0)) <= STEP_M
            and flight.footprint.intersects(zone.footprint)
        ]


def _less(shape: Footprint, others: Sequence[Footprint] | NDArray[np.object_]) -> Footprint:
    for other in others:
        shape = polygonal(shape.difference(other))
    return shape


class RoomFloor:
    """With the distances between its `gates`, the points where ways lead in and out."""

    def __init__(self, zone: Zone, obstacles: Obstacles, gates: Points) -> None:
        self._obstacles = obstacles
        whole, flights = obstacles.floor_of(zone), obstacles.flights_from(zone)
        beside_flights = _standing_room(_less(whole, flights))
        # Where its stairs would leave no way from door to door, the way is over their first steps or under them.
        is_cut = flights and not self._joins(beside_flights, gates)
        self.shape = _standing_room(whole) if is_cut else beside_flights
        self._in_sight = grown(self.shape, 0.005)
        shapely.prepare([self.shape, self._in_sight])
        self._gates = gates
        footholds, is_reached = self._step_onto(self.shape, gates)
        corners, self._sides = _jutting_corners(self.shape, after=len(gates))
        self._nodes = np.vstack([footholds, corners])
        self._is_usable = np.r_[is_reached, np.ones(len(corners), dtype=bool)]
        self._step_m = np.where(is_reached, np.hypot(*(footholds - gates).T), np.inf)
        self._lengths, self._before = dijkstra(self._sight_lines(), directed=False, return_predecessors=True)

    @property
    def between_gates_m(self) -> NDArray[np.float64]:
        count = len(self._gates)
        return self._lengths[:count, :count] + self._step_m[:, None] + self._step_m

    def nearest_spot(self, point: Point) -> Point | None:
        """Where one can stand, on a part of the floor that a gate leads to if there is one."""
        parts = shapely.get_parts(self.shape)
        if not len(parts):
            return None
        entered = shapely.dwithin(parts, shapely.multipoints(self._nodes[: len(self._gates)]), 0.01)
        floor = merged(parts[entered]) if entered.any() else self.shape
        x, y = shapely.shortest_line(floor, shapely.Point(point)).coords[0]
        return x, y

    def to_gates_m(self, spot: Point) -> NDArray[np.float64]:
        through = self._in_view_m(spot)[:, None] + self._lengths[:, : len(self._gates)]
        return through.min(axis=0, initial=np.inf) + self._step_m

    def path(self, start: Point | int, end: Point | int) -> Points | None:
        """Each end is a spot on the floor, or a gate's number."""
        if isinstance(start, tuple) and isinstance(end, tuple) and self._sees(start, end):
            return np.array([start, end])
        lengths = self._first_step_m(start)[:, None] + self._lengths + self._first_step_m(end)
        if not np.isfinite(lengths).any():
            return None
        first, last = np.unravel_index(lengths.argmin(), lengths.shape)
        turns = [last]
        while turns[-1] != first:
            turns.append(self._before[first, turns[-1]])
        head, tail = (self._gates[each] if isinstance(each, int) else each for each in (start, end))
        return np.vstack([head, self._nodes[turns[::-1]], tail])

    def _sees(self, one: Point, other: Point) -> bool:
        return one == other or self._in_sight.covers(shapely.LineString([one, other]))

    def _first_step_m(self, end: Point | int) -> NDArray[np.float64]:
        if isinstance(end, int):
            return np.where(np.arange(len(self._nodes)) == end, self._step_m[end], np.inf)
        return self._in_view_m(end)

    def _in_view_m(self, spot: Point) -> NDArray[np.float64]:
        steps = shapely.linestrings(np.stack(np.broadcast_arrays(np.array(spot), self._nodes), axis=1))
        return np.where(
            self._is_usable & shapely.covers(self._in_sight, steps), shapely.length(steps), np.inf
        )

    def _sight_lines(self) -> NDArray[np.float64]:
        """Lengths, with 0 for none. A shortest way only ever grazes a corner, which rules out most pairs unseen."""
        towards = self._nodes[None] - self._nodes[:, None]
        one, other = (_cross(towards, side[:, None]) for side in self._sides)
        grazes = (one * other >= -1e-6) & self._is_usable
        start, end = np.nonzero(np.triu(grazes & grazes.T, 1))
        steps = shapely.linestrings(np.stack([self._nodes[start], self._nodes[end]], axis=1))
        lengths = np.zeros(grazes.shape)
        lengths[start, end] = (shapely.length(steps) + 1e-6) * shapely.covers(self._in_sight, steps)
        return lengths

    def _step_onto(self, floor: Footprint, gates: Points) -> tuple[Points, NDArray[np.bool_]]:
        if floor.is_empty or not len(gates):
            return gates, np.zeros(len(gates), dtype=bool)
        footholds = shapely.get_coordinates(shapely.shortest_line(floor, shapely.points(gates)))[::2]
        return footholds, ~self._obstacles.stop(gates, footholds)

    def _joins(self, floor: Footprint, gates: Points) -> bool:
        footholds, is_reached = self._step_onto(floor, gates)
        on_part = shapely.dwithin(shapely.get_parts(floor)[:, None], shapely.points(footholds), 0.01)
        return bool(is_reached.all() and on_part.all(axis=1).any())


def _standing_room(floor: Footprint) -> Footprint:
    return polygonal(grown(floor, -_CLEARANCE_M).simplify(_SIMPLIFIED_M))


def _jutting_corners(floor: Footprint, *, after: int) -> tuple[Points, tuple[Points, Points]]:
    """The corners that a way may bend round, and the two sides of each, after so many rows of zeros."""
    corners, behind, ahead = [np.empty((0, 2))], [np.zeros((after, 2))], [np.zeros((after, 2))]
    for ring in rings_of(floor):
        points = shapely.get_coordinates(ring)[:-1]
        back, on = (np.roll(points, by, axis=0) - points for by in (1, -1))
        juts = _cross(back, on) > 1e-9
        corners.append(points[juts])
        behind.append(back[juts])
        ahead.append(on[juts])
    return np.vstack(corners), (np.vstack(behind), np.vstack(ahead))


def _cross(one: Points, other: Points) -> NDArray[np.float64]:
    return one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0]
