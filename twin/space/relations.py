"""A place as restoration research sees it: its eight metrics, and the graph of the spaces around it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from twin.building import Building, Zone
from twin.metrics import Metrics

# Three rounds of messages reach no farther, and a generated scene has fewer units than this.
_STEPS, MOST_UNITS = 3, 16

Edge = tuple[int, int]


@dataclass(frozen=True)
class Unit:
    metrics: Metrics
    area_m2: float


@dataclass(frozen=True)
class RelationGraph:
    units: tuple[Unit, ...]
    """The first is the place itself, with the seat's metrics where there is a seat."""
    visible: tuple[Edge, ...] = ()
    accessible: tuple[Edge, ...] = ()
    """Pairs of positions in `units` that see each other, or have a way between them. The lower comes first."""


def build_relation_graphs(
    building: Building, zones: Sequence[Zone], *, seats: Mapping[int, Metrics] | None = None
) -> list[RelationGraph]:
    """For each zone, the rooms of its storey that are fewest steps away, and among those the nearest."""
    rooms = {room.id: room for room in building.rooms}
    walks = [(link.source, link.target) for link in building.links if link.target is not None]
    seen, reached = _adjacency(rooms, building.sight_links), _adjacency(rooms, walks)
    graphs = []
    for zone in zones:
        ids = _surroundings(zone, rooms, seen, reached)
        own = Unit((seats or {}).get(zone.id, zone.metrics), zone.area_m2 or 0)
        others = (Unit(rooms[id_].metrics, rooms[id_].area_m2 or 0) for id_ in ids[1:])
        graphs.append(RelationGraph((own, *others), _edges(ids, seen), _edges(ids, reached)))
    return graphs


def _adjacency(rooms: Mapping[int, Zone], pairs: Sequence[Edge]) -> dict[int, set[int]]:
    found = defaultdict(set)
    for a, b in pairs:
        if a != b and a in rooms and b in rooms and rooms[a].storey == rooms[b].storey:
            found[a].add(b)
            found[b].add(a)
    return found


def _surroundings(zone: Zone, rooms: Mapping[int, Zone], *relations: Mapping[int, set[int]]) -> list[int]:
    def distance(id_: int) -> tuple[float, str]:
        here, there = zone.footprint, rooms[id_].footprint
        return round(here.distance(there), 3) if here and there else 0, rooms[id_].global_id

    ids, ring = [zone.id], {zone.id}
    for _ in range(_STEPS):
        if len(ids) >= MOST_UNITS:
            break
        ring = {other for id_ in ring for relation in relations for other in relation[id_]} - set(ids)
        ids += sorted(ring, key=distance)
    return ids[:MOST_UNITS]


def _edges(ids: Sequence[int], relation: Mapping[int, set[int]]) -> tuple[Edge, ...]:
    return tuple(
        (a, b) for a in range(len(ids)) for b in range(a + 1, len(ids)) if ids[b] in relation[ids[a]]
    )
