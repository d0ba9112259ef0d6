"""Tobii Pro Glasses 2, as on the SD card: segments of JSON lines, stamped in µs since the unit started."""

import gzip
import json
import zlib
from array import array
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ingest.gaze.directions import Gaze, make_gaze
from ingest.wearables.recording import check_size
from twin.errors import BadInput
from twin.times import FOREVER, to_instant

LIVE_DATA = "livedata.json.gz"
_LONGEST_LINE = 10_000
_LEAST_LINE = 50  # Counted for a shorter one, or a file of line breaks would take minutes to refuse.
_BAD_JSON = (ValueError, LookupError, TypeError, OverflowError, RecursionError)


def read_tobii(segments: Sequence[Path], *, start: int | None, name: str) -> Gaze:
    if len({path.parent.parent for path in segments}) > 1:
        raise BadInput(f"{name} holds several Tobii recordings; give each a folder of its own.")
    samples = {path: rows for path in segments if len(rows := _samples(path, name))}
    if not samples:
        raise BadInput(f"{name} has no gaze positions; copy it from the SD card again.")
    earliest = min(samples, key=lambda path: samples[path][0][0])
    stamp, status, left, up, ahead = np.concatenate(list(samples.values())).T
    time = (stamp - stamp.min()).astype(np.int64) + (_start_of(earliest, name) if start is None else start)
    return make_gaze(time[status == 0], np.column_stack([-left, up, ahead])[status == 0], name=name)


def _samples(path: Path, name: str) -> NDArray[np.float64]:
    rows = array("d")
    unpacked = 0
    try:
        with gzip.open(path) as file:
            while line := file.readline(_LONGEST_LINE):
                check_size(unpacked := unpacked + max(len(line), _LEAST_LINE), name)
                if b'"gp3"' in line:
                    with suppress(*_BAD_JSON):  # A broken line is a lost sample.
                        sample = json.loads(line)
                        left, up, ahead = sample["gp3"]
                        rows.extend(tuple(map(float, (sample["ts"], sample["s"], left, up, ahead))))
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise BadInput(f"{path.name} in {name} is damaged; copy it from the SD card again.") from None
    samples = np.reshape(rows, (-1, 5))
    return samples[np.abs(samples[:, 0]) < FOREVER]


def _start_of(segment: Path, name: str) -> int:
    try:
        stated = json.loads(segment.with_name("segment.json").read_bytes())["seg_t_start"]
        return to_instant(datetime.fromisoformat(stated))
    except (OSError, *_BAD_JSON):
        raise BadInput(
            f"{name} has no segment.json with a start time; give the time of its first sample as its start."
        ) from None
