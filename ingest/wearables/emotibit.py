"""EmotiBit's raw file: a packet a line, stamped in milliseconds since the device started."""

import re
from array import array
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ingest.tables.clock import utc_offsets
from ingest.wearables.beats import Beats, beats_of_pulse
from ingest.wearables.recording import LARGEST_DRIFT, Acceleration, Recording, make_recording
from twin.errors import BadInput
from twin.times import FOREVER, MINUTE, SECOND, to_instant

SIGNATURE = re.compile(rb"^\d+,\d+,\d+,[A-Z][A-Z\d%],\d+,\d+", re.MULTILINE)
_MILLISECOND = SECOND // 1000
_SLOWEST_REPLY = SECOND
# Over a shorter time, the network's jitter is larger than the clock's drift.
_DRIFT_SHOWS_AFTER = 5 * MINUTE


class _Sync(NamedTuple):
    round_trip: int
    device: int
    wall: int


@dataclass
class _Stream:
    stamps: list[int] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)
    values: "array[float]" = field(default_factory=lambda: array("d"))

    def times(self) -> NDArray[np.int64]:
        """A packet's stamp is its last sample's. The others go back from it, so a lost packet leaves a gap."""
        stamps, counts = np.array(self.stamps, np.int64), np.array(self.counts, np.int64)
        period = np.median(np.diff(stamps) / counts[1:]) if len(stamps) > 1 else 0
        from_last = np.repeat(np.cumsum(counts), counts) - 1 - np.arange(counts.sum())
        return np.repeat(stamps, counts) - np.round(from_last * period).astype(np.int64)


def read_emotibit(path: Path, *, zone: tzinfo, start: int | None) -> Recording:
    streams, syncs = _packets(path, ("EA", "AX", "AY", "AZ"))
    if not streams["EA"].values:
        raise BadInput(f"{path.name} has no EA packets of skin conductance; record with that sensor on.")
    device_time = streams["EA"].times()
    in_utc = _utc_clock(syncs, device_time, zone, start, path.name)
    axes, acceleration = [streams[tag] for tag in ("AX", "AY", "AZ")], None
    if all(axis.values for axis in axes):
        time = axes[0].times()
        g = np.column_stack([np.interp(time, axis.times(), axis.values) for axis in axes])
        acceleration = Acceleration(in_utc(time), g)
    gsr = np.array(streams["EA"].values)
    return make_recording("EmotiBit", in_utc(device_time), gsr, acceleration, name=path.name)


def read_emotibit_beats(path: Path, *, zone: tzinfo, start: int | None) -> Beats | None:
    """From the green light's wave, since the device's own intervals come in steps of 40 ms."""
    streams, syncs = _packets(path, ("EA", "PG"))
    if not streams["PG"].values:
        return None
    time = streams["PG"].times()
    in_utc = _utc_clock(
        syncs, streams["EA"].times() if streams["EA"].values else time, zone, start, path.name
    )
    return beats_of_pulse(in_utc(time), np.array(streams["PG"].values), name=path.name)


def _utc_clock(
    syncs: list[_Sync], device_time: NDArray[np.int64], zone: tzinfo, start: int | None, name: str
) -> Callable[[NDArray[np.int64]], NDArray[np.int64]]:
    if syncs:
        anchors, offsets = _clock(syncs, zone, name)
    elif start is not None:
        anchors, offsets = device_time[:1], start - device_time[:1]
    else:
        raise BadInput(f"{name} has no clock sync; give the time of its first sample as the walk's start.")
    drift = (offsets[-1] - offsets[0]) / max(anchors[-1] - anchors[0], 1)
    if abs(drift) > LARGEST_DRIFT:
        raise BadInput(
            f"The clock syncs in {name} disagree by over 1%; delete the TL lines that hold a wrong time."
        )

    def in_utc(time: NDArray[np.int64]) -> NDArray[np.int64]:
        utc: NDArray[np.int64] = time + offsets[0] + np.round(drift * (time - anchors[0])).astype(np.int64)
        return utc

    return in_utc


def _packets(path: Path, tags: Sequence[str]) -> tuple[dict[str, _Stream], list[_Sync]]:
    """A sync is the device's request (RD), the computer's local time (TL), and which request it answers (AK)."""
    streams = {tag: _Stream() for tag in tags}
    syncs: list[_Sync] = []
    requests: dict[str, int] = {}
    replies: list[tuple[int, int]] = []
    with path.open(encoding="latin-1") as file:
        for line in file:
            # A card pulled out in mid-write leaves broken lines, which count as lost packets.
            with suppress(ValueError, LookupError, OverflowError):
                stamp, number, count, tag, _, _, *payload = line.rstrip("\n,").split(",")
                time = int(np.uint32(stamp)) * _MILLISECOND
                if tag in streams and len(payload) == int(count) > 0 and line.endswith("\n"):
                    streams[tag].values.extend([float(value) for value in payload])
                    streams[tag].stamps.append(time)
                    streams[tag].counts.append(len(payload))
                elif tag == "RD":
                    requests[number] = time
                elif tag == "TL":
                    wall = datetime.strptime(payload[0], "%Y-%m-%d_%H-%M-%S-%f").replace(tzinfo=UTC)
                    replies = [(time, to_instant(wall))] if 0 < to_instant(wall) < FOREVER else []
                elif tag == "AK" and payload[1] == "RD":
                    (answered, local), asked = replies.pop(), requests[payload[0]]
                    if 0 <= answered - asked <= _SLOWEST_REPLY:
                        syncs.append(_Sync(answered - asked, (asked + answered) // 2, local))
    return streams, syncs


def _clock(syncs: list[_Sync], zone: tzinfo, name: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Device times and what to add to them, from the quickest sync of the first and of the last quarter."""
    quarter = max(len(syncs) // 4, 1)
    best = [min(syncs[:quarter]), min(syncs[-quarter:])]
    if best[1].device - best[0].device < _DRIFT_SHOWS_AFTER:
        best = [min(syncs)]
    _, device, wall = np.array(best, np.int64).T
    before, after = utc_offsets(wall, zone)
    if (before != after).any():
        raise BadInput(
            f"{name} was recorded as the clocks changed; use a time zone with one offset, like Etc/GMT-2 for UTC+2."
        )
    return device, wall - before - device
