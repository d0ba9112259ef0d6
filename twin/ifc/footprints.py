"""The floor that a mesh covers, seen from above: concave, with holes, in one piece or several."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from twin.ifc.meshes import Mesh
from twin.shapes import Footprint

# Gaps up to twice this wide are rounding in the file, and are closed.
_CRACK_M = 0.0005
_GRID_M = 1e-6


def compute_footprint(meshes: Sequence[Mesh]) -> Footprint | None:
    """What the meshes' faces cover, or their curves enclose. None where that has no area."""
    # Near the origin, since GEOS loses digits at map coordinates.
    origin = meshes[0].vertices[0, :2].round()
    pieces = []
    for mesh in meshes:
        points = mesh.vertices[:, :2] - origin
        pieces.append(_covered(points[mesh.faces]) if len(mesh.faces) else _enclosed(points[mesh.edges]))
    area = shapely.union_all(pieces)
    area = area.buffer(_CRACK_M, join_style="mitre").buffer(-_CRACK_M, join_style="mitre")
    area = shapely.set_precision(area.simplify(10 * _GRID_M), _GRID_M)
    if area.is_empty or not isinstance(area, shapely.Polygon | shapely.MultiPolygon):
        return None
    # Adding the origin rounds each coordinate, and snapping again keeps the rings from crossing.
    placed = shapely.set_precision(shapely.transform(area, lambda points: points + origin), _GRID_M)
    return shapely.orient_polygons(shapely.normalize(shapely.set_precision(placed, 0)))


def _covered(triangles: NDArray[np.float64]) -> shapely.Geometry:
    """Takes faces that point up and down alike, since surface models may be open or inside out."""
    polygons = np.asarray(shapely.polygons(triangles))
    upright = shapely.area(polygons) <= _GRID_M * shapely.length(polygons)
    return shapely.union_all(polygons[~upright])


def _enclosed(segments: NDArray[np.float64]) -> shapely.Geometry:
    """A ring inside a ring is a hole. Exporters often leave out an outline's closing segment."""
    lines = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(segments.round(6))))
    closed = [shapely.LineString([*line.coords, line.coords[0]]) for line in lines]
    return shapely.build_area(shapely.union_all(closed))
