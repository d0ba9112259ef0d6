"""Reading sums for any period from the coarsest rows that fit it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from inference.scoring.minutes import unpack_seconds
from inference.summaries.sums import add_up, concatenate, floor_to_edges
from twin.batches import in_batches
from twin.building import Zone
from twin.spans import Spans, spans_of, subtract_spans
from twin.store import predictions
from twin.store.database import Transaction
from twin.store.dialects.bulk import Columns
from twin.store.schema import SUMS
from twin.times import HOUR, MINUTE, SECOND, Period, step_edges
from twin.zoning.hours import compute_open_periods

# The most rows that one page of steps is added up from.
_ROWS_PER_PAGE = 300_000


def whole_minutes(period: Period) -> Period:
    return Period(period.start // MINUTE * MINUTE, -(-period.end // MINUTE) * MINUTE)


def _split(period: Period, timezone: str) -> tuple[Period, list[Period]]:
    """The whole local hours in a period of whole minutes, and the minutes before and after them."""
    start = int(step_edges(Period(period.start, period.start), HOUR, timezone)[-1])
    end = int(step_edges(Period(period.end, period.end), HOUR, timezone)[0])
    if start >= end:
        return Period(start, start), [period]
    return Period(start, end), [Period(period.start, start), Period(end, period.end)]


def read_zone_totals(
    transaction: Transaction, zone_ids: Any, period: Period, timezone: str, names: Sequence[str] = SUMS
) -> Columns:
    """Sums by zone and model over the minutes that the period touches."""
    hours, minutes = _split(whole_minutes(period), timezone)
    return predictions.read_totals(transaction, zone_ids, hours=hours, minutes=minutes, names=names)


def read_open_totals(
    transaction: Transaction,
    zones: Sequence[Zone],
    period: Period,
    timezone: str,
    names: Sequence[str] = SUMS,
) -> Columns:
    """As read_zone_totals, without the hours in which each zone is closed."""
    parts = [
        read_zone_totals(transaction, [zone.id for zone in zones if not zone.hours], period, timezone, names)
    ]
    for hours in sorted({zone.hours for zone in zones if zone.hours}):
        scored = predictions.read_summed_extents(
            transaction, [zone.id for zone in zones if zone.hours == hours], whole_minutes(period)
        )
        if not scored.size:
            continue
        stored = Period(int(scored.start.min()), int(scored.end.max()) + MINUTE)
        edges = step_edges(stored, HOUR, timezone)
        spells = spans_of(
            (0, spell.start, spell.end) for spell in compute_open_periods(hours, stored, timezone)
        )
        whole = Spans(
            spells.owner, edges[np.searchsorted(edges, spells.start)], floor_to_edges(spells.end, edges)
        )
        whole = whole.take(whole.start < whole.end)
        for ranges, hourly, row in ((whole, True, HOUR), (subtract_spans(spells, whole), False, MINUTE)):
            rows_a_zone = int((ranges.end - ranges.start).sum()) // row
            for zone_ids in in_batches(scored.owner.tolist(), _ROWS_PER_PAGE // max(rows_a_zone, 1)):
                rows = predictions.read_sums(
                    transaction, _for_each(zone_ids, ranges), hourly=hourly, names=names
                )
                parts.append(add_up(rows, by=("zone_id", "model_id")))
    return concatenate(*parts)


def _for_each(zone_ids: Any, ranges: Spans) -> Spans:
    count = len(zone_ids)
    return Spans(np.repeat(zone_ids, ranges.size), np.tile(ranges.start, count), np.tile(ranges.end, count))


def _row_of(step: int) -> int:
    return HOUR if step % HOUR == 0 else MINUTE if step % MINUTE == 0 else SECOND


def _read_stored(transaction: Transaction, zone_ids: Any, period: Period, row: int) -> Period:
    """The part of a period from these zones' first rows to their last. Without any, just its start."""
    read_extents = predictions.read_summed_extents if row == HOUR else predictions.read_scored_extents
    scored = read_extents(transaction, zone_ids, whole_minutes(period))
    period = period if row == SECOND else whole_minutes(period)
    if not scored.size:
        return Period(period.start, period.start + 1)
    return Period(max(period.start, int(scored.start.min())), min(period.end, int(scored.end.max()) + MINUTE))


def group_for_steps(
    transaction: Transaction, zone_ids: Any, period: Period, step: int, *, limit: int
) -> list[Any]:
    """The zones in order, in groups whose steps together fill one page, or alone where one has more."""
    stored = _read_stored(transaction, zone_ids, period, row := _row_of(step))
    length = stored.end - stored.start + 2 * step
    return in_batches(zone_ids, min(limit * step, _ROWS_PER_PAGE * row) // length)


def read_steps(
    transaction: Transaction, zone_ids: Any, period: Period, step: int, timezone: str, *, limit: int
) -> tuple[Columns, int | None]:
    """Sums by zone, step and model, for up to `limit` steps from the first data; and where more begins."""
    stored = _read_stored(transaction, zone_ids, period, row := _row_of(step))
    first, last = stored.start, stored.end
    steps = max(1, min(limit, _ROWS_PER_PAGE * row // step))
    edges = step_edges(Period(first, min(last, first + steps * step)), step, timezone)[: steps + 1]
    page = Period(first, min(int(edges[-1]), (period if row == SECOND else whole_minutes(period)).end))

    def read(parts: list[Period], *, hourly: bool) -> Columns:
        ranges = spans_of((0, part.start, part.end) for part in parts if part.start < part.end)
        return predictions.read_sums(transaction, _for_each(zone_ids, ranges), hourly=hourly)

    if row == SECOND:
        rows = concatenate(*(_read_seconds(transaction, int(zone_id), page) for zone_id in zone_ids))
    else:
        hours, minutes = _split(page, timezone) if row == HOUR else (Period(0, 0), [page])
        rows = concatenate(read([hours], hourly=True), read(minutes, hourly=False))
    sums = add_up(rows | {"time": floor_to_edges(rows["time"], edges)}, by=("zone_id", "time", "model_id"))
    return sums, page.end if page.end < last else None


def _read_seconds(transaction: Transaction, zone_id: int, period: Period) -> Columns:
    """A row for each covered second. Only gsr_z is stored by second; the rest is its minute's."""
    stored = whole_minutes(period)
    minutes = predictions.read_sums(transaction, spans_of([(zone_id, stored.start, stored.end)]))
    mean = minutes["gsr_z"] / minutes["seconds"]
    gsr_z = np.repeat(mean[:, None], 60, axis=1)
    packed = predictions.read_packed_seconds(transaction, zone_id, stored)
    gsr_z[np.searchsorted(minutes["time"], list(packed))] = unpack_seconds(b"".join(packed.values()))
    time = minutes["time"][:, None] + np.arange(60) * SECOND
    wanted = ~np.isnan(gsr_z) & (time >= period.start) & (time < period.end)
    minute = np.nonzero(wanted)[0]
    rows = {name: (minutes[name] / minutes["seconds"])[minute] for name in SUMS}
    for name in ("gsr_z", "low", "high"):
        rows[name] += gsr_z[wanted] - mean[minute]
    return rows | {"time": time[wanted]} | {name: minutes[name][minute] for name in ("zone_id", "model_id")}
