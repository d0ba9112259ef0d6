"""Starting a restoration study, and preparing its table. Nothing here writes to the store."""

from pathlib import Path

import pandas as pd
from tzlocal import get_localzone_name

from api.operations.answers import Answer
from inference.restoration.index import Agreement, compute_agreement
from inference.restoration.preparation import CHANNELS, prepare_study
from ingest.restoration import lists
from ingest.restoration.manifest import MANIFEST, ScoringKey
from ingest.restoration.recordings import RECORDINGS
from ingest.restoration.template import TEMPLATE
from ingest.studies.aligned import Origin
from ingest.studies.restoration_table import GRAPHS, GRAPHS_FILE, TABLE
from ingest.studies.tables import as_inert_text
from twin.errors import BadInput
from twin.progress import OnProgress

PREPARED = "prepared"


class Scaffold(Answer):
    written: list[Path]
    kept: list[Path]
    """Were there already, and are unchanged."""


class ChannelQuality(Answer):
    channel: str
    exposures: int
    """Of those kept, how many have it."""
    missing: dict[str, int]
    """The rest, by reason."""


class Preparation(Answer):
    origin: Origin | None
    participants: int
    scenes: int
    logged: int
    exposures: int
    dropped: dict[str, int]
    """By reason."""
    channels: list[ChannelQuality]
    agreement: Agreement
    notes: list[str]
    table: Path
    graphs: Path
    quality: Path


def new_study(folder: Path) -> Scaffold:
    """Where there is a viewing order, the log and the answers start with its rows."""
    has_order = (folder / lists.VIEWING_ORDER).is_file()
    order = lists.read_viewing_order(folder) if has_order else pd.DataFrame(columns=lists.WHO)
    items = [f"prs_{item}" for item in ScoringKey().items]
    contents = {
        MANIFEST: TEMPLATE.format(timezone=get_localzone_name() or "UTC"),
        lists.SCENES: "scene,file,storey,seat_x,seat_y\n",
        lists.EXPOSURES: _as_csv(order.reindex(columns=[*lists.WHO, "start", "end", "exclude"])),
        lists.ANSWERS: _as_csv(order.reindex(columns=[*lists.WHO, *items])),
    }
    scaffold = Scaffold(written=[], kept=[])
    (folder / RECORDINGS).mkdir(parents=True, exist_ok=True)
    for name in order["participant"].unique():
        if name.replace("-", "_").isidentifier() or name.isalnum():
            (folder / RECORDINGS / name).mkdir(exist_ok=True)
    for name, content in contents.items():
        try:
            with (folder / name).open("x", encoding="utf-8") as file:
                file.write(content)
            scaffold.written.append(folder / name)
        except FileExistsError:
            scaffold.kept.append(folder / name)
    return scaffold


def prepare(folder: Path, *, origin: Origin | None, on_progress: OnProgress) -> Preparation:
    """Replaces what an earlier run left in `prepared`."""
    study = prepare_study(folder, origin=origin, on_progress=on_progress)
    table, graphs, quality = (folder / PREPARED / name for name in (TABLE, GRAPHS, "quality.csv"))
    quality.parent.mkdir(exist_ok=True)
    quality.write_text(_as_csv(study.quality.round(3)), encoding="utf-8")
    if study.table.empty:
        raise BadInput(
            f"No exposure in {lists.EXPOSURES} has answers or a usable recording; see why in {quality}."
            + "".join(f" {note}" for note in study.notes[:1])
        )
    table.write_text(_as_csv(study.table.round(6)), encoding="utf-8")
    graphs.write_bytes(GRAPHS_FILE.dump_json(study.graphs))
    kept = study.quality[study.quality["dropped"] == ""]
    return Preparation(
        origin=study.origin,
        participants=study.table["participant"].nunique(),
        scenes=len(study.graphs),
        logged=len(study.quality),
        exposures=len(study.table),
        dropped=_reasons(study.quality["dropped"]),
        channels=[
            ChannelQuality(
                channel=name,
                exposures=int((kept[f"{name}_fault"] == "").sum()),
                missing=_reasons(kept[f"{name}_fault"]),
            )
            for name in CHANNELS
        ],
        agreement=compute_agreement(study.table),
        notes=study.notes,
        table=table,
        graphs=graphs,
        quality=quality,
    )


def _reasons(faults: pd.Series) -> dict[str, int]:
    return {str(reason): int(count) for reason, count in faults[faults != ""].value_counts().items()}


def _as_csv(frame: pd.DataFrame) -> str:
    texts = {name: as_inert_text(frame[name]) for name in lists.WHO}
    return frame.assign(**texts).to_csv(index=False, float_format="%.6g", lineterminator="\n")
