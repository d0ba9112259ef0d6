from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
import shapely
from hypothesis import assume as suppose
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.journeys.journey import NoWay, Trip, walk_journey
from inference.models.curves import builtin_model
from inference.places import compute_cell_offsets
from inference.scenarios.assumptions import assume
from inference.scenarios.setting import Setting
from twin.building import Building, Storey, Zone
from twin.errors import Conflict
from twin.fabric import Link, Plan
from twin.generate.station import write_station
from twin.ifc.reader import read_ifc
from twin.links.graph import indoor_groups
from twin.links.network import Network, network_of
from twin.space.results import Cells
from twin.times import parse_instant

AT = parse_instant("2026-03-02T08:30", "UTC")
QUIET = {"noise": 50, "illuminance": 300}


def setting_of(building, levels=None):
    """`levels` has each recorded zone's steady channels."""

    def read_recorded(timeline, channels, shares):
        spans = timeline.ranges
        seconds = (spans.end[0] - spans.start[0]) // 1_000_000
        return {
            name: np.float32([levels.get(zone, {}).get(name, np.nan) for zone in spans.owner]).repeat(seconds)
            for name in channels
        }

    return Setting(building, builtin_model(), "UTC", 22, assume(building), levels and read_recorded)


def box_zone(id_, *bounds, height=3.0, type="hall"):
    return Zone(id_, str(id_), str(id_), None, "G", shapely.box(*bounds), 0.0, height, type)


def door(source, target, x, y):
    return Link(source, target, "door", 1.0, 0.1, (x - 0.05, y), (x + 0.05, y))


def level_building(zones, links, plan=None):
    return Building("B", None, (Storey("G", None, 0.0, plan or Plan()),), tuple(zones), links=tuple(links))


def two_ways(direct_type="hall"):
    """From 1 to 4, straight through 2 or round by 3."""
    zones = [
        box_zone(1, 0, 0, 6, 12),
        box_zone(2, 6, 3, 46, 9, type=direct_type),
        box_zone(3, 6, 9, 46, 15),
        box_zone(4, 46, 0, 52, 12),
    ]
    return level_building(zones, [door(1, 2, 6, 6), door(2, 4, 46, 6), door(1, 3, 6, 11), door(3, 4, 46, 11)])


def walk(building, levels=None, route="shortest", cells=None):
    first, *_, last = building.zones
    return walk_journey(setting_of(building, levels), cells or {}, first, last, at=AT, route=route)


def zones_of(journey):
    return [zone.id for zone in journey.track.zones]


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    path = tmp_path_factory.mktemp("station") / "station.ifc"
    write_station(path)
    return read_ifc([path]).building


@pytest.fixture(scope="module", params=["station", "kit-institute", "office-a"])
def building(request):
    if request.param == "station":
        return request.getfixturevalue("station")
    return read_ifc([request.getfixturevalue("shared_data") / f"ifc/{request.param}.ifc"]).building


def test_no_route_crosses_a_wall_a_column_or_a_void(building):
    setting, network, rooms = setting_of(building), network_of(building), indoor_groups(building)[0]
    shafts = shapely.union_all([each.footprint for each in building.flights if each.kind == "lift"]).buffer(
        0.05
    )

    @cache
    def in_the_way(storey, mode):
        plan = building.find_storey(storey).plan
        on_foot = [plan.barriers, plan.voids.difference(shafts)] if mode == "walk" else []
        return shapely.union_all([plan.solid, plan.glass, *on_foot]).buffer(-0.001)

    @st.composite
    def spots(draw):
        room = draw(st.sampled_from(rooms))
        left, bottom, right, top = room.footprint.bounds
        return network.spot_in(room, (draw(st.floats(left, right)), draw(st.floats(bottom, top))))

    @settings(max_examples=50)
    @given(spots(), spots())
    def check(origin, destination):
        suppose(origin != destination)
        trip = Trip(setting, {}, origin, destination, at=AT)
        shortest, calmest = journeys = [trip.walk("shortest"), trip.walk("calmest")]
        assert calmest.load <= shortest.load
        assert calmest.duration_s >= shortest.duration_s - 1e-3
        if origin.zone.storey == destination.zone.storey or not shafts.is_empty:
            journeys.append(trip.walk("step-free"))
            assert not {"stair", "escalator"} & {leg.mode for leg in journeys[-1].path}
        for journey in journeys:
            assert journey.track.position[[0, -1]] == pytest.approx(
                np.array([origin.point, destination.point])
            )
            assert np.hypot(*np.diff(journey.track.position, axis=0).T).max(initial=0) <= 1.2 + 1e-6
            for leg, following in pairwise(journey.path):
                assert leg.points[-1] == pytest.approx(following.points[0])
            for leg in journey.path:
                line = shapely.LineString([*leg.points, leg.points[-1]])
                assert not in_the_way(leg.zone.storey, leg.mode).intersects(line), leg

    check()


def test_a_first_search_equals_one_with_every_room_measured(station):
    fresh, measured = Network(station), Network(station)
    spots = [measured.spot_in(zone) for zone in indoor_groups(station)[0]]
    costs = {
        "per_m": dict.fromkeys(station.zones_by_id, 1.0),
        "per_crossing": np.array([sum(leg.length_m for leg in way.legs) for way in fresh.crossings]),
    }
    for ends in zip(spots[::6], spots[::-6], strict=True):
        assert fresh.search(*ends, **costs) == measured.search(*ends, **costs)


def test_escalators_are_ridden_one_way_only(station):
    rides = [way for way in network_of(station).crossings if way.kind == "escalator"]
    flights = [flight for flight in station.flights if flight.kind == "escalator"]
    assert len(rides) == len(flights) == 8
    for ride in rides:
        (flight,) = (
            each
            for each in flights
            if shapely.contains_xy(each.footprint, *ride.threshold)
            and each.bottom_m < (ride.source.floor_m + ride.target.floor_m) / 2 < each.top_m
        )
        assert flight.runs == ("up" if ride.target.floor_m > ride.source.floor_m else "down")


def test_a_lift_past_a_storey_is_waited_for_once(station):
    ends = station.find_zone("C03"), station.find_zone("P04")
    journey = walk_journey(setting_of(station), {}, *ends, at=AT, route="step-free")
    modes = [journey.path[at].mode for at in journey.track.leg]
    assert (modes.count("wait"), modes.count("lift")) == (30, 11)
    assert journey.track.zones == list(ends)


def test_a_walk_goes_round_a_column_by_the_shortest_way():
    plan = Plan(solid=shapely.box(8, 3, 12, 7))
    building = level_building([box_zone(1, 0, 0, 20, 10)], [], plan)
    ends = [network_of(building).spot_at("G", point) for point in ((2, 5), (18, 5))]
    journey = walk_journey(setting_of(building), {}, *ends, at=AT)
    assert journey.length_m == pytest.approx(2 * np.hypot(5.8, 2.2) + 4.4)
    assert journey.duration_s == pytest.approx(journey.length_m / 1.2)


def test_the_calmest_route_goes_round_a_loud_zone():
    levels = {1: QUIET, 2: QUIET | {"noise": 85}, 3: QUIET, 4: QUIET}
    shortest, calmest = (walk(two_ways(), levels, route) for route in ("shortest", "calmest"))
    assert (zones_of(shortest), zones_of(calmest)) == ([1, 2, 4], [1, 3, 4])
    assert calmest.load < 0.7 * shortest.load
    assert not calmest.transitions
    (transition,) = shortest.transitions
    assert (transition.second, transition.crossing.threshold) == (pytest.approx(2.5), pytest.approx((6, 6)))
    (change,) = transition.contrasts
    assert (change.kind, change.before, change.after) == (
        "quiet to loud",
        pytest.approx(50),
        pytest.approx(85),
    )
    spikes = shortest.prediction.contributions["transitions"]
    assert not spikes[:3].any()
    assert spikes.max() == pytest.approx(transition.spike, rel=0.05)


def test_a_plant_room_is_no_short_cut():
    assert zones_of(walk(two_ways("plant"))) == [1, 3, 4]


def test_space_is_abrupt_both_ways_and_light_only_into_the_bright():
    zones = [box_zone(1, 0, 9, 20, 11), box_zone(2, 20, 0, 40, 20, height=6), box_zone(3, 40, 9, 60, 11)]
    dim = QUIET | {"illuminance": 80}
    journey = walk(
        level_building(zones, [door(1, 2, 20, 10), door(2, 3, 40, 10)]), {1: dim, 2: QUIET, 3: dim}
    )
    kinds = [[change.kind for change in each.contrasts] for each in journey.transitions]
    assert kinds == [["enclosed to open", "dark to bright"], ["open to enclosed"]]


def test_a_long_walk_adapts_and_then_tires():
    zones = [box_zone(1, 0, 0, 2200, 4), box_zone(2, 2200, 0, 4400, 4)]
    prediction = walk(level_building(zones, [door(1, 2, 2200, 2)]), {1: QUIET, 2: QUIET}).prediction
    assert prediction.gsr_z.argmin() == 550
    assert (np.diff(prediction.gsr_z[:550]) < 0).all()
    assert (np.diff(prediction.gsr_z[550:1765]) > 0).all()
    assert sum(prediction.contributions.values()) == pytest.approx(prediction.gsr_z, abs=1e-5)


def test_each_second_has_the_models_value_and_its_cells_offset():
    building = two_ways()
    cells = Cells(
        1.0, np.int32([10, 40]), np.int32([6, 6]), np.int64([2, 2]), {"sight_distance_m": np.float32([2, 20])}
    )
    levels = dict.fromkeys(range(1, 5), QUIET)
    journey = walk(building, levels, cells={"G": cells})
    parts = journey.prediction.contributions
    assert parts["cell"][[0, 5, 30]] == pytest.approx([0, *compute_cell_offsets(cells)])
    standing = setting_of(building).conditions(
        building.zones[0], {n: np.float32([v]) for n, v in QUIET.items()}, 1
    )
    at_start = journey.prediction.gsr_z[0] - parts["adaptation"][0]
    assert at_start == pytest.approx(builtin_model().predict(standing).gsr_z[0], abs=1e-5)


def test_a_zone_without_readings_is_named_assumed_and_less_certain():
    recorded, partly = (walk(two_ways(), dict.fromkeys(zones, QUIET)) for zones in ((1, 2, 4), (1, 4)))
    assert (recorded.typical_zones, [zone.id for zone in partly.typical_zones]) == ((), [2])
    inside = partly.track.zone_id == 2
    assert (partly.prediction.measured["noise"] == ~inside).all()
    assert (partly.prediction.high[inside] > recorded.prediction.high[inside] + 0.3).all()


def test_no_way_is_said_plainly():
    building = two_ways()
    with pytest.raises(NoWay, match="no indoor way from 1 to 4"):
        walk(replace(building, links=building.links[:1]))
    raised = replace(building, zones=(*building.zones[:3], replace(building.zones[3], floor_m=0.3)))
    assert zones_of(walk(raised)) == [1, 2, 4]
    with pytest.raises(NoWay, match="no step-free way from 1 to 4"):
        walk(raised, route="step-free")


def reading_only(*drivers):
    """As a network that was trained without the others."""
    model = builtin_model()
    return replace(model, curves=tuple(curve for curve in model.curves if curve.driver in drivers))


def test_a_zone_that_measures_nothing_that_the_model_reads_has_a_typical_day():
    building = two_ways()
    setting = setting_of(building, {1: QUIET, 2: {"people": 5}, 4: QUIET})
    setting = replace(setting, model=reading_only("noise", "geometry"))
    journey = walk_journey(setting, {}, building.zones[0], building.zones[-1], at=AT)
    assert [zone.id for zone in journey.typical_zones] == [2]


def test_a_model_that_reads_no_sensor_scores_no_journey():
    building = two_ways()
    setting = replace(setting_of(building), model=reading_only("illuminance", "geometry"))
    with pytest.raises(Conflict, match="reads no sensor"):
        walk_journey(setting, {}, building.zones[0], building.zones[-1], at=AT)
