"""Operations on shapes in plan."""

from collections.abc import Iterable

import numpy as np
import shapely
from numpy.typing import NDArray

from twin.shapes import NOTHING, Footprint


def merged(shapes: Iterable[shapely.Geometry]) -> Footprint:
    return polygonal(shapely.union_all(list(shapes)))


def polygonal(shape: shapely.Geometry) -> Footprint:
    """Without the lines and points that touching shapes leave."""
    if isinstance(shape, shapely.Polygon | shapely.MultiPolygon):
        return NOTHING if shape.is_empty else shape
    parts = shapely.get_parts(shapely.get_parts(shape))
    return shapely.MultiPolygon([part for part in parts if isinstance(part, shapely.Polygon)])


def grown(shape: shapely.Geometry, by_m: float) -> Footprint:
    # GEOS divides by zero at the mitre of two parallel edges and recovers, but NumPy would still warn.
    with np.errstate(divide="ignore", invalid="ignore"):
        return polygonal(shapely.buffer(shape, by_m, join_style="mitre", mitre_limit=2))


def closed(shape: shapely.Geometry, width_m: float) -> Footprint:
    """With its gaps of up to this width filled."""
    return grown(grown(shape, width_m / 2), -width_m / 2)


def without_holes(shape: shapely.Geometry) -> Footprint:
    return merged(shapely.Polygon(part.exterior) for part in shapely.get_parts(shape))


def overlap(one: Footprint, other: Footprint) -> float:
    """Shared floor over joint floor."""
    shared = one.intersection(other).area
    return shared / (one.area + other.area - shared)


def rings_of(shape: shapely.Geometry) -> NDArray[np.object_]:
    """Each runs with the area on its left."""
    return shapely.get_rings(shapely.get_parts(shapely.orient_polygons(shape)))


def sides_of(lines: NDArray[np.object_]) -> NDArray[np.float64]:
    """(n, start and end, xy): every straight piece of some lines or rings."""
    corners, line = shapely.get_coordinates(lines, return_index=True)
    return np.stack([corners[:-1], corners[1:]], axis=1)[line[:-1] == line[1:]]
