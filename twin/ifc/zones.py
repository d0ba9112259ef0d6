"""Joins the spaces of several files into one numbered list of zones."""

import re
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import ifcopenshell.guid
import shapely

from twin.areas import overlap
from twin.building import FIRST_ZONE_ID, Storey, Zone
from twin.ifc.doubts import Doubt, Doubts
from twin.ifc.spaces import Shape, Space
from twin.ifc.storeys import Level, Stack
from twin.ifc.survey import Survey

# Shared floor over joint floor. Two trades draw one room alike; a room's own copies may differ more.
_SAME_ROOM_OVERLAP = 0.8
_NAMESAKE_OVERLAP = 0.3
_SAME_FLOOR_WITHIN_M = 1.0


@dataclass(frozen=True)
class _Placed:
    space: Space
    file: int
    level: Level | None


def join_surveys(surveys: Sequence[Survey], doubts: Doubts) -> tuple[tuple[Storey, ...], tuple[Zone, ...]]:
    """Where files disagree, the earlier one wins."""
    stack = Stack()
    found = []
    for file, survey in enumerate(surveys):
        levels = stack.add_file(file, survey.storeys)
        for space in survey.spaces:
            level = None if space.storey_record is None else levels[space.storey_record]
            found.append(_Placed(space, file, level))

    on_level = defaultdict(list)
    # Upwards, so that a storey that has to be made starts at its lowest floor.
    for placed in sorted(_without_copies(found, doubts), key=lambda placed: _floor_order(placed.space)):
        space = placed.space
        on_level[placed.level or stack.level_at(space.shape.floor_m if space.shape else None)].append(space)

    storeys = stack.storeys(doubts)
    if found:
        doubts.add(
            Doubt.EMPTY_STOREY, *(storey.name for level, storey in storeys.items() if not on_level[level])
        )
    ordered = [
        (storey, space) for level, storey in storeys.items() for space in sorted(on_level[level], key=_order)
    ]
    return tuple(storeys.values()), tuple(_numbered(ordered, doubts))


def _without_copies(found: list[_Placed], doubts: Doubts) -> list[_Placed]:
    """Drops each space that another file also has. A copy with a shape is kept before one without."""
    kept: list[_Placed] = []
    files = sorted({placed.file for placed in found})
    for has_shape in (True, False):
        for file in files:
            batch = [
                placed for placed in found if placed.file == file and bool(placed.space.shape) == has_shape
            ]
            others = _Index([placed for placed in kept if placed.file != file] if batch else [])
            for placed in batch:
                if others.has_copy_of(placed):
                    doubts.add(Doubt.REPEATED_SPACE, placed.space.name)
                else:
                    kept.append(placed)
    return kept


class _Index:
    def __init__(self, known: list[_Placed]) -> None:
        self._shaped = [(placed.space, placed.space.shape) for placed in known if placed.space.shape]
        self._tree = shapely.STRtree([shape.footprint for _, shape in self._shaped])
        self._global_ids = {placed.space.global_id for placed in known} - {""}
        self._names = {(placed.level, placed.space.name) for placed in known if placed.space.name}

    def has_copy_of(self, placed: _Placed) -> bool:
        """Place decides where it can: a file that was copied for another floor or wing repeats GlobalIds."""
        space = placed.space
        if space.shape is None:
            return space.global_id in self._global_ids or (placed.level, space.name) in self._names
        for index in self._tree.query(space.shape.footprint):
            other, shape = self._shaped[index]
            is_namesake = bool(({space.global_id, space.name} & {other.global_id, other.name}) - {""})
            if same_room_fit(space.shape, shape, is_namesake=is_namesake):
                return True
        return False


def same_room_fit(one: Shape, other: Shape, *, is_namesake: bool) -> float:
    """How well two drawings of one room overlap, or 0 for different rooms."""
    if abs(one.floor_m - other.floor_m) > _SAME_FLOOR_WITHIN_M:
        return 0.0
    fit = overlap(one.footprint, other.footprint)
    return fit if fit >= (_NAMESAKE_OVERLAP if is_namesake else _SAME_ROOM_OVERLAP) else 0.0


def _floor_order(space: Space) -> float:
    return space.shape.floor_m if space.shape else float("inf")


def _order(space: Space) -> tuple[object, ...]:
    """Room 2 before room 10, and nothing left to the order of the file's records."""
    pieces = re.split(r"([0-9]{1,18})", space.name.casefold())
    natural = [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]
    corner = space.shape.footprint.bounds if space.shape else ()
    return not space.name, natural, space.name, corner, space.global_id


def _numbered(spaces: list[tuple[Storey, Space]], doubts: Doubts) -> Iterator[Zone]:
    name_counts = Counter(space.name for _, space in spaces)
    doubts.add(Doubt.REPEATED_NAME, *(name for name, count in name_counts.items() if name and count > 1))
    spare_names = (name for n in range(1, len(spaces) + 1) if (name := f"Space {n}") not in name_counts)
    global_ids = {""}
    for zone_id, (storey, space) in enumerate(spaces, FIRST_ZONE_ID):
        if not space.name:
            space = replace(space, name=next(spare_names))
            doubts.add(Doubt.NO_NAME, space.name)
        global_id = space.global_id
        if global_id in global_ids:
            doubts.add(Doubt.BAD_GLOBAL_ID, space.name)
        while global_id in global_ids:
            global_id = derived_global_id(global_id, storey.name, space.name)
        global_ids.add(global_id)
        if space.storey_record is None:
            doubts.add(Doubt.NO_STOREY, space.name)
        if space.doubt:
            doubts.add(space.doubt, space.name)
        if space.is_area_misstated:
            doubts.add(Doubt.STATED_AREA, space.name)
        shape = space.shape
        yield Zone(
            id=zone_id,
            global_id=global_id,
            name=space.name,
            long_name=space.long_name or None,
            storey=storey.name,
            footprint=shape.footprint if shape else None,
            floor_m=shape.floor_m if shape else None,
            height_m=shape.height_m if shape else None,
            groups=space.groups,
            not_floor="a gross area" if space.is_gross else None,
        )


def derived_global_id(*facts: str) -> str:
    """The same at every import of the same file."""
    return str(ifcopenshell.guid.compress(uuid.uuid5(uuid.NAMESPACE_OID, "\n".join(facts)).hex))
