"""Turning a destination's messages and values into what its kind sends."""

import json
from collections.abc import Sequence
from itertools import takewhile

from api.operations.alerts.wording import word_alerts
from api.operations.current_values import lifetime_s, read_current_values
from api.operations.deliveries import REPORT_EVENT, write_event
from api.sending import broker, mail, web
from api.sending.broker import Publication
from api.sending.target import Target
from twin import times
from twin.store import outbox, reports
from twin.store.buildings import Site
from twin.store.database import Database
from twin.store.destinations import Destination
from twin.store.outbox import Message

_TEST_TEXT = "This is a test from Roomtone. Nothing needs doing."


def next_batch(destination: Destination, waiting: Sequence[Message]) -> Sequence[Message]:
    """Those that go together. A burst of alerts is one mail, and one visit to a broker."""
    if destination.kind == "webhook":
        return waiting[:1]
    return list(takewhile(lambda message: message.event != REPORT_EVENT, waiting)) or waiting[:1]


def send_batch(
    database: Database, site: Site, destination: Destination, batch: Sequence[Message]
) -> str | None:
    """Gives a warning, if there is one."""
    target, first = Target(**destination.settings), batch[0]
    event, html = json.loads(first.payload), None
    data = event["data"]
    if first.event == REPORT_EVENT:
        with database.read() as transaction:
            html = reports.read_html(transaction, data["report_id"])
    if destination.kind == "mqtt":
        topic = f"{target.topic}/{site.id}/alerts"
        broker.publish(target, [Publication(topic, message.payload) for message in batch])
    elif destination.kind == "webhook":
        whole = html and json.dumps(event | {"data": data | {"html": html.decode()}}, ensure_ascii=False)
        web.send_webhook(target, first.key, whole or first.payload)
    elif html is None:
        subject, text = word_alerts([json.loads(message.payload) for message in batch])
        # A retry that has gathered more alerts is another mail, which must not be dropped as a repeat.
        return mail.send_mail(target, batch[-1].key, subject, text, simulated=data["simulated"])
    else:
        text, attached = f"{data['summary']}\n\nThe report is attached.", (data["filename"], html)
        return mail.send_mail(
            target, first.key, data["subject"], text, simulated=data["simulated"], attachment=attached
        )
    return None


def send_values(database: Database, site: Site, destination: Destination) -> None:
    """They are read afresh for each attempt, so an old value is never sent as current."""
    target = Target(**destination.settings)
    with database.read() as transaction:
        values = read_current_values(transaction, site, target)
    if destination.kind == "push":
        web.push_values(target, values)
        return
    topic, lasts_s = f"{target.topic}/{site.id}/zones/", lifetime_s(target)
    broker.publish(
        target,
        [
            Publication(f"{topic}{row['zone_id']}/stress", json.dumps(row, ensure_ascii=False), lasts_s)
            for row in values
        ],
    )


def send_test(database: Database, site: Site, destination: Destination) -> str | None:
    """Gives a warning, if there is one."""
    target = Target(**destination.settings)
    payload = write_event(site, "test", {"text": _TEST_TEXT}, times.now())
    match destination.kind:
        case "webhook":
            web.send_webhook(target, outbox.new_key(), payload)
        case "mqtt":
            broker.publish(target, [Publication(f"{target.topic}/{site.id}/test", payload)])
        case "push":
            send_values(database, site, destination)
        case _:
            subject = f"{site.name}, test from Roomtone"
            return mail.send_mail(target, outbox.new_key(), subject, _TEST_TEXT, simulated=site.simulated)
    return None
