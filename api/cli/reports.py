"""Commands on reports."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option, Typer

from api.cli.files import check_output
from api.cli.options import AsJson, BuildingKey, From, To, has_subcommand, open_building
from api.cli.output import Columns, print_list, progress, say

if TYPE_CHECKING:
    from twin.store.buildings import Site
    from twin.store.database import Database

commands = Typer()
reports_group = Typer()

Output = Annotated[Path | None, Option("--output", "-o", help="Write the report to FILE.html.")]

_COLUMNS: Columns = {
    "report": "id",
    "period": "period",
    "made": lambda report: "nightly" if report.night else "on request",
    "summary": lambda report: report.summary + " [simulated data]" * report.simulated,
}


@commands.command("report")
def make_report(
    date: Annotated[str | None, Option(help="A local day such as 2026-03-02, or yesterday.")] = None,
    start: From = None,
    end: To = None,
    output: Output = None,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Make and keep a report on a day or a period."""
    from api.operations.reports import kept
    from api.operations.reports.results import ReportRequest

    check_output(output, ".html", ".htm")
    request = ReportRequest.model_construct(date=date, start=start, end=end)
    with open_building(building) as (database, site):
        with progress("Making the report") as on_progress:
            made = kept.make_report(database, site, request, on_progress)
        _hand_over(database, site, made.id, output, as_json=as_json)


@reports_group.callback(invoke_without_command=True)
def list_reports(context: Context, building: BuildingKey = None, as_json: AsJson = False) -> None:
    """List the kept reports, fetch one, or delete one."""
    if has_subcommand(context):
        return
    from api.operations.answers import all_pages
    from api.operations.reports import kept

    with open_building(building) as (database, site):
        found = all_pages(lambda cursor: kept.list_reports(database, site, cursor))
        if_empty = "There is no report yet; make one with `roomtone report --date yesterday`."
        print_list(found, _COLUMNS, as_json=as_json, if_empty=if_empty)


@reports_group.command("get")
def get_report(
    report: int,
    output: Output = None,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Print a kept report's first page, or write its file."""
    check_output(output, ".html", ".htm")
    with open_building(building) as (database, site):
        _hand_over(database, site, report, output, as_json=as_json)


@reports_group.command("delete")
def delete_report(report: int, building: BuildingKey = None) -> None:
    """Delete a report that was made on request."""
    from api.operations.reports import kept

    with open_building(building) as (database, site):
        kept.delete_report(database, site, report)
    say(f"Deleted report {report}.")


def _hand_over(
    database: "Database", site: "Site", report_id: int, output: Path | None, *, as_json: bool
) -> None:
    from api.operations.reports import kept
    from api.operations.reports.wording import first_page

    figures = json.loads(kept.read_report(database, site, report_id, "json"))
    if output:
        output.write_bytes(kept.read_report(database, site, report_id, "html"))
    if as_json:
        print(json.dumps({"id": report_id} | figures, ensure_ascii=False, indent=2))
        return
    for line in first_page(figures):
        say(line)
    say()
    fetch = f"`roomtone reports get {report_id} -b {site.id} -o FILE.html`"
    say(f"Wrote {output}." if output else f"For the whole report, run {fetch}.")
