"""Zones that are lift shafts."""

import re
from dataclasses import replace

from twin.building import Building, Zone

_LIFT_NAME = re.compile(
    r"(\w+ )?(lift|elevator|elev|aufzug|ascenseur|ascensor|лифт)( shaft| car)?(\W+[a-z])?[\W\d]*",
    re.IGNORECASE,
)


def is_lift(zone: Zone) -> bool:
    return any(_LIFT_NAME.fullmatch(name) for name in (zone.name, zone.long_name or ""))


def without_pits(building: Building) -> Building:
    """A lift's space may start at the bottom of its pit, but its passengers stand level with the storey."""
    levels = {storey.name: storey.elevation_m for storey in building.storeys}
    zones = (
        replace(zone, floor_m=max(zone.floor_m, levels[zone.storey]))
        if zone.floor_m is not None and is_lift(zone)
        else zone
        for zone in building.zones
    )
    return replace(building, zones=tuple(zones))
