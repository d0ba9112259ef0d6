"""The same journeys in two designs."""

from collections.abc import Mapping

from inference.journeys.journey import Journey
from inference.models.curves import builtin_model
from inference.scenarios.setting import Setting
from twin.building import Building, Zone
from twin.links.graph import indoor_groups

_MOST_STOREYS = 5


def choose_journeys(a: Setting, b: Building, deltas: Mapping[int, float]) -> list[tuple[Zone, Zone]]:
    """From the widest entrance to the busiest place on each storey, and to the zone that differs most.

    `deltas` has the zones that are in both designs.
    """
    rooms = [
        room
        for room in indoor_groups(a.building)[0]
        if room.id in deltas and b.zones_by_id[room.id].footprint
    ]
    if not rooms:
        return []
    entrance_m = dict.fromkeys((room.id for room in rooms), 0.0)
    for link in a.building.links:
        if link.target is None and link.source in entrance_m:
            entrance_m[link.source] = max(entrance_m[link.source], link.width_m)
    origin = max(rooms, key=lambda room: (entrance_m[room.id], len(a.building.neighbours[room.id])))
    others = [room for room in rooms if room is not origin]
    busiest: dict[str, Zone] = {}
    for room in sorted(others, key=lambda room: (room.type == "toilet", -a.assumed[room.id].trips_per_h)):
        busiest.setdefault(room.storey, room)
    differing = sorted((room for room in others if deltas[room.id]), key=lambda room: -abs(deltas[room.id]))
    ends = {room.id: room for room in (*list(busiest.values())[:_MOST_STOREYS], *differing[:1])}
    return [(origin, end) for end in ends.values()]


def compare_journeys(a: Journey, b: Journey) -> tuple[float, float]:
    """The difference in mean gsr_z, and the half-width of its interval, as for a zone.

    Only the geometry is known. The conditions are assumed, and so are the sizes of a journey's own terms.
    """
    sizes = {
        name: abs(float(b.prediction.contributions[name].mean()) - float(part.mean()))
        for name, part in a.prediction.contributions.items()
    }
    assumed = sum(size for name, size in sizes.items() if name not in ("geometry", "cell"))
    return b.mean_gsr_z - a.mean_gsr_z, builtin_model().doubt * sum(sizes.values()) + assumed
