"""Restoration scores and advice for zones."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from api.cli.options import AsJson, BuildingKey, OneStorey, open_building
from api.cli.output import Columns, print_json, print_table, say, say_model
from twin.wording import counted

if TYPE_CHECKING:
    from api.operations.restoration.scores import ZoneRestoration

commands = Typer()

_COLUMNS: Columns = {
    "zone": "name",
    "long name": "long_name",
    "storey": "storey",
    "score": lambda zone: None if zone.score is None else round(zone.score),
    "interval": lambda zone: None if zone.score is None else f"{zone.score_low:.0f} to {zone.score_high:.0f}",
    "first advice": lambda zone: (
        f"(not covered) {zone.unlike[0]}" if zone.unlike else zone.advice[0].text if zone.advice else None
    ),
}


@commands.command("zones")
def list_restoration(
    zone: Annotated[str | None, Option("--zone", "-z", help="One zone, with all its reasons.")] = None,
    storey: OneStorey = None,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Score how restorative each zone is, from 0 to 100, and say what to aim for."""
    from api.operations.restoration import scores

    with open_building(building) as (database, site):
        found = scores.list_restoration(database, site, storey=storey, zone=zone)
    if as_json:
        print_json(found)
        return
    if site.simulated:
        say("This building is simulated.")
    print_table(sorted(found, key=lambda each: (bool(each.unlike), -(each.score or -1))), _COLUMNS)
    if zone is not None:
        _explain(found[0])
    _tell_basis(found)


def _explain(zone: "ZoneRestoration") -> None:
    say()
    print_table(zone.reasons, {"metric": "metric", "value": "value", "effect on the index": "effect"})
    say()
    for line in [*zone.unlike, *(f"{aim.text} ({aim.score_gain:+.0f} points)" for aim in zone.advice)]:
        say(line)


def _tell_basis(found: "Sequence[ZoneRestoration]") -> None:
    say()
    if unscored := sum(zone.score is None for zone in found):
        say(f"No score for {counted(unscored, 'zone')} without a floor or an analysis.")
    if any("daylight" in zone.assumed for zone in found):
        say("Daylight is assumed until `roomtone analyse` has simulated it, and gets no advice.")
    for zone in found[:1]:
        say_model(zone.model, zone.evidence)
