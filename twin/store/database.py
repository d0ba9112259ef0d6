"""Opening the store, and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Self

import sqlalchemy as sql
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeout

import migrations
from twin.errors import BadInput, Conflict, Unavailable
from twin.store.dialects import engines

Transaction = sql.Connection

_MIGRATIONS = Path(migrations.__file__).parent
# Read from the file names, since importing Alembic would slow every command.
REVISIONS = sorted(path.name[:4] for path in (_MIGRATIONS / "versions").glob("[0-9]*.py"))


class Database:
    """A store at its newest schema. Opening one creates or migrates it."""

    def __init__(self, url: str) -> None:
        self._url = _parse_url(url)
        with self._explained():
            try:
                self.engine = engines.create_engine(self._url)
            except OSError as error:
                raise Unavailable(
                    f"Cannot create {self.location} ({error.strerror}); set ROOMTONE_HOME to a writable folder."
                ) from error
        with self.read() as transaction:
            version = self._version(transaction)
        if version != REVISIONS[-1]:
            with self.write() as transaction:
                migrate(transaction, "head")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()

    @property
    def location(self) -> str:
        """Where the store is, with no password."""
        if self._url.get_backend_name() == "sqlite":
            return str(self._url.database)
        return self._url.set(query={}).render_as_string(hide_password=True)

    def flavour(self) -> str:
        with self.read() as transaction:
            return engines.flavour(transaction)

    def read(self) -> AbstractContextManager[Transaction]:
        return self._transaction(writes=False)

    def write(self) -> AbstractContextManager[Transaction]:
        """Commits on leaving, unless the block raised or rolled back."""
        return self._transaction(writes=True)

    @contextmanager
    def sole_duty(self, name: str) -> Iterator[bool]:
        """True in only one of the processes that share the store, until it leaves the block or dies."""
        with self._explained(), engines.sole_duty(self.engine, f"roomtone {name}") as won:
            yield won

    @contextmanager
    def _transaction(self, *, writes: bool) -> Iterator[Transaction]:
        with self._explained(), engines.transaction(self.engine, writes=writes) as transaction:
            yield transaction

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except PoolTimeout as error:
            raise Unavailable("Every database connection is busy; try again shortly.") from error
        except Exception as error:
            # Bulk calls go straight to the driver, so its errors arrive both wrapped and bare.
            cause = error.orig if isinstance(error, DBAPIError) else error
            if _is_out_of_space(cause):
                raise Unavailable(
                    f"The database at {self.location} cannot write to its disk; free some space and try again."
                ) from error
            if not _is_outage(cause):
                raise
            reason = str(cause).partition("\n")[0].rstrip(".")
            raise Unavailable(
                f"The database at {self.location} cannot be used ({reason}); check it and try again."
            ) from error

    def _version(self, transaction: Transaction) -> str | None:
        if not sql.inspect(transaction).has_table("roomtone_version"):
            return None
        version = transaction.scalar(sql.text("SELECT version_num FROM roomtone_version"))
        if version not in (None, *REVISIONS):
            raise Conflict(
                f"The store at {self.location} was written by a newer Roomtone; upgrade to open it."
            )
        return version


def _is_out_of_space(error: BaseException | None) -> bool:
    # PostgreSQL has a code for a full disk, but calls a quota or a limit on file size an internal error.
    state, source = (
        getattr(error, "sqlstate", None),
        getattr(getattr(error, "diag", None), "source_function", ""),
    )
    return state == "53100" or (state == "XX000" and source in ("mdextend", "mdzeroextend"))


def _is_outage(error: BaseException | None) -> bool:
    return (
        any(kind.__name__ == "OperationalError" for kind in type(error).__mro__)
        or type(error) is sqlite3.DatabaseError
        # No privilege; read-only; paused too long in a transaction.
        or getattr(error, "sqlstate", None) in ("42501", "25006", "25P03")
    )


def migrate(transaction: Transaction, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    engines.lock(transaction, "roomtone migrations")
    config = Config(attributes={"connection": transaction})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


def _parse_url(text: str) -> sql.URL:
    try:
        url = sql.make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url and url.get_backend_name() in ("postgres", "postgresql"):
        return url
    if url and url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        # A path is not percent-encoded, and may hold a "?".
        return sql.URL.create("sqlite", database=text.removeprefix("sqlite:///"))
    raise BadInput(
        "ROOMTONE_DATABASE_URL is not usable; write it like postgresql://user:password@host/database."
    )
