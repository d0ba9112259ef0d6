"""Which rooms can be reached from which, over a building's links."""

from twin.building import Building, Zone
from twin.wording import listed


def indoor_groups(building: Building) -> list[list[Zone]]:
    """The sets of rooms that connect without going outside, largest first."""
    rooms = {room.id: room for room in building.rooms}
    groups = []
    while rooms:
        group = [rooms.pop(next(iter(rooms)))]
        for room in group:
            group += [rooms.pop(other) for other in building.neighbours[room.id] if other in rooms]
        groups.append(sorted(group, key=lambda room: room.id))
    return sorted(groups, key=len, reverse=True)


def describe_reach(building: Building) -> list[str]:
    """A sentence for each way in which rooms are cut off from the largest connected part."""
    groups = indoor_groups(building)
    entered = {link.source for link in building.links if link.target is None}
    outside_only: list[str] = []
    no_way_in: list[str] = []
    for group in groups[1:]:
        (outside_only if any(room.id in entered for room in group) else no_way_in).extend(
            room.name for room in group
        )
    sentences = []
    if outside_only:
        sentences.append(
            f"Rooms that are reached from the rest only by going outside: {listed(outside_only)}."
        )
    if no_way_in:
        sentences.append(f"Rooms that no door, opening or stair leads to from the rest: {listed(no_way_in)}.")
    if groups and not any(room.id in entered for room in groups[0]):
        sentences.append("No way in from outside was found to the main part of the building.")
    return sentences
