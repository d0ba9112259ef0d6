"""Cutting skylights into the part of a room's ceiling that has only sky above it."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import NDArray

from twin.areas import grown, merged
from twin.building import Building, Zone
from twin.daylight.scene import ROOF_M
from twin.errors import BadInput
from twin.fabric import Opening
from twin.remodel.parts import less, pieces, shape_of, with_plan
from twin.remodel.surroundings import Surroundings
from twin.shapes import Footprint

SMALLEST_M2 = 0.25
_USUAL_SIDE_M = 3.0
_KERB_M = 0.2
_MOST_IN_A_ROOM = 50
_SPOTS = 4000


def find_free_roof(building: Building, room: Zone, surroundings: Surroundings) -> Footprint:
    if room.height_m is None:
        raise BadInput(f"{room.label} has no height in the model, so its roof is unknown.")
    roof = less(shape_of(room), surroundings.built_over(room))
    if grown(roof, -0.5).is_empty and roof.area < 0.9 * shape_of(room).area:
        raise BadInput(
            f"{room.label} lies under another storey, so a skylight would see no sky; try a window."
        )
    openings = building.find_storey(room.storey).plan.openings
    return less(roof, grown(merged(each.footprint for each in openings if each.kind == "skylight"), _KERB_M))


def place_by_area(roof: Footprint, area_m2: float) -> list[shapely.Polygon]:
    """Equal squares, spread evenly, as many of them as fit."""
    roof = grown(roof, -_KERB_M)
    if roof.is_empty:
        return []
    # A square this wide fits however the room is turned, with some play.
    widest_m = 1.25 * shapely.maximum_inscribed_circle(roof, 0.05).length
    count = min(math.ceil(area_m2 / min(_USUAL_SIDE_M, widest_m) ** 2), _MOST_IN_A_ROOM)
    side_m = min(math.sqrt(area_m2 / count), widest_m)
    if side_m**2 < SMALLEST_M2:
        return []
    left, bottom, right, top = roof.bounds
    step_m = max(0.1, math.sqrt(roof.envelope.area / _SPOTS))
    spots = np.mgrid[left:right:step_m, bottom:top:step_m].reshape(2, -1).T + step_m / 2
    shapely.prepare(roof)
    spots = spots[shapely.contains_xy(roof, *spots.T)]
    squares = np.asarray(shapely.box(*(spots - side_m / 2).T, *(spots + side_m / 2).T))
    is_free = shapely.covers(roof, squares)
    placed = []
    for middle in _spread(spots, count) if is_free.any() else ():
        if is_free.any():
            nearest = np.where(is_free, np.hypot(*(spots - middle).T), np.inf).argmin()
            placed.append(squares[nearest])
            is_free &= np.abs(spots - spots[nearest]).max(axis=1) > side_m + _KERB_M
    return placed


def place_within(roof: Footprint, outline: shapely.Polygon) -> list[shapely.Polygon]:
    return pieces(roof & outline, SMALLEST_M2)


def add_skylights(building: Building, room: Zone, holes: Sequence[shapely.Polygon]) -> Building:
    storey, ceiling_m = building.find_storey(room.storey), (room.floor_m or 0) + (room.height_m or 0)
    skylights = [Opening("skylight", hole, ceiling_m, ceiling_m + ROOF_M, glazed=True) for hole in holes]
    return with_plan(building, storey, replace(storey.plan, openings=(*storey.plan.openings, *skylights)))


def _spread(spots: NDArray[np.float64], count: int) -> NDArray[np.float64]:
    """The middles of about equal parts, from cutting across the longer side again and again."""
    if count == 1 or len(spots) < count:
        return spots.mean(axis=0, keepdims=True)
    ordered = spots[np.argsort(spots[:, np.ptp(spots, axis=0).argmax()], kind="stable")]
    few = count // 2
    cut = len(spots) * few // count
    return np.concatenate([_spread(ordered[:cut], few), _spread(ordered[cut:], count - few)])
