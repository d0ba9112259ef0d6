"""A restoration table, with one row for each exposure, and the relation graphs of its scenes."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from ingest.studies.aligned import Origin
from ingest.studies.columns import check_filled, check_one_spelling, plain_name, read_list
from ingest.studies.tables import from_inert_text, settle_origin, stated_origin
from ingest.tables.report import shortened
from twin.errors import BadInput, NotFound, TooLarge
from twin.metrics import RESTORATION_METRICS
from twin.space.relations import MOST_UNITS, RelationGraph

CHANNELS = ("prs", "hrv", "eda", "gaze_stability")
TABLE, GRAPHS = "table.csv", "graphs.json"
MOST_EXPOSURES, MOST_GRAPHS_MB = 500_000, 100
GRAPHS_FILE = TypeAdapter(dict[str, RelationGraph])

_WHO = ("participant", "scene")
_TEXTS = ("origin", *_WHO)
_POSSIBLE = dict.fromkeys(RESTORATION_METRICS, (0, 1)) | {
    "integration": (0, 1_000),
    "connectivity": (0, 1_000),
    "ceiling_height": (0, 100),
}


@dataclass(frozen=True, eq=False)
class RestorationStudy:
    table: pd.DataFrame
    """participant, scene, every metric and every channel, with NaN where one is unknown."""
    graphs: dict[str, RelationGraph] | None
    name: str
    origin: Origin | None
    notes: tuple[str, ...] = ()


def read_restoration_study(
    path: Path, *, graphs: Path | None = None, use_graphs: bool = True, origin: Origin | None = None
) -> RestorationStudy:
    """From a table or a study's folder. Unless they are given, the graphs are those beside the table."""
    name = path.resolve().name if path.is_dir() else path.stem
    if path.is_dir():
        found = [table for table in (path / "prepared" / TABLE, path / TABLE) if table.is_file()]
        if not found:
            raise NotFound(f"{path} has no prepared/{TABLE}; run `roomtone restoration prepare` on it first.")
        path = found[0]
    table = _read_table(path)
    origin = settle_origin(stated_origin(table, path.name), origin, name=path.name)
    table = table.reindex(columns=[*_WHO, *RESTORATION_METRICS, *CHANNELS]).reset_index(drop=True)
    if not use_graphs:
        return RestorationStudy(table, None, name, origin)
    if graphs or path.with_name(GRAPHS).is_file():
        return RestorationStudy(table, _read_graphs(graphs or path.with_name(GRAPHS), table), name, origin)
    note = f"There is no {GRAPHS} beside the table, so only the tabular models were trained."
    return RestorationStudy(table, None, name, origin, (note,))


def _column_of(header: str) -> str | None:
    name = plain_name(header)
    return name if name in (*_TEXTS, *RESTORATION_METRICS, *CHANNELS) else None


def _read_table(path: Path) -> pd.DataFrame:
    name = path.name
    table = read_list(path, _column_of, needs=_WHO, texts=_TEXTS)
    if table.empty:
        raise BadInput(f"{name} has no rows under its header; add one for each exposure.")
    if len(table) > MOST_EXPOSURES:
        raise TooLarge(f"{name} has more than {MOST_EXPOSURES:,} rows; keep one row for each exposure.")
    for key in table.columns.drop(list(_TEXTS), errors="ignore"):
        low, high = _POSSIBLE.get(key, (-1e12, 1e12))
        if (outside := (table[key] < low) | (table[key] > high)).any():
            raise BadInput(
                f"Line {outside.idxmax()} of {name} has {key} outside {low:g} to {high:g}; correct it."
            )
    for key in table.columns.intersection(list(_TEXTS)):
        table[key] = from_inert_text(table[key])
    check_filled(table, _WHO, name)
    check_one_spelling(table, _WHO)
    for wanted in (RESTORATION_METRICS, CHANNELS):
        if table.reindex(columns=list(wanted)).isna().all(axis=None):
            raise BadInput(f"{name} has no value of {', '.join(wanted)}; give at least one of these columns.")
    return table


def _read_graphs(path: Path, table: pd.DataFrame) -> dict[str, RelationGraph]:
    if path.stat().st_size > MOST_GRAPHS_MB << 20:
        raise TooLarge(f"{path.name} is over {MOST_GRAPHS_MB} MB; keep only the study's scenes in it.")
    cure = "write it again with `roomtone restoration prepare`, or train with --no-graphs"
    try:
        graphs = GRAPHS_FILE.validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
    except ValidationError as error:
        fault = error.errors()[0]
        where = shortened(".".join(map(str, fault["loc"]))) or "its text"
        raise BadInput(
            f"{path.name} does not hold relation graphs ({where}: {fault['msg']}); {cure}."
        ) from None
    for scene in table["scene"].unique():
        if scene not in graphs:
            raise BadInput(f"{path.name} has no graph of the scene {shortened(scene)!r}; {cure}.")
        if not _is_sound(graphs[scene]):
            raise BadInput(
                f"In {path.name}, the graph of {shortened(scene)!r} needs 1 to {MOST_UNITS} units with finite "
                f"values, and edges between them; {cure}."
            )
    return graphs


def _is_sound(graph: RelationGraph) -> bool:
    count = len(graph.units)
    numbers = [
        value
        for unit in graph.units
        for value in (unit.area_m2, *vars(unit.metrics).values())
        if isinstance(value, float)
    ]
    return (
        0 < count <= MOST_UNITS
        and all(0 <= value < 1e9 for value in numbers)
        and all(0 <= end < count for edge in (*graph.visible, *graph.accessible) for end in edge)
    )
