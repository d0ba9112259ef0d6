"""Starting the slower analyses, and choosing the weather for daylight."""

import time
from collections.abc import Sequence
from typing import BinaryIO

from api.operations.answers import printable
from api.operations.buildings import BuildingInfo, describe
from twin.analysis.analyst import OnStageProgress, analyse_site
from twin.analysis.upkeep import lock_geometry, rebuild_geometry
from twin.daylight.weather import MAX_WEATHER_BYTES, read_weather
from twin.store import analyses, geometry
from twin.store.buildings import Site
from twin.store.database import Database
from twin.store.geometry import Stage


def set_weather(database: Database, site: Site, name: str, file: BinaryIO | None) -> BuildingInfo:
    """With no file, daylight goes back to the daylight factor."""
    content = file.read(MAX_WEATHER_BYTES + 1) if file else None
    if content is not None:
        read_weather(content, printable(name))
    with database.write() as transaction:
        lock_geometry(transaction, site)
        analyses.save_weather(transaction, site, printable(name), content)
        rebuild_geometry(transaction, site)
        return describe(transaction, site)


def analyse(
    database: Database, site: Site, stages: Sequence[Stage], on_progress: OnStageProgress
) -> BuildingInfo:
    """Returns once they are done, whether by this process or by a worker."""
    while True:
        with database.read() as transaction:
            building = describe(transaction, site)
            if not any(revision.awaits in stages for revision in geometry.read_history(transaction, site)):
                return building
        if not analyse_site(database, site, stages, on_progress):
            time.sleep(0.5)
