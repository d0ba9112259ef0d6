"""Commands on queued runs."""

import sys

from typer import Context, Typer

from api.cli.options import AsJson, has_subcommand, open_store
from api.cli.output import Columns, print_list, say

jobs_group = Typer()

_SHOWN = 100
_COLUMNS: Columns = {
    "job": "id",
    "kind": "kind",
    "state": "state",
    "progress": lambda job: f"{job.progress:.0%}",
    "queued": "created_at",
    "error": "error",
}


@jobs_group.callback(invoke_without_command=True)
def list_jobs(context: Context, as_json: AsJson = False) -> None:
    """List the latest long runs, print one's result, or cancel one."""
    if has_subcommand(context):
        return
    from api.operations import jobs

    with open_store() as database:
        found = jobs.list_jobs(database, None, _SHOWN).items
    print_list(found, _COLUMNS, as_json=as_json, if_empty="There are no jobs.")


@jobs_group.command("result")
def print_result(job: int) -> None:
    """Print a finished job's result as JSON."""
    from api.operations import jobs

    with open_store() as database:
        sys.stdout.write(f"{jobs.read_output(database, job, 'result').decode()}\n")


@jobs_group.command("cancel")
def cancel_job(job: int) -> None:
    """Stop a job, or take it out of the queue."""
    from api.operations import jobs

    with open_store() as database:
        say(f"Job {job} is {jobs.cancel_job(database, job).state}.")
