"""One walk's report, as a page that stands alone."""

import io

import numpy as np
import pandas as pd
from PIL import Image

from api.operations.walks import Moment, WalkAnalysis
from api.reports.page import embedded, render_page
from api.reports.walk_plots import INPUT_LABELS, draw_spreads, draw_timeline
from ingest.studies.aligned import WINDOW_S

_THUMBNAIL_PX = (400, 300)


def render_walk_report(analysis: WalkAnalysis) -> str:
    summary = analysis.summary
    moments = [
        moment
        for found in summary.findings.values()
        for event in found.events
        for moment in (event.onset, event.peak)
    ]
    return render_page(
        "walk.html",
        title=f"Walk {summary.walk}",
        simulated=summary.origin == "simulated",
        summary=summary,
        window_s=WINDOW_S,
        timeline=draw_timeline(analysis),
        spreads={places: draw_spreads(summary, places) for places in ("zones", "zone_types")},
        labels=INPUT_LABELS,
        frames=_read_frames(analysis, moments),
    )


def _read_frames(analysis: WalkAnalysis, moments: list[Moment]) -> dict[int, str]:
    """Small pictures by elapsed second, for the moments that have one."""
    footage = analysis.walk.footage
    if not footage or not footage.read_pictures:
        return {}
    trace = analysis.trace
    shown: pd.DataFrame = trace[
        trace["elapsed_s"].isin([moment.elapsed_s for moment in moments]) & (trace["frame"] >= 0)
    ]
    wanted = np.unique(shown["frame"].to_numpy(np.int64))
    pictures = {}
    for frame, pixels in zip(wanted, footage.read_pictures(wanted), strict=True):
        picture, jpeg = Image.fromarray(pixels), io.BytesIO()
        picture.thumbnail(_THUMBNAIL_PX)
        picture.save(jpeg, "JPEG")
        pictures[frame] = embedded(jpeg.getvalue(), "jpeg")
    return {second: pictures[frame] for second, frame in zip(shown["elapsed_s"], shown["frame"], strict=True)}
