"""Adding up what a measure does, putting measures in order, and saying so."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from api.operations.whatif.advice_results import AdviceRequest, ScoredMeasure, ZoneEffect
from api.operations.whatif.results import AssumedFigure, rounded
from api.operations.whatif.wording import ALL_ASSUMED, NO_CAMERAS
from inference.advice.catalogue import Measure, read_catalogue
from inference.advice.costs import Cost
from inference.scenarios.setting import Setting
from twin.building import Zone
from twin.wording import listed

Outcome = Mapping[str, Any]
"""A zone's fields, as in a scenario's result."""

_HELD_BACK = "Its figures count the people whom it holds back as relieved, wherever they wait"


def name_fields(measure: Measure) -> dict[str, Any]:
    return {"id": measure.id, "name": measure.name, "description": measure.description}


def worst_first(zones: Sequence[Zone], baseline: Mapping[int, Outcome]) -> list[Zone]:
    """Those that have data."""

    def burden(zone: Zone) -> tuple[float, ...]:
        own = baseline[zone.id]
        people = own["high_person_hours"]
        return people.baseline if people else 0, own["high_hours"].baseline, own["baseline"]

    return sorted((zone for zone in zones if zone.id in baseline), key=burden, reverse=True)


def add_up_high(baseline: Mapping[int, Outcome]) -> tuple[str, float]:
    counted = [own["high_person_hours"].baseline for own in baseline.values() if own["high_person_hours"]]
    if counted:
        return "person-hours", round(sum(counted), 2)
    return "hours", round(sum(own["high_hours"].baseline for own in baseline.values()), 2)


def score(
    measure: Measure,
    touched: Sequence[tuple[Zone, Outcome]],
    aimed_at: Collection[int],
    restoration: Mapping[int, float],
    cost: Cost | None,
    *,
    notes: list[str],
    assumptions: list[AssumedFigure],
    scenario: dict[str, Any],
    is_typical: bool,
) -> ScoredMeasure:
    """Not ranked yet. A zone that is left out of rankings counts only if the measure is for it."""
    counting = [(zone, own) for zone, own in touched if zone.id in aimed_at or not zone.excluded]
    treated = [zone for zone, _ in counting if zone.id in aimed_at]
    effects = [_effect(zone, own, restoration.get(zone.id)) for zone, own in counting]
    floor_m2 = sum(zone.area_m2 or 1 for zone in treated)
    deltas: dict[str, Any] = {
        name: rounded(sum(own[name] * (zone.area_m2 or 1) for zone, own in counting) / floor_m2)
        for name in ("delta", "delta_low", "delta_high")
    }
    people = [own.high_person_hours_removed for own in effects if own.high_person_hours_removed is not None]
    guessed = [
        zone.name for zone, own in counting if not is_typical and set(own["drivers"]) & set(own["assumed"])
    ]
    if guessed:
        notes = [
            *notes,
            f"In {listed(guessed)}, what it changes was not always measured, so its interval is wider.",
        ]
    if measure.holds_back:
        notes = [f"{_HELD_BACK}, so it ranks after the other measures that help.", *notes]
    return ScoredMeasure(
        **name_fields(measure),
        **deltas,
        rank=0,
        helps=False,
        high_person_hours_removed=rounded(sum(people), 2) if people else None,
        high_hours_removed=rounded(sum(own.high_hours_removed for own in effects), 3),
        area_m2=round(floor_m2, 1),
        cost=round(cost.of(treated), 2) if cost else None,
        removed_per_1000=None,
        zones=sorted((own for own in effects if own.id in aimed_at), key=lambda own: own.delta),
        side_effects=sorted(
            (
                own
                for own in effects
                if own.id not in aimed_at and (own.delta or own.high_person_hours_removed)
            ),
            key=lambda own: (own.high_person_hours_removed or 0, -own.delta),
        ),
        notes=notes,
        assumptions=assumptions,
        scenario=scenario,
    )


def _effect(zone: Zone, own: Outcome, restoration: float | None) -> ZoneEffect:
    people = own["high_person_hours"]
    return ZoneEffect(
        id=zone.id,
        label=zone.label,
        **{name: own[name] for name in ("delta", "delta_low", "delta_high")},
        high_hours_removed=0 - own["high_hours"].delta,
        high_person_hours_removed=0 - people.delta if people else None,
        restoration=restoration,
    )


def removed(measure: ScoredMeasure, unit: str) -> float | None:
    return measure.high_hours_removed if unit == "hours" else measure.high_person_hours_removed


def rank(measures: Sequence[ScoredMeasure], unit: str) -> list[ScoredMeasure]:
    """Those that help come first, and among them those that have a cost, by what they give for it.

    One that holds people back is the last of those that help, since its figures overstate it.
    """

    def benefit(measure: ScoredMeasure) -> tuple[float, ...]:
        return removed(measure, unit) or 0, measure.high_hours_removed, -measure.delta

    def helps(measure: ScoredMeasure) -> bool:
        return benefit(measure) > (0, 0, 0)

    def merit(measure: ScoredMeasure) -> tuple[float, ...]:
        standing = helps(measure), not read_catalogue()[measure.id].holds_back
        if not helps(measure) or not measure.cost:
            return *standing, False, *benefit(measure)
        # A cost buys the difference over all the floor that is treated.
        *high, calmer = benefit(measure)
        return *standing, True, *(part / measure.cost for part in (*high, calmer * measure.area_m2))

    def per_1000(measure: ScoredMeasure) -> float | None:
        amount = removed(measure, unit)
        return float(f"{1000 * amount / measure.cost:.4g}") if measure.cost and amount is not None else None

    return [
        measure.model_copy(
            update={"rank": place, "helps": helps(measure), "removed_per_1000": per_1000(measure)}
        )
        for place, measure in enumerate(sorted(measures, key=merit, reverse=True), 1)
    ]


def summarise(measures: Sequence[ScoredMeasure], unit: str, high: float) -> str:
    if not measures or not measures[0].helps:
        return "No measure that the model can score is associated with less stress here."
    best = measures[0]
    if read_catalogue()[best.id].holds_back:
        return f"Only {best.name.lower()} is associated with less stress here. {_HELD_BACK}."
    first = f"{best.name} ranks first{' for its cost' if best.cost else ''}"
    if amount := removed(best, unit):
        digits = 0 if amount >= 100 else 1 if amount >= 1 else 2
        fewer = f"{amount:,.{digits}f} fewer {unit} in high stress, of {high:,.{digits}f}"
        return f"{first}, and is associated with {fewer}."
    if best.high_hours_removed:
        return f"{first}, and is associated with {best.high_hours_removed:,.2f} fewer hours in high stress."
    cause = "No measure removes any high stress" if high else "There is no high stress to remove"
    cause = f"{first} by" if best.cost else f"{cause}. {first} by"
    return f"{cause} its difference in mean gsr_z, {best.delta:+.3f}."


def why_unscored(unanswered: Sequence[str], restoration: Sequence[float]) -> str:
    reason = " ".join(map(without_label, unanswered)) or "It changes nothing that the stress model reads."
    if any(restoration):
        reason += f" Restoration differs by {sum(restoration) / len(restoration):+.1f} points."
    return reason


def without_label(line: str) -> str:
    """A measure's notes need no "Change 1 (noise): " before them."""
    sentence = re.sub(r"^Change \d+ \(\w+\): ", "", line)
    return sentence[:1].upper() + sentence[1:]


def basis_notes(
    request: AdviceRequest,
    setting: Setting,
    zones: Sequence[Zone],
    baseline: Mapping[int, Outcome],
    *,
    is_typical: bool,
) -> Iterator[str]:
    if is_typical:
        cause = "" if request.typical_day else "Nothing was recorded here in this period. "
        yield cause + ALL_ASSUMED
    if blank := len(zones) - len(baseline):
        yield f"{blank:,} of {len(zones):,} zones have no recording, and are left out."
    uncounted = sum(own["high_person_hours"] is None for own in baseline.values())
    if 0 < uncounted < len(baseline):
        yield f"{uncounted:,} zones do not count people, so their hours only break ties."
    if request.zone is None:
        yield f"Each measure is tried in the worst zones that it suits, up to {request.worst} of them."
    if setting.model.camera:
        yield NO_CAMERAS
    yield "Each measure is tried by itself, at an assumed size, so their effects do not add up."
