"""Rules, and what a zone's last minutes mean under one."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from inference.alerts.sensors import Heard, Sensor
from twin.building import Zone
from twin.store.dialects.bulk import Columns
from twin.store.schema import DRIVERS
from twin.times import MINUTE

LATEST = 5 * MINUTE
"""A minute that ended longer ago is history, and neither opens nor clears an alert."""

# Opening needs most of each minute. Clearing needs all of it, but for a fast feed's jitter.
_SECONDS_TO_OPEN = 30
_SECONDS_TO_CLEAR = 54


@dataclass(frozen=True)
class Rule:
    name: str
    threshold: float
    minutes: int
    clear_below: float
    clear_minutes: int
    zones: Sequence[int] = ()
    types: Sequence[str] = ()
    storeys: Sequence[str] = ()

    @cached_property
    def _named(self) -> frozenset[int]:
        return frozenset(self.zones)

    def covers(self, zone: Zone) -> bool:
        """Each list that is given narrows it. An excluded zone is watched only if it is named."""
        named = zone.id in self._named or zone.part_of in self._named
        return (
            (named if self.zones else not zone.excluded)
            and (not self.types or zone.type in self.types)
            and (not self.storeys or zone.storey in self.storeys)
        )


def find_sustained(rule: Rule, rows: Columns, count: int) -> NDArray[np.bool_]:
    """Which of `count` windows, each of the rule's length, were at or above the threshold in every minute."""
    high = (rows["stress"] >= rule.threshold) & (rows["seconds"] >= _SECONDS_TO_OPEN)
    return np.bincount(rows["each"][high], minlength=count) == rule.minutes


def follow_open(
    rule: Rule, rows: Columns, had: NDArray[np.bool_]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_], NDArray[np.bool_]]:
    """From each open alert's window of `clear_minutes`, and the DRIVERS that its zone has had since it opened:
    whether it clears, the drivers that it has had by now, and those of them that its last minute lacks.

    A lost input takes a typical value and so looks like relief, which is why a minute without one does not count.
    """
    each = rows["each"]
    measured = np.column_stack([rows[f"{driver}_seconds"] for driver in DRIVERS])
    had = had.copy()
    np.logical_or.at(had, each, measured > 0)
    lacking = had[each] & (measured < _SECONDS_TO_CLEAR)
    calm = (rows["stress"] < rule.clear_below) & (rows["seconds"] >= _SECONDS_TO_CLEAR) & ~lacking.any(axis=1)
    is_last = np.diff(each, append=-1) != 0
    missing = had.copy()
    missing[each[is_last]] &= measured[is_last] == 0
    return np.bincount(each[calm], minlength=len(had)) == rule.clear_minutes, had, missing


def find_sharing(heard: Heard, inputs: Collection[str]) -> set[Sensor]:
    """The sensors of these inputs that were heard beside another. An input's only sensor may be replaced."""
    live = [sensor for sensor, seconds in heard.items() if sensor.input in inputs and seconds.any()]
    counts = Counter(sensor.input for sensor in live)
    return {sensor for sensor in live if counts[sensor.input] > 1}


def follow_sensors(had: Collection[Sensor], heard: Heard) -> tuple[bool, set[str]]:
    """Whether every minute has all these sensors, and the inputs of those that the last minute lacks.

    Losing the louder of two meters looks like relief too.
    """
    seconds = {sensor: heard.get(sensor, np.zeros(1)) for sensor in had}
    return (
        all(own.min() >= _SECONDS_TO_CLEAR for own in seconds.values()),
        {sensor.input for sensor, own in seconds.items() if not own[-1]},
    )
