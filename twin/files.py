"""Files that appear whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a place to write. What is there takes the path once the block has ended well."""
    with TemporaryDirectory(prefix=".roomtone-", dir=path.parent) as folder:
        yield (draft := Path(folder, path.name))
        draft.replace(path)
