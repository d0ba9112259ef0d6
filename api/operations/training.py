"""Training on a study, and scoring a frozen model on one. Results go to files, never to the store."""

import shlex
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from api.operations.answers import Answer, as_cell
from inference.models.bundles import pack_bundle
from inference.models.interface import Evidence, Model
from inference.studies.reading import find_folder
from inference.training.candidates import BUILT_IN, CALIBRATED, NETWORK, Recipe, Trial, run_trial
from inference.training.frozen import FrozenScores, score_frozen
from inference.training.metrics import FEWEST_PEOPLE
from inference.training.verdict import (
    INTERVAL_LEVEL,
    CandidateScores,
    make_bundles,
    recommend,
    score_candidates,
)
from ingest.studies.aligned import Aligned, Origin
from ingest.studies.tables import write_aligned
from twin.errors import BadInput, NotFound
from twin.progress import OnProgress

_ALIGNED = "aligned.csv"


class WrittenBundle(Answer):
    candidate: str
    name: str
    path: Path


class Training(Answer):
    study: str
    origin: Origin | None
    recipe: Recipe
    split: Literal["site", "participant"]
    split_detail: str
    held_out_participants: int
    candidates: list[CandidateScores]
    interval_level: float = INTERVAL_LEVEL
    recommended: str
    beats_clock: bool
    """Whether any candidate does."""
    advice: list[str]
    notes: list[str]
    bundles: list[WrittenBundle]
    report: Path


class Evaluation(FrozenScores):
    study: str
    origin: Origin | None
    model: str
    evidence: Evidence
    notes: list[str]


def choose_folder(study: Path, output: Path | None, recipe: Recipe, *, export: bool) -> Path:
    """Whatever would stop the run at its end is found before it starts."""
    if not all(map(find_spec, ["sklearn"] if recipe.fast else ["sklearn", "torch", "onnx"])):
        raise NotFound("Training needs scikit-learn, PyTorch and ONNX; install roomtone[train].")
    own = find_folder(study)
    folder = output or (own / "training" if own else Path(f"{study.stem}-training"))
    written = (_ALIGNED, "splits.csv", "predictions.csv") if export else ()
    if study.resolve() in [(folder / name).resolve() for name in written]:
        raise BadInput(f"The export would overwrite {study.name}; give another folder with -o.")
    return folder


def train(study: Aligned, recipe: Recipe, folder: Path, *, on_progress: OnProgress) -> tuple[Training, Trial]:
    """Writes the bundles, and names the report."""
    folder.mkdir(parents=True, exist_ok=True)
    trial = run_trial(study, recipe, on_progress=on_progress)
    scores = score_candidates(trial)
    bundles = []
    for bundle in make_bundles(trial, scores):
        path = folder / f"{bundle.name}.zip"
        path.write_bytes(pack_bundle(bundle))
        bundles.append(WrittenBundle(candidate=bundle.card.kind, name=bundle.name, path=path))
    people = trial.rows["participant"][trial.rows["tested"]].nunique()
    training = Training(
        study=study.name,
        origin=study.origin,
        recipe=recipe,
        split=trial.split.by,
        split_detail=trial.split.sentence,
        held_out_participants=people,
        candidates=scores,
        recommended=recommend(scores),
        beats_clock=any(score.beats_clock for score in scores),
        advice=_advise(scores, bundles, study.origin, people),
        notes=[*study.notes, *trial.notes],
        bundles=bundles,
        report=folder / "report.html",
    )
    return training, trial


def _advise(
    scores: list[CandidateScores], bundles: list[WrittenBundle], origin: Origin | None, people: int
) -> list[str]:
    best = recommend(scores)
    winners = [score.name for score in scores if score.beats_clock]
    if best != BUILT_IN:
        advice = [f"The {best} model beats the clock on {people} held-out people, and is the one to use."]
    elif people < FEWEST_PEOPLE:
        advice = [
            f"Stay with the built-in model: it takes at least {FEWEST_PEOPLE} held-out people to tell whether "
            "a model beats the clock."
        ]
    elif not winners:
        advice = [
            f"Stay with the built-in model: on {people} held-out people, no candidate was clearly better than "
            "a clock that knows only the time on the walk.",
            "That does not show that the surroundings have no effect. More people, on more varied routes, "
            "would find a smaller one.",
        ]
    elif BUILT_IN in winners:
        advice = ["Stay with the built-in model: it beats the clock, and no model to replace it did better."]
    else:
        advice = [
            f"Stay with the built-in model: only {' and '.join(winners)} beat the clock, and only the "
            f"{CALIBRATED} model and the {NETWORK} can score a building."
        ]
    for bundle in bundles:
        if bundle.candidate == best:
            advice.append(f"Store it: roomtone models add {shlex.quote(str(bundle.path))}")
            advice.append(f"Then use it: roomtone models activate {bundle.name}")
    if origin is None:
        advice.append(
            "No bundle was written, since the study does not say where its data came from; "
            "train again with --origin real or --origin simulated."
        )
    elif origin == "simulated":
        advice.append(
            "The people are simulated, so this tests the method only, and its models can score only a "
            "simulated building."
        )
    return advice


def export_trial(training: Training, trial: Trial, folder: Path) -> None:
    """Enough to check every score elsewhere, and to repeat the run."""
    write_aligned(trial.study, folder / _ALIGNED)
    who = ["site", "participant", "walk"]
    walks = trial.study.table[who]
    roles = []
    for used_for, folds in {
        "clock and curves": trial.split.folds,
        "networks and forest": trial.split.slow_folds,
    }.items():
        for number, fold in enumerate(folds, 1):
            role = np.select(
                [fold.test, fold.validation, fold.train], ["test", "validation", "train"], "left out"
            )
            roles.append(walks.assign(candidates=used_for, fold=number, role=role).drop_duplicates())
    predictions = pd.concat(
        [
            trial.rows[[*who, "time", "elapsed_s", "gsr_z"]],
            trial.predicted,
            trial.drift.add_prefix("drift with "),
        ],
        axis=1,
    )[trial.rows["tested"]]
    predictions["time"] = pd.to_datetime(predictions["time"], unit="us", utc=True)
    for name, table in {
        "splits.csv": pd.concat(roles, ignore_index=True),
        "predictions.csv": predictions,
    }.items():
        table[who] = table[who].map(as_cell)
        table.insert(0, "origin", trial.study.origin)
        table.to_csv(folder / name, index=False, date_format="%Y-%m-%dT%H:%M:%SZ", float_format="%.6g")
    (folder / "run.json").write_text(training.model_dump_json(indent=2), encoding="utf-8")


def evaluate(model: Model, study: Aligned) -> Evaluation:
    notes = list(study.notes)
    if model.camera and not (
        study.footage and model.camera == (study.footage.encoder, study.footage.viewpoint)
    ):
        notes.append(
            f"The study has no {model.camera.viewpoint} video with the model's encoder, so it ran without a camera."
        )
    return Evaluation(
        study=study.name,
        origin=study.origin,
        model=model.name,
        evidence=model.evidence,
        notes=notes,
        **dict(score_frozen(study, model)),
    )
