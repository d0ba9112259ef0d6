"""Scoring in many processes. Marks are claimed in the store, so every task is just "score what is due"."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from functools import partial

from inference.scoring.scorer import score_stale
from twin import times
from twin.pools.cluster import find_cluster
from twin.pools.cores import Processes, count_cores
from twin.pools.parcels import ClusterFault
from twin.pools.pool import Pool
from twin.settings import read_settings
from twin.store import stale
from twin.store.database import Database
from twin.store.identity import identify_store

Clock = Callable[[], int]

_TASK_S = 1.0
# Starting processes takes a second or two, so a back-fill first shows that it has longer than that to go.
_ALONE_S, _WORTH_SPREADING_S = 1.0, 5.0
_LIVE_PATIENCE_S, _RETRY_CLUSTER_S = 10, 30

_log = logging.getLogger("roomtone")


def back_fill(database: Database, now: int) -> Iterator[int]:
    """Score all that is due at an instant, giving the minutes written step by step."""
    clock = partial(int, now)
    if cluster := find_cluster(database, "scoring"):
        with cluster:
            yield from _score_on(cluster, database, clock)
        return
    steps = score_stale(database, clock)
    if count_cores() > 1 and identify_store(database):
        began, backlog = time.monotonic(), _backlog(database, now)
        for minutes in steps:
            yield minutes
            if (spent := time.monotonic() - began) >= _ALONE_S:
                left = _backlog(database, now)
                if spent * left > _WORTH_SPREADING_S * (backlog - left):
                    # What a process that died had claimed is free again, and is scored below.
                    with suppress(BrokenExecutor), Processes(database, count_cores() - 1) as others:
                        yield from _score_on(others, database, clock, also_here=True)
                    break
    yield from steps


class LiveScoring:
    """On the cluster if there is one, and in this process while that fails or is too busy."""

    def __init__(self, database: Database) -> None:
        self._database, self._has_cluster = database, bool(read_settings().scheduler)
        self._retry_at, self._fault = 0.0, ""

    def run(self) -> Iterator[int]:
        if self._is_clusters_turn():
            try:
                yield from self._run_on_cluster()
            except Exception as error:
                self._give_up_for_now(error)
        steps = score_stale(self._database, times.now)
        while not self._is_clusters_turn() and (minutes := next(steps, None)) is not None:
            yield minutes

    def _run_on_cluster(self) -> Iterator[int]:
        if not _count_due(self._database, times.now):
            return
        if not (cluster := find_cluster(self._database, "live-scoring", urgent=True)):
            self._has_cluster = False
            return
        with cluster:
            for minutes in _score_on(cluster, self._database, times.now, patience_s=_LIVE_PATIENCE_S):
                if self._fault:
                    _log.info("Scoring is back on the cluster.")
                self._fault = ""
                yield minutes

    def _give_up_for_now(self, error: Exception) -> None:
        _count_due(self._database, times.now)  # Raises if the fault is the database's.
        if self._fault != str(error):
            _log.warning("Scoring goes on in this process for now. %s", error)
        self._retry_at, self._fault = time.monotonic() + _RETRY_CLUSTER_S, str(error)

    def _is_clusters_turn(self) -> bool:
        return self._has_cluster and time.monotonic() >= self._retry_at


def _score_on(
    pool: Pool, database: Database, clock: Clock, *, also_here: bool = False, patience_s: float | None = None
) -> Iterator[int]:
    pending: set[Future[int]] = set()
    while (zones := _count_due(database, clock)) or pending:
        # A zone has one scorer at a time.
        while len(pending) < min(pool.size, zones - also_here):
            pending.add(pool.submit(_score_a_while, database, clock))
        if also_here and zones:
            yield next(score_stale(database, clock), 0)
            done = {future for future in pending if future.done()}
        elif not (done := pool.wait(pending, patience_s)):
            raise ClusterFault("The cluster's workers are too busy for live data; add some.")
        pending -= done
        yield from (future.result() for future in done)


def _score_a_while(database: Database, clock: Clock) -> int:
    until, written = time.monotonic() + _TASK_S, 0
    for minutes in score_stale(database, clock):
        written += minutes
        if time.monotonic() >= until:
            break
    return written


def _count_due(database: Database, clock: Clock) -> int:
    with database.read() as transaction:
        return stale.count_stale_zones(transaction, clock())


def _backlog(database: Database, now: int) -> int:
    with database.read() as transaction:
        return stale.measure_backlog(transaction, now)
