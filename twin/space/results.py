"""What the analysis of a storey gives. Light to import, unlike the engine."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twin.metrics import Metrics

CELL_METRICS = {
    "connectivity": "Connectivity (cells in sight)",
    "visual_mean_depth": "Visual mean depth (steps)",
    "visual_integration_hh": "Visual integration (HH)",
    "isovist_area": "Isovist area (m²)",
    "isovist_perimeter": "Isovist perimeter (m)",
    "isovist_occlusivity": "Isovist occlusivity (m)",
    "isovist_compactness": "Isovist compactness",
    "sight_distance_m": "Sight distance (m)",
}
"""The names of a cell's values, with their titles."""


@dataclass(frozen=True, eq=False)
class Cells:
    """Cell i has its centre at (column[i], row[i]) × grid_m."""

    grid_m: float
    column: NDArray[np.int32]
    row: NDArray[np.int32]
    zone_id: NDArray[np.int64]
    """0 in a plan that has no zones."""
    values: Mapping[str, NDArray[np.float32]]
    """By the names in CELL_METRICS. NaN where undefined, such as the integration of a closed, convex room."""

    def __len__(self) -> int:
        return len(self.column)

    @property
    def centres(self) -> NDArray[np.float64]:
        return np.multiply(np.column_stack([self.column, self.row]), self.grid_m, dtype=np.float64)

    def as_arrays(self) -> dict[str, Any]:
        places = {"grid_m": self.grid_m, "column": self.column, "row": self.row, "zone_id": self.zone_id}
        return places | dict(self.values)


def cells_from_arrays(arrays: Mapping[str, Any]) -> Cells | None:
    """None for those of an analysis that failed."""
    if "grid_m" not in arrays:
        return None
    values = dict(arrays)
    grid_m, column, row, zone_id = map(values.pop, ("grid_m", "column", "row", "zone_id"))
    return Cells(float(grid_m), column, row, zone_id, values)


@dataclass(frozen=True, eq=False)
class StoreyAnalysis:
    cells: Cells
    zone_metrics: Mapping[int, Metrics]
    """For every room of the storey, even one that is too small to hold a cell."""
    sight_links: tuple[tuple[int, int], ...]
    """Pairs of zones that see each other, the lower id first."""
