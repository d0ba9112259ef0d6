"""Analysis of one walk of a study. Nothing of it enters the store."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import AwareDatetime

from api.operations.answers import Answer, as_cell
from inference.models.interface import Evidence, Model
from inference.studies.reading import find_folder, read_study
from inference.walks.events import (
    Direction,
    Event,
    find_change_events,
    find_lost_contact,
    find_ratio_events,
)
from inference.walks.spread import compute_spreads
from inference.walks.trace import compute_load, compute_trace
from ingest.studies.aligned import Aligned, Origin
from ingest.studies.manifest import read_manifest
from ingest.tables.report import shortened
from ingest.wearables.cleaning import FLOOR_US
from twin import times
from twin.errors import BadInput
from twin.progress import OnProgress

Source = Literal["measured", "predicted"]

# The middle one defines an event. The ratios are the Wuhan study's. The changes in gsr_z are our own
# choice: 0.3 is about what the built-in model gives for a step from 60 to 75 dBA.
RATIOS = (1.3, 1.5, 1.7)
CHANGES = (0.2, 0.3, 0.4)


class PlaceSpread(Answer):
    """In gsr_z, but for the load, which is in SD·min."""

    name: str
    seconds: int
    mean: float
    p5: float
    p25: float
    median: float
    p75: float
    p95: float
    load: float


class Moment(Answer):
    time: AwareDatetime
    elapsed_s: int
    value: float
    """In µS where measured, and in gsr_z where predicted."""
    zone: str | None
    zone_type: str | None
    inputs: dict[str, float]


class AcuteEvent(Answer):
    direction: Direction
    size: float
    """max / min where measured, and max − min where predicted."""
    start: AwareDatetime
    end: AwareDatetime
    """The first and last second of its merged windows."""
    onset: Moment
    peak: Moment
    """The two extremes of its strongest window. A fall's peak is its lowest point."""


class EventCount(Answer):
    above: float
    rises: int
    falls: int


class Findings(Answer):
    seconds: int
    load: float
    """In SD·min."""
    zones: list[PlaceSpread]
    zone_types: list[PlaceSpread]
    events_above: float
    events: list[AcuteEvent]
    event_counts: list[EventCount]


class Second(Answer):
    time: AwareDatetime
    elapsed_s: int
    zone: str | None
    zone_type: str | None
    gsr: float | None
    gsr_z: float | None
    measured_load: float | None
    predicted: float | None
    low: float | None
    high: float | None
    predicted_load: float | None
    assumed: str
    outside: bool


class WalkSummary(Answer):
    study: str
    walk: str
    participant: str
    site: str
    origin: Origin | None
    model: str
    evidence: Evidence
    start: AwareDatetime
    end: AwareDatetime
    measured: Findings | None
    """Null without a wristband."""
    predicted: Findings | None
    """Null where none of the model's inputs was measured."""
    predicted_load_range: tuple[float, float] | None
    """The load at each end of the prediction's interval."""
    notes: list[str]

    @property
    def findings(self) -> dict[Source, Findings]:
        both: dict[Source, Findings | None] = {"measured": self.measured, "predicted": self.predicted}
        return {source: found for source, found in both.items() if found}


class WalkAnswer(WalkSummary):
    file: Path | None
    trace: list[Second]


@dataclass(frozen=True, eq=False)
class WalkAnalysis:
    walk: Aligned
    trace: pd.DataFrame
    summary: WalkSummary


def read_walk(path: Path, name: str | None, *, on_progress: OnProgress) -> Aligned:
    folder = find_folder(path)
    if folder and name is None:
        # Before every walk's video is decoded.
        _refuse_several([walk.name for walk in read_manifest(folder).walks], path)
    walk = read_study(path, only_walk=name, on_progress=on_progress)
    _refuse_several(walk.table["walk"].unique().tolist(), path)
    # A table is screened whole, so its notes count other walks too.
    return walk if folder else replace(walk, notes=tuple(f"Whole table: {note}" for note in walk.notes))


def _refuse_several(names: list[str], path: Path) -> None:
    if len(names) > 1:
        raise BadInput(
            f"{path} has {len(names)} walks; choose one with --walk: {shortened(', '.join(names))}."
        )


def analyse_walk(walk: Aligned, model: Model) -> WalkAnalysis:
    """`walk` is a study of exactly one walk."""
    trace = compute_trace(walk, model)
    seconds, gsr = trace["second"].to_numpy(), trace["gsr"].to_numpy()
    settled = trace["predicted"].where(trace["settled"]).to_numpy()
    measured = _gather(
        trace, walk.inputs, "gsr", "gsr_z", RATIOS, lambda above: find_ratio_events(gsr, seconds, above=above)
    )
    predicted = _gather(
        trace,
        walk.inputs,
        "predicted",
        "predicted",
        CHANGES,
        lambda above: find_change_events(settled, seconds, above=above),
    )
    first = trace.iloc[0]
    if not measured and not predicted:
        raise BadInput(
            f"The walk {first['walk']!r} has neither skin conductance nor any input of the model; "
            "give it a wristband's recording or sensor readings."
        )
    summary = WalkSummary(
        study=walk.name,
        walk=first["walk"],
        participant=first["participant"],
        site=first["site"],
        origin=walk.origin,
        model=model.name,
        evidence=model.evidence,
        start=times.to_datetime(first["time"]),
        end=times.to_datetime(trace["time"].iloc[-1]),
        measured=measured,
        predicted=predicted,
        predicted_load_range=(trace["low_load"].max(), trace["high_load"].max()) if predicted else None,
        notes=[*walk.notes, *_list_caveats(trace)],
    )
    return WalkAnalysis(walk, trace, summary)


def _gather(
    trace: pd.DataFrame,
    inputs: list[str],
    value: str,
    z_score: str,
    thresholds: tuple[float, float, float],
    find_events: Callable[[float], list[Event]],
) -> Findings | None:
    """`value` names the column that events are found on, and `z_score` that for the spread and load."""
    gsr_z = trace[z_score].to_numpy()
    if np.isnan(gsr_z).all():
        return None
    events = {above: find_events(above) for above in thresholds}
    zones, zone_types = (
        [
            PlaceSpread(name=name, **spread._asdict())
            for name, spread in compute_spreads(gsr_z, trace[place]).items()
        ]
        for place in ("zone", "zone_type")
    )
    return Findings(
        seconds=int(np.isfinite(gsr_z).sum()),
        load=np.nanmax(compute_load(gsr_z)),
        zones=zones,
        zone_types=zone_types,
        events_above=thresholds[1],
        events=[
            AcuteEvent(
                direction=event.direction,
                size=event.size,
                start=times.to_datetime(trace["time"].iloc[event.first]),
                end=times.to_datetime(trace["time"].iloc[event.last]),
                onset=_describe_moment(trace.iloc[event.onset], value, inputs),
                peak=_describe_moment(trace.iloc[event.peak], value, inputs),
            )
            for event in events[thresholds[1]]
        ],
        event_counts=[
            EventCount(
                above=above,
                rises=sum(event.direction == "rise" for event in found),
                falls=sum(event.direction == "fall" for event in found),
            )
            for above, found in events.items()
        ],
    )


def _describe_moment(row: Any, value: str, inputs: list[str]) -> Moment:
    return Moment(
        time=times.to_datetime(row["time"]),
        elapsed_s=row["elapsed_s"],
        value=row[value],
        zone=row["zone"],
        zone_type=row["zone_type"],
        inputs=row[inputs].dropna().to_dict(),
    )


def _list_caveats(trace: pd.DataFrame) -> list[str]:
    notes = []
    if lost := find_lost_contact(trace["gsr"].to_numpy(), trace["second"].to_numpy()).sum():
        notes.append(f"{lost:,} s around lost contact (under {FLOOR_US} µS) give no measured event.")
    if unpredicted := trace["predicted"].isna().sum():
        notes.append(f"{unpredicted:,} s have no prediction, since none of the model's inputs was measured.")
    if len(assumed := trace["assumed"].str.split().explode().value_counts()):
        listed = ", ".join(f"{driver} ({count:,} s)" for driver, count in assumed.items())
        notes.append(f"The prediction assumes typical values, with a wider interval, for {listed}.")
    if outside := trace["outside"].sum():
        notes.append(f"For {outside:,} s an input was beyond the model's trained range, and held at its end.")
    return notes


def _list_seconds(trace: pd.DataFrame) -> pd.DataFrame:
    return trace.assign(time=pd.to_datetime(trace["time"], unit="us", utc=True))[list(Second.model_fields)]


def answer_with_trace(analysis: WalkAnalysis, file: Path | None) -> WalkAnswer:
    seconds = _list_seconds(analysis.trace)
    rows = seconds.astype(object).where(seconds.notna(), None).to_dict("records")
    return WalkAnswer.model_validate(dict(analysis.summary) | {"file": file, "trace": rows})


def write_trace(analysis: WalkAnalysis, path: Path) -> None:
    """A row for each second. Each names its origin and model, so that no excerpt loses them."""
    summary, table = analysis.summary, _list_seconds(analysis.trace)
    table["time"] = table["time"].map(pd.Timestamp.isoformat)
    for place in ("zone", "zone_type"):
        table[place] = table[place].map(as_cell, na_action="ignore")
    table = table.join(analysis.trace[analysis.walk.inputs]).assign(
        walk=as_cell(summary.walk), origin=summary.origin, model=summary.model, evidence=summary.evidence
    )
    # The byte-order mark makes Excel read names as UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        table.to_csv(file, index=False, float_format="%.6g")
