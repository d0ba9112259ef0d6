"""A pool of processes on this machine."""

import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from typing import Any

from twin.machine import usable_cores
from twin.pools.parcels import edition, pack, run_packed
from twin.pools.pool import Pool, Result
from twin.store.database import Database
from twin.store.identity import identify_store, url_with_password

# Each takes one of the 100 connections that PostgreSQL allows by default.
_MOST = 32


def count_cores() -> int:
    return min(_MOST, usable_cores())


class Processes(Pool):
    """Each starts when a task first needs it, and ends with this process at the latest."""

    def __init__(self, database: Database, size: int) -> None:
        self.size, self._store = size, identify_store(database)
        self._pool = ProcessPoolExecutor(size, get_context("spawn"), _begin, (url_with_password(database),))

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        return self._pool.submit(
            run_packed, edition(), pack(fn, self._store), pack((args, kwargs), self._store)
        )

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        self._pool.shutdown(wait, cancel_futures=cancel_futures)


def _begin(url: str) -> None:
    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    os.environ["ROOMTONE_DATABASE_URL"] = url
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to answer.
    threading.Thread(target=end_with_parent, daemon=True).start()
