import json
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from api.operations import exports_tables
from api.operations.heatmaps import show_compact_heatmap, show_heatmap, show_heatmap_as_json
from api.operations.stress import rank_zones
from api.operations.zones import read_building
from inference.scale import compute_stress
from inference.summaries import periods
from inference.summaries.sums import add_up
from tests.support.store import ALL_TIME, T0, add_building, feed, score, steady, stress_of
from twin.times import DAY, HOUR, MINUTE, Period, parse_step, to_instant

CLOCKS_CHANGE = to_instant(datetime.fromisoformat("2026-04-05T03:00+10:30"))
START = CLOCKS_CHANGE - 2 * DAY


@pytest.fixture(scope="module")
def scored(shared_database):
    """Four days with a gap, across a clock change in a zone whose hours start at half past."""
    site, (zone, _) = add_building(shared_database, timezone="Australia/Adelaide")
    noise = np.random.default_rng(1).uniform(40, 95, 4 * 144)
    rows = [
        (zone, "noise", START + 10 * slot * MINUTE + 7_000_000, value) for slot, value in enumerate(noise)
    ]
    feed(shared_database, site, rows[:100] + rows[160:])
    score(shared_database)
    return shared_database, site, zone, stress_of(shared_database, site, zone)


def mean_of(points):
    return np.average([point.gsr_z for point in points], weights=[point.covered_s for point in points])


@settings(max_examples=25)
@given(
    st.integers(-99, 5000),
    st.integers(1, 3000),
    st.sampled_from(["7m", "1h", "3h", "1d", "1w"]),
    st.integers(3, 50),
)
def test_every_step_and_period_is_the_mean_of_its_minutes(scored, first, count, step, limit):
    database, site, zone, minutes = scored
    period = Period(START + first * MINUTE, START + (first + count) * MINUTE)
    inside = {time: point for time, point in minutes.items() if period.start <= time < period.end}
    steps = stress_of(database, site, zone, step, period, limit=limit)
    assert sum(point.covered_s for point in steps.values()) == sum(
        point.covered_s for point in inside.values()
    )
    for (start, point), end in zip(steps.items(), [*list(steps)[1:], period.end], strict=False):
        assert point.gsr_z == pytest.approx(
            mean_of([inside[time] for time in inside if start <= time < end]), abs=2e-4
        )
        assert point.stress == pytest.approx(compute_stress(point.gsr_z), abs=0.02)
    heatmap, _ = show_heatmap(database, site, "Ground", period)
    assert json.loads(show_heatmap_as_json(database, site, "Ground", period)) == heatmap.model_dump(
        mode="json"
    )
    on_the_map = heatmap.zones[0]
    compact = show_compact_heatmap(database, site, "Ground", period)
    assert compact.without_data == [each.id for each in heatmap.zones if each.gsr_z is None]
    assert compact.id == ([zone] if inside else [])
    if inside:
        fields = {
            name: values[0] for name, values in compact if hasattr(on_the_map, name) and name != "storey"
        }
        fields |= dict(compact.bases[compact.basis[0]])
        assert len(fields) == 15 and fields == on_the_map.model_dump(include=set(fields))
    assert on_the_map.gsr_z == (pytest.approx(mean_of(inside.values()), abs=2e-4) if inside else None)


def test_the_day_of_a_clock_change_has_25_hours(scored):
    days = {point.time.isoformat(): point.covered_s for point in stress_of(*scored[:3], "1d").values()}
    assert days["2026-04-05T00:00:00+10:30"] == 25 * 3600 and days["2026-04-06T00:00:00+09:30"] == 24 * 3600


@pytest.mark.parametrize("step", ["1s", "20s", "90s"])
def test_steps_under_a_minute_hold_exactly_the_covered_seconds(scored, step):
    database, site, zone, _ = scored
    points = stress_of(database, site, zone, step, Period(START - HOUR, START + 5 * MINUTE), limit=7)
    assert sum(point.covered_s for point in points.values()) == 293


def test_zones_rank_by_person_hours_only_where_all_count_people(shared_database):
    site, (busy, long, unknown) = add_building(shared_database, names="ABC")
    hot_and_loud = [(busy, 60, 20), (long, 120, 1)]
    for zone, minutes, people in hot_and_loud:
        for channel, value in (("noise", 95), ("temperature", 33), ("people", people)):
            feed(shared_database, site, steady(zone, channel, value, minutes=minutes))
    score(shared_database)
    ranking = rank_zones(shared_database, site, Period(T0, T0 + DAY))
    assert (ranking.ranked_by, [zone.id for zone in ranking.zones], ranking.zones_without_data) == (
        "person_hours",
        [busy, long],
        1,
    )
    assert ranking.zones[0].high_person_hours == pytest.approx(20 * 70 / 60, abs=0.02)

    feed(shared_database, site, steady(unknown, "noise", 110, minutes=300))
    score(shared_database)
    ranking = rank_zones(shared_database, site, ALL_TIME)
    assert (ranking.ranked_by, [zone.id for zone in ranking.zones]) == ("hours", [unknown, long, busy])
    assert (ranking.zones[0].high_person_hours, ranking.zones[0].coverage) == (None, 0.167)


@pytest.mark.parametrize(
    ("step", "page"), [("1h", 10_000), ("1h", 14), ("7m", 9), ("1m", 700), ("30s", 10_000)]
)
def test_a_table_of_many_zones_has_each_ones_steps_in_the_order_asked(
    shared_database, monkeypatch, step, page
):
    site, ids = add_building(shared_database, names="ABCD", timezone="Asia/Kolkata")
    for index, zone in enumerate(ids[:3]):
        channel = ("noise", "humidity", "voc")[index]
        feed(shared_database, site, steady(zone, channel, 80, start=T0 + 50 * index * MINUTE, minutes=70))
    score(shared_database)
    monkeypatch.setattr(exports_tables, "ROWS_PER_PAGE", page)
    zones = read_building(shared_database, site).zones[::-1]
    pieces = list(exports_tables.stream_predictions(shared_database, site, zones, ALL_TIME, parse_step(step)))
    assert max(map(len, pieces)) <= page
    assert [
        (row["name"], row["time"], row["gsr_z"], row["inputs"], row["from_noise"], row["from_camera"])
        for piece in pieces
        for row in piece.to_pylist()
    ] == [
        (zone.name, point.time, point.gsr_z, " ".join(point.inputs), point.drivers["noise"], None)
        for zone in zones
        for point in stress_of(shared_database, site, zone.id, step).values()
    ]


@pytest.mark.parametrize("rows_at_once", [300_000, 50])
def test_zones_with_opening_hours_rank_by_their_open_minutes(shared_database, monkeypatch, rows_at_once):
    site, ids = add_building(shared_database, names="ABC")
    for zone, noise in zip(ids, (70, 95, 80), strict=True):
        feed(shared_database, site, steady(zone, "noise", noise, start=T0 + 8 * HOUR, minutes=240))
    score(shared_database)
    monkeypatch.setattr(periods, "_ROWS_PER_PAGE", rows_at_once)
    zones = [replace(zone, hours="Mo-Fr 09:30-11:15") for zone in read_building(shared_database, site).zones]
    with shared_database.read() as transaction:
        sums = periods.read_open_totals(transaction, zones, ALL_TIME, "UTC", ("seconds", "gsr_z"))
    totals = add_up(sums, by=["zone_id"])
    is_open = Period(T0 + 570 * MINUTE, T0 + 675 * MINUTE)
    assert totals["seconds"].tolist() == [105 * 60] * 3
    assert totals["gsr_z"] / totals["seconds"] == pytest.approx(
        [mean_of(stress_of(shared_database, site, zone, "1m", is_open).values()) for zone in ids], abs=2e-4
    )
