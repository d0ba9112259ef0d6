"""A study folder's walks, joined into one aligned table."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from inference.studies.sites import Sites
from inference.studies.walks import WalkReader, WalkRows
from ingest.studies.aligned import Aligned, Origin
from ingest.studies.manifest import MANIFEST, Manifest, Walk, read_manifest
from ingest.studies.tables import check_walk, finish_table, settle_origin
from ingest.studies.video import NO_FRAME
from twin.errors import BadInput, RoomtoneError
from twin.progress import OnProgress


@dataclass(frozen=True, eq=False)
class Folder:
    manifest: Manifest
    walks: list[WalkRows]
    study: Aligned | None
    """None if no walk could be read."""


def raise_fault(walk: Walk, error: RoomtoneError) -> None:
    raise type(error)(f"Walk {walk.name}: {error}") from None


def read_folder(
    folder: Path,
    *,
    origin: Origin | None = None,
    paper: bool = False,
    neutral_temperature: float | None = None,
    only_walk: str | None = None,
    on_progress: OnProgress,
    on_fault: Callable[[Walk, RoomtoneError], object] = raise_fault,
) -> Folder:
    manifest = read_manifest(folder)
    origin = settle_origin(manifest.origin, origin, name=MANIFEST)
    wanted = _choose_walks(manifest, only_walk)
    walks = []
    with Sites(folder) as sites:
        reader = WalkReader(folder, manifest, sites, paper=paper)
        for done, walk in enumerate(wanted):
            on_progress(done / len(wanted))
            try:
                walks.append(reader.read(walk))
            except RoomtoneError as error:
                on_fault(walk, error)
    if reader.simulated_buildings and origin == "real":
        raise BadInput(
            f'The readings of {min(reader.simulated_buildings)} are simulated; set origin = "simulated".'
        )
    if not walks:
        return Folder(manifest, walks, None)

    everything = pd.concat([rows.table for rows in walks], ignore_index=True)
    kept = everything[everything["removed"] == ""].drop(columns="removed")
    table, notes = finish_table(kept, seconds=len(everything))
    notes[:0] = [
        f"Removed {count:,} seconds: {reason}."
        for reason, count in everything["removed"].value_counts().items()
        if reason
    ]
    if only_walk is not None:
        table = table[table["walk"] == only_walk].reset_index(drop=True)
    footage, frame = None, table.pop("frame").to_numpy()
    if len(used := np.unique(frame[frame >= 0])):
        footage = reader.reels.as_footage(used, manifest.viewpoint)
        table["frame"] = np.where(frame >= 0, np.searchsorted(used, frame), NO_FRAME)
    notes += [
        f"Walk {rows.walk.name}: {note}"
        for rows in walks
        if only_walk in (None, rows.walk.name)
        for note in rows.notes
    ]
    study = Aligned(
        table,
        folder.resolve().name,
        "simulated" if reader.simulated_buildings else origin,
        manifest.neutral_temperature if neutral_temperature is None else neutral_temperature,
        footage,
        tuple(notes),
    )
    return Folder(manifest, walks, study)


def _choose_walks(manifest: Manifest, only_walk: str | None) -> list[Walk]:
    """A person's other walks count towards the z-scores of one."""
    if only_walk is None:
        return list(manifest.walks)
    check_walk(only_walk, [walk.name for walk in manifest.walks], name=MANIFEST)
    chosen = next(walk for walk in manifest.walks if walk.name == only_walk)
    return [
        walk
        for walk in manifest.walks
        if walk is chosen or (chosen.wearable and walk.wearable and walk.participant == chosen.participant)
    ]
