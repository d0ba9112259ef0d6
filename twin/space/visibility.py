"""The visibility graph of a grid, and every cell's values."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from twin.errors import BadInput, TooLarge
from twin.space.depths import SOURCES_AT_ONCE, mean_depth_and_integration
from twin.space.fill import fill, touches_wall
from twin.space.isovists import look
from twin.space.kernels import CORES, on_all_cores
from twin.space.results import Cells
from twin.space.scene import Scene

MOST_CELLS = 250_000
MOST_RUNS = 100_000_000


@dataclass(frozen=True, eq=False)
class Views:
    """What each of some eyes sees. Cells are numbered row by row."""

    isovists: dict[str, NDArray[np.float64]]
    offsets: NDArray[np.int64]
    runs: NDArray[np.int32]
    """Eye i sees the cells from start up to end, for each (start, end) in `runs[offsets[i]:offsets[i + 1]]`."""
    cells_seen: NDArray[np.int64]


def analyse_walls(scene: Scene, seed_m: tuple[float, float] | None = None) -> Cells:
    """The region around the seed, or else the largest that the walls enclose."""
    return analyse_grid(scene, fill(scene, seed_m))[0]


def check_cell_count(count: float, grid_m: float) -> None:
    if count > MOST_CELLS:
        raise TooLarge(
            f"A grid of {grid_m:g} m gives {count:,.0f} cells, and the limit is {MOST_CELLS:,}; "
            f"use a grid of {1.06 * grid_m * math.sqrt(count / MOST_CELLS):.2g} m or more."
        )


def analyse_grid(scene: Scene, mask: NDArray[np.bool_]) -> tuple[Cells, Views]:
    """The mask is rows × columns, and holds no point on a wall."""
    check_cell_count(count := int(np.count_nonzero(mask)), scene.grid_m)
    row, column = np.nonzero(mask)
    views = view_from(scene, np.column_stack([column, row]).astype(float), mask)
    in_tiles = np.lexsort((column, row // math.isqrt(SOURCES_AT_ONCE)))
    mean_depth, integration = mean_depth_and_integration(views.offsets, views.runs, in_tiles)
    values = {
        "connectivity": views.cells_seen - 1,
        "visual_mean_depth": mean_depth,
        "visual_integration_hh": integration,
    } | views.isovists
    cells = Cells(
        grid_m=scene.grid_m,
        column=(column + scene.origin[0]).astype(np.int32),
        row=(row + scene.origin[1]).astype(np.int32),
        zone_id=np.zeros(count, np.int64),
        values={name: numbers.astype(np.float32) for name, numbers in values.items()},
    )
    return cells, views


def isovist_at(scene: Scene, x_m: float, y_m: float) -> tuple[dict[str, float], NDArray[np.float64]]:
    """Its values, and its corners in metres."""
    eye = scene.to_cells(np.array([[x_m, y_m]]))
    inside = (eye > 1).all() and (eye < (scene.columns - 2, scene.rows - 2)).all()
    if not inside or touches_wall(scene, eye[0]):
        raise BadInput(
            f"The seat {x_m:.10g},{y_m:.10g} is on a wall or outside the plan; move it onto the floor."
        )
    measures, _, _, seen = _look_from(scene, eye, np.zeros((scene.rows, scene.columns + 1), np.int32))
    stretches = []
    for at in (0, 1):
        while at := int(seen[at, 5]):
            stretches.append(seen[at, :4])
    values = {name: float(value[0]) for name, value in _isovist_values(measures, scene.grid_m).items()}
    return values, np.reshape(stretches, (-1, 2)) * scene.grid_m + (x_m, y_m)


def view_from(scene: Scene, eyes: NDArray[np.float64], mask: NDArray[np.bool_]) -> Views:
    """Eyes are n × 2, in cells, and none is on a wall."""
    before = np.zeros((scene.rows, scene.columns + 1), np.int32)
    before[:, 1:] = mask
    np.cumsum(before.ravel(), out=before.ravel())
    sizes: list[int] = []

    def work(part: NDArray[np.float64]) -> tuple[NDArray, ...]:
        if sum(sizes) > MOST_RUNS:
            raise TooLarge(
                f"A grid of {scene.grid_m:g} m gives too many sight lines here; use a coarser grid."
            )
        measures, counts, runs, _ = _look_from(scene, part, before)
        sizes.append(len(runs))
        seen_so_far = np.concatenate([[0], np.cumsum(runs[:, 1] - runs[:, 0])])
        return measures, counts, runs, np.diff(seen_so_far[np.cumsum(counts)], prepend=0)

    parts = on_all_cores(work, np.array_split(eyes, max(4 * CORES, len(eyes) // 500)))
    measures, counts, runs, cells_seen = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    offsets = np.concatenate([[0], np.cumsum(counts)])
    return Views(_isovist_values(measures, scene.grid_m), offsets, runs, cells_seen)


def _look_from(scene: Scene, eyes: NDArray[np.float64], before: NDArray[np.int32]) -> tuple[NDArray, ...]:
    """Each eye's measures and number of runs, all the runs, and the last eye's outline."""
    measures, counts = np.empty((len(eyes), 4)), np.empty(len(eyes), np.int64)
    runs = np.empty((before[-1, -1] + 1 + 400 * len(eyes), 2), np.int32)
    stack, entered = np.empty(2 * len(scene.tree[0]) + 2, np.int64), np.empty(scene.rows)
    found, done, stretches = [runs[:0]], 0, 1024
    while True:
        gaps, seen = np.empty((stretches, 3)), np.empty((stretches, 6))
        ends = counts[done:]
        added = look(
            *scene.tree, before, eyes[done:], measures[done:], ends, runs, gaps, seen, stack, entered
        )
        if added:
            found.append(runs[: ends[added - 1]].copy())
            ends[:added] = np.diff(ends[:added], prepend=0)
        else:
            stretches *= 4
        done += added
        if done == len(eyes):
            return measures, counts, np.concatenate(found), seen


def _isovist_values(measures: NDArray[np.float64], grid_m: float) -> dict[str, NDArray[np.float64]]:
    area, perimeter, radial = measures[:, 0] * grid_m**2, measures[:, 1] * grid_m, measures[:, 2] * grid_m
    return {
        "isovist_area": area,
        "isovist_perimeter": perimeter,
        "isovist_occlusivity": radial.round(8),
        "isovist_compactness": 4 * np.pi * area / perimeter**2,
        "sight_distance_m": measures[:, 3] * grid_m,
    }
