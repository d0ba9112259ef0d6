import json
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response, UploadFile

from api.http.access import ManageKey, Store
from api.http.limits import LimitedRoute
from api.http.replies import JOB_REPLY, as_accepted
from api.http.uploads import saved
from api.operations.job_kinds import submit_comparison
from api.operations.whatif.designs_results import CompareOptions
from inference.scenarios.scenario import parse_entry
from twin.errors import BadInput

router = APIRouter(tags=["What-if"], route_class=LimitedRoute)

Options = Annotated[
    str,
    Form(
        description="JSON with any of `assume`, `journeys`, `at`, `route` and `daylight`.",
        examples=['{"daylight": false}'],
    ),
]


@router.post("/comparisons", status_code=202, responses=JOB_REPLY)
def compare_designs(
    database: Store, key: ManageKey, a: UploadFile, b: UploadFile, options: Options = "{}"
) -> Response:
    """Queue a comparison of two IFC files. Its job has a result and a report."""
    if key.building_id is not None:
        raise HTTPException(403, "This key is limited to one building, and a comparison belongs to none.")
    try:
        document = json.loads(options)
    except (ValueError, RecursionError):
        raise BadInput('`options` is not JSON; write it like {"daylight": false}.') from None
    with saved([a, b]) as files:
        return as_accepted(
            submit_comparison(database, files, parse_entry(CompareOptions, document, "`options`"))
        )
