"""The events of high stress in a period."""

from typing import Literal

import numpy as np
from pydantic import AwareDatetime, Field

from api.operations.answers import Answer
from api.operations.estimates import Estimate, compute_estimates
from api.operations.zones import ZoneName, find_zone, name_fields
from inference.scale import compute_stress
from inference.summaries.episodes import find_episodes
from inference.summaries.periods import whole_minutes
from inference.summaries.sums import take
from twin import times
from twin.errors import TooLarge
from twin.spans import Spans, merge_spans
from twin.store import geometry, predictions
from twin.store.buildings import Site
from twin.store.database import Database
from twin.times import HOUR, MINUTE, Period

MOST_STRESSED_HOURS = 15_000

Order = Literal["worst", "latest"]


class Episode(Estimate, ZoneName):
    """Five or more minutes in the high band, with no lull of over ten. Its estimate is of those minutes."""

    start: AwareDatetime = Field(serialization_alias="from")
    end: AwareDatetime = Field(serialization_alias="to")
    high_minutes: int = Field(examples=[42])
    peak_stress: float = Field(examples=[91.3])
    peak_at: AwareDatetime
    driver: str | None = Field(examples=["crowding"])
    """The measured input that added most."""
    high_person_hours: float | None = Field(examples=[310.5])
    """Null where people were not counted."""


class Episodes(Answer):
    simulated: bool
    total: int
    items: list[Episode]


def list_episodes(
    database: Database,
    site: Site,
    period: Period,
    *,
    zone: str | None = None,
    limit: int = 20,
    order: Order = "worst",
) -> Episodes:
    """The worst are those with the most person-hours, and then the longest."""
    period = whole_minutes(period)
    with database.read() as transaction:
        named = [find_zone(transaction, site, zone)] if zone else None
        during = geometry.read_zones_during(transaction, site, period).values()
        zones = {each.id: each for each in named or (each for each in during if not each.excluded)}
        earlier = Period(max(period.start - HOUR, 0), period.end)
        hours = predictions.read_hours(transaction, sorted(zones), earlier, (), only_stressed=True)
        if len(hours["time"]) > MOST_STRESSED_HOURS:
            raise TooLarge(
                f"That period has over {MOST_STRESSED_HOURS:,} stressed zone-hours; give a shorter one."
            )
        start, end = (np.clip(hours["time"] + after, period.start, period.end) for after in (0, HOUR))
        ranges = merge_spans(Spans(hours["zone_id"], start, end))
        minutes = find_episodes(predictions.read_sums(transaction, ranges))
        episode, time = minutes["episode"], minutes["time"]
        count = np.bincount(episode)
        last = np.cumsum(count) - 1
        person_hours = np.bincount(episode, minutes["stressed_person_seconds"]) / 3600
        keys = (count, person_hours) if order == "worst" else (time[last],)
        chosen = np.lexsort(keys)[::-1][:limit]
        estimates = compute_estimates(transaction, take(minutes, np.isin(episode, chosen)), "episode")

    level = minutes["gsr_z"] / minutes["seconds"]
    items = []
    for number in chosen.tolist():
        own = slice(last[number] + 1 - count[number], last[number] + 1)
        peak, estimate = own.start + int(level[own].argmax()), estimates[number]
        adding = [name for name in estimate["inputs"] if estimate["drivers"][name] > 0]
        items.append(
            Episode(
                **name_fields(zones[int(minutes["zone_id"][peak])]),
                **estimate,
                start=times.to_datetime(time[own][0], site.timezone),
                end=times.to_datetime(time[own][-1] + MINUTE, site.timezone),
                high_minutes=count[number],
                peak_stress=round(float(compute_stress(level[peak])), 2),
                peak_at=times.to_datetime(time[peak], site.timezone),
                driver=max(adding, key=estimate["drivers"].get, default=None),
                high_person_hours=round(person_hours[number], 2)
                if minutes["people_seconds"][own].any()
                else None,
            )
        )
    return Episodes(simulated=site.simulated, total=len(count), items=items)
