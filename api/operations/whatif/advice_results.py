"""What a request for advice asks and gives."""

from typing import Any, Literal

from pydantic import AwareDatetime, Field

from api.operations.answers import Answer
from api.operations.whatif.results import CLAIM, AssumedFigure
from inference.advice.costs import Cost
from inference.models.interface import Evidence
from inference.scenarios.assumptions import Assumption
from inference.scenarios.entries import Name, Part
from inference.scenarios.scenario import MOST_ENTRIES, Moment


class AdviceRequest(Part):
    zone: Name | None = Field(default=None, examples=["Platform 1"])
    """Left out, the building."""
    start: Moment | None = Field(default=None, alias="from", examples=["2026-03-02T00:00:00+08:00"])
    end: Moment | None = Field(default=None, alias="to", examples=["2026-03-03T00:00:00+08:00"])
    """Left out, all that is recorded, or else a typical weekday."""
    typical_day: bool = False
    worst: int = Field(default=5, ge=1, le=100)
    """For a building, in how many zones a measure is tried: the worst of those that it suits."""
    geometry: bool = True
    """False leaves out the measures that need the plan analysed again, which take seconds each."""
    costs: dict[Name, Cost] = Field(default={}, examples=[{"absorbers": {"per_m2": 60}}])
    """By a measure's id, in any one currency."""
    assume: list[Assumption] = Field(default=[], max_length=MOST_ENTRIES)


class ZoneEffect(Answer):
    id: int
    label: str
    delta: float
    """In mean gsr_z."""
    delta_low: float
    delta_high: float
    high_hours_removed: float
    high_person_hours_removed: float | None
    restoration: float | None
    """The difference in its score, where the restoration model covers the zone."""


class MeasureName(Answer):
    id: str = Field(examples=["absorbers"])
    name: str = Field(examples=["Sound absorbers"])
    description: str


class ScoredMeasure(MeasureName):
    rank: int
    helps: bool
    """False where it leaves things no better, with its side effects counted."""
    high_person_hours_removed: float | None = Field(examples=[412.5])
    """Over every zone that it touches. Null where none of them counts people."""
    high_hours_removed: float = Field(examples=[1.75])
    delta: float = Field(examples=[-0.06])
    """In mean gsr_z over the floor of its zones, with side effects elsewhere added in by their floor."""
    delta_low: float = Field(examples=[-0.08])
    delta_high: float = Field(examples=[-0.04])
    """The interval of the paired difference."""
    area_m2: float
    """The floor of its zones."""
    cost: float | None
    removed_per_1000: float | None
    """Of the advice's `unit`, for each 1,000 of cost."""
    zones: list[ZoneEffect]
    """Where it was tried."""
    side_effects: list[ZoneEffect]
    """The worst first."""
    notes: list[str]
    assumptions: list[AssumedFigure]
    scenario: dict[str, Any]
    """Gives the same figures as a what-if."""


class OtherMeasure(MeasureName):
    reason: str
    suits: bool = True
    """False where it is for other types of space than those in question."""


class Advice(Answer):
    building: str
    simulated: bool
    zone: str | None
    basis: Literal["recorded", "typical day"]
    start: AwareDatetime = Field(alias="from")
    end: AwareDatetime = Field(alias="to")
    model: str
    evidence: Evidence
    revision: int
    unit: Literal["person-hours", "hours"]
    """Of high stress. Hours where none of the zones counts people."""
    high: float
    """How many of them there are as things are, in the zone or in the building's ranked zones."""
    summary: str
    claim: str = CLAIM
    measures: list[ScoredMeasure]
    """The best first."""
    unscored: list[OtherMeasure]
    """They suit the place, but their effect is unknown."""
    not_tried: list[OtherMeasure]
    notes: list[str]
