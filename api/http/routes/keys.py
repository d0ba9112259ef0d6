from typing import Literal

from fastapi import APIRouter, Response
from pydantic import Field

from api.http.access import Cursor, Limit, ManageKey, Store
from api.http.limits import LimitedRoute
from api.operations import keys
from api.operations.answers import Change, Page, page_of

router = APIRouter(prefix="/keys", tags=["Keys"], route_class=LimitedRoute)


class KeyRequest(Change):
    name: str = Field(examples=["twin-platform"])
    scope: Literal["read", "ingest", "manage"]
    building: int | str | None = Field(default=None, examples=[1])
    """The id or name of the one building that it opens. By default, all that the asking key does."""


@router.get("")
def list_keys(
    database: Store, key: ManageKey, cursor: Cursor = None, limit: Limit = 1000
) -> Page[keys.KeyInfo]:
    """Without their secrets. A key that is limited to one building sees only that building's."""
    return page_of(keys.list_keys(database, only=key.building_id), cursor, limit)


@router.post("", status_code=201)
def add_key(database: Store, key: ManageKey, wanted: KeyRequest, response: Response) -> keys.NewKey:
    """The secret is in this reply alone."""
    response.headers["Cache-Control"] = "no-store"
    site = keys.find_limit(database, wanted.building, only=key.building_id)
    return keys.add_key(database, wanted.name, wanted.scope, site)


@router.delete("/{name:path}", status_code=204)
def revoke_key(database: Store, key: ManageKey, name: str) -> None:
    keys.revoke_key(database, name, only=key.building_id)
