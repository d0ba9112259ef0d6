"""Generating a restoration study's scenes, measuring them, and drawing up who sees which."""

import csv
import io
from collections.abc import Sequence
from dataclasses import astuple
from itertools import count as counter
from pathlib import Path
from statistics import median

from api.operations.answers import Answer
from api.pictures.scene import draw_scene
from inference.restoration.scenes_order import draw_viewing_orders
from inference.restoration.seats import Seat, measure_file
from ingest.restoration.lists import SCENES, VIEWING_ORDER
from twin.errors import BadInput, Conflict, TooLarge
from twin.files import replacing
from twin.generate.gltf import as_glb
from twin.generate.lighting import build_look
from twin.generate.scenes import RANGES, STOREY, Scene, design_scene, sample_parameters
from twin.generate.writer import as_ifc
from twin.metrics import RESTORATION_METRICS, Metrics
from twin.progress import OnProgress
from twin.space.kernels import on_all_cores

MOST_SCENES = MOST_PARTICIPANTS = 999
_VIEWED_SHARE = 144 / 216
_SCENE_COLUMNS = ("scene", "file", "storey", "seat_x", "seat_y", *RANGES, *RESTORATION_METRICS)
_ORDER_COLUMNS = ("participant", "position", "scene")

Rows = Sequence[Sequence[object]]


class Spread(Answer):
    metric: str
    lowest: float
    median: float
    highest: float


class SceneSet(Answer):
    scenes: int
    kept: int
    """How many an earlier run had finished."""
    participants: int
    views: int
    """For each participant."""
    seed: int
    table: Path
    viewing_order: Path
    metrics: list[Spread]


def generate_scenes(
    folder: Path,
    *,
    count: int,
    participants: int,
    views: int | None,
    seed: int,
    on_progress: OnProgress,
) -> SceneSet:
    """Carries on where a run with the same seed stopped. A table is only ever added to."""
    views = round(count * _VIEWED_SHARE) if views is None else views
    _check_options(count, participants, views, seed)
    scenes = [
        design_scene(f"scene-{number:03}", parameters, seed=(seed, number))
        for number, parameters in enumerate(sample_parameters(count, seed=seed), 1)
    ]
    planned = [
        (scene.name, _file_of(scene), STOREY, *scene.seat, *astuple(scene.parameters)) for scene in scenes
    ]
    orders = draw_viewing_orders(scenes=count, participants=participants, views=views, seed=seed)
    viewings = [
        (f"p{participant:02}", position, scenes[at].name)
        for participant, order in enumerate(orders, 1)
        for position, at in enumerate(order, 1)
    ]
    table, viewing_order = folder / SCENES, folder / VIEWING_ORDER
    _check_adds_to(table, _SCENE_COLUMNS, planned)
    _check_adds_to(viewing_order, _ORDER_COLUMNS, viewings)
    (folder / "scenes").mkdir(parents=True, exist_ok=True)
    kept = sum(_is_finished(folder / _file_of(scene)) for scene in scenes)
    finished = counter(1)

    def build(scene: Scene) -> list[float | None]:
        metrics = _build(folder, scene)
        on_progress(next(finished) / count)
        values = (getattr(metrics, name) for name in RESTORATION_METRICS)
        return [None if value is None else round(value, 4) for value in values]

    measured = on_all_cores(build, scenes)
    _write_table(table, _SCENE_COLUMNS, [(*row, *own) for row, own in zip(planned, measured, strict=True)])
    _write_table(viewing_order, _ORDER_COLUMNS, viewings)
    return SceneSet(
        scenes=count,
        kept=kept,
        participants=participants,
        views=views,
        seed=seed,
        table=table,
        viewing_order=viewing_order,
        metrics=[
            Spread(metric=name, lowest=min(values), median=round(median(values), 4), highest=max(values))
            for name, column in zip(RESTORATION_METRICS, zip(*measured, strict=True), strict=True)
            if (values := [value for value in column if value is not None])
        ],
    )


def _check_options(count: int, participants: int, views: int, seed: int) -> None:
    for option, value, most in (
        ("--count", count, MOST_SCENES),
        ("--participants", participants, MOST_PARTICIPANTS),
    ):
        if not 1 <= value <= most:
            raise (BadInput if value < 1 else TooLarge)(f"{option} cannot be {value}; give 1 to {most}.")
    if not 1 <= views <= count:
        raise BadInput(f"A participant cannot see {views} of {count} scenes; give --views from 1 to {count}.")
    if seed < 0:
        raise BadInput(f"--seed cannot be {seed}; give 0 or more.")


def _file_of(scene: Scene) -> str:
    return f"scenes/{scene.name}.ifc"


def _is_finished(ifc: Path) -> bool:
    return all(ifc.with_suffix(suffix).exists() for suffix in (".ifc", ".glb", ".png"))


def _build(folder: Path, scene: Scene) -> Metrics:
    ifc = folder / _file_of(scene)
    is_finished = _is_finished(ifc)
    content = as_ifc(scene.design).encode("ascii")
    if not ifc.exists():
        _write_whole(ifc, content)
    elif ifc.read_bytes() != content:
        raise Conflict(f"{ifc} was edited or made with another seed; use that seed, or another folder.")
    analysed, graphs = measure_file(folder, ifc, [Seat(scene.name, ifc, STOREY, *scene.seat)])
    metrics = graphs[scene.name].units[0].metrics
    if not is_finished:
        look = build_look(scene, analysed.cells[STOREY])
        _write_whole(ifc.with_suffix(".glb"), as_glb(scene, look))
        _write_whole(ifc.with_suffix(".png"), draw_scene(scene, look, analysed, metrics))
    return metrics


def _check_adds_to(path: Path, columns: Sequence[str], planned: Rows) -> None:
    """Refuses a table with any row that the new one would not begin with."""
    text = path.read_text("utf-8-sig", errors="replace") if path.exists() else ""
    header, *rows = [line.split(",") for line in text.splitlines() if line.strip()] or [[]]
    wanted = [list(map(str, row)) for row in planned[: len(rows)]]
    if rows and (header != list(columns) or [row[: len(planned[0])] for row in rows] != wanted):
        raise Conflict(
            f"{path} has rows that this would replace; repeat the options that made it, "
            "move it away, or name another folder."
        )


def _write_table(path: Path, columns: Sequence[str], rows: Rows) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *rows])
    _write_whole(path, text.getvalue().encode())


def _write_whole(path: Path, content: bytes) -> None:
    """A run that is stopped leaves no half file under its real name."""
    with replacing(path) as draft:
        draft.write_bytes(content)
