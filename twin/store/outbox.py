"""Messages, written with the change that they tell of and sent afterwards."""

import uuid
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import func, insert, select, update

from twin.store import destinations
from twin.store.buildings import Site
from twin.store.database import Transaction
from twin.store.dialects import bulk
from twin.store.schema import outbox

State = Literal["waiting", "sent", "failed"]


class Message(NamedTuple):
    id: int
    key: str
    """The same at every attempt, so that a receiver can tell a repeat."""
    event: str
    payload: str
    state: State
    attempts: int
    created_at: int
    give_up_at: int
    ended_at: int | None
    error: str | None


_MESSAGES = select(*(outbox.c[name] for name in Message._fields))


def new_key() -> str:
    return f"msg_{uuid.uuid4().hex}"


def add_messages(
    transaction: Transaction,
    site: Site,
    topic: str,
    events: Sequence[tuple[str, str]],
    *,
    now: int,
    give_up_at: int,
) -> None:
    """Each event and payload, for every destination that takes the topic."""
    destinations.lock_destinations(transaction, site, shared=True)
    takers = [each.id for each in destinations.list_destinations(transaction, site) if topic in each.sends]
    fresh = {"state": "waiting", "attempts": 0, "created_at": now, "give_up_at": give_up_at}
    rows = [
        {"destination_id": taker, "key": new_key(), "event": event, "payload": payload, **fresh}
        for taker in takers
        for event, payload in events
    ]
    if rows:
        transaction.execute(insert(outbox), rows)


def _in_state(destination_id: int, state: State) -> Any:
    return (outbox.c.destination_id == destination_id) & (outbox.c.state == state)


def read_waiting(transaction: Transaction, destination_id: int, *, limit: int) -> list[Message]:
    """The oldest first."""
    query = _MESSAGES.where(_in_state(destination_id, "waiting")).order_by(outbox.c.id).limit(limit)
    return [Message(*row) for row in transaction.execute(query)]


def list_messages(
    transaction: Transaction, destination_id: int, *, before: int | None, limit: int
) -> list[Message]:
    """The newest first."""
    query = _MESSAGES.where(outbox.c.destination_id == destination_id).order_by(outbox.c.id.desc())
    query = query if before is None else query.where(outbox.c.id < min(before, 2**31 - 1))
    return [Message(*row) for row in transaction.execute(query.limit(limit))]


def count_messages(transaction: Transaction, destination_id: int) -> dict[str, int]:
    query = select(outbox.c.state, func.count()).where(outbox.c.destination_id == destination_id)
    return dict(transaction.execute(query.group_by(outbox.c.state)).all())


def record_attempt(
    transaction: Transaction, messages: Sequence[Message], state: State, now: int, error: str | None = None
) -> None:
    query = update(outbox).where(bulk.among(transaction, outbox.c.id, [message.id for message in messages]))
    query = query.values(state=state, attempts=outbox.c.attempts + 1, error=error)
    transaction.execute(query.values(ended_at=None if state == "waiting" else now))


def give_up_overdue(transaction: Transaction, destination_id: int, now: int, error: str) -> None:
    query = update(outbox).where(_in_state(destination_id, "waiting"), outbox.c.give_up_at <= now)
    transaction.execute(query.values(state="failed", ended_at=now, error=error))


def requeue_failed(transaction: Transaction, destination_id: int, *, give_up_at: int) -> None:
    query = update(outbox).where(_in_state(destination_id, "failed"))
    transaction.execute(query.values(state="waiting", attempts=0, ended_at=None, give_up_at=give_up_at))
