"""Running a zone's period through the model twice: as it was, and with a scenario's effects."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inference.models.curves import CurveModel
from inference.models.interface import Conditions, Model, Prediction, Trace, geometry_inputs, input_of
from inference.scale import HIGH_GSR_Z
from inference.scenarios.effects import Effect
from inference.scenarios.setting import Replayed, Setting, in_weeks
from twin.batches import in_batches
from twin.building import Building, Zone
from twin.channels import CHANNELS, to_additive
from twin.machine import usable_cores
from twin.pools.pool import in_order
from twin.progress import OnProgress
from twin.times import DAY, MINUTE, SECOND, Instants, Period

Sums = dict[str, NDArray[np.float64]]
"""For each step, sums over its covered seconds. A name that starts with `scenario_` is of the changed side."""
_Compared = tuple[int, Period, Sums]

# Of all zones' seconds together, however many cores there are.
_MOST_IN_MEMORY = 21 * DAY


class Replay:
    def __init__(
        self, setting: Setting, edited: Building, effects: Sequence[Effect], edges: Instants
    ) -> None:
        """`edges` are the borders of the steps, in whole minutes."""
        self._setting, self._edited, self._effects, self._edges = setting, edited, effects, edges
        self._memory = -(-setting.model.memory_s // 60) * MINUTE

    def run(
        self,
        zones: Sequence[Zone],
        *,
        is_typical: bool,
        on_progress: OnProgress,
        stepwise: Collection[int] | None = None,
    ) -> dict[int, Sums]:
        """By zone id. A zone with no data has no sums. `on_progress` may raise to cancel.

        Given `stepwise`, the zones that are not in it have the whole period as their one step.
        """
        pieces = in_weeks(Period(int(self._edges[0]), int(self._edges[-1])))
        totals: dict[int, Sums] = {zone.id: {} for zone in zones}
        for done, (zone_id, piece, sums) in enumerate(self._each(zones, pieces, is_typical), 1):
            first = int(np.searchsorted(self._edges, piece.start, "right")) - 1
            own = totals[zone_id]
            for name, values in sums.items():
                if stepwise is None or zone_id in stepwise:
                    own.setdefault(name, np.zeros(len(self._edges) - 1))[first : first + len(values)] += (
                        values
                    )
                else:
                    own[name] = own.get(name, 0) + values.sum(keepdims=True)
            on_progress(done / (len(zones) * len(pieces)))
        return totals

    def _each(self, zones: Sequence[Zone], pieces: Sequence[Period], is_typical: bool) -> Iterator[_Compared]:
        """Always in one order, so that totals round alike wherever they were computed."""
        channels = {channel for effect in self._effects for channel in effect.channels}
        lead_in = self._memory + max(
            (sum(effect.lead_in for effect in self._effects if zone.id in effect.zone_ids) for zone in zones),
            default=0,
        )
        read = partial(self._setting.read, channels=channels, lead_in=lead_in, typical=is_typical)
        fitting = _MOST_IN_MEMORY // (pieces[0].end - pieces[0].start)

        def compare(task: tuple[Replayed, Period]) -> _Compared:
            return task[0].zone.id, task[1], self._compare(*task)

        def read_and_compare(task: tuple[Sequence[Zone], Period]) -> list[_Compared]:
            return [compare((given, task[1])) for given in read(*task)]

        find_cluster = self._setting.find_cluster
        if zones and find_cluster and (cluster := find_cluster("replay")):
            # Workers read for themselves: a zone's week of seconds takes longer to send than to score.
            size = min(fitting, -(-len(zones) // cluster.size))
            batches = ((batch, piece) for piece in pieces for batch in in_batches(zones, size))
            with cluster:
                for batch in in_order(cluster, read_and_compare, batches, ahead=4 * cluster.size):
                    yield from batch
        else:
            # Reads in this thread and predicts in others, with only a few zones in memory.
            workers = usable_cores()
            tasks = ((given, piece) for piece in pieces for given in read(zones, piece))
            with ThreadPoolExecutor(workers) as threads:
                yield from in_order(threads, compare, tasks, ahead=min(8 * workers, fitting))

    def _compare(self, given: Replayed, period: Period) -> Sums:
        setting, zone = self._setting, given.zone
        if setting.is_blank(given.traces, period.start - given.period.start):
            return {}
        before, after, cut = self._apply_effects(given)
        kept = slice((period.start - self._memory - given.period.start) // SECOND, None)
        seconds = given.seconds - kept.start

        def conditions(of: Zone, traces: Mapping[str, Trace]) -> Conditions:
            return setting.conditions(of, {name: trace[kept] for name, trace in traces.items()}, seconds)

        baseline = setting.model.predict(conditions(zone, given.traces))
        add_up = _Adder(baseline.covered, period, self._edges)
        if given.is_typical:
            baseline = baseline.allowing_for(setting.model.predict(conditions(zone, {})))
        edited = self._edited.zones_by_id[zone.id]
        touched = {input_of(name) for name in after}
        touched |= {"geometry"} if geometry_inputs(edited) != geometry_inputs(zone) else set()
        touched |= {"crowding"} if edited.area_m2 != zone.area_m2 else set()
        # Where an effect left a filled gap alone, it is a gap again.
        traces = dict(given.traces) | {
            name: np.where(trace == before[name], given.traces.get(name, np.float32("nan")), trace)
            for name, trace in after.items()
        }
        parts, outside = _differences(setting.model, baseline, conditions(edited, traces), touched)

        gsr_z = baseline.gsr_z + sum(parts.values(), start=np.float32(0))
        sums = {name: add_up(getattr(baseline, name)) for name in ("gsr_z", "low", "high", "outside")}
        sums |= {"seconds": add_up(None), "scenario_outside": add_up(outside)}
        sums |= {f"{driver}_seconds": add_up(known) for driver, known in baseline.measured.items()}
        if before and not touched:
            sums["unanswered_seconds"] = sums["seconds"]
        for driver, part in parts.items():
            sums[f"delta_{driver}"] = add_up(part)
            if not baseline.measured[driver].all():
                sums[f"assumed_delta_{driver}"] = add_up(part * ~baseline.measured[driver])
        people = given.traces.get("people")
        for side, values, present in (
            ("", baseline.gsr_z, people),
            ("scenario_", gsr_z, traces.get("people")),
        ):
            stressed = values >= HIGH_GSR_Z
            sums[f"{side}stressed_seconds"] = add_up(stressed)
            if people is not None and present is not None:
                counted = ~np.isnan(people[kept])
                sums["people_seconds"] = add_up(counted)
                sums[f"{side}stressed_person_seconds"] = add_up(
                    np.where(counted & stressed, present[kept], 0)
                )
        sums |= {f"cut_{name}_seconds": add_up(seconds_cut) for name, seconds_cut in cut.items()}
        for name in after:
            known = ~np.isnan(before[name][kept])
            sums[f"input_{name}_seconds"] = add_up(known)
            for side, trace in (("", before[name]), ("scenario_", after[name])):
                sums[f"{side}input_{name}"] = add_up(np.where(known, to_additive(name, trace[kept]), 0))
        return sums

    def _apply_effects(
        self, given: Replayed
    ) -> tuple[dict[str, Trace], dict[str, Trace], dict[str, NDArray[np.bool_]]]:
        """The channels that an effect touches, before and after, with gaps filled as the model would.

        And the seconds in which a change was cut short at an end of its channel's range.
        """
        effects = [effect for effect in self._effects if given.zone.id in effect.zone_ids]
        before = {name: self._filled(given, name) for effect in effects for name in effect.channels}
        after: dict[str, Trace] = {}
        cut: dict[str, NDArray[np.bool_]] = {}
        for effect in effects:
            for name, trace in effect.apply(
                replace(given, traces={**given.traces, **before, **after})
            ).items():
                lowest, highest = CHANNELS[name].lowest, CHANNELS[name].highest
                if (beyond := (trace < lowest) | (trace > highest)).any():
                    cut[name], trace = beyond | cut.get(name, False), trace.clip(lowest, highest)
                after[name] = trace.astype(np.float32, copy=False)
        return before, after, cut

    def _filled(self, given: Replayed, channel: str) -> Trace:
        typical = self._setting.model.typical.get(input_of(channel), np.nan)
        if channel == "people":
            typical *= given.zone.area_m2 or np.nan
        elif channel == "temperature":
            typical += self._setting.neutral_temperature
        trace = given.traces.get(channel, np.full(given.seconds, np.nan, dtype=np.float32))
        return np.where(np.isnan(trace), np.float32(typical), trace)


def _differences(
    model: Model, baseline: Prediction, conditions: Conditions, touched: Collection[str]
) -> tuple[dict[str, Trace], NDArray[np.bool_]]:
    """What each driver adds to the baseline, and where an input is beyond what the model was trained on."""
    if set(model.drivers).isdisjoint(touched):
        return {}, baseline.outside
    if isinstance(model, CurveModel):
        # Curves add up, so the others need not be run again.
        model = replace(model, curves=tuple(curve for curve in model.curves if curve.driver in touched))
    changed = model.predict(conditions)
    parts = {driver: part - baseline.contributions[driver] for driver, part in changed.contributions.items()}
    return parts, changed.outside | baseline.outside


class _Adder:
    """Sums by step over the covered seconds of a period, given traces that end with it."""

    def __init__(self, covered: NDArray[np.bool_], period: Period, edges: Instants) -> None:
        self._seconds = (period.end - period.start) // SECOND
        inner = edges[(edges > period.start) & (edges < period.end)]
        self._starts = np.append(0, (inner - period.start) // MINUTE)
        self._covered = covered[-self._seconds :].reshape(-1, 60).astype(np.float32)

    def __call__(self, trace: NDArray[Any] | None) -> NDArray[np.float64]:
        """None counts the seconds."""
        values = self._covered if trace is None else trace[-self._seconds :].reshape(-1, 60)
        by_minute = np.einsum("ij,ij->i", values.astype(np.float32, copy=False), self._covered)
        return np.add.reduceat(by_minute, self._starts, dtype=np.float64)
