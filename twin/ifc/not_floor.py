"""Finds the spaces that are no floor to walk on or count: roofs, shafts, wrappers and copies."""

import re
from collections.abc import Sequence
from dataclasses import replace

import shapely

from twin.areas import merged, overlap
from twin.building import Zone
from twin.shapes import NOTHING

# Matched against a whole name less its number, so that a "Roof terrace" or "Lift lobby" stays a room.
_NAMES = {
    "a roof": r"(flat |main )?roof( space| void| area)?|dach(fläche)?|dak|toit(ure)?|cubierta|кровля",
    "a shaft": r"(\w+ )?(shaft|riser|chase)|\w*schacht|gaine( \w+)?|шахта( \w+)?",
    "a void": r"(\w+ )?void|open to below|luftraum|vide|plenum",
    "a gross area": r"gross( \w+)? area|gfa|bgf|bvo",
}
_SAME_FLOOR_WITHIN_M = 1.0
# Shared floor over joint floor. Variants of one room are measured to different faces of its walls.
_COPY_OVERLAP = 0.6
_INSIDE_SHARE = 0.9
_WRAPPED_SHARE = 0.7


def mark_not_floor(zones: Sequence[Zone]) -> tuple[Zone, ...]:
    reasons = {zone.id: zone.not_floor or _by_name(zone) for zone in zones}
    rooms = [zone for zone in zones if zone.footprint is not None and not reasons[zone.id]]
    # Of a room's variants the smallest counts: it is the one measured to the faces of the walls.
    rooms.sort(key=lambda room: (round(room.area_m2 or 0, 3), room.global_id))
    shapes = shapely.STRtree([room.footprint or NOTHING for room in rooms])
    for index, room in enumerate(rooms):
        shape = shapes.geometries[index]
        inside = []
        for other in sorted(shapes.query(shape, "intersects")):
            smaller, small = rooms[other], shapes.geometries[other]
            if (
                other >= index
                or reasons[smaller.id]
                or abs((room.floor_m or 0) - (smaller.floor_m or 0)) > _SAME_FLOOR_WITHIN_M
            ):
                continue
            if (
                shape.intersection(small).area >= _INSIDE_SHARE * small.area
                or overlap(shape, small) >= _COPY_OVERLAP
            ):
                inside.append((smaller, small))
        if len(inside) > 1 and merged(small for _, small in inside).area >= _WRAPPED_SHARE * shape.area:
            reasons[room.id] = "a wrapper of other rooms"
        elif copied := [smaller for smaller, small in inside if overlap(shape, small) >= _COPY_OVERLAP]:
            reasons[room.id] = f"a copy of {copied[0].name}"
    return tuple(replace(zone, not_floor=reasons[zone.id]) for zone in zones)


def _by_name(zone: Zone) -> str | None:
    names = [
        " ".join(re.sub(r"\S*\d\S*|[\W_]", " ", name).split()) for name in (zone.name, zone.long_name or "")
    ]
    for reason, pattern in _NAMES.items():
        if any(re.fullmatch(pattern, name, re.IGNORECASE) for name in names):
            return reason
    return None
