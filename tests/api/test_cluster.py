"""Work on a real Dask scheduler with two worker processes, against the same work in this process."""

import random
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

import numpy as np
import pytest
import shapely

from api.operations.analysis import analyse
from api.operations.whatif.advice import advise
from api.operations.whatif.advice_results import AdviceRequest
from api.operations.whatif.run import run_whatif
from inference.scenarios.scenario import parse_scenario
from inference.scoring import spread
from tests.support.cluster import running_cluster
from tests.support.command import refusal, roomtone_json
from tests.support.databases import count_waiting_for_locks, fresh_database
from tests.support.server import wait_for
from tests.support.services import free_port
from tests.support.store import LATER, T0, add_building, feed, score, steady, stored_predictions
from twin.analysis.upkeep import rebuild_geometry
from twin.fabric import Opening, Plan
from twin.pools import cluster as cluster_pool
from twin.pools.cluster import find_cluster
from twin.pools.cores import Processes
from twin.pools.parcels import ClusterFault, pack
from twin.pools.pool import in_order
from twin.store import analyses, geometry
from twin.store.database import Database
from twin.store.identity import identify_store, url_with_password
from twin.times import DAY, MINUTE


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with fresh_database("timescale", tmp_path_factory.mktemp("store")) as url, Database(url) as database:
        yield database


@pytest.fixture(scope="module")
def dask(store, tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("dask"), url_with_password(store)) as cluster:
        cluster.client.run(exec, "import inference.scoring.spread", {})
        cluster.client.get_task_stream()  # Starts the record.
        yield cluster


@pytest.fixture
def use_cluster(store, dask, monkeypatch):
    monkeypatch.setenv("ROOMTONE_DATABASE_URL", url_with_password(store))
    return partial(monkeypatch.setenv, "ROOMTONE_SCHEDULER", dask.address)


def done_by(dask, work):
    """How many tasks of a kind each worker has finished. Which worker gets a task is up to Dask."""
    tasks = [task for task in dask.client.get_task_stream() if task["key"].startswith(f"roomtone-{work}-")]
    return Counter(task["worker"] for task in tasks if task["status"] == "OK")


def recorded(database, *, days, names="ABCD"):
    site, zones = add_building(database, names=names)
    chance = random.Random(1)
    rows = [
        (zone, channel, at, round(chance.uniform(*span), 1))
        for zone in zones
        for channel, span in {"noise": (50, 90), "temperature": (20, 32)}.items()
        for at in range(T0, T0 + days * DAY, 30 * MINUTE)
    ]
    feed(database, site, rows)
    return site, zones


def predictions(database, zones):
    return [stored_predictions(database, zone) for zone in zones]


def scored_here(database, **size):
    _, zones = recorded(database, **size)
    return score(database), predictions(database, zones)


@contextmanager
def held_back(database):
    """Scorers claim their zones and write their rows, and then wait here to commit."""
    with database.write() as transaction:
        transaction.exec_driver_sql("LOCK TABLE changes IN EXCLUSIVE MODE")
        yield


def test_a_back_fill_uses_both_workers_and_is_the_same(store, dask, use_cluster):
    """Neither can finish until the other has begun, so it is not up to Dask whether both work."""
    minutes, expected = scored_here(store, days=11)
    _, zones = recorded(store, days=11)
    use_cluster()
    with ThreadPoolExecutor(1) as thread:
        with held_back(store):
            filling = thread.submit(roomtone_json, "infer")
            wait_for(lambda: count_waiting_for_locks(store) == 2, 120)
        assert filling.result(120) == {"minutes": minutes}
    assert predictions(store, zones) == expected
    assert len(done_by(dask, "scoring")) == 2


def test_live_scoring_is_the_same_on_the_workers(store, dask, use_cluster, monkeypatch):
    minutes, expected = scored_here(store, days=1)
    _, zones = recorded(store, days=1)
    use_cluster()
    monkeypatch.setattr(spread, "_LIVE_PATIENCE_S", 120)
    assert sum(spread.LiveScoring(store).run()) == minutes
    assert predictions(store, zones) == expected
    assert done_by(dask, "live-scoring")


def test_a_scenario_and_advice_are_the_same_on_the_workers(store, dask, use_cluster):
    site, _ = recorded(store, days=2)
    score(store)
    changes = [{"channel": "noise", "add": -6}, {"kind": "demand", "scale": 2}]

    def sweep():
        return (
            run_whatif(store, site, parse_scenario({"change": changes})),
            run_whatif(store, site, parse_scenario({"change": changes, "typical_day": True})),
            advise(store, site, AdviceRequest(geometry=False)),
        )

    expected = sweep()
    assert expected[0].zones[0].delta < 0 and expected[2].measures
    use_cluster()
    assert sweep() == expected
    assert done_by(dask, "replay").total() >= 2 and done_by(dask, "advice").total() >= 2


def test_spatial_analysis_is_the_same_on_the_workers(store, dask, use_cluster, tmp_path):
    window = Opening("window", shapely.box(0.5, -0.2, 3.5, 0), 0.9, 2.5, True)

    def analysed(database):
        site, _ = add_building(database)
        with database.write() as transaction:
            plain = geometry.read_building(transaction, site)
            walls = Plan(shapely.box(-0.2, -0.2, 11.2, 5.2) - shapely.box(0, 0, 11, 5), openings=(window,))
            walled = replace(plain, storeys=(replace(plain.storeys[0], plan=walls),))
            geometry.add_revision(transaction, site, walled, valid_from=T0)
            rebuild_geometry(transaction, site)
        analyse(database, site, ["space", "daylight"], lambda *_: None)
        with database.read() as transaction:
            building = geometry.read_building(transaction, site)
            cells = analyses.read_cells(transaction, building.storeys[0]).as_arrays()
        del cells["zone_id"]
        return [zone.metrics for zone in building.zones], {
            name: np.asarray(own).tobytes() for name, own in cells.items()
        }

    with Database(f"sqlite:///{tmp_path}/here.db") as here:
        expected = analysed(here)
    assert expected[0][0].openness and expected[0][0].daylight
    use_cluster()
    assert analysed(store) == expected
    assert done_by(dask, "space") and done_by(dask, "daylight")


def test_workers_of_another_version_or_store_are_refused(store, use_cluster, monkeypatch, tmp_path):
    use_cluster()
    with fresh_database("timescale", tmp_path) as url, Database(url) as other:
        recorded(other, days=1)
        with pytest.raises(ClusterFault, match="does not use this store"):
            sum(spread.back_fill(other, LATER))
    recorded(store, days=1)
    monkeypatch.setattr(cluster_pool, "edition", lambda: "Roomtone 0.0 on Python 3.0")
    assert "and this is Roomtone 0.0 on Python 3.0; install the same" in refusal("infer")
    assert score(store)


def test_the_password_is_never_sent_or_logged(store, dask, use_cluster):
    password = urlsplit(url_with_password(store)).password
    assert password.encode() not in pack(store, identify_store(store))
    use_cluster()
    with find_cluster(store, "failing") as pool, pytest.raises(TypeError, match="Database"):
        list(in_order(pool, len, [store], ahead=1))
    assert "roomtone-failing" in dask.log.read_text()
    assert password not in dask.log.read_text() + repr(dask.client.get_task_stream())


def test_killing_a_worker_at_work_loses_nothing(store, dask, use_cluster):
    _, expected = scored_here(store, days=11)
    _, zones = recorded(store, days=11)
    use_cluster()
    with ThreadPoolExecutor(1) as thread:
        with held_back(store):
            filling = thread.submit(sum, spread.back_fill(store, LATER))
            wait_for(lambda: count_waiting_for_locks(store) == 2, 120)
            dask.kill("one")
        filling.result(120)
    assert predictions(store, zones) == expected


def test_a_cluster_that_falls_away_ends_the_run_and_live_scoring_goes_on(
    store, dask, use_cluster, monkeypatch, caplog
):
    """Last of those that use the cluster, since it ends it."""
    use_cluster()
    monkeypatch.setattr(cluster_pool, "_WITHOUT_WORKERS_S", 0)
    monkeypatch.setattr(cluster_pool, "_LOOK_EVERY_S", 0.1)
    monkeypatch.setattr(cluster_pool, "_CONNECT_S", 0.5)
    recorded(store, days=1)
    pool = find_cluster(store, "stranded")
    for name in dask.processes.keys() - {"scheduler"}:
        dask.kill(name)
    with pytest.raises(ClusterFault, match="has no workers"):
        list(in_order(pool, abs, [1], ahead=1))
    assert "has no workers" in refusal("infer")
    dask.kill("scheduler")
    wait_for(lambda: "cannot be reached" in refusal("infer"), 60)
    assert sum(spread.LiveScoring(store).run()) and not score(store)
    assert "Scoring goes on in this process" in caplog.text


def test_without_the_extra_the_message_names_it(store, monkeypatch):
    monkeypatch.setenv("ROOMTONE_DATABASE_URL", url_with_password(store))
    monkeypatch.setenv("ROOMTONE_SCHEDULER", f"tcp://127.0.0.1:{free_port()}")
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "install roomtone[cluster]" in refusal("infer")


def test_sqlite_stays_on_this_machine_and_says_so(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("ROOMTONE_SCHEDULER", f"tcp://127.0.0.1:{free_port()}")
    cluster_pool._warn_of_sqlite.cache_clear()
    with Database(f"sqlite:///{tmp_path}/here.db") as here:
        site, (zone, _) = add_building(here)
        feed(here, site, steady(zone, "noise", 60))
        assert sum(spread.back_fill(here, LATER)) >= 60
    assert "ROOMTONE_SCHEDULER is ignored" in caplog.text


def test_only_a_long_back_fill_starts_processes(store, monkeypatch):
    minutes, expected = scored_here(store, days=4)
    tasks, submit = [], Processes.submit

    def submit_and_wait(*call):
        """The first task is given time to start, or this process would have scored all by then."""
        tasks.append(submit(*call))
        tasks[0].result()
        return tasks[-1]

    monkeypatch.setattr(Processes, "submit", submit_and_wait)
    monkeypatch.setattr(spread, "count_cores", lambda: 2)
    monkeypatch.setattr(spread, "_ALONE_S", 0)
    recorded(store, days=1)
    assert sum(spread.back_fill(store, LATER)) and not tasks
    monkeypatch.setattr(spread, "_WORTH_SPREADING_S", 0)
    _, zones = recorded(store, days=4)
    assert sum(spread.back_fill(store, LATER)) == minutes
    assert tasks[0].result() and predictions(store, zones) == expected
