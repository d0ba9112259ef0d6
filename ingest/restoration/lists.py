"""The lists that a study's authors type or export: scenes, exposures, answers and the viewing order."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ingest.restoration.manifest import LONGEST_EXPOSURE_S, MANIFEST, Manifest, ScoringKey
from ingest.studies.columns import Naming, check_filled, plain_name, read_list
from ingest.studies.tables import from_inert_text
from ingest.tables.report import shortened
from ingest.tables.times import NO_TIME
from twin.errors import BadInput, NotFound
from twin.times import SECOND

SCENES, EXPOSURES, ANSWERS, VIEWING_ORDER = "scenes.csv", "exposures.csv", "answers.csv", "viewing_order.csv"
WHO = ["participant", "scene"]

_OTHER_NAMES = {"subject": "participant", "start_time": "start", "end_time": "end", "excluded": "exclude"}
_OTHER_NAMES |= {"stop": "end", "x": "seat_x", "y": "seat_y", "story": "storey", "ifc": "file"}
_NOT_EXCLUDED = ("", "0", "no", "n", "false", "-")


def read_scenes(folder: Path) -> pd.DataFrame:
    """`scene`, `file`, `storey` (which may be empty), `seat_x` and `seat_y`."""
    needs = ["scene", "file", "seat_x", "seat_y"]
    rows = _read(
        _find(folder, SCENES), _naming([*needs, "storey"]), needs=needs, texts=["scene", "file", "storey"]
    )
    if rows.empty:
        raise BadInput(f"{SCENES} lists no scenes; add yours, or run `roomtone restoration scenes {folder}`.")
    check_filled(rows, needs, SCENES)
    if (twice := rows["scene"].str.casefold().duplicated()).any():
        raise BadInput(f"Line {twice.idxmax()} of {SCENES} repeats a scene; give each a name of its own.")
    return rows.assign(storey=rows.get("storey", ""), file=rows["file"].str.replace("\\", "/"))


def read_viewing_order(folder: Path) -> pd.DataFrame:
    return _read(folder / VIEWING_ORDER, _naming(WHO), needs=WHO, texts=WHO)[WHO]


def read_exposures(folder: Path, manifest: Manifest, scenes: Collection[str]) -> pd.DataFrame:
    """`participant`, `scene`, `start` and `end` (NO_TIME if not logged), and `exclude`: a reason, or empty."""
    rows = _read(
        _find(folder, EXPOSURES),
        _naming([*WHO, "date", "start", "end", "exclude"]),
        needs=WHO,
        texts=[*WHO, "exclude"],
        times=["start", "end"],
        timezone=manifest.timezone,
    )
    if rows.empty:
        raise BadInput(f"{EXPOSURES} lists no exposures; add a row for each scene that a participant saw.")
    check_filled(rows, WHO, EXPOSURES)
    rows["scene"] = _spelt_as(rows["scene"], scenes, EXPOSURES, SCENES)
    rows["participant"] = rows.groupby(rows["participant"].str.casefold())["participant"].transform("first")
    start, end = (np.asarray(rows.get(name, np.full(len(rows), NO_TIME))) for name in ("start", "end"))
    timed = start != NO_TIME
    end = np.where(timed & (end == NO_TIME), start + round(manifest.exposure_s * SECOND), end)
    faults = {
        "has an end but no start": ~timed & (end != NO_TIME),
        "ends before it starts": timed & (end < start),
        f"lasts over {LONGEST_EXPOSURE_S // 60} minutes": timed & (end - start > LONGEST_EXPOSURE_S * SECOND),
    }
    for fault, lines in faults.items():
        if lines.any():
            raise BadInput(f"Line {rows.index[lines][0]} of {EXPOSURES} {fault}; correct its times.")
    exclude = rows.get("exclude", pd.Series("", rows.index))
    return rows[WHO].assign(
        start=start, end=end, exclude=exclude.mask(exclude.str.lower().isin(_NOT_EXCLUDED), "")
    )


def read_answers(folder: Path, key: ScoringKey, exposures: pd.DataFrame) -> pd.DataFrame:
    """`participant`, `scene`, and a column for each item, named by its number. No rows without the file."""
    items = {f"item {item}": item for item in key.items}

    def column_of(header: str) -> str | None:
        number = re.fullmatch(r"(?:(?:prs|item|q|question)_)*0*(\d+)", plain_name(header))
        return f"item {number[1]}" if number else _naming(WHO)(header)

    if not (folder / ANSWERS).exists():
        return pd.DataFrame(columns=[*WHO, *key.items])
    rows = _read(folder / ANSWERS, column_of, needs=[*WHO, *items], texts=WHO)
    check_filled(rows, WHO, ANSWERS)
    for name in WHO:
        answered = rows[list(items)].notna().any(axis=1)
        # A prepared row that was never filled in need not be in the log.
        rows = rows[answered | rows[name].str.casefold().isin(exposures[name].str.casefold())]
        rows[name] = _spelt_as(rows[name], exposures[name].unique().tolist(), ANSWERS, EXPOSURES)
    for name in items:
        if len(beyond := rows[name][(rows[name] < key.lowest) | (rows[name] > key.highest)]):
            raise BadInput(
                f"Line {beyond.index[0]} of {ANSWERS} answers {name} with {beyond.iloc[0]:g}, off the scale of "
                f"{key.lowest:g} to {key.highest:g}; correct it, or set lowest and highest in {MANIFEST}."
            )
    return rows[[*WHO, *items]].rename(columns=items)


def _read(path: Path, naming: Naming, **options: Any) -> pd.DataFrame:
    rows = read_list(path, naming, **options)
    return rows.assign(**{name: from_inert_text(rows[name]) for name in WHO if name in rows})


def _find(folder: Path, name: str) -> Path:
    if not (folder / name).is_file():
        raise NotFound(f"{folder} has no {name}; `roomtone restoration new {folder}` writes one to fill in.")
    return folder / name


def _naming(wanted: Collection[str]) -> Naming:
    def column_of(header: str) -> str | None:
        name = plain_name(header).removesuffix("_utc")
        name = _OTHER_NAMES.get(name, name)
        return name if name in wanted else None

    return column_of


def _spelt_as(names: pd.Series, known: Collection[str], file: str, source: str) -> pd.Series:
    spelling: Mapping[str, str] = {name.casefold(): name for name in known}
    found = names.str.casefold().map(spelling)
    if len(unknown := names[found.isna()]):
        raise BadInput(
            f"Line {unknown.index[0]} of {file} names the {names.name} {shortened(unknown.iloc[0])!r}, "
            f"which is not in {source}; correct one of the two."
        )
    return found
