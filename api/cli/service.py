"""Commands that run Roomtone as a service."""

import signal
import threading
from typing import Annotated

from typer import Option, Typer

from api.cli.buildings import BUILDING_COLUMNS, NO_BUILDING
from api.cli.options import AsJson, open_store
from api.cli.output import print_json, print_table, progress, say
from api.cli.sensors import FEED_COLUMNS, SENSOR_COLUMNS
from api.cli.stress import score_all

commands = Typer()

Host = Annotated[str, Option(help="The address to listen on. Beyond loopback, put TLS in front.")]
Port = Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")]


@commands.command("demo")
def demo(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Serve a simulated station with live feeds, from a store of its own."""
    from api import server
    from api.demo import demo_settings, describe_incidents, open_station, start_feeds
    from api.schedule import standard_jobs
    from twin import times
    from twin.settings import read_settings
    from twin.store.database import Database

    _run_as_service()
    settings = demo_settings(read_settings())
    with server.listen(host, port) as listener, Database(settings.store_url) as database:
        with progress("Building the station"):
            site, today = open_station(database), times.now()
            feeds = start_feeds(database, site, today)
        score_all(database)
        say("The station and all its readings are simulated. Its week of history fills in while you look.")
        for line in describe_incidents(database, site, today):
            say(f"  {line}")
        say(f"To use other commands on it, set ROOMTONE_HOME={settings.home}")
        server.serve(listener, database, settings, [*standard_jobs(database, settings), *feeds], _announce)


@commands.command("serve")
def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    jobs: Annotated[bool, Option(help="Also run the scheduled jobs; turn off where workers do.")] = True,
    link: Annotated[bool, Option(help="Print a sign-in link; turn off where output is logged.")] = True,
) -> None:
    """Serve the API and the page, and score on a schedule."""
    from api import server
    from api.schedule import standard_jobs
    from twin.settings import read_settings

    _run_as_service()
    settings = read_settings()
    with server.listen(host, port) as listener, open_store() as database:
        server.serve(
            listener,
            database,
            settings,
            standard_jobs(database, settings) if jobs else [],
            _announce if link else None,
        )


@commands.command("worker")
def worker() -> None:
    """Run the scheduled jobs alone. Any number of workers can share a store."""
    from api.schedule import running, standard_jobs
    from twin.settings import read_settings

    _run_as_service()
    with open_store() as database, running(standard_jobs(database, read_settings())):
        say(f"Working on {database.location}. Stop with Ctrl+C.")
        threading.Event().wait()


@commands.command("status")
def show_status(as_json: AsJson = False) -> None:
    """Show the store, its buildings, and what waits to be scored."""
    from api.operations import status

    with open_store() as database:
        state = status.show_status(database)
    if as_json:
        print_json(state)
        return
    say(f"Store: {state.database} at {state.location}")
    if not print_table(state.buildings, BUILDING_COLUMNS):
        say(NO_BUILDING)
    for building in state.buildings:
        if building.feeds:
            say(f"Feeds of {building.name}:")
            print_table(building.feeds, FEED_COLUMNS)
        if building.sensors:
            say(
                f"Sensors of {building.name} to check: {len(building.sensors_to_check)} of {building.sensors}."
            )
            print_table(building.sensors_to_check, SENSOR_COLUMNS)


def _run_as_service() -> None:
    """Log to stderr, and take Ctrl+C or SIGTERM as the ordinary way to stop."""
    from api.logs import start_logging
    from twin.settings import read_settings

    def stop(*_: object) -> None:
        raise SystemExit(0)

    start_logging(read_settings().log_format)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)


def _announce(link: str) -> None:
    say(f"Open {link}")
    say("That link signs you in until this server stops. Stop with Ctrl+C.")
