"""Halls whose space stops at the next storey, although their walls and windows go on up."""

from dataclasses import replace
from itertools import pairwise

from twin.building import Building, Storey, Zone
from twin.fabric import Opening

_WALL_REACH_M = 0.6


def with_clerestories(building: Building) -> Building:
    """Gives the windows of a storey without rooms to the hall below, and raises its ceiling to their heads."""
    zones = {zone.id: zone for zone in building.zones}
    storeys = list(building.storeys)
    for number, (lower, upper) in enumerate(pairwise(building.storeys)):
        if building.rooms_on(upper):
            continue
        halls = [room for room in building.rooms_on(lower) if _is_open_above(room, upper)]
        openings = list(lower.plan.openings)
        for window in upper.plan.openings:
            beside = [hall for hall in halls if window not in openings and _is_over_wall(window, hall)]
            if beside:
                hall = max(beside, key=lambda room: room.area_m2 or 0)
                height_m = max(window.top_m - (hall.floor_m or 0), zones[hall.id].height_m or 0)
                zones[hall.id] = replace(hall, height_m=height_m)
                openings.append(window)
        storeys[number] = replace(lower, plan=replace(lower.plan, openings=tuple(openings)))
    return replace(building, storeys=tuple(storeys), zones=tuple(zones.values()))


def _is_open_above(room: Zone, upper: Storey) -> bool:
    """The space reaches the next storey's level, and meets no slab there."""
    return (
        room.footprint is not None
        and (room.floor_m or 0) + (room.height_m or 0) > upper.elevation_m - 0.5
        and (room.footprint & upper.plan.floor).area < 0.5 * room.footprint.area
    )


def _is_over_wall(opening: Opening, room: Zone) -> bool:
    return opening.kind == "window" and opening.footprint.distance(room.footprint) <= _WALL_REACH_M
