"""Readings: unique on series and measurement time, in UTC and stored units."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Select, delete, func, literal, select

from twin.spans import Spans, pair_up
from twin.store.database import Transaction
from twin.store.dialects import bulk
from twin.store.extents import read_time_extents
from twin.store.schema import Instant, readings
from twin.times import BEGINNING, FOREVER, HOUR, MINUTE, Instants

# The load of readings that came from a live feed, which cannot be undone.
FEED = 0
_USUAL_LOOK_BACK = 6 * HOUR


class Readings(NamedTuple):
    """Sorted by owner, then time. The owner is a series, or the position of the range that was asked for."""

    owner: NDArray[np.int64]
    time: Instants
    value: NDArray[np.float64]
    load_id: NDArray[np.int64]

    @property
    def size(self) -> int:
        return len(self.owner)

    def take(self, which: NDArray[Any]) -> "Readings":
        return Readings(*(column[which] for column in self))

    def extents(self, *, within: int) -> Spans:
        """First and last time of each run of readings with no gap longer than `within`."""
        if not self.size:
            return Spans(self.owner, self.time, self.time)
        apart = (np.diff(self.owner) != 0) | (np.diff(self.time) > within)
        opens, closes = np.r_[True, apart], np.r_[apart, True]
        return Spans(self.owner[opens], self.time[opens], self.time[closes])


def read_ranges(
    transaction: Transaction, ranges: Spans, *, before: int = 0, limit: int | None = None
) -> Readings:
    """Each series' readings in [start, end), up to `limit` of them, and `before` earlier ones."""
    found = _read_ranges(transaction, ranges, before, limit, look_back=_USUAL_LOOK_BACK if before else 0)
    is_earlier = found.time < ranges.start[found.owner]
    short = np.flatnonzero(np.bincount(found.owner[is_earlier], minlength=ranges.size) < before)
    if not short.size:
        return found
    older = _read_ranges(
        transaction, ranges._replace(end=ranges.start).take(short), before, None, look_back=FOREVER
    )
    replaced = is_earlier & np.isin(found.owner, short)
    if older.size == replaced.sum():
        return found
    parts = older._replace(owner=short[older.owner]), found.take(~replaced)
    both = Readings(*(np.concatenate(column) for column in zip(*parts, strict=True)))
    return both.take(np.argsort(both.owner, kind="stable"))


def _read_ranges(
    transaction: Transaction, ranges: Spans, before: int, limit: int | None, *, look_back: int
) -> Readings:
    """May leave out what lies over `look_back` before the ranges."""
    earliest = ranges.start - look_back

    def in_range(given: Any) -> Select[Any]:
        start = given.start
        if before:
            earlier = readings.alias("earlier")
            nth = select(earlier.c.time).where(earlier.c.series_id == given.id, earlier.c.time < given.start)
            nth = nth.where(bulk.within(transaction, earlier.c.time, earliest, ranges.start))
            nth = nth.order_by(earlier.c.time.desc()).offset(before - 1).limit(1)
            start = func.coalesce(nth.scalar_subquery(), literal(BEGINNING, Instant))
        query = select(readings.c.time, readings.c.value, readings.c.load_id)
        query = query.where(
            readings.c.series_id == given.id, readings.c.time >= start, readings.c.time < given.stop
        )
        query = query.where(bulk.within(transaction, readings.c.time, earliest, ranges.end))
        return query.order_by(readings.c.time).limit(limit)

    found = bulk.select_for_each(
        transaction, in_range, {"id": ranges.owner, "start": ranges.start, "stop": ranges.end}
    )
    return Readings(found["each"], found["time"], found["value"], found["load_id"])


def read_run_starts(
    transaction: Transaction, series_ids: NDArray[np.int64], time: Instants, reach: NDArray[np.int64]
) -> Instants:
    """Since when each series has had the value that it has at `time`, looking back one reading beyond `reach`."""

    def run_start(given: Any) -> Select[Any]:
        def last(column: str, *conditions: Callable[[Any], Any]) -> Any:
            row = readings.alias().c
            query = select(row[column]).where(
                row.series_id == given.id, *(condition(row) for condition in conditions)
            )
            return query.order_by(row.time.desc()).limit(1).scalar_subquery()

        beginning = literal(BEGINNING, Instant)
        horizon = func.coalesce(last("time", lambda row: row.time <= given.horizon), beginning)
        value = last("value", lambda row: row.time == given.moment)
        differed = last(
            "time", lambda row: row.time.between(horizon, given.moment), lambda row: row.value != value
        )
        query = select(readings.c.time).where(
            readings.c.series_id == given.id,
            readings.c.time >= horizon,
            readings.c.time > func.coalesce(differed, beginning),
        )
        return query.order_by(readings.c.time).limit(1)

    found = bulk.select_for_each(
        transaction, run_start, {"id": series_ids, "moment": time, "horizon": time - reach}
    )
    starts = time.copy()
    starts[found["each"]] = found["time"]
    return starts


def read_extents(transaction: Transaction, series_ids: NDArray[np.int64]) -> Spans:
    """First and last time of each of these series that has readings."""
    return read_time_extents(transaction, readings.c.series_id, series_ids)


def read_at(transaction: Transaction, wanted: Readings, *, within: int) -> tuple[NDArray[np.int64], Readings]:
    """Which of these series and times are stored already, by position, and what is stored there."""
    ranges = _worth_reading(transaction, wanted.extents(within=within))
    if not ranges.size:
        return ranges.owner, wanted.take(ranges.owner)
    stored = read_ranges(transaction, ranges._replace(end=ranges.end + 1))
    stored = stored._replace(owner=ranges.owner[stored.owner])
    if not stored.size:
        return stored.owner, stored
    # Ranks make series and time fit one sortable integer.
    instants, rank = np.unique(np.concatenate([wanted.time, stored.time]), return_inverse=True)
    key = np.concatenate([wanted.owner, stored.owner]) * len(instants) + rank
    position, match = pair_up(key[: wanted.size], key[wanted.size :])
    return position, stored.take(match)


def _worth_reading(transaction: Transaction, ranges: Spans) -> Spans:
    """A live batch has many series and few moments, and one scan shows that most have nothing there yet."""
    if not ranges.size or (last := int(ranges.end.max())) - (first := int(ranges.start.min())) > MINUTE:
        return ranges
    query = select(readings.c.series_id).where(
        bulk.among(transaction, readings.c.series_id, ranges.owner), readings.c.time.between(first, last)
    )
    return ranges.take(np.isin(ranges.owner, bulk.select_integers(transaction, query)))


def insert_readings(transaction: Transaction, new: Readings) -> None:
    bulk.insert_columns(
        transaction,
        readings,
        {"series_id": new.owner, "time": new.time, "value": new.value, "load_id": new.load_id},
    )


def update_readings(transaction: Transaction, changed: Readings) -> None:
    bulk.update_columns(
        transaction,
        readings,
        keys={"series_id": changed.owner, "time": changed.time},
        values={"value": changed.value, "load_id": changed.load_id},
    )


def delete_readings_of_load(transaction: Transaction, load_id: int, extents: Spans) -> int:
    """One statement for all its series, as a file's mostly cover the same time."""
    if not extents.size:
        return 0
    ours = bulk.among(transaction, readings.c.series_id, np.unique(extents.owner))
    during = readings.c.time.between(int(extents.start.min()), int(extents.end.max()))
    return transaction.execute(delete(readings).where(ours, during, readings.c.load_id == load_id)).rowcount
