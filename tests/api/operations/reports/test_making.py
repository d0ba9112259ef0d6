"""What a report says, from readings whose answer is known."""

import re
from datetime import date

import pytest

from api.operations.reports.making import compose_report
from api.operations.reports.periods import day_period
from ingest.batch import Source
from tests.support.command import roomtone
from tests.support.store import T0, add_building, feed, score, steady
from twin.settings import Settings
from twin.store.database import Database
from twin.times import DAY, HOUR, MINUTE, WEEK, Period

MONDAY = Period(T0, T0 + DAY)


@pytest.fixture
def store():
    with Database(Settings().store_url) as database:
        yield database


def shift(place, start=T0, hours=4, **values):
    """From 08:00. The values waver, so that no sensor seems stuck."""
    rows = [
        row
        for channel, value in values.items()
        for row in steady(place, channel, value, start=start + 8 * HOUR, minutes=hours * 60)
    ]
    return [(*row[:3], row[3] + 0.01 * (at % 2)) for at, row in enumerate(rows)]


def test_the_worst_zones_their_events_guidelines_and_measures(shared_database):
    site, (busy, quiet, uncounted, _) = add_building(
        shared_database, names=("<script>", "候车室", "=SUM(A1)", "Empty")
    )
    feed(
        shared_database,
        site,
        shift(busy, hours=2, temperature=23, noise=80, people=20, co2=1400)
        + shift(quiet, temperature=30, noise=75, people=1)
        + shift(uncounted, temperature=32, noise=85),
    )
    score(shared_database)
    report, html = compose_report(shared_database, site, MONDAY)

    # The last reading holds for ten minutes more.
    assert [(zone.id, zone.high_person_hours) for zone in report.worst] == [
        (busy, pytest.approx(20 * 2.17, rel=0.02)),
        (quiet, pytest.approx(4.17, rel=0.02)),
    ]
    assert [zone.id for zone in report.worst_uncounted] == [uncounted]
    assert set(report.worst[0].main_drivers) == {"noise", "crowding"}
    assert sum(step.high for step in report.steps) == pytest.approx(report.high_person_hours, abs=0.02)
    assert "in 3 of 3 zones with data, for at least 4" in report.headline
    assert (report.events.total, report.events.items[0].label) == (3, "<script>")
    past = {each.id: {zone.id: round(zone.hours, 1) for zone in each.zones} for each in report.guidelines}
    assert (past["co2"], past["crowding"], past["cool"]) == ({busy: 2.2}, {busy: 2.2}, {})
    assert past["warm"] == {quiet: 4.2, uncounted: 4.2}
    assert [zone.label for zone in report.coverage.without_data] == ["Empty"]

    helpful = [measure for measure in report.advice.measures if measure.helps][:5]
    notes = [note for measure in helpful for note in measure.notes if "'" not in note]
    assert notes and all(note in html for note in notes)
    assert "<script" not in html and not re.search(r"(src|href)=\"(?!data:)", html)
    assert {"&lt;script&gt;", "候车室", "=SUM(A1)"} <= set(
        re.findall(r'<text [^>]* fill="#\w+">(.*?)</text>', html)
    )


def test_a_lost_sensor_is_never_an_improvement(shared_database):
    names = ("Same", "Louder", "Quieter", "Lost", "Half lost", "Silent", "Lost and hotter", "New sensor")
    site, ids = add_building(shared_database, names=names)
    same, louder, quieter, lost, half, silent, hotter, new = ids
    usual = {"temperature": 24, "noise": 75}
    rows = [row for week in (1, 2) for id_ in ids[:-1] for row in shift(id_, T0 - week * WEEK, **usual)]
    rows += shift(new, T0 - WEEK, temperature=24) + shift(new, temperature=24, noise=35)
    # Another weekday is no part of the usual.
    rows += shift(same, T0 - DAY, temperature=33, noise=95) + shift(same, **usual)
    rows += shift(louder, temperature=24, noise=90) + shift(quieter, temperature=24, noise=55)
    rows += shift(lost, temperature=24) + shift(half, temperature=24) + shift(half, hours=2, noise=55)
    feed(shared_database, site, rows + shift(hotter, temperature=30))
    score(shared_database)
    report, _ = compose_report(shared_database, site, MONDAY)

    assert {zone.label: (zone.verdict, zone.lost) for zone in report.usual.zones} == {
        "Same": ("as usual", []),
        "Louder": ("worse", []),
        "Quieter": ("better", []),
        "Lost": ("not judged", ["noise"]),
        "Half lost": ("not judged", ["noise"]),
        "Lost and hotter": ("worse", ["noise"]),
        "New sensor": ("as usual", []),
    }
    assert ([zone.id for zone in report.usual.silent], report.usual.weeks) == ([silent], 2)
    assert "Better than a usual Monday: Quieter." in report.findings
    assert report.actions[0].startswith("Check the sensors in Silent")


def test_losing_the_louder_of_two_sensors_is_no_improvement_either(store):
    site, (lost, kept) = add_building(store)
    rows = []
    for zone_id in (lost, kept):
        loud, soft = (Source("", zone_id, f"{name} {zone_id}") for name in ("loud", "soft"))
        rows += shift(loud, T0 - WEEK, noise=85) + shift(soft, T0 - WEEK, noise=50) + shift(soft, noise=50)
    feed(store, site, rows + shift(loud, noise=50))
    score(store)
    report, _ = compose_report(store, site, MONDAY)
    assert {zone.id: zone.verdict for zone in report.usual.zones} == {lost: "not judged", kept: "better"}


@pytest.mark.parametrize(("day", "hours"), [(date(2026, 3, 29), 23), (date(2025, 10, 26), 25)])
def test_a_day_on_which_the_clocks_change_is_compared_by_the_clock(store, day, hours):
    site, (zone_id, _) = add_building(store, timezone="Europe/Berlin")
    period = day_period(day, site.timezone)
    rows = []
    for end in (period.end, day_period(day.replace(day=day.day - 7), site.timezone).end):
        rows += shift(zone_id, end - 34 * HOUR, hours=22, noise=45) + shift(
            zone_id, end - 12 * HOUR, noise=85
        )
    feed(store, site, rows)
    score(store)
    report, _ = compose_report(store, site, period)
    assert len(report.steps) == hours
    assert report.usual.zones[0].delta == pytest.approx(0, abs=0.001)


def test_only_opening_hours_count(store):
    site, (zone_id, _) = add_building(store)
    feed(store, site, shift(zone_id, temperature=32, noise=85))
    roomtone("zones", "set", "A", "--hours", "Mo-Fr 09:30-11:15")
    score(store)
    report, _ = compose_report(store, site, MONDAY)
    assert (report.high_hours, report.guidelines[0].hours_past, report.coverage.share) == (1.75, 1.75, 1)
    assert [step.high for step in report.steps[8:13]] == [0, 0.5, 1, 0.25, 0]


def test_a_spell_while_a_zone_is_closed_does_not_contradict_the_headline(store):
    site, (zone_id, _) = add_building(store)
    feed(store, site, shift(zone_id, temperature=32, noise=85) + shift(zone_id, T0 + 6 * HOUR, noise=40))
    roomtone("zones", "set", "A", "--hours", "Mo-Fr 15:00-17:00")
    score(store)
    report, _ = compose_report(store, site, MONDAY)
    assert "was not high" in report.headline
    assert report.findings[1].startswith("Outside opening hours, the worst spell was in A, from 08:00")


def test_without_predictions_it_claims_nothing(store):
    site, (zone_id, _) = add_building(store, simulated=True)
    report, html = compose_report(store, site, MONDAY)
    assert "nothing is known" in report.headline and report.advice is None and "Simulated data" in html
    feed(store, site, shift(zone_id, noise=85))
    report, _ = compose_report(store, site, Period(T0 + 5 * MINUTE, T0 + 9 * HOUR))
    assert report.headline.startswith("Readings still wait to be scored")
    assert report.period == "Monday 2 March 2026, 00:05 to 09:00"
