"""Setting, listing and testing destinations, and looking into their outboxes."""

from dataclasses import asdict
from datetime import datetime
from functools import partial

from pydantic import AwareDatetime, Field

from api.operations.answers import Answer, Page, checked_name, page_by_id
from api.operations.deliveries import KEEP_TRYING
from api.operations.destination_settings import DestinationChange, check_destination
from api.sending.target import Target, Undelivered
from twin import times
from twin.errors import Conflict, TooLarge
from twin.store import destinations, geometry, outbox
from twin.store.buildings import Site
from twin.store.database import Database, Transaction
from twin.store.destinations import Destination

MOST_DESTINATIONS = 50


class DestinationInfo(Answer):
    name: str = Field(examples=["BMS"])
    kind: str = Field(examples=["webhook"])
    address: str = Field(examples=["https://bms.example.com"])
    """Without its path, which may hold a token."""
    sends: list[str] = Field(examples=[["alerts", "reports"]])
    to: list[str]
    every_s: int | None
    state: str = Field(examples=["ok"])
    """`unused`, `ok` or `failing`."""
    error: str | None
    last_sent: AwareDatetime | None
    next_attempt: AwareDatetime | None
    waiting: int
    sent: int
    failed: int
    """Messages that were given up."""


class SavedDestination(DestinationInfo):
    secret: str | None
    """A webhook's signing secret, only if it was made just now. It is never shown again."""


class MessageInfo(Answer):
    id: str
    """A webhook's `webhook-id`."""
    event: str = Field(examples=["alert.opened"])
    state: outbox.State
    attempts: int
    created_at: AwareDatetime
    ended_at: AwareDatetime | None
    error: str | None


class Trial(Answer):
    delivered: bool
    error: str | None


def _local(site: Site, instant: int | None) -> datetime | None:
    return times.to_datetime(instant // times.SECOND * times.SECOND, site.timezone) if instant else None


def _describe(transaction: Transaction, site: Site, destination: Destination) -> DestinationInfo:
    target, counts = Target(**destination.settings), outbox.count_messages(transaction, destination.id)
    is_pending = counts.get("waiting") or "values" in destination.sends
    return DestinationInfo(
        name=destination.name,
        kind=destination.kind,
        address=target.address,
        sends=list(destination.sends),
        to=list(target.to),
        every_s=target.every_s if "values" in destination.sends else None,
        state="failing" if destination.error else "ok" if destination.sent_at else "unused",
        error=destination.error,
        last_sent=_local(site, destination.sent_at),
        next_attempt=_local(site, destination.retry_at) if destination.failures and is_pending else None,
        **{state: counts.get(state, 0) for state in ("waiting", "sent", "failed")},
    )


def list_destinations(database: Database, site: Site) -> list[DestinationInfo]:
    with database.read() as transaction:
        return [
            _describe(transaction, site, each) for each in destinations.list_destinations(transaction, site)
        ]


def set_destination(database: Database, site: Site, change: DestinationChange) -> SavedDestination:
    """One of the same name is replaced, and hands on its waiting messages and its signing secret."""
    name = checked_name(change.name, "destination's")
    with database.write() as transaction:
        destinations.lock_destinations(transaction, site, shared=False)
        known = {each.name: each for each in destinations.list_destinations(transaction, site)}
        earlier = known.get(name)
        if earlier and earlier.kind != change.kind:
            raise Conflict(f"A {earlier.kind} destination is already called {name!r}; choose another name.")
        if not earlier and len(known) >= MOST_DESTINATIONS:
            raise TooLarge(f"A building has at most {MOST_DESTINATIONS} destinations; remove one first.")
        kept = earlier.settings["secret"] if earlier else None
        sends, target = check_destination(
            change, geometry.read_zone_directory(transaction, site), earlier_secret=kept
        )
        destinations.save_destination(
            transaction, site, name, kind=change.kind, sends=sends, settings=asdict(target)
        )
        saved = _describe(transaction, site, destinations.find_destination(transaction, site, name))
    return SavedDestination(**dict(saved), secret=None if change.secret or kept else target.secret)


def remove_destination(database: Database, site: Site, name: str) -> None:
    """With its messages, sent or not."""
    with database.write() as transaction:
        destinations.lock_destinations(transaction, site, shared=False)
        destinations.remove_destination(transaction, destinations.find_destination(transaction, site, name))


def try_destination(database: Database, site: Site, name: str) -> Trial:
    """Sends a test now. If it arrives, what waits is tried again at once."""
    from api.operations.dispatch import send_test

    with database.read() as transaction:
        destination = destinations.find_destination(transaction, site, name)
    try:
        trial = Trial(delivered=True, error=send_test(database, site, destination))
    except Undelivered as error:
        trial = Trial(delivered=False, error=str(error))
    cured = {"failures": 0, "retry_at": 0, "sent_at": times.now()} if trial.delivered else {}
    with database.write() as transaction:
        destinations.change_destination(transaction, destination, error=trial.error, **cured)
    return trial


def retry_destination(database: Database, site: Site, name: str) -> DestinationInfo:
    """Ends its back-off, and queues again what was given up."""
    with database.write() as transaction:
        destination = destinations.find_destination(transaction, site, name)
        destinations.change_destination(transaction, destination, failures=0, retry_at=0)
        outbox.requeue_failed(transaction, destination.id, give_up_at=times.now() + KEEP_TRYING)
        return _describe(transaction, site, destinations.find_destination(transaction, site, name))


def list_messages(
    database: Database, site: Site, name: str, cursor: int | None, limit: int
) -> Page[MessageInfo]:
    """The newest first."""
    with database.read() as transaction:
        destination = destinations.find_destination(transaction, site, name)
        found = outbox.list_messages(transaction, destination.id, before=cursor or None, limit=limit + 1)
    return page_by_id(found, limit, partial(_describe_message, site))


def _describe_message(site: Site, message: outbox.Message) -> MessageInfo:
    moments = {"created_at": _local(site, message.created_at), "ended_at": _local(site, message.ended_at)}
    return MessageInfo.model_validate(message._asdict() | moments | {"id": message.key})
