from concurrent.futures import ThreadPoolExecutor

import pytest

from api.operations import destinations
from api.operations.alerts import records, rules
from api.operations.alerts.watch import watch_alerts
from api.operations.destination_settings import DestinationChange
from ingest.batch import Source
from tests.support.alerts import LOUD, QUIET, add_rule, measure, watch
from tests.support.services import free_port
from tests.support.store import T0, add_building, score, stress_of
from twin.errors import BadInput
from twin.settings import Settings
from twin.store import alerts
from twin.store.database import Database
from twin.times import MINUTE


@pytest.fixture
def store():
    with Database(Settings().store_url) as database:
        yield database


def watched(database, **rule):
    """With a destination that is never sent to, so that its outbox shows what was announced."""
    site, zones = add_building(database)
    add_rule(database, site, **rule)
    hook = DestinationChange(name="hook", kind="webhook", url=f"http://127.0.0.1:{free_port()}")
    destinations.set_destination(database, site, hook)
    return site, zones


def announced(database, site):
    return [message.event for message in destinations.list_messages(database, site, "hook", None, 99).items][
        ::-1
    ]


def test_an_alert_opens_after_its_duration_is_acknowledged_and_clears(database):
    site, (loud, quiet) = watched(database)
    measure(database, site, quiet, QUIET, 0, 60)
    measure(database, site, loud, LOUD, 0, 20)
    assert watch(database, site, 9) == []
    [alert] = watch(database, site, 12)
    assert (alert.zone.id, alert.state, alert.driver, alert.measure) == (loud, "open", "noise", "absorbers")
    assert alert.estimate.low < alert.estimate.gsr_z < alert.estimate.high
    assert alert.estimate.evidence == "literature" and alert.peak >= alert.estimate.stress >= 75

    for note in ("Seen", "Again"):
        assert records.mark_alert(database, site, alert.id, "acknowledged", note).note == "Seen"
    measure(database, site, loud, QUIET, 20, 60)
    assert [alert.state for alert in watch(database, site, 22)] == ["acknowledged"]
    assert [alert.cleared_because for alert in watch(database, site, 45)] == ["recovered"]
    assert announced(database, site) == ["alert.opened", "alert.acknowledged", "alert.cleared"]


def test_workers_that_watch_at_once_open_it_once(database):
    site, zones = watched(database)
    for zone in zones:
        measure(database, site, zone, LOUD, 0, 20)
    score(database, now := T0 + 15 * MINUTE)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: list(watch_alerts(database, lambda: now)), range(6)))
    assert len(watch(database, site, 15)) == 2 and announced(database, site) == ["alert.opened"] * 2


def test_it_stays_open_between_the_two_thresholds(store):
    site, (zone, _) = watched(store, clear_below=40)
    measure(store, site, zone, LOUD, 0, 20)
    watch(store, site, 15)
    measure(store, site, zone, {"noise": 65, "temperature": 24}, 20, 60)
    assert [alert.state for alert in watch(store, site, 55)] == ["open"]
    assert 40 < stress_of(store, site, zone)[T0 + 50 * MINUTE].stress < 70
    add_rule(store, site, clear_below=70)
    assert [alert.state for alert in watch(store, site, 56)] == ["cleared"]


def test_back_filled_history_opens_none(store):
    site, (zone, _) = watched(store)
    measure(store, site, zone, LOUD, 0, 60)
    assert watch(store, site, 75) == []
    assert stress_of(store, site, zone)[T0 + 59 * MINUTE].stress > 75


def test_a_dip_starts_the_duration_anew(store):
    site, (zone, _) = watched(store, duration="30m")
    for values, start, end in [(LOUD, 0, 20), (QUIET, 20, 30), (LOUD, 30, 70)]:
        measure(store, site, zone, values, start, end)
    assert watch(store, site, 45) == [] and len(watch(store, site, 65)) == 1


def test_losing_an_input_or_all_data_never_clears_it(store):
    site, (zone, _) = watched(store)
    measure(store, site, zone, LOUD, 0, 20)
    watch(store, site, 15)
    measure(store, site, zone, {"temperature": 23}, 20, 60)
    [alert] = watch(store, site, 55)
    assert stress_of(store, site, zone)[T0 + 48 * MINUTE].stress < 65
    assert (alert.state, alert.waiting_for) == ("open", ["noise"])
    [alert] = watch(store, site, 300)
    assert (alert.state, alert.waiting_for) == ("open", ["temperature", "noise"])
    measure(store, site, zone, QUIET, 300, 320)
    assert [alert.state for alert in watch(store, site, 310)] == ["cleared"]


def meter(zone, name):
    return Source("", zone, name)


@pytest.mark.parametrize(("since", "until"), [(0, 20), (0, 11), (17, 25)])
def test_losing_the_louder_of_two_meters_never_clears_it(database, since, until):
    site, (zone, _) = watched(database)
    measure(database, site, zone, {"temperature": 28}, 0, 30)
    measure(database, site, zone, {"temperature": 23}, 30, 90)
    measure(database, site, meter(zone, "far"), {"noise": 95 if since else 40}, 0, 20)
    measure(database, site, meter(zone, "far"), {"noise": 40}, 20, 90)
    measure(database, site, meter(zone, "near"), {"noise": 100}, since, until)
    assert [alert.state for alert in watch(database, site, 14)] == ["open"]
    watch(database, site, 22)
    [alert] = watch(database, site, 60)
    assert stress_of(database, site, zone)[T0 + 54 * MINUTE].stress < 65
    assert (alert.state, alert.waiting_for) == ("open", ["noise"])
    measure(database, site, meter(zone, "near"), {"noise": 40}, 60, 90)
    assert [(alert.state, alert.waiting_for) for alert in watch(database, site, 62)] == [("open", [])]
    assert [alert.cleared_because for alert in watch(database, site, 65)] == ["recovered"]


def test_a_meter_that_died_before_it_opened_or_that_the_model_ignores_does_not_hold_it(store):
    site, (zone, _) = watched(store)
    measure(store, site, meter(zone, "old"), LOUD, -60, -30)
    for name in ("one", "other"):
        measure(store, site, meter(zone, name), {"co2": 600}, 0, 20 if name == "one" else 60)
    measure(store, site, meter(zone, "first"), LOUD, 0, 20)
    assert len(watch(store, site, 15)) == 1
    measure(store, site, meter(zone, "its replacement"), QUIET, 30, 60)
    assert [alert.cleared_because for alert in watch(store, site, 55)] == ["recovered"]


def test_an_input_that_came_after_it_opened_counts_too(store):
    site, (zone, _) = watched(store)
    measure(store, site, zone, LOUD, 0, 20)
    watch(store, site, 12)
    measure(store, site, zone, {"voc": 3000}, 14, 20)
    watch(store, site, 18)
    measure(store, site, zone, QUIET, 20, 90)
    assert [alert.waiting_for for alert in watch(store, site, 80)] == [["voc"]]


def test_it_does_not_wait_for_an_input_that_only_an_earlier_model_read(store):
    site, (zone, _) = watched(store)
    measure(store, site, zone, LOUD, 0, 20)
    watch(store, site, 15)
    with store.write() as transaction:
        [alert] = alerts.list_alerts(transaction, site, "open")
        alerts.update_alerts(transaction, [alert._replace(inputs=f"{alert.inputs} co2 camera")])
    measure(store, site, zone, QUIET, 20, 60)
    assert [alert.cleared_because for alert in watch(store, site, 45)] == ["recovered"]


def test_one_cleared_by_hand_waits_out_the_duration_again(store, monkeypatch):
    site, (zone, _) = watched(store)
    measure(store, site, zone, LOUD, 0, 60)
    [alert] = watch(store, site, 15)
    monkeypatch.setattr("twin.times.now", lambda: T0 + 16 * MINUTE)
    records.mark_alert(store, site, alert.id, "cleared", None)
    assert [alert.cleared_because for alert in watch(store, site, 25)] == ["by hand"]
    assert [alert.state for alert in watch(store, site, 26)] == ["cleared", "open"]


def test_narrowing_or_removing_a_rule_says_why_its_alerts_ended(store):
    site, zones = watched(store)
    for zone in zones:
        measure(store, site, zone, LOUD, 0, 60)
    watch(store, site, 15)
    add_rule(store, site, zones=["b"])
    assert [alert.cleared_because for alert in watch(store, site, 16)] == ["no longer watched", None]
    rules.remove_rule(store, site, "High")
    assert [alert.state for alert in watch(store, site, 17)] == ["cleared"] * 2
    assert announced(store, site).count("alert.cleared") == 2


def test_a_cold_room_is_not_told_to_cool(store, monkeypatch):
    # The built-in model never blames cold, but a trained one may.
    monkeypatch.setattr("api.operations.alerts.watch.choose_driver", lambda *_: "temperature")
    site, (cold, hot) = watched(store, threshold=10)
    measure(store, site, cold, {"temperature": 5}, 0, 30)
    measure(store, site, hot, {"temperature": 35}, 0, 30)
    found = [(alert.driver, alert.measure) for alert in watch(store, site, 25)]
    assert found == [("temperature", None), ("temperature", "cooling")]


@pytest.mark.parametrize(
    "fields",
    [
        {"threshold": 100},
        {"clear_below": 80},
        {"duration": "90s"},
        {"duration": "1d"},
        {"types": ["platform"]},
    ],
)
def test_an_unusable_rule_is_refused(store, fields):
    site, _ = add_building(store)
    with pytest.raises(BadInput):
        add_rule(store, site, **fields)
    assert rules.list_rules(store, site) == []
