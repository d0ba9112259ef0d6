"""What every source hands to the one write path."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twin.times import DAY, MINUTE

# A reading from before 1990, or from further ahead than this, comes from a clock that was never set.
EARLIEST = 7_305 * DAY
CLOCK_TOLERANCE = 10 * MINUTE


class Source(NamedTuple):
    """Whose readings these are. Without a zone, the sensor's dated assignment places them."""

    channel: str
    zone_id: int | None = None
    sensor: str | None = None


@dataclass(frozen=True)
class Batch:
    """Valid readings in any order. Of two with one source and time, the later in the arrays counts."""

    sources: tuple[Source, ...]
    source_index: NDArray[np.int32]
    time: NDArray[np.int64]
    """Microseconds since 1970, UTC."""
    value: NDArray[np.float64]
    """In the channel's stored unit."""
