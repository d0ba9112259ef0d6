"""Slow results, kept in the study's folder under the content that they came from."""

import hashlib
import io
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from twin.files import replacing

CACHE_FOLDER = ".cache"


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cached(folder: Path, kind: str, key: object, compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Named arrays. `key` says all that they depend on. A folder that cannot be written to is only slower."""
    path = folder / CACHE_FOLDER / f"{kind}-{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}.npz"
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile):
        return dict(np.load(io.BytesIO(path.read_bytes())))
    arrays = compute()
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as draft:
            np.savez(draft, **arrays)
    return arrays
