"""How a report writes amounts, times, inputs and lists."""

from collections.abc import Sequence
from datetime import datetime

from api.operations.reports.results import Event, Facts, Place
from api.operations.whatif.advice_results import Advice, OtherMeasure, ScoredMeasure, ZoneEffect
from api.operations.whatif.results import AssumedFigure
from twin.wording import counted

INPUT_NAMES = {
    "voc": "VOC",
    "pm25": "PM2.5",
    "co2": "CO₂",
    "geometry": "the shape of the space",
    "illuminance": "light",
    "camera": "what the camera sees",
}

_ASSUMED_NAMES = {
    "reverberation_s": "seconds of reverberation",
    "air_rate_per_h": "air changes an hour",
    "peak_people": "people at the peak",
    "trips_per_h": "trips an hour",
}


def name_input(name: str) -> str:
    return INPUT_NAMES.get(name, name)


def name_inputs(names: Sequence[str]) -> str:
    return ", ".join(map(name_input, names))


def name_assumptions(figures: Sequence[AssumedFigure]) -> str:
    """Each figure's range over all types of space."""
    ends: dict[str, list[float]] = {}
    for figure in figures:
        ends.setdefault(figure.name, []).extend((figure.lowest, figure.highest))
    ranges = (" to ".join(dict.fromkeys(map(amount, (min(own), max(own))))) for own in ends.values())
    names = (_ASSUMED_NAMES.get(name, name.replace("_", " ")) for name in ends)
    return " ".join(f"Assumed {name}: {span}." for name, span in zip(names, ranges, strict=True))


def best_first(measure: ScoredMeasure) -> list[ZoneEffect]:
    return sorted(
        measure.zones, key=lambda zone: (-(zone.high_person_hours_removed or 0), -zone.high_hours_removed)
    )


def find_unsuited(advice: Advice) -> list[OtherMeasure]:
    return [measure for measure in advice.not_tried if not measure.suits]


def percent(share: float) -> str:
    """Neither 0% nor 100% unless it is."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def amount(value: float) -> str:
    """Never rounded down to nothing."""
    if 0 < value < 0.05:
        return "under 0.1"
    return f"{value:,.0f}" if abs(value) >= 10 else f"{value:.1f}".removesuffix(".0")


def duration(hours: float) -> str:
    if hours * 60 < 59.5:
        return "under 1 min" if 0 < hours * 60 < 1 else f"{hours * 60:.0f} min"
    return f"{amount(hours)} h"


def count_zones(count: int) -> str:
    return counted(count, "zone")


def joined(names: Sequence[str], most: int = 3) -> str:
    shown = list(names) if len(names) <= most + 1 else [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def labels(places: Sequence[Place | ZoneEffect], most: int = 3) -> str:
    return joined([place.label for place in places], most)


def short_day(moment: datetime) -> str:
    return f"{moment:%a} {moment.day} {moment:%b}"


def is_one_day(facts: Facts) -> bool:
    return len({step.time.date() for step in facts.steps}) == 1 and facts.step == "hour"


def name_moment(facts: Facts, moment: datetime) -> str:
    return f"{moment:%H:%M}" if is_one_day(facts) else f"{short_day(moment)}, {moment:%H:%M}"


def name_end(facts: Facts, event: Event) -> str:
    return f"{event.end:%H:%M}" if event.end.date() == event.start.date() else name_moment(facts, event.end)


def name_usual(facts: Facts) -> str:
    return f"a usual {facts.start:%A}" if is_one_day(facts) else "usual"


def name_gain(measure: ScoredMeasure) -> str:
    if (measure.high_person_hours_removed or 0) > 0:
        return f"{amount(measure.high_person_hours_removed or 0)} fewer person-hours of high stress"
    if measure.high_hours_removed > 0:
        return f"{duration(measure.high_hours_removed)} less high stress"
    return "lower mean stress only"
