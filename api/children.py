"""Scheduled work in a process of its own and at low priority, so that serving and scoring never wait for it."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Generator, Iterator

from api.logs import start_logging
from twin.settings import Settings, read_settings
from twin.store.database import Database

_PAUSE_S = 300
_log = logging.getLogger("roomtone")


def run_child(module: str, settings: Settings) -> Generator[None, None, int]:
    """Steps until the module has run, and returns its exit status. Leaving early stops it."""
    env = os.environ | {"ROOMTONE_DATABASE_URL": settings.store_url, "ROOMTONE_ANALYSE": settings.analyse}
    child = subprocess.Popen([sys.executable, "-P", "-m", module], env=env, start_new_session=True)
    try:
        while child.poll() is None:
            time.sleep(0.1)
            yield
    finally:
        if child.poll() is None:
            # With Radiance's processes.
            os.killpg(child.pid, signal.SIGTERM) if os.name == "posix" else child.terminate()
            child.wait()
    return child.returncode


def run_sole_child(database: Database, duty: str, module: str, settings: Settings) -> Iterator[None]:
    """Unless another worker has that duty. After a failure it waits, since the next try may well fail too."""
    with database.sole_duty(duty) as won:
        failed = won and (yield from run_child(module, settings))
    if failed:
        _log.warning("The %s failed, and will be tried again in %d minutes.", duty, _PAUSE_S // 60)
        for _ in range(_PAUSE_S):
            time.sleep(1)
            yield


def become_child() -> None:
    start_logging(read_settings().log_format)
    if os.name == "posix":
        os.nice(10)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
