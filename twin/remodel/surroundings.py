"""Where a building meets the open air, the ground and the sky, as its daylight is simulated."""

from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from twin.areas import merged
from twin.building import Building, Zone
from twin.daylight.floors import Floor
from twin.daylight.scene import ground_level, lay_out_floors
from twin.remodel.parts import shape_of
from twin.shapes import Footprint

# A floor that is higher by less than this is a step or a dais.
_HEADROOM_M = 1.5


class Surroundings:
    """No edit moves an outer wall or a floor, so these serve a whole series of edits."""

    def __init__(self, building: Building) -> None:
        self._building = building

    @cached_property
    def _floors(self) -> tuple[NDArray[np.float64], dict[str, Floor]]:
        return lay_out_floors(self._building)

    @cached_property
    def ground_m(self) -> float:
        return ground_level(list(self._floors[1].values()))

    def is_outdoors(self, room: Zone, points: NDArray[np.float64], level_m: float) -> NDArray[np.bool_]:
        """Beyond the room's storey, and in no tall room of another."""
        origin, floors = self._floors
        tall = [
            part.shape
            for name, floor in floors.items()
            if name != room.storey
            for part in floor.air
            if part.bottom_m < level_m < part.top_m
        ]
        indoors = np.array([floors[room.storey].outline, *tall], dtype=object)
        return np.asarray(~shapely.intersects_xy(indoors[:, None], *(points - origin).T).any(axis=0))

    def built_over(self, room: Zone) -> Footprint:
        """The storeys between a room and the sky. One that a tall room rises through counts by its rooms."""
        origin, floors = self._floors
        floor_m = room.floor_m or 0
        ceiling_m = floor_m + (room.height_m or 0)
        around = shapely.transform(shape_of(room).envelope.buffer(1), lambda xy: xy - origin)
        over: list[Footprint] = []
        for name, floor in floors.items():
            over += [part.shape for part in floor.air if part.bottom_m > floor_m + _HEADROOM_M]
            if name != room.storey and floor.level_m > max(floor_m + _HEADROOM_M, ceiling_m - 0.5):
                over.append(floor.outline)
        near = merged(shape & around for shape in over if shape.intersects(around))
        return shapely.transform(near, lambda xy: xy + origin)
