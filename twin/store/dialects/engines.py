"""Connections, transactions, locks and hypertables on each database."""

import socket
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine
from sqlalchemy.exc import ProgrammingError

_SQLITE_WAIT_S = 600
# A link is given up after 30 s of silence. The other machine's kernel answers, so a slow query is no silence.
_NETWORK_LIMITS = {
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "4",
    "tcp_user_timeout": "30000",
}


def create_engine(url: URL) -> Engine:
    return _sqlite_engine(url) if url.get_backend_name() == "sqlite" else _postgres_engine(url)


def _postgres_engine(url: URL) -> Engine:
    limits = _NETWORK_LIMITS | {name: str(url.query[name]) for name in _NETWORK_LIMITS if name in url.query}
    engine = sql.create_engine(
        url.set(drivername="postgresql+psycopg").update_query_dict(limits),
        pool_pre_ping=True,
        # Opened as needed, and then kept: a new session costs the server more than most requests do.
        pool_size=20,
        max_overflow=0,
        pool_use_lifo=True,
        # A generic plan cannot leave out chunks, so nothing is prepared.
        connect_args={"prepare_threshold": None},
    )
    settings = {
        "jit": "off",  # It compiles for longer than any of these queries run.
        "TimeZone": "UTC",
        # The server gives up on a silent link as soon as we do, and so frees the session's locks.
        "tcp_user_timeout": limits["tcp_user_timeout"],
        **{f"tcp_{name}": value for name, value in limits.items() if name.startswith("keepalives")},
    }

    @sql.event.listens_for(engine, "connect")
    def set_up(connection: Any, _: object) -> None:
        query = "SELECT set_config(name, value, false) FROM unnest(%s::text[], %s::text[]) AS s (name, value)"
        connection.execute(query, [list(settings), list(settings.values())])
        connection.commit()

    return engine


def _sqlite_engine(url: URL) -> Engine:
    path = Path(str(url.database))
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    if not path.exists():
        path.touch(mode=0o600)
    engine = sql.create_engine(
        url, max_overflow=-1, connect_args={"timeout": _SQLITE_WAIT_S, "isolation_level": None}
    )

    @sql.event.listens_for(engine, "connect")
    def set_up(connection: Any, _: object) -> None:
        for pragma in ("foreign_keys = ON", "cache_size = -65536", "journal_size_limit = 67108864"):
            connection.execute(f"PRAGMA {pragma}")

    with engine.connect() as connection:
        if connection.exec_driver_sql("PRAGMA journal_mode").scalar() != "wal":
            # The switch fails rather than waits for another process that is making it.
            with _turnstile(engine):
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    return engine


def _turnstile(engine: Engine) -> FileLock:
    return FileLock(f"{engine.url.database}-queue")


@contextmanager
def transaction(engine: Engine, *, writes: bool) -> Iterator[Connection]:
    """Readers see one snapshot. Writers see each other's commits, and on SQLite take turns."""
    with engine.connect() as connection:
        if engine.name != "sqlite":
            if not writes:
                connection.execution_options(isolation_level="REPEATABLE READ")
            connection.begin()  # Or a block that only copies through the driver would not be committed.
        elif writes:
            # SQLite keeps no queue, so without one a busy scorer would starve every other writer.
            with _turnstile(engine):
                connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.exec_driver_sql("BEGIN")
        yield connection
        connection.commit()


def lock(connection: Connection, name: str, *, shared: bool = False) -> None:
    """Hold a named lock until the transaction ends. SQLite's one writer needs none."""
    if connection.dialect.name != "sqlite":
        take = sql.func.pg_advisory_xact_lock_shared if shared else sql.func.pg_advisory_xact_lock
        connection.execute(sql.select(take(sql.literal(zlib.crc32(name.encode()), sql.BigInteger))))


def limit_pauses(connection: Connection, seconds: float) -> None:
    """The server ends this transaction, and frees its locks, if it waits so long for the next statement."""
    if connection.dialect.name != "sqlite":
        connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = {seconds * 1000:.0f}")


def allow_long_sends(connection: Connection) -> None:
    """A server that waits for a lock stops reading our rows, which Linux would take for silence too."""
    driver: Any = connection.connection.driver_connection
    if connection.dialect.name != "sqlite" and hasattr(socket, "TCP_USER_TIMEOUT"):
        with socket.socket(fileno=socket.dup(driver.fileno())) as link:
            if link.family != socket.AF_UNIX:
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 0)
        connection.connection.invalidate(soft=True)  # So that no other transaction inherits this.


@contextmanager
def sole_duty(engine: Engine, name: str) -> Iterator[bool]:
    """Whether this process is the one that does a long job. The duty ends with the block, or the process."""
    key = zlib.crc32(name.encode())
    if engine.name == "sqlite":
        with ExitStack() as held:
            with suppress(Timeout):
                file = FileLock(f"{engine.url.database}-{key:08x}", blocking=False)
                held.enter_context(file)
            yield file.is_locked
        return
    with engine.connect() as connection:
        try:
            won = connection.scalar(
                sql.select(sql.func.pg_try_advisory_lock(sql.literal(key, sql.BigInteger)))
            )
            connection.commit()
            yield bool(won)
        finally:
            connection.invalidate()  # Closing the connection is what frees the lock.


def create_hypertables(connection: Connection, tables: Sequence[str]) -> None:
    """Partition tables by time, where the server has TimescaleDB and lets this user use it."""
    if connection.dialect.name == "sqlite":
        return
    if connection.scalar(sql.text("SELECT current_setting('timescaledb.disable_load', true)")) == "off":
        with suppress(ProgrammingError), connection.begin_nested():
            connection.exec_driver_sql("CREATE EXTENSION IF NOT EXISTS timescaledb")
    if flavour(connection) == "TimescaleDB":
        for table in tables:
            connection.exec_driver_sql(
                f"SELECT create_hypertable('{table}', 'time', create_default_indexes => false)"
            )


def flavour(connection: Connection) -> str:
    if connection.dialect.name == "sqlite":
        return "SQLite"
    installed = connection.scalar(sql.text("SELECT 1 FROM pg_extension WHERE extname = 'timescaledb'"))
    return "TimescaleDB" if installed else "PostgreSQL"
