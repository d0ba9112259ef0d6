"""Each zone's open hours past air and comfort guidelines."""

from collections import Counter
from itertools import pairwise

import numpy as np

from api.operations.reports.results import GuidelineHours, ZoneHours
from api.operations.reports.scope import Scope
from api.operations.whatif.baselines import find_recorded
from inference.models.interface import Trace, compute_people
from inference.reporting.guidelines import CHANNELS, GUIDELINES, SAMPLE_S, judge_day
from inference.scoring.channels import read_channels
from inference.scoring.timeline import Timeline
from twin import times
from twin.batches import in_batches
from twin.building import Building
from twin.progress import OnProgress
from twin.spans import spans_of
from twin.store import geometry
from twin.times import DAY, SECOND, Period

_ZONE_DAYS_A_READ = 12


def count_hours_past(scope: Scope, on_progress: OnProgress) -> list[GuidelineHours]:
    period = scope.period
    days = times.step_edges(period, DAY, scope.site.timezone).clip(period.start, period.end).tolist()
    recorded = sorted(find_recorded(scope.database, list(scope.zones), period)[1] & scope.zones.keys())
    judged: dict[str, Counter[int]] = {name: Counter() for name in GUIDELINES}
    past: dict[str, Counter[int]] = {name: Counter() for name in GUIDELINES}
    done = 0
    for start, end in pairwise(days):
        instants = np.arange(start, end, SAMPLE_S * SECOND)
        with scope.database.read() as transaction:
            building = geometry.read_building(transaction, scope.site, at=end - 1)
        for batch in in_batches(recorded, _ZONE_DAYS_A_READ):
            present = [zone_id for zone_id in batch if zone_id in building.zones_by_id]
            for zone_id, samples in _read_samples(scope, building, present, Period(start, end)).items():
                is_open = scope.is_open(zone_id, instants)
                for name, known, is_past in judge_day(samples, building.zones_by_id[zone_id].area_m2):
                    judged[name][zone_id] += int(np.count_nonzero(known & is_open))
                    past[name][zone_id] += int(np.count_nonzero(is_past & is_open))
            done += len(batch)
            on_progress(done / (len(recorded) * (len(days) - 1)))
    return [
        GuidelineHours(
            id=name,
            **guideline._asdict(),
            zones_judged=len(+judged[name]),
            hours_judged=_hours(judged[name].total()),
            hours_past=_hours(past[name].total()),
            zones=[
                ZoneHours(**scope.place(zone_id), hours=_hours(count))
                for zone_id, count in (+past[name]).most_common()
            ],
        )
        for name, guideline in GUIDELINES.items()
    ]


def _hours(samples: int) -> float:
    return round(samples * SAMPLE_S / 3600, 3)


def _read_samples(
    scope: Scope, building: Building, zone_ids: list[int], day: Period
) -> dict[int, dict[str, Trace]]:
    """Held as scoring holds them, so an expired or stuck reading is a gap here too."""
    if not zone_ids:
        return {}
    timeline = Timeline(spans_of((zone_id, day.start, day.end) for zone_id in zone_ids), memory_s=0)
    shares = [building.floor_share(zone_id) for zone_id in zone_ids]
    with scope.database.read() as transaction:
        traces, _ = read_channels(transaction, timeline, frozenset({*CHANNELS, "footfall"}), shares)
    found = {}
    for at, zone_id in enumerate(zone_ids):
        own = {
            name: trace.reshape(len(zone_ids), -1)[at, ::SAMPLE_S].copy() for name, trace in traces.items()
        }
        if "footfall" in own:
            length_m = np.array(building.zones_by_id[zone_id].length_m, dtype=np.float32)
            own["people"] = compute_people(
                people=own.get("people"), footfall=own["footfall"], length_m=length_m
            )
        found[zone_id] = own
    return found
