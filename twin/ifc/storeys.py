"""Finds each storey's true elevation, and joins the storeys of several files into one stack."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from twin.building import Storey
from twin.ifc.doubts import Doubt, Doubts
from twin.ifc.entities import Entity, number, text
from twin.ifc.files import Model
from twin.ifc.meshes import Mesher
from twin.ifc.spaces import Space

# Trades measure a storey from the slab or from the finished floor, and name it as they like.
_SAME_NAME_WITHIN_M = 1.0
_ANY_NAME_WITHIN_M = 0.2
# A floor further than this from every storey is a level of its own.
_FLOOR_WITHIN_M = 1.5


def read_storeys(model: Model, mesher: Mesher, spaces: Sequence[Space]) -> dict[int, Storey]:
    """By record number. Names may still be empty or repeated."""
    entities = {entity.id(): entity for entity in model.ifc.by_type("IfcBuildingStorey")}
    placed = {record: mesher.level_m(entity) for record, entity in entities.items()}
    placements_differ = len({round(level, 2) for level in placed.values() if level is not None}) > 1
    floors = defaultdict(list)
    for space in spaces:
        if space.shape:
            floors[space.storey_record].append(space.shape.floor_m)
    stated = _stated_elevations_m(entities, model.unit_m)

    storeys = {}
    for record, entity in sorted(entities.items()):
        elevation_m = _elevation_m(placed[record], stated.get(record), floors[record], placements_differ)
        name = text(entity, "Name") or text(entity, "LongName")
        storeys[record] = Storey(name, text(entity, "GlobalId") or None, round(elevation_m, 6) + 0.0)
    return storeys


def _stated_elevations_m(entities: dict[int, Entity], unit_m: float) -> dict[int, float]:
    """Some handover files state metres in a millimetre project, as if all storeys lay within a hand."""
    stated = {
        record: value
        for record, entity in entities.items()
        if (value := number(entity, "Elevation")) is not None
    }
    spread = max(stated.values(), default=0) - min(stated.values(), default=0)
    is_in_metres = spread * unit_m < _ANY_NAME_WITHIN_M and spread > _FLOOR_WITHIN_M
    return {record: value * (1 if is_in_metres else unit_m) for record, value in stated.items()}


def _elevation_m(
    placed: float | None, stated: float | None, floors: list[float], placements_differ: bool
) -> float:
    """Placements share the geometry's datum and Elevation need not, but some exporters place all at zero."""
    if placed is not None and placements_differ:
        return placed
    candidates = [level for level in (stated, placed) if level is not None]
    if not floors:
        return next(iter(candidates), 0.0)
    if len(candidates) == 2:
        candidates.append(sum(candidates))
    usual = median(floors)
    near = [level for level in candidates if any(abs(level - floor) <= _FLOOR_WITHIN_M for floor in floors)]
    return min(near, key=lambda level: abs(level - usual), default=usual)


@dataclass(eq=False)
class Level:
    """A storey of the joined building."""

    storey: Storey
    files: set[int] = field(default_factory=set)


class Stack:
    def __init__(self) -> None:
        self._levels: list[Level] = []
        self._unplaced: Level | None = None

    def add_file(self, file: int, storeys: dict[int, Storey]) -> dict[int, Level]:
        """The level that each storey became. One file's differently named storeys stay apart."""
        levels = {}
        # Names go first, or a storey could take the level that another matches better.
        for record, storey in storeys.items():
            namesakes = [level for level in self._levels if _key(level.storey.name) == _key(storey.name)]
            if level := _nearest(namesakes, storey.elevation_m, _SAME_NAME_WITHIN_M):
                level.files.add(file)
                levels[record] = level
        for record, storey in storeys.items():
            if record not in levels:
                free = [
                    level
                    for level in self._levels
                    if file not in level.files or _key(level.storey.name) == _key(storey.name)
                ]
                levels[record] = _nearest(free, storey.elevation_m, _ANY_NAME_WITHIN_M) or self._add(storey)
                levels[record].files.add(file)
        return levels

    def level_at(self, floor_m: float | None) -> Level:
        """For a space that its file puts in no storey."""
        if floor_m is not None:
            level = _nearest(self._levels, floor_m, _FLOOR_WITHIN_M)
            return level or self._add(Storey(height_name(floor_m), None, floor_m))
        if self._unplaced is None:
            top_m = max((level.storey.elevation_m for level in self._levels), default=0.0)
            self._unplaced = self._add(Storey("No storey", None, top_m))
        return self._unplaced

    def storeys(self, doubts: Doubts) -> dict[Level, Storey]:
        """Lowest first, each with a name and GlobalId that no other has."""
        storeys = {}
        given = {_key(level.storey.name) for level in self._levels}
        names: set[str] = set()
        global_ids: set[str | None] = set()
        for level in sorted(self._levels, key=lambda level: level.storey.elevation_m):
            storey = level.storey
            name = stem = storey.name or height_name(storey.elevation_m)
            copy = 1
            while _key(name) in names or (name != storey.name and _key(name) in given):
                copy += 1
                name = f"{stem} ({copy})"
            if name != storey.name:
                doubts.add(Doubt.RENAMED_STOREY, name)
            global_id = None if storey.global_id in global_ids else storey.global_id
            names.add(_key(name))
            global_ids.add(global_id)
            storeys[level] = Storey(name, global_id, storey.elevation_m)
        return storeys

    def _add(self, storey: Storey) -> Level:
        self._levels.append(Level(storey))
        return self._levels[-1]


def _nearest(levels: Sequence[Level], elevation_m: float, within_m: float) -> Level | None:
    distances = {level: abs(level.storey.elevation_m - elevation_m) for level in levels}
    return min(
        (level for level in levels if distances[level] <= within_m), key=distances.__getitem__, default=None
    )


def height_name(elevation_m: float) -> str:
    return f"Level at {elevation_m:z.2f} m"


def _key(name: str) -> str:
    return name.casefold()
