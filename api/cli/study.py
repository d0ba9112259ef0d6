"""Commands on studies."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from api.cli.options import AsJson
from api.cli.output import Columns, print_json, print_table, progress, say
from twin.errors import BadInput
from twin.wording import counted

study_group = Typer(help="Start and check a study of walks with wearables.", no_args_is_help=True)

_WALK_COLUMNS: Columns = {
    "walk": "name",
    "participant": "participant",
    "site": "site",
    "start": "start",
    "seconds": "seconds",
    "kept": lambda walk: f"{walk.kept_share:4.0%}",
    "found": lambda walk: [
        name if share > 0.995 else f"{name} ({share:.0%})" for name, share in walk.found.items()
    ],
}


@study_group.command("new")
def new_study(folder: Annotated[Path, Argument(file_okay=False)]) -> None:
    """Start a study's folder, with a manifest to fill in."""
    from api.operations import studies

    say(f"Wrote {studies.new_study(folder)}. List your walks in it, then run: roomtone study check {folder}")


@study_group.command("check")
def check_study(
    study: Annotated[Path, Argument(exists=True, help="A study's folder, or an aligned table.")],
    export: Annotated[Path | None, Option(help="Also write the aligned table, as .csv or .parquet.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say what each walk holds and how much of it is kept, and plot it."""
    from api.operations import studies

    with progress("Reading walks") as on_progress:
        check = studies.check_study(study, export=export, on_progress=on_progress)
    faulty = [walk for walk in check.walks if walk.fault]
    if as_json:
        print_json(check)
    else:
        say(f"{check.name}: {counted(len(check.walks), 'walk')}, origin {check.origin or 'not stated'}")
        print_table([walk for walk in check.walks if not walk.fault], _WALK_COLUMNS)
        for walk in check.walks:
            removed = [f"Removed {count:,} s: {reason}." for reason, count in walk.removed_s.items()]
            for line in [walk.fault] if walk.fault else [*removed, *walk.notes]:
                say(f"{walk.name}: {line}")
        for note in check.notes:
            say(note)
        if plot := next((walk.plot for walk in check.walks if walk.plot), None):
            say(f"Each walk is plotted in {plot.parent}.")
        if export and not faulty:
            say(f"Wrote {export}.")
    if faulty:
        raise BadInput(
            f"{counted(len(faulty), 'walk')} cannot be read. Walk {faulty[0].name}: {faulty[0].fault}"
        )


@study_group.command("simulate")
def simulate(
    folder: Annotated[Path, Argument(file_okay=False, help="New or empty.")],
    sites: Annotated[int, Option(help="Each has one participant and one walk.")] = 30,
    walk_s: Annotated[int, Option("--seconds", help="The length of each walk.")] = 720,
    viewpoint: Annotated[
        Literal["chest", "fixed"], Option(help="A chest camera, or a fixed one in each zone on the route.")
    ] = "chest",
    seed: int = 0,
) -> None:
    """Write a simulated study of the demo station, to try training without field work."""
    from inference.studies.simulation import write_simulated_study

    with progress("Simulating walks") as advance:
        write_simulated_study(
            folder, sites=sites, walk_s=walk_s, viewpoint=viewpoint, seed=seed, on_progress=advance
        )
    say(f"Wrote {counted(sites, 'simulated walk')} to {folder}, with the planted response in truth.csv.")
    say(f"Scores on it prove only that training works. To try: roomtone train {folder}")
