import csv

import pytest
from pydantic import TypeAdapter

from ingest.batch import Source
from ingest.tables.report import FileReport
from twin.errors import BadInput, NotFound


def table(header, *rows):
    return f"time,{header}\n" + "".join(f"2024-03-15 10:{index:02},{row}\n" for index, row in enumerate(rows))


@pytest.mark.parametrize(
    ("name", "first", "columns"),
    [
        (
            "robod-room2.csv",
            "2021-09-06 16:00:00",
            {"temperature": "air_temperature", "humidity": "indoor_relative_humidity", "voc": "voc"}
            | {"noise": "sound_pressure_level", "pm25": "pm2.5", "co2": "indoor_co2"}
            | {"illuminance": "illuminance", "people": "occupant_count"},
        ),
        (
            "awair SDE4 L4 ER1.csv",
            "2021-02-28 16:00:00",
            {"temperature": "temp(°C)", "humidity": "humid", "voc": "voc", "noise": "noise", "pm25": "pm25"}
            | {"co2": "co2", "illuminance": "light"},
        ),
    ],
)
def test_real_exports(load, shared_data, name, first, columns):
    path = shared_data / "sensors" / name
    loaded = load(path)
    rows = list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
    assert (loaded.channels, loaded.times[0], loaded.report.rows) == (set(columns), first, len(rows))
    for channel, header in columns.items():
        assert loaded.values(channel) == [float(row[header]) for row in rows if row[header]]


VENDORS = {
    "Airthings": "recorded;RADON_SHORT_TERM_AVG Bq/m3;TEMP °F;PRESSURE hPa\n2024-03-15T13:30:00;12;68.00;986.00",
    "Aranet": 'Time(MM/DD/YYYY h:mm:ss A),Temperature(°F)\n"03/15/2024 1:30:00 PM","68"',
    "HOBO": '"Plot Title: Hall"\n"#","Date Time, GMT-07:00","Temp, °F (LGR S/N: 1, SEN S/N: 1)",'
    '"DewPt, °F (LGR S/N: 1)","Stopped (LGR S/N: 1)"\n1,03/15/24 06:30:00 AM,68.000,41.2,Logged',
    "Netatmo": 'Name;Long;Lat;ModuleName;ModuleType\n"Office";7.1;50.8;;Indoor\n'
    'Timestamp;"Timezone : Europe/Berlin";Temperature;Pressure\n1710509400;"2024/03/15 14:30:00";20;1019.1',
    "Home Assistant": "entity_id,state,last_changed\nsensor.hall_temperature,20,2024-03-15T13:30:00.000Z\n"
    "sensor.hall_temperature,unavailable,2024-03-15T13:35:00.000Z\n"
    "sensor.outdoor_temperature,4,2024-03-15T13:30:00.000Z\nlight.hall,on,2024-03-15T13:30:00.000Z\n"
    "light.hall_light,off,2024-03-15T13:30:00.000Z",
    "InfluxDB": "#group,false,false,true,false,false,true,true\n"
    "#datatype,string,long,dateTime:RFC3339,dateTime:RFC3339,double,string,string\n#default,_result,,,,,,\n"
    ",result,table,_start,_time,_value,_field,_measurement\n"
    ",,0,2024-03-01T00:00:00Z,2024-03-15T13:30:00Z,20,temperature,air\n",
    "trend log": "Timestamp,Point Name,Value,Units,Status\n15-Mar-24 1:30:00 PM UTC,VAV-1 ZN-T,68,deg F,{ok}\n"
    "15-Mar-24 1:30:00 PM UTC,VAV-1 ZN-T-SP,72,deg F,{ok}\n15-Mar-24 1:30:00 PM UTC,SA Temp,55,deg F,{ok}",
}


@pytest.mark.parametrize("vendor", VENDORS)
def test_vendor_layouts(load, vendor):
    loaded = load(VENDORS[vendor])
    assert loaded.readings == [(Source("temperature", 1), "2024-03-15 13:30:00", 20)]
    assert loaded.report.rejected == []


def test_netatmos_outdoor_module(load):
    with pytest.raises(BadInput, match="Outdoor"):
        load(VENDORS["Netatmo"].replace("Indoor", "Outdoor"))


def test_a_header_of_two_rows(load):
    above = load(",Indoor,,Outdoor,\n" + table("temp,co2,temp,RH", "21,500,4,90"))
    below = load("time,temp,co2,temp\n,indoor,,outdoor\n2024-03-15 10:00,21,500,4")
    for loaded in (above, below):
        assert ([value for _, _, value in loaded.readings], loaded.rejected_lines) == ([500, 21], [])


def test_long_table_with_zones_sensors_and_units(load):
    rows = [
        "Hall,a,temperature,68,°F",
        "102,,TVOC,450,µg/m³",
        ",b,co2,500,",
        "Attic,c,co2,500,",
        ",,co2,500,",
    ]
    loaded = load(
        table("zone,sensor,channel,value,unit", *rows, "102,,co2,5,lux", "102,,radon,5,"), zone=None
    )
    assert [(source, value) for source, _, value in loaded.readings] == [
        (Source("temperature", 3, "a"), 20),
        (Source("voc", 2), 100),
        (Source("co2", None, "b"), 500),
    ]
    assert loaded.rejected_lines == [5, 6, 7]
    assert "There is no zone 'Attic'." in [entry.reason for entry in loaded.report.rejected]
    assert [column.header for column in loaded.report.left_out] == ["radon"]
    adapter = TypeAdapter(FileReport)
    assert adapter.validate_json(adapter.dump_json(loaded.report)) == loaded.report


def test_the_place_is_never_guessed(load):
    with pytest.raises(BadInput, match="--zone"):
        load(table("co2", 500), zone=None)
    with pytest.raises(NotFound):
        load(table("co2", 500), zone="Attic")
    with pytest.raises(BadInput, match="room=ignore"):
        load(table("room,co2", "101,500", "102,600"))
    assert load(table("room,co2", "102,600"), columns={"room": "ignore"}).readings[0][0] == Source("co2", 1)
    assert load(table("co2", 500), zone=None, sensor="a").readings[0][0] == Source("co2", None, "a")
    assert load(table("sensor,temp", "Desk,21", "Outdoor unit,4")).values("temperature") == [21]


def test_many_unknown_zones_make_a_short_report(load):
    report = load(table("zone,co2", *(f"z{number},500" for number in range(50))), zone=None).report
    assert [entry.count for entry in report.rejected] == [1] * 20 + [30]


def test_voc_without_a_unit(load):
    content = table("voc,co2", "90,500")
    loaded = load(content)
    assert loaded.channels == {"co2"}
    assert "--unit voc=ppb" in loaded.report.notes[0]
    assert load(content, units={"voc": "ug/m3"}).values("voc") == [20]
    assert load(content, units={"voc": "index"}).values("voc_index") == [90]
    with pytest.raises(BadInput, match="--unit voc=ppb"):
        load(table("voc", 90))


def test_two_columns_for_one_channel(load):
    content = table("Temp 1,Temp 2,co2", "20,24,500")
    loaded = load(content)
    assert loaded.channels == {"co2"}
    assert '--column "Temp 1=temperature"' in loaded.report.notes[0]
    assert load(content, columns={"temp 2": "temperature"}).values("temperature") == [24]
    assert load(table("Temp (°F),Temp (°C)", "68,20.1")).values("temperature") == [20.1]
    assert load(table("Probe temp,temperature", "30,20")).values("temperature") == [20]
    with pytest.raises(BadInput, match="both give temperature"):
        load(table("entity_id,state", "sensor.hall_temperature,20", "sensor.shop_temperature,24"))


def test_fahrenheit_without_a_unit_is_never_stored_as_celsius(load):
    with pytest.raises(BadInput, match="--unit temperature=F"):
        load(table("temp", 59, 62, 64))
    with pytest.raises(BadInput, match="--unit temperature=F"):
        load(table("sensor,temp", "a,20", "a,21", "a,22", "b,62"))
    assert load(table("temp", 59), units={"temperature": "F"}).values("temperature") == [15]
    assert load(table("temp", 21, 85, 22)).rejected_lines == [3]


def test_humidity_as_a_fraction(load):
    assert load(table("RH (%)", 0.45, 0.5, -999)).values("humidity") == [45, 50]
    assert load(table("RH", 0, 45)).values("humidity") == [0, 45]
    with pytest.raises(BadInput, match="fractions"):
        load(table("sensor,RH", "a,45", "b,0.5"))


def test_footfall_needs_its_interval(load):
    assert load(table("Footfall per hour", 120)).values("footfall") == [2]
    content = table("Footfall per interval", 30)
    with pytest.raises(BadInput, match="--unit footfall="):
        load(content)
    assert load(content, units={"footfall": "people/15min"}).values("footfall") == [2]


def test_occupancy_counts_only_if_it_passes_one(load):
    assert load(table("occupancy,co2", "0,500", "1,500")).channels == {"co2"}
    assert load(table("occupancy", 0, 1, 7), block=1).values("people") == [0, 1, 7]


def test_rejects_are_all_counted_and_the_first_listed(load):
    loaded = load(table("co2,temp", *["65535,21"] * 30), block=100)
    (entry,) = loaded.report.rejected
    assert (entry.count, entry.lines, entry.example) == (30, list(range(2, 22)), "65535")
    assert len(loaded.values("temperature")) == 30


def test_columns_named_by_the_user(load):
    content = "when,x\n2024-03-15 10:00,500\n"
    with pytest.raises(BadInput, match="no time column among 'when', 'x'"):
        load(content)
    loaded = load(content, columns={"when": "time", "x": "co2", "y": "noise"})
    assert loaded.values("co2") == [500]
    assert "'y'" in loaded.report.notes[0]
    with pytest.raises(BadInput, match="cannot be 'radon'"):
        load(content, columns={"x": "radon"})


def test_rows_that_differ_only_in_an_unknown_column_are_pointed_out(load):
    content = "time,area,co2\n2024-03-15 10:00,East,500\n2024-03-15 10:00,West,900\n"
    with pytest.raises(BadInput, match="area=zone"):
        load(content)
    assert load(content, columns={"area": "sensor"}).values("co2") == [500, 900]
    assert "only the last" in load(content, columns={"area": "ignore"}).report.notes[0]


def test_a_sensors_name_is_spaced_as_commands_space_it(load):
    loaded = load("time,sensor,co2\n2026-03-02 08:00,AM\xa0319,500\n2026-03-02 08:01,AM  319,510", zone=None)
    assert [source.sensor for source, _, _ in loaded.readings] == ["AM 319"] * 2
