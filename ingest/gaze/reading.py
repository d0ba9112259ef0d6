"""Any eye tracker's file or folder as gaze. Pupil's export and a headset's log are both plain tables."""

import re
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from ingest.gaze.directions import Gaze, from_angles, make_gaze
from ingest.gaze.tobii import LIVE_DATA, read_tobii
from ingest.studies.columns import plain_name, read_columns
from ingest.tables.cells import without_absurd
from ingest.tables.options import ReadOptions
from ingest.tables.report import shortened
from ingest.wearables.reading import readable
from twin.errors import BadInput

UpAxis = Literal["y", "z"]

_VECTOR = r"(?:(?:combined|world|eye)_)*(?:gaze_)?(?:(?:direction|dir|forward|vector)_)?([xyz])"
_NAMES = {
    r"(gaze_)?(azimuth|yaw)(_deg|_rad)?": "azimuth",
    r"(gaze_)?(elevation|pitch)(_deg|_rad)?": "elevation",
    r"(gaze_)?(is_)?(valid|validity|tracked)|worn": "valid",
    r"blink": "blink",
    r"(t|time|timestamp|seconds|elapsed|elapsed_time)(_ms|_ns)?": "time",
}
_YES, _NO = ("1", "true", "yes", "y", "valid"), ("0", "false", "no", "n", "invalid", "")


def read_gaze(path: Path, *, timezone: str = "UTC", start: int | None = None, up: UpAxis = "y") -> Gaze:
    """`start` dates the first sample of a file with no clock. `up` is the vertical axis of a table's vectors."""
    with readable(path):
        if path.suffix.lower() == ".gz":
            return read_tobii([path], start=start, name=path.name)
        if not path.is_dir():
            return _read_table(path, timezone, start, up)
        if segments := sorted(path.rglob(LIVE_DATA)):
            return read_tobii(segments, start=start, name=path.name)
        tables = list(path.rglob("gaze.csv")) or list(path.glob("[!.]*.csv"))
        if len(tables) != 1:
            raise BadInput(
                f"{path.name} has no {LIVE_DATA} or single gaze.csv; give each recording a folder of its own."
            )
        return _read_table(tables[0], timezone, start, up)


def _read_table(path: Path, timezone: str, start: int | None, up: UpAxis) -> Gaze:
    rows = read_columns(
        path, _column_of, ReadOptions(timezone), texts=["valid", "blink"], may_be_elapsed=True, start=start
    )
    for angle in ("azimuth", "elevation"):
        if f"{angle}_rad" in rows:
            rows[angle] = np.degrees(without_absurd(rows[f"{angle}_rad"].to_numpy()))
    if {"x", "y", "z"} <= set(rows):
        vectors = rows[["x", "y", "z"] if up == "y" else ["y", "z", "x"]].to_numpy(np.float64)
    elif {"azimuth", "elevation"} <= set(rows):
        vectors = from_angles(*without_absurd(rows[["azimuth", "elevation"]].to_numpy()).T)
    else:
        raise BadInput(
            f"{path.name} has no gaze directions; head its columns time,x,y,z or time,azimuth,elevation."
        )
    tracked = _is_tracked(rows, path.name)
    return make_gaze(rows["time"].to_numpy()[tracked], vectors[tracked], name=path.name)


def _column_of(header: str) -> str | None:
    name = plain_name(header)
    if vector := re.fullmatch(_VECTOR, name):
        return None if "px" in header.lower() else vector[1]
    column = next((column for pattern, column in _NAMES.items() if re.fullmatch(pattern, name)), None)
    in_radians = re.search(r"(?<!g)rad", header.lower())  # "Grad" is German for degrees.
    return f"{column}_rad" if column in ("azimuth", "elevation") and in_radians else column


def _is_tracked(rows: pd.DataFrame, name: str) -> pd.Series:
    def words(column: str) -> pd.Series:
        return rows[column].str.lower().str.replace(r"[.,]0+$", "", regex=True)

    tracked = pd.Series(True, rows.index)
    if "valid" in rows:
        valid = words("valid")
        if len(unknown := valid[~valid.isin(_YES + _NO)]):
            raise BadInput(
                f"Line {unknown.index[0]} of {name} gives {shortened(unknown.iloc[0])!r} for valid; write 1 or 0."
            )
        tracked = valid.isin(_YES)
    return tracked & words("blink").isin(_NO) if "blink" in rows else tracked
