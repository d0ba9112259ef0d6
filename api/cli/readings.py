"""Commands that put readings in, take them back and show them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from api.cli.options import (
    AsJson,
    BuildingKey,
    Dates,
    DecimalMark,
    DryRun,
    Encoding,
    From,
    SheetName,
    To,
    ZoneKey,
    open_building,
)
from api.cli.output import as_text, print_json, print_list, progress, say, warn
from api.cli.stress import score_all
from ingest.tables.options import ReadOptions
from twin.errors import BadInput, TooLarge
from twin.wording import counted

if TYPE_CHECKING:
    from api.operations.files import LoadResult

commands = Typer()


@commands.command("ingest")
def load_files(
    files: Annotated[list[Path], Argument(help="CSV, TSV, Excel or Parquet.", exists=True, dir_okay=False)],
    building: BuildingKey = None,
    zone: Annotated[str | None, Option("--zone", "-z", help="The zone that the files are from.")] = None,
    sensor: Annotated[str | None, Option(help="The device, to keep several in one zone apart.")] = None,
    unit: Annotated[list[str] | None, Option(help="A channel's unit, such as voc=ppb.")] = None,
    column: Annotated[list[str] | None, Option(help='What a column holds, such as "T2=temperature".')] = None,
    timezone: Annotated[str | None, Option(help="Of times with no offset, if not the building's.")] = None,
    date_order: Dates = None,
    decimal: DecimalMark = None,
    sheet: SheetName = None,
    encoding: Encoding = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Load sensor files. One that cannot be read is named, and the others load."""
    from api.operations.files import load_file, parse_pairs

    results = []
    with open_building(building) as (database, site):
        options = ReadOptions(
            timezone=timezone or site.timezone,
            zone=zone,
            sensor=sensor,
            units=parse_pairs(unit or (), "voc=ppb"),
            columns=parse_pairs(column or (), "Temp=temperature"),
            date_order=date_order,
            decimal=decimal,
            sheet=sheet,
            encoding=encoding,
        )
        for path in files:
            try:
                with progress(path.name) as advance:
                    results.append(
                        load_file(
                            database,
                            site,
                            path,
                            options,
                            name=path.name,
                            dry_run=dry_run,
                            on_progress=advance,
                        )
                    )
            except (BadInput, TooLarge) as error:
                warn(str(error) if path.name in str(error) else f"{path.name}: {error}")
            else:
                if not as_json:
                    _tell_load(results[-1])
    if as_json:
        print_json(results)
    if len(results) < len(files):
        raise Exit(1)


def _tell_load(result: "LoadResult") -> None:
    zones = ", ".join(result.zones) if len(result.zones) <= 5 else counted(len(result.zones), "zone")
    say(f"{result.file} → {zones or 'no zone yet'}")
    width = max((len(column.header) for column in result.columns), default=0)
    for column in result.columns:
        say(f"  {column.header:{width}}  {column.role}{f' ({column.unit})' if column.unit else ''}")
    for reason in dict.fromkeys(column.reason for column in result.left_out):
        headers = ", ".join(column.header for column in result.left_out if column.reason == reason)
        say(f"  Left out ({reason.rstrip('.')}): {headers}")
    for fault in result.rejected:
        lines = ", ".join(map(str, fault.lines)) + (", …" if fault.count > len(fault.lines) else "")
        say(f"  Rejected {fault.count:,}: {fault.reason}")
        say(f"    Line{'s' * (fault.count > 1)} {lines}, such as {fault.example!r}")
    for note in result.notes:
        say(f"  Note: {note}")
    period = f"from {as_text(result.first)} to {as_text(result.last)}"
    say(f"  {counted(result.rows, 'row')} {period} (time zone: {result.timezone}).")
    repeated = f", {result.repeated:,} given more than once (the last counts)" if result.repeated else ""
    say(
        f"  Readings: {result.added:,} added, {result.corrected:,} corrected, {result.unchanged:,} unchanged{repeated}."
    )
    if result.dry_run:
        say("  A dry run: nothing was stored.")
    elif result.load_id is None:
        say("  This file was loaded before, and nothing changed.")
    else:
        say(f"  To take it back: roomtone undo {result.load_id}")


@commands.command("loads")
def list_loads(building: BuildingKey = None, as_json: AsJson = False) -> None:
    """List the files that were loaded, newest first."""
    from api.operations import files

    columns = {name.replace("_", " "): name for name in files.LoadInfo.model_fields}
    with open_building(building) as (database, site):
        print_list(
            files.list_loads(database, site), columns, as_json=as_json, if_empty="No file has been loaded."
        )


@commands.command("undo")
def undo_load(
    load: Annotated[int | None, Argument(help="Its id from `roomtone loads`; by default the last.")] = None,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Take back a load, restore what it replaced, and rescore."""
    from api.operations import files

    with open_building(building) as (database, site):
        result = files.undo(database, site, load)
        score_all(database)
    if as_json:
        print_json(result)
    else:
        say(
            f"Undid load {result.load_id} ({result.file}): "
            f"{counted(result.removed, 'reading')} removed, {result.restored:,} restored."
        )


@commands.command("readings")
def list_readings(
    zone: ZoneKey,
    channel: Annotated[str, Option("--channel", "-c", help="Such as temperature, noise or people.")],
    start: From = None,
    end: To = None,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Show a zone's readings of one channel."""
    from api.operations import readings
    from api.operations.answers import all_pages
    from twin.times import parse_period

    with open_building(building) as (database, site):
        period = parse_period(start, end, site.timezone)
        items = all_pages(
            lambda cursor: readings.list_readings(database, site, zone, channel, period, cursor)
        )
        columns = {name: name for name in readings.Reading.model_fields}
        print_list(
            items, columns, as_json=as_json, if_empty="No readings of that channel in that zone and period."
        )
