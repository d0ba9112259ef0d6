"""Which of a room's points to simulate, and how the rest follow from them."""

from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree

from twin.areas import grown
from twin.daylight.prisms import Prism

WORK_PLANE_M = 0.76
_CLEARANCE_M = 0.03
_REACH_M = 0.5
_SENSORS_ACROSS = 7
_SPACING_M = (0.5, 2.0)
_NEIGHBOURS = 6


@dataclass(frozen=True)
class RoomSample:
    points: NDArray[np.intp]
    """Which of the building's points are in this room."""
    sensors: NDArray[np.float64]
    """x, y and z."""
    sources: NDArray[np.intp]
    weights: NDArray[np.float64]
    """For each point, the sensors that it follows from, and by how much."""

    def spread(self, values: NDArray[np.float32]) -> NDArray[np.float64]:
        """From sensors to points, in logarithms, since light falls off steeply from a window."""
        around = values[self.sources].astype(np.float64)
        fitted = np.expm1((np.log1p(around) * self.weights).sum(axis=1))
        return fitted.clip(0, around.max(axis=1))


def sample_rooms(air: list[Prism], points: NDArray[np.float64]) -> list[RoomSample]:
    """Points are x, y and floor level. One in a doorway or wall counts as just inside the nearest room."""
    insides = np.array([grown(part.shape, -_CLEARANCE_M) for part in air])
    levels = np.array([part.bottom_m for part in air])
    spots = np.asarray(shapely.points(points[:, :2]))
    room_of = np.full(len(points), -1)
    places = points + np.array([0, 0, WORK_PLANE_M])

    room, point = shapely.STRtree(spots).query(insides, predicate="intersects")
    step = np.abs(points[point, 2] - levels[room])
    order = np.argsort(-step, kind="stable")
    order = order[step[order] <= _REACH_M]
    room_of[point[order]] = room[order]

    strays = np.flatnonzero(room_of < 0)
    room, stray = shapely.STRtree(spots[strays]).query(insides, predicate="dwithin", distance=_REACH_M)
    on_floor = np.abs(points[strays[stray], 2] - levels[room]) <= _REACH_M
    room, point = room[on_floor], strays[stray[on_floor]]
    ways = shapely.shortest_line(spots[point], insides[room])
    order = np.argsort(-shapely.length(ways), kind="stable")
    room_of[point[order]] = room[order]
    places[point[order], :2] = shapely.get_coordinates(ways[order])[1::2]

    by_room = np.argsort(room_of, kind="stable")
    rooms, starts = np.unique(room_of[by_room], return_index=True)
    return [
        _sample(air[number], members, places[members])
        if number >= 0
        else _simulate_all(members, places[members])
        for number, members in zip(rooms, np.split(by_room, starts[1:]), strict=False)
    ]


def _simulate_all(members: NDArray[np.intp], places: NDArray[np.float64]) -> RoomSample:
    return RoomSample(members, places, np.arange(len(members))[:, None], np.ones((len(members), 1)))


def _sample(room: Prism, members: NDArray[np.intp], places: NDArray[np.float64]) -> RoomSample:
    xy = places[:, :2].round(4)
    spacing = float(np.clip(room.shape.area**0.5 / _SENSORS_ACROSS, *_SPACING_M))
    chosen = _nearest_to_lattice(xy, spacing)
    if len(chosen) < _NEIGHBOURS or len(chosen) == len(xy):
        return _simulate_all(members, places)
    distances, sources = map(np.asarray, KDTree(xy[chosen]).query(xy, _NEIGHBOURS))
    nearness = np.exp(-((distances / spacing) ** 2))
    if room.shape.convex_hull.area > room.shape.area + 1e-3:
        shapely.prepare(room.shape)
        ends = np.stack(np.broadcast_arrays(xy[:, None], xy[chosen][sources]), axis=2)
        nearness *= shapely.covers(room.shape, shapely.linestrings(ends)) | (distances == 0)

    # A point that sees no sensor, as behind a partition, becomes one.
    hidden = np.flatnonzero(nearness.sum(axis=1) == 0)
    nearness[hidden] = 1
    weights = _plane_weights((xy[chosen][sources] - xy[:, None]) / spacing, nearness)
    chosen = np.concatenate([chosen, hidden])
    sources[chosen] = np.arange(len(chosen))[:, None]
    return RoomSample(members, places[chosen], sources, weights)


def _nearest_to_lattice(xy: NDArray[np.float64], spacing: float) -> NDArray[np.intp]:
    """One point for each node of a lattice that runs from edge to edge."""
    extent = np.ptp(xy, axis=0).clip(1e-6)
    scaled = (xy - xy.min(axis=0)) / extent * np.round(extent / spacing).clip(1)
    nodes = scaled.round()
    order = np.argsort(np.linalg.norm(scaled - nodes, axis=1), kind="stable")
    return order[np.unique(nodes[order], axis=0, return_index=True)[1]]


def _plane_weights(offsets: NDArray[np.float64], nearness: NDArray[np.float64]) -> NDArray[np.float64]:
    """Weights that read off, at each point, the plane fitted to its neighbours. They sum to 1."""
    terms = np.concatenate([np.ones((*nearness.shape, 1)), offsets], axis=2)
    weighted = terms * (nearness / nearness.sum(axis=1, keepdims=True))[..., None]
    # The damping levels the plane where the neighbours lie in a line.
    normal = np.einsum("pni,pnj->pij", weighted, terms) + np.diag([0, 0.01, 0.01])
    return np.einsum("pi,pni->pn", np.linalg.inv(normal)[:, 0], weighted)
