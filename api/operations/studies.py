"""Starting a study, and checking what its walks hold. Nothing here writes to the store."""

import re
from datetime import datetime
from pathlib import Path

import pandas as pd
from pydantic import Field
from tzlocal import get_localzone_name

from api.operations.answers import Answer
from api.pictures.study import draw_walk
from inference.studies.folders import read_folder
from inference.studies.reading import find_folder
from ingest.studies.aligned import CHANNEL_INPUTS, GEOMETRY_INPUTS, Aligned, Origin
from ingest.studies.manifest import MANIFEST
from ingest.studies.tables import read_aligned, write_aligned
from ingest.studies.template import TEMPLATE
from twin.errors import Conflict
from twin.progress import OnProgress
from twin.times import to_datetime

PLOTS_FOLDER = "checks"


class WalkCheck(Answer):
    name: str
    participant: str
    site: str
    fault: str | None = None
    """Why the walk could not be read."""
    start: datetime | None = None
    seconds: int = 0
    kept_s: int = 0
    kept_share: float = 0
    removed_s: dict[str, int] = Field(default_factory=dict)
    """By reason."""
    found: dict[str, float] = Field(default_factory=dict)
    """For GSR, each input, the route and video: the share of the walk's seconds that have it."""
    notes: list[str] = Field(default_factory=list)
    plot: Path | None = None


class StudyCheck(Answer):
    name: str
    origin: Origin | None
    walks: list[WalkCheck]
    notes: list[str]


def new_study(folder: Path) -> Path:
    path = folder / MANIFEST
    if path.exists():
        raise Conflict(f"{path} exists already; edit it, or name another folder.")
    (folder / "w01").mkdir(parents=True, exist_ok=True)
    path.write_text(TEMPLATE.format(timezone=get_localzone_name() or "UTC"), encoding="utf-8")
    return path


def check_study(path: Path, *, export: Path | None, on_progress: OnProgress) -> StudyCheck:
    """A walk that cannot be read is reported with the rest. The export needs every walk."""
    if export and export.exists() and export.samefile(path):
        raise Conflict(f"{export} is the table being checked; export to another file.")
    if folder := find_folder(path):
        study, checks = _check_folder(folder, on_progress)
    else:
        study = read_aligned(path)
        checks = [_describe(rows.assign(removed=""), "UTC") for _, rows in study.table.groupby("walk")]
    if export and study and not any(check.fault for check in checks):
        write_aligned(study, export)
    return StudyCheck(
        name=study.name if study else path.name,
        origin=study.origin if study else None,
        walks=checks,
        notes=[note for note in study.notes if not note.startswith("Walk ")] if study else [],
    )


def _check_folder(folder: Path, on_progress: OnProgress) -> tuple[Aligned | None, list[WalkCheck]]:
    checks: dict[str, WalkCheck] = {}
    found = read_folder(
        folder,
        on_progress=lambda done: on_progress(done / 2),
        on_fault=lambda walk, error: checks.setdefault(
            walk.name,
            WalkCheck(name=walk.name, participant=walk.participant, site=walk.site, fault=str(error)),
        ),
    )
    manifest = found.manifest
    numbers = {walk.name: number for number, walk in enumerate(manifest.walks, 1)}
    kept = set(found.study.table["walk"]) if found.study else set()
    is_simulated = bool(found.study and found.study.origin == "simulated")
    for done, rows in enumerate(found.walks):
        on_progress(0.5 + done / len(found.walks) / 2)
        name, table = rows.walk.name, rows.table
        if name not in kept:
            table = table.assign(removed=table["removed"].replace("", "flat recording"))
        # The number keeps apart names that differ only in what a file's name cannot hold.
        stem = re.sub(r"[^\w-]+", "-", name)[:50]
        plot = folder / PLOTS_FOLDER / f"{numbers[name]:02}-{stem}.png"
        plot.parent.mkdir(exist_ok=True)
        plot.write_bytes(draw_walk(table, timezone=manifest.timezone, simulated=is_simulated))
        checks[name] = _describe(table, manifest.timezone).model_copy(
            update={"notes": rows.notes, "plot": plot}
        )
    return found.study, [checks[walk.name] for walk in manifest.walks]


def _describe(table: pd.DataFrame, timezone: str) -> WalkCheck:
    first, seconds = table.iloc[0], int(table["elapsed_s"].iloc[-1]) + 1
    removed = {str(reason): int(count) for reason, count in table["removed"].value_counts().items()}
    kept_s = removed.pop("", 0)
    if seconds > len(table):
        removed["no row with GSR"] = seconds - len(table)
    counts = (
        table.filter(["gsr", *CHANNEL_INPUTS, *GEOMETRY_INPUTS, "zone"]).count().rename({"zone": "route"})
    )
    counts["video"] = (table["frame"] >= 0).sum() if "frame" in table else 0
    return WalkCheck(
        name=first["walk"],
        participant=first["participant"],
        site=first["site"],
        start=to_datetime(first["time"], timezone),
        seconds=seconds,
        kept_s=kept_s,
        kept_share=kept_s / seconds,
        removed_s=removed,
        found={str(name): count / seconds for name, count in counts.items() if count},
    )
