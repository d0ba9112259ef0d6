"""The small files that options name."""

import json
import sys
import tomllib
from getpass import getpass
from pathlib import Path
from typing import Any

from twin.errors import BadInput, TooLarge

_LARGEST_DOCUMENT_MB = 5


def read_text(path: Path) -> str:
    """Without the line end that an editor adds to a password."""
    try:
        return path.read_text(encoding="utf-8-sig").rstrip("\n")
    except UnicodeDecodeError:
        raise BadInput(f"{path.name} is not UTF-8 text; save it as UTF-8.") from None


def read_password(username: str | None, file: Path | None) -> str | None:
    """From the file, or else by asking."""
    if file:
        return read_text(file)
    return getpass(f"Password for {username}: ") if username and sys.stdin.isatty() else None


def read_document(path: Path) -> Any:
    """A TOML or JSON file."""
    if path.stat().st_size > _LARGEST_DOCUMENT_MB << 20:
        raise TooLarge(f"{path.name} is over {_LARGEST_DOCUMENT_MB} MB; let one entry name several zones.")
    is_json = path.suffix.lower() == ".json"
    try:
        return (json.loads if is_json else tomllib.loads)(read_text(path))
    except (ValueError, RecursionError) as error:
        raise BadInput(
            f"{path.name} is not valid {'JSON' if is_json else 'TOML'} ({error}); put text in straight quotes, "
            "and write decimals with a point."
        ) from None


def check_output(path: Path | None, *suffixes: str) -> None:
    """Before the work, so that none is wasted."""
    if path and path.suffix.lower() not in suffixes:
        raise BadInput(f"This cannot be written as {path.name}; end the name in {' or '.join(suffixes)}.")
    if path and not path.parent.is_dir():
        raise BadInput(f"Cannot write {path}; name a file in a folder that exists.")
