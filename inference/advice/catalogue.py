"""The measures, and the zones that each one suits."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import islice
from typing import Any, Literal, get_args

import numpy as np

from inference.scenarios.geometry import GeometryChange
from inference.scenarios.setting import Setting, in_weeks
from twin.building import Building, Zone
from twin.errors import BadInput
from twin.times import Period

_WARM_C = 1
_MOST_CHECKED = 100
_GEOMETRY_KINDS = {kind.model_fields["kind"].default for kind in get_args(GeometryChange)}


@dataclass(frozen=True, eq=False)
class Measure:
    id: str
    name: str
    section: str
    description: str
    types: Sequence[str]
    change: Sequence[Mapping[str, Any]] = ()
    needs: Literal["heat", "another way"] | None = None
    alone: bool = False
    holds_back: bool = False
    unscored: str | None = None

    @property
    def is_geometry(self) -> bool:
        return any(change.get("kind") in _GEOMETRY_KINDS for change in self.change)

    def suits(self, zone: Zone) -> bool:
        return zone.type in self.types

    def changes_for(self, zones: Sequence[Zone]) -> list[dict[str, Any]]:
        return [{**change, "zones": [str(zone.id) for zone in zones]} for change in self.change]


@cache
def read_catalogue() -> dict[str, Measure]:
    text = (files("inference.advice") / "measures.toml").read_text(encoding="utf-8")
    return {id_: Measure(id_, **fields) for id_, fields in tomllib.loads(text).items()}


def choose_zones(
    measure: Measure, zones: Sequence[Zone], setting: Setting, period: Period, *, is_typical: bool, most: int
) -> list[Zone]:
    """The first of these zones that it suits. BadInput says why there is none."""
    suited = list(filter(measure.suits, zones))
    if not suited:
        raise BadInput(f"It suits only these types of space: {', '.join(measure.types)}.")

    def meets_need(zone: Zone) -> bool:
        if measure.needs == "heat":
            return _is_warm(zone, setting, period, is_typical)
        return measure.needs is None or _can_be_bypassed(zone, setting.building)

    chosen = list(islice(filter(meets_need, suited[:_MOST_CHECKED]), 1 if measure.alone else most))
    if not chosen:
        raise BadInput(
            f"It needs a space that is known to average {_WARM_C} °C or more above neutral."
            if measure.needs == "heat"
            else "It needs a space that people pass through, and another way round it."
        )
    return chosen


def _is_warm(zone: Zone, setting: Setting, period: Period, is_typical: bool) -> bool:
    total = seconds = 0.0
    for week in in_weeks(period):
        (given,) = setting.read([zone], week, typical=is_typical)
        above = given.traces.get("temperature", np.empty(0)) - setting.neutral_temperature
        total += float(np.nansum(above))
        seconds += np.isfinite(above).sum()
    return bool(seconds and total >= _WARM_C * seconds)


def _can_be_bypassed(zone: Zone, building: Building) -> bool:
    """Whether all that it joins, the outside included, stays joined without it."""
    entered = {link.source for link in building.links if link.target is None}
    joined = set(building.neighbours[zone.id])
    if len(joined) + (zone.id in entered) < 2:
        return False
    reached = [min(joined)]
    seen = {zone.id, *reached}
    for here in reached:
        onward = set(building.neighbours[here]) - seen
        seen |= onward
        reached += onward
    return joined <= seen and (zone.id not in entered or not entered.isdisjoint(reached))
