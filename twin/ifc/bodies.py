"""An element's triangles, and what they look like in plan: cut at a level, or seen from above."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from twin.areas import grown, merged, polygonal, rings_of, sides_of
from twin.ifc.meshes import Mesh
from twin.shapes import NOTHING, Footprint

# Half the thickness given to a surface that has none.
_SKIN_M = 0.01
_DIGITS = 5
# Railings are traced on this grid, since their tubes have thousands of faces.
_TRACE_M = 0.04


class Body:
    def __init__(self, triangles: NDArray[np.float64]) -> None:
        self.triangles = triangles
        """(n, 3 corners, xyz)"""
        self.bottom_m = round(float(triangles[..., 2].min()), _DIGITS)
        self.top_m = round(float(triangles[..., 2].max()), _DIGITS)

    @classmethod
    def of(cls, meshes: Iterable[Mesh]) -> "Body | None":
        triangles = [mesh.vertices[mesh.faces] for mesh in meshes if len(mesh.faces)]
        return cls(np.concatenate(triangles)) if triangles else None

    @classmethod
    def joined(cls, bodies: Iterable["Body"]) -> "Body":
        return cls(np.concatenate([body.triangles for body in bodies]))

    @classmethod
    def raised(cls, outline: Footprint, bottom_m: float, top_m: float) -> "Body":
        """The sides of a prism, which are all that a cut needs."""
        edges = sides_of(rings_of(outline))
        lower = [[(*a, bottom_m), (*b, bottom_m), (*b, top_m)] for a, b in edges]
        upper = [[(*a, bottom_m), (*b, top_m), (*a, top_m)] for a, b in edges]
        return cls(np.array(lower + upper))

    @cached_property
    def normals(self) -> NDArray[np.float64]:
        """Each twice as long as its triangle's area."""
        a, b, c = self.triangles.transpose(1, 0, 2)
        return np.cross(b - a, c - a)

    @cached_property
    def hull(self) -> Footprint:
        hull = shapely.convex_hull(shapely.linestrings(self.triangles[..., :2].reshape(-1, 2).round(_DIGITS)))
        return (
            hull
            if isinstance(hull, shapely.Polygon) and hull.area > 1e-4
            else grown(shapely.union_all(hull), _SKIN_M)
        )

    @cached_property
    def is_upright(self) -> bool:
        """As a window in a wall is, and one in a roof is not."""
        flat_area = np.abs(self.normals[:, 2]).sum()
        return bool(flat_area < 0.35 * np.linalg.norm(self.normals, axis=1).sum())

    @cached_property
    def _is_prism(self) -> bool:
        levels = self.triangles[..., 2]
        is_top = levels > self.top_m - 1e-4
        if self.top_m - self.bottom_m < 1e-3 or not (is_top | (levels < self.bottom_m + 1e-4)).all():
            return False
        return bool((np.abs(self.normals[is_top.sum(axis=1) % 3 > 0, 2]) < 1e-6).all())

    @cached_property
    def outline(self) -> Footprint:
        """Seen from above."""
        if self._is_prism:
            is_box = len(self.triangles) == 12 and np.abs(self.normals[:, 2]).max() > 1e-6
            return self.hull if is_box else self._cut((self.bottom_m + self.top_m) / 2)
        faces = self.triangles[np.abs(self.normals[:, 2]) > 1e-6, :, :2].round(_DIGITS)
        shapes = np.asarray(shapely.polygons(faces))
        outline = merged(shapes[shapely.is_valid(shapes)])
        return self.hull if outline.is_empty else polygonal(outline.simplify(1e-4))

    def section(self, level_m: float) -> Footprint:
        if not self.bottom_m < level_m < self.top_m:
            return NOTHING
        return self.outline if self._is_prism else self._cut(level_m)

    def shadow(self, low_m: float, high_m: float) -> Footprint:
        """What its part between two levels covers."""
        levels = self.triangles[..., 2]
        within = (levels.max(axis=1) > low_m) & (levels.min(axis=1) < high_m)
        pieces = []
        for triangle in self.triangles[within & (np.abs(self.normals[:, 2]) > 1e-6)]:
            corners = triangle[(triangle[:, 2] >= low_m) & (triangle[:, 2] <= high_m), :2]
            crossings = [_crossings(triangle[None], level).reshape(-1, 2) for level in (low_m, high_m)]
            points = np.concatenate([corners, *crossings]).round(_DIGITS)
            pieces.append(shapely.MultiPoint(points).convex_hull)
        return merged(pieces)

    def trace(self, low_m: float, high_m: float) -> Footprint:
        """A rough, quick shadow for something slender."""
        starts, ends = self.triangles.reshape(-1, 3), np.roll(self.triangles, 1, axis=1).reshape(-1, 3)
        middles = (starts[:, 2] + ends[:, 2]) / 2
        edges = np.hstack([starts[:, :2], ends[:, :2]])[(middles > low_m) & (middles < high_m)]
        edges = edges[np.hypot(*(edges[:, :2] - edges[:, 2:]).T) > _TRACE_M]
        edges = np.unique((edges / _TRACE_M).round(), axis=0).reshape(-1, 2, 2) * _TRACE_M
        lines = np.asarray(shapely.linestrings(edges))
        return polygonal(
            merged(shapely.buffer(lines, _TRACE_M * 0.75, cap_style="square")).simplify(_TRACE_M / 4)
        )

    def _cut(self, level_m: float) -> Footprint:
        # Just off the level, so that no corner lies in the plane.
        segments = _crossings(self.triangles, level_m + 1.3e-6).round(_DIGITS)
        segments = segments[(segments[:, 0] != segments[:, 1]).any(axis=1)]
        if not len(segments):
            return NOTHING
        lines = shapely.unary_union(shapely.multilinestrings(segments), grid_size=10**-_DIGITS)
        faces = shapely.get_parts(shapely.polygonize([lines]))
        if len(faces) > 1:
            faces = faces[_are_inside(shapely.get_coordinates(shapely.point_on_surface(faces)), segments)]
        area = shapely.set_precision(merged(faces), 0)
        return polygonal(
            (shapely.line_merge(lines).buffer(_SKIN_M, 1) if area.is_empty else area).simplify(1e-4)
        )


def _crossings(triangles: NDArray[np.float64], level_m: float) -> NDArray[np.float64]:
    """(n, 2, xy): where each triangle passes through a level, from its rising edge to its falling one."""
    is_above = triangles[..., 2] > level_m
    is_next_above = np.roll(is_above, -1, axis=1)
    following = np.roll(triangles, -1, axis=1)
    rising, falling = ~is_above & is_next_above, is_above & ~is_next_above
    ends = []
    for low, high in ((triangles[rising], following[rising]), (following[falling], triangles[falling])):
        share = (level_m - low[:, 2:]) / (high[:, 2:] - low[:, 2:])
        ends.append(low[:, :2] + share * (high[:, :2] - low[:, :2]))
    return np.stack(ends, axis=1)


def _are_inside(points: NDArray[np.float64], segments: NDArray[np.float64]) -> NDArray[np.bool_]:
    """By winding number, so that solids may overlap; by parity where faces point this way and that."""
    starts, ends = segments[:, 0], segments[:, 1]
    is_oriented = np.allclose(np.sort(starts, axis=0), np.sort(ends, axis=0), rtol=0, atol=1e-4)
    windings = []
    for point in points:
        (ax, ay), (bx, by) = (starts - point).T, (ends - point).T
        side = ax * by - ay * bx
        windings.append(((ay <= 0) & (by > 0) & (side > 0)).sum() - ((ay > 0) & (by <= 0) & (side < 0)).sum())
    return np.array(windings) != 0 if is_oriented else np.array(windings) % 2 == 1
