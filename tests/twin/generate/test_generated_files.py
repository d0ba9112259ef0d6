"""Judges the written files from their meshes alone, as any other IFC reader would."""

from collections import defaultdict
from dataclasses import dataclass

import ifcopenshell
import ifcopenshell.geom
import ifcopenshell.validate
import numpy as np
import pytest
import shapely
from ifcopenshell.util.element import get_material, get_pset
from scipy.sparse.csgraph import connected_components

from tests.support.interchange import write_interchange
from twin.generate.station import write_station


@dataclass
class Solid:
    entity: object
    points: np.ndarray
    plan: shapely.Geometry
    transparency: float

    @property
    def bottom(self):
        return self.points[:, 2].min()

    @property
    def top(self):
        return self.points[:, 2].max()


class Model:
    def __init__(self, path):
        self.path = path
        self.file = ifcopenshell.open(path)
        settings = ifcopenshell.geom.settings()
        settings.set("use-world-coords", True)
        self.solids = defaultdict(list)
        for shape in ifcopenshell.geom.iterate(settings, self.file, exclude=["IfcOpeningElement"]):
            entity = self.file.by_id(shape.id)
            points = np.reshape(shape.geometry.verts, (-1, 3))
            faces = shapely.polygons(points[np.reshape(shape.geometry.faces, (-1, 3)), :2])
            plan = shapely.union_all(faces[shapely.area(faces) > 1e-9], grid_size=1e-5)
            kind = entity.PredefinedType if entity.is_a("IfcTransportElement") else entity.is_a()
            self.solids[kind].append(Solid(entity, points, plan, shape.geometry.materials[0].transparency))
        self.spaces = self.solids["IfcSpace"]

    def at(self, z, *kinds):
        return [solid for kind in kinds for solid in self.solids[kind] if solid.bottom < z < solid.top]

    def spaces_near(self, shape, floor, reach):
        return [
            index
            for index, space in enumerate(self.spaces)
            if abs(space.bottom - floor) < 0.01 and space.plan.distance(shape) <= reach
        ]

    def ends(self, flight):
        """The point one step before its foot and after its head, each with its floor's height."""
        axes = flight.entity.ObjectPlacement.RelativePlacement
        foot, heading = (
            np.array(axes.Location.Coordinates[:2]),
            np.array(axes.RefDirection.DirectionRatios[:2]),
        )
        run = ((flight.points[:, :2] - foot) @ heading).max()
        escalator = flight.entity.is_a("IfcTransportElement")
        truss, handrail = (0.4, 1.0) if escalator else (0, 0)
        return (
            (shapely.Point(foot - 0.6 * heading), flight.bottom + truss),
            (shapely.Point(foot + (run + 0.6) * heading), flight.top - handrail),
        )

    def reached_from_the_street(self, *kinds):
        street = len(self.spaces)
        ways = []
        for index, space in enumerate(self.spaces):
            ways += [
                [index, other]
                for other in self.spaces_near(space.plan, space.bottom, 0.001)
                if (space.plan.buffer(0.001) & self.spaces[other].plan).area > 0.001
            ]
        lifts = defaultdict(list)
        for door in self.solids["IfcDoor"]:
            beside = self.spaces_near(door.plan.centroid, door.bottom, 0.3)
            ways.append(
                [*beside, street] if get_pset(door.entity, "Pset_DoorCommon", "IsExternal") else beside
            )
            for lift in self.solids["ELEVATOR"]:
                if "ELEVATOR" in kinds and lift.plan.distance(door.plan) < 0.3:
                    lifts[lift.entity.Name] += beside
        for kind in set(kinds) - {"ELEVATOR"}:
            ways += [
                [i for end in self.ends(it) for i in self.spaces_near(*end, 0)] for it in self.solids[kind]
            ]
        graph = np.zeros((street + 1, street + 1))
        for way in [*ways, *lifts.values()]:
            graph[way[0], way] = 1
        _, piece = connected_components(graph, directed=False)
        return {
            space.entity.LongName for space, it in zip(self.spaces, piece, strict=False) if it == piece[-1]
        }


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    path = tmp_path_factory.mktemp("generated") / "station.ifc"
    write_station(path)
    return Model(path)


@pytest.fixture(scope="module")
def interchange(tmp_path_factory):
    path = tmp_path_factory.mktemp("generated") / "interchange.ifc"
    write_interchange(path, spaces=104)
    return Model(path)


@pytest.fixture(params=["station", "interchange"])
def model(request):
    return request.getfixturevalue(request.param)


def test_the_station_is_valid_ifc4(station):
    logger = ifcopenshell.validate.json_logger()
    ifcopenshell.validate.validate(str(station.path), logger, express_rules=True)
    assert station.file.schema == "IFC4"
    assert logger.statements == []


def test_the_station_is_the_same_file_every_time(station, tmp_path):
    write_station(tmp_path / "again.ifc")
    assert (tmp_path / "again.ifc").read_bytes() == station.path.read_bytes()


def test_the_station_has_what_the_demo_shows(station):
    spaces = {space.entity.LongName: space for space in station.spaces}
    assert station.file.by_type("IfcBuilding")[0].Name == "Demo station (simulated)"
    assert len(station.file.by_type("IfcBuildingStorey")) == 3
    assert len(spaces) >= 40
    assert [shapely.Polygon(hole).area > 400 for hole in spaces["Ring corridor"].plan.interiors] == [True]
    (retail,) = (zone for zone in station.file.by_type("IfcZone") if zone.Name == "Retail")
    assert spaces["Bakery"].entity in retail.IsGroupedBy[0].RelatedObjects
    directions = [
        get_pset(it.entity, "Roomtone_Transport", "Direction") for it in station.solids["ESCALATOR"]
    ]
    assert sorted(directions) == ["Down"] * 4 + ["Up"] * 4


def test_only_glass_is_between_the_central_hall_and_the_sky(station):
    (hall,) = (space for space in station.spaces if space.entity.LongName == "Central hall")
    above = [
        solid
        for solids in station.solids.values()
        for solid in solids
        if solid.top > hall.top + 0.01 and solid.plan.contains(hall.plan.centroid)
    ]
    assert [(solid.entity.PredefinedType, solid.transparency) for solid in above] == [("SKYLIGHT", 0.7)]


def test_glass_and_nothing_else_is_transparent(station):
    walls = {(get_material(wall.entity).Name, wall.transparency > 0) for wall in station.solids["IfcWall"]}
    assert walls == {("Glass", True), ("Concrete", False)}


def test_every_product_meshes_and_names_are_unique(model):
    shaped = [it for it in model.file.by_type("IfcProduct") if it.Representation]
    assert sum(map(len, model.solids.values())) == len(shaped) - len(model.file.by_type("IfcOpeningElement"))
    for attribute in ("Name", "LongName"):
        assert len({getattr(space.entity, attribute) for space in model.spaces}) == len(model.spaces)


def test_spaces_walls_and_columns_never_overlap(model):
    for storey in model.file.by_type("IfcBuildingStorey"):
        kinds = ("IfcSpace", "IfcWall", "IfcColumn", "IfcRailing", "ELEVATOR")
        plans = [solid.plan for solid in model.at(storey.Elevation + 1, *kinds)]
        assert sum(shapely.area(plans)) - shapely.union_all(plans).area < 0.1


def test_every_space_has_a_floor_and_a_roof(model):
    for space in model.spaces:
        slabs = model.solids["IfcSlab"] + model.solids["IfcWindow"]
        below = [slab.plan for slab in slabs if abs(slab.top - space.bottom) < 0.01]
        above = [slab.plan for slab in slabs if slab.bottom > space.top - 0.01]
        for cover in (below, above):
            assert (space.plan - shapely.union_all(cover)).area < 0.01, space.entity.LongName


def test_doors_fill_openings_that_cut_their_walls(model):
    walls = {wall.entity: wall for wall in model.solids["IfcWall"]}
    for door in model.solids["IfcDoor"]:
        wall = walls[
            door.entity.FillsVoids[0].RelatingOpeningElement.VoidsElements[0].RelatingBuildingElement
        ]
        assert wall.plan.buffer(1e-4).contains(door.plan)
        assert np.isclose(wall.points[:, 2], door.top).any()


def test_flights_join_a_space_to_one_above_through_a_void(model):
    flights = [*model.solids["IfcStair"], *model.solids["IfcRamp"], *model.solids["ESCALATOR"]]
    assert flights
    for flight in flights:
        (foot, lower), (head, upper) = model.ends(flight)
        assert upper - lower > 4
        assert len(model.spaces_near(foot, lower, 0)) == len(model.spaces_near(head, upper, 0)) == 1
        in_the_way = [
            *model.at(upper - 0.1, "IfcSlab"),
            *model.at(upper + 0.5, "IfcSpace"),
            *model.at(lower + 0.5, "IfcWall", "IfcColumn", "IfcRailing"),
        ]
        assert all((solid.plan & flight.plan).area < 0.01 for solid in in_the_way), flight.entity.Name
        way_off = shapely.shortest_line(head, flight.plan)
        assert not any(railing.plan.intersects(way_off) for railing in model.at(upper + 0.5, "IfcRailing"))


@pytest.mark.parametrize("by", ["IfcStair", "ELEVATOR"])
def test_every_space_can_be_reached_from_the_street(model, by):
    assert model.reached_from_the_street(by) == {space.entity.LongName for space in model.spaces}


def test_the_ramp_reaches_the_arcade_and_no_further(station):
    assert "Food court" not in station.reached_from_the_street()
    assert {"Food court", "Platform 1"} & station.reached_from_the_street("IfcRamp") == {"Food court"}
