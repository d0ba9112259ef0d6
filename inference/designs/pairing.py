"""Which zones and storeys of two designs are the same, and the people and conditions that they share."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

import shapely

from inference.scenarios.assumptions import Assumed, Assumption, assume
from twin.building import Building, Storey, Zone
from twin.shapes import NOTHING
from twin.zoning.matching import match_zones, renumber


@dataclass(frozen=True, eq=False)
class Paired:
    a: Building
    b: Building
    """A zone that is in both has A's id and type."""
    retyped: Sequence[Zone]
    """Those of B that would have had another type."""
    storeys: Sequence[tuple[Storey | None, Storey | None]]
    """Lowest first."""

    @property
    def either(self) -> Building:
        """Every zone of the two once, to look names up in."""
        added = (zone for zone in self.b.zones if zone.id not in self.a.zones_by_id)
        names = {storey.name for storey in self.a.storeys}
        storeys = (storey for storey in self.b.storeys if storey.name not in names)
        return replace(self.a, zones=(*self.a.zones, *added), storeys=(*self.a.storeys, *storeys))


def pair_designs(a: Building, b: Building) -> Paired:
    matched = _match(a, b)
    fresh = count(max(a.zones_by_id, default=0) + 1)
    b = renumber(b, {zone.id: matched.get(zone.id) or next(fresh) for zone in b.zones})
    types = {zone.id: a.zones_by_id.get(zone.id, zone).type for zone in b.zones}
    retyped = [zone for zone in b.zones if zone.type != types[zone.id]]
    b = replace(b, zones=tuple(replace(zone, type=types[zone.id]) for zone in b.zones))
    return Paired(a, b, retyped, _pair_storeys(a, b))


def _match(a: Building, b: Building) -> dict[int, int]:
    """B's ids to A's. One new room can shift all the numbers, so what a room is called counts before them."""
    known = {zone.global_id: zone for zone in a.zones}
    trusted = [
        replace(zone, global_id=f"reused {zone.id}")
        if _is_other(known.get(zone.global_id, zone), zone)
        else zone
        for zone in b.zones
    ]
    old, new = (
        [replace(zone, name=zone.long_name or zone.name) for zone in zones] for zones in (a.zones, trusted)
    )
    matched = match_zones(old, new)
    taken = set(matched.values())
    by_number = match_zones(
        [zone for zone in a.zones if zone.id not in taken],
        [zone for zone in trusted if zone.id not in matched],
    )
    return matched | {
        ours: theirs
        for ours, theirs in by_number.items()
        if not _is_other(a.zones_by_id[theirs], b.zones_by_id[ours])
    }


def _is_other(old: Zone, new: Zone) -> bool:
    """Another name in another place. Tools that count out their GlobalIds give one to different rooms."""
    if (old.long_name or old.name) == (new.long_name or new.name) or not old.footprint or not new.footprint:
        return False
    return old.storey != new.storey or old.footprint.intersection(new.footprint).area < 0.01


def _pair_storeys(a: Building, b: Building) -> list[tuple[Storey | None, Storey | None]]:
    """By the zones that they share, and then by name."""
    shared = Counter(
        (a.zones_by_id[zone.id].storey, zone.storey) for zone in b.zones if zone.id in a.zones_by_id
    )
    ours, theirs = ({storey.name: storey for storey in design.storeys} for design in (a, b))
    pairs: list[tuple[Storey | None, Storey | None]] = []
    for first, second in [*(names for names, _ in shared.most_common()), *((name, name) for name in ours)]:
        if first in ours and second in theirs:
            pairs.append((ours.pop(first), theirs.pop(second)))
    pairs += [(storey, None) for storey in ours.values()] + [(None, storey) for storey in theirs.values()]
    return sorted(pairs, key=lambda pair: next(filter(None, pair)).elevation_m)


def assume_alike(
    paired: Paired, entries: Sequence[Assumption] = ()
) -> tuple[dict[int, Assumed], dict[int, Assumed]]:
    """For A and for B, by zone id. People stay with their zone, or with its floor if it is split or merged."""
    assumed = assume(paired.either, entries)
    stated = {
        zone.id for entry in entries if entry.peak_people is not None for zone in entry.select(paired.either)
    }
    people: dict[int, float] = defaultdict(float)
    for zone, heirs in _find_heirs(paired, stated):
        floor_m2 = sum(heir.area_m2 or 0 for heir in heirs)
        for heir in heirs:
            share = (heir.area_m2 or 0) / floor_m2 if floor_m2 else 1
            people[heir.id] += assumed[zone.id].peak_people * share
    return (
        {zone.id: assumed[zone.id] for zone in paired.a.zones},
        {
            zone.id: replace(assumed[zone.id], peak_people=people.get(zone.id, assumed[zone.id].peak_people))
            for zone in paired.b.zones
        },
    )


def _find_heirs(paired: Paired, stated: set[int]) -> Iterator[tuple[Zone, list[Zone]]]:
    """For each zone of A: its match, and zones of its type that were cut from it or that took it in."""
    a, b = paired.a, paired.b
    above = {first.name: second.name for first, second in paired.storeys if first and second}
    rooms = b.rooms
    tree = shapely.STRtree([room.footprint or NOTHING for room in rooms])
    for zone in a.zones:
        match = b.zones_by_id.get(zone.id)
        heirs = [match] if match else []
        for room in (rooms[at] for at in (tree.query(zone.footprint) if zone.footprint else ())):
            assert zone.footprint and room.footprint
            if (
                room is match
                or zone.not_floor
                or (room.storey, room.type) != (above.get(zone.storey), zone.type)
            ):
                continue
            shared = zone.footprint.intersection(room.footprint).area
            is_cut = (
                room.id not in a.zones_by_id and room.id not in stated and shared > room.footprint.area / 2
            )
            if is_cut or (not match and room.id not in stated and shared > zone.footprint.area / 2):
                heirs.append(room)
        yield zone, heirs
