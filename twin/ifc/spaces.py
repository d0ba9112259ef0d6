"""Measures each IfcSpace of one model. Stated areas are only compared: they are often wrong."""

import re
from collections import defaultdict
from dataclasses import dataclass
from statistics import median

import numpy as np
import shapely
from ifcopenshell.util.unit import get_unit_scale

from twin.areas import merged, polygonal
from twin.errors import BadInput
from twin.ifc.bodies import Body
from twin.ifc.doubts import Doubt
from twin.ifc.entities import Entity, Hierarchy, first_linked, kind_of, linked, number, properties, text
from twin.ifc.files import Model
from twin.ifc.footprints import compute_footprint
from twin.ifc.meshes import Mesh, Mesher, representations
from twin.shapes import Footprint

# Parts that can stand for a piece of a room. Furniture that is wrongly listed as a part cannot.
_ROOM_PARTS = {"IfcSpace", "IfcSpatialZone", "IfcBuildingElementPart", "IfcBuildingElementProxy"}
_HEIGHT_QUANTITIES = ("FinishCeilingHeight", "ClearHeight", "NetHeight", "Height")
_FLOOR_AREA = re.compile(r"floor ?area|^(gsa bim |net|gross)?area$", re.IGNORECASE)
_FLAT_M = 0.02
# What a model's median room can measure, if its length unit is right.
_MIN_AREA_M2, _MAX_AREA_M2, _MAX_HEIGHT_M = 0.1, 500_000, 150


@dataclass(frozen=True)
class Shape:
    footprint: Footprint
    floor_m: float
    height_m: float | None


@dataclass(frozen=True)
class Space:
    """As one file has it: its GlobalId and name may be empty or repeated."""

    global_id: str
    name: str
    long_name: str
    storey_record: int | None
    """The record number of its IfcBuildingStorey."""
    shape: Shape | None
    doubt: Doubt | None
    """About its shape."""
    groups: tuple[str, ...] = ()
    is_gross: bool = False
    """Drawn only to measure a gross floor area."""
    is_area_misstated: bool = False


def read_spaces(model: Model, mesher: Mesher, hierarchy: Hierarchy) -> list[Space]:
    spaces = []
    groups = _groups(model)
    area_unit_m2 = model.stated_unit("AREAUNIT") or 1.0
    for entity in sorted(model.ifc.by_type("IfcSpace"), key=Entity.id):
        storey = hierarchy.ancestor(entity, "IfcBuildingStorey")
        shape, doubt = _measure(entity, mesher, hierarchy, model.unit_m)
        spaces.append(
            Space(
                global_id=text(entity, "GlobalId"),
                name=text(entity, "Name") or text(entity, "LongName"),
                long_name=text(entity, "LongName"),
                storey_record=None if storey is None else storey.id(),
                shape=shape,
                doubt=doubt,
                groups=tuple(sorted(groups[entity.id()])),
                is_gross=kind_of(entity) == "GFA",
                is_area_misstated=shape is not None and _is_misstated(entity, shape, area_unit_m2),
            )
        )
    _check_scale([space.shape for space in spaces if space.shape], model.name)
    return spaces


def _measure(
    space: Entity, mesher: Mesher, hierarchy: Hierarchy, unit_m: float
) -> tuple[Shape | None, Doubt | None]:
    for mesh in mesher.meshes(space):
        if shape := _shape([mesh]):
            if shape.height_m is not None:
                return shape, None
            return Shape(shape.footprint, shape.floor_m, _stated_height_m(space, unit_m)), Doubt.OUTLINE_ONLY

    parts = [part for part in hierarchy.parts(space) if part.is_a() in _ROOM_PARTS]
    meshes = [part_mesh for part in parts if (part_mesh := next(mesher.meshes(part), None))]
    if meshes and (shape := _shape(meshes)):
        return shape, Doubt.SHAPE_FROM_PARTS
    if shape := _shape_from_boundaries(space, mesher):
        return shape, Doubt.SHAPE_FROM_BOUNDARIES
    return None, Doubt.BROKEN_GEOMETRY if any(map(representations, [space, *parts])) else Doubt.NO_GEOMETRY


def _shape_from_boundaries(space: Entity, mesher: Mesher) -> Shape | None:
    """Only where its upright boundaries close a ring, or its level ones give a floor or ceiling."""
    surfaces = [
        surface
        for boundary in linked(space, "BoundedBy", "IfcRelSpaceBoundary")
        for geometry in linked(boundary, "ConnectionGeometry", "IfcConnectionSurfaceGeometry")
        for surface in linked(geometry, "SurfaceOnRelatingElement", "IfcRepresentationItem")
    ]
    meshes = [mesh for mesh in mesher.placed(space, surfaces) if len(mesh.faces)]
    if (body := Body.of(meshes)) is None:
        return None
    edges = shapely.multilinestrings(
        np.concatenate([m.vertices[m.faces[:, [0, 1, 2, 0]], :2] for m in meshes])
    )
    footprint = merged(shapely.get_parts(shapely.polygonize([shapely.unary_union(edges, grid_size=0.001)])))
    if footprint.is_empty:
        return None
    height_m = body.top_m - body.bottom_m
    return Shape(
        polygonal(shapely.set_precision(footprint, 0).simplify(0.001)),
        body.bottom_m,
        height_m if height_m > _FLAT_M else None,
    )


def _groups(model: Model) -> defaultdict[int, set[str]]:
    """The names of the IfcZones that each record is in, directly or through other zones."""
    members: defaultdict[int, list[Entity]] = defaultdict(list)
    for relation in model.ifc.by_type("IfcRelAssignsToGroup"):
        for group in linked(relation, "RelatingGroup", "IfcZone"):
            members[group.id()] += linked(relation, "RelatedObjects", "IfcObject")
    names: defaultdict[int, set[str]] = defaultdict(set)
    for group in model.ifc.by_type("IfcZone"):
        name = text(group, "Name") or text(group, "LongName")
        pending = list(members[group.id()]) if name else []
        while pending:
            if name not in names[record := pending.pop().id()]:
                names[record].add(name)
                pending += members[record]
    return names


def _is_misstated(space: Entity, shape: Shape, area_unit_m2: float) -> bool:
    """Net and gross areas follow different rules, so one that agrees is enough."""
    ratios = []
    for quantity in (each for name, each in properties(space).items() if _FLOOR_AREA.search(name)):
        unit = first_linked(quantity, "Unit", "IfcNamedUnit")
        if area := number(quantity, "AreaValue"):
            ratios.append(
                area * (area_unit_m2 if unit is None else get_unit_scale(unit)) / shape.footprint.area
            )
    return bool(ratios) and all(abs(ratio - 1) > 0.1 for ratio in ratios)


def _shape(meshes: list[Mesh]) -> Shape | None:
    footprint = compute_footprint(meshes)
    if footprint is None:
        return None
    levels = np.concatenate([mesh.vertices[:, 2] for mesh in meshes])
    is_solid = any(len(mesh.faces) and np.ptp(mesh.vertices[:, 2]) > _FLAT_M for mesh in meshes)
    height_m = round(float(np.ptp(levels)), 6) if is_solid else None
    return Shape(footprint, round(float(levels.min()), 6), height_m)


def _stated_height_m(space: Entity, unit_m: float) -> float | None:
    lengths = properties(space)
    for quantity in (lengths[name] for name in _HEIGHT_QUANTITIES if name in lengths):
        unit = first_linked(quantity, "Unit", "IfcNamedUnit")
        height_m = (number(quantity, "LengthValue") or 0) * (unit_m if unit is None else get_unit_scale(unit))
        if _FLAT_M < height_m < _MAX_HEIGHT_M:
            return round(height_m, 6)
    return None


def _check_scale(shapes: list[Shape], file_name: str) -> None:
    if not shapes:
        return
    area_m2 = median(shape.footprint.area for shape in shapes)
    height_m = median(shape.height_m or 0 for shape in shapes)
    if not _MIN_AREA_M2 < area_m2 < _MAX_AREA_M2 or height_m > _MAX_HEIGHT_M:
        raise BadInput(
            f"A typical space in {file_name} measures {area_m2:.3g} m² and is {height_m:.3g} m high, "
            "so its length unit is wrong or missing; set the project's units and export it again."
        )
