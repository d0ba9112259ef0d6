import pytest

from api.operations.timeline import find_nearest, show_timeline
from tests.support.store import T0, add_building, feed, score, steady, stress_of
from twin.errors import BadInput
from twin.store import models, schema
from twin.store.database import Database
from twin.times import DAY, HOUR, MINUTE, to_datetime, to_instant


@pytest.fixture
def database(database_url):
    with Database(database_url) as database:
        yield database


def test_steps_follow_the_local_clock_and_hold_the_worst_zone(database):
    site, (loud, quiet) = add_building(database, timezone="Asia/Kolkata")
    later = steady(quiet, "noise", 40, start=T0 + 3 * DAY)
    feed(database, site, steady(loud, "noise", 85) + steady(quiet, "noise", 40) + later)
    score(database)

    days = show_timeline(database, site, None, "1d").steps
    assert [(day.start.isoformat(), day.end.day, day.zones) for day in days] == [
        ("2026-03-02T00:00:00+05:30", 3, 2),
        ("2026-03-05T00:00:00+05:30", 6, 1),
    ]
    expected = {**stress_of(database, site, quiet, "1h"), **stress_of(database, site, loud, "1h")}
    hours = show_timeline(database, site, "Ground", "1h").steps
    assert {to_instant(hour.start): (hour.stress, hour.colour) for hour in hours} == {
        time: (point.stress, point.colour) for time, point in expected.items()
    }
    assert days[0].stress == max(point.stress for point in expected.values())


def test_an_hour_in_which_the_model_changed_counts_each_zone_once(database):
    site, (zone, _) = add_building(database)
    feed(
        database,
        site,
        steady(zone, "noise", 50, minutes=90) + steady(zone, "noise", 90, start=T0 + 90 * MINUTE),
    )
    score(database)
    with database.write() as transaction:
        other = models.register_model(transaction, models.StoredModel("other", "literature", ["noise"]))
        hour = schema.hourly_sums
        row = transaction.execute(hour.select().where(hour.c.time == T0 + HOUR)).mappings().one()
        transaction.execute(hour.insert().values({**row, "model_id": other, "gsr_z": 900, "seconds": 300}))
    assert [(step.zones, step.stress) for step in show_timeline(database, site, None, "1h").steps] == [
        (1, point.stress) for point in stress_of(database, site, zone, "1h").values()
    ]


def test_nearest_gives_the_minutes_around_a_gap(database):
    site, (first, second) = add_building(database)
    feed(database, site, steady(first, "noise", 50) + steady(second, "noise", 50, start=T0 + DAY))
    score(database)

    def nearest(instant):
        found = find_nearest(database, site, None, to_datetime(instant).isoformat())
        return [time and to_instant(time) for time in (found.before, found.after)]

    assert nearest(T0 + 12 * HOUR) == [max(stress_of(database, site, first)), T0 + DAY]
    assert nearest(T0) == [None, T0]
    assert nearest(T0 + 1) == [T0, T0 + MINUTE]
    assert nearest(T0 + 9 * DAY) == [max(stress_of(database, site, second)), None]


def test_a_building_without_data_has_an_empty_timeline(database):
    site, _ = add_building(database)
    assert show_timeline(database, site, None, "1d").steps == []
    assert find_nearest(database, site, None, None).model_dump() == {"before": None, "after": None}
    with pytest.raises(BadInput, match="whole hours"):
        show_timeline(database, site, None, "15m")
