"""What every picture of a plan shares."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
import numpy as np
import shapely
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.path import Path

INK = "#22272e"
FAINT_INK = "#59636e"
WIDTH_IN, MARGIN_IN, LINE_IN = 12.0, 0.4, 0.19

# Matplotlib's settings and font objects are shared by all threads.
_ONE_AT_A_TIME = threading.Lock()
_CJK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "WenQuanYi Zen Hei")


@cache
def _fonts() -> list[str]:
    installed = font_manager.get_font_names()
    return ["DejaVu Sans", *(name for name in _CJK_FONTS if name in installed)]


@contextmanager
def new_figure(height_in: float) -> Iterator[Figure]:
    """A figure in which a name with dollar signs stays a name."""
    style = {"text.parse_math": False, "text.color": INK, "font.family": _fonts(), "hatch.linewidth": 0.6}
    with _ONE_AT_A_TIME, matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield Figure(figsize=(WIDTH_IN, height_in), dpi=130, facecolor="white")


def as_png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", pil_kwargs={"compress_level": 3})
    return buffer.getvalue()


def outline(shape: shapely.Geometry) -> Path:
    """Polygons, with their holes left open."""
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(shape)))
    return Path.make_compound_path(*(Path(np.asarray(ring.coords), closed=True) for ring in rings))


def add_bare_axes(figure: Figure, *box_in: float) -> Axes:
    """At left, bottom, width and height in inches."""
    left, bottom, width, height = np.array(box_in) / np.tile(figure.get_size_inches(), 2)
    axes = figure.add_axes((left, bottom, width, height))
    axes.set_axis_off()
    return axes


def write_line(figure: Figure, bottom_in: float, text: str, **style: Any) -> None:
    """From the left margin."""
    figure.text(MARGIN_IN, bottom_in, text, transform=figure.dpi_scale_trans, **style)


def draw_headings(figure: Figure, title: str, subtitle: str, *footnotes: str) -> None:
    height_in = figure.get_figheight()
    write_line(figure, height_in - 0.42, title, size=15, weight="bold")
    write_line(figure, height_in - 0.72, subtitle, size=10.5, color=FAINT_INK)
    for row, line in enumerate(reversed(footnotes)):
        write_line(figure, 0.15 + row * LINE_IN, line, size=8.5, color=FAINT_INK)


def draw_scale_bar(figure: Figure, inches_per_m: float, *, bottom_in: float = 0.68) -> None:
    decade = 10 ** np.floor(np.log10(1.8 / inches_per_m))
    metres = max(step * decade for step in (1, 2, 5) if step * decade * inches_per_m < 1.81)
    length_in = metres * inches_per_m
    axes = add_bare_axes(figure, figure.get_figwidth() - MARGIN_IN - length_in, bottom_in, length_in, 0.18)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.plot([0, 0, 1, 1], [0.6, 0, 0, 0.6], color=INK, linewidth=0.9, clip_on=False)
    axes.text(0.5, 0.4, f"{metres:g} m", ha="center", size=9)
