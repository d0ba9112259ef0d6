"""The command that compares two designs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from api.cli.files import check_output, read_document
from api.cli.options import AsJson
from api.cli.output import Columns, print_json, print_table, progress, say, say_model
from twin.errors import BadInput

if TYPE_CHECKING:
    from api.operations.whatif.designs_results import Comparison
    from inference.scenarios.assumptions import Assumption

commands = Typer()

DesignFile = Annotated[Path, Argument(exists=True, dir_okay=False, help="An IFC file.")]
AssumeFile = Annotated[
    Path | None,
    Option("--assume", exists=True, dir_okay=False, help="A TOML or JSON file of [[assume]] entries."),
]

_MOST_ROWS = 20


def _both(name: str, style: str) -> Any:
    def show(item: Any) -> str:
        values = (getattr(side, name, None) for side in (item.a, item.b))
        return " → ".join(dict.fromkeys("-" if value is None else format(value, style) for value in values))

    return show


def interval(change: Any, style: str) -> str | None:
    if change is None or change.delta is None:
        return None
    return f"{change.delta:{style}} ({change.delta_low:{style}} to {change.delta_high:{style}})"


_ZONE_COLUMNS: Columns = {
    "zone": "label",
    "m²": _both("area_m2", ",.0f"),
    "stress": _both("stress", ".1f"),
    "Δ stress": lambda zone: interval(zone.stress, "+z.1f"),
    "restoration": _both("restoration", ".0f"),
    "Δ restoration": lambda zone: (
        "not covered"
        if zone.restoration and zone.restoration.extrapolated
        else interval(zone.restoration, "+z.1f")
    ),
}
_JOURNEY_COLUMNS: Columns = {
    "from": "origin",
    "to": "destination",
    "metres": _both("length_m", ",.0f"),
    "stress": _both("stress", ".1f"),
    "Δ gsr_z": lambda journey: interval(journey, "+z.2f"),
}


def read_assumptions(path: Path | None) -> "list[Assumption]":
    from inference.scenarios.scenario import parse_scenario

    if path is None:
        return []
    document = read_document(path)
    if not isinstance(document, dict) or set(document) != {"assume"}:
        raise BadInput(f"{path.name} is not a list of assumptions; give it only entries headed [[assume]].")
    return parse_scenario(document).assume


@commands.command("compare")
def compare(
    a: DesignFile,
    b: DesignFile,
    output: Annotated[Path | None, Option("--output", "-o", help="Write the report to FILE.html.")] = None,
    assume: AssumeFile = None,
    journey: Annotated[
        list[str] | None, Option(metavar='"FROM > TO"', help="Walk this in both. May be repeated.")
    ] = None,
    at: Annotated[str, Option(help="The time of day at which journeys start.")] = "08:30",
    route: Annotated[str, Option(help="shortest, calmest or step-free.")] = "shortest",
    no_daylight: Annotated[bool, Option("--no-daylight", help="Quicker; assumes typical daylight.")] = False,
    as_json: AsJson = False,
) -> None:
    """Compare two designs under the same assumed conditions. Needs no sensors, and stores nothing."""
    from api.operations.whatif.designs import compare_designs
    from api.operations.whatif.designs_results import CompareOptions
    from inference.scenarios.scenario import parse_entry

    check_output(output, ".html", ".htm")
    asked = {
        "assume": read_assumptions(assume),
        "journeys": [_ends(text) for text in journey] if journey else None,
        "at": at.zfill(5),
        "route": route.lower(),
        "daylight": not no_daylight,
    }
    options = parse_entry(CompareOptions, asked, "The comparison")
    is_namesake = a.name == b.name and not a.samefile(b)
    first, second = ((f"{path.resolve().parent.name}/" * is_namesake + path.name, path) for path in (a, b))
    with progress("Comparing") as report:
        comparison = compare_designs(first, second, options, on_progress=report)
        if output:
            from api.reports.designs import render_comparison

            output.write_text(render_comparison(comparison), encoding="utf-8")
    if as_json:
        print_json(comparison)
    else:
        _print(comparison)
        say(f"Wrote {output}." if output else "For the plans side by side, add -o FILE.html.")


def _ends(text: str) -> dict[str, str]:
    origin, _, destination = (part.strip() for part in text.replace("->", ">").partition(">"))
    if not origin or not destination:
        raise BadInput(f'{text!r} is not a journey; write it in quotes, like "Entrance > Platform 1".')
    return {"from": origin, "to": destination}


def _print(comparison: "Comparison") -> None:
    from api.operations.whatif.designs_wording import largest_first
    from twin.wording import listed

    say(f"A is {comparison.a.file}, B is {comparison.b.file}{' (simulated)' if comparison.simulated else ''}")
    say(comparison.summary)
    say()
    differing = largest_first(comparison.zones)
    if print_table(differing[:_MOST_ROWS], _ZONE_COLUMNS):
        if len(differing) > _MOST_ROWS:
            say(f"… and {len(differing) - _MOST_ROWS} zones that differ less; the report has them all.")
        say()
    if print_table(comparison.journeys, _JOURNEY_COLUMNS):
        say()
    for letter, other in (("A", "b"), ("B", "a")):
        if alone := [zone.label for zone in comparison.zones if not getattr(zone, other)]:
            say(f"Only in {letter}: {listed(alone)}.")
    for line in [
        *(note for walk in comparison.journeys for note in walk.notes),
        *comparison.notes,
        comparison.claim,
    ]:
        say(line)
    say_model(comparison.model, comparison.evidence)
