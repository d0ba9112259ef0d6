"""Visibility analysis against depthmapX's recorded times and pysovist, then a whole interchange."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from benchmarks.measure import SHARED_DATA, run_command, seconds_of
from tests.support.interchange import write_interchange
from twin.space.results import Cells
from twin.space.scene import Scene
from twin.space.visibility import analyse_walls

PYSOVIST_CELLS = 200


def analyse(walls: NDArray, params: dict) -> Cells:
    return analyse_walls(Scene(walls, params["grid"]), params["seed"])


def beside_pysovist(isovist_field: Callable, walls: NDArray, cells: Cells, seconds: float) -> str:
    """It gives only isovists, so it does less work. A sample on one core is scaled to all cells on two."""
    sample = np.linspace(0, len(cells) - 1, PYSOVIST_CELLS).astype(int)
    run = partial(isovist_field, walls.reshape(-1, 2, 2), cells.centres[sample])
    agrees = np.isclose(run()["area"], cells.values["isovist_area"][sample], rtol=1e-5).sum()
    theirs = seconds_of(run) * len(cells) / PYSOVIST_CELLS / 2
    return (
        f"; pysovist {theirs:5.1f} s, {theirs / seconds:4.0f} times, {agrees} of {PYSOVIST_CELLS} areas agree"
    )


def compare_plan(folder: Path, isovist_field: Callable | None, scratch: Path) -> None:
    params = json.loads((folder / "params.json").read_text())
    walls = np.loadtxt(folder / "walls.csv", delimiter=",", skiprows=1)
    cells, baseline = analyse(walls, params), params["depthmapx_cpu_s"]
    seconds = seconds_of(lambda: analyse(walls, params), repeats=3)
    options = (
        "--grid",
        params["grid"],
        "--seed",
        "{},{}".format(*params["seed"]),
        "-o",
        scratch / "cells.csv",
    )
    run = run_command("space", folder / "walls.csv", *options)
    print(
        f"{folder.name:<12}{len(cells):>7,} cells: {seconds:6.3f} s; depthmapX {baseline:5.1f} s, "
        f"{baseline / seconds:5,.0f} times; command {run.seconds:4.2f} s, {run.peak_mb:3.0f} MB, "
        f"{baseline / run.seconds:3.0f} times"
        + (beside_pysovist(isovist_field, walls, cells, seconds) if isovist_field else ""),
        flush=True,
    )


def main() -> None:
    try:
        from pysovist import isovist_field
    except ImportError:
        isovist_field = None
        print("pysovist is not installed, so it is left out.")
    plans = sorted((SHARED_DATA / "plans").glob("*/params.json"))
    if plans:
        print("depthmapX's times are recorded CPU seconds on one core; that of metro20k is extrapolated.")
    else:
        print(f"There are no plans in {SHARED_DATA}, so they are left out.")
    if plans and isovist_field:
        print(
            f"pysovist's are for isovists alone, scaled from {PYSOVIST_CELLS} cells to all cells on two cores."
        )
    with TemporaryDirectory() as folder:
        for params in plans:
            compare_plan(params.parent, isovist_field, Path(folder))
        write_interchange(Path(folder) / "interchange.ifc")
        run = run_command("space", Path(folder) / "interchange.ifc", "--json")
    storeys = json.loads(run.output)["plans"]
    print(
        f"interchange, read and analysed: {sum(len(storey['zones']) for storey in storeys):,} zones, "
        f"{sum(storey['cells'] for storey in storeys):,} cells: {run.seconds:.1f} s, {run.peak_mb:.0f} MB"
    )
