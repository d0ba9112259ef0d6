"""Safe access to IFC records, whose attributes may be absent, of the wrong type, or refer in a circle."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

import ifcopenshell

Entity: TypeAlias = ifcopenshell.entity_instance

_SPACES_AND_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+")


def text(entity: Entity | None, attribute: str) -> str:
    """One trimmed line, which is empty where the attribute is unset."""
    value = getattr(entity, attribute, None)
    return _SPACES_AND_CONTROLS.sub(" ", value).strip() if isinstance(value, str) else ""


def number(entity: Entity | None, attribute: str) -> float | None:
    value = getattr(entity, attribute, None)
    return float(value) if isinstance(value, int | float) else None


def linked(entity: Entity | None, attribute: str, kind: str) -> list[Entity]:
    """The records of one kind that an attribute refers to, whether it holds one or a list."""
    return [each for each in records(getattr(entity, attribute, None)) if each.is_a(kind)]


def first_linked(entity: Entity | None, attribute: str, kind: str) -> Entity | None:
    return next(iter(linked(entity, attribute, kind)), None)


def with_its_types(product: Entity) -> list[Entity]:
    """The product comes first, since what it states overrules its type."""
    return [product] + [
        each
        for inverse in ("IsTypedBy", "IsDefinedBy")
        for relation in linked(product, inverse, "IfcRelDefinesByType")
        for each in linked(relation, "RelatingType", "IfcTypeObject")
    ]


def kind_of(product: Entity) -> str:
    """Its predefined type in capitals, from itself or else its type, under any schema's name for it."""
    kinds = (
        text(each, name).upper()
        for each in with_its_types(product)
        for name in ("PredefinedType", "OperationType")
    )
    return next((kind for kind in kinds if kind not in ("", "NOTDEFINED", "USERDEFINED")), "")


def properties(product: Entity) -> dict[str, Entity]:
    """Its single values and quantities by name, whichever set they are in."""
    return {
        text(each, "Name"): each
        for relation in linked(product, "IsDefinedBy", "IfcRelDefinesByProperties")
        for group in linked(relation, "RelatingPropertyDefinition", "IfcPropertySetDefinition")
        for each in (
            *linked(group, "HasProperties", "IfcPropertySingleValue"),
            *linked(group, "Quantities", "IfcPhysicalSimpleQuantity"),
        )
    }


def references(entity: Entity) -> list[Entity]:
    return [each for value in entity for each in records(value)]


def records(value: object) -> list[Entity]:
    """Leaves out typed values, such as IfcLabel('x'), which share the class but have no number."""
    values = value if isinstance(value, tuple | list) else (value,)
    return [each for each in values if isinstance(each, ifcopenshell.entity_instance) and each.id()]


class Hierarchy:
    """What is part of, or stands in, what. Exporters mix the two up, so both lead to a storey."""

    def __init__(self, ifc: ifcopenshell.file) -> None:
        self._parents: dict[int, Entity] = {}
        self._parts: defaultdict[int, list[Entity]] = defaultdict(list)
        for relation in ifc.by_type("IfcRelAggregates"):
            for whole in linked(relation, "RelatingObject", "IfcProduct"):
                for part in linked(relation, "RelatedObjects", "IfcProduct"):
                    self._parts[whole.id()].append(part)
                    self._set_parent(part, whole)
        for relation in ifc.by_type("IfcRelContainedInSpatialStructure"):
            for place in linked(relation, "RelatingStructure", "IfcProduct"):
                for element in linked(relation, "RelatedElements", "IfcProduct"):
                    self._set_parent(element, place)

    def _set_parent(self, child: Entity, parent: Entity) -> None:
        known = self._parents.get(child.id())
        if known is None or known.is_a("IfcBuilding") or known.is_a("IfcSite"):
            self._parents[child.id()] = parent

    def ancestor(self, product: Entity, kind: str) -> Entity | None:
        seen = set()
        while product.id() in self._parents and product.id() not in seen:
            seen.add(product.id())
            product = self._parents[product.id()]
            if product.is_a(kind):
                return product
        return None

    def parts(self, whole: Entity) -> Iterator[Entity]:
        """Its parts, and theirs, to any depth."""
        seen = {whole.id()}
        pending = [whole]
        while pending:
            for part in self._parts[pending.pop().id()]:
                if part.id() not in seen:
                    seen.add(part.id())
                    pending.append(part)
                    yield part
