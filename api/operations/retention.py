"""Choosing how long data is kept, seeing what that would delete, and deleting it."""

from collections.abc import Iterator, Mapping
from typing import get_args

from pydantic import AwareDatetime

from api.operations.answers import Answer
from twin import times
from twin.analysis.upkeep import fingerprints
from twin.errors import BadInput
from twin.store import buildings, geometry, retention
from twin.store.database import Database, Transaction
from twin.store.retention import Kind

PURGE_EVERY_S = 3600
KINDS: tuple[Kind, ...] = get_args(Kind)
_MOST_DAYS = 15_000


class Kept(Answer):
    kind: Kind
    days: int | None
    """None is for ever."""
    deletes_before: AwareDatetime | None
    rows_to_delete: int


def propose(database: Database, asked: Mapping[Kind, str]) -> dict[Kind, int]:
    """The policy in force, with these numbers of days or `forever` in it."""
    with database.read() as transaction:
        days = retention.read_policy(transaction)
    for kind, text in asked.items():
        # Scoring looks two days back, so fewer readings would freeze the present.
        fewest, count = 3 if kind == "readings" else 1, text.strip().lower().removesuffix("d")
        if count == "forever":
            days.pop(kind, None)
        elif count.isdecimal() and fewest <= float(count) <= _MOST_DAYS:
            days[kind] = int(count)
        else:
            raise BadInput(f"--{kind} takes a number of days from {fewest} to {_MOST_DAYS}, or `forever`.")
    if "hours" in days and days["hours"] < days.get("minutes", _MOST_DAYS + 1):
        raise BadInput("Hourly sums must outlast their minutes; give --minutes no more days than --hours.")
    return days


def preview(database: Database, days: Mapping[Kind, int], now: int) -> list[Kept]:
    with database.read() as transaction:
        in_use = _analyses_in_use(transaction) if "analyses" in days else set()
        return [
            Kept(
                kind=kind,
                days=days[kind],
                deletes_before=times.to_datetime(_cutoff(days[kind], now)),
                rows_to_delete=retention.count_old(transaction, kind, _cutoff(days[kind], now), in_use),
            )
            if kind in days
            else Kept(kind=kind, days=None, deletes_before=None, rows_to_delete=0)
            for kind in KINDS
        ]


def adopt(database: Database, days: Mapping[Kind, int]) -> None:
    with database.write() as transaction:
        retention.save_policy(transaction, days)


def purge(database: Database, now: int) -> Iterator[None]:
    """In short transactions. Each reads the policy again, so that turning it off stops a purge under way."""
    with database.read() as transaction:
        chosen = retention.read_policy(transaction)
    for kind in (kind for kind in KINDS if kind in chosen):
        is_more = True
        while is_more:
            with database.write() as transaction:
                days = retention.read_policy(transaction).get(kind)
                is_more = days is not None and _purge_some(transaction, kind, _cutoff(days, now))
            yield


def _purge_some(transaction: Transaction, kind: Kind, before: int) -> bool:
    # Minutes that waited for scoring in their turn may be free by now, and must not outlast their hours.
    if kind == "hours" and retention.purge_oldest(transaction, "minutes", before):
        return True
    if kind in retention.SERIES:
        return retention.purge_oldest(transaction, kind, before)
    in_use: set[str] = set()
    if kind == "analyses":
        # An edit that is taken back takes up an old analysis again.
        buildings.lock_buildings(transaction)
        in_use = _analyses_in_use(transaction)
    retention.purge_records(transaction, kind, before, in_use)
    return False


def _cutoff(days: int, now: int) -> int:
    return max(times.BEGINNING, now // times.HOUR * times.HOUR - days * times.DAY)


def _analyses_in_use(transaction: Transaction) -> set[str]:
    in_use: set[str] = set()
    for site in buildings.list_sites(transaction):
        for revision in geometry.read_history(transaction, site):
            building = geometry.read_revision(transaction, revision)
            in_use.update(*fingerprints(transaction, site, building).values())
            for storey in building.storeys:
                in_use.update(filter(None, (storey.space_analysis, storey.daylight_analysis)))
    return in_use
