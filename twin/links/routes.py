"""The shortest walk between two points on a floor, around its corners."""

import heapq
import math

import numpy as np
import shapely

from twin.areas import grown
from twin.shapes import Footprint, Point

_CLEARANCE_M = 0.05


def corners_between(floor: Footprint, start: Point, end: Point) -> tuple[Point, ...] | None:
    """Where the walk turns, or None if the floor offers no way."""
    free = grown(floor, 0.001)
    shapely.prepare(free)
    if free.covers(shapely.LineString([start, end])):
        return ()
    corners = shapely.get_coordinates(grown(floor, -_CLEARANCE_M).simplify(_CLEARANCE_M / 5))
    points = np.vstack([start, end, np.unique(corners, axis=0)])
    walked = np.full(len(points), np.inf)
    walked[0] = 0
    pending: list[tuple[float, int, tuple[Point, ...]]] = [(0.0, 0, ())]
    while pending:
        _, here, turns = heapq.heappop(pending)
        if here == 1:
            return turns[:-1]
        lengths = walked[here] + np.hypot(*(points - points[here]).T)
        nearer = np.flatnonzero(lengths < walked - 1e-9)
        steps = shapely.linestrings(np.stack(np.broadcast_arrays(points[here], points[nearer]), axis=1))
        for index in nearer[shapely.covers(free, steps)]:
            walked[index] = lengths[index]
            x, y = points[index]
            heapq.heappush(pending, (walked[index] + math.dist((x, y), end), index, (*turns, (x, y))))
    return None
