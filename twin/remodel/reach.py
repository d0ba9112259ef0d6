"""Which rooms' daylight an edit can change."""

import shapely

from twin.areas import closed, grown, merged, polygonal
from twin.building import Building, Storey
from twin.remodel.parts import less, opened, pieces, shape_of
from twin.shapes import Footprint

REACH_M = 12.0
_THICKEST_WALL_M = 0.8
_TOUCH_M = 0.06
# The fringe of a reach is too faint to move the daylit share of a room that it only grazes.
_LEAST_SHARE = 0.1


def find_changes(before: Building, edited: Building, storey: Storey) -> Footprint:
    """Where the walls, openings or ceilings of one of the edited building's storeys differ."""
    old, new = before.find_storey(storey.name).plan, storey.plan
    changes = [
        grown(shape_of(room), -2 * _TOUCH_M)
        for room in edited.rooms_on(storey)
        if room.height_m != before.zones_by_id[room.id].height_m
    ]
    if old is not new:
        changes += [opening.footprint for opening in set(old.openings) ^ set(new.openings)]
        changes += [
            opened(was ^ now)
            for was, now in ((old.solid, new.solid), (old.glass, new.glass), (old.barriers, new.barriers))
            if was is not now
        ]
    return merged(changes)


def rooms_at(building: Building, storey: Storey, place: Footprint) -> set[int]:
    return {room.id for room in building.rooms_on(storey) if place.dwithin(room.footprint, _TOUCH_M)}


def rooms_in_reach(building: Building, storey: Storey, changes: Footprint) -> set[int]:
    """Those near the changes that light gets to from there, by open edges, gaps, glass and holes in floors."""
    near = polygonal(changes.buffer(REACH_M, quad_segs=4))
    storeys = [each for each in building.storeys if building.rooms_on(each)]
    own = _lit_from(building, storey, changes, near)
    reached = rooms_at(building, storey, changes) | _rooms_in(building, storey, own)
    at = storeys.index(storey)
    for onward in (storeys[at + 1 :], storeys[:at][::-1]):
        last, lit = storey, own
        for other in onward:
            lower, upper = sorted((last, other), key=storeys.index)
            tall = [
                shape_of(room)
                for room in building.rooms_on(lower)
                if (room.floor_m or 0) + (room.height_m or 0) > upper.elevation_m + 0.5
            ]
            wells = merged([upper.plan.voids, *tall])
            if not wells.dwithin(lit, _TOUCH_M):
                break
            last, lit = other, _lit_from(building, other, polygonal(wells & grown(lit, _TOUCH_M)), near)
            reached |= _rooms_in(building, other, lit)
    return reached


def _rooms_in(building: Building, storey: Storey, lit: Footprint) -> set[int]:
    shapes = {room.id: shape_of(room) for room in building.rooms_on(storey) if lit.intersects(room.footprint)}
    return {id_ for id_, shape in shapes.items() if (shape & lit).area > _LEAST_SHARE * shape.area}


def _lit_from(building: Building, storey: Storey, source: Footprint, near: Footprint) -> Footprint:
    plan = storey.plan
    rooms = [shape_of(room) for room in building.rooms_on(storey) if near.intersects(room.footprint)]
    air = closed(merged([*rooms, plan.voids, source]), _THICKEST_WALL_M) & near
    openings = [each for each in plan.openings if each.kind != "skylight" and near.intersects(each.footprint)]
    doors = [each.footprint for each in openings if each.kind == "door" and not each.glazed]
    clear = merged(each.footprint for each in openings if each.kind != "door" or each.glazed)
    opaque = less(grown(merged([polygonal(plan.solid & near), *doors]), 0.02), grown(clear, 0.03))
    shapely.prepare(source)
    return merged(part for part in pieces(air.difference(opaque)) if source.dwithin(part, _TOUCH_M))
