import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from api.operations.whatif.run import run_whatif
from inference.models.curves import builtin_model
from inference.scenarios.scenario import parse_scenario
from tests.support.store import T0, add_building, feed, score, steady, stored_predictions, stress_of
from twin.errors import BadInput, TooLarge
from twin.store.database import Database
from twin.times import MINUTE, SECOND, to_instant

DAY = {"from": "2026-03-02T00:00Z", "to": "2026-03-03T00:00Z"}
RANGES = {
    "noise": (30, 95),
    "temperature": (15, 35),
    "people": (0, 40),
    "footfall": (0, 300),
    "voc": (0, 900),
}
READINGS = st.lists(
    st.sampled_from(sorted(RANGES)).flatmap(
        lambda channel: st.tuples(
            st.integers(0, 1), st.just(channel), st.integers(0, 4 * 3600), st.floats(*RANGES[channel])
        )
    ),
    min_size=1,
    max_size=40,
    unique_by=lambda reading: reading[:3],
)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with Database(f"sqlite:///{tmp_path_factory.mktemp('whatif')}/store.db") as database:
        yield database


def run(database, site, *changes, **more):
    return run_whatif(database, site, parse_scenario(DAY | {"change": list(changes)} | more))


def recorded(database, readings):
    site, ids = add_building(database)
    feed(
        database,
        site,
        [(ids[zone], channel, T0 + at * SECOND, value) for zone, channel, at, value in readings],
    )
    return site, ids


def response(name, value):
    return float(next(curve for curve in builtin_model().curves if curve.input == name).respond(value))


@settings(max_examples=10)
@given(readings=READINGS)
def test_an_empty_scenario_equals_its_baseline_and_the_stored_predictions(shared_database, readings):
    site, ids = recorded(shared_database, readings)
    replayed = run(shared_database, site)
    score(shared_database)
    before = [stored_predictions(shared_database, zone_id) for zone_id in ids]
    from_store = run(shared_database, site)
    by_minute = run(shared_database, site, {"channel": "noise", "add": 0}, step="1m")
    for zone_id, *outcomes in zip(ids, replayed.zones, from_store.zones, by_minute.zones, strict=True):
        (day,) = stress_of(shared_database, site, zone_id, "1d").values() or [None]
        for outcome in outcomes:
            if day is None:
                assert (outcome.baseline, outcome.delta) == (None, None)
                continue
            assert (outcome.delta, outcome.delta_low, outcome.delta_high) == (0, 0, 0)
            assert outcome.scenario == outcome.baseline == pytest.approx(day.gsr_z, abs=1.1e-4)
            assert outcome.baseline_high == pytest.approx(day.high, abs=1.1e-4)
            assert (outcome.covered_s, set(outcome.assumed)) == (day.covered_s, set(day.assumed))
        if steps := outcomes[-1].steps:
            minutes = {
                to_instant(at): z
                for at, z in zip(by_minute.times, steps.scenario, strict=True)
                if z is not None
            }
            stored = {at: point.gsr_z for at, point in stress_of(shared_database, site, zone_id).items()}
            assert minutes == pytest.approx(stored, abs=1.1e-4)
    assert before == [stored_predictions(shared_database, zone_id) for zone_id in ids]


@settings(max_examples=30)
@given(READINGS, st.floats(0, 40), st.floats(0, 1), st.sampled_from(["people", "crowding", "footfall"]))
def test_less_noise_or_crowding_never_raises_stress(store, readings, quieter, share, crowd):
    site, _ = recorded(store, readings)
    result = run(
        store, site, {"channel": "noise", "add": -quieter}, {"channel": crowd, "scale": share}, step="1m"
    )
    for zone in (zone for zone in result.zones if zone.baseline is not None):
        assert max(delta for delta in zone.steps.delta if delta is not None) <= 0
        assert zone.high_hours.delta <= 0 and zone.delta_low <= zone.delta <= zone.delta_high
        assert not zone.high_person_hours or zone.high_person_hours.delta <= 0


@pytest.fixture(scope="module")
def loud(store):
    """A is loud, hot and has ten people, all day in Singapore. B has a thermometer, and C nothing."""
    site, (a, b, _) = add_building(store, timezone="Asia/Singapore", names=("A", "B", "C"))
    levels = [
        (a, "noise", 85),
        (a, "people", 10),
        (a, "temperature", 26),
        (a, "co2", 900),
        (b, "temperature", 23),
    ]
    feed(
        store, site, [row for level in levels for row in steady(*level, start=T0 - 30 * MINUTE, minutes=1500)]
    )
    score(store)
    return site


def test_a_change_follows_the_models_curve_in_its_own_hours_and_zones(store, loud):
    result = run(store, loud, {"zones": "A", "channel": "noise", "add": -25, "hours": "09:00-15:00"})
    a, b, c = result.zones
    drop = response("noise", 60) - response("noise", 85)
    by_hour = dict(zip((time.hour for time in result.times), a.steps.delta, strict=True))
    assert (by_hour[8], by_hour[10], by_hour[16]) == (0, pytest.approx(drop, abs=1e-4), 0)
    assert a.delta == a.drivers["noise"] == pytest.approx(drop / 4, rel=0.01)
    assert (a.delta_low, a.delta_high) == pytest.approx((1.3 * a.delta, 0.7 * a.delta), abs=2e-4)
    assert (a.high_person_hours.baseline, a.high_person_hours.scenario) == pytest.approx((240, 180), abs=0.3)
    assert result.high_person_hours == a.high_person_hours and result.basis == "recorded"
    assert (a.role, b.role, b.delta, c.baseline) == ("changed", "unchanged", 0, None)
    assert "associated with" in result.summary and result.model == builtin_model().name


@pytest.mark.parametrize(
    ("change", "channel", "expected"),
    [
        ({"channel": "Temperature", "set": "68 °F"}, "temperature", 20),
        ({"channel": "temperature", "add": -9, "unit": "F"}, "temperature", 21),
        ({"channel": "crowding", "set": 1}, "people", 25),
        ({"channel": "footfall", "add": "4320 people/h"}, "people", 15),
        ({"channel": "people", "add": -50}, "people", 0),
        ({"channel": "lighting", "set": "1.2 klx"}, "illuminance", 1200),
    ],
)
def test_amounts_take_units(store, loud, change, channel, expected):
    zone = run(store, loud, change | {"zones": ["A"]}).zones[0]
    assert zone.conditions[channel].scenario == pytest.approx(expected) and zone.delta


def test_a_change_that_the_model_cannot_read_is_unknown_and_not_zero(store, loud):
    result = run(store, loud, {"zones": ["A"], "channel": "co2", "scale": 0.5})
    assert (result.zones[0].delta, result.high_person_hours) == (None, None)
    assert result.zones[0].conditions["co2"].scenario == 450
    assert result.unanswered == [
        "Change 1 (co2): the model does not read CO₂, so any effect of that is unknown."
    ]


def test_a_change_to_an_input_with_no_sensor_may_come_to_nothing(store, loud):
    result = run(store, loud, {"zones": ["B"], "channel": "noise", "add": -6})
    b = result.zones[1]
    assert b.delta == pytest.approx(response("noise", 49) - response("noise", 55), abs=1e-4)
    assert b.delta_high > 0 and "noise" in b.assumed and "typical value" in result.notes[0]


def test_where_nothing_was_recorded_a_typical_day_stands_in_and_says_so(store, loud):
    change = {"zones": ["C"], "channel": "noise", "add": 10}
    result = run(store, loud, change, assume=[{"zones": ["C"], "peak_people": 7}])
    assert result.basis == "typical day" and "Nothing was recorded" in result.notes[0]
    assert result.zones[2].delta > 0 and {"noise", "crowding", "temperature"} <= set(result.zones[2].assumed)
    assert [(figure.name, figure.highest) for figure in result.assumptions] == [("peak_people", 7)]
    mixed = run(store, loud, change | {"zones": ["A", "C"]})
    assert mixed.basis == "recorded" and mixed.zones[2].baseline is None and "'C'" in mixed.notes[0]


def test_a_typical_day_has_the_intervals_of_inputs_that_were_never_measured(store, loud):
    change = {"zones": ["B"], "channel": "noise", "add": -6}
    thermometer_only = run(store, loud, change).zones[1]
    typical = run(store, loud, change, typical_day=True).zones[1]
    assert typical.delta < 0
    assert (typical.delta_low, typical.delta_high) == pytest.approx(
        (2.3 * typical.delta, -0.3 * typical.delta), abs=2e-4
    )
    # The one difference is that the temperature is unknown too.
    least, measured, most = (
        response("temperature", above) for above in (-4, 23 - loud.neutral_temperature, 7)
    )
    assert typical.baseline_high - thermometer_only.baseline_high == pytest.approx(
        1.3 * most - measured - 0.3 * abs(measured), abs=1e-3
    )
    assert typical.baseline_low - thermometer_only.baseline_low == pytest.approx(
        1.3 * least - measured + 0.3 * abs(measured), abs=1e-3
    )


def test_an_air_rate_of_next_to_nothing_is_refused(store, loud):
    with pytest.raises(BadInput, match="Assumption 1: no room is that airtight"):
        run(store, loud, {"kind": "ventilation", "scale": 2}, assume=[{"air_rate_per_h": 1e-300}])


def test_hours_that_may_be_on_a_twelve_hour_clock_are_refused(store, loud):
    with pytest.raises(BadInput, match=r"Change 1 .*write 17:00 or 05:00"):
        run(store, loud, {"channel": "noise", "add": -6, "hours": "9:00-5:00"})


def test_a_long_period_is_the_sum_of_its_days(store):
    site, (a, _) = add_building(store, timezone="Europe/Berlin")
    feed(store, site, [(a, "noise", T0 + hour * 60 * MINUTE, 50 + hour % 37) for hour in range(24 * 30)])
    whole = run_whatif(store, site, parse_scenario({"change": [{"channel": "noise", "add": -3}]}))
    assert len(whole.times) == 31
    for day in (7, 27):
        start, end = (time.isoformat() for time in whole.times[day : day + 2])
        alone = run(store, site, {"channel": "noise", "add": -3}, **{"from": start, "to": end})
        assert alone.zones[0].scenario == pytest.approx(whole.zones[0].steps.scenario[day], abs=1.1e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"zones": ["Lobby"], "channel": "noise", "add": 1}, r"Change 2 \(noise\): there is no zone 'Lobby'"),
        ({"types": ["platform"], "channel": "noise", "add": 1}, r"Change 2 \(noise\): no zone matches"),
        ({"storeys": ["Roof"], "channel": "noise", "add": 1}, r"Change 2 \(noise\): .* no storey 'Roof'"),
        ({"channel": "smell", "add": 1}, r"Change 2 \(smell\): there is no channel"),
        ({"channel": "noise", "add": "3 °C"}, r"Change 2 \(noise\): '°C' is not a unit of noise; use dBA"),
        ({"channel": "voc", "set": "100 index"}, r"Change 2 \(voc\): 'index' is not a unit"),
        ({"channel": "noise", "add": "1,5"}, r"Change 2 \(noise\): '1,5' is not an amount"),
        ({"channel": "noise", "add": True}, r"Change 2 \(noise\): `add` cannot be True"),
        ({"channel": "humidity", "set": 140}, r"Change 2 \(humidity\): 140 is no possible value"),
        ({"channel": "noise", "scale": -1}, r"Change 2 \(noise\): `scale` cannot be -1"),
        ({"channel": "noise", "add": 1, "set": 2}, r"Change 2 \(noise\): give exactly one"),
        (
            {"zone": "A", "channel": "noise", "add": 1},
            r"Change 2 \(noise\): it has no key `zone`; write `zones`",
        ),
        ({"channel": "noise", "add": 1, "hours": "rush"}, r"Change 2 \(noise\): `hours` cannot be 'rush'"),
        ({"kind": "plants"}, "Change 2: there is no kind 'plants'"),
        ("quieter", "Change 2: write it as"),
    ],
)
def test_a_wrong_entry_is_named(store, loud, change, message):
    with pytest.raises(BadInput, match=message):
        run(store, loud, {"channel": "noise", "add": 1}, change)


def test_a_huge_period_is_refused(store, loud):
    with pytest.raises(TooLarge, match="shorter period"):
        run(store, loud, **{"from": "1980-01-01", "to": "2190-01-01", "typical_day": True})


def test_cleaning_cannot_move_where_no_voc_was_recorded(store, loud):
    result = run(
        store, loud, {"kind": "cleaning", "zones": "A", "was": "07:00-08:00", "moved_to": "21:00-22:00"}
    )
    assert result.zones[0].baseline is not None and result.zones[0].delta is None


def test_a_change_past_the_channels_range_is_noted(store, loud):
    result = run(store, loud, {"zones": "A", "channel": "noise", "scale": 2})
    assert result.zones[0].conditions["noise"].scenario == pytest.approx(140)
    assert "range of 10 to 140 dBA" in result.notes[-1]


def test_a_day_from_one_end_follows_the_clocks_when_they_change(store):
    site, _ = add_building(store, timezone="Europe/Berlin")
    spring, autumn = (
        run_whatif(store, site, parse_scenario(end)) for end in ({"to": "2026-03-30"}, {"from": "2026-10-25"})
    )
    assert (len(spring.times), len(autumn.times)) == (23, 25)
