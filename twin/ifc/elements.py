"""Gathers one model's walls, slabs, doors, windows and stairs, each with its shape."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import shapely

from twin.areas import grown, merged, polygonal
from twin.fabric import Opening
from twin.ifc.bodies import Body
from twin.ifc.doubts import Doubt, Doubts
from twin.ifc.entities import Entity, Hierarchy, first_linked, kind_of, linked, number, properties, text
from twin.ifc.files import Model
from twin.ifc.glazing import Glazing
from twin.ifc.meshes import Mesher, representations
from twin.shapes import Footprint

FlightKind = Literal["stair", "ramp", "escalator", "lift"]

_TRANSPORT: dict[str, FlightKind] = {"ESCALATOR": "escalator", "ELEVATOR": "lift", "LIFT": "lift"}
_USUAL_WALL_THICKNESS_M, _USUAL_WALL_HEIGHT_M = 0.2, 3.0


@dataclass(frozen=True)
class Hole:
    body: Body
    opening: Opening | None
    """None for a niche, or a void in a slab."""


@dataclass(frozen=True)
class Part:
    body: Body
    holes: tuple[Hole, ...] = ()
    is_glass: bool = False


@dataclass(frozen=True)
class Climb:
    """A stair, ramp, escalator or lift, before the floors that it joins are known."""

    kind: FlightKind
    body: Body
    runs: Literal["both", "up", "down"] = "both"


@dataclass
class Elements:
    walls: list[Part] = field(default_factory=list)
    """With columns, and the panes and mullions of curtain walls."""
    slabs: list[Part] = field(default_factory=list)
    """With roofs."""
    railings: list[Body] = field(default_factory=list)
    loose: list[Opening] = field(default_factory=list)
    """Doors and windows that fill no opening, and skylights."""
    climbs: list[Climb] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)


def join_elements(models: Sequence[Elements]) -> Elements:
    return Elements(
        walls=[each for model in models for each in model.walls],
        slabs=[each for model in models for each in model.slabs],
        railings=[each for model in models for each in model.railings],
        loose=[each for model in models for each in model.loose],
        climbs=[each for model in models for each in model.climbs],
        counts=sum((model.counts for model in models), Counter()),
    )


def read_elements(model: Model, mesher: Mesher, hierarchy: Hierarchy, doubts: Doubts) -> Elements:
    return _Reader(model, mesher, hierarchy, doubts).read()


class _Reader:
    def __init__(self, model: Model, mesher: Mesher, hierarchy: Hierarchy, doubts: Doubts) -> None:
        self._model, self._mesher, self._hierarchy = model, mesher, hierarchy
        self._unit_m, self._doubts = model.unit_m, doubts
        self._glazing = Glazing()
        self._found = Elements()
        self._fillings: defaultdict[int, list[Entity]] = defaultdict(list)
        for relation in model.ifc.by_type("IfcRelFillsElement"):
            for void in linked(relation, "RelatingOpeningElement", "IfcElement"):
                self._fillings[void.id()] += linked(relation, "RelatedBuildingElement", "IfcElement")
        self._done: set[int] = set()

    def read(self) -> Elements:
        # Wholes come before the classes of their parts, and hosts before doors and windows.
        for noun, classes, read in (
            ("stairs", ("IfcStair", "IfcStairFlight"), self._climb),
            ("ramps", ("IfcRamp", "IfcRampFlight"), self._climb),
            ("curtain walls", ("IfcCurtainWall",), self._wall),
            ("walls", ("IfcWall",), self._wall),
            ("columns", ("IfcColumn",), self._wall),
            ("roofs", ("IfcRoof",), self._slab),
            ("slabs", ("IfcSlab",), self._slab),
            ("panels", ("IfcPlate",), self._pane),
            ("railings", ("IfcRailing",), self._railing),
            ("doors", ("IfcDoor",), self._loose),
            ("windows", ("IfcWindow",), self._loose),
        ):
            self._found.counts[noun] += len(self._model.ifc.by_type(classes[0]))
            for entity in (each for name in classes for each in self._model.ifc.by_type(name)):
                if entity.id() not in self._done and not read(entity):
                    self._tell_lost(entity)
        for entity in self._model.ifc.by_type("IfcTransportElement"):
            self._transport(entity)
        return self._found

    def _tell_lost(self, entity: Entity) -> None:
        self._doubts.add(Doubt.BROKEN_ELEMENTS, f"{entity.is_a()} {text(entity, 'Name')}".strip())

    def _body(self, entity: Entity) -> Body | None:
        """Only the best representation, since some exporters repeat it."""
        self._done.add(entity.id())
        return next(filter(None, (Body.of([mesh]) for mesh in self._mesher.meshes(entity))), None)

    def _pieces(self, whole: Entity, *, but: tuple[str, ...] = ()) -> list[tuple[Entity, Body]]:
        """Its own body, or else those of its parts."""
        if body := self._body(whole):
            return [(whole, body)]
        left_out = ("IfcDoor", "IfcWindow", "IfcOpeningElement", *but)
        parts = [
            part
            for part in self._hierarchy.parts(whole)
            if part.id() not in self._done and not any(map(part.is_a, left_out))
        ]
        return [(part, body) for part in parts if (body := self._body(part))]

    def _wall(self, wall: Entity) -> bool:
        pieces = self._pieces(wall) or self._from_axis(wall)
        shared = self._voids(wall)
        for entity, body in pieces:
            voids = shared if entity == wall else shared + self._voids(entity)
            glazing = self._glazing.of(entity)
            if entity.is_a("IfcCurtainWall") or entity.is_a("IfcPlate"):
                is_glass = True in glazing or not glazing or entity.is_a("IfcCurtainWall")
            else:
                is_glass = glazing == {True}
            holes = [self._hole(void, hole, body) for void, hole in voids]
            self._found.walls.append(Part(body, tuple(filter(None, holes)), is_glass))
        # A curtain wall may be nothing but a door.
        return bool(pieces) or any(self._hierarchy.parts(wall))

    def _from_axis(self, wall: Entity) -> list[tuple[Entity, Body]]:
        axis = next(self._mesher.placed(wall, representations(wall, ("axis",))), None)
        if axis is None or not len(axis.edges) or not wall.is_a("IfcWall"):
            return []
        self._doubts.add(Doubt.AXIS_ONLY, text(wall, "Name") or "Wall")
        stated = properties(wall)
        thickness_m, height_m = (
            (number(stated.get(name), "LengthValue") or 0) * self._unit_m for name in ("Width", "Height")
        )
        offset_m = 0.0
        for relation in linked(wall, "HasAssociations", "IfcRelAssociatesMaterial"):
            for usage in linked(relation, "RelatingMaterial", "IfcMaterialLayerSetUsage"):
                layer_set = first_linked(usage, "ForLayerSet", "IfcMaterialLayerSet")
                layers = linked(layer_set, "MaterialLayers", "IfcMaterialLayer")
                thickness_m = sum(number(each, "LayerThickness") or 0 for each in layers) * self._unit_m
                sense = -1 if text(usage, "DirectionSense") == "NEGATIVE" else 1
                offset_m = (
                    number(usage, "OffsetFromReferenceLine") or 0
                ) * self._unit_m + sense * thickness_m / 2
        line = shapely.line_merge(shapely.MultiLineString(list(axis.vertices[axis.edges, :2])), directed=True)
        middle = (
            shapely.union_all(shapely.offset_curve(shapely.get_parts(line), offset_m)) if offset_m else line
        )
        half_m = (thickness_m if thickness_m > 0 else _USUAL_WALL_THICKNESS_M) / 2
        outline = middle.buffer(half_m, cap_style="square", join_style="mitre")
        bottom_m = float(axis.vertices[:, 2].min())
        top_m = bottom_m + (height_m if height_m > 0 else _USUAL_WALL_HEIGHT_M)
        return [] if outline.is_empty else [(wall, Body.raised(outline, bottom_m, top_m))]

    def _voids(self, host: Entity) -> list[tuple[Entity, Body]]:
        return [
            (void, body)
            for relation in linked(host, "HasOpenings", "IfcRelVoidsElement")
            for void in linked(relation, "RelatedOpeningElement", "IfcElement")
            if (body := self._body(void))
        ]

    def _hole(self, void: Entity, hole: Body, host: Body) -> Hole | None:
        """An opening stands for its door or window, which is far slower to mesh."""
        footprint = polygonal(hole.hull.intersection(host.outline))
        if footprint.area < 1e-4 or hole.top_m <= host.bottom_m or hole.bottom_m >= host.top_m:
            return None
        for filling in self._fillings[void.id()]:
            if filling.is_a("IfcDoor") or filling.is_a("IfcWindow"):
                return Hole(hole, self._opening(filling, footprint, hole))
        if _is_niche(footprint, host):
            return Hole(hole, None)
        return Hole(hole, Opening("gap", footprint, hole.bottom_m, hole.top_m, glazed=False))

    def _opening(self, filling: Entity, footprint: Footprint, body: Body) -> Opening:
        self._done.add(filling.id())
        if filling.is_a("IfcDoor"):
            return Opening("door", footprint, body.bottom_m, body.top_m, True in self._glazing.of(filling))
        return Opening("window", footprint, body.bottom_m, body.top_m, glazed=True)

    def _loose(self, filling: Entity) -> bool:
        body = next((body for _, body in self._pieces(filling)), None)
        if body and filling.is_a("IfcWindow") and not body.is_upright:
            # A dome has thousands of faces, and its outline is convex anyway.
            self._skylight(body, body.hull)
        elif body:
            self._found.loose.append(
                self._opening(filling, polygonal(shapely.oriented_envelope(body.hull)), body)
            )
        return bool(body)

    def _skylight(self, body: Body, footprint: Footprint) -> None:
        self._found.loose.append(Opening("skylight", footprint, body.bottom_m, body.top_m, glazed=True))

    def _slab(self, slab: Entity) -> bool:
        pieces = self._pieces(slab, but=("IfcWall", "IfcBeam", "IfcMember"))
        shared = self._voids(slab)
        for entity, body in pieces:
            voids = shared if entity == slab else shared + self._voids(entity)
            if self._glazing.of(entity) == {True}:
                self._skylight(body, body.outline)
            self._found.slabs.append(Part(body, tuple(Hole(hole, None) for _, hole in voids)))
            for void, hole in voids:
                for filling in self._fillings[void.id()]:
                    if filling.is_a("IfcWindow") and filling.id() not in self._done:
                        self._done.add(filling.id())
                        self._skylight(hole, hole.outline)
        return bool(pieces) or any(self._hierarchy.parts(slab))

    def _pane(self, plate: Entity) -> bool:
        """Other plates that belong to no wall or roof are steelwork."""
        return True not in self._glazing.of(plate) or self._wall(plate)

    def _railing(self, railing: Entity) -> bool:
        """A stair's own railings guard no floor."""
        if self._hierarchy.ancestor(railing, "IfcStair") is not None:
            return True
        pieces = self._pieces(railing)
        self._found.railings += [body for _, body in pieces]
        return bool(pieces)

    def _climb(self, entity: Entity) -> bool:
        kind: FlightKind = "stair" if entity.is_a().startswith("IfcStair") else "ramp"
        bodies = [body for _, body in self._pieces(entity, but=("IfcRailing", "IfcMember"))]
        self._done.update(part.id() for part in self._hierarchy.parts(entity) if not part.is_a("IfcRailing"))
        if bodies:
            self._found.climbs.append(Climb(kind, Body.joined(bodies)))
        return bool(bodies)

    def _transport(self, entity: Entity) -> None:
        """Told by its name only where its type does not say, so that a "scissor lift" carries nobody."""
        called = kind_of(entity) or f"{text(entity, 'Name')} {text(entity, 'ObjectType')}".upper()
        kind = next((_TRANSPORT[word] for word in re.findall("[A-Z]+", called) if word in _TRANSPORT), None)
        if kind is None:
            return
        self._found.counts[f"{kind}s"] += 1
        if not (bodies := [body for _, body in self._pieces(entity)]):
            self._tell_lost(entity)
            return
        stated = getattr(properties(entity).get("Direction"), "NominalValue", None)
        direction = text(stated, "wrappedValue").lower() if kind == "escalator" else ""
        runs: Literal["both", "up", "down"] = (
            "up" if direction == "up" else "down" if direction == "down" else "both"
        )
        self._found.climbs.append(Climb(kind, Body.joined(bodies), runs))


def _is_niche(footprint: Footprint, host: Body) -> bool:
    """A way through meets its wall only at the jambs. A niche meets it along its back as well."""
    rim = merged([grown(footprint, 0.01).intersection(host.outline)]).area - footprint.area
    return bool(rim / 0.01 > 0.5 * footprint.length)
