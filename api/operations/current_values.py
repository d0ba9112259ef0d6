"""Each zone's stress now, as the flat objects that are pushed and published."""

from typing import Any

from api.operations.stress import ZoneLatest, read_latest
from api.operations.zones import ZoneName
from api.sending.target import Target
from inference.alerts.actions import choose_driver
from twin import times
from twin.building import Zone
from twin.store import alerts, geometry
from twin.store.buildings import Site
from twin.store.database import Transaction

_ESTIMATED = (
    "stress",
    "stress_low",
    "stress_high",
    "band",
    "gsr_z",
    "low",
    "high",
    "model",
    "evidence",
    "coverage",
)


def lifetime_s(target: Target) -> int:
    """Until the next is due, with time for it to arrive."""
    return target.every_s + min(target.every_s, 30)


def read_current_values(transaction: Transaction, site: Site, target: Target) -> list[dict[str, Any]]:
    """A zone whose last value has expired has `live` false, and None for every number."""
    alerted, now_ms = alerts.read_alerted_zones(transaction, site), times.now() // 1000
    named = set(map(int, target.zones))
    zones: list[ZoneName | Zone] = [*read_latest(transaction, site, only=named or None)]
    # A receiver keeps the last value of a zone that has been split or removed, unless it is told.
    if gone := named - {zone.id for zone in zones}:
        zones += [zone for zone in geometry.read_zone_directory(transaction, site).zones if zone.id in gone]
    rows = []
    for zone in zones:
        row = {
            "id": target.zones.get(str(zone.id)) or str(zone.id),
            "zone_id": zone.id,
            "global_id": zone.global_id,
            "name": zone.name,
            "timestamp": now_ms,
            "expires": now_ms + 1000 * lifetime_s(target),
            "simulated": site.simulated,
            "alert": zone.id in alerted,
            "live": False,
        } | dict.fromkeys((*_ESTIMATED, "driver", "inputs"))
        if isinstance(zone, ZoneLatest) and zone.live:
            row |= {name: getattr(zone, name) for name in _ESTIMATED}
            row |= {
                "live": True,
                "driver": choose_driver(zone.drivers, zone.inputs),
                "inputs": " ".join(zone.inputs),
            }
        rows.append(row)
    return rows
