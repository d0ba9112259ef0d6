"""Analysing an edited building again, only where the edit tells."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from twin.analysis.findings import with_its_parts_metrics
from twin.analysis.stages import compute_zone_daylight
from twin.analysis.whole import Analysed
from twin.building import Building, Storey, Zone
from twin.daylight.scene import Scene, build_scene
from twin.daylight.weather import Weather
from twin.errors import BadInput
from twin.metrics import Metrics
from twin.progress import OnProgress
from twin.remodel.reach import find_changes, rooms_at, rooms_in_reach
from twin.space.results import Cells

# Two simulations of one room differ by less: in its daylit share, and in its mean value.
_NOISE_IN_SHARE, _NOISE_IN_MEAN = 0.03, 0.05
_FAINT = 0.01


def knows_daylight(analysed: Analysed) -> bool:
    return any("daylight" in cells.values for cells in analysed.cells.values())


def reanalyse(
    before: Analysed,
    edited: Building,
    *,
    weather: Weather | None = None,
    on_progress: OnProgress = lambda share: None,
) -> Analysed:
    """On the same grids. `weather` is that of the earlier analysis. All that is unaffected stays as it was."""
    touched, reached = _rooms_to_simulate(before, edited) if knows_daylight(before) else (set(), set())
    with ThreadPoolExecutor(1) as pool:
        # The scene takes one core, so it is built while the views are analysed.
        scene = pool.submit(build_scene, edited) if reached else None
        after = _with_new_views(before, edited, lambda share: on_progress(0.4 * share))
    if scene:
        after = _with_new_daylight(
            after, touched, reached, scene.result(), weather, lambda share: on_progress(0.4 + 0.6 * share)
        )
    on_progress(1)
    return _as_unstored(before, after)


def _with_new_views(before: Analysed, edited: Building, on_progress: OnProgress) -> Analysed:
    cells, sight_links = dict(before.cells), list(edited.sight_links)
    metrics = {
        zone.id: replace(zone.metrics, ceiling_height=zone.height_m)
        for zone in edited.zones
        if zone.height_m != before.building.zones_by_id[zone.id].height_m
    }
    for done, storey in enumerate(edited.storeys):
        on_progress(done / len(edited.storeys))
        if _layout(edited, storey) != _layout(before.building, before.building.storeys[done]):
            cells[storey.name], found, seen = _analyse_space(before, edited, storey)
            metrics |= found
            sight_links = [pair for pair in sight_links if pair[0] not in found] + list(seen)
    order = {storey.name: at for at, storey in enumerate(edited.storeys)}
    sight_links.sort(key=lambda pair: order[edited.zones_by_id[pair[0]].storey])
    return Analysed(_with_metrics(replace(edited, sight_links=tuple(sight_links)), metrics), cells)


def _layout(building: Building, storey: Storey) -> tuple[object, ...]:
    """All that sight depends on. A ceiling or a skylight is no part of it."""
    plan = storey.plan
    doors = [opening for opening in plan.openings if opening.kind == "door"]
    return (
        plan.solid,
        plan.glass,
        plan.barriers,
        doors,
        [room.footprint for room in building.rooms_on(storey)],
    )


def _analyse_space(
    before: Analysed, edited: Building, storey: Storey
) -> tuple[Cells, dict[int, Metrics], tuple[tuple[int, int], ...]]:
    """Daylight is carried over, and is none in a new cell until that is simulated."""
    from twin.space.storeys import analyse_storey

    if (old := before.cells.get(storey.name)) is None:
        raise BadInput(
            f"The views on {storey.name} are not analysed, so there is nothing to compare a new wall or window "
            "with; run `roomtone analyse` first."
        )
    found = analyse_storey(edited, storey, grid_m=old.grid_m)
    cells, metrics = found.cells, {}
    for zone_id, new in found.zone_metrics.items():
        was = edited.zones_by_id[zone_id].metrics
        metrics[zone_id] = replace(new, daylight=was.daylight, daylight_method=was.daylight_method)
    if "daylight" in old.values:
        _, here, there = np.intersect1d(_places(cells), _places(old), return_indices=True)
        carried = np.zeros(len(cells), np.float32)
        carried[here] = old.values["daylight"][there]
        cells = _with_daylight(cells, carried)
    return cells, metrics, found.sight_links


def _with_new_daylight(
    after: Analysed,
    touched: set[int],
    reached: set[int],
    scene: Scene,
    weather: Weather | None,
    on_progress: OnProgress,
) -> Analysed:
    building, cells = after.building, dict(after.cells)
    chosen = {name: np.isin(own.zone_id, list(reached)) for name, own in cells.items()}
    wanted = [
        _subset(cells[storey.name], chosen[storey.name]) if storey.name in cells else None
        for storey in building.storeys
    ]
    results = compute_zone_daylight(building, wanted, weather, on_progress, only=reached, scene=scene)
    metrics = {}
    for storey, (findings, arrays) in zip(building.storeys, results, strict=True):
        if findings.failure:
            raise BadInput(findings.failure)
        if not findings.metrics or (own := cells.get(storey.name)) is None:
            continue
        old = own.values["daylight"]
        new = old.copy()
        new[chosen[storey.name]] = arrays["daylight"]
        for zone_id, found in findings.metrics.items():
            was, inside = building.zones_by_id[zone_id].metrics, own.zone_id == zone_id
            if found.daylight_method != was.daylight_method:
                raise ValueError("The weather is not that of the earlier analysis.")
            if zone_id not in touched and _is_noise(was, found, old[inside], new[inside]):
                new[inside] = old[inside]
            else:
                metrics[zone_id] = replace(was, daylight=found.daylight)
        if not np.array_equal(old, new):
            cells[storey.name] = _with_daylight(own, new)
    return Analysed(_with_metrics(building, metrics), cells)


def _rooms_to_simulate(before: Analysed, building: Building) -> tuple[set[int], set[int]]:
    """Those that an edit touches, and all that it can reach. Moving walls in the dark changes nothing."""
    with_light = {zone.id for zone in building.zones if zone.metrics.daylight}
    for own in before.cells.values():
        with_light.update(np.unique(own.zone_id[own.values["daylight"] > 0]).tolist())
    touched: set[int] = set()
    reached: set[int] = set()
    for old, storey in zip(before.building.storeys, building.storeys, strict=True):
        if (changes := find_changes(before.building, building, storey)).is_empty:
            continue
        rooms = rooms_in_reach(building, storey, changes)
        is_opened = any(opening.glazed for opening in set(storey.plan.openings) - set(old.plan.openings))
        if is_opened or rooms & with_light:
            touched |= rooms_at(building, storey, changes)
            reached |= rooms
    return touched, reached


def _is_noise(was: Metrics, now: Metrics, old: NDArray[np.float32], new: NDArray[np.float32]) -> bool:
    drift = abs(new.sum() - old.sum()) <= _NOISE_IN_MEAN * old.sum() + _FAINT * len(old)
    return bool(drift) and abs((now.daylight or 0) - (was.daylight or 0)) <= _NOISE_IN_SHARE


def _places(cells: Cells) -> NDArray[np.int64]:
    return (cells.row.astype(np.int64) << 32) + cells.column


def _subset(cells: Cells, chosen: NDArray[np.bool_]) -> Cells:
    return Cells(cells.grid_m, cells.column[chosen], cells.row[chosen], cells.zone_id[chosen], {})


def _with_daylight(cells: Cells, values: NDArray[np.float32]) -> Cells:
    return replace(cells, values={**cells.values, "daylight": values})


def _with_metrics(building: Building, metrics: dict[int, Metrics]) -> Building:
    def updated(zone: Zone) -> Zone:
        own = metrics.get(zone.id, zone.metrics)
        return zone if own == zone.metrics else replace(zone, metrics=own)

    zones = tuple(map(updated, building.zones))
    wholes = {building.zones_by_id[zone_id].part_of for zone_id in metrics}
    split_zones = tuple(
        with_its_parts_metrics(whole, zones) if whole.id in wholes else whole
        for whole in building.split_zones
    )
    return replace(building, zones=zones, split_zones=split_zones)


def _as_unstored(before: Analysed, after: Analysed) -> Analysed:
    """New cells are under no fingerprint, so nothing may read the old ones from the store in their place."""
    storeys = tuple(
        storey
        if after.cells.get(storey.name) is before.cells.get(storey.name)
        else replace(storey, space_analysis=None, daylight_analysis=None)
        for storey in after.building.storeys
    )
    return Analysed(replace(after.building, storeys=storeys), after.cells)
