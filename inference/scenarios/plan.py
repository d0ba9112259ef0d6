"""From a scenario's entries to what must be replayed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from inference.models.interface import Model, geometry_inputs, input_of
from inference.scenarios.crowds.entries import CrowdChange
from inference.scenarios.crowds.plan import Crowds, plan_crowds
from inference.scenarios.effects import Effect
from inference.scenarios.entries import naming
from inference.scenarios.geometry import Edited, GeometryChange, Skylight, Window, edit_geometry
from inference.scenarios.kinds import Change, ConditionChange
from inference.scenarios.scenario import label_of
from inference.scenarios.setting import Setting
from twin.analysis.whole import Analysed
from twin.building import Building, Zone
from twin.channels import CHANNELS
from twin.daylight.weather import Weather
from twin.progress import OnProgress
from twin.wording import listed
from twin.zoning.hours import check_hours


@dataclass(frozen=True, eq=False)
class Plan:
    edited: Building
    geometry: Analysed | None
    """None where no entry is about geometry."""
    effects: Sequence[Effect]
    aimed_at: frozenset[int]
    affected: frozenset[int]
    """The zones whose conditions or geometry may differ."""
    beyond_model: frozenset[int]
    """Those in which the stress model reads nothing of what was changed."""
    unanswered: Sequence[str]
    """A sentence for each change, or part of one, that the stress model cannot respond to."""
    notes: Sequence[str]
    crowds: Crowds


def plan_changes(
    setting: Setting,
    changes: Sequence[Change],
    *,
    read_geometry: Callable[[], tuple[Analysed, Weather | None]],
    on_progress: OnProgress,
) -> Plan:
    labelled = [(label_of(change, number), change) for number, change in enumerate(changes, 1)]
    for label, change in labelled:
        with naming(label):
            for hours in filter(None, (getattr(change, name, None) for name in ("hours", "was", "moved_to"))):
                check_hours(hours)
    works = [(label, change) for label, change in labelled if isinstance(change, GeometryChange)]
    built: Edited | None = None
    if works:
        before, weather = read_geometry()
        built = edit_geometry(before, works, weather=weather, on_progress=on_progress)
    edited = built.analysed.building if built else setting.building

    crowds = plan_crowds(
        setting, edited, [(label, change) for label, change in labelled if isinstance(change, CrowdChange)]
    )
    effects = [("Crowds", crowds.effect)] if crowds.effect else []
    notes = [*(built.notes if built else ()), *(crowds.effect.notes if crowds.effect else ())]
    for label, change in labelled:
        if isinstance(change, ConditionChange):
            with naming(label):
                effects.append((label, effect := change.effect(replace(setting, building=edited))))
            notes += [f"{label}: {note[0].lower()}{note[1:]}" for note in effect.notes]

    was = setting.building.zones_by_id
    altered = {zone.id for zone in edited.zones if zone != was[zone.id]} if built else set()
    reshaped = {
        id_ for id_ in altered if geometry_inputs(edited.zones_by_id[id_]) != geometry_inputs(was[id_])
    }
    touched = (built.aimed_at if built else frozenset()).union(*(effect.zone_ids for _, effect in effects))
    if built and not any(isinstance(change, Window | Skylight) for _, change in works):
        # The model reads all that walls and ceilings do, so where it finds no difference there is none.
        reshaped |= built.aimed_at
    answered = (reshaped if "geometry" in setting.model.drivers else set()).union(
        *(
            effect.zone_ids - {zone.id for zone in _without_crowding(effect, edited)}
            for _, effect in effects
            if _unread(effect, setting.model) != effect.channels
        )
    )
    return Plan(
        edited,
        built.analysed if built else None,
        [effect for _, effect in effects],
        (built.aimed_at if built else frozenset()).union(*(effect.aimed_at for _, effect in effects)),
        touched | altered,
        touched - answered,
        list(_name_unanswered(setting.model, edited, works, effects)),
        notes,
        crowds,
    )


def _unread(effect: Effect, model: Model) -> set[str]:
    return {name for name in effect.channels if input_of(name) not in model.typical}


def _without_crowding(effect: Effect, building: Building) -> list[Zone]:
    """The zones in which it changes only people, and which have no floor area to divide them by."""
    is_of_people = effect.channels == {"people"}
    return [
        zone for zone in building.zones if is_of_people and zone.id in effect.zone_ids and not zone.area_m2
    ]


def _name_unanswered(
    model: Model,
    building: Building,
    works: Sequence[tuple[str, GeometryChange]],
    effects: Sequence[tuple[str, Effect]],
) -> Iterator[str]:
    for label, change in works:
        if "geometry" not in model.drivers:
            yield f"{label}: the model does not read geometry, so its effect on stress is unknown."
        elif isinstance(change, Window | Skylight):
            yield f"{label}: the model does not read daylight, so that counts for restoration alone."
    for label, effect in effects:
        if unread := _unread(effect, model):
            names = " or ".join(sorted(CHANNELS[name].label for name in unread))
            yield f"{label}: the model does not read {names}, so any effect of that is unknown."
        elif shapeless := [zone.name for zone in _without_crowding(effect, building)]:
            yield f"{label}: there is no floor area for {listed(shapeless)}, so crowding there is unknown."
