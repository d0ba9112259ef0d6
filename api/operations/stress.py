"""Stress over time, now, and ranked."""

from collections.abc import Container
from typing import Literal

import numpy as np
from pydantic import AwareDatetime, Field

from api.operations.answers import MAX_PAGE, Answer, Page
from api.operations.estimates import Estimate, compute_estimates
from api.operations.zones import ZoneName, find_zone, name_fields
from inference.scale import NO_DATA_COLOUR
from inference.summaries.periods import read_open_totals, read_steps
from inference.summaries.sums import add_up
from twin import times
from twin.store import changes, geometry, predictions
from twin.store.buildings import Site
from twin.store.database import Database, Transaction
from twin.store.schema import SUMS
from twin.times import MINUTE, SECOND, Period

RankBy = Literal["person_hours", "hours", "mean"]

_RANKED_BY = ("seconds", "gsr_z", "people_seconds", "stressed_seconds", "stressed_person_seconds")


class StressPoint(Estimate):
    time: AwareDatetime
    """The start of the step."""
    simulated: bool


class ZoneWithoutData(ZoneName):
    gsr_z: None = None
    stress: None = None
    band: Literal["no data"] = "no data"
    colour: str = NO_DATA_COLOUR


class ZoneStress(Estimate, ZoneName):
    pass


class ZoneLatest(ZoneStress):
    time: AwareDatetime
    """The start of the zone's last predicted minute."""
    age_s: int = Field(examples=[0])
    """Since the end of that minute."""
    live: bool
    """False once the value is a minute old. It then tells the past, so show the zone as without data."""


class Latest(Answer):
    building: str
    simulated: bool
    time: AwareDatetime
    cursor: int = Field(examples=[4711])
    """For `changes`, to follow from this moment."""
    zones: list[ZoneLatest | ZoneWithoutData]


class RankedZone(ZoneStress):
    high_hours: float = Field(examples=[3.5])
    """Time in the high band."""
    high_person_hours: float | None = Field(examples=[1240.0])
    """Null where people were not counted."""


class Ranking(Answer):
    building: str
    simulated: bool
    ranked_by: RankBy
    zones: list[RankedZone]
    zones_without_data: int


def list_stress(
    database: Database,
    site: Site,
    zone: str,
    period: Period,
    step: str,
    cursor: int | None,
    limit: int = MAX_PAGE,
) -> Page[StressPoint]:
    period = Period(max(period.start, cursor or 0), period.end)
    if period.start >= period.end:
        return Page(items=[], next=None)
    with database.read() as transaction:
        zone_id = find_zone(transaction, site, zone).id
        sums, more = read_steps(
            transaction, [zone_id], period, times.parse_step(step), site.timezone, limit=limit
        )
        estimates = compute_estimates(transaction, sums, "time")
    points = [
        StressPoint(time=times.to_datetime(time, site.timezone), simulated=site.simulated, **fields)
        for time, fields in estimates.items()
    ]
    return Page(items=points, next=more)


def show_latest(database: Database, site: Site) -> Latest:
    with database.read() as transaction:
        return Latest(
            building=site.name,
            simulated=site.simulated,
            time=times.to_datetime(times.now() // SECOND * SECOND, site.timezone),
            cursor=changes.last_change(transaction, site),
            zones=read_latest(transaction, site),
        )


def read_latest(
    transaction: Transaction, site: Site, *, only: Container[int] | None = None
) -> list[ZoneLatest | ZoneWithoutData]:
    zones = [
        zone for zone in geometry.read_building(transaction, site).zones if only is None or zone.id in only
    ]
    scored = predictions.read_scored_extents(transaction, [zone.id for zone in zones])
    sums = predictions.read_sums(transaction, scored._replace(start=scored.end, end=scored.end + MINUTE))
    estimates = compute_estimates(transaction, sums, "zone_id")
    now = times.now()
    for zone_id, minute in zip(scored.owner.tolist(), scored.end.tolist(), strict=True):
        age = max(0, now - minute - MINUTE)
        estimates[zone_id] |= {
            "time": times.to_datetime(minute, site.timezone),
            "age_s": age // SECOND,
            "live": age < MINUTE,
        }
    return [
        ZoneLatest(**name_fields(zone), **estimates[zone.id])
        if zone.id in estimates
        else ZoneWithoutData(**name_fields(zone))
        for zone in zones
    ]


def rank_zones(
    database: Database, site: Site, period: Period, *, by: RankBy | None = None, limit: int = 10
) -> Ranking:
    """By person-hours only if every zone counted people nearly throughout, so that none sinks for lack of it."""
    with database.read() as transaction:
        known = geometry.read_zones_during(transaction, site, period)
        ranked = [zone for zone in known.values() if not zone.excluded]
        # A few columns settle the order, and the rest are read only for the zones that are shown.
        names = _RANKED_BY if len(ranked) > limit else SUMS
        sums = read_open_totals(transaction, ranked, period, site.timezone, names)
        totals = add_up(sums, by=["zone_id"])
        by = by or (
            "person_hours" if (totals["people_seconds"] >= 0.9 * totals["seconds"]).all() else "hours"
        )
        hours = (totals["stressed_seconds"] / 3600).round(3)
        person_hours = (totals["stressed_person_seconds"] / 3600).round(2)
        keys = {"person_hours": (hours, person_hours), "hours": (hours,), "mean": ()}[by]
        worst = np.lexsort([-key for key in ((totals["gsr_z"] / totals["seconds"]).round(4), *keys)])[:limit]
        shown = [known[zone_id] for zone_id in totals["zone_id"][worst].tolist()]
        if names is not SUMS:
            sums = read_open_totals(transaction, shown, period, site.timezone)
        estimates = compute_estimates(transaction, sums, "zone_id")
    zones = [
        RankedZone(
            **name_fields(zone),
            **estimates[zone.id],
            high_hours=hours[row],
            high_person_hours=person_hours[row] if totals["people_seconds"][row] else None,
        )
        for row, zone in zip(worst.tolist(), shown, strict=True)
    ]
    return Ranking(
        building=site.name,
        simulated=site.simulated,
        ranked_by=by,
        zones=zones,
        zones_without_data=len(ranked) - len(totals["zone_id"]),
    )
