from typing import Annotated, Literal

from fastapi import APIRouter, Form, UploadFile

from api.http.access import Cursor, Limit, ManageSite, ReadSite, Store
from api.http.limits import LimitedRoute
from api.http.uploads import saved
from api.operations import feeds, sensor_changes, sensors
from api.operations.answers import Page, page_of
from ingest.tables.options import DateOrder, ReadOptions

router = APIRouter(prefix="/buildings/{building}", tags=["Sensors"], route_class=LimitedRoute)


@router.get("/sensors")
def list_sensors(
    database: Store, site: ReadSite, cursor: Cursor = None, limit: Limit = 1000
) -> Page[sensors.SensorInfo]:
    """Every sensor that is registered or has been heard from, with its health."""
    return page_of(sensors.list_sensors(database, site), cursor, limit)


@router.post("/sensors")
def change_sensors(
    database: Store, site: ManageSite, changes: list[sensor_changes.SensorChange]
) -> Page[sensors.SensorInfo]:
    """Register, place, move or retire sensors and counters, all or none. What one read before stays where it was."""
    return Page(items=sensor_changes.set_sensors(database, site, changes), next=None)


@router.post("/sensors/import")
def import_sensors(
    database: Store,
    site: ManageSite,
    file: UploadFile,
    date_order: Annotated[DateOrder | None, Form()] = None,
    decimal: Annotated[Literal[".", ","] | None, Form()] = None,
    sheet: Annotated[str | None, Form()] = None,
    encoding: Annotated[str | None, Form()] = None,
    dry_run: Annotated[bool, Form(description="Report what would change, and store nothing.")] = False,
) -> sensor_changes.ListResult:
    """Register and place sensors from a CSV or Excel list, all or none, as `roomtone sensors import` does."""
    options = ReadOptions(
        site.timezone, date_order=date_order, decimal=decimal, sheet=sheet, encoding=encoding
    )
    with saved([file]) as [(name, path)]:
        return sensor_changes.import_sensors(database, site, path, options, name=name, dry_run=dry_run)


@router.get("/feeds")
def list_feeds(
    database: Store, site: ReadSite, cursor: Cursor = None, limit: Limit = 1000
) -> Page[feeds.FeedInfo]:
    """Brokers, cameras and pushed feeds, with their state and counts."""
    return page_of(feeds.list_feeds(database, site), cursor, limit)
