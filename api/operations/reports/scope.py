"""The zones and time that a report is about."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twin.building import Zone
from twin.store.buildings import Site
from twin.store.database import Database
from twin.times import Instants, Period
from twin.zoning.hours import compute_open_periods

Span = tuple[int, int, int]
"""A zone, a start and an end."""


@dataclass(frozen=True, eq=False)
class Scope:
    database: Database
    site: Site
    period: Period
    zones: dict[int, Zone]
    """Without those that are left out of rankings."""

    def place(self, zone_id: int) -> dict[str, Any]:
        zone = self.zones[zone_id]
        return {"id": zone.id, "label": zone.label, "storey": zone.storey}

    @cached_property
    def _open_edges(self) -> dict[str | None, Instants]:
        """By opening hours, the instants of opening and closing by turns."""
        return {
            hours: np.array(
                [
                    edge
                    for spell in (
                        compute_open_periods(hours, self.period, self.site.timezone)
                        if hours
                        else [self.period]
                    )
                    for edge in (spell.start, spell.end)
                ],
                dtype=np.int64,
            )
            for hours in {zone.hours for zone in self.zones.values()}
        }

    def is_open(self, zone_id: int, instants: Instants) -> NDArray[np.bool_]:
        return np.searchsorted(self._open_edges[self.zones[zone_id].hours], instants, "right") % 2 == 1

    def open_time(self, zone_id: int) -> int:
        return int(np.diff(self._open_edges[self.zones[zone_id].hours])[::2].sum())

    def split_open_time(self, zone_id: int, hours: Instants) -> tuple[list[Span], list[Span]]:
        """The runs of whole hours in which a zone is open, given the hours' edges; and the rest of its open time."""
        whole, rest = [], []
        for start, end in self._open_edges[self.zones[zone_id].hours].reshape(-1, 2).tolist():
            first = min(int(hours[np.searchsorted(hours, start)]), end)
            last = max(int(hours[np.searchsorted(hours, end, "right") - 1]), first)
            whole += [(zone_id, first, last)] * (first < last)
            rest += [(zone_id, *part) for part in ((start, first), (last, end)) if part[0] < part[1]]
        return whole, rest
