"""The command that connects a broker."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from api.cli.files import read_password
from api.cli.options import AsJson, BuildingKey, open_building
from api.cli.output import as_text, print_json, say
from twin.errors import BadInput

if TYPE_CHECKING:
    from api.operations.mqtt import PreviewedReading

commands = Typer(help="Read sensors from an MQTT broker.", no_args_is_help=True)

_PASSWORD_VARIABLE = "ROOMTONE_MQTT_PASSWORD"


@commands.command("add")
def add_broker(
    name: str,
    address: Annotated[str, Argument(help="mqtt://host[:port], or mqtts:// for TLS.")],
    preset: Annotated[str, Option(help="ttn, chirpstack, zigbee2mqtt, frigate or generic.")],
    topic: Annotated[list[str] | None, Option(help="In place of the preset's own.")] = None,
    username: str | None = None,
    password_file: Annotated[Path | None, Option(help=f"Or set {_PASSWORD_VARIABLE}, or be asked.")] = None,
    ca_file: Annotated[Path | None, Option(help="The broker's authority, if the system lacks it.")] = None,
    cert: Annotated[Path | None, Option(help="A client certificate.")] = None,
    key: Annotated[Path | None, Option(help="Its private key.")] = None,
    sensor: Annotated[str | None, Option(help="Generic: {2} is a topic level, {dev.id} a field.")] = None,
    zone: Annotated[str | None, Option(help="Generic: the zone, written like --sensor.")] = None,
    field: Annotated[list[str] | None, Option(help="Generic: PATH=CHANNEL[:UNIT].")] = None,
    time: Annotated[str | None, Option(help="Generic: the path of the time field.")] = None,
    preview: Annotated[
        float | None,
        Option(metavar="SECONDS", min=0, help="Show what live messages give, and store nothing."),
    ] = None,
    check: Annotated[bool, Option(help="Try the connection first.")] = True,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Add a broker for `serve` or `worker` to read, or replace the one of that name."""
    from api.operations import mqtt
    from ingest.mqtt.subscription import Subscription

    asked = Subscription(
        address,
        preset.lower(),
        topics=topic or [],
        username=username,
        password=_password(username, password_file),
        ca_file=_absolute(ca_file),
        cert_file=_absolute(cert),
        key_file=_absolute(key),
        sensor=sensor,
        zone=zone,
        fields=field or [],
        time_field=time,
    )
    with open_building(building) as (database, site):
        if preview is None:
            feed = mqtt.add_broker(database, site, name, asked, check=check)
            if as_json:
                print_json(feed)
            else:
                say(f"Added {feed.name}. `roomtone serve` or `worker` reads it; see `roomtone feeds`.")
        elif as_json:
            print_json(mqtt.preview_broker(database, site, asked, seconds=preview))
        else:
            say(f"Listening for {preview:g} s. Nothing is stored.")
            for reading in mqtt.preview_broker(database, site, asked, seconds=preview):
                say(_line(reading))


def _line(reading: "PreviewedReading") -> str:
    if reading.value is None:
        return reading.outcome
    amount = " ".join(filter(None, [reading.field, f"{reading.value:g}", reading.unit]))
    place = " in ".join(filter(None, [reading.sensor, reading.zone]))
    return f"{as_text(reading.time)}  {place}  {amount}  {reading.outcome}"


def _absolute(path: Path | None) -> str | None:
    """Links are kept, since a renewed certificate is often a new target."""
    return str(path.absolute()) if path else None


def _password(username: str | None, file: Path | None) -> str | None:
    if file and not username:
        raise BadInput("A password needs a user; add --username.")
    if username and not file and _PASSWORD_VARIABLE in os.environ:
        return os.environ[_PASSWORD_VARIABLE]
    return read_password(username, file)
