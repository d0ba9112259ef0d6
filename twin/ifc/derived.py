"""Finds the rooms between the walls of a model that has no spaces."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import median

import shapely

from twin.areas import grown, merged, without_holes
from twin.building import FIRST_ZONE_ID, Building, Storey, Zone
from twin.fabric import EYE_HEIGHT_M
from twin.ifc.elements import Elements
from twin.ifc.plans import with_plans
from twin.ifc.storeys import height_name
from twin.ifc.zones import derived_global_id

# Walls that miss each other by up to twice this still enclose a room.
_GAP_M = 0.1
_MIN_AREA_M2 = 1.0
_MIN_WIDTH_M = 0.6
# Storeys closer than this, such as "top of slab" and "ground floor", would each find the same rooms.
_MIN_STOREY_M = 1.8


def with_derived_rooms(building: Building, elements: Elements) -> Building:
    if not elements.walls:
        return building
    if not building.storeys:
        lowest_m = min(wall.body.bottom_m for wall in elements.walls)
        building = replace(building, storeys=(Storey(height_name(lowest_m), None, lowest_m),))
    zones: list[Zone] = []
    storeys = with_plans(building, elements).storeys
    for storey, above in zip(storeys, [*storeys[1:], None], strict=True):
        if above is not None and above.elevation_m - storey.elevation_m < _MIN_STOREY_M:
            continue
        eye_m = storey.elevation_m + EYE_HEIGHT_M
        tops = [wall.body.top_m for wall in elements.walls if wall.body.bottom_m < eye_m < wall.body.top_m]
        for room in sorted(_enclosed(storey), key=lambda room: room.bounds):
            ceiling_m = min(median(tops or [eye_m]), above.elevation_m if above else float("inf"))
            place = f"{room.centroid.x:z.1f} {room.centroid.y:z.1f} {room.area:.0f}"
            zones.append(
                Zone(
                    id=FIRST_ZONE_ID + len(zones),
                    global_id=derived_global_id(storey.name, place),
                    name=f"Room {len(zones) + 1}",
                    long_name=None,
                    storey=storey.name,
                    footprint=room,
                    floor_m=storey.elevation_m,
                    height_m=round(ceiling_m - storey.elevation_m, 6),
                    derived=True,
                )
            )
    return replace(building, zones=tuple(zones))


def _enclosed(storey: Storey) -> Iterator[shapely.Polygon]:
    plan = storey.plan
    shut = merged([plan.solid, plan.glass, *(opening.footprint for opening in plan.openings)])
    walls = grown(grown(shut, _GAP_M), -_GAP_M + 1e-4)
    for room in shapely.get_parts(without_holes(walls).difference(walls)):
        if room.area >= _MIN_AREA_M2 and not grown(room, -_MIN_WIDTH_M / 2).is_empty:
            yield shapely.orient_polygons(room.simplify(0.01))
