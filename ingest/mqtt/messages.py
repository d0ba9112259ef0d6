"""A message, the values in it, and what every preset does with one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, NamedTuple

from paho.mqtt.client import topic_matches_sub
from pydantic_core import from_json

from ingest.feed import FeedBatch, Signal
from twin import times
from twin.errors import BadInput

LARGEST_PAYLOAD = 256 << 10

Reading = tuple[Signal, int, float]


class Message(NamedTuple):
    topic: str
    payload: bytes
    arrived: int
    retained: bool = False
    """Kept by the broker from some unknown time before we subscribed."""
    qos: int = 0
    packet_id: int = 0


class Malformed(Exception):
    """Says why without quoting the payload, so it is fit to show."""


class Decoder(ABC):
    """One preset's reading of one connection's messages."""

    context_topics: Sequence[str] = ()
    """Retained topics that must be known before a backlog can be understood."""
    hold_s: int | None = None
    """How long a reading holds, where the source reports on change."""

    def __init__(self, topics: Sequence[str]) -> None:
        self.topics = topics
        self.trouble = ""
        """Why the source itself gives nothing now."""
        self.last_fault = ""
        # A session keeps the subscriptions of earlier settings too.
        self._is_wanted = lru_cache(maxsize=20_000)(partial(_matches, topics))

    @abstractmethod
    def decode(self, message: Message) -> Iterable[Reading]: ...

    def repeats(self, now: int) -> Iterable[Reading]:
        """Values that are known to hold still."""
        return ()

    def read(self, messages: Iterable[Message], batch: FeedBatch, *, now: int) -> None:
        readings: list[Reading] = []
        for message in messages:
            try:
                if message.payload and self._is_wanted(message.topic):
                    readings += list(self.decode(message))
            except Malformed as fault:
                batch.malformed += 1
                self.last_fault = f"a message on {message.topic[:100]!r} {fault}"
        for signal, time, value in (*readings, *self.repeats(now)):
            batch.add(signal, time, value)
            if self.hold_s and signal.sensor:
                batch.on_change[signal.sensor] = self.hold_s


def _matches(filters: Sequence[str], topic: str) -> bool:
    return any(topic_matches_sub(wanted, topic) for wanted in filters)


def parse_json(payload: bytes, *, largest: int = LARGEST_PAYLOAD) -> Any:
    if len(payload) > largest:
        raise Malformed(f"is larger than {largest >> 10} KiB")
    try:
        return from_json(payload.removeprefix(b"\xef\xbb\xbf"))
    except ValueError:
        raise Malformed("is not JSON, or is nested more than 200 deep") from None


def dig(value: Any, *path: str) -> Any:
    """What lies at a path of keys and list positions, or None."""
    for key in path:
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and key.isdecimal() and len(key) < 10 and int(key) < len(value):
            value = value[int(key)]
        else:
            return None
    return value


def as_number(value: Any) -> float | None:
    if type(value) in (float, int, str, bytes):
        with suppress(ValueError, OverflowError):
            return float(value)
    return None


def as_name(value: Any) -> str:
    if type(value) not in (str, int) or not (name := " ".join(str(value).split())):
        raise Malformed("names no device or zone")
    return name


def as_instant(value: Any, timezone: str = "UTC") -> int:
    """ISO 8601, or seconds to nanoseconds since 1970, which their size tells apart."""
    if (number := as_number(value)) is not None:
        for below, microseconds in ((1e11, 1e6), (1e14, 1e3), (1e17, 1), (1e20, 1e-3)):
            if 0 <= number < below:
                return round(number * microseconds)
    elif isinstance(value, str):
        with suppress(BadInput):
            return times.parse_instant(value, timezone)
    raise Malformed("has no usable time")


def base_topic(topics: Sequence[str], usual: str) -> str:
    """For a source whose topics all lie under one prefix."""
    base = topics[0].removesuffix("/#").rstrip("/") if topics else usual
    if len(topics) > 1 or {"+", "#"} & set(base):
        raise BadInput(f"This preset takes one base topic; write it like --topic {usual}.")
    return base
