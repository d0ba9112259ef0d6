"""Scenarios that are kept in the store, with what each last ran on."""

from pydantic import AwareDatetime, Field

from api.operations import jobs
from api.operations.answers import Answer, checked_name
from api.operations.whatif.results import Pair, WhatIf
from api.operations.whatif.run import LongRun, run_whatif
from inference.models.active import read_active_model
from inference.models.interface import Evidence
from inference.scenarios.scenario import Scenario
from twin import times
from twin.errors import Conflict
from twin.progress import OnProgress
from twin.store import geometry, scenarios
from twin.store.buildings import Site
from twin.store.database import Database, Transaction
from twin.store.scenarios import StoredScenario


class LastRun(Answer):
    ran_at: AwareDatetime
    model: str
    evidence: Evidence
    revision: int
    geometry: str
    simulated: bool
    basis: str
    summary: str
    high_hours: Pair | None
    high_person_hours: Pair | None


class SavedScenario(Answer):
    name: str = Field(examples=["Quieter platforms"])
    saved_at: AwareDatetime
    scenario: Scenario
    last_run: LastRun | None
    outdated: bool
    """The building's model or geometry has changed since that run."""
    job: int | None = None
    """The job that was queued for a long run."""


def list_saved(database: Database, site: Site) -> list[SavedScenario]:
    with database.read() as transaction:
        return _describe(transaction, site, scenarios.list_scenarios(transaction, site))


def show_saved(database: Database, site: Site, name: str) -> SavedScenario:
    with database.read() as transaction:
        return _describe(transaction, site, [scenarios.find_scenario(transaction, site, name)])[0]


def read_saved_result(database: Database, site: Site, name: str) -> bytes:
    with database.read() as transaction:
        result = scenarios.read_result(
            transaction, site, scenarios.find_scenario(transaction, site, name).name
        )
    if result is None:
        raise Conflict(f"The scenario {name!r} has no result yet; wait for its job, or run it.")
    return result


def delete_saved(database: Database, site: Site, name: str) -> None:
    with database.write() as transaction:
        scenarios.delete_scenario(transaction, site, scenarios.find_scenario(transaction, site, name).name)


def save(
    database: Database,
    site: Site,
    scenario: Scenario,
    *,
    replace: bool,
    promptly: bool = False,
    on_progress: OnProgress = lambda share: None,
) -> SavedScenario:
    """Runs it first, so that one which cannot run replaces nothing. With `promptly`, a long run becomes a job."""
    name = checked_name(scenario.name or "", "scenario's")
    scenario = scenario.model_copy(update={"name": name})
    try:
        result = run_whatif(database, site, scenario, promptly=promptly, on_progress=on_progress)
    except LongRun:
        result = None
    with database.write() as transaction:
        if not scenarios.save_scenario(transaction, site, name, _document(scenario), replace=replace):
            raise Conflict(f"There is a scenario {name!r} already; give another name, or ask to replace it.")
        if result:
            _record(transaction, site, scenario, result)
    job = None if result else jobs.submit(database, site, "scenario", scenario).id
    return show_saved(database, site, name).model_copy(update={"job": job})


def run_and_record(database: Database, site: Site, scenario: Scenario, on_progress: OnProgress) -> WhatIf:
    result = run_whatif(database, site, scenario, on_progress=on_progress)
    with database.write() as transaction:
        _record(transaction, site, scenario, result)
    return result


def _document(scenario: Scenario) -> str:
    return scenario.model_dump_json(exclude_none=True)


def _record(transaction: Transaction, site: Site, scenario: Scenario, result: WhatIf) -> None:
    facts = {name: getattr(result, name) for name in LastRun.model_fields if name != "ran_at"}
    run = LastRun(ran_at=times.to_datetime(times.now(), site.timezone), **facts).model_dump_json()
    scenarios.save_run(
        transaction, site, str(scenario.name), _document(scenario), run=run, result=result.model_dump_json()
    )


def _describe(transaction: Transaction, site: Site, stored: list[StoredScenario]) -> list[SavedScenario]:
    present = read_active_model(transaction, site).name, geometry.read_history(transaction, site)[-1].digest
    runs = [LastRun.model_validate_json(each.last_run) if each.last_run else None for each in stored]
    return [
        SavedScenario(
            name=each.name,
            saved_at=times.to_datetime(each.saved_at, site.timezone),
            scenario=Scenario.model_validate_json(each.document),
            last_run=run,
            outdated=run is not None and (run.model, run.geometry) != present,
        )
        for each, run in zip(stored, runs, strict=True)
    ]
