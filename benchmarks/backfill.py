"""Scoring history, and the room that it takes, against a pandas loop over zones that writes a row a second."""

import numpy as np
import pandas as pd
import sqlalchemy as sql

from benchmarks.measure import run_command, scratch_store, seconds_of
from benchmarks.traffic import add_buildings, add_history
from inference.models.curves import builtin_model
from inference.models.interface import Conditions
from tests.support.store import T0
from twin.building import FIRST_ZONE_ID
from twin.store.database import Database
from twin.times import DAY

PLAIN_ZONES = 3


def score_plainly(engine: sql.Engine, zone_id: int) -> None:
    """With the same model, so that only the way of running it differs."""
    query = "SELECT time, channel, value FROM readings JOIN series ON id = series_id WHERE zone_id = %(zone)s"
    readings = pd.read_sql(query, engine, params={"zone": zone_id})
    table = readings.pivot(index="time", columns="channel", values="value").resample("1s").ffill()
    traces = {
        name: column.to_numpy(np.float32)
        for name, column in table.assign(crowding=table["people"] / 25).items()
    }
    found = builtin_model().predict(Conditions(traces, len(table), 23))
    rows = pd.DataFrame(
        {"zone_id": zone_id, "gsr_z": found.gsr_z, "low": found.low, "high": found.high}, table.index
    )
    rows.to_sql("plain", engine, if_exists="append")


def measure(zones: int) -> None:
    with scratch_store() as (_, env), Database(env["ROOMTONE_DATABASE_URL"]) as database:
        add_buildings(database, buildings=1, zones=zones)
        add_history(database, start=T0, end=T0 + DAY)
        with database.write() as transaction:
            transaction.exec_driver_sql(
                "CREATE TABLE plain (zone_id int, time timestamptz, gsr_z real, low real, high real, "
                "PRIMARY KEY (zone_id, time)); "
                "SELECT create_hypertable('plain', 'time', create_default_indexes => false); ANALYZE"
            )
        run = run_command("infer", env=env)
        ids = range(FIRST_ZONE_ID, FIRST_ZONE_ID + PLAIN_ZONES)
        plain_s = seconds_of(lambda: [score_plainly(database.engine, id_) for id_ in ids]) / PLAIN_ZONES
        with database.read() as transaction:
            ours, plain = transaction.exec_driver_sql(
                "SELECT hypertable_size('predictions') + pg_total_relation_size('hourly_sums') "
                "+ pg_total_relation_size('daily_sums'), "
                "hypertable_size('plain')"
            ).one()
    print(
        f"{zones} zone-days: {run.seconds:.1f} s and {run.peak_mb:.0f} MB, {plain_s * zones / run.seconds:.0f} times "
        f"pandas at {plain_s:.2f} s a zone-day (target 20); {ours / zones / 1000:.0f} kB a zone-day, "
        f"{ours / zones / (plain / PLAIN_ZONES):.3f} of a row a second (target 0.1)"
    )


def main() -> None:
    for zones in (30, 300):
        measure(zones)
