from typing import Annotated

from fastapi import APIRouter, Query

from api.http.access import Cursor, Limit, ManageSite, OneZone, ReadSite, Store
from api.http.limits import LimitedRoute
from api.operations import destinations
from api.operations.alerts import records, rules
from api.operations.answers import Page, page_of
from api.operations.destination_settings import DestinationChange
from twin.store.alerts import Which

router = APIRouter(prefix="/buildings/{building}", tags=["Alerts"], route_class=LimitedRoute)


@router.get("/alerts")
def list_alerts(
    database: Store,
    site: ReadSite,
    state: Annotated[Which, Query(description="`open` includes those that are acknowledged.")] = "open",
    zone: OneZone = None,
    cursor: Cursor = None,
    limit: Limit = 1000,
) -> Page[records.Alert]:
    """The newest first, each with its driver and a suggested action."""
    return records.list_alerts(database, site, state, zone, cursor, limit)


@router.get("/alerts/{alert}")
def show_alert(database: Store, site: ReadSite, alert: int) -> records.Alert:
    """One alert, as it is now."""
    return records.show_alert(database, site, alert)


@router.post("/alerts/{alert}/acknowledge")
def acknowledge_alert(
    database: Store, site: ManageSite, alert: int, remark: records.Remark | None = None
) -> records.Alert:
    """Say that it has been seen. It stays open until the zone recovers."""
    return records.mark_alert(database, site, alert, "acknowledged", remark.note if remark else None)


@router.post("/alerts/{alert}/clear")
def clear_alert(
    database: Store, site: ManageSite, alert: int, remark: records.Remark | None = None
) -> records.Alert:
    """Clear it by hand, as when a sensor has gone for good."""
    return records.mark_alert(database, site, alert, "cleared", remark.note if remark else None)


@router.get("/alert-rules")
def list_alert_rules(
    database: Store, site: ReadSite, cursor: Cursor = None, limit: Limit = 1000
) -> Page[rules.RuleInfo]:
    """The rules that open and clear alerts."""
    return page_of(rules.list_rules(database, site), cursor, limit)


@router.post("/alert-rules")
def set_alert_rule(database: Store, site: ManageSite, rule: rules.RuleChange) -> rules.RuleInfo:
    """Add a rule, or replace the one of that name."""
    return rules.set_rule(database, site, rule)


@router.delete("/alert-rules/{name:path}", status_code=204)
def remove_alert_rule(database: Store, site: ManageSite, name: str) -> None:
    """Remove a rule, and clear its open alerts."""
    rules.remove_rule(database, site, name)


@router.get("/destinations")
def list_destinations(
    database: Store, site: ManageSite, cursor: Cursor = None, limit: Limit = 1000
) -> Page[destinations.DestinationInfo]:
    """Where alerts, reports and current values go, and how each is faring. It shows no secret."""
    return page_of(destinations.list_destinations(database, site), cursor, limit)


@router.post("/destinations")
def set_destination(
    database: Store, site: ManageSite, destination: DestinationChange
) -> destinations.SavedDestination:
    """Add a destination, or replace the one of that name."""
    return destinations.set_destination(database, site, destination)


@router.post("/destinations/{name:path}/test")
def try_destination(database: Store, site: ManageSite, name: str) -> destinations.Trial:
    """Send a test now, and tell how it went."""
    return destinations.try_destination(database, site, name)


@router.post("/destinations/{name:path}/retry")
def retry_destination(database: Store, site: ManageSite, name: str) -> destinations.DestinationInfo:
    """End its back-off, and queue again what was given up."""
    return destinations.retry_destination(database, site, name)


@router.get("/destinations/{name:path}/messages")
def list_messages(
    database: Store, site: ManageSite, name: str, cursor: Cursor = None, limit: Limit = 100
) -> Page[destinations.MessageInfo]:
    """Its outbox, the newest first."""
    return destinations.list_messages(database, site, name, cursor, limit)


@router.delete("/destinations/{name:path}", status_code=204)
def remove_destination(database: Store, site: ManageSite, name: str) -> None:
    """Remove a destination with its messages, sent or not."""
    destinations.remove_destination(database, site, name)
