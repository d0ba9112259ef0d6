"""Putting events in the outbox, in the transaction that makes them true."""

import json
from collections.abc import Sequence
from typing import Any

from twin import times
from twin.store import outbox
from twin.store.buildings import Site
from twin.store.database import Transaction

KEEP_TRYING = 3 * times.DAY
REPORT_EVENT = "report.created"


def write_event(site: Site, event: str, data: dict[str, Any], now: int) -> str:
    """In the shape that Standard Webhooks recommends."""
    building = {"building": site.name, "building_id": site.id, "simulated": site.simulated}
    timestamp = times.to_datetime(now, site.timezone).isoformat(timespec="seconds")
    return json.dumps({"type": event, "timestamp": timestamp, "data": building | data}, ensure_ascii=False)


def announce(
    transaction: Transaction, site: Site, topic: str, events: Sequence[tuple[str, dict[str, Any]]], now: int
) -> None:
    written = [(event, write_event(site, event, data, now)) for event, data in events]
    outbox.add_messages(transaction, site, topic, written, now=now, give_up_at=now + KEEP_TRYING)


def announce_report(
    transaction: Transaction, site: Site, *, report_id: int, subject: str, summary: str, filename: str
) -> None:
    data = {"report_id": report_id, "subject": subject, "summary": summary, "filename": filename}
    announce(transaction, site, "reports", [(REPORT_EVENT, data)], times.now())
