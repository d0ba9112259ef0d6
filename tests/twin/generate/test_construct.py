import math
from itertools import pairwise

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import Polygon

from tests.support.interchange import design_interchange
from twin.errors import BadInput
from twin.generate.construct import construct
from twin.generate.design import Flight
from twin.generate.profiles import body_profile, walking_line
from twin.generate.sketch import OUTSIDE, Floor, Link, Room, polar, rectangle


def level_of(*rooms):
    return construct("Test", [Floor("Ground", "G", 0, 3, rooms)]).levels[0]


def test_a_space_is_its_cell_less_half_of_each_wall():
    level = level_of(
        Room("West", rectangle(0, 6, 0, 4), (Link("door", "East"), Link("window", OUTSIDE, ((3, 0),)))),
        Room("East", rectangle(6, 10, 0, 4)),
    )
    assert level.spaces[0].outline.equals(rectangle(0.25, 5.875, 0.25, 3.75))
    pierced = {(it.kind, wall.external, it.along_m) for wall in level.walls for it in wall.openings}
    assert pierced == {("door", False, 2), ("window", True, 3)}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    radius=st.floats(8, 30),
    turn=st.floats(0, 360),
    kinds=st.lists(st.sampled_from(["open", "door", "glass front"]), min_size=4, max_size=12),
)
def test_walls_and_spaces_tile_the_floor_at_any_angle(radius, turn, kinds):
    corners = [polar(radius, turn + 360 * i / len(kinds)) for i in range(len(kinds))]
    rooms = [
        Room(
            f"Room {i}",
            Polygon([(0, 0), corners[i - 1], corners[i]]),
            (Link(kind, f"Room {(i + 1) % len(kinds)}"),),
        )
        for i, kind in enumerate(kinds)
    ]
    level = level_of(*rooms)
    outlines = [part.outline for part in (*level.spaces, *level.walls)]
    assert all(shapely.is_valid(outlines))
    floor = Polygon(corners).buffer(0.25, join_style="mitre")
    assert sum(shapely.area(outlines)) == pytest.approx(floor.area, abs=0.05)
    assert shapely.union_all(outlines).symmetric_difference(floor).area < 0.1


def test_a_link_that_cannot_be_built_is_refused():
    with pytest.raises(ValueError, match="West does not touch East"):
        level_of(
            Room("West", rectangle(0, 4, 0, 4), (Link("door", "East"),)), Room("East", rectangle(5, 9, 0, 4))
        )
    with pytest.raises(ValueError, match="too short for a door"):
        level_of(
            Room("West", rectangle(0, 4, 0, 4), (Link("door", "East"),)), Room("East", rectangle(4, 9, 3, 7))
        )


@settings(max_examples=60, derandomize=True, deadline=None)
@given(kind=st.sampled_from(["stair", "ramp", "escalator"]), rise=st.floats(0.2, 8), spare=st.floats(0.5, 5))
def test_a_flight_arrives_at_its_head_and_is_never_too_steep(kind, rise, spare):
    length = rise * (12 if kind == "ramp" else 2) + spare
    flight = Flight(kind, "Flight", (0, 0), (0, length), 2, rise)
    line = walking_line(flight)
    assert line[-1] == pytest.approx((length, rise))
    assert body_profile(flight).geom_type == "Polygon"
    for (x0, y0), (x1, y1) in pairwise(line):
        most = {"stair": 0.17, "ramp": (x1 - x0) / 12, "escalator": (x1 - x0) * math.tan(math.pi / 6)}[kind]
        assert 0 <= y1 - y0 <= most + 1e-9


def test_a_flight_that_is_too_short_is_refused():
    with pytest.raises(ValueError, match=r"needs 12\.0 m"):
        walking_line(Flight("ramp", "Ramp", (0, 0), (10, 0), 2, 1))


@pytest.mark.parametrize("spaces", [30, 31, 62, 95, 178])
def test_an_interchange_has_the_spaces_asked_for(spaces):
    areas = [
        space.outline.area for level in design_interchange(spaces=spaces).levels for space in level.spaces
    ]
    assert len(areas) == spaces
    assert sum(areas) / spaces == pytest.approx(120, rel=0.15)


def test_too_small_an_interchange_is_refused():
    with pytest.raises(BadInput, match="30 or more"):
        design_interchange(spaces=29)
