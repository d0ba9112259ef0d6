"""Solids cut by planes, as walls are under a pitched roof. OpenCASCADE is far slower at it."""

import numpy as np
import shapely
from ifcopenshell.util.placement import get_axis2placement
from manifold3d import CrossSection, Manifold, Mesh64
from numpy.typing import NDArray

from twin.areas import grown, rings_of
from twin.ifc.entities import Entity, first_linked, linked

# A boundary often runs exactly along the faces of its wall, and must leave no skin there.
_OVERCUT_M = 2e-5


def split_clipping(item: Entity) -> tuple[Entity, list[Entity]]:
    """The uncut solid, and the half spaces that are taken from it."""
    halves = []
    while (
        item.is_a("IfcBooleanClippingResult")
        and (half := first_linked(item, "SecondOperand", "IfcHalfSpaceSolid")) is not None
        and (rest := first_linked(item, "FirstOperand", "IfcRepresentationItem")) is not None
    ):
        halves.append(half)
        item = rest
    return item, halves


def clipped(
    vertices: NDArray[np.float64], faces: NDArray[np.int32], halves: list[Entity], unit_m: float
) -> tuple[NDArray[np.float64], NDArray[np.int32]] | None:
    """None where the solid is not closed, or a cut is not a plane within a polyline."""
    solid = Manifold(Mesh64(vertices.copy(), faces.astype(np.uint64)))
    if solid.volume() <= 0:
        return None
    for half in halves:
        plane = _axes(first_linked(half, "BaseSurface", "IfcPlane"), unit_m)
        if plane is None:
            return None
        kept_side = plane[:, 2] * (1 if half.AgreementFlag else -1)
        offset_m = float(kept_side @ plane[:, 3])
        if not half.is_a("IfcPolygonalBoundedHalfSpace"):
            solid = solid.trim_by_plane(tuple(kept_side), offset_m)
        elif (prism := _prism(half, vertices, unit_m)) is not None:
            solid -= prism.trim_by_plane(tuple(-kept_side), -offset_m)
        else:
            return None
    mesh = solid.to_mesh64()
    return None if solid.is_empty() else (np.array(mesh.vert_properties), np.array(mesh.tri_verts, np.int32))


def _prism(half: Entity, vertices: NDArray[np.float64], unit_m: float) -> Manifold | None:
    """Its boundary, drawn out both ways past all the vertices."""
    axes = _axes(half, unit_m)
    points = linked(first_linked(half, "PolygonalBoundary", "IfcPolyline"), "Points", "IfcCartesianPoint")
    if axes is None or len(points) < 3:
        return None
    outline = shapely.Polygon(np.array([point.Coordinates[:2] for point in points]) * unit_m)
    if not outline.is_valid:
        return None
    rings = rings_of(grown(outline, _OVERCUT_M))
    section = CrossSection([shapely.get_coordinates(ring)[:-1] for ring in rings])
    reach_m = float(np.abs((vertices - axes[:, 3]) @ axes[:, 2]).max()) + 1
    return section.extrude(2 * reach_m).translate((0, 0, -reach_m)).transform(axes)


def _axes(owner: Entity | None, unit_m: float) -> NDArray[np.float64] | None:
    """(3, 4): the x, y and z axes of its position, and the origin."""
    position = first_linked(owner, "Position", "IfcAxis2Placement3D")
    if position is None:
        return None
    axes = np.array(get_axis2placement(position))[:3] * [1, 1, 1, unit_m]
    # RefDirection need not be square to Axis.
    axes[:, 0] = np.cross(axes[:, 1], axes[:, 2])
    return axes if np.isfinite(axes).all() else None
