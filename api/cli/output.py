"""Printing answers for people and for programs."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Any

from twin.progress import OnProgress

if TYPE_CHECKING:
    from pydantic import BaseModel

Columns = Mapping[str, str | Callable[[Any], object]]
"""Heading to attribute name or function."""


def say(text: str = "") -> None:
    print(_plain(text), flush=True)


def warn(text: str) -> None:
    """On stderr, so that it is not mixed with an answer."""
    print(_plain(text), file=sys.stderr, flush=True)


def _plain(text: str) -> str:
    """Names come from users' files, so control characters in them never reach the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def print_json(answer: "BaseModel | Iterable[BaseModel]") -> None:
    """A list is streamed, one item a line."""
    from pydantic import BaseModel

    if isinstance(answer, BaseModel):
        print(answer.model_dump_json(indent=2))
        return
    separator = "["
    for item in answer:
        sys.stdout.write(f"{separator}\n{item.model_dump_json()}")
        separator = ","
    print("[]" if separator == "[" else "\n]")


def print_list(items: "Iterable[BaseModel]", columns: Columns, *, as_json: bool, if_empty: str = "") -> None:
    if as_json:
        print_json(items)
    elif not print_table(items, columns):
        say(if_empty)


def print_table(items: Iterable[object], columns: Columns) -> int:
    """Plain aligned columns, which stay quick for a year of minutes and whole in a pipe."""
    from rich.cells import cell_len

    values = [
        [getattr(item, get) if isinstance(get, str) else get(item) for get in columns.values()]
        for item in items
    ]
    if not values:
        return 0
    numeric = [
        any(isinstance(value, int | float) for value in column) for column in zip(*values, strict=True)
    ]
    rows = [list(columns), *([as_text(value) for value in row] for row in values)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        pads = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        say(
            "  ".join(
                pad + cell if right else cell + pad
                for cell, pad, right in zip(row, pads, numeric, strict=True)
            ).rstrip()
        )
    return len(values)


def as_text(value: object) -> str:
    match value:
        case None:
            return "-"
        case float():
            return f"{value:z.2f}"
        case datetime():
            return value.isoformat(timespec="seconds")
        case list():
            return ", ".join(map(str, value)) or "-"
    return str(value)


def say_model(model: str, evidence: str) -> None:
    from api.wording import describe_model

    say(describe_model(model, evidence))


@contextmanager
def progress(description: str) -> Iterator[OnProgress]:
    """A bar on a terminal's stderr. It pulses until it is given the fraction that is done."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None)
        yield lambda fraction: bar.update(task, total=1, completed=fraction)
