"""Cutting windows into a room's blank outside walls."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely import LineString

from twin.areas import grown, merged, polygonal, rings_of
from twin.building import Building, Zone
from twin.errors import BadInput
from twin.fabric import EYE_HEIGHT_M, Opening
from twin.remodel.parts import less, pieces, segments, shape_of, strip, walls_of, with_plan
from twin.remodel.surroundings import Surroundings

NARROWEST_M = 0.5
_THICKEST_WALL_M = 0.9
_STEP_M = 0.05
_JAMB_M = 0.15
# How far from a wall's inner face a line may be drawn.
_SLIP_M = 0.8


def find_blank_walls(
    building: Building, room: Zone, surroundings: Surroundings, *, sill_m: float, head_m: float
) -> list[LineString]:
    """The inner faces of its outside walls where they have no opening. Longest first, the wall to the right."""
    storey, floor_m = building.find_storey(room.storey), room.floor_m or 0
    if floor_m + head_m <= surroundings.ground_m:
        raise BadInput(f"{room.label} is underground, so a window would face soil; try a skylight.")
    plan, around = storey.plan, shape_of(room).envelope.buffer(2 * _THICKEST_WALL_M)
    solid = polygonal(plan.solid & around)
    floor = less(shape_of(room), polygonal(walls_of(plan) & around))
    openings = [each.footprint for each in plan.openings if each.kind != "skylight"]
    in_the_way = merged(
        [
            grown(merged(polygonal(shape & around) for shape in (plan.glass, *openings)), _JAMB_M),
            *(
                grown(less(shape_of(other), solid), -_JAMB_M)
                for other in building.rooms_on(storey)
                if other.id != room.id and around.intersects(other.footprint)
            ),
        ]
    )
    shapely.prepare([solid, in_the_way])
    blank, is_outside = [], False
    for ring in rings_of(floor.simplify(0.02)):
        for face in map(LineString, segments(ring)):
            if face.length < NARROWEST_M:
                continue
            along = np.linspace(0.01, face.length - 0.01, int(face.length / _STEP_M))
            starts = shapely.get_coordinates(shapely.line_interpolate_point(face, along))
            ends = starts + _THICKEST_WALL_M * _outward(face)
            outdoors = surroundings.is_outdoors(room, ends, floor_m + (sill_m + head_m) / 2)
            is_outside |= bool(outdoors.any())
            probes = shapely.linestrings(np.stack([starts, ends], axis=1))
            is_blank = outdoors & shapely.intersects(solid, probes) & ~shapely.intersects(in_the_way, probes)
            runs = np.flatnonzero(np.diff(is_blank, prepend=False, append=False)).reshape(-1, 2)
            blank += [_part(face, along[first], along[after - 1]) for first, after in runs]
    if not (blank := [face for face in blank if face.length >= NARROWEST_M + 2 * _JAMB_M]):
        lack = "no blank stretch of outside wall left" if is_outside else "no outside wall"
        raise BadInput(f"{room.label} has {lack}; try a skylight or a glazed partition.")
    return sorted(blank, key=lambda face: -round(face.length, 3))


def place_along(blank: Sequence[LineString], line: LineString) -> list[LineString]:
    """The parts of the blank walls that a drawn line runs along."""
    found = []
    for drawn in map(LineString, segments(line)):
        beside = strip(drawn, 2 * _SLIP_M)
        found += [face & beside for face in blank if abs(_outward(face) @ _outward(drawn)) > 0.9]
    return [LineString(face.coords) for face in found if face.length >= NARROWEST_M - 1e-6]


def place_by_width(blank: Sequence[LineString], width_m: float) -> list[LineString]:
    """In the middles of the longest blank walls, as much of this width as they hold."""
    found = []
    for face in blank:
        if (own_m := min(width_m, face.length - 2 * _JAMB_M)) >= NARROWEST_M:
            found.append(_part(face, (face.length - own_m) / 2, (face.length + own_m) / 2))
            width_m -= own_m
    return found


def add_windows(
    building: Building, room: Zone, faces: Sequence[LineString], *, sill_m: float, head_m: float
) -> Building:
    storey, floor_m = building.find_storey(room.storey), room.floor_m or 0
    plan, holes = storey.plan, []
    for face in faces:
        ends, outward = shapely.get_coordinates(face), _outward(face)
        through = shapely.Polygon([*(ends - 0.05 * outward), *(ends + _THICKEST_WALL_M * outward)[::-1]])
        holes += pieces(through & plan.solid)
    windows = [Opening("window", hole, floor_m + sill_m, floor_m + head_m, glazed=True) for hole in holes]
    plan = replace(plan, openings=(*plan.openings, *windows))
    if sill_m < EYE_HEIGHT_M < head_m:
        glass = grown(merged(holes), 0.003)
        plan = replace(plan, solid=less(plan.solid, glass), glass=merged([plan.glass, glass]))
    return with_plan(building, storey, plan)


def _part(face: LineString, from_m: float, to_m: float) -> LineString:
    return LineString([face.interpolate(from_m), face.interpolate(to_m)])


def _outward(face: LineString) -> np.ndarray:
    (x0, y0), *_, (x1, y1) = face.coords
    return np.array([y1 - y0, x0 - x1]) / face.length
