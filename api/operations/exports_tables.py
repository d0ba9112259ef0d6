"""Predictions and readings as rows, a page at a time.

Each page has its own transaction, so a slow download holds no connection.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from api.exports.snapshot import ESTIMATE_NUMBERS, ESTIMATE_TEXTS, identify, main_driver
from api.operations.estimates import EstimateColumns, compute_estimate_columns
from inference.scale import band_of
from inference.summaries.periods import group_for_steps, read_steps
from twin.building import Zone
from twin.channels import CHANNELS
from twin.progress import OnProgress
from twin.spans import spans_of
from twin.store import readings, series
from twin.store.buildings import Site
from twin.store.database import Database
from twin.store.schema import DRIVERS
from twin.times import Period

ROWS_PER_PAGE = 10_000

_TEXT, _WHOLE, _REAL = pa.string(), pa.int64(), pa.float64()
PREDICTION_COLUMNS = {
    **dict.fromkeys(ESTIMATE_NUMBERS, _REAL),
    **dict.fromkeys((*ESTIMATE_TEXTS, "inputs", "assumed", "main_driver"), _TEXT),
    **dict.fromkeys(("covered_s", "outside_s", "high_s"), _WHOLE),
    "high_person_hours": _REAL,
    **{f"from_{driver}": _REAL for driver in DRIVERS},
}
READING_COLUMNS = {"sensor": _TEXT, "channel": _TEXT, "value": _REAL, "unit": _TEXT}


def schema_of(site: Site, columns: Mapping[str, pa.DataType]) -> pa.Schema:
    return pa.schema(
        {
            "time": pa.timestamp("us", site.timezone),
            "global_id": _TEXT,
            **dict.fromkeys(("zone_id", "part_of"), _WHOLE),
            **dict.fromkeys(("name", "long_name", "storey"), _TEXT),
            "simulated": pa.bool_(),
            **columns,
        }
    )


def stream_predictions(
    database: Database,
    site: Site,
    zones: Sequence[Zone],
    period: Period,
    step: int,
    on_progress: OnProgress = lambda share: None,
) -> Iterator[pa.Table]:
    schema = schema_of(site, PREDICTION_COLUMNS)
    by_id = {zone.id: zone for zone in zones}
    with database.read() as transaction:
        groups = group_for_steps(transaction, list(by_id), period, step, limit=ROWS_PER_PAGE)
    for done, zone_ids in enumerate(groups):
        on_progress(done / len(groups))
        start: int | None = period.start
        while start is not None:
            with database.read() as transaction:
                sums, start = read_steps(
                    transaction, zone_ids, Period(start, period.end), step, site.timezone, limit=ROWS_PER_PAGE
                )
                sums["zone"] = _positions(sums["zone_id"], zone_ids)
                estimates = compute_estimate_columns(transaction, sums, ["zone", "time"])
            if estimates.provenances:
                owners = _owners(schema, site, [by_id[id_] for id_ in zone_ids], estimates.totals["zone"])
                yield pa.table(owners | _prediction_columns(estimates), schema=schema)


def _positions(values: Any, listed: Any) -> Any:
    order = np.argsort(listed)
    return order[np.searchsorted(listed, values, sorter=order)]


def _prediction_columns(estimates: EstimateColumns) -> dict[str, Any]:
    totals, numbers, contributions, provenances, provenance = estimates
    texts = {
        "model": [each.model for each in provenances],
        "evidence": [each.evidence for each in provenances],
        "inputs": [" ".join(each.inputs) for each in provenances],
        "assumed": [" ".join(each.assumed) for each in provenances],
    }
    is_used = np.array([[driver in dict(each.drivers) for driver in DRIVERS] for each in provenances])
    return {
        "time": totals["time"],
        **numbers._asdict(),
        **{name: pa.array(values).take(provenance) for name, values in texts.items()},
        "band": list(map(band_of, numbers.stress.tolist())),
        "main_driver": [
            main_driver(
                {"inputs": provenances[index].inputs, "drivers": dict(zip(DRIVERS, parts, strict=True))}
            )
            for index, parts in zip(provenance.tolist(), contributions.tolist(), strict=True)
        ],
        "high_s": totals["stressed_seconds"].round().astype(np.int64),
        "high_person_hours": np.ma.masked_where(
            totals["people_seconds"] == 0, (totals["stressed_person_seconds"] / 3600).round(4)
        ),
        **{
            f"from_{driver}": pa.array(contributions[:, index], mask=~is_used[provenance, index])
            for index, driver in enumerate(DRIVERS)
        },
    }


def stream_readings(
    database: Database, site: Site, zones: Sequence[Zone], period: Period
) -> Iterator[pa.Table]:
    """A split zone's readings are given once, under the whole if that is among `zones`."""
    schema = schema_of(site, READING_COLUMNS)
    by_id = {zone.id: zone for zone in zones}
    with database.read() as transaction:
        placed = series.placements_in_zones(transaction, list(by_id))
        keys = {id_: key for key, id_ in series.list_series(transaction, site).items()}
    for row in np.lexsort((placed.start, placed.series_id, placed.channel, placed.zone_id)).tolist():
        zone, series_id = by_id[placed.zone_id[row]], int(placed.series_id[row])
        if placed.inherited[row] and zone.part_of in by_id:
            continue
        key = keys[series_id]
        source = {"sensor": key.sensor or None, "channel": key.channel, "unit": CHANNELS[key.channel].unit}
        start, end = max(period.start, int(placed.start[row])), min(period.end, int(placed.end[row]))
        while start < end:
            with database.read() as transaction:
                page = readings.read_ranges(
                    transaction, spans_of([(series_id, start, end)]), limit=ROWS_PER_PAGE
                )
            if page.size:
                owners = _owners(schema, site, [zone], np.zeros(page.size, dtype=np.int64), **source)
                yield pa.table(owners | {"time": page.time, "value": page.value}, schema=schema)
            start = int(page.time[-1]) + 1 if page.size == ROWS_PER_PAGE else end


def _owners(
    schema: pa.Schema, site: Site, zones: Sequence[Zone], rows: Any, **constants: Any
) -> dict[str, pa.Array]:
    """The columns that say whose each row is. `rows` are positions in `zones`."""
    facts = [{**identify(zone), "simulated": site.simulated, **constants} for zone in zones]
    return {
        name: pa.array([each[name] for each in facts], schema.field(name).type).take(rows)
        for name in facts[0]
    }
