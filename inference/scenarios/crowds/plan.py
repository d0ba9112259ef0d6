"""From a scenario's crowd changes, taken together, to their effect on each zone's people."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from inference.models.interface import Trace
from inference.scenarios.assumptions import RhythmName
from inference.scenarios.crowds.cases import (
    Case,
    Occupancy,
    Resolved,
    compute_case,
    compute_occupancy,
    resolve,
)
from inference.scenarios.crowds.entries import CrowdChange, Demand
from inference.scenarios.crowds.network import Floats, build_network
from inference.scenarios.crowds.report import CrowdCase, CrowdReport, describe_case, with_recorded
from inference.scenarios.crowds.week import minutes_of_week, schedule
from inference.scenarios.effects import Effect
from inference.scenarios.entries import naming
from inference.scenarios.setting import Replayed, Setting, in_weeks
from inference.scenarios.typical import compute_busyness
from twin.building import Building
from twin.times import Period
from twin.wording import listed


@dataclass(frozen=True, eq=False)
class Crowds:
    effect: Effect | None
    """Its notes name their own entries."""
    report: CrowdReport
    """With the densities of an assumed peak."""
    recorded_report: Callable[[Period], CrowdReport] = lambda period: CrowdReport()
    """With those of each case's busiest minute in a period of whole minutes, where people were counted."""


def plan_crowds(setting: Setting, edited: Building, labelled: Sequence[tuple[str, CrowdChange]]) -> Crowds:
    """`edited` has the same zones as the setting's building. Where its links differ, trips reroute."""
    is_relinked = edited.links != setting.building.links
    if not labelled and not is_relinked:
        return Crowds(None, CrowdReport())
    entries = []
    for label, change in labelled:
        with naming(label):
            entries.append(resolve(label, change, edited))
    together, case_of_minute = schedule(entries)

    assumed = [setting.assumed[zone.id] for zone in edited.zones]
    trips = np.array([own.trips_per_h for own in assumed], dtype=float)
    peak = np.array([own.peak_people for own in assumed], dtype=float)
    network = build_network(replace(edited, links=setting.building.links))
    before = compute_case(network, trips)
    network = build_network(edited) if is_relinked else network
    occupancies, described = [], {}
    notes = list(_note_gaps(before, entries, trips))
    for number, active in enumerate(together):
        after = compute_case(network, trips, active) if active or is_relinked else before
        occupancies.append(compute_occupancy(before, after, trips_per_h=trips, peak_people=peak))
        if after is not before:
            described[number] = describe_case(
                before, after, occupancies[-1], trips_per_h=trips, peak_people=peak
            )
            notes += _note_case(after, described[number])

    factor, newcomers = np.array(occupancies, dtype=np.float32).transpose(1, 2, 0)
    index = {zone.id: at for at, zone in enumerate(edited.zones)}
    rhythm = max(get_args(RhythmName), key=lambda name: trips[[own.rhythm == name for own in assumed]].sum())

    def apply(replayed: Replayed) -> dict[str, Trace]:
        at, cases = (
            index[replayed.zone.id],
            case_of_minute[minutes_of_week(replayed.period, setting.timezone)],
        )
        people = Occupancy(factor[at, cases, None], newcomers[at, cases, None]).of(
            replayed.traces["people"].reshape(-1, 60),
            compute_busyness(rhythm, replayed.period, setting.timezone)[:, None],
            replayed.zone.area_m2 or np.inf,
        )
        return {"people": people.ravel()}

    aimed_at = frozenset(id_ for entry in entries for id_ in _zones_of(entry, edited))
    changed = frozenset(zone.id for case in described.values() for zone in case.zones)
    assumes = frozenset({"trips_per_h", "peak_people"})
    effect = Effect(
        aimed_at | changed, aimed_at, frozenset({"people"}), apply, assumes, tuple(dict.fromkeys(notes))
    )

    def recorded_report(period: Period) -> CrowdReport:
        peaks: dict[int, dict[int, tuple[float, float]]] = {number: {} for number in described}
        zones = [zone for zone in edited.zones if zone.id in changed]
        for piece in in_weeks(period):
            cases = case_of_minute[minutes_of_week(piece, setting.timezone)]
            for given in setting.read(zones, piece, typical=False):
                if "people" not in given.traces:
                    continue
                both = np.reshape([given.traces["people"], apply(given)["people"]], (2, -1, 60)).mean(axis=2)
                for number, found in peaks.items():
                    if (own := both[:, (cases == number) & ~np.isnan(both[0])]).size:
                        was, now = np.maximum(own.max(axis=1), found.get(given.zone.id, 0)).tolist()
                        found[given.zone.id] = was, now
        return CrowdReport(
            cases=[with_recorded(case, edited, peaks[number]) for number, case in described.items()]
        )

    return Crowds(effect, CrowdReport(cases=list(described.values())), recorded_report)


def _zones_of(entry: Resolved, building: Building) -> set[int]:
    links = (building.links[at] for at in entry.places.links)
    return {*entry.places.zones, *(id_ for link in links for id_ in (link.source, link.target) if id_)}


def _note_gaps(before: Case, entries: Sequence[Resolved], trips_per_h: Floats) -> Iterator[str]:
    network = before.traffic.network
    if not before.served.any():
        yield "The model has no way in from outside, so no trip is rerouted, and no load shows elsewhere."
        return
    yield "Routes follow from assumed trips at the peak hour, not from counts. Only the number of people changes."
    if apart := [
        network.building.zones[at].name for at in np.flatnonzero(~before.served & (trips_per_h > 0))
    ]:
        yield f"The model has no way to {listed(apart)} even as things are, so their trips are left out."
    for label, change, places, _ in entries:
        if isinstance(change, Demand) and not trips_per_h[network.mark(places)[: network.zones]].any():
            yield (
                f"{label}: no trip ends in its zones, so those who pass through stay as many; "
                "scale their destinations, or assume `trips_per_h` here."
            )


def _note_case(after: Case, case: CrowdCase) -> Iterator[str]:
    closures = [entry.label for entry in after.entries if entry.change.kind == "close"]
    cause = " with ".join(closures) or "The new geometry"
    if case.cut_off:
        yield f"{cause} cuts off {listed([zone.name for zone in case.cut_off])} from every entrance or exit."
    if case.trips_unserved:
        yield (
            f"{cause} leaves {case.trips_unserved:,.0f} of {case.trips_after + case.trips_unserved:,.0f} trips in "
            "the peak hour unserved. Those people are missing from the results, which is no relief to them."
        )
    for label, moved, stuck in after.diverted:
        if stuck >= 0.5:
            yield f"{label}: {stuck:,.0f} trips in the peak hour have no other way, and keep their route."
        elif not moved:
            yield f"{label}: no assumed trip passes there, so none is diverted."
    if over := [link.name for link in case.links if link.load_after > max(1, link.load_before)]:
        yield f"More people want to pass {listed(over)} than can. The queues that would form are not modelled."
