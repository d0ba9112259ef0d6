"""Commands on trained models."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option, Typer

from api.cli.options import AsJson, BuildingKey, find_model, has_subcommand, open_building, open_store
from api.cli.output import Columns, as_text, print_json, print_list, print_table, progress, say
from api.cli.train import SIMULATED, StudyPath, as_range
from twin.errors import NotFound

if TYPE_CHECKING:
    from api.operations.models import Card, ModelPeriod

models_group = Typer()

_MODEL_COLUMNS: Columns = {
    "model": "name",
    "predicts": "predicts",
    "evidence": "evidence",
    "held-out score": lambda model: model.card and _held_out(model.card),
    "people": lambda model: model.card and model.card.data.participants,
    "active in": "active_in",
}
_BESIDE_CLOCK: Columns = {
    "seconds": "seconds",
    "r": lambda row: row.model.r,
    "clock's r": lambda row: row.clock.r,
    "RMSE": lambda row: row.model.rmse,
    "clock's RMSE": lambda row: row.clock.rmse,
    "detrended r": lambda row: row.model.r_detrended,
}


@models_group.callback(invoke_without_command=True)
def list_models(context: Context, as_json: AsJson = False) -> None:
    """List the models, or add, activate, roll back or evaluate one."""
    if has_subcommand(context):
        return
    from api.operations import models

    with open_store() as database:
        print_list(models.list_models(database), _MODEL_COLUMNS, as_json=as_json)


@models_group.command("add")
def add_model(
    bundle: Annotated[Path, Argument(exists=True, dir_okay=False)], as_json: AsJson = False
) -> None:
    """Store a bundle that `train` or `restoration train` wrote, so that every worker has it."""
    from api.operations import models

    with open_store() as database, bundle.open("rb") as file:
        model = models.add_model(database, file, bundle.name)
    if as_json:
        print_json(model)
    else:
        say(
            f"Added {model.name} (evidence: {model.evidence}). To use it: roomtone models activate {model.name}"
        )


@models_group.command("show")
def show_model(
    name: str, output: Annotated[Path | None, Option("--output", "-o", help="Also write its bundle.")] = None
) -> None:
    """Print a model's card."""
    from api.operations import models

    with open_store() as database:
        found = [model for model in models.list_models(database) if model.name == name]
        if not found:
            raise NotFound(f"There is no model {name!r}; see `roomtone models`.")
        if output:
            output.write_bytes(models.read_bundle(database, name))
    print_json(found[0])


@models_group.command("activate")
def activate_model(
    name: Annotated[str, Argument(help="From `roomtone models`, `builtin` or `builtin-restoration`.")],
    since: Annotated[
        str | None, Option("--from", help="Rescore from then on, or `all`. By default now.")
    ] = None,
    anyway: Annotated[bool, Option("--anyway", help="Even though it failed its held-out test.")] = False,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Score a building with a model."""
    from api.operations import models

    choice = models.ModelChoice.model_validate({"name": name, "from": since, "anyway": anyway})
    with open_building(building) as (database, site):
        _tell(models.activate_model(database, site, choice), as_json)


@models_group.command("rollback")
def roll_back(building: BuildingKey = None, as_json: AsJson = False) -> None:
    """Take back the last activation, with the predictions that it made."""
    from api.operations import models

    with open_building(building) as (database, site):
        _tell(models.roll_back(database, site), as_json)


@models_group.command("evaluate")
def evaluate_model(
    model: Annotated[str, Argument(help="A bundle file, a name from `roomtone models`, or `builtin`.")],
    study: StudyPath,
    as_json: AsJson = False,
) -> None:
    """Score a model as it is on a new study, beside a clock."""
    from api.operations.training import evaluate
    from inference.studies.reading import read_study

    chosen = find_model(model)
    with progress("Reading the study") as report:
        result = evaluate(chosen, read_study(study, on_progress=report))
    if as_json:
        print_json(result)
        return
    say(f"{result.model} (evidence: {result.evidence}) on {result.study}")
    for line in [*([SIMULATED] if result.origin == "simulated" else []), *result.notes, ""]:
        say(line)
    everyone = {"participant": lambda row: getattr(row, "participant", "everyone")}
    print_table([*result.people, result.overall], {**everyone, **_BESIDE_CLOCK})
    say()
    if not print_table(result.groups, {"site": "site", "mean of": "participants", **_BESIDE_CLOCK}):
        say("Nobody walked together.")
    say()
    if result.outside_share:
        say(f"In {result.outside_share:.1%} of the seconds an input was outside the trained range.")
    if result.gain_interval:
        verdict = "beats" if result.beats_clock else "does not beat"
        say(f"It {verdict} the clock: it adds {as_range(result.gain_interval)} to a person's r.")
    else:
        say("There are too few people to tell whether it beats the clock.")


def _held_out(card: "Card") -> str:
    if card.kind == "restoration":
        r2 = next(score.r2 for score in card.by_scene if score.name == card.model)
        return f"R² {r2:z.2f}, {'predicts' if card.predicts_new_scenes else 'does not predict'} new scenes"
    return f"r {as_text(card.scores[0].r)}, {'beats' if card.beats_clock else 'does not beat'} the clock"


def _tell(periods: "list[ModelPeriod]", as_json: bool) -> None:
    print_list(periods, {"model": "model", "from": "start", "to": "end"}, as_json=as_json)
    if not as_json and periods[0].predicts == "stress":
        say("A running server or worker now rescores what changed; otherwise run `roomtone infer`.")
