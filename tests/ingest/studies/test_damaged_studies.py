"""Each file of a walking or restoration study, damaged at random, is read or plainly refused."""

import gzip

import numpy as np
import pytest

from ingest.gaze.fixations import find_fixations
from ingest.gaze.reading import read_gaze
from ingest.restoration import lists
from ingest.restoration import manifest as restoration
from ingest.restoration.questionnaire import match_answers, score_answers
from ingest.studies.manifest import Manifest, read_manifest
from ingest.studies.restoration_table import read_restoration_study
from ingest.studies.routes import place_route, read_route_rows
from ingest.studies.sensors import compute_traces, read_sensor_file
from ingest.studies.tables import read_aligned
from tests.support.damage import packed_as, read_damaged, rows
from tests.support.store import T0, room
from twin.building import Building, Storey
from twin.times import SECOND

BUILDING = Building("B", None, (Storey("Ground", None, 0.0),), (room(1, "A"),))
TOBII = rows("", '{{"ts":{n}0000,"s":0,"gp3":[1.0,2.0,300.0]}}')


def gaze(path):
    found = read_gaze(path, start=T0)
    return find_fixations(found, found.time[0], found.time[0] + SECOND)


def segment(path):
    path.with_name("livedata.json.gz").write_bytes(gzip.compress(TOBII))
    return read_gaze(path.parent)


def route(path):
    return place_route(read_route_rows(path, timezone="Europe/Berlin", offset=0), BUILDING, name=path.name)


def sensors(path):
    readings, _ = read_sensor_file(path, Manifest(), None, offset=0)
    return compute_traces(readings, T0 // SECOND + np.arange(20), np.ones(20), interpolate=True)


def questionnaire(path):
    manifest = restoration.read_manifest(path.parent)
    exposures = lists.read_exposures(path.parent, manifest, lists.read_scenes(path.parent)["scene"].tolist())
    answers = lists.read_answers(path.parent, manifest.prs, exposures)
    return match_answers(exposures, answers, score_answers(answers, manifest.prs, least_share=0.5))


SAMPLES = {
    "gaze.csv": (rows("time,x,y,z,valid", "0.{n},0.1,0.2,1,1"), gaze),
    "angles.csv": (rows("time (ms),yaw (rad),pitch,blink", "{n}0,0.1,2,0"), gaze),
    "livedata.json.gz": (TOBII, packed_as(gzip.compress, gaze)),
    "segment.json": (b'{"seg_t_start":"2026-03-02T08:00:00+0000"}', segment),
    "zones.csv": (rows("time,zone", "2026-03-02 08:00:{n},A"), route),
    "positions.csv": (rows("time,x,y,z", "17724096{n},1.{n},2,0.5"), route),
    "sensors.csv": (rows("time,zone,noise,density", "17724096{n},A,5{n}e-1,0.{n}"), sensors),
    "aligned.csv": (
        rows(
            "origin,site,participant,walk,time,gsr,noise,temp (F),elapsed_s",
            "real,s,p,w,1772409601.{n},1.{n},55,70,{n}",
        )
        + b"\nreal,s,p,w,1772409602,2,55,70,11",
        read_aligned,
    ),
    "table.csv": (rows("participant,scene,daylight,prs", "p{n},a,0.{n},4"), read_restoration_study),
    "graphs.json": (
        b'{"a":{"units":[{"metrics":{"openness":0.5},"area_m2":20}],"visible":[[0,0]]}}',
        lambda path: read_restoration_study(path.parent),
    ),
    "study.toml": (
        b'timezone="UTC"\nneutral_temperature=23\n[sites.s]\nifc="a"\n[[walks]]\nname="w"\nparticipant=1\n'
        b'site="s"\nroute="r"\nstart=2026-03-02T08:00:00\noffsets={video=1.5}',
        lambda path: read_manifest(path.parent),
    ),
    "restoration.toml": (
        b"exposure_s=40\n[prs]\nlowest=0\nhighest=6\nbeing_away=[1]\nfascination=[2]\ncoherence=[3]\n"
        b"compatibility=[4]\nreversed=[1,3]",
        questionnaire,
    ),
    "scenes.csv": (b"scene,file,seat_x,seat_y\na,a.ifc,1,2\nb,b.ifc,1.5,2", questionnaire),
    "exposures.csv": (
        b"participant,scene,date,start,end,exclude\np,a,2026-03-02,09:00:00,09:00:40,\np,b,2026-03-02,09:01,,1",
        questionnaire,
    ),
    "answers.csv": (b"participant,scene,q1,q2,q3,q4\np,a,1,2,3,4\np,b,5,,0,6", questionnaire),
}
NEIGHBOURS = ("table.csv", "restoration.toml", "scenes.csv", "exposures.csv", "answers.csv")


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_is_read_or_plainly_refused(name, tmp_path):
    for file in (*NEIGHBOURS, name):
        (tmp_path / file).write_bytes(SAMPLES[file][0])
    sound, read = SAMPLES[name]
    assert read(tmp_path / name) is not None
    read_damaged(tmp_path / name, sound, read)
