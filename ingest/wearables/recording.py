"""What every wearable's file is read into. Times are microseconds since 1970, UTC."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ingest.tables.cells import without_absurd
from twin.errors import BadInput, TooLarge
from twin.times import DAY, FOREVER, SECOND

LARGEST_FILE_BYTES = 500 * 10**6
LONGEST_DAYS = 31
LONGEST_STEP_S = 5
# Quartz drifts by under a ten-thousandth, so more than this is a wrong time.
LARGEST_DRIFT = 0.01


class Acceleration(NamedTuple):
    time: NDArray[np.int64]
    g: NDArray[np.float64]
    """A row of x, y and z for each time, gravity included."""


@dataclass(frozen=True)
class Recording:
    device: str
    time: NDArray[np.int64]
    """Rising, with gaps where samples were lost."""
    gsr: NDArray[np.float64]
    """µS, as measured."""
    acceleration: Acceleration | None = None

    @property
    def rate_hz(self) -> float:
        return SECOND / float(np.median(np.diff(self.time)))


def make_recording(
    device: str,
    time: NDArray[np.int64],
    gsr: NDArray[np.float64],
    acceleration: Acceleration | None,
    *,
    name: str,
) -> Recording:
    """Puts samples in order, drops the empty ones, and averages those that share a time."""
    measured = np.isfinite(without_absurd(gsr))
    time, slot = np.unique(time[measured], return_inverse=True)
    if len(time) < 2:
        raise BadInput(f"{name} has under two samples of skin conductance; export it with that sensor on.")
    if time[-1] - time[0] > LONGEST_DAYS * DAY:
        raise TooLarge(
            f"{name} spans over {LONGEST_DAYS} days; check its times, or keep only the walk's day."
        )
    if acceleration is not None:
        rows = np.flatnonzero(np.isfinite(without_absurd(acceleration.g)).all(axis=1))
        times, first = np.unique(acceleration.time[rows], return_index=True)
        acceleration = Acceleration(times, acceleration.g[rows[first]]) if len(rows) else None
    recording = Recording(device, time, np.bincount(slot, gsr[measured]) / np.bincount(slot), acceleration)
    if recording.rate_hz < 1 / LONGEST_STEP_S:
        raise BadInput(
            f"The times in {name} are over {LONGEST_STEP_S} s apart; export raw samples, with seconds."
        )
    return recording


def read_numbers(lines: Iterable[str], columns: Sequence[int] | None = None) -> NDArray[np.float64]:
    """Rows of numbers with commas between them. Raises ValueError on anything else."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # That there are no rows.
        return without_absurd(np.loadtxt(lines, delimiter=",", usecols=columns, ndmin=2))


def regular_times(start: int, rate_hz: float, count: int) -> NDArray[np.int64]:
    if not count:
        return np.empty(0, np.int64)
    if not (0.01 <= rate_hz <= 10_000 and 0 < start < FOREVER):
        raise ValueError("impossible start or sampling rate")
    return start + np.round(np.arange(count) * SECOND / rate_hz).astype(np.int64)


def check_size(size_bytes: int, name: str, *, largest: int = LARGEST_FILE_BYTES) -> None:
    if size_bytes > largest:
        raise TooLarge(f"{name} holds over {largest // 10**6} MB of data; export a shorter recording.")
