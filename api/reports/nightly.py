"""A report on a day or a period, as one HTML file."""

from collections.abc import Sequence

from api.operations.estimates import EVIDENCE
from api.operations.reports import phrases
from api.operations.reports.results import Report
from api.reports.nightly_plans import StoreyPlans
from api.reports.page import render_page
from inference import scale
from inference.reporting import comfort, guidelines, usual

_MOST_TICKS = 7


def render_report(report: Report, plans: Sequence[StoreyPlans]) -> str:
    return render_page(
        "nightly/report.html",
        title=f"{report.building}: {report.period}",
        simulated=report.simulated,
        report=report,
        plans=plans,
        ticks=_ticks(report),
        words=phrases,
        scale=scale,
        evidence=EVIDENCE,
        comfort=comfort,
        guidelines=guidelines,
        usual=usual,
    )


def _ticks(report: Report) -> dict[int, str]:
    """Labels for some of the steps, by position."""
    moments = [step.time for step in report.steps]
    if report.step == "hour":
        every, style = (3, "%H:%M") if phrases.is_one_day(report) else (12, "%a %H:%M")
        every = 1 if len(moments) <= 8 else every
        return {at: f"{moment:{style}}" for at, moment in enumerate(moments) if moment.hour % every == 0}
    every = -(-len(moments) // _MOST_TICKS)
    style = "%b" if report.step == "day" else "%b %y"
    # A label runs to the right of its step, so the last needs room.
    return {
        at: f"{moments[at].day} {moments[at]:{style}}" for at in range(0, len(moments) - every + 1, every)
    }
