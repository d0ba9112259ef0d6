from dataclasses import replace

import numpy as np
import pytest

from api.operations.whatif.wording import beyond_training, cut_short
from api.operations.whatif.zone_outcomes import stress_fields
from inference.scenarios import replay
from inference.scenarios.plan import plan_changes
from inference.scenarios.scenario import parse_scenario
from tests.support.settings_of_rooms import setting_of
from tests.support.store import T0
from twin.times import HOUR


def replayed(setting, *changes, days=1, **options):
    parsed = parse_scenario({"change": list(changes)}).change
    plan = plan_changes(setting, parsed, read_geometry=None, on_progress=None)
    run = replay.Replay(setting, plan.edited, plan.effects, T0 + HOUR * np.arange(24 * days + 1)).run
    return plan, run(setting.building.zones, is_typical=True, **{"on_progress": lambda _: None} | options)


@pytest.fixture
def half_shapeless():
    setting = setting_of("AB", (), {"peak_people": 10})
    a, b = setting.building.zones
    return replace(setting, building=replace(setting.building, zones=(a, replace(b, footprint=None))))


@pytest.mark.parametrize(
    "change",
    [
        {"channel": "people", "add": 30},
        {"channel": "crowding", "set": 2},
        {"channel": "footfall", "set": 200},
        {"kind": "demand", "scale": 2},
    ],
)
def test_people_in_a_zone_with_no_floor_area_have_an_unknown_effect(half_shapeless, change):
    plan, _ = replayed(half_shapeless, change)
    assert plan.beyond_model == {2}
    assert "no floor area for 'B'" in plan.unanswered[0]


def test_a_density_does_not_empty_a_zone_with_no_floor_area(half_shapeless):
    plan, sums = replayed(half_shapeless, {"channel": "crowding", "set": 2}, {"channel": "noise", "add": 40})
    b = stress_fields(sums[2], half_shapeless.model)
    assert not plan.beyond_model and list(b["conditions"]) == ["noise"]


def test_a_change_that_is_cut_short_says_where():
    setting = setting_of("ABC")
    _, sums = replayed(
        setting,
        {"zones": "A", "channel": "humidity", "add": 90},
        {"zones": "B", "channel": "humidity", "set": 100},
        {"zones": "C", "channel": "people", "set": 0},
    )
    assert sums[1]["scenario_input_humidity"].sum() == pytest.approx(100 * 86_400)
    (note,) = cut_short(setting, sums)
    assert note.startswith("In 'A', humidity would at times leave its range of 0 to 100 %")


def test_a_change_wholly_beyond_a_models_training_is_unknown_and_not_zero():
    setting = setting_of("ABC")
    noise = next(curve for curve in setting.model.curves if curve.input == "noise")
    setting = replace(setting, model=replace(setting.model, curves=(replace(noise, trained=(20, 25)),)))
    _, sums = replayed(
        setting, {"zones": "A", "channel": "noise", "add": 6}, {"zones": "B", "channel": "noise", "set": 20}
    )
    a, b, c = (stress_fields(own, setting.model) for own in sums.values())
    assert "delta" not in a and b["delta"] < 0 and c["delta"] == 0
    assert next(beyond_training(setting, sums)).startswith("In 'A', 'B', an input is beyond")


def test_zones_whose_steps_are_not_wanted_keep_only_their_totals():
    setting = setting_of("AB")
    _, whole = replayed(setting, days=8)
    _, lean = replayed(setting, days=8, stepwise={1})
    assert np.array_equal(lean[1]["gsr_z"], whole[1]["gsr_z"])
    assert {name: list(total) for name, total in lean[2].items()} == {
        name: [pytest.approx(steps.sum())] for name, steps in whole[2].items()
    }


def test_more_cores_hold_no_more_weeks_in_memory(monkeypatch):
    setting, read, ahead = setting_of("ABCDEF"), [], []
    typical = type(setting)._typical
    monkeypatch.setattr(replay, "usable_cores", lambda: 64)
    monkeypatch.setattr(type(setting), "_typical", lambda *given: read.append(1) or typical(*given))
    replayed(setting, days=7, on_progress=lambda _: ahead.append(len(read) - len(ahead)))
    assert max(ahead) == 3
