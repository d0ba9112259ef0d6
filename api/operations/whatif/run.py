"""Running a scenario on a stored building."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from api.operations.whatif import wording
from api.operations.whatif.baselines import find_recorded, read_stored_sums
from api.operations.whatif.cells import compare_cells
from api.operations.whatif.results import Pair, WhatIf, ZoneOutcome
from api.operations.whatif.stored import read_analysed, read_setting, read_weather
from api.operations.whatif.zone_outcomes import pair, restoration_change, steps_of, stress_fields
from api.operations.zones import name_fields
from inference.restoration.active import read_restoration_model
from inference.restoration.advice import assess_rooms
from inference.restoration.interface import RestorationModel
from inference.scenarios.plan import Plan, plan_changes
from inference.scenarios.replay import Replay, Sums
from inference.scenarios.scenario import Scenario
from inference.scenarios.setting import Setting
from inference.scenarios.typical import typical_period
from twin import times
from twin.building import Building, Zone
from twin.errors import BadInput, TooLarge
from twin.progress import OnProgress
from twin.store.buildings import Site
from twin.store.database import Database
from twin.store.geometry import Revision
from twin.times import DAY, HOUR, MINUTE, WEEK, Instants, Period
from twin.wording import counted

MOST_ZONE_DAYS = 100_000
MOST_DAYS = 3660
MOST_POINTS = 1_000_000
# A few seconds' work.
_PROMPT_ZONE_DAYS = 1200

_Replay = Callable[[Sequence[Zone], Instants, bool], dict[int, Sums]]


class LongRun(TooLarge):
    """Too long for a caller that waits for its reply."""


def give_up_after(seconds: float) -> OnProgress:
    deadline = time.monotonic() + seconds

    def check(_: float) -> None:
        if time.monotonic() > deadline:
            raise LongRun("This takes too long to wait for; run it as a job.")

    return check


def check_size(period: Period, zones: int) -> None:
    length = period.end - period.start
    if length > MOST_DAYS * DAY or zones * length > MOST_ZONE_DAYS * DAY:
        raise TooLarge(
            f"{length / DAY:,.0f} days of {counted(zones, 'zone')} are over the limit of {MOST_ZONE_DAYS:,} "
            f"zone-days or {MOST_DAYS:,} days; give a shorter period with `from` and `to`."
        )


def run_whatif(
    database: Database,
    site: Site,
    scenario: Scenario,
    *,
    cells: bool = False,
    promptly: bool = False,
    on_progress: OnProgress = lambda share: None,
) -> WhatIf:
    """`on_progress` may raise to cancel. With `promptly`, a long run is refused with LongRun."""
    return _run(database, site, scenario, cells, promptly, on_progress)[0]


def picture_whatif(
    database: Database, site: Site, scenario: Scenario, storey: str | None, on_progress: OnProgress
) -> tuple[WhatIf, bytes]:
    """With a PNG of one storey: by default, that of the zone which changes most."""
    from api.pictures.difference import draw_whatif

    result, before, after = _run(database, site, scenario, True, False, on_progress)
    most = max(result.zones, key=lambda zone: (abs(zone.delta or 0), zone.role == "changed"))
    return result, draw_whatif(result, before, after, before.find_storey(storey or most.storey))


def _run(
    database: Database, site: Site, scenario: Scenario, cells: bool, promptly: bool, on_progress: OnProgress
) -> tuple[WhatIf, Building, Building]:
    asked = times.parse_period(scenario.start, scenario.end, site.timezone)
    setting, revision = read_setting(database, site, scenario.assume)
    analysed = cache(partial(read_analysed, database, setting))
    plan = plan_changes(
        setting,
        scenario.change,
        read_geometry=lambda: (analysed(), read_weather(database, site)),
        on_progress=lambda share: on_progress(0.3 * share),
    )

    def replay(zones: Sequence[Zone], edges: Instants, is_typical: bool) -> dict[int, Sums]:
        if promptly and len(zones) * int(edges[-1] - edges[0]) > _PROMPT_ZONE_DAYS * DAY:
            raise LongRun("This scenario takes too long to wait for; run it as a job.")
        return Replay(setting, plan.edited, plan.effects, edges).run(
            zones,
            is_typical=is_typical,
            on_progress=lambda share: on_progress(0.3 + 0.7 * share),
            stepwise=plan.affected,
        )

    found = not scenario.typical_day and _replay_recorded(
        database, site, revision, setting, plan, asked, scenario.step, replay
    )
    is_typical = not found
    edges, sums = found or _replay_typical(setting, plan, asked, scenario.step, replay)

    with database.read() as transaction:
        restorer = read_restoration_model(transaction, site)
    zones = _describe_zones(setting, plan, sums, restorer)
    high_hours, high_person_hours = _add_up(zones, "high_hours"), _add_up(zones, "high_person_hours")
    start, *_, end = moments = [times.to_datetime(edge, site.timezone) for edge in edges.tolist()]
    crowds = (
        plan.crowds.report if is_typical else plan.crowds.recorded_report(Period(*edges[[0, -1]].tolist()))
    )
    result = WhatIf(
        name=scenario.name,
        building=site.name,
        simulated=site.simulated,
        basis="typical day" if is_typical else "recorded",
        start=start,
        end=end,
        model=setting.model.name,
        evidence=setting.model.evidence,
        restoration_model=restorer.name,
        restoration_evidence=restorer.evidence,
        revision=revision.id,
        geometry=revision.digest,
        summary=wording.summarise(setting.building, zones, high_hours, high_person_hours),
        high_hours=high_hours,
        high_person_hours=high_person_hours,
        unanswered=[*plan.unanswered, *wording.beyond_training(setting, sums)],
        notes=[
            *wording.basis_notes(scenario, setting, zones, is_typical=is_typical),
            *plan.notes,
            *wording.cut_short(setting, sums),
        ],
        assumptions=wording.list_assumptions(setting, plan, is_typical=is_typical),
        crowds=crowds.cases,
        times=moments[:-1],
        zones=zones,
        cells=compare_cells(analysed(), plan.geometry or analysed(), zones) if cells else None,
    )
    return result, setting.building, plan.edited


def _replay_recorded(
    database: Database,
    site: Site,
    revision: Revision,
    setting: Setting,
    plan: Plan,
    asked: Period,
    step: str | None,
    replay: _Replay,
) -> tuple[Instants, dict[int, Sums]] | None:
    """None if nothing was recorded in the zones that the scenario is about."""
    zones = setting.building.zones
    period, recorded = find_recorded(database, [zone.id for zone in zones], asked)
    concerned = recorded & plan.aimed_at if plan.aimed_at else recorded
    if not concerned:
        return None
    edges = _edges(period, step, setting, replayed=len(recorded), listed=len(recorded & plan.affected))
    sums = read_stored_sums(database, site, revision, setting.model, sorted(recorded - plan.affected), period)
    rest = [zone for zone in zones if zone.id in recorded and zone.id not in sums]
    sums |= replay(rest, edges, False)
    return (edges, sums) if any(sums[zone_id] for zone_id in concerned) else None


def _replay_typical(
    setting: Setting, plan: Plan, asked: Period, step: str | None, replay: _Replay
) -> tuple[Instants, dict[int, Sums]]:
    period = typical_period(asked, setting.timezone)
    zones = [zone for zone in setting.building.zones if not zone.not_floor or zone.id in plan.aimed_at]
    edges = _edges(period, step, setting, replayed=len(zones), listed=len(plan.affected))
    return edges, replay(zones, edges, True)


def _edges(
    period: Period, step_text: str | None, setting: Setting, *, replayed: int, listed: int
) -> Instants:
    check_size(period, replayed)
    length = period.end - period.start
    step = times.parse_step(step_text) if step_text else HOUR if length <= WEEK + HOUR else DAY
    if step % MINUTE:
        raise BadInput(f"A step of {step_text} is not whole minutes; give one such as 1m, 15m or 1h.")
    if (listed + 10) * length > MOST_POINTS * step:
        raise TooLarge(f"The results would have over {MOST_POINTS:,} points; give a longer `step`.")
    return times.step_edges(period, step, setting.timezone).clip(period.start, period.end)


def _describe_zones(
    setting: Setting, plan: Plan, sums: Mapping[int, Sums], restorer: RestorationModel
) -> list[ZoneOutcome]:
    before, after = (
        assess_rooms(building, restorer, [building.zones_by_id[id_] for id_ in plan.affected], advise=False)
        for building in (setting.building, plan.edited)
    )
    outcomes = []
    for zone in setting.building.zones:
        own, is_affected = sums.get(zone.id, {}), zone.id in plan.affected
        fields = stress_fields(own, setting.model, is_answered=zone.id not in plan.beyond_model)
        if is_affected and "delta" in fields:
            fields["steps"] = steps_of(own)
        if zone.id in before and zone.id in after:
            fields["restoration"] = restoration_change(before[zone.id], after[zone.id])
        role = "changed" if zone.id in plan.aimed_at else "side effect" if _differs(fields) else "unchanged"
        outcomes.append(ZoneOutcome.model_validate(name_fields(zone) | fields | {"role": role}))
    return outcomes


def _differs(fields: Mapping[str, Any]) -> bool:
    pairs = [fields.get("restoration"), *fields.get("conditions", {}).values()]
    return bool(fields.get("delta")) or any(found and found.delta for found in pairs)


def _add_up(zones: Sequence[ZoneOutcome], name: str) -> Pair | None:
    """Null where all that the scenario changed is beyond the model, so that it never reads as no effect."""
    changed = [zone for zone in zones if zone.role == "changed"]
    pairs = [found for zone in zones if not zone.excluded and (found := getattr(zone, name))]
    if not pairs or (changed and all(zone.delta is None for zone in changed)):
        return None
    baseline, scenario = np.sum([(found.baseline, found.scenario) for found in pairs], axis=0).tolist()
    return pair(baseline, scenario, 2)
