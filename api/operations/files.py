"""Loading sensor files, and taking a load back."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import AwareDatetime, Field

from api.operations.answers import Answer, checked_name, printable
from ingest.batch import Batch
from ingest.loads import load_batches, undo_load
from ingest.tables.options import ReadOptions
from ingest.tables.report import ColumnUse, LeftOut, Rejected
from twin import times
from twin.errors import BadInput
from twin.progress import OnProgress
from twin.store import geometry, loads, sensors, series
from twin.store.buildings import Site
from twin.store.database import Database
from twin.store.loads import Load


class LoadResult(Answer):
    file: str = Field(examples=["room-101.csv"])
    load_id: int | None = Field(examples=[7])
    """What to undo. Null where nothing was stored: a dry run, or a file that is loaded already."""
    dry_run: bool
    rows: int = Field(examples=[7180])
    added: int = Field(examples=[50260])
    corrected: int = Field(examples=[0])
    """Readings that replaced a different stored value."""
    unchanged: int = Field(examples=[0])
    repeated: int = Field(examples=[0])
    """Readings that the file gives more than once; the last one counts."""
    first: AwareDatetime | None
    last: AwareDatetime | None
    zones: list[str] = Field(examples=[["101 Office"]])
    timezone: str = Field(examples=["Asia/Singapore"])
    """How times were placed."""
    columns: list[ColumnUse]
    left_out: list[LeftOut]
    rejected: list[Rejected]
    notes: list[str]


class LoadInfo(Answer):
    id: int = Field(examples=[7])
    file: str = Field(examples=["room-101.csv"])
    loaded_at: AwareDatetime
    undone_at: AwareDatetime | None
    added: int
    corrected: int
    unchanged: int


class UndoResult(Answer):
    load_id: int = Field(examples=[7])
    file: str = Field(examples=["room-101.csv"])
    removed: int = Field(examples=[50260])
    restored: int = Field(examples=[0])
    """Readings that stay, with the value that another load or a feed gave them."""


def parse_pairs(pairs: Sequence[str], example: str) -> dict[str, str]:
    for pair in pairs:
        if not all(part.strip() for part in pair.rpartition("=")):
            raise BadInput(f"{pair!r} is not a pair; write it like {example}.")
    return {name.strip(): value.strip() for name, _, value in (pair.rpartition("=") for pair in pairs)}


def load_file(
    database: Database,
    site: Site,
    path: Path,
    options: ReadOptions,
    *,
    name: str,
    dry_run: bool = False,
    on_progress: OnProgress = lambda _: None,
) -> LoadResult:
    from ingest.tables.reader import SensorFile

    name = printable(name)
    options = replace(options, sensor=options.sensor and checked_name(options.sensor, "sensor"))
    with database.read() as transaction:
        directory = geometry.read_zone_directory(transaction, site)
        assigned = sensors.list_assignments(transaction, site)
        for known in sensors.list_sensors(transaction, site, only=[options.sensor or ""]).values():
            options = replace(options, units={**known.units, **options.units})
    source = SensorFile(
        path, options, find_zone=lambda key: directory.find(key).id, now=times.now(), name=name
    )

    def batches() -> Iterator[Batch]:
        for batch in source.batches():
            yield batch
            on_progress(source.fraction_read)

    with path.open("rb") as content:
        # The same bytes read into another zone or unit are another load.
        digest = hashlib.file_digest(content, lambda: hashlib.sha256(ascii(options).encode())).hexdigest()
    loaded = load_batches(database, site, batches(), file=name, digest=digest, dry_run=dry_run)
    report = source.report
    if loaded.period is None:
        cause = [
            f"line {fault.lines[0]}: {fault.reason}" for fault in report.rejected if fault.lines
        ] + report.notes
        raise BadInput(
            f"{name} holds no usable reading; {cause[0] if cause else 'check that it has rows of values.'}"
        )

    devices = {key.sensor for key in loaded.series if key.zone_id == series.NO_ZONE}
    zone_ids = {key.zone_id for key in loaded.series} | {
        place.zone_id for place in assigned if place.sensor in devices
    }
    if unplaced := sorted(devices - {place.sensor for place in assigned}):
        report.note(
            f"Readings of {len(unplaced)} sensors with no zone ({', '.join(unplaced[:5])}) are kept, and count "
            "once you run `roomtone sensors set SENSOR --zone Z`."
        )
    return LoadResult(
        file=name,
        load_id=loaded.load_id,
        dry_run=dry_run,
        first=times.to_datetime(loaded.period.start, site.timezone),
        last=times.to_datetime(loaded.period.end, site.timezone),
        zones=[zone.label for zone in directory.zones if zone.id in zone_ids],
        **vars(loaded.counts),
        **vars(report),
    )


def list_loads(database: Database, site: Site) -> list[LoadInfo]:
    with database.read() as transaction:
        return [_describe(load, site) for load in loads.list_loads(transaction, site)]


def undo(database: Database, site: Site, load_id: int | None) -> UndoResult:
    with database.write() as transaction:
        load, removed, restored = undo_load(transaction, site, load_id)
    return UndoResult(load_id=load.id, file=load.file, removed=removed, restored=restored)


def _describe(load: Load, site: Site) -> LoadInfo:
    moments = {
        "loaded_at": times.to_datetime(load.loaded_at, site.timezone),
        "undone_at": load.undone_at and times.to_datetime(load.undone_at, site.timezone),
    }
    return LoadInfo.model_validate(vars(load) | moments)
