"""What a comparison of designs says in words: its gist, and what it assumed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from api.operations.whatif.designs_results import ComparedZone, CompareOptions, Design
from api.operations.whatif.results import AssumedFigure, Pair
from inference.designs.pairing import Paired
from inference.scenarios.setting import Setting
from twin.wording import listed

NOTICED = {"mean stress": 0.5, "restoration": 1.5}
"""In points. The sampling of daylight alone moves a room's restoration by up to one."""


def summarise(zones: Sequence[ComparedZone], high: Pair) -> str:
    stress = [zone.stress.delta for zone in zones if zone.stress]
    restoration = [
        zone.restoration.delta for zone in zones if zone.restoration and not zone.restoration.extrapolated
    ]
    if not stress:
        return "The two designs have no zone in common, so no zone has a difference."
    digits = 0 if max(high.baseline, high.scenario) >= 100 else 1
    sentences = [_tally(stress, "mean stress", "zones that both designs have")]
    if restoration:
        sentences.append(_tally(restoration, "restoration", "zones that its model covers"))
    sentences.append(
        f"A typical day has {high.baseline:,.{digits}f} person-hours in high stress in A, "
        f"and {high.scenario:,.{digits}f} in B."
        if high.baseline or high.scenario
        else "Neither design reaches high stress on a typical day."
    )
    return " ".join(sentences)


def _tally(deltas: Sequence[float], what: str, among: str) -> str:
    least = NOTICED[what]
    lower, higher = sum(delta <= -least for delta in deltas), sum(delta >= least for delta in deltas)
    if not lower and not higher:
        return f"{what.capitalize()} is within {least} points in all {len(deltas):,} {among}."
    return (
        f"B is associated with lower {what} in {lower or 'none'} of the {len(deltas):,} {among}, "
        f"and higher in {higher or 'none'}."
    )


def basis_notes(
    paired: Paired, zones: Sequence[ComparedZone], options: CompareOptions, a: Design, b: Design
) -> Iterator[str]:
    yield (
        "Nothing was measured. Both designs have a typical weekday's conditions for each type of space, "
        "and a zone keeps its head count, which it shares by floor area if it is split or merged."
    )
    matched = sum(zone.delta is not None for zone in zones)
    if 2 * matched < min(a.zones, b.zones):
        yield "Under half of the zones match; check that the two files are designs of one building."
    if a.peak_people != b.peak_people:
        yield (
            f"Zones that only one design has bring their own people, so the peaks add up to {a.peak_people:,.1f} "
            f"in A and {b.peak_people:,.1f} in B, and the totals are not like for like."
        )
    if paired.retyped:
        yield f"In B, {listed([zone.label for zone in paired.retyped])} took the type of space that A has."
    if not options.daylight:
        yield "Daylight was not analysed, so restoration assumes a typical value in both designs."
    elif any(zone.restoration and zone.restoration.delta for zone in zones):
        yield "Daylight is sampled at random, which alone can move a room's restoration by about a point."


def list_assumptions(a: Setting, b: Setting) -> list[AssumedFigure]:
    """Head counts, and each channel at the peak, over the zones of either design."""
    figures = defaultdict(list)
    for zone in (b.building.zones_by_id | a.building.zones_by_id).values():
        if zone.not_floor:
            continue
        assumed = (a if zone.id in a.assumed else b).assumed[zone.id]
        figures[zone.type, "peak_people"].append(assumed.peak_people)
        for channel, (_, peak) in assumed.levels.items():
            if channel in a.model.typical:
                neutral = a.neutral_temperature if channel == "temperature" else 0
                figures[zone.type, f"peak_{channel}"].append(peak + neutral)
    return [
        AssumedFigure.spanning(name, kind, found, 1)
        for (kind, name), found in sorted(figures.items(), key=lambda item: item[0][0])
    ]


def largest_first(zones: Sequence[ComparedZone]) -> list[ComparedZone]:
    """Those in which stress or restoration differs noticeably."""

    def sizes(zone: ComparedZone) -> list[float]:
        covered = None if zone.restoration and zone.restoration.extrapolated else zone.restoration
        changes = zip((zone.stress, covered), NOTICED.values(), strict=True)
        return [abs(change.delta) / least if change else 0 for change, least in changes]

    return sorted((zone for zone in zones if max(sizes(zone)) >= 1), key=sizes, reverse=True)
