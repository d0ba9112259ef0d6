"""Keeps one live camera's counts flowing into the store, and says how that is going."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress

from ingest.cameras.address import parse_address
from ingest.cameras.recorder import Camera, Count, Recorder
from ingest.cameras.stream import Stream
from ingest.running import FeedRun
from twin.errors import Unavailable
from twin.wording import counted

_OVERLOAD_SHOWN_S = 60


def run_feed(run: FeedRun) -> None:
    recorder = Recorder(run.database, run.site, Camera.from_dict(run.feed.settings["camera"]))
    with Stream(parse_address(run.feed.settings["url"])) as stream:
        for _, state, healthy in watch(stream, recorder):
            run.report(state, healthy=healthy)
            if run.stopping.is_set():
                break
    with suppress(Unavailable):
        recorder.flush()


def watch(stream: Stream, recorder: Recorder) -> Iterator[tuple[list[Count], str, bool]]:
    """Without end, and several times a second: the counts just stored, the state, and whether it is healthy."""
    dropped, overloaded_until, outage = 0, -math.inf, None
    while True:
        counts = []
        if frame := stream.next_frame(wait_s=0.2):
            try:
                counts = recorder.see(frame)
                outage = None if counts else outage
            except Unavailable:
                outage = "the database is away; counts wait in memory"
        if stream.dropped > dropped:
            dropped, overloaded_until = stream.dropped, time.monotonic() + _OVERLOAD_SHOWN_S
        if stream.fault:
            yield counts, f"{stream.fault} (trying again)", False
        elif outage:
            yield counts, outage, False
        elif time.monotonic() < overloaded_until:
            yield counts, "overloaded, so frames are dropped; use a smaller stream or more cores", False
        elif stream.received:
            yield (
                counts,
                f"watching; {counted(dropped, 'frame')} dropped so far" if dropped else "watching",
                True,
            )
        else:
            yield counts, "starting", False
