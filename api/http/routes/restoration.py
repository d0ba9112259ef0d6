from fastapi import APIRouter

from api.http.access import Cursor, Limit, OneStorey, ReadSite, Store, ZoneKey
from api.operations.answers import Page, page_of
from api.operations.restoration import scores

router = APIRouter(tags=["Restoration"])


@router.get("/buildings/{building}/restoration")
def list_restoration(
    database: Store, site: ReadSite, storey: OneStorey = None, cursor: Cursor = None, limit: Limit = 1000
) -> Page[scores.ZoneRestoration]:
    """How restorative each zone's geometry is, why, and what to aim for."""
    return page_of(scores.list_restoration(database, site, storey=storey), cursor, limit)


@router.get("/buildings/{building}/zones/{zone:path}/restoration")
def show_restoration(database: Store, site: ReadSite, zone: ZoneKey) -> scores.ZoneRestoration:
    return scores.list_restoration(database, site, zone=zone)[0]
