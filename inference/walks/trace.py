"""A walk second by second: what was measured, what a model predicts, and the load so far."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from inference.models.interface import Model
from inference.training.walks import predict_along
from inference.walks.events import find_settled
from ingest.studies.aligned import Aligned
from twin.times import SECOND


def compute_load(gsr_z: NDArray[np.floating]) -> NDArray[np.float64]:
    """Σ max(gsr_z, 0) · 1 s so far, in SD·min. Calm seconds pay nothing back, and unknown ones stay NaN."""
    above = np.maximum(gsr_z, 0, dtype=np.float64)
    return np.where(np.isnan(above), np.nan, np.nancumsum(above) / 60)


def compute_trace(walk: Aligned, model: Model) -> pd.DataFrame:
    """The table of a study of one walk, with these columns added:

    predicted, low, high: in gsr_z, NaN where none of the model's inputs was measured.
    assumed: the drivers that took a typical value, with spaces between. outside: beyond the trained range.
    settled: whether a change in the prediction may count as an event.
    measured_load, predicted_load, low_load, high_load: in SD·min.
    """
    prediction = predict_along(walk, model)
    covered = prediction.covered
    # Without a route, zone and zone_type are absent; they are None here wherever they are unknown.
    trace = walk.table.assign(zone=walk.table.get("zone"), zone_type=walk.table.get("zone_type"))
    for place in ("zone", "zone_type"):
        trace[place] = trace[place].astype(object).where(trace[place].notna() & (trace[place] != ""), None)
    trace["second"] = trace["time"] // SECOND
    trace["measured_load"] = compute_load(trace["gsr_z"].to_numpy())
    for name, values in {
        "predicted": prediction.gsr_z,
        "low": prediction.low,
        "high": prediction.high,
    }.items():
        trace[name] = np.where(covered, values, np.nan).astype(np.float64)
        trace[f"{name}_load"] = compute_load(trace[name].to_numpy())
    known = np.column_stack(list(prediction.measured.values()))
    patterns, pattern_of_row = np.unique(known, axis=0, return_inverse=True)
    drivers = np.array(list(prediction.measured))
    assumed = np.array([" ".join(drivers[~pattern]) for pattern in patterns])[pattern_of_row]
    return trace.assign(
        assumed=np.where(covered, assumed, ""),
        outside=prediction.outside & covered,
        settled=find_settled(known, trace["second"].to_numpy()),
    )
