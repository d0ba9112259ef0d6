"""Copies of IFC models in which each space carries its zone's values."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import ifcopenshell
import shapely

from twin.building import Zone
from twin.ifc.entities import Entity, Hierarchy, first_linked, linked, text
from twin.ifc.files import Model
from twin.ifc.meshes import Mesher
from twin.ifc.spaces import Shape, Space, read_spaces
from twin.ifc.zones import derived_global_id, same_room_fit
from twin.shapes import NOTHING

# The prefix Pset_ is reserved for buildingSMART's own sets.
SET_NAME = "Roomtone_Prediction"

Properties = Mapping[str, str | float | bool]

_KINDS = {bool: "IfcBoolean", int: "IfcInteger", float: "IfcReal", str: "IfcText"}


def copy_with_properties(
    models: Iterable[Model], zones: Sequence[Zone], properties: Mapping[int, Properties], description: str
) -> list[tuple[str, str]]:
    """Each model's name and text. `zones` are all the building's, unsplit; `properties` are by zone id."""
    copies = []
    for model in models:
        _remove_earlier_sets(model.ifc)
        for space, zone in _spaces_with_zones(model, zones):
            if zone.id in properties:
                _add_set(model.ifc, space, zone, properties[zone.id], description)
        copies.append((model.name, model.ifc.to_string()))
    return copies


def _remove_earlier_sets(ifc: ifcopenshell.file) -> None:
    """The model may itself be an export, whose values must not pass for today's."""
    earlier = {each.id(): each for each in ifc.by_type("IfcPropertySet") if text(each, "Name") == SET_NAME}
    relations = [
        relation
        for relation in ifc.by_type("IfcRelDefinesByProperties")
        for each in linked(relation, "RelatingPropertyDefinition", "IfcPropertySet")
        if each.id() in earlier
    ]
    values = {
        value.id(): value
        for each in earlier.values()
        for value in linked(each, "HasProperties", "IfcProperty")
    }
    for record in (*relations, *earlier.values()):
        ifc.remove(record)
    for value in values.values():
        # Another tool may have made equal values one record.
        if not ifc.get_total_inverses(value):
            ifc.remove(value)


def _spaces_with_zones(model: Model, zones: Sequence[Zone]) -> Iterator[tuple[Entity, Zone]]:
    """Place decides where it can, since GlobalIds repeat within files and differ between trades' files."""
    spaces = read_spaces(model, Mesher(model), Hierarchy(model.ifc))
    tree = shapely.STRtree([zone.footprint or NOTHING for zone in zones])
    by_global_id = {zone.global_id: zone for zone in zones}
    by_name = defaultdict(list)
    for zone in zones:
        by_name[zone.name].append(zone)
    for entity, space in zip(sorted(model.ifc.by_type("IfcSpace"), key=Entity.id), spaces, strict=True):
        if space.shape:
            found = _in_the_place_of(space, [zones[index] for index in tree.query(space.shape.footprint)])
        else:
            namesake = by_name[space.name][0] if len(by_name[space.name]) == 1 else None
            # A repeated GlobalId stays with the first space, and the others' zones have no shape either.
            found = namesake if namesake and not namesake.footprint else None
            found = found or by_global_id.get(space.global_id, namesake)
        if found:
            yield entity, found


def _in_the_place_of(space: Space, zones: list[Zone]) -> Zone | None:
    assert space.shape
    fits = []
    for zone in zones:
        assert zone.footprint
        likeness = (zone.global_id == space.global_id, zone.name == space.name)
        shape = Shape(zone.footprint, zone.floor_m or 0, zone.height_m)
        if fit := same_room_fit(shape, space.shape, is_namesake=any(likeness)):
            fits.append(((round(fit, 3), *likeness, not zone.not_floor), zone))
    return max(fits, key=lambda pair: pair[0])[1] if fits else None


def _add_set(ifc: ifcopenshell.file, space: Entity, zone: Zone, values: Properties, description: str) -> None:
    def root(role: str) -> dict[str, object]:
        global_id = derived_global_id(
            SET_NAME, role, zone.global_id, text(space, "GlobalId"), str(space.id())
        )
        return {"GlobalId": global_id, "OwnerHistory": _owner_history(ifc, space)}

    group = ifc.create_entity(
        "IfcPropertySet",
        **root("set"),
        Name=SET_NAME,
        Description=description,
        HasProperties=[
            ifc.create_entity(
                "IfcPropertySingleValue",
                Name=name,
                NominalValue=ifc.create_entity(_KINDS[type(value)], value),
            )
            for name, value in values.items()
        ],
    )
    ifc.create_entity(
        "IfcRelDefinesByProperties",
        **root("relation"),
        RelatedObjects=[space],
        RelatingPropertyDefinition=group,
    )


def _owner_history(ifc: ifcopenshell.file, space: Entity) -> Entity | None:
    """Only IFC2x3 demands one."""
    if ifc.schema != "IFC2X3":
        return None
    known = first_linked(space, "OwnerHistory", "IfcOwnerHistory")
    if known := known or next(iter(ifc.by_type("IfcOwnerHistory")), None):
        return known
    maker = ifc.create_entity("IfcOrganization", Name="Roomtone")
    user = ifc.create_entity("IfcPerson", FamilyName="Roomtone")
    return ifc.create_entity(
        "IfcOwnerHistory",
        OwningUser=ifc.create_entity("IfcPersonAndOrganization", user, maker),
        OwningApplication=ifc.create_entity("IfcApplication", maker, "1", "Roomtone", "Roomtone"),
        ChangeAction="NOCHANGE",
        CreationDate=0,
    )
