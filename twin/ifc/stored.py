"""Work on a building's stored IFC files, in a process of its own."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from twin.ifc.doubts import Doubts
from twin.ifc.files import Model, open_models
from twin.ifc.isolated import Result, run_isolated

Files = Sequence[tuple[str, bytes]]


def work_on_models(work: Callable[[Iterator[Model]], Result], files: Files) -> Result:
    """`work` gets the models one at a time. It and its result must pickle."""
    with tempfile.TemporaryDirectory() as folder:
        names = {}
        for index, (name, content) in enumerate(files):
            path = Path(folder, str(index))
            path.write_bytes(content)
            names[path] = name
        return run_isolated(partial(_open_and_work, work, names), list(names.values()))


def _open_and_work(work: Callable[[Iterator[Model]], Result], names: dict[Path, str]) -> Result:
    return work(model for path, name in names.items() for model in open_models(path, name, Doubts()))
