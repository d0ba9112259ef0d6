"""How the engine's loops are compiled and spread over the cores.

Threads around loops that release the GIL compile several times quicker than numba's own parallel loops,
and are safe to call from a server's threads.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from numba import njit

from twin.machine import usable_cores

Task = TypeVar("Task")
Result = TypeVar("Result")

CORES = min(8, usable_cores())

kernel = njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
# Only kernels call these. They allocate nothing, so counting references to their arrays would be waste.
helper = njit(error_model="numpy", no_cfunc_wrapper=True, no_cpython_wrapper=True, _nrt=False)


def on_all_cores(work: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, tasks))
