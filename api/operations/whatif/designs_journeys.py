"""The journeys of a comparison of designs."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from api.operations.whatif.designs_results import ComparedJourney, CompareOptions, Walk
from api.operations.whatif.results import rounded
from inference.designs.day import WEEKDAY
from inference.designs.journeys import compare_journeys
from inference.journeys.journey import Journey, walk_journey
from inference.scale import compute_stress
from inference.scenarios.entries import naming
from inference.scenarios.setting import Setting
from twin.analysis.whole import Analysed
from twin.building import Building, Zone
from twin.errors import BadInput, Conflict
from twin.times import HOUR, MINUTE


def find_ends(either: Building, options: CompareOptions) -> Iterator[tuple[Zone, Zone]]:
    for number, ends in enumerate(options.journeys or (), 1):
        with naming(f"Journey {number}"):
            found = either.find_zone(ends.origin), either.find_zone(ends.destination)
            if found[0] is found[1]:
                raise BadInput("It ends where it starts; name two zones.")
        yield found


def walk_both(
    ends: tuple[Zone, Zone],
    settings: Sequence[Setting],
    analysed: Sequence[Analysed],
    options: CompareOptions,
) -> tuple[ComparedJourney, list[Journey | None]]:
    at = WEEKDAY.start + options.at.hour * HOUR + options.at.minute * MINUTE
    walked: list[Journey | None] = []
    notes = []
    for letter, setting, design in zip("AB", settings, analysed, strict=True):
        known = setting.building.zones_by_id
        walked.append(None)
        if absent := [end.label for end in ends if end.id not in known]:
            notes.append(f"{letter} has no {absent[0]}.")
            continue
        try:
            walked[-1] = walk_journey(
                setting, design.cells, known[ends[0].id], known[ends[1].id], at=at, route=options.route
            )
        except (BadInput, Conflict) as error:
            # The cure that follows is for a stored building.
            notes.append(f"{letter}: {str(error).rsplit(';', 1)[0].rstrip('.')}.")
    a, b = walked
    fields: dict[str, object] = {
        "from": ends[0].label,
        "to": ends[1].label,
        "a": a and _walk(a),
        "b": b and _walk(b),
        "notes": notes,
    }
    if a and b:
        delta, margin = compare_journeys(a, b)
        interval = {"delta": delta, "delta_low": delta - margin, "delta_high": delta + margin}
        fields |= {name: rounded(value) for name, value in interval.items()}
    return ComparedJourney.model_validate(fields), walked


def _walk(journey: Journey) -> Walk:
    return Walk(
        length_m=round(journey.length_m, 1),
        duration_s=round(journey.duration_s),
        gsr_z=round(journey.mean_gsr_z, 4),
        stress=round(float(compute_stress(journey.mean_gsr_z)), 2),
        load=round(journey.load, 3),
        transitions=len(journey.transitions),
        zones=[label for label, _ in groupby(leg.zone.label for leg in journey.path)],
    )
