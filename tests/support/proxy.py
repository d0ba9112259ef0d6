"""A relay to a local port, whose connections can be cut, silenced or left hanging."""

import ctypes
import socket
import struct
import threading
from contextlib import suppress
from urllib.parse import urlsplit

_ATTACH_FILTER, _DETACH_FILTER = 26, 27
# Linux's socket filter, with the one instruction "keep none of this packet".
_KEEP_NOTHING = ctypes.create_string_buffer(struct.pack("HBBI", 0x06, 0, 0, 0))
_FILTER = struct.pack("HP", 1, ctypes.addressof(_KEEP_NOTHING))


class Proxy:
    def __init__(self, target_port):
        self._target, self._is_cut, self._sockets = ("127.0.0.1", target_port), False, set()
        self._is_deaf, self._stuck, self._closed = False, set(), threading.Event()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.kill()
        self._closed.set()
        _shut(self._listener)
        self._listener.close()

    def relayed(self, url):
        return url.replace(f":{urlsplit(url).port}/", f":{self.port}/")

    def start(self):
        """Takes new connections again. The old ones stay as they are."""
        self._is_cut = False
        if self._is_deaf:
            self._listener.setsockopt(socket.SOL_SOCKET, _DETACH_FILTER, 0)
            self._is_deaf = False

    def kill(self):
        """Drops what is in flight, and every new connection until `start`."""
        self._is_cut = True
        _shut(*self._sockets.copy())

    def hang(self):
        """Passes on nothing more of the open connections, not even their end. The kernel still answers."""
        self._stuck |= self._sockets

    def silence(self):
        """As a pulled cable: the relay's own sockets drop every packet, so not even the kernel answers."""
        self._is_deaf = True
        for each in (self._listener, *self._sockets.copy()):
            with suppress(OSError):
                each.setsockopt(socket.SOL_SOCKET, _ATTACH_FILTER, _FILTER)
        self.hang()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=self._listener.accept()[:1], daemon=True).start()

    def _relay(self, near):
        with suppress(OSError), near, socket.create_connection(self._target) as far:
            self._sockets |= {near, far}
            back = threading.Thread(target=self._copy, args=(far, near), daemon=True)
            back.start()
            self._copy(near, far)
            back.join()
            self._sockets -= {near, far}

    def _copy(self, source, sink):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while (data := source.recv(65536)) and not self._is_cut and source not in self._stuck:
                sink.sendall(data)
        if source in self._stuck:
            self._closed.wait()
        _shut(source, sink)


def _shut(*sockets):
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
