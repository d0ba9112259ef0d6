import base64
import json
import time
from contextlib import suppress

import pytest
from aiosmtpd.smtp import AuthResult
from hypothesis import given
from hypothesis import strategies as st
from paho.mqtt.client import CallbackAPIVersion, Client, MQTTv311
from standardwebhooks import Webhook

from api.delivery_job import Courier
from api.operations import deliveries, destinations, edits
from api.operations.destination_settings import DestinationChange
from api.sending import broker as mqtt
from api.sending.target import Target, checked_url
from tests.support.alerts import LOUD, add_rule, measure, watch
from tests.support.broker import PASSWORD, USER, running_broker
from tests.support.receivers import mail_receiver, make_certificate, web_receiver
from tests.support.server import wait_for
from tests.support.store import add_building
from twin import times
from twin.errors import BadInput
from twin.settings import Settings
from twin.store import destinations as stored
from twin.store import reports
from twin.store.database import Database
from twin.times import DAY, HOUR, MINUTE

NAMES = ("<script>", "=SUM(A1)", "会议室")
MAIL = {"kind": "mail", "sender": "roomtone@example.com", "to": ["fm@example.com"]}


@pytest.fixture
def store():
    with Database(Settings().store_url) as database:
        yield database


def add(database, site, url, name="there", kind="webhook", **fields):
    return destinations.set_destination(
        database, site, DestinationChange(name=name, kind=kind, url=url, **fields)
    )


def raise_alerts(database, site, zones):
    origin = times.now() // MINUTE * MINUTE - 20 * MINUTE
    add_rule(database, site)
    for zone in zones:
        measure(database, site, zone, LOUD, 0, 21, origin=origin)
    return watch(database, site, 20, origin=origin)


def announce(database, site, count=1):
    with database.write() as transaction:
        deliveries.announce(
            transaction, site, "alerts", [("test", {"n": n}) for n in range(count)], times.now()
        )


def announce_report(database, site, subject="Monday"):
    with database.write() as transaction:
        report = reports.add_report(
            transaction, site, times.Period(), night=None, summary="", document="{}", html="<h1>会议室</h1>"
        )
        deliveries.announce_report(
            transaction, site, report_id=report.id, subject=subject, summary="All calm.", filename="day.html"
        )


def deliver(database, later=0):
    courier = Courier(database, lambda: times.now() + later)
    list(courier.start_due())
    courier.wait(30)


def state(database, site):
    return destinations.list_destinations(database, site)[0]


def test_webhooks_are_signed_and_retried_in_order_under_the_same_id(database):
    site, zones = add_building(database, names=NAMES, simulated=True)
    with web_receiver() as receiver:
        secret = add(database, site, f"{receiver.url}/hook").secret
        raise_alerts(database, site, zones)
        announce_report(database, site)
        receiver.status = 503
        deliver(database)
        deliver(database)
        failing = state(database, site)
        assert (len(receiver.requests), failing.waiting, failing.state) == (
            1,
            4,
            "failing",
        ) and failing.next_attempt
        receiver.status = 204
        deliver(database, MINUTE)
    first, *taken = receiver.requests
    assert first.headers["webhook-id"] == taken[0].headers["webhook-id"] != taken[1].headers["webhook-id"]
    *opened, report = (Webhook(secret).verify(request.body, request.headers) for request in taken)
    assert tuple(event["data"]["zone"]["name"] for event in opened) == NAMES
    assert opened[0]["type"] == "alert.opened" and opened[0]["data"]["simulated"]
    assert {"model", "evidence", "low", "high"} <= opened[0]["data"]["estimate"].keys()
    assert (report["type"], report["data"]["html"]) == ("report.created", "<h1>会议室</h1>")
    assert (state(database, site).sent, state(database, site).state) == (4, "ok")
    destinations.remove_destination(database, site, "there")
    assert destinations.list_destinations(database, site) == []


def test_a_hanging_destination_holds_up_no_other_and_two_workers_send_once(database):
    site, _ = add_building(database)
    with web_receiver() as hanging, web_receiver() as working:
        hanging.gate.clear()
        add(database, site, hanging.url, "a")
        add(database, site, working.url, "b")
        announce(database, site, 5)
        couriers = [Courier(database), Courier(database)]
        for courier in couriers:
            list(courier.start_due())
        wait_for(lambda: len(working.requests) == 5 and len(hanging.requests) == 1, 10)
        hanging.gate.set()
        for courier in couriers:
            courier.wait(30)
    for receiver in (hanging, working):
        assert [json.loads(request.body)["data"]["n"] for request in receiver.requests] == [0, 1, 2, 3, 4]


def test_a_rolled_back_event_is_not_sent_and_a_dead_workers_messages_are(store):
    site, _ = add_building(store)
    with web_receiver() as receiver:
        add(store, site, receiver.url)
        with store.write() as transaction:
            deliveries.announce(transaction, site, "alerts", [("undone", {})], times.now())
            transaction.rollback()
        announce(store, site)
        with store.write() as transaction:
            assert stored.claim(transaction, 1, "dead", times.now())
        deliver(store)
        assert receiver.requests == []
        deliver(store, MINUTE)
    assert [json.loads(request.body)["type"] for request in receiver.requests] == ["test"]


def test_messages_are_given_up_and_can_be_queued_again(store):
    site, _ = add_building(store)
    with web_receiver() as receiver:
        add(store, site, receiver.url)
        announce(store, site, 2)
        receiver.status = 413
        for hours in range(3):
            deliver(store, hours * HOUR)
        assert (state(store, site).failed, state(store, site).waiting) == (1, 1)
        receiver.status = 500
        deliver(store, 4 * DAY)
        assert state(store, site).failed == 2
        receiver.status = 200
        destinations.retry_destination(store, site, "there")
        deliver(store)
    assert state(store, site).sent == 2


def test_a_redirect_is_not_followed_and_no_secret_is_shown_or_logged(store, caplog):
    site, _ = add_building(store)
    with web_receiver() as receiver:
        receiver.status = 307
        url = receiver.url.replace("//", "//:hidden1@") + "/hidden2?t=hidden3"
        secret = add(store, site, url, header="X-Key: hidden4").secret
        assert add(store, site, url, header="X-Key: hidden4").secret is None
        announce(store, site)
        deliver(store)
    [request] = receiver.requests
    assert Webhook(secret).verify(request.body, request.headers) and request.headers["x-key"] == "hidden4"
    assert request.headers["authorization"] == f"Basic {base64.b64encode(b':hidden1').decode()}"
    shown = state(store, site).model_dump_json() + caplog.text
    assert shown.count("redirects are not followed") == 2 and "hidden" not in shown and secret not in shown


def test_certificates_are_verified(store, tmp_path):
    site, _ = add_building(store)
    context, authority = make_certificate(tmp_path)
    login = {"username": "fm", "password": "pw"}

    def check(*arguments):
        return AuthResult(success=arguments[-1].password == b"pw", handled=False)

    with (
        web_receiver(context) as web,
        mail_receiver(tls_context=context, auth_required=True, authenticator=check) as mail,
        mail_receiver(ssl_context=context) as wrapped,
        running_broker(tls=True) as broker,
    ):
        for name, url, ca, fields in [
            ("web", web.url, authority, {}),
            ("mail", mail.url, authority, MAIL | login),
            ("wrapped", wrapped.url.replace("smtp", "smtps"), authority, MAIL),
            (
                "broker",
                f"mqtts://127.0.0.1:{broker.tls_port}",
                broker.cert.read_text(),
                {"kind": "mqtt", "username": USER, "password": PASSWORD},
            ),
        ]:
            add(store, site, url, name, **fields)
            assert "is not trusted" in destinations.try_destination(store, site, name).error
            add(store, site, url, name, ca=ca, **fields)
            assert destinations.try_destination(store, site, name).error is None
            if "password" in fields:
                add(store, site, url, name, ca=ca, **fields | {"password": "wrong"})
                assert "password" in destinations.try_destination(store, site, name).error
    assert len(web.requests) == len(mail.mails) == len(wrapped.mails) == 1


def test_a_burst_of_alerts_is_one_mail_and_a_report_is_attached(store):
    site, zones = add_building(store, names=NAMES, simulated=True)
    subject = "会议室\r\nBcc: x@example.com =?utf-8?q?=0D=0AX-Evil:_1?="
    with mail_receiver() as receiver:
        add(store, site, receiver.url, **MAIL | {"to": ["fm@example.com", "nobody@example.com"]})
        raise_alerts(store, site, zones)
        announce_report(store, site, subject)
        deliver(store)
        assert "refused nobody@example.com" in state(store, site).error
        add(store, site, receiver.url, **MAIL, username="fm", password="pw")
        assert "offers no TLS" in destinations.try_destination(store, site, "there").error
    alerts, report = receiver.mails
    assert "[Simulated]" in alerts["Subject"] and alerts["Subject"].endswith("3 opened")
    assert all(text in alerts.get_content() for text in (*NAMES, "Driver: noise", "literature", "interval"))
    assert "会议室 Bcc: x@example.com" in report["Subject"] and not report["Bcc"] and not report["X-Evil"]
    [attached] = report.iter_attachments()
    assert (attached.get_filename(), attached.get_content()) == ("day.html", "<h1>会议室</h1>")
    assert receiver.recipients == [["fm@example.com"]] * 2


def test_values_are_pushed_flat_at_intervals_and_never_once_expired(store, monkeypatch):
    site, (loud, silent) = add_building(store)
    raise_alerts(store, site, [loud])
    with web_receiver() as receiver:
        add(
            store,
            site,
            receiver.url,
            kind="push",
            header="Authorization: Bearer t",
            zones={"A": "AQAA", "B": ""},
        )
        deliver(store)
        deliver(store)
        later = times.now() + HOUR
        monkeypatch.setattr("twin.times.now", lambda: later)
        deliver(store)
        add(store, site, receiver.url, kind="push", layout="keys", zones={"A": "hall"})
        deliver(store)
    (live, without), (expired, _), keyed = (json.loads(request.body) for request in receiver.requests)
    assert receiver.requests[0].headers["authorization"] == "Bearer t"
    assert (live["id"], live["alert"], live["driver"], live["simulated"]) == ("AQAA", True, "noise", False)
    assert live["stress_low"] < live["stress"] < live["stress_high"] and live["model"] and live["evidence"]
    assert all(isinstance(value, str | int | float) for value in live.values())
    assert without["id"] == str(silent) and not without["live"] and "stress" not in without
    assert expired["alert"] and not expired["live"] and "stress" not in expired
    assert keyed["hall.live"] is False


def test_a_named_zone_that_is_split_is_pushed_as_not_live(store):
    site, (zone, _) = add_building(store)
    raise_alerts(store, site, [zone])
    with web_receiver() as receiver:
        add(store, site, receiver.url, kind="push", layout="keys", zones={"A": "hall"})
        edits.split(store, site, "A", edits.ZoneSplit(parts=2))
        deliver(store)
    pushed = json.loads(receiver.requests[0].body)
    assert pushed["hall.live"] is False and "hall.stress" not in pushed


def test_mail_names_a_zone_as_everything_else_does(store):
    site, (zone, _) = add_building(store, names=("1", "2"))
    edits.change_zones(store, site, ["1"], edits.ZoneChange(long_name="Platform 1"))
    with mail_receiver() as receiver:
        add(store, site, receiver.url, **MAIL)
        raise_alerts(store, site, [zone])
        deliver(store)
    assert receiver.mails[0]["Subject"].endswith("alert opened in Platform 1")


def listen(broker, topic, action=lambda: None):
    """What a subscriber gets, retained or while `action` runs."""
    client, heard, subscribed = Client(CallbackAPIVersion.VERSION2), [], []
    client.on_message = lambda _client, _data, message: heard.append(
        (message.topic, json.loads(message.payload))
    )
    client.on_subscribe = lambda *_: subscribed.append(True)
    client.connect("127.0.0.1", broker.port)
    client.subscribe([(topic, 0), ("end", 0)])
    while not subscribed:
        client.loop(0.1)
    action()
    broker.publish(("end", "0"))
    while ("end", 0) not in heard:
        assert client.loop(0.1) == 0
    client.disconnect()
    return heard[:-1]


def test_mqtt_gets_alerts_and_retains_values_only_while_they_are_current(store, monkeypatch):
    site, zones = add_building(store, names=[f"Room {number}" for number in range(45)])
    with running_broker() as broker:
        add(store, site, broker.address, kind="mqtt", topic="site")
        raise_alerts(store, site, zones[:1])
        [(topic, event)] = listen(broker, "site/+/alerts", lambda: deliver(store))
        assert (topic, event["type"]) == (f"site/{site.id}/alerts", "alert.opened")
        retained, ours = dict(listen(broker, "site/#")), f"site/{site.id}/zones/{zones[0]}/stress"
        assert len(retained) == 45 and retained[ours]["stress"] > 75

        later = times.now() + HOUR
        monkeypatch.setattr("twin.times.now", lambda: later)
        deliver(store)
        assert [value["stress"] for _, value in listen(broker, ours)] == [None]

        mqtt.publish(Target(broker.address), [mqtt.Publication("brief", "1", lasts_s=2)])
        assert listen(broker, "brief") == [("brief", 1)]
        # MQTT 3.1.1 cannot expire a message, so there it is not retained.
        old = (Target(broker.address), [mqtt.Publication("old", "1", lasts_s=60)], MQTTv311)
        assert listen(broker, "old", lambda: mqtt._publish(*old)) == [("old", 1)]
        assert listen(broker, "old") == []
        time.sleep(3.1)
        assert listen(broker, "brief") == []


@pytest.mark.parametrize(
    "fields",
    [
        {"url": "ftp://127.0.0.1/hidden"},
        {"url": "http://127.0.0.1/hidden\r\nX: 1"},
        {"header": "X-Key: hidden\r\nX-Other: 1"},
        {"header": "Host: hidden"},
        {"secret": "hidden"},
        {"ca": "hidden"},
        {"password": "hidden"},
        {"sends": ["values"]},
        {"kind": "push", "every": "1s"},
        {"kind": "mqtt", "url": "mqtt://user:hidden@127.0.0.1"},
        {"kind": "mqtt", "url": "mqtt://127.0.0.1", "topic": "a/#"},
        MAIL | {"url": "smtp://127.0.0.1", "to": ["a@example.com\r\nBcc: b@example.com"]},
    ],
)
def test_unusable_settings_are_refused_without_quoting_secrets(store, fields):
    site, _ = add_building(store)
    with pytest.raises(BadInput) as refusal:
        add(store, site, **{"url": "http://127.0.0.1"} | fields)
    assert "hidden" not in str(refusal.value) and destinations.list_destinations(store, site) == []


@given(st.sampled_from(["http://", "https://", "HTTP://", ""]), st.text("a1.:@/[]?#% \né", max_size=12))
def test_any_text_is_a_usable_url_or_refused(scheme, rest):
    with suppress(BadInput):
        target = Target(checked_url(scheme + rest, "http"))
        assert target.host and 0 < target.port < 65536 and "@" not in target.address
