"""Running the analyses that stored geometry still lacks."""

from collections.abc import Callable, Sequence
from functools import partial

from twin.analysis.stages import compute_storey_space, compute_zone_daylight
from twin.analysis.upkeep import fingerprints, rebuild_geometry
from twin.pools.cluster import find_cluster
from twin.pools.pool import Pool, in_order
from twin.store import analyses, geometry
from twin.store.buildings import Site
from twin.store.database import Database
from twin.store.geometry import Revision, Stage

OnStageProgress = Callable[[Stage, float], object]


def analyse_site(
    database: Database, site: Site, stages: Sequence[Stage], on_progress: OnStageProgress
) -> bool:
    """The newest revision first. False if another process is at it already."""
    with database.sole_duty(f"analysis {site.id}") as won:
        while won:
            with database.read() as transaction:
                waiting = [
                    revision
                    for revision in geometry.read_history(transaction, site)
                    if revision.awaits in stages
                ]
            if not waiting:
                break
            revision = min(reversed(waiting), key=lambda revision: revision.awaits != "space")
            (_analyse_space if revision.awaits == "space" else _analyse_daylight)(
                database, site, revision, on_progress
            )
            with database.write() as transaction:
                rebuild_geometry(transaction, site)
        return won


def _analyse_space(database: Database, site: Site, revision: Revision, on_progress: OnStageProgress) -> None:
    with database.read() as transaction:
        building = geometry.read_revision(transaction, revision)
        wanted = fingerprints(transaction, site, building)["space"]
        known = analyses.read_findings(transaction, wanted)
    lacking = {
        fingerprint: storey
        for storey, fingerprint in zip(building.storeys, wanted, strict=True)
        if fingerprint not in known
    }
    on_progress("space", 0)
    # In this process, one storey already keeps every core busy.
    with find_cluster(database, "space") or Pool() as pool:
        results = in_order(pool, partial(compute_storey_space, building), lacking.values(), ahead=pool.size)
        for done, (fingerprint, result) in enumerate(zip(lacking, results, strict=True), 1):
            with database.write() as transaction:
                analyses.save_analysis(transaction, fingerprint, *result)
            on_progress("space", done / len(lacking))


def _analyse_daylight(
    database: Database, site: Site, revision: Revision, on_progress: OnStageProgress
) -> None:
    with database.read() as transaction:
        building = geometry.read_revision(transaction, revision)
        wanted = fingerprints(transaction, site, building)["daylight"]
        cells = [analyses.read_cells(transaction, storey) for storey in building.storeys]
        weather = analyses.read_stored_weather(transaction, site)
    cluster = find_cluster(database, "daylight")
    report = (lambda _: None) if cluster else partial(on_progress, "daylight")
    with cluster or Pool() as pool:
        (results,) = in_order(
            pool, partial(compute_zone_daylight, building, cells, weather), [report], ahead=1
        )
    with database.write() as transaction:
        for fingerprint, result in zip(wanted, results, strict=True):
            analyses.save_analysis(transaction, fingerprint, *result)
