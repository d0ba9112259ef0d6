"""Scoring all that is stale, in transactions that any number of processes can share."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from inference.models.active import read_model
from inference.models.interface import MOST_MEMORY_S, Model
from inference.scoring.cameras import read_camera_trace
from inference.scoring.channels import read_channels
from inference.scoring.minutes import compute_minute_rows
from inference.scoring.ranges import split_at_budget, split_at_now, trim, widen
from inference.scoring.timeline import Timeline, compute_conditions
from inference.summaries.sums import add_up, concatenate, floor_to_edges, minutes_as_sums
from ingest.hold import LONGEST_HOLD
from twin.building import Building
from twin.spans import Spans, join_spans, merge_spans, subtract_spans
from twin.store import buildings, changes, geometry, models, predictions, stale
from twin.store.buildings import Site
from twin.store.database import Database, Transaction
from twin.store.dialects.bulk import Columns
from twin.store.models import StoredModel
from twin.store.schema import DURATIONS
from twin.store.stale import Marks
from twin.times import HOUR, MINUTE, WEEK, Period, step_edges

# Zone time per transaction: enough to spread its fixed cost, and short enough that live data barely waits.
BUDGET = WEEK
# A second of camera features is 2 kB.
_CAMERA_BUDGET = 12 * HOUR
_MARKS_SEEN = 20_000


def score_stale(database: Database, clock: Callable[[], int], *, budget: int = BUDGET) -> Iterator[int]:
    """Score until nothing is due, giving the number of minutes written by each transaction."""
    while True:
        now = clock()
        with database.read() as transaction:
            due = stale.due_marks(transaction, now, limit=_MARKS_SEEN)
        if not due.spans.size:
            return
        written = None
        for share in _shares(due, now, budget):
            with database.write() as transaction:
                claimed = stale.claim_marks(transaction, share, now)
                if np.isin(claimed.id, share.id).any():
                    written = _score_marks(transaction, claimed, now, budget)
                    break
        if written is None:
            time.sleep(0.05)  # Other scorers have every zone.
        yield written or 0


def _shares(due: Marks, now: int, budget: int) -> Iterator[Marks]:
    """The marks in order, in groups of about one transaction's work."""
    end = np.minimum(due.spans.end + np.where(due.widened, 0, LONGEST_HOLD), now)
    cost = np.minimum(end - due.spans.start + 3 * MINUTE, budget)
    share = (np.cumsum(cost) - cost) // budget
    for index in np.unique(share):
        yield due.take(share == index)


def _score_marks(transaction: Transaction, marks: Marks, now: int, budget: int) -> int:
    # Widening would join these anyway, and it costs a look-up for each.
    changed = merge_spans(marks.spans.take(~marks.widened), within=LONGEST_HOLD)
    widened = widen(transaction, changed, memory_s=MOST_MEMORY_S)
    begun, waiting = split_at_now(join_spans(marks.spans.take(marks.widened), widened), now)
    sites = buildings.sites_of_zones(transaction, np.unique(marks.spans.owner))
    chosen = {site: models.read_history(transaction, site) for site in sites}
    cameras = {read_model(transaction, past.name).camera for history in chosen.values() for past in history}
    if encoders := {camera.encoder for camera in cameras if camera}:
        budget = min(budget, _CAMERA_BUDGET)
    trimmed = partial(trim, transaction, memory_s=MOST_MEMORY_S, encoders=encoders)
    ranges, left = split_at_budget(trimmed(merge_spans(begun)), budget)
    ranges = trimmed(ranges)
    stale.delete_marks(transaction, marks.id)
    stale.mark_zones(
        transaction, join_spans(merge_spans(waiting), left), widened=True, since=int(marks.marked_at.min())
    )

    written = 0
    by_site = {
        site: ranges.take(np.isin(ranges.owner, sites[site]))
        for site in sorted(sites, key=lambda site: site.id)
        if np.isin(ranges.owner, sites[site]).any()
    }
    for site, ours in by_site.items():
        for revision, activation in product(geometry.read_history(transaction, site), chosen[site]):
            start = np.maximum(ours.start, max(revision.period.start, activation.period.start))
            end = np.minimum(ours.end, min(revision.period.end, activation.period.end))
            if (start < end).any():
                building, model = (
                    geometry.read_revision(transaction, revision),
                    read_model(transaction, activation.name),
                )
                part = Spans(ours.owner, start, end).take(start < end)
                rows = predict_minutes(transaction, site, building, part, model, now)
                model_id = models.register_model(
                    transaction, StoredModel(model.name, model.evidence, model.drivers)
                )
                rows["model_id"] = np.full(len(rows["time"]), model_id)
                predictions.replace_minutes(transaction, part, rows)
                _rebuild_hours(transaction, site, part, rows)
                written += len(rows["time"])
    for site, ours in by_site.items():
        changes.log_change(transaction, site, ours)
    return written


def predict_minutes(
    transaction: Transaction, site: Site, building: Building, ranges: Spans, model: Model, now: int
) -> Columns:
    """Minute rows from stored readings. A zone that this geometry lacks gets none."""
    timeline = Timeline(ranges.take(np.isin(ranges.owner, list(building.zones_by_id))), model.memory_s)
    zones = [building.zones_by_id[zone_id] for zone_id in timeline.ranges.owner.tolist()]
    shares = [building.floor_share(zone.id) for zone in zones]
    channels, is_fast = read_channels(transaction, timeline, model.channels, shares)
    conditions = compute_conditions(timeline, channels, zones, neutral_temperature=site.neutral_temperature)
    if camera := read_camera_trace(transaction, timeline, model.camera):
        conditions, is_fast = (
            replace(conditions, camera=camera),
            is_fast | (camera.frame >= 0).reshape(-1, 60).any(axis=1),
        )
    prediction = model.predict(conditions)
    return compute_minute_rows(
        timeline, prediction, people=conditions.traces["people"], is_fast=is_fast, now=now
    )


def _rebuild_hours(transaction: Transaction, site: Site, ranges: Spans, rows: Columns) -> None:
    """From the minute rows just written, and the stored ones that share an hour with them."""
    edges = step_edges(Period(int(ranges.start.min()), int(ranges.end.max())), HOUR, site.timezone)
    hours = merge_spans(
        Spans(ranges.owner, floor_to_edges(ranges.start, edges), edges[np.searchsorted(edges, ranges.end)])
    )
    around = subtract_spans(hours, ranges)
    # What lies between two ranges may be the end of one hour and the start of the next.
    middle = np.maximum(around.start, floor_to_edges(around.end - 1, edges))
    pieces = join_spans(around._replace(end=middle), around._replace(start=middle))
    stored = predictions.add_up_minutes(transaction, pieces.take(pieces.start < pieces.end))
    minutes = concatenate(minutes_as_sums(rows), stored)
    sums = add_up(
        minutes | {"time": floor_to_edges(minutes["time"], edges)}, by=("zone_id", "time", "model_id")
    )
    predictions.replace_hours(
        transaction, hours, sums | {name: sums[name].astype(np.int64) for name in DURATIONS}
    )
