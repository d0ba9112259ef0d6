"""The worst zones, the course of the period, and how much of it has data."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from api.operations.estimates import EVIDENCE, compute_estimates
from api.operations.reports.results import Coverage, InputCoverage, Place, Step, ZoneDay
from api.operations.reports.scope import Scope
from inference.models.interface import SENSED
from inference.scale import compute_stress
from inference.summaries.periods import read_open_totals
from inference.summaries.sums import add_up, concatenate, take
from twin import times
from twin.batches import in_batches
from twin.spans import spans_of
from twin.store import predictions, stale
from twin.store.dialects.bulk import Columns
from twin.times import DAY, HOUR, SECOND, WEEK, Instants

_LISTED = 10
_ROWS_A_READ = 50_000
_COUNTED_SHARE = 0.9
# In gsr_z.
_LEAST_DRIVER = 0.02


def read_zone_facts(scope: Scope) -> dict[str, Any]:
    """The fields of Facts that come from the period's predictions alone."""
    site, period = scope.site, scope.period
    with scope.database.read() as transaction:
        sums = read_open_totals(transaction, list(scope.zones.values()), period, site.timezone)
        estimates = compute_estimates(transaction, sums, "zone_id")
        waiting = stale.read_stale_zones(transaction, site, before=period.end) & scope.zones.keys()
    totals = add_up(sums, by=["zone_id"])
    zone_ids = totals["zone_id"].tolist()
    counts_people = totals["people_seconds"] >= _COUNTED_SHARE * totals["seconds"]
    hours = totals["stressed_seconds"] / 3600
    person_hours = np.where(counts_people, totals["stressed_person_seconds"], 0) / 3600
    by_people = bool(person_hours.any())
    order = np.lexsort([totals["gsr_z"] / totals["seconds"], hours, person_hours])[::-1]
    counted, uncounted = (
        order[counts_people[order] == counts][:_LISTED].tolist() for counts in (True, False)
    )

    length = period.end - period.start
    step, size = ("hour", HOUR) if length < 3 * DAY else ("day", DAY) if length < 70 * DAY else ("week", WEEK)
    edges = times.step_edges(period, size, site.timezone).clip(period.start, period.end)
    listed = {zone_ids[row]: row for row in (*counted, *uncounted)}
    high, zones = np.zeros((2, len(edges) - 1))
    days = {}
    for batch in in_batches(zone_ids, _ROWS_A_READ * HOUR // length):
        rows = _read_rows(scope, batch)
        rows["step"] = np.searchsorted(edges, rows["time"], "right") - 1
        steps = add_up(rows, by=["zone_id", "step"])
        counting = np.isin(steps["zone_id"], totals["zone_id"][counts_people])
        burden = steps["stressed_person_seconds"] * counting if by_people else steps["stressed_seconds"]
        high += np.bincount(steps["step"], burden, len(high)) / 3600
        zones += np.bincount(steps["step"], minlength=len(high))
        for zone_id in listed.keys() & set(batch):
            row = listed[zone_id]
            days[row] = ZoneDay(
                **scope.place(zone_id),
                **estimates[zone_id],
                high_hours=round(hours[row], 3),
                high_person_hours=round(person_hours[row], 2) if counts_people[row] else None,
                main_drivers=_main_drivers(take(rows, rows["zone_id"] == zone_id), estimates[zone_id]),
                steps=_stress_by_step(take(steps, steps["zone_id"] == zone_id), edges),
            )
    return {
        "unit": "person-hours" if by_people else "zone-hours",
        "high_person_hours": round(person_hours.sum(), 2) if counts_people.any() else None,
        "high_hours": round(hours.sum(), 3),
        "zones_high": np.count_nonzero(hours),
        "step": step,
        "steps": [
            Step(time=times.to_datetime(start, site.timezone), zones=count, high=round(amount, 3))
            for start, count, amount in zip(edges[:-1].tolist(), zones.tolist(), high.tolist(), strict=True)
        ],
        "worst": [days[row] for row in counted],
        "worst_uncounted": [days[row] for row in uncounted],
        "coverage": _coverage(scope, totals, estimates, len(waiting)),
    }


def _read_rows(scope: Scope, zone_ids: Sequence[int]) -> Columns:
    """Open time only: by the hour where a zone is open for all of it, and otherwise by the minute."""
    edges = times.step_edges(scope.period, HOUR, scope.site.timezone)
    whole, partial = zip(*(scope.split_open_time(zone_id, edges) for zone_id in zone_ids), strict=True)
    with scope.database.read() as transaction:
        return concatenate(
            *(
                predictions.read_sums(
                    transaction, spans_of(span for own in spans for span in own), hourly=spans is whole
                )
                for spans in (whole, partial)
            )
        )


def _stress_by_step(steps: Columns, edges: Instants) -> list[float | None]:
    stress = compute_stress(steps["gsr_z"] / steps["seconds"]).round(1).tolist()
    return list(map(dict(zip(steps["step"].tolist(), stress, strict=True)).get, range(len(edges) - 1)))


def _main_drivers(rows: Columns, estimate: Mapping[str, Any]) -> list[str]:
    weight = rows["stressed_seconds"] if rows["stressed_seconds"].any() else rows["seconds"]
    adds = {
        name: np.average(rows[name] / rows["seconds"] * (rows[f"{name}_seconds"] > 0), weights=weight)
        for name in estimate["inputs"]
    }
    return [name for name in sorted(adds, key=lambda name: -adds[name])[:3] if adds[name] >= _LEAST_DRIVER]


def _coverage(
    scope: Scope, totals: Columns, estimates: Mapping[int, Mapping[str, Any]], waiting: int
) -> Coverage:
    seconds = totals["seconds"].sum()
    blank = [id_ for id_, zone in scope.zones.items() if id_ not in estimates and not zone.not_floor]
    return Coverage(
        zones=len(estimates) + len(blank),
        zones_with_data=len(estimates),
        share=round(seconds * SECOND / (sum(map(scope.open_time, estimates)) or 1), 4),
        inputs=[
            InputCoverage(
                input=name,
                zones=int(np.count_nonzero(totals[f"{name}_seconds"])),
                share=round(totals[f"{name}_seconds"].sum() / (seconds or 1), 4),
            )
            for name in SENSED
        ],
        without_data=[Place(**scope.place(zone_id)) for zone_id in blank],
        waiting=waiting,
        models=sorted({name for own in estimates.values() for name in own["model"].split("+")}),
        evidence=min((own["evidence"] for own in estimates.values()), key=list(EVIDENCE).index, default=None),
        outside_hours=round(totals["outside_seconds"].sum() / 3600, 2),
    )
