"""Retention at work on the zones that scorers and a feed are writing."""

import random
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest

from api.operations import retention
from tests.support.databases import count_waiting_for_locks
from tests.support.server import wait_for
from tests.support.store import T0, add_building, feed, score, steady
from tests.support.whole_store import every_row
from twin.store.database import Database
from twin.store.retention import purge_oldest
from twin.times import DAY, HOUR, MINUTE

NOW = T0 + 11 * DAY
POLICY = {"readings": 4, "minutes": 6, "hours": 7}
HALF_HOUR = 30 * MINUTE


def readings(zones, channel, span, days):
    chance = random.Random(str(days))
    instants = [T0 + day * DAY + offset for day in days for offset in range(0, DAY, 10 * MINUTE)]
    return [(zone, channel, at, round(chance.uniform(*span), 1)) for zone in zones for at in instants]


def totals(rows, start_of, amount):
    found = defaultdict(float)
    for row in rows:
        found[row.zone_id, start_of(row.time)] += amount(row)
    return found


def since(start, sums):
    return {key: value for key, value in sums.items() if key[1] >= start}


def test_a_purge_beside_scorers_and_late_data_leaves_every_sum_right(database, tmp_path):
    def prepare(store):
        site, zones = add_building(store, timezone="Asia/Kolkata")
        feed(store, site, readings(zones, "noise", (50, 90), range(11)))
        score(store)
        return site, zones

    site, zones = prepare(database)
    hours_before = totals(every_row(database)["hourly_sums"], int, lambda row: row.seconds)
    late = [readings(zones, "temperature", (20, 32), [day]) for day in random.Random(1).sample(range(11), 11)]
    retention.adopt(database, POLICY)
    fed = threading.Event()

    def until_fed(work):
        while not fed.wait(0.01):
            work()

    # A deadlock would raise in one of these.
    with ThreadPoolExecutor(3) as threads:
        scoring = [threads.submit(until_fed, lambda: score(database, budget=DAY)) for _ in range(2)]
        try:
            for rows in late:
                feeding = threads.submit(feed, database, site, rows)
                for _ in zip(range(2), retention.purge(database, NOW), strict=False):
                    pass
                feeding.result()
            list(retention.purge(database, NOW))
        finally:
            fed.set()
        for scorer in scoring:
            scorer.result()
    score(database)
    list(retention.purge(database, NOW))

    rows = every_row(database)
    minutes, hours, days = rows["predictions"], rows["hourly_sums"], rows["daily_sums"]
    first = {kind: NOW - count * DAY for kind, count in POLICY.items()}
    assert not rows["stale_marks"]
    assert min(row.time for row in rows["readings"]) == first["readings"]
    assert min(row.time for row in minutes) == first["minutes"]
    assert totals(hours, int, lambda row: row.seconds) == since(first["hours"], hours_before)
    by_hour = totals(
        minutes, lambda time: time - (time - HALF_HOUR) % HOUR, lambda row: row.gsr_z * row.seconds
    )
    assert since(first["minutes"], totals(hours, int, lambda row: row.gsr_z)) == pytest.approx(
        since(first["minutes"], by_hour)
    )
    assert totals(days, int, lambda row: row.gsr_z) == pytest.approx(
        totals(hours, lambda time: time // DAY * DAY, lambda row: row.gsr_z)
    )

    thawed = max(row.until for row in rows["frozen_zones"])
    assert thawed <= first["readings"] + 2 * DAY
    with Database(f"sqlite:///{tmp_path}/calm.db") as calm:
        calm_site, _ = prepare(calm)
        feed(calm, calm_site, [row for rows in late for row in rows])
        score(calm)
        expected = [row for row in every_row(calm)["predictions"] if row.time >= thawed]
    assert [row for row in minutes if row.time >= thawed] == expected


@pytest.mark.parametrize("database_url", ["postgres", "timescale"], indirect=True)
def test_late_data_during_a_purge_does_not_bring_its_minutes_back(database):
    site, (zone, _) = add_building(database)
    feed(database, site, steady(zone, "noise", 70, minutes=180))
    score(database)
    before = every_row(database)["hourly_sums"]
    with ThreadPoolExecutor(1) as thread:
        with database.write() as transaction:
            assert purge_oldest(transaction, "minutes", T0 + 90 * MINUTE)
            feed(database, site, steady(zone, "temperature", 28, minutes=180))
            scoring = thread.submit(score, database)
            wait_for(lambda: count_waiting_for_locks(database), 60)
        assert scoring.result()
    rows = every_row(database)
    assert min(row.time for row in rows["predictions"]) == T0 + 90 * MINUTE
    assert rows["hourly_sums"][:2] == before[:2] and rows["hourly_sums"][2].gsr_z > before[2].gsr_z


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_hours_stay_while_their_minutes_do(database):
    """A mark holds the minutes back, and is scored before the purge comes to the hours."""
    site, (zone, _) = add_building(database)
    feed(database, site, steady(zone, "noise", 70, minutes=180))
    score(database)
    feed(database, site, steady(zone, "temperature", 28))
    retention.adopt(database, {"minutes": 5, "hours": 5})
    for _ in retention.purge(database, NOW):
        score(database)
    rows = every_row(database)
    assert {row.time // HOUR * HOUR for row in rows["predictions"]} == {
        row.time for row in rows["hourly_sums"]
    }
