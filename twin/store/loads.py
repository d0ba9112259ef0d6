"""The record of loaded files, and what is needed to take one back."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sqlalchemy import delete, insert, select, update

from twin import times
from twin.spans import Spans, pair_up, spans_of
from twin.store.buildings import Site
from twin.store.database import Transaction
from twin.store.dialects import bulk, engines
from twin.store.readings import Readings
from twin.store.schema import load_spans, loads, shadowed_readings


@dataclass(frozen=True)
class Load:
    id: int
    building_id: int
    file: str
    digest: str
    loaded_at: int
    undone_at: int | None
    added: int
    corrected: int
    unchanged: int


def lock_loads(transaction: Transaction, site: Site) -> None:
    """Loads lock series in the order that their files name them, so they take turns rather than deadlock."""
    engines.lock(transaction, f"roomtone loads {site.id}")


def list_loads(transaction: Transaction, site: Site) -> list[Load]:
    query = select(loads).where(loads.c.building_id == site.id).order_by(loads.c.id.desc())
    return [Load(**row) for row in transaction.execute(query).mappings()]


def begin_load(transaction: Transaction, site: Site, *, file: str, digest: str) -> int:
    # It may have to wait, in the middle of a batch, for another building's load that is making a chunk.
    engines.allow_long_sends(transaction)
    values = {
        "file": file,
        "digest": digest,
        "loaded_at": times.now(),
        "added": 0,
        "corrected": 0,
        "unchanged": 0,
    }
    return transaction.execute(
        insert(loads).values(building_id=site.id, **values).returning(loads.c.id)
    ).scalar_one()


def finish_load(transaction: Transaction, load_id: int, extents: Spans, **counts: int) -> None:
    transaction.execute(update(loads).where(loads.c.id == load_id).values(**counts))
    bulk.insert_columns(
        transaction,
        load_spans,
        {
            "load_id": np.full(extents.size, load_id),
            "series_id": extents.owner,
            "first": extents.start,
            "last": extents.end,
        },
    )


def retire_load(transaction: Transaction, load_id: int) -> Spans:
    """Record a load as undone, and give the first and last time that it had in each series."""
    transaction.execute(update(loads).where(loads.c.id == load_id).values(undone_at=times.now()))
    transaction.execute(delete(shadowed_readings).where(shadowed_readings.c.load_id == load_id))
    query = select(load_spans.c.series_id, load_spans.c.first, load_spans.c.last)
    return spans_of(map(tuple, transaction.execute(query.where(load_spans.c.load_id == load_id))))


def keep_shadowed(transaction: Transaction, shadowed: Readings) -> None:
    if not shadowed.size:
        return
    shadowed = shadowed.take(np.lexsort((shadowed.time, shadowed.owner, shadowed.load_id)))
    borders = np.flatnonzero((np.diff(shadowed.load_id) != 0) | (np.diff(shadowed.owner) != 0)) + 1
    rows = []
    for positions in np.split(np.arange(shadowed.size), borders):
        run = shadowed.take(positions)
        steps = np.diff(run.time, prepend=0)
        rows.append(
            {
                "load_id": int(run.load_id[0]),
                "series_id": int(run.owner[0]),
                "first": run.time[0],
                "last": run.time[-1],
                "packed": zlib.compress(steps.astype("<i8").tobytes() + run.value.astype("<f8").tobytes(), 1),
            }
        )
    transaction.execute(insert(shadowed_readings), rows)


def read_shadowed(transaction: Transaction, extents: Spans) -> Iterator[Readings]:
    """Shadowed readings that overlap these series' ranges, the latest word on each reading first."""
    kept = shadowed_readings.c
    query = select(kept.id, kept.series_id, kept.load_id, kept.first, kept.last).where(
        bulk.among(transaction, kept.series_id, np.unique(extents.owner))
    )
    listed = transaction.execute(query.order_by(kept.series_id, kept.load_id.desc(), kept.id.desc())).all()
    ids, series_ids, load_ids, first, last = np.array(list(map(tuple, listed)), np.int64).reshape(-1, 5).T
    run, extent = pair_up(series_ids, extents.owner)
    for at in np.unique(run[(first[run] <= extents.end[extent]) & (last[run] >= extents.start[extent])]):
        packed = transaction.execute(select(kept.packed).where(kept.id == int(ids[at]))).scalar_one()
        steps, values = np.frombuffer(zlib.decompress(packed), "<i8").reshape(2, -1)
        count = len(steps)
        yield Readings(
            np.full(count, series_ids[at]), np.cumsum(steps), values.view("<f8"), np.full(count, load_ids[at])
        )
