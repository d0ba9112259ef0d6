"""The conditions that a walker meets: each zone's, recorded or typical, laid along the seconds of a walk."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inference.models.interface import Conditions, Prediction, Trace
from inference.scenarios.setting import Replayed, Setting
from inference.summaries.periods import whole_minutes
from twin.building import Zone
from twin.channels import from_additive, to_additive
from twin.errors import Conflict
from twin.times import MINUTE, SECOND, Period

_FELT_AT_THRESHOLDS = ("noise", "illuminance")


@dataclass(frozen=True)
class Ambience:
    """A zone in one minute. None is not known."""

    zone: Zone
    noise: float | None
    illuminance: float | None
    is_typical: bool


def read_zones(setting: Setting, zones: Sequence[Zone], period: Period) -> dict[int, Replayed]:
    read = setting.read(zones, whole_minutes(period), channels=_FELT_AT_THRESHOLDS)
    return {each.zone.id: each for each in read}


def read_visited(
    setting: Setting, zones: Sequence[Zone], zone_ids: NDArray[np.int64], *, at: int
) -> dict[int, Replayed]:
    """For a walker who is in these zones second by second. A zone with a gap during the visit has a typical day."""
    period = whole_minutes(Period(at - setting.model.memory_s * SECOND, at + len(zone_ids) * SECOND))
    read = read_zones(setting, zones, period)
    with_gaps = []
    for zone in zones:
        visit = np.flatnonzero(zone_ids == zone.id) + (at - period.start) // SECOND
        gaps = [np.isnan(trace[visit]) for trace in setting.telling(read[zone.id].traces)]
        if np.logical_and.reduce(gaps).any():
            with_gaps.append(zone)
    return read | {each.zone.id: each for each in setting.read(with_gaps, period, typical=True)}


def ambience_at(replayed: Replayed, instant: int) -> Ambience:
    first = (instant - replayed.period.start) // MINUTE * 60

    def mean(channel: str) -> float | None:
        values = replayed.traces.get(channel, np.empty(0))[first : first + 60]
        known = values[~np.isnan(values)]
        return float(from_additive(channel, to_additive(channel, known).mean())) if len(known) else None

    return Ambience(replayed.zone, mean("noise"), mean("illuminance"), replayed.is_typical)


def predict_along(
    setting: Setting, read: Mapping[int, Replayed], zone_ids: NDArray[np.int64], *, at: int
) -> Prediction:
    """For a walker who has stood in the first zone for as long as the model remembers."""
    lead_in = setting.model.memory_s
    zone_ids = np.r_[np.full(lead_in, zone_ids[0]), zone_ids]
    count = len(zone_ids)
    met: dict[str, Trace] = {}
    recorded: dict[str, Trace] = {}
    for zone_id, replayed in read.items():
        visit = np.flatnonzero(zone_ids == zone_id)
        rows = visit - lead_in + (at - replayed.period.start) // SECOND
        sensed = {name: trace[rows] for name, trace in replayed.traces.items()}
        for along, traces in ((met, sensed), (recorded, {} if replayed.is_typical else sensed)):
            for name, values in setting.conditions(replayed.zone, traces, len(visit)).traces.items():
                along.setdefault(name, np.full(count, np.nan, dtype=np.float32))[visit] = values
    felt, known = (
        setting.model.predict(Conditions(traces, count, setting.neutral_temperature))
        for traces in (met, recorded)
    )
    if not felt.covered.any():
        raise Conflict(
            f"The model {setting.model.name} reads no sensor, and a journey has no camera; activate another model."
        )
    return felt.allowing_for(known).take(slice(lead_in, None))


def estimate_levels(setting: Setting, read: Mapping[int, Replayed]) -> dict[int, float]:
    """Roughly each zone's gsr_z, for choosing a route: the middle of one minute's conditions, held until settled."""
    hold = min(setting.model.memory_s, 120) + 1
    inputs: dict[str, Trace] = {}
    for at, replayed in enumerate(read.values()):
        middle = {name: trace[30:31] for name, trace in replayed.traces.items()}
        for name, value in setting.conditions(replayed.zone, middle, 1).traces.items():
            if name not in inputs:
                inputs[name] = np.full(len(read), np.nan, dtype=np.float32)
            inputs[name][at] = value[0]
    held = {name: values.repeat(hold) for name, values in inputs.items()}
    gsr_z = setting.model.predict(Conditions(held, len(read) * hold, setting.neutral_temperature)).gsr_z
    return dict(zip(read, gsr_z[hold - 1 :: hold].tolist(), strict=True))
