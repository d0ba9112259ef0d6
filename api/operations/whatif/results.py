"""What a scenario gives."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import AwareDatetime, Field

from api.operations.answers import Answer
from api.operations.layers import CellGrid
from api.operations.zones import ZoneName
from inference.models.interface import Evidence
from inference.scenarios.crowds.report import CrowdCase

CLAIM = (
    "These are differences between two predictions. They show what the model associates with the change, "
    "and do not show that it would cause them."
)


def rounded(value: float, digits: int = 4) -> float:
    """Never −0."""
    return round(value, digits) + 0.0


class Pair(Answer):
    baseline: float
    scenario: float
    delta: float


class RestorationChange(Pair):
    """Scores from 0 to 100."""

    delta_low: float
    delta_high: float
    extrapolated: bool
    """The zone is unlike any that the restoration model covers."""


class Steps(Answer):
    """gsr_z for each of the result's `times`, and null in gaps."""

    baseline: list[float | None]
    scenario: list[float | None]
    delta: list[float | None]


class ZoneOutcome(ZoneName):
    role: Literal["changed", "side effect", "unchanged"]
    baseline: float | None = Field(default=None, examples=[0.82])
    """Mean gsr_z. Null where the period has no recording."""
    scenario: float | None = Field(default=None, examples=[0.69])
    delta: float | None = Field(default=None, examples=[-0.13])
    """Null too where the model can respond to nothing that changed: the effect is unknown, and not zero."""
    delta_low: float | None = Field(default=None, examples=[-0.17])
    delta_high: float | None = Field(default=None, examples=[-0.09])
    """The interval of the paired difference. What both sides share cancels."""
    baseline_low: float | None = None
    baseline_high: float | None = None
    stress: Pair | None = None
    high_hours: Pair | None = None
    """Time in the high band."""
    high_person_hours: Pair | None = None
    """Null where people were not counted."""
    drivers: dict[str, float] = Field(default={}, examples=[{"noise": -0.13}])
    """Each input's part of `delta`."""
    conditions: dict[str, Pair] = Field(default={})
    """The mean of each channel that changed, in its own unit."""
    assumed: list[str] = Field(default=[])
    """Inputs that took a typical value for at least part of the time."""
    covered_s: int = 0
    restoration: RestorationChange | None = None
    """For the zones that the scenario touches. It follows geometry alone."""
    steps: Steps | None = None
    """For the zones that the scenario touches."""


class CellOutcomes(CellGrid):
    """Mean gsr_z over the period, for each cell of a storey whose zone has one."""

    storey: str
    baseline: list[float | None]
    scenario: list[float | None]
    delta: list[float | None]


class AssumedFigure(Answer):
    name: str = Field(examples=["air_rate_per_h"])
    type: str = Field(examples=["platform"])
    zones: int
    lowest: float
    highest: float

    @classmethod
    def spanning(cls, name: str, kind: str, values: Sequence[float], digits: int) -> Self:
        lowest, highest = round(min(values), digits), round(max(values), digits)
        return cls(name=name, type=kind, zones=len(values), lowest=lowest, highest=highest)


class WhatIf(Answer):
    name: str | None
    building: str
    simulated: bool
    basis: Literal["recorded", "typical day"]
    start: AwareDatetime = Field(serialization_alias="from", validation_alias="from")
    end: AwareDatetime = Field(serialization_alias="to", validation_alias="to")
    model: str
    evidence: Evidence
    restoration_model: str
    restoration_evidence: Evidence
    revision: int
    geometry: str
    """The digest of that revision, with its edits and analyses."""
    summary: str
    claim: str = CLAIM
    high_hours: Pair | None
    high_person_hours: Pair | None
    """Over the ranked zones that have data. Person-hours are of those that count people."""
    unanswered: list[str]
    """Changes that the model cannot respond to. Their effect is unknown."""
    notes: list[str]
    assumptions: list[AssumedFigure]
    """Those that this result rests on, by type of space."""
    crowds: list[CrowdCase]
    """Trips and Fruin levels at the peak, for each set of crowd changes that holds at some time."""
    times: list[AwareDatetime]
    """The start of each step."""
    zones: list[ZoneOutcome]
    cells: list[CellOutcomes] | None = None
    """Null unless asked for."""
