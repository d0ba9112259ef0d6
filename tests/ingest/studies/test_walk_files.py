import numpy as np
import pytest

from ingest.studies.manifest import Manifest, SensorFiles
from ingest.studies.routes import NO_ZONE, place_route, read_route_rows
from ingest.studies.sensors import read_sensor_file
from tests.support.store import T0, room
from twin.building import Building, Storey
from twin.errors import BadInput
from twin.times import SECOND

BUILDING = Building("B", None, (Storey("Ground", None, 0.0),), (room(1, "A"), room(2, "Café", x=6)))


def route(path):
    return place_route(read_route_rows(path, timezone="UTC", offset=0), BUILDING, name=path.name)


def test_a_position_without_a_fix_is_in_no_zone(tmp_path):
    (path := tmp_path / "route.csv").write_text("time,x,y\n1772409600,1,1\n1772409601,,\n1772409602,7,1")
    assert route(path).zones_at(T0 // SECOND + np.arange(3)).tolist() == [1, NO_ZONE, 2]


def test_a_route_in_another_encoding_is_offered_no_option_that_studies_lack(tmp_path):
    (path := tmp_path / "route.csv").write_text("time,zone\n1772409600,Café\n", encoding="cp1252")
    with pytest.raises(BadInput, match=r"not UTF-8 text; save it as CSV UTF-8\.$"):
        route(path)


@pytest.mark.parametrize(
    ("header", "date", "settings"),
    [
        ("time;room", "2026-03-02", {}),
        ("time;zone", "02/03/2026", {"date_order": "dmy", "encoding": "cp1252"}),
        ("When;Where", "2026-03-02", {"columns": {"When": "time", "Where": "zone"}}),
    ],
)
def test_density_is_timed_and_placed_like_the_channels_beside_it(tmp_path, header, date, settings):
    content = f"{header};noise;density\n{date} 00:00;A;50;0,5\n{date} 00:00;Café;60;2"
    (path := tmp_path / "sensors.csv").write_text(content, encoding=settings.get("encoding", "utf-8"))
    readings, _ = read_sensor_file(path, Manifest(sensor_files=SensorFiles(**settings)), BUILDING, offset=0)
    crowding = readings[readings["channel"] == "crowding"]
    assert crowding[["zone_id", "time", "value"]].to_numpy().tolist() == [[1, T0, 0.5], [2, T0, 2]]
