"""What the edits share: a storey's walls and clear floor, and putting changed parts back in a building."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import shapely
from shapely.geometry.base import BaseGeometry

from twin.areas import grown, merged, polygonal
from twin.building import Building, Storey, Zone
from twin.fabric import Plan
from twin.shapes import NOTHING, Footprint, Point

HAIR_M = 0.002
SLIVER_M2 = 0.005


def walls_of(plan: Plan) -> Footprint:
    """With their doors, windows and gaps shut."""
    shut = (opening.footprint for opening in plan.openings if opening.kind != "skylight")
    return merged([plan.solid, plan.glass, plan.barriers, *shut])


def shape_of(zone: Zone) -> Footprint:
    return zone.footprint or NOTHING


def less(shape: Footprint, taken: BaseGeometry) -> Footprint:
    """The very same shape if nothing is taken from it."""
    return merged(pieces(shape.difference(taken), 1e-4)) if shape.intersects(taken) else shape


def joined(shapes: Iterable[BaseGeometry]) -> Footprint:
    """For shapes that share slanting edges, where a union without a grid can lose a whole piece."""
    return polygonal(shapely.union_all(list(shapes), grid_size=1e-6))


def opened(shape: BaseGeometry) -> Footprint:
    """Without its slivers."""
    return grown(grown(polygonal(shape), -HAIR_M), HAIR_M)


def pieces(shape: BaseGeometry, least_m2: float = SLIVER_M2) -> list[shapely.Polygon]:
    return [part for part in shapely.get_parts(polygonal(shape)) if part.area >= least_m2]


def segments(line: BaseGeometry) -> list[tuple[Point, Point]]:
    ends = pairwise(map(tuple, shapely.get_coordinates(line).tolist()))
    return [(start, end) for start, end in ends if start != end]


def strip(line: BaseGeometry, width_m: float) -> Footprint:
    return polygonal(line.buffer(width_m / 2, cap_style="flat", join_style="mitre", mitre_limit=2))


def with_plan(building: Building, storey: Storey, plan: Plan) -> Building:
    storeys = (replace(each, plan=plan) if each.name == storey.name else each for each in building.storeys)
    return replace(building, storeys=tuple(storeys))


def with_zones(building: Building, changed: Iterable[Zone]) -> Building:
    """A zone that was split follows its parts."""
    by_id = {zone.id: zone for zone in changed}
    zones = tuple(by_id.get(zone.id, zone) for zone in building.zones)
    wholes = {zone.part_of for zone in by_id.values()}

    def following(whole: Zone) -> Zone:
        parts = [zone for zone in zones if zone.part_of == whole.id]
        if any(part.footprint is not building.zones_by_id[part.id].footprint for part in parts):
            whole = replace(whole, footprint=joined(map(shape_of, parts)))
        heights = {part.height_m for part in parts}
        return replace(whole, height_m=heights.pop()) if len(heights) == 1 else whole

    split_zones = tuple(following(whole) if whole.id in wholes else whole for whole in building.split_zones)
    return replace(building, zones=zones, split_zones=split_zones)
