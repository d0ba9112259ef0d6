"""A study's own tables, such as routes and aligned walks, as frames of times, text and numbers."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ingest.tables.cells import NumberReader, matches, text
from ingest.tables.clock import find_timezone, timezone_in
from ingest.tables.elapsed import date_elapsed, is_elapsed
from ingest.tables.formats import open_tables
from ingest.tables.headers import meaning_of, units_and_words
from ingest.tables.options import ReadOptions, without_options
from ingest.tables.report import shortened
from ingest.tables.table import Table
from ingest.tables.times import NO_TIME, TimeReader
from ingest.units import folded, parse_unit, to_stored_unit
from twin.channels import CHANNELS
from twin.errors import BadInput, TooLarge
from twin.times import now

MOST_ROWS = 20_000_000

Naming = Callable[[str], str | None]
"""The column that a header stands for, if any."""


def plain_name(header: str) -> str:
    """`Participant ID` as participant, and `Height (m)` as height."""
    words = units_and_words(re.sub(r"[(\[].*", "", header))[1]
    return re.sub(r" (id|name|m|us|s)$", "", words).replace(" ", "_")


@without_options()
def read_columns(
    path: Path,
    naming: Naming,
    options: ReadOptions,
    *,
    texts: Collection[str],
    may_be_elapsed: bool = False,
    start: int | None = None,
) -> pd.DataFrame:
    """`time` in microseconds and the named columns, indexed by line. Channels are in their stored units.

    Elapsed times count from `start`.
    """

    def name_of(header: str) -> str | None:
        role = meaning_of(header).role
        return naming(header) or (role if role in ("time", "date") else None)

    frames = []
    for table, columns in _tables(path, name_of, options):
        if "date" in columns and "time" not in columns:
            columns["time"] = columns.pop("date")
        if "time" in columns and len(columns) > 1:
            first = "".join(table.first_row[columns["time"] :][:1])
            elapsed = may_be_elapsed and "date" not in columns and is_elapsed(first)
            times = () if elapsed else ("time",)
            rows = _read_table(table, columns, options, texts=texts, times=times, name=path.name)
            if elapsed and rows:
                frame, header = pd.concat(rows), table.headers[columns["time"]]
                time = date_elapsed(frame["time"].to_numpy(), header, start=start, name=path.name)
                rows = [frame.assign(time=time)[time != NO_TIME]]
            frames += rows
    if not frames:
        raise BadInput(f"{path.name} has no rows under a header with `time` in it; check the file.")
    return pd.concat(frames)


@without_options()
def read_list(
    path: Path,
    naming: Naming,
    *,
    needs: Sequence[str],
    texts: Collection[str],
    times: Collection[str] = (),
    timezone: str = "UTC",
) -> pd.DataFrame:
    """A table that is no time series, indexed by line. It may have no rows, and an empty time is NO_TIME."""
    frames, lacking, options = [], needs[0], ReadOptions(timezone)
    for table, columns in _tables(path, naming, options):
        if absent := [name for name in needs if name not in columns]:
            lacking = absent[0]
            continue
        rows = _read_table(
            table, columns, options, texts=texts, times=times, name=path.name, needs_times=False
        )
        frames.append(pd.concat(rows) if rows else pd.DataFrame(columns=list(columns)))
    if not frames:
        raise BadInput(f"{path.name} has no column {lacking}; add it, or correct its header.")
    return pd.concat([frame for frame in frames if len(frame)] or frames)


def check_filled(rows: pd.DataFrame, columns: Iterable[str], file: str) -> None:
    for name in columns:
        if (blank := rows[name].isna() | rows[name].isin(["", np.inf, -np.inf])).any():
            raise BadInput(f"Line {blank.idxmax()} of {file} has no {name}; fill it in on every row.")


def check_one_spelling(rows: pd.DataFrame, columns: Iterable[str]) -> None:
    for key in columns:
        names = pd.Series(rows[key].unique())
        if len(twice := names[names.str.casefold().duplicated(keep=False)]):
            raise BadInput(f"The {key} names {', '.join(twice[:4])} differ only in case; write each one way.")


def _tables(path: Path, name_of: Naming, options: ReadOptions) -> Iterator[tuple[Table, dict[str, int]]]:
    def score(row: Sequence[str]) -> int:
        return sum(name_of(cell) is not None for cell in row)

    for table in open_tables(path, options, name=path.name, score=score):
        yield table, _find_columns(table, name_of, path.name)


def _find_columns(table: Table, name_of: Naming, name: str) -> dict[str, int]:
    columns: dict[str, int] = {}
    ranks = [meaning_of(header).rank for header in table.headers]
    for index in np.argsort(ranks, kind="stable").tolist():
        column = name_of(table.headers[index])
        if column and ranks[columns.setdefault(column, index)] == ranks[index] and columns[column] != index:
            one, other = shortened(table.headers[columns[column]]), shortened(table.headers[index])
            raise BadInput(f"In {name}, both {one!r} and {other!r} give {column}; remove one of them.")
    return columns


def _read_table(
    table: Table,
    columns: dict[str, int],
    options: ReadOptions,
    *,
    texts: Collection[str],
    times: Collection[str],
    name: str,
    needs_times: bool = True,
) -> list[pd.DataFrame]:
    local = find_timezone(options.timezone)
    clocks = {
        key: TimeReader(
            table,
            time=at,
            date=columns.get("date"),
            zone_column=None,
            name=name,
            zone=timezone_in(table.headers[at], local, is_header=True) or local,
            date_order=options.date_order,
            now=now(),
        )
        for key, at in columns.items()
        if key in times
    }
    numeric = {key: at for key, at in columns.items() if key not in (*texts, *times, "date")}
    numbers = NumberReader(table, list(numeric.values()), name=name, decimal=options.decimal)
    frames, count = [], 0
    for whole in table.chunks():
        filled = np.logical_or.reduce([_is_filled(whole.columns[at]) for at in columns.values()])
        chunk = whole.take(np.flatnonzero(filled))
        if not len(chunk.lines):
            continue
        if (count := count + len(chunk.lines)) > MOST_ROWS:
            raise TooLarge(f"{name} has more than {MOST_ROWS:,} rows; keep one row a second.")
        faults = {
            "has more cells than the header, or an open quote": (chunk.cell_counts > len(table.headers))
            | (chunk.cell_counts == 0)
        }
        found: dict[str, NDArray[np.generic]] = {}
        for key, clock in clocks.items():
            wall, before, after = clock.read(chunk)
            where = "" if needs_times else f" as its {key}"
            wanted = needs_times | _is_filled(chunk.columns[columns[key]])
            faults[f"has no date and time like 2026-03-02T08:00:00Z{where}"] = wanted & (wall == NO_TIME)
            faults[f"has a time in a change of the clocks{where}, and no UTC offset"] = before != after
            found[key] = np.where(wall == NO_TIME, NO_TIME, wall - before)
        found |= {key: _strings(chunk.columns[at]) for key, at in columns.items() if key in texts}
        for key, at in numeric.items():
            values, faults[f"has a value for {key} that is not a number"], typed = numbers.read(
                chunk.columns[at]
            )
            unit = (meaning_of(table.headers[at]).unit or CHANNELS[key].unit) if key in CHANNELS else None
            found[key] = to_stored_unit(values, channel=key, unit=unit) if unit else values
            if typed and (unit := "µS" if key == "gsr" else unit):
                is_other = [
                    folded(cell) not in ("", "°", folded(unit)) and parse_unit(cell) != unit
                    for cell in typed.names
                ]
                faults[f"gives {key} in another unit than its column's {unit}"] = np.array(is_other)[
                    typed.codes
                ]
        for fault, rows in faults.items():
            if rows.any():
                raise BadInput(f"Line {chunk.lines[rows][0]} of {name} {fault}; correct it.")
        frames.append(pd.DataFrame(found, index=chunk.lines))
    return frames


def _is_filled(cells: pa.Array) -> NDArray[np.bool_]:
    return matches(text(cells), "(?s).")


def _strings(cells: pa.Array) -> NDArray[np.generic]:
    strings: NDArray[np.generic] = text(cells).to_numpy(zero_copy_only=False)
    return strings
