"""Long lists, a piece at a time."""

from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def in_batches(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    """Of at least one item, however small `size` works out."""
    size = max(size, 1)
    return [items[first : first + size] for first in range(0, len(items), size)]
