"""Each participant's recordings, read and put on the exposure log's clock."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ingest.gaze.directions import Gaze
from ingest.gaze.reading import read_gaze
from ingest.restoration.manifest import MANIFEST, Clock, Manifest
from ingest.wearables.beats import Changes, successive_changes
from ingest.wearables.cleaning import CleanGsr, clean_gsr
from ingest.wearables.reading import read_beats, read_wearable
from ingest.wearables.recording import LARGEST_DRIFT
from twin.errors import BadInput, NotFound, RoomtoneError
from twin.times import SECOND, Instants, parse_instant, to_datetime

RECORDINGS = "recordings"
KINDS = ("wearable", "heart", "gaze")


@dataclass(frozen=True)
class Source:
    path: Path
    kind: str
    start: int | None
    anchor: int
    offset: int
    drift: float

    def on_log_clock(self, time: Instants) -> Instants:
        shifted: Instants = time + self.offset + np.round(self.drift * (time - self.anchor)).astype(np.int64)
        return shifted


@dataclass
class Signals:
    """One of each for every session."""

    skin: list[CleanGsr] = field(default_factory=list)
    heart: list[Changes] = field(default_factory=list)
    gaze: list[Gaze] = field(default_factory=list)
    faults: list[tuple[str, str]] = field(default_factory=list)
    """The channel, and why a file of it could not be read."""


def find_sources(
    folder: Path, manifest: Manifest, participants: Collection[str]
) -> tuple[dict[str, list[Source]], list[str]]:
    """By participant, and a note on whatever else lies among the recordings."""
    clocks: dict[Path, Clock] = {}
    for clock in manifest.clocks:
        if clocks.setdefault((folder / clock.file.replace("\\", "/")).absolute(), clock) is not clock:
            raise BadInput(f"{MANIFEST} has two clocks for {clock.file}; keep one.")
    names = {name.casefold(): name for name in participants}
    sources: dict[str, list[Source]] = {name: [] for name in participants}
    notes = []
    for own in sorted((folder / RECORDINGS).glob("[!.]*")):
        for path in sorted(own.glob("[!.]*")) if own.is_dir() else [own]:
            clock, place = clocks.pop(path.absolute(), Clock(file=path.name)), path.relative_to(folder)
            kind = next((kind for kind in KINDS if path.name.lower().startswith(kind)), None)
            if path == own or own.name.casefold() not in names:
                notes.append(f"Left out {place}, which is in no logged participant's folder.")
            elif kind is None:
                notes.append(f"Left out {place}, whose name does not start with wearable, heart or gaze.")
            else:
                sources[names[own.name.casefold()]].append(_source(path, kind, clock, manifest))
    if clocks:
        raise NotFound(
            f"{MANIFEST} has a clock for {next(iter(clocks.values())).file}, which is not a recording; "
            f"name it as in {RECORDINGS}/p01/gaze.csv."
        )
    return sources, notes


def read_signals(sources: Collection[Source], manifest: Manifest) -> Signals:
    """A heart monitor's beats are used in place of a wristband's."""
    signals, zone = Signals(), manifest.timezone
    has_monitor = any(source.kind == "heart" for source in sources)
    channels: Mapping[str, list[str]] = {
        "wearable": ["eda"] if has_monitor else ["eda", "hrv"],
        "heart": ["hrv"],
        "gaze": ["gaze"],
    }
    for source in sources:
        start = None if source.start is None else to_datetime(source.start)
        for channel in channels[source.kind]:
            try:
                if channel == "gaze":
                    gaze = read_gaze(source.path, timezone=zone, start=source.start, up=manifest.gaze_up)
                    signals.gaze.append(gaze._replace(time=source.on_log_clock(gaze.time)))
                elif channel == "eda":
                    skin = read_wearable(source.path, timezone=zone, start=start)
                    signals.skin.append(clean_gsr(replace(skin, time=source.on_log_clock(skin.time))))
                elif (beats := read_beats(source.path, timezone=zone, start=start)) is not None:
                    changes = successive_changes(beats)
                    signals.heart.append(changes._replace(time=source.on_log_clock(changes.time)))
                elif source.kind == "heart":
                    raise BadInput(
                        f"{source.path.name} has no heartbeats; head its columns time,rr or time,ppg."
                    )
            except RoomtoneError as error:
                cure = f"as its start under [[clocks]] in {MANIFEST}."
                fault = str(error).replace("as the walk's start.", cure).replace("as its start.", cure)
                signals.faults.append((channel, fault))
    return signals


def _source(path: Path, kind: str, clock: Clock, manifest: Manifest) -> Source:
    def instant(moment: str) -> int:
        return parse_instant(moment, manifest.timezone)

    start = instant(clock.start) if clock.start else None
    if not clock.sync:
        # A start is read from the log's clock already.
        usual_s = getattr(manifest.offsets, kind) if start is None else 0
        return Source(
            path, kind, start, 0, round((usual_s if clock.offset is None else clock.offset) * SECOND), 0
        )
    device = [instant(sync.device) for sync in clock.sync]
    offsets = [instant(sync.log) - shown for sync, shown in zip(clock.sync, device, strict=True)]
    drift = (offsets[-1] - offsets[0]) / (device[-1] - device[0] or 1)
    if abs(drift) > LARGEST_DRIFT:
        raise BadInput(
            f"The syncs of {clock.file} in {MANIFEST} make its clock run over 1% wrong; correct them."
        )
    return Source(path, kind, start, device[0], offsets[0], drift)
