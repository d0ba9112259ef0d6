"""Heartbeats, and their variability. docs/wearables.md gives the rules."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ingest.tables.cells import without_absurd
from twin.errors import BadInput
from twin.times import SECOND

SHORTEST_MS, LONGEST_MS = 300, 2000
LARGEST_DEVIATION_SHARE = 0.2
SLOWEST_PULSE_HZ = 20
LEAST_LIKENESS = 0.86
MOST_FAULTY_NEIGHBOURS = 2
_NEIGHBOURS = 11
_MILLISECOND = SECOND // 1000
_PULSE_HZ = 64
_LONGEST_PULSE_GAP, _SHORTEST_PULSE = SECOND // 5, 5 * SECOND


class Beats(NamedTuple):
    time: NDArray[np.int64]
    """Of the beat that ends each interval, in µs since 1970, rising."""
    interval_ms: NDArray[np.float64]


class Changes(NamedTuple):
    """Each pair of trusted intervals that follow one another."""

    time: NDArray[np.int64]
    change_ms: NDArray[np.float64]
    interval_ms: NDArray[np.float64]
    """The later of the two."""


def beats_of_intervals(time: NDArray[np.int64], interval_ms: NDArray[np.float64]) -> Beats:
    order = np.argsort(time, kind="stable")
    return Beats(time[order], interval_ms[order])


def beats_of_peaks(time: NDArray[np.int64]) -> Beats:
    time = np.unique(time)
    return Beats(time[1:], np.diff(time) / _MILLISECOND)


def beats_of_pulse(time: NDArray[np.int64], wave: NDArray[np.float64], *, name: str) -> Beats:
    """From a photoplethysmogram, either way up. Each unbroken stretch is searched on its own."""
    measured = np.isfinite(without_absurd(wave))
    time, first = np.unique(time[measured], return_index=True)
    wave = wave[measured][first]
    if len(time) > 1 and np.median(np.diff(time)) > SECOND / SLOWEST_PULSE_HZ:
        raise BadInput(f"The pulse wave in {name} is under {SLOWEST_PULSE_HZ} Hz; export its raw samples.")
    breaks = np.flatnonzero(np.diff(time) > _LONGEST_PULSE_GAP) + 1
    found = [Beats(np.empty(0, np.int64), np.empty(0))]
    for times, values in zip(np.split(time, breaks), np.split(wave, breaks), strict=True):
        if len(times) and times[-1] - times[0] >= _SHORTEST_PULSE and np.ptp(values):
            peaks_s, is_pulse = _find_pulses((times - times[0]) / SECOND, values)
            beats = beats_of_peaks(times[0] + np.round(peaks_s * SECOND).astype(np.int64))
            both = is_pulse[1:] & is_pulse[:-1]
            found.append(Beats(beats.time[both], beats.interval_ms[both]))
    return Beats(*map(np.concatenate, zip(*found, strict=True)))


def successive_changes(beats: Beats) -> Changes:
    """Missed, extra and premature beats are left out, and nothing is filled in."""
    from scipy.ndimage import convolve1d, median_filter

    time, interval = beats
    usual = median_filter(interval, _NEIGHBOURS, mode="mirror")
    trusted = (interval >= SHORTEST_MS) & (interval <= LONGEST_MS)
    trusted &= np.abs(interval - usual) <= LARGEST_DEVIATION_SHARE * usual
    # Among many false beats, those that pass do so by chance.
    trusted &= (
        convolve1d((~trusted).astype(int), np.ones(_NEIGHBOURS), mode="mirror") <= MOST_FAULTY_NEIGHBOURS
    )
    # A beat left out between two rows puts them a whole interval further apart.
    adjacent = np.diff(time) / _MILLISECOND < 1.5 * interval[1:]
    pair = trusted[1:] & trusted[:-1] & adjacent
    return Changes(time[1:][pair], np.diff(interval)[pair], interval[1:][pair])


def compute_rmssd(change_ms: NDArray[np.float64]) -> float:
    """The root mean square of successive differences, in ms."""
    return float(np.sqrt(np.mean(change_ms**2)))


def _find_pulses(
    seconds: NDArray[np.float64], wave: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Each pulse's time, and whether it has the shape of its neighbours, as noise does not."""
    try:
        from neurokit2 import ppg_clean, ppg_findpeaks
    except ImportError:
        raise BadInput("Finding heartbeats needs NeuroKit2; install roomtone[train].") from None
    from scipy.interpolate import CubicSpline
    from scipy.ndimage import uniform_filter1d

    rate = max(_PULSE_HZ, round(len(seconds) / seconds[-1]))
    clean = ppg_clean(CubicSpline(seconds, wave)(np.arange(0, seconds[-1], 1 / rate)), sampling_rate=rate)
    # Makers differ in which way is up, but a pulse always rises faster than it falls.
    if np.percentile(np.gradient(clean), [5, 95]).sum() < 0:
        clean = -clean
    try:
        peaks = np.asarray(ppg_findpeaks(clean, sampling_rate=rate)["PPG_Peaks"], np.int64)
    except IndexError:  # NeuroKit's way of finding none.
        peaks = np.empty(0, np.int64)
    reach = round(0.3 * rate)
    peaks = peaks[(peaks >= 2 * reach) & (peaks < len(clean) - reach)]
    # The steepest point of the rise is sharper in time than a wrist's broad peak.
    slope = np.gradient(clean)
    peaks = np.unique(peaks - slope[peaks[:, None] - np.arange(reach)].argmax(axis=1))
    shapes = _unit_rows(clean[peaks[:, None] + np.arange(-reach, reach + 1)])
    usual = _unit_rows(uniform_filter1d(shapes, _NEIGHBOURS, axis=0, mode="mirror"))
    likeness = uniform_filter1d((shapes * usual).sum(axis=1), 3, mode="mirror")
    # A parabola through three samples times it far more finely than the 16 ms between them.
    before, top, after = (slope[peaks + step] for step in (-1, 0, 1))
    shift = 0.5 * (before - after) / np.minimum(before - 2 * top + after, -1e-200)
    return (peaks + shift.clip(-0.5, 0.5)) / rate, likeness >= LEAST_LIKENESS


def _unit_rows(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    centred = rows - rows.mean(axis=1, keepdims=True)
    unit: NDArray[np.float64] = centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-300)
    return unit
