"""Arrays in and out of each database by its fastest way."""

import struct
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import numpy as np
import sqlalchemy as sql
from numpy.typing import NDArray
from sqlalchemy import Connection, Select, Table

from twin.store.schema import Instant

Columns = dict[str, NDArray[Any]]

_POSTGRES_EPOCH = 946_684_800_000_000
# Column type, PostgreSQL's function that sends it, and its layout on the wire. Subclasses come first.
_WIRE = (
    (Instant, "timestamptz_send", ">i8"),
    (sql.SmallInteger, "int2send", ">i2"),
    (sql.BigInteger, "int8send", ">i8"),
    (sql.Integer, "int4send", ">i4"),
    (sql.REAL, "float4send", ">f4"),
    (sql.Float, "float8send", ">f8"),
    (sql.Boolean, "boolsend", "?"),
)


class _Untyped(sql.types.UserDefinedType[str]):
    cache_ok = True


def among(connection: Connection, column: sql.ColumnElement[int], ids: Any) -> sql.ColumnElement[bool]:
    """`column IN ids` as one parameter, since both databases limit how many a statement has."""
    listed = ",".join(map(str, np.asarray(ids, dtype=np.int64).tolist()))
    if connection.dialect.name == "sqlite":
        return column.in_(sql.select(sql.func.json_each(f"[{listed}]").table_valued("value").c.value))
    return column == sql.any_(_array(listed))


def within(
    connection: Connection, time: sql.ColumnElement[int], start: Any, end: Any
) -> sql.ColumnElement[bool]:
    """Constant bounds around all these ranges, with which TimescaleDB plans for their chunks alone.

    Without them it tests every chunk for every range. SQLite would scan from them, so it is given none.
    """
    if connection.dialect.name == "sqlite" or not np.size(start):
        return sql.true()
    return (time >= max(int(np.min(start)), 0)) & (time < int(np.max(end)))


def roughly_among(column: sql.ColumnElement[str], names: Sequence[str]) -> sql.ColumnElement[bool]:
    """At least the rows with these names. A long list costs more to send than a small table to read."""
    return column.in_(names) if len(names) <= 500 else sql.true()


def select_integers(connection: Connection, query: Select[Any]) -> NDArray[np.int64]:
    """A query's columns of integers, never null, as one array each. One text is far faster to fetch than rows."""
    texts = [sql.cast(column, sql.Text) for column in query.subquery().c]
    row = reduce(lambda left, right: left + "," + right, texts)  # type: ignore[arg-type, return-value]
    listed = connection.scalar(sql.select(sql.func.aggregate_strings(row, ",")))
    return np.fromstring(listed or "", dtype=np.int64, sep=",").reshape(-1, len(texts)).T


def insert_columns(connection: Connection, table: Table, columns: Columns) -> None:
    """Bulk insert. A column of fixed-size void items is binary data."""
    count = len(next(iter(columns.values())))
    if not count:
        return
    target = f"{table.name} ({', '.join(columns)})"
    driver: Any = connection.connection.driver_connection
    if connection.dialect.name == "sqlite":
        rows = zip(*(column.tolist() for column in columns.values()), strict=True)
        driver.executemany(f"INSERT INTO {target} VALUES ({', '.join('?' * len(columns))})", rows)
        return
    layout: list[tuple[str, Any]] = [("field count", ">i2")]
    for name, column in columns.items():
        kind = column.dtype if column.dtype.kind == "V" else _wire(table.c[name])[1]
        layout += [(f"{name} size", ">i4"), (name, kind)]
    records = np.empty(count, layout)
    records["field count"] = len(columns)
    for name, column in columns.items():
        records[f"{name} size"] = records.dtype[name].itemsize
        records[name] = column - _POSTGRES_EPOCH if isinstance(table.c[name].type, Instant) else column
    with driver.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN (FORMAT binary)") as copy:
        copy.write(b"PGCOPY\n\xff\r\n\0" + struct.pack(">ii", 0, 0))
        copy.write(records.tobytes())
        copy.write(struct.pack(">h", -1))


def upsert(
    connection: Connection,
    table: Table,
    rows: Sequence[Mapping[str, Any]],
    *,
    replace: Sequence[str] = (),
    add: Sequence[str] = (),
) -> None:
    """Insert rows. Where one is there already, replace some of its columns and add to others."""
    if not rows:
        return
    query: Any = import_module(f"sqlalchemy.dialects.{connection.dialect.name}").insert(table)
    changes = {name: query.excluded[name] for name in replace} | {
        name: table.c[name] + query.excluded[name] for name in add
    }
    key = list(table.primary_key)
    query = (
        query.on_conflict_do_update(index_elements=key, set_=changes)
        if changes
        else query.on_conflict_do_nothing()
    )
    connection.execute(query, rows)


def update_columns(connection: Connection, table: Table, *, keys: Columns, values: Columns) -> None:
    """Bulk update of a table keyed by `time` and an id."""
    if not len(keys["time"]):
        return
    changes = Table(
        f"{table.name}_changes",
        sql.MetaData(),
        *(sql.Column(name, table.c[name].type) for name in keys | values),
        prefixes=["TEMPORARY"],
    )
    changes.create(connection)
    insert_columns(connection, changes, keys | values)
    # The bounds let a hypertable leave out every other chunk.
    bounds = (table.c[name].between(int(key.min()), int(key.max())) for name, key in keys.items())
    connection.exec_driver_sql(f"ANALYZE {changes.name}")
    connection.execute(
        sql.update(table)
        .where(*(table.c[name] == changes.c[name] for name in keys), *bounds)
        .values({name: changes.c[name] for name in values})
    )
    changes.drop(connection)


def select_for_each(
    connection: Connection, build: Callable[[Any], Select[Any]], parameters: Mapping[str, NDArray[np.int64]]
) -> Columns:
    """Run a query of numbers once per row of parameters, in one round trip, and give its columns as arrays.

    `build` gets the parameters as attributes: `id` is an integer and the others are instants.
    The extra column `each` says which row of parameters a result belongs to. Results are sorted by it
    and by their `time`, which every query must select.
    """
    if connection.dialect.name == "sqlite":
        query = build(SimpleNamespace(**{name: sql.bindparam(name, 0) for name in parameters}))
        compiled: Any = query.compile(connection)
        count = len(parameters["id"])
        values = [
            parameters[name].tolist() if name in parameters else [compiled.params[name]] * count
            for name in compiled.positiontup
        ]
        driver: Any = connection.connection.driver_connection
        layout = [(column.name, _native(column)) for column in query.selected_columns]
        rows, sizes = [], []
        for row_of_values in zip(*values, strict=True):
            found = driver.execute(compiled.string, row_of_values).fetchall()
            rows += found
            sizes.append(len(found))
        records = np.array(rows, layout)
        return {"each": np.repeat(np.arange(count), sizes)} | {name: records[name] for name, _ in layout}

    arrays = (_array(",".join(map(str, column.tolist()))) for column in parameters.values())
    given = sql.func.unnest(*arrays).table_valued(*parameters, with_ordinality="each").render_derived("given")
    instant = "(timestamptz 'epoch' + given.{} * interval '1 microsecond')"
    query = build(
        SimpleNamespace(
            **{name: sql.literal_column(instant.format(name)) for name in parameters if name != "id"},
            id=sql.literal_column("given.id::int4"),
        )
    )
    query = query.add_columns(sql.literal_column("given.each - 1", sql.BigInteger).label("each"))
    # OFFSET keeps the planner from trading the index look-ups for a scan of the whole table.
    joined = given.join(query.offset(0).lateral("found"), sql.true())
    return _fetch_found(connection, joined, query, sort_by=("each", "time"))


def select_columns(connection: Connection, query: Select[Any]) -> Columns:
    """A query of numbers, never null, as an array for each column. Each must have the type that it claims."""
    if connection.dialect.name == "sqlite":
        layout = [(column.name, _native(column)) for column in query.selected_columns]
        records = np.array(list(map(tuple, connection.execute(query))), layout)
        return {name: records[name] for name, _ in layout}
    return _fetch_found(connection, query.subquery("found"), query)


def _fetch_found(
    connection: Connection, rows: sql.FromClause, query: Select[Any], sort_by: Sequence[str] = ()
) -> Columns:
    """`rows` has the query under the name "found"."""
    columns = query.selected_columns
    # One blob for all rows is many times faster to fetch than a Python object per value.
    row = " || ".join(f'{_wire(column)[0]}(found."{column.name}")' for column in columns)
    blob = connection.scalar(sql.select(sql.literal_column(f"string_agg({row}, '')")).select_from(rows))
    records = np.frombuffer(blob or b"", [(column.name, _wire(column)[1]) for column in columns])
    if sort_by:
        records = records[np.lexsort([records[name] for name in reversed(sort_by)])]
    found = {column.name: records[column.name].astype(_native(column)) for column in columns}
    for column in columns:
        if isinstance(column.type, Instant):
            found[column.name] += _POSTGRES_EPOCH
    return found


def _array(listed: str) -> sql.ColumnElement[Any]:
    # An untyped parameter becomes a constant. One sent as text would be parsed again for every row.
    return sql.cast(sql.literal(f"{{{listed}}}", _Untyped()), sql.ARRAY(sql.BigInteger))


def _wire(column: sql.ColumnElement[Any]) -> tuple[str, str]:
    return next((name, layout) for kind, name, layout in _WIRE if isinstance(column.type, kind))


def _native(column: sql.ColumnElement[Any]) -> type:
    return np.float64 if isinstance(column.type, sql.Float) else np.int64
