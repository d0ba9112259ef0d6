"""Changing the air rate, and the hours of cleaning."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from inference.models.interface import Trace
from inference.scenarios.air_balance import compute_released, compute_ventilated, settling_time
from inference.scenarios.assumptions import LEAST_AIR_RATE_PER_H
from inference.scenarios.effects import Effect
from inference.scenarios.entries import Hours, Timed
from inference.scenarios.setting import Replayed, Setting
from inference.scenarios.typical import CLEANING_HOURS
from twin.channels import CHANNELS
from twin.times import DAY, MINUTE, SECOND, WEEK, Period
from twin.zoning.hours import compute_open_periods, parse_hours

SUPPLY = {"voc": 50.0, "pm25": 5.0, "co2": 420.0}
"""Assumed of filtered outdoor air, in each channel's unit."""
SETTLING_PER_H = {"pm25": 0.2}

_BACKGROUND_S = 600


class Ventilation(Timed):
    kind: Literal["ventilation"] = "ventilation"
    air_rate_per_h: float | None = Field(default=None, ge=LEAST_AIR_RATE_PER_H, le=100, examples=[6])
    """The new number of changes of outdoor air an hour."""
    scale: float | None = Field(default=None, ge=0.01, le=100)
    """Of the assumed air rate."""
    supply_voc: float | None = Field(default=None, ge=0, le=CHANNELS["voc"].highest)
    supply_pm25: float | None = Field(default=None, ge=0, le=CHANNELS["pm25"].highest)
    supply_co2: float | None = Field(default=None, ge=CHANNELS["co2"].lowest, le=CHANNELS["co2"].highest)
    """What the incoming air holds, both as things are and after the change, in ppb, µg/m³ and ppm."""

    @model_validator(mode="after")
    def _one_rate(self) -> Self:
        if (self.air_rate_per_h is None) == (self.scale is None):
            raise ValueError("give exactly one of air_rate_per_h and scale")
        return self

    def effect(self, setting: Setting) -> Effect:
        was = {zone.id: setting.assumed[zone.id].air_rate_per_h for zone in self.select(setting.building)}
        now = {id_: self.air_rate_per_h or rate * (self.scale or 1) for id_, rate in was.items()}
        given = {name: level for name in SUPPLY if (level := getattr(self, f"supply_{name}")) is not None}

        def apply(replayed: Replayed) -> dict[str, Trace]:
            id_, holds = replayed.zone.id, self.holds(replayed.period, setting.timezone)
            rate = np.where(holds, np.float32(now[id_]), np.float32(was[id_]))
            return {
                name: compute_ventilated(
                    level,
                    # A room that is cleaner than the assumed supply shows that assumption to be wrong.
                    supply=given[name] if name in given else np.minimum(level, SUPPLY[name]),
                    was_per_h=was[id_],
                    now_per_h=rate,
                    settling_per_h=SETTLING_PER_H.get(name, 0),
                )
                for name, level in replayed.traces.items()
                if name in SUPPLY
            }

        levels = ", ".join(
            f"{CHANNELS[name].label} {level:g} {CHANNELS[name].unit}"
            for name, level in (SUPPLY | given).items()
        )
        notes = [f"The supply air is taken to hold {levels}. Heat, moisture and fan noise stay as they are."]
        if self.air_rate_per_h and (lowered := sum(now[id_] < was[id_] for id_ in was)):
            notes.append(f"That is less air than is assumed today in {lowered:,} of its {len(was):,} zones.")
        ids, slowest = frozenset(was), min(*was.values(), *now.values())
        assumes = frozenset({"air_rate_per_h"})
        return Effect(ids, ids, frozenset(SUPPLY), apply, assumes, tuple(notes), settling_time(slowest))


class Cleaning(Timed):
    kind: Literal["cleaning"] = "cleaning"
    was: Hours
    """When cleaning is done today, from before its VOC peak starts to rise."""
    moved_to: Hours

    @model_validator(mode="after")
    def _no_other_hours(self) -> Self:
        if self.hours:
            raise ValueError("cleaning takes its times from `was` and `moved_to`; leave `hours` out")
        return self

    def effect(self, setting: Setting) -> Effect:
        assumed = {zone.id: setting.assumed[zone.id] for zone in self.select(setting.building)}

        def apply(replayed: Replayed) -> dict[str, Trace]:
            own = assumed[replayed.zone.id]
            was = CLEANING_HOURS[own.rhythm] if replayed.is_typical else self.was
            if was == self.moved_to:
                return {"voc": replayed.traces["voc"]}
            old, new = (_spells(hours, replayed.period, setting.timezone) for hours in (was, self.moved_to))
            # So that a week's cleaning releases as much in fewer or more rounds.
            rounds = len(parse_hours(self.was)) / len(parse_hours(self.moved_to))
            moved = move_peaks(
                replayed.traces["voc"],
                was=old,
                moved_to=new,
                air_rate_per_h=own.air_rate_per_h,
                rounds=rounds,
            )
            return {} if moved is replayed.traces["voc"] else {"voc": moved}

        usual = " or ".join(sorted({CLEANING_HOURS[own.rhythm] for own in assumed.values()}))
        note = (
            f"All that VOC rises by during {self.was} is taken to come from cleaning. "
            "Where no VOC was recorded then, nothing moves, and the effect is unknown. "
            f"On a typical day, the peak that moves is the one assumed at {usual}."
        )
        is_daily = len({day for day, _, _ in parse_hours(self.was)}) == 7
        longest = max(closes - opens for _, opens, closes in parse_hours(self.was)) * MINUTE
        slowest = min(own.air_rate_per_h for own in assumed.values())
        lead_in = (DAY if is_daily else WEEK) + longest + settling_time(slowest)
        ids = frozenset(assumed)
        return Effect(ids, ids, frozenset({"voc"}), apply, frozenset({"air_rate_per_h"}), (note,), lead_in)


def move_peaks(
    level: Trace, *, was: list[slice], moved_to: list[slice], air_rate_per_h: float, rounds: float = 1
) -> Trace:
    """A level with what was released in some spells of seconds released evenly in others instead.

    A spell's peak E is the rise above the ten minutes before it, and then decays at the air rate n, in 1/h.
    It released n · ∫E dt, plus what is left. Each new spell releases `rounds` times as much as the last one
    that was recorded, or else the first.
    """
    cleared, released = level.copy(), {}
    for spell in was:
        # A level that never moves is a filled gap, and tells nothing of how much cleaning releases.
        if spell.start < _BACKGROUND_S or not np.ptp(level[spell]) > 0:
            continue
        background = np.median(cleared[spell.start - _BACKGROUND_S : spell.start])
        until = spell.stop + settling_time(air_rate_per_h) // SECOND
        peak = np.nan_to_num(cleared[spell.start : until] - background).clip(0)
        during, tail = np.split(peak, [spell.stop - spell.start])
        np.minimum(tail, during[-1] * np.exp(-air_rate_per_h / 3600 * np.arange(1, len(tail) + 1)), out=tail)
        cleared[spell.start : until] -= peak
        released[spell.start] = air_rate_per_h * peak.sum(dtype=float) / 3600
        if until >= len(level):
            released[spell.start] += float(peak[-1])
    if not released:
        return level
    source_per_h = np.zeros(len(level), dtype=np.float32)
    for spell in moved_to:
        latest = max((start for start in released if start <= spell.start), default=min(released))
        source_per_h[spell] = rounds * released[latest] * 3600 / (spell.stop - spell.start)
    return cleared + compute_released(source_per_h, air_rate_per_h=air_rate_per_h)


def _spells(hours: str, period: Period, timezone: str) -> list[slice]:
    """Those that start in the period, at their whole length."""
    return [
        slice((spell.start - period.start) // SECOND, (spell.end - period.start) // SECOND)
        for spell in compute_open_periods(hours, Period(period.start, period.end + DAY), timezone)
        if spell.start < period.end
    ]
