"""Takes what Roomtone needs from one model as plain values, so that only one model is open at a time."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from ifcopenshell.util.unit import get_unit_scale

from twin.building import Storey
from twin.errors import BadInput
from twin.ifc.doubts import Doubt, Doubts
from twin.ifc.elements import Elements, read_elements
from twin.ifc.entities import Entity, Hierarchy, first_linked, number, text
from twin.ifc.files import Model
from twin.ifc.meshes import Mesher
from twin.ifc.spaces import Space, read_spaces
from twin.ifc.storeys import read_storeys

# What authoring tools call a building or project until somebody names it. "Building 7" is a real name.
_STOCK_WORDS = (
    r"(my|new|unknown|none|n/a|ifc|vectorworks|name|number|nummer|building|project"
    r"|gebäude|gebaeude|projekt|gebouw|bâtiment|projet|edificio|proyecto|[\W_])*+"
)
_PLACEHOLDER = re.compile(
    rf"{_STOCK_WORDS}|(default|unnamed|untitled|undefined){_STOCK_WORDS}\d*|0*1",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Survey:
    file_name: str
    building_name: str | None
    project_name: str | None
    building_global_id: str | None
    map_origin_m: tuple[float, ...] | None
    storeys: dict[int, Storey]
    """By record number."""
    spaces: list[Space]
    elements: Elements
    north_deg: float | None


def survey_model(model: Model, doubts: Doubts) -> Survey:
    try:
        return _survey(model, doubts)
    # ifcopenshell's helpers trust the schema, and raise these on a record that breaks it.
    except (AttributeError, IndexError, RuntimeError, TypeError) as error:
        raise BadInput(
            f"{model.name} is damaged, with records that break the IFC schema; export it again."
        ) from error


def _survey(model: Model, doubts: Doubts) -> Survey:
    project = next(iter(model.ifc.by_type("IfcProject")), None)
    if model.stated_unit("LENGTHUNIT") is None:
        doubts.add(Doubt.NO_LENGTH_UNIT, model.name)
    mesher = Mesher(model)
    hierarchy = Hierarchy(model.ifc)
    spaces = read_spaces(model, mesher, hierarchy)
    building = _main_building(model, hierarchy)
    return Survey(
        file_name=model.name,
        building_name=_real_name(text(building, "Name"), text(building, "LongName")),
        # Where a project has both, Name is the job number.
        project_name=_real_name(text(project, "LongName"), text(project, "Name")),
        building_global_id=text(building, "GlobalId") or None,
        map_origin_m=_map_origin_m(model),
        storeys=read_storeys(model, mesher, spaces),
        spaces=spaces,
        elements=read_elements(model, mesher, hierarchy, doubts),
        north_deg=_north_deg(model),
    )


def _main_building(model: Model, hierarchy: Hierarchy) -> Entity | None:
    """The one with the most spaces, since a site model may also hold its neighbours."""
    homes = (hierarchy.ancestor(space, "IfcBuilding") for space in model.ifc.by_type("IfcSpace"))
    counts = Counter(home.id() for home in homes if home is not None)
    return max(model.ifc.by_type("IfcBuilding"), key=lambda building: counts[building.id()], default=None)


def _real_name(*names: str) -> str | None:
    return next((name for name in names if not _PLACEHOLDER.fullmatch(name)), None)


def _map_conversions(model: Model) -> list[Entity]:
    return [] if model.ifc.schema == "IFC2X3" else list(model.ifc.by_type("IfcMapConversion"))


def _map_origin_m(model: Model) -> tuple[float, ...] | None:
    conversions = _map_conversions(model)
    if not conversions:
        return None
    unit = first_linked(
        first_linked(conversions[0], "TargetCRS", "IfcProjectedCRS"), "MapUnit", "IfcNamedUnit"
    )
    scale = model.unit_m if unit is None else get_unit_scale(unit)
    return tuple(round((number(conversions[0], axis) or 0) * scale, 1) for axis in ("Eastings", "Northings"))


def _north_deg(model: Model) -> float | None:
    """A map conversion that turns the model overrules TrueNorth, which IFC4 keeps only as a hint."""
    for conversion in _map_conversions(model):
        east, north = (number(conversion, axis) or 0 for axis in ("XAxisAbscissa", "XAxisOrdinate"))
        if turn := round(-math.degrees(math.atan2(north, east)), 6) % 360:
            return turn
    for context in model.ifc.by_type("IfcGeometricRepresentationContext", include_subtypes=False):
        if (direction := first_linked(context, "TrueNorth", "IfcDirection")) is not None:
            x, y = direction.DirectionRatios[:2]
            return round(math.degrees(math.atan2(-x, y)), 6) % 360
    return None
