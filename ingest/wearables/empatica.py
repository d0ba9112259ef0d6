"""Empatica E4 exports: a CSV a sensor, whose first two rows are the UTC start and the rate."""

import zipfile
from collections.abc import Callable
from functools import partial
from io import TextIOWrapper
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np
from numpy.typing import NDArray

from ingest.wearables.beats import Beats, beats_of_intervals, beats_of_pulse
from ingest.wearables.recording import (
    Acceleration,
    Recording,
    check_size,
    make_recording,
    read_numbers,
    regular_times,
)
from twin.archives import DAMAGE
from twin.errors import BadInput
from twin.times import FOREVER, SECOND

# The band holds 60 hours, whose acceleration takes about 80 MB.
LARGEST_SENSOR_BYTES = 100 * 10**6
_COUNTS_PER_G = 64

_Samples = tuple[NDArray[np.int64], NDArray[np.float64]]


def read_e4(path: Path) -> Recording:
    """`path` is the zip or its unpacked folder."""
    eda = _sensor(path, "EDA.csv", partial(_samples, width=1))
    if eda is None:
        raise BadInput(
            f"{path.name} has no EDA.csv, so it is no Empatica E4 export; name the recording's own file."
        )
    motion = _sensor(path, "ACC.csv", partial(_samples, width=3))
    acceleration = Acceleration(motion[0], motion[1] / _COUNTS_PER_G) if motion else None
    return make_recording("Empatica E4", eda[0], eda[1][:, 0], acceleration, name=path.name)


def read_e4_beats(path: Path) -> Beats | None:
    """Empatica's own intervals leave out what it could not trust, so the pulse wave only stands in for them."""
    if (intervals := _sensor(path, "IBI.csv", _intervals)) is not None:
        return beats_of_intervals(intervals[0], intervals[1])
    pulse = _sensor(path, "BVP.csv", partial(_samples, width=1))
    return beats_of_pulse(pulse[0], pulse[1][:, 0], name=path.name) if pulse else None


def _sensor(path: Path, sensor: str, parse: Callable[[IO[bytes], str], _Samples]) -> _Samples | None:
    name = f"{sensor} in {path.name}"
    if path.is_dir():
        if not (path / sensor).is_file():
            return None
        check_size((path / sensor).stat().st_size, sensor, largest=LARGEST_SENSOR_BYTES)
        return parse((path / sensor).open("rb"), name)
    try:
        with zipfile.ZipFile(path) as archive:
            members = [item for item in archive.infolist() if PurePosixPath(item.filename).name == sensor]
            if not members:
                return None
            if len(members) > 1:
                raise BadInput(f"{path.name} holds several recordings; unpack it and name one folder.")
            # Only with these methods does zipfile stop unpacking at the size that the archive declares.
            if members[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise BadInput(f"{path.name} has an unusual compression; unpack it and name the folder.")
            check_size(members[0].file_size, name, largest=LARGEST_SENSOR_BYTES)
            return parse(archive.open(members[0]), name)
    except DAMAGE:
        raise BadInput(
            f"{path.name} is damaged or has a password; download it again, or unpack it."
        ) from None


def _intervals(file: IO[bytes], name: str) -> _Samples:
    """The start, then each beat's seconds since it and since the beat before. Empty if no beat was found."""
    try:
        with TextIOWrapper(file, encoding="utf-8-sig") as text:
            head, *lines = text.read().strip().splitlines() or ["0"]
        rows = read_numbers(lines) if lines else np.empty((0, 2))
        seconds = float(head.split(",")[0]) + rows[:, 0]
        if not ((seconds > 0) & (seconds < FOREVER / SECOND)).all():
            raise ValueError("impossible time")
        return np.round(seconds * SECOND).astype(np.int64), rows[:, 1] * 1000
    except (ValueError, IndexError):
        raise BadInput(f"{name} is not a start time and intervals; use the export unedited.") from None


def _samples(file: IO[bytes], name: str, *, width: int) -> _Samples:
    try:
        with TextIOWrapper(file, encoding="utf-8-sig") as lines:
            rows = read_numbers(lines)
        values = rows[2:].reshape(len(rows) - 2, width)
        return regular_times(round(rows[0, 0] * SECOND), rows[1, 0], len(values)), values
    except (ValueError, IndexError):
        raise BadInput(f"{name} is not a start time, a rate and samples; use the export unedited.") from None
