"""Copying a whole store to a file, back from one, or to another database."""

from pathlib import Path

from twin.errors import BadInput
from twin.progress import OnProgress
from twin.store.archive import open_archive, write_archive
from twin.store.contents import fill_store, read_contents
from twin.store.database import Database


def back_up(database: Database, path: Path, on_progress: OnProgress) -> int:
    """From one snapshot, while others write. Like the next two, it gives the number of rows."""
    with database.read() as transaction:
        contents = read_contents(transaction)
        if not any(contents.rows.values()):
            raise BadInput(
                f"The store at {database.location} is empty; check ROOMTONE_HOME and ROOMTONE_DATABASE_URL."
            )
        write_archive(path, contents, on_progress)
    return sum(contents.rows.values())


def restore(database: Database, path: Path, on_progress: OnProgress) -> int:
    with open_archive(path) as contents:
        fill_store(database, contents, on_progress)
    return sum(contents.rows.values())


def move(database: Database, url: str, on_progress: OnProgress) -> int:
    """The old store is left as it is."""
    if not url.startswith(("postgresql://", "postgres://")):
        raise BadInput("That is not a PostgreSQL address; write it like postgresql://user@host/database.")
    with Database(url) as target, database.read() as transaction:
        contents = read_contents(transaction)
        fill_store(target, contents, on_progress)
    return sum(contents.rows.values())
