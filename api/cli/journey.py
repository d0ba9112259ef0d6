"""The commands that walk a journey and list abrupt transitions."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer

from api.cli.files import check_output
from api.cli.options import AsJson, BuildingKey, open_building
from api.cli.output import Columns, as_text, print_json, print_table, say, say_model
from twin.wording import labelled

if TYPE_CHECKING:
    from api.operations.whatif.journeys_results import AbruptTransition, Grounds, Journeys

commands = Typer()

_END = "A zone's id, GlobalId or unique name, or a point as STOREY@X,Y."

At = Annotated[str | None, Option(help="ISO 8601, or now. By default the latest morning peak with readings.")]


def _changes(transition: "AbruptTransition") -> list[str]:
    return [
        f"{each.kind} {each.before:,.0f} → {each.after:,.0f} {each.unit}{' (assumed)' if each.assumed else ''}"
        for each in transition.changes
    ]


_TRANSITION_COLUMNS: Columns = {
    "from": lambda each: each.left.name,
    "into": lambda each: each.zone.name,
    "at": lambda each: f"{each.storey}@{each.x:z.1f},{each.y:z.1f}",
    "spike": "spike",
    "changes": _changes,
}


@commands.command("journey")
def journey(
    origin: Annotated[str, Argument(metavar="FROM", help=_END)],
    destination: Annotated[str, Argument(metavar="TO", help=_END)],
    at: At = None,
    route: Annotated[
        Literal["shortest", "calmest", "step-free"] | None,
        Option(case_sensitive=False, help="By default all three."),
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A .png file.")] = None,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Walk from one place to another, with a predicted value each second, by up to three routes."""
    from api.operations.whatif.journeys import compare_routes

    check_output(output, ".png")
    with open_building(building) as (database, site):
        result, walked = compare_routes(database, site, origin, destination, at=at, route=route)
    if output:
        from api.pictures.journey import draw_journeys

        output.write_bytes(draw_journeys(result, walked))
    if as_json:
        print_json(result)
        return
    _print_journeys(result)
    if output:
        say(f"Wrote {output}")


@commands.command("transitions")
def transitions(
    at: At = None,
    limit: Annotated[int, Option(min=1, help="How many to list.")] = 20,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """List the most abrupt changes of space, light and sound from one zone to the next."""
    from api.operations.whatif.journeys import list_transitions

    with open_building(building) as (database, site):
        result = list_transitions(database, site, at=at, limit=limit)
    if as_json:
        print_json(result)
        return
    _print_head(result)
    say()
    if not print_table(result.transitions, _TRANSITION_COLUMNS):
        say("No transition is abrupt.")
    if more := result.found - len(result.transitions):
        say(f"… and {more} milder; --limit shows more.")
    _print_foot(result)


def _print_journeys(result: "Journeys") -> None:
    from api.operations.whatif.journeys import clock

    _print_head(result)
    say(f"From {result.origin.zone.name} to {result.destination.zone.name}. {result.summary}")
    for reason in result.unavailable.values():
        say(reason)
    say()
    columns: Columns = {
        "route": "route",
        "time": lambda route: clock(route.duration_s),
        "metres": lambda route: round(route.length_m),
        "by": "uses",
        "stress": lambda route: round(route.stress),
        "gsr_z": "gsr_z",
        "interval": lambda route: f"{route.low:z.2f} to {route.high:z.2f}",
        "peak": "peak_gsr_z",
        "load": "load",
        "transitions": lambda route: len(route.transitions),
        "assumed": "assumed",
    }
    print_table(result.routes, columns)
    for route in (each for each in result.routes if not each.same_as):
        typical = {zone.id for zone in route.typical_zones if result.basis != "typical day"}
        names = {
            each.zone.id: each.zone.name + " (typical day)" * (each.zone.id in typical) for each in route.path
        }
        say()
        say(f"{route.route.capitalize()}: {' → '.join(names.values())}")
        print_table(route.transitions, {"second": lambda each: round(each.second), **_TRANSITION_COLUMNS})
    _print_foot(result)


def _print_head(result: "Grounds") -> None:
    building = labelled(result.building, simulated=result.simulated)
    say(f"{building}, {result.basis}, {as_text(result.at)}")
    if result.time_chosen:
        say(result.time_chosen)


def _print_foot(result: "Grounds") -> None:
    say()
    for note in result.notes:
        say(note)
    say_model(result.model, result.evidence)
