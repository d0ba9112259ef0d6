"""Listing, acknowledging and clearing alerts, and announcing each change."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Literal

from pydantic import AwareDatetime, Field

from api.operations import deliveries
from api.operations.answers import Answer, Change, Page, page_by_id
from api.operations.estimates import Estimate
from api.operations.zones import ZoneName, find_zone
from twin import times
from twin.errors import BadInput, NotFound
from twin.store import alerts
from twin.store.alerts import StoredAlert, Which
from twin.store.buildings import Site
from twin.store.database import Database, Transaction

_LONGEST_NOTE = 500


class Opening(Answer):
    """What was known when an alert opened. Later data does not change it."""

    zone: ZoneName
    started_at: AwareDatetime
    """The start of the minutes that opened it."""
    threshold: float = Field(examples=[75])
    driver: str = Field(examples=["noise"])
    """The input that added most."""
    action: str = Field(examples=["Find the source of the noise, and turn it down."])
    """What to try first. Its gain is not predicted; `advice` does that."""
    measure: str | None = Field(examples=["announcements"])
    """The action's id in the catalogue of measures, if it is from there."""
    estimate: Estimate
    """Over the minutes that opened it."""


class Alert(Opening):
    id: int
    rule: str = Field(examples=["High stress"])
    state: Literal["open", "acknowledged", "cleared"]
    simulated: bool
    opened_at: AwareDatetime
    acknowledged_at: AwareDatetime | None
    note: str | None
    cleared_at: AwareDatetime | None
    cleared_because: Literal["recovered", "by hand", "no longer watched"] | None
    peak: float = Field(examples=[88.2])
    """The highest stress of any minute so far."""
    waiting_for: list[str] = Field(examples=[["noise"]])
    """Inputs that the zone has lost, or lost a sensor of. It does not clear by itself until they are back."""


class Remark(Change):
    note: str | None = Field(default=None, examples=["Fan belt is being replaced."])


def describe(site: Site, alert: StoredAlert) -> Alert:
    fields = json.loads(alert.opening) | alert._asdict()
    for name in ("opened_at", "acknowledged_at", "cleared_at"):
        fields[name] = fields[name] and times.to_datetime(fields[name], site.timezone)
    return Alert(
        **fields,
        state="cleared" if alert.cleared_at else "acknowledged" if alert.acknowledged_at else "open",
        simulated=site.simulated,
        waiting_for=[] if alert.cleared_at else alert.missing.split(),
    )


def announce(
    transaction: Transaction, site: Site, event: str, changed: Sequence[StoredAlert], now: int
) -> None:
    if changed:
        events = [(f"alert.{event}", describe(site, alert).model_dump(mode="json")) for alert in changed]
        deliveries.announce(transaction, site, "alerts", events, now)


def whole_seconds_now() -> int:
    return times.now() // times.SECOND * times.SECOND


def list_alerts(
    database: Database, site: Site, which: Which, zone: str | None, cursor: int | None, limit: int = 1000
) -> Page[Alert]:
    """The newest first."""
    with database.read() as transaction:
        zone_id = find_zone(transaction, site, zone).id if zone else None
        found = alerts.list_alerts(
            transaction, site, which, zone_id=zone_id, before=cursor or None, limit=limit + 1
        )
    return page_by_id(found, limit, partial(describe, site))


def show_alert(database: Database, site: Site, alert_id: int) -> Alert:
    with database.read() as transaction:
        return describe(site, _find(transaction, site, alert_id))


def mark_alert(
    database: Database, site: Site, alert_id: int, event: Literal["acknowledged", "cleared"], note: str | None
) -> Alert:
    """Doing it again, or to a cleared alert, changes nothing."""
    note = " ".join((note or "").split()) or None
    if note and (len(note) > _LONGEST_NOTE or not note.isprintable()):
        raise BadInput(f"The note is not usable; give up to {_LONGEST_NOTE} printable characters.")
    with database.write() as transaction:
        alerts.lock_alerts(transaction, site)
        alert, now = _find(transaction, site, alert_id), whole_seconds_now()
        if alert.cleared_at or (event == "acknowledged" and alert.acknowledged_at):
            return describe(site, alert)
        if event == "acknowledged":
            alert = alert._replace(acknowledged_at=now, note=note)
        else:
            alert = alert._replace(cleared_at=now, cleared_because="by hand", note=note or alert.note)
        alerts.update_alerts(transaction, [alert])
        announce(transaction, site, event, [alert], now)
    return describe(site, alert)


def _find(transaction: Transaction, site: Site, alert_id: int) -> StoredAlert:
    if alert := alerts.find_alert(transaction, site, alert_id):
        return alert
    raise NotFound(f"{site.name} has no alert {alert_id}; see `roomtone alerts --all`.")
