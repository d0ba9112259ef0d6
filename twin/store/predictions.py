"""Predictions by zone and minute, and their sums by hour and day."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from sqlalchemy import (
    ColumnElement,
    Double,
    Integer,
    Select,
    Table,
    cast,
    column,
    delete,
    func,
    literal_column,
    select,
    true,
    union_all,
)

from twin.spans import Spans, join_spans, merge_spans
from twin.store.database import Transaction
from twin.store.dialects import bulk
from twin.store.dialects.bulk import Columns
from twin.store.dialects.days import start_of_utc_day
from twin.store.extents import read_time_extents
from twin.store.schema import DURATIONS, MEANS, SUMS, daily_sums, hourly_sums, predictions
from twin.times import DAY, HOUR, MINUTE, Period


def replace_minutes(transaction: Transaction, ranges: Spans, rows: Columns) -> None:
    """`rows` has every column, and `is_packed` to say where `packed_seconds` is to be kept."""
    _delete(transaction, predictions, ranges)
    for packed in (False, True):
        chosen = rows["is_packed"] == packed
        names = [name for name in predictions.c.keys() if packed or name != "packed_seconds"]  # noqa: SIM118
        bulk.insert_columns(transaction, predictions, {name: rows[name][chosen] for name in names})


def replace_hours(transaction: Transaction, ranges: Spans, rows: Columns) -> None:
    _delete(transaction, hourly_sums, ranges)
    bulk.insert_columns(transaction, hourly_sums, rows)
    sum_days_again(transaction, ranges)


def sum_days_again(transaction: Transaction, changed_hours: Spans) -> None:
    owner, start, end = changed_hours
    days = merge_spans(Spans(owner, start // DAY * DAY, -(-end // DAY) * DAY))
    _delete(transaction, daily_sums, days)
    hour = hourly_sums.c
    key = hour.zone_id, start_of_utc_day(transaction, hour.time), hour.model_id
    summed = select(*key, *(func.sum(hour[name]) for name in SUMS)).group_by(*key)
    for ours in _conditions(transaction, hourly_sums, days):
        transaction.execute(
            daily_sums.insert().from_select(["zone_id", "time", "model_id", *SUMS], summed.where(ours))
        )


def _delete(transaction: Transaction, table: Table, ranges: Spans) -> None:
    for ours in _conditions(transaction, table, ranges):
        transaction.execute(delete(table).where(ours))


def _conditions(transaction: Transaction, table: Table, ranges: Spans) -> Iterator[ColumnElement[bool]]:
    # Live zones share a range, so these are few however many the zones are.
    distinct, which = np.unique(np.column_stack([ranges.start, ranges.end]), axis=0, return_inverse=True)
    for index, (start, end) in enumerate(distinct.tolist()):
        yield _within(transaction, table, ranges.owner[which == index], start, end)


def _within(
    transaction: Transaction, table: Table, zone_ids: Any, start: int, end: int
) -> ColumnElement[bool]:
    return bulk.among(transaction, table.c.zone_id, zone_ids) & (table.c.time >= start) & (table.c.time < end)


@cache
def _as_sums(table: Table, names: tuple[str, ...]) -> list[Any]:
    def as_sum(name: str) -> Any:
        if table is not predictions or name in DURATIONS:
            return table.c[name]
        exact = cast(table.c[name], Double)
        return (exact * table.c.seconds if name in MEANS else exact).label(name)

    return list(map(as_sum, names))


def read_sums(
    transaction: Transaction, ranges: Spans, *, hourly: bool = False, names: Sequence[str] = SUMS
) -> Columns:
    """The minute or hour rows that start in each zone's range: zone_id, time, model_id and these SUMS.

    `each` is the position of a row's range.
    """
    return _read_rows(transaction, hourly_sums if hourly else predictions, ranges, names)


def add_up_minutes(transaction: Transaction, ranges: Spans) -> Columns:
    """As read_sums, with one row for each range and model, at the time of its first minute."""
    minute = predictions.c
    sums = [cast(func.sum(each), Double).label(each.name) for each in _as_sums(predictions, SUMS)]
    query = select(minute.zone_id, func.min(minute.time).label("time"), minute.model_id, *sums)
    return _select_in(transaction, query.group_by(minute.zone_id, minute.model_id), predictions, ranges)


def read_hours(
    transaction: Transaction,
    zone_ids: Any,
    period: Period,
    names: Sequence[str],
    *,
    only_stressed: bool = False,
) -> Columns:
    """As read_sums, of the hours that start in the period."""
    ids = np.asarray(zone_ids, dtype=np.int64)
    ranges = Spans(ids, np.full(len(ids), period.start), np.full(len(ids), period.end))
    wanted = hourly_sums.c.stressed_seconds > 0 if only_stressed else true()
    return _read_rows(transaction, hourly_sums, ranges, names, wanted)


def _read_rows(
    transaction: Transaction,
    table: Table,
    ranges: Spans,
    names: Sequence[str],
    *conditions: ColumnElement[bool],
) -> Columns:
    query = select(table.c.zone_id, table.c.time, table.c.model_id, *_as_sums(table, tuple(names)))
    return _select_in(transaction, query.where(*conditions), table, ranges)


def _select_in(transaction: Transaction, query: Select[Any], table: Table, ranges: Spans) -> Columns:
    def in_range(given: Any) -> Select[Any]:
        return query.where(
            table.c.zone_id == given.id,
            table.c.time >= given.start,
            table.c.time < given.stop,
            bulk.within(transaction, table.c.time, ranges.start, ranges.end),
        )

    return bulk.select_for_each(
        transaction, in_range, {"id": ranges.owner, "start": ranges.start, "stop": ranges.end}
    )


def read_totals(
    transaction: Transaction,
    zone_ids: Any,
    *,
    hours: Period,
    minutes: list[Period],
    names: Sequence[str] = SUMS,
) -> Columns:
    """These SUMS by zone_id and model_id, over whole hours and over the minutes around them."""
    first_day, last_day = -(-hours.start // DAY) * DAY, hours.end // DAY * DAY
    if first_day >= last_day:
        first_day = last_day = hours.end
    parts = [
        select(table.c.zone_id, table.c.model_id, *_as_sums(table, tuple(names))).where(
            _within(transaction, table, zone_ids, start, end)
        )
        for table, start, end in [
            (hourly_sums, hours.start, first_day),
            (daily_sums, first_day, last_day),
            (hourly_sums, last_day, hours.end),
            *((predictions, period.start, period.end) for period in minutes),
        ]
        if start < end or table is predictions
    ]
    if len(parts) == 1 and minutes[0].end - minutes[0].start == MINUTE:
        return bulk.select_columns(transaction, parts[0])  # A heatmap of an instant has nothing to add up.
    rows = union_all(*parts).subquery()
    key = column("zone_id", Integer), column("model_id", Integer)
    sums = (literal_column(f"CAST(sum({name}) AS double precision)", Double).label(name) for name in names)
    return bulk.select_columns(transaction, select(*key, *sums).select_from(rows).group_by(*key))


def read_hourly_peaks(transaction: Transaction, zone_ids: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each hour with data, in order; how many of these zones have any; and their highest mean gsr_z."""
    hour = hourly_sums.c
    ours = bulk.among(transaction, hour.zone_id, zone_ids)
    hours = select(hour.time).where(ours).group_by(hour.time)
    is_mixed = func.min(hour.model_id) != func.max(hour.model_id)
    query = hours.add_columns(func.count(), func.max(hour.gsr_z / cast(hour.seconds, Double)), is_mixed)
    rows = np.array(list(map(tuple, transaction.execute(query.order_by(hour.time)))), dtype="i8,i8,f8,?")
    time, zones, peaks, mixed = (rows[f"f{at}"] for at in range(4))
    # Where the model changed, a zone has two rows. To join them in every hour would take five times as long.
    if mixed.any():
        means = (
            select(hour.time, (func.sum(hour.gsr_z) / cast(func.sum(hour.seconds), Double)).label("gsr_z"))
            .where(ours, hour.time.in_(hours.having(is_mixed).correlate(None)))
            .group_by(hour.zone_id, hour.time)
            .subquery()
        )
        joined = select(func.count(), func.max(means.c.gsr_z)).group_by(means.c.time).order_by(means.c.time)
        zones[mixed], peaks[mixed] = zip(*transaction.execute(joined), strict=True)
    return time, zones, peaks


def read_packed_seconds(transaction: Transaction, zone_id: int, period: Period) -> dict[int, bytes]:
    minute = predictions.c
    query = select(minute.time, minute.packed_seconds).where(
        minute.zone_id == zone_id,
        minute.time >= period.start,
        minute.time < period.end,
        minute.packed_seconds.is_not(None),
    )
    return dict(transaction.execute(query).all())


def read_scored_extents(transaction: Transaction, zone_ids: Any, period: Period | None = None) -> Spans:
    """The first and last predicted minute of each of these zones that has any."""
    return read_time_extents(transaction, predictions.c.zone_id, zone_ids, period)


def read_summed_extents(transaction: Transaction, zone_ids: Any, period: Period | None = None) -> Spans:
    """As read_scored_extents, with the whole hours whose minutes retention has deleted."""
    period = period or Period()
    minutes = read_scored_extents(transaction, zone_ids, period)
    whole = Period(period.start, max(period.start, period.end - HOUR + 1))
    hours = read_time_extents(transaction, hourly_sums.c.zone_id, zone_ids, whole)
    _, in_minutes, in_hours = np.intersect1d(minutes.owner, hours.owner, return_indices=True)
    first_minute, first_hour = minutes.start[in_minutes], hours.start[in_hours]
    minutes.start[in_minutes] = np.where(first_hour + HOUR <= first_minute, first_hour, first_minute)
    alone = hours.take(~np.isin(hours.owner, minutes.owner))
    return join_spans(minutes, alone._replace(end=alone.end + HOUR - MINUTE))
