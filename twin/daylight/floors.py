"""What is indoor air, what is wall and what is outdoors on each storey."""

from dataclasses import dataclass, replace
from statistics import median

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import MultiPolygon, Polygon, STRtree

from twin.areas import closed, grown, without_holes
from twin.building import Building, Storey
from twin.daylight.prisms import Prism, merge, polygons
from twin.fabric import Opening

SKIN_M = 0.02
"""Wraps all indoor air, so that light enters by openings alone even where a wall is missing."""

_USUAL_HEIGHT_M = 2.7
_WIDEST_CRACK_M = 0.6
_SMALLEST_COURTYARD_M2 = 4.0
_THINNEST_ROOM_M = 0.3
_DEEPEST_REVEAL_M = 0.4
_RAILING_M = 1.0
_RAILING_REACH_M = 0.2


@dataclass(frozen=True)
class Floor:
    level_m: float
    air: list[Prism]
    """Each connected part of a room, and the enclosed floor that belongs to no room."""
    walls: MultiPolygon
    """With all their openings shut."""
    outline: MultiPolygon
    """All but the outdoors and courtyards."""
    openings: list[Opening]
    voids: MultiPolygon


def lay_out_floor(building: Building, storey: Storey, origin: NDArray[np.float64]) -> Floor:
    """With x and y counted from `origin`, to the millimetre."""

    def local(shape: Polygon | MultiPolygon) -> MultiPolygon:
        moved = shapely.transform(shape, lambda xy: (xy - origin).round(3))
        return merge(polygons(shapely.make_valid(moved)))

    rooms = [
        Prism(local(zone.footprint), floor, floor + (zone.height_m or _USUAL_HEIGHT_M))
        for zone in building.rooms_on(storey)
        if zone.footprint is not None
        for floor in [storey.elevation_m if zone.floor_m is None else zone.floor_m]
    ]
    level = median([room.bottom_m for room in rooms] or [storey.elevation_m])
    ceiling = median([room.top_m for room in rooms] or [level + _USUAL_HEIGHT_M])
    solid = local(storey.plan.solid)
    openings = [
        _through(replace(each, footprint=local(each.footprint)), solid) for each in storey.plan.openings
    ]
    in_walls = merge([opening.footprint for opening in openings if opening.kind != "skylight"])
    # Glass that is no opening's is a glass wall.
    glass = merge([local(storey.plan.glass) - grown(in_walls, SKIN_M)])
    openings += [Opening("window", part, level, ceiling, glazed=True) for part in glass.geoms]
    # Closing hairline cracks keeps light from passing between two walls, or a door and its wall.
    walls = merge([closed(merge([solid, glass, in_walls]), 3 * SKIN_M)])

    air = [replace(room, shape=part) for room in rooms for part in _insides(room.shape, walls)]
    voids = local(storey.plan.voids)
    built = merge([walls, *(part.shape for part in air)])
    spare, courtyards = _sort_spare_floor(built, air, openings, voids, Prism(built, level, ceiling))
    air += spare
    wrapped = merge([walls, grown(merge([part.shape for part in air]), SKIN_M)])
    outline = merge([wrapped, without_holes(wrapped) - merge(courtyards)])
    openings += _above_railings(local(storey.plan.barriers), air, walls, outline)
    return Floor(level, air, walls, outline, openings, voids)


def _through(opening: Opening, solid: MultiPolygon) -> Opening:
    """Deepens a thin pane that is buried in a wall to the wall's whole thickness."""
    pane = opening.footprint
    if opening.kind == "skylight" or not opening.glazed or pane.is_empty:
        return opening
    rim = grown(pane, 2 * SKIN_M) - grown(pane, SKIN_M)
    corners = shapely.get_coordinates(shapely.oriented_envelope(pane))[:4]
    sides = np.linalg.norm(np.diff(corners[:3], axis=0), axis=1)
    if (
        sides.max() < 3 * sides.min()
        or sides.min() > _THINNEST_ROOM_M
        or (rim & solid).area < 0.45 * rim.area
    ):
        return opening
    corners = np.roll(corners, -sides.argmax(), axis=0)
    middle = shapely.LineString([(corners[0] + corners[3]) / 2, (corners[1] + corners[2]) / 2])
    across = polygons(middle.buffer(_DEEPEST_REVEAL_M, cap_style="flat") & solid)
    return replace(opening, footprint=merge([pane, *(part for part in across if part.dwithin(pane, SKIN_M))]))


def _insides(room: Polygon | MultiPolygon, walls: MultiPolygon) -> list[Polygon]:
    """Leaves out the strips that a space drawn to its walls' outer faces has beyond its windows."""
    parts = polygons(room - walls)
    return [part for part in parts if not grown(part, -_THINNEST_ROOM_M / 2).is_empty]


def _sort_spare_floor(
    built: MultiPolygon, air: list[Prism], openings: list[Opening], voids: MultiPolygon, usual: Prism
) -> tuple[list[Prism], list[Polygon]]:
    """Sorts the enclosed floor that is neither room nor wall into air and courtyards. The rest is solid."""
    rooms = STRtree([part.shape for part in air])
    windows = STRtree([opening.footprint for opening in openings if opening.kind == "window"])
    indoor_signs = merge([voids, *(opening.footprint for opening in openings if opening.kind == "skylight")])
    spare, courtyards = [], []
    for part in polygons(without_holes(merge([built, closed(built, _WIDEST_CRACK_M)])) - built):
        rim = grown(part, 0.005)
        beside, open_contact = _contacts(rooms, rim)
        is_indoors = (part & indoor_signs).area > 0.25 * part.area
        faces_windows = _contacts(windows, rim)[1].sum() > open_contact.sum()
        if part.area >= _SMALLEST_COURTYARD_M2 and faces_windows and not is_indoors:
            courtyards.append(part)
        elif len(beside):
            spare.append(replace(air[beside[open_contact.argmax()]], shape=grown(part, 1e-4)))
        elif is_indoors:
            spare.append(replace(usual, shape=part))
    return spare, courtyards


def _above_railings(
    barriers: MultiPolygon, air: list[Prism], walls: MultiPolygon, outline: MultiPolygon
) -> list[Opening]:
    """A railing between a space and the outdoors marks a balcony, whose side is open."""
    edge = merge([grown(barriers, _RAILING_REACH_M) & (outline - grown(outline, -2 * SKIN_M))]) - walls
    return [
        Opening("gap", side, part.bottom_m + _RAILING_M, part.top_m, glazed=False)
        for part in air
        if part.shape.intersects(edge)
        for side in polygons(edge & grown(part.shape, 2 * SKIN_M))
    ]


def _contacts(tree: STRtree, rim: Polygon | MultiPolygon) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    found = np.sort(tree.query(rim, predicate="intersects"))
    return found, shapely.area(shapely.intersection(tree.geometries[found], rim))
