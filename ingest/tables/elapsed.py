"""A column of times that count from a recording's start, and not from a clock."""

import re

import numpy as np
from numpy.typing import NDArray

from ingest.tables.headers import units_and_words
from ingest.tables.times import NO_TIME
from twin.errors import BadInput
from twin.times import DAY, MINUTE, SECOND, Instants

_LONGEST = 31 * DAY
_MICROSECONDS = {
    r"ns(ecs?)?|nano\w*": 1e-3,
    r"us(ecs?)?|micro\w*": 1,
    r"ms(ec\w*)?|milli\w*": 1e3,
    r"min(ute)?s?": MINUTE,
}


def is_elapsed(first_cell: str) -> bool:
    return bool(re.fullmatch(r"\d{1,8}([.,]\d+)?", first_cell.strip()))


def date_elapsed(values: NDArray[np.float64], header: str, *, start: int | None, name: str) -> Instants:
    """The first value is at `start`. They are seconds unless the header names another unit."""
    if values[0] > 20_000 and np.nanmax(values) - values[0] < 1:
        raise BadInput(
            f"The times in {name} are a spreadsheet's day numbers; format them as dates and times."
        )
    if start is None:
        raise BadInput(f"{name} has no clock times; give the time of its first sample as the walk's start.")
    words = units_and_words(header)[1]
    unit = next(
        (size for names, size in _MICROSECONDS.items() if re.search(rf"\b({names})\b", words)), SECOND
    )
    since = values - values[0]
    known = np.abs(since) <= _LONGEST / unit
    return np.where(known, start + (np.where(known, since, 0) * unit).round().astype(np.int64), NO_TIME)
