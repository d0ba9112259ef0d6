"""Analysing an imported building in memory, to the same result as the store serves."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from twin.analysis.findings import daylight_fingerprints, space_fingerprint, with_findings
from twin.analysis.stages import Result, compute_storey_space, compute_zone_daylight
from twin.building import Building, Storey
from twin.errors import BadInput
from twin.metrics import Metrics
from twin.progress import OnProgress
from twin.space.results import Cells, StoreyAnalysis, cells_from_arrays

Recall = Callable[[str, Callable[[], Result]], Result]
"""Given a fingerprint, the result that was kept under it, or else a newly computed one."""


@dataclass(frozen=True, eq=False)
class Analysed:
    building: Building
    """With its zones' metrics and sight links."""
    cells: dict[str, Cells]
    """By the name of each storey that could be analysed. With a value `daylight` too, where that is known."""

    def measure_seat(self, storey: Storey, x: float, y: float) -> Metrics:
        from twin.space.storeys import analyse_seat

        return analyse_seat(self.building, storey, self._of_storey(storey), x, y)

    def seat_outline(self, storey: Storey, x: float, y: float) -> NDArray[np.float64]:
        """The corners of what a seat sees."""
        from twin.space.storeys import seat_isovist

        return seat_isovist(self.building, storey, self._of_storey(storey), x, y)[1]

    def _of_storey(self, storey: Storey) -> StoreyAnalysis:
        if storey.name not in self.cells:
            raise BadInput(self.building.unanalysed[0])
        metrics = {room.id: room.metrics for room in self.building.rooms_on(storey)}
        return StoreyAnalysis(self.cells[storey.name], metrics, self.building.sight_links)


def analyse_building(
    building: Building,
    *,
    daylight: bool = False,
    recall: Recall = lambda _, compute: compute(),
    on_progress: OnProgress = lambda share: None,
) -> Analysed:
    """Daylight is by daylight factor. An analysis that cannot be done leaves its reason in `unanalysed`."""
    storeys = building.storeys
    space = [space_fingerprint(building, storey) for storey in storeys]
    light = daylight_fingerprints(space, building.north_deg, None)
    space_share = 0.2 if daylight else 1
    results: dict[str, Result] = {}
    for done, (storey, fingerprint) in enumerate(zip(storeys, space, strict=True)):
        on_progress(space_share * done / len(storeys))
        results[fingerprint] = recall(fingerprint, partial(compute_storey_space, building, storey))

    @cache
    def light_on_all_storeys() -> list[Result]:
        cells = [cells_from_arrays(results[fingerprint][1]) for fingerprint in space]
        return compute_zone_daylight(
            building, cells, None, lambda done: on_progress(space_share + (1 - space_share) * done)
        )

    def light_on(position: int) -> Result:
        return light_on_all_storeys()[position]

    for position, fingerprint in enumerate(light if daylight else ()):
        results[fingerprint] = recall(fingerprint, partial(light_on, position))
    on_progress(1)
    findings = {fingerprint: found for fingerprint, (found, _) in results.items()}
    return Analysed(
        with_findings(building, space, light, findings),
        {
            storey.name: cells
            for storey, own, lit in zip(storeys, space, light, strict=True)
            if (cells := cells_from_arrays(results[own][1] | (results[lit][1] if daylight else {})))
            is not None
        },
    )
