"""Two plans of a storey and their difference, as a PNG."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from api.operations.layer_kinds import DIVERGING as BETTER_TO_WORSE
from api.operations.whatif.results import CellOutcomes, WhatIf
from api.pictures.drawing import (
    MARGIN_IN,
    WIDTH_IN,
    add_bare_axes,
    as_png,
    draw_headings,
    draw_scale_bar,
    new_figure,
)
from api.pictures.heatmap import LEGEND as STRESS_LEGEND
from api.pictures.storey import (
    FOOT_IN,
    HEAD_IN,
    Legend,
    Sheet,
    bounds_of,
    draw_legend,
    draw_plan,
    zones_to_draw,
)
from api.wording import describe_model
from inference.scale import compute_stress
from twin.building import Building, Storey
from twin.shapes import Point

_PATH = "#d4147a"
_REACHES = (2, 4, 10, 20, 40, 60, 100)
_GAP_IN, _CAPTION_IN, _LEGEND_IN = 0.3, 0.35, 4.3
# Longer plans than this are stacked, since half the width would leave them a sliver.
_LONG = 2.6


@dataclass(frozen=True, eq=False)
class Panel:
    building: Building
    storey: Storey
    sheet: Sheet
    """Its title is the panel's caption."""
    paths: Sequence[Sequence[Point]] = ()


def draw_whatif(result: WhatIf, before: Building, after: Building, storey: Storey) -> bytes:
    """Mean stress before and after, and the difference. By cell where the result has cells."""
    cells = next((found for found in result.cells or () if found.storey == storey.name), None)
    was = {zone.id: _stress(zone.baseline) for zone in result.zones}
    now = {zone.id: _stress(zone.scenario) for zone in result.zones}
    deltas = {zone.id: zone.stress.delta if zone.stress else None for zone in result.zones}
    old, new = before.find_storey(storey.name), after.find_storey(storey.name)
    reach = find_reach([deltas.get(zone.id) for zone in after.zones_on(new)])
    period = f"{result.start:%Y-%m-%d %H:%M} to {result.end:%Y-%m-%d %H:%M}"
    return draw_panels(
        [
            Panel(before, old, stress_sheet("As things are", was, cells, "baseline")),
            Panel(after, new, stress_sheet(result.name or "With the changes", now, cells, "scenario")),
            Panel(after, new, stress_difference_sheet("Difference", deltas, cells, reach)),
        ],
        title=f"{result.building} · {storey.name}",
        subtitle=f"Predicted mean stress, {result.basis}, {period}"
        + (" · SIMULATED DATA" if result.simulated else ""),
        footnote=f"An association, not a cause. {describe_model(result.model, result.evidence)}",
    )


def stress_sheet(
    caption: str, stress: Mapping[int, float | None], cells: CellOutcomes | None, side: str
) -> Sheet:
    return Sheet(caption, "", "", STRESS_LEGEND, stress, cells, _cell_stress(cells, side).tolist())


def stress_difference_sheet(
    caption: str, deltas: Mapping[int, float | None], cells: CellOutcomes | None, reach: float
) -> Sheet:
    by_cell = _cell_stress(cells, "scenario") - _cell_stress(cells, "baseline")
    legend = difference_legend(reach, BETTER_TO_WORSE, "less stress", "more stress")
    return Sheet(caption, "", "", legend, deltas, cells, by_cell.tolist())


def difference_legend(reach: float, colours: Sequence[str], less: str, more: str) -> Legend:
    ticks = np.linspace(-reach, reach, 5).tolist()
    return Legend(colours, ticks, {ticks[1]: less, ticks[3]: more}, number_format="+z.1f", missing="unknown")


def find_reach(deltas: Sequence[float | None]) -> float:
    """A round end for the scale of these differences, in points."""
    largest = max((abs(delta) for delta in deltas if delta), default=0)
    return next(reach for reach in _REACHES if reach >= largest)


def _stress(gsr_z: float | None) -> float | None:
    return None if gsr_z is None else float(compute_stress(gsr_z))


def _cell_stress(cells: CellOutcomes | None, side: str) -> np.ndarray:
    return compute_stress(getattr(cells, side) if cells else [])


def draw_panels(panels: Sequence[Panel], *, title: str, subtitle: str, footnote: str) -> bytes:
    """One plan, or two and then their difference, all to one scale."""
    bounds = [bounds_of(zones_to_draw(panel.building, panel.storey, panel.sheet)) for panel in panels]
    # Plans share a frame, unless a design was drawn about another origin.
    joint = (*np.min(bounds, axis=0)[:2], *np.max(bounds, axis=0)[2:])
    sizes = np.array([(right - left, top - bottom) for left, bottom, right, top in (*bounds, joint)])
    if (sizes[-1] < 1.5 * sizes[:-1].max(axis=0)).all():
        bounds = [joint] * len(panels)
    width_m, depth_m = np.ptp(np.reshape(bounds, (-1, 2, 2)), axis=1).max(axis=0)

    room_in = WIDTH_IN - 2 * MARGIN_IN
    shape = width_m / depth_m
    columns = min(len(panels), 1 if shape > _LONG else 2 if shape > 1 else 3)
    rows = -(-len(panels) // columns)
    panel_in = (room_in - _GAP_IN * (columns - 1)) / columns
    inches_per_m = min(panel_in / width_m, 7 / depth_m)
    row_in = depth_m * inches_per_m + _CAPTION_IN

    with new_figure(HEAD_IN + rows * row_in + FOOT_IN) as figure:
        for at, (panel, own) in enumerate(zip(panels, bounds, strict=True)):
            row, column = divmod(at, columns)
            size_in = np.subtract(own[2:], own[:2]) * inches_per_m
            left_in = MARGIN_IN + column * (panel_in + _GAP_IN)
            if column == 0 and at == len(panels) - 1:
                left_in = (WIDTH_IN - size_in[0]) / 2 if columns > 1 else left_in
            axes = add_bare_axes(figure, left_in, FOOT_IN + (rows - 1 - row) * row_in, *size_in)
            draw_plan(axes, panel.building, panel.storey, panel.sheet, own, inches_per_m)
            for path in panel.paths:
                axes.plot(*np.transpose(path), color=_PATH, linewidth=1.1, zorder=1.5)
            axes.set_title(panel.sheet.title[:45], loc="left", size=11, weight="bold", pad=3)
        draw_headings(figure, title, subtitle, footnote)
        draw_legend(figure, panels[0].sheet.legend, width_in=_LEGEND_IN)
        if len(panels) > 2:
            draw_legend(
                figure, panels[-1].sheet.legend, left_in=2 * MARGIN_IN + _LEGEND_IN, width_in=_LEGEND_IN
            )
        draw_scale_bar(figure, inches_per_m)
        return as_png(figure)
