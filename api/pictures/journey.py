"""A journey's routes as a PNG: on the plan of each storey, and over time."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch

from api.operations.whatif.journeys import clock
from api.operations.whatif.journeys_results import Journeys, WalkedRoute
from api.pictures.drawing import (
    FAINT_INK,
    INK,
    LINE_IN,
    MARGIN_IN,
    WIDTH_IN,
    add_bare_axes,
    as_png,
    draw_headings,
    new_figure,
    outline,
    write_line,
)
from api.pictures.storey import draw_fabric
from api.wording import describe_model
from twin.building import Building, Storey

# Widest first, so that routes which share a stretch all show.
_LINES: dict[str, dict[str, Any]] = {
    "shortest": {"color": "#d9742b", "linewidth": 4.6},
    "calmest": {"color": "#1f5fa8", "linewidth": 2.6},
    "step-free": {"color": "#22a884", "linewidth": 1.4},
}
_ROOM_IN = WIDTH_IN - 2 * MARGIN_IN
_HEAD_IN, _TITLE_IN, _CHART_IN, _GAP_IN = 1.1, 0.4, 2.9, 0.3
_TALLEST_PLAN_IN = 4.2
_AROUND_M = 8
_MOST_LISTED = 24


def draw_journeys(result: Journeys, building: Building) -> bytes:
    routes = [route for route in result.routes if not route.same_as]
    names = dict.fromkeys(stretch.storey for route in routes for stretch in route.path)
    storeys = [building.find_storey(name) for name in names or [result.origin.storey]]
    points = np.vstack(
        [(result.origin.x, result.origin.y), *(each.points for route in routes for each in route.path)]
    )
    built = shapely.total_bounds([room.footprint for storey in storeys for room in building.rooms_on(storey)])
    low = np.maximum(points.min(axis=0) - _AROUND_M, np.minimum(built[:2], points.min(axis=0)) - 1)
    high = np.minimum(points.max(axis=0) + _AROUND_M, np.maximum(built[2:], points.max(axis=0)) + 1)
    wide_m, tall_m = high - low
    across = (
        1 if len(storeys) == 1 or wide_m > 2.5 * tall_m else 3 if len(storeys) > 2 and wide_m < tall_m else 2
    )
    width_in = (_ROOM_IN - (across - 1) * _GAP_IN) / across
    plan_in = min(width_in * tall_m / wide_m, _TALLEST_PLAN_IN)
    spare_m = np.array([(tall_m * width_in / plan_in - wide_m) / 2, 0])
    foot = _footnotes(result, routes)
    foot_in = len(foot) * LINE_IN + 0.2
    height_in = _HEAD_IN + -(-len(storeys) // across) * (plan_in + _TITLE_IN) + _CHART_IN + 1.1 + foot_in

    with new_figure(height_in) as figure:
        for number, storey in enumerate(storeys):
            row, column = divmod(number, across)
            bottom_in = height_in - _HEAD_IN - (row + 1) * (plan_in + _TITLE_IN)
            axes = add_bare_axes(
                figure, MARGIN_IN + column * (width_in + _GAP_IN), bottom_in, width_in, plan_in
            )
            view = shapely.box(*(low - spare_m), *(high + spare_m))
            _draw_plan(axes, building, storey, view, routes)
            _draw_routes(axes, storey, result, routes)
        _draw_charts(figure, result, routes, bottom_in=foot_in + 0.55)
        when = f"{result.at:%a %Y-%m-%d %H:%M} ({result.at.tzinfo}), {result.basis}"
        title = f"{result.origin.zone.name} to {result.destination.zone.name}"
        draw_headings(
            figure, title, f"{result.building} · {when}{' · SIMULATED DATA' * result.simulated}", *foot
        )
        write_line(figure, height_in - 0.98, result.summary, size=8.5)
        return as_png(figure)


def _draw_plan(
    axes: Axes, building: Building, storey: Storey, view: shapely.Polygon, routes: Sequence[WalkedRoute]
) -> None:
    visited = {stretch.zone.id for route in routes for stretch in route.path}
    for zone in building.rooms_on(storey):
        assert zone.footprint and zone.label_spot
        if not zone.footprint.intersects(view):
            continue
        ground = "#eeeadb" if zone.id in visited else "#f5f6f7"
        axes.add_artist(
            PathPatch(outline(zone.footprint), facecolor=ground, edgecolor="#b9bfc6", linewidth=0.4)
        )
        if zone.id in visited and shapely.contains_xy(view, *zone.label_spot[:2]):
            axes.annotate(
                zone.name,
                zone.label_spot[:2],
                (0, 8),
                textcoords="offset points",
                ha="center",
                size=7,
                color=FAINT_INK,
                zorder=2.5,
            )
    draw_fabric(axes, building, storey)
    left, bottom, right, top = view.bounds
    axes.set(xlim=(left, right), ylim=(bottom, top))
    axes.set_title(storey.name, loc="left", size=10, weight="bold", pad=4)
    axes.set_title(f"{right - left:.0f} m across", loc="right", size=8, color=FAINT_INK, pad=4)


def _draw_routes(axes: Axes, storey: Storey, result: Journeys, routes: Sequence[WalkedRoute]) -> None:
    for route in routes:
        line = _LINES[route.route]
        for stretch in (each for each in route.path if each.storey == storey.name):
            x, y = np.transpose(stretch.points)
            if stretch.mode == "lift":
                axes.plot(x[:1], y[:1], "s", markersize=7, color=line["color"], zorder=3)
            elif stretch.mode == "walk":
                axes.plot(x, y, solid_capstyle="round", **line)
            else:
                axes.plot(x, y, dashes=(1, 0.6), **line)
    for number, route, each in _numbered(routes):
        if each.storey == storey.name:
            _mark(axes, each.x, each.y, str(number), _LINES[route.route]["color"])
    for letter, end in (("A", result.origin), ("B", result.destination)):
        if end.storey == storey.name:
            box = {"boxstyle": "square,pad=0.25", "facecolor": INK, "linewidth": 0}
            axes.text(
                end.x, end.y, letter, ha="center", va="center", size=8, color="white", bbox=box, zorder=5
            )


def _numbered(routes: Sequence[WalkedRoute]) -> list[tuple[int, WalkedRoute, Any]]:
    """Routes that pass between the same two zones share that transition's number."""
    numbers: dict[tuple[int, int], int] = {}
    return [
        (numbers.setdefault((each.left.id, each.zone.id), len(numbers) + 1), route, each)
        for route in routes
        for each in route.transitions
    ]


def _mark(axes: Axes, x: float, y: float, text: str, colour: str) -> None:
    box = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": colour, "linewidth": 1.2}
    axes.text(x, y, text, ha="center", va="center", size=7, bbox=box, zorder=4)


def _draw_charts(
    figure: Figure, result: Journeys, routes: Sequence[WalkedRoute], *, bottom_in: float
) -> None:
    value = add_bare_axes(figure, MARGIN_IN + 0.4, bottom_in, 6.9, _CHART_IN)
    load = add_bare_axes(figure, MARGIN_IN + 7.9, bottom_in, 3.3, _CHART_IN)
    for route in routes:
        seconds, colour = route.seconds, _LINES[route.route]["color"]
        also = [other.route for other in result.routes if other.same_as == route.route]
        name = f"{' and '.join([route.route, *also])}: {clock(route.duration_s)}, {route.length_m:.0f} m"
        value.fill_between(
            range(len(seconds.low)), seconds.low, seconds.high, color=colour, alpha=0.1, linewidth=0
        )
        value.plot(seconds.gsr_z, color=colour, linewidth=1.6, label=name)
        load.plot(seconds.load, color=colour, linewidth=1.6)
    for number, route, each in _numbered(routes):
        second = int(each.second)
        _mark(value, second, route.seconds.gsr_z[second], str(number), _LINES[route.route]["color"])
    value.axhline(0, color=FAINT_INK, linewidth=0.5)
    value.legend(fontsize=8, frameon=False)
    for axes, title in ((value, "Predicted gsr_z, with its interval"), (load, "Load so far, SD·min")):
        axes.set_axis_on()
        axes.margins(x=0)
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=8)
        axes.set_xlabel("seconds", size=8)
        axes.set_title(title, loc="left", size=10, weight="bold")


def _footnotes(result: Journeys, routes: Sequence[WalkedRoute]) -> list[str]:
    transitions = {number: each for number, _, each in _numbered(routes)}
    listed = [
        f"{number}  {each.left.name} → {each.zone.name}: "
        f"{', '.join(change.kind for change in each.changes)} (+{each.spike:.2f})"
        for number, each in transitions.items()
    ]
    if len(listed) > _MOST_LISTED:
        listed[_MOST_LISTED:] = [f"… and {len(listed) - _MOST_LISTED} more."]
    assumed = ", ".join(dict.fromkeys(name for route in routes for name in route.assumed)) or "none"
    notes = [
        "Dashes are stairs, ramps and escalators, and a square is a lift.",
        *result.unavailable.values(),
        *result.notes,
        f"Assumed inputs: {assumed}. {describe_model(result.model, result.evidence)}",
    ]
    return [*listed, "", *textwrap.wrap(" ".join(notes), 175)]
