"""Training on a restoration study, and writing a simulated one. Results go to files, never to the store."""

import shlex
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from api.operations.answers import Answer
from inference.models.bundles import pack_bundle
from inference.restoration.bundles import Score
from inference.restoration.index import Agreement, compute_agreement
from inference.restoration.interface import Guide
from inference.restoration.simulation import simulate_study
from ingest.studies.aligned import Origin
from ingest.studies.restoration_table import GRAPHS, GRAPHS_FILE, TABLE, RestorationStudy
from twin.errors import Conflict, NotFound
from twin.metrics import RESTORATION_METRICS
from twin.progress import OnProgress

if TYPE_CHECKING:
    from inference.restoration.training.trial import Trial


class BundleFile(Answer):
    name: str
    path: Path


class RestorationTraining(Answer):
    study: str
    origin: Origin | None
    seed: int
    participants: int
    scenes: int
    exposures: int
    weights: dict[str, float]
    """Of the index, on the whole study. Each fold fits its own."""
    agreement: Agreement
    candidates: list[Score]
    """On folds grouped by participant, which share their scenes."""
    candidates_by_scene: list[Score]
    """On folds grouped by scene, which is what a new design faces."""
    ablations: list[Score]
    served: str
    predicts_new_scenes: bool
    half_width: float
    """Of the 90% interval of a new place's mean over people."""
    importance: dict[str, float]
    """The served model's mean |SHAP value| of each metric."""
    importance_by_model: dict[str, dict[str, float]]
    """With `layout`, where a model sees the graph."""
    knees: dict[str, float | None]
    guides: dict[str, Guide]
    advice: list[str]
    notes: list[str]
    bundle: BundleFile | None
    report: Path


def choose_folder(study: Path, output: Path | None) -> Path:
    if not all(map(find_spec, ["sklearn", "xgboost"])):
        raise NotFound("Training needs scikit-learn and XGBoost; install roomtone[train].")
    return output or (study / "training" if study.is_dir() else Path(f"{study.stem}-training"))


def train(
    study: RestorationStudy, folder: Path, *, seed: int, on_progress: OnProgress
) -> tuple[RestorationTraining, "Trial"]:
    """Writes the bundle, and names the report."""
    from inference.restoration.training.folds import Recipe
    from inference.restoration.training.packing import compute_half_width, list_weights, make_bundle
    from inference.restoration.training.trial import PARTICIPANT, SCENE, run_trial

    folder.mkdir(parents=True, exist_ok=True)
    trial = run_trial(study, Recipe(seed=seed), on_progress=on_progress)
    written = None
    if bundle := make_bundle(trial):
        written = BundleFile(name=bundle.name, path=folder / f"{bundle.name}.zip")
        written.path.write_bytes(pack_bundle(bundle))
    importance = {model: trial.explanation.importance(model) for model in trial.explanation.shap}
    guides = {name: trial.shapes[name].guide for name in importance[trial.served] if name in trial.shapes}
    training = RestorationTraining(
        study=study.name,
        origin=study.origin,
        seed=seed,
        participants=trial.exposures.count(PARTICIPANT),
        scenes=trial.exposures.count(SCENE),
        exposures=len(trial.exposures.place),
        weights=list_weights(trial),
        agreement=compute_agreement(study.table),
        candidates=trial.scores[PARTICIPANT],
        candidates_by_scene=trial.scores[SCENE],
        ablations=trial.ablations,
        served=trial.served,
        predicts_new_scenes=trial.predicts_new_scenes,
        half_width=compute_half_width(trial),
        importance={
            name: value for name, value in importance[trial.served].items() if name in RESTORATION_METRICS
        },
        importance_by_model=importance,
        knees={name: guides[name].knee if name in guides else None for name in RESTORATION_METRICS},
        guides=guides,
        advice=_advise(trial, written),
        notes=list(trial.exposures.notes),
        bundle=written,
        report=folder / "report.html",
    )
    return training, trial


def _advise(trial: "Trial", bundle: BundleFile | None) -> list[str]:
    from inference.restoration.training.knees import FEWEST_SCENES
    from inference.restoration.training.trial import SCENE

    scenes, r2 = trial.exposures.count(SCENE), trial.scores[SCENE][-1].r2
    if trial.predicts_new_scenes:
        advice = [
            f"The {trial.served} model predicts scenes that it never saw (R² {r2:.2f}), and gives a target "
            f"range for {len(trial.shapes)} of the {len(RESTORATION_METRICS)} metrics."
        ]
        if bundle:
            advice.append(f"Store it: roomtone models add {shlex.quote(str(bundle.path))}")
            advice.append(f"Then use it: roomtone models activate {bundle.name}")
    elif scenes < FEWEST_SCENES:
        advice = [
            f"Stay with the built-in model: it takes at least {FEWEST_SCENES} scenes to tell whether a model "
            f"predicts new ones, and the study has {scenes}. This model gives no target ranges."
        ]
    else:
        advice = [
            f"Stay with the built-in model: on scenes that it never saw, the {trial.served} model was not "
            f"clearly better than the mean (R² {r2:z.2f}), so it gives no target ranges.",
            "That does not show that geometry has no effect. More scenes, and more varied ones, would find a "
            "smaller one.",
        ]
    if trial.study.origin is None:
        advice.append(
            "No bundle was written, since the table does not say where its data came from; "
            "train again with --origin real or --origin simulated."
        )
    elif trial.study.origin == "simulated":
        advice.append(
            "The people are simulated, so this tests the method only, and its model can score only a "
            "simulated building."
        )
    return advice


def write_simulated_study(folder: Path, *, seed: int) -> int:
    """Returns the number of exposures."""
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise Conflict(f"{folder} is not empty; name a new folder, so that no study is written over.")
    study = simulate_study(seed=seed)
    study.table.to_csv(folder / TABLE, index=False)
    (folder / GRAPHS).write_bytes(GRAPHS_FILE.dump_json(study.graphs))
    study.truth.round(4).assign(origin="simulated").to_csv(folder / "truth.csv")
    return len(study.table)
