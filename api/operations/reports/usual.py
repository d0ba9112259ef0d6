"""Each zone against its usual for the same weekdays and hours."""

from collections.abc import Sequence

import numpy as np

from api.operations.reports.results import Place, Usual, Verdict, ZoneChange
from api.operations.reports.scope import Scope
from inference.alerts.sensors import find_inputs
from inference.reporting.usual import LEAST_CHANGE, WEEKS, Difference, compare_with_usual
from inference.scale import compute_stress
from inference.summaries.sums import take
from ingest.stuck import find_stuck
from twin import times
from twin.batches import in_batches
from twin.progress import OnProgress
from twin.spans import Spans, merge_spans, pair_up, spans_of
from twin.store import predictions
from twin.store.database import Transaction
from twin.store.dialects.bulk import Columns
from twin.store.readings import read_ranges
from twin.store.series import placements_in_zones
from twin.times import HOUR, WEEK, Instants, Period

_ROWS_A_READ = 20_000


def read_usual(scope: Scope, on_progress: OnProgress) -> Usual:
    period, timezone = scope.period, scope.site.timezone
    edges = times.step_edges(period, HOUR, timezone)
    hours = edges[:-1][(edges[:-1] >= period.start) & (edges[1:] <= period.end)]
    # An hour more, in case the clocks have changed since.
    earlier = times.step_edges(Period(period.start - WEEKS * WEEK - HOUR, period.start), HOUR, timezone)[:-1]
    slots = _slots(hours, timezone)
    earlier = earlier[np.isin(_slots(earlier, timezone), slots) & (earlier + HOUR <= period.start)]
    changes, silent = [], []
    weeks: set[int] = set()
    batches = in_batches(sorted(scope.zones), _ROWS_A_READ // (len(hours) + len(earlier) + 1))
    for done, batch in enumerate(batches if len(hours) else (), 1):
        with scope.database.read() as transaction:
            before = _read_hours(transaction, batch, earlier, timezone)
            known = np.unique(before["zone_id"]).tolist()
            now = _read_hours(transaction, known, hours, timezone) if known else before
            weeks.update(((period.start - 1 - before["time"]) // WEEK).tolist())
            for zone_id in known:
                asked = slots[scope.is_open(zone_id, hours + HOUR // 2)]
                own_now, own_before = (
                    take(rows, (rows["zone_id"] == zone_id) & np.isin(rows["slot"], asked))
                    for rows in (now, before)
                )
                if difference := compare_with_usual(own_now, own_before, asked):
                    changed = _changed_sensors(transaction, zone_id, own_now["time"], own_before["time"])
                    changes.append(_judge(scope, zone_id, difference, sorted({*difference.lost, *changed})))
                elif len(own_before["time"]) and not len(own_now["time"]):
                    silent.append(Place(**scope.place(zone_id)))
        on_progress(done / len(batches))
    return Usual(
        weeks=min(len(weeks), WEEKS), zones=sorted(changes, key=lambda zone: -zone.delta), silent=silent
    )


def _slots(hours: Instants, timezone: str) -> Instants:
    return times.minutes_of_week(hours, timezone) // 60


def _runs(hours: Instants) -> Spans:
    return merge_spans(Spans(np.zeros_like(hours), hours, hours + HOUR))


def _read_hours(transaction: Transaction, zone_ids: Sequence[int], hours: Instants, timezone: str) -> Columns:
    runs = _runs(hours)
    ranges = spans_of(
        (zone_id, *run) for zone_id in zone_ids for run in zip(runs.start, runs.end, strict=True)
    )
    rows = predictions.read_sums(transaction, ranges, hourly=True)
    return rows | {"slot": _slots(rows["time"], timezone)}


def _changed_sensors(transaction: Transaction, zone_id: int, now: Instants, before: Instants) -> set[str]:
    """Inputs with several sensors, of which one is heard more or less than it was.

    The others keep the input measured, yet their mean is of another place.
    """
    placed = placements_in_zones(transaction, np.array([zone_id]))
    placed = placed.take((placed.end > before.min()) & (placed.start < now.max() + HOUR))
    inputs = find_inputs(placed)
    shared = [name for name in set(inputs.tolist()) if len(set(placed.series_id[inputs == name])) > 1]
    if not shared:
        return set()
    placed, inputs = placed.take(np.isin(inputs, shared)), inputs[np.isin(inputs, shared)]

    def share_heard(hours: Instants) -> np.ndarray:
        hours = np.unique(hours)
        runs = _runs(hours)
        place, run = pair_up(np.zeros_like(placed.series_id), runs.owner)
        each = placed.take(place)
        ranges = Spans(
            each.series_id, np.maximum(runs.start[run], each.start), np.minimum(runs.end[run], each.end)
        )
        found = read_ranges(transaction, ranges)
        found = found.take(~find_stuck(transaction, each, found))
        heard = np.zeros((len(inputs), len(hours)), dtype=bool)
        heard[place[found.owner], np.searchsorted(hours, found.time, "right") - 1] = True
        return heard.mean(axis=1)

    share, usual_share = share_heard(now), share_heard(before)
    return set(inputs[np.abs(share - usual_share) > 0.1 * np.maximum(share, usual_share)].tolist())


def _judge(scope: Scope, zone_id: int, difference: Difference, lost: list[str]) -> ZoneChange:
    delta = difference.delta
    verdict: Verdict = "better" if delta <= -LEAST_CHANGE else "as usual"
    verdict = "worse" if delta >= LEAST_CHANGE else "not judged" if lost else verdict
    return ZoneChange(
        **scope.place(zone_id),
        verdict=verdict,
        stress=round(float(compute_stress(difference.gsr_z)), 2),
        usual_stress=round(float(compute_stress(difference.gsr_z - delta)), 2),
        delta=round(delta, 4) + 0.0,
        driver=max(difference.drivers, key=lambda name: difference.drivers[name] * delta),
        hours=difference.hours,
        lost=lost,
    )
