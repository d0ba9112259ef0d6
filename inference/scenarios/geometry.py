"""Changes of geometry as users write them, and a building with them made."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from inference.scenarios.entries import Name, Selection, naming
from twin.analysis.whole import Analysed
from twin.daylight.weather import Weather
from twin.progress import OnProgress

MOST_POINTS = 200

Coordinate = Annotated[float, Field(ge=-1e8, le=1e8)]
XY = tuple[Coordinate, Coordinate]


def _has_length(points: list[XY]) -> list[XY]:
    if len(set(points)) < 2:
        raise ValueError("give two or more different points, like [[0, 0], [4.5, 0]]")
    return points


Line = Annotated[
    list[XY], Field(max_length=MOST_POINTS, examples=[[[0, -9], [0, 9]]]), AfterValidator(_has_length)
]


class Partition(Selection):
    kind: Literal["partition"] = "partition"
    line: Line
    """Its middle, as points in the plan's metres."""
    thickness_m: float = Field(default=0.1, ge=0.05, le=0.6)
    glazed: bool = False
    doorway_m: float | None = Field(default=None, ge=0.6, le=50)
    """The width of an open doorway in its middle."""


class RemovePartition(Selection):
    kind: Literal["remove_partition"] = "remove_partition"
    line: Line | None = None
    """Along the wall, as points in the plan's metres."""
    between: tuple[Name, Name] | None = None
    """Two zones, for all the wall that they share."""

    @model_validator(mode="after")
    def _one_way_to_find_it(self) -> Self:
        if (self.line is None) == (self.between is None):
            raise ValueError("give either a line along the wall, or the two zones that it is between")
        if self.between and not self.is_everywhere:
            raise ValueError("`between` names its zones, so leave out zones, storeys and types")
        return self


class Ceiling(Selection):
    kind: Literal["ceiling"] = "ceiling"
    height_m: float | None = Field(default=None, gt=0, le=50)
    add: float | None = Field(default=None, ge=-50, le=50)
    """In metres."""

    @model_validator(mode="after")
    def _one_operation(self) -> Self:
        if (self.height_m is None) == (self.add is None):
            raise ValueError("give exactly one of height_m and add")
        return self


class Window(Selection):
    kind: Literal["window"] = "window"
    line: Line | None = None
    """Along an outside wall. Left out, each zone gets windows in its longest blank outside walls."""
    width_m: float | None = Field(default=None, ge=0.5, le=1000)
    """Of all a zone's new windows. By default, enough to glaze a tenth of its floor area, or what fits."""
    height_m: float | None = Field(default=None, ge=0.3, le=30)
    """By default 1.5 m, or what fits under the ceiling."""
    sill_m: float = Field(default=0.9, ge=0, le=30)

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if self.line and self.width_m:
            raise ValueError("the line gives its width, so leave out width_m")
        return self


class Skylight(Selection):
    kind: Literal["skylight"] = "skylight"
    outline: Annotated[list[XY], Field(min_length=2, max_length=MOST_POINTS)] | None = None
    """Its corners, or two opposite ones. Left out, each zone gets squares spread over its roof."""
    area_m2: float | None = Field(default=None, ge=0.25, le=10_000)
    """Of all a zone's new skylights. By default a twentieth of its floor area, or what fits."""

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if self.outline and self.area_m2:
            raise ValueError("the outline gives its area, so leave out area_m2")
        return self


GeometryChange = Partition | RemovePartition | Ceiling | Window | Skylight


@dataclass(frozen=True, eq=False)
class Edited:
    analysed: Analysed
    aimed_at: frozenset[int]
    """The zones in which something was built. Empty if every zone was skipped."""
    notes: tuple[str, ...]
    """Whole sentences, each with its entry's label where it is about one."""


def edit_geometry(
    before: Analysed,
    labelled: Sequence[tuple[str, GeometryChange]],
    *,
    weather: Weather | None = None,
    on_progress: OnProgress = lambda share: None,
) -> Edited:
    """In the order given. `weather` is the stored one, if daylight was analysed with it."""
    from inference.scenarios.geometry_works import carry_out, describe_links
    from twin.remodel.links import with_new_links
    from twin.remodel.reanalyse import knows_daylight, reanalyse
    from twin.remodel.surroundings import Surroundings

    building, surroundings = before.building, Surroundings(before.building)
    aimed_at: set[int] = set()
    notes: list[str] = []
    for done, (label, change) in enumerate(labelled):
        on_progress(0.1 * done / len(labelled))
        with naming(label):
            work = carry_out(change, building, surroundings)
        building = work.building
        aimed_at |= work.zone_ids
        notes += [f"{label}: {note}" for note in work.notes]
    if not aimed_at:
        return Edited(before, frozenset(), tuple(notes))
    if any(isinstance(change, Partition | RemovePartition) for _, change in labelled):
        building = with_new_links(before.building, building)
        notes += describe_links(before.building, building)
    if not knows_daylight(before):
        notes.append("Daylight has not been analysed, so what the new geometry does to it is unknown.")
    after = reanalyse(
        before, building, weather=weather, on_progress=lambda done: on_progress(0.1 + 0.9 * done)
    )
    return Edited(after, frozenset(aimed_at), tuple(notes))
