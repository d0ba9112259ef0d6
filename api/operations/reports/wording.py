"""A report's first page, in plain words."""

from collections.abc import Iterator, Mapping
from typing import Any

from api.operations.reports.phrases import (
    amount,
    best_first,
    count_zones,
    duration,
    joined,
    labels,
    name_end,
    name_gain,
    name_input,
    name_moment,
    name_usual,
    percent,
)
from api.operations.reports.results import Facts, Report, ZoneChange, ZoneDay
from api.operations.whatif.advice_results import ScoredMeasure
from inference.reporting.usual import WEEKS

_PLAIN_EVIDENCE = {
    "literature": "Stress here is a prediction from sensors and geometry, by a model that has not been validated "
    "on people. Use it to compare zones and options.",
    "measured": "Stress here is a prediction from sensors and geometry, by a model fitted to real people.",
    "simulated": "Stress here comes from a model fitted to simulated people, and says nothing about real ones.",
}
_ACTIONS = 3


def put_into_words(facts: Facts) -> Report:
    return Report(
        **dict(facts),
        headline=_headline(facts),
        findings=[*_worst(facts), *_against_usual(facts), *_past_guidelines(facts)],
        actions=list(_actions(facts)),
        cautions=list(_cautions(facts)),
    )


def first_page(report: Mapping[str, Any]) -> Iterator[str]:
    """As lines of plain text, given a report's fields."""
    yield f"{report['building']}: {report['period']}{' [simulated data]' * report['simulated']}"
    yield report["headline"]
    for title, field in (
        ("What happened", "findings"),
        ("What to do", "actions"),
        ("Bear in mind", "cautions"),
    ):
        if report[field]:
            yield from ("", title, *(f"- {line}" for line in report[field]))


def _headline(facts: Facts) -> str:
    coverage = facts.coverage
    if not coverage.zones_with_data:
        cause = "Readings still wait to be scored" if coverage.waiting else "No zone had enough readings"
        return f"{cause}, so nothing is known about stress in this period."
    with_data = f"{count_zones(coverage.zones_with_data)} with data"
    if not facts.zones_high:
        where = "the one zone with data" if coverage.zones_with_data == 1 else f"any of the {with_data}"
        return f"Predicted stress was not high in {where}."
    where = (
        "the one zone with data" if coverage.zones_with_data == 1 else f"{facts.zones_high:,} of {with_data}"
    )
    if facts.unit == "person-hours":
        is_more = any(zone.high_hours for zone in facts.worst_uncounted)
        total = f"{'at least ' * is_more}{amount(facts.high_person_hours or 0)} person-hours"
    else:
        total = f"{duration(facts.high_hours)} in all"
    return f"Predicted stress was high in {where}, for {total}."


def _because(zone: ZoneDay) -> str:
    causes = joined([name_input(name) for name in zone.main_drivers[:2]])
    return f", mainly from {causes}" if causes else ""


def _worst(facts: Facts) -> Iterator[str]:
    firsts = [zones[0] for zones in (facts.worst, facts.worst_uncounted) if zones]
    if firsts and not facts.zones_high:
        zone = max(firsts, key=lambda zone: zone.stress)
        yield f"The highest mean was in {zone.label}: {zone.stress:.0f} of 100, which is {zone.band}."
    for place, zone in enumerate(zone for zone in firsts if zone.high_hours):
        lead = "Among zones that do not count people, the worst" if place else "The worst zone"
        people = f" ({amount(zone.high_person_hours)} person-hours)" if zone.high_person_hours else ""
        yield f"{lead} was {zone.label}: high for {duration(zone.high_hours)}{people}{_because(zone)}."
    if facts.events and facts.events.items:
        event = facts.events.items[0]
        until = name_end(facts, event)
        # Events count all hours, and the headline only open ones.
        lead = "The" if facts.zones_high else "Outside opening hours, the"
        yield f"{lead} worst spell was in {event.label}, from {name_moment(facts, event.start)} to {until}."


def _against_usual(facts: Facts) -> Iterator[str]:
    zones, usual = facts.usual.zones, name_usual(facts)

    def having(verdict: str) -> list[ZoneChange]:
        return [zone for zone in zones if zone.verdict == verdict]

    if worse := having("worse"):
        yield f"Worse than {usual}: {labels(worse)}. The greatest rise came from {name_input(worse[0].driver)}."
    if better := having("better"):
        yield f"Better than {usual}: {labels(better[::-1])}."
    if (same := having("as usual")) and not worse and not better:
        yield f"No different from {usual}, in the {count_zones(len(same))} that could be compared."
    if unknown := [*facts.usual.silent, *having("not judged")]:
        yield f"Sensors were lost or changed in {labels(unknown)}, so no change there counts as an improvement."
    elif facts.coverage.zones_with_data and not zones:
        yield f"There is no usual to compare with: the {WEEKS} weeks before have no like data for these hours."


def _past_guidelines(facts: Facts) -> Iterator[str]:
    past = [
        f"{each.name.lower()} in {count_zones(len(each.zones))} (up to {duration(each.zones[0].hours)})"
        for each in sorted(facts.guidelines, key=lambda each: -each.hours_past)
        if each.zones
    ]
    if past:
        yield f"Past air and comfort guidelines: {joined(past, len(past))}."
    elif any(each.zones_judged for each in facts.guidelines):
        yield "What was measured stayed within the air and comfort guidelines."


def _worth_doing(facts: Facts) -> list[ScoredMeasure]:
    """Those that remove high stress, or else the one that eases it most."""
    helpful = (
        [each for each in facts.advice.measures if each.helps] if facts.advice and facts.zones_high else []
    )
    removing = [
        each for each in helpful if max(each.high_hours_removed, each.high_person_hours_removed or 0) > 0
    ]
    return removing[:_ACTIONS] or helpful[:1]


def _actions(facts: Facts) -> Iterator[str]:
    lost = [*facts.usual.silent, *(zone for zone in facts.usual.zones if zone.lost)]
    if lost:
        yield f"Check the sensors in {labels(lost)}: they did not report as they usually do."
    elif not facts.coverage.zones_with_data and not facts.coverage.waiting:
        yield "Check that the sensors report and are assigned to zones, or load their files for this period."
    helpful = _worth_doing(facts)
    for measure in helpful:
        harmed = [zone for zone in measure.side_effects if zone.delta > 0]
        yield (
            f"{measure.name}, in {labels(best_first(measure), 2)}. {measure.description} "
            f"Predicted gain: {name_gain(measure)}."
            + (f" It would add stress in {labels(harmed, 2)}." if harmed else "")
        )
    worst = max(facts.guidelines, key=lambda each: each.hours_past)
    if worst.zones:
        yield f"{worst.remedy} in {labels(worst.zones, 2)} ({worst.name.lower()})."
    if facts.coverage.zones_with_data and not (lost or helpful or worst.zones):
        yield (
            "No measure that the model can score eases the high stress; see the zones' drivers."
            if facts.zones_high
            else "Nothing in the zones with data calls for action."
        )


def _cautions(facts: Facts) -> Iterator[str]:
    coverage = facts.coverage
    if coverage.waiting:
        yield (
            f"Readings of {count_zones(coverage.waiting)} were not scored yet, so these figures may change. "
            "Make the report again once scoring has caught up."
        )
    if not coverage.evidence:
        return
    if blank := len(coverage.without_data):
        yield f"{blank:,} of {count_zones(coverage.zones)} had no data. That means unknown, and not calm."
    if coverage.share < 0.9:
        yield f"The zones with data have it for only {percent(coverage.share)} of their open time."
    if scarce := [name_input(each.input) for each in coverage.inputs if each.share < 0.5]:
        yield f"Typical values mostly stand in for {joined(scarce, len(scarce))}, for lack of readings."
    yield _PLAIN_EVIDENCE[coverage.evidence]
    if _worth_doing(facts):
        yield "Gains are associations at assumed sizes, and do not add up. Their conditions are under Measures."
