import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from api.operations.buildings import BuildingChange, change_building
from api.operations.files import undo
from api.operations.sensor_changes import SensorChange, change_sensors
from inference.scoring import scorer
from ingest.batch import Source
from tests.support.store import (
    LATER,
    T0,
    add_building,
    feed,
    load,
    room,
    score,
    steady,
    stored_predictions,
    stress_of,
)
from twin.spans import spans_of
from twin.store import geometry, stale
from twin.times import DAY, HOUR, MINUTE, SECOND, Period, to_datetime

GAP = st.sampled_from([300_000, SECOND, 15 * SECOND, 61 * SECOND, 5 * MINUTE, 50 * MINUTE, 4 * HOUR, 2 * DAY])
SERIES = st.lists(st.tuples(GAP, st.integers(1, 4), st.integers(20, 90)), min_size=1, max_size=6)
READINGS = st.dictionaries(
    st.sampled_from([("noise", None), ("noise", "second"), ("humidity", None), ("people", None)]),
    SERIES,
    min_size=1,
)


def as_rows(readings, zone):
    rows = []
    for (channel, sensor), runs in readings.items():
        time = T0
        for gap, count, value in runs:
            for index in range(count):
                time += gap
                rows.append((Source(channel, zone, sensor), channel, time, float(value + index)))
    return rows


@settings(max_examples=12)
@given(READINGS, st.integers(0, 999), st.sampled_from([47 * MINUTE, 7 * HOUR, 7 * DAY]))
def test_late_shuffled_and_repeated_data_in_any_chunks_gives_the_same_predictions(
    shared_database, readings, seed, budget
):
    site, (clean, messy) = add_building(shared_database, timezone="Asia/Kathmandu")
    feed(shared_database, site, as_rows(readings, clean))
    score(shared_database)
    chance = random.Random(seed)
    rows = as_rows(readings, messy)
    wrong = [(*row[:3], 99.0) for row in chance.sample(rows, min(2, len(rows)))]
    chance.shuffle(rows)
    for part in (wrong, rows[::3], rows[1::3] + rows[:2], rows[2::3]):
        feed(shared_database, site, part)
        score(shared_database)
    with shared_database.write() as transaction:
        stale.mark_history(transaction, [messy], Period(T0 + chance.randrange(HOUR)))
    before = stored_predictions(shared_database, messy)
    assert before == stored_predictions(shared_database, clean)
    score(shared_database, budget=max(budget, (max(row[2] for row in rows) - T0) // MINUTE // 6 * MINUTE))
    assert stored_predictions(shared_database, messy) == before


@settings(max_examples=15)
@given(READINGS, st.lists(st.integers(0, 90 * MINUTE), max_size=5))
def test_scoring_as_time_passes_equals_scoring_afterwards(shared_database, readings, pauses):
    site, (afterwards, live) = add_building(shared_database)
    rows, now = as_rows(readings, live), T0
    for pause in pauses:
        feed(shared_database, site, [row for row in rows if now < row[2] <= now + pause])
        now += pause
        score(shared_database, now)
        assert all(time <= now for time in stress_of(shared_database, site, live, "1s"))
    feed(shared_database, site, [row for row in rows if row[2] > now] + as_rows(readings, afterwards))
    score(shared_database)
    assert stored_predictions(shared_database, live) == stored_predictions(shared_database, afterwards)


def test_a_zone_or_hour_without_data_has_no_prediction(shared_database):
    site, (zone, silent, unusable) = add_building(shared_database, names="ABC")
    feed(
        shared_database,
        site,
        steady(zone, "noise", 60) + steady(zone, "noise", 60, start=T0 + 5 * HOUR, minutes=30),
    )
    feed(shared_database, site, steady(unusable, "co2", 600) + steady(unusable, "voc_index", 100))
    score(shared_database)
    hours = {
        (time - T0) // HOUR: point.covered_s
        for time, point in stress_of(shared_database, site, zone, "1h").items()
    }
    # The last reading of each run holds for three times the five-minute gap.
    assert hours == {0: 3600, 1: 600, 5: 2400}
    assert stress_of(shared_database, site, silent) == stress_of(shared_database, site, unusable) == {}


def test_a_lone_reading_holds_45_minutes_and_is_scored_as_they_pass(shared_database):
    site, (zone, _) = add_building(shared_database)
    feed(shared_database, site, [(zone, "noise", T0, 60)])
    covered = []
    for now in (T0 + 30 * SECOND, T0 + 10 * MINUTE, T0 + 10 * MINUTE + SECOND, LATER):
        score(shared_database, now)
        covered.append(stress_of(shared_database, site, zone, "1d")[T0].covered_s)
    assert covered == [31, 601, 601, 2700]
    with shared_database.read() as transaction:
        assert stale.count_stale_zones(transaction, LATER + DAY, site) == 0


def test_late_data_changes_the_expiry_of_readings_days_later(shared_database):
    site, (zone, _) = add_building(shared_database)
    feed(shared_database, site, [(zone, "noise", T0 + 3 * DAY, 60)])
    score(shared_database)
    feed(shared_database, site, steady(zone, "noise", 60, minutes=10, every_s=60))
    score(shared_database)
    assert stress_of(shared_database, site, zone, "1d")[T0 + 3 * DAY].covered_s == 180


def test_only_fast_inputs_are_stored_by_second(shared_database):
    site, (fast, slow) = add_building(shared_database)
    quiet, loud = (
        steady(fast, "noise", 50, minutes=5, every_s=15),
        steady(fast, "noise", 85, start=T0 + 5 * MINUTE, minutes=5, every_s=15),
    )
    feed(shared_database, site, quiet + loud + steady(slow, "noise", 50))
    score(shared_database)
    assert stored_predictions(shared_database, slow)[1] == {}
    seconds = stress_of(shared_database, site, fast, "1s")
    rise = [seconds[T0 + second * SECOND].gsr_z for second in range(299, 305)]
    assert (np.diff(rise[:5]) > 0.1).all() and rise[4] == rise[5]


def test_two_sound_levels_in_a_zone_average_as_energy(shared_database):
    site, (two, one) = add_building(shared_database)
    rows = steady(Source("", two, "near"), "noise", 80) + steady(Source("", two, "far"), "noise", 50)
    feed(shared_database, site, rows + steady(one, "noise", 76.994))
    score(shared_database)
    combined, single = (stress_of(shared_database, site, zone)[T0 + 9 * MINUTE].gsr_z for zone in (two, one))
    assert combined == pytest.approx(single, abs=2e-4)


def test_a_sensor_counts_once_assigned_and_a_move_leaves_its_history(shared_database):
    site, (first, second) = add_building(shared_database)
    feed(shared_database, site, steady("omni", "noise", 70, minutes=120))
    score(shared_database)
    assert stress_of(shared_database, site, first) == {}
    change_sensors(shared_database, site, [SensorChange(name="omni", zone="A")])
    score(shared_database)
    assert len(stress_of(shared_database, site, first)) == 130
    change_sensors(
        shared_database,
        site,
        [SensorChange(name="omni", zone="B", since=to_datetime(T0 + 62 * MINUTE).isoformat())],
    )
    score(shared_database)
    assert max(stress_of(shared_database, site, first)) == T0 + 61 * MINUTE
    assert min(stress_of(shared_database, site, second)) == T0 + 65 * MINUTE


def test_late_data_is_scored_with_the_geometry_of_its_time(shared_database):
    site, (zone, removed) = add_building(shared_database)
    with shared_database.write() as transaction:
        building = replace(
            geometry.read_building(transaction, site), zones=(room(zone, "A", width=20, length=20),)
        )
        geometry.add_revision(transaction, site, building, valid_from=T0 + 30 * MINUTE)
    feed(shared_database, site, steady(zone, "people", 30) + steady(removed, "people", 30))
    score(shared_database)
    minutes = stress_of(shared_database, site, zone)
    assert (
        minutes[T0 + 29 * MINUTE].drivers["crowding"]
        > 0.5
        > 0
        > minutes[T0 + 30 * MINUTE].drivers["crowding"]
    )
    assert max(stress_of(shared_database, site, removed)) == T0 + 29 * MINUTE
    assert stress_of(shared_database, site, zone, "1h")[T0].covered_s == 3600


def test_new_settings_rescore_the_building(shared_database):
    (site, (zone, _)), (twin, (same, _)) = add_building(shared_database), add_building(shared_database)
    change = BuildingChange(timezone="Asia/Kolkata", neutral_temperature=28)
    change_building(shared_database, twin, change)
    feed(shared_database, site, steady(zone, "temperature", 28, start=T0 + 45 * MINUTE))
    feed(shared_database, twin, steady(same, "temperature", 28, start=T0 + 45 * MINUTE))
    score(shared_database)
    assert stored_predictions(shared_database, zone) != stored_predictions(shared_database, same)
    change_building(shared_database, site, change)
    score(shared_database)
    assert stored_predictions(shared_database, zone) == stored_predictions(shared_database, same)


def test_a_crash_while_scoring_loses_no_work(shared_database, monkeypatch):
    site, (zone, _) = add_building(shared_database)
    feed(shared_database, site, steady(zone, "noise", 60))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(scorer.predictions, "replace_hours", lambda *_: 1 / 0)
        score(shared_database)
    assert stress_of(shared_database, site, zone) == {}
    score(shared_database)
    assert len(stress_of(shared_database, site, zone)) == 70


def test_several_scorers_never_do_a_job_twice(database):
    site, zones = add_building(database, names=[str(number) for number in range(12)])
    feed(database, site, [row for zone in zones for row in steady(zone, "noise", 60, minutes=600)])
    with ThreadPoolExecutor(4) as pool:
        written = list(pool.map(lambda _: score(database, budget=5 * HOUR), range(4)))
    assert sum(written) == 12 * 610
    assert all(stored_predictions(database, zone) == stored_predictions(database, zones[0]) for zone in zones)


def test_readings_written_while_scorers_run_are_all_scored(database):
    site, (zone, clean) = add_building(database)
    rows = [(zone, "noise", T0 + minute * MINUTE, 40.0 + minute) for minute in range(30)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda row: (feed(database, site, [row]), score(database)), rows))
    feed(database, site, [(clean, *row[1:]) for row in rows])
    score(database)
    assert stored_predictions(database, zone) == stored_predictions(database, clean)


def test_footfall_counters_add_up(shared_database):
    site, (two, one) = add_building(shared_database)
    rows = steady(Source("", two, "east"), "footfall", 100) + steady(Source("", two, "west"), "footfall", 50)
    feed(shared_database, site, rows + steady(one, "footfall", 150))
    score(shared_database)
    assert stored_predictions(shared_database, two) == stored_predictions(shared_database, one)


def test_history_that_came_in_many_batches_is_scored_once(database):
    site, zone_ids = add_building(database)
    for hour in range(12):
        start = T0 + hour * HOUR
        feed(
            database, site, [row for id_ in zone_ids for row in steady(id_, "noise", 50 + hour, start=start)]
        )
    written = score(database, budget=6 * HOUR)
    assert written == sum(len(stress_of(database, site, zone_id)) for zone_id in zone_ids)


def test_two_ranges_in_neighbouring_hours_leave_each_hour_its_own_minutes(database):
    site, (zone, clean) = add_building(database)
    for each in (zone, clean):
        feed(database, site, steady(each, "noise", 70, minutes=180))
    score(database)
    with database.write() as transaction:
        ranges = spans_of((zone, T0 + minute * MINUTE, T0 + (minute + 5) * MINUTE) for minute in (40, 75))
        stale.mark_zones(transaction, ranges, widened=True)
    assert score(database) == 10
    assert stored_predictions(database, zone) == stored_predictions(database, clean)


def test_a_year_between_two_spells_of_data_is_stepped_over(database):
    (site, (zone, _)), (twin, (same, _)) = add_building(database), add_building(database)
    change = BuildingChange(timezone="Asia/Kolkata", neutral_temperature=28)
    change_building(database, twin, change)

    def spell(place, days):
        return steady(place, "temperature", 28, start=T0 - days * DAY + 45 * MINUTE)

    feed(database, site, spell(zone, 365) + spell(zone, 0))
    feed(database, twin, spell(same, 365) + spell(same, 0))
    load(database, site, spell(zone, 200))
    score(database)
    # Its predictions are then all that is left of the middle spell.
    undo(database, site, None)
    change_building(database, site, change)
    transactions = list(scorer.score_stale(database, lambda: LATER))
    assert len(transactions) <= 4 and sum(transactions) == 140
    assert stored_predictions(database, zone) == stored_predictions(database, same)
