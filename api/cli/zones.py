"""Commands that show and correct zones and links."""

from operator import attrgetter
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Option, Typer

from api.cli.analysis import analyse_space
from api.cli.options import AsJson, BuildingKey, OneStorey, OneZone, has_subcommand, open_building
from api.cli.output import Columns, print_list, say
from twin.errors import BadInput
from twin.metrics import RESTORATION_METRICS

if TYPE_CHECKING:
    from api.operations.edits import LinkEnds, ZoneSplit

zones_group, links_group = Typer(), Typer()

End = Annotated[str, Argument(help="A zone, or `outside` for an entrance.")]

_NAME_COLUMNS: Columns = {
    "id": "id",
    "name": "name",
    "long name": "long_name",
    "storey": "storey",
    "type": "type",
}
_ZONE_COLUMNS: Columns = {
    **_NAME_COLUMNS,
    "area m²": "area_m2",
    "height m": "height_m",
    "links": lambda zone: len(zone.neighbours),
    "GlobalId": "global_id",
    "notes": lambda zone: list(
        filter(
            None,
            [
                zone.excluded and "excluded",
                zone.not_floor,
                zone.derived and "derived",
                zone.entrance and "entrance",
                zone.hours,
            ],
        )
    ),
}
_LINK_COLUMNS: Columns = {
    "from": "source_name",
    "to": "target_name",
    "kind": lambda link: link.kind + (", only in" if link.only_in else ", one way" if link.one_way else ""),
    "width m": "width_m",
    "length m": "length_m",
}


@zones_group.callback(invoke_without_command=True)
def list_zones(
    context: Context,
    building: BuildingKey = None,
    storey: OneStorey = None,
    metrics: Annotated[bool, Option("--metrics", help="Show the spatial metrics.")] = False,
    as_json: AsJson = False,
) -> None:
    """List a building's zones, or correct them."""
    if has_subcommand(context):
        return
    from api.operations import zones

    by_metric: Columns = {
        name.replace("_", " "): attrgetter(f"metrics.{name}") for name in RESTORATION_METRICS
    }
    with open_building(building) as (database, site):
        found = zones.list_zones(database, site, storey=storey)
    print_list(
        found,
        {**_NAME_COLUMNS, **by_metric} if metrics else _ZONE_COLUMNS,
        as_json=as_json,
        if_empty="No zones.",
    )
    if metrics and not as_json:
        for method in {zone.metrics.daylight_method for zone in found} - {None}:
            say(f"Daylight is the share of the floor with: {method}.")


@zones_group.command("set")
def change_zones(
    zones: Annotated[list[str], Argument(help="Ids, GlobalIds or unique names.")],
    name: Annotated[str | None, Option()] = None,
    long_name: Annotated[str | None, Option()] = None,
    kind: Annotated[
        str | None, Option("--type", help="Such as corridor, hall, platform, shop or office.")
    ] = None,
    hours: Annotated[str | None, Option(help='Such as "Mo-Fr 08:00-18:00; Sa 10:00-14:00", or 24/7.')] = None,
    excluded: Annotated[bool | None, Option("--exclude/--include", help="In rankings.")] = None,
    reset: Annotated[bool, Option("--reset", help="First drop their earlier corrections.")] = False,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Rename, retype or exclude zones, or set their opening hours."""
    from api.operations import edits

    change = edits.ZoneChange(
        name=name, long_name=long_name, type=kind, hours=hours, excluded=excluded, reset=reset
    )
    with open_building(building) as (database, site):
        print_list(edits.change_zones(database, site, zones, change), _ZONE_COLUMNS, as_json=as_json)


@zones_group.command("split")
def split_zone(
    zone: str,
    parts: Annotated[int | None, Option(help="Into this many parts of equal length.")] = None,
    line: Annotated[str | None, Option(help="Or along the line X1,Y1,X2,Y2, in the model's metres.")] = None,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Split a zone. Its parts share its readings until they have their own."""
    from pydantic import ValidationError

    from api.operations.edits import ZoneSplit

    try:
        how = ZoneSplit.model_validate({"parts": parts, "line": line and line.split(",")})
    except ValidationError:
        raise BadInput(f"{line!r} is not a line; write it like 10,0,10,8.") from None
    _split(building, zone, how, as_json)


@zones_group.command("join")
def join_zone(zone: str, building: BuildingKey = None, as_json: AsJson = False) -> None:
    """Make a split zone whole again."""
    _split(building, zone, None, as_json)


def _split(building: str | None, zone: str, how: "ZoneSplit | None", as_json: bool) -> None:
    from api.operations import edits

    with open_building(building) as (database, site):
        print_list(edits.split(database, site, zone, how), _ZONE_COLUMNS, as_json=as_json)
        analyse_space(database, site)


@links_group.callback(invoke_without_command=True)
def list_links(
    context: Context,
    zone: OneZone = None,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """List the ways between zones and the entrances, or correct them."""
    if has_subcommand(context):
        return
    from api.operations import zones

    with open_building(building) as (database, site):
        print_list(
            zones.list_links(database, site, zone=zone),
            _LINK_COLUMNS,
            as_json=as_json,
            if_empty="No links.",
        )


@links_group.command("set")
def set_link(
    source: End,
    target: End,
    kind: Literal["door", "opening", "open plan", "stair", "ramp", "escalator", "lift"] = "door",
    width: Annotated[float, Option(help="In metres.")] = 1.0,
    one_way: Annotated[bool, Option("--one-way", help="Only from the first to the second.")] = False,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Add a link or entrance, in place of any that was found there."""
    from api.operations.edits import LinkChange

    change = LinkChange.model_construct(
        source=source, target=target, kind=kind, width_m=width, one_way=one_way
    )
    _change_link(building, change, as_json)


@links_group.command("remove")
def remove_link(source: End, target: End, building: BuildingKey = None, as_json: AsJson = False) -> None:
    """Say that there is no way between the two."""
    from api.operations.edits import LinkChange

    _change_link(building, LinkChange(source=source, target=target, kind=None), as_json)


@links_group.command("reset")
def reset_link(source: End, target: End, building: BuildingKey = None, as_json: AsJson = False) -> None:
    """Go back to what the model shows between the two."""
    from api.operations.edits import LinkEnds

    _change_link(building, LinkEnds(source=source, target=target), as_json)


def _change_link(building: str | None, change: "LinkEnds", as_json: bool) -> None:
    from api.operations import edits

    with open_building(building) as (database, site):
        print_list(
            edits.change_link(database, site, change),
            _LINK_COLUMNS,
            as_json=as_json,
            if_empty="It has no links now.",
        )
