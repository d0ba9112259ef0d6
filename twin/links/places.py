"""Divides a storey into the places where one can stand: its rooms, the floor that no room covers, and outside."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from twin.areas import grown, merged, polygonal
from twin.building import Storey, Zone
from twin.fabric import Flight, Opening
from twin.shapes import Footprint, Point

# Nobody passes through less.
MIN_WIDTH_M = 0.5
# Between a floor and a threshold, or two floors, that still count as one walk.
STEP_M = 0.65
_HEADROOM_M = 1.2
_MARGIN_M = 5.0
# How far from a stair's end the floor that it leads to may begin.
_LANDING_M = 1.5
# Far enough to cross a thick wall, or the strip that an exporter leaves between two spaces.
_PROBE_STEPS_M = (0.06, 0.15, 0.3, 0.5, 0.8)


@dataclass(frozen=True, eq=False)
class Place:
    shape: Footprint
    zone: Zone | None = None
    """None for the outside, and for a hall: indoor floor that is in no zone, such as a stair well."""
    is_outside: bool = False

    @property
    def is_hall(self) -> bool:
        return self.zone is None and not self.is_outside


class StoreyPlaces:
    def __init__(self, storey: Storey, rooms: Sequence[Zone], flights: Sequence[Flight]) -> None:
        plan = storey.plan
        self.storey = storey
        self.levels = sorted({room.floor_m or 0.0 for room in rooms}) or [storey.elevation_m]
        self.portals = [opening for opening in plan.openings if self._is_portal(opening)]
        """Its doors and gaps."""
        ways = merged(
            grown(flight.footprint, 0.3)
            for flight in flights
            if self.has_level(flight.bottom_m) or self.has_level(flight.top_m)
        )
        self.walls = merged([plan.solid, plan.glass])
        self.obstacles = merged([self.walls, plan.barriers])
        self.shut = merged([self.obstacles, *(grown(portal.footprint, 0.01) for portal in self.portals)])
        self.drops = grown(plan.voids.difference(ways), -0.1)
        self.places = [Place(room.footprint, room) for room in rooms if room.footprint is not None]
        self.places += self._leftovers(ways)
        self._shapes = np.array([place.shape for place in self.places])
        shapely.prepare([*self._shapes, self.walls, self.obstacles, self.shut, self.drops])
        self._tree = shapely.STRtree(self._shapes)
        self._areas = shapely.area(self._shapes)
        self._floors = np.array(
            [(place.zone.floor_m or 0) if place.zone else np.nan for place in self.places]
        )

    def has_level(self, level_m: float) -> bool:
        return any(abs(level - level_m) <= STEP_M for level in self.levels)

    def _is_portal(self, opening: Opening) -> bool:
        return opening.kind in ("door", "gap") and any(
            opening.bottom_m <= level + STEP_M and opening.top_m >= level + _HEADROOM_M
            for level in self.levels
        )

    def _leftovers(self, ways: Footprint) -> list[Place]:
        taken = merged([self.shut, *(place.shape for place in self.places)])
        around = shapely.box(*merged([taken, ways]).bounds).buffer(_MARGIN_M, join_style="mitre")
        floor = self.storey.plan.floor
        standing = around if floor.is_empty else merged([floor, ways])
        places = []
        # Shrinking first parts the places that only a crack joins.
        for core in shapely.get_parts(grown(around.difference(taken), -MIN_WIDTH_M / 2 + 0.02)):
            piece = grown(core, MIN_WIDTH_M / 2 - 0.02)
            if piece.distance(around.exterior) < 0.1:
                places.append(Place(piece, is_outside=True))
            else:
                halls = shapely.get_parts(polygonal(piece.intersection(standing).difference(taken)))
                places += [Place(hall) for hall in halls if hall.area > MIN_WIDTH_M**2]
        return places

    def probe(
        self,
        starts: NDArray[np.float64],
        directions: NDArray[np.float64],
        levels_m: NDArray[np.float64],
        blocked: Footprint,
        *,
        skip: NDArray[np.intp] | None = None,
        clear_m: NDArray[np.float64] | float = 0.0,
    ) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """The first place that each short walk reaches beyond `clear_m`, or -1, and the spot where it does."""
        found = np.full(len(starts), -1)
        spots = starts.copy()
        active = np.arange(len(starts))
        for step_m in _PROBE_STEPS_M:
            ends = (starts + directions * np.reshape(clear_m + step_m, (-1, 1)))[active]
            is_free = ~shapely.intersects_xy(blocked, *ends.T)
            active, ends = active[is_free], ends[is_free]
            is_free = ~shapely.intersects(
                blocked, shapely.linestrings(np.stack([starts[active], ends], axis=1))
            )
            active, ends = active[is_free], ends[is_free]
            probes, places = self._tree.query(shapely.points(ends))
            is_hit = shapely.contains_xy(self._shapes[places], *ends[probes].T)
            is_hit &= ~(np.abs(self._floors[places] - levels_m[active[probes]]) > STEP_M)
            if skip is not None:
                is_hit &= places != skip[active[probes]]
            # Where places overlap, the smallest is written last.
            order = np.flatnonzero(is_hit)[np.argsort(-self._areas[places[is_hit]], kind="stable")]
            found[active[probes[order]]] = places[order]
            spots[active] = ends
            active = active[found[active] < 0]
        return found, spots

    def landing(self, point: Point, level_m: float, flight: Flight) -> tuple[float, Place, Point] | None:
        """How far it is from a flight's end to the place that it leads to, that place, and the spot in it."""
        spot = shapely.Point(point)
        # A step beyond the last tread may already be inside a wall.
        if self.walls.intersects(spot):
            spot = shapely.Point(
                shapely.shortest_line(grown(flight.footprint, -0.15) or flight.footprint, spot).coords[0]
            )
        options = []
        for index in self._tree.query(spot, "dwithin", _LANDING_M):
            place = self.places[index]
            if abs(self._floors[index] - level_m) > STEP_M:
                continue
            inner = place.shape if place.shape.contains(spot) else grown(place.shape, -0.03) or place.shape
            way = shapely.shortest_line(spot, inner)
            if not way.length or not self.walls.intersects(way):
                x, y = way.coords[1]
                # Storeys may share a level, and each sees the other's rooms as outside.
                options.append((way.length + (_LANDING_M if place.is_outside else 0), place, (x, y)))
        return min(options, key=lambda option: option[0], default=None)
