"""A storey's cells, its zones' metrics, and the metrics of any seat."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from twin.areas import merged
from twin.building import Building, Storey, Zone
from twin.errors import BadInput
from twin.fabric import Plan
from twin.metrics import Metrics
from twin.space.floors import Floor, enclosures, has_walls, lay_out, spot_inside
from twin.space.results import CELL_METRICS, Cells, StoreyAnalysis
from twin.space.scene import MOST_GRID_POINTS, Scene, check_grid
from twin.space.visibility import MOST_CELLS, analyse_grid, check_cell_count, isovist_at, view_from
from twin.space.zone_graph import connectivity_and_integration, zones_in_sight

_HOUSE_M2 = 500
_USUAL_MOST_CELLS = 40_000


def analyse_storey(building: Building, storey: Storey, *, grid_m: float | None = None) -> StoreyAnalysis:
    """Depends only on the storey's plan and its rooms."""
    rooms = building.rooms_on(storey)
    grid_m = _default_grid_m(rooms) if grid_m is None else check_grid(grid_m)
    walled = has_walls(storey.plan)
    enclosure = enclosures(storey.plan, rooms) if walled else {}
    metrics = {
        room.id: Metrics(ceiling_height=room.height_m, enclosure=enclosure.get(room.id)) for room in rooms
    }
    floor, scene = _prepared(storey.plan, _footprints(rooms), grid_m)
    if scene is None:
        return StoreyAnalysis(_no_cells(grid_m), metrics, ())

    if sum(room.area_m2 or 0 for room in rooms) / grid_m**2 > 2 * MOST_CELLS:
        # Counting that many exactly would itself take seconds.
        standing = (merged(_footprints(rooms)) & floor.in_sight) - floor.no_standing
        check_cell_count(standing.area / grid_m**2, grid_m)
    room_at = _rooms_on_grid(scene, floor, rooms)
    mask = room_at >= 0
    cell_room = room_at[mask].astype(np.int64)
    cells, views = analyse_grid(scene, mask)
    ids = np.array([room.id for room in rooms], np.int64)

    bare = np.setdiff1d(np.arange(len(rooms)), cell_room).tolist()
    spots = {at: spot for at in bare if (spot := spot_inside(floor, _footprints([rooms[at]])[0]))}
    spot_room = np.array(list(spots), np.int64)
    spot_views = view_from(scene, scene.to_cells(np.reshape(list(spots.values()), (-1, 2))), mask)

    eye_room = np.concatenate([cell_room, spot_room])
    isovists = {
        name: np.concatenate([views.isovists[name], spot_views.isovists[name]]) for name in views.isovists
    }
    eyes = np.bincount(eye_room, minlength=len(rooms))
    largest = views.isovists["isovist_area"].max(initial=0)
    means = {
        name: np.bincount(eye_room, values, len(rooms)) / eyes.clip(1)
        for name, values in _on_scales(isovists, largest).items()
    }
    for at in np.flatnonzero(eyes):
        metrics[rooms[at].id] = _with(metrics[rooms[at].id], {name: means[name][at] for name in means})

    cells = replace(cells, zone_id=ids[cell_room])
    if not walled:
        unknown = np.full(len(cells), np.nan, np.float32)
        values = {**cells.values, "visual_mean_depth": unknown, "visual_integration_hh": unknown}
        return StoreyAnalysis(replace(cells, values=values), metrics, ())

    pairs = sorted(
        zones_in_sight(views, cell_room, cell_room, zones=len(rooms), grid_m=grid_m)
        | zones_in_sight(spot_views, spot_room, cell_room, zones=len(rooms), grid_m=grid_m)
    )
    degree, integration = connectivity_and_integration(pairs, len(rooms))
    for at in np.flatnonzero(eyes):
        in_graph = {"connectivity": degree[at], "integration": integration[at]}
        metrics[rooms[at].id] = _with(metrics[rooms[at].id], in_graph)
    links = sorted((min(rooms[a].id, rooms[b].id), max(rooms[a].id, rooms[b].id)) for a, b in pairs)
    return StoreyAnalysis(cells, metrics, tuple(links))


def analyse_seat(building: Building, storey: Storey, analysis: StoreyAnalysis, x: float, y: float) -> Metrics:
    """The exact isovist's metrics there, with the other metrics of the zone that the seat is in."""
    room = room_of_seat(building, storey, x, y)
    isovist, _ = seat_isovist(building, storey, analysis, x, y)
    largest = float(analysis.cells.values["isovist_area"].max(initial=0))
    scaled = _on_scales({name: np.array([value]) for name, value in isovist.items()}, largest)
    return _with(analysis.zone_metrics[room.id], {name: values[0] for name, values in scaled.items()})


def room_of_seat(building: Building, storey: Storey, x: float, y: float) -> Zone:
    around = [room for room in building.rooms_on(storey) if shapely.Point(x, y).intersects(room.footprint)]
    if not around:
        raise BadInput(
            f"The seat {x:.10g},{y:.10g} is in no room of {storey.name}; give a point on the floor."
        )
    return min(around, key=_smallest_first)


def seat_isovist(
    building: Building, storey: Storey, analysis: StoreyAnalysis, x: float, y: float
) -> tuple[dict[str, float], NDArray[np.float64]]:
    """Its values, and its corners in metres."""
    floor, scene = _prepared(storey.plan, _footprints(building.rooms_on(storey)), analysis.cells.grid_m)
    if scene is None or not shapely.Point(x, y).within(floor.in_sight):
        raise BadInput(f"The seat {x:.10g},{y:.10g} is in a wall or column; move it onto the floor.")
    return isovist_at(scene, x, y)


def _default_grid_m(rooms: Sequence[Zone]) -> float:
    """A multiple of 0.25 m."""
    area = sum(room.area_m2 or 0 for room in rooms)
    if not area:
        return 0.25
    left, bottom, right, top = shapely.total_bounds(_footprints(rooms))
    # Buildings far apart on one storey need a coarser grid than their floor area does.
    spread = 2 * math.sqrt((right - left) * (top - bottom) / MOST_GRID_POINTS)
    finest = max(0.25 if area <= _HOUSE_M2 else 0.5, 0.9 * math.sqrt(area / _USUAL_MOST_CELLS), spread)
    return math.ceil(4 * finest) / 4


def _footprints(rooms: Sequence[Zone]) -> tuple[BaseGeometry, ...]:
    return tuple(room.footprint for room in rooms if room.footprint is not None)


def _smallest_first(room: Zone) -> tuple[float, str]:
    return room.area_m2 or 0, room.global_id


@lru_cache(maxsize=4)
def _prepared(plan: Plan, footprints: tuple[BaseGeometry, ...], grid_m: float) -> tuple[Floor, Scene | None]:
    """Kept, so that one seat after another is quick."""
    floor = lay_out(plan, footprints)
    return floor, Scene(floor.walls, grid_m) if len(floor.walls) else None


def _rooms_on_grid(scene: Scene, floor: Floor, rooms: Sequence[Zone]) -> NDArray[np.int32]:
    """Each grid point's place in `rooms`, or -1 where nobody can stand. The smaller of two rooms wins."""
    room_at = np.full((scene.rows, scene.columns), -1, np.int32)
    xs = (np.arange(scene.columns) + scene.origin[0]) * scene.grid_m
    ys = (np.arange(scene.rows) + scene.origin[1]) * scene.grid_m
    for at, room in sorted(enumerate(rooms), key=lambda pair: _smallest_first(pair[1]), reverse=True):
        assert room.footprint
        left, bottom, right, top = room.footprint.bounds
        across = slice(xs.searchsorted(left), xs.searchsorted(right, "right"))
        up = slice(ys.searchsorted(bottom), ys.searchsorted(top, "right"))
        room_at[up, across][shapely.intersects_xy(room.footprint, xs[None, across], ys[up, None])] = at
    row, column = np.nonzero(room_at >= 0)
    x, y = xs[column], ys[row]
    barred = ~shapely.contains_xy(floor.in_sight, x, y) | shapely.intersects_xy(floor.no_standing, x, y)
    room_at[row[barred], column[barred]] = -1
    return room_at


def _on_scales(isovists: Mapping[str, NDArray], largest_m2: float) -> dict[str, NDArray]:
    area = isovists["isovist_area"]
    return {
        "openness": area / np.maximum(area, largest_m2),
        "occlusivity": isovists["isovist_occlusivity"] / isovists["isovist_perimeter"],
        "compactness": isovists["isovist_compactness"],
        "sight_distance_m": isovists["sight_distance_m"],
    }


def _with(metrics: Metrics, values: Mapping[str, float]) -> Metrics:
    known: dict = {name: round(float(value), 6) for name, value in values.items() if math.isfinite(value)}
    return replace(metrics, **known)


def _no_cells(grid_m: float) -> Cells:
    values = {name: np.empty(0, np.float32) for name in CELL_METRICS}
    return Cells(grid_m, np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.int64), values)
