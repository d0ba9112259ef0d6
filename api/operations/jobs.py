"""Queueing long runs, and following them."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field

from api.operations.answers import Answer, Page, page_by_id
from twin import times
from twin.errors import Conflict, NotFound
from twin.store import jobs
from twin.store.buildings import Site
from twin.store.database import Database, Transaction
from twin.store.jobs import State, StoredJob

MOST_UNFINISHED = 200

Kind = Literal["whatif", "scenario", "advice", "comparison", "report"]


class JobInfo(Answer):
    id: int = Field(examples=[12])
    building_id: int | None
    kind: Kind
    state: State
    progress: float = Field(examples=[0.4])
    error: str | None = Field(examples=[None])
    created_at: AwareDatetime
    ended_at: AwareDatetime | None


def submit(
    database: Database, site: Site | None, kind: Kind, request: BaseModel, files: bytes | None = None
) -> JobInfo:
    with database.write() as transaction:
        if jobs.count_unfinished(transaction) >= MOST_UNFINISHED:
            raise Conflict(f"{MOST_UNFINISHED} jobs are waiting already; let some finish, or cancel them.")
        document = request.model_dump_json(exclude_none=True)
        job_id = jobs.add_job(transaction, site.id if site else None, kind, document, files)
        return _describe(_find(transaction, job_id, None))


def list_jobs(
    database: Database, cursor: int | None, limit: int, *, only: int | None = None
) -> Page[JobInfo]:
    """The newest first. `only` limits these functions to one building's jobs."""
    with database.read() as transaction:
        found = jobs.list_jobs(transaction, building_id=only, before=cursor or None, limit=limit + 1)
    return page_by_id(found, limit, _describe)


def show_job(database: Database, job_id: int, *, only: int | None = None) -> JobInfo:
    with database.read() as transaction:
        return _describe(_find(transaction, job_id, only))


def read_output(
    database: Database, job_id: int, part: Literal["result", "report"], *, only: int | None = None
) -> bytes:
    """The result is JSON, and the report HTML."""
    with database.read() as transaction:
        job = _find(transaction, job_id, only)
        if job.state != "done":
            raise Conflict(f"Job {job_id} has no {part}, as it is {job.state}. {job.error or ''}".strip())
        if (output := jobs.read_output(transaction, job_id, part)) is None:
            raise NotFound(f"A job of this kind writes no {part}; ask for its result.")
        return output


def cancel_job(database: Database, job_id: int, *, only: int | None = None) -> JobInfo:
    """A job that has ended stays as it is."""
    with database.write() as transaction:
        jobs.cancel(transaction, _find(transaction, job_id, only).id)
        return _describe(_find(transaction, job_id, only))


def _find(transaction: Transaction, job_id: int, only: int | None) -> StoredJob:
    job = jobs.find_job(transaction, job_id)
    if job is None or only not in (None, job.building_id):
        raise NotFound(f"There is no job {job_id}; see `roomtone jobs`.")
    return job


def _describe(job: StoredJob) -> JobInfo:
    shown = {
        "created_at": times.to_datetime(job.created_at),
        "ended_at": job.ended_at and times.to_datetime(job.ended_at),
        "progress": round(job.progress, 3),
    }
    return JobInfo.model_validate(job._asdict() | shown)
