"""All that a store holds, as Arrow batches that are the same on every database."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import pyarrow as pa
import sqlalchemy as sql

from twin.errors import BadInput, Conflict
from twin.progress import OnProgress
from twin.store.database import REVISIONS, Database, Transaction, migrate
from twin.store.dialects import whole_tables
from twin.store.schema import Instant, metadata

_ROWS_AT_ONCE = 20_000
# Subclasses come first.
_ARROW_TYPES = (
    (Instant, pa.timestamp("us", "UTC")),
    (sql.Boolean, pa.bool_()),
    (sql.Integer, pa.int64()),
    (sql.Float, pa.float64()),
    (sql.Date, pa.date32()),
    (sql.Text, pa.string()),
    (sql.LargeBinary, pa.binary()),
)


class Contents(NamedTuple):
    revision: str
    """Of the schema that the tables have."""
    rows: Mapping[str, int]
    """By table."""
    read: Callable[[str], pa.RecordBatchReader]


def read_contents(transaction: Transaction) -> Contents:
    """Call it first in a reading transaction, which must stay open while the tables are read."""
    # A dropped chunk would vanish even from a snapshot.
    whole_tables.hold_tables(transaction, metadata.sorted_tables, alone=False)
    rows = {table.name: _count(transaction, table) for table in metadata.sorted_tables}
    return Contents(REVISIONS[-1], rows, lambda name: _read_table(transaction, metadata.tables[name]))


def fill_store(database: Database, contents: Contents, on_progress: OnProgress) -> None:
    """In one transaction. Older contents go into the schema of their time, which is then migrated."""
    if contents.revision not in REVISIONS:
        raise Conflict("This back-up was written by a newer Roomtone; upgrade to restore it.")
    with database.write() as transaction:
        if not _is_empty(transaction):
            raise Conflict(
                f"The store at {database.location} is not empty; use a new database or a new ROOMTONE_HOME."
            )
        if contents.revision != REVISIONS[-1]:
            _drop_schema(transaction)
            migrate(transaction, contents.revision)
        found = sql.MetaData()
        found.reflect(transaction, only=lambda name, _: name in metadata.tables or name in contents.rows)
        if found.tables.keys() != contents.rows.keys():
            raise BadInput("This back-up does not have the tables of its version; use another.")
        done = 0
        for table in found.sorted_tables:
            for batch in (batches := contents.read(table.name)):
                for field in batches.schema:
                    if pa.types.is_timestamp(field.type):
                        table.c[field.name].type = Instant()
                whole_tables.insert_batch(transaction, table, batch)
                done += batch.num_rows
                on_progress(done / max(done, sum(contents.rows.values())))
            if _count(transaction, table) != contents.rows[table.name]:
                raise BadInput(f"This back-up lacks rows of {table.name}; use another.")
            whole_tables.finish_filling(transaction, table)
        migrate(transaction, "head")


def _count(transaction: Transaction, table: sql.Table) -> int:
    return transaction.execute(sql.select(sql.func.count()).select_from(table)).scalar_one()


def _is_empty(transaction: Transaction) -> bool:
    """The first look locks nothing, so that a mistaken restore does not hold up a store in use."""

    def has_rows() -> bool:
        return any(
            transaction.scalar(sql.select(table.select().exists())) for table in metadata.sorted_tables
        )

    if has_rows():
        return False
    whole_tables.hold_tables(transaction, metadata.sorted_tables, alone=True)
    return not has_rows()


def _read_table(transaction: Transaction, table: sql.Table) -> pa.RecordBatchReader:
    schema = pa.schema(
        (column.name, next(arrow for kind, arrow in _ARROW_TYPES if isinstance(column.type, kind)))
        for column in table.c
    )
    # PostgreSQL prints a real in as few digits as it can, which are not its exact value as a double.
    columns = (sql.cast(each, sql.Double) if isinstance(each.type, sql.REAL) else each for each in table.c)
    # Outside the time series, one value may be a whole IFC file.
    has_files = "time" not in table.c and table.name != "changes" and pa.binary() in schema.types
    query = sql.select(*columns).execution_options(yield_per=1 if has_files else _ROWS_AT_ONCE)

    def batches() -> Iterator[pa.RecordBatch]:
        with transaction.execute(query) as result:
            for rows in result.partitions():
                yield pa.record_batch(list(zip(*rows, strict=True)), schema=schema)

    return pa.RecordBatchReader.from_batches(schema, batches())


def _drop_schema(transaction: Transaction) -> None:
    views = [name for name in sql.inspect(transaction).get_view_names() if name.startswith("roomtone_")]
    # The other views are built on that of zones.
    for name in sorted(views, key=lambda name: name == "roomtone_zones"):
        transaction.execute(sql.DDL(f"DROP VIEW {transaction.dialect.identifier_preparer.quote(name)}"))
    metadata.drop_all(transaction)
    transaction.exec_driver_sql("DROP TABLE roomtone_version")
