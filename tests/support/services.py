"""`roomtone serve` or `roomtone worker` as a process that can be killed and started again."""

import os
import secrets
import socket
import subprocess
from contextlib import suppress

import httpx2

from tests.support.server import ROOMTONE, wait_for


def free_port():
    """Below those that the kernel hands out, or any connection could take it while its server is down."""
    while True:
        port = 10_000 + secrets.randbelow(15_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


class Service:
    def __init__(self, command, env, log):
        self._command, self._env, self._log = [ROOMTONE, *map(str, command)], os.environ | env, log

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        with self._log.open("ab") as output:
            self.process = subprocess.Popen(self._command, env=self._env, stdout=output, stderr=output)

    def kill(self):
        self.process.kill()
        self.process.wait()


def wait_until_healthy(client):
    def is_healthy():
        with suppress(httpx2.TransportError):
            return client.get("/api/v1/health").is_success

    wait_for(is_healthy, 60)
