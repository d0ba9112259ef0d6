"""Each device's file, damaged at random, is read and cleaned or plainly refused."""

import json
import math
from contextlib import suppress

import pytest

from ingest.wearables.beats import successive_changes
from ingest.wearables.cleaning import clean_gsr
from ingest.wearables.reading import read_beats, read_wearable
from tests.support.avro import as_avro, embrace_record
from tests.support.damage import packed_as, read_damaged, rows, zipped
from tests.support.store import T0
from twin.errors import RoomtoneError
from twin.times import to_datetime

CLOCK = {"timezone": "Europe/Berlin", "start": to_datetime(T0)}
EDA = b"1772438400.0\n4.0\n1.0\n1.5\n2.0\n"
RECORD = embrace_record(T0, [1.0, 1.5, 2.0])
PULSE = [f"{math.sin(step / 4):.2f}" for step in range(150)]


def wearable(path):
    with suppress(RoomtoneError):
        if beats := read_beats(path, **CLOCK):
            successive_changes(beats)
    return clean_gsr(read_wearable(path, **CLOCK))


def beside_eda(path):
    path.with_name("EDA.csv").write_bytes(EDA)
    return wearable(path.parent)


def avro_of(written):
    """Sound Avro with odd values in it."""
    try:
        return as_avro(json.loads(written))
    except (ValueError, OverflowError, RecursionError):
        return b""


def sync(ms, wall):
    return f"{ms},7,2,RD,1,100,TL,TU\n{ms + 9},0,1,TL,1,100,{wall}\n{ms + 9},0,2,AK,1,100,7,RD\n".encode()


PACKETS = b"".join(
    f"{ms},1,2,{tag},1,100,1.0,1.1\n".encode()
    for ms in (1000, 1080)
    for tag in ("EA", "AX", "AY", "AZ", "PG")
)
AFFECTIVA = (
    "Log File Created by Q\nFile\nFirmware\nUUID\nSampling Rate: 8\n"
    "Start Time: 2013-05-14 08:10:47 Offset:+01\nZ | Y | X | Battery | Celsius | EDA\n---"
)
SHIMMER = "Timestamp_Unix,Accel_X,Accel_Y,Accel_Z,Shimmer_GSR_Resistance,IBI\nms,m/s2,m/s2,m/s2,kOhms,ms"
SAMPLES = {
    "e4.zip": (zipped({"EDA.csv": EDA}), wearable),
    "EDA.csv": (EDA, wearable),
    "ACC.csv": (b"1772438400,0,0\n32,32,32\n64,0,-32\n", beside_eda),
    "IBI.csv": (b"1772438400.0, IBI\n1.0,0.8\n1.8,0.8\n2.6,0.8\n", beside_eda),
    "BVP.csv": ("\n".join(["1772438400", "25", *PULSE]).encode(), beside_eda),
    "plain.avro": (as_avro(RECORD, "null"), wearable),
    "deflated.avro": (as_avro(RECORD), wearable),
    "values.avro": (json.dumps(RECORD, separators=",:").encode(), packed_as(avro_of, wearable)),
    "emotibit.csv": (
        sync(900, "2026-03-02_08-00-00-000000") + PACKETS + sync(400_900, "2026-03-02_08-06-40-000100"),
        wearable,
    ),
    "emotibit-unsynced.csv": (PACKETS, wearable),
    "affectiva.csv": (rows(AFFECTIVA, "0.5,0.8,0.1,-1,28.3,1.{n}"), wearable),
    "shimmer.csv": (rows(SHIMMER, "17724384000{n},0,0,9.8,5{n},8{n}"), wearable),
    "wrist.csv": (rows("time,eda (mS),ibi", "2026-03-02 08:00:{n},0.00{n},0.8{n}"), wearable),
    "elapsed.csv": (rows("seconds,eda", "{n}.0,1.{n}"), wearable),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_is_read_or_plainly_refused(name, tmp_path):
    sound, read = SAMPLES[name]
    (tmp_path / name).write_bytes(sound)
    assert len(read(tmp_path / name).gsr)
    read_damaged(tmp_path / name, sound, read)
