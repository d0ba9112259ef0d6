import pytest
from shapely import Point, box

from tests.support.ifc import IfcBuilder


def two_rooms(material=None):
    model = IfcBuilder()
    storey = model.storey("Ground", 0)
    model.room("A", storey, box(0, 0, 4, 5))
    model.room("B", storey, box(4.2, 0, 8, 5))
    return model, storey, model.element("IFCWALL", storey, model.body(box(4, 0, 4.2, 5)), material=material)


def inner_links(building):
    return [(link.kind, link.width_m) for link in building.links if link.target]


@pytest.mark.parametrize(
    ("material", "is_glass"),
    [
        *((name, True) for name in ("Glass", "Insulated glass", "Insulating glazing unit", "Planar glass")),
        *(
            (name, False)
            for name in ("Fiberglass Batt", "Glass insulation", "Vitreous enamel", "Tile, glazed", None)
        ),
    ],
)
def test_glass_is_told_from_solid_and_both_block_walking(read, material, is_glass):
    building = read(two_rooms(material)[0]).building
    plan = building.storeys[0].plan
    assert (plan.glass.contains(Point(4.1, 2)), plan.solid.contains(Point(4.1, 2))) == (
        is_glass,
        not is_glass,
    )
    assert inner_links(building) == []


@pytest.mark.parametrize(("sill_m", "links"), [(0, [("opening", 1.0)]), (1, [])])
def test_an_opening_is_a_way_through_unless_it_is_a_hatch(read, sill_m, links):
    model, storey, wall = two_rooms()
    model.void(wall, model.element("IFCOPENINGELEMENT", storey, model.body(box(3, 2, 5, 3), 2), z=sill_m))
    building = read(model).building
    assert not building.storeys[0].plan.solid.contains(Point(4.1, 2.5))
    assert inner_links(building) == links


def test_a_door_that_fills_no_opening_cuts_its_wall(read):
    model, storey, _ = two_rooms()
    model.element("IFCDOOR", storey, model.body(box(4.08, 2, 4.12, 2.9), 2))
    imported = read(model)
    assert inner_links(imported.building) == [("door", 0.9)]
    assert imported.found == {"walls": 1, "doors": 1}


def test_copies_wrappers_and_roofs_are_no_floor(read):
    model, storey, _ = two_rooms()
    model.room("A2", storey, box(0, 0, 4.1, 5))
    model.room("Flat", storey, box(0, 0, 8, 5))
    model.room("Roof", storey, box(10, 0, 14, 5))
    model.room("Roof terrace", storey, box(20, 0, 24, 5))
    reasons = {zone.name: zone.not_floor for zone in read(model).building.zones if zone.not_floor}
    assert reasons == {"A2": "a copy of A", "Flat": "a wrapper of other rooms", "Roof": "a roof"}


def test_walls_with_only_an_axis_enclose_a_derived_room(read):
    model = IfcBuilder()
    storey = model.storey("Ground", 0)
    for corners in ([(0, 0), (4, 0), (4, 5)], [(4, 5), (0, 5), (0, 0)]):
        model.element("IFCWALL", storey, model.representation("Axis", "Curve2D", model._polyline(corners)))
    (room,) = read(model).building.zones
    assert (room.derived, room.area_m2) == (True, pytest.approx(3.8 * 4.8, rel=0.01))
    assert read(model).building.zones[0].global_id == room.global_id


def test_a_room_is_in_the_groups_of_its_groups(read):
    model = IfcBuilder()
    member = model.room("A", model.storey("Ground", 0))
    for name in ("Flat", "Wing"):
        group = model.add(f"IFCZONE({model._root(name)},$,$)")
        model.add(f"IFCRELASSIGNSTOGROUP({model._root()},({member}),$,{group})")
        member = group
    assert read(model).building.zones[0].groups == ("Flat", "Wing")


def test_a_space_with_no_body_takes_its_shape_from_its_boundaries(read):
    model = IfcBuilder()
    space = model.space("A", model.storey("Ground", 0))
    ring = model._polyline([(0, 0), (4, 0), (4, 5), (0, 5), (0, 0)])
    for level in (0, 3):
        plane = model.add(f"IFCPLANE({model._axes((0, 0, level))})")
        surface = model.add(f"IFCCURVEBOUNDEDPLANE({plane},{ring},())")
        geometry = model.add(f"IFCCONNECTIONSURFACEGEOMETRY({surface},$)")
        model.add(f"IFCRELSPACEBOUNDARY({model._root()},{space},$,{geometry},.PHYSICAL.,.INTERNAL.)")
    (zone,) = read(model).building.zones
    assert (zone.area_m2, zone.height_m) == pytest.approx((20, 3))


def test_a_flat_window_is_a_skylight_and_a_hole_in_a_slab_is_a_void(read):
    model, storey, _ = two_rooms()
    model.element("IFCWINDOW", storey, model.body(box(1, 1, 2, 2), 0.05), z=3)
    slab = model.element("IFCSLAB", storey, model.body(box(0, 0, 8, 5), 0.2), z=-0.2)
    model.void(slab, model.element("IFCOPENINGELEMENT", storey, model.body(box(5, 1, 7, 2), 1), z=-0.5))
    plan = read(model).building.storeys[0].plan
    assert [opening.kind for opening in plan.openings] == ["skylight"]
    assert plan.voids.area == pytest.approx(2, rel=0.01)
