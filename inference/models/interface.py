"""The one interface that every model has, and the inputs that it is given."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from twin.building import Zone

Evidence = Literal["literature", "measured", "simulated"]

Trace = NDArray[np.float32]
"""One value a second, NaN where it is not known."""

SENSED = ("temperature", "humidity", "noise", "voc", "pm25", "crowding")
TOO_LITTLE = ("geometry", "illuminance")
"""Known alone, these say too little for a prediction."""
MOST_MEMORY_S = 30 * 60
WALKING_SPEED_M_S = 1.2


class CameraKind(NamedTuple):
    """Features mean something only to a model that was trained on the same kind."""

    encoder: str
    viewpoint: Literal["chest", "fixed"]


class CameraTrace(NamedTuple):
    frame: NDArray[np.int32]
    """For each second, a row of `vectors`, or -1."""
    vectors: NDArray[np.float16]


@dataclass(frozen=True)
class Conditions:
    traces: Mapping[str, Trace]
    """Channels, `crowding` in people per m², and geometry, all of one length. Any may be absent."""
    seconds: int
    neutral_temperature: float
    camera: CameraTrace | None = None
    """Of the model's own kind."""


@dataclass(frozen=True)
class Prediction:
    """In standard deviations of a person's own skin conductance, for every second, with data or without."""

    gsr_z: Trace
    low: Trace
    high: Trace
    contributions: Mapping[str, Trace]
    """By driver. They add up to gsr_z."""
    measured: Mapping[str, NDArray[np.bool_]]
    """By driver. False where a typical value was assumed."""
    outside: NDArray[np.bool_]
    """Where an input was beyond the range that the model was trained on, and was held at its end."""

    @property
    def covered(self) -> NDArray[np.bool_]:
        """The seconds that may be shown."""
        telling = (known for driver, known in self.measured.items() if driver not in TOO_LITTLE)
        return reduce(np.logical_or, telling, np.zeros(len(self.gsr_z), dtype=bool))

    def allowing_for(self, known: "Prediction") -> "Prediction":
        """For one that rests on assumed conditions, given the prediction from only what is known.

        An assumption is no measurement, so it counts as missing, and has the interval of a missing input.
        """
        low, high = np.minimum(self.low, known.low), np.maximum(self.high, known.high)
        return replace(self, low=low, high=high, measured=known.measured)

    def take(self, seconds: Any) -> "Prediction":
        contributions, measured = (
            {name: trace[seconds] for name, trace in part.items()}
            for part in (self.contributions, self.measured)
        )
        return Prediction(
            self.gsr_z[seconds],
            self.low[seconds],
            self.high[seconds],
            contributions,
            measured,
            self.outside[seconds],
        )


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def evidence(self) -> Evidence: ...

    @property
    def memory_s(self) -> int:
        """A second's result depends on it and on at most this many seconds before it."""

    @property
    def channels(self) -> frozenset[str]: ...

    @property
    def drivers(self) -> tuple[str, ...]:
        """The keys of its predictions' contributions."""

    @property
    def typical(self) -> Mapping[str, float]:
        """What stands in for each of its inputs, with temperature in °C above the neutral one."""

    @property
    def camera(self) -> CameraKind | None: ...

    def predict(self, conditions: Conditions) -> Prediction: ...


def input_of(channel: str) -> str:
    """The input that a channel becomes."""
    return "crowding" if channel == "people" else channel


def geometry_inputs(zone: Zone) -> dict[str, float | None]:
    """Until it is analysed, a zone is taken to see only itself."""
    own_view = None if zone.footprint is None else 2 * zone.footprint.area / zone.footprint.length
    return {
        "openness": zone.metrics.sight_distance_m or own_view,
        "enclosure": zone.metrics.enclosure,
        "height": zone.height_m,
        "width": zone.width_m,
    }


def compute_people(*, people: Trace | None, footfall: Trace | None, length_m: Trace) -> Trace:
    """People present: as counted, or else those passing per minute times the minutes that crossing takes."""
    passing = np.nan * length_m if footfall is None else footfall * length_m / (WALKING_SPEED_M_S * 60)
    return passing if people is None else np.where(np.isnan(people), passing, people)
