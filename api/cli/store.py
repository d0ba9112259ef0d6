"""Commands on the store as a whole."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer, confirm

from api.cli.options import AsJson, open_store
from api.cli.output import Columns, print_list, progress, say
from twin.errors import BadInput
from twin.wording import counted

if TYPE_CHECKING:
    from twin.store.retention import Kind

commands = Typer()

_KEPT_COLUMNS: Columns = {
    "kind": "kind",
    "days kept": lambda kept: kept.days or "forever",
    "deletes before": "deletes_before",
    "rows to delete": "rows_to_delete",
}


@commands.command("backup")
def back_up(file: Path) -> None:
    """Write the whole store to one new file. Servers and workers can keep running."""
    from api.operations import backups

    with open_store() as database, progress("Backing up") as report:
        rows = backups.back_up(database, file, report)
    say(f"Backed up {counted(rows, 'row')} to {file} ({file.stat().st_size / 1e6:,.1f} MB).")
    say("It holds the passwords of feeds and destinations, so keep it private.")


@commands.command("restore")
def restore(file: Path) -> None:
    """Fill an empty store from a back-up, whichever database that came from."""
    from api.operations import backups

    with open_store() as database, progress("Restoring") as report:
        rows = backups.restore(database, file, report)
    say(f"Restored {counted(rows, 'row')} into {database.location}.")


@commands.command("move")
def move(
    url: Annotated[str, Argument(help="postgresql://user@host/database, with the password in PGPASSWORD.")],
) -> None:
    """Copy the store into an empty PostgreSQL database. Stop servers and workers first."""
    from api.operations import backups

    with open_store() as database, progress("Moving") as report:
        rows = backups.move(database, url, report)
    say(f"Copied {counted(rows, 'row')}. Set ROOMTONE_DATABASE_URL to that address to use it.")
    say(f"{database.location} is unchanged, and whatever is written there from now on stays behind.")


@commands.command("retention")
def retention(
    readings: Annotated[str | None, Option(metavar="DAYS", help="Sensor readings.")] = None,
    camera: Annotated[str | None, Option(metavar="DAYS", help="Camera features.")] = None,
    minutes: Annotated[str | None, Option(metavar="DAYS", help="Predictions by minute and second.")] = None,
    hours: Annotated[str | None, Option(metavar="DAYS", help="Hourly sums of predictions.")] = None,
    changes: Annotated[str | None, Option(metavar="DAYS", help="The log that followers read.")] = None,
    jobs: Annotated[str | None, Option(metavar="DAYS", help="Finished jobs and their results.")] = None,
    messages: Annotated[str | None, Option(metavar="DAYS", help="Messages sent or given up.")] = None,
    analyses: Annotated[str | None, Option(metavar="DAYS", help="Analyses that no geometry uses.")] = None,
    off: Annotated[bool, Option("--off", help="Keep all other kinds for ever.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would be deleted.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show or set how many days each kind of data is kept. All are kept `forever` until you say otherwise."""
    from api.operations import retention
    from twin import times

    given: dict[Kind, str | None] = {
        "readings": readings,
        "camera": camera,
        "minutes": minutes,
        "hours": hours,
        "changes": changes,
        "jobs": jobs,
        "messages": messages,
        "analyses": analyses,
    }
    asked = {
        kind: "forever" if text is None else text for kind, text in given.items() if off or text is not None
    }
    with open_store() as database:
        days, now = retention.propose(database, asked), times.now()
        print_list(retention.preview(database, days, now), _KEPT_COLUMNS, as_json=as_json)
        if dry_run or not (asked or yes):
            return
        if not yes and asked.keys() & days.keys():
            if not sys.stdin.isatty():
                raise BadInput("Nothing was changed; add --yes to delete these rows for good.")
            confirm("Delete these rows for good, and others as they age?", abort=True, err=True)
        retention.adopt(database, days)
        if yes or asked.keys() & days.keys():
            with progress("Deleting"):
                for _ in retention.purge(database, now):
                    pass
    if not as_json:
        say("`serve` and `worker` apply this every hour." if days else "Everything is kept for ever.")
