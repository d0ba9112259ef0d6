"""Trying the catalogue's measures on a zone or a building, and ranking them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, partial
from typing import Any

import numpy as np

from api.operations.whatif import advice_ranking as ranking
from api.operations.whatif.advice_results import Advice, AdviceRequest, OtherMeasure, ScoredMeasure
from api.operations.whatif.baselines import find_recorded, read_stored_sums
from api.operations.whatif.run import check_size
from api.operations.whatif.stored import read_analysed, read_setting, read_weather
from api.operations.whatif.wording import beyond_training, list_assumptions
from api.operations.whatif.zone_outcomes import restoration_change, stress_fields
from inference.advice.catalogue import Measure, choose_zones, read_catalogue
from inference.restoration.active import read_restoration_model
from inference.restoration.advice import assess_rooms
from inference.restoration.interface import RestorationModel
from inference.scenarios.plan import Plan, plan_changes
from inference.scenarios.replay import Replay, Sums
from inference.scenarios.scenario import parse_scenario
from inference.scenarios.setting import Setting
from inference.scenarios.typical import typical_period
from ingest.tables.report import shortened
from twin import times
from twin.analysis.whole import Analysed
from twin.building import Zone
from twin.daylight.weather import Weather
from twin.errors import BadInput
from twin.pools.pool import Pool, in_order
from twin.progress import OnProgress
from twin.store.buildings import Site
from twin.store.database import Database
from twin.store.geometry import Revision
from twin.times import Period
from twin.wording import listed

_BASELINE_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class _Basis:
    setting: Setting
    period: Period
    recorded: set[int] | None
    """The zones that have readings. None on a typical day."""

    @property
    def is_typical(self) -> bool:
        return self.recorded is None

    def replay(self, zones: Sequence[Zone], plan: Plan | None, on_progress: OnProgress) -> dict[int, Sums]:
        zones = [zone for zone in zones if self.recorded is None or zone.id in self.recorded]
        check_size(self.period, len(zones))
        edited, effects = (plan.edited, plan.effects) if plan else (self.setting.building, [])
        replay = Replay(self.setting, edited, effects, np.array([self.period.start, self.period.end]))
        return replay.run(zones, is_typical=self.is_typical, on_progress=on_progress)

    def outcomes(self, sums: Mapping[int, Sums]) -> dict[int, dict[str, Any]]:
        """For the zones that have data, and in which the model can answer."""
        found = ((zone_id, stress_fields(own, self.setting.model)) for zone_id, own in sums.items())
        return {zone_id: fields for zone_id, fields in found if "delta" in fields}


@dataclass(eq=False)
class _Trials:
    """What every measure is tried against. The rest is read from the store by whichever process needs it."""

    database: Database
    site: Site
    request: AdviceRequest
    basis: _Basis
    worst: Sequence[Zone]
    shared: dict[str, Any]
    """The part of a scenario that is the same for all."""

    @cached_property
    def _geometry(self) -> tuple[Analysed, Weather | None]:
        return read_analysed(self.database, self.basis.setting), read_weather(self.database, self.site)

    @cached_property
    def _restorer(self) -> RestorationModel:
        with self.database.read() as transaction:
            return read_restoration_model(transaction, self.site)

    def attempt(
        self, measure: Measure, on_progress: OnProgress = lambda share: None
    ) -> ScoredMeasure | str | BadInput:
        """Its score, why it has none, or why it was not tried."""
        basis, request = self.basis, self.request
        make_plan = partial(plan_changes, basis.setting, read_geometry=lambda: self._geometry)
        try:
            chosen = choose_zones(
                measure,
                self.worst,
                basis.setting,
                basis.period,
                is_typical=basis.is_typical,
                most=request.worst,
            )
            if measure.is_geometry and not request.geometry:
                raise BadInput("Measures that change geometry were left out.")
            document = {"name": measure.name, **self.shared, "change": measure.changes_for(chosen)}
            return measure.unscored or _try(
                measure, document, make_plan, basis, self._restorer, request, on_progress
            )
        except BadInput as reason:
            return reason


def advise(
    database: Database, site: Site, request: AdviceRequest, *, on_progress: OnProgress = lambda share: None
) -> Advice:
    """Nothing is stored. `on_progress` may raise to cancel."""
    catalogue = read_catalogue()
    _check_costs(request, catalogue)
    setting, revision = read_setting(database, site, request.assume)
    zones = _zones_in_question(setting, request.zone)
    basis, baseline = _find_baseline(
        database, site, revision, setting, zones, request, lambda share: on_progress(_BASELINE_SHARE * share)
    )
    worst = ranking.worst_first(zones, baseline)
    start, end = (
        times.to_datetime(moment, site.timezone) for moment in (basis.period.start, basis.period.end)
    )
    shared = {"from": start.isoformat(), "to": end.isoformat(), "typical_day": basis.is_typical} | (
        {"assume": [entry.model_dump(exclude_none=True) for entry in request.assume]}
        if request.assume
        else {}
    )

    trials = _Trials(database, site, request, basis, worst, shared)
    scored: list[ScoredMeasure] = []
    unscored: list[OtherMeasure] = []
    not_tried: list[OtherMeasure] = []
    tried, to_try = 0, sum(bool(measure.change) for measure in catalogue.values())

    def report(share: float) -> None:
        on_progress(min(1, _BASELINE_SHARE + (1 - _BASELINE_SHARE) * (tried + share) / to_try))

    cluster = setting.find_cluster("advice") if setting.find_cluster else None
    # In this process, a measure's replay already keeps every core busy.
    attempt = trials.attempt if cluster else partial(trials.attempt, on_progress=report)
    with cluster or Pool() as pool:
        report(0)
        outcomes = in_order(pool, attempt, catalogue.values(), ahead=len(catalogue) if cluster else 1)
        for measure, found in zip(catalogue.values(), outcomes, strict=True):
            if isinstance(found, ScoredMeasure):
                scored.append(found)
            else:
                others = unscored if isinstance(found, str) else not_tried
                suits = any(map(measure.suits, worst))
                others.append(OtherMeasure(**ranking.name_fields(measure), reason=str(found), suits=suits))
            tried += bool(measure.change)
            report(0)

    on_progress(1)
    unit, high = ranking.add_up_high(baseline)
    measures = ranking.rank(scored, unit)
    return Advice.model_validate(
        {
            "building": site.name,
            "simulated": site.simulated,
            "zone": setting.building.find_zone(request.zone).label if request.zone else None,
            "basis": "typical day" if basis.is_typical else "recorded",
            "from": start,
            "to": end,
            "model": setting.model.name,
            "evidence": setting.model.evidence,
            "revision": revision.id,
            "unit": unit,
            "high": high,
            "summary": ranking.summarise(measures, unit, high),
            "measures": measures,
            "unscored": unscored,
            "not_tried": not_tried,
            "notes": list(
                ranking.basis_notes(request, setting, zones, baseline, is_typical=basis.is_typical)
            ),
        }
    )


def _check_costs(request: AdviceRequest, catalogue: Mapping[str, Measure]) -> None:
    for name in request.costs.keys() - catalogue.keys():
        near = get_close_matches(name.lower(), catalogue, 1) or [
            measure.id for measure in catalogue.values() if measure.change
        ]
        raise BadInput(
            f"The costs name a measure {shortened(name)!r} that does not exist; use {', '.join(near)}."
        )


def _zones_in_question(setting: Setting, key: str | None) -> list[Zone]:
    building = setting.building
    if key is None:
        zones = [zone for zone in building.zones if not zone.excluded and not zone.not_floor]
        if not zones:
            raise BadInput("Every zone is left out of rankings; name one as `zone`.")
        return zones
    named = building.find_zone(key)
    if named.not_floor:
        raise BadInput(f"{named.label!r} is {named.not_floor}; ask about a zone that people use.")
    return [zone for zone in building.zones if named.id in (zone.id, zone.part_of)]


def _find_baseline(
    database: Database,
    site: Site,
    revision: Revision,
    setting: Setting,
    zones: Sequence[Zone],
    request: AdviceRequest,
    on_progress: OnProgress,
) -> tuple[_Basis, dict[int, dict[str, Any]]]:
    """These zones as they were recorded, or else on a typical day."""
    asked = times.parse_period(request.start, request.end, site.timezone)
    if not request.typical_day:
        period, recorded = find_recorded(database, [zone.id for zone in setting.building.zones], asked)
        if ids := [zone.id for zone in zones if zone.id in recorded]:
            basis = _Basis(setting, period, recorded)
            sums = read_stored_sums(database, site, revision, setting.model, ids, period)
            sums |= basis.replay([zone for zone in zones if zone.id not in sums], None, on_progress)
            if baseline := basis.outcomes(sums):
                return basis, baseline
    basis = _Basis(setting, typical_period(asked, site.timezone), None)
    return basis, basis.outcomes(basis.replay(zones, None, on_progress))


def _try(
    measure: Measure,
    document: dict[str, Any],
    make_plan: Callable[..., Plan],
    basis: _Basis,
    restorer: RestorationModel,
    request: AdviceRequest,
    on_progress: OnProgress,
) -> ScoredMeasure | str:
    """Its score, or why it has none. BadInput says why it cannot be done."""
    setting = basis.setting
    plan = make_plan(parse_scenario(document).change, on_progress=lambda share: on_progress(share / 2))
    notes = [ranking.without_label(line) for line in (*plan.unanswered, *plan.notes)]
    if not plan.aimed_at:
        raise BadInput(" ".join(map(ranking.without_label, plan.notes)))
    if any(case.cut_off or case.trips_unserved for case in plan.crowds.report.cases):
        raise BadInput("It would leave some people with no way to go.")
    answered = plan.affected - plan.beyond_model
    touched = [zone for zone in setting.building.zones if zone.id in answered and not zone.not_floor]
    sums = basis.replay(touched, plan, lambda share: on_progress((1 + share) / 2))
    outcomes = basis.outcomes(sums)
    before, after = (
        assess_rooms(building, restorer, [building.zones_by_id[id_] for id_ in plan.aimed_at], advise=False)
        if measure.is_geometry
        else {}
        for building in (setting.building, plan.edited)
    )
    changed = {id_: restoration_change(before[id_], after[id_]) for id_ in before.keys() & after.keys()}
    restoration = {id_: change.delta for id_, change in changed.items() if not change.extrapolated}
    if plan.aimed_at.isdisjoint(outcomes):
        return ranking.why_unscored(
            [*plan.unanswered, *beyond_training(setting, sums)], list(restoration.values())
        )
    if blank := [zone.name for zone in touched if not sums.get(zone.id)]:
        notes.append(f"It also touches {listed(blank)}, where nothing was recorded, so that is not counted.")
    return ranking.score(
        measure,
        [(zone, outcomes[zone.id]) for zone in touched if zone.id in outcomes],
        plan.aimed_at,
        restoration,
        request.costs.get(measure.id),
        notes=[*notes, *beyond_training(setting, sums)],
        assumptions=list_assumptions(setting, plan, is_typical=basis.is_typical),
        scenario=document,
        is_typical=basis.is_typical,
    )
