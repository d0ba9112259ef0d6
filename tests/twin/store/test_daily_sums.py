"""However hours come and go, a long period's totals are those of its hours."""

import numpy as np
import pytest
import sqlalchemy as sql

from api.operations import retention
from tests.support.store import T0, add_building, feed, score, steady
from twin.store import predictions, schema
from twin.store.database import Database, migrate
from twin.times import DAY, HOUR, Period


def assert_totals_are_the_hours(database, zone):
    hour = schema.hourly_sums.c
    with database.read() as transaction:
        for period in (Period(), Period(T0 + 5 * HOUR, T0 + 3 * DAY + HOUR), Period(T0 + DAY, T0 + 2 * DAY)):
            totals = predictions.read_totals(transaction, [zone], hours=period, minutes=[Period(0, 0)])
            plain = sql.select(*(sql.func.sum(hour[name]) for name in schema.SUMS)).where(
                hour.zone_id == zone, hour.time >= period.start, hour.time < period.end
            )
            found = np.concatenate([totals[name] for name in schema.SUMS])
            assert found == pytest.approx(transaction.execute(plain).one(), rel=1e-12)


@pytest.fixture
def scored(database):
    site, (zone, other) = add_building(database, timezone="Asia/Kolkata")
    for day in range(4):
        start = T0 + day * DAY + 22 * HOUR
        feed(database, site, steady(zone, "noise", 60 + 5 * day, start=start, minutes=240))
        feed(database, site, steady(other, "noise", 90, start=start))
    score(database)
    return site, zone


def test_after_scoring_late_data_and_a_purge_in_the_middle_of_a_day(database, scored):
    site, zone = scored
    assert_totals_are_the_hours(database, zone)
    feed(database, site, steady(zone, "temperature", 33, start=T0 + DAY + 23 * HOUR, minutes=90))
    score(database)
    assert_totals_are_the_hours(database, zone)
    retention.adopt(database, {"minutes": 30, "hours": 30})
    list(retention.purge(database, T0 + 31 * DAY + 12 * HOUR))
    with database.read() as transaction:
        assert transaction.scalar(sql.select(sql.func.min(schema.daily_sums.c.time))) == T0 + DAY
    assert_totals_are_the_hours(database, zone)


def test_a_store_from_before_daily_sums_gets_them(database, database_url, scored):
    with database.write() as transaction:
        schema.daily_sums.drop(transaction)
        transaction.exec_driver_sql("UPDATE roomtone_version SET version_num = '0007'")
        migrate(transaction, "0008")
    with Database(database_url) as reopened:
        assert_totals_are_the_hours(reopened, scored[1])
