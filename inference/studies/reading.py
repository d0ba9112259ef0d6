"""A study, from its folder or from an aligned table."""

from pathlib import Path

from ingest.studies.aligned import Aligned, Origin
from ingest.studies.manifest import MANIFEST
from ingest.studies.tables import read_aligned
from twin.errors import BadInput
from twin.progress import OnProgress


def read_study(
    path: Path,
    *,
    origin: Origin | None = None,
    paper: bool = False,
    neutral_temperature: float | None = None,
    only_walk: str | None = None,
    on_progress: OnProgress = lambda _: None,
) -> Aligned:
    """`paper` interpolates sensors linearly, where they would be held."""
    if folder := find_folder(path):
        from inference.studies.folders import read_folder

        study = read_folder(
            folder,
            origin=origin,
            paper=paper,
            neutral_temperature=neutral_temperature,
            only_walk=only_walk,
            on_progress=on_progress,
        ).study
        assert study  # The first fault would have been raised.
    else:
        study = read_aligned(
            path,
            origin=origin,
            neutral_temperature=neutral_temperature,
            only_walk=only_walk,
            interpolate=paper,
        )
    if study.table.empty:
        what = path.name if only_walk is None else f"walk {only_walk}"
        raise BadInput(f"No second of {what} is usable; see why with `roomtone study check`.")
    return study


def find_folder(path: Path) -> Path | None:
    """The study's folder, given it or its manifest; None for an aligned table."""
    return path if path.is_dir() else path.parent if path.name == MANIFEST else None
