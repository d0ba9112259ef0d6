"""Each zone's typical week: its mean for every hour of every weekday."""

import numpy as np
from pydantic import Field

from api.operations.answers import Answer, as_list
from api.operations.estimates import Estimate, compute_estimates
from api.operations.zones import ZoneName, find_zone, name_fields
from inference.scale import compute_stress
from inference.summaries.periods import read_zone_totals
from twin import times
from twin.batches import in_batches
from twin.store import geometry, predictions
from twin.store.buildings import Site
from twin.store.database import Database
from twin.times import Period

HOURS = 7 * 24
_ZONES_A_READ = 50


class ZoneWeek(ZoneName):
    """Each list has 168 values, from Monday 00:00 on the building's clock, with null where there is no data."""

    gsr_z: list[float | None]
    low: list[float | None]
    high: list[float | None]
    stress: list[float | None]
    hours: list[float] = Field(examples=[[4.0]])
    """How many hours of data each mean stands on."""
    overall: Estimate
    """Of the whole period, with its model, evidence and inputs."""


class Week(Answer):
    simulated: bool
    zones: list[ZoneWeek]
    """Those with any data."""


def show_week(
    database: Database, site: Site, period: Period, *, zone: str | None = None, storey: str | None = None
) -> Week:
    """Of the hours that start in the period."""
    weeks = []
    with database.read() as transaction:
        building = geometry.read_building(transaction, site)
        on_storey = building.zones_on(building.find_storey(storey)) if storey else building.zones
        zones = [find_zone(transaction, site, zone)] if zone else list(on_storey)
        totals = read_zone_totals(transaction, [each.id for each in zones], period, site.timezone)
        overall = compute_estimates(transaction, totals, "zone_id")
        zones = [each for each in zones if each.id in overall]
        for batch in in_batches(zones, _ZONES_A_READ):
            names = ("seconds", "gsr_z", "low", "high")
            rows = predictions.read_hours(transaction, [each.id for each in batch], period, names)
            slot = rows["each"] * HOURS + times.minutes_of_week(rows["time"], site.timezone) // 60
            seconds, *sums = (
                np.bincount(slot, rows[name], len(batch) * HOURS).reshape(-1, HOURS) for name in names
            )
            gsr_z, low, high = np.array(sums) / np.where(seconds > 0, seconds, np.nan)
            weeks += [
                ZoneWeek(
                    **name_fields(each),
                    gsr_z=as_list(gsr_z[at], 3),
                    low=as_list(low[at], 3),
                    high=as_list(high[at], 3),
                    stress=as_list(compute_stress(gsr_z[at]), 1),
                    hours=(seconds[at] / 3600).round(2).tolist(),
                    overall=Estimate(**overall[each.id]),
                )
                for at, each in enumerate(batch)
            ]
    return Week(simulated=site.simulated, zones=weeks)
