"""A building as light meets it: a solid mass, with rooms and openings hollowed out of it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import NDArray

from twin.areas import grown
from twin.building import Building
from twin.daylight.clerestories import with_clerestories
from twin.daylight.floors import SKIN_M, Floor, lay_out_floor
from twin.daylight.prisms import Prism, level_faces, merge, slice_solid, upright_faces
from twin.errors import BadInput
from twin.fabric import Opening

ROOF_M = 0.3
_SLAB_M = 0.1
_THICKEST_WALL_M = 0.8
_GROUND_MARGIN_M = 20.0
_AREA_WIDTH_M = 2.0
_DEEPEST_AREA_M = 2.8
# Sets a pane's edges inside the wall, so that no two faces coincide.
_REBATE_M = 0.002


@dataclass(frozen=True)
class Scene:
    origin: NDArray[np.float64]
    """The model's x and y at the scene's zero, since map coordinates would cost Radiance its precision."""
    air: list[Prism]
    faces: list[tuple[str, NDArray[np.float64]]]
    """Each is a material (floor, wall, ceiling or pane) and its polygons [n, corners, 3]."""


def build_scene(building: Building) -> Scene:
    plans = [storey.plan for storey in building.storeys]
    if not building.rooms or all(p.solid.is_empty and p.glass.is_empty and not p.openings for p in plans):
        raise BadInput(
            f"Daylight cannot be known for {building.name}, whose model lacks rooms or has no walls, windows "
            "or doors; import it together with its architectural model."
        )
    origin, by_storey = lay_out_floors(building)
    floors = list(by_storey.values())
    ground_m = ground_level(floors)
    site = grown(merge([floor.outline for floor in floors]).envelope, _GROUND_MARGIN_M)
    air = [part for floor in floors for part in floor.air]
    mass = [Prism(site, min([ground_m, *(part.bottom_m for part in air)]) - 1, ground_m)]
    # These stand even inside a space that was drawn too tall.
    structure = [Prism(part.shape, part.bottom_m - _SLAB_M, part.bottom_m) for part in air]
    holes, windows, panes = [], [], []
    for floor in floors:
        mass += _shell(floor)
        structure.append(Prism(floor.walls, floor.level_m, _lowest_ceiling(floor)))
        for opening in floor.openings:
            if opening.kind == "skylight":
                well = _skylight_well(opening, floor, ground_m)
                holes += well
                mass += [Prism(grown(part.shape, SKIN_M), part.bottom_m, part.top_m) for part in well]
                if opening.glazed and well:
                    pane = Prism(grown(well[0].shape, _REBATE_M), well[0].top_m - 0.02, well[0].top_m)
                    panes.append(pane)
            elif opening.glazed or opening.kind != "door":
                holes.append(_wall_hole(opening, floor))
                if opening.glazed:
                    windows.append(
                        Prism(grown(opening.footprint, _REBATE_M), opening.bottom_m, opening.top_m)
                    )
    for lower, upper in pairwise(floors):
        mass.append(Prism(merge([lower.outline & upper.outline]), lower.level_m, upper.level_m))
        holes += _void_wells(lower, upper)
    holes += _sunken_areas(floors, ground_m)

    solid = slice_solid(mass, air, structure, holes)
    up, down = level_faces(solid)
    faces = [("wall", upright_faces(solid)), ("floor", up), ("ceiling", down)]
    faces += [
        ("pane", part) for part in (upright_faces(slice_solid(windows)), *level_faces(slice_solid(panes)))
    ]
    return Scene(origin, air, faces)


def lay_out_floors(building: Building) -> tuple[NDArray[np.float64], dict[str, Floor]]:
    """The scene's origin, and the floor of each storey by name."""
    building = with_clerestories(building)
    # A storey without rooms holds foundations or a parapet, whose heights a plan does not give.
    used = [storey for storey in building.storeys if building.rooms_on(storey)]
    origin = shapely.total_bounds([room.footprint for room in building.rooms])[:2]
    return origin, {storey.name: lay_out_floor(building, storey, origin) for storey in used}


def _lowest_ceiling(floor: Floor) -> float:
    return min((part.top_m for part in floor.air), default=floor.level_m)


def _shell(floor: Floor) -> list[Prism]:
    """Each room has its own roof, so a low wing leaves a hall's high windows clear."""
    shell = [Prism(floor.outline, floor.level_m - _SLAB_M, _lowest_ceiling(floor) + ROOF_M)]
    for bottom, top in sorted({(part.bottom_m, part.top_m) for part in floor.air}):
        rooms = merge([part.shape for part in floor.air if (part.bottom_m, part.top_m) == (bottom, top)])
        shape = merge([grown(rooms, _THICKEST_WALL_M) & floor.outline])
        shell.append(Prism(shape, bottom - _SLAB_M, top + ROOF_M))
    return shell


def _wall_hole(opening: Opening, floor: Floor) -> Prism:
    """Reaches a little past both faces of the wall, to pierce the skin, but not along it."""
    reach = grown(opening.footprint, 2.5 * SKIN_M)
    around = merge([floor.walls & grown(reach, 0.2).envelope]) - opening.footprint
    # An opening drawn a few millimetres thinner than its wall leaves a film, which is no wall.
    beyond = reach - grown(grown(merge([around]), -SKIN_M / 2), SKIN_M / 2)
    return Prism(merge([grown(opening.footprint, _REBATE_M / 2), beyond]), opening.bottom_m, opening.top_m)


def _skylight_well(skylight: Opening, floor: Floor, ground_m: float) -> list[Prism]:
    """The hole in the roof, then the shafts from it down to each ceiling."""
    under = [part for part in floor.air if part.shape.intersects(skylight.footprint)]
    if not under:
        return []
    ceiling_m = max(part.top_m for part in under)
    return [
        Prism(skylight.footprint, ceiling_m, max(skylight.top_m, ceiling_m + ROOF_M, ground_m)),
        *(Prism(merge([part.shape & skylight.footprint]), part.top_m, ceiling_m) for part in under),
    ]


def _void_wells(lower: Floor, upper: Floor) -> list[Prism]:
    """Joins air to air through each hole in the upper floor, and through any false ceiling beneath it."""
    return [
        Prism(merge([below.shape & void]), min(below.top_m, above.bottom_m - _SLAB_M), above.bottom_m)
        for above in upper.air
        if above.shape.intersects(upper.voids)
        for void in [merge([above.shape & upper.voids])]
        for below in lower.air
        if below.shape.intersects(void)
    ]


def _sunken_areas(floors: list[Floor], ground_m: float) -> list[Prism]:
    """Nobody glazes a view of soil, so the ground is cut away before a shallow basement's outer windows."""
    built = merge([floor.outline for floor in floors])
    return [
        Prism(merge([grown(opening.footprint, _AREA_WIDTH_M) - built]), opening.bottom_m - 0.1, ground_m)
        for floor in floors
        for opening in floor.openings
        if opening.kind == "window"
        and 0 < ground_m - opening.bottom_m <= _DEEPEST_AREA_M
        and not built.covers(grown(opening.footprint, 0.1))
    ]


def ground_level(floors: list[Floor]) -> float:
    """The floor nearest to zero or, where levels count from the sea, the lowest with an outside door."""
    levels = [floor.level_m for floor in floors]
    nearest = min(levels, key=abs)
    if abs(nearest) <= 2:
        return nearest
    if min(levels) < 0:
        return 0.0
    entered = [
        floor.level_m
        for floor in floors
        if any(
            opening.kind == "door" and not floor.outline.covers(grown(opening.footprint, 0.1))
            for opening in floor.openings
        )
    ]
    return min(entered or levels)
