"""One whole evaluation of a study: both groupings, the ablations, the explanation and the final fit."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats
from threadpoolctl import threadpool_limits

from inference.restoration.bundles import Score
from inference.restoration.training.explanation import Explanation, explain_fold, join_explanations
from inference.restoration.training.exposures import Exposures, Mask, gather_exposures
from inference.restoration.training.folds import (
    BOOSTING,
    INDEX,
    Fit,
    Recipe,
    fit_fold,
    predict_held_out,
    score_candidates,
)
from inference.restoration.training.knees import FEWEST_SCENES, Shape
from ingest.studies.restoration_table import RestorationStudy
from twin.machine import usable_cores
from twin.progress import OnProgress

PARTICIPANT, SCENE = "participant", "scene"
SIGNIFICANCE = 0.01

_LEFT_OUT = {
    "without eye tracking": {"gaze_stability"},
    "without physiology": {"hrv", "eda"},
    "PRS only": {"hrv", "eda", "gaze_stability"},
}
_MOST_THREADS = 4


@dataclass(frozen=True, eq=False)
class Trial:
    study: RestorationStudy
    recipe: Recipe
    exposures: Exposures
    held_out: Mapping[str, pd.DataFrame]
    scores: Mapping[str, list[Score]]
    """Both by grouping."""
    ablations: list[Score]
    explanation: Explanation
    predicts_new_scenes: bool
    shapes: Mapping[str, Shape]
    final: Fit
    """On the whole study."""

    @property
    def served(self) -> str:
        return self.explanation.served


def run_trial(study: RestorationStudy, recipe: Recipe, *, on_progress: OnProgress = lambda _: None) -> Trial:
    exposures = gather_exposures(study)
    channels = tuple(exposures.scores.columns)
    targets = _list_ablations(channels) if recipe.ablations else {}
    tests = {group: exposures.split(group, recipe.seed) for group in (SCENE, PARTICIPANT)}
    runs = [
        (SCENE, channels),
        *((PARTICIPANT, kept) for kept in dict.fromkeys([channels, *targets.values()])),
    ]

    def work(group: str | None, kept: tuple[str, ...], test: Mask) -> tuple[Fit, dict[str, pd.DataFrame]]:
        fit = fit_fold(exposures, list(kept), ~test, recipe, baselines=bool(group) and kept == channels)
        return fit, explain_fold(exposures, test, fit, recipe) if group == SCENE else {}

    pool = ThreadPoolExecutor(min(usable_cores(), _MOST_THREADS))
    # The matrices are too small to share among cores, so each fold gets one.
    with threadpool_limits(1):
        try:
            jobs = {run: [pool.submit(work, *run, test) for test in tests[run[0]]] for run in runs}
            final = pool.submit(work, None, channels, np.zeros(len(exposures.place), dtype=bool))
            everything = [final, *(job for folds in jobs.values() for job in folds)]
            for done, job in enumerate(as_completed(everything), 1):
                job.result()
                on_progress(done / len(everything))
        finally:
            pool.shutdown(cancel_futures=True)
        predicted = {
            run: predict_held_out(exposures, tests[run[0]], [job.result()[0] for job in folds])
            for run, folds in jobs.items()
        }

    held_out = {group: predicted[group, channels] for group in (PARTICIPANT, SCENE)}
    scores = {group: score_candidates(frame) for group, frame in held_out.items()}
    ablations = {"full model": scores[PARTICIPANT][-1]}
    if exposures.graphs:
        ablations["without the graph"] = next(one for one in scores[PARTICIPANT] if one.name == BOOSTING)
    ablations |= {name: score_candidates(predicted[PARTICIPANT, kept])[-1] for name, kept in targets.items()}
    shap = [job.result()[1] for job in jobs[SCENE, channels]]
    explanation = join_explanations(exposures, shap, held_out[SCENE])
    predicts = scores[SCENE][-1].r2 > 0 and _beats_the_mean(exposures, held_out[SCENE], explanation.served)
    return Trial(
        study=study,
        recipe=recipe,
        exposures=exposures,
        held_out=held_out,
        scores=scores,
        ablations=[score.model_copy(update={"name": name}) for name, score in ablations.items()],
        explanation=explanation,
        predicts_new_scenes=predicts,
        shapes=explanation.find_shapes(recipe.seed) if predicts else {},
        final=final.result()[0],
    )


def _list_ablations(channels: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    """Those that take something from this study's index, and leave something."""
    kept = {name: tuple(one for one in channels if one not in out) for name, out in _LEFT_OUT.items()}
    return {name: left for name, left in kept.items() if 0 < len(left) < len(channels)}


def _beats_the_mean(exposures: Exposures, held_out: pd.DataFrame, served: str) -> bool:
    """Whether, scene by scene, the model's squared error is less than that of always predicting 0."""
    saved = held_out[INDEX] ** 2 - (held_out[INDEX] - held_out[served]) ** 2
    by_scene = saved.groupby(exposures.groups[SCENE]).mean().dropna()
    return len(by_scene) >= FEWEST_SCENES and bool(
        stats.ttest_1samp(by_scene, 0, alternative="greater").pvalue < SIGNIFICANCE
    )
