import zipfile
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.wearables import embrace, empatica
from ingest.wearables.reading import read_beats, read_wearable
from tests.support.avro import as_avro, embrace_record
from twin.errors import BadInput, TooLarge

EDA = "1772438400.0\n4.0\n1.0\n1.5\n2.0\n"


def at(text):
    return pd.Timestamp(text, tz="UTC").value // 1000


def written(folder, text, name="walk.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def zipped(folder, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(folder / "e4.zip", "w", method) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return folder / "e4.zip"


@pytest.mark.parametrize(
    ("name", "device", "start", "rate", "count", "first"),
    [
        ("empatica-e4", "Empatica E4", "2019-06-11 19:03:45", 4, 9998, 0),
        ("empatica-e4/EDA.csv", "Empatica E4", "2019-06-11 19:03:45", 4, 9998, 0),
        ("embraceplus/test_data.avro", "EmbracePlus", "2025-11-26 10:41:54.380", 4, 7244, 0.025898),
        # 1.439 s before the middle of the first sync, which is stamped 09:57:02.241 in New York.
        ("emotibit", "EmotiBit", "2025-06-27 13:57:00.801", 15, 1098, 0.973001),
        ("shimmer", "Shimmer", "2023-03-18 13:15:37.558", 256, 23922, 0.738151),
        ("artifacts/2013_05_14_40mins_eating.csv", "Affectiva Q", "2013-05-14 07:10:47", 8, 19201, 1.78),
    ],
)
def test_native_files(shared_data, name, device, start, rate, count, first):
    recording = read_wearable(shared_data / "wearables" / name, timezone="America/New_York")
    assert (recording.device, len(recording.gsr)) == (device, count)
    assert abs(recording.time[0] - at(start)) < 1000
    assert recording.rate_hz == pytest.approx(rate, rel=0.01)
    assert recording.gsr[0] == pytest.approx(first, abs=1e-6)
    if device != "Shimmer":
        assert np.median(np.linalg.norm(recording.acceleration.g, axis=1)) == pytest.approx(1, abs=0.05)
        assert abs(recording.acceleration.time[0] - recording.time[0]) < 200_000


def test_e4_zip_with_a_folder_inside(tmp_path):
    members = {
        "a/EDA.csv": EDA,
        "__MACOSX/a/._EDA.csv": "x",
        "a/ACC.csv": "1772438400,0,0\n32,32,32\n64,0,-32",
    }
    recording = read_wearable(zipped(tmp_path, members))
    assert list(recording.time - at("2026-03-02 08:00")) == [0, 250_000, 500_000]
    assert list(recording.gsr) == [1, 1.5, 2]
    assert recording.acceleration.g.tolist() == [[1, 0, -0.5]]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"HR.csv": "1"}, "no EDA.csv"),
        ({"a/EDA.csv": EDA, "b/EDA.csv": EDA}, "several recordings"),
        ({"EDA.csv": EDA.replace("4.0\n", "0\n")}, "a rate"),
        ({"EDA.csv": "hello"}, "a rate"),
    ],
)
def test_bad_zips(tmp_path, members, message):
    with pytest.raises(BadInput, match=message):
        read_wearable(zipped(tmp_path, members))


def test_zip_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(empatica, "LARGEST_SENSOR_BYTES", 10**6)
    with pytest.raises(TooLarge, match="over 1 MB"):
        read_wearable(zipped(tmp_path, {"EDA.csv": EDA + "0\n" * 10**6}))
    with pytest.raises(BadInput, match="compression"):
        read_wearable(zipped(tmp_path, {"EDA.csv": EDA}, zipfile.ZIP_BZIP2))


def write_avro(path, start, values, device="A"):
    path.write_bytes(as_avro(embrace_record(at(start), values, device)))
    return path


def test_avro_folder_is_joined_in_time_order(tmp_path):
    write_avro(tmp_path / "a.avro", "2026-03-02 08:30", [3, 4])
    write_avro(tmp_path / "b.avro", "2026-03-02 08:00", [1, 2])
    write_avro(tmp_path / "b copy.avro", "2026-03-02 08:00", [1, 2])
    recording = read_wearable(tmp_path)
    assert list(recording.gsr) == [1, 2, 3, 4]
    assert recording.time[2] == at("2026-03-02 08:30")
    assert recording.acceleration.g.tolist() == [[1, 0, 0]] * 2
    write_avro(tmp_path / "c.avro", "2026-03-02 09:00", [1, 2], device="B")
    with pytest.raises(BadInput, match="mixes 2 wristbands"):
        read_wearable(tmp_path)


def test_avro_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(embrace, "LARGEST_AVRO_BYTES", 10**6)
    with pytest.raises(TooLarge):
        read_wearable(write_avro(tmp_path / "a.avro", "2026-03-02", [0.0] * 200_000))


@pytest.mark.parametrize("length", [0, 3, 100, -30, -5])
def test_cut_downloads_are_refused(tmp_path, length):
    for path in (write_avro(tmp_path / "a.avro", "2026-03-02", [1, 2]), zipped(tmp_path, {"EDA.csv": EDA})):
        path.write_bytes(path.read_bytes()[:length])
        with pytest.raises(BadInput, match="download it again"):
            read_wearable(path)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 10**8), st.floats(-2e-4, 2e-4))
def test_emotibit_clock_follows_quick_syncs_through_drift(tmp_path_factory, boot_ms, drift):
    def wall(ms):
        return pd.Timestamp("2026-07-01 10:00") + pd.Timedelta(milliseconds=ms * (1 + drift))

    lines = []
    for number, ms in enumerate(range(0, 1_200_001, 1000)):
        lines.append(f"{boot_ms + ms + 500},0,2,EA,1,100,1.0,2.0")
        if number % 30 == 0:
            trip = 900 if number % 60 else 10
            lines += [
                f"{boot_ms + ms},{number},2,RD,1,100,TL,TU",
                f"{boot_ms + ms + trip},0,1,TL,1,100,{wall(ms + 5):%Y-%m-%d_%H-%M-%S-%f}",
                f"{boot_ms + ms + trip},0,2,AK,1,100,{number},RD",
            ]
    path = written(tmp_path_factory.mktemp("bit"), "\n".join([*lines, "12,3,2,EA,1,100,1.0,2"]))
    truth = at("2026-07-01 08:00") + np.arange(2402) * 500_000 * (1 + drift)
    assert np.abs(read_wearable(path, timezone="Europe/Zurich").time - truth).max() < 1000


@pytest.mark.parametrize(
    "text",
    [
        "1000,1,1,EA,1,100,1.0\n1500,2,2,EA,1,100,1.5,2.0\n",
        "time,gsr\n10,1\n10.25,1.5\n10.5,2\n",
        "Time (ms),EDA\n0,1\n250,1.5\n500,2\n",
        "Time (µs),EDA\n0,1\n250000,1.5\n500000,2\n",
        "Time (min),EDA\n0,1\n0.00416667,1.5\n0.00833333,2\n",
        "seconds,EDA\n0,1\n0.25,1.5\n1e308,7\n0.5,2\n0.75,1e308\n",
    ],
)
def test_file_without_a_clock_needs_a_start(tmp_path, text):
    path = written(tmp_path, text)
    with pytest.raises(BadInput, match="walk's start"):
        read_wearable(path)
    recording = read_wearable(path, timezone="Europe/Zurich", start=datetime(2026, 3, 2, 9))
    assert list(recording.time - at("2026-03-02 08:00")) == [0, 250_000, 500_000]


@pytest.mark.parametrize(
    "text",
    [
        "time,gsr\n2026-03-02T09:00:00,2\n2026-03-02T09:00:00.25,2.5\n",
        "time,gsr\n2026-03-02T08:00:00.25Z,2.5\n\n2026-03-02T08:00:00Z,2\n2026-03-02T08:00:01Z,n/a\n",
        "Walk 1\n\nZeit;EDA [µS]\n2026-03-02 09:00:00,00;2,0\n2026-03-02 09:00:00,25;2,5\n",
        "Date,Time,Skin conductance (microsiemens)\n2026-03-02,09:00:00,2\n2026-03-02,09:00:00.25,2.5\n",
        "Time (UTC),gsr_nS\n2026-03-02 08:00:00,2000\n2026-03-02 08:00:00.25,2500\n",
        "timestamp,GSR (mS)\n1772438400000,0.002\n1772438400250,0.0025\n",
        "timestamp,GSR (kΩ)\n1772438400,500\n1772438400.25,400\n",
        "time,gsr\n1772438400,２\n1772438400.25,２.５\n",
        "time,gsr\ns,nS\n1772438400,2000\n1772438400.25,2500\n",
        "time,gsr_z,gsr\n1772438400,0,2 µS\n1772438400.25,1,2.5 µS\n",
    ],
)
def test_plain_tables_agree(tmp_path, text):
    recording = read_wearable(written(tmp_path, text), timezone="Europe/Zurich", start=datetime(2020, 1, 1))
    assert list(recording.time - at("2026-03-02 08:00")) == [0, 250_000]
    assert recording.gsr == pytest.approx([2, 2.5])


def test_shimmer_prefers_conductance_and_converts_acceleration(tmp_path):
    names = ["Timestamp_Unix", *(f"Accel_LN_{axis}" for axis in "XYZ"), "GSR_Range"]
    names += ["GSR_Skin_Resistance", "GSR_Skin_Conductance"]
    rows = [
        ",".join(f"Shimmer_A1B2_{name}_CAL" for name in names),
        "ms,m/(s^2),m/(s^2),m/(s^2),no_units,kOhms,uS",
    ]
    rows += [f"{ms},0,0,9.80665,1,100,2" for ms in (1772438400000, 1772438400020)]
    recording = read_wearable(written(tmp_path, "\n".join(rows)))
    assert (list(recording.gsr), recording.acceleration.g[0].tolist()) == ([2, 2], [0, 0, 1])


def test_table_through_the_repeated_hour(tmp_path):
    times = pd.date_range("2026-10-25 00:59:58Z", periods=8, freq="500ms")
    rows = "".join(f"{time:%Y-%m-%d %H:%M:%S.%f},1\n" for time in times.tz_convert("Europe/Zurich"))
    recording = read_wearable(written(tmp_path, "time,gsr\n" + rows), timezone="Europe/Zurich")
    assert list(recording.time) == list(times.as_unit("us").asi8)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("time,gsr\n", "no row"),
        ("time,pulse\n1772438400,60\n", "no gsr column"),
        ("gsr\n1\n2\n", "no time column"),
        ("time,gsr left,gsr right\n1772438400,1,2\n", "2 columns"),
        ("time,gsr (mV)\n1772438400,1\n1772438401,1\n", "unit of"),
        ("time,resistance\n1772438400,1\n1772438401,1\n", "unit of"),
        ("time,gsr\n1772438400,900 nS\n1772438401,900 nS\n", "carry units"),
        ("time,gsr\n08:00:00,1\n08:00:01,1\n", "line 2"),
        ("time,gsr\n1772438400,1,5\n1772438401,1,6\n", "line 2"),
        ("time,gsr\n2026-03-02 08:00,1\n2026-03-02 08:01,1\n", "with seconds"),
        ("time,gsr\n2026-10-25 02:30:00,1\n2026-10-25 02:30:01,1\n", "clocks changed"),
        ("time,gsr\n2026-03-02 08:00:00,1\n2062-03-02 08:00:01,1\n", "over 31 days"),
    ],
)
def test_bad_tables_name_the_cause(tmp_path, text, message):
    with pytest.raises((BadInput, TooLarge), match=message):
        read_wearable(written(tmp_path, text), timezone="Europe/Zurich")


def test_missing_file(tmp_path):
    for name in ("a.csv", "a.zip", "a.avro"):
        with pytest.raises(BadInput, match="check its path"):
            read_wearable(tmp_path / name)


def test_emotibit_whose_computer_changed_its_time_is_refused(tmp_path):
    lines = ["1000,1,1,EA,1,100,1.0", "1500,2,2,EA,1,100,1.5,2.0"]
    for ms, wall in ((900, "08-00-00"), (600_900, "09-10-00")):
        lines += [
            f"{ms},7,2,RD,1,100,TL,TU",
            f"{ms},0,1,TL,1,100,2026-03-02_{wall}-0",
            f"{ms},0,2,AK,1,100,7,RD",
        ]
    with pytest.raises(BadInput, match="disagree by over 1%"):
        read_wearable(written(tmp_path, "\n".join(lines)))


@pytest.mark.parametrize(
    "damage", [(b'"type": "long"', b'"typo": "long"'), (b"\x02A", b"\xfe" * 8 + b"\x7f")]
)
def test_avro_with_a_damaged_schema_or_length_is_refused(tmp_path, damage):
    (path := tmp_path / "a.avro").write_bytes(as_avro(embrace_record(1, [1, 2]), "null").replace(*damage))
    with pytest.raises(BadInput, match="damaged"):
        read_wearable(path)


def test_a_table_in_another_encoding_is_offered_no_option_that_studies_lack(tmp_path):
    (path := tmp_path / "walk.csv").write_text("time,gsr (µS)\n1772438400,1\n", encoding="cp1252")
    with pytest.raises(BadInput, match=r"save it as CSV UTF-8\.$"):
        read_wearable(path)


def test_columns_that_begin_late_keep_the_files_elapsed_time(tmp_path):
    path = written(tmp_path, "time,gsr,ibi\ns,µS,ms\n0,,\n2,1,\n3,1,900\n")
    start = datetime(2026, 3, 2, 8)
    assert read_wearable(path, start=start).time[0] == at("2026-03-02 08:00:02")
    assert list(read_beats(path, start=start).time) == [at("2026-03-02 08:00:03")]
