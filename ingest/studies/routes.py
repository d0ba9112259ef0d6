"""Where a walker was in each second, from zones or positions over time."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from ingest.studies.columns import plain_name, read_columns
from ingest.tables.cells import without_absurd
from ingest.tables.headers import meaning_of
from ingest.tables.options import ReadOptions
from twin.building import Building
from twin.errors import BadInput, NotFound
from twin.times import SECOND

NO_ZONE = -1
POSITION_HOLD_S = 30
# Doorways lie between footprints, and a tracked height is seldom exact.
_REACH_M, _BELOW_FLOOR_M = 0.5, 0.5


class Route(NamedTuple):
    second: NDArray[np.int64]
    """Since 1970, rising."""
    zone_id: NDArray[np.int64]
    hold_s: float

    def zones_at(self, seconds: NDArray[np.int64]) -> NDArray[np.int64]:
        last = np.searchsorted(self.second, seconds, side="right") - 1
        return np.where(
            (last >= 0) & (seconds - self.second[last] <= self.hold_s), self.zone_id[last], NO_ZONE
        )


def read_route_rows(path: Path, *, timezone: str, offset: int) -> pd.DataFrame:
    rows = read_columns(path, _column_of, ReadOptions(timezone), texts=["zone"])
    if "zone" not in rows and not {"x", "y"} <= set(rows):
        raise BadInput(f"{path.name} is not a route; give it the columns time,zone or time,x,y,z.")
    return rows.assign(time=rows["time"] + offset).sort_values("time", kind="stable")


def place_route(rows: pd.DataFrame, building: Building, *, name: str) -> Route:
    """A zone holds until the next row, and an empty one means outside."""
    second = rows["time"].to_numpy() // SECOND
    if "zone" not in rows:
        return Route(second, _zones_of_positions(rows, building, name), POSITION_HOLD_S)
    ids = {"": NO_ZONE}
    for line, key in rows["zone"].drop_duplicates().items():
        try:
            ids[key] = building.find_zone(key).id if key else NO_ZONE
        except NotFound:
            some = ", ".join(repr(zone.name) for zone in building.zones[:3])
            raise NotFound(
                f"Line {line} of {name} names no zone of {building.name} ({key[:80]!r}); "
                f"use a GlobalId or a name such as {some}."
            ) from None
    return Route(second, rows["zone"].map(ids).to_numpy().astype(np.int64), np.inf)


def _column_of(header: str) -> str | None:
    name = plain_name(header)
    return name if name in ("x", "y", "z") else "zone" if meaning_of(header).role == "zone" else None


def _zones_of_positions(rows: pd.DataFrame, building: Building, name: str) -> NDArray[np.int64]:
    rooms = building.rooms
    if "z" not in rows and len({room.storey for room in rooms}) > 1:
        raise BadInput(
            f"{name} has no z, and {building.name} has several storeys; add each height in metres."
        )
    shapes = np.array([room.footprint for room in rooms])
    plan = without_absurd(rows[["x", "y"]].to_numpy())
    points = np.asarray(shapely.points(plan))
    points[np.isnan(plan).any(axis=1)] = None  # The tracker had lost its fix.
    point, room = shapely.STRtree(shapes).query(points, "dwithin", _REACH_M)
    above = np.zeros(len(point))
    if "z" in rows:
        above = rows["z"].to_numpy()[point] - np.array([zone.floor_m or 0 for zone in rooms])[room]
        within = (above >= -_BELOW_FLOOR_M) & (
            above <= np.array([zone.height_m or 3 for zone in rooms])[room]
        )
        point, room, above = point[within], room[within], above[within]
    if not len(point):
        raise BadInput(
            f"No position in {name} is in {building.name}; give metres in the IFC model's own axes."
        )
    # The room that holds the point, then the floor just under it, then the smaller of two nested rooms.
    order = np.lexsort(
        (shapely.area(shapes[room]), above.round(), shapely.distance(points[point], shapes[room]), point)
    )
    placed, best = np.unique(point[order], return_index=True)
    zone_id = np.full(len(points), NO_ZONE)
    zone_id[placed] = np.array([zone.id for zone in rooms])[room[order][best]]
    return zone_id
