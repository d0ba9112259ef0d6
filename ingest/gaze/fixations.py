"""Fixations by a velocity threshold (I-VT), and the measures made from them. All angles are in degrees."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ingest.gaze.directions import Directions, Gaze, degrees_between, normalised, to_angles
from ingest.wearables.cleaning import find_runs
from twin.times import SECOND

FASTEST_DEG_PER_S = 30
SHORTEST_FIXATION = 60 * SECOND // 1000
LONGEST_BRIDGE = 75 * SECOND // 1000
SAME_PLACE_DEG = 0.5
LONGEST_SACCADE = 200 * SECOND // 1000
ZONE_DEG = 15
# Every tracker is resampled to 100 Hz, so that the thresholds mean the same for all.
_STEP = SECOND // 100
_MEDIAN_STEPS, _SPEED_STEPS = 5, 2


class Fixations(NamedTuple):
    start: NDArray[np.int64]
    end: NDArray[np.int64]
    direction: Directions
    tracked_share: float
    """Of the period searched."""


class GazeMeasures(NamedTuple):
    fixation_dispersion: float
    """The root mean square angle of the fixations from their mean direction, weighted by duration."""
    saccade_amplitude: float
    """The mean angle from one fixation to the next, where nothing longer than a saccade parts them."""
    dwell_entropy: float
    """In bits, of fixation time over zones of ZONE_DEG in azimuth and elevation."""

    @property
    def stability(self) -> float:
        """1 for a gaze that never moves. A geometric mean, so like relative changes in the three count alike."""
        spread = (1 + self.fixation_dispersion) * (1 + self.saccade_amplitude) * 2**self.dwell_entropy
        return float(spread ** (-1 / 3))


def find_fixations(gaze: Gaze, start: int, end: int) -> Fixations:
    from scipy.ndimage import median_filter

    grid = np.arange(start, end, _STEP)
    tracked, direction = _resampled(gaze, grid)
    direction = normalised(median_filter(direction, (_MEDIAN_STEPS, 1), mode="nearest"))
    half = _SPEED_STEPS // 2
    padded = np.pad(direction, ((half, half), (0, 0)), mode="edge")
    speed = degrees_between(padded[_SPEED_STEPS:], padded[:-_SPEED_STEPS]) * SECOND / (_SPEED_STEPS * _STEP)
    still = tracked & (speed < FASTEST_DEG_PER_S)
    sums = np.vstack([np.zeros(3), np.cumsum(direction * still[:, None], axis=0)])

    first, last = np.array([(run.start, run.stop) for run in find_runs(still)], np.int64).reshape(-1, 2).T
    centre = normalised(sums[last] - sums[first])
    parted = ((first[1:] - last[:-1]) * _STEP > LONGEST_BRIDGE) | (
        degrees_between(centre[1:], centre[:-1]) > SAME_PLACE_DEG
    )
    first, last = np.r_[first[:1], first[1:][parted]], np.r_[last[:-1][parted], last[-1:]]
    lasting = (last - first) * _STEP >= SHORTEST_FIXATION
    first, last = first[lasting], last[lasting]
    centre = normalised(sums[last] - sums[first])
    return Fixations(start + first * _STEP, start + last * _STEP, centre, float(tracked.mean()))


def measure_fixations(fixations: Fixations) -> GazeMeasures:
    """There must be at least one."""
    start, end, direction, _ = fixations
    share = (end - start) / (end - start).sum()
    from_mean = degrees_between(direction, normalised(share @ direction))
    saccades = degrees_between(direction[1:], direction[:-1])[start[1:] - end[:-1] <= LONGEST_SACCADE]
    # Straight ahead is the middle of a zone, not the corner of four.
    across, up = (np.round(angle / ZONE_DEG) % (360 // ZONE_DEG) for angle in to_angles(direction))
    dwell = np.bincount(np.unique(across * 360 + up, return_inverse=True)[1], share)
    return GazeMeasures(
        fixation_dispersion=float(np.sqrt(share @ from_mean**2)),
        saccade_amplitude=float(saccades.mean()) if len(saccades) else 0,
        dwell_entropy=abs(float(dwell @ np.log2(dwell))),
    )


def _resampled(gaze: Gaze, grid: NDArray[np.int64]) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    after = np.searchsorted(gaze.time, grid).clip(1, len(gaze.time) - 1)
    earlier, later = gaze.time[after - 1], gaze.time[after]
    tracked = (earlier <= grid) & (grid <= later) & (later - earlier <= LONGEST_BRIDGE)
    along = ((grid - earlier) / (later - earlier)).clip(0, 1)[:, None]
    return tracked, gaze.direction[after - 1] * (1 - along) + gaze.direction[after] * along
