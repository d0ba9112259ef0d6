"""From a recording to one trusted value a second. docs/wearables.md gives each threshold's source."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ingest.wearables.recording import Recording
from twin.errors import BadInput
from twin.times import SECOND

FLOOR_US = 0.05
CEILING_US = 60
STEEPEST_US_PER_S = 10
LARGEST_JUMP_SHARE = 0.2
MARGIN_S = 5
LONGEST_RESPONSE_S = 15
LOW_PASS_HZ = 1
# The E4's rate. Faster devices are averaged down to it, so that the rules mean the same for all.
_GRID_HZ = 4


@dataclass(frozen=True)
class CleanGsr:
    time: NDArray[np.int64]
    """The start of every second from the first sample to the last, in µs since 1970."""
    gsr: NDArray[np.float64]
    """The second's mean in µS; NaN where it was removed."""
    reason: NDArray[np.str_]
    """Why each second was removed; empty where it was kept."""

    @property
    def removed_s(self) -> dict[str, int]:
        reasons, counts = np.unique(self.reason[self.reason != ""], return_counts=True)
        return dict(zip(reasons.tolist(), counts.tolist(), strict=True))

    @property
    def kept_share(self) -> float:
        return float(np.isfinite(self.gsr).mean())


def is_flat(gsr: ArrayLike) -> bool:
    """Whether the electrodes were off the skin for most of the time, or nothing was measured."""
    values = np.asarray(gsr, np.float64)
    values = values[np.isfinite(values)]
    return not len(values) or bool(np.median(values) < FLOOR_US)


def clean_gsr(recording: Recording) -> CleanGsr:
    time = np.arange(recording.time[0] // SECOND, recording.time[-1] // SECOND + 1) * SECOND
    if is_flat(recording.gsr):
        return CleanGsr(time, np.full(len(time), np.nan), np.full(len(time), "flat recording"))
    rate = _GRID_HZ if recording.rate_hz > 2 * LOW_PASS_HZ else 1
    slot = (recording.time - time[0]) * rate // SECOND
    gsr = _on_grid(recording, slot, len(time) * rate)

    no_contact, motion = np.zeros((2, len(gsr)), bool)
    no_contact[slot[(recording.gsr < FLOOR_US) | (recording.gsr > CEILING_US)]] = True
    for run in find_runs(np.isfinite(gsr)):
        motion[run] = _is_motion(gsr[run], rate)
    faults = {
        "no samples": np.isnan(gsr).reshape(-1, rate).all(axis=1),
        "lost contact": _seconds_near(no_contact, rate),
        "motion": _seconds_near(motion, rate),
    }
    reason = np.select(list(faults.values()), list(faults), "")
    gsr[np.repeat(reason != "", rate)] = np.nan

    kept = np.isfinite(gsr)
    if rate > 2 * LOW_PASS_HZ:
        for run in find_runs(kept):
            gsr[run] = _low_pass(gsr[run], rate)
    return CleanGsr(time, _means(np.flatnonzero(kept) // rate, gsr[kept], len(time)), reason)


def tonic_level(gsr: NDArray[np.float64]) -> NDArray[np.float64]:
    """The floor under one value a second: what is left when every rise briefer than a response is cut off."""
    from scipy.ndimage import grey_opening

    tonic = gsr.copy()
    for run in find_runs(np.isfinite(gsr)):
        tonic[run] = grey_opening(gsr[run], (LONGEST_RESPONSE_S,), mode="reflect")
    return tonic


def _means(slot: NDArray[np.int64], values: NDArray[np.float64], length: int) -> NDArray[np.float64]:
    counts = np.bincount(slot, minlength=length)
    return np.bincount(slot, values, length) / np.where(counts, counts, np.nan)


def _on_grid(recording: Recording, slot: NDArray[np.int64], length: int) -> NDArray[np.float64]:
    """Each slot's mean. One that merely falls between two successive samples is interpolated; a gap is NaN."""
    gsr = _means(slot, recording.gsr, length)
    empty = slot[0] + np.flatnonzero(np.isnan(gsr[slot[0] : slot[-1]]))
    following = np.searchsorted(slot, empty)
    step_s = (recording.time[following] - recording.time[following - 1]) / SECOND
    between = empty[step_s <= max(1.5 / recording.rate_hz, 2 / _GRID_HZ)]
    filled = np.flatnonzero(np.isfinite(gsr))
    gsr[between] = np.interp(between, filled, gsr[filled])
    return gsr


def find_runs(wanted: NDArray[np.bool_]) -> list[slice]:
    edges = np.flatnonzero(np.diff(wanted, prepend=False, append=False))
    return [slice(start, end) for start, end in edges.reshape(-1, 2)]


def _is_motion(gsr: NDArray[np.float64], rate: int) -> NDArray[np.bool_]:
    """A quick rise that lasts is left alone, since that is what an acute response looks like."""
    from scipy.ndimage import median_filter

    level = median_filter(gsr, 2 * rate + 1, mode="mirror")
    motion: NDArray[np.bool_] = np.abs(gsr - level) > LARGEST_JUMP_SHARE * level
    motion[1:] |= np.abs(np.diff(gsr)) * rate > STEEPEST_US_PER_S
    motion[rate:] |= gsr[rate:] < (1 - LARGEST_JUMP_SHARE) * gsr[:-rate]
    return motion


def _seconds_near(faulty: NDArray[np.bool_], rate: int) -> NDArray[np.bool_]:
    from scipy.ndimage import maximum_filter1d

    near: NDArray[np.bool_] = maximum_filter1d(faulty.reshape(-1, rate).any(axis=1), 2 * MARGIN_S + 1)
    return near


def _low_pass(gsr: NDArray[np.float64], rate: int) -> NDArray[np.float64]:
    """NeuroKit's eda_clean skips its filter at this rate, so the filter is called directly."""
    try:
        from neurokit2 import signal_filter
    except ImportError:
        raise BadInput("Cleaning skin conductance needs NeuroKit2; install roomtone[train].") from None
    padding = 2 * rate  # The filter refuses fewer than 16 samples.
    smooth = signal_filter(
        np.pad(gsr, padding, mode="edge"),
        sampling_rate=rate,
        highcut=LOW_PASS_HZ,
        method="butterworth",
        order=4,
    )
    # Ringing at a steep rise must not make up a lower minimum, which would inflate max/min.
    clipped: NDArray[np.float64] = np.clip(smooth[padding:-padding], gsr.min(), gsr.max())
    return clipped
