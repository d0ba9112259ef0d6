from typing import Annotated

from fastapi import APIRouter, Query

from api.http.access import Cursor, From, Limit, ManageSite, OneStorey, ReadSite, Store, To, ZoneKey
from api.http.limits import LimitedRoute
from api.operations import edits, readings, stress, zones
from api.operations.answers import Page, page_of
from twin.channels import CHANNELS
from twin.times import parse_period

router = APIRouter(prefix="/buildings/{building}/zones", tags=["Zones"], route_class=LimitedRoute)


@router.get("")
def list_zones(
    database: Store, site: ReadSite, storey: OneStorey = None, cursor: Cursor = None, limit: Limit = 1000
) -> Page[zones.ZoneInfo]:
    return page_of(zones.list_zones(database, site, storey=storey), cursor, limit)


@router.get("/{zone:path}/readings")
def list_readings(
    database: Store,
    site: ReadSite,
    zone: ZoneKey,
    channel: Annotated[str, Query(json_schema_extra={"enum": list(CHANNELS)}, examples=["noise"])],
    start: From = None,
    end: To = None,
    cursor: Cursor = None,
    limit: Limit = 1000,
) -> Page[readings.Reading]:
    """As measured, oldest first."""
    return readings.list_readings(
        database, site, zone, channel, parse_period(start, end, site.timezone), cursor, limit
    )


@router.get("/{zone:path}/stress")
def list_stress(
    database: Store,
    site: ReadSite,
    zone: ZoneKey,
    start: From = None,
    end: To = None,
    step: Annotated[str, Query(description="A whole number of s, m, h, d or w.", examples=["15m"])] = "1h",
    cursor: Cursor = None,
    limit: Limit = 1000,
) -> Page[stress.StressPoint]:
    """Steps follow the building's clock. Those with no data are left out, so a page may hold fewer than `limit`."""
    return stress.list_stress(
        database, site, zone, parse_period(start, end, site.timezone), step, cursor, limit
    )


@router.put("/{zone:path}/parts")
def split_zone(
    database: Store, site: ManageSite, zone: ZoneKey, how: edits.ZoneSplit
) -> Page[zones.ZoneInfo]:
    """Split a zone. Its parts share its readings until they have their own."""
    return Page(items=edits.split(database, site, zone, how), next=None)


@router.delete("/{zone:path}/parts")
def join_zone(database: Store, site: ManageSite, zone: ZoneKey) -> zones.ZoneInfo:
    """Make a split zone whole again."""
    return edits.split(database, site, zone, None)[0]


@router.patch("/{zone:path}")
def change_zone(database: Store, site: ManageSite, zone: ZoneKey, change: edits.ZoneChange) -> zones.ZoneInfo:
    """Rename, retype or exclude a zone, or set its opening hours. This survives later imports."""
    return edits.change_zones(database, site, [zone], change)[0]


# Last, since a zone's name may hold slashes.
@router.get("/{zone:path}")
def show_zone(database: Store, site: ReadSite, zone: ZoneKey) -> zones.ZoneInfo:
    return zones.show_zone(database, site, zone)
