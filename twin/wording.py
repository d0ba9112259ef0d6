"""Words for messages."""

from collections.abc import Sequence

_NAMES_SHOWN = 5


def counted(number: int, noun: str) -> str:
    """The number with its noun, as in 1 zone and 1,200 zones."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(map(repr, names[:_NAMES_SHOWN]))
    return shown if len(names) <= _NAMES_SHOWN else f"{shown} and {len(names) - _NAMES_SHOWN:,} more"


def labelled(building: str, *, simulated: bool) -> str:
    return f"{building} (simulated)" if simulated and "simulated" not in building.lower() else building
