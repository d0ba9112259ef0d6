"""What every eye tracker's file is read into, and angles between directions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ingest.tables.cells import without_absurd
from twin.errors import BadInput
from twin.times import SECOND

SLOWEST_HZ = 25

Directions = NDArray[np.float64]
"""A unit vector a row: x to the right, y up, z ahead."""


class Gaze(NamedTuple):
    time: NDArray[np.int64]
    """Of the samples in which the eyes were tracked, in µs since 1970, rising."""
    direction: Directions


def make_gaze(time: NDArray[np.int64], vectors: NDArray[np.float64], *, name: str) -> Gaze:
    """Puts samples in order, and drops those whose vector is empty or zero."""
    tracked = np.isfinite(without_absurd(vectors)).all(axis=1) & vectors.any(axis=1)
    times, first = np.unique(time[tracked], return_index=True)
    if len(times) < 2:
        raise BadInput(f"{name} has under two samples in which the eyes were tracked; export it again.")
    if np.median(np.diff(times)) > SECOND / SLOWEST_HZ:
        raise BadInput(f"The gaze in {name} is under {SLOWEST_HZ} Hz; export raw samples, with milliseconds.")
    return Gaze(times, normalised(vectors[tracked][first]))


def normalised(vectors: NDArray[np.float64]) -> Directions:
    unit: Directions = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-300)
    return unit


def from_angles(azimuth_deg: ArrayLike, elevation_deg: ArrayLike) -> Directions:
    azimuth, elevation = np.radians(azimuth_deg), np.radians(elevation_deg)
    level = np.cos(elevation)
    return np.stack([np.sin(azimuth) * level, np.sin(elevation), np.cos(azimuth) * level], axis=-1)


def to_angles(direction: Directions) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    x, y, z = direction.T
    return np.degrees(np.arctan2(x, z)), np.degrees(np.arcsin(y.clip(-1, 1)))


def degrees_between(one: Directions, other: Directions) -> NDArray[np.float64]:
    chord = np.linalg.norm(one - other, axis=-1)
    degrees: NDArray[np.float64] = np.degrees(2 * np.arcsin((chord / 2).clip(max=1)))
    return degrees
