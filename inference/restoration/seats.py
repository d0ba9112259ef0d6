"""Measuring seats in IFC files, through the ordinary import and analysis."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from inference.studies.sites import import_building, recall_analysis
from twin.analysis.whole import Analysed, analyse_building
from twin.building import Building, Storey, Zone
from twin.errors import BadInput, NotFound, RoomtoneError
from twin.progress import OnProgress
from twin.space.kernels import on_all_cores
from twin.space.relations import RelationGraph, build_relation_graphs
from twin.space.storeys import room_of_seat


@dataclass(frozen=True)
class Seat:
    scene: str
    file: Path
    """An IFC file. A relative path starts at the study's folder."""
    storey: str | None
    """None where only one storey has rooms."""
    x: float
    y: float
    """Metres, in the model's axes."""


def measure_seats(
    folder: Path, seats: Sequence[Seat], *, on_progress: OnProgress = lambda share: None
) -> dict[str, RelationGraph]:
    """By scene, in the order given. Each file is analysed once, and kept in the folder's cache."""
    by_file = defaultdict(list)
    for seat in seats:
        by_file[_find_file(folder, seat)].append(seat)
    shares = dict.fromkeys(by_file, 0.0)

    def advance(path: Path, share: float) -> None:
        shares[path] = share
        on_progress(sum(shares.values()) / len(shares))

    def measure(path: Path) -> dict[str, RelationGraph]:
        return measure_file(folder, path, by_file[path], on_progress=partial(advance, path))[1]

    # Threads are enough, since import and Radiance run in processes of their own.
    graphs = {scene: graph for found in on_all_cores(measure, by_file) for scene, graph in found.items()}
    return {seat.scene: graphs[seat.scene] for seat in seats}


def _find_file(folder: Path, seat: Seat) -> Path:
    path = folder / seat.file
    if not path.is_file():
        raise NotFound(f"Scene {seat.scene} needs {path}, which is not there; correct its file name.")
    return path.resolve()


def measure_file(
    folder: Path,
    path: Path,
    seats: Sequence[Seat],
    *,
    on_progress: OnProgress = lambda share: None,
) -> tuple[Analysed, dict[str, RelationGraph]]:
    imported = import_building(folder, path)
    # A misplaced seat is refused before the slow part.
    places = [_locate(imported, seat) for seat in seats]
    analysed = analyse_building(
        imported, daylight=True, recall=partial(recall_analysis, folder), on_progress=on_progress
    )
    graphs = {}
    for seat, (storey, room) in zip(seats, places, strict=True):
        with _naming(seat):
            metrics = analysed.measure_seat(storey, seat.x, seat.y)
        (graphs[seat.scene],) = build_relation_graphs(analysed.building, [room], seats={room.id: metrics})
    return analysed, graphs


def _locate(building: Building, seat: Seat) -> tuple[Storey, Zone]:
    storeys = [storey for storey in building.storeys if building.rooms_on(storey)]
    with _naming(seat):
        if not seat.storey and len(storeys) != 1:
            names = ", ".join(repr(storey.name) for storey in building.storeys)
            raise BadInput(f"The seat's storey is not given; name one of {names}.")
        storey = building.find_storey(seat.storey) if seat.storey else storeys[0]
        return storey, room_of_seat(building, storey, seat.x, seat.y)


@contextmanager
def _naming(seat: Seat) -> Iterator[None]:
    try:
        yield
    except RoomtoneError as error:
        raise type(error)(f"Scene {seat.scene}: {error}") from None
