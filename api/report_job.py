"""The scheduled nightly reports."""

import logging
import sys
from collections.abc import Iterator

from api.children import become_child, run_sole_child
from api.operations.reports.nights import find_owed, write_night
from twin import times
from twin.settings import Settings, read_settings
from twin.store.database import Database

CHECK_EVERY_S = 15

_log = logging.getLogger("roomtone")


def report_in_background(database: Database, settings: Settings) -> Iterator[None]:
    if find_owed(database, times.now()):
        # The duty only spares the others the work. The store is what keeps a night to one report.
        yield from run_sole_child(database, "nightly reports", __name__, settings)


def write_owed(database: Database, now: int) -> bool:
    """False if any failed, which holds up no other."""
    succeeded = True
    for site, day in find_owed(database, now):
        try:
            write_night(database, site, day)
        except Exception:
            _log.exception("The report of %r for %s failed.", site.name, day)
            succeeded = False
    return succeeded


if __name__ == "__main__":
    become_child()
    with Database(read_settings().store_url) as _database:
        sys.exit(not write_owed(_database, times.now()))
