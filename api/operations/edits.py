"""Correcting zones and links. Corrections hold for all time, and through every later import."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, count, islice
from math import dist
from typing import Annotated

from pydantic import Field

from api.operations.answers import Answer, Change, checked_name
from api.operations.zones import LinkInfo, ZoneInfo, describe_zones, list_links
from twin import times
from twin.analysis.upkeep import lock_geometry, rebuild_geometry
from twin.building import Building
from twin.errors import BadInput, Conflict
from twin.fabric import LinkKind
from twin.store import geometry, sensors
from twin.store.buildings import Site
from twin.store.database import Database, Transaction
from twin.zoning.edits import Edits, LinkEdit, Split, ZoneEdit, split_zone
from twin.zoning.hours import check_hours
from twin.zoning.types import ZONE_TYPES, find_type

OUTSIDE = "outside"
MAX_PARTS = 50

Coordinate = Annotated[float, Field(ge=-1e9, le=1e9)]


class ZoneChange(Change):
    name: str | None = Field(default=None, examples=["P1"])
    long_name: str | None = Field(default=None, examples=["Northbound platform"])
    type: str | None = Field(
        default=None, examples=["platform"], description=f"One of {', '.join(ZONE_TYPES)}."
    )
    excluded: bool | None = None
    hours: str | None = Field(default=None, examples=["Mo-Fr 05:30-01:00; Sa,Su 06:00-24:00"])
    """`24/7` is always open."""
    reset: bool = False
    """First drop this zone's earlier corrections."""


class ZoneSplit(Change):
    parts: int | None = Field(default=None, examples=[3])
    """Of equal length along the zone's long axis."""
    line: tuple[Coordinate, Coordinate, Coordinate, Coordinate] | None = Field(default=None, examples=[None])
    """Or x1, y1, x2, y2 of a line to cut along, in local metres."""


class LinkEnds(Change):
    source: str = Field(examples=["Ticket hall"])
    target: str = Field(examples=[OUTSIDE])
    """A zone, or `outside` for an entrance."""


class LinkChange(LinkEnds):
    kind: LinkKind | None = "door"
    """Null says that there is no way between the two."""
    width_m: float = Field(default=1.0, examples=[1.8])
    one_way: bool = False
    """Only from source to target."""


class LinkCorrection(Answer):
    source: int = Field(examples=[1000012])
    target: int | None = Field(examples=[1000031])
    """Null for an entrance."""
    kind: LinkKind | None
    """Null where the link is removed."""


class Corrections(Answer):
    zones: list[int] = Field(examples=[[1000012]])
    """Those whose name, type, hours or exclusion is corrected."""
    links: list[LinkCorrection]


def list_corrections(database: Database, site: Site) -> Corrections:
    with database.read() as transaction:
        edits = geometry.read_edits(transaction, site)
    return Corrections(
        zones=sorted(id_ for id_, edit in edits.zones.items() if edit != ZoneEdit()),
        links=[
            LinkCorrection(source=link.source, target=link.target, kind=link.kind) for link in edits.links
        ],
    )


def _edit(
    database: Database, site: Site, change: Callable[[Transaction, Building, Edits], Edits]
) -> Building:
    with database.write() as transaction:
        lock_geometry(transaction, site)
        building, edits = geometry.read_building(transaction, site), geometry.read_edits(transaction, site)
        geometry.save_edits(transaction, site, change(transaction, building, edits))
        return rebuild_geometry(transaction, site)


def change_zones(database: Database, site: Site, keys: Sequence[str], change: ZoneChange) -> list[ZoneInfo]:
    fields = change.model_dump(exclude_none=True, exclude={"reset"})
    if not fields and not change.reset:
        raise BadInput("No change was given; set a name, type or opening hours, or exclude the zone.")
    for field in fields.keys() & {"name", "long_name", "hours"}:
        fields[field] = (
            checked_name(fields[field], "zone") if field != "hours" else " ".join(fields[field].split())
        )
    if change.type is not None:
        fields["type"] = find_type(change.type)
    if change.hours is not None:
        check_hours(change.hours)
    zone_ids: list[int] = []

    def with_change(_: Transaction, building: Building, edits: Edits) -> Edits:
        zone_ids.extend(dict.fromkeys(building.find_zone(key).id for key in keys))
        others = [zone for zone in building.zones_by_id.values() if zone.id != zone_ids[0]]
        if "name" in fields and (len(zone_ids) > 1 or any(zone.name == fields["name"] for zone in others)):
            raise Conflict(f"Two zones would be called {fields['name']!r}; give each its own name.")
        if fields.get("name", "").isdecimal() and int(fields["name"]) in building.zones_by_id:
            raise Conflict(f"The name {fields['name']!r} is a zone's id; choose another.")
        kept = {} if change.reset else edits.zones
        return replace(
            edits,
            zones={**edits.zones, **{id_: replace(kept.get(id_, ZoneEdit()), **fields) for id_ in zone_ids}},
        )

    building = _edit(database, site, with_change)
    return describe_zones(building, [building.zones_by_id[zone_id] for zone_id in zone_ids])


def split(database: Database, site: Site, key: str, how: ZoneSplit | None) -> list[ZoneInfo]:
    """Split a zone, split it anew, or with None join its parts again. Gives what now stands in its place."""
    if how and (how.parts is None) == (how.line is None):
        raise BadInput("A split needs either a number of parts or a line to cut along; give one of them.")
    if how and how.parts is not None and not 2 <= how.parts <= MAX_PARTS:
        raise BadInput(f"A zone cannot be split into {how.parts} parts; ask for 2 to {MAX_PARTS}.")
    line = (how.line[:2], how.line[2:]) if how and how.line else None
    if line and dist(*line) < 1e-3:
        raise BadInput("The line's two points are the same; give two points on the cut.")
    whole_ids: list[int] = []

    def with_split(transaction: Transaction, building: Building, edits: Edits) -> Edits:
        zone = building.find_zone(key)
        if how and zone.part_of:
            raise BadInput(f"{zone.label} is a part of zone {zone.part_of}; split that zone anew instead.")
        whole = building.zones_by_id[zone.part_of or zone.id]
        whole_ids.append(whole.id)
        splits = {id_: known for id_, known in edits.splits.items() if id_ != whole.id}
        if how is None and whole.id not in edits.splits:
            raise Conflict(f"{whole.label} is not split; there is nothing to join.")
        parts = {part.id for part in building.zones if part.part_of == whole.id}
        now = times.now()
        if placed := [
            place.sensor
            for place in sensors.list_assignments(transaction, site)
            if place.zone_id in parts and now < place.valid_to
        ]:
            raise Conflict(
                f"Sensors are assigned to parts of {whole.label} ({', '.join(placed[:5])}); first move them to "
                f"zone {whole.id}, with --from to take their history along."
            )
        if how:
            # Earlier parts' ids are used again, with the readings that they had.
            ids = chain(
                geometry.read_part_ids(transaction, whole.id), count(geometry.next_zone_id(transaction))
            )
            splits[whole.id] = Split(tuple(islice(ids, how.parts or 2)), line)
            if not split_zone(whole, splits[whole.id]):
                cause = "has no shape" if whole.footprint is None else "would leave a part with no floor"
                raise BadInput(f"That split of {whole.label} {cause}; check the zone's outline on the plan.")
        return replace(edits, splits=splits)

    building = _edit(database, site, with_split)
    return describe_zones(
        building, [zone for zone in building.zones if whole_ids[0] in (zone.id, zone.part_of)]
    )


def change_link(database: Database, site: Site, change: LinkEnds) -> list[LinkInfo]:
    """Set or remove the way between two ends. Given only the ends, go back to what the model shows."""
    if isinstance(change, LinkChange) and not 0.3 <= change.width_m <= 200:
        raise BadInput(f"A link cannot be {change.width_m:g} m wide; give 0.3 to 200 metres.")
    ends = sorted((change.source, change.target), key=is_outside)
    if isinstance(change, LinkChange) and change.one_way and is_outside(change.source):
        raise BadInput("Only an exit can be one-way; name the zone first and `outside` second.")

    def with_link(_: Transaction, building: Building, edits: Edits) -> Edits:
        source, target = (
            building.find_zone(ends[0]).id,
            None if is_outside(ends[1]) else building.find_zone(ends[1]).id,
        )
        if source == target:
            raise BadInput(
                "Both ends of the link are the same zone; name two zones, or a zone and `outside`."
            )
        links = [link for link in edits.links if link.ends != {source, target}]
        if isinstance(change, LinkChange):
            links.append(LinkEdit(source, target, change.kind, change.width_m, change.one_way))
        return replace(edits, links=tuple(links))

    _edit(database, site, with_link)
    return list_links(database, site, zone=ends[0])


def is_outside(key: str) -> bool:
    return key.strip().lower() == OUTSIDE
