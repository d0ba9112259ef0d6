"""Tables with a time and a skin conductance: plain ones, and Shimmer's, whose second row holds the units."""

import re
from collections.abc import Callable, Sequence
from datetime import tzinfo
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ingest.tables.cells import NumberReader, matches, text, without_absurd
from ingest.tables.clock import is_second_pass, timezone_in
from ingest.tables.elapsed import date_elapsed, is_elapsed
from ingest.tables.formats import open_tables
from ingest.tables.headers import meaning_of
from ingest.tables.options import ReadOptions, without_options
from ingest.tables.table import Chunk, Table
from ingest.tables.times import NO_TIME, TimeReader
from ingest.wearables.beats import Beats, beats_of_intervals, beats_of_pulse
from ingest.wearables.recording import Acceleration, Recording, make_recording
from twin.errors import BadInput
from twin.times import now

MOST_UNREADABLE_SHARE = 0.01
_STANDARD_GRAVITY = 9.80665
_TO_MICROSIEMENS = {"s": 1e6, "ms": 1e3, "us": 1.0, "ns": 1e-3, "mho": 1e6, "umho": 1.0, "umhos": 1.0}
_TO_OHMS = {"ohm": 1.0, "ohms": 1.0, "kohm": 1e3, "kohms": 1e3}
_SPELLINGS = {"μ": "u", "ω": "ohm", r"\b(micro|milli|nano|kilo) ": r"\1", "micro": "u", "milli": "m"}
_SPELLINGS |= {"nano": "n", "kilo": "k", "siemens?": "s"}
_GSR = r"\b(gsr|eda|ea|conductance|resistance|electrodermal|galvanic)\b"
_INTERVAL = r"\b(ibi|rr|rri|r r|nn|ppi|inter ?beat)\b"
_PULSE = r"\b(ppg|bvp)\b"
_DERIVED = r"\b(z|range|tonic|phasic|scr|peaks?|quality|uncal|adc)\b"
_NAME_WORDS = _GSR + r"|\b(skin|activity|response|level|value|raw|mean|in|cal|shimmer \w+)\b"


class _Columns(NamedTuple):
    time: int
    date: int | None
    value: int
    axes: list[int]


@without_options()
def read_table(path: Path, *, zone: tzinfo, start: int | None) -> Recording:
    name = path.name
    table = _table_with(path, _is_gsr)
    if table is None:
        raise BadInput(
            f"{name} is no known wearable's file and has no gsr column; head its columns time,gsr."
        )
    columns = _find_columns(table.headers, name)
    labels = _labels(table, columns)
    numbers = NumberReader(table, [columns.value, *columns.axes], name=name, decimal=None)
    chunks = _samples(table, columns)
    if not chunks:
        raise BadInput(f"{name} has no row with both a time and a skin conductance; export it again.")
    cells = [numbers.read(chunk.columns[columns.value]) for chunk in chunks]
    gsr = _microsiemens(np.concatenate([part.values for part in cells]), labels[columns.value], name)
    typed = {unit for part in cells if part.units for unit in part.units.names}
    if any(_words(unit) not in ("", _unit(labels[columns.value]) or "us") for unit in typed):
        raise BadInput(f"The cells of {name} carry units; name one in the header instead, as in gsr (nS).")
    time = _times(table, chunks, columns, labels[columns.time], zone=zone, start=start, name=name)
    ragged = np.concatenate([chunk.cell_counts != len(table.headers) for chunk in chunks])
    unreadable = (time == NO_TIME) | ragged | np.concatenate([part.unreadable for part in cells])
    if unreadable.sum() > max(1, MOST_UNREADABLE_SHARE * len(time)):
        line = np.concatenate([chunk.lines for chunk in chunks])[unreadable][0]
        raise BadInput(
            f"{name} has {unreadable.sum():,} unreadable rows, the first on line {line}; "
            "write times as 2026-03-02T08:00:00.250 and values as 1.25."
        )
    acceleration = None
    if columns.axes:
        g = np.column_stack([_values(numbers, chunks, at) for at in columns.axes])
        scale = _STANDARD_GRAVITY if re.search(r"\bm ?s", _words(labels[columns.axes[0]])) else 1
        acceleration = Acceleration(time[~unreadable], g[~unreadable] / scale)
    device = "Shimmer" if "shimmer" in _words(labels[columns.value]) else "table"
    return make_recording(device, time[~unreadable], gsr[~unreadable], acceleration, name=name)


@without_options()
def read_table_beats(path: Path, *, zone: tzinfo, start: int | None) -> Beats | None:
    """From a column of intervals, each at the time of the beat that ends it, or else from a pulse wave."""
    name = path.name
    table = _table_with(path, _is_heart)
    if table is None:
        return None
    found = [at for at, header in enumerate(table.headers) if _is_heart(header)]
    intervals = [at for at in found if re.search(_INTERVAL, _words(table.headers[at]))]
    columns = _with_times(table.headers, (intervals or found)[0], [], name)
    if not (chunks := _samples(table, columns)):
        return None
    numbers = NumberReader(table, [columns.value], name=name, decimal=None)
    values = _values(numbers, chunks, columns.value)
    label = _labels(table, columns)[columns.time]
    time = _times(table, chunks, columns, label, zone=zone, start=start, name=name)
    # Shimmer writes -1 between beats.
    known = (time != NO_TIME) & (values > 0 if intervals else np.isfinite(values))
    if not known.any():
        return None
    if not intervals:
        return beats_of_pulse(time[known], values[known], name=name)
    in_seconds = np.median(values[known]) < 10  # No heart beats every 10 ms, or every 10 s.
    return beats_of_intervals(time[known], values[known] * (1000 if in_seconds else 1))


def _table_with(path: Path, is_wanted: Callable[[str], bool]) -> Table | None:
    def known_names(row: Sequence[str]) -> int:
        return any(map(is_wanted, row)) + any(_time_rank(cell) is not None for cell in row)

    tables = open_tables(path, ReadOptions("UTC"), name=path.name, score=known_names)
    return next((table for table in tables if any(map(is_wanted, table.headers))), None)


def _labels(table: Table, columns: _Columns) -> list[str]:
    has_units = not re.search(r"\d", "".join(table.first_row[columns.time :][:1]))
    units = (table.first_row if has_units else []) + [""] * len(table.headers)
    return [f"{header} {unit}".strip() for header, unit in zip(table.headers, units, strict=False)]


def _samples(table: Table, columns: _Columns) -> list[Chunk]:
    chunks = [chunk.take(np.flatnonzero(_is_sample(chunk, columns))) for chunk in table.chunks()]
    return [chunk for chunk in chunks if len(chunk.lines)]


def _values(numbers: NumberReader, chunks: list[Chunk], column: int) -> NDArray[np.float64]:
    return without_absurd(np.concatenate([numbers.read(chunk.columns[column]).values for chunk in chunks]))


def _is_heart(header: str) -> bool:
    return bool(re.search(f"{_INTERVAL}|{_PULSE}", _words(header)))


def _words(label: str) -> str:
    words = " ".join(re.findall(r"[^\W_]+", label[:300].casefold()))
    for spelling, short in _SPELLINGS.items():
        words = re.sub(spelling, short, words)
    return words


def _is_gsr(header: str) -> bool:
    return bool(re.search(_GSR, _words(header))) and not re.search(_DERIVED, _words(header))


def _time_rank(header: str) -> int | None:
    """Lower for the surer of two time columns; None for other columns."""
    if re.search(r"(?i)timestamp(sync)?_unix", header):
        return -1
    meaning = meaning_of(header)
    if meaning.role == "time":
        return meaning.rank
    return 9 if re.search(r"^(t|seconds|elapsed)\b|timestamp", _words(header)) else None


def _find_columns(headers: list[str], name: str) -> _Columns:
    words = [_words(header) for header in headers]
    gsr = [at for at, header in enumerate(headers) if _is_gsr(header)]
    gsr = [at for at in gsr if "resistance" not in words[at]] or gsr
    if len(gsr) > 1:
        raise BadInput(f"{name} has {len(gsr)} columns of skin conductance; keep only the walker's own.")
    axes = [
        next(
            (at for at, word in enumerate(words) if re.search(rf"\bacc\w* ?(\w+ )?{axis}\b(?! uncal)", word)),
            -1,
        )
        for axis in "xyz"
    ]
    return _with_times(headers, gsr[0], axes if min(axes) >= 0 else [], name)


def _with_times(headers: list[str], value: int, axes: list[int], name: str) -> _Columns:
    times = [(rank, at) for at, header in enumerate(headers) if (rank := _time_rank(header)) is not None]
    date = next((at for at, header in enumerate(headers) if meaning_of(header).role == "date"), None)
    if times:
        return _Columns(min(times)[1], date, value, axes)
    if date is None:
        raise BadInput(f"{name} has no time column; head its columns time,gsr.")
    return _Columns(date, None, value, axes)


def _is_sample(chunk: Chunk, columns: _Columns) -> NDArray[np.bool_]:
    """Leaves out blank rows, units, repeated headers and notes, none of which has a digit in both cells."""
    has_time, has_value = (matches(text(chunk.columns[at]), r"\pN") for at in (columns.time, columns.value))
    return has_time & has_value


def _unit(label: str) -> str:
    return next((word for word in _words(label).split()[::-1] if word in _TO_MICROSIEMENS | _TO_OHMS), "")


def _microsiemens(values: NDArray[np.float64], label: str, name: str) -> NDArray[np.float64]:
    values, unit = without_absurd(values), _unit(label)
    if unit in _TO_OHMS:
        # An open circuit is often written as 0 or -1.
        return np.divide(1e6 / _TO_OHMS[unit], values, out=values * 0, where=values > 1e-30)
    if not unit and ("resistance" in _words(label) or re.sub(_NAME_WORDS, "", _words(label)).strip()):
        raise BadInput(f"The unit of {label[:60]!r} in {name} is unknown; head it gsr (µS), (nS) or (kOhm).")
    return values * _TO_MICROSIEMENS[unit or "us"]


def _times(
    table: Table,
    chunks: list[Chunk],
    columns: _Columns,
    label: str,
    *,
    zone: tzinfo,
    start: int | None,
    name: str,
) -> NDArray[np.int64]:
    if columns.date is None and is_elapsed(chunks[0].row(0)[columns.time]):
        numbers = NumberReader(table, [columns.time, columns.value], name=name, decimal=None)
        # The clock starts with the first timed row, even where that has no value in this column.
        head = _values(numbers, [next(table.chunks())], columns.time)
        first = head[np.isfinite(head)][:1]
        values = np.concatenate([first, _values(numbers, chunks, columns.time)])
        return date_elapsed(values, label, start=start, name=name)[len(first) :]
    reader = TimeReader(
        table,
        time=columns.time,
        date=columns.date,
        zone_column=None,
        name=name,
        zone=timezone_in(label, zone, is_header=True) or zone,
        date_order=None,
        now=now(),
    )
    wall, before, after = map(np.concatenate, zip(*map(reader.read, chunks), strict=True))
    changing = np.flatnonzero(before != after)
    if len(changing):
        second_pass = is_second_pass(wall[changing])
        if second_pass is None or (np.diff(wall[changing]) < 0).sum() != 1:
            raise BadInput(
                f"{name} was recorded as the clocks changed; write its times with an offset, like +02:00."
            )
        before[changing] = np.where(second_pass, after[changing], before[changing])
    return np.where(wall == NO_TIME, NO_TIME, wall - before)
