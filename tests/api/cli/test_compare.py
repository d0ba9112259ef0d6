import re
from pathlib import Path

import pytest

from api.operations.whatif.designs import compare_designs
from api.operations.whatif.designs_results import CompareOptions, Comparison
from api.reports.designs import render_comparison
from tests.support.command import refusal, roomtone, roomtone_json
from tests.support.ifc import write_small_office
from twin.generate.construct import construct
from twin.generate.sketch import OUTSIDE, Floor, Link, Room, rectangle
from twin.generate.writer import write_ifc


def write_wing(path, *, corridor_m=2, store=False):
    door = (Link("door", "Corridor"),)
    rooms = [
        Room("Entrance", rectangle(-4, 0, -4, 2), (*door, Link("double door", OUTSIDE, ((-4, 0),)))),
        # Before the others, so that it shifts their numbers and GlobalIds.
        *([Room("Archive", rectangle(12, 18, 0, 5), door)] if store else []),
        Room("Corridor", rectangle(0, 18, -corridor_m, 0)),
        Room("Office <b>", rectangle(0, 6, 0, 5), door),
        Room("Meeting room", rectangle(6, 12, 0, 5), door),
    ]
    write_ifc(construct("Wing", [Floor("Ground", "G", 0, 3, tuple(rooms))]), path)
    return path


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("designs")
    return write_wing(folder / "narrow.ifc"), write_wing(folder / "wide.ifc", corridor_m=4, store=True)


@pytest.fixture(scope="module")
def widened(files):
    return compare_designs(*((path.name, path) for path in files), CompareOptions(daylight=False))


def named(comparison, name):
    return next(zone for zone in comparison.zones if name in zone.label)


def test_a_design_against_itself_gives_exact_zeros_and_makes_no_store(files, tmp_path, monkeypatch):
    monkeypatch.setenv("ROOMTONE_HOME", str(tmp_path / "home"))
    found = roomtone_json("compare", files[0], files[0])
    assert len(found["zones"]) == 4 and found["journeys"]
    for zone in found["zones"]:
        assert zone["a"] == zone["b"]
    for change in [
        *found["journeys"],
        *(part for zone in found["zones"] for part in (zone, zone["restoration"])),
    ]:
        assert (change["delta"], change["delta_low"], change["delta_high"]) == (0, 0, 0)
    assert not (tmp_path / "home").exists()


def test_a_wider_corridor_keeps_its_people_and_is_less_crowded(widened):
    corridor = named(widened, "Corridor")
    assert corridor.b.area_m2 > 2 * corridor.a.area_m2
    assert corridor.a.peak_people == corridor.b.peak_people > 0
    assert corridor.drivers["crowding"] < 0 and corridor.drivers["geometry"] < 0
    assert corridor.delta_low < corridor.delta < corridor.delta_high < 0
    # Its shape is known, and its crowding is assumed.
    margin = -0.3 * corridor.drivers["geometry"] - 1.3 * corridor.drivers["crowding"]
    assert corridor.delta_high - corridor.delta == pytest.approx(margin, abs=3e-4)
    assert corridor.a.high - corridor.a.low > 2
    assert corridor.stress.delta_low < corridor.stress.delta < corridor.stress.delta_high < 0


def test_each_difference_is_that_of_the_designs_scored_by_themselves(widened):
    matched = [zone for zone in widened.zones if zone.a and zone.b]
    assert len(matched) == 4
    for zone in matched:
        assert zone.a.label.split(" ", 1)[1] == zone.b.label.split(" ", 1)[1]
        assert zone.delta == pytest.approx(zone.b.gsr_z - zone.a.gsr_z, abs=2e-4)
    added = named(widened, "Archive")
    assert added.a is None and added.delta is None and added.b.stress > 0


def test_journeys_start_at_the_entrance_and_follow_the_corridor(widened):
    assert {journey.origin for journey in widened.journeys} == {"G01 Entrance"}
    journey = next(journey for journey in widened.journeys if "Meeting" in journey.destination)
    assert journey.a.zones == ["G01 Entrance", "G02 Corridor", "G04 Meeting room"]
    assert journey.delta_low < journey.delta < journey.delta_high
    assert journey.delta == pytest.approx(journey.b.gsr_z - journey.a.gsr_z, abs=2e-4)


def test_the_answer_survives_json(widened):
    assert Comparison.model_validate_json(widened.model_dump_json()).model_dump() == widened.model_dump()


def test_the_report_stands_alone_and_names_stay_text(widened):
    page = render_comparison(widened)
    assert [source[:14] for source in re.findall(r'src="([^"]*)"', page)] == ["data:image/png"] * 2
    assert "Only in B" in page and "do not show that it would cause" in page and "literature" in page
    office = named(widened, "Office")
    alone = widened.model_copy(
        update={"zones": [office.model_copy(update={"a": None, "stress": None, "restoration": None})]}
    )
    assert "Office &lt;b&gt;" in render_comparison(alone)


def test_the_command_takes_assumptions_and_journeys_and_writes_the_report(files, tmp_path):
    (tmp_path / "busy.toml").write_text('[[assume]]\ntypes = "corridor"\npeak_people = 60\n')
    printed = roomtone(
        *("compare", *files, "--no-daylight", "-o", tmp_path / "report.html"),
        *("--assume", tmp_path / "busy.toml", "--journey", "Entrance > Archive", "--at", "9:00"),
    )
    assert re.search(r"A typical day has [1-9][\d,]* person-hours in high stress in A", printed)
    assert "A has no G02 Archive." in printed
    assert "setting out at 09:00" in Path(tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "report.ifc"], "in .html"),
        (["--journey", "Entrance"], "is not a journey"),
        (["--journey", "Entrance > Moon"], "Journey 1: there is no zone 'Moon'"),
        (["--at", "25:00"], "`at` cannot be '25:00'"),
        (["--route", "scenic"], "`route` cannot be 'scenic'"),
    ],
)
def test_bad_options_are_named(files, options, cause):
    assert cause in refusal("compare", *files, *options)


def test_progress_may_cancel(files):
    def cancel(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compare_designs(*((path.name, path) for path in files), CompareOptions(), on_progress=cancel)


def test_unrelated_buildings_are_called_so(files, tmp_path):
    write_small_office(tmp_path / "other.ifc")
    printed = roomtone(
        "compare", files[0], tmp_path / "other.ifc", "--no-daylight", "-o", tmp_path / "r.html"
    )
    assert "check that the two files are designs of one building" in printed
