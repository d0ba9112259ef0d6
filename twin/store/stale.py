"""Marks on the zones and times whose predictions no longer follow from their inputs."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Select, case, delete, distinct, func, select

from twin import times
from twin.spans import Spans, join_spans, merge_spans, pair_up
from twin.store import frozen
from twin.store.buildings import Site
from twin.store.database import Transaction
from twin.store.dialects import bulk, engines
from twin.store.extents import read_extents_in, read_time_extents
from twin.store.readings import read_extents
from twin.store.schema import camera_features, hourly_sums, predictions, readings, stale_marks, zones
from twin.store.series import list_series, placements_in_zones, spans_in_zones
from twin.times import HOUR, Period

# A scorer that hangs, or whose proxy does, loses its zones after this. One at work pauses for seconds.
_LONGEST_PAUSE_S = 300


class Marks(NamedTuple):
    """A mark is due once its start has come. A widened one is the range to score; others name the readings."""

    id: NDArray[np.int64]
    spans: Spans
    widened: NDArray[np.bool_]
    marked_at: NDArray[np.int64]

    def take(self, which: NDArray[np.bool_]) -> "Marks":
        return Marks(self.id[which], self.spans.take(which), self.widened[which], self.marked_at[which])


def mark_zones(
    transaction: Transaction, spans: Spans, *, widened: bool = False, since: int | None = None
) -> None:
    """`since` is when the work began to wait, for what is left of earlier marks."""
    bulk.insert_columns(
        transaction,
        stale_marks,
        {
            "zone_id": spans.owner,
            "start_time": spans.start,
            "end_time": spans.end,
            "widened": np.full(spans.size, widened),
            "marked_at": np.full(spans.size, since or times.now()),
        },
    )


def mark_series(transaction: Transaction, extents: Spans) -> None:
    """Readings of these series changed, from each start to each end."""
    if extents.size:
        mark_zones(transaction, merge_spans(spans_in_zones(transaction, extents)))


def mark_building(transaction: Transaction, site: Site) -> None:
    """All that it has read counts differently. Call this and the next two under the exclusive `lock_inputs`."""
    extents = read_extents(
        transaction, np.array(list(list_series(transaction, site).values()), dtype=np.int64)
    )
    # An hour early, so that no roll-up is left over when a new time zone moves the hours.
    mark_series(transaction, extents._replace(start=extents.start - HOUR))


def mark_sensors(transaction: Transaction, site: Site, since: Mapping[str, int]) -> None:
    """What each of these sensors has read from its instant on counts differently."""
    starts = {
        id_: since[key.sensor] for key, id_ in list_series(transaction, site).items() if key.sensor in since
    }
    extents = read_extents(transaction, np.array(list(starts), dtype=np.int64))
    start = np.maximum(
        extents.start, np.array([starts[id_] for id_ in extents.owner.tolist()], dtype=np.int64)
    )
    mark_series(transaction, Spans(extents.owner, start, np.maximum(extents.end, start)))


def mark_history(transaction: Transaction, zone_ids: Any, period: Period) -> None:
    """These zones' readings in the period count differently."""
    placed = placements_in_zones(transaction, zone_ids)
    extents = read_extents(transaction, np.unique(placed.series_id))
    extent, placement = pair_up(extents.owner, placed.series_id)
    start = np.maximum(extents.start[extent], period.start)
    spans = Spans(placed.zone_id[placement], start, np.clip(extents.end[extent], start, period.end))
    seen = read_time_extents(transaction, camera_features.c.zone_id, zone_ids, period)
    mark_zones(transaction, merge_spans(join_spans(spans.take(start < period.end), seen)))


def find_traces(transaction: Transaction, ranges: Spans, encoders: Collection[str]) -> Spans:
    """Where each kind of input or result begins and ends in the zones' ranges, by the position of the range."""
    placed = placements_in_zones(transaction, np.unique(ranges.owner))
    range_of, placement = pair_up(ranges.owner, placed.zone_id)
    of_series = ranges.take(range_of)._replace(owner=placed.series_id[placement])
    read = read_extents_in(transaction, readings.c.series_id, of_series)
    seen = camera_features.c
    return join_spans(
        read._replace(owner=range_of[read.owner]),
        *(read_extents_in(transaction, seen.zone_id, ranges, seen.encoder == name) for name in encoders),
        *(read_extents_in(transaction, table.c.zone_id, ranges) for table in (predictions, hourly_sums)),
    )


def due_marks(transaction: Transaction, now: int, *, limit: int) -> Marks:
    """The newest first, so that live data never waits behind a back-fill."""
    query = _MARKS.where(stale_marks.c.start_time <= now).order_by(stale_marks.c.end_time.desc())
    return _read(transaction, query.limit(limit))


def claim_marks(transaction: Transaction, wanted: Marks, now: int) -> Marks:
    """Lock the zones that no other scorer has, and give their marks that are due or wait for the clock.

    All of them, since marks that overlap once they are widened would otherwise be scored again and again.
    """
    engines.limit_pauses(transaction, _LONGEST_PAUSE_S)
    frozen.lock_history(transaction, shared=True)
    free = select(zones.c.id).where(bulk.among(transaction, zones.c.id, np.unique(wanted.spans.owner)))
    locked = transaction.scalars(free.with_for_update(key_share=True, skip_locked=True)).all()
    marks = _read(
        transaction,
        _MARKS.where(
            bulk.among(transaction, stale_marks.c.zone_id, locked),
            stale_marks.c.widened | (stale_marks.c.start_time <= now),
        ),
    )
    # The others are cut once they are widened, since a change to frozen readings can reach past them.
    start = np.where(marks.widened, frozen.without_frozen(transaction, marks.spans).start, marks.spans.start)
    return marks._replace(spans=marks.spans._replace(start=start))


def delete_marks(transaction: Transaction, ids: NDArray[np.int64]) -> None:
    transaction.execute(delete(stale_marks).where(bulk.among(transaction, stale_marks.c.id, ids)))


def count_stale_zones(transaction: Transaction, now: int, site: Site | None = None) -> int:
    query = select(func.count(distinct(stale_marks.c.zone_id))).where(stale_marks.c.start_time <= now)
    if site:
        query = query.join(zones).where(zones.c.building_id == site.id)
    return transaction.execute(query).scalar_one()


def read_stale_zones(transaction: Transaction, site: Site, *, before: int) -> set[int]:
    """Those with a mark that starts before an instant."""
    query = select(stale_marks.c.zone_id).join(zones).where(zones.c.building_id == site.id)
    return set(transaction.scalars(query.where(stale_marks.c.start_time < before).distinct()))


def measure_lag(transaction: Transaction, now: int, site: Site) -> int:
    """How long the oldest mark has been due, in microseconds."""
    marks = stale_marks.c
    due_since = case((marks.start_time > marks.marked_at, marks.start_time), else_=marks.marked_at)
    query = select(func.min(due_since)).join_from(stale_marks, zones).where(zones.c.building_id == site.id)
    return max(0, now - (transaction.scalar(query) or now))


def measure_backlog(transaction: Transaction, now: int) -> int:
    """Roughly how much zone time waits to be scored, in microseconds."""
    due = due_marks(transaction, now, limit=10_000).spans
    return int((np.minimum(due.end, now) - due.start).sum())


_MARKS = select(stale_marks)


def _read(transaction: Transaction, query: Select[Any]) -> Marks:
    rows = np.array(list(map(tuple, transaction.execute(query).all())), dtype=np.int64).reshape(-1, 6)
    id_, zone_id, start, end, widened, marked_at = rows.T
    return Marks(id_, Spans(zone_id, start, end), widened.astype(bool), marked_at)
