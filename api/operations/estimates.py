"""A prediction as every interface shows it: never without its interval, model, evidence and inputs."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from api.operations.answers import Answer
from inference import scale
from inference.models.interface import SENSED, Evidence
from inference.summaries.sums import add_up, number_groups
from twin.store import models
from twin.store.database import Transaction
from twin.store.dialects.bulk import Columns
from twin.store.schema import DRIVERS, MEANS

EVIDENCE = {
    "simulated": "Fitted to simulated people. It proves the pipeline only.",
    "literature": "Directions come from published work and magnitudes are assumed. Not validated on people.",
    "measured": "Fitted to recordings of real people, and scored on people or sites that it never saw.",
}


class Estimate(Answer):
    gsr_z: float = Field(examples=[0.82])
    """Mean predicted skin conductance, in standard deviations of a person's own signal."""
    low: float = Field(examples=[0.31])
    high: float = Field(examples=[1.38])
    """The interval of gsr_z."""
    stress: float = Field(examples=[79.4])
    """100·Φ(gsr_z): an arousal index, not a share of people."""
    stress_low: float = Field(examples=[62.2])
    stress_high: float = Field(examples=[91.6])
    band: str = Field(examples=["high"])
    colour: str = Field(examples=["#e47740"])
    model: str = Field(examples=["builtin-1f0c62aa"])
    """Where a period spans several models, their names joined by "+"."""
    evidence: Evidence
    """The weakest among those models."""
    drivers: dict[str, float] = Field(examples=[{"noise": 0.41, "crowding": 0.33, "temperature": 0.08}])
    """Each input's contribution. They add up to gsr_z."""
    inputs: list[str] = Field(examples=[["temperature", "noise", "crowding", "geometry"]])
    """Measured for at least part of the time."""
    assumed: list[str] = Field(examples=[["humidity", "voc", "pm25"]])
    """Given a typical value for at least part of the time."""
    coverage: float = Field(examples=[0.5])
    """The share of the six sensed inputs that was measured, over the covered time."""
    covered_s: int = Field(examples=[3600])
    """Seconds with data. Gaps are left out of every mean."""
    outside_s: int = Field(examples=[0])
    """Seconds in which an input was beyond the model's trained range, and was held at the end of that range."""


class BandInfo(Answer):
    name: str = Field(examples=["high"])
    lowest: float = Field(examples=[75])
    highest: float = Field(examples=[100])


class Scale(Answer):
    bands: list[BandInfo]
    colours: list[str]
    """The colour of each whole stress value from 0 to 100."""
    no_data_colour: str
    evidence: dict[str, str]
    """What each level of evidence means."""


def show_scale() -> Scale:
    return Scale(
        bands=[BandInfo(**band._asdict()) for band in scale.BANDS],
        colours=list(scale.COLOURS),
        no_data_colour=scale.NO_DATA_COLOUR,
        evidence=EVIDENCE,
    )


class Provenance(NamedTuple):
    """What many estimates have in common."""

    model: str
    evidence: str
    inputs: list[str]
    assumed: list[str]
    drivers: list[tuple[str, int]]
    """Those inputs and assumed ones, each with its column of contributions."""


class Numbers(NamedTuple):
    gsr_z: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    stress: NDArray[np.float64]
    stress_low: NDArray[np.float64]
    stress_high: NDArray[np.float64]
    coverage: NDArray[np.float64]
    covered_s: NDArray[np.int64]
    outside_s: NDArray[np.int64]


class EstimateColumns(NamedTuple):
    totals: Columns
    numbers: Numbers
    contributions: NDArray[np.float64]
    """A column for each of the DRIVERS."""
    provenances: list[Provenance]
    provenance: NDArray[np.int64]
    """Each row's, as a position among those."""


def compute_estimates(transaction: Transaction, sums: Columns, by: str) -> dict[int, dict[str, Any]]:
    """The fields of an Estimate for each value of the column `by`, in its order."""
    return fields_by_row(compute_estimate_columns(transaction, sums, [by]), by)


def fields_by_row(found: EstimateColumns, by: str) -> dict[int, dict[str, Any]]:
    numbers = zip(*(column.tolist() for column in found.numbers), strict=True)
    rows = zip(
        found.totals[by].tolist(),
        numbers,
        found.contributions.tolist(),
        found.provenance.tolist(),
        strict=True,
    )
    estimates = {}
    for key, row, parts, made in rows:
        gsr_z, low, high, stress, stress_low, stress_high, coverage, covered_s, outside_s = row
        model, evidence, inputs, assumed, drivers = found.provenances[made]
        estimates[key] = {
            "gsr_z": gsr_z,
            "low": low,
            "high": high,
            "stress": stress,
            "stress_low": stress_low,
            "stress_high": stress_high,
            "band": scale.band_of(stress),
            "colour": scale.colour_of(stress),
            "model": model,
            "evidence": evidence,
            "drivers": {driver: parts[column] for driver, column in drivers},
            "inputs": inputs,
            "assumed": assumed,
            "coverage": coverage,
            "covered_s": covered_s,
            "outside_s": outside_s,
        }
    return estimates


def compute_estimate_columns(transaction: Transaction, sums: Columns, by: Sequence[str]) -> EstimateColumns:
    """A row for each distinct value of the `by` columns, in their order."""
    totals, row_of_sum = add_up(sums, by), number_groups(sums, by)
    seconds = totals["seconds"]
    means = np.column_stack([totals[name] / seconds for name in MEANS])
    shares = np.column_stack([totals[f"{driver}_seconds"] / seconds for driver in DRIVERS])
    rounded, stress = means.round(4) + 0.0, scale.compute_stress(means[:, :3]).round(2)
    numbers = Numbers._make(
        [
            *rounded[:, :3].T,
            *stress.T,
            shares[:, [DRIVERS.index(driver) for driver in SENSED]].mean(axis=1).round(3),
            *(totals[name].round().astype(np.int64) for name in ("seconds", "outside_seconds")),
        ]
    )

    model_ids, model_of_sum = np.unique(sums["model_id"], return_inverse=True)
    uses = np.zeros((len(seconds), len(model_ids)), dtype=bool)
    uses[row_of_sum, model_of_sum] = True
    measured, assumed = shares.round(9) > 0, shares.round(9) < 1
    facts = np.packbits(np.hstack([uses, measured, assumed]), axis=1)
    _, firsts, provenance = np.unique(
        facts.view(f"V{facts.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    stored = models.list_models(transaction)
    provenances = [
        _provenance([stored[id_] for id_ in model_ids[uses[row]].tolist()], measured[row], assumed[row])
        for row in firsts
    ]
    return EstimateColumns(totals, numbers, rounded[:, 3:], provenances, provenance)


def _provenance(
    used: Sequence[models.StoredModel], measured: NDArray[np.bool_], assumed: NDArray[np.bool_]
) -> Provenance:
    # A sensed input that a model cannot use is as unknown to it as one that is missing.
    known = {*SENSED, *(driver for model in used for driver in model.drivers)}
    return Provenance(
        "+".join(model.name for model in used),
        min((model.evidence for model in used), key=list(EVIDENCE).index),
        [driver for driver in compress(DRIVERS, measured) if driver in known],
        [driver for driver in compress(DRIVERS, assumed) if driver in known],
        [(driver, column) for column, driver in enumerate(DRIVERS) if driver in known],
    )
