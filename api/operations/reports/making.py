"""Making a report from what is stored."""

from api.operations.episodes import list_episodes
from api.operations.reports.guidelines import count_hours_past
from api.operations.reports.periods import name_period
from api.operations.reports.results import Event, Events, Facts, Report
from api.operations.reports.scope import Scope
from api.operations.reports.usual import read_usual
from api.operations.reports.wording import put_into_words
from api.operations.reports.zones import read_zone_facts
from api.operations.whatif.advice import advise
from api.operations.whatif.advice_results import Advice, AdviceRequest
from api.reports.nightly import render_report
from api.reports.nightly_plans import draw_plans
from twin import times
from twin.errors import BadInput, TooLarge
from twin.progress import OnProgress
from twin.store import geometry
from twin.store.buildings import Site
from twin.store.database import Database
from twin.times import SECOND, Period

_EVENTS = 12


def compose_report(
    database: Database, site: Site, period: Period, on_progress: OnProgress = lambda share: None
) -> tuple[Report, str]:
    """Its figures and its HTML. Nothing is stored. `on_progress` may raise to cancel."""

    def stage(first: float, last: float) -> OnProgress:
        return lambda share: on_progress(first + (last - first) * share)

    with database.read() as transaction:
        during = geometry.read_zones_during(transaction, site, period)
    scope = Scope(database, site, period, {id_: zone for id_, zone in during.items() if not zone.excluded})
    of_zones = read_zone_facts(scope)
    facts = Facts(
        building=site.name,
        simulated=site.simulated,
        timezone=site.timezone,
        period=name_period(period, site.timezone),
        start=times.to_datetime(period.start, site.timezone),
        end=times.to_datetime(period.end, site.timezone),
        created_at=times.to_datetime(times.now() // SECOND * SECOND, site.timezone),
        **of_zones,
        usual=read_usual(scope, stage(0.05, 0.15)),
        events=_find_events(scope),
        guidelines=count_hours_past(scope, stage(0.15, 0.45)),
        advice=_advise(scope, stage(0.45, 0.75)) if of_zones["coverage"].zones_with_data else None,
    )
    report = put_into_words(facts)
    return report, render_report(report, draw_plans(database, site, period, stage(0.75, 1)))


def _find_events(scope: Scope) -> Events | None:
    try:
        found = list_episodes(scope.database, scope.site, scope.period, limit=_EVENTS)
    except TooLarge:
        return None
    items = [Event(**dict(each), label=scope.zones[each.id].label) for each in found.items]
    return Events(total=found.total, items=items)


def _advise(scope: Scope, on_progress: OnProgress) -> Advice | None:
    """None where the building, as it is now, has no recording to try measures on, or too much."""
    start, end = (times.to_datetime(at).isoformat() for at in (scope.period.start, scope.period.end))
    # Building works need the plan analysed again for each, and are no answer to one day.
    request = AdviceRequest.model_validate({"from": start, "to": end, "geometry": False})
    try:
        advice = advise(scope.database, scope.site, request, on_progress=on_progress)
    except (BadInput, TooLarge):
        return None
    if any(zone.hours for zone in scope.zones.values()):
        advice.notes.append("Unlike the rankings, gains also count the hours in which a zone is closed.")
    return advice if advice.basis == "recorded" else None
