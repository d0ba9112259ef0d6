"""Sound input, damaged at random: only a RoomtoneError may come out."""

import gzip
import io
import json
import tomllib
import zipfile
from contextlib import suppress
from functools import partial

import openpyxl
import pandas as pd
import pytest

from api.cli.files import read_document
from inference.models.bundles import unpack_bundle
from inference.scenarios.scenario import parse_scenario
from ingest.cameras.address import parse_address
from ingest.cameras.views import parse_region
from ingest.feed import FeedBatch
from ingest.gaze import tobii
from ingest.gaze.reading import read_gaze
from ingest.json_batches import parse_rows
from ingest.line_protocol import parse_lines
from ingest.mqtt.messages import Malformed, Message, as_instant, as_number, parse_json
from ingest.mqtt.presets import make_decoder
from ingest.mqtt.subscription import Subscription, checked_address
from ingest.sensor_list import read_sensor_list
from ingest.tables.options import ReadOptions
from ingest.tables.reader import SensorFile
from ingest.walls import read_walls
from tests.support.damage import packed_as, read_damaged, rows, text, zipped
from tests.support.store import LATER, T0
from tests.support.uplinks import ttn
from tests.support.weather import synthetic_epw
from twin import times
from twin.daylight.weather import read_weather
from twin.errors import RoomtoneError, TooLarge
from twin.ifc.reader import read_ifc
from twin.zoning.hours import compute_open_periods


def workbook_members():
    book = openpyxl.Workbook()
    for row in (["time", "co2"], [46083.5, 500], ["2026-03-02 13:00", 600]):
        book.active.append(row)
    book.save(packed := io.BytesIO())
    with zipfile.ZipFile(packed) as archive:
        return {name: archive.read(name) for name in archive.namelist() if "docProps" not in name}


def table(path):
    options = ReadOptions(timezone="Europe/Berlin", zone="101")
    return list(SensorFile(path, options, find_zone=lambda _: 1, now=LATER).batches())


def gaze(path):
    return read_gaze(path, start=T0)


def scenario(written):
    try:
        document = tomllib.loads(written)
    except (ValueError, RecursionError):
        return None
    return parse_scenario(document)


def payload(path):
    with suppress(Malformed):  # The subscriber counts these as malformed.
        for value in dict(parse_json(path.read_bytes()) if path.read_bytes()[:1] == b"{" else {}).values():
            as_number(value)
            with suppress(Malformed):
                as_instant(value)


def json_rows(written):
    with suppress(Malformed):
        parse_rows([parse_json(written.encode())], units={}, timezone="Europe/Berlin", now=T0)


def decoded(preset, topic, payload, **settings):
    decoder = make_decoder(Subscription("", preset, **settings), timezone="UTC", totalled=set())
    decoder.read([Message(topic, payload.encode(), T0)], FeedBatch(), now=T0)


def mapping(written):
    topic, sensor, field = [*written.split(" "), "", ""][:3]
    decoded("generic", "a/b", '[{"id":[1],"t":[70]}]', topics=[topic], sensor=sensor, fields=[field])


UPLINK = ttn("d", {"tvoc": 1, "line_1_total_in": 5, "history": [{"timestamp": 1772409600, "tvoc": 2}]})
FRAME = pd.DataFrame({"time": pd.to_datetime([T0, T0 + times.HOUR], unit="us"), "co2": [500.0, 600.0]})
BOOK, SHEET = workbook_members(), "xl/worksheets/sheet1.xml"
SAMPLES = {
    "lines": (
        b'air,zone=101 co2=640i,noise=5.5,note="a" 1772409600\nair,sensor=a co2=1',
        lambda path: parse_lines(path.read_bytes(), precision="s", now=T0),
    ),
    "iso.csv": (rows("time,zone,co2,temperature (F)", "2026-03-02T08:{n}:00+01:00,101,5{n},70.5"), table),
    "local.csv": (rows("Date;Time;Channel;Value", "{n}.03.2026;8:15 PM;noise;55,5"), table),
    "epoch.csv": (rows("timestamp,co2", "17724096{n},500"), table),
    "gates.csv": (rows("time,gate,entries,total out", "17724{n}000,g,1{n}00,200{n}"), table),
    "table.parquet": (FRAME.to_parquet(compression=None, index=False), table),
    "devices.csv": (
        b"device,channels,units,zone,x,y,z,from,hold (min)\na,voc+temperature,ppb;F,101,,,,2026-03-02 08:00,15\n"
        b"b,co2,co2=ppm,,1.5,2,0,15/03/2026,0:15",
        lambda path: read_sensor_list(path, ReadOptions("Europe/Berlin"), name=path.name, now=LATER),
    ),
    "walls.csv": (
        rows("x1 (mm),y1,x2,y2", "{n},0.5,2 ft,{n}"),
        lambda path: read_walls(path, ReadOptions("UTC")),
    ),
    "long.json": (b'{"zone":1,"time":1772409600,"channel":"co2","value":5,"unit":"ppm"}', text(json_rows)),
    "wide.json": (b'{"sensor":"a","time":"2026-03-02T08:00","voc":5,"units":{"voc":"ppb"}}', text(json_rows)),
    "uplink": (UPLINK[1].encode(), text(partial(decoded, "ttn", UPLINK[0]))),
    "mapping": (b"a/+ {2}-{id.0} t.0=temperature:F", text(mapping)),
    "broker": (b"mqtts://[::1]:8883/", text(checked_address)),
    "camera": (b"rtsp://user:p%40ss@127.0.0.1:554/a?b=1", text(parse_address)),
    "region": (b"0,0.4,1,0.4,1,1,0,1", text(parse_region)),
    "sheet.xlsx": (BOOK[SHEET], packed_as(lambda sheet: zipped(BOOK | {SHEET: sheet}), table)),
    "archive.xlsx": (zipped(BOOK), table),
    "archive.ifczip": (zipped({"a.ifc": b"hello"}), lambda path: read_ifc([path])),
    "bundle": (
        zipped({"card.json": json.dumps({"format": 1})}),
        lambda path: unpack_bundle(path.read_bytes(), "bundle"),
    ),
    "hours": (
        b"Mo-Fr 08:00-18:00; Sa 22:00-02:00",
        text(lambda hours: compute_open_periods(hours, times.Period(T0, T0 + times.WEEK), "Europe/Berlin")),
    ),
    "time": (b"2026-03-02T08:00:00.5+08:00", text(lambda time: times.parse_instant(time, "Europe/Berlin"))),
    "payload": (b'{"a": 1772409600, "b": "2026-03-02T08:00:00Z", "c": "5.5"}', payload),
    "weather.epw": (synthetic_epw(), lambda path: read_weather(path.read_bytes(), "weather.epw")),
    "scenario.toml": (
        b'from = 2026-03-02\nstep = "1h"\n[[change]]\nchannel = "noise"\nzones = ["101"]\nadd = -6',
        text(scenario),
    ),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_is_read_or_plainly_refused(name, tmp_path):
    read_damaged(tmp_path / name, *SAMPLES[name])


def test_a_gaze_file_of_line_breaks_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(tobii, "check_size", partial(tobii.check_size, largest=10**6))
    (path := tmp_path / "livedata.json.gz").write_bytes(gzip.compress(b"\n" * 10**5))
    with pytest.raises(TooLarge):
        gaze(path)


def test_a_gaze_line_that_is_too_deep_or_too_large_is_a_lost_sample(tmp_path):
    lost = [b'{"gp3":' + b"[" * 5000, b'{"ts":1,"s":0,"gp3":[1,1,' + b"9" * 400 + b"]}"]
    path = tmp_path / "livedata.json.gz"
    path.write_bytes(
        gzip.compress(b"\n".join([*lost, rows("", '{{"ts":{n}0000,"s":0,"gp3":[1.0,2.0,300.0]}}')]))
    )
    assert len(gaze(path).time) == 6


def test_a_deep_scenario_file_is_refused(tmp_path):
    (path := tmp_path / "deep.toml").write_text("change = " + "[" * 100_000)
    with pytest.raises(RoomtoneError, match="not valid TOML"):
        read_document(path)
