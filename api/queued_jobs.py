"""Working through the queue of long runs."""

import logging
import threading
from collections.abc import Iterator
from contextlib import suppress

from api.children import become_child, run_child
from twin.errors import RoomtoneError, Unavailable
from twin.settings import Settings, read_settings
from twin.store import jobs
from twin.store.database import Database
from twin.store.jobs import Claim

_RENEW_EVERY_S = 0.5
_log = logging.getLogger("roomtone")


class _Withdrawn(Exception):
    """The job was cancelled, or has gone to another worker."""


def run_jobs_in_background(database: Database, settings: Settings) -> Iterator[None]:
    with database.read() as transaction:
        is_any = jobs.any_free(transaction)
    if is_any:
        yield from run_child(__name__, settings)


def run_free_jobs(database: Database) -> None:
    while True:
        with database.write() as transaction:
            claim = jobs.claim_job(transaction)
        if claim is None:
            return
        _run(database, claim)


class _Lease(threading.Thread):
    """Keeps a job from other workers while it runs, publishes its progress, and learns of its cancellation."""

    def __init__(self, database: Database, claim: Claim) -> None:
        super().__init__(daemon=True)
        self._database, self._claim = database, claim
        self._progress, self._is_held = 0.0, True
        self.ended = threading.Event()

    def run(self) -> None:
        while self._is_held and not self.ended.wait(_RENEW_EVERY_S):
            with suppress(Unavailable), self._database.write() as transaction:
                self._is_held = jobs.renew(transaction, self._claim, self._progress)

    def report(self, progress: float) -> None:
        if not self._is_held:
            raise _Withdrawn
        self._progress = float(progress)


def _run(database: Database, claim: Claim) -> None:
    lease = _Lease(database, claim)
    lease.start()
    try:
        from api.operations.job_kinds import run_job

        result, report = run_job(database, claim, lease.report)
        with database.write() as transaction:
            jobs.finish(transaction, claim, result, report)
    except _Withdrawn:
        pass
    except (SystemExit, Unavailable):
        with suppress(Unavailable), database.write() as transaction:
            jobs.hand_back(transaction, claim)
        raise
    except Exception as error:
        if isinstance(error, RoomtoneError):
            reason = str(error)
        else:
            _log.exception("Job %d failed.", claim.id)
            reason = "Roomtone failed; the worker's log has the cause."
        with database.write() as transaction:
            jobs.fail(transaction, claim, reason)
    finally:
        lease.ended.set()


if __name__ == "__main__":
    become_child()
    # The scheduler tells of an outage, and the job is taken up again after it.
    with suppress(Unavailable), Database(read_settings().store_url) as _database:
        run_free_jobs(_database)
