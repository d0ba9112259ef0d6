"""The command that analyses a plan, with no database."""

import json
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from api.cli.files import check_output
from api.cli.options import AsJson, DecimalMark, Encoding
from api.cli.output import Columns, as_text, print_table, progress, say
from twin.errors import BadInput
from twin.wording import counted

if TYPE_CHECKING:
    from api.operations.space import Sheet

commands = Typer()

_ZONE_COLUMNS: Columns = {
    "zone": "label",
    "openness": attrgetter("metrics.openness"),
    "occlusivity": attrgetter("metrics.occlusivity"),
    "integration": attrgetter("metrics.integration"),
    "connectivity": lambda zone: (
        None if zone.metrics.connectivity is None else int(zone.metrics.connectivity)
    ),
    "enclosure": attrgetter("metrics.enclosure"),
    "ceiling m": attrgetter("metrics.ceiling_height"),
    "compactness": attrgetter("metrics.compactness"),
    "sight distance m": attrgetter("metrics.sight_distance_m"),
}


@commands.command("space")
def analyse_space(
    plan: Annotated[Path, Argument(help="An IFC file, or a CSV of wall segments: x1, y1, x2, y2 in metres.")],
    output: Annotated[Path | None, Option("--output", "-o", help="A .csv of cells, or a .png.")] = None,
    grid: Annotated[float | None, Option(help="Metres between cells. Left out, it suits the plan.")] = None,
    seed: Annotated[
        str | None,
        Option(metavar="X,Y", help="For a CSV: where to fill from. Left out, the largest enclosure."),
    ] = None,
    storey: Annotated[str | None, Option(help="For IFC: its name or GlobalId. Left out, all.")] = None,
    metric: Annotated[
        str, Option(help="The column of the table that a picture shows.")
    ] = "visual_integration_hh",
    seat: Annotated[str | None, Option(metavar="X,Y", help="Also measure the view from this point.")] = None,
    decimal: DecimalMark = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Analyse what can be seen from where in a plan. Needs no database."""
    from api.operations import space
    from ingest.tables.options import ReadOptions
    from twin.space.results import CELL_METRICS

    is_ifc = plan.suffix.lower() in (".ifc", ".ifczip")
    if metric not in CELL_METRICS:
        raise BadInput(f"There is no metric {metric!r}; use one of {', '.join(CELL_METRICS)}.")
    check_output(output, ".csv", ".png")
    if output and output.exists() and output.samefile(plan):
        raise BadInput(f"Writing {output.name} would replace the plan; choose another name.")
    if is_ifc and seed is not None:
        raise BadInput("Every room of an IFC file is filled; leave out --seed.")
    if not is_ifc and storey is not None:
        raise BadInput(f"{plan.name} is a single plan; leave out --storey.")

    seed_at, seat_at = space.parse_point(seed, "--seed"), space.parse_point(seat, "--seat")
    with progress("Analysing") as advance:
        if is_ifc:
            sheets = space.analyse_ifc_file(
                plan, storey=storey, grid_m=grid, seat=seat_at, on_progress=advance
            )
        else:
            options = ReadOptions("UTC", decimal=decimal, encoding=encoding)
            sheets = [space.analyse_wall_file(plan, options, grid_m=grid, seed=seed_at, seat=seat_at)]

    if output and output.suffix.lower() == ".png":
        from api.pictures.space import draw_space

        output.write_bytes(draw_space(plan.name, sheets, metric))
    elif output:
        space.write_cells(output, sheets)

    if as_json:
        print(json.dumps({"plans": [space.describe(sheet) for sheet in sheets]}, indent=2))
        return
    for sheet in sheets:
        _print_sheet(sheet, plan.name, space.describe(sheet)["means"])
    say(f"Wrote {output}." if output else "Add -o cells.csv for every cell, or -o plan.png for a picture.")


def _print_sheet(sheet: "Sheet", file: str, means: dict[str, float | None]) -> None:
    title = sheet.storey.name if sheet.storey else file
    say(f"{title}: {counted(len(sheet.cells), 'cell')} on a {sheet.cells.grid_m:g} m grid.")
    if not print_table(sheet.rooms, _ZONE_COLUMNS):
        say(f"Means: {_listed(means)}.")
    for note in sheet.notes:
        say(note)
    if sheet.seat:
        say(f"Seat {sheet.seat.at[0]:.10g},{sheet.seat.at[1]:.10g}: {_listed(sheet.seat.values)}.")
    say()


def _listed(values: dict) -> str:
    return ", ".join(f"{name} {as_text(value)}" for name, value in values.items() if value is not None)
