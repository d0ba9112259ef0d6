"""Training restoration models."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from api.cli.options import AsJson
from api.cli.output import Columns, print_json, print_table, progress, say
from api.cli.train import SIMULATED, Seed, StudyOrigin, TrainingFolder, as_range
from twin.errors import BadInput
from twin.wording import counted

if TYPE_CHECKING:
    from api.operations.restoration.training import RestorationTraining

commands = Typer()


_SCORES: Columns = {"R²": "r2", "RMSE": "rmse", "MAE": "mae", "Spearman": "spearman"}


@commands.command("train")
def train(
    table: Annotated[Path, Argument(exists=True, help="A restoration table, or a prepared study's folder.")],
    output: TrainingFolder = None,
    origin: StudyOrigin = None,
    graphs: Annotated[
        Path | None,
        Option("--graphs", exists=True, dir_okay=False, help="By default graphs.json beside the table."),
    ] = None,
    no_graphs: Annotated[bool, Option("--no-graphs", help="Train only the tabular models.")] = False,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Fit restoration models to a study, test them on unseen people and scenes, and find ranges to aim for."""
    from api.operations.restoration import training
    from ingest.studies.restoration_table import read_restoration_study

    if graphs and no_graphs:
        raise BadInput("--no-graphs leaves out the file that --graphs names; give only one of them.")
    folder = training.choose_folder(table, output)
    with progress("Training") as report:
        from api.reports.restoration import render_restoration_report

        study = read_restoration_study(table, graphs=graphs, use_graphs=not no_graphs, origin=origin)
        result, trial = training.train(study, folder, seed=seed, on_progress=report)
        result.report.write_text(render_restoration_report(result, trial), encoding="utf-8")
    if as_json:
        print_json(result)
    else:
        _print_training(result)


def _print_training(result: "RestorationTraining") -> None:
    size = f"{result.exposures:,} exposures of {result.participants} participants in {result.scenes} scenes."
    for line in [*([SIMULATED] if result.origin == "simulated" else []), size, *result.notes]:
        say(line)
    for heading, scores in {
        "new people": result.candidates,
        "new scenes": result.candidates_by_scene,
        "ablation": result.ablations,
    }.items():
        say()
        print_table(scores, {heading: "name", **_SCORES})
    say()
    guides = result.guides
    print_table(
        result.importance,
        {
            "metric": str,
            "importance": result.importance.get,
            "knee": lambda name: _as_knee(result.knees[name]) if name in guides else None,
            "its interval": lambda name: as_range(guides[name].knee_interval) if name in guides else None,
            "aim for": lambda name: as_range(guides[name].target) if name in guides else "no advice",
        },
    )
    for line in ["", *result.advice, f"The report is {result.report}"]:
        say(line)


def _as_knee(knee: float | None) -> str:
    return "no knee" if knee is None else f"{knee:.2f}"


@commands.command("simulate")
def simulate(
    folder: Annotated[Path, Argument(file_okay=False, help="New or empty.")], seed: Seed = 0
) -> None:
    """Write a simulated study with a planted truth, to try training without a laboratory."""
    from api.operations.restoration.training import write_simulated_study

    exposures = counted(write_simulated_study(folder, seed=seed), "simulated exposure")
    say(f"Wrote {exposures} to {folder}, with the planted effects in truth.csv.")
    command = f"roomtone restoration train {shlex.quote(str(folder))}"
    say(f"Scores on it prove only that training works. To try: {command}")
