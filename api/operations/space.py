"""Spatial analysis of a file, with no database."""

import csv
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from api.operations.answers import as_cell
from twin.errors import BadInput
from twin.progress import OnProgress
from twin.space.results import CELL_METRICS, Cells

if TYPE_CHECKING:
    from ingest.tables.options import ReadOptions
    from twin.building import Building, Storey, Zone
    from twin.space.results import StoreyAnalysis

Point = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Seat:
    at: Point
    values: dict[str, float | str | None]
    outline: NDArray[np.float64]
    """Its isovist's corners."""


@dataclass(frozen=True, eq=False)
class Sheet:
    """One analysed plan: a file of walls, or a storey."""

    cells: Cells
    seat: Seat | None = None
    walls: NDArray[np.float64] | None = None
    storey: "Storey | None" = None
    rooms: "Sequence[Zone]" = ()
    """With their metrics."""
    sight_links: Sequence[tuple[int, int]] = ()
    notes: Sequence[str] = ()


def parse_point(text: str | None, option: str) -> Point | None:
    if text is None:
        return None
    try:
        x, y = map(float, text.strip(" ()").split(","))
    except ValueError:
        x = y = math.nan
    if not abs(x) + abs(y) < 1e12:
        raise BadInput(f"{option} {text!r} is not a point; give x and y in metres, such as 12.5,3.")
    return x, y


def analyse_wall_file(
    path: Path, options: "ReadOptions", *, grid_m: float | None, seed: Point | None, seat: Point | None
) -> Sheet:
    from ingest.walls import read_walls
    from twin.space.fill import fill
    from twin.space.scene import Scene
    from twin.space.visibility import analyse_walls, isovist_at

    walls = read_walls(path, options)
    scene = Scene(walls, _grid_for(walls) if grid_m is None else grid_m)
    if seat is None:
        return Sheet(analyse_walls(scene, seed), walls=walls)
    values, outline = isovist_at(scene, *seat)
    fill(scene, seat)  # Refuses a seat that no walls enclose.
    return Sheet(analyse_walls(scene, seed or seat), Seat(seat, dict(values), outline), walls=walls)


def _grid_for(walls: NDArray[np.float64]) -> float:
    """The finest round size that puts at most 40,000 points over the plan."""
    least = math.sqrt(np.prod(np.ptp(walls.reshape(-1, 2), axis=0)) / 40_000)
    sizes = (0.02, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 5.0)
    if least > sizes[-1]:
        raise BadInput(
            "The plan is kilometres across, so it may not be in metres; "
            "name the unit in its headers, such as x1 (mm), or give --grid."
        )
    return next(size for size in sizes if size >= least)


def analyse_ifc_file(
    path: Path,
    *,
    storey: str | None,
    grid_m: float | None,
    seat: Point | None,
    on_progress: OnProgress,
) -> list[Sheet]:
    """A sheet for the storey named, or for each that has rooms."""
    from twin.ifc.isolated import read_ifc_isolated
    from twin.space.storeys import analyse_storey

    building = read_ifc_isolated([path]).building
    asked = building.storeys if storey is None else [building.find_storey(storey)]
    storeys = [found for found in asked if building.rooms_on(found)]
    if not storeys:
        where = path.name if storey is None else f"{asked[0].name} in {path.name}"
        raise BadInput(f"{where} has no room with a shape; choose another storey, or export spaces or walls.")
    if seat and len(storeys) > 1:
        names = ", ".join(repr(found.name) for found in storeys)
        raise BadInput(f"A seat is on one storey; add --storey with one of {names}.")
    sheets = []
    for found in storeys:
        sheets.append(_sheet(building, found, analyse_storey(building, found, grid_m=grid_m), seat))
        on_progress(len(sheets) / len(storeys))
    return sheets


def _sheet(building: "Building", storey: "Storey", analysis: "StoreyAnalysis", at: Point | None) -> Sheet:
    from twin.space.floors import has_walls
    from twin.space.storeys import analyse_seat, room_of_seat, seat_isovist

    seat = None
    if at:
        metrics = analyse_seat(building, storey, analysis, *at)
        isovist, outline = seat_isovist(building, storey, analysis, *at)
        zone = {"zone": room_of_seat(building, storey, *at).label}
        seat = Seat(at, zone | asdict(metrics) | {"isovist_area": isovist["isovist_area"]}, outline)
    rooms = [replace(room, metrics=analysis.zone_metrics[room.id]) for room in building.rooms_on(storey)]
    unwalled = (
        f"{storey.name} has no walls, so sight ends at each room's outline, and what needs walls is blank."
    )
    notes = [] if has_walls(storey.plan) else [unwalled]
    return Sheet(
        analysis.cells, seat, storey=storey, rooms=rooms, sight_links=analysis.sight_links, notes=notes
    )


def describe(sheet: Sheet) -> dict:
    """For JSON."""
    cells = sheet.cells
    known = {name: values[~np.isnan(values)] for name, values in cells.values.items()}
    answer: dict = {
        "grid_m": cells.grid_m,
        "cells": len(cells),
        "means": {
            name: float(values.mean(dtype=float)) if len(values) else None for name, values in known.items()
        },
        "seat": sheet.seat and {"x": sheet.seat.at[0], "y": sheet.seat.at[1], **sheet.seat.values},
    }
    if sheet.storey is None:
        return answer
    zones = [
        {"id": room.id, "global_id": room.global_id, "name": room.name, "long_name": room.long_name}
        | asdict(room.metrics)
        for room in sheet.rooms
    ]
    links = {"sight_links": sheet.sight_links, "notes": sheet.notes}
    return {"storey": sheet.storey.name} | answer | {"zones": zones} | links


def write_cells(path: Path, sheets: Sequence[Sheet]) -> None:
    places = ("storey", "zone", "zone_id") if sheets[0].storey else ()
    # The byte-order mark makes Excel read names as UTF-8.
    with path.open("w", encoding="utf-8-sig" if places else "utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("x", "y", *CELL_METRICS, *places))
        for sheet in sheets:
            cells = sheet.cells
            columns = cells.centres.round(7).T.tolist()
            for name in CELL_METRICS:
                columns.append(
                    ["" if math.isnan(value) else f"{value:.7g}" for value in cells.values[name].tolist()]
                )
            if sheet.storey:
                labels, ids = {room.id: as_cell(room.label) for room in sheet.rooms}, cells.zone_id.tolist()
                columns += [[as_cell(sheet.storey.name)] * len(ids), [labels[zone] for zone in ids], ids]
            writer.writerows(zip(*columns, strict=True))
