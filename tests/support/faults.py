"""Readings stream in over HTTP while the server, a worker and the database are killed or cut off."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from urllib.parse import urlsplit

import httpx2

from tests.support.postgres import own_postgres
from tests.support.proxy import Proxy
from tests.support.server import wait_for
from tests.support.services import Service, free_port
from tests.support.store import T0, add_building, feed, score, stored_predictions, stored_readings
from twin import times
from twin.store import keys, stale
from twin.store.database import Database

ZONES, CHANNELS = ("A", "B", "C"), {"noise": (40, 90), "temperature": (18, 30)}
FAULTS = ("kill database", "kill worker", "cut database link", "kill server", "cut sender link")


def readings_of(batch):
    """(zone, channel, instant, value) for a minute. Every fifth batch is late."""
    chance = random.Random(batch)
    minute = batch + (0 if batch % 5 == 0 else 20)
    return [
        (zone, channel, T0 + minute * times.MINUTE + second * times.SECOND, round(chance.uniform(*span), 1))
        for zone in ZONES
        for channel, span in CHANNELS.items()
        for second in (0, 20, 40)
    ]


def stream(client, acknowledged, failures, stopping, giving_up):
    """As Telegraf does: a batch is sent until it is acknowledged, and never after."""
    for batch in count():
        lines = (f"air,zone={zone} {name}={value} {at}" for zone, name, at, value in readings_of(batch))
        body, status = "\n".join(lines), None
        while status != 204 and not giving_up.is_set():
            try:
                status = client.post("/api/v2/write?precision=us", content=body).status_code
            except httpx2.TransportError:
                status = "no reply"
            if status != 204:
                failures[status] += 1
                time.sleep(0.05)
        acknowledged.append(batch)
        if stopping.is_set() or giving_up.is_set():
            return


def survive(faults, chance, tmp_path):
    """Checks the store against an undisturbed one. Gives the count of readings, and of each failed reply."""
    port = free_port()
    acknowledged, failures, stopping, giving_up = [], Counter(), threading.Event(), threading.Event()

    def wait_for_more():
        target = len(acknowledged) + 5
        wait_for(lambda: len(acknowledged) >= target, 60)

    with (
        own_postgres() as postgres,
        Database(postgres.url) as database,
        Proxy(urlsplit(postgres.url).port) as database_link,
        Proxy(port) as sender_link,
    ):
        site, zone_ids = add_building(database, names=ZONES)
        with database.write() as transaction:
            headers = {"Authorization": f"Token {keys.add_key(transaction, 'telegraf', 'ingest', None)}"}

        def wait_for_scoring():
            minutes = len(acknowledged) + 20
            wait_for(lambda: len(stored_predictions(database, zone_ids[0])[0][0]["time"]) > minutes, 60)

        def is_all_scored():
            with database.read() as transaction:
                return not stale.count_stale_zones(transaction, times.now())

        env = {"ROOMTONE_DATABASE_URL": database_link.relayed(postgres.url), "ROOMTONE_SCORE_EVERY_S": "0.05"}
        with (
            Service(("serve", "--port", port, "--no-jobs"), env, tmp_path / "server.log") as server,
            Service(("worker",), env, tmp_path / "worker.log") as worker,
            httpx2.Client(
                base_url=f"http://127.0.0.1:{sender_link.port}", headers=headers, timeout=30
            ) as client,
            ThreadPoolExecutor() as threads,
        ):
            sending = threads.submit(stream, client, acknowledged, failures, stopping, giving_up)
            victims = dict(zip(FAULTS, (postgres, worker, database_link, server, sender_link), strict=True))
            try:
                for fault in faults:
                    victim = victims[fault]
                    wait_for_more()
                    # Only a worker that has scored the latest batches is surely at work when the kill comes.
                    wait_for_scoring()
                    time.sleep(chance.uniform(0, 0.3))
                    print(f"After {len(acknowledged)} batches: {fault}", flush=True)
                    victim.kill()
                    time.sleep(chance.uniform(0.2, 0.5))
                    victim.start()
                wait_for_more()
                stopping.set()
                sending.result(60)
            finally:
                giving_up.set()
            wait_for(is_all_scored, 60)
        assert set(failures) == {503, "no reply"}, failures

        sent = [reading for batch in acknowledged for reading in readings_of(batch)]
        with Database(f"sqlite:///{tmp_path / 'calm.db'}") as calm:
            calm_site, calm_ids = add_building(calm, names=ZONES)
            feed(calm, calm_site, [(calm_ids[ZONES.index(zone)], *rest) for zone, *rest in sent])
            score(calm)
            for zone, zone_id, calm_id in zip(ZONES, zone_ids, calm_ids, strict=True):
                for channel in CHANNELS:
                    expected = {at: value for *whose, at, value in sent if whose == [zone, channel]}
                    assert stored_readings(database, site, zone_id, channel) == expected
                assert stored_predictions(database, zone_id) == stored_predictions(calm, calm_id)
    return len(sent), failures
