"""A comparison of two designs, as a page that stands alone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from api.operations.estimates import EVIDENCE
from api.operations.whatif.designs_results import ComparedZone, Comparison, StoreyPlan, StoreyPlans
from api.operations.whatif.designs_wording import NOTICED, largest_first
from api.pictures.difference import (
    BETTER_TO_WORSE,
    Panel,
    difference_legend,
    draw_panels,
    find_reach,
    stress_difference_sheet,
    stress_sheet,
)
from api.pictures.heatmap import LEGEND as STRESS_LEGEND
from api.pictures.storey import Legend, Sheet
from api.reports.page import embedded, render_page
from twin.channels import CHANNELS

_RESTORATION = Legend(
    BETTER_TO_WORSE[::-1], (0, 25, 50, 75, 100), {50: "restoration"}, number_format=".0f", missing="no value"
)


def render_comparison(comparison: Comparison) -> str:
    """Of a comparison as it was made: its plans do not outlast a trip through JSON."""
    differing = largest_first(comparison.zones)
    assumed: dict[str, dict[str, object]] = {}
    for figure in comparison.assumptions:
        assumed.setdefault(figure.type, {})[figure.name] = figure
    return render_page(
        "designs.html",
        title=f"{comparison.a.file} and {comparison.b.file}",
        simulated=comparison.simulated,
        comparison=comparison,
        differing=differing,
        noticed=" or ".join(f"{points} points of {what}" for what, points in NOTICED.items()),
        storeys=[(_name(plans), list(_draw(comparison, plans))) for plans in comparison.plans],
        assumed=assumed,
        headings={f"peak_{name}": f"{own.label}, {own.unit}" for name, own in CHANNELS.items()}
        | {"peak_people": "People"},
        evidence=EVIDENCE,
    )


def _name(plans: StoreyPlans) -> str:
    names = " / ".join(dict.fromkeys(plan.storey.name for plan in plans if plan))
    return names if all(plans) else f"{names} (only in {'A' if plans[0] else 'B'})"


def _draw(comparison: Comparison, plans: StoreyPlans) -> Iterator[tuple[str, str]]:
    for subject, sheets, model in (
        ("Mean stress on a typical day", _stress_sheets(comparison, plans), comparison.model),
        ("Restoration", _restoration_sheets(comparison), comparison.restoration_model),
    ):
        on: Sequence[StoreyPlan | None] = (*plans, plans[1] if plans[0] else None)
        picture = draw_panels(
            [
                Panel(plan.building, plan.storey, sheet, plan.paths if sheet.legend is STRESS_LEGEND else ())
                for plan, sheet in zip(on, sheets, strict=True)
                if plan
            ],
            title=f"{subject} · {_name(plans)}",
            subtitle="Predicted from assumed conditions"
            + (" · SIMULATED BUILDING" if comparison.simulated else ""),
            footnote=f"An association, not a cause. Model {model}."
            + (" In brackets: the model does not cover such a zone." if sheets[0].extrapolated else ""),
        )
        yield subject, embedded(picture)


def _each(comparison: Comparison, value: Callable[[ComparedZone], float | None]) -> dict[int, float | None]:
    return {zone.id: value(zone) for zone in comparison.zones}


def _stress_sheets(comparison: Comparison, plans: StoreyPlans) -> list[Sheet]:
    old, new = (plan.cells if plan else None for plan in plans)
    a = _each(comparison, lambda zone: zone.a.stress if zone.a else None)
    b = _each(comparison, lambda zone: zone.b.stress if zone.b else None)
    deltas = _each(comparison, lambda zone: zone.stress.delta if zone.stress else None)
    return [
        stress_sheet(f"A: {comparison.a.file}", a, old, "baseline"),
        stress_sheet(f"B: {comparison.b.file}", b, new, "scenario"),
        stress_difference_sheet("B less A", deltas, new, find_reach(list(deltas.values()))),
    ]


def _restoration_sheets(comparison: Comparison) -> list[Sheet]:
    a = _each(comparison, lambda zone: zone.a.restoration if zone.a else None)
    b = _each(comparison, lambda zone: zone.b.restoration if zone.b else None)
    deltas = _each(comparison, lambda zone: zone.restoration.delta if zone.restoration else None)
    unlike_a = {zone.id for zone in comparison.zones if zone.a and zone.a.extrapolated}
    unlike_b = {zone.id for zone in comparison.zones if zone.b and zone.b.extrapolated}
    unlike = {zone.id for zone in comparison.zones if zone.restoration and zone.restoration.extrapolated}
    reach = find_reach([delta for zone_id, delta in deltas.items() if zone_id not in unlike])
    legend = difference_legend(reach, BETTER_TO_WORSE[::-1], "less restorative", "more restorative")
    first = Sheet(f"A: {comparison.a.file}", "", "", _RESTORATION, a, extrapolated=unlike_a)
    return [
        first,
        replace(first, title=f"B: {comparison.b.file}", zone_values=b, extrapolated=unlike_b),
        replace(first, title="B less A", legend=legend, zone_values=deltas, extrapolated=unlike),
    ]
