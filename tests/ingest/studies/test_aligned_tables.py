import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.cameras.detector import Detections
from ingest.studies.scenes import choose_samples, describe_scene, find_most_similar
from ingest.studies.tables import finish_table, read_aligned, write_aligned
from ingest.studies.video import IN_GAP, find_frames
from tests.support.studies import stamp
from twin.errors import BadInput


def rows(**changes):
    columns = {"origin": "real", "site": "s", "participant": "007", "walk": "w", "time": stamp(range(4))}
    return pd.DataFrame(
        columns | {"gsr": [1.5, 2.5, 3.5, 4.5], "temperature": 20.0, "density": 0.5} | changes
    )


def read(frame, folder, **options):
    frame.to_csv(folder / "t.csv", index=False)
    return read_aligned(folder / "t.csv", **options)


def test_zurich_loses_its_eleven_flat_participants(shared_data):
    study = read_aligned(shared_data / "walks" / "esum-zurich.csv")
    assert study.table["participant"].nunique() == 20
    assert "Dropped 11 of 31" in study.notes[0]
    scores = study.table.groupby("participant")["gsr_z"]
    assert np.allclose(scores.mean(), 0) and np.allclose(scores.std(ddof=0), 1)


@pytest.mark.parametrize("kind", ["european", "excel", "parquet", "headers", "shuffled"])
def test_a_table_as_people_save_it_reads_as_the_clean_one(tmp_path, kind):
    frame, path = rows(), tmp_path / {"excel": "a.xlsx", "parquet": "a.parquet"}.get(kind, "a.csv")
    if kind == "european":
        frame.to_csv(path, index=False, sep=";", decimal=",", encoding="utf-8-sig", lineterminator="\r\n")
        path.write_bytes(path.read_bytes() + b";;;;;;;\r\n")
    elif kind == "excel":
        frame.assign(time=frame["time"].dt.tz_localize(None)).to_excel(path, index=False)
    elif kind == "parquet":
        frame.to_parquet(path)
    elif kind == "headers":
        headers = [
            "Origin",
            "Site ",
            "Participant ID",
            "Walk",
            "Timestamp",
            "GSR (µS)",
            "Temp (°F)",
            "Crowding",
        ]
        frame.assign(temperature=68).to_csv(path, index=False, header=headers)
    else:
        frame.iloc[[2, 0, 3, 1, 1]].to_csv(path)
    pd.testing.assert_frame_equal(read_aligned(path).table, read(frame, tmp_path).table)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (rows().drop(columns="site"), "no column site"),
        (rows(origin=["real", "simulated"] * 2), "mixes real and simulated"),
        (rows(origin="simulated"), "simulated, not real"),
        (rows(origin="made up"), "use real or simulated"),
        (rows(participant=["a", "", "a", "a"]), "Line 3 .* no participant"),
        (rows(gsr=[1, 2, "high", 4]), "Line 4 .* not a number"),
        (rows(time=range(4)), "Line 2 .* no date and time"),
        (rows(time=stamp([0, 0, 60, 60])), "repeats a time"),
        (rows(crowding=1), "both 'density' and 'crowding'"),
        (rows()[:0], "no rows"),
        (rows(time=[f"01/02/2026 08:00:0{n}" for n in range(4)]), "write dates as 2026-03-02"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(tmp_path, frame, message):
    with pytest.raises(BadInput, match=message):
        read(frame, tmp_path, origin="real")


def test_impossible_values_are_missing_and_a_missing_gsr_ends_a_segment(tmp_path):
    study = read(rows(gsr=[1, -999, 3, 4], temperature=[20, 21, 999, 22]).drop(columns="origin"), tmp_path)
    assert study.origin is None
    assert study.table["elapsed_s"].tolist() == [0, 2, 3]
    assert study.table["segment"].tolist() == [0, 1, 1]
    assert study.table["temperature"].tolist() == [20, 21, 22]


def test_walks_numbered_within_each_person_stay_apart(tmp_path):
    study = read(pd.concat([rows(participant="a"), rows(participant="b")]), tmp_path)
    assert study.table["walk"].unique().tolist() == ["a/w", "b/w"]


def test_rows_within_a_second_are_averaged(tmp_path):
    assert read(rows(time=stamp([0, 0.5, 1, 1.5])), tmp_path).table["gsr"].tolist() == [2, 4]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_an_export_reads_back_the_same(tmp_path, name):
    frame = rows(gsr=[None, 1.234, 3, 4], site="=1+1", zone=["A", "A", "", "B"], height=3.0)
    study = read(frame, tmp_path, neutral_temperature=26)
    write_aligned(study, tmp_path / name)
    again = read_aligned(tmp_path / name)
    pd.testing.assert_frame_equal(again.table, study.table, check_like=True)
    assert (again.origin, again.neutral_temperature) == ("real", 26)
    assert b",=1+1" not in (tmp_path / name).read_bytes()


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 20)), min_size=1, unique=True))
def test_a_segment_is_exactly_a_run_of_seconds_in_one_walk(seconds):
    frame = pd.DataFrame(seconds, columns=["walk", "time"]).assign(
        site="s", participant="p", time=lambda f: f["time"] * 10**6
    )
    table, _ = finish_table(frame)
    assert table["segment"].nunique() == sum((walk, second - 1) not in seconds for walk, second in seconds)
    assert (table.groupby("segment")["time"].diff().dropna() == 10**6).all()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.sets(st.integers(-50, 200), min_size=1, max_size=12))
def test_a_second_has_the_last_frame_unless_it_is_in_a_gap_of_over_30_s(filmed):
    filmed = sorted(filmed)
    for second, frame in enumerate(find_frames(np.array(filmed), np.arange(150))):
        before = [time for time in filmed if time <= second]
        gap = next((time for time in filmed if time > second), 150) - (before[-1] if before else -1) - 1
        assert frame == (IN_GAP if gap > 30 and second not in filmed else len(before) - 1)


def test_scene_content_counts_overlapping_boxes_once():
    boxes = np.array([[0, 0, 0.5, 0.5], [0.25, 0, 0.75, 0.5], [0, 0.9, 1, 1]])
    assert describe_scene(Detections(np.array(["person", "person", "bench"]), boxes)) == pytest.approx(
        (2, 0.375, 0.1)
    )
    assert describe_scene(Detections(np.array([], str), np.zeros((0, 4)))) == (0, 0, 0)


def test_frames_take_the_most_similar_of_at_most_sixty_samples():
    assert choose_samples(3).tolist() == [0, 1, 2]
    assert len(set(choose_samples(10_000))) == 60
    vectors, samples = np.float16([[1, 0.1], [0.1, 1]]), np.float16([[0, 1], [50, 0]])
    assert find_most_similar(vectors, samples).tolist() == [1, 0]


def test_a_unit_typed_in_a_cell_must_be_its_columns(tmp_path):
    table = read(rows(voc="500 ppb", temperature="20°", gsr=["1 µS", "2 uS", 3, 4]), tmp_path).table
    assert table[["voc", "temperature", "gsr"]].iloc[1].tolist() == [500, 20, 2]
    for column, cell in {"voc": "0.5 ppm", "temperature": "60 °F", "gsr": "150 nS"}.items():
        with pytest.raises(BadInput, match=f"Line 2 .* gives {column} in another unit"):
            read(rows(**{column: cell}), tmp_path)
