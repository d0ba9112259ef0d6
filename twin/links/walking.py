"""The ways to walk between a building's zones, and in and out of it."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, pairwise

from twin.building import Building
from twin.fabric import Link, LinkKind
from twin.links.lifts import without_pits
from twin.links.passages import Passage, across_edges, along_flights, through_portals
from twin.links.places import Place, StoreyPlaces
from twin.links.routes import corners_between
from twin.shapes import Point

# A walk through halls is named after the last of these that it uses.
_KINDS: tuple[LinkKind, ...] = ("open plan", "opening", "door", "ramp", "stair", "escalator", "lift")
_FLIGHTS = _KINDS[3:]
# A corridor that is no zone would otherwise link each of its rooms with every other.
_NEAREST_THROUGH_HALLS = 8
_UPSTAIRS_M = 1.8


def compute_links(building: Building) -> tuple[Link, ...]:
    """From its zones, plans and flights alone, so that it can be run again after an edit."""
    building = without_pits(building)
    storeys = [
        StoreyPlaces(storey, rooms, building.flights)
        for storey in building.storeys
        if (rooms := building.rooms_on(storey)) or not storey.plan.solid.is_empty
    ]
    occupied = [each for each in storeys if building.rooms_on(each.storey)]
    if not occupied:
        return ()
    ground = min(occupied, key=lambda each: abs(each.storey.elevation_m))
    passages = list(along_flights(storeys, building.flights))
    for storey in storeys:
        passages += through_portals(storey)
    for storey in occupied:
        passages += across_edges(storey, is_ground=storey is ground and not storey.walls.is_empty)

    passages = _without_balconies(passages, storeys, ground)
    direct = [each for each in passages if not each.source.is_hall and not each.target.is_hall]
    return sorted_links(set(filter(None, map(_link, [*direct, *_through_halls(passages)]))))


def sorted_links(links: Iterable[Link]) -> tuple[Link, ...]:
    return tuple(
        sorted(links, key=lambda link: (link.source, link.target or 0, link.start, link.end, link.kind))
    )


def _without_balconies(
    passages: Sequence[Passage], storeys: Sequence[StoreyPlaces], ground: StoreyPlaces
) -> list[Passage]:
    """Above the lowest street door, a door leads outside only where a stair, ramp or lift arrives there."""
    # Levels that are measured from the sea do not tell a cellar from the ground floor.
    if abs(ground.storey.elevation_m) > _UPSTAIRS_M:
        return list(passages)
    levels = {place: each.storey.elevation_m for each in storeys for place in each.places if place.is_outside}
    ends = [(each.kind, end) for each in passages for end in (each.source, each.target) if end.is_outside]
    street_m = min(
        (levels[end] for kind, end in ends if kind == "door" and levels[end] >= ground.storey.elevation_m),
        default=math.inf,
    )
    served = {end for kind, end in ends if kind in _FLIGHTS}
    in_the_air = {place for place, level_m in levels.items() if level_m > street_m + _UPSTAIRS_M} - served
    return [each for each in passages if in_the_air.isdisjoint((each.source, each.target))]


def _through_halls(passages: Sequence[Passage]) -> Iterator[Passage]:
    """Joins the zones around floor that is in no zone: each with its nearest, and as needed to keep all in reach."""
    leaving = defaultdict(list)
    for passage in passages:
        leaving[passage.source].append(passage)
        if not passage.one_way:
            leaving[passage.target].append(passage.reversed())
    shortest: dict[tuple[object, ...], Passage] = {}
    for first in (
        each for place, ways in leaving.items() if not place.is_hall for each in ways if each.target.is_hall
    ):
        for walk in _walks(first, leaving):
            ends = (walk.source, walk.target) if walk.one_way else frozenset((walk.source, walk.target))
            key = (ends, walk.kind if walk.kind in _FLIGHTS else None)
            if key not in shortest or walk.length_m < shortest[key].length_m:
                shortest[key] = walk
    joined = {place: {place} for passage in passages for place in (passage.source, passage.target)}
    kept: Counter[Place] = Counter()
    for walk in sorted(shortest.values(), key=lambda walk: walk.length_m):
        ends = walk.source, walk.target
        is_new = (
            not walk.one_way
            and not any(end.is_outside for end in ends)
            and walk.target not in joined[walk.source]
        )
        is_wanted = is_new or walk.one_way or min(kept[end] for end in ends) < _NEAREST_THROUGH_HALLS
        if not is_wanted or (routed := _routed(walk)) is None:
            continue
        if is_new:
            both = joined[walk.source] | joined[walk.target]
            joined.update(dict.fromkeys(both, both))
        kept.update(ends)
        yield routed


def _routed(walk: Passage) -> Passage | None:
    """With its real way and length through each hall, in place of a straight line."""
    via: list[Point] = []
    detour_m = 0.0
    for hall, entered, left in walk.halls:
        if (corners := corners_between(hall.shape, entered, left)) is None:
            return None
        way = [entered, *corners, left]
        detour_m += sum(math.dist(*step) for step in pairwise(way)) - math.dist(entered, left)
        via += way
    return replace(walk, via=tuple(via), length_m=walk.length_m + detour_m)


def _walks(first: Passage, leaving: Mapping[Place, Sequence[Passage]]) -> Iterator[Passage]:
    """From one way into a hall to each way out of it, by way of other halls, nearest first."""
    tie = count()
    pending = [(first.length_m, next(tie), first)]
    seen = {first.source}
    while pending:
        *_, walk = heapq.heappop(pending)
        if walk.target in seen:
            continue
        seen.add(walk.target)
        if not walk.target.is_hall:
            yield walk
            continue
        ways = leaving.get(walk.target, ())
        # A walk ends on the first floor where it can, so a stair links each floor with the next.
        has_arrived = walk.kind in _FLIGHTS and any(
            way.target.zone and way.kind not in _FLIGHTS for way in ways
        )
        for way in ways:
            if way.target not in seen and not (has_arrived and way.kind in _FLIGHTS):
                longer = replace(
                    walk,
                    target=way.target,
                    end=way.end,
                    kind=max(walk.kind, way.kind, key=_KINDS.index),
                    width_m=min(walk.width_m, way.width_m),
                    length_m=walk.length_m + math.dist(walk.end, way.start) + way.length_m,
                    one_way=walk.one_way or way.one_way,
                    halls=(*walk.halls, (walk.target, walk.end, way.start)),
                )
                heapq.heappush(pending, (longer.length_m, next(tie), longer))


def _link(passage: Passage) -> Link | None:
    """An entrance starts indoors, whichever way it runs."""
    source, target = passage.source.zone, passage.target.zone
    only_in = passage.one_way and source is None
    if target is not None and (source is None or (not passage.one_way and source.id > target.id)):
        passage, source, target = replace(passage.reversed(), one_way=False), target, source
    if source is None:
        return None
    return Link(
        source.id,
        None if target is None else target.id,
        passage.kind,
        round(passage.width_m, 2),
        round(passage.length_m, 2),
        _rounded(passage.start),
        _rounded(passage.end),
        passage.one_way,
        only_in,
        tuple(map(_rounded, passage.via)),
    )


def _rounded(point: Point) -> Point:
    return round(float(point[0]), 3), round(float(point[1]), 3)
