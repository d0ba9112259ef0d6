"""Empty databases of each supported kind, for tests and benchmarks. `.ci/databases` starts the servers."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest

from twin.store.database import Database

SERVER_VARIABLES = {"postgres": "ROOMTONE_TEST_POSTGRES_URL", "timescale": "ROOMTONE_TEST_TIMESCALE_URL"}
DATABASE_KINDS = ("sqlite", *SERVER_VARIABLES)


@contextmanager
def fresh_database(kind: str, tmp_dir: Path) -> Iterator[str]:
    """The URL of an empty database that is gone afterwards. Skips the test where that server is not set."""
    if kind == "sqlite":
        path = tmp_dir / "roomtone.db"
        try:
            yield f"sqlite:///{path}"
        finally:
            for suffix in ("", "-wal", "-shm"):
                Path(f"{path}{suffix}").unlink(missing_ok=True)
        return

    server_url = os.environ.get(SERVER_VARIABLES[kind])
    if not server_url:
        pytest.skip(f"{SERVER_VARIABLES[kind]} is not set; `.ci/databases start` prints it")
    name = f"roomtone_test_{uuid.uuid4().hex}"
    # Unlike template1, template0 never has an extension or a background worker connected.
    _execute(server_url, f"CREATE DATABASE {name} TEMPLATE template0")
    try:
        yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
    finally:
        _execute(server_url, f"DROP DATABASE {name} WITH (FORCE)")


def count_waiting_for_locks(database: Database) -> int:
    with database.read() as transaction:
        return transaction.exec_driver_sql(
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
            "AND backend_type = 'client backend' AND wait_event_type = 'Lock'"
        ).scalar_one()


def _execute(url: str, statement: str) -> None:
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(statement)
