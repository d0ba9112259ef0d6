"""A spatial layer as a PNG."""

import numpy as np

from api.operations.layers import Layer
from api.pictures.storey import Legend, Sheet, draw_storey
from api.wording import describe_model
from twin.building import Building


def draw_layer(layer: Layer, building: Building) -> bytes:
    caption = f"{layer.label} ({layer.unit})" if layer.unit else layer.label
    when = f" · {layer.at:%Y-%m-%d %H:%M}" if layer.at else ""
    extrapolated = {zone.id for zone in layer.zones if zone.extrapolated}
    notes = [
        layer.model and layer.evidence and describe_model(layer.model, layer.evidence),
        extrapolated and "In brackets: not covered.",
        layer.pending and "The analysis is not finished yet.",
        *building.unanalysed,
    ]
    sheet = Sheet(
        title=f"{layer.building} · {layer.storey}",
        subtitle=f"{layer.label}. {layer.meaning}{when}{' · SIMULATED BUILDING' if layer.simulated else ''}",
        footnote=" ".join(note for note in notes if isinstance(note, str)),
        legend=Legend(
            layer.colours,
            np.linspace(layer.lowest, layer.highest, 5).round(3).tolist(),
            {(layer.lowest + layer.highest) / 2: caption},
            number_format="+z.2f"
            if layer.lowest < 0
            else ".2f"
            if layer.highest < 2
            else ".1f"
            if layer.highest < 20
            else ".0f",
            missing="no value",
        ),
        zone_values={zone.id: zone.value for zone in layer.zones},
        extrapolated=extrapolated,
        cells=layer.cells,
        cell_values=layer.cells.value if layer.cells else (),
    )
    return draw_storey(building, building.find_storey(layer.storey), sheet)
