"""Users' corrections. They name zones by id, so they apply to every export of the building."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from math import dist, hypot

import shapely

from twin.building import Building, Zone
from twin.fabric import Link, LinkKind
from twin.links.walking import compute_links
from twin.shapes import Point
from twin.zoning.hours import ALWAYS
from twin.zoning.splitting import cut_along, cut_evenly


@dataclass(frozen=True)
class ZoneEdit:
    """None leaves the model's own."""

    name: str | None = None
    long_name: str | None = None
    type: str | None = None
    excluded: bool | None = None
    hours: str | None = None


@dataclass(frozen=True)
class Split:
    part_ids: tuple[int, ...]
    line: tuple[Point, Point] | None = None
    """Without one, the parts are of equal length."""


@dataclass(frozen=True)
class LinkEdit:
    """Takes the place of every link that was found between its two ends."""

    source: int
    target: int | None
    kind: LinkKind | None
    """None leaves no link."""
    width_m: float = 0.0
    one_way: bool = False

    @property
    def ends(self) -> frozenset[int | None]:
        return frozenset((self.source, self.target))


@dataclass(frozen=True)
class Edits:
    zones: Mapping[int, ZoneEdit] = field(default_factory=dict)
    splits: Mapping[int, Split] = field(default_factory=dict)
    links: tuple[LinkEdit, ...] = ()


def apply_edits(imported: Building, edits: Edits) -> Building:
    """Edits to zones that this export lacks are passed over."""
    zones: list[Zone] = []
    split_zones = []
    for zone in (_edited(zone, edits) for zone in imported.zones):
        parts = (
            [_edited(part, edits) for part in split_zone(zone, edits.splits[zone.id])]
            if zone.id in edits.splits
            else []
        )
        zones += parts or [zone]
        split_zones += [zone] if parts else []
    building = replace(imported, zones=tuple(zones), split_zones=tuple(split_zones))
    links = compute_links(building) if split_zones else building.links
    for edit in edits.links:
        links = tuple(_relinked(building, links, edit))
    return replace(building, links=links)


def _edited(zone: Zone, edits: Edits) -> Zone:
    changes = {
        name: value for name, value in vars(edits.zones.get(zone.id, ZoneEdit())).items() if value is not None
    }
    zone = replace(zone, **changes) if changes else zone
    return replace(zone, hours=None) if zone.hours == ALWAYS else zone


def split_zone(zone: Zone, split: Split) -> list[Zone]:
    """Empty where this footprint cannot be cut that way."""
    if zone.footprint is None:
        return []
    count = len(split.part_ids)
    shapes = cut_along(zone.footprint, *split.line) if split.line else cut_evenly(zone.footprint, count)
    return [
        replace(
            zone,
            id=split.part_ids[index],
            name=f"{zone.name}.{index + 1}",
            long_name=zone.long_name and f"{zone.long_name} ({index + 1}/{count})",
            footprint=shape,
            part_of=zone.id,
        )
        for index, shape in enumerate(shapes)
    ]


def _relinked(building: Building, links: tuple[Link, ...], edit: LinkEdit) -> Iterator[Link]:
    """An edit made before a split holds for the parts: removed from all, and added to the nearest."""

    def stands_for(end: int | None) -> list[Zone]:
        return [zone for zone in building.zones if end is not None and end in (zone.id, zone.part_of)]

    sources, targets = stands_for(edit.source), stands_for(edit.target)
    target_ids = [None] if edit.target is None else [zone.id for zone in targets]
    joined = {frozenset((source.id, target)) for source in sources for target in target_ids}
    replaced = [link for link in links if link.ends in joined]
    yield from (link for link in links if link not in replaced)
    if edit.kind is None or not joined:
        return
    if replaced:
        link = max(replaced, key=lambda link: link.width_m)
        if link.target is not None and link.source in target_ids:
            link = replace(
                link,
                source=link.target,
                target=link.source,
                start=link.end,
                end=link.start,
                via=link.via[::-1],
            )
    else:
        ways = (_straight_link(source, target) for source in sources for target in targets or [None])  # type: ignore[list-item]
        link = min(ways, key=lambda link: link.length_m)
    yield replace(link, kind=edit.kind, width_m=edit.width_m, one_way=edit.one_way, only_in=False)


def _straight_link(source: Zone, target: Zone | None) -> Link:
    here, there = (zone.label_spot[:2] if zone and zone.label_spot else None for zone in (source, target))
    start, end = here or there or (0.0, 0.0), there or here or (0.0, 0.0)
    if source.footprint and target and target.footprint:
        start, end = map(
            tuple, shapely.get_coordinates(shapely.shortest_line(source.footprint, target.footprint)).tolist()
        )
    rise = (target.floor_m or 0) - (source.floor_m or 0) if target else 0
    return Link(
        source.id, target.id if target else None, "opening", 0.0, hypot(dist(start, end), rise), start, end
    )
