import math

import pytest
from shapely import box

from tests.support.ifc import IfcBuilder
from twin.generate.station import write_station
from twin.ifc.reader import read_ifc


def test_an_escalator_with_balustrades_has_its_own_width_and_length(tmp_path):
    write_station(tmp_path / "station.ifc")
    escalators = [
        way for way in read_ifc([tmp_path / "station.ifc"]).building.flights if way.kind == "escalator"
    ]
    assert len(escalators) == 8
    # The lower ones are built 1.6 m wide, and rise 6 m over 15 m.
    for way in (way for way in escalators if way.bottom_m == -11):
        assert (way.width_m, way.length_m) == pytest.approx((1.6, math.hypot(15, 6)), abs=0.01)
    assert max(way.length_m for way in escalators) < 17


@pytest.mark.parametrize(
    ("name", "kind", "lifts"),
    [
        ("Car 1", "ELEVATOR", 1),
        ("M_Elevator-Electric:1150 x 2200mm:301442", "NOTDEFINED", 1),
        ("Lift1", "USERDEFINED", 1),
        ("Scissor lift", "LIFTINGGEAR", 0),
        ("Forklift", "NOTDEFINED", 0),
    ],
)
def test_a_lift_is_told_by_its_type_or_else_its_name(read, name, kind, lifts):
    model = IfcBuilder()
    model.room("A", model.storey("Ground", 0))
    rest = f"{model._shape([model.body(box(4, 0, 6, 2))])},$,.{kind}."
    model._product("IFCTRANSPORTELEMENT", name, model.placement(), rest)
    assert read(model).found.get("lifts", 0) == lifts
