import json
import os
import subprocess
import threading
from contextlib import ExitStack, contextmanager

import psycopg
import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from sqlalchemy import select

from api.feed_job import FeedKeeper
from api.operations.buildings import find_site
from ingest.mqtt import subscriber
from ingest.running import FeedRun
from tests.support.broker import DURABLE, PASSWORD, USER, free_port, running_broker
from tests.support.command import refusal, roomtone, roomtone_json
from tests.support.databases import fresh_database
from tests.support.server import ROOMTONE, wait_for
from tests.support.store import T0, add_building
from tests.support.uplinks import chirpstack, ttn
from twin.errors import Unavailable
from twin.settings import read_settings
from twin.store import feeds
from twin.store.database import Database
from twin.store.schema import readings, series

GENERIC = ("--preset", "generic", "--topic", "air/#", "--time", "t")


@pytest.fixture
def store():
    with Database(read_settings().store_url) as database:
        add_building(database)
        yield database


@pytest.fixture(scope="module")
def secured():
    with running_broker(tls=True) as broker:
        yield broker


@contextmanager
def worker():
    process = subprocess.Popen([ROOMTONE, "worker"], env=os.environ)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def feed_thread(database):
    with database.read() as transaction:
        (feed,) = feeds.list_feeds(transaction)
    run = FeedRun(database, find_site(database, None), feed)
    thread = threading.Thread(target=subscriber.run_feed, args=[run])
    thread.start()
    try:
        wait_for(lambda: run.status[0], 30)
        yield run
    finally:
        run.stopping.set()
        thread.join()


def stored(database):
    query = select(series.c.sensor, series.c.channel, readings.c.value)
    with database.read() as transaction:
        return sorted(map(tuple, transaction.execute(query.where(series.c.id == readings.c.series_id))))


def numbered(number):
    return "air/a", json.dumps({"t": T0 // 1_000_000 + number, "illuminance": number})


def states():
    return {feed["name"]: feed for feed in roomtone_json("feeds")}


def test_each_preset_is_stored_by_a_worker_and_a_wrong_password_shows(store, secured, tmp_path, monkeypatch):
    (tmp_path / "password").write_text(f"{PASSWORD}\r\n", encoding="utf-8-sig")
    tls = [f"mqtts://127.0.0.1:{secured.tls_port}", "--ca-file", secured.cert, "--username", USER]
    for preset in ("ttn", "chirpstack", "zigbee2mqtt", "frigate"):
        roomtone("mqtt", "add", preset, *tls, "--password-file", tmp_path / "password", "--preset", preset)
    mutual = ["--ca-file", secured.cert, "--cert", secured.client_cert, "--key", secured.client_key]
    roomtone("mqtt", "add", "generic", f"mqtts://127.0.0.1:{secured.cert_port}", *mutual, *GENERIC)
    monkeypatch.setenv("ROOMTONE_MQTT_PASSWORD", "mistaken")
    roomtone("mqtt", "add", "wrong", *tls, *GENERIC, "--no-check")
    listed = [{"friendly_name": "desk", "definition": {"exposes": [{"property": "voc", "unit": "µg/m³"}]}}]
    secured.publish(
        ("zigbee2mqtt/bridge/devices", json.dumps(listed)),
        ("zigbee2mqtt/dead", '{"temperature": 19}'),
        ("frigate/available", "online"),
        ("frigate/cam/detect/state", "ON"),
        retain=True,
    )
    with worker():
        wait_for(lambda: sum(feed["healthy"] for feed in states().values()) == 5, 60)
        secured.publish(
            ttn("am319", {"tvoc": 450, "battery": 90}, "08e6c201"),
            chirpstack("24e1", {"LAeq": 61.5, "LAFmax": 80}),
            ("zigbee2mqtt/desk", '{"voc": 90}'),
            ("frigate/cam/person", "9"),
            ("frigate/gate/person", "4"),
            ("air/a", "[" * 5000),
            ("air/a", b"\xff" * 300_000),
            numbered(7),
        )
        wait_for(lambda: len(set(stored(store))) >= 5, 30)
        assert set(stored(store)) == {
            ("am319", "voc", 100),
            ("24e1", "noise", 61.5),
            ("desk", "voc", 20),
            ("frigate/gate", "people", 4),
            ("air/a", "illuminance", 7),
        }
        shown = states()
    assert shown["generic"]["readings"] == {"stored": 1, "malformed": 2}
    assert "check the user name and password" in shown["wrong"]["state"]
    assert "rrect" not in str(shown) and "mistaken" not in str(shown)


def test_what_the_broker_acknowledged_survives_killing_the_worker_and_the_broker(store):
    acknowledged, done = set(), threading.Event()

    def publish(port):
        client, sent = Client(CallbackAPIVersion.VERSION2), []
        client.on_publish = lambda _client, _data, packet_id, *_: acknowledged.add(packet_id)
        client.reconnect_delay_set(1, 1)
        client.connect("127.0.0.1", port)
        client.loop_start()
        while not done.wait(0.02):
            # Packet ids count up from 1 too.
            sent.append(client.publish(*numbered(len(sent) + 1), qos=1))
        client.disconnect()
        client.loop_stop()

    def flows():
        before = len(stored(store))
        wait_for(lambda: len(stored(store)) > before + 20, 60)

    with running_broker(DURABLE) as broker, ExitStack() as stack:
        roomtone("mqtt", "add", "air", broker.address, *GENERIC)
        first = stack.enter_context(worker())
        wait_for(lambda: states()["air"]["healthy"], 60)
        publisher = threading.Thread(target=publish, args=[broker.port])
        publisher.start()
        stack.callback(done.set)
        flows()
        first.kill()
        stack.enter_context(worker())
        # With no worker connected, the broker alone holds these.
        at_the_kill = len(acknowledged)
        wait_for(lambda: len(acknowledged) > at_the_kill + 20, 30)
        broker.kill()
        broker.start()
        flows()
        broker.kill()
        broker.start()
        at_the_kill = len(acknowledged)
        wait_for(lambda: len(acknowledged) > at_the_kill + 20, 30)
        done.set()
        publisher.join()
        wait_for(lambda: acknowledged <= {value for *_, value in stored(store)}, 30)
    assert len(stored(store)) == len(set(stored(store)))


@pytest.mark.parametrize("most_waiting", [5, 1000])
def test_nothing_is_acknowledged_while_the_database_is_away(store, monkeypatch, most_waiting):
    def away():
        raise Unavailable("Away.")

    monkeypatch.setattr(subscriber, "MOST_WAITING", most_waiting)
    with running_broker() as broker:
        roomtone("mqtt", "add", "air", broker.address, *GENERIC)
        with monkeypatch.context() as outage:
            outage.setattr(store, "write", away)
            with feed_thread(store) as run:
                broker.publish(*map(numbered, range(50)))
                wait_for(lambda: "database" in run.status[1], 30)
        # Changing the settings keeps the session.
        roomtone("mqtt", "add", "air", broker.address, *GENERIC, "--sensor", "{2}")
        with feed_thread(store) as run:
            wait_for(lambda: len(stored(store)) == 50, 30)
            with monkeypatch.context() as outage:
                outage.setattr(store, "write", away)
                broker.publish(*map(numbered, range(50, 100)))
                wait_for(lambda: "database" in run.status[1], 30)
            wait_for(lambda: len(stored(store)) == 100, 30)
    assert stored(store) == [("a", "illuminance", number) for number in range(100)]


def test_a_store_that_cuts_its_connections_loses_nothing(tmp_path, monkeypatch):
    cut = (
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
        " WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend'"
    )
    with fresh_database("timescale", tmp_path) as url, Database(url) as database, running_broker() as broker:
        monkeypatch.setenv("ROOMTONE_DATABASE_URL", url)
        add_building(database)
        # This preset speaks MQTT 3.1.1, whose window of 20 moves only if acknowledgements arrive.
        roomtone("mqtt", "add", "lora", broker.address, "--preset", "ttn")
        with feed_thread(database), psycopg.connect(url, autocommit=True) as other:
            for start in range(0, 200, 50):
                broker.publish(*(ttn(f"d{number}", {"co2": 500}) for number in range(start, start + 50)))
                other.execute(cut)
            wait_for(lambda: other.execute("SELECT count(*) FROM readings").fetchone() == (200,), 30)


def test_a_preview_stores_nothing(store):
    with running_broker() as broker:
        payload = '{"t": "2026-03-02T08:00", "co2": 600, "humidity": 400, "rssi": -70}'
        broker.publish(("air/a", payload), ("air/b", "{"), retain=True)
        shown = roomtone_json("mqtt", "add", "air", broker.address, *GENERIC, "--preview", "1")
    assert {row["field"]: row["outcome"].split(":")[0] for row in shown} == {
        "co2": "would be stored",
        "humidity": "refused",
        "rssi": "passed over",
        None: "malformed",
    }
    assert (stored(store), states()) == ([], {})


def test_mistakes_are_named(store, secured):
    tls = f"mqtts://127.0.0.1:{secured.tls_port}"
    for arguments, cure in [
        ([tls], "--ca-file"),
        ([tls, "--ca-file", secured.cert], "user name and password"),
        ([tls, "--ca-file", secured.key], "PEM"),
        ([f"mqtts://127.0.0.1:{secured.cert_port}", "--ca-file", secured.cert], "--cert"),
        ([tls.replace("mqtts", "mqtt")], "mqtts://"),
        ([f"mqtt://127.0.0.1:{free_port()}"], "Cannot reach"),
        (["mqtt://me:secret@127.0.0.1"], "--password-file"),
        (["127.0.0.1:1883"], "write it like"),
        ([secured.address, "--topic", "a/#/b"], "topic filter"),
        ([secured.address, "--field", "t=temperature:ppm"], "not a unit"),
        ([secured.address, "--preset", "ttn"], "--preset generic"),
    ]:
        message = refusal("mqtt", "add", "air", *GENERIC, *arguments)
        assert cure in message and "secret" not in message
    assert states() == {}


def test_a_running_broker_takes_up_a_new_time_zone(store, monkeypatch):
    zones = []

    def run_feed(run):
        zones.append(run.site.timezone)
        run.stopping.wait()

    monkeypatch.setattr(subscriber, "run_feed", run_feed)
    roomtone("mqtt", "add", "air", "mqtt://127.0.0.1", *GENERIC, "--no-check")
    keeper = FeedKeeper(store)
    try:
        for count, zone in enumerate(("Europe/Oslo", "Asia/Tokyo"), 1):
            roomtone("buildings", "set", "--timezone", zone)
            wait_for(lambda count=count: list(keeper.renew()) and len(zones) == count, 10)
    finally:
        keeper.close()
    assert zones == ["Europe/Oslo", "Asia/Tokyo"]
