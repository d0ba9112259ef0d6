"""What a user can say about a file that the file does not say itself."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from twin.errors import BadInput

DateOrder = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True)
class ReadOptions:
    timezone: str
    """For times without an offset, unless the file names a zone: an IANA name or an offset such as UTC+1."""
    zone: str | None = None
    sensor: str | None = None
    units: Mapping[str, str] = field(default_factory=dict)
    """Channel to unit."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Header (or name in a channel column) to a channel, a role such as time or zone, or ignore."""
    date_order: DateOrder | None = None
    decimal: Literal[".", ","] | None = None
    sheet: str | None = None
    encoding: str | None = None


@contextmanager
def without_options() -> Iterator[None]:
    """For a file that no option can describe: a message that offers one says how to save the file instead."""
    try:
        yield
    except BadInput as error:
        cure = "write dates as 2026-03-02, and numbers as 1234.5 with commas between cells"
        cure = "save it as CSV UTF-8" if "--encoding" in str(error) else cure
        raise BadInput(re.sub(r"; [^;]* --[^;]*$", f"; {cure}.", str(error))) from None
