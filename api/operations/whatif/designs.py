"""Comparing two designs, with no sensors and no store."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from api.operations.answers import printable
from api.operations.buildings import DEFAULT_NEUTRAL_TEMPERATURE
from api.operations.restoration.scores import compute_score
from api.operations.whatif import designs_wording as wording
from api.operations.whatif.designs_journeys import find_ends, walk_both
from api.operations.whatif.designs_plans import lay_plans
from api.operations.whatif.designs_results import (
    ComparedZone,
    CompareOptions,
    Comparison,
    Design,
    StressChange,
    ZoneInDesign,
)
from api.operations.whatif.zone_outcomes import pair, restoration_change, stress_fields
from inference.designs.day import TIMEZONE, replay_designs
from inference.designs.journeys import choose_journeys
from inference.designs.pairing import assume_alike, pair_designs
from inference.models.curves import builtin_model
from inference.restoration.advice import Assessment, assess_rooms
from inference.restoration.literature import literature_model
from inference.scale import compute_stress
from inference.scenarios.replay import Sums
from inference.scenarios.setting import Setting
from twin.analysis.stages import Result
from twin.analysis.whole import analyse_building
from twin.building import Zone
from twin.errors import BadInput
from twin.ifc.isolated import read_ifc_isolated
from twin.ifc.reader import Imported
from twin.progress import OnProgress
from twin.zoning.types import with_types


@dataclass(frozen=True, eq=False)
class _Side:
    setting: Setting
    fields: Mapping[int, Mapping[str, Any]]
    """Of each zone that has a floor, as in a scenario's result."""
    assessed: Mapping[int, Assessment]


def compare_designs(
    a: tuple[str, Path],
    b: tuple[str, Path],
    options: CompareOptions,
    *,
    on_progress: OnProgress = lambda share: None,
) -> Comparison:
    """Each design is its name and its IFC file. `on_progress` may raise to cancel."""

    def within(start: float, end: float) -> OnProgress:
        return lambda share: on_progress(start + (end - start) * share)

    names = [printable(name) for name, _ in (a, b)]
    imported: list[Imported] = []
    for name, (_, path) in zip(names, (a, b), strict=True):
        on_progress(0.1 * len(imported))
        imported.append(_read(name, path))
    paired = pair_designs(*(with_types(found.building) for found in imported))
    assumed = assume_alike(paired, options.assume)
    ends = list(find_ends(paired.either, options))

    kept: dict[str, Result] = {}

    def recall(fingerprint: str, compute: Callable[[], Result]) -> Result:
        if fingerprint not in kept:
            kept[fingerprint] = compute()
        return kept[fingerprint]

    analysed = [
        analyse_building(building, daylight=options.daylight, recall=recall, on_progress=report)
        for building, report in ((paired.a, within(0.2, 0.5)), (paired.b, within(0.5, 0.8)))
    ]
    model, restorer = builtin_model(), literature_model()
    first, second = settings = [
        Setting(found.building, model, TIMEZONE, DEFAULT_NEUTRAL_TEMPERATURE, own)
        for found, own in zip(analysed, assumed, strict=True)
    ]
    sides = [
        _Side(setting, _fields(setting, sums), assess_rooms(setting.building, restorer, advise=False))
        for setting, sums in zip(
            settings, replay_designs(first, second, on_progress=within(0.8, 0.95)), strict=True
        )
    ]
    zones = [
        _compare_zone(zone, *sides)
        for zone in paired.either.zones
        if any(zone.id in side.fields for side in sides)
    ]
    if options.journeys is None:
        deltas = {zone.id: zone.delta for zone in zones if zone.delta is not None}
        ends = choose_journeys(first, second.building, deltas)
    walked = [walk_both(each, settings, analysed, options) for each in ends]
    high_a, high_b = (
        sum(fields["high_person_hours"].baseline for fields in side.fields.values()) for side in sides
    )
    high = pair(high_a, high_b, 2)
    design_a, design_b = map(_describe, names, imported, sides)
    comparison = Comparison(
        a=design_a,
        b=design_b,
        simulated=any("(simulated)" in design.building for design in (design_a, design_b)),
        model=model.name,
        evidence=model.evidence,
        restoration_model=restorer.name,
        restoration_evidence=restorer.evidence,
        summary=wording.summarise(zones, high),
        high_person_hours=high,
        zones=zones,
        at=options.at,
        route=options.route,
        journeys=[journey for journey, _ in walked],
        assumptions=wording.list_assumptions(first, second),
        notes=list(wording.basis_notes(paired, zones, options, design_a, design_b)),
    )
    comparison.plans.extend(lay_plans(paired, analysed, zones, [both for _, both in walked]))
    on_progress(1)
    return comparison


def _read(name: str, path: Path) -> Imported:
    imported = read_ifc_isolated([path], names=[name])
    if not any(map(imported.building.rooms_on, imported.building.storeys)):
        raise BadInput(f"{name} has no room with a floor; export it again with its spaces and their shapes.")
    return imported


def _fields(setting: Setting, sums: Mapping[int, Sums]) -> dict[int, dict[str, Any]]:
    return {zone_id: stress_fields(own, setting.model) for zone_id, own in sums.items()}


def _describe(name: str, imported: Imported, side: _Side) -> Design:
    building = side.setting.building
    return Design(
        file=name,
        building=building.name,
        zones=len(side.fields),
        area_m2=round(building.floor_area_m2, 1),
        peak_people=round(sum(side.setting.assumed[zone_id].peak_people for zone_id in side.fields), 1),
        doubts=[*imported.doubts, *building.unanalysed],
    )


def _compare_zone(zone: Zone, a: _Side, b: _Side) -> ComparedZone:
    first, second = _in_design(zone.id, a), _in_design(zone.id, b)
    own = {"id": zone.id, "label": zone.label, "type": zone.type, "a": first, "b": second}
    if first and second:
        fields = a.fields[zone.id]
        own |= {name: fields[name] for name in ("delta", "delta_low", "delta_high", "drivers")}
        ends = first.gsr_z + fields["delta_low"], first.gsr_z + fields["delta_high"]
        low, high = (compute_stress(ends) - compute_stress(first.gsr_z)).round(2).tolist()
        own["stress"] = StressChange(**fields["stress"].model_dump(), delta_low=low, delta_high=high)
        if zone.id in a.assessed and zone.id in b.assessed:
            own["restoration"] = restoration_change(a.assessed[zone.id], b.assessed[zone.id])
    return ComparedZone.model_validate(own)


def _in_design(zone_id: int, side: _Side) -> ZoneInDesign | None:
    if zone_id not in side.fields:
        return None
    zone, fields = side.setting.building.zones_by_id[zone_id], side.fields[zone_id]
    return ZoneInDesign(
        global_id=zone.global_id,
        label=zone.label,
        storey=zone.storey,
        area_m2=zone.area_m2 and round(zone.area_m2, 2),
        peak_people=round(side.setting.assumed[zone_id].peak_people, 2),
        gsr_z=fields["baseline"],
        low=fields["baseline_low"],
        high=fields["baseline_high"],
        stress=fields["stress"].baseline,
        high_person_hours=fields["high_person_hours"].baseline,
        restoration=compute_score(side.assessed[zone_id].index) if zone_id in side.assessed else None,
        extrapolated=zone_id in side.assessed and bool(side.assessed[zone_id].unlike),
    )
