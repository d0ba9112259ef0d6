"""A walk's sensor file as one value a second for each channel."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ingest.hold import value_by_second
from ingest.studies.aligned import CHANNEL_INPUTS
from ingest.studies.columns import plain_name, read_columns
from ingest.studies.manifest import MANIFEST, Manifest
from ingest.studies.routes import NO_ZONE
from ingest.studies.tables import POSSIBLE
from ingest.tables.formats import open_tables
from ingest.tables.layout import Names
from ingest.tables.options import ReadOptions
from ingest.tables.reader import SensorFile
from ingest.tables.report import FileReport
from twin.building import Building
from twin.channels import from_additive, to_additive
from twin.errors import BadInput
from twin.times import FOREVER

USED_CHANNELS = frozenset({*CHANNEL_INPUTS, "people", "footfall"})


def read_sensor_file(
    path: Path, manifest: Manifest, building: Building | None, *, offset: int
) -> tuple[pd.DataFrame, list[str]]:
    """Readings as channel, zone_id, sensor, time and value; and notes. A carried sensor's are in NO_ZONE."""
    named: dict[str, int] = {}

    def find_zone(key: str) -> int:
        return building.find_zone(key).id if building else named.setdefault(key, len(named))

    settings = manifest.sensor_files.model_dump()
    options = ReadOptions(manifest.timezone, **settings)
    try:
        names = Names(options)
        tables = open_tables(path, options, name=path.name, score=names.score)
        headers = [header for table in tables for header in table.headers]
        if not any(names.of_header(header).role in ("zone", "sensor") for header in headers):
            options = ReadOptions(manifest.timezone, sensor="carried", **settings)
        file = SensorFile(path, options, find_zone=find_zone, now=FOREVER)
        parts = list(_frames_of(file))
    except BadInput as error:
        hint = (
            f" In a study, such options go under [sensor_files] in {MANIFEST}." if " --" in str(error) else ""
        )
        raise BadInput(f"{error}{hint}") from None
    if any(map(_is_crowding, headers)):
        parts.append(_read_crowding(path, options, file.report, find_zone))
    notes = [
        f"{path.name}: {fault.count:,} rejected, first on line {fault.lines[0]}. {fault.reason}"
        for fault in file.report.rejected
    ]
    if not parts:
        raise BadInput(" ".join([f"{path.name} has no usable readings; correct it.", *notes[:1]]))
    readings = pd.concat(parts, ignore_index=True)
    unused = [left.header for left in file.report.left_out if not _is_crowding(left.header)]
    if unused := [*unused, *sorted(set(readings["channel"]) - USED_CHANNELS)]:
        notes.append(f"{path.name}: not used: {', '.join(unused)}.")
    if building is None:
        if readings.groupby(["channel", "time"])["zone_id"].nunique().max() > 1:
            raise BadInput(f"{path.name} has readings from several zones at once; give the walk a route.")
        readings["zone_id"] = NO_ZONE
    readings = readings[readings["channel"].isin(USED_CHANNELS)].assign(time=readings["time"] + offset)
    readings = readings.drop_duplicates(["channel", "zone_id", "sensor", "time"], keep="last")
    return readings.sort_values("time", kind="stable"), notes


def compute_traces(
    readings: pd.DataFrame, seconds: NDArray[np.int64], zone_id: NDArray[np.int64], *, interpolate: bool
) -> dict[str, NDArray[np.float32]]:
    """The mean of the sensors that are carried, or are in the walker's zone."""
    sums: dict[str, NDArray[np.float64]] = {}
    for _, own in readings.groupby(["channel", "zone_id", "sensor"]):
        channel, zone = own["channel"].iloc[0], own["zone_id"].iloc[0]
        values = value_by_second(
            own["time"].to_numpy(), own["value"].to_numpy(), seconds, interpolate=interpolate
        )
        heard = ~np.isnan(values) & ((zone == NO_ZONE) | (zone_id == zone))
        total, count = sums.setdefault(channel, np.zeros((2, len(seconds))))
        total[heard] += to_additive(channel, values[heard])
        count += heard
    with np.errstate(invalid="ignore"):
        return {
            channel: from_additive(channel, total / count).astype(np.float32)
            for channel, (total, count) in sums.items()
        }


def _frames_of(file: SensorFile) -> Iterator[pd.DataFrame]:
    for batch in file.batches():
        sources = pd.DataFrame(
            [
                (channel, NO_ZONE if zone is None else zone, sensor or "")
                for channel, zone, sensor in batch.sources
            ],
            columns=["channel", "zone_id", "sensor"],
        )
        if len(batch.time):
            yield sources.take(batch.source_index).assign(time=batch.time, value=batch.value)


def _is_crowding(header: str) -> bool:
    return plain_name(header) in ("density", "crowd_density", "crowding")


def _read_crowding(
    path: Path, options: ReadOptions, report: FileReport, find_zone: Callable[[str], int]
) -> pd.DataFrame:
    """People per m² are no channel of the store, but a surveyor with no model can give nothing else."""
    roles = {use.header: use.role for use in report.columns if use.role in ("time", "date", "zone")}

    def column_of(header: str) -> str | None:
        return "crowding" if _is_crowding(header) else roles.get(header)

    rows = read_columns(path, column_of, options, texts=["zone"])
    rows = rows[rows["crowding"].between(*POSSIBLE["crowding"])]
    zone_id = rows["zone"].map(lambda key: find_zone(key) if key else NO_ZONE) if "zone" in rows else NO_ZONE
    return rows[["time"]].assign(channel="crowding", zone_id=zone_id, sensor="", value=rows["crowding"])
