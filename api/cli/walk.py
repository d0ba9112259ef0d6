"""The command that analyses one walk."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

from typer import Argument, Option, Typer

from api.cli.files import check_output
from api.cli.options import AsJson, find_model
from api.cli.output import Columns, print_json, print_table, progress, say
from twin.errors import BadInput
from twin.wording import counted

if TYPE_CHECKING:
    from api.operations.walks import WalkSummary

commands = Typer()

_SPREAD_COLUMNS: Columns = {name: name for name in ("seconds", "p25", "median", "p75", "load")}


@commands.command("walk")
def analyse_walk(
    study: Annotated[Path, Argument(exists=True, help="A study folder or an aligned table.")],
    walk: Annotated[str | None, Option("--walk", help="Its name. Optional when there is one.")] = None,
    model: Annotated[
        str, Option("--model", help="A bundle file, or a name from `roomtone models`.")
    ] = "builtin",
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="A report (.html) or the trace (.csv). By default a study folder gets a report in reports/.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Analyse one walk: its trace, spread by place, cumulative load and acute events."""
    from api.operations import walks
    from inference.studies.reading import find_folder

    check_output(output, ".html", ".csv")
    if output and output.exists() and output.samefile(study):
        raise BadInput(f"{output.name} is the study itself; give the output another name.")
    chosen = find_model(model)
    with progress("Reading the walk") as report:
        analysis = walks.analyse_walk(walks.read_walk(study, walk, on_progress=report), chosen)
    if output is None and (folder := find_folder(study)):
        output = folder / "reports" / f"walk-{quote(analysis.summary.walk, safe='')}.html"
        output.parent.mkdir(exist_ok=True)
    if output and output.suffix.lower() == ".csv":
        walks.write_trace(analysis, output)
    elif output:
        from api.reports.walk import render_walk_report

        output.write_text(render_walk_report(analysis), encoding="utf-8")
    if as_json:
        print_json(walks.answer_with_trace(analysis, output))
    else:
        _tell(analysis.summary)
        say(f"Wrote {output}." if output else "For plots and each event's context, add -o report.html.")


def _tell(summary: "WalkSummary") -> None:
    origin = (
        "SIMULATED data" if summary.origin == "simulated" else f"origin: {summary.origin or 'not declared'}"
    )
    say(f"Walk {summary.walk} by {summary.participant} at {summary.site} ({origin})")
    for source, found in summary.findings.items():
        say()
        load = f"{found.seconds:,} s, load {found.load:.1f} SD·min"
        if source == "predicted" and summary.predicted_load_range:
            low, high = summary.predicted_load_range
            say(
                f"Predicted by {summary.model} (evidence: {summary.evidence}): {load} ({low:.1f} to {high:.1f})"
            )
        else:
            say(f"Measured: {load}")
        rule = "max/min" if source == "measured" else "change in gsr_z"
        for count in found.event_counts:
            mark = " (the acute events)" if count.above == found.events_above else ""
            say(
                f"  {rule} > {count.above}: {counted(count.rises, 'rise')}, {counted(count.falls, 'fall')}{mark}"
            )
        for heading, spreads in {"zone": found.zones, "type of space": found.zone_types}.items():
            if spreads:
                say()
                print_table(spreads, {heading: "name", **_SPREAD_COLUMNS})
    say()
    for note in summary.notes:
        say(note)
