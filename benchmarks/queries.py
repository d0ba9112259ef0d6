"""A month's ranking against plain SQL, and heatmaps for many clients while readings stream in."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np

from benchmarks.measure import run_command, scratch_store, seconds_of
from benchmarks.traffic import Served, add_buildings, add_history, repeat_history, serving, streaming
from tests.support.store import T0
from twin.store.database import Database
from twin.times import DAY, HOUR, MINUTE, WEEK, Period, to_datetime

CLIENTS, TIMED_S = 20, 20
SCORED = 3 * HOUR

_GROUP_BY = """
    SELECT zone_id, sum(stressed_person_seconds) AS load, sum(gsr_z * seconds) / sum(seconds) FROM predictions
    WHERE time >= '2026-03-02 00:00-05' AND time < '2026-04-01 00:00-04'
    GROUP BY zone_id ORDER BY load DESC LIMIT 10
"""


def rank_a_month() -> None:
    with scratch_store() as (folder, env), Database(env["ROOMTONE_DATABASE_URL"]) as database:
        # Its days are not those that are summed, so the month has loose hours at both ends.
        add_buildings(database, buildings=1, zones=200, timezone="America/New_York")
        add_history(database, start=T0, end=T0 + DAY, every_s=600)
        run_command("infer", env=env)
        with database.write() as transaction:
            for table in ("predictions", "hourly_sums", "daily_sums"):
                transaction.exec_driver_sql(f"DELETE FROM {table} WHERE time >= '2026-03-03Z'")
        repeat_history(database, Period(T0, T0 + DAY), shifts_days=range(1, 31))
        with (
            serving(database, folder, env) as served,
            served.client() as client,
            database.read() as transaction,
        ):
            month = {"from": "2026-03-02", "to": "2026-04-01"}
            ours = seconds_of(
                lambda: client.get("/api/v1/buildings/1/worst", params=month).raise_for_status(), repeats=9
            )
            plain = seconds_of(lambda: transaction.exec_driver_sql(_GROUP_BY).all(), repeats=3)
    print(
        f"A month of 200 zones: {ours * 1000:.0f} ms by HTTP, {plain / ours:.0f} times {plain:.2f} s (target 20)"
    )


def ask_for_heatmaps(served: Served, weeks: int, *, every_s: float, compact: bool) -> str:
    """Each client asks for a random minute at that pace, or with 0 as fast as it is answered."""

    path = f"/api/v1/buildings/1/storeys/Ground/heatmap{'/compact' if compact else ''}"
    # Making a client takes longer than a request, so all are made before any is timed.
    made = [served.client() for _ in range(CLIENTS)]

    def ask(seed: int) -> list[float]:
        chance, seconds = random.Random(seed), []
        with made[seed] as client:
            time.sleep(chance.uniform(0, every_s))
            end = time.monotonic() + TIMED_S
            while (start := time.monotonic()) < end:
                at = T0 - chance.randrange(weeks) * WEEK + chance.randrange(SCORED // MINUTE) * MINUTE
                reply = client.get(path, params={"at": to_datetime(at).isoformat()})
                seconds.append(time.monotonic() - start)
                assert (
                    reply.is_success and (b'"without_data":[]' if compact else b'"evidence"') in reply.content
                )
                assert b'"no data"' not in reply.content
                time.sleep(max(0, start + every_s * chance.uniform(0.5, 1.5) - time.monotonic()))
        return seconds

    with ThreadPoolExecutor(CLIENTS) as clients:
        found = 1000 * np.concatenate(list(clients.map(ask, range(CLIENTS))))
    median, p95 = np.percentile(found, [50, 95])
    return f"median {median:.0f} ms, p95 {p95:.0f} ms, {len(found) / TIMED_S:.0f} a second"


def show_heatmaps() -> None:
    with scratch_store() as (folder, env), Database(env["ROOMTONE_DATABASE_URL"]) as database:
        add_buildings(database, buildings=1, zones=1000)
        add_history(database, start=T0, end=T0 + SCORED, every_s=300)
        run_command("infer", env=env)
        for weeks in (1, 10):
            repeat_history(database, Period(T0, T0 + DAY), shifts_days=range(-7, -7 * weeks, -7))
            with (
                serving(database, folder, env) as served,
                streaming(served, buildings=1, zones=1000, watched=False),
            ):
                time.sleep(16)
                for compact, every_s in product((True, False), (1, 0)):
                    timing = ask_for_heatmaps(served, weeks, every_s=every_s, compact=compact)
                    form, pace = (
                        "compact" if compact else "by zone",
                        "once a second" if every_s else "no pause",
                    )
                    print(
                        f"History × {weeks}, {CLIENTS} clients, {form}, {pace}: {timing} (target p95 100 ms)"
                    )
            with database.write() as transaction:
                transaction.exec_driver_sql("DELETE FROM api_keys")


def main() -> None:
    rank_a_month()
    show_heatmaps()
