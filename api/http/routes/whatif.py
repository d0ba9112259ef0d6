from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Query, Response

from api.http.access import Cursor, Limit, ManageSite, ReadKey, ReadSite, Store
from api.http.limits import LimitedRoute, Limits
from api.http.replies import JOB_REPLY, as_accepted
from api.operations import jobs
from api.operations.answers import Page, page_of
from api.operations.job_kinds import WhatIfJob
from api.operations.whatif import saved
from api.operations.whatif.advice import advise
from api.operations.whatif.advice_results import Advice, AdviceRequest
from api.operations.whatif.results import WhatIf
from api.operations.whatif.run import LongRun, give_up_after, run_whatif
from inference.scenarios.scenario import Scenario
from twin.progress import OnProgress
from twin.store.keys import Key

router = APIRouter(prefix="/buildings/{building}", tags=["What-if"], route_class=LimitedRoute)

_PROMPT_S = 20

AsJob = Annotated[bool, Query(description="Queue it even if it is short. Needs the manage scope.")]
ScenarioName = Annotated[str, Path(examples=["Quieter platforms"])]


def _answer_or_queue(
    key: Key, *, as_job: bool, run: Callable[[OnProgress], object], submit: Callable[[], jobs.JobInfo]
) -> object:
    if not as_job:
        with suppress(LongRun):
            return run(give_up_after(_PROMPT_S))
    if key.scope != "manage":
        raise HTTPException(403, "This run is a job, which needs the manage scope; try a shorter period.")
    return as_accepted(submit())


@router.post("/whatif", response_model=WhatIf, responses=JOB_REPLY)
@Limits(queue="runs")
def try_scenario(
    database: Store, site: ReadSite, key: ReadKey, scenario: Scenario, cells: bool = False, job: AsJob = False
) -> Any:
    """Replay a period with changes, and compare it with things as they are. A long run becomes a job."""
    return _answer_or_queue(
        key,
        as_job=job,
        run=lambda report: run_whatif(
            database, site, scenario, cells=cells, promptly=True, on_progress=report
        ),
        submit=lambda: jobs.submit(database, site, "whatif", WhatIfJob.of(scenario, cells=cells)),
    )


@router.post("/advice", response_model=Advice, responses=JOB_REPLY)
@Limits(queue="runs")
def rank_measures(
    database: Store, site: ReadSite, key: ReadKey, request: AdviceRequest, job: AsJob = False
) -> Any:
    """Try the catalogue's measures on a zone or the building, and rank them. A long run becomes a job."""
    return _answer_or_queue(
        key,
        as_job=job,
        run=lambda report: advise(database, site, request, on_progress=report),
        submit=lambda: jobs.submit(database, site, "advice", request),
    )


@router.get("/scenarios")
def list_scenarios(
    database: Store, site: ReadSite, cursor: Cursor = None, limit: Limit = 1000
) -> Page[saved.SavedScenario]:
    """The newest first."""
    return page_of(saved.list_saved(database, site), cursor, limit)


@router.post("/scenarios", status_code=201)
@Limits(queue="runs")
def save_scenario(
    database: Store, site: ManageSite, scenario: Scenario, replace: bool = False
) -> saved.SavedScenario:
    """Run a scenario, and keep it with its result under its `name`. To run one again, send it with `replace`."""
    return saved.save(
        database, site, scenario, replace=replace, promptly=True, on_progress=give_up_after(_PROMPT_S)
    )


@router.get("/scenario-results/{name:path}", response_model=WhatIf)
def read_scenario_result(database: Store, site: ReadSite, name: ScenarioName) -> Response:
    """As it was when it last ran."""
    return Response(saved.read_saved_result(database, site, name), media_type="application/json")


@router.get("/scenarios/{name:path}")
def show_scenario(database: Store, site: ReadSite, name: ScenarioName) -> saved.SavedScenario:
    return saved.show_saved(database, site, name)


@router.delete("/scenarios/{name:path}", status_code=204)
def delete_scenario(database: Store, site: ManageSite, name: ScenarioName) -> None:
    saved.delete_saved(database, site, name)
