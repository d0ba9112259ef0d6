"""A link to PostgreSQL that goes silent, a scorer that hangs, and a database whose disk fills up."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx2
import pytest

from ingest.writer import write_batch
from tests.support.databases import count_waiting_for_locks
from tests.support.postgres import own_postgres
from tests.support.proxy import Proxy
from tests.support.server import wait_for
from tests.support.services import Service, free_port, wait_until_healthy
from tests.support.store import (
    LATER,
    T0,
    add_building,
    batch_of,
    feed,
    load,
    score,
    steady,
    stored_readings,
    stress_of,
)
from tests.support.whole_store import every_row
from twin.errors import Unavailable
from twin.store import keys, stale
from twin.store.database import Database
from twin.times import DAY, SECOND

# The usual limits would make each test wait for half a minute.
IMPATIENT = "?connect_timeout=2&keepalives_idle=1&keepalives_interval=1&tcp_user_timeout=2000"

on_postgres = pytest.mark.parametrize("database_url", ["postgres"], indirect=True)


@pytest.fixture
def link(database_url):
    with Proxy(urlsplit(database_url).port) as link:
        yield link


@contextmanager
def serving(database, url, tmp_path):
    """Gives a function that posts noise in zone A, a reading a second."""
    with database.write() as transaction:
        headers = {"Authorization": f"Token {keys.add_key(transaction, 'feed', 'ingest', None)}"}
    port = free_port()
    with (
        Service(
            ("serve", "--port", port, "--no-jobs"), {"ROOMTONE_DATABASE_URL": url}, tmp_path / "server.log"
        ),
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=25) as client,
    ):
        wait_until_healthy(client)

        def post(start, count):
            lines = (f"air,zone=A noise={50 + n % 30} {start + n * SECOND}" for n in range(count))
            return client.post("/api/v2/write?precision=us", content="\n".join(lines))

        yield post


def claim_all(transaction):
    return stale.claim_marks(transaction, stale.due_marks(transaction, LATER, limit=100), LATER).id.size


def is_free(database):
    with database.write() as transaction:
        return claim_all(transaction)


@on_postgres
def test_both_ends_give_up_after_thirty_silent_seconds(database):
    with database.read() as transaction:
        ours = transaction.connection.driver_connection.info.get_parameters()
        theirs = dict(transaction.exec_driver_sql("SELECT name, setting FROM pg_settings").all())
    assert ours["tcp_user_timeout"] == theirs["tcp_user_timeout"] == "30000"
    idle, interval, count = (theirs[f"tcp_keepalives_{name}"] for name in ("idle", "interval", "count"))
    assert [idle, interval, count] == [ours[f"keepalives_{name}"] for name in ("idle", "interval", "count")]
    assert int(idle) + int(interval) * int(count) == 30


@on_postgres
def test_the_server_and_a_worker_report_a_silent_link_and_recover(database, database_url, link, tmp_path):
    site, (zone, _) = add_building(database)
    url, log = link.relayed(database_url) + IMPATIENT, tmp_path / "worker.log"
    with Service(("worker",), {"ROOMTONE_DATABASE_URL": url}, log), serving(database, url, tmp_path) as post:
        assert post(T0, 60).status_code == 204
        wait_for(lambda: T0 in stress_of(database, site, zone), 60)
        link.silence()
        refused = post(T0 + DAY, 60)
        assert refused.status_code == 503, refused.text
        wait_for(lambda: "Scoring is paused and will be retried. The database at" in log.read_text(), 25)
        link.start()
        wait_for(lambda: post(T0 + DAY, 60).status_code == 204, 25)
        wait_for(lambda: T0 + DAY in stress_of(database, site, zone), 60)
    assert len(stored_readings(database, site, zone, "noise")) == 120
    assert "traceback" not in log.read_text() + (tmp_path / "server.log").read_text()


@on_postgres
@pytest.mark.parametrize("fault", ["silence", "hang"])
def test_a_scorer_behind_a_dead_link_loses_its_zones(database, database_url, link, fault, monkeypatch):
    site, (zone, _) = add_building(database)
    feed(database, site, steady(zone, "noise", 70))
    with (
        Database(link.relayed(database_url) + IMPATIENT) as remote,
        pytest.raises(Unavailable, match="cannot be used"),
        remote.write() as transaction,
    ):
        with monkeypatch.context() as patch:
            if fault == "hang":
                patch.setattr(stale, "_LONGEST_PAUSE_S", 2)
            assert claim_all(transaction)
        assert not is_free(database)
        getattr(link, fault)()
        wait_for(lambda: is_free(database), 25)
        if fault == "hang":
            link.kill()  # Nothing but its end tells the client.
    assert score(database) >= 60


@on_postgres
def test_a_scorer_that_wakes_too_late_is_told_so(database, monkeypatch):
    monkeypatch.setattr(stale, "_LONGEST_PAUSE_S", 0.5)
    with pytest.raises(Unavailable, match="idle-in-transaction"), database.write() as transaction:
        claim_all(transaction)
        time.sleep(1.5)


@on_postgres
def test_a_slow_query_or_a_long_pause_is_no_silence(database_url, monkeypatch):
    with Database(database_url + IMPATIENT) as database:
        monkeypatch.setattr(stale, "_LONGEST_PAUSE_S", 1)
        is_free(database)
        with database.read() as pausing, database.read() as waiting:
            assert pausing.exec_driver_sql("SELECT 1").scalar()
            waiting.exec_driver_sql("SELECT pg_sleep(3.5)")
            assert pausing.exec_driver_sql("SELECT 1").scalar()


@pytest.mark.parametrize("database_url", ["timescale"], indirect=True)
def test_a_load_outwaits_another_that_is_making_its_chunk(database, database_url):
    """The server stops reading the second one's rows meanwhile, which TCP's time limit takes for silence."""
    (first, (ours, _)), (second, (theirs, _)) = add_building(database), add_building(database)
    for site, zone in ((first, ours), (second, theirs)):
        feed(database, site, steady(zone, "noise", 70))
    many = [(theirs, "noise", T0 + 30 * DAY + n * SECOND, 50 + n % 30) for n in range(100_000)]

    with Database(database_url + IMPATIENT) as impatient, ThreadPoolExecutor(1) as thread:
        with database.write() as transaction:
            write_batch(transaction, first, batch_of(steady(ours, "noise", 70, start=T0 + 30 * DAY)))
            loading = thread.submit(load, impatient, second, many)
            wait_for(lambda: count_waiting_for_locks(database), 25)
            time.sleep(4)
        assert loading.result().counts.added == len(many)


def test_a_write_that_fills_the_databases_disk_is_refused_and_can_be_sent_again(tmp_path):
    with own_postgres(own_disk=True) as postgres, Database(postgres.url) as database:
        site, (zone, _) = add_building(database)
        with serving(database, postgres.url, tmp_path) as post:
            assert post(T0, 60).status_code == 204
            before = every_row(database)
            with postgres.full_disk():
                refused = post(T0 + DAY, 30_000)
                assert refused.status_code == 503, refused.text
                wait_for(lambda: "cannot write to its disk" in (tmp_path / "server.log").read_text(), 5)
            postgres.kill()
            postgres.start()
            assert every_row(database) == before
            assert post(T0 + DAY, 30_000).status_code == 204
        assert len(stored_readings(database, site, zone, "noise")) == 30_060
        assert score(database) >= 500
