"""How long each kind of data is kept, and the deleting of what is older."""

from collections.abc import Collection, Mapping
from typing import Literal

import sqlalchemy as sql
from sqlalchemy import ColumnElement, Table, delete, exists, func, select

from twin.store import frozen, predictions, schema
from twin.store.database import Transaction
from twin.store.dialects import bulk, whole_tables
from twin.store.extents import read_time_extents
from twin.store.series import spans_in_zones
from twin.times import DAY, HOUR, WEEK, Period

Kind = Literal["readings", "camera", "minutes", "hours", "changes", "jobs", "messages", "analyses"]

# Each time series' owner, and how long after a row scoring may still need it. A stuck sensor shows
# after a day; a model remembers half an hour; an hour is summed again from all its minutes.
SERIES: Mapping[Kind, tuple[sql.Column[int], int]] = {
    "readings": (schema.readings.c.series_id, 2 * DAY),
    "camera": (schema.camera_features.c.zone_id, HOUR),
    "minutes": (schema.predictions.c.zone_id, HOUR),
    "hours": (schema.hourly_sums.c.zone_id, HOUR),
}


def read_policy(transaction: Transaction) -> dict[Kind, int]:
    return dict(transaction.execute(select(schema.retention.c.kind, schema.retention.c.days)).all())


def save_policy(transaction: Transaction, days: Mapping[Kind, int]) -> None:
    transaction.execute(delete(schema.retention))
    rows = [{"kind": kind, "days": count} for kind, count in days.items()]
    bulk.upsert(transaction, schema.retention, rows, replace=["days"])


def count_old(transaction: Transaction, kind: Kind, before: int, in_use: Collection[str] = ()) -> int:
    """`in_use` are the fingerprints of the analyses that some geometry needs."""
    table, is_old = _old_rows(kind, before, in_use)
    return transaction.execute(select(func.count()).select_from(table).where(is_old)).scalar_one()


def purge_records(transaction: Transaction, kind: Kind, before: int, in_use: Collection[str] = ()) -> None:
    table, is_old = _old_rows(kind, before, in_use)
    transaction.execute(delete(table).where(is_old))


def purge_oldest(transaction: Transaction, kind: Kind, before: int) -> bool:
    """Delete a time series' oldest day, or chunk, and freeze what rests on it. False when none is left."""
    owner, needed_for = SERIES[kind]
    table = owner.table
    frozen.lock_history(transaction, shared=False)
    # History that was loaded a moment ago is scored before it goes.
    if (waiting := transaction.scalar(select(func.min(schema.stale_marks.c.start_time)))) is not None:
        before = min(before, waiting - needed_for)
    if kind == "readings":
        transaction.execute(delete(schema.shadowed_readings).where(schema.shadowed_readings.c.last < before))
    ids = transaction.scalars(select((schema.series if kind == "readings" else schema.zones).c.id)).all()
    old = read_time_extents(transaction, owner, ids, Period(end=before))
    if not old.size:
        return False
    is_chunked = whole_tables.is_hypertable(transaction, table)
    step = WEEK if is_chunked else DAY
    before = min(before, (int(old.start.min()) // step + 1) * step)
    old = read_time_extents(transaction, owner, old.owner, Period(end=before))
    reach = old._replace(end=old.end + needed_for)
    frozen.freeze(transaction, spans_in_zones(transaction, reach) if kind == "readings" else reach)
    if is_chunked:
        whole_tables.drop_chunks(transaction, table, before)
    transaction.execute(delete(table).where(bulk.among(transaction, owner, old.owner), table.c.time < before))
    if kind == "hours":
        predictions.sum_days_again(transaction, old._replace(end=old.end + 1))
    return True


def _old_rows(kind: Kind, before: int, in_use: Collection[str]) -> tuple[Table, ColumnElement[bool]]:
    """The newest change, job and message always stay, so that no number is given out twice."""
    if kind in SERIES:
        table = SERIES[kind][0].table
        return table, table.c.time < before
    if kind == "analyses":
        table = schema.analyses
        return table, (table.c.created_at < before) & table.c.fingerprint.not_in(in_use)
    if kind == "changes":
        table, other = schema.changes, schema.changes.alias()
        later = exists().where(other.c.building_id == table.c.building_id, other.c.number > table.c.number)
        return table, (table.c.created_at < before) & later
    table = schema.jobs if kind == "jobs" else schema.outbox
    newest = select(func.max(table.alias().c.id)).scalar_subquery()
    return table, (table.c.ended_at < before) & (table.c.id < newest)
