"""What a key may do, and the parameters that routes share."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Query, Request, Security
from fastapi.security import HTTPBearer

from api.operations.answers import MAX_PAGE, printable
from twin.errors import NotFound
from twin.store import buildings
from twin.store.buildings import Site
from twin.store.database import Database
from twin.store.keys import Key
from twin.times import FOREVER

_BEARER = HTTPBearer(scheme_name="key", description="A key from `roomtone keys add`.", auto_error=False)


async def _database(request: Request) -> Database:
    return request.app.state.database


Store = Annotated[Database, Depends(_database)]


def _key_with(scope: str) -> Callable[..., Awaitable[Key]]:
    async def check(request: Request, _: Annotated[object, Security(_BEARER, scopes=[scope])]) -> Key:
        key: Key = request.state.key
        if key.scope not in (scope, "manage"):
            raise HTTPException(
                403, f"This needs a key with the {scope} scope, and this one has {key.scope}."
            )
        return key

    return check


def _sites_of(database: Database, key: Key) -> list[Site]:
    with database.read() as transaction:
        return [site for site in buildings.list_sites(transaction) if key.building_id in (None, site.id)]


def _site_with(scope: str) -> Callable[..., Site]:
    def find(
        database: Store,
        key: Annotated[Key, Depends(_key_with(scope))],
        building: Annotated[str, Path(description="Its id or name.", examples=["1"])],
    ) -> Site:
        if site := buildings.match_site(_sites_of(database, key), building):
            return site
        raise NotFound(f"There is no building {building!r} for this key; see /api/v1/buildings.")

    return find


def _site_of_bucket(
    database: Store,
    key: Annotated[Key, Depends(_key_with("ingest"))],
    bucket: Annotated[str, Query(description="A building's id or name, if the key has several.")] = "",
) -> Site:
    sites = _sites_of(database, key)
    if site := sites[0] if len(sites) == 1 else buildings.match_site(sites, bucket):
        return site
    # Telegraf drops its batch on a 404. On a 403 it logs the message and keeps the batch.
    cure = "set it to a building's id or name" if sites else "add one with `roomtone import FILE.ifc`"
    raise HTTPException(403, f"The bucket {printable(bucket)!r} names no building; {cure}.")


ReadKey = Annotated[Key, Depends(_key_with("read"))]
ManageKey = Annotated[Key, Depends(_key_with("manage"))]
ReadSite = Annotated[Site, Depends(_site_with("read"))]
IngestSite = Annotated[Site, Depends(_site_with("ingest"))]
BucketSite = Annotated[Site, Depends(_site_of_bucket)]
ManageSite = Annotated[Site, Depends(_site_with("manage"))]

_TIME = "ISO 8601 or `now`; without an offset, the building's local time."

ZoneKey = Annotated[str, Path(description="Its id, GlobalId or unique name.", examples=["1000012"])]
StoreyKey = Annotated[str, Path(description="Its name or GlobalId.", examples=["B2 Platforms"])]
OneZone = Annotated[str | None, Query(description="Only this zone, by id, GlobalId or unique name.")]
OneStorey = Annotated[str | None, Query(description="Only this storey, by name or GlobalId.")]
At = Annotated[str | None, Query(description=_TIME, examples=["2026-03-02T08:30:00+08:00"])]
From = Annotated[
    str | None,
    Query(
        alias="from",
        description=f"{_TIME} By default, the first stored.",
        examples=["2026-03-02T08:00:00+08:00"],
    ),
]
To = Annotated[
    str | None,
    Query(alias="to", description="Not included. By default, all that is stored.", examples=["2026-03-03"]),
]
Cursor = Annotated[int | None, Query(ge=0, lt=FOREVER, description="The `next` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE, description="Items per page.")]
