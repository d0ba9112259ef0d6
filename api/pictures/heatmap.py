"""A storey's heatmap as a PNG."""

from datetime import timedelta

from api.operations.estimates import EVIDENCE
from api.operations.heatmaps import Heatmap
from api.operations.stress import ZoneStress
from api.pictures.storey import Legend, Sheet, draw_storey
from api.wording import describe_model
from inference.scale import BANDS, COLOURS
from twin.building import Building

LEGEND = Legend(
    COLOURS,
    ticks=(0, *(band.highest for band in BANDS)),
    captions={(band.lowest + band.highest) / 2: band.name for band in BANDS},
    number_format=".0f",
    missing="no data",
)


def draw_heatmap(heatmap: Heatmap, building: Building) -> bytes:
    sheet = Sheet(
        title=f"{heatmap.building} · {heatmap.storey}",
        subtitle=f"Predicted stress, {_when(heatmap)}{' · SIMULATED DATA' if heatmap.simulated else ''}",
        footnote=_evidence(heatmap),
        legend=LEGEND,
        zone_values={zone.id: zone.stress for zone in heatmap.zones},
        cells=heatmap.cells,
        cell_values=heatmap.cells.stress if heatmap.cells else (),
    )
    return draw_storey(building, building.find_storey(heatmap.storey), sheet)


def _when(heatmap: Heatmap) -> str:
    if not heatmap.start or not heatmap.end:
        return "none so far"
    if heatmap.end - heatmap.start == timedelta(minutes=1):
        return f"{heatmap.start:%a %Y-%m-%d %H:%M} ({heatmap.start.tzinfo})"
    return (
        f"mean from {heatmap.start:%Y-%m-%d %H:%M} to {heatmap.end:%Y-%m-%d %H:%M} ({heatmap.start.tzinfo})"
    )


def _evidence(heatmap: Heatmap) -> str:
    values = [zone for zone in heatmap.zones if isinstance(zone, ZoneStress)]
    counted = f"{len(values)} of {len(heatmap.zones)} zones have data"
    if not values:
        return f"{counted}."
    level = min((zone.evidence for zone in values), key=list(EVIDENCE).index)
    partial = sum(bool(zone.assumed) for zone in values)
    models = ", ".join(sorted({zone.model for zone in values}))
    return f"{counted}, {partial} with assumed inputs. {describe_model(models, level)}"
