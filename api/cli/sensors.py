"""Commands on sensors, counters and feeds."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option, Typer

from api.cli.options import (
    AsJson,
    BuildingKey,
    Dates,
    DecimalMark,
    DryRun,
    Encoding,
    SheetName,
    has_subcommand,
    open_building,
)
from api.cli.output import Columns, print_json, print_list, say
from ingest.tables.options import ReadOptions
from twin.errors import BadInput
from twin.wording import counted

if TYPE_CHECKING:
    from api.operations.sensors import SensorInfo

sensors_group, feeds_group = Typer(), Typer()

Since = Annotated[str | None, Option("--from", help="By default all the past at first, and now for a move.")]


def _channels(sensor: "SensorInfo") -> list[str]:
    return [
        channel.channel
        if channel.state == "ok"
        else f"{channel.channel} ({': '.join(filter(None, [channel.state, channel.refused]))})"
        for channel in sensor.channels
    ]


SENSOR_COLUMNS: Columns = {
    "sensor": "name",
    "state": "state",
    "place": lambda sensor: sensor.place or "not assigned",
    "last reading": "last_reading",
    "channels": _channels,
}
FEED_COLUMNS: Columns = {
    "feed": "name",
    "kind": "kind",
    "address": "address",
    "readings": lambda feed: [f"{count:,} {outcome}" for outcome, count in feed.readings.items()],
    "state": "state",
}


@sensors_group.callback(invoke_without_command=True)
def list_sensors(context: Context, building: BuildingKey = None, as_json: AsJson = False) -> None:
    """List sensors and counters with their health, or register and place them."""
    if has_subcommand(context):
        return
    from api.operations import sensors

    with open_building(building) as (database, site):
        print_list(
            sensors.list_sensors(database, site),
            SENSOR_COLUMNS,
            as_json=as_json,
            if_empty="No named sensors.",
        )


@sensors_group.command("set")
def change_sensor(
    sensor: str,
    zone: Annotated[str | None, Option("--zone", "-z", help="Its id, GlobalId or unique name.")] = None,
    at: Annotated[str | None, Option(help="Or its position X,Y,Z in the model's metres.")] = None,
    across: Annotated[str | None, Option(help="A counter on a link: the other zone, or `outside`.")] = None,
    since: Since = None,
    channel: Annotated[list[str] | None, Option(help="Take only these channels from it.")] = None,
    unit: Annotated[list[str] | None, Option(help="The unit that it sends, such as voc=ug/m3.")] = None,
    hold: Annotated[
        str | None, Option(help="If it reports on change: how long a reading holds, such as 1h.")
    ] = None,
    interval: Annotated[str | None, Option(help="What a counter's counts are per, such as 15m.")] = None,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Register, place or move a sensor or counter. What it read before stays where it was."""
    from api.operations.files import parse_pairs

    units = parse_pairs(unit, "voc=ppb") if unit else None
    place = {"zone": zone, "position": at and at.split(","), "across": across, "since": since}
    _change(
        building,
        as_json,
        name=sensor,
        channels=channel or None,
        units=units,
        hold=hold,
        interval=interval,
        **place,
    )


@sensors_group.command("retire")
def retire_sensor(
    sensor: str, since: Since = None, building: BuildingKey = None, as_json: AsJson = False
) -> None:
    """Take a sensor out of its zone. Its history stays."""
    _change(building, as_json, name=sensor, retired=True, since=since)


@sensors_group.command("import")
def import_sensors(
    file: Annotated[
        Path, Argument(help="CSV or Excel, with a row for each device or move.", exists=True, dir_okay=False)
    ],
    building: BuildingKey = None,
    date_order: Dates = None,
    decimal: DecimalMark = None,
    sheet: SheetName = None,
    encoding: Encoding = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Register and place sensors from a list, all or none."""
    from api.operations import sensor_changes

    with open_building(building) as (database, site):
        options = ReadOptions(
            site.timezone, date_order=date_order, decimal=decimal, sheet=sheet, encoding=encoding
        )
        result = sensor_changes.import_sensors(database, site, file, options, name=file.name, dry_run=dry_run)
    if as_json:
        print_json(result)
        return
    verb = "Would add or change" if dry_run else "Added or changed"
    say(f"{verb} {counted(len(result.changed), 'sensor')}; {result.unchanged:,} unchanged.")
    for name in result.changed:
        say(f"  {name}")
    if result.unused_columns:
        say(f"Columns not used: {', '.join(result.unused_columns)}.")


def _change(building: str | None, as_json: bool, **fields: Any) -> None:
    from pydantic import ValidationError

    from api.operations import sensor_changes

    try:
        change = sensor_changes.SensorChange(**fields)
    except ValidationError:
        raise BadInput("That is not a position; write it like 12.5,3,2.4.") from None
    with open_building(building) as (database, site):
        print_list(sensor_changes.set_sensors(database, site, [change]), SENSOR_COLUMNS, as_json=as_json)


@feeds_group.callback(invoke_without_command=True)
def list_feeds(context: Context, building: BuildingKey = None, as_json: AsJson = False) -> None:
    """List brokers, cameras and pushed feeds with their state, or remove one."""
    if has_subcommand(context):
        return
    from api.operations import feeds

    with open_building(building) as (database, site):
        print_list(feeds.list_feeds(database, site), FEED_COLUMNS, as_json=as_json, if_empty="No feeds.")


@feeds_group.command("remove")
def remove_feed(name: str, building: BuildingKey = None) -> None:
    """Stop reading a broker or camera. Its readings stay."""
    from api.operations import feeds

    with open_building(building) as (database, site):
        feeds.remove_feed(database, site, name)
    say(f"Removed {name}.")
