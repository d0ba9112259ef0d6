"""What a scenario takes for granted of each zone: defaults by type of space, and the user's own figures."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from pydantic import Field

from inference.scenarios.entries import Selection, naming
from twin.building import Building, Zone
from twin.errors import BadInput

TYPICAL_CHANNELS = ("temperature", "humidity", "noise", "voc", "pm25", "co2", "illuminance")
LEAST_AIR_RATE_PER_H = 0.01

RhythmName = Literal["working", "commuting", "shopping", "dining"]


@dataclass(frozen=True)
class Assumed:
    air_rate_per_h: float
    reverberation_s: float
    trips_per_h: float
    """That end in the zone in the peak hour. As many start there."""
    peak_people: float
    rhythm: RhythmName
    levels: Mapping[str, Sequence[float]]
    """Each of TYPICAL_CHANNELS when empty and at the peak, with temperature above the neutral one."""


class Assumption(Selection):
    """Takes the place of the defaults for its zones."""

    air_rate_per_h: float | None = Field(default=None, gt=0, le=100)
    """Changes of outdoor air an hour, as things are."""
    reverberation_s: float | None = Field(default=None, ge=0.1, le=20)
    trips_per_h: float | None = Field(default=None, ge=0, le=500_000)
    """That end in each of these zones in the peak hour. As many start there."""
    peak_people: float | None = Field(default=None, ge=0, le=50_000)
    """In each of these zones, on a typical day."""
    rhythm: RhythmName | None = None
    """How its use follows the clock."""


def assume(building: Building, entries: Sequence[Assumption] = ()) -> dict[int, Assumed]:
    """By zone id. A later entry wins."""
    assumed = {zone.id: _by_type(zone) for zone in building.zones}
    for number, entry in enumerate(entries, 1):
        figures = entry.model_dump(exclude=set(Selection.model_fields), exclude_none=True)
        with naming(f"Assumption {number}"):
            if figures.get("air_rate_per_h", 1) < LEAST_AIR_RATE_PER_H:
                raise BadInput(
                    f"No room is that airtight; give an `air_rate_per_h` of {LEAST_AIR_RATE_PER_H} or more."
                )
            assumed |= {zone.id: replace(assumed[zone.id], **figures) for zone in entry.select(building)}
    return assumed


def _by_type(zone: Zone) -> Assumed:
    usual = _defaults()["other"] | _defaults().get(zone.type, {})
    floor_m2 = 0 if zone.not_floor else zone.area_m2 or 0
    return Assumed(
        usual["air_rate_per_h"],
        usual["reverberation_s"],
        usual["trips_per_h_m2"] * floor_m2,
        usual["people_per_m2"] * floor_m2,
        usual["rhythm"],
        {channel: usual[channel] for channel in TYPICAL_CHANNELS},
    )


@cache
def _defaults() -> dict[str, dict[str, Any]]:
    return tomllib.loads((files("inference.scenarios") / "assumptions.toml").read_text(encoding="utf-8"))
