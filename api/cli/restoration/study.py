"""Setting up a restoration study and preparing its table."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from api.cli.options import AsJson
from api.cli.output import Columns, as_text, print_json, print_table, progress, say
from twin.wording import counted

commands = Typer()

_CHANNEL_COLUMNS: Columns = {
    "channel": "channel",
    "exposures": "exposures",
    "missing": lambda channel: [f"{reason} ({count:,})" for reason, count in channel.missing.items()],
}


@commands.command("new")
def new_study(folder: Annotated[Path, Argument(file_okay=False)], as_json: AsJson = False) -> None:
    """Start a restoration study's folder, with a manifest and lists to fill in. Overwrites nothing."""
    from api.operations.restoration import study

    scaffold = study.new_study(folder)
    if as_json:
        print_json(scaffold)
        return
    for verb, paths in (("Wrote", scaffold.written), ("Kept", scaffold.kept)):
        if paths:
            say(f"{verb} {', '.join(path.name for path in paths)} in {folder}.")
    say(f"Fill in the lists, add the recordings, then run: roomtone restoration prepare {folder}")


@commands.command("prepare")
def prepare_study(
    folder: Annotated[
        Path, Argument(metavar="STUDY", exists=True, file_okay=False, help="A study's folder.")
    ],
    origin: Annotated[
        Literal["real", "simulated"] | None, Option("--origin", help="Where the manifest does not say.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Turn a study's log, answers, recordings and scenes into a table and graphs to train on."""
    from api.operations.restoration import study

    with progress("Reading recordings and measuring scenes") as on_progress:
        result = study.prepare(folder, origin=origin, on_progress=on_progress)
    if as_json:
        print_json(result)
        return
    say(
        f"Kept {result.exposures:,} of {counted(result.logged, 'exposure')}: "
        f"{counted(result.participants, 'participant')}, {counted(result.scenes, 'scene')}, "
        f"origin {result.origin or 'not stated'}."
    )
    for reason, count in result.dropped.items():
        say(f"Dropped {count:,}: {reason}.")
    print_table(result.channels, _CHANNEL_COLUMNS)
    if (agreement := result.agreement).spearman is not None:
        each = ", ".join(
            f"{name} {as_text(rho)}" for name, rho in agreement.channels.items() if rho is not None
        )
        say(
            f"PRS against the objective index: Spearman {as_text(agreement.spearman)} over "
            f"{counted(agreement.exposures, 'exposure')} ({each}; eda agrees when negative)."
        )
    for note in result.notes:
        say(note)
    say(f"Wrote {result.table}, {result.graphs.name} and {result.quality.name}.")
    say(f"Next: roomtone restoration train {result.table}")
