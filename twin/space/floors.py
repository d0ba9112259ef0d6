"""A storey's plan as the engine needs it: where sight can go, where one can stand, and what encloses a room."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from twin.areas import rings_of, sides_of, without_holes
from twin.building import Zone
from twin.fabric import EYE_HEIGHT_M, Plan

_CRACK_M = 0.01
"""Models leave hairline gaps where walls meet. Anything narrower than twice this is closed."""
_THICKEST_GAP_M = 0.6
"""Rooms closer than this are one building, even where nothing is modelled between them."""
_PROBE_STEP_M, _PROBE_IN_M, _PROBE_OUT_M = 0.1, 0.05, 0.35


@dataclass(frozen=True, eq=False)
class Floor:
    walls: NDArray[np.float64]
    """n × 4, in metres: the edges of all that stops sight, the building's outline included."""
    in_sight: BaseGeometry
    """What those edges enclose, less a hair's breadth."""
    no_standing: BaseGeometry


def has_walls(plan: Plan) -> bool:
    return not (plan.solid.is_empty and plan.glass.is_empty)


def lay_out(plan: Plan, footprints: Sequence[BaseGeometry]) -> Floor:
    """Where the model has no walls, nothing says which edges of a room are open, so sight ends at all of them."""
    rooms = np.array(footprints, dtype=object)
    if has_walls(plan):
        built = shapely.union_all([*rooms, plan.solid, plan.glass, plan.barriers, plan.voids])
        outline = without_holes(_closed(built, _THICKEST_GAP_M / 2))
        # Shrinking and growing again drops the slivers between walls, and between a wall and the outline.
        parts = shapely.get_parts(_closed(outline.difference(plan.solid), -_CRACK_M))
        parts = shapely.simplify(parts[np.unique(shapely.STRtree(parts).query(rooms, "intersects")[1])], 1e-4)
        in_sight = shapely.union_all(_grown(parts, -1e-3))
    else:
        parts = shapely.get_parts(rooms)
        in_sight = shapely.union_all(parts).difference(
            shapely.union_all(_grown(shapely.boundary(parts), 1e-3))
        )
    no_standing = shapely.union_all([plan.glass, plan.barriers, plan.voids])
    return Floor(sides_of(shapely.get_rings(parts)).reshape(-1, 4), in_sight, no_standing)


def spot_inside(floor: Floor, footprint: BaseGeometry) -> tuple[float, float] | None:
    """None if walls fill the whole footprint."""
    free = footprint.intersection(floor.in_sight)
    for region in (free.difference(floor.no_standing), free):
        if region.area > 1e-6:
            largest = max(shapely.get_parts(region), key=lambda part: part.area)
            x, y = shapely.get_coordinates(largest.point_on_surface())[0]
            return x, y
    return None


def enclosures(plan: Plan, rooms: Iterable[Zone]) -> dict[int, float]:
    """The share of each room's boundary that has something opaque just behind it, at eye height."""
    rooms = list(rooms)
    shut_doors = [
        door.footprint
        for door in plan.openings
        if door.kind == "door"
        and not door.glazed
        and any(door.bottom_m < (room.floor_m or 0) + EYE_HEIGHT_M < door.top_m for room in rooms)
    ]
    opaque = shapely.union_all([plan.solid, *shut_doors])
    shapely.prepare(opaque)
    return {room.id: _opaque_share(room.footprint, opaque) for room in rooms if room.footprint}


def _opaque_share(footprint: BaseGeometry, opaque: BaseGeometry) -> float:
    sides = sides_of(shapely.segmentize(rings_of(footprint), _PROBE_STEP_M))
    sides = sides[(sides[:, 0] != sides[:, 1]).any(axis=1)]
    middles, steps = sides.mean(axis=1), sides[:, 1] - sides[:, 0]
    lengths = np.hypot(*steps.T)
    outward = steps[:, ::-1] * (1, -1) / lengths[:, None]
    # Most of a boundary lies against a wall, which a point finds quicker than a line.
    covered = shapely.intersects_xy(opaque, *(middles + _CRACK_M * outward).T)
    probes = np.stack([middles - _PROBE_IN_M * outward, middles + _PROBE_OUT_M * outward], axis=1)
    covered[~covered] = shapely.intersects(opaque, shapely.linestrings(probes[~covered]))
    return min(1.0, float(lengths[covered].sum() / lengths.sum()))


def _grown(shape: NDArray | BaseGeometry, by_m: float) -> NDArray:
    return np.asarray(shapely.buffer(shape, by_m, join_style="mitre"))


def _closed(shape: BaseGeometry, by_m: float) -> BaseGeometry:
    return _grown(_grown(shape, by_m), -by_m).item()
