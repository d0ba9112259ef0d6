from fastapi import APIRouter, Response

from api.http.access import Cursor, Limit, ManageSite, ReadSite, Store
from api.http.limits import LimitedRoute
from api.http.replies import HTML_REPLY, JOB_REPLY, as_accepted, as_document
from api.operations.answers import Page
from api.operations.reports import kept
from api.operations.reports.results import Report, ReportInfo, ReportRequest

router = APIRouter(prefix="/buildings/{building}/reports", tags=["Reports"], route_class=LimitedRoute)


@router.get("")
def list_reports(
    database: Store, site: ReadSite, cursor: Cursor = None, limit: Limit = 100
) -> Page[ReportInfo]:
    """The last made first."""
    return kept.list_reports(database, site, cursor, limit)


@router.post("", status_code=202, responses=JOB_REPLY)
def make_report(database: Store, site: ManageSite, request: ReportRequest) -> Response:
    """Queue a report on a day or a period. The job's result is its entry in the list."""
    return as_accepted(kept.submit_report(database, site, request))


@router.get("/{report}")
def show_report(database: Store, site: ReadSite, report: int) -> ReportInfo:
    return kept.show_report(database, site, report)


@router.get("/{report}/html", response_class=Response, responses=HTML_REPLY)
def read_report_page(database: Store, site: ReadSite, report: int) -> Response:
    """One self-contained file."""
    return as_document(kept.read_report(database, site, report, "html"))


@router.get("/{report}/figures", response_model=Report)
def read_report_figures(database: Store, site: ReadSite, report: int) -> Response:
    """Its words and numbers, as they were when it was made."""
    return Response(kept.read_report(database, site, report, "json"), media_type="application/json")


@router.delete("/{report}", status_code=204)
def delete_report(database: Store, site: ManageSite, report: int) -> None:
    """Only one that was made on request."""
    kept.delete_report(database, site, report)
