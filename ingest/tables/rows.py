"""Give each row of a table its time and its place, and reject those that have none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ingest.batch import CLOCK_TOLERANCE, EARLIEST
from ingest.tables.cells import labels
from ingest.tables.clock import is_second_pass
from ingest.tables.layout import Layout, Names
from ingest.tables.places import Places
from ingest.tables.report import FileReport, shortened
from ingest.tables.table import Chunk, Table
from ingest.tables.times import NO_TIME, TimeReader, Times
from ingest.units import folded
from twin.errors import BadInput
from twin.progress import OnProgress
from twin.times import DAY, HOUR

_STEPS_THAT_SETTLE_DIRECTION = 1_000


@dataclass(frozen=True)
class Rows:
    chunk: Chunk
    time: NDArray[np.int64]
    place: NDArray[np.int64]
    """An index into `Places.known`."""


class RowReader:
    """Rows in an hour that the clocks repeat come last, once the whole file has shown their order."""

    def __init__(
        self,
        table: Table,
        layout: Layout,
        *,
        name: str,
        names: Names,
        times: TimeReader,
        places: Places,
        report: FileReport,
        now: int,
    ) -> None:
        self._table, self._layout, self._name, self._names = table, layout, name, names
        self._times, self._places, self._report, self._now = times, places, report, now
        self._label_ids: dict[str, int] = {}
        self._held: list[tuple[Rows, Times, NDArray[np.int64]]] = []
        self._is_first_chunk = True
        self._direction = 0
        self._first_wall = np.iinfo(np.int64).max
        self._last_wall = NO_TIME

    def read(self, progress: OnProgress) -> Iterator[Rows]:
        for chunk in self._table.chunks():
            times = self._times.read(chunk)
            good = self._timed_rows(chunk, times)
            place = self._places.of_rows(chunk, good, self.reject)
            good &= place >= 0
            stream = place << 32 | self._label_codes(chunk)
            self._follow_direction(stream[good], times.wall[good])
            rows = Rows(chunk, times.wall - times.offset_before, place)
            repeated = good & (times.offset_before > times.offset_after)
            if self._is_first_chunk:
                self._check_rows_apart(_only(rows, good & ~repeated), stream[good & ~repeated])
                self._is_first_chunk = False
            if repeated.any():
                held = Times(*(part[repeated] for part in times))
                self._held.append((_only(rows, repeated), held, stream[repeated]))
            progress(chunk.fraction_read)
            yield self._not_in_future(_only(rows, good & ~repeated))
        yield from map(self._not_in_future, self._repeated_hours())

    def reject(self, reason: str, chunk: Chunk, rows: NDArray[np.bool_], column: int | None = None) -> None:
        if rows.any():
            cells = chunk.row(int(rows.argmax()))
            example = (self._table.delimiter or " | ").join(cells).rstrip(",;|\t ")
            if self._table.sheet:
                reason = f"{reason.removesuffix('.')} (sheet {self._table.sheet!r})."
            self._report.reject(
                reason, chunk.lines[rows].tolist(), example if column is None else cells[column]
            )

    def _timed_rows(self, chunk: Chunk, times: Times) -> NDArray[np.bool_]:
        good = ~self._furniture(chunk, times.wall == NO_TIME)
        self._report.rows += int(good.sum())
        counts, time = chunk.cell_counts, self._layout.roles["time"]
        skipped = (
            "The clocks skipped this time when they went forward; if the logger keeps one offset all year, "
            "give it, as in --timezone UTC+1."
        )
        for reason, bad, column in (
            ("A quote is opened and never closed.", counts == 0, None),
            ("The row has more cells than the header.", counts > len(self._table.headers), None),
            ("The row has fewer cells than the header.", counts < self._layout.cells_needed, None),
            ("The time is missing or unreadable.", times.wall == NO_TIME, None),
            ("The time is before 1990.", times.wall - times.offset_before < EARLIEST, time),
            (skipped, times.offset_before < times.offset_after, time),
        ):
            self.reject(reason, chunk, good & bad, column)
            good &= ~bad
        return good

    def _furniture(self, chunk: Chunk, timeless: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Blank rows, comments, the units row and repeats of the header."""
        found = np.zeros(len(timeless), bool)
        candidates = np.flatnonzero(timeless & (chunk.cell_counts > 0))
        columns = [column.take(candidates).cast(pa.string()).to_pylist() for column in chunk.columns]
        time = self._layout.roles["time"]
        for index, *cells in zip(candidates.tolist(), *columns, strict=True):
            row = [(cell or "").strip().removeprefix("\ufeff") for cell in cells]
            if self._is_header(row, time, int(chunk.lines[index])):
                found[index] = True
            else:
                is_comment = row[0].startswith("#") and not re.match(r"#(N/A|[A-Z/0]+[!?]|#+)$", row[0])
                found[index] = not any(row) or is_comment or row == self._layout.units_row
        return found

    def _is_header(self, row: list[str], time: int, line: int) -> bool:
        headers = self._table.headers
        if not headers[time] or headers[time] not in row:
            return row == headers
        if list(map(folded, row)) == list(map(folded, headers)):
            return True
        if self._names.score(row) > 1:
            raise BadInput(f"{self._name} starts another table at line {line}; give each a file of its own.")
        return False

    def _check_rows_apart(self, rows: Rows, stream: NDArray[np.int64]) -> None:
        """Several rooms under a header that is not known would overwrite each other."""
        order = np.lexsort((rows.time, stream))
        ties = np.flatnonzero((np.diff(rows.time[order]) == 0) & (np.diff(stream[order]) == 0))
        if len(ties) * 4 <= len(order):
            return
        for column in self._layout.unknown:
            cells = labels(rows.chunk.columns[column])
            if "" not in cells.names and (cells.codes[order[ties]] != cells.codes[order[ties + 1]]).all():
                header = shortened(self._table.headers[column])
                raise BadInput(
                    f"In {self._name}, rows of one time and place differ in {header!r}; "
                    f'say what it is with --column "{header}=zone", =sensor, =time or =ignore.'
                )
        self._report.note(
            "Many rows have the time and place of another, and only the last value of each counts; "
            "check that the times have not lost their seconds."
        )

    def _label_codes(self, chunk: Chunk) -> NDArray[np.int64]:
        if "channel" not in self._layout.roles:
            return np.zeros(len(chunk.lines), np.int64)
        found = labels(chunk.columns[self._layout.roles["channel"]])
        ids = [self._label_ids.setdefault(name, len(self._label_ids)) for name in found.names]
        return np.array(ids, np.int64)[found.codes]

    def _follow_direction(self, stream: NDArray[np.int64], wall: NDArray[np.int64]) -> None:
        self._first_wall = int(wall.min(initial=self._first_wall))
        self._last_wall = int(wall.max(initial=self._last_wall))
        if abs(self._direction) < _STEPS_THAT_SETTLE_DIRECTION:
            order = np.argsort(stream, kind="stable")
            self._direction += int(np.sign(np.diff(wall[order]))[np.diff(stream[order]) == 0].sum())

    def _repeated_hours(self) -> Iterator[Rows]:
        if not self._held:
            return
        wall = np.concatenate([times.wall for _, times, _ in self._held])
        stream = np.concatenate([stream for _, _, stream in self._held])
        second = np.zeros(len(wall), bool)
        order = np.lexsort((wall // DAY, stream))
        breaks = np.flatnonzero((np.diff(stream[order]) != 0) | (np.diff(wall[order] // DAY) != 0)) + 1
        for run in np.split(order, breaks):
            run = run[::-1] if self._direction < 0 else run
            second[run] = self._second_pass(wall[run])
        start = 0
        for rows, times, _ in self._held:
            is_second, start = second[start : start + len(times.wall)], start + len(times.wall)
            offset = np.where(is_second, times.offset_after, times.offset_before)
            yield Rows(rows.chunk, times.wall - offset, rows.place)

    def _second_pass(self, wall: NDArray[np.int64]) -> NDArray[np.bool_]:
        second = is_second_pass(wall)
        if second is not None:
            return second
        # A file that starts in the hour and runs on past it starts after the change.
        starts_here = self._first_wall // HOUR == wall[0] // HOUR
        runs_on = self._last_wall // HOUR > wall[-1] // HOUR
        taken = "second" if starts_here and runs_on else "first"
        self._report.note(
            f"The clocks went back on {np.datetime64(int(wall[0] // DAY), 'D')}, and a source passes through "
            f"the repeated hour only once; it was taken as the {taken}."
        )
        return np.full(len(wall), starts_here and runs_on)

    def _not_in_future(self, rows: Rows) -> Rows:
        future = rows.time > self._now + CLOCK_TOLERANCE
        reason = "The time is in the future; check the logger's clock and --timezone."
        self.reject(reason, rows.chunk, future, self._layout.roles["time"])
        return _only(rows, ~future)


def _only(rows: Rows, keep: NDArray[np.bool_]) -> Rows:
    if keep.all():
        return rows
    return Rows(rows.chunk.take(np.flatnonzero(keep)), rows.time[keep], rows.place[keep])
