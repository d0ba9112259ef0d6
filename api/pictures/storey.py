"""A storey's plan as a PNG, coloured by zone or by cell, with walls, names and a legend."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch, Rectangle
from numpy.typing import NDArray
from rich.cells import cell_len
from scipy.ndimage import distance_transform_edt

from api.operations.layers import CellGrid
from api.pictures.drawing import (
    FAINT_INK,
    INK,
    MARGIN_IN,
    WIDTH_IN,
    add_bare_axes,
    as_png,
    draw_headings,
    draw_scale_bar,
    new_figure,
    outline,
)
from inference.scale import NO_DATA_COLOUR
from twin.building import Building, Storey, Zone

Bounds = tuple[float, float, float, float]

HEAD_IN, FOOT_IN = 1.0, 1.35
_LABEL_PT = 8
_NOT_COVERED = to_rgb("#d9d4c7")
_NO_DATA: dict[str, Any] = {"facecolor": "#f3f4f6", "hatch": "////", "hatchcolor": NO_DATA_COLOUR}


@dataclass(frozen=True)
class Legend:
    colours: Sequence[str]
    ticks: Sequence[float]
    """The first and the last are the scale's ends."""
    captions: Mapping[float, str]
    number_format: str
    missing: str


@dataclass(frozen=True)
class Sheet:
    title: str
    subtitle: str
    footnote: str
    legend: Legend
    zone_values: Mapping[int, float | None]
    cells: CellGrid | None = None
    cell_values: Sequence[float | None] = field(default=())
    extrapolated: Collection[int] = ()
    """Zones whose value is given in brackets, and not coloured."""


def draw_storey(building: Building, storey: Storey, sheet: Sheet) -> bytes:
    zones = zones_to_draw(building, storey, sheet)
    left, bottom, right, top = bounds = bounds_of(zones)
    room_in = WIDTH_IN - 2 * MARGIN_IN
    inches_per_m = min(room_in / (right - left), 9 / (top - bottom))
    plan_in = max((top - bottom) * inches_per_m, 1)

    with new_figure(HEAD_IN + plan_in + FOOT_IN) as figure:
        axes = add_bare_axes(figure, MARGIN_IN, FOOT_IN, room_in, plan_in)
        draw_plan(axes, building, storey, sheet, bounds, inches_per_m)
        if zones:
            draw_scale_bar(figure, inches_per_m)
        else:
            axes.text(2, 0.5, "No zone on this storey has a shape.", ha="center", color=FAINT_INK)
        draw_headings(figure, sheet.title, sheet.subtitle, sheet.footnote)
        draw_legend(figure, sheet.legend)
        return as_png(figure)


def zones_to_draw(building: Building, storey: Storey, sheet: Sheet) -> list[Zone]:
    # What is no floor would hide the rooms, unless it has a value to show or is all that there is.
    shaped = [zone for zone in building.zones_on(storey) if zone.footprint]
    return [
        zone for zone in shaped if not zone.not_floor or sheet.zone_values.get(zone.id) is not None
    ] or shaped


def bounds_of(zones: Sequence[Zone]) -> Bounds:
    if not zones:
        return 0, 0, 4, 1
    left, bottom, right, top = shapely.total_bounds([zone.footprint for zone in zones])
    return left - 0.6, bottom - 0.6, right + 0.6, top + 0.6


def draw_plan(
    axes: Axes, building: Building, storey: Storey, sheet: Sheet, bounds: Bounds, inches_per_m: float
) -> None:
    palette = LinearSegmentedColormap.from_list(
        "scale", list(sheet.legend.colours), N=len(sheet.legend.colours)
    )
    scale = Normalize(sheet.legend.ticks[0], sheet.legend.ticks[-1], clip=True)
    raster = _Raster(sheet.cells, sheet.cell_values) if sheet.cells and sheet.cells.column else None
    for zone in sorted(zones_to_draw(building, storey, sheet), key=lambda zone: -(zone.area_m2 or 0)):
        assert zone.footprint
        value = sheet.zone_values.get(zone.id)
        colour: Any = None if value is None else palette(scale(value))
        text = None if value is None else format(value, sheet.legend.number_format)
        if zone.id in sheet.extrapolated:
            colour, text = _NOT_COVERED, f"({text})"
        path = outline(zone.footprint)
        axes.add_artist(
            PathPatch(path, linewidth=0, **(_NO_DATA if colour is None else {"facecolor": colour}))
        )
        if raster and (image := raster.of_zone(zone.id)):
            shown = axes.imshow(
                palette(scale(np.ma.masked_invalid(image[0]))),
                extent=image[1],
                origin="lower",
                interpolation="nearest",
                zorder=1.1,
            )
            shown.set_clip_path(path, axes.transData)
        axes.add_artist(PathPatch(path, fill=False, edgecolor=FAINT_INK, linewidth=0.4, zorder=1.2))
        _label(axes, zone, text, colour, inches_per_m * 72)
    draw_fabric(axes, building, storey)
    axes.set(xlim=bounds[::2], ylim=bounds[1::2], aspect="equal")


class _Raster:
    def __init__(self, cells: CellGrid, values: Sequence[float | None]) -> None:
        self._grid_m = cells.grid_m
        self._column, self._row, self._zone_id = (
            np.array(cells.column),
            np.array(cells.row),
            np.array(cells.zone_id),
        )
        self._values = np.array(values, dtype=float)

    def of_zone(self, zone_id: int) -> tuple[NDArray[np.float64], tuple[float, float, float, float]] | None:
        """A zone's cells, spread to its walls, and their extent."""
        ours = self._zone_id == zone_id
        if not ours.any():
            return None
        column, row = self._column[ours], self._row[ours]
        west, south = column.min() - 1, row.min() - 1
        empty = np.ones((row.max() + 2 - south, column.max() + 2 - west), dtype=bool)
        image = np.full(empty.shape, np.nan)
        image[row - south, column - west], empty[row - south, column - west] = self._values[ours], False
        nearest: Any = distance_transform_edt(empty, return_distances=False, return_indices=True)
        ends = np.array([west, west + empty.shape[1], south, south + empty.shape[0]]) - 0.5
        return image[tuple(nearest)], tuple(ends * self._grid_m)


def draw_fabric(axes: Axes, building: Building, storey: Storey) -> None:
    for flight in building.flights_at(storey):
        axes.add_artist(
            PathPatch(
                outline(flight.footprint),
                facecolor="#ffffffb0",
                edgecolor=FAINT_INK,
                linewidth=0.5,
                zorder=1.3,
            )
        )
    for shape, colour in (
        (storey.plan.barriers, "#9aa3ad"),
        (storey.plan.glass, "#7fc4dd"),
        (storey.plan.solid, "#2c333b"),
    ):
        if not shape.is_empty:
            axes.add_artist(
                PathPatch(outline(shape), facecolor=colour, edgecolor=colour, linewidth=0.3, zorder=1.4)
            )


def _label(axes: Axes, zone: Zone, value: str | None, ground: Any, points_per_m: float) -> None:
    assert zone.label_spot and zone.footprint
    x, y, _ = zone.label_spot
    number = [] if value is None else [value]
    for lines in filter(
        None, [[zone.label, *number], [" · ".join([zone.label, *number])], [zone.name, *number], number]
    ):
        half_width = max(map(cell_len, lines)) * 0.31 * _LABEL_PT / points_per_m
        half_height = len(lines) * 0.55 * _LABEL_PT / points_per_m
        if zone.footprint.contains(
            shapely.box(x - half_width, y - half_height, x + half_width, y + half_height)
        ):
            colour = (
                FAINT_INK
                if ground is None
                else "white"
                if np.dot(ground[:3], [0.3, 0.59, 0.11]) < 0.5
                else INK
            )
            axes.text(x, y, "\n".join(lines), ha="center", va="center", size=_LABEL_PT, color=colour)
            return


def draw_legend(figure: Figure, legend: Legend, *, left_in: float = MARGIN_IN, width_in: float = 6.5) -> None:
    axes = add_bare_axes(figure, left_in, 0.68, width_in, 0.18)
    axes.imshow([[to_rgb(colour) for colour in legend.colours]], extent=(0, 1, 0, 1), aspect="auto")
    axes.set(xlim=(0, 1.25), ylim=(0, 1))
    place = Normalize(legend.ticks[0], legend.ticks[-1])
    for value, caption in legend.captions.items():
        axes.text(float(place(value)), 1.3, caption, ha="center", size=9)
    for tick in legend.ticks:
        axes.plot([place(tick)] * 2, [-0.2, 1], color=INK, linewidth=0.6, clip_on=False)
        axes.text(float(place(tick)), -0.35, f"{tick:g}", ha="center", va="top", size=8, color=FAINT_INK)
    axes.add_artist(Rectangle((1.08, 0), 0.12, 1, clip_on=False, edgecolor=INK, linewidth=0.7, **_NO_DATA))
    axes.text(1.14, 1.3, legend.missing, ha="center", size=9)
