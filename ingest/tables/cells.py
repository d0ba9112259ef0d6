"""Columns of cells as labels and numbers."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ingest.tables.table import Table
from twin.errors import BadInput

_NO_VALUE = (
    r"(?i)^([-–—?.*]*|#?n[/.]?a\.?|-?nan|nat|nil|null|\\n|\(null\)|<na>|none|missing|no ?data"
    r"|unknown|unavailable)$"
)
_NUMBER_AND_UNIT = r"^'?(?P<number>[-+]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?)[\s\pZ]*(?P<unit>(?:[^\d.,:-].*)?)$"
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_OTHER_MARK = {".": ",", ",": "."}


class Labels(NamedTuple):
    """Text with few distinct values: row i holds `names[codes[i]]`."""

    names: list[str]
    codes: NDArray[np.int32]


class Numbers(NamedTuple):
    values: NDArray[np.float64]
    """NaN where the cell is empty or unreadable."""
    unreadable: NDArray[np.bool_]
    units: Labels | None = None
    """What was typed after each number."""


def text(cells: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(cells.cast(pa.string()).fill_null(""))


def labels(cells: pa.Array) -> Labels:
    encoded = pc.dictionary_encode(cells, null_encoding="encode")
    return Labels(text(encoded.dictionary).to_pylist(), encoded.indices.to_numpy())


def matches(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)
    return found


def cast_all(cells: pa.Array, to: pa.DataType) -> pa.Array | None:
    """None unless every cell casts. A failing cast is slow, so a few cells are tried first."""
    try:
        cells.slice(0, 50).cast(to)
        return cells.cast(to)
    except pa.ArrowInvalid:
        return None


def plain_numbers(cells: pa.Array) -> NDArray[np.float64]:
    """NaN where the text is not a number as a program writes it."""
    return _floats(pc.if_else(pc.match_substring_regex(cells, _PLAIN), cells, None).cast(pa.float64()))


def without_absurd(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """NaN for what no device measures, and arithmetic would overflow on."""
    return np.where(np.abs(values) < 1e30, values, np.nan)


class NumberReader:
    """Reads the numbers of some columns, which together settle whether 1,234 is about one or a thousand."""

    def __init__(self, table: Table, columns: Sequence[int], *, name: str, decimal: str | None) -> None:
        self._table, self._columns, self._name, self._declared = table, columns, name, decimal

    def read(self, cells: pa.Array) -> Numbers:
        if cells.type in (pa.float64(), pa.int64()):
            return Numbers(_floats(cells.cast(pa.float64(), safe=False)), np.zeros(len(cells), bool))
        cells = cells.cast(pa.string())
        plain = cast_all(pc.if_else(pc.equal(cells, ""), None, cells), pa.float64())
        if plain is not None:
            values = _floats(plain)
            if not pc.any(pc.match_substring(cells, ".")).as_py() or self._point_is_decimal:
                return Numbers(values, np.zeros(len(cells), bool))
        encoded = pc.dictionary_encode(cells, null_encoding="encode")
        distinct, codes = text(encoded.dictionary), encoded.indices.to_numpy()
        digits, units = _digits_and_units(distinct)
        values = plain_numbers(self._without_grouping(digits))
        unreadable = np.isnan(values) & ~matches(distinct, _NO_VALUE)
        typed = labels(pc.if_else(np.isnan(values), "", units))
        per_row = Labels(typed.names, typed.codes[codes]) if any(typed.names) else None
        return Numbers(values[codes], unreadable[codes], per_row)

    def _without_grouping(self, digits: pa.Array) -> pa.Array:
        for mark in ",.":
            grouped = matches(digits, _grouped(mark))
            either = matches(digits, _either(mark))
            if either.any() and self._is_decimal(mark, digits[int(either.argmax())].as_py()):
                grouped &= ~either
            digits = pc.if_else(grouped, pc.replace_substring(digits, mark, ""), digits)
        return pc.replace_substring(digits, ",", ".")

    def _is_decimal(self, mark: str, example: str) -> bool:
        if mark == "." and self._point_is_decimal:
            return True
        decimal = self._declared or self._shown_mark
        if decimal is None:
            raise BadInput(
                f"In {self._name}, {example} may have a decimal mark or a thousands mark; "
                'say which is the decimal mark with --decimal "." or --decimal ",".'
            )
        return decimal == mark

    @cached_property
    def _point_is_decimal(self) -> bool:
        if self._table.delimiter is None:  # Number cells are spelled with a point whatever the user's locale.
            return self._shown_mark != ","
        decimal = self._declared or self._shown_mark
        return decimal == "." or (decimal is None and self._table.delimiter != ";")

    @cached_property
    def _shown_mark(self) -> str | None:
        """The decimal mark of the first chunk that shows any; None if it shows both."""
        for chunk in self._table.chunks():
            distinct = pa.concat_arrays([text(chunk.columns[index].unique()) for index in self._columns])
            digits, _ = _digits_and_units(distinct.filter(matches(distinct, "[.,]")))
            shown = [
                mark
                for mark in ".,"
                if (matches(digits, rf"[{mark}]\d+$") & ~matches(digits, _thousands(mark))).any()
            ]
            if shown:
                return shown[0] if len(shown) == 1 else None
        return None


def _either(mark: str) -> str:
    return rf"^[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$"


def _thousands(mark: str) -> str:
    return rf"^[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+$"


def _grouped(mark: str) -> str:
    return _thousands(mark).removesuffix("$") + rf"([{_OTHER_MARK[mark]}]\d*)?$"


def _digits_and_units(cells: pa.Array) -> tuple[pa.Array, pa.Array]:
    cells = pc.replace_substring_regex(pc.utf8_normalize(cells, "NFKC"), "^[−–]", "-")
    cells = pc.replace_substring_regex(cells, r"(\d)[ '’](\d{3})", r"\1\2")
    parts = pc.extract_regex(cells, _NUMBER_AND_UNIT)
    return text(pc.struct_field(parts, "number")), text(pc.struct_field(parts, "unit"))


def _floats(numbers: pa.Array) -> NDArray[np.float64]:
    values: NDArray[np.float64] = numbers.to_numpy(zero_copy_only=False)
    return values
