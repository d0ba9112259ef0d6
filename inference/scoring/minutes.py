"""A prediction by second as the store's rows by minute."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from inference.models.interface import Prediction, Trace
from inference.scale import HIGH_GSR_Z, compute_stress
from inference.scoring.timeline import Timeline
from twin.store.dialects.bulk import Columns
from twin.store.schema import DRIVERS, EXPOSURES, MEANS
from twin.times import SECOND

# In these steps a day's sums are exact, so they do not depend on which minutes were added first.
_STEPS = np.float32(2**24)
# Packed seconds are little-endian int16 thousandths of gsr_z.
_THOUSANDTHS = 1000
_NO_VALUE = np.iinfo(np.int16).min


def compute_minute_rows(
    timeline: Timeline, prediction: Prediction, *, people: Trace, is_fast: NDArray[np.bool_], now: int
) -> Columns:
    """A row for each minute that has a second with data, up to the second of `now`."""
    place, zone_id, time = timeline.minutes()
    covered = prediction.covered.reshape(-1, 60)[place] & (np.arange(60) <= (now - time[:, None]) // SECOND)
    kept = covered.any(axis=1)
    place, covered = place[kept], covered[kept]
    seconds = covered.sum(axis=1)

    def by_minute(trace: NDArray[Any]) -> NDArray[Any]:
        return trace.reshape(-1, 60)[place]

    def total(values: NDArray[Any], where: NDArray[np.bool_]) -> NDArray[np.float32]:
        return np.einsum("ij->i", np.where(where, values, 0), dtype=np.float64).astype(np.float32)

    def count(where: NDArray[np.bool_]) -> NDArray[np.int8]:
        return np.einsum("ij->i", where.view(np.int8))

    rows: Columns = {"zone_id": zone_id[kept], "time": time[kept], "seconds": seconds}
    traces = {
        "gsr_z": prediction.gsr_z,
        "low": prediction.low,
        "high": prediction.high,
        **prediction.contributions,
    }
    for driver in set(DRIVERS) - prediction.measured.keys():
        rows[driver], rows[f"{driver}_seconds"] = np.zeros(len(place), dtype=np.float32), 0 * seconds
    for name, trace in traces.items():
        rows[name] = (total(by_minute(trace), covered) / seconds).astype(np.float32)
    for driver, measured in prediction.measured.items():
        rows[f"{driver}_seconds"] = count(by_minute(measured) & covered)
    rows["outside_seconds"] = count(by_minute(prediction.outside) & covered)
    rows["stress"] = compute_stress(rows["gsr_z"]).astype(np.float32)

    gsr_z, present = by_minute(prediction.gsr_z), by_minute(people)
    stressed, counted = covered & (gsr_z >= HIGH_GSR_Z), covered & ~np.isnan(present)
    rows["stressed_seconds"], rows["people_seconds"] = count(stressed), count(counted)
    rows["person_seconds"] = total(present, counted)
    rows["stressed_person_seconds"] = total(present, counted & stressed)

    for name in (*MEANS, *EXPOSURES):
        rows[name] = np.rint(rows[name] * _STEPS) / _STEPS

    # A partly covered minute is packed too, to say which of its seconds have data.
    rows["is_packed"] = is_fast[place] | (seconds < 60)
    packed = np.where(covered, np.rint(gsr_z * _THOUSANDTHS), _NO_VALUE).astype("<i2")
    rows["packed_seconds"] = packed.view("V120").reshape(-1)
    return rows


def unpack_seconds(packed: bytes) -> NDArray[np.float64]:
    """A row of 60 for each packed minute, with NaN where a second has no data."""
    thousandths = np.frombuffer(packed, "<i2").reshape(-1, 60)
    return np.where(thousandths == _NO_VALUE, np.nan, thousandths / _THOUSANDTHS)
