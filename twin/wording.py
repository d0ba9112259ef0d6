"""Words for messages."""


def counted(number: int, noun: str) -> str:
    """The number with its noun, as in 1 zone and 1,200 zones."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
