"""A report's heatmaps: each storey over the period, and in its worst hour."""

from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from api.operations.heatmaps import show_heatmap
from api.pictures.report import BareHeatmap, draw_bare_heatmap
from twin import times
from twin.progress import OnProgress
from twin.store import geometry, predictions
from twin.store.buildings import Site
from twin.store.database import Database
from twin.times import HOUR, Period


@dataclass(frozen=True)
class StoreyPlans:
    name: str
    zones: int
    zones_with_data: int
    pictures: dict[datetime | None, BareHeatmap] = field(default_factory=dict)
    """By the start of the hour shown, or None for the whole period."""


def draw_plans(database: Database, site: Site, period: Period, on_progress: OnProgress) -> list[StoreyPlans]:
    """From the top storey down. One without data is not drawn."""
    with database.read() as transaction:
        building = geometry.read_building(transaction, site, at=period.end - 1)
    plans = []
    storeys = [storey for storey in reversed(building.storeys) if building.zones_on(storey)]
    for done, storey in enumerate(storeys, 1):
        key = storey.global_id or storey.name
        whole, _ = show_heatmap(database, site, key, period, by_cell=True)
        scored = [zone for zone in whole.zones if zone.stress is not None]
        plan = StoreyPlans(storey.name, len(whole.zones), len(scored))
        if scored:
            views = {None: (whole, building)} | {
                times.to_datetime(hour, site.timezone): show_heatmap(
                    database, site, key, Period(hour, hour + HOUR), by_cell=True
                )
                for hour in _worst_hours(database, [zone.id for zone in scored if not zone.excluded], period)
            }
            for moment, view in views.items():
                if picture := draw_bare_heatmap(*view):
                    plan.pictures[moment] = picture
        plans.append(plan)
        on_progress(done / len(storeys))
    return plans


def _worst_hours(database: Database, zone_ids: list[int], period: Period) -> list[int]:
    """The whole hour with the most high stress, if there was any, which a mean over the period would hide."""
    if not zone_ids:
        return []
    names = ("stressed_person_seconds", "stressed_seconds")
    with database.read() as transaction:
        starts = Period(period.start, period.end - HOUR + 1)
        rows = predictions.read_hours(transaction, sorted(zone_ids), starts, names, only_stressed=True)
    hours, hour_of = np.unique(rows["time"], return_inverse=True)
    return hours[np.lexsort([np.bincount(hour_of, rows[name]) for name in reversed(names)])[-1:]].tolist()
