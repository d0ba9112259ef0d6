"""A spatial metric, cell by cell, as a PNG."""

from collections.abc import Sequence

import numpy as np
import shapely
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch, PathPatch, Polygon
from numpy.typing import NDArray

from api.operations.space import Sheet
from api.pictures.drawing import (
    FAINT_INK,
    INK,
    MARGIN_IN,
    WIDTH_IN,
    add_bare_axes,
    as_png,
    draw_scale_bar,
    new_figure,
    outline,
    write_line,
)
from twin.errors import TooLarge
from twin.space.results import CELL_METRICS

MOST_STOREYS = 12

_HEAD_IN, _FOOT_IN, _CAPTION_IN = 0.7, 1.2, 0.5
_UNDEFINED = "#d0d4da"
_COLOURS = colormaps["viridis"].with_extremes(bad=_UNDEFINED)
_SOLID: dict = {"facecolor": INK, "edgecolor": INK, "linewidth": 0.3}
_GLASS: dict = {"facecolor": "#7cc8f2", "edgecolor": "#7cc8f2", "linewidth": 0.9}
_VIEW: dict = {"facecolor": "#ffffff66", "edgecolor": "#e5322d", "linewidth": 1.0}


def draw_space(title: str, sheets: Sequence[Sheet], metric: str) -> bytes:
    """Storeys lie one above the other, and share their scale and colours."""
    if len(sheets) > MOST_STOREYS:
        raise TooLarge(f"A picture holds up to {MOST_STOREYS} storeys; choose one with --storey.")
    boxes = np.array([_bounds(sheet) for sheet in sheets])
    sizes = boxes[:, 2:] - boxes[:, :2]
    room_in = WIDTH_IN - 2 * MARGIN_IN
    inches_per_m = min(room_in / sizes[:, 0].max(), (9 if len(sheets) == 1 else 6) / sizes[:, 1].max())
    height_in = _HEAD_IN + (sizes[:, 1] * inches_per_m + _CAPTION_IN).sum() + _FOOT_IN
    values = np.concatenate([sheet.cells.values[metric] for sheet in sheets])
    scale = _scale(values[~np.isnan(values)])

    with new_figure(height_in) as figure:
        write_line(figure, height_in - 0.45, f"{title} · {CELL_METRICS[metric]}", size=15, weight="bold")
        bottom_in = _FOOT_IN
        for sheet, box, (_, depth_m) in zip(sheets, boxes, sizes, strict=True):
            axes = add_bare_axes(figure, MARGIN_IN, bottom_in, room_in, depth_m * inches_per_m)
            _draw_sheet(axes, sheet, metric, scale)
            axes.set(xlim=box[::2], ylim=box[1::2], aspect="equal")
            bottom_in += depth_m * inches_per_m + _CAPTION_IN
            write_line(figure, bottom_in - 0.38, _caption(sheet), size=10.5, color=FAINT_INK)
        _legend(figure, sheets, values, scale)
        draw_scale_bar(figure, inches_per_m)
        return as_png(figure)


def _bounds(sheet: Sheet) -> NDArray[np.float64]:
    if sheet.storey:
        plan = sheet.storey.plan
        box = shapely.total_bounds([*(room.footprint for room in sheet.rooms), plan.solid, plan.glass])
    else:
        ends = np.reshape(np.asarray(sheet.walls), (-1, 2))
        box = np.concatenate([ends.min(axis=0), ends.max(axis=0)])
    return box + 0.005 * (box[2:] - box[:2]).max() * np.array([-1, -1, 1, 1])


def _scale(known: NDArray) -> Normalize:
    """A few extreme cells must not flatten the colours of all the others."""
    low, high = np.percentile(known, (0.5, 99.5)) if len(known) else (0, 1)
    spare = 0.5 if np.isclose(low, high) else 0
    return Normalize(max(0, low - spare), high + spare)


def _draw_sheet(axes: Axes, sheet: Sheet, metric: str, scale: Normalize) -> None:
    cells = sheet.cells
    corners = cells.grid_m / 2 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    colours = _COLOURS(scale(np.ma.masked_invalid(cells.values[metric])))
    squares = cells.centres[:, None] + corners
    axes.add_collection(PolyCollection(squares, facecolors=colours, linewidths=0, antialiased=False))
    if sheet.walls is not None:
        axes.add_collection(LineCollection(list(sheet.walls.reshape(-1, 2, 2)), colors=INK, linewidths=1))
    if sheet.storey:
        for room in sheet.rooms:
            assert room.footprint
            axes.add_artist(
                PathPatch(outline(room.footprint), fill=False, edgecolor=FAINT_INK, linewidth=0.3)
            )
        for shape, style in ((sheet.storey.plan.glass, _GLASS), (sheet.storey.plan.solid, _SOLID)):
            if not shape.is_empty:
                axes.add_artist(PathPatch(outline(shape), zorder=2, **style))
    if sheet.seat:
        axes.add_artist(Polygon(sheet.seat.outline, zorder=3, **_VIEW))
        axes.plot(*sheet.seat.at, "o", color=_VIEW["edgecolor"], markeredgecolor="white", zorder=4)


def _caption(sheet: Sheet) -> str:
    counted = f"{len(sheet.cells):,} cells on a {sheet.cells.grid_m:g} m grid"
    return ". ".join([f"{sheet.storey.name} · {counted}" if sheet.storey else counted, *sheet.notes])


def _legend(figure: Figure, sheets: Sequence[Sheet], values: NDArray, scale: Normalize) -> None:
    if not np.isnan(values).all():
        axes = add_bare_axes(figure, MARGIN_IN, 0.68, 4.5, 0.18)
        axes.set_axis_on()
        figure.colorbar(ScalarMappable(scale, _COLOURS), cax=axes, orientation="horizontal", extend="both")
        axes.tick_params(labelsize=8.5, colors=FAINT_INK)
    keys = [Patch(label="wall", **_SOLID)]
    if any(sheet.storey and not sheet.storey.plan.glass.is_empty for sheet in sheets):
        keys.append(Patch(label="glass", **_GLASS))
    if np.isnan(values).any():
        keys.append(Patch(label="undefined", facecolor=_UNDEFINED))
    if any(sheet.seat for sheet in sheets):
        keys.append(Patch(label="seat's view", **_VIEW))
    figure.legend(
        handles=keys,
        loc="center left",
        bbox_to_anchor=(5.1, 0.77),
        bbox_transform=figure.dpi_scale_trans,
        ncols=len(keys),
        frameon=False,
        fontsize=9,
        columnspacing=1,
        handlelength=1.4,
    )
