"""Carrying out each kind of geometry change, and saying what was built."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import shapely
from shapely import LineString
from shapely.geometry.base import BaseGeometry

from inference.scenarios.entries import Selection
from inference.scenarios.geometry import Ceiling, GeometryChange, Partition, RemovePartition, Skylight, Window
from twin.areas import merged
from twin.building import Building, Storey, Zone
from twin.errors import BadInput
from twin.links.graph import describe_reach
from twin.remodel import ceilings, partitions, removals, skylights, windows
from twin.remodel.links import by_ends
from twin.remodel.parts import shape_of, with_zones
from twin.remodel.reach import find_changes, rooms_at
from twin.remodel.surroundings import Surroundings
from twin.wording import counted, listed

WINDOW_SHARE, SKYLIGHT_SHARE = 0.1, 0.05
_WINDOW_HEIGHT_M = 1.5


@dataclass
class Work:
    building: Building
    zone_ids: set[int] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def carry_out(change: GeometryChange, building: Building, surroundings: Surroundings) -> Work:
    work = Work(building)
    match change:
        case Partition():
            _put_up(work, change)
        case RemovePartition():
            _take_down(work, change)
        case Ceiling():
            _move_ceilings(work, change)
        case Window():
            _cut_windows(work, change, surroundings)
        case Skylight():
            _cut_skylights(work, change, surroundings)
    return work


def describe_links(before: Building, after: Building) -> Iterator[str]:
    def named(ends: frozenset[int | None]) -> str:
        names = sorted(after.zones_by_id[end].name for end in ends if end is not None)
        return " – ".join([*names, *["outside"] * (None in ends)])

    was, now = by_ends(before.links), by_ends(after.links)
    if closed := sorted(named(ends) for ends in was.keys() - now.keys()):
        yield f"The new geometry closes these links: {listed(closed)}."
    if opened := sorted(named(ends) for ends in now.keys() - was.keys()):
        yield f"The new geometry opens these links: {listed(opened)}."
    if closed:
        known = describe_reach(before)
        yield from (sentence for sentence in describe_reach(after) if sentence not in known)


def _put_up(work: Work, change: Partition) -> None:
    before, line = work.building, LineString(change.line)
    for storey, rooms in _drawn_on(before, change):
        if not (stretches := partitions.trace_partition(storey.plan, rooms, line)):
            continue
        work.building = partitions.add_partition(
            work.building,
            storey,
            stretches,
            thickness_m=change.thickness_m,
            glazed=change.glazed,
            doorway_m=change.doorway_m,
        )
        plan = work.building.find_storey(storey.name).plan
        for zone_id in sorted(_mark_changes(work, before, storey)):
            old, new = before.zones_by_id[zone_id], work.building.zones_by_id[zone_id]
            if partitions.count_parts(plan, new) > partitions.count_parts(storey.plan, old):
                work.notes.append(
                    f"it cuts {old.label} in two, which still counts as one zone; `doorway_m` leaves a way through."
                )
        if any(flight.footprint.crosses(part) for flight in before.flights_at(storey) for part in stretches):
            work.notes.append("it crosses a stair, ramp, escalator or lift, which is taken to stay in use.")
    if not work.zone_ids:
        raise BadInput(f"Its line crosses no open floor; {_extent(before, change)}.")


def _take_down(work: Work, change: RemovePartition) -> None:
    before = work.building
    if change.between:
        one, other = map(before.find_zone, change.between)
        storey = before.find_storey(one.storey)
        is_pair = one.storey == other.storey and one.id != other.id
        wall = is_pair and removals.find_wall_between(before, storey, shape_of(one), shape_of(other))
        walls = [(storey, wall)] if wall else []
        lack = f"{one.label} and {other.label} share no wall of up to {removals.THICKEST_M:g} m; name two that do."
    else:
        walls = []
        for storey, rooms in _drawn_on(before, change):
            wall = removals.find_wall_along(before, storey, LineString(change.line))
            own = merged(map(shape_of, rooms))
            walls.append((storey, merged(part for part in shapely.get_parts(wall) if own.dwithin(part, 0.1))))
        lack = f"Its line runs along no wall that has floor on both sides; {_extent(before, change)}."
    for storey, wall in walls:
        if wall:
            work.building = removals.remove_wall(work.building, storey, wall)
            _mark_changes(work, before, storey)
    if not work.zone_ids:
        raise BadInput(lack)
    work.notes.append("whether the wall bears a load is not checked.")


def _move_ceilings(work: Work, change: Ceiling) -> None:
    before, moved = work.building, []

    def move(room: Zone) -> None:
        height_m = change.height_m or (room.height_m or 0) + (change.add or 0)
        moved.append(ceilings.with_ceiling(before, room, height_m))

    _in_each_room(work, change, change.select(before), move)
    work.building = with_zones(before, moved)
    if roofed := [
        room.name
        for room in moved
        if (room.height_m or 0) > ((old := before.zones_by_id[room.id]).height_m or 0)
        and ceilings.highest_ceiling(before, old) is None
    ]:
        work.notes.append(f"no floor lies above {listed(roofed)}, so the roof is taken to rise as needed.")


def _cut_windows(work: Work, change: Window, surroundings: Surroundings) -> None:
    line = change.line and LineString(change.line)
    widths: list[float] = []

    def cut(room: Zone) -> None:
        ceiling_m, sill_m = room.height_m or float("inf"), change.sill_m
        height_m = change.height_m or max(0.3, min(_WINDOW_HEIGHT_M, ceiling_m - 0.1 - sill_m))
        if (head_m := sill_m + height_m) > ceiling_m + 1e-6:
            raise BadInput(
                f"A window up to {head_m:.3g} m passes the {ceiling_m:.3g} m ceiling of {room.label}; "
                "give a lower sill_m or height_m."
            )
        blank = windows.find_blank_walls(work.building, room, surroundings, sill_m=sill_m, head_m=head_m)
        usual_m = max(windows.NARROWEST_M, WINDOW_SHARE * (room.area_m2 or 0) / height_m)
        faces = (
            windows.place_along(blank, line)
            if line
            else windows.place_by_width(blank, change.width_m or usual_m)
        )
        width_m = sum(face.length for face in faces)
        if not faces:
            raise BadInput(f"Its line runs along no blank outside wall of {room.label}; move it onto one.")
        if change.width_m and width_m < change.width_m - windows.NARROWEST_M:
            raise BadInput(
                f"The outside walls of {room.label} hold only {width_m:.1f} m more; give less width_m."
            )
        work.building = windows.add_windows(work.building, room, faces, sill_m=sill_m, head_m=head_m)
        widths.extend(face.length for face in faces)

    rooms = _met_by(work.building, change, line.buffer(0.8, cap_style="flat") if line else None)
    _in_each_room(work, change, rooms, cut, is_drawn=bool(line))
    if widths:
        work.notes.append(f"it adds {counted(len(widths), 'window')}, {sum(widths):.1f} m wide in all.")


def _cut_skylights(work: Work, change: Skylight, surroundings: Surroundings) -> None:
    outline = change.outline and _as_polygon(change.outline)
    areas: list[float] = []
    buried: list[str] = []

    def cut(room: Zone) -> None:
        roof = skylights.find_free_roof(work.building, room, surroundings)
        wanted_m2 = change.area_m2 or max(skylights.SMALLEST_M2, SKYLIGHT_SHARE * (room.area_m2 or 0))
        holes = skylights.place_within(roof, outline) if outline else skylights.place_by_area(roof, wanted_m2)
        area_m2 = sum(hole.area for hole in holes)
        if not holes:
            raise BadInput(
                f"{room.label} has no free roof {'there' if outline else 'left'}; try another place."
            )
        if change.area_m2 and area_m2 < 0.99 * change.area_m2:
            raise BadInput(
                f"Only {area_m2:.1f} m² of skylights found room over {room.label}; give less area_m2, or an outline."
            )
        work.building = skylights.add_skylights(work.building, room, holes)
        areas.extend(hole.area for hole in holes)
        if (room.floor_m or 0) + (room.height_m or 0) < surroundings.ground_m - 1:
            buried.append(room.name)

    _in_each_room(work, change, _met_by(work.building, change, outline or None), cut, is_drawn=bool(outline))
    if areas:
        work.notes.append(f"it adds {counted(len(areas), 'skylight')}, {sum(areas):.1f} m² in all.")
    if buried:
        work.notes.append(f"over {listed(buried)} it takes shafts up to the ground.")


def _in_each_room(
    work: Work,
    change: Selection,
    rooms: Sequence[Zone],
    build: Callable[[Zone], None],
    *,
    is_drawn: bool = False,
) -> None:
    """A refusal is an error if nothing is built of what was drawn, or in the one zone that was named."""
    skipped: list[tuple[str, BadInput]] = []
    for room in rooms:
        try:
            if room.footprint is None or room.not_floor:
                raise BadInput(f"{room.label} has no floor in the model; choose another zone.")
            build(room)
            work.zone_ids.add(room.id)
        except BadInput as refusal:
            skipped.append((room.name, refusal))
    if not skipped or (is_drawn and work.zone_ids):
        return
    first = skipped[0][1]
    if not work.zone_ids and (is_drawn or len(change.zones or ()) == 1):
        raise first
    names = listed([name for name, _ in skipped])
    work.notes.append(f"it skips {names}. {'For example: ' * (len(skipped) > 1)}{first}")


def _drawn_on(building: Building, change: Selection) -> list[tuple[Storey, list[Zone]]]:
    chosen = {zone.id for zone in change.select(building)}
    found = [
        (storey, rooms)
        for storey in building.storeys
        if (rooms := [room for room in building.rooms_on(storey) if room.id in chosen])
    ]
    if len(found) > 1 and not (change.storeys or change.zones):
        raise BadInput("Its points could be on any storey; say which with `storeys` or `zones`.")
    if not found:
        raise BadInput("Its zones have no floor in the model; choose others.")
    return found


def _met_by(building: Building, change: Selection, drawn: BaseGeometry | None) -> list[Zone]:
    """The chosen zones. With a drawn shape those that it covers, the most covered first."""
    if drawn is None:
        return change.select(building)
    rooms = [
        room for _, own in _drawn_on(building, change) for room in own if drawn.intersects(room.footprint)
    ]
    if not rooms:
        raise BadInput(f"Its points are at none of its zones; {_extent(building, change)}.")
    return sorted(rooms, key=lambda room: -(drawn & shape_of(room)).area)


def _mark_changes(work: Work, before: Building, storey: Storey) -> set[int]:
    """The zones that gained or lost floor, or else those that a change inside a wall touches."""
    edited = work.building.find_storey(storey.name)
    rooms = work.building.rooms_on(edited)
    reshaped = {room.id for room in rooms if room is not before.zones_by_id[room.id]}
    found = reshaped or rooms_at(work.building, edited, find_changes(before, work.building, edited))
    work.zone_ids |= found
    return found


def _extent(building: Building, change: Selection) -> str:
    left, bottom, right, top = shapely.total_bounds([shape_of(zone) for zone in change.select(building)])
    return f"give points in metres, within x {left:.1f} to {right:.1f} and y {bottom:.1f} to {top:.1f}"


def _as_polygon(corners: Sequence[tuple[float, float]]) -> shapely.Polygon:
    shape = shapely.Polygon(corners) if len(corners) > 2 else shapely.box(*corners[0], *corners[1])
    if not shape.is_valid or shape.area < skylights.SMALLEST_M2:
        raise BadInput(
            f"Its outline crosses itself or holds under {skylights.SMALLEST_M2:g} m²; give its corners in order."
        )
    return shape
