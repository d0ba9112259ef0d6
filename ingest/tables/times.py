"""A table's time columns as microseconds since 1970, UTC."""

import re
from collections.abc import Iterator, Sequence
from datetime import tzinfo
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ingest.tables.cells import cast_all, labels, matches, plain_numbers, text
from ingest.tables.clock import timezone_in, utc_offsets
from ingest.tables.dates import date_order_in, readings_of_date
from ingest.tables.options import DateOrder
from ingest.tables.table import Chunk, Table
from twin.errors import BadInput
from twin.times import DAY, FOREVER, HOUR, MINUTE, SECOND

NO_TIME = np.iinfo(np.int64).min
_EXCEL_DAYS_AT_1970 = 25_569
_RESPELLINGS = {
    r"[\s\pZ]+": " ",
    r"^'": "",
    r"^((?:19|20)\d{6})[T _]?(\d\d)(\d\d)(\d\d)([^\d].*)?$": r"\1 \2:\3:\4\5",
    r"^((?:19|20)\d\d[01]\d[0-3]\d)[T _]?(\d\d)(\d\d)$": r"\1 \2:\3",
    r"(\d[ T_]\d\d?)[.-](\d\d)[.-](\d\d)$": r"\1:\2:\3",
    r"(\d \d\d?)[.h](\d\d)$": r"\1:\2",
    r"(?i)( \d\d?) ?([ap]m)$": r"\1:00 \2",
}
_STAMP = (
    r"(?i)^(?P<date>[^:]*?)(?:(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r"[\s\pZ]*(?:(?P<half>[ap])\.? ?m\b\.?)?(?P<rest>[^:\d].*)?)?$"
)


class Times(NamedTuple):
    wall: NDArray[np.int64]
    """What the clock showed, or NO_TIME if the cell is not a time."""
    offset_before: NDArray[np.int64]
    offset_after: NDArray[np.int64]
    """The two differ only within a change of the clocks."""


class TimeReader:
    def __init__(
        self,
        table: Table,
        *,
        time: int,
        date: int | None,
        zone_column: int | None,
        name: str,
        zone: tzinfo,
        date_order: DateOrder | None,
        now: int,
    ) -> None:
        self._table, self._time, self._date, self._name, self._now = table, time, date, name, now
        self._zone_column = zone_column
        self.zone = zone
        self.used_zone = False
        self._declared = date_order
        self._hinted = date_order_in(table.headers[time if date is None else date])

    def read(self, chunk: Chunk) -> Times:
        wall, before, after = self._parse(self._cells(chunk))
        wall = np.where((wall > -FOREVER) & (wall < FOREVER), wall, NO_TIME)
        local = (before == NO_TIME) & (wall != NO_TIME)
        before, after = (np.where(offset == NO_TIME, 0, offset) for offset in (before, after))
        if self._zone_column is not None:
            cells = labels(chunk.columns[self._zone_column])
            zones = [timezone_in(name, self.zone) for name in cells.names]
            named = local & np.array([bool(name) for name in cells.names])[cells.codes]
            wall[named & np.array([zone is None for zone in zones])[cells.codes]] = NO_TIME
            _set_offsets(Times(wall, before, after), named, zones, cells.codes)
            local &= ~named
        if local.any():
            self.used_zone = True
            before[local], after[local] = utc_offsets(wall[local], self.zone)
        return Times(wall, before, after)

    def _cells(self, chunk: Chunk) -> pa.Array:
        cells = chunk.columns[self._time]
        if self._date is None:
            return cells if pa.types.is_timestamp(cells.type) else text(cells)
        return _joined(text(chunk.columns[self._date]), text(cells))

    def _parse(self, cells: pa.Array) -> Times:
        """The offsets too are NO_TIME where the cell gives none."""
        if pa.types.is_timestamp(cells.type):
            stamps = cells.cast(pa.timestamp("us", cells.type.tz), safe=False)
        else:
            stamps = cast_all(cells, pa.timestamp("us")) or cast_all(cells, pa.timestamp("us", "UTC"))
        if stamps is not None:
            wall = stamps.cast(pa.int64()).fill_null(NO_TIME).to_numpy()
            offset = np.full(len(wall), 0 if stamps.type.tz else NO_TIME)
            return Times(wall, offset, offset)
        encoded = pc.dictionary_encode(cells)
        distinct, codes = encoded.dictionary, encoded.indices.to_numpy()
        wall, before = _from_numbers(distinct)
        after = before.copy()
        written = np.flatnonzero(wall == NO_TIME)
        if len(written):
            wall[written], before[written], after[written] = self._from_text(distinct.take(written))
        return Times(wall[codes], before[codes], after[codes])

    def _from_text(self, cells: pa.Array) -> Times:
        parts = _parts(cells)
        hour, minute, second = (_part_numbers(parts[name]) for name in ("hour", "minute", "second"))
        morning, afternoon = matches(parts["half"], "[aA]"), matches(parts["half"], "[pP]")
        possible = (minute < 60) & (second < 61) & ((hour < 24) | (hour + minute + second == 24))
        possible &= ~(morning & (hour > 12))
        hour = np.where(morning | afternoon, hour % 12 + 12 * afternoon, hour)
        clock = np.round(hour * HOUR + minute * MINUTE + second * SECOND).astype(np.int64)

        times = Times(*np.full((3, len(cells)), NO_TIME))
        dates = labels(parts["day"])
        days, zones = zip(*map(self._day_and_zone, dates.names), strict=True)
        day = np.array([NO_TIME if day is None else day for day in days])[dates.codes]
        possible &= day != NO_TIME
        times.wall[possible] = day[possible] * DAY + clock[possible]
        _set_offsets(times, possible, zones, dates.codes)
        return times

    def _day_and_zone(self, label: str) -> tuple[int | None, tzinfo | None]:
        date, zone_text = _date_and_zone(label)
        zone = timezone_in(zone_text, self.zone) if zone_text else None
        readings = readings_of_date(date)
        if (zone_text and zone is None) or not readings:
            return None, None
        day = readings.get(None if None in readings else self._declared or self._order)
        return (day if day is not None and abs(day) * DAY < FOREVER else None), zone

    @cached_property
    def _order(self) -> DateOrder:
        """The one order that reads all of the file's dates."""
        dates = {date: found for date in self._dates() if (found := self._plausible_readings(date))}
        orders: list[DateOrder] = ["dmy", "mdy", "ymd"]
        fitting = [order for order in orders if all(order in found for found in dates.values())]
        if self._hinted in fitting:
            return self._hinted
        # Year first is a rival only where it is usual: with hyphens, as in 24-03-15.
        if len(fitting) > 1 and not any("-" in date for date in dates):
            fitting = [order for order in fitting if order != "ymd"]
        doubtful = [date for date, found in dates.items() if len({found[order] for order in fitting}) > 1]
        if fitting and not doubtful:
            return fitting[0]
        if doubtful:
            choices = " or ".join(f"--date-order {order}" for order in fitting)
            raise BadInput(f"Nothing in {self._name} settles the order of {doubtful[0]!r}; give {choices}.")
        day_first, month_first = (
            next((date for date, found in dates.items() if other not in found), next(iter(dates)))
            for other in ("mdy", "dmy")
        )
        raise BadInput(
            f"{self._name} mixes orders of day and month, as in {day_first!r} and {month_first!r}; "
            "correct it, or give --date-order dmy or --date-order mdy."
        )

    def _plausible_readings(self, date: str) -> dict[DateOrder | None, int]:
        found = readings_of_date(date)
        if None in found:
            return {}
        return {order: day for order, day in found.items() if order != "ymd" or day * DAY <= self._now + DAY}

    def _dates(self) -> Iterator[str]:
        for chunk in self._table.chunks():
            for label in _parts(self._cells(chunk).unique())["day"].unique().to_pylist():
                yield _date_and_zone(label)[0]


def _set_offsets(
    times: Times, wanted: NDArray[np.bool_], zones: Sequence[tzinfo | None], codes: NDArray[np.int32]
) -> None:
    """Row i is in `zones[codes[i]]`."""
    for zone in filter(None, set(zones)):
        rows = wanted & np.array([other == zone for other in zones])[codes]
        times.offset_before[rows], times.offset_after[rows] = utc_offsets(times.wall[rows], zone)


def _parts(cells: pa.Array) -> dict[str, pa.Array]:
    """The clock's fields, and under "day" what stands before and after them."""
    usual = matches(cells, r"^[^']*\d:\d\d")
    if not usual.all():
        unusual = cells.filter(~usual)
        for pattern, replacement in _RESPELLINGS.items():
            unusual = pc.replace_substring_regex(unusual, pattern, replacement)
        cells = pc.replace_with_mask(cells, pa.array(~usual), unusual)
    found = pc.extract_regex(cells, _STAMP)
    parts = {field.name: text(pc.struct_field(found, field.name)) for field in found.type}
    parts["day"] = pc.binary_join_element_wise(parts["date"], parts["rest"], "|")
    return parts


def _date_and_zone(label: str) -> tuple[str, str]:
    date, _, rest = label[:100].partition("|")
    if not date:  # 14:30 01/03/2024
        return rest.strip(" ,"), ""
    if year := re.search(r"(?:^| )((?:19|20)\d\d)$", rest):  # Fri Mar 1 14:30:00 UTC 2024
        return f"{date} {year[1]}", rest[: year.start()]
    return date.strip(" ,T"), rest.removesuffix("Uhr")


def _part_numbers(cells: pa.Array) -> NDArray[np.float64]:
    digits = pc.if_else(pc.equal(cells, ""), "0", pc.replace_substring(cells, ",", "."))
    numbers: NDArray[np.float64] = digits.cast(pa.float64()).to_numpy()
    return numbers


def _from_numbers(cells: pa.Array) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Excel serials and epoch counts, whose sizes for 1990 to 2100 do not overlap."""
    wall, offset = np.full(len(cells), NO_TIME), np.full(len(cells), NO_TIME)
    numbers = plain_numbers(pc.replace_substring(cells, ",", "."))
    # A spreadsheet shows long numbers as 1.70929E+12, and saves them so, with the time lost.
    numbers = np.where(matches(cells, r"^\d([.,]\d{0,5})?E"), np.nan, numbers)
    serial = (numbers > 20_000) & (numbers < 80_000)
    wall[serial] = np.round((numbers[serial] - _EXCEL_DAYS_AT_1970) * 86_400).astype(np.int64) * SECOND
    for per_second in (1, 10**3, 10**6, 10**9):
        epoch = (numbers > 3e8 * per_second) & (numbers < 4.2e9 * per_second)
        wall[epoch], offset[epoch] = np.round(numbers[epoch] * (SECOND / per_second)), 0
    return wall, offset


def _joined(dates: pa.Array, clocks: pa.Array) -> pa.Array:
    """Date and time columns as one. Spreadsheets add a midnight or a day zero, or give serials."""
    days = labels(dates)
    dates = pa.array(map(_date_only, days.names), pa.string()).take(days.codes)
    times = labels(clocks)
    clocks = pa.array(map(_clock_only, times.names), pa.string()).take(times.codes)
    joined = pc.binary_join_element_wise(dates, clocks, " ")
    complete = pc.match_substring_regex(clocks, r"\d[-/.]\w+[-/.]\d.*:|^\d{9}")
    return pc.if_else(pc.or_(complete, pc.equal(clocks, "")), clocks, joined)


def _date_only(cell: str) -> str:
    if re.fullmatch(r"[2-7][0-9]{4}", cell):
        return str(np.datetime64(int(cell) - _EXCEL_DAYS_AT_1970, "D"))
    return re.sub(r"[ T]\d\d?:\d\d.*", "", cell)


def _clock_only(cell: str) -> str:
    if re.fullmatch(r"0|0[.,][0-9]+(e-[0-9]+)?", cell) and not re.fullmatch(r"0\.[0-5][05]", cell):
        seconds = round(float(cell.replace(",", ".")) * 86_400)
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return re.sub(r"^(1899-12-3[01]|1900-01-01|1970-01-01)[ T]", "", cell)
