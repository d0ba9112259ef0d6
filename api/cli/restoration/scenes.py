"""Generating scenes for a restoration study."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from api.cli.options import AsJson
from api.cli.output import print_json, print_table, progress, say
from twin.wording import counted

commands = Typer()


@commands.command()
def scenes(
    folder: Annotated[
        Path, Argument(file_okay=False, help="The study's folder. A stopped run carries on there.")
    ],
    count: Annotated[int, Option(help="How many scenes.")] = 216,
    participants: Annotated[int, Option(help="Each gets a viewing order.")] = 34,
    views: Annotated[
        int | None, Option(help="Scenes for each participant. Left out, two thirds of them.")
    ] = None,
    seed: Annotated[int, Option(help="The same seed gives the same scenes and orders.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Generate and measure scenes for a headset, with a viewing order for each participant."""
    from api.operations.restoration.scenes import generate_scenes

    with progress("Generating and measuring scenes") as advance:
        made = generate_scenes(
            folder, count=count, participants=participants, views=views, seed=seed, on_progress=advance
        )
    if as_json:
        print_json(made)
        return
    earlier = f" ({made.kept} from an earlier run)" if made.kept else ""
    say(
        f"{made.table} lists {counted(made.scenes, 'scene')}{earlier}, each with its IFC, glTF and preview files."
    )
    say(
        f"{made.viewing_order} gives {counted(made.participants, 'participant')} {counted(made.views, 'scene')} each."
    )
    print_table(
        made.metrics, {"At the seat": "metric", "Lowest": "lowest", "Median": "median", "Highest": "highest"}
    )
