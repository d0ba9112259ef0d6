"""A building as an immutable value: import returns it, the store saves it, and it needs no database.

Lengths are metres, in the IFC model's own axes.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from shapely import Polygon, get_parts, maximum_inscribed_circle

from twin.errors import BadInput, NotFound
from twin.fabric import Flight, Link, Plan
from twin.metrics import Metrics
from twin.shapes import Footprint

# Far above any room number, so that "101" can only ever be a name.
FIRST_ZONE_ID = 1_000_001
LONGEST_NAME = 200


@dataclass(frozen=True)
class Storey:
    name: str
    """Unique in its building."""
    global_id: str | None
    elevation_m: float
    plan: Plan = Plan()
    space_analysis: str | None = None
    daylight_analysis: str | None = None
    """The fingerprints under which its cells' values are stored, once they are."""


@dataclass(frozen=True)
class Zone:
    id: int
    """Counted from FIRST_ZONE_ID by import, then made unique and lasting by the store."""
    global_id: str
    name: str
    long_name: str | None
    storey: str
    footprint: Footprint | None
    floor_m: float | None
    height_m: float | None
    type: str = "other"
    groups: tuple[str, ...] = ()
    """The names of the IfcZone groups that it is in."""
    derived: bool = False
    """Found between the walls of a model that has no spaces."""
    not_floor: str | None = None
    """Why this space is no floor to walk on or count, such as "a roof" or "a copy of 101"."""
    excluded: bool = False
    """Left out of rankings."""
    hours: str | None = None
    """When it is open, such as "Mo-Fr 08:00-18:00". None is always."""
    part_of: int | None = None
    """The zone that was split to make this one."""
    metrics: Metrics = Metrics()

    @property
    def area_m2(self) -> float | None:
        return None if self.footprint is None else self.footprint.area

    @property
    def label(self) -> str:
        if not self.long_name or f" {self.long_name} " in f" {self.name} ":
            return self.name
        return (
            self.long_name if f" {self.name} " in f" {self.long_name} " else f"{self.name} {self.long_name}"
        )

    @cached_property
    def _sides_m(self) -> tuple[float, float] | None:
        """The sides of the rectangle with this area and perimeter, so that a bent or ring corridor is long.

        Small holes are columns and stair wells, which do not make a hall narrow.
        """
        if self.footprint is None:
            return None
        area = half_perimeter = 0.0
        for part in get_parts(self.footprint):
            cores = [
                ring for ring in part.interiors if Polygon(ring).area > 0.3 * Polygon(part.exterior).area
            ]
            filled = Polygon(part.exterior, cores)
            area += filled.area
            half_perimeter += filled.length / 2
        discriminant = half_perimeter**2 - 4 * area
        width = area**0.5 if discriminant <= 0 else (half_perimeter - discriminant**0.5) / 2
        return width, area / width

    @property
    def width_m(self) -> float | None:
        return self._sides_m and self._sides_m[0]

    @property
    def length_m(self) -> float | None:
        return self._sides_m and self._sides_m[1]

    @cached_property
    def label_spot(self) -> tuple[float, float, float] | None:
        """x, y and radius of a roomy circle inside the footprint, at its middle if that is about as good."""
        if self.footprint is None:
            return None
        widest = maximum_inscribed_circle(self.footprint, 0.05)
        middle = self.footprint.centroid
        room = self.footprint.boundary.distance(middle) if self.footprint.contains(middle) else 0
        x, y = (middle if room > 0.6 * widest.length else widest).coords[0][:2]
        return round(x, 3), round(y, 3), round(widest.length, 3)


@dataclass(frozen=True)
class Building:
    name: str
    global_id: str | None
    storeys: tuple[Storey, ...]
    """Lowest first."""
    zones: tuple[Zone, ...]
    flights: tuple[Flight, ...] = ()
    links: tuple[Link, ...] = ()
    sight_links: tuple[tuple[int, int], ...] = ()
    """Pairs of zones that see each other, once analysed."""
    north_deg: float = 0.0
    """True north, anticlockwise from the model's y axis."""
    split_zones: tuple[Zone, ...] = ()
    """Zones that their parts have replaced. Readings for one of them count in all its parts."""
    unanalysed: tuple[str, ...] = ()
    """Why an analysis gave nothing."""

    @cached_property
    def neighbours(self) -> dict[int, list[int]]:
        """The zones that each zone has a link with, in either direction."""
        found: dict[int, set[int]] = {zone.id: set() for zone in self.zones}
        for link in self.links:
            if link.target is not None:
                found[link.source].add(link.target)
                found[link.target].add(link.source)
        return {zone_id: sorted(others) for zone_id, others in found.items()}

    def floor_share(self, zone_id: int) -> float:
        """A part's share of the zone that was split to make it, and 1 for any other."""
        zone = self.zones_by_id[zone_id]
        return (zone.area_m2 or 0) / (self.zones_by_id[zone.part_of].area_m2 or 1) if zone.part_of else 1

    def flights_at(self, storey: Storey) -> list[Flight]:
        """Those that start at, end at or pass this storey's floors."""
        floors = [room.floor_m for room in self.rooms_on(storey) if room.floor_m is not None] or [
            storey.elevation_m
        ]
        return [
            way
            for way in self.flights
            if way.bottom_m - 0.6 <= max(floors) and min(floors) <= way.top_m + 0.6
        ]

    @property
    def rooms(self) -> list[Zone]:
        """Those of every storey, lowest first."""
        return [room for storey in self.storeys for room in self.rooms_on(storey)]

    def rooms_on(self, storey: Storey) -> list[Zone]:
        """The storey's zones that have a floor to stand on."""
        return [zone for zone in self.zones_on(storey) if zone.footprint is not None and not zone.not_floor]

    @property
    def floor_area_m2(self) -> float:
        """Each floor once, however many spaces describe it."""
        return sum(zone.area_m2 or 0 for zone in self.zones if not zone.not_floor)

    @cached_property
    def zones_by_id(self) -> dict[int, Zone]:
        """Split zones too, which are still scored as a whole."""
        return {zone.id: zone for zone in (*self.zones, *self.split_zones)}

    def zones_on(self, storey: Storey) -> list[Zone]:
        return [zone for zone in self.zones if zone.storey == storey.name]

    def find_storey(self, key: str) -> Storey:
        for storey in self.storeys:
            if key in (storey.name, storey.global_id):
                return storey
        matches = [storey for storey in self.storeys if _folded(storey.name) == _folded(key)]
        if len(matches) == 1:
            return matches[0]
        names = ", ".join(repr(storey.name) for storey in self.storeys)
        raise NotFound(f"{self.name} has no storey {key!r}; use one of {names}.")

    @cached_property
    def _directory(self) -> "ZoneDirectory":
        return ZoneDirectory(self.zones, self.split_zones)

    def find_zone(self, key: str | int) -> Zone:
        return self._directory.find(key)


class ZoneDirectory:
    """Finds the zone that an id, GlobalId or unique name stands for. A former zone yields to a present one."""

    def __init__(self, present: Sequence[Zone], former: Sequence[Zone] = ()) -> None:
        self.zones = (*present, *former)
        self._zones: dict[tuple[bool, int, str | None], list[Zone]] = defaultdict(list)
        for position, zone in enumerate(self.zones):
            # Parts share their whole's GlobalId, which stands for the whole.
            exact = {(0, str(zone.id)), (0, None if zone.part_of else zone.global_id), (1, zone.name)}
            loose = {
                (2, _folded(zone.name)),
                (2, _folded(zone.label)),
                (3, _folded(zone.long_name or "") or None),
            }
            for rank, spelling in exact | loose:
                self._zones[position >= len(present), rank, spelling].append(zone)

    def find(self, key: str | int) -> Zone:
        text = str(key).strip()
        for is_former, (rank, spelling) in product(
            (False, True), enumerate((text, text, _folded(text), _folded(text)))
        ):
            found = self._zones.get((is_former, rank, spelling), [])
            if len(found) == 1:
                return found[0]
            if found:
                ids = ", ".join(f"{zone.id} on {zone.storey}" for zone in found[:5])
                raise BadInput(f"{len(found)} zones are called {text!r}; name one by its id, such as {ids}.")
        raise NotFound(f"There is no zone {text!r}; use an id, GlobalId or name from `roomtone zones`.")


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())
