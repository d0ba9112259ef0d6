"""Files for other twins and tools, keyed by GlobalId."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

import shapely

from api.exports.snapshot import MEANING, SIMULATED, Snapshot
from api.operations.episodes import Episode, list_episodes
from api.operations.estimates import EVIDENCE, compute_estimates
from api.operations.heatmaps import parse_moment
from api.operations.restoration.scores import describe_restoration
from inference.restoration.active import read_restoration_model
from inference.summaries.periods import read_zone_totals, whole_minutes
from twin import times
from twin.building import Building, Zone
from twin.errors import BadInput, NotFound
from twin.progress import OnProgress
from twin.store import geometry, predictions
from twin.store.buildings import Site
from twin.store.database import Database, Transaction
from twin.times import DAY, MINUTE, Period

Format = Literal["geojson", "glb", "bcf", "ifc", "ifczip", "csv", "parquet"]
Table = Literal["predictions", "readings"]

MEDIA_TYPES: dict[Format, str] = {
    "geojson": "application/geo+json",
    "glb": "model/gltf-binary",
    "bcf": "application/zip",
    "ifc": "application/x-step",
    "ifczip": "application/zip",
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
}
MOST_TOPICS, _MOST_EVENTS = 50, 10_000


@dataclass(frozen=True)
class Choice:
    """What to export, as it was typed."""

    at: str | None = None
    start: str | None = None
    end: str | None = None
    storey: str | None = None
    zone: str | None = None
    step: str | None = None
    table: Table | None = None


@dataclass(frozen=True)
class Export:
    chunks: Iterable[bytes]
    """Every refusal comes before these. Tables are read as they are taken."""
    note: str
    """What a user should know about the file. ASCII, and none of it users' text."""


def find_format(file_name: str) -> Format:
    suffix = file_name.rpartition(".")[2].lower()
    for known in get_args(Format):
        if suffix == known:
            return known
    endings = ", ".join(f".{known}" for known in get_args(Format))
    raise BadInput(f"There is no export format for {file_name!r}; end the name in one of {endings}.")


def export(
    database: Database,
    site: Site,
    kind: Format,
    choice: Choice,
    on_progress: OnProgress = lambda _: None,
) -> Export:
    period = parse_moment(choice.at, choice.start, choice.end, site.timezone)
    if kind in ("csv", "parquet"):
        made = _export_table(database, site, kind, choice, period, on_progress)
    elif choice.step or choice.table:
        raise BadInput(
            f"A .{kind} file holds one value a zone; leave out `step` and `table`, or export a .csv."
        )
    else:
        snapshot = _read_snapshot(database, site, choice, whole_minutes(period))
        if kind == "bcf":
            made = _export_hot_spots(database, site, snapshot, choice, period)
        else:
            made = _export_zones(database, site, kind, snapshot)
    return Export(made.chunks, f"{made.note} {SIMULATED}" if site.simulated else made.note)


def _chosen(building: Building, zones: Iterable[Zone], choice: Choice) -> list[Zone]:
    storey = building.find_storey(choice.storey).name if choice.storey else None
    found = [zone for zone in zones if storey in (None, zone.storey)]
    if not found:
        raise NotFound(
            f"The zone {choice.zone!r} is not on {storey}; leave out the storey."
            if choice.zone
            else f"There are no zones on {storey}; choose another storey."
        )
    return found


def _read_snapshot(database: Database, site: Site, choice: Choice, period: Period) -> Snapshot:
    """On the newest model, whose GlobalIds are the ones that other tools hold."""
    with database.read() as transaction:
        building = geometry.read_building(transaction, site)
        named = building.find_zone(choice.zone).id if choice.zone else None
        zones = _chosen(
            building, (z for z in building.zones if not named or named in (z.id, z.part_of)), choice
        )
        ids = sorted({id_ for zone in zones for id_ in (zone.id, zone.part_of) if id_})
        estimates = compute_estimates(
            transaction, read_zone_totals(transaction, ids, period, site.timezone), "zone_id"
        )
        scored = predictions.read_summed_extents(transaction, list(estimates), period)
        model = read_restoration_model(transaction, site)
    start, end = period.start, period.end
    if scored.size:
        start = int(scored.start.min()) if start == times.BEGINNING else start
        end = int(scored.end.max()) + MINUTE if end == times.FOREVER else end
    return Snapshot(
        name=site.name,
        simulated=site.simulated,
        start=None if start == times.BEGINNING else times.to_datetime(start, site.timezone),
        end=None if end == times.FOREVER else times.to_datetime(end, site.timezone),
        building=building,
        zones=zones,
        estimates=estimates,
        restoration={each.id: each for each in describe_restoration(building, model, zones)},
    )


def _export_zones(database: Database, site: Site, kind: Format, snapshot: Snapshot) -> Export:
    with_data = sum(zone.id in snapshot.estimates for zone in snapshot.zones)
    note = f"Zones with predictions: {with_data:,} of {len(snapshot.zones):,}."
    shapeless = sum(zone.footprint is None for zone in snapshot.zones)
    unseen = f" Without a shape: {shapeless:,}." if shapeless else ""
    if kind == "glb":
        from api.exports.glb import as_glb

        return Export([as_glb(snapshot)], note + unseen)
    with database.read() as transaction:
        files = geometry.read_ifc_files(transaction, site)
    if kind != "geojson":
        from api.exports.ifc import as_ifc

        return Export([as_ifc(snapshot, files, zipped=kind == "ifczip")], note)

    from api.exports.geojson import as_geojson, describe_coordinates
    from twin.ifc.georeference import find_georeference
    from twin.ifc.stored import work_on_models

    building = snapshot.building
    shapes = [zone.footprint for zone in building.zones if zone.footprint]
    x, y = shapely.GeometryCollection(shapes).centroid.coords[0] if shapes else (0.0, 0.0)
    place = work_on_models(partial(find_georeference, middle=(x, y), north_deg=building.north_deg), files)
    return Export([as_geojson(snapshot, place)], f"{note}{unseen} {describe_coordinates(place)}")


def _export_hot_spots(
    database: Database, site: Site, snapshot: Snapshot, choice: Choice, period: Period
) -> Export:
    from api.exports.bcf import as_bcf

    # An event lasts minutes, so those under way at an instant are looked for around it.
    around = Period(period.start - DAY, period.end + DAY) if choice.at else period
    zones = {zone.id: zone for zone in snapshot.zones}
    only = str(snapshot.zones[0].id) if len(zones) == 1 and choice.zone else None
    hot_spots: dict[Zone, list[Episode]] = {}
    for event in list_episodes(database, site, around, zone=only, limit=_MOST_EVENTS).items:
        if (
            event.id in zones
            and times.to_instant(event.start) < period.end
            and period.start < times.to_instant(event.end)
        ):
            hot_spots.setdefault(zones[event.id], []).append(event)
    if not hot_spots:
        raise NotFound("No zone had an event of high stress then, so there is no topic; choose another time.")
    worst = dict(list(hot_spots.items())[:MOST_TOPICS])
    content = as_bcf(snapshot, worst, times.to_datetime(times.now(), site.timezone))
    left_out = f", the worst of {len(hot_spots):,} hot spots" if len(hot_spots) > len(worst) else ""
    return Export([content], f"Topics: {len(worst)}{left_out}.")


def _export_table(
    database: Database,
    site: Site,
    kind: Format,
    choice: Choice,
    period: Period,
    on_progress: OnProgress,
) -> Export:
    from api.exports.tables import as_csv, as_parquet
    from api.operations import exports_tables as rows

    of_readings = choice.table == "readings"
    if of_readings and choice.step:
        raise BadInput("Readings are exported as they were measured; leave out `step`.")
    step = choice.step or ("1m" if choice.at else "1h")
    with database.read() as transaction:
        zones = _zones_of_table(transaction, site, choice, period)
        scored = predictions.read_summed_extents(
            transaction, [zone.id for zone in zones], whole_minutes(period)
        )
    about = {"building": site.name, "timezone": site.timezone, "simulated": site.simulated}

    if of_readings:
        schema, note = rows.schema_of(site, rows.READING_COLUMNS), "One row for each reading."
        pieces = rows.stream_readings(database, site, zones, whole_minutes(period) if choice.at else period)
    else:
        schema = rows.schema_of(site, rows.PREDICTION_COLUMNS)
        note = f"Zones with predictions: {scored.size:,} of {len(zones):,}. Gaps have no rows."
        pieces = rows.stream_predictions(database, site, zones, period, times.parse_step(step), on_progress)
        about |= {"step": step, "notice": MEANING, "evidence": EVIDENCE}
    return Export(as_csv(schema, pieces) if kind == "csv" else as_parquet(schema, pieces, about), note)


def _zones_of_table(transaction: Transaction, site: Site, choice: Choice, period: Period) -> list[Zone]:
    """Those of the period, under their newest names. Predictions are the parts', and readings also the wholes'."""
    directory = geometry.read_zone_directory(transaction, site)
    during = geometry.read_zones_during(transaction, site, period)
    wanted = {*during, *(zone.part_of for zone in during.values() if choice.table == "readings")}
    zones = [zone for zone in directory.zones if zone.id in wanted]
    if choice.zone:
        zones = [directory.find(choice.zone)]
    return _chosen(geometry.read_building(transaction, site), zones, choice)
