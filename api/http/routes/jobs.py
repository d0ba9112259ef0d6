from fastapi import APIRouter, Response

from api.http.access import Cursor, Limit, ManageKey, ReadKey, Store
from api.http.limits import LimitedRoute
from api.http.replies import HTML_REPLY, as_document
from api.operations import jobs
from api.operations.answers import Page
from api.operations.reports.results import ReportInfo
from api.operations.whatif.advice_results import Advice
from api.operations.whatif.designs_results import Comparison
from api.operations.whatif.results import WhatIf

router = APIRouter(prefix="/jobs", tags=["Jobs"], route_class=LimitedRoute)


@router.get("")
def list_jobs(database: Store, key: ReadKey, cursor: Cursor = None, limit: Limit = 100) -> Page[jobs.JobInfo]:
    """The newest first."""
    return jobs.list_jobs(database, cursor, limit, only=key.building_id)


@router.get("/{job}")
def show_job(database: Store, key: ReadKey, job: int) -> jobs.JobInfo:
    return jobs.show_job(database, job, only=key.building_id)


@router.get("/{job}/result", response_model=WhatIf | Advice | Comparison | ReportInfo)
def read_job_result(database: Store, key: ReadKey, job: int) -> Response:
    """What the request would have answered, once the job is done."""
    return Response(
        jobs.read_output(database, job, "result", only=key.building_id), media_type="application/json"
    )


@router.get("/{job}/report", response_class=Response, responses=HTML_REPLY)
def read_job_report(database: Store, key: ReadKey, job: int) -> Response:
    """A comparison's report."""
    return as_document(jobs.read_output(database, job, "report", only=key.building_id))


@router.post("/{job}/cancel")
def cancel_job(database: Store, key: ManageKey, job: int) -> jobs.JobInfo:
    return jobs.cancel_job(database, job, only=key.building_id)
