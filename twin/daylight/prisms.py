"""The closed surface of a solid that is built up from upright prisms."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Geometry, MultiPolygon, Polygon

from twin.areas import rings_of, sides_of
from twin.shapes import NOTHING

_SLIVER_M2 = 1e-8

Slice = tuple[float, float, MultiPolygon]
"""The bottom, top and cross-section of a part of a solid."""


@dataclass(frozen=True)
class Prism:
    shape: Polygon | MultiPolygon
    bottom_m: float
    top_m: float


def polygons(shape: Geometry) -> list[Polygon]:
    """Without the lines, points and slivers that overlays leave."""
    parts = shapely.get_parts(shapely.get_parts(shape))
    return list(parts[shapely.area(parts) > _SLIVER_M2])


def merge(shapes: Sequence[Geometry]) -> MultiPolygon:
    return MultiPolygon(polygons(shapely.union_all(shapes)))


def slice_solid(*layers: Sequence[Prism]) -> list[Slice]:
    """Adds the first layer, takes away the second, adds the third, and so on. Levels go to the centimetre."""
    spans = [_merge_by_span(layer) for layer in layers]
    levels = sorted({level for layer in spans for span in layer for level in span})
    present: list[list[tuple[float, float]]] = [[] for _ in layers]
    shapes = [NOTHING] * len(layers)
    # so_far[i] is the outcome of the first i layers, kept while those stay the same.
    so_far = [NOTHING] * (len(layers) + 1)
    slices = []
    for bottom, top in pairwise(levels):
        changed = False
        for i, layer in enumerate(spans):
            now = [span for span in layer if span[0] <= bottom < span[1]]
            if now != present[i]:
                present[i], shapes[i], changed = now, merge([layer[span] for span in now]), True
            if changed:
                so_far[i + 1] = MultiPolygon(
                    polygons(so_far[i] - shapes[i] if i % 2 else so_far[i] | shapes[i])
                )
        slices.append((bottom, top, so_far[-1]))
    return slices


def _merge_by_span(prisms: Sequence[Prism]) -> dict[tuple[float, float], MultiPolygon]:
    shapes = defaultdict(list)
    for prism in prisms:
        shapes[round(prism.bottom_m, 2), round(prism.top_m, 2)].append(prism.shape)
    return {span: merge(group) for span, group in shapes.items() if span[0] < span[1]}


def upright_faces(slices: Sequence[Slice]) -> NDArray[np.float64]:
    """Rectangles [n, 4, 3], each as tall as its edge stays the same."""
    faces = []
    began: dict[tuple[float, ...], float] = {}
    for level, _, shape in _capped(slices):
        edges = dict.fromkeys(_edges(shape), level)
        for edge in began.keys() - edges.keys():
            x0, y0, x1, y1 = edge
            faces.append([(x0, y0, began[edge]), (x1, y1, began[edge]), (x1, y1, level), (x0, y0, level)])
        began = {edge: began.get(edge, level) for edge in edges}
    return np.array(sorted(faces)).reshape(-1, 4, 3)


def level_faces(slices: Sequence[Slice]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The triangles [n, 3, 3] that face up, and those that face down."""
    up, down = [np.empty((0, 3, 3))], [np.empty((0, 3, 3))]
    below = NOTHING
    for level, _, above in _capped(slices):
        up.append(triangulate(below - above, level))
        down.append(triangulate(above - below, level))
        below = above
    return np.concatenate(up), np.concatenate(down)


def triangulate(shape: Geometry, level_m: float) -> NDArray[np.float64]:
    plain = shapely.simplify(np.array(polygons(shape), dtype=object), 1e-6)
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(plain))
    corners = shapely.get_coordinates(triangles[shapely.area(triangles) > _SLIVER_M2]).reshape(-1, 4, 2)[
        :, :3
    ]
    return np.concatenate([corners, np.full((len(corners), 3, 1), level_m)], axis=2)


def _capped(slices: Sequence[Slice]) -> list[Slice]:
    return [*slices, *((top, top, NOTHING) for _, top, _ in slices[-1:])]


def _edges(shape: MultiPolygon) -> Iterator[tuple[float, ...]]:
    ends = sides_of(rings_of(shapely.simplify(shape, 1e-6))).reshape(-1, 4).round(6)
    return map(tuple, ends[(ends[:, :2] != ends[:, 2:]).any(axis=1)].tolist())
