"""A real RTSP server on loopback, with a password, and a camera that publishes to it."""

import json
import shutil
import subprocess
import threading
from contextlib import contextmanager, suppress
from fractions import Fraction
from urllib.parse import quote

import av
import pytest

from tests.support.server import wait_for
from tests.support.services import free_port

PASSWORD = "s3cret@#word"
_RATE = 5


@contextmanager
def rtsp_server(folder):
    """Gives its process and its host with the port. The user is `viewer`."""
    if not (program := shutil.which("mediamtx")):
        pytest.skip("mediamtx is not on PATH; see .ci/mediamtx")
    port = free_port()
    user = {"user": "viewer", "pass": PASSWORD, "permissions": [{"action": "publish"}, {"action": "read"}]}
    settings = {
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        "readTimeout": "60s",
        "authInternalUsers": [user],
        "paths": {"all_others": {}},
    } | dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False)
    (folder / "mediamtx.yml").write_text(json.dumps(settings))
    log = folder / "mediamtx.log"
    with log.open("wb") as output, subprocess.Popen([program], cwd=folder, stdout=output) as process:
        try:
            wait_for(lambda: f":{port}" in log.read_text(), 20)
            yield process, f"127.0.0.1:{port}"
        finally:
            process.kill()


@contextmanager
def publishing(host, picture):
    """Sends one RGB picture over and over, in real time, to the path `hall`."""
    url, done = f"rtsp://viewer:{quote(PASSWORD, safe='')}@{host}/hall", threading.Event()
    output = av.open(url, "w", format="rtsp", options={"rtsp_transport": "tcp"})
    stream = output.add_stream("libx264", rate=_RATE, options={"tune": "zerolatency", "g": str(_RATE)})
    stream.height, stream.width = picture.shape[:2]
    output.start_encoding()

    def send():
        number = 0
        with suppress(av.FFmpegError), output:
            while not done.wait(1 / _RATE):
                frame = av.VideoFrame.from_ndarray(picture)
                frame.pts, frame.time_base, number = number, Fraction(1, _RATE), number + 1
                output.mux(stream.encode(frame))

    thread = threading.Thread(target=send, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join(5)
