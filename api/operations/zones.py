"""Storeys, zones and the links between them."""

from dataclasses import replace
from typing import Any

from pydantic import Field

from api.operations.answers import Answer
from twin.building import Building, Zone
from twin.fabric import LinkKind
from twin.metrics import Metrics
from twin.store import geometry
from twin.store.buildings import Site
from twin.store.database import Database, Transaction


class StoreyInfo(Answer):
    name: str = Field(examples=["Platforms"])
    global_id: str | None = Field(examples=["2eyxpyOx95m90jmsXLOuR0"])
    elevation_m: float = Field(examples=[-12.0])
    zones: int = Field(examples=[18])


class ZoneName(Answer):
    id: int = Field(examples=[1000012])
    """Roomtone's own, which lasts through new exports of the model."""
    global_id: str = Field(examples=["3UEb2iq7D2tOgbX6Mufs$X"])
    name: str = Field(examples=["P1"])
    long_name: str | None = Field(examples=["Platform 1"])
    storey: str = Field(examples=["Platforms"])
    type: str = Field(examples=["platform"])
    excluded: bool
    """Left out of rankings."""
    part_of: int | None = Field(examples=[None])
    """The zone that was split to make this one, whose GlobalId it shares."""


class ZoneInfo(ZoneName):
    area_m2: float | None = Field(examples=[720.0])
    """Of the footprint, less its holes. Null for a zone without a shape."""
    height_m: float | None = Field(examples=[4.2])
    width_m: float | None = Field(examples=[6.0])
    groups: list[str]
    """The IfcZone groups that it is in."""
    hours: str | None = Field(examples=["Mo-Fr 08:00-18:00"])
    """Null is always open."""
    derived: bool
    """Found between the walls of a model that has no spaces."""
    not_floor: str | None = Field(examples=[None])
    """Why its area does not count as floor, such as being a roof or a copy of another space."""
    neighbours: list[int]
    """The zones that it has a walkable link with."""
    sees: list[int]
    """The zones that it sees, once analysed."""
    entrance: bool
    """Whether it opens to the outside."""
    metrics: Metrics


class LinkInfo(Answer):
    source: int = Field(examples=[1000012])
    target: int | None = Field(examples=[1000031])
    """Null for an entrance."""
    source_name: str = Field(examples=["P1 Platform 1"])
    target_name: str = Field(examples=["A03 West interchange hall"])
    kind: LinkKind
    width_m: float = Field(examples=[1.0])
    length_m: float = Field(examples=[13.4])
    one_way: bool
    """Only from source to target."""
    only_in: bool
    """An entrance that is no exit."""
    start: tuple[float, float]
    end: tuple[float, float]
    via: list[tuple[float, float]]
    """The way between them, where it is not straight. All in local metres."""


_NAME_FIELDS = tuple(ZoneName.model_fields)


def name_fields(zone: Zone) -> dict[str, Any]:
    return {field: getattr(zone, field) for field in _NAME_FIELDS}


def find_zone(transaction: Transaction, site: Site, key: str) -> Zone:
    return geometry.read_zone_directory(transaction, site).find(key)


def read_building(database: Database, site: Site) -> Building:
    with database.read() as transaction:
        return geometry.read_building(transaction, site)


def list_storeys(database: Database, site: Site) -> list[StoreyInfo]:
    building = read_building(database, site)
    return [
        StoreyInfo(
            name=storey.name,
            global_id=storey.global_id,
            elevation_m=round(storey.elevation_m, 3),
            zones=len(building.zones_on(storey)),
        )
        for storey in building.storeys
    ]


def list_zones(database: Database, site: Site, *, storey: str | None = None) -> list[ZoneInfo]:
    building = read_building(database, site)
    return describe_zones(
        building, list(building.zones) if storey is None else building.zones_on(building.find_storey(storey))
    )


def show_zone(database: Database, site: Site, key: str) -> ZoneInfo:
    with database.read() as transaction:
        building, zone = geometry.read_building(transaction, site), find_zone(transaction, site, key)
    return describe_zones(building, [zone])[0]


def describe_zones(building: Building, zones: list[Zone]) -> list[ZoneInfo]:
    entrances = {link.source for link in building.links if link.target is None}
    sees: dict[int, list[int]] = {}
    for pair in building.sight_links:
        for one, other in (pair, pair[::-1]):
            sees.setdefault(one, []).append(other)
    return [
        ZoneInfo(
            **name_fields(zone),
            area_m2=zone.area_m2 and round(zone.area_m2, 3),
            height_m=zone.height_m and round(zone.height_m, 3),
            width_m=zone.width_m and round(zone.width_m, 3),
            groups=list(zone.groups),
            hours=zone.hours,
            derived=zone.derived,
            not_floor=zone.not_floor,
            neighbours=building.neighbours.get(zone.id, []),
            sees=sorted(sees.get(zone.id, [])),
            entrance=zone.id in entrances,
            metrics=zone.metrics,
        )
        for zone in zones
    ]


def list_links(database: Database, site: Site, *, zone: str | None = None) -> list[LinkInfo]:
    building = read_building(database, site)
    zone_id = None if zone is None else building.find_zone(zone).id
    ours = {known.id for known in building.zones if zone_id is None or zone_id in (known.id, known.part_of)}
    return [
        LinkInfo(
            **vars(replace(link, width_m=round(link.width_m, 2), length_m=round(link.length_m, 2))),
            source_name=building.zones_by_id[link.source].label,
            target_name="outside" if link.target is None else building.zones_by_id[link.target].label,
        )
        for link in building.links
        if link.source in ours or link.target in ours
    ]
