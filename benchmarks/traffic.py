"""A network of buildings whose gateways send six channels every 15 s, and viewers who follow it."""

import gzip
import json
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import httpx2
import numpy as np
import sqlalchemy as sql

from ingest.batch import Batch, Source
from ingest.writer import write_batch
from tests.support.services import Service, free_port, wait_until_healthy
from tests.support.store import add_building
from twin.store import keys, schema
from twin.store.buildings import list_sites
from twin.store.database import Database
from twin.store.geometry import read_building
from twin.times import HOUR, SECOND, Period

EVERY_S = 15
LEVELS = {"temperature": 24, "humidity": 55, "noise": 60, "voc": 200, "pm25": 20, "people": 6}
_LINE = "air,zone=Z{} " + ",".join(f"{name}={{}}" for name in LEVELS) + " {}"


def add_buildings(database: Database, *, buildings: int, zones: int, timezone: str = "UTC") -> None:
    for _ in range(buildings):
        add_building(database, names=[f"Z{zone}" for zone in range(zones)], timezone=timezone, simulated=True)


def add_history(database: Database, *, start: int, end: int, every_s: int = EVERY_S) -> None:
    """Readings for every zone of every building, not yet scored."""
    random = np.random.default_rng(0)
    for first in range(start, end, HOUR):
        time_ = np.arange(first, min(first + HOUR, end), every_s * SECOND)
        with database.write() as transaction:
            for site in list_sites(transaction):
                zones = read_building(transaction, site).zones
                sources = tuple(Source(channel, zone.id) for zone in zones for channel in LEVELS)
                source = np.repeat(np.arange(len(sources), dtype=np.int32), len(time_))
                values = np.array(list(LEVELS.values()))[source % len(LEVELS)] * random.normal(
                    1, 0.05, len(source)
                )
                write_batch(
                    transaction, site, Batch(sources, source, np.tile(time_, len(sources)), values.round(1))
                )


def repeat_history(database: Database, period: Period, *, shifts_days: Iterable[int]) -> None:
    """Copies a period's rows to other days, which is quicker than scoring as many."""
    with database.write() as transaction:
        for table in (schema.readings, schema.predictions, schema.hourly_sums, schema.daily_sums):
            within = table.c.time >= period.start, table.c.time < period.end
            for days in shifts_days:
                moved = table.c.time + sql.literal_column(f"interval '{24 * days} hours'")
                columns = [moved if column.name == "time" else column for column in table.c]
                transaction.execute(
                    table.insert().from_select(table.c.keys(), sql.select(*columns).where(*within))
                )
    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.exec_driver_sql("VACUUM ANALYZE")


@dataclass
class Served:
    url: str
    headers: dict[str, str]
    services: list[Service]

    def client(self) -> httpx2.Client:
        return httpx2.Client(base_url=self.url, headers=self.headers, timeout=120)


@contextmanager
def serving(database: Database, folder: Path, env: Mapping[str, str]) -> Iterator[Served]:
    """A server and a worker, as the docs advise for a large site."""
    with database.write() as transaction:
        key = keys.add_key(transaction, "benchmark", "manage", None)
    port, env = free_port(), {**env, "ROOMTONE_ANALYSE": "none"}
    with (
        Service(("serve", "--port", port, "--no-jobs"), env, folder / "server.log") as server,
        Service(("worker",), env, folder / "worker.log") as worker,
    ):
        served = Served(f"http://127.0.0.1:{port}", {"Authorization": f"Bearer {key}"}, [server, worker])
        with served.client() as client:
            wait_until_healthy(client)
        yield served


@dataclass
class Gateway:
    """One building's. Each second it sends the zones whose turn it is."""

    served: Served
    building: int
    zones: int
    stopping: threading.Event
    unseen: dict[str, deque[int]] = field(default_factory=dict)
    lags: list[tuple[int, float]] = field(default_factory=list)
    """The second of a zone's reading, and how long it took to reach the viewer as a prediction."""

    def send(self) -> None:
        random, second = np.random.default_rng(self.building), int(time.time())
        with self.served.client() as client:
            while not self.stopping.wait(max(0, (second := second + 1) - time.time())):
                due = range(second % EVERY_S, self.zones, EVERY_S)
                values = (random.normal(1, 0.05, (len(due), len(LEVELS))) * list(LEVELS.values())).round(1)
                for zone in due:
                    self.unseen.setdefault(f"Z{zone}", deque()).append(second)
                lines = (
                    _LINE.format(zone, *row, second) for zone, row in zip(due, values.tolist(), strict=True)
                )
                client.post(
                    "/api/v2/write",
                    params={"bucket": self.building, "precision": "s"},
                    content=gzip.compress("\n".join(lines).encode(), 1),
                    headers={"Content-Encoding": "gzip"},
                ).raise_for_status()

    def watch(self) -> None:
        with (
            suppress(httpx2.TransportError),
            self.served.client() as client,
            client.stream("GET", f"/api/v1/buildings/{self.building}/events") as reply,
        ):
            for line in reply.iter_lines():
                if self.stopping.is_set():
                    return
                if line.startswith("data: "):
                    self._note(json.loads(line[6:])["zones"], time.time())

    def _note(self, zones: list[dict], now: float) -> None:
        for zone in zones:
            if waiting := "time" in zone and self.unseen.get(zone["name"]):
                scored_to = datetime.fromisoformat(zone["time"]).timestamp() + zone["covered_s"]
                while waiting and waiting[0] < scored_to:
                    self.lags.append((waiting[0], now - waiting.popleft()))


@contextmanager
def streaming(served: Served, *, buildings: int, zones: int, watched: bool = True) -> Iterator[list[Gateway]]:
    stopping = threading.Event()
    gateways = [Gateway(served, building, zones, stopping) for building in range(1, buildings + 1)]
    senders = [threading.Thread(target=gateway.send) for gateway in gateways]
    viewers = [threading.Thread(target=gateway.watch, daemon=True) for gateway in gateways if watched]
    for thread in (*viewers, *senders):
        thread.start()
    try:
        yield gateways
        assert all(sender.is_alive() for sender in senders), "A write was refused."
    finally:
        stopping.set()
        for sender in senders:
            sender.join()


def lags_between(gateways: list[Gateway], start: float, end: float) -> np.ndarray:
    """Of the readings taken in that time. One that has not been seen counts with its age."""
    now = time.time()
    seen = [lag for gateway in gateways for second, lag in list(gateway.lags) if start <= second < end]
    unseen = [
        now - second
        for gateway in gateways
        for seconds in list(gateway.unseen.values())
        for second in list(seconds)
        if start <= second < end
    ]
    return np.array(seen + unseen)
