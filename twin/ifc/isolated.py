"""Works on IFC in a process of its own, since a damaged file can crash or hang ifcopenshell's native code.

It also keeps a server answering, and gives a large model's memory back afterwards.
"""

import errno
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from twin.errors import BadInput, RoomtoneError, TooLarge, is_disk_full
from twin.ifc.reader import Imported, read_ifc

MAX_READ_MINUTES = 30

Result = TypeVar("Result")


def read_ifc_isolated(paths: Sequence[Path], *, names: Sequence[str] | None = None) -> Imported:
    """As read_ifc, for the cost of starting Python once more."""
    return run_isolated(partial(read_ifc, paths, names=names), names or [path.name for path in paths])


def run_isolated(work: Callable[[], Result], file_names: Sequence[str]) -> Result:
    """`work` and its result must pickle."""
    described, limit_s = ", ".join(file_names), 60 * MAX_READ_MINUTES
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder) / "answer"
        try:
            # -P keeps the working folder, which may hold anything, off the import path.
            child = subprocess.run(
                [sys.executable, "-P", "-m", __name__],
                input=pickle.dumps((work, answer, limit_s)),
                capture_output=True,
                timeout=limit_s,
            )
        except subprocess.TimeoutExpired:
            raise TooLarge(
                f"Reading {described} took over {MAX_READ_MINUTES} minutes; export only the architecture."
            ) from None
        if child.returncode:
            raise _failure(child, described)
        result = pickle.loads(answer.read_bytes())
    if isinstance(result, RoomtoneError):
        raise result
    return result


def _failure(child: subprocess.CompletedProcess[bytes], described: str) -> Exception:
    status = child.returncode
    if status == 1:
        return RuntimeError(child.stderr.decode(errors="replace"))
    if status == errno.ENOSPC:
        return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if status == errno.ENOMEM or (sys.platform != "win32" and status == -signal.SIGKILL):
        return TooLarge(
            f"Reading {described} was stopped, most likely for lack of memory; free some, or export less of it."
        )
    return BadInput(f"The IFC reader crashed on a damaged record in {described}; export the model again.")


def _answer() -> None:
    work, answer, limit_s = pickle.load(sys.stdin.buffer)
    # Ends a hang, even in native code, that outlives the parent and its timeout.
    faulthandler.dump_traceback_later(limit_s + 1, exit=True)
    # Keeps the working copy where the parent clears it away, even after a crash.
    tempfile.tempdir = str(answer.parent)
    try:
        result = work()
    except RoomtoneError as error:
        result = error
    answer.write_bytes(pickle.dumps(result))


if __name__ == "__main__":
    try:
        _answer()
    except MemoryError:
        sys.exit(errno.ENOMEM)
    except OSError as failure:
        if not is_disk_full(failure):
            raise
        sys.exit(errno.ENOSPC)
