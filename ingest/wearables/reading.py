"""Any wearable's file or folder as a recording, or as heartbeats."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Literal

from ingest.tables.clock import find_timezone
from ingest.wearables import affectiva, emotibit
from ingest.wearables.beats import Beats
from ingest.wearables.embrace import read_embrace, read_embrace_beats
from ingest.wearables.empatica import read_e4, read_e4_beats
from ingest.wearables.recording import Recording, check_size
from ingest.wearables.tabular import read_table, read_table_beats
from twin.errors import BadInput
from twin.times import to_instant

_Format = Literal["e4", "embrace", "affectiva", "emotibit", "table"]


def read_wearable(path: Path, *, timezone: str = "UTC", start: datetime | None = None) -> Recording:
    """`timezone` is for times without an offset. `start` dates the first sample of a file with no clock."""
    zone, first = _clock(timezone, start)
    with readable(path):
        match _recognise(path):
            case "e4", files:
                return read_e4(files[0])
            case "embrace", files:
                return read_embrace(files, name=path.name)
            case "affectiva", files:
                return affectiva.read_affectiva(files[0])
            case "emotibit", files:
                return emotibit.read_emotibit(files[0], zone=zone, start=first)
            case _, files:
                return read_table(files[0], zone=zone, start=first)


def read_beats(path: Path, *, timezone: str = "UTC", start: datetime | None = None) -> Beats | None:
    """None where the file holds neither intervals nor a pulse wave."""
    zone, first = _clock(timezone, start)
    with readable(path):
        match _recognise(path):
            case "e4", files:
                return read_e4_beats(files[0])
            case "embrace", files:
                return read_embrace_beats(files, name=path.name)
            case "emotibit", files:
                return emotibit.read_emotibit_beats(files[0], zone=zone, start=first)
            case "table", files:
                return read_table_beats(files[0], zone=zone, start=first)
    return None


@contextmanager
def readable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(
            f"{path.name} cannot be read ({error.strerror}); check its path and permissions."
        ) from None


def _clock(timezone: str, start: datetime | None) -> tuple[tzinfo, int | None]:
    zone = find_timezone(timezone)
    return zone, to_instant(start.replace(tzinfo=start.tzinfo or zone)) if start else None


def _recognise(path: Path) -> tuple[_Format, list[Path]]:
    if path.is_dir():
        if (path / "EDA.csv").is_file():
            return "e4", [path]
        if avro := sorted(path.rglob("[!.]*.avro")):
            return "embrace", avro
        tables = list(path.glob("[!.]*.csv"))
        if len(tables) != 1:
            raise BadInput(
                f"{path.name} has no EDA.csv, Avro files or single CSV; name the recording's own file."
            )
        path = tables[0]
    if path.suffix.lower() == ".zip":
        return "e4", [path]
    if path.suffix.lower() == ".avro":
        return "embrace", [path]
    check_size(path.stat().st_size, path.name)
    with path.open("rb") as file:
        head = file.read(4096)
    if affectiva.SIGNATURE.search(head):
        return "affectiva", [path]
    if emotibit.SIGNATURE.search(head):
        return "emotibit", [path]
    if path.name == "EDA.csv" and head[:10].isdigit():
        return "e4", [path.parent]
    return "table", [path]
