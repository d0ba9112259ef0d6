"""Aligned tables: reading, finishing and writing a study with one row a second."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from ingest.hold import value_by_second
from ingest.studies.aligned import CHANNEL_INPUTS, GEOMETRY_INPUTS, Aligned, Origin
from ingest.studies.columns import check_filled, check_one_spelling, plain_name, read_columns
from ingest.tables.headers import meaning_of
from ingest.tables.options import ReadOptions
from ingest.tables.report import shortened
from ingest.units import folded
from ingest.wearables.cleaning import is_flat
from twin.channels import CHANNELS, from_additive, to_additive
from twin.errors import BadInput
from twin.times import SECOND
from twin.wording import counted

_WHO = ["site", "participant", "walk"]
_TEXTS = ("origin", *_WHO, "zone", "zone_type")
_NUMBERS = ("elapsed_s", "neutral_temperature", "gsr", *CHANNEL_INPUTS, *GEOMETRY_INPUTS)
_OTHER_NAMES = {"density": "crowding", "eda": "gsr", "elapsed": "elapsed_s", "ceiling_height": "height"}
_COUNTS = ["people", "footfall"]
POSSIBLE = {
    **{name: (CHANNELS[name].lowest, CHANNELS[name].highest) for name in CHANNEL_INPUTS if name in CHANNELS},
    **{"gsr": (0, 200), "crowding": (0, 12), "enclosure": (0, 1)},
    **dict.fromkeys(("openness", "height", "width"), (0, 5_000)),
}
# A spreadsheet would run a cell that starts so, unless an apostrophe comes first.
_FORMULA = r"('*[=+\-@])"


def read_aligned(
    path: Path,
    *,
    origin: Origin | None = None,
    neutral_temperature: float | None = None,
    only_walk: str | None = None,
    interpolate: bool = False,
) -> Aligned:
    frame = read_columns(path, _column_of, ReadOptions("UTC"), texts=_TEXTS)
    if missing := [name for name in _WHO if name not in frame]:
        raise BadInput(
            f"{path.name} has no column {missing[0]}; an aligned table needs site, participant, walk, time and gsr."
        )
    for name in frame.columns.intersection(list(_TEXTS)):
        frame[name] = from_inert_text(frame[name])
    check_filled(frame, _WHO, path.name)
    for name in frame.columns.intersection(["zone", "zone_type"]):
        frame[name] = frame[name].mask(frame[name] == "")
    origin = settle_origin(stated_origin(frame, path.name), origin, name=path.name)
    if neutral_temperature is None:
        stated = frame.get("neutral_temperature", pd.Series())
        stated = stated[stated.between(*POSSIBLE["temperature"])]
        neutral_temperature = float(stated.median()) if len(stated) else Aligned.neutral_temperature
    frame = _name_walks_apart(frame.drop(columns=["origin", "neutral_temperature"], errors="ignore"))
    if only_walk is not None:
        check_walk(only_walk, frame["walk"].unique().tolist(), name=path.name)
    notes = _blank_impossible(frame)
    if frame.columns.isin(_COUNTS).any() and "crowding" not in frame:
        notes.append("Counts of people are not used, since a table has no floor areas; give density instead.")
    frame = _by_second(frame.drop(columns=_COUNTS, errors="ignore"), path.name)
    table, more = finish_table(_with_held_readings(frame, interpolate=interpolate))
    study = Aligned(table, path.stem, origin, neutral_temperature, notes=(*notes, *more))
    return study if only_walk is None else study.take(table["walk"] == only_walk)


def settle_origin(stated: Origin | None, given: Origin | None, *, name: str) -> Origin | None:
    if stated and given and stated != given:
        raise BadInput(f"{name} says that its origin is {stated}, not {given}; leave out --origin.")
    return stated or given


def check_walk(walk: str, walks: list[str], *, name: str) -> None:
    if walk not in walks:
        raise BadInput(f"{name} has no walk {walk!r}; use one of {shortened(', '.join(walks))}.")


def finish_table(frame: pd.DataFrame, *, seconds: int | None = None) -> tuple[pd.DataFrame, list[str]]:
    """Sort, drop flat people and seconds without GSR, and add `elapsed_s`, `segment` and `gsr_z`.

    A walk with no GSR at all had no wristband, and stays whole. A given `elapsed_s` says when a walk began.
    `seconds` is how many there were before the caller removed any.
    """
    check_one_spelling(frame, ("participant", "site"))
    frame = frame.assign(gsr=frame.get("gsr", np.nan)).sort_values(["walk", "time"], ignore_index=True)
    second = frame["time"] // SECOND
    stated = frame["elapsed_s"].fillna(0).clip(0, 1e9).astype(np.int64) if "elapsed_s" in frame else 0
    frame["elapsed_s"] = second - (second - stated).groupby(frame["walk"]).transform("first")

    worn = frame.groupby("walk")["gsr"].transform("count") > 0
    people = frame.dropna(subset="gsr").groupby("participant")["gsr"]
    # Without any variation there is no z-score.
    flat = [str(name) for name, gsr in people if is_flat(gsr.to_numpy()) or gsr.min() == gsr.max()]
    is_flat_row = worn & frame["participant"].isin(flat)
    lacks_gsr = worn & frame["gsr"].isna() & ~is_flat_row
    table = frame[~is_flat_row & ~lacks_gsr].reset_index(drop=True)

    notes = []
    if flat:
        notes.append(
            f"Dropped {len(flat)} of {people.ngroups} participants whose GSR is flat "
            f"(a median under 0.05 µS, or no change at all): {', '.join(flat)}."
        )
    if lacks_gsr.any():
        notes.append(f"Dropped {counted(lacks_gsr.sum(), 'second')} with no usable GSR.")
    seconds = seconds or len(frame)
    notes.append(f"Kept {len(table):,} of {seconds:,} seconds ({len(table) / max(seconds, 1):.0%}).")

    opens = (table["walk"] != table["walk"].shift()) | (table["time"].diff() != SECOND)
    table["segment"] = opens.astype(np.int64).cumsum() - 1
    own = table.groupby("participant")["gsr"]
    table["gsr_z"] = (table["gsr"] - own.transform("mean")) / own.transform("std", ddof=0)
    return table, notes


def write_aligned(study: Aligned, path: Path) -> None:
    """As CSV or Parquet, by the suffix. Camera features stay in the study's folder."""
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise BadInput(
            f"An aligned table cannot be written as {path.name}; end the name in .csv or .parquet."
        )
    frame = study.table.assign(
        origin=study.origin or "",
        neutral_temperature=study.neutral_temperature,
        time=pd.to_datetime(study.table["time"], unit="us", utc=True),
    )
    order = ["origin", *_WHO, "time", "gsr", *study.inputs, "zone", "zone_type", *_NUMBERS[:2]]
    frame = frame[[name for name in order if name in frame]]
    for name in frame.columns.intersection(list(_TEXTS)):
        frame[name] = as_inert_text(frame[name])
    try:
        if path.suffix.lower() == ".csv":
            frame.to_csv(path, index=False, date_format="%Y-%m-%dT%H:%M:%SZ")
        else:
            frame.to_parquet(path, index=False)
    except OSError:
        raise BadInput(f"{path} cannot be written; check that its folder exists and is writable.") from None


def as_inert_text(cells: pd.Series) -> pd.Series:
    return cells.fillna("").astype(str).str.replace(f"^{_FORMULA}", r"'\1", regex=True)


def from_inert_text(cells: pd.Series) -> pd.Series:
    return cells.fillna("").str.replace(f"^'{_FORMULA}", r"\1", regex=True)


def _column_of(header: str) -> str | None:
    name = plain_name(header)
    name = _OTHER_NAMES.get(name, name)
    role = meaning_of(header).role
    unit = re.search(r"[(\[](.*?)[)\]]", header)
    if name == "gsr" and unit and not re.fullmatch(r"(u|micro ?)(s|siemens|mhos?)", folded(unit[1])):
        raise BadInput(f"The column {shortened(header)!r} is not in µS; convert it, and head it `gsr`.")
    if name in (*_TEXTS, *_NUMBERS) and name not in CHANNELS:
        return name
    return role if role in (*CHANNEL_INPUTS, *_COUNTS) else None


def stated_origin(frame: pd.DataFrame, name: str) -> Origin | None:
    stated = {word.lower() for word in frame["origin"].unique()} - {""} if "origin" in frame else set()
    if unknown := stated - {"real", "simulated"}:
        raise BadInput(f"{name} gives the origin {shortened(min(unknown))!r}; use real or simulated.")
    if len(stated) > 1:
        raise BadInput(f"{name} mixes real and simulated rows; keep each origin in a table of its own.")
    return "real" if "real" in stated else "simulated" if stated else None


def _name_walks_apart(frame: pd.DataFrame) -> pd.DataFrame:
    """People number walks within a participant or a site as often as across the study."""
    for owner in ("participant", "site"):
        shared = frame.groupby("walk")[owner].transform("nunique") > 1
        frame["walk"] = frame["walk"].mask(shared, frame[owner] + "/" + frame["walk"])
    return frame


def _blank_impossible(frame: pd.DataFrame) -> list[str]:
    notes = []
    for name in frame.columns.intersection(list(POSSIBLE)):
        lowest, highest = POSSIBLE[name]
        impossible = (frame[name] < lowest) | (frame[name] > highest)
        frame[name] = frame[name].mask(impossible)
        if impossible.any():
            notes.append(
                f"Took {counted(impossible.sum(), 'value')} of {name} outside {lowest:,} to {highest:,} as missing."
            )
    return notes


def _with_held_readings(frame: pd.DataFrame, *, interpolate: bool) -> pd.DataFrame:
    """A sensor that reads more slowly than the wristband leaves blanks, which its last reading fills."""
    frame = frame.sort_values(["walk", "time"], ignore_index=True)
    time = frame["time"].to_numpy()
    for name in frame.columns.intersection(list(CHANNEL_INPUTS)):
        values = frame[name].to_numpy(np.float64, copy=True)
        for rows in map(np.asarray, frame.groupby("walk").indices.values()):
            read = rows[~np.isnan(values[rows])]
            if 0 < len(read) < len(rows):
                values[rows] = value_by_second(
                    time[read], values[read], time[rows] // SECOND, interpolate=interpolate
                )
        frame[name] = values
    return frame


def _by_second(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """Rows within one second are averaged. Rows at one instant must agree."""
    frame = frame.drop_duplicates()
    if (repeated := frame.duplicated(["walk", "time"])).any():
        raise BadInput(
            f"Line {repeated.idxmax()} of {name} repeats a time of its walk with other values; "
            "save the times with their seconds, and give each walk a name of its own."
        )
    frame = frame.assign(time=frame["time"] // SECOND * SECOND)
    if not frame.duplicated(["walk", "time"]).any():
        return frame
    if "noise" in frame:
        frame["noise"] = to_additive("noise", frame["noise"])
    how = {key: "first" if key in _TEXTS else "mean" for key in frame.columns.drop(["walk", "time"])}
    frame = frame.groupby(["walk", "time"], as_index=False).agg(how)
    return frame.assign(noise=from_additive("noise", frame["noise"])) if "noise" in frame else frame
