"""The command that writes files for other tools."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from typer import Option, Typer

from api.cli.options import BuildingKey, From, OneStorey, OneZone, To, open_building
from api.cli.output import progress, say
from twin.errors import Conflict
from twin.files import replacing

commands = Typer()


@commands.command("export")
def export(
    output: Annotated[
        Path, Option("--output", "-o", help="A .geojson, .glb, .bcf, .ifc, .ifczip, .csv or .parquet file.")
    ],
    at: Annotated[str | None, Option(help="An instant, or now. Otherwise the period.")] = None,
    start: From = None,
    end: To = None,
    storey: OneStorey = None,
    zone: OneZone = None,
    step: Annotated[
        str | None, Option(help="Of a table's rows, such as 1s, 15m or 1d. By default 1h.")
    ] = None,
    table: Annotated[
        Literal["predictions", "readings"] | None, Option(help="What a table holds. By default predictions.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace an IFC file that is not an export.")] = False,
    building: BuildingKey = None,
) -> None:
    """Write predictions as a file for other twins and tools."""
    from api.operations import exports

    kind = exports.find_format(output.name)
    if kind in ("ifc", "ifczip") and output.is_file() and not force:
        from api.exports.ifc import MARK

        if MARK not in output.read_bytes():
            raise Conflict(
                f"{output} is a model that Roomtone did not export; choose another name, or add --force."
            )
    choice = exports.Choice(at, start, end, storey, zone, step, table)
    with open_building(building) as (database, site), progress("Exporting") as advance:
        made = exports.export(database, site, kind, choice, advance)
        _write_whole(output, made.chunks)
    say(f"Wrote {output}. {made.note}")


def _write_whole(path: Path, chunks: Iterable[bytes]) -> None:
    try:
        with replacing(path) as draft, draft.open("wb") as file:
            file.writelines(chunks)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
