"""Adding absorption, or a source of sound."""

import math
from collections.abc import Collection, Sequence
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from inference.models.interface import Trace
from inference.scenarios.effects import Effect
from inference.scenarios.entries import Timed
from inference.scenarios.setting import Replayed, Setting
from inference.scenarios.sound_field import compute_absorption, compute_level_change, compute_spread
from twin.building import Building, Zone
from twin.channels import from_additive, to_additive
from twin.errors import BadInput
from twin.fabric import Link
from twin.wording import listed

MOST_REDUCTION_DB = 10
"""Beyond it, sound that comes straight from its source is the louder, and absorption does nothing to that."""
SHUT_DOOR = 0.01
"""The share of sound that passes it: a loss of 20 dB."""
FAINTEST_DBA = 15

_DOOR_HEIGHT_M = 2.1
_USUAL_HEIGHT_M = 3.0
_NOISE, _REVERBERATION = frozenset({"noise"}), frozenset({"reverberation_s"})


class Absorption(Timed):
    kind: Literal["absorption"] = "absorption"
    area_m2: float | None = Field(default=None, gt=0, le=100_000)
    """Of absorber, in each zone."""
    ceiling_share: float | None = Field(default=None, gt=0, le=1, examples=[0.6])
    coefficient: float = Field(default=0.8, gt=0, le=1.2)
    """The absorber's, less that of any surface that it covers."""

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if (self.area_m2 is None) == (self.ceiling_share is None):
            raise ValueError("give exactly one of area_m2 and ceiling_share")
        return self

    def effect(self, setting: Setting) -> Effect:
        zones, notes = _with_shape(self.select(setting.building))
        shares = self.shares(setting.building)
        change_db, was_s, now_s = {}, [], []
        for zone in zones:
            area_m2 = (self.area_m2 or 0) * shares[zone.id] or (self.ceiling_share or 0) * (zone.area_m2 or 0)
            if area_m2 > (most := _ceiling_and_walls_m2(zone)):
                raise BadInput(
                    f"{zone.name!r} has only {most:,.0f} m² of ceiling and walls; give a smaller `area_m2`."
                )
            own, added = _absorption_m2(zone, setting), area_m2 * self.coefficient
            change_db[zone.id] = compute_level_change(absorption_m2=own, added_m2=added)
            was_s.append(setting.assumed[zone.id].reverberation_s)
            now_s.append(was_s[-1] * own / (own + added))
        drops = {id_: min(-change, MOST_REDUCTION_DB) for id_, change in change_db.items()}

        def apply(replayed: Replayed) -> dict[str, Trace]:
            before = replayed.traces["noise"]
            after = before - np.float32(drops[replayed.zone.id])
            return {"noise": np.where(self.holds(replayed.period, setting.timezone), after, before)}

        notes.append(
            f"Reverberation goes from {_range(was_s)} s to {_range(now_s)} s, and noise falls by "
            f"{_range(drops.values())} dB. Close to a source it would fall less."
        )
        ids = frozenset(drops)
        return Effect(ids, ids, _NOISE, apply, _REVERBERATION, tuple(notes))


class Source(Timed):
    kind: Literal["source"] = "source"
    level_dba: float | None = Field(default=None, ge=20, le=130, examples=[75])
    """What it alone would measure across each of its zones."""
    power_dba: float | None = Field(default=None, ge=20, le=150)
    """Its sound power level, as on a data sheet, with one in each of its zones."""
    doors_open: bool = False

    @model_validator(mode="after")
    def _one_strength(self) -> Self:
        if (self.level_dba is None) == (self.power_dba is None):
            raise ValueError("give exactly one of level_dba and power_dba")
        return self

    def effect(self, setting: Setting) -> Effect:
        building = setting.building
        zones, notes = _with_shape(self.select(building))
        rooms = [zone for zone in building.zones if zone.area_m2]
        index = {room.id: at for at, room in enumerate(rooms)}
        shares = self.shares(building)
        energy = compute_spread(
            [_absorption_m2(room, setting) for room in rooms],
            [
                (index[link.source], index[link.target], self._open_area_m2(link, building))
                for link in building.links
                if link.source in index and link.target in index
            ],
            power_db={index[zone.id]: self.power_dba + 10 * math.log10(shares[zone.id]) for zone in zones}
            if self.power_dba
            else None,
            level_db={index[zone.id]: self.level_dba for zone in zones} if self.level_dba else None,
        )
        aimed_at = frozenset(zone.id for zone in zones)
        heard = aimed_at | {
            id_ for id_, at in index.items() if energy[at] >= to_additive("noise", FAINTEST_DBA)
        }

        def apply(replayed: Replayed) -> dict[str, Trace]:
            before, added = replayed.traces["noise"], np.float32(energy[index[replayed.zone.id]])
            after = from_additive("noise", to_additive("noise", before) + added)
            after = np.maximum(after, before)
            return {"noise": np.where(self.holds(replayed.period, setting.timezone), after, before)}

        notes.append(
            f"Sound spreads through openings, stairs and {'open' if self.doors_open else 'shut'} doors, "
            "and not through walls or floors."
        )
        return Effect(heard, aimed_at, _NOISE, apply, _REVERBERATION, tuple(notes))

    def _open_area_m2(self, link: Link, building: Building) -> float:
        if link.kind == "lift":
            return 0
        if link.kind == "open plan" and link.target:
            return link.width_m * min(
                _height_m(building.zones_by_id[id_]) for id_ in (link.source, link.target)
            )
        is_shut = link.kind == "door" and not self.doors_open
        return link.width_m * _DOOR_HEIGHT_M * (SHUT_DOOR if is_shut else 1)


def _with_shape(zones: Sequence[Zone]) -> tuple[list[Zone], list[str]]:
    """Those that have a floor area, and notes on the rest."""
    shapeless = [zone.name for zone in zones if not zone.area_m2]
    if len(shapeless) == len(zones):
        raise BadInput(f"The model gives {listed(shapeless)} no shape; change the channel `noise` instead.")
    notes = [f"It leaves out {listed(shapeless)}, which the model gives no shape."] if shapeless else []
    if flat := [zone.name for zone in zones if zone.area_m2 and not zone.height_m]:
        notes.append(f"A height of {_USUAL_HEIGHT_M:g} m is assumed for {listed(flat)}.")
    return [zone for zone in zones if zone.area_m2], notes


def _height_m(zone: Zone) -> float:
    return zone.height_m or _USUAL_HEIGHT_M


def _ceiling_and_walls_m2(zone: Zone) -> float:
    return zone.footprint.area + zone.footprint.length * _height_m(zone) if zone.footprint else 0


def _absorption_m2(zone: Zone, setting: Setting) -> float:
    return compute_absorption(
        volume_m3=(zone.area_m2 or 0) * _height_m(zone),
        reverberation_s=setting.assumed[zone.id].reverberation_s,
    )


def _range(values: Collection[float]) -> str:
    return "–".join(dict.fromkeys(f"{value:.1f}" for value in (min(values), max(values))))
