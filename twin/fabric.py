"""What stands between a building's spaces, and what joins them."""

from dataclasses import dataclass
from typing import Literal

from twin.shapes import NOTHING, Footprint, Point

EYE_HEIGHT_M = 1.5


@dataclass(frozen=True)
class Opening:
    kind: Literal["door", "window", "gap", "skylight"]
    """A glass wall is a window from floor to ceiling. A gap is an opening that nothing fills."""
    footprint: Footprint
    """Through the whole thickness of its wall, or the hole in the roof."""
    bottom_m: float
    top_m: float
    """Both are levels in the model's axes, not heights above the floor."""
    glazed: bool


@dataclass(frozen=True)
class Plan:
    """A storey cut at eye height. Doors count as open."""

    solid: Footprint = NOTHING
    """Walls and columns, less the openings that the cut passes through. Blocks sight and walking."""
    glass: Footprint = NOTHING
    """Passes sight and blocks walking."""
    barriers: Footprint = NOTHING
    """Below the cut: railings, parapets and the wall under an unglazed hatch. Blocks only walking."""
    voids: Footprint = NOTHING
    """Holes in this storey's floor, through which light reaches the storey below."""
    openings: tuple[Opening, ...] = ()
    """At any height, with the skylights over this storey's spaces."""
    floor: Footprint = NOTHING
    """The slabs at the level of its spaces, less the voids. Empty where the model has none."""


@dataclass(frozen=True)
class Flight:
    """One way from a floor to the next: a whole stair with its landings, a ramp, an escalator, a lift's hop."""

    kind: Literal["stair", "ramp", "escalator", "lift"]
    footprint: Footprint
    foot: Point
    head: Point
    """Where one steps on or off, at the bottom and at the top."""
    bottom_m: float
    top_m: float
    width_m: float
    length_m: float
    """Along the way."""
    runs: Literal["both", "up", "down"] = "both"


LinkKind = Literal["door", "opening", "open plan", "stair", "ramp", "escalator", "lift"]


@dataclass(frozen=True)
class Link:
    """A way to walk between two zones, or between a zone and the outside."""

    source: int
    target: int | None
    """None for an entrance."""
    kind: LinkKind
    width_m: float
    length_m: float
    """From `start` to `end`: through the wall, across the hall, or along the stair."""
    start: Point
    end: Point
    """Just inside the source and the target."""
    one_way: bool = False
    """Only from source to target."""
    only_in: bool = False
    """An entrance that is no way out, such as an escalator from the street."""
    via: tuple[Point, ...] = ()
    """Where the way turns between `start` and `end`, on floor that is in no zone."""

    @property
    def ends(self) -> frozenset[int | None]:
        return frozenset((self.source, self.target))
