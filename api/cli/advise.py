"""The command that ranks measures."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, Typer

from api.cli.compare import AssumeFile, interval, read_assumptions
from api.cli.files import read_document
from api.cli.options import AsJson, BuildingKey, From, To, open_building
from api.cli.output import Columns, as_text, print_json, print_table, progress, say, say_model
from twin.errors import BadInput
from twin.wording import labelled

if TYPE_CHECKING:
    from api.operations.whatif.advice_results import Advice, ScoredMeasure

commands = Typer()


@commands.command("advise")
def advise(
    zone: Annotated[str | None, Option("--zone", "-z", help="Left out, the building's worst zones.")] = None,
    start: From = None,
    end: To = None,
    costs: Annotated[
        Path | None, Option(exists=True, dir_okay=False, help="A TOML or JSON file of costs, by measure.")
    ] = None,
    assume: AssumeFile = None,
    worst: Annotated[int, Option(help="For a building, in how many zones each measure is tried.")] = 5,
    typical_day: Annotated[bool, Option("--typical-day", help="Even where there are recordings.")] = False,
    no_geometry: Annotated[
        bool, Option("--no-geometry", help="Quicker; leaves out ceilings, windows and skylights.")
    ] = False,
    scenario: Annotated[
        str | None, Option(metavar="MEASURE", help="Print only this measure's scenario, for `whatif`.")
    ] = None,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Try a catalogue of measures, and rank them by the high stress that they would remove."""
    from api.operations.whatif import advice as operations
    from api.operations.whatif.advice_results import AdviceRequest
    from inference.scenarios.scenario import parse_entry

    asked = {
        "zone": zone,
        "from": start,
        "to": end,
        "typical_day": typical_day,
        "worst": worst,
        "geometry": not no_geometry,
        "costs": _read_costs(costs) if costs else {},
        "assume": read_assumptions(assume),
    }
    request = parse_entry(AdviceRequest, asked, "The request")
    with open_building(building) as (database, site), progress("Trying measures") as report:
        advice = operations.advise(database, site, request, on_progress=report)
    if scenario:
        scenarios = {measure.id: measure.scenario for measure in advice.measures}
        if scenario not in scenarios:
            raise BadInput(f"No measure {scenario!r} was scored here; use one of: {', '.join(scenarios)}.")
        print(json.dumps(scenarios[scenario], indent=2))
    elif as_json:
        print_json(advice)
    else:
        _print(advice)


def _read_costs(path: Path) -> dict[str, Any]:
    from inference.advice.costs import Cost
    from inference.scenarios.scenario import parse_entry

    document = read_document(path)
    if not isinstance(document, dict) or not document:
        raise BadInput(f"{path.name} holds no costs; write lines like absorbers = {{ per_m2 = 60 }}.")
    return {name: parse_entry(Cost, cost, f"The cost of {name!r}") for name, cost in document.items()}


def _side_effect(measure: "ScoredMeasure") -> str | None:
    worse = [zone for zone in measure.side_effects if zone.delta >= 0.001]
    return f"{worse[0].label} {worse[0].delta:+.3f}" if worse else None


def _assumed(measure: "ScoredMeasure") -> Iterator[str]:
    ends: dict[str, list[float]] = defaultdict(list)
    for figure in measure.assumptions:
        ends[figure.name] += figure.lowest, figure.highest
    for name, found in ends.items():
        yield f"Assumed {name}: {' to '.join(dict.fromkeys(f'{end:,g}' for end in (min(found), max(found))))}."


def _print(advice: "Advice") -> None:
    from api.operations.whatif.advice_ranking import removed
    from twin.wording import listed

    columns: Columns = {
        "": lambda measure: measure.rank if measure.helps else None,
        "measure": "id",
        f"{advice.unit} removed": lambda measure: removed(measure, advice.unit),
        **(
            {"cost": lambda measure: measure.cost and round(measure.cost), "per 1,000": "removed_per_1000"}
            if any(measure.cost for measure in advice.measures)
            else {}
        ),
        "Δ mean gsr_z": lambda measure: interval(measure, "+z.3f"),
        **({} if advice.zone else {"zones": lambda measure: len(measure.zones)}),
        "worst side effect": _side_effect,
    }
    place = ", ".join(filter(None, (labelled(advice.building, simulated=advice.simulated), advice.zone)))
    say(f"{place}, {advice.basis}, {as_text(advice.start)} to {as_text(advice.end)}")
    say(advice.summary)
    say()
    if print_table(advice.measures, columns):
        say()
    for measure in advice.measures:
        where = "" if advice.zone else f" In {listed([zone.label for zone in measure.zones])}."
        say(f"{measure.id}: {measure.description}{where}")
        for note in [*measure.notes, *_assumed(measure)]:
            say(f"    {note}")
    for heading, others in (("unscored", advice.unscored), ("not tried", advice.not_tried)):
        if others:
            say()
            print_table(others, {heading: "name", "why": "reason"})
    say()
    for line in [*advice.notes, advice.claim]:
        say(line)
    say_model(advice.model, advice.evidence)
