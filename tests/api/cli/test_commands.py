import json
import subprocess
import sys

import pytest
import shapely
from PIL import Image

from inference.scale import colour_of
from tests.support.command import attempt, refusal, roomtone, roomtone_json
from tests.support.ifc import IfcBuilder, write_small_office

READINGS = "time,TEMP °F,noise\n" + "".join(
    f"2026-03-02 08:{minute:02},86,80\n" for minute in range(0, 60, 5)
)


@pytest.fixture
def office(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    roomtone("import", write_small_office(tmp_path / "office.ifc"), "--timezone", "Asia/Singapore")
    (tmp_path / "room.csv").write_text(READINGS, encoding="utf-8")
    return tmp_path


def test_help_imports_no_heavy_library():
    heavy = {"numpy", "pandas", "pydantic", "sqlalchemy", "fastapi"}
    code = f"import sys, api.cli.main; print(*{heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_an_empty_store_says_what_to_do():
    assert "roomtone import" in roomtone("status")
    assert "roomtone import" in refusal("zones")


def test_zones_have_the_documented_fields(office):
    zone = roomtone_json("zones")[1]
    assert zone.keys() >= {
        "id",
        "global_id",
        "name",
        "long_name",
        "storey",
        "area_m2",
        "height_m",
        "neighbours",
    }
    assert (zone["long_name"], zone["storey"], zone["area_m2"], zone["height_m"]) == (
        "Meeting room",
        "Ground",
        30,
        3,
    )


def test_a_file_becomes_readings_and_stress(office):
    told = roomtone("ingest", "room.csv", "--zone", "meeting room")
    assert "temperature (°F)" in told and "24 added" in told
    assert roomtone_json("readings", "--zone", "102", "--channel", "temperature")[0] == {
        "time": "2026-03-02T08:00:00+08:00",
        "value": pytest.approx(30),
        "unit": "°C",
        "sensor": None,
    }
    assert roomtone_json("status")["buildings"][0]["stale_zones"] == 1
    assert roomtone_json("infer") == {"minutes": 70}
    point = roomtone_json("stress", "--zone", "102", "--to", "2026-03-02T09:00")[0]
    assert point["low"] < point["gsr_z"] < point["high"] and point["band"] == "high"
    assert (point["time"], point["evidence"]) == ("2026-03-02T08:00:00+08:00", "literature")
    assert {"temperature", "noise"} <= set(point["inputs"]) and "crowding" in point["assumed"]
    for command in (["stress", "--zone", "102"], ["latest"], ["worst"], ["heatmap", "--storey", "ground"]):
        assert "Not validated on people" in roomtone(*command)


def test_a_load_into_the_wrong_zone_is_previewed_and_undone(office):
    assert "nothing was stored" in roomtone("ingest", "room.csv", "--zone", "101", "--dry-run")
    assert roomtone_json("loads") == []
    roomtone("ingest", "room.csv", "--zone", "101")
    roomtone("infer")
    assert roomtone_json("undo")["removed"] == 24
    assert roomtone_json("stress", "--zone", "101") == []
    assert roomtone_json("loads")[0]["undone_at"]


def test_one_bad_file_does_not_stop_the_others(office):
    (office / "bad.csv").write_text("a,b\n1,2\n")
    outcome = attempt("ingest", "bad.csv", "room.csv", "--zone", "101")
    assert outcome.code == 1 and "bad.csv" in outcome.err and "24 added" in outcome.out


def test_a_sensor_column_waits_for_its_assignment(office):
    (office / "sensors.csv").write_text("time,sensor,noise\n2026-03-02 08:00,omni-1,60\n")
    assert "roomtone sensors set" in roomtone("ingest", "sensors.csv")
    assert roomtone_json("sensors", "set", "omni-1", "--zone", "201")[0]["place"] == "201 Office"
    assert roomtone_json("readings", "--zone", "201", "--channel", "noise")[0]["sensor"] == "omni-1"


def test_the_picture_shows_a_zone_in_its_colour(office):
    roomtone("ingest", "room.csv", "--zone", "102")
    roomtone("infer")
    zones = roomtone_json("heatmap", "--storey", "Ground", "--at", "2026-03-02T08:30", "-o", "map.png")[
        "zones"
    ]
    picture = Image.open("map.png").convert("RGB")
    left, right = (
        picture.getpixel((int(share * picture.width), picture.height // 3)) for share in (0.25, 0.75)
    )
    assert zones[0]["band"] == "no data" and max(left) - min(left) < 12
    assert tuple(bytes.fromhex(colour_of(zones[1]["stress"])[1:])) == pytest.approx(right, abs=25)
    roomtone("heatmap", "--storey", "Ground", "-o", "map.geojson")
    assert (
        shapely.geometry.shape(
            json.loads((office / "map.geojson").read_text())["features"][1]["geometry"]
        ).area
        == 30
    )


def test_names_stay_text(tmp_path):
    model = IfcBuilder(building="[bold]$x_$")
    model.room("$\\frac$ [red] 站台", model.storey("=A1", 0))
    roomtone("import", model.write(tmp_path / "odd.ifc"))
    assert "$\\frac$ [red] 站台" in roomtone("zones")
    assert "Wrote" in roomtone("heatmap", "--storey", "=A1", "-o", tmp_path / "map.png")


def test_several_buildings_keep_their_own_zones_and_time_zones(office):
    other = IfcBuilder(building="Depot", seed="depot")
    other.room("Garage", other.storey("Yard", 0), shapely.box(50, 50, 80, 90))
    roomtone("import", other.write(office / "depot.ifc"), "--timezone", "europe/zurich")
    assert "--building" in refusal("zones")
    roomtone("ingest", "room.csv", "--zone", "Garage", "--building", "depot")
    assert (
        roomtone_json("readings", "-z", "Garage", "-c", "noise", "-b", "2")[0]["time"]
        == "2026-03-02T08:00:00+01:00"
    )
    assert "no zone 'Garage'" in refusal("stress", "--zone", "Garage", "--building", "1")


def test_importing_the_same_file_again_changes_nothing(office):
    before = roomtone_json("zones")
    assert roomtone_json("import", "office.ifc")["is_new"] is False
    assert roomtone_json("zones") == before
    assert roomtone_json("buildings")[0]["timezone"] == "Asia/Singapore"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("import missing.ifc", "missing.ifc"),
        ("import office.ifc --timezone Mars/Olympus", "IANA"),
        ("buildings set --neutral-temperature 74", "10 to 35"),
        ("buildings set --neutral-temperature nan", "10 to 35"),
        ("buildings set --name 7", "id"),
        ("ingest room.csv", "--zone"),
        ("ingest room.csv --zone 101 --unit ppb", "voc=ppb"),
        ("stress --zone Office", "2 zones"),
        ("stress --zone 101 --step often", "15m"),
        ("stress --zone 101 --from yesterday", "2026-03-02"),
        ("readings --zone 101 --channel smell", "pm25"),
        ("heatmap --storey Roof", "'Ground'"),
        ("heatmap --storey Ground -o map.bmp", ".png"),
        ("heatmap --storey Ground -o nowhere/map.png", "nowhere"),
        ("stress --zone 101 --step 99999999s", "whole minutes"),
        ("ingest room.csv --zone 101 --sensor a\0b", "printable"),
        ("ingest room.csv --zone 101 --encoding \0", "encoding"),
        ("undo", "roomtone loads"),
        ("keys revoke nobody", "keys list"),
    ],
)
def test_a_mistake_gets_one_sentence_with_its_cause(office, command, cause):
    message = refusal(*command.split()).strip()
    assert cause in message and "\n" not in message


def test_a_bad_setting_is_named(monkeypatch):
    monkeypatch.setenv("ROOMTONE_MAX_UPLOAD_MB", "lots")
    assert "ROOMTONE_MAX_UPLOAD_MB" in refusal("status")


def test_the_same_file_in_a_second_zone_is_a_load_of_its_own(office):
    (office / "copy.csv").write_text(READINGS + "\n", encoding="utf-8")
    for file, zone in (("room.csv", "101"), ("copy.csv", "102"), ("room.csv", "102")):
        roomtone("ingest", file, "--zone", zone)
    roomtone("undo", 2)
    assert len(roomtone_json("readings", "--zone", "102", "--channel", "noise")) == 12


def test_a_removed_zone_takes_late_readings_and_ranks_in_its_own_time(office):
    model = IfcBuilder(building="Small office", seed="Small office")
    model.room("101", model.storey("Ground", 0))
    smaller = model.write(office / "smaller.ifc")
    assert "--yes" in refusal("import", smaller, "--building", "1")
    roomtone("import", smaller, "--building", "1", "--yes")
    roomtone("ingest", "room.csv", "--zone", "102")
    roomtone("infer")
    assert [zone["name"] for zone in roomtone_json("worst", "--to", "2026-03-03")["zones"]] == ["102"]


def test_a_subcommand_takes_the_options_typed_before_its_name(office):
    roomtone("import", write_small_office(office / "other.ifc", name="Other"), "--building", "Other")

    rule = json.loads(roomtone("alerts", "-b", "Other", "--json", "rules", "set", "Loud"))

    assert roomtone_json("alerts", "rules", "-b", "Other") == [rule]
    assert roomtone_json("alerts", "rules", "-b", 1) == []
    assert "Nowhere" in refusal("zones", "-b", "Nowhere", "set", "101", "--exclude")


def test_the_main_driver_is_the_one_that_exports_name(office):
    (office / "quiet.csv").write_text("time,noise,temperature\n2026-03-02 08:00,25,24.5\n")
    roomtone("ingest", "quiet.csv", "--zone", "101")
    roomtone("infer")

    [drivers] = [point["drivers"] for point in roomtone_json("stress", "--zone", "101")]
    head, row, *_ = roomtone("stress", "--zone", "101").splitlines()

    assert -drivers["noise"] > drivers["temperature"] > 0
    assert row[head.index("main driver") :].split()[0] == "temperature"


def test_a_layer_refuses_a_period_rather_than_ignore_it(office):
    assert "--at" in refusal("heatmap", "--storey", "Ground", "--layer", "noise", "--from", "2026-03-02")


def test_an_output_in_a_missing_folder_is_refused_before_the_work(office):
    assert "folder that exists" in refusal("space", "absent.csv", "-o", "nowhere/plan.png")
