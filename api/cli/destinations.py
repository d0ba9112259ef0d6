"""Commands on where alerts, reports and current values go."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Option, Typer

from api.cli.files import read_password, read_text
from api.cli.options import AsJson, BuildingKey, has_subcommand, open_building
from api.cli.output import Columns, print_json, print_list, say
from twin.errors import BadInput, RoomtoneError
from twin.wording import counted

destinations_group = Typer()

_COLUMNS: Columns = {
    "destination": "name",
    "kind": "kind",
    "address": "address",
    "sends": "sends",
    "sent": "sent",
    "waiting": "waiting",
    "failed": "failed",
    "last sent": "last_sent",
    "state": lambda destination: destination.error or destination.state,
}
_MESSAGE_COLUMNS: Columns = {"made": "created_at"} | {
    name: name for name in ("event", "state", "attempts", "error")
}


@destinations_group.callback(invoke_without_command=True)
def list_destinations(context: Context, building: BuildingKey = None, as_json: AsJson = False) -> None:
    """List where alerts, reports and current values go, or set, test or remove a destination."""
    if has_subcommand(context):
        return
    from api.operations import destinations

    with open_building(building) as (database, site):
        found = destinations.list_destinations(database, site)
    print_list(found, _COLUMNS, as_json=as_json, if_empty="No destinations.")


@destinations_group.command("set")
def set_destination(
    name: str,
    kind: Literal["webhook", "mqtt", "push", "mail"],
    url: Annotated[
        str, Argument(help="http(s)://, mqtt(s):// or smtp(s)://. Or @FILE, if it holds a token.")
    ],
    send: Annotated[
        list[str] | None, Option(help="alerts, reports or values. By default, all that it can.")
    ] = None,
    secret_file: Annotated[Path | None, Option(help="Webhook: your own signing secret.")] = None,
    header_file: Annotated[
        Path | None, Option(help="Webhook, push: a line like `Authorization: Bearer T`.")
    ] = None,
    username: Annotated[str | None, Option(help="MQTT, mail.")] = None,
    password_file: Annotated[Path | None, Option(help="Or be asked.")] = None,
    ca_file: Annotated[Path | None, Option(help="Its authority, if the system lacks it.")] = None,
    every: Annotated[
        str | None, Option(help="MQTT, push: how often values are sent. By default, 1m.")
    ] = None,
    zone: Annotated[
        list[str] | None, Option("--zone", "-z", help="MQTT, push: only ZONE, or ZONE=THEIR_ID.")
    ] = None,
    layout: Annotated[Literal["rows", "keys"] | None, Option(help="Push: keys is for ThingsBoard.")] = None,
    topic: Annotated[str | None, Option(help="MQTT: what topics start with. By default, roomtone.")] = None,
    sender: Annotated[str | None, Option("--sender", "--from", help="Mail: its address.")] = None,
    to: Annotated[list[str] | None, Option(help="Mail: a recipient.")] = None,
    unencrypted: Annotated[bool, Option("--unencrypted", help="Mail: allow a server without TLS.")] = False,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Add a destination for `serve` or `worker` to send to, or replace the one of that name."""
    from pydantic import ValidationError

    from api.operations import destinations
    from api.operations.destination_settings import DestinationChange

    fields = {
        "name": name,
        "kind": kind,
        "url": read_text(Path(url[1:])) if url.startswith("@") else url,
        "sends": send or [],
        "secret": secret_file and read_text(secret_file),
        "header": header_file and read_text(header_file),
        "username": username,
        "password": read_password(username, password_file),
        "ca": ca_file and read_text(ca_file),
        "every": every,
        "zones": dict(map(_split_zone, zone or [])),
        "layout": layout,
        "topic": topic,
        "sender": sender,
        "to": to or [],
        "unencrypted": unencrypted,
    }
    try:
        change = DestinationChange.model_validate(fields)
    except ValidationError:
        raise BadInput("That cannot be sent; give --send alerts, reports or values.") from None
    with open_building(building) as (database, site):
        saved = destinations.set_destination(database, site, change)
    if as_json:
        print_json(saved)
        return
    say(f"{saved.name} gets {' and '.join(saved.sends)}. Try it with `roomtone destinations test NAME`.")
    if saved.secret:
        say(f"Its signing secret, which is not shown again: {saved.secret}")


def _split_zone(text: str) -> tuple[str, str]:
    zone, _, their_id = text.rpartition("=")
    return (zone, their_id) if zone else (text, "")


@destinations_group.command("test")
def try_destination(name: str, building: BuildingKey = None) -> None:
    """Send a test now."""
    from api.operations import destinations

    with open_building(building) as (database, site):
        trial = destinations.try_destination(database, site, name)
    if trial.error:
        raise RoomtoneError(trial.error)
    say(f"{name} took the test.")


@destinations_group.command("messages")
def list_messages(
    name: str,
    limit: Annotated[int, Option(min=1, max=10_000)] = 50,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """List a destination's outbox, the newest first."""
    from api.operations import destinations

    with open_building(building) as (database, site):
        found = destinations.list_messages(database, site, name, None, limit).items
    print_list(found, _MESSAGE_COLUMNS, as_json=as_json, if_empty="No messages.")


@destinations_group.command("retry")
def retry_destination(name: str, building: BuildingKey = None) -> None:
    """End a destination's back-off, and queue again what was given up."""
    from api.operations import destinations

    with open_building(building) as (database, site):
        waiting = destinations.retry_destination(database, site, name).waiting
    say(f"{counted(waiting, 'message')} for `roomtone serve` or `worker` to send.")


@destinations_group.command("remove")
def remove_destination(name: str, building: BuildingKey = None) -> None:
    """Remove a destination with its messages, sent or not."""
    from api.operations import destinations

    with open_building(building) as (database, site):
        destinations.remove_destination(database, site, name)
    say(f"Removed {name}.")
