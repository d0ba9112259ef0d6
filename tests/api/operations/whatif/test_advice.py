import json

import pytest

from api.cli.options import open_store
from api.operations.buildings import find_site
from api.operations.reports.phrases import find_unsuited
from api.operations.whatif.advice import advise
from api.operations.whatif.advice_ranking import summarise
from api.operations.whatif.advice_results import Advice, AdviceRequest
from api.operations.whatif.run import run_whatif
from api.operations.zones import read_building
from inference.advice.catalogue import read_catalogue
from inference.scenarios.scenario import parse_scenario
from tests.support.command import refusal, roomtone, roomtone_json
from tests.support.store import T0, feed, score
from twin.generate.construct import construct
from twin.generate.sketch import OUTSIDE, Floor, Link, Room, rectangle
from twin.generate.writer import write_ifc
from twin.times import MINUTE
from twin.zoning.types import ZONE_TYPES

MORNING = {"from": "2026-03-02T07:00Z", "to": "2026-03-02T09:00Z"}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Two passages from a hall to a platform. All but the office have a morning's readings."""
    folder = tmp_path_factory.mktemp("advice")
    ends = (Link("open", "Hall"), Link("open", "Platform"))
    rooms = (
        Room("Hall", rectangle(0, 10, 0, 12), (Link("double door", OUTSIDE, ((0, 6),)),)),
        Room("North passage", rectangle(10, 20, 9, 12), ends),
        Room("South passage", rectangle(10, 20, 0, 3), ends),
        Room("Platform", rectangle(20, 30, 0, 12)),
        Room("Office", rectangle(0, 6, 12, 17), (Link("door", "Hall"),)),
    )
    write_ifc(construct("Halt", [Floor("Ground", "G", 0, 3, rooms)]), folder / "halt.ifc")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROOMTONE_HOME", str(folder))
        patch.setenv("ROOMTONE_ANALYSE", "space")
        roomtone("import", folder / "halt.ifc", "--timezone", "UTC")
        with open_store() as database:
            site = find_site(database, None)
            zone = read_building(database, site).find_zone
            readings = [
                (zone(name).id, channel, T0 + minute * MINUTE, value)
                for minute in range(420, 540)
                for name, people in {
                    "Hall": 20,
                    "North passage": 20,
                    "South passage": 12,
                    "Platform": 70,
                }.items()
                for channel, value in {
                    "people": people,
                    "noise": 55 + (minute - 420) / 4,
                    "temperature": 27,
                }.items()
            ]
            feed(database, site, readings)
            score(database)
            yield folder, database, site


@pytest.fixture
def in_home(home, monkeypatch):
    monkeypatch.setenv("ROOMTONE_HOME", str(home[0]))


def ask(home, **request):
    return advise(*home[1:], AdviceRequest.model_validate(request))


@pytest.fixture(scope="module")
def for_building(home):
    return ask(home, **MORNING)


def by_id(measures):
    return {measure.id: measure for measure in measures}


def test_each_measure_is_a_valid_scenario_or_says_why_it_is_unscored(home):
    zones = read_building(*home[1:]).zones
    for measure in read_catalogue().values():
        assert set(measure.types) <= set(ZONE_TYPES)
        assert bool(parse_scenario({"change": measure.changes_for(zones)}).change) != bool(measure.unscored)


def test_every_measure_is_listed_once_and_the_scored_are_in_order(for_building):
    listed = [*for_building.measures, *for_building.unscored, *for_building.not_tried]
    assert sorted(measure.id for measure in listed) == sorted(read_catalogue())
    removed = [
        measure.high_person_hours_removed for measure in for_building.measures if measure.id != "flow_control"
    ]
    assert for_building.unit == "person-hours" and for_building.high > removed[0] > 0
    assert removed == sorted(removed, reverse=True)
    assert "greenery" in by_id(for_building.unscored)["planting"].reason
    assert "shop" in by_id(for_building.not_tried)["soft_light"].reason
    assert "soft_light" in by_id(find_unsuited(for_building))
    assert Advice.model_validate_json(for_building.model_dump_json()) == for_building


def test_holding_people_back_outranks_no_measure_that_relieves_them(home):
    advice = ask(home, zone="Platform", geometry=False, costs={"flow_control": 1}, **MORNING)
    *others, last = (measure for measure in advice.measures if measure.helps)
    assert last.id == "flow_control" and "holds back" in last.notes[0]
    assert last.high_person_hours_removed > others[-1].high_person_hours_removed
    assert "holds back" in summarise([last], advice.unit, advice.high)


def test_each_scenario_reproduces_its_measure(home, for_building):
    assert {"absorbers", "diversion", "higher_ceiling"} <= by_id(for_building.measures).keys()
    for measure in for_building.measures:
        result = run_whatif(*home[1:], parse_scenario(json.loads(json.dumps(measure.scenario))))
        assert -result.high_person_hours.delta == pytest.approx(measure.high_person_hours_removed, abs=0.02)
        zones = by_id(result.zones)
        for own in (*measure.zones, *measure.side_effects):
            assert (own.delta, own.delta_low) == (zones[own.id].delta, zones[own.id].delta_low)


def test_what_a_diversion_does_elsewhere_counts_against_it(home):
    diversion = by_id(ask(home, zone="North passage", geometry=False, **MORNING).measures)["diversion"]
    (here,), there = diversion.zones, diversion.side_effects[0]
    assert here.delta < 0 < there.delta and "South passage" in there.label
    assert diversion.delta > here.delta
    assert diversion.high_person_hours_removed < here.high_person_hours_removed


def test_the_only_way_in_is_never_diverted_and_geometry_can_be_left_out(home):
    assert "another way" in by_id(ask(home, zone="Hall", geometry=False).not_tried)["diversion"].reason
    assert "left out" in by_id(ask(home, zone="Office", geometry=False).not_tried)["higher_ceiling"].reason


def test_a_zone_with_no_recording_and_no_high_stress_still_gets_an_order(home):
    advice = ask(home, zone="Office", geometry=False)
    deltas = [measure.delta for measure in advice.measures]
    assert (advice.basis, advice.high) == ("typical day", 0)
    assert deltas == sorted(deltas) and len(set(deltas)) == len(deltas) > 2 and deltas[0] < 0
    assert advice.measures[0].delta_high == pytest.approx(-0.3 * deltas[0], abs=2e-4)
    assert "above neutral" in by_id(advice.not_tried)["cooling"].reason
    assert "cooling" not in by_id(find_unsuited(advice))


def test_a_period_with_one_end_is_a_day_from_it_as_in_a_scenario(home):
    advice = ask(home, zone="Office", geometry=False, **{"from": "2026-03-07"})
    assert [str(end.date()) for end in (advice.start, advice.end)] == ["2026-03-07", "2026-03-08"]


def test_a_ceiling_set_to_its_own_height_has_no_effect_rather_than_an_unknown_one(home):
    office = read_building(*home[1:]).find_zone("Office")
    change = {"kind": "ceiling", "zones": "Office", "height_m": office.height_m}
    assert by_id(run_whatif(*home[1:], parse_scenario({"change": [change]})).zones)[office.id].delta == 0


def test_a_split_zone_that_is_named_whole_is_treated_as_one(home, in_home):
    def conditions(change):
        scenario = parse_scenario({"change": [change | {"zones": "Office"}], "typical_day": True})
        zones = run_whatif(*home[1:], scenario).zones
        return [
            pair.scenario for zone in zones if zone.role == "changed" for pair in zone.conditions.values()
        ]

    sounds = {"kind": "absorption", "area_m2": 20}, {"kind": "source", "power_dba": 90}
    whole = [conditions(change) for change in sounds]
    roomtone("zones", "split", "Office", "--parts", "2")
    try:
        assert conditions({"channel": "people", "set": 10}) == pytest.approx([5, 5], abs=0.01)
        for change, level in zip(sounds, whole, strict=True):
            assert conditions(change) == pytest.approx(2 * level, abs=0.2)
        assert ask(home, zone="Office", geometry=False).zone == "G05 Office"
    finally:
        roomtone("zones", "join", "Office")


def test_a_building_is_treated_where_it_is_worst(home):
    absorbers = by_id(ask(home, worst=1, geometry=False, **MORNING).measures)["absorbers"]
    assert [zone.label for zone in absorbers.zones] == ["G04 Platform"]


def test_costs_change_the_order(in_home, tmp_path):
    (tmp_path / "costs.toml").write_text("announcements = 100\nabsorbers = { per_m2 = 600, fixed = 500 }\n")
    options = ("advise", "--zone", "Platform", "--no-geometry")
    plain = [measure["id"] for measure in roomtone_json(*options)["measures"]]
    first, second, third, *_ = roomtone_json(*options, "--costs", tmp_path / "costs.toml")["measures"]
    assert plain.index("absorbers") < plain.index("announcements")
    assert (first["id"], second["id"], third["cost"]) == ("announcements", "absorbers", None)
    assert first["removed_per_1000"] == pytest.approx(10 * first["high_person_hours_removed"], rel=1e-3)
    assert second["cost"] == pytest.approx(500 + 600 * second["area_m2"], abs=30)
    assert "ranks first for its cost" in roomtone(*options, "--costs", tmp_path / "costs.toml")
    assert json.loads(roomtone(*options, "--scenario", "absorbers"))["change"][0]["kind"] == "absorption"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("absorber = 5", "'absorber' that does not exist; use absorbers"),
        ('absorbers = "$5"', "The cost of 'absorbers': write a plain number"),
        ("absorbers = 0", "above 0"),
        ("[absorbers]\nper_m = 5", "write `per_m2`"),
        ("", "holds no costs"),
    ],
)
def test_a_wrong_cost_is_named(in_home, tmp_path, text, cause):
    (tmp_path / "costs.toml").write_text(text)
    assert cause in refusal("advise", "--costs", tmp_path / "costs.toml")


def test_progress_only_rises_and_may_cancel(home):
    shares = []
    advise(*home[1:], AdviceRequest(geometry=False), on_progress=shares.append)
    assert shares == sorted(shares) and shares[-1] == 1

    def cancel(share):
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        advise(*home[1:], AdviceRequest(geometry=False), on_progress=cancel)
