"""Walking a journey through a stored building, and finding its harshest transitions. Nothing here writes."""

import re
from collections.abc import Collection, Sequence
from typing import Any, get_args

from api.operations.whatif.journeys_results import Journeys, Position, Transitions, WalkedRoute
from api.operations.whatif.journeys_routes import describe_route, describe_transition, label, position_fields
from api.operations.whatif.journeys_time import choose_time
from api.operations.whatif.stored import read_analysed, read_setting
from inference.journeys.journey import Journey, NoWay, Route, Trip
from inference.journeys.surroundings import ambience_at, read_zones
from inference.journeys.transitions import BACK_ROOMS, rank_transitions
from inference.scenarios.setting import Setting
from twin import times
from twin.building import Building
from twin.errors import BadInput, NotFound
from twin.links.network import Network, Spot, network_of
from twin.store.buildings import Site
from twin.store.database import Database
from twin.store.geometry import Revision
from twin.times import Period

_NUMBER = r"\s*([-+]?(?:\d{1,12}(?:\.\d*)?|\.\d+)(?:[eE]-\d{1,3})?)\s*"
_POINT = re.compile(rf"(.+)@{_NUMBER},{_NUMBER}")

_ADDED_TERMS = (
    "Adaptation, fatigue and the spikes at transitions are added to the model's value. Their directions come from "
    "one published study, and their sizes are assumed."
)
_CLAIM = "These are values that the model associates with a route. They do not show that it causes them."
_SPIKES = "A spike's direction comes from one published study, and its size is assumed, whatever the model."


def compare_routes(
    database: Database, site: Site, origin: str, destination: str, *, at: str | None, route: Route | None
) -> tuple[Journeys, Building]:
    """All three routes, unless one is named."""
    setting, revision = read_setting(database, site)
    ends = [_find_spot(network_of(setting.building), key) for key in (origin, destination)]
    if ends[0] == ends[1]:
        raise BadInput(
            f"The journey starts and ends at the same place in {ends[0].zone.label}; name another end."
        )
    instant, reason = choose_time(database, setting, at)
    cells = read_analysed(database, setting).cells
    trip = Trip(setting, cells, *ends, at=instant)
    journeys: list[Journey] = []
    unavailable: dict[Route, str] = {}
    for each in [route] if route else get_args(Route):
        try:
            journeys.append(trip.walk(each))
        except NoWay as no_way:
            if not journeys:
                raise
            unavailable[each] = str(no_way)
    routes = [describe_route(journey, journeys[:number]) for number, journey in enumerate(journeys)]
    visited = {zone.id: zone.storey for journey in journeys for zone in journey.track.zones}
    typical = {zone.id for journey in journeys for zone in journey.typical_zones}
    notes = [_ADDED_TERMS, _CLAIM]
    if unanalysed := sorted(set(visited.values()) - cells.keys()):
        notes.insert(0, f"Not analysed, so with one value across each zone: {', '.join(unanalysed)}.")
    result = Journeys(
        **_grounds(site, setting, revision, instant, reason, typical, len(visited), notes),
        origin=Position(**position_fields(ends[0].zone, ends[0].point)),
        destination=Position(**position_fields(ends[1].zone, ends[1].point)),
        summary=_summarise(routes),
        routes=routes,
        unavailable=unavailable,
    )
    return result, setting.building


def list_transitions(database: Database, site: Site, *, at: str | None, limit: int) -> Transitions:
    """Leaves out back rooms, and the zones that all rankings do."""
    setting, revision = read_setting(database, site)
    instant, reason = choose_time(database, setting, at)
    building = setting.building
    rooms = building.rooms
    rooms = [room for room in rooms if not room.excluded and room.type not in BACK_ROOMS]
    read = read_zones(setting, rooms, Period(instant, instant + 1))
    ambience = {zone_id: ambience_at(replayed, instant) for zone_id, replayed in read.items()}
    found = rank_transitions(network_of(building), ambience)
    ranked = ambience.values()
    typical = [label(each.zone) for each in ranked if each.is_typical]
    inputs, notes = ["geometry"], [_SPIKES]
    for channel in ("noise", "illuminance"):
        known = [getattr(each, channel) is not None for each in ranked if not each.is_typical]
        if any(known):
            inputs.append(channel)
        if not all(known):
            notes.insert(
                0,
                f"Zones with readings but no {channel}, where no change in it can be found: {known.count(False)}.",
            )
    return Transitions(
        **_grounds(site, setting, revision, instant, reason, typical, len(ranked), notes),
        inputs=inputs,
        assumed=["noise", "illuminance"] if typical else [],
        typical_zones=typical,
        found=len(found),
        transitions=[describe_transition(each) for each in found[:limit]],
    )


def _find_spot(network: Network, key: str) -> Spot:
    try:
        return network.spot_in(network.building.find_zone(key))
    except NotFound:
        if "@" not in key:
            raise
    if not (point := _POINT.fullmatch(key)):
        raise BadInput(f"{key!r} is neither a zone nor a point; write a point like Concourse@12.5,-3.")
    return network.spot_at(point[1].strip(), (float(point[2]), float(point[3])))


def _grounds(
    site: Site,
    setting: Setting,
    revision: Revision,
    instant: int,
    reason: str | None,
    typical: Collection[object],
    zones: int,
    notes: Sequence[str],
) -> dict[str, Any]:
    basis = "recorded" if not typical else "partly recorded" if len(typical) < zones else "typical day"
    unrecorded = f"Zones with no recording then, given a typical day's conditions: {len(typical)} of {zones}."
    return {
        "building": site.name,
        "simulated": site.simulated,
        "at": times.to_datetime(instant - instant % times.SECOND, site.timezone),
        "time_chosen": reason,
        "basis": basis,
        "model": setting.model.name,
        "evidence": setting.model.evidence,
        "revision": revision.id,
        "notes": [unrecorded, *notes] if typical else notes,
    }


def _summarise(routes: Sequence[WalkedRoute]) -> str:
    first, *others = routes
    sentences = [
        f"The {first.route} route takes {clock(first.duration_s)}, with a load of {first.load:.2f} SD·min."
    ]
    for other in others:
        if other.same_as:
            sentences.append(f"The {other.route} route is the same as the {other.same_as}.")
            continue
        more = other.load - first.load
        load = f"{abs(more):.2f} {'more' if more > 0 else 'less'}" if abs(more) >= 0.005 else "about the same"
        longer_s = round(other.duration_s) - round(first.duration_s)
        time = (
            f"{clock(abs(longer_s))} {'more' if longer_s > 0 else 'less'}"
            if abs(longer_s) >= 1
            else "as long"
        )
        sentences.append(f"The {other.route} route takes {time}, with {load} load.")
    return " ".join(sentences)


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"
