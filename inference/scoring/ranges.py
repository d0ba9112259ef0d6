"""Which minutes a stale mark calls into question, and how many of them to score at once."""

from collections.abc import Collection

import numpy as np

from ingest.hold import GAPS_REMEMBERED, LONGEST_HOLD
from ingest.stuck import stuck_after
from twin.spans import Spans, join_spans, merge_spans, pair_up
from twin.store.database import Transaction
from twin.store.frozen import without_frozen
from twin.store.readings import read_ranges
from twin.store.series import placements_in_zones
from twin.store.stale import find_traces
from twin.times import DAY, FOREVER, MINUTE, SECOND

_WORTH_TRIMMING = 2 * DAY


def widen(transaction: Transaction, changed: Spans, *, memory_s: int) -> Spans:
    """The whole minutes whose predictions can depend on readings in these ranges.

    That is the ranges, the hold of their last readings, the holds of the next five readings of each series,
    whose expiry they help to set however much later those come, and the model's memory after each.
    Where those five are all alike, the run that they begin may have become stuck, or ceased to be.
    Minutes that retention has frozen are left out.
    """
    placed = placements_in_zones(transaction, np.unique(changed.owner))
    mark, placement = pair_up(changed.owner, placed.zone_id)
    after = Spans(placed.series_id[placement], changed.end[mark] + 1, np.full(len(mark), FOREVER))
    following = read_ranges(transaction, after, limit=GAPS_REMEMBERED)
    window = following.owner
    is_like_first = following.value == following.value[np.searchsorted(window, window)]
    alike = np.bincount(window, is_like_first, minlength=len(mark)) == GAPS_REMEMBERED
    run = np.where(alike, stuck_after(placed)[placement], 0)[window]
    reach = merge_spans(
        join_spans(changed, Spans(changed.owner[mark[window]], following.time, following.time + run))
    )
    end = reach.end + _aftermath(memory_s)
    minutes = Spans(reach.owner, reach.start // MINUTE * MINUTE, -(-end // MINUTE) * MINUTE)
    return without_frozen(transaction, minutes)


def trim(transaction: Transaction, ranges: Spans, *, memory_s: int, encoders: Collection[str]) -> Spans:
    """Long ranges without their ends in which nothing is to be predicted or taken back.

    So months between two spells of data cost a look-up, and not the scoring of every second.
    """
    is_long = ranges.end - ranges.start > _WORTH_TRIMMING
    if not is_long.any():
        return ranges
    long, reach = ranges.take(is_long), _aftermath(memory_s)
    found = find_traces(transaction, long._replace(start=long.start - reach), encoders)
    first, last = long.end.copy(), long.start.copy()
    np.minimum.at(first, found.owner, found.start // MINUTE * MINUTE)
    np.maximum.at(last, found.owner, -(-(found.end + reach) // MINUTE) * MINUTE)
    trimmed = Spans(long.owner, np.maximum(long.start, first), np.minimum(long.end, last))
    return merge_spans(join_spans(ranges.take(~is_long), trimmed.take(trimmed.start < trimmed.end)))


def _aftermath(memory_s: int) -> int:
    """How long a reading can show in predictions."""
    return LONGEST_HOLD + (memory_s + 1) * SECOND


def split_at_now(ranges: Spans, now: int) -> tuple[Spans, Spans]:
    """The minutes that have begun, and what must wait for the clock."""
    this_minute = now // MINUTE * MINUTE
    start = ranges.start // MINUTE * MINUTE
    begun = Spans(ranges.owner, start, np.minimum(ranges.end, this_minute + MINUTE)).take(
        (start <= now) & (ranges.start < ranges.end)
    )
    # Due in the last instant of a minute, which is then scored whole.
    due = np.maximum(start, now + 1) // MINUTE * MINUTE + MINUTE - 1
    return begun, Spans(ranges.owner, due, ranges.end).take(ranges.end > now + 1)


def split_at_budget(ranges: Spans, budget: int) -> tuple[Spans, Spans]:
    """The newest `budget` microseconds' worth, in whole minutes, and the rest."""
    ranges = ranges.take(np.argsort(-ranges.end, kind="stable"))
    length = ranges.end - ranges.start
    cut = ranges.end - np.clip(budget - (np.cumsum(length) - length), 0, length)
    taken = ranges._replace(start=cut).take(cut < ranges.end)
    return merge_spans(taken), ranges._replace(end=cut).take(ranges.start < cut)
