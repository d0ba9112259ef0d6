"""Making, listing and fetching kept reports."""

from datetime import date
from functools import partial
from typing import Literal

from api.operations import jobs
from api.operations.answers import Page, page_by_id
from api.operations.reports.periods import find_period, name_file, name_period
from api.operations.reports.results import Report, ReportInfo, ReportRequest
from twin import times
from twin.errors import Conflict, NotFound
from twin.progress import OnProgress
from twin.store import reports
from twin.store.buildings import Site
from twin.store.database import Database, Transaction
from twin.store.reports import StoredReport
from twin.times import SECOND, Period


def make_report(
    database: Database, site: Site, request: ReportRequest, on_progress: OnProgress
) -> ReportInfo:
    """It is kept, and sent to nobody."""
    from api.operations.reports.making import compose_report

    period = find_period(database, site, request)
    report, html = compose_report(database, site, period, on_progress)
    with database.write() as transaction:
        return keep(transaction, site, period, report, html)


def submit_report(database: Database, site: Site, request: ReportRequest) -> jobs.JobInfo:
    period = find_period(database, site, request)
    start, end = (times.to_datetime(at).isoformat() for at in (period.start, period.end))
    return jobs.submit(database, site, "report", ReportRequest.model_validate({"from": start, "to": end}))


def keep(
    transaction: Transaction, site: Site, period: Period, report: Report, html: str, night: date | None = None
) -> ReportInfo:
    document = report.model_dump_json()
    stored = reports.add_report(
        transaction, site, period, night=night, summary=report.headline, document=document, html=html
    )
    return _describe(site, stored)


def list_reports(database: Database, site: Site, cursor: int | None, limit: int = 1000) -> Page[ReportInfo]:
    """The last made first."""
    with database.read() as transaction:
        found = reports.list_reports(transaction, site, before=cursor or None, limit=limit + 1)
    return page_by_id(found, limit, partial(_describe, site))


def show_report(database: Database, site: Site, report_id: int) -> ReportInfo:
    with database.read() as transaction:
        return _describe(site, _find(transaction, site, report_id))


def read_report(database: Database, site: Site, report_id: int, part: Literal["html", "json"]) -> bytes:
    with database.read() as transaction:
        read = reports.read_html if part == "html" else reports.read_document
        return read(transaction, _find(transaction, site, report_id).id)


def delete_report(database: Database, site: Site, report_id: int) -> None:
    with database.write() as transaction:
        if _find(transaction, site, report_id).night:
            raise Conflict(f"Report {report_id} is a nightly one; only those made on request can be deleted.")
        reports.delete_report(transaction, report_id)


def _find(transaction: Transaction, site: Site, report_id: int) -> StoredReport:
    stored = reports.find_report(transaction, report_id)
    if stored is None or stored.building_id != site.id:
        raise NotFound(f"This building has no report {report_id}; choose one from its list of reports.")
    return stored


def _describe(site: Site, stored: StoredReport) -> ReportInfo:
    period = Period(stored.start_time, stored.end_time)
    return ReportInfo(
        id=stored.id,
        night=stored.night,
        period=name_period(period, site.timezone),
        start=times.to_datetime(period.start, site.timezone),
        end=times.to_datetime(period.end, site.timezone),
        created_at=times.to_datetime(stored.created_at // SECOND * SECOND, site.timezone),
        simulated=site.simulated,
        summary=stored.summary,
        filename=name_file(site, period),
    )
