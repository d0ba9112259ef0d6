"""Which of an input's several sensors are heard. A prediction does not say, since any one keeps its input measured."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inference.scoring.channels import read_windows
from inference.scoring.timeline import Timeline
from ingest.counters import DIRECTIONS
from twin.spans import Spans, pair_up
from twin.store.database import Transaction
from twin.store.series import Placements, placements_in_zones


class Sensor(NamedTuple):
    input: str
    series_id: int


Heard = dict[Sensor, NDArray[np.int64]]
"""For how many seconds of each minute a sensor held a value."""


def find_inputs(placed: Placements) -> NDArray[np.str_]:
    """The model's input that each series feeds."""
    return np.where(np.isin(placed.channel, [*DIRECTIONS, "people"]), "crowding", placed.channel)


def read_heard(transaction: Transaction, windows: Spans, also: Collection[Sensor] = ()) -> list[Heard]:
    """For each zone's window of whole minutes: the sensors that share an input there, and those of `also`."""
    placed = placements_in_zones(transaction, np.unique(windows.owner))
    each, place = pair_up(windows.owner, placed.zone_id)
    overlaps = np.maximum(windows.start[each], placed.start[place]) < np.minimum(
        windows.end[each], placed.end[place]
    )
    each, placed = each[overlaps], placed.take(place[overlaps])
    pairs = list(
        zip(each.tolist(), map(Sensor, find_inputs(placed).tolist(), placed.series_id.tolist()), strict=True)
    )
    sharing = Counter((window, sensor.input) for window, sensor in pairs)
    wanted = [
        at for at, (window, sensor) in enumerate(pairs) if sharing[window, sensor.input] > 1 or sensor in also
    ]
    heard: list[Heard] = [{} for _ in range(windows.size)]
    if wanted:
        held = _read_held(transaction, placed.take(np.array(wanted)), windows.take(each[wanted]))
        for at, seconds in zip(wanted, held, strict=True):
            window, sensor = pairs[at]
            heard[window][sensor] = heard[window].get(sensor, 0) + seconds
    return heard


def _read_held(transaction: Transaction, placed: Placements, windows: Spans) -> list[NDArray[np.int64]]:
    """Each placement's seconds with a value in each minute of its window, held as for scoring."""
    timeline = Timeline(windows, 0)
    found = read_windows(transaction, timeline, placed, np.arange(windows.size))
    (trace,) = found.held(np.ones(windows.size, dtype=bool))
    return np.split(np.isfinite(trace).reshape(-1, 60).sum(axis=1), np.cumsum(timeline.lengths // 60)[:-1])
