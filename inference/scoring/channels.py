"""Stored readings as one value a second for each channel of each zone on a timeline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from inference.models.interface import Trace
from inference.scoring.timeline import Timeline
from ingest.counters import DIRECTIONS, TOTALS, compute_rates
from ingest.hold import GAPS_REMEMBERED, LONGEST_HOLD, compute_held_seconds, spread
from ingest.stuck import find_stuck
from twin.channels import from_additive, to_additive
from twin.spans import Spans, pair_up
from twin.store.database import Transaction
from twin.store.readings import Readings, read_ranges
from twin.store.series import Placements, placements_in_zones
from twin.times import MINUTE, SECOND


@dataclass(frozen=True)
class Windows:
    """A window is one series in one range of the timeline. Each reading's owner is its window."""

    timeline: Timeline
    placed: Placements
    range_of: NDArray[np.int64]
    spans: Spans
    found: Readings

    def held(self, chosen: NDArray[np.bool_], hold: int | None = None) -> Iterator[Trace]:
        """The chosen windows' values by second. A zone's first goes on one trace, its second on the next."""
        ours = np.flatnonzero(chosen)
        layer = np.full(len(chosen), -1)
        layer[ours] = np.arange(len(ours)) - np.searchsorted(self.range_of[ours], self.range_of[ours])
        found = self.found.take(chosen[self.found.owner])
        window = found.owner
        first, stop = compute_held_seconds(
            window, found.time, self.placed.hold[window] if hold is None else hold
        )
        first, stop = (
            np.maximum(first, self.spans.start[window] // SECOND),
            np.minimum(stop, self.spans.end[window] // SECOND),
        )
        # What a sensor read before it was moved here says nothing about this zone.
        holds = (first < stop) & (found.time >= self.placed.start[window])
        shift = self.timeline.shifts[self.range_of[window]]
        for index in range(layer.max(initial=-1) + 1):
            on = holds & (layer[window] == index)
            yield spread((first + shift)[on], (stop + shift)[on], found.value[on], self.timeline.seconds)


def read_channels(
    transaction: Transaction, timeline: Timeline, channels: frozenset[str], floor_shares: Sequence[float]
) -> tuple[dict[str, Trace], NDArray[np.bool_]]:
    """Each channel's held value by second, and which minutes had readings more often than once a minute.

    Where a part of a split zone has no reading of its own it takes the whole's, and people by its share of
    the floor.
    """
    windows = _read_channel_windows(
        transaction, timeline, [*channels, *(DIRECTIONS if "footfall" in channels else ())]
    )
    placed = windows.placed
    feeds = np.where(np.isin(placed.channel, list(DIRECTIONS)), "footfall", placed.channel)
    traces: dict[str, Trace] = {}
    for inherited, channel in sorted(set(zip(placed.inherited.tolist(), feeds.tolist(), strict=True))):
        chosen = (feeds == channel) & (placed.inherited == inherited)
        trace = (
            _footfall(windows, chosen)
            if channel == "footfall"
            else _mean(channel, list(windows.held(chosen)))
        )
        if inherited and channel == "people":
            trace = trace * timeline.constant(floor_shares)
        traces[channel] = (
            np.where(np.isnan(traces[channel]), trace, traces[channel]) if channel in traces else trace
        )

    window, time = windows.found.owner[1:], windows.found.time[1:]
    quick = (
        (window == windows.found.owner[:-1])
        & (np.diff(windows.found.time) < MINUTE)
        & (time >= windows.spans.start[window])
    )
    is_fast = np.zeros(timeline.seconds // 60, dtype=bool)
    is_fast[(time // SECOND + timeline.shifts[windows.range_of[window]])[quick] // 60] = True
    return traces, is_fast


def _read_channel_windows(transaction: Transaction, timeline: Timeline, channels: Sequence[str]) -> Windows:
    placed = placements_in_zones(transaction, np.unique(timeline.ranges.owner))
    placed = placed.take(np.isin(placed.channel, channels))
    range_of, placement = pair_up(timeline.ranges.owner, placed.zone_id)
    return read_windows(transaction, timeline, placed.take(placement), range_of)


def read_windows(
    transaction: Transaction, timeline: Timeline, placed: Placements, range_of: NDArray[np.int64]
) -> Windows:
    """Of each placement, in its range of the timeline. Those that lie outside it are left out."""
    ranges = timeline.with_lead_in
    spans = Spans(
        placed.series_id,
        np.maximum(ranges.start[range_of], placed.start),
        np.minimum(ranges.end[range_of], placed.end),
    )
    overlaps = spans.start < spans.end
    placed, range_of, spans = placed.take(overlaps), range_of[overlaps], spans.take(overlaps)

    found = read_ranges(transaction, spans, before=GAPS_REMEMBERED + 1)
    value = np.where(find_stuck(transaction, placed, found), np.nan, found.value)
    is_count = np.isin(placed.channel, list(DIRECTIONS))[found.owner]
    counts = found.take(is_count)
    is_total = np.isin(placed.channel, TOTALS)[counts.owner]
    value[is_count] = compute_rates(
        counts.owner, counts.time, counts.value, is_total=is_total, interval=placed.interval[counts.owner]
    )
    return Windows(timeline, placed, range_of, spans, found._replace(value=value))


def _mean(channel: str, layers: list[Trace]) -> Trace:
    """Of the sensors that hold a value in each second."""
    if len(layers) == 1:
        return layers[0]
    total, count = np.zeros(len(layers[0])), np.zeros(len(layers[0]))
    for layer in layers:
        total += np.nan_to_num(to_additive(channel, layer.astype(np.float64)))
        count += ~np.isnan(layer)
    with np.errstate(invalid="ignore"):
        return from_additive(channel, total / count).astype(np.float32)


def _footfall(windows: Windows, chosen: NDArray[np.bool_]) -> Trace:
    """Gates side by side add up to a line. Whoever passes through a zone crosses two of its lines.

    So its footfall is half the sum of its lines, and no less than the busiest, as not all may be counted.
    """
    placed = windows.placed
    ours = np.flatnonzero(chosen)
    lines, line_of = np.unique(
        np.column_stack([windows.range_of, placed.across])[ours], axis=0, return_inverse=True
    )
    rank = np.full(len(chosen), -1)
    rank[ours] = (np.arange(len(lines)) - np.searchsorted(lines[:, 0], lines[:, 0]))[line_of]
    direction = np.array([DIRECTIONS.get(channel, "both") for channel in placed.channel.tolist()])
    busiest = total = np.full(windows.timeline.seconds, np.nan, dtype=np.float32)
    for index in range(rank.max() + 1):
        line = np.full(windows.timeline.seconds, np.nan, dtype=np.float32)
        for way in np.unique(direction[rank == index]):
            gates = (rank == index) & (direction == way)
            # A gate that has just gone silent counts as the mean of the others, and not as nobody.
            heard = replace(windows, found=windows.found._replace(value=np.ones(windows.found.size)))
            expected = sum(np.nan_to_num(layer) for layer in heard.held(gates, hold=LONGEST_HOLD))
            line = _add(line, _mean("footfall", list(windows.held(gates))) * expected)
        busiest, total = np.fmax(busiest, line), _add(total, line)
    return np.fmax(busiest, total / 2).astype(np.float32)


def _add(one: Trace, other: Trace) -> Trace:
    """Unknown only where both are."""
    return np.where(np.isnan(one), other, one + np.nan_to_num(other))
