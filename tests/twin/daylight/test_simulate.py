from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import affinity, box

from tests.support.weather import synthetic_epw
from twin.building import Building, Storey, Zone
from twin.daylight import radiance, sensors
from twin.daylight.scene import ROOF_M
from twin.daylight.sensors import WORK_PLANE_M
from twin.daylight.simulate import compute_daylight
from twin.daylight.weather import read_weather
from twin.errors import BadInput
from twin.fabric import Opening, Plan
from twin.shapes import NOTHING

WALL_M = 0.2
ROOM = box(0, 0, 4, 6)
SOUTH_WINDOW = Opening("window", box(0.5, -WALL_M, 3.5, 0), 0.9, 2.5, True)


def storey(*openings, rooms=(ROOM,), level=0.0, height=3.0, voids=NOTHING, walls=None):
    name = f"At {level}"
    if walls is None:
        walls = shapely.union_all([room.buffer(WALL_M, join_style="mitre") - room for room in rooms])
    cut = [o for o in openings if o.kind != "skylight" and o.bottom_m < level + 1.5 < o.top_m]
    solid = walls - shapely.MultiPolygon([o.footprint for o in cut])
    # Import grows glass a little, to close cracks.
    glass = shapely.MultiPolygon([o.footprint for o in cut if o.kind == "window"]).buffer(0.006)
    zones = [Zone(0, "", "Room", None, name, room, level, height) for room in rooms]
    return Storey(name, None, level, Plan(solid, glass, voids=voids, openings=openings)), zones


def building(*storeys):
    zones = [zone for _, own in storeys for zone in own]
    numbered = tuple(replace(zone, id=number) for number, zone in enumerate(zones))
    return Building("Test", None, tuple(s for s, _ in storeys), numbered)


def cells(room=ROOM, level=0.0, step=0.5):
    x0, y0, x1, y1 = room.bounds
    return np.array(
        [
            (x, y, level)
            for x in np.arange(x0 + step / 2, x1, step)
            for y in np.arange(y0 + step / 2, y1, step)
        ]
    )


def raised(opening, by):
    return replace(opening, bottom_m=opening.bottom_m + by, top_m=opening.top_m + by)


def moved(model, points, degrees, offset):
    def move(shape):
        return affinity.translate(affinity.rotate(shape, degrees, origin=(0, 0)), *offset)

    def move_plan(plan):
        openings = tuple(replace(o, footprint=move(o.footprint)) for o in plan.openings)
        return Plan(move(plan.solid), move(plan.glass), voids=move(plan.voids), openings=openings)

    model = replace(
        model,
        storeys=tuple(replace(s, plan=move_plan(s.plan)) for s in model.storeys),
        zones=tuple(replace(z, footprint=move(z.footprint)) for z in model.zones),
        north_deg=model.north_deg + degrees,
    )
    xy = shapely.get_coordinates(move(shapely.MultiPoint(points[:, :2])))
    return model, np.column_stack([xy, points[:, 2]])


def factors(model, points):
    return compute_daylight(model, np.array(points, dtype=float)).values


@pytest.fixture(scope="module")
def weather():
    return read_weather(synthetic_epw(), "synthetic.epw")


@pytest.fixture
def black(monkeypatch):
    monkeypatch.setattr(radiance, "REFLECTANCE", dict.fromkeys(radiance.REFLECTANCE, 0))


def sky_component(corner, side_a, side_b):
    """The CIE overcast sky through a rectangle, in % of open ground, on a level surface at the origin."""
    a, b = np.meshgrid(*[(np.arange(100) + 0.5) / 100] * 2)
    to_patch = np.array(corner) + a[..., None] * side_a + b[..., None] * side_b
    distance = np.linalg.norm(to_patch, axis=2)
    solid_angle = np.abs(to_patch @ np.cross(side_a, side_b)) / distance**3
    sine = to_patch[..., 2] / distance
    return 100 * ((1 + 2 * sine) / 3 * sine * solid_angle).mean() / (7 * np.pi / 9)


def mean_factor_at(model, x, y):
    """Many sensors in one place, for less noise."""
    return factors(model, [(x, y, 0)] * 40).mean()


@pytest.mark.parametrize("roof_m", [3 + ROOF_M, 4.5])
def test_sky_component_under_a_skylight_and_its_well(black, roof_m):
    model = building(storey(Opening("skylight", box(1, 2, 3, 4), roof_m - 0.1, roof_m, False)))
    expected = sky_component((-1, -1, roof_m - WORK_PLANE_M), (2, 0, 0), (0, 2, 0))
    assert mean_factor_at(model, 2, 3) == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_sky_component_beside_a_window(black, depth):
    model = building(storey(replace(SOUTH_WINDOW, kind="gap", glazed=False)))
    assert mean_factor_at(model, 2, depth) == pytest.approx(window_sky_component(2, depth), rel=0.03)


def test_glazing_passes_six_tenths(black):
    skylight = Opening("skylight", box(1, 2, 3, 4), 3, 3.3, True)
    glazed, bare = (
        mean_factor_at(building(storey(replace(skylight, glazed=g))), 2, 3) for g in (True, False)
    )
    assert glazed / bare == pytest.approx(0.6, abs=0.03)


def window_sky_component(x, depth):
    """The wall's outer face bounds the head and jambs, and its inner face the sill."""
    outer = depth + WALL_M
    sill = (0.9 - WORK_PLANE_M) * outer / depth
    return sky_component((0.5 - x, -outer, sill), (3, 0, 0), (0, 0, 2.5 - WORK_PLANE_M - sill))


def test_ordinary_room_agrees_with_the_split_flux_average():
    """The sky component, plus the BRE's formula for reflected light behind an unobstructed window."""
    surfaces, window, diffuse_transmittance = 108, 4.8, 0.6 * 0.87
    mean = (24 * 0.2 + 24 * 0.7 + 55.2 * 0.5 + window * 0.15) / surfaces
    lower, upper = (24 * 0.2 + 16 * 1.7 * 0.5) / 51.2, (24 * 0.7 + 16 * 1.3 * 0.5) / 44.8
    reflected = window * (39 * lower + 5 * upper) / (surfaces * (1 - mean))
    direct = np.mean([window_sky_component(x, y) for x, y, _ in cells()])
    expected = diffuse_transmittance * (direct + reflected)
    found = compute_daylight(building(storey(SOUTH_WINDOW)), cells())
    assert found.method == "daylight factor of 2% or more"
    assert found.values.mean() == pytest.approx(expected, rel=0.1)
    assert found.lit[np.isclose(cells()[:, 1], 0.75)].mean() > 0.7
    assert not found.lit[cells()[:, 1] > 3].any()


@settings(max_examples=10, deadline=None, derandomize=True)
@given(degrees=st.floats(0, 360), slack=st.floats(-0.1, 0.25), height=st.floats(2.2, 4.5))
def test_a_sealed_room_is_dark_beside_and_below_lit_ones(degrees, slack, height):
    """However loosely its space fits its walls, and whether that stops short of the next floor or enters it."""
    beside = box(4.2, 0, 8, 6)
    door = Opening("door", box(4, 2, 4.2, 3), 0, 2.1, False)
    ground, zones = storey(
        door, replace(SOUTH_WINDOW, footprint=box(5, -WALL_M, 7, 0)), rooms=(ROOM, beside), height=height
    )
    zones[0] = replace(zones[0], footprint=ROOM.buffer(-slack, join_style="mitre"))
    model = building((ground, zones), storey(raised(SOUTH_WINDOW, 3.5), level=3.5))
    points = np.vstack([[(6, 1, 0), (2, 1, 3.5)], cells(step=2)])
    found = factors(*moved(model, points, degrees, (0, 0)))
    assert (found[:2] > 1).all()
    assert not found[2:].any()


def test_a_missing_wall_lets_no_light_in():
    assert not factors(building(storey(walls=box(0, -WALL_M, 4, 0))), cells(step=2)).any()


def test_light_crosses_a_crack_between_open_plan_spaces():
    whole, (zone,) = storey(SOUTH_WINDOW)
    halves = [replace(zone, footprint=half) for half in (box(0, 0, 4, 1), box(0, 1.1, 4, 6))]
    expected = mean_factor_at(building((whole, [zone])), 2, 2)
    assert mean_factor_at(building((whole, halves)), 2, 2) == pytest.approx(expected, rel=0.1)


def test_a_space_drawn_beyond_its_glass_is_still_lit():
    level, (zone,) = storey(SOUTH_WINDOW)
    gross = replace(zone, footprint=ROOM.buffer(WALL_M + 0.1, join_style="mitre"))
    assert mean_factor_at(building((level, [gross])), 2, 1.5) > 2


@pytest.mark.parametrize("short_m", [0.005, 0.08])
def test_a_high_window_thinner_than_its_wall_still_pierces_it(short_m):
    high = replace(SOUTH_WINDOW, bottom_m=1.8)
    thin = replace(high, footprint=box(0.5, short_m - WALL_M, 3.5, -short_m))
    expected = mean_factor_at(building(storey(high)), 2, 1.5)
    assert mean_factor_at(building(storey(thin)), 2, 1.5) == pytest.approx(expected, rel=0.1)
    assert expected > 2


def test_a_door_passes_light_only_if_glazed():
    door = Opening("door", box(1, -WALL_M, 3, 0), 0, 2.1, False)
    assert mean_factor_at(building(storey(door)), 2, 1) == 0
    assert mean_factor_at(building(storey(replace(door, glazed=True))), 2, 1) > 2


def test_a_deep_basement_is_lit_through_a_void_but_not_by_a_buried_window():
    basement = storey(raised(SOUTH_WINDOW, -4), level=-4.0)
    skylight = Opening("skylight", box(0.5, 1, 3.5, 5), 3, 3.3, True)
    assert not factors(building(basement, storey(skylight)), cells(level=-4, step=2)).any()
    assert factors(building(basement, storey(skylight, voids=box(0.5, 1, 3.5, 5))), [(2, 3, -4)]) > 2


def test_a_shallow_basements_window_has_a_sunken_area():
    model = building(storey(raised(SOUTH_WINDOW, -3), level=-3.0, height=2.7), storey(SOUTH_WINDOW))
    below, above = (factors(model, cells(level=level, step=1)).mean() for level in (-3, 0))
    assert 0.3 * above < below < above


def test_a_balcony_shades_the_room_behind_it_but_does_not_seal_it():
    plain, (zone,) = storey(SOUTH_WINDOW)
    balcony = replace(zone, footprint=box(0, -1.7, 4, -WALL_M))
    railed = replace(plain, plan=replace(plain.plan, barriers=box(0, -1.75, 4, -1.7)))
    bare, shaded = (
        mean_factor_at(building(each), 2, 1.5) for each in ((plain, [zone]), (railed, [zone, balcony]))
    )
    assert 0.3 * bare < shaded < 0.9 * bare


def test_a_hall_drawn_one_storey_high_has_its_upper_windows_unless_a_slab_covers_it():
    high = raised(SOUTH_WINDOW, 3)
    upper, _ = storey(high, level=3.0)
    slabbed = replace(upper, plan=replace(upper.plan, floor=ROOM))
    expected = mean_factor_at(building(storey(high, height=5.5)), 2, 3)
    assert mean_factor_at(building(storey(), (upper, [])), 2, 3) == pytest.approx(expected, rel=0.05)
    assert expected > 1
    assert mean_factor_at(building(storey(), (slabbed, [])), 2, 3) == 0


def test_a_courtyard_is_open_to_the_sky():
    ring = box(-6, -14, 10, 6) - box(-2, -10, 6, 0)
    assert mean_factor_at(building(storey(SOUTH_WINDOW, rooms=(ring,))), 2, 1) > 2


def test_interpolation_keeps_the_share_and_stops_at_a_partition(monkeypatch):
    walls = (ROOM.buffer(WALL_M, join_style="mitre") - ROOM) | box(0, 1.45, 3, 1.55)
    model, points = building(storey(SOUTH_WINDOW, walls=walls)), cells(step=0.25)
    quick = compute_daylight(model, points)
    assert not quick.lit[(points[:, 1] > 1.5) & (points[:, 0] < 2.5)].any()
    monkeypatch.setattr(sensors, "_SPACING_M", (0.1, 0.1))
    assert quick.lit.mean() == pytest.approx(compute_daylight(model, points).lit.mean(), abs=0.03)


def test_the_sunny_side_has_more_hours_in_each_hemisphere(weather):
    south = building(storey(SOUTH_WINDOW))
    north = replace(south, north_deg=180)
    southern = read_weather(synthetic_epw(latitude=-49), "synthetic.epw")
    sunny, shaded, mirrored = (
        compute_daylight(model, cells(step=1), weather=year)
        for model, year in ((south, weather), (north, weather), (north, southern))
    )
    assert sunny.method == "sDA 300/50%"
    assert sunny.lit.mean() > shaded.lit.mean() + 0.2 > 0.3
    assert mirrored.values.mean() == pytest.approx(sunny.values.mean(), abs=0.04)


def test_north_turns_anticlockwise(weather):
    """With north along -x, the window in the -y wall faces west, and so has no morning sun."""
    mornings = replace(weather, direct_normal=weather.direct_normal * (np.arange(24) < 12))
    west, east = (
        compute_daylight(
            replace(building(storey(SOUTH_WINDOW)), north_deg=turn), cells(step=2), weather=mornings
        )
        for turn in (90, -90)
    )
    assert east.values.mean() > west.values.mean() + 0.05


def test_open_ground_gets_the_weather_files_light():
    """Daylight gives 100 to 140 lm/W, so 300 lx lies between these two skies."""
    model, outdoors = building(storey()), np.array([(100.0, 100, 0)])
    for diffuse, is_lit in ((2, False), (3.5, True)):
        year = read_weather(synthetic_epw(latitude=0, direct=0), "synthetic.epw")
        year = replace(year, diffuse_horizontal=np.full((365, 24), diffuse))
        assert compute_daylight(model, outdoors, weather=year).lit[0] == is_lit


def test_turning_and_moving_the_model_changes_nothing(weather):
    model, points = building(storey(SOUTH_WINDOW)), cells()
    for year in (None, weather):
        here = compute_daylight(model, points, weather=year)
        there = compute_daylight(*moved(model, points, 37, (2_600_000.3, 5_400_000.7)), weather=year)
        assert there.values.mean() == pytest.approx(here.values.mean(), rel=0.05)
        assert there.lit.mean() == pytest.approx(here.lit.mean(), abs=0.05)


def test_a_room_repeats_exactly_whatever_else_is_asked_for():
    model = building(storey(SOUTH_WINDOW), storey(raised(SOUTH_WINDOW, 3.5), level=3.5))
    upstairs, shares = cells(level=3.5, step=1), []
    both = compute_daylight(model, np.vstack([cells(step=1), upstairs]), on_progress=shares.append)
    assert both.values[24:].tolist() == factors(model, upstairs).tolist()
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_no_points_give_no_values():
    assert factors(building(storey(SOUTH_WINDOW)), np.empty((0, 3))).shape == (0,)


def test_spaces_without_walls_are_unknown_rather_than_dark():
    with pytest.raises(BadInput, match="cannot be known"):
        factors(building(storey(walls=NOTHING)), cells())
