"""Where the rows of a time-keyed table begin and end, by index look-ups alone."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sqlalchemy import Column, Select, select

from twin.spans import Spans
from twin.store.database import Transaction
from twin.store.dialects import bulk
from twin.times import Period


def read_time_extents(
    transaction: Transaction, owner: Column[int], ids: Any, period: Period | None = None
) -> Spans:
    """First and last time within the period, for each of these owners that has rows there."""
    ids = np.asarray(ids, dtype=np.int64)
    period = period or Period()
    time = owner.table.c.time

    def rows(given: Any) -> Select[Any]:
        return select(time).where(owner == given.id, time >= period.start, time < period.end)

    found = _read_both_ends(transaction, rows, time, {"id": ids})
    return found._replace(owner=ids[found.owner])


def read_extents_in(transaction: Transaction, owner: Column[int], ranges: Spans, *conditions: Any) -> Spans:
    """First and last time within each range that has rows. The owner is the position of the range."""
    time = owner.table.c.time
    bounds = bulk.within(transaction, time, ranges.start, ranges.end)

    def rows(given: Any) -> Select[Any]:
        return select(time).where(
            owner == given.id, time >= given.start, time < given.stop, bounds, *conditions
        )

    return _read_both_ends(
        transaction, rows, time, {"id": ranges.owner, "start": ranges.start, "stop": ranges.end}
    )


def _read_both_ends(
    transaction: Transaction, rows: Callable[[Any], Select[Any]], time: Any, parameters: bulk.Columns
) -> Spans:
    first = bulk.select_for_each(transaction, lambda given: rows(given).order_by(time).limit(1), parameters)
    last = bulk.select_for_each(
        transaction, lambda given: rows(given).order_by(time.desc()).limit(1), parameters
    )
    # Outside a snapshot, rows may come or go between the two look-ups.
    both, in_first, in_last = np.intersect1d(first["each"], last["each"], return_indices=True)
    return Spans(both, first["time"][in_first], last["time"][in_last])
