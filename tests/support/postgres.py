"""A PostgreSQL server of a test's own, which it may kill."""

import os
import secrets
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import pytest

from tests.support.server import wait_for
from tests.support.services import free_port

_MEGABYTE = 2**20
_USER = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.geteuid() == 0 else {}


class Postgres:
    def __init__(self, programs, folder):
        self._programs, self._folder, self._port, self._process = programs, folder, free_port(), None
        self._largest_file = None
        password = secrets.token_hex()
        self.url = f"postgresql://postgres:{password}@127.0.0.1:{self._port}/postgres"
        (folder / "password").write_text(password)
        if _USER:
            for path in (folder, folder / "password"):
                shutil.chown(path, "postgres")
        options = "-D data -U postgres --pwfile password -A scram-sha-256 -E UTF8 --locale C --no-sync"
        assert self._run("initdb", f"{options} --wal-segsize 1").wait() == 0

    def start(self):
        def is_up():
            # A server refuses to start while the last one's processes are still dying.
            if self._process is None or self._process.poll() is not None:
                self._process = self._run(
                    "postgres", f"-D data -h 127.0.0.1 -p {self._port} -c unix_socket_directories="
                )
            with suppress(psycopg.OperationalError), psycopg.connect(self.url):
                return True

        wait_for(is_up, 60)

    def kill(self):
        """SIGKILL for the server and every process of it, so that it has to recover from its log."""
        self._process.send_signal(signal.SIGSTOP)
        pid = self._process.pid
        # Until it has stopped it may fork, and a child that survived would keep the next server from starting.
        os.waitid(os.P_PID, pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        for child in children:
            with suppress(ProcessLookupError):
                os.kill(int(child), signal.SIGKILL)
        self._process.kill()
        self._process.wait()

    def stop(self):
        if self._process:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()

    @contextmanager
    def full_disk(self):
        """A megabyte is left on its own disk. Where it has none, no file can grow past that instead."""
        if self._folder.is_mount():
            ballast = self._folder / "ballast"
            with ballast.open("wb") as file:
                os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(self._folder).free - _MEGABYTE)
            yield
            ballast.unlink()
        else:
            self._restart(largest_file=_MEGABYTE)
            yield
            self._restart(largest_file=None)

    def _restart(self, *, largest_file):
        self._largest_file = largest_file
        self.stop()
        self.start()

    def _run(self, program, options):
        limit = ["prlimit", f"--fsize={self._largest_file}"] if self._largest_file else []
        command = [*limit, self._programs / program, *options.split()]
        return subprocess.Popen(command, cwd=self._folder, **_USER)


@contextmanager
def own_postgres(*, own_disk=False):
    """`own_disk` is granted only where this user may mount one."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not found:
        pytest.skip("PostgreSQL's programs are not in /usr/lib/postgresql")
    with TemporaryDirectory() as folder, ExitStack() as undo:
        if own_disk and not subprocess.call(
            ["mount", "-t", "tmpfs", "-o", "size=80m,mode=700", "tmpfs", folder]
        ):
            undo.callback(subprocess.check_call, ["umount", "--lazy", folder])
        server = Postgres(found[-1].parent, Path(folder))
        undo.callback(server.stop)
        server.start()
        yield server
