"""What all answers share."""

from collections.abc import Callable, Iterator, Sequence
from math import isfinite
from typing import Any, Generic, TypeVar

from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from twin.building import LONGEST_NAME
from twin.errors import BadInput

Item = TypeVar("Item")

MAX_PAGE = 10_000


class Answer(BaseModel):
    model_config = ConfigDict(
        use_attribute_docstrings=True, validate_by_name=True, serialize_by_alias=True, protected_namespaces=()
    )


class Change(Answer):
    """A request body. A misspelt field is refused rather than ignored."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Page(Answer, Generic[Item]):
    # Pydantic would look for docstrings wherever a Page[...] is written, and fails on some of those lines.
    model_config = ConfigDict(use_attribute_docstrings=False)

    items: list[Item]
    next: int | None = Field(
        examples=[None], description="Repeat the request with this as `cursor`. Null on the last page."
    )


def page_of(items: Sequence[Item], cursor: int | None, limit: int) -> Page[Item]:
    start = cursor or 0
    return Page(
        items=list(items[start : start + limit]), next=start + limit if start + limit < len(items) else None
    )


def page_by_id(found: Sequence[Any], limit: int, describe: Callable[[Any], Item]) -> Page[Item]:
    """From up to `limit` + 1 stored rows, the newest first. The cursor is the last one's id."""
    return Page(
        items=list(map(describe, found[:limit])), next=found[limit - 1].id if len(found) > limit else None
    )


def all_pages(read: Callable[[int | None], Page[Item]]) -> Iterator[Item]:
    page = read(None)
    yield from page.items
    while page.next is not None:
        page = read(page.next)
        yield from page.items


def as_list(values: NDArray[Any], digits: int) -> list[float | None]:
    """Rounded, with None for what is not finite."""
    rounded = (values.astype(float).round(digits) + 0.0).tolist()
    return [value if isfinite(value) else None for value in rounded]


def checked_name(text: str, what: str) -> str:
    name = " ".join(text.split())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise BadInput(f"The {what} name is not usable; give 1 to {LONGEST_NAME} printable characters.")
    return name


def printable(text: str) -> str:
    """A name that we were not asked to judge, such as a file's, made safe to store and show."""
    return "".join(character if character.isprintable() else "?" for character in text[:LONGEST_NAME])


def as_cell(name: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    name = " ".join(name.split())
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name
