"""The scheduled analyses. When one is stopped, the storeys that are done stay stored."""

import logging
import sys
from collections.abc import Iterator

from api.children import become_child, run_sole_child
from twin.settings import Settings, read_settings
from twin.store import buildings, geometry
from twin.store.database import Database
from twin.store.geometry import Stage

STAGES: dict[str, tuple[Stage, ...]] = {"all": ("space", "daylight"), "space": ("space",), "none": ()}

_log = logging.getLogger("roomtone")


def analyse_in_background(database: Database, settings: Settings) -> Iterator[None]:
    with database.read() as transaction:
        waiting = geometry.sites_awaiting(transaction, STAGES[settings.analyse])
    if waiting:
        yield from run_sole_child(database, "scheduled analysis", __name__, settings)


def _analyse_everything() -> None:
    from twin.analysis.analyst import analyse_site

    become_child()
    settings = read_settings()
    stages = STAGES[settings.analyse]
    failed = False
    with Database(settings.store_url) as database:
        with database.read() as transaction:
            sites = buildings.list_sites(transaction)
        # Every building's quick analysis before any building's slow one.
        for count in range(1, len(stages) + 1):
            for site in sites:
                try:
                    analyse_site(database, site, stages[:count], lambda *_: None)
                except Exception:
                    _log.exception("The analysis of %r failed.", site.name)
                    failed = True
    sys.exit(failed)


if __name__ == "__main__":
    _analyse_everything()
