"""Tells glass from everything else, by a material's name or a style's transparency."""

import re

from twin.ifc.entities import Entity, first_linked, linked, number, records, references, text, with_its_types

_GLASS = re.compile(r"glas|glaz|verre|vitr|vidri|vidro|vetro|szkło|стекл|玻璃|ガラス", re.IGNORECASE)
# Insulation, plastics, tiles and enamel that have glass in their names.
_NOT_CLEAR = re.compile(
    r"fib(er|re)|fase?r|vezel|wool|wol\b|wolle|laine|\blana|foam|schaum|cellular|reinforc|mesh|gewebe"
    r"|insul(?!at(ed|ing).(glas|glaz))|douglas|glasroc|\btile|unglazed|glazed (brick|ceramic)|vitreous|vitrifi"
    r"|enamel|spandrel|opaque|вата|волок",
    re.IGNORECASE,
)
_MIN_TRANSPARENCY = 0.3
_MAX_DEPTH = 8


class Glazing:
    """Remembers each record's answer, since materials, styles and types' shapes are shared."""

    def __init__(self) -> None:
        self._known: dict[int, frozenset[bool]] = {}

    def of(self, product: Entity) -> frozenset[bool]:
        """Holds True if some of it is glass, and False if some is not. Empty where the file does not say."""
        by_material = next(filter(None, map(self._by_material, with_its_types(product))), frozenset())
        shape = first_linked(product, "Representation", "IfcProductRepresentation")
        by_style = self._any_of(linked(shape, "Representations", "IfcShapeRepresentation"), 0)
        # An opaque colour says little, since many exporters drop transparency.
        return by_style if True in by_style else by_material or by_style

    def _by_material(self, owner: Entity) -> frozenset[bool]:
        relations = linked(owner, "HasAssociations", "IfcRelAssociatesMaterial")
        return self._any_of(
            [each for relation in relations for each in records(relation.RelatingMaterial)], 0
        )

    def _any_of(self, records: list[Entity], depth: int) -> frozenset[bool]:
        for record in records:
            if record.id() not in self._known:
                self._known[record.id()] = frozenset()
                if depth < _MAX_DEPTH:
                    self._known[record.id()] = self._read(record, depth + 1)
        return frozenset().union(*(self._known[record.id()] for record in records))

    def _read(self, record: Entity, depth: int) -> frozenset[bool]:
        if record.is_a("IfcMaterial"):
            name = text(record, "Name")
            if _NOT_CLEAR.search(name):
                return frozenset({False})
            styles = self._any_of(linked(record, "HasRepresentation", "IfcProductRepresentation"), depth)
            return frozenset({bool(_GLASS.search(name)) or True in styles})
        if record.is_a("IfcSurfaceStyle"):
            shadings = linked(record, "Styles", "IfcSurfaceStyleShading")
            return frozenset((number(each, "Transparency") or 0) >= _MIN_TRANSPARENCY for each in shadings)
        if record.is_a("IfcGeometricRepresentationItem"):
            return self._any_of(linked(record, "StyledByItem", "IfcStyledItem"), depth)
        if record.is_a("IfcMappedItem"):
            source = first_linked(record, "MappingSource", "IfcRepresentationMap")
            shown = linked(source, "MappedRepresentation", "IfcRepresentation")
            return self._any_of(shown + linked(record, "StyledByItem", "IfcStyledItem"), depth)
        if record.is_a("IfcRepresentation"):
            return self._any_of(linked(record, "Items", "IfcRepresentationItem"), depth)
        if record.is_a("IfcProductRepresentation"):
            return self._any_of(linked(record, "Representations", "IfcRepresentation"), depth)
        return self._any_of(references(record), depth)
