import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from ingest.gaze.directions import from_angles, make_gaze, to_angles
from ingest.gaze.fixations import Fixations, find_fixations, measure_fixations
from ingest.gaze.reading import read_gaze
from tests.support.restoration_study import GAZE_WRITERS, START
from twin.errors import BadInput
from twin.times import SECOND

FIRST = round(START) * SECOND


def looking_at(azimuths, *, hz=120):
    """A second at each, on the horizon."""
    azimuth = np.repeat(np.array(azimuths, float), hz)
    time = FIRST + np.arange(len(azimuth)) * SECOND // hz
    return make_gaze(time, from_angles(azimuth, np.zeros(len(azimuth))), name="gaze")


def fixations_of(gaze):
    return find_fixations(gaze, gaze.time[0], gaze.time[-1])


@pytest.mark.parametrize("write", GAZE_WRITERS)
def test_every_format_gives_the_same_directions_and_times(write, tmp_path):
    seconds, azimuth, elevation = np.arange(50) / 50, np.linspace(-30, 30, 50), np.linspace(-5, 20, 50)
    write(tmp_path, START, seconds, azimuth, elevation)
    gaze = read_gaze(next(tmp_path.iterdir()))
    assert (gaze.time - FIRST) / SECOND == pytest.approx(seconds, abs=1e-5)
    assert np.array(to_angles(gaze.direction)) == pytest.approx(np.array([azimuth, elevation]), abs=0.01)


@pytest.mark.parametrize(
    ("header", "row", "up"),
    [
        ("Time (ms),GazeDirX,GazeDirY,GazeDirZ,Valid", "{ms},1,0,1,{valid}", "y"),
        ("t,x,y,z,valid", "{s},1,1,0,{valid}", "z"),
        ("seconds,yaw (rad),pitch (rad),tracked", "{s},0.785398,0,{valid}", "y"),
    ],
)
def test_a_headset_may_count_from_its_start_and_mark_lost_samples(header, row, up, tmp_path):
    rows = [row.format(ms=500 + 10 * at, s=(50 + at) / 100, valid=at != 2) for at in range(5)]
    (path := tmp_path / "gaze.csv").write_text("\n".join([header, *rows]))
    gaze = read_gaze(path, start=FIRST, up=up)
    assert (gaze.time - FIRST).tolist() == [0, 10_000, 30_000, 40_000]
    assert np.array(to_angles(gaze.direction))[:, 0] == pytest.approx([45, 0], abs=1e-3)
    with pytest.raises(BadInput, match="no clock times"):
        read_gaze(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("time,x,y\n2026-03-02T09:00:00,1,2", "no gaze directions"),
        ("time,x,y,z\n2026-03-02T09:00:00,0,0,1\n2026-03-02T09:00:01,0,0,1", "under 25 Hz"),
        ("time,x,y,z,valid\n2026-03-02T09:00:00,0,0,1,31", "'31' for valid"),
    ],
)
def test_an_unusable_table_is_refused(content, cause, tmp_path):
    (path := tmp_path / "gaze.csv").write_text(content)
    with pytest.raises(BadInput, match=cause):
        read_gaze(path)


@pytest.mark.parametrize("hz", [30, 120, 250])
def test_the_measures_of_a_known_scan(hz):
    fixations = fixations_of(looking_at([-45, -15, 15, 45], hz=hz))
    assert len(fixations.start) == 4
    assert measure_fixations(fixations) == pytest.approx((np.hypot(45, 15) / np.sqrt(2), 30, 2), rel=0.01)


def test_stability_is_one_for_a_still_gaze_and_falls_as_it_roams():
    scans = ([0, 0, 0, 0], [0, 5, 0, 5], [0, 30, 0, 30], [0, 30, 60, 90])
    stability = [measure_fixations(fixations_of(looking_at(scan))).stability for scan in scans]
    assert stability[0] == pytest.approx(1)
    assert (np.diff(stability) < 0).all()


def test_a_move_while_the_eyes_were_lost_is_no_saccade():
    fixations = fixations_of(looking_at([0, 10, np.nan, 80]))
    assert fixations.tracked_share == pytest.approx(0.75, abs=0.01)
    assert measure_fixations(fixations).saccade_amplitude == pytest.approx(10, abs=0.01)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.floats(-180, 180), st.floats(-90, 90))
def test_angles_do_not_depend_on_where_ahead_is(yaw, pitch):
    gaze = looking_at([-10, 10, -10, 10])
    turned = gaze._replace(
        direction=Rotation.from_euler("yx", [yaw, pitch], degrees=True).apply(gaze.direction)
    )
    assert measure_fixations(fixations_of(turned))[:2] == pytest.approx((10, 20), abs=0.05)


def test_fixations_agree_with_pupils_own(shared_data):
    folder = shared_data / "gaze" / "Pupil Invisible"
    gaze, listed = read_gaze(folder), pd.read_csv(folder / "fixations.csv")
    start, end = (listed[f"{edge} timestamp [ns]"].to_numpy() // 1000 for edge in ("start", "end"))
    theirs = Fixations(start, end, from_angles(listed["azimuth [deg]"], listed["elevation [deg]"]), 1)
    ours = fixations_of(gaze)
    one, other = (
        ((gaze.time[:, None] >= found.start) & (gaze.time[:, None] <= found.end)).any(axis=1)
        for found in (ours, theirs)
    )
    chance = one.mean() * other.mean() + (1 - one.mean()) * (1 - other.mean())
    kappa = ((one == other).mean() - chance) / (1 - chance)
    print(
        f"same {(one == other).mean():.3f}, kappa {kappa:.2f}, {len(ours.start)} and {len(start)} fixations"
    )
    print(measure_fixations(ours), measure_fixations(theirs))
    assert kappa > 0.65
    assert measure_fixations(ours) == pytest.approx(measure_fixations(theirs), rel=0.15)


def test_a_real_tobii_recording(shared_data):
    folder = shared_data / "gaze" / "Tobii Glasses 2"
    with pytest.raises(BadInput, match=r"no segment\.json"):
        read_gaze(folder)
    gaze = read_gaze(folder, start=FIRST)
    fixations = fixations_of(gaze)
    assert (gaze.time[-1] - FIRST) / SECOND == pytest.approx(19.8, abs=0.1)
    assert fixations.tracked_share > 0.95
    # The wearer looks at a poster's nine targets in turn.
    assert 9 <= (fixations.end - fixations.start > 0.7 * SECOND).sum() <= 12


@pytest.mark.parametrize(
    ("header", "step", "angle"),
    [
        ("time,Azimuth (Grad)", 0.01, 30),
        ("time (µs),azimuth_rad", 10**4, np.pi / 6),
        ("time_ns,yaw (radians)", 10**7, np.pi / 6),
    ],
)
def test_headers_give_the_units_of_time_and_angle(tmp_path, header, step, angle):
    lines = [f"{header},elevation", *(f"{row * step},{angle},0" for row in range(3))]
    (path := tmp_path / "gaze.csv").write_text("\n".join(lines), encoding="utf-8")
    gaze = read_gaze(path, start=FIRST)
    assert list(gaze.time - FIRST) == [0, 10_000, 20_000]
    assert to_angles(gaze.direction)[0] == pytest.approx(30)
