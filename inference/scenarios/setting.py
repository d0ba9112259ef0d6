"""A building as things are: its model, its assumptions, and each zone's conditions over any period."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from inference.models.interface import (
    TOO_LITTLE,
    Conditions,
    Model,
    Trace,
    compute_people,
    geometry_inputs,
    input_of,
)
from inference.scenarios.assumptions import Assumed
from inference.scenarios.typical import compute_typical_traces
from inference.scoring.timeline import Timeline
from twin.batches import in_batches
from twin.building import Building, Zone
from twin.pools.pool import Pool
from twin.spans import spans_of
from twin.times import SECOND, WEEK, Period

ReadRecorded = Callable[[Timeline, frozenset[str], Sequence[float]], Mapping[str, Trace]]
"""Stored channels along a timeline, given each of its zones' floor share."""

_SECONDS_A_READ = 1_000_000


def in_weeks(period: Period) -> list[Period]:
    """Pieces that are short enough to hold a zone's seconds in memory."""
    return [Period(start, min(start + WEEK, period.end)) for start in range(period.start, period.end, WEEK)]


@dataclass(frozen=True, eq=False)
class Replayed:
    """One zone's conditions over whole minutes."""

    zone: Zone
    period: Period
    traces: Mapping[str, Trace]
    """By channel, with NaN in gaps. Any may be absent. Footfall has become `people`."""
    is_typical: bool
    """Nothing was recorded, so these are assumptions."""

    @property
    def seconds(self) -> int:
        return (self.period.end - self.period.start) // SECOND


@dataclass(frozen=True, eq=False)
class Setting:
    building: Building
    model: Model
    timezone: str
    neutral_temperature: float
    assumed: Mapping[int, Assumed]
    read_recorded: ReadRecorded | None = None
    """Without it, every zone has a typical day."""
    find_cluster: Callable[[str], Pool | None] | None = None
    """Given a name for the work, other machines that can read this building, if there are any."""

    def read(
        self,
        zones: Sequence[Zone],
        period: Period,
        *,
        channels: Collection[str] = (),
        lead_in: int = 0,
        typical: bool | None = None,
    ) -> Iterator[Replayed]:
        """The model's channels and these too, from `lead_in` before a period. Both are whole minutes.

        `typical` gives all zones a typical day, or none. By default, those that have no recording get one.
        """
        whole = Period(period.start - lead_in, period.end)
        seconds = (whole.end - whole.start) // SECOND
        wanted = self.model.channels | {*channels, "people", "footfall"}
        at_once = max(1, _SECONDS_A_READ // seconds)
        for batch in in_batches(zones, at_once):
            stored = {} if typical else self._read(batch, whole, wanted)
            for zone in batch:
                traces = stored.get(zone.id, {})
                is_typical = self.is_blank(traces, lead_in) if typical is None else typical
                yield Replayed(zone, whole, self._typical(zone, whole) if is_typical else traces, is_typical)

    def conditions(self, zone: Zone, traces: Mapping[str, Trace], seconds: int) -> Conditions:
        """The model's inputs, as live scoring makes them but for cameras, which cannot follow an edit."""
        inputs = dict(traces)
        for name, value in geometry_inputs(zone).items():
            inputs[name] = np.broadcast_to(np.array(value, dtype=np.float32), seconds)
        if "people" in traces:
            inputs["crowding"] = traces["people"] / np.float32(zone.area_m2 or np.nan)
        return Conditions(inputs, seconds, self.neutral_temperature)

    def _read(
        self, zones: Sequence[Zone], period: Period, channels: frozenset[str]
    ) -> dict[int, dict[str, Trace]]:
        if not self.read_recorded:
            return {}
        ids = sorted(zone.id for zone in zones)
        timeline = Timeline(spans_of((id_, period.start, period.end) for id_ in ids), memory_s=0)
        found = self.read_recorded(timeline, channels, [self.building.floor_share(id_) for id_ in ids])
        by_zone = {}
        for at, id_ in enumerate(ids):
            traces = {name: trace.reshape(len(ids), -1)[at] for name, trace in found.items()}
            if (footfall := traces.pop("footfall", None)) is not None:
                length_m = np.array(self.building.zones_by_id[id_].length_m, dtype=np.float32)
                traces["people"] = compute_people(
                    people=traces.get("people"), footfall=footfall, length_m=length_m
                )
            by_zone[id_] = traces
        return by_zone

    def telling(self, traces: Mapping[str, Trace]) -> list[Trace]:
        """Those of which any one is enough for a prediction."""
        enough = self.model.typical.keys() - TOO_LITTLE
        return [trace for name, trace in traces.items() if input_of(name) in enough]

    def is_blank(self, traces: Mapping[str, Trace], lead_in: int) -> bool:
        """Whether there is too little for any prediction after the lead-in."""
        return all(np.isnan(trace[lead_in // SECOND :]).all() for trace in self.telling(traces))

    def _typical(self, zone: Zone, period: Period) -> dict[str, Trace]:
        return compute_typical_traces(
            self.assumed[zone.id],
            period,
            timezone=self.timezone,
            neutral_temperature=self.neutral_temperature,
        )
