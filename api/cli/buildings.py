"""Commands on buildings and their zones."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option, Typer, confirm

from api.cli.analysis import analyse_space
from api.cli.options import AsJson, BuildingKey, DryRun, has_subcommand, open_building, open_store
from api.cli.output import Columns, print_json, print_list, print_table, progress, say
from twin.wording import counted

if TYPE_CHECKING:
    from api.operations.imports import ImportResult

commands = Typer()
buildings_group = Typer()

Timezone = Annotated[str | None, Option(help="The building's, such as Asia/Singapore.")]
NeutralTemperature = Annotated[float | None, Option(help="The °C that is ordinary there; 23 unless set.")]

BUILDING_COLUMNS: Columns = {
    "id": "id",
    "building": lambda building: building.name + (" [simulated data]" if building.simulated else ""),
    "time zone": "timezone",
    "neutral °C": "neutral_temperature",
    "report hour": "report_hour",
    "zones": "zones",
    "model": lambda building: f"{building.model} ({building.evidence})",
    "scored from": "scored_from",
    "to": "scored_to",
    "zones to score": "stale_zones",
    "to analyse": lambda building: building.analysis.awaits,
}
NO_BUILDING = "There is no building yet; add one with `roomtone import FILE.ifc`."


@commands.command("import")
def import_files(
    files: Annotated[list[Path], Argument(help="One building's .ifc or .ifczip files.")],
    building: Annotated[
        str | None, Option("--building", "-b", help="A building to revise, or a name for a new one.")
    ] = None,
    timezone: Timezone = None,
    neutral_temperature: NeutralTemperature = None,
    since: Annotated[
        str | None, Option("--from", help="When a revision took effect; by default now.")
    ] = None,
    dry_run: DryRun = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Confirm a revision that removes zones.")] = False,
    as_json: AsJson = False,
) -> None:
    """Read a building's zones, plans and links from IFC, then analyse its visibility."""
    from api.operations import imports
    from api.operations.buildings import BuildingChange, find_site

    settings = BuildingChange.model_construct(
        name=building, timezone=timezone, neutral_temperature=neutral_temperature
    )
    with open_store() as database, ExitStack() as reading:
        reading.enter_context(progress("Reading the model"))

        def agrees(preview: "ImportResult") -> bool:
            reading.close()
            if not yes and not as_json:
                _tell_import(preview)
            return yes or (
                not as_json
                and sys.stdin.isatty()
                and confirm("Remove these zones? Their history up to its date is kept.")
            )

        named = [(path.name, path) for path in files]
        result = imports.import_files(database, named, settings, since=since, dry_run=dry_run, confirm=agrees)
        reading.close()
        if not as_json:
            _tell_import(result)
        if not dry_run:
            result.building = (
                analyse_space(database, find_site(database, str(result.building.id))) or result.building
            )
    if as_json:
        print_json(result)
    elif not dry_run and result.building.analysis.awaits:
        say("`roomtone analyse`, `serve` or `worker` adds daylight. Everything else can be used now.")


def _tell_import(result: "ImportResult") -> None:
    building = result.building
    if result.dry_run:
        verb = "Would import" if result.is_new else "Would revise"
    else:
        verb = "Imported" if result.is_new else "Revised"
    say(
        f"{verb} {building.name} (building {building.id}, {building.timezone}): "
        f"{counted(building.zones, 'zone')} on {counted(building.storeys, 'storey')}, {result.area_m2:,.0f} m²."
    )
    if found := [counted(count, what.removesuffix("s")) for what, count in result.found.items() if count]:
        say(f"Found {', '.join(found)}.")
    if not result.is_new:
        say(f"Zones kept: {result.zones_kept}.")
        for title, names in (("added", result.zones_added), ("removed", result.zones_removed)):
            if names:
                say(f"Zones {title}: {len(names)} ({', '.join(names[:30])}{', …' * (len(names) > 30)}).")
    for doubt in result.doubts:
        say(f"  - {doubt}")


@buildings_group.callback(invoke_without_command=True)
def list_buildings(context: Context, as_json: AsJson = False) -> None:
    """List the buildings, or change one's settings."""
    if has_subcommand(context):
        return
    from api.operations import buildings

    with open_store() as database:
        print_list(
            buildings.list_buildings(database), BUILDING_COLUMNS, as_json=as_json, if_empty=NO_BUILDING
        )


@buildings_group.command("set")
def change_building(
    building: BuildingKey = None,
    name: Annotated[str | None, Option(help="A new name.")] = None,
    timezone: Timezone = None,
    neutral_temperature: NeutralTemperature = None,
    report_hour: Annotated[
        str | None, Option(help="The local hour of the nightly report, 0 to 23, or off; 6 unless set.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Change a building's settings. A new time zone or neutral temperature rescores it."""
    from api.operations import buildings

    hour = report_hour and report_hour.strip().lower().removesuffix(":00")
    change = buildings.BuildingChange.model_construct(
        name=name,
        timezone=timezone,
        neutral_temperature=neutral_temperature,
        report_hour=int(hour) if hour and hour.isdecimal() else hour,
    )
    with open_building(building) as (database, site):
        changed = buildings.change_building(database, site, change)
    if as_json:
        print_json(changed)
    else:
        print_table([changed], BUILDING_COLUMNS)
