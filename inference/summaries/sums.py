"""Sums over covered seconds. Minutes, hours, steps and periods all add up the same way."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from twin.store.dialects.bulk import Columns
from twin.store.schema import MEANS, SUMS
from twin.times import Instants


def take(rows: Columns, which: NDArray[np.bool_] | NDArray[np.int64]) -> Columns:
    return {name: column[which] for name, column in rows.items()}


def concatenate(*parts: Columns) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def minutes_as_sums(rows: Columns) -> Columns:
    sums = {name: rows[name].astype(np.float64) * (rows["seconds"] if name in MEANS else 1) for name in SUMS}
    return {name: rows[name] for name in ("zone_id", "time", "model_id")} | sums


def floor_to_edges(time: Instants, edges: Instants) -> Instants:
    return edges[np.searchsorted(edges, time, "right") - 1]


def add_up(rows: Columns, by: Sequence[str]) -> Columns:
    """One row for each distinct value of the `by` columns, sorted by them."""
    order, opens = _group(rows, by)
    starts = np.flatnonzero(opens)
    keys = {name: rows[name][order[starts]] for name in by}
    return keys | {name: np.add.reduceat(rows[name][order], starts) for name in SUMS if name in rows}


def number_groups(rows: Columns, by: Sequence[str]) -> NDArray[np.int64]:
    """The row of add_up that each of these goes into."""
    order, opens = _group(rows, by)
    numbers = np.empty_like(order)
    numbers[order] = np.cumsum(opens) - 1
    return numbers


def _group(rows: Columns, by: Sequence[str]) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    order = np.lexsort([rows[name] for name in reversed(by)])
    opens = np.zeros(len(order), dtype=bool)
    opens[:1] = True
    for name in by:
        opens[1:] |= np.diff(rows[name][order]) != 0
    return order, opens
