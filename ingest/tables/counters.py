"""Whether a counter's column holds counts per interval or running totals, which its header cannot be trusted to say."""

import re
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ingest.counters import DIRECTIONS, TOTALS
from ingest.tables.headers import Meaning, units_and_words
from ingest.tables.report import FileReport, shortened
from ingest.tables.vocabulary import RUNNING_WORDS
from twin.errors import BadInput
from twin.times import HOUR

_KINDS = {"count": "counts per interval", "total": "running totals"}
# Counts do not climb for so long, and totals are not reset so often.
_HALF_A_DAY = 12 * HOUR
_LARGE = 10_000


@dataclass
class _Course:
    """How one gate's values move from each time to the next."""

    values: int = 0
    large: int = 0
    clashes: int = 0
    """Different values at one time, as when two gates are taken for one."""
    rises: int = 0
    falls: int = 0
    has_close_falls: bool = False
    span: int = 0

    def add(self, time: NDArray[np.int64], value: NDArray[np.float64]) -> None:
        step, later = np.diff(value), np.diff(time) > 0
        fell_at = time[1:][later & (step < 0)]
        self.values += len(value)
        self.large += int((value >= _LARGE).sum())
        self.clashes += int((~later & (step != 0)).sum())
        self.rises += int((later & (step > 0)).sum())
        self.falls += len(fell_at)
        self.has_close_falls |= bool((np.diff(fell_at) < _HALF_A_DAY).any())
        self.span += int(time[-1] - time[0])

    @property
    def kind(self) -> str | None:
        """None for too few changes, and for a climb that a morning's counts could make too."""
        changes = self.rises + self.falls
        if self.clashes > 0.1 * self.values:
            return None
        if self.has_close_falls and 0.3 <= self.falls / changes <= 0.9 and self.large < self.values / 2:
            return "count"
        is_long = self.rises >= 30 or (self.rises >= 12 and self.span >= _HALF_A_DAY)
        is_high = self.rises >= 2 and self.large == self.values
        return "total" if self.falls <= 0.1 * changes and (is_long or is_high) else None


@dataclass
class _Column:
    header: str
    direction: str
    declared: str | None
    """The kind that the user gave it."""
    courses: dict[int, _Course] = field(default_factory=dict)
    values: int = 0
    fractions: int = 0

    def kind(self) -> str | None:
        """What the values show, or else what the header says beyond doubt. None if these disagree."""
        if self.declared:
            return self.declared
        kinds = {course.kind for course in self.courses.values()} - {None}
        if re.search(rf"\b({RUNNING_WORDS})\b", units_and_words(self.header)[1]):
            kinds.add("total")
        elif not kinds and self.header in DIRECTIONS:
            kinds.add(self.header.partition("_")[0])
        return kinds.pop() if len(kinds) == 1 else None


class CounterSurvey:
    def __init__(self) -> None:
        self._columns: dict[str, _Column] = {}

    def add(
        self,
        header: str,
        meaning: Meaning,
        place: NDArray[np.int64],
        time: NDArray[np.int64],
        value: NDArray[np.float64],
    ) -> None:
        kind, _, direction = (meaning.role or "").partition("_")
        column = self._columns.setdefault(
            header, _Column(header, direction, kind if meaning.rank < 0 else None)
        )
        usable = np.flatnonzero(np.isfinite(value) & (value >= 0))
        column.values += len(usable)
        column.fractions += int((value[usable] % 1 != 0).sum())
        order = usable[np.lexsort((time[usable], place[usable]))]
        for rows in np.split(order, np.flatnonzero(np.diff(place[order])) + 1):
            if len(rows):
                column.courses.setdefault(int(place[rows[0]]), _Course()).add(time[rows], value[rows])

    def settle(self, report: FileReport, *, name: str) -> dict[str, Meaning]:
        meanings: dict[str, Meaning] = {}
        loaded: list[_Column] = []
        kinds = {header: column.kind() for header, column in self._columns.items()}
        for header in sorted(
            kinds, key=lambda header: (kinds[header] != "total", not self._columns[header].declared)
        ):
            column, shown = self._columns[header], shortened(header)
            rival = next(
                (other for other in loaded if _replaces(other, column, meanings[other.header])), None
            )
            if not column.courses:
                meanings[header] = Meaning(None, reason="no values that are counts")
            elif column.fractions > 0.1 * column.values and not column.declared:
                meanings[header] = Meaning(None, reason="not whole numbers, so not a count of people")
            elif rival and column.courses.keys() <= rival.courses.keys():
                meanings[header] = Meaning(
                    None, reason=f"these people are taken from {shortened(rival.header)!r}"
                )
            elif rival:
                raise BadInput(
                    f"In {name}, {shown!r} and {shortened(rival.header)!r} count the same people at some gates "
                    f'only; split the file, or give --column "{shown}=ignore".'
                )
            elif kind := kinds[header]:
                meanings[header] = Meaning(f"{kind}_{column.direction}", qualifier=header)
                loaded.append(column)
                if not column.declared:
                    report.note(f"{shown!r} was read as {_KINDS[kind]}.")
            else:
                raise BadInput(
                    f"In {name}, the values of {shown!r} do not settle whether they are counts per interval or "
                    f'running totals; give --column "{shown}=count_{column.direction}" or '
                    f'--column "{shown}=total_{column.direction}".'
                )
        return meanings


def _replaces(loaded: _Column, column: _Column, meaning: Meaning) -> bool:
    """Totals replace counts, since they make up for lost rows; the user's choice replaces any other."""
    if loaded.direction != column.direction or loaded.courses.keys().isdisjoint(column.courses):
        return False
    return (meaning.role in TOTALS and column.kind() != "total") or bool(
        loaded.declared and not column.declared
    )
