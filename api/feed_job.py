"""Keeps each stored broker and camera running in exactly one worker."""

import importlib
import logging
import threading
import traceback
import uuid
from collections.abc import Iterator
from contextlib import suppress

from ingest.running import FeedRun
from twin import times
from twin.errors import RoomtoneError
from twin.store import buildings, feeds
from twin.store.buildings import Site
from twin.store.database import Database
from twin.store.feeds import Feed

RENEW_EVERY_S = 2

# Each has `run_feed(run: FeedRun) -> None`, which returns once the run is stopped.
_MODULES = {"mqtt": "ingest.mqtt.subscriber", "camera": "ingest.cameras.watcher"}
_LEASE = 8 * times.SECOND
_RETRY_S = 10
_log = logging.getLogger("roomtone")


class FeedKeeper:
    def __init__(self, database: Database) -> None:
        self._database, self._owner = database, uuid.uuid4().hex
        self._running: dict[tuple[int, str], tuple[FeedRun, threading.Thread]] = {}

    def renew(self) -> Iterator[None]:
        """While the database is away the feeds keep running, since no other worker can take them either."""
        with self._database.read() as transaction:
            sites = {site.id: site for site in buildings.list_sites(transaction)}
            stored = feeds.list_feeds(transaction)
        now = times.now()
        ours = {
            (feed.building_id, feed.name): feed
            for feed in stored
            if (feed.owner == self._owner or (feed.lease_until or 0) <= now) and self._lease(feed, _LEASE)
        }
        for key, (run, _) in list(self._running.items()):
            if key not in ours or _setup(sites[key[0]], ours[key]) != _setup(run.site, run.feed):
                self._stop(key)
        for key in ours.keys() - self._running.keys():
            run = FeedRun(self._database, sites[key[0]], ours[key])
            self._running[key] = run, threading.Thread(target=_keep_running, args=[run], daemon=True)
            self._running[key][1].start()
        yield

    def close(self) -> None:
        """Stops the feeds, and frees them for another worker at once."""
        runs = [run for run, _ in self._running.values()]
        for run in runs:
            run.stopping.set()
        for key in list(self._running):
            self._stop(key)
        with suppress(RoomtoneError):
            for run in runs:
                self._lease(run.feed, 0)

    def _lease(self, feed: Feed, length: int) -> bool:
        running = self._running.get((feed.building_id, feed.name))
        healthy, state = running[0].status if running else (False, "starting")
        with self._database.write() as transaction:
            now = times.now()
            return feeds.lease_feed(
                transaction, feed, self._owner, now=now, until=now + length, healthy=healthy, state=state
            )

    def _stop(self, key: tuple[int, str]) -> None:
        run, thread = self._running.pop(key)
        run.stopping.set()
        thread.join(5)


def _setup(site: Site, feed: Feed) -> tuple[object, ...]:
    """A feed starts again when this changes. Times with no offset are read in the building's zone."""
    return feed.kind, feed.settings, site.timezone


def _keep_running(run: FeedRun) -> None:
    while not run.stopping.is_set():
        try:
            importlib.import_module(_MODULES[run.feed.kind]).run_feed(run)
        except RoomtoneError as error:
            run.report(str(error), healthy=False)
        except Exception as error:
            # A library's message may quote the address with its password, so only the place is logged.
            frames = "".join(traceback.format_tb(error.__traceback__))
            _log.error("Feed %r failed with %s:\n%s", run.feed.name, type(error).__name__, frames)
            run.report(f"failed with {type(error).__name__}, and will start again", healthy=False)
        run.stopping.wait(_RETRY_S)
