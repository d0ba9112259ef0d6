"""From a zone's sums to its part of a scenario's result."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from api.operations.answers import as_list
from api.operations.restoration.scores import compute_score
from api.operations.whatif.results import Pair, RestorationChange, Steps, rounded
from inference.models.curves import builtin_model
from inference.models.interface import SENSED, Model
from inference.restoration.advice import Assessment
from inference.scale import compute_stress
from inference.scenarios.replay import Sums
from twin.channels import from_additive


def pair(baseline: float, scenario: float, digits: int) -> Pair:
    return Pair(
        baseline=round(baseline, digits),
        scenario=round(scenario, digits),
        delta=rounded(scenario - baseline, digits),
    )


def stress_fields(sums: Sums, model: Model, *, is_answered: bool = True) -> dict[str, Any]:
    total = {name: float(values.sum()) for name, values in sums.items()}
    seconds = total.get("seconds", 0)
    if not seconds:
        return {}
    baseline = total["gsr_z"] / seconds
    inputs = dict.fromkeys((*SENSED, *(driver for driver in model.drivers if driver != "camera")))
    conditions = _conditions(total)
    fields = {
        "baseline": rounded(baseline),
        "baseline_low": rounded(total["low"] / seconds),
        "baseline_high": rounded(total["high"] / seconds),
        "covered_s": round(seconds),
        "assumed": [name for name in inputs if total.get(f"{name}_seconds", 0) < seconds],
        "conditions": conditions,
    }
    if not is_answered or total.get("unanswered_seconds") == seconds:
        return fields
    parts = {name: total[f"delta_{name}"] / seconds for name in model.drivers if f"delta_{name}" in total}
    is_changed = any(found.delta for found in conditions.values())
    if is_changed and total.get("scenario_outside") and not any(parts.values()):
        # A trained model is flat beyond what it has seen, which says nothing of the effect there.
        return fields
    delta = sum(parts.values())
    # A slope is doubted as a level is. A change to a value that was itself assumed may come to nothing.
    margin = builtin_model().doubt * sum(map(abs, parts.values()))
    margin += sum(abs(total.get(f"assumed_delta_{name}", 0)) for name in parts) / seconds

    def hours(name: str, digits: int) -> Pair:
        return pair(total[name] / 3600, total.get(f"scenario_{name}", total[name]) / 3600, digits)

    before, after = compute_stress([baseline, baseline + delta]).tolist()
    return fields | {
        "scenario": rounded(baseline + delta),
        "delta": rounded(delta),
        "delta_low": rounded(delta - margin),
        "delta_high": rounded(delta + margin),
        "stress": pair(before, after, 2),
        "high_hours": hours("stressed_seconds", 3),
        "high_person_hours": hours("stressed_person_seconds", 2) if total.get("people_seconds") else None,
        "drivers": {name: rounded(part) for name, part in parts.items() if rounded(part)},
    }


def _conditions(total: Mapping[str, float]) -> dict[str, Pair]:
    channels = [name.removeprefix("scenario_input_") for name in total if name.startswith("scenario_input_")]
    return {
        channel: pair(
            float(from_additive(channel, total[f"input_{channel}"] / seconds)),
            float(from_additive(channel, total[f"scenario_input_{channel}"] / seconds)),
            2,
        )
        for channel in channels
        if (seconds := total[f"input_{channel}_seconds"])
    }


def steps_of(sums: Sums) -> Steps:
    seconds = np.where(sums["seconds"] > 0, sums["seconds"], np.nan)
    baseline = sums["gsr_z"] / seconds
    delta = sum((values for name, values in sums.items() if name.startswith("delta_")), start=0) / seconds
    return Steps(
        baseline=as_list(baseline, 4), scenario=as_list(baseline + delta, 4), delta=as_list(delta, 4)
    )


def restoration_change(before: Assessment, after: Assessment) -> RestorationChange:
    margin = builtin_model().doubt * sum(
        abs(after.reasons[name] - part) for name, part in before.reasons.items()
    )
    baseline, scenario, low, high = map(
        compute_score, (before.index, after.index, after.index - margin, after.index + margin)
    )
    return RestorationChange(
        **pair(baseline, scenario, 1).model_dump(),
        delta_low=round(low - baseline, 1),
        delta_high=round(high - baseline, 1),
        extrapolated=bool(before.unlike or after.unlike),
    )
