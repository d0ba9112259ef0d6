"""A list of sensors as a facility engineer keeps it: a row for each device, and one more for each move."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ingest.batch import EARLIEST
from ingest.tables import vocabulary
from ingest.tables.cells import NumberReader
from ingest.tables.clock import find_timezone, timezone_in
from ingest.tables.formats import open_tables
from ingest.tables.headers import channel_meaning, units_and_words
from ingest.tables.options import ReadOptions
from ingest.tables.report import shortened
from ingest.tables.table import Chunk, Table
from ingest.tables.times import TimeReader
from ingest.units import channel_in_unit, parse_unit
from twin.channels import CHANNELS, find_channel
from twin.errors import BadInput, TooLarge

MOST_ROWS = 50_000

_PERIOD = r"( in)?( (s|sec|seconds|min|mins|minutes|h|hours))?"
# Within a field, a header that matches an earlier text is preferred.
_HEADERS = {
    "name": [*vocabulary.ROLE_NAMES["sensor"], vocabulary.GATE_NAMES, "name|id|(asset )?tag"],
    "channels": [r"channels?( s)?|measures|measurements?|parameters?"],
    "units": [r"units?( s)?|uom"],
    "zone": vocabulary.ROLE_NAMES["zone"],
    **{axis: [rf"(pos(ition)? )?{axis}( coord(inate)?)?( m| metres| meters)?"] for axis in "xyz"},
    "across": [r"across|(other|to) (zone|room|side)|leads to"],
    "since": [
        r"((valid|active|effective) )?(from|since)( date)?( utc)?",
        r"(date )?(install(ed|ation)?|moved?|start)( date| on)?|date",
    ],
    "hold": [rf"hold( time| for)?{_PERIOD}"],
    "interval": [rf"(count(ing)? )?interval{_PERIOD}"],
}
_NOT_A_DEVICE = re.compile(r"(?i)#(\s.*)?|`+|(grand )?totals?:?")
_NOTHING = re.compile(r"(?i)[-–—]*|#?n/?a")


@dataclass(frozen=True)
class ListedSensor:
    origin: str
    """The file and line, for messages."""
    name: str
    channels: list[str] | None
    units: dict[str, str] | None
    zone: str | None
    position: tuple[float, ...] | None
    across: str | None
    retired: bool
    since: int | None
    hold: str | None
    interval: str | None


def read_sensor_list(
    path: Path, options: ReadOptions, *, name: str, now: int
) -> tuple[list[ListedSensor], list[str]]:
    """Its rows, each device's oldest first, and the headers that were not used."""
    rows: list[ListedSensor] = []
    unused: list[str] = []
    for table in open_tables(path, options, name=name, score=lambda row: len(_find_columns(row))):
        columns = _find_columns(table.headers)
        if "name" not in columns or len(columns) < 2:
            continue
        unused += [
            shortened(header)
            for at, header in enumerate(table.headers)
            if header and at not in columns.values()
        ]
        for row in _read_rows(
            table, columns, options, f"{name} (sheet {table.sheet!r})" if table.sheet else name, now
        ):
            rows.append(row)
            if len(rows) > MOST_ROWS:
                raise TooLarge(f"{name} has over {MOST_ROWS:,} rows; check that it is a list of sensors.")
    if not rows:
        raise BadInput(
            f"{name} lists no sensor; give it rows under headers such as device, channels and zone."
        )
    return _in_order(rows), unused


def _find_columns(headers: Sequence[str]) -> dict[str, int]:
    # A bracket may hold a time zone or a pattern of dates.
    words = [units_and_words(re.sub(r"\((UTC|[^)]*[/.-]).*", "", header))[1] for header in headers]
    columns: dict[str, int] = {}
    for field, patterns in _HEADERS.items():
        found = (at for pattern in patterns for at, text in enumerate(words) if re.fullmatch(pattern, text))
        if (column := next(found, None)) is not None:
            columns[field] = column
    return columns


def _read_rows(
    table: Table, columns: dict[str, int], options: ReadOptions, name: str, now: int
) -> Iterator[ListedSensor]:
    axes = [columns[axis] for axis in "xyz" if axis in columns]
    numbers = NumberReader(table, axes, name=name, decimal=options.decimal)
    clock = None
    if "since" in columns:
        local = find_timezone(options.timezone)
        zone = timezone_in(table.headers[columns["since"]], local, is_header=True) or local
        clock = TimeReader(
            table,
            time=columns["since"],
            date=None,
            zone_column=None,
            name=name,
            zone=zone,
            date_order=options.date_order,
            now=now,
        )
    for chunk in table.chunks():
        times = clock.read(chunk) if clock else None
        metres = np.full((len(chunk.lines), 3), np.nan)
        for axis, column in enumerate(axes):
            read = numbers.read(chunk.columns[column])
            in_metres = np.isin(read.units.names, ["", "m"])[read.units.codes] if read.units else True
            metres[:, axis] = np.where(in_metres, read.values, np.nan)
        for at, line in enumerate(chunk.lines.tolist()):
            origin = f"{name}, line {line}"
            try:
                if cells := _cells(table, chunk, at, columns):
                    since = (
                        _instant(cells["since"], *(int(part[at]) for part in times))
                        if times and "since" in cells
                        else None
                    )
                    for field in cells.keys() & {"hold", "interval"}:
                        cells[field] = _duration(cells[field], table.headers[columns[field]])
                    yield _listed(origin, cells, tuple(metres[at].tolist()), since)
            except BadInput as error:
                raise BadInput(f"{origin}: {error}") from None


def _cells(table: Table, chunk: Chunk, at: int, columns: dict[str, int]) -> dict[str, str]:
    """The filled cells by field; none for a blank row, a comment, a footer or a repeated header."""
    row = chunk.row(at)
    if _NOT_A_DEVICE.fullmatch(row[0]) or row == table.headers:
        return {}
    if not 0 < chunk.cell_counts[at] <= len(table.headers):
        raise BadInput("The row does not fit the header; close its quotes, and quote cells that hold commas.")
    return {field: row[column] for field, column in columns.items() if not _NOTHING.fullmatch(row[column])}


def _instant(text: str, wall: int, offset_before: int, offset_after: int) -> int:
    if wall < EARLIEST:
        raise BadInput(f"{shortened(text)!r} is not a date since 1990; write it like 2026-03-02 08:00.")
    if offset_before != offset_after and ":" in text:
        raise BadInput(f"The clocks change at {shortened(text)}; add the offset that you mean.")
    return wall - offset_before


def _duration(text: str, header: str) -> str:
    """As the command takes it: 15m for "15 minutes", for 0:15:00, or for 15 under "Interval (min)"."""
    if clock := re.search(r"(?:^|[ T])(\d\d?):(\d\d)(?::(\d\d))?$", text):
        return f"{int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3] or 0)}s"
    unit = r"(?:(s)(?:ec(?:ond)?s?)?|(m)(?:in(?:ute)?s?)?|(h)(?:(?:ou)?rs?)?)"
    spelled = f"{text} {units_and_words(header)[1].split()[-1]}" if text.isdigit() else text
    match = re.fullmatch(rf"(\d+)\s*{unit}", spelled.lower())
    return "".join(filter(None, match.groups())) if match else text


def _listed(
    origin: str, cells: dict[str, str], position: tuple[float, ...], since: int | None
) -> ListedSensor:
    if "name" not in cells:
        raise BadInput("The row names no device; fill that cell in.")
    zone = cells.get("zone")
    is_retired = (zone or "").casefold() == "retired"
    has_position = zone is None and bool(cells.keys() & set("xyz"))
    if has_position and not np.isfinite(position).all():
        raise BadInput("The position is not three numbers; give x, y and z in the model's metres.")
    channels = [_channel(text) for text in _items(cells.get("channels", ""))]
    return ListedSensor(
        origin=origin,
        name=" ".join(cells["name"].split()),
        channels=channels or None,
        units=_units(_items(cells.get("units", "")), channels) or None,
        zone=None if is_retired else zone,
        position=position if has_position else None,
        across=cells.get("across"),
        retired=is_retired,
        since=since,
        hold=cells.get("hold"),
        interval=cells.get("interval"),
    )


def _items(cell: str) -> list[str]:
    return [item.strip() for item in re.split(r"[,;|+&\n]| / | and ", cell) if item.strip()]


def _channel(text: str) -> str:
    name = "_".join(text.lower().split())
    if name in CHANNELS:
        return name
    meaning = channel_meaning(text)
    if meaning.unit and meaning.role != "voc_index":
        raise BadInput(f"{shortened(text)!r} holds a unit; put that in the units column.")
    # With words to spare, as in "temperature humidity", part of the cell would be lost.
    return meaning.role if meaning.role and not meaning.qualifier else find_channel(shortened(text)).name


def _units(items: list[str], channels: list[str]) -> dict[str, str]:
    """From pairs such as voc=ppb, or from units alone: one for each channel, or each fitting only one."""
    units = {}
    for at, item in enumerate(items):
        channel, _, text = item.replace(":", "=").rpartition("=")
        unit = parse_unit(text)
        if channel:
            takers = [_channel(channel.strip())]
        else:
            takers = [name for name in channels if unit and channel_in_unit(name, unit)]
            takers = [channels[at]] if len(items) == len(channels) and channels[at] in takers else takers
        if len(takers) != 1 and not (takers and unit == "people"):
            raise BadInput(
                f"{shortened(item)!r} is not the unit of one listed channel; write it like voc=ppb."
            )
        units[takers[0]] = text.strip()
    return units


def _in_order(rows: list[ListedSensor]) -> list[ListedSensor]:
    """A device has every channel that its rows give, and one place at a time."""
    channels: dict[str, set[str]] = {}
    placed: dict[tuple[str, int | None], ListedSensor] = {}
    for row in rows:
        channels.setdefault(row.name, set()).update(row.channels or ())
        if row.zone or row.position or row.retired:
            other = placed.setdefault((row.name, row.since), row)
            if (other.zone, other.position, other.across) != (row.zone, row.position, row.across):
                raise BadInput(
                    f"{row.origin}: {shortened(row.name)} has another place at that time ({other.origin}); "
                    "give each move its own date in a column headed from."
                )
    return [
        replace(row, channels=sorted(channels[row.name]) or None)
        for row in sorted(rows, key=lambda row: (row.name, row.since or 0))
    ]
