"""The two analyses, each as findings and arrays that can be stored. Neither needs a database."""

from collections.abc import Container, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from twin.analysis.findings import Findings
from twin.building import Building, Storey
from twin.daylight.weather import Weather
from twin.errors import BadInput, TooLarge
from twin.metrics import Metrics
from twin.progress import OnProgress
from twin.space.results import Cells

if TYPE_CHECKING:
    from twin.daylight.scene import Scene

Result = tuple[Findings, dict[str, Any]]


def compute_storey_space(building: Building, storey: Storey) -> Result:
    from twin.space.storeys import analyse_storey

    try:
        found = analyse_storey(building, storey)
        return Findings(found.zone_metrics, found.sight_links), found.cells.as_arrays()
    except (BadInput, TooLarge) as error:
        return Findings(failure=str(error)), {}


def compute_zone_daylight(
    building: Building,
    cells: Sequence[Cells | None],
    weather: Weather | None,
    on_progress: OnProgress,
    *,
    only: Container[int] | None = None,
    scene: "Scene | None" = None,
) -> list[Result]:
    """For each storey, given its cells: each room's daylit share of them, and each cell's value.

    With `only`, the cells are those of just these rooms. `scene` is the building's, if it is built already.
    """
    from twin.daylight.simulate import compute_daylight

    zone_ids, points = [], []
    for storey, own in zip(building.storeys, cells, strict=True):
        ids, centres = (own.zone_id.tolist(), own.centres.tolist()) if own else ([], [])
        with_cells = set(ids)
        for room in building.rooms_on(storey):
            if room.id not in with_cells and (only is None or room.id in only) and room.label_spot:
                ids.append(room.id)
                centres.append(room.label_spot[:2])
        zone_ids.append(np.array(ids, dtype=np.int64))
        points += [
            (x, y, building.zones_by_id[id_].floor_m) for id_, (x, y) in zip(ids, centres, strict=True)
        ]
    if not points:
        return [(Findings(failure="No zone has a shape, so there is no floor to analyse."), {})] * len(cells)
    try:
        daylight = compute_daylight(
            building,
            np.array(points, dtype=np.float64),
            weather=weather,
            scene=scene,
            on_progress=on_progress,
        )
    except (BadInput, TooLarge) as error:
        return [(Findings(failure=str(error)), {})] * len(cells)
    borders = np.cumsum([len(ids) for ids in zone_ids])[:-1]
    return [
        (
            Findings(
                {
                    id_: Metrics(daylight=float(lit[ids == id_].mean()), daylight_method=daylight.method)
                    for id_ in np.unique(ids).tolist()
                }
            ),
            {"daylight": values[: len(own) if own else 0]},
        )
        for own, ids, lit, values in zip(
            cells, zone_ids, np.split(daylight.lit, borders), np.split(daylight.values, borders), strict=True
        )
    ]
