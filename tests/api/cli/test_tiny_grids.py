"""`space` alone takes a grid. A stored building's is chosen to suit its size."""

import os
import resource
import subprocess

import pytest

from tests.support.ifc import write_small_office
from tests.support.server import ROOMTONE

CAP_MB = 2000
HALL = "x1,y1,x2,y2\n0,0,49,0\n49,0,49,49\n49,49,0,49\n0,49,0,0\n"


@pytest.mark.parametrize(
    ("plan", "grid", "words"),
    [
        ("hall.csv", "1e-9", "not usable"),
        ("hall.csv", "0.001", "over 25,000,000 points"),
        ("office.ifc", "0.001", "over 25,000,000 points"),
        # Just within the limit on points, so it is the limit on cells that refuses these.
        ("hall.csv", "0.01", "use a grid of 0.1 m or more"),
        ("office.ifc", "0.0015", "use a grid of 0.015 m or more"),
    ],
)
def test_a_tiny_grid_is_refused_under_a_memory_cap(tmp_path, plan, grid, words):
    (tmp_path / "hall.csv").write_text(HALL)
    write_small_office(tmp_path / "office.ifc")
    # Each thread of a numerical library reserves memory, which would tie the cap to the number of cores.
    env = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}
    command = [ROOMTONE, "space", tmp_path / plan, "--grid", grid]

    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as process:
        resource.prlimit(process.pid, resource.RLIMIT_DATA, (CAP_MB << 20,) * 2)
        [refusal] = process.stderr.read().splitlines()

    assert process.returncode == 1 and words in refusal
