"""Time zones, and wall-clock times across a change of the clocks. Times are microseconds since 1970."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
from numpy.typing import NDArray

from twin.errors import BadInput
from twin.times import DAY, MINUTE

# Only names with one common meaning. CST, IST and BST are known where they are the building's own.
_ABBREVIATION_HOURS = {
    **{"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3},
    **{"SGT": 8, "HKT": 8, "AWST": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}
# In a header these may mean the local clock, summer time included, so they are known only as the building's.
_WINTER_NAMES = {"WET", "CET", "EET", "AEST", "NZST", "EST", "MST", "PST"}
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([-+−]) ?(0?\d|1[0-4])(?::?([0-5]\d)(?::00)?)?(?![\d:])", re.IGNORECASE)


def find_timezone(name: str) -> tzinfo:
    zone = _iana_zones().get(name.strip().casefold())
    if zone:
        return ZoneInfo(zone)
    if offset := _OFFSET.fullmatch(name.strip()):
        return _fixed(offset)
    raise BadInput(f"There is no time zone {name!r}; use a name such as Asia/Singapore, or UTC+8.")


def timezone_in(text: str, local: tzinfo, *, is_header: bool = False) -> tzinfo | None:
    """The zone that a header, or the end of a cell, names."""
    seasons = [datetime(2025, month, 15, tzinfo=local) for month in (1, 7)]
    names = re.findall(r"[A-Za-z]+(?:/[\w+-]+){1,2}", text)
    named = next((find_timezone(name) for name in names if name.casefold() in _iana_zones()), None)
    if named and is_header:
        return named
    offset = _OFFSET.search(text)
    if offset and (not is_header or re.match(r"(?i)utc|gmt|.\d\d:\d\d", offset[0].strip())):
        # Windows labels a zone by its winter offset: "(UTC+01:00) Amsterdam, Berlin".
        is_label = is_header and re.match(r"\) [A-Z]", text[offset.end() :])
        winter = min(season.utcoffset() or timedelta() for season in seasons)
        return local if is_label and _fixed(offset).utcoffset(None) == winter else _fixed(offset)
    if named:
        return named
    words = re.findall(r"[A-Z]+", text.upper().replace("MESZ", "CEST").replace("MEZ", "CET"))
    if {"UTC", "GMT", "Z"} & set(words):
        return UTC
    own = {season.tzname(): season for season in seasons}
    for word in words:
        # A header that says CET or EST/EDT means the local clock, summer time included.
        if word in own and is_header and not (own[word].dst() and len(own.keys() & set(words)) == 1):
            return local
        if word in own:
            return timezone(own[word].utcoffset() or timedelta())
        if is_header and word in _WINTER_NAMES:
            return None
        if word in _ABBREVIATION_HOURS:
            return timezone(timedelta(hours=_ABBREVIATION_HOURS[word]))
    return None


def utc_offsets(wall: NDArray[np.int64], zone: tzinfo) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each wall time's offset before and after any change of the clocks that it falls in.

    The first is larger in the repeated hour, and smaller in the skipped one.
    """
    days, day_of = np.unique(wall // DAY, return_inverse=True)
    starts = np.array([_offset(day * DAY, zone, 0) for day in days.tolist()], np.int64)
    ends = np.array([_offset((day + 1) * DAY, zone, 1) for day in days.tolist()], np.int64)
    before, after = starts[day_of], starts[day_of]
    changing = np.flatnonzero((starts != ends)[day_of])
    minutes, minute_of = np.unique(wall[changing] // MINUTE, return_inverse=True)
    for fold, offsets in enumerate((before, after)):
        by_minute = np.array([_offset(minute * MINUTE, zone, fold) for minute in minutes.tolist()], np.int64)
        offsets[changing] = by_minute[minute_of]
    return before, after


def is_second_pass(wall: NDArray[np.int64]) -> NDArray[np.bool_] | None:
    """Which of a source's times in a repeated hour, oldest first, came after the clocks went back.

    None if the hour is passed only once, so that the order says nothing.
    """
    steps = np.diff(wall)
    if (steps > 0).all():
        return None
    for turns in (np.flatnonzero(steps <= 0), np.flatnonzero(steps < 0)):
        if len(turns) == 1:
            return np.arange(len(wall)) > turns[0]
    # Sorted by wall time, or written twice over: a time's occurrences take turns.
    order = np.argsort(wall, kind="stable")
    second = np.empty(len(wall), bool)
    second[order] = (np.arange(len(wall)) - np.searchsorted(wall[order], wall[order])) % 2 == 1
    return second


def _offset(wall: int, zone: tzinfo, fold: int) -> int:
    moment = (datetime(1970, 1, 1, tzinfo=zone) + timedelta(microseconds=wall)).replace(fold=fold)
    return (moment.utcoffset() or timedelta()) // timedelta(microseconds=1)


def _fixed(offset: re.Match[str]) -> tzinfo:
    size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
    return timezone(size if offset[1] == "+" else -size)


@cache
def _iana_zones() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones()}
