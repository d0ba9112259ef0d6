"""Fits each candidate on one part of a study, and predicts the part that it never saw."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
import pandas as pd

from inference.models.curves import CurveModel, builtin_model
from inference.models.interface import TOO_LITTLE
from inference.training.calibration import calibrate_curves
from inference.training.clock import Clock, fit_clock, time_on_outing
from inference.training.forest import describe_windows, predict_by_forest
from inference.training.metrics import Gain, Values, compare_with_clock
from inference.training.splits import Fold, Split, split_study
from inference.training.walks import predict_along
from ingest.studies.aligned import CHANNEL_INPUTS, WINDOW_S, Aligned
from twin.errors import BadInput
from twin.progress import OnProgress

if TYPE_CHECKING:
    from inference.training.network import FittedNetwork

CLOCK, BUILT_IN, CALIBRATED, NETWORK, FOREST = "clock", "built-in", "calibrated", "network", "random forest"
QUICK = (CLOCK, BUILT_IN, CALIBRATED)
_VARIANTS: dict[str, Literal["fused", "vision only", "sensors only", "mean pooling"]] = {
    NETWORK: "fused",
    "vision only": "vision only",
    "sensors only": "sensors only",
    "mean pooling": "mean pooling",
}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    seed: int = 0
    fast: bool = False
    paper: bool = False
    fine_tune: bool = False


class _Fit(NamedTuple):
    predicted: Values
    """For the rows that were asked for, without the clock."""
    clock: Clock
    """The drift that goes with it."""
    model: "CurveModel | FittedNetwork | None" = None


@dataclass
class Trial:
    """Every candidate's predictions for the held-out ends of windows."""

    study: Aligned
    recipe: Recipe
    split: Split
    notes: list[str]
    rows: pd.DataFrame
    """From the study's table, with `tested`, which is false for validation sites."""
    predicted: pd.DataFrame
    """A column for each candidate."""
    drift: pd.DataFrame
    """The clock that goes with each candidate, about each person's mean."""
    models: "dict[str, CurveModel | FittedNetwork]" = field(default_factory=dict)
    """Those that can be served, ready for a bundle."""

    def gain(self, name: str) -> Gain:
        tested = self.rows["tested"]
        # Both sides learnt from the same people: a slow candidate's drift is the plain clock of its own folds.
        return compare_with_clock(
            self.rows[tested],
            clock=self.drift[CLOCK if name in QUICK else name][tested].to_numpy(),
            with_clock=(self.drift[name] + self.predicted[name])[tested].to_numpy(),
            candidates=len(self.predicted.columns) - 1,
        )


def keep_scorable(study: Aligned) -> Aligned:
    """The segments that have skin conductance, an input and a whole window, timed from their outing's start."""
    study = study.take(study.table["gsr_z"].groupby(study.table["segment"]).transform("count") >= WINDOW_S)
    if study.table.empty:
        raise BadInput(
            f"{study.name} has no {WINDOW_S} unbroken seconds of skin conductance; "
            "give walks with a wristband, at one row a second."
        )
    if not study.inputs and not study.footage:
        raise BadInput(f"{study.name} has nothing to predict from; add sensor readings or video.")
    table = study.table
    informed = table[study.inputs].notna().any(axis=1) | (table.get("frame", -1) >= 0)
    if not (kept := informed.groupby(table["segment"]).transform("any")).all():
        study = replace(
            study.take(kept), notes=(*study.notes, f"Left out {(~kept).sum():,} seconds with no input.")
        )
    return replace(study, table=study.table.assign(elapsed_s=time_on_outing(study.table)))


def run_trial(study: Aligned, recipe: Recipe, *, on_progress: OnProgress = lambda share: None) -> Trial:
    study = keep_scorable(study)
    names, notes = _choose_candidates(study, recipe)
    # With video there are four networks to a fold.
    split = split_study(study.table, seed=recipe.seed, slow_folds=3 if "vision only" in names else 5)
    fitter = _Fitter(study, recipe)
    if not fitter.windows.shape[1]:
        names.remove(FOREST)
        notes.append("The random forest is left out, having no readings or scene content to work on.")
    predicted, drift = ({name: np.full(len(study.table), np.nan) for name in names} for _ in range(2))
    models = {}
    for done, name in enumerate(names):
        folds = split.folds if name in QUICK else split.slow_folds
        for number, fold in enumerate(folds):
            on_progress((done + number / len(folds)) / len(names))
            asked = fold.test | (fold.validation & ~fold.train)
            fit = fitter.fit(name, fold, asked)
            predicted[name][asked], drift[name][asked] = fit.predicted, fit.clock.drift(study.table[asked])
        if name in (CALIBRATED, NETWORK) and study.origin:
            final = fit if split.by == "site" else fitter.fit(name, split.final, split.final.validation)
            assert final.model is not None
            models[name] = final.model
    held = fitter.ends & ~np.isnan(predicted[CLOCK])
    rows = study.table.assign(tested=np.any([fold.test for fold in split.folds], axis=0))[held]
    return Trial(
        study, recipe, split, notes, rows, pd.DataFrame(predicted)[held], pd.DataFrame(drift)[held], models
    )


def _choose_candidates(study: Aligned, recipe: Recipe) -> tuple[list[str], list[str]]:
    sensed = set(study.inputs) & set(CHANNEL_INPUTS)
    networks: list[str]
    if recipe.fast:
        networks, notes = [], ["A fast run leaves out the networks, and the forest's scene content."]
    elif not study.footage and sensed.issubset(TOO_LITTLE):
        networks = []
        notes = ["The study has no video, and no readings beyond light, so the networks are left out."]
    elif not study.footage:
        networks = [NETWORK]
        notes = [
            "The study has no video, so vision only, mean pooling and the forest's scene content are left "
            "out, and the network is the same as sensors only."
        ]
    elif not sensed:
        networks = [name for name in _VARIANTS if name != "sensors only"]
        notes = ["The study has no sensor readings, so sensors only is left out."]
    else:
        networks, notes = list(_VARIANTS), []
    return [CLOCK, BUILT_IN, CALIBRATED, *networks, FOREST], notes


class _Fitter:
    def __init__(self, study: Aligned, recipe: Recipe) -> None:
        self.study, self.recipe = study, recipe
        self.ends = np.zeros(len(study.table), dtype=bool)
        self.ends[study.window_ends()] = True
        self.windows = describe_windows(study, geometry=not recipe.paper, scenes=not recipe.fast)

    def fit(self, name: str, fold: Fold, asked: np.ndarray) -> _Fit:
        study, taught = self.study, fold.train & self.ends
        table = study.table[taught]
        if name in (BUILT_IN, CALIBRATED):
            model = builtin_model() if name == BUILT_IN else calibrate_curves(study.take(fold.train))
            response = predict_along(study, model).gsr_z.astype(float)
            # A served model is 0 at reference conditions, and a z-score at the person's mean.
            response += table["gsr_z"].mean() - response[taught].mean()
            return _Fit(response[asked], fit_clock(table, table["gsr_z"] - response[taught]), model)
        clock = fit_clock(table, table["gsr_z"])
        if name == CLOCK:
            return _Fit(clock.predict(study.table[asked]), clock)
        target = study.table["gsr_z"].to_numpy() - clock.drift(study.table)
        if name == FOREST:
            return _Fit(
                predict_by_forest(
                    self.windows[taught], target[taught], self.windows[asked], seed=self.recipe.seed
                ),
                clock,
            )
        from inference.training.network import fit_network

        steady = replace(study, table=study.table.assign(gsr_z=target))
        network = fit_network(
            steady.take(fold.train & ~fold.validation),
            steady.take(fold.validation),
            variant=_VARIANTS[name],
            paper=self.recipe.paper,
            fine_tune=self.recipe.fine_tune,
            seed=self.recipe.seed,
        )
        return _Fit(np.asarray(network.predict(study.take(asked)), dtype=float), clock, network)
