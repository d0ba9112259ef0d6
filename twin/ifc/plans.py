"""Cuts each storey at eye height above the floors of its rooms."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import shapely

from twin.areas import grown, merged, polygonal
from twin.building import Building, Storey, Zone
from twin.fabric import EYE_HEIGHT_M, Opening, Plan
from twin.ifc.elements import Elements, Part
from twin.links.lifts import without_pits
from twin.shapes import NOTHING, Footprint

# What stands at this height is in a walker's way. A threshold or kerb is not.
_KNEE_M = 0.5
_SAME_FLOOR_M = 0.3
# How far from a room its walls and their openings may lie.
_WALL_REACH_M = 0.6
# A door or window with no opening cuts through the walls that lie this close to its faces.
_LOOSE_REACH_M = 0.15
_CRACK_M = 0.003
_USUAL_ROOM_HEIGHT_M = 3.0


def with_plans(building: Building, elements: Elements) -> Building:
    openings = list(_openings(elements))
    skylights = _skylights_by_storey(building, [each for each in elements.loose if each.kind == "skylight"])
    standing = without_pits(building)
    storeys = []
    for storey in building.storeys:
        plan = _cut_storey(storey, standing.rooms_on(storey), elements, openings)
        plan = replace(plan, openings=plan.openings + tuple(skylights[storey.name]))
        storeys.append(replace(storey, plan=plan))
    return replace(building, storeys=tuple(storeys))


def _openings(elements: Elements) -> Iterator[Opening]:
    """All that are upright, once each. A gap yields to the door or glass that stands in it."""
    panes = [
        Opening("window", footprint, wall.body.bottom_m, wall.body.top_m, glazed=True)
        for wall in elements.walls
        if wall.is_glass and not (footprint := _less_doors(wall)).is_empty
    ]
    holes = [hole.opening for wall in elements.walls for hole in wall.holes if hole.opening]
    filled = [*panes, *(each for each in (*holes, *elements.loose) if each.kind in ("door", "window"))]
    yield from dict.fromkeys(filled)
    tree = shapely.STRtree([each.footprint for each in filled])
    for gap in dict.fromkeys(each for each in holes if each.kind == "gap"):
        near = [filled[index] for index in tree.query(gap.footprint, "dwithin", _LOOSE_REACH_M)]
        covered = sum(
            _length_m(each.footprint.intersection(grown(gap.footprint, _LOOSE_REACH_M)))
            * max(0, min(each.top_m, gap.top_m) - max(each.bottom_m, gap.bottom_m))
            for each in near
        )
        if covered < 0.5 * _length_m(gap.footprint) * (gap.top_m - gap.bottom_m):
            yield gap


def _length_m(shape: shapely.Geometry) -> float:
    return 2 * float(shapely.minimum_bounding_radius(shape))


def _less_doors(wall: Part) -> Footprint:
    doors = [grown(hole.body.hull, _CRACK_M) for hole in wall.holes if hole.opening]
    return polygonal(wall.body.outline.difference(merged(doors))) if doors else wall.body.outline


def _skylights_by_storey(building: Building, skylights: Sequence[Opening]) -> dict[str, list[Opening]]:
    """Each goes to the highest room under it."""
    rooms = building.rooms
    tree = shapely.STRtree([room.footprint or NOTHING for room in rooms])
    found: dict[str, list[Opening]] = {storey.name: [] for storey in building.storeys}
    for skylight in dict.fromkeys(skylights):
        under = [rooms[index] for index in tree.query(skylight.footprint, "intersects")]
        if under := [room for room in under if (room.floor_m or 0) + _KNEE_M < skylight.top_m]:
            found[max(under, key=lambda room: room.floor_m or 0).storey].append(skylight)
    return found


def _cut_storey(
    storey: Storey, rooms: Sequence[Zone], elements: Elements, openings: Sequence[Opening]
) -> Plan:
    (main_m, taken), *others = _floors(rooms) or [(storey.elevation_m, NOTHING)]
    layers = _cut(main_m, taken, elements, openings)
    for floor_m, floor in others:
        region = grown(floor, _WALL_REACH_M).difference(grown(taken, _CRACK_M))
        layers = [
            merged([old.difference(region), polygonal(new.intersection(grown(region, _CRACK_M)))])
            for old, new in zip(layers, _cut(floor_m, floor, elements, openings), strict=True)
        ]
        taken = merged([taken, floor])
    solid, glass, barriers, voids, slabs = layers
    return Plan(solid, glass, barriers, voids, _beside(rooms, main_m, openings), slabs)


def _floors(rooms: Sequence[Zone]) -> list[tuple[float, Footprint]]:
    """Each level that rooms stand on and the floor there, with the largest room's level first."""
    levels: dict[float, list[Footprint]] = {}
    for room in sorted(rooms, key=lambda room: -(room.area_m2 or 0)):
        floor_m = room.floor_m or 0.0
        level = next((level for level in levels if abs(level - floor_m) <= _SAME_FLOOR_M), floor_m)
        levels.setdefault(level, []).append(room.footprint or NOTHING)
    return [(level, merged(footprints)) for level, footprints in levels.items()]


def _beside(rooms: Sequence[Zone], main_m: float, openings: Sequence[Opening]) -> tuple[Opening, ...]:
    """The openings that the cut passes through, or that look into one of the rooms at any height."""
    tree = shapely.STRtree([room.footprint or NOTHING for room in rooms])

    def looks_into(opening: Opening, room: Zone) -> bool:
        floor_m = room.floor_m or 0
        ceiling_m = floor_m + (room.height_m or _USUAL_ROOM_HEIGHT_M)
        return opening.bottom_m < ceiling_m - 0.1 and opening.top_m > floor_m + 0.1

    return tuple(
        opening
        for opening in openings
        if opening.bottom_m < main_m + EYE_HEIGHT_M < opening.top_m
        or any(looks_into(opening, rooms[i]) for i in tree.query(opening.footprint, "dwithin", _WALL_REACH_M))
    )


def _cut(
    floor_m: float, rooms: Footprint, elements: Elements, openings: Sequence[Opening]
) -> list[Footprint]:
    """Solid, glass, barriers, voids and floor for one floor level."""
    eye_m, knee_m = floor_m + EYE_HEIGHT_M, floor_m + _KNEE_M
    walls = [wall for wall in elements.walls if wall.body.bottom_m < eye_m and wall.body.top_m > knee_m]
    at_eye = [each for each in openings if each.bottom_m < eye_m < each.top_m]
    loose = [
        each for each in elements.loose if each.kind != "skylight" and each.bottom_m < eye_m < each.top_m
    ]
    opaque = merged(_section(wall, eye_m) for wall in walls if not wall.is_glass)
    through = {each: _through(each.footprint, opaque) for each in loose}
    doorways = merged(
        grown(through.get(each, each.footprint), _CRACK_M)
        for each in openings
        if each.kind == "door" and each.bottom_m < eye_m - _KNEE_M < each.top_m
    )
    windows = merged(through.get(each, each.footprint) for each in at_eye if each.kind == "window")
    glass = _tidy(grown(windows, 2 * _CRACK_M).difference(doorways))
    # Where a roof slopes below the eye, nobody stands.
    eaves = [
        merged([slab.body.section(eye_m), slab.body.shadow(floor_m + _KNEE_M, eye_m).intersection(rooms)])
        for slab in elements.slabs
        if slab.body.bottom_m < eye_m < slab.body.top_m and slab.body.top_m - slab.body.bottom_m > 0.8
    ]
    solid = merged([opaque, *eaves])
    solid = _tidy(solid.difference(merged([doorways, *through.values()])))

    low = [
        _section(wall, knee_m)
        for wall in walls
        if wall.body.top_m < eye_m or any(knee_m < hole.body.bottom_m < eye_m for hole in wall.holes)
    ]
    low += [
        each.footprint
        for each in openings
        if each.kind == "window" and each.bottom_m < knee_m < each.top_m < eye_m
    ]
    low += [
        railing.trace(floor_m + _SAME_FLOOR_M, eye_m)
        for railing in elements.railings
        if railing.bottom_m < eye_m and railing.top_m > knee_m
    ]
    barriers = merged(low)
    if not barriers.is_empty:
        barriers = _tidy(barriers.difference(merged([solid, glass, doorways])))
    return [solid, glass, barriers, *_voids_and_floor(floor_m, elements.slabs)]


def _section(wall: Part, level_m: float) -> Footprint:
    section = wall.body.section(level_m)
    for hole in wall.holes:
        if hole.body.bottom_m < level_m < hole.body.top_m:
            section = polygonal(section.difference(grown(hole.body.hull, _CRACK_M)))
    return section


def _through(footprint: Footprint, walls: Footprint) -> Footprint:
    """A loose door or window, deepened to the thickness of any wall that it stands in."""
    shapely.prepare(walls)
    corners = shapely.get_coordinates(footprint)[:4]
    if not walls.contains(footprint.centroid) or len(corners) < 4:
        return footprint
    if shapely.LineString(corners[:2]).length < shapely.LineString(corners[1:3]).length:
        corners = corners[[1, 2, 3, 0]]
    middle = shapely.LineString([(corners[0] + corners[3]) / 2, (corners[1] + corners[2]) / 2])
    across = shapely.get_parts(middle.buffer(_WALL_REACH_M, cap_style="flat").intersection(walls))
    return merged([footprint, *across[shapely.intersects(across, footprint.centroid)]])


def _voids_and_floor(floor_m: float, slabs: Sequence[Part]) -> tuple[Footprint, Footprint]:
    whole, pierced = [], []
    for slab in slabs:
        if abs(slab.body.top_m - floor_m) <= _KNEE_M:
            holes = [
                hole.body.outline for hole in slab.holes if hole.body.bottom_m < slab.body.bottom_m + 0.02
            ]
            whole += [shapely.Polygon(part.exterior) for part in shapely.get_parts(slab.body.outline)]
            pierced.append(polygonal(slab.body.outline.difference(merged(holes))))
    floor = _tidy(merged(pierced))
    return grown(grown(merged(whole).difference(floor), -0.05), 0.05), floor


def _tidy(shape: shapely.Geometry) -> Footprint:
    """Closes the cracks between walls, and drops the slivers that cutting leaves."""
    return polygonal(
        grown(grown(grown(shape, _CRACK_M), -1.5 * _CRACK_M), _CRACK_M / 2).simplify(_CRACK_M / 3)
    )
