"""Daylight at points on a building's floors."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from twin.building import Building
from twin.daylight.radiance import compile_scene, occupied_skies, trace_autonomy, trace_daylight_factor
from twin.daylight.results import Daylight
from twin.daylight.scene import Scene, build_scene
from twin.daylight.sensors import RoomSample, sample_rooms
from twin.daylight.weather import Weather
from twin.machine import usable_cores
from twin.metrics import DaylightMethod
from twin.progress import OnProgress

_SCOUTING_RAYS = 64
# However few sensors a room has, it is called dark only when this many rays have found no sky.
_LEAST_SCOUTING_RAYS = 2048
_BATCH = 256

Trace = Callable[[NDArray[np.float64]], NDArray[np.float32]]


@dataclass(frozen=True)
class _Criterion:
    method: DaylightMethod
    threshold: float
    surely_dim: float
    surely_lit: float
    rough_rays: int
    fine_rays: int


_DAYLIGHT_FACTOR = _Criterion("daylight factor of 2% or more", 2.0, 1.1, 3.0, rough_rays=400, fine_rays=1600)
# 300 lx is often reached by reflected light alone, which is noisier than the sky's.
_AUTONOMY = _Criterion("sDA 300/50%", 0.5, 0.1, 0.7, rough_rays=900, fine_rays=3600)


def compute_daylight(
    building: Building,
    points: NDArray[np.float64],
    *,
    weather: Weather | None = None,
    scene: Scene | None = None,
    on_progress: OnProgress = lambda share: None,
) -> Daylight:
    """Daylight on the work plane above each point (x, y, floor level). `on_progress` may raise to cancel."""
    criterion = _DAYLIGHT_FACTOR if weather is None else _AUTONOMY
    scene = scene or build_scene(building)
    rooms = sample_rooms(scene.air, points - np.append(scene.origin, 0))
    values = np.zeros(len(points), np.float32)
    on_progress(0.1)
    with TemporaryDirectory(prefix="roomtone-daylight-") as folder:
        octree = compile_scene(scene, Path(folder))
        if weather is None:
            trace = partial(trace_daylight_factor, octree)
        else:
            trace = partial(trace_autonomy, octree, skies=occupied_skies(weather, building.north_deg))
        trace = partial(_trace_twice, trace, criterion)
        rooms = _reached_by_daylight(octree, rooms, lambda share: on_progress(0.1 + 0.2 * share))
        traced = _trace_all(
            trace, [room.sensors for room in rooms], lambda share: on_progress(0.3 + 0.7 * share)
        )
        for room, found in zip(rooms, traced, strict=True):
            values[room.points] = room.spread(found)
    on_progress(1.0)
    return Daylight(criterion.method, values, values >= criterion.threshold)


def _trace_twice(
    trace: Callable[..., NDArray[np.float32]], criterion: _Criterion, sensors: NDArray[np.float64]
) -> NDArray[np.float32]:
    """Spends rays where noise could change the verdict."""
    values = trace(sensors, rays=criterion.rough_rays)
    unsure = (criterion.surely_dim < values) & (values < criterion.surely_lit)
    if unsure.any():
        values[unsure] = trace(sensors[unsure], rays=criterion.fine_rays)
    return values


def _reached_by_daylight(octree: Path, rooms: list[RoomSample], on_progress: OnProgress) -> list[RoomSample]:
    if not rooms:
        return []
    least = _LEAST_SCOUTING_RAYS // _SCOUTING_RAYS
    scouts = [np.resize(room.sensors, (max(least, len(room.sensors)), 3)) for room in rooms]
    trace = partial(trace_daylight_factor, octree, rays=_SCOUTING_RAYS)
    (found,) = _trace_all(trace, [np.concatenate(scouts)], on_progress)
    by_room = np.split(found, np.cumsum([len(sensors) for sensors in scouts])[:-1])
    return [room for room, light in zip(rooms, by_room, strict=True) if light.any()]


def _trace_all(
    trace: Trace, groups: Sequence[NDArray[np.float64]], on_progress: OnProgress
) -> list[NDArray[np.float32]]:
    """Each group has runs of its own, so its random numbers depend on neither other groups nor the cores."""
    batches = [
        (number, sensors[start : start + _BATCH])
        for number, sensors in enumerate(groups)
        for start in range(0, len(sensors), _BATCH)
    ]
    found: list[list[NDArray[np.float32]]] = [[] for _ in groups]
    done, total = 0, sum(map(len, groups))
    pool = ThreadPoolExecutor(usable_cores())
    try:
        results = pool.map(trace, [sensors for _, sensors in batches])
        for (number, _), values in zip(batches, results, strict=True):
            found[number].append(values)
            done += len(values)
            on_progress(done / total)
    finally:
        pool.shutdown(cancel_futures=True)
    return [np.concatenate(parts) for parts in found]
