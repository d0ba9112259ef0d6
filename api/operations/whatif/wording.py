"""What a scenario's result says in words: its gist, its basis, and what it assumed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from api.operations.whatif.results import AssumedFigure, Pair, ZoneOutcome
from inference.scenarios.plan import Plan
from inference.scenarios.replay import Sums
from inference.scenarios.scenario import Scenario
from inference.scenarios.setting import Setting
from twin.building import Building
from twin.channels import CHANNELS
from twin.wording import counted, listed

ALL_ASSUMED = "All conditions are assumed: they are a typical day's, by type of space."
NO_CAMERAS = "Camera features cannot follow an edit, so both sides run without them."

# In points of stress. Less is lost in the rounding of what people are shown.
_NOTICED = 0.5


def summarise(
    building: Building, zones: Sequence[ZoneOutcome], hours: Pair | None, person_hours: Pair | None
) -> str:
    touched = [zone for zone in zones if zone.role != "unchanged"]
    if not touched:
        return "This scenario changes nothing."
    if hours is None:
        return "The model cannot say what this scenario would do to stress."
    total, unit = (person_hours, "person-hours") if person_hours else (hours, "zone-hours")
    digits = 0 if max(total.baseline, total.scenario) >= 100 else 1
    sentences = [
        f"This scenario is associated with {total.scenario:,.{digits}f} {unit} in high stress, "
        f"against {total.baseline:,.{digits}f} as things are."
    ]
    deltas = [(zone, zone.stress.delta) for zone in touched if zone.stress]
    calmer = sum(delta <= -_NOTICED for _, delta in deltas)
    worse = sum(delta >= _NOTICED for _, delta in deltas)
    sentences.append(f"Mean stress is lower in {_zones(calmer)} and higher in {_zones(worse)}.")
    elsewhere = [(zone, delta) for zone, delta in deltas if zone.role == "side effect" and delta >= _NOTICED]
    if elsewhere:
        zone, delta = max(elsewhere, key=lambda found: found[1])
        sentences.append(
            f"The worst side effect is {delta:+.1f} points in {building.zones_by_id[zone.id].label}."
        )
    return " ".join(sentences)


def _zones(count: int) -> str:
    return counted(count, "zone") if count else "no zone"


def basis_notes(
    scenario: Scenario, setting: Setting, zones: Sequence[ZoneOutcome], *, is_typical: bool
) -> Iterator[str]:
    changed = [zone for zone in zones if zone.role == "changed"]
    if is_typical:
        cause = "" if scenario.typical_day else "Nothing was recorded in these zones in this period. "
        yield cause + ALL_ASSUMED
    elif blank := [zone.name for zone in changed if zone.baseline is None]:
        yield f"There is no recording, and so no result, for {listed(blank)}; `typical_day = true` covers them."
    guessed = [zone.name for zone in changed if not is_typical and set(zone.drivers) & set(zone.assumed)]
    if guessed:
        yield f"In {listed(guessed)}, a changed input was not always measured, so a typical value was changed."
    if setting.model.camera:
        yield NO_CAMERAS


def beyond_training(setting: Setting, sums: Mapping[int, Sums]) -> Iterator[str]:
    names = [
        setting.building.zones_by_id[zone_id].name
        for zone_id, own in sums.items()
        if any(name.startswith("delta_") for name in own) and own["scenario_outside"].any()
    ]
    if names:
        yield f"In {listed(names)}, an input is beyond what the model was trained on, and it cannot follow it there."


def cut_short(setting: Setting, sums: Mapping[int, Sums]) -> Iterator[str]:
    for channel in CHANNELS.values():
        cut = f"cut_{channel.name}_seconds"
        if ids := [zone_id for zone_id, own in sums.items() if cut in own and own[cut].any()]:
            names = listed([setting.building.zones_by_id[zone_id].name for zone_id in ids])
            yield (
                f"In {names}, {channel.name} would at times leave its range of {channel.lowest:,g} to "
                f"{channel.highest:,g} {channel.unit}, so the change is smaller than was asked for."
            )


def list_assumptions(setting: Setting, plan: Plan, *, is_typical: bool) -> list[AssumedFigure]:
    used = {(name, id_) for effect in plan.effects for name in effect.assumes for id_ in effect.zone_ids}
    used |= {("peak_people", zone_id) for zone_id in (plan.affected if is_typical else ())}
    if any(name == "trips_per_h" for name, _ in used):
        # Routes depend on every destination, and not on the zones that they pass.
        used = {pair for pair in used if pair[0] != "trips_per_h"}
        used |= {("trips_per_h", id_) for id_, assumed in setting.assumed.items() if assumed.trips_per_h}
    figures = defaultdict(list)
    for name, zone_id in used:
        figures[name, setting.building.zones_by_id[zone_id].type].append(
            getattr(setting.assumed[zone_id], name)
        )
    return [AssumedFigure.spanning(name, kind, found, 2) for (name, kind), found in sorted(figures.items())]
