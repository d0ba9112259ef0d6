from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from inference.models.curves import builtin_model
from inference.models.interface import Conditions
from inference.studies.reading import read_study
from inference.training.calibration import calibrate_curves
from inference.training.candidates import Recipe, run_trial
from inference.training.metrics import correlate
from inference.training.verdict import recommend, score_candidates
from inference.training.walks import predict_along
from ingest.studies.aligned import Aligned
from ingest.studies.tables import finish_table
from tests.support.walk_tables import START_S, make_study, make_walks, write_walks
from twin.errors import BadInput

FAST = Recipe(fast=True)


def heights(model):
    return {curve.input: curve.height for curve in model.curves}


@pytest.mark.parametrize("null", [{"drift": 1}, {"drift": 0, "effect": 3, "shifted": True}])
def test_nothing_beats_the_clock_where_there_is_nothing_to_find(null):
    alarms = 0
    for seed in range(40):
        study = replace(make_study(seed, people=6, seconds=150, **null), origin=None)
        trial = run_trial(study, Recipe(seed=seed, fast=True))
        alarms += any(trial.gain(name).beats_clock for name in trial.predicted.columns.drop("clock"))
    assert alarms <= 5


@pytest.mark.parametrize(("sites", "by"), [(1, "participant"), (30, "site")])
def test_a_planted_effect_is_found_under_drift(sites, by):
    trial = run_trial(make_study(people=10 if sites == 1 else 30, sites=sites, seconds=600, effect=2.5), FAST)
    scores = score_candidates(trial)
    assert trial.split.by == by
    assert recommend(scores) == "calibrated"
    assert scores[2].coverage == pytest.approx(0.9, abs=0.08)


def test_the_clock_on_real_walks(shared_data):
    trial = run_trial(replace(read_study(shared_data / "walks" / "esum-zurich.csv"), origin=None), FAST)
    assert correlate(trial.rows["gsr_z"], trial.predicted["clock"]) == pytest.approx(0.40, abs=0.05)


def test_what_is_tested_never_shapes_its_own_prediction():
    study = make_study(people=30, sites=30, seconds=60, effect=2)
    trial = run_trial(study, FAST)
    flipped = study.table["gsr_z"].mask(trial.split.final.test, -study.table["gsr_z"])
    again = run_trial(replace(study, table=study.table.assign(gsr_z=flipped)), FAST)
    assert again.predicted.equals(trial.predicted)
    assert again.drift.equals(trial.drift)


def test_drift_does_not_raise_the_curve_of_a_channel_that_follows_it():
    study = make_study(people=20)
    assert correlate(study.table["gsr_z"], study.table["temperature"]) > 0.8
    fitted = heights(calibrate_curves(study))
    assert fitted["temperature"] < heights(builtin_model())["temperature"] * 1.2
    assert fitted["noise"] < heights(builtin_model())["noise"] * 0.6


def test_signs_are_kept_and_unmeasured_curves_stay():
    fitted = heights(calibrate_curves(make_study(effect=-3)))
    assert 0 < fitted["noise"] < 0.05
    assert fitted["crowding"] == heights(builtin_model())["crowding"]


def test_reference_conditions_give_zero_even_outside_the_trained_range():
    study = make_study(effect=3)
    model = calibrate_curves(replace(study, table=study.table.assign(noise=study.table["noise"].clip(60))))
    traces = {curve.input: np.full(1, curve.reference, dtype=np.float32) for curve in builtin_model().curves}
    prediction = model.predict(Conditions(traces, 1, 0))
    assert prediction.gsr_z[0] == pytest.approx(0, abs=1e-4)
    assert prediction.outside[0]


def test_drift_through_walks_that_follow_each_other_is_the_clocks():
    random, second = np.random.default_rng(0), np.arange(450)
    outings = [
        pd.DataFrame(
            {"site": second // 150, "participant": f"p{person}", "time": (START_S + second) * 1_000_000}
        )
        .astype({"site": str})
        .assign(
            walk=lambda rows: rows["participant"] + rows["site"],
            gsr=2 + second / 200 + random.normal(0, 0.1, 450),
            noise=55 + 10 * (second // 150) + random.normal(0, 1, 450),
        )
        for person in range(8)
    ]
    scores = score_candidates(run_trial(Aligned(finish_table(pd.concat(outings))[0], "legs", None), FAST))
    assert scores[0].r > 0.95 and not any(score.beats_clock for score in scores)


def test_people_with_no_input_are_not_counted():
    study = make_study(people=5)
    study.table.loc[study.table["participant"] != "p0", ["temperature", "noise"]] = np.nan
    with pytest.raises(BadInput, match=r"Too few people \(1\)"):
        run_trial(study, FAST)


def test_a_curve_that_was_not_fitted_keeps_its_doubt():
    model = calibrate_curves(make_study(effect=2))

    def width(pm25):
        prediction = model.predict(Conditions({"noise": np.float32([66]), "pm25": np.float32([pm25])}, 1, 23))
        return float(prediction.high[0] - prediction.low[0])

    assert width(150) > width(8) + 0.05


def test_constant_inputs_give_a_level_prediction():
    study = make_study()
    study.table[["temperature", "noise"]] = 28, 45
    assert np.ptp(predict_along(study, builtin_model()).gsr_z) == 0


def test_a_tables_slower_readings_are_held_and_its_slips_are_named(tmp_path):
    walks = make_walks(people=2)
    walks["noise"] = walks["noise"].where(walks.groupby("walk").cumcount() % 4 == 0)
    held = read_study(write_walks(tmp_path / "sparse.csv", walks)).table["noise"]
    assert held.tolist() == pytest.approx(walks["noise"].ffill().tolist())
    with pytest.raises(BadInput, match="differ only in case"):
        read_study(write_walks(tmp_path / "case.csv", walks.replace({"participant": {"p1": "P0"}})))
    with pytest.raises(BadInput, match="not in µS"):
        read_study(write_walks(tmp_path / "unit.csv", walks.rename(columns={"gsr": "GSR (nS)"})))


def test_light_alone_trains_no_network_since_it_could_score_no_zone():
    study = make_study(people=3)
    table = study.table.rename(columns={"noise": "illuminance"}).drop(columns="temperature")
    trial = run_trial(replace(study, table=table), Recipe())
    assert "network" not in trial.predicted and "left out" in trial.notes[0]
