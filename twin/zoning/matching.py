"""Which zones of a newer export are zones that are already known."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import count

import shapely

from twin.areas import overlap
from twin.building import Building, Zone
from twin.shapes import NOTHING

# Shared floor over joint floor. A room that keeps its name may have changed more than one that does not.
_SAME_PLACE = 0.7
_NAMESAKE_PLACE = 0.2
_SAME_FLOOR_WITHIN_M = 1.0

Pairs = Iterator[tuple[Zone, Zone]]


def match_zones(known: Sequence[Zone], imported: Sequence[Zone], *, surely: bool = False) -> dict[int, int]:
    """Imported zone id to known zone id: by GlobalId, then by place and name, then by place, then by name.

    With `surely`, place alone and name alone do not count, since different buildings can share either.
    """
    ways: list[Callable[[Sequence[Zone], Sequence[Zone]], Pairs]] = [
        lambda old, new: _by_unique(old, new, lambda zone: zone.global_id),
        lambda old, new: _by_place(
            old, new, namesakes=True, least=_SAME_PLACE if surely else _NAMESAKE_PLACE
        ),
    ]
    if not surely:
        ways += [
            lambda old, new: _by_place(old, new, namesakes=False, least=_SAME_PLACE),
            lambda old, new: _by_unique(old, new, lambda zone: (zone.storey, zone.name)),
            lambda old, new: _by_unique(old, new, lambda zone: (zone.name, zone.long_name)),
        ]
    matched: dict[int, int] = {}
    taken: set[int] = set()
    for way in ways:
        left = (
            [zone for zone in known if zone.id not in taken],
            [zone for zone in imported if zone.id not in matched],
        )
        for old, new in way(*left):
            if old.id not in taken and new.id not in matched:
                matched[new.id] = old.id
                taken.add(old.id)
    return matched


def _by_unique(known: Sequence[Zone], imported: Sequence[Zone], key: Callable[[Zone], Hashable]) -> Pairs:
    sides: dict[Hashable, tuple[list[Zone], list[Zone]]] = defaultdict(lambda: ([], []))
    for side, zones in enumerate((known, imported)):
        for zone in zones:
            sides[key(zone)][side].append(zone)
    return ((old[0], new[0]) for old, new in sides.values() if len(old) == len(new) == 1)


def _by_place(known: Sequence[Zone], imported: Sequence[Zone], *, namesakes: bool, least: float) -> Pairs:
    """Best fit first."""
    tree = shapely.STRtree([zone.footprint or NOTHING for zone in known])
    found = []
    for new in imported:
        for old in (known[index] for index in (tree.query(new.footprint) if new.footprint else ())):
            assert old.footprint and new.footprint
            on_one_floor = (
                old.storey == new.storey
                or abs((old.floor_m or 0) - (new.floor_m or 0)) <= _SAME_FLOOR_WITHIN_M
            )
            name_fits = not namesakes or old.name == new.name or new.derived
            if on_one_floor and name_fits and (fit := overlap(old.footprint, new.footprint)) >= least:
                found.append(
                    (-round(fit, 3), old.label != new.label, old.not_floor != new.not_floor, old, new)
                )
    return ((old, new) for *_, old, new in sorted(found, key=lambda pair: pair[:3]))


def renumber(building: Building, ids: dict[int, int]) -> Building:
    zones = tuple(replace(zone, id=ids[zone.id]) for zone in building.zones)
    links = tuple(
        replace(link, source=ids[link.source], target=link.target and ids[link.target])
        for link in building.links
    )
    return replace(building, zones=zones, links=links)


def keep_derived_names(building: Building, known: Sequence[Zone]) -> Building:
    """Derived rooms are numbered by position, so one more would rename others that files and feeds name."""
    names = {zone.id: zone.name for zone in known if zone.derived}
    unused = (name for number in count(1) if (name := f"Room {number}") not in names.values())
    zones = (
        replace(zone, name=names.get(zone.id) or next(unused)) if zone.derived and names else zone
        for zone in building.zones
    )
    return replace(building, zones=tuple(zones))
