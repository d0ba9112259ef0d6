from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, UploadFile

from api.http.access import Cursor, IngestSite, Limit, ManageSite, ReadSite, Store
from api.http.limits import LimitedRoute
from api.http.uploads import saved
from api.operations import files, previews
from api.operations.answers import Page, page_of
from ingest.tables.options import DateOrder, ReadOptions

router = APIRouter(prefix="/buildings/{building}", tags=["Sensors"], route_class=LimitedRoute)


def _read_options(
    site: IngestSite,
    zone: Annotated[str | None, Form(examples=["101"])] = None,
    sensor: Annotated[str | None, Form()] = None,
    unit: Annotated[list[str] | None, Form(examples=[["voc=ppb"]])] = None,
    column: Annotated[list[str] | None, Form(examples=[["Temp 2=temperature"]])] = None,
    timezone: Annotated[
        str | None, Form(description="Of times with no offset, if not the building's.")
    ] = None,
    date_order: Annotated[DateOrder | None, Form()] = None,
    decimal: Annotated[Literal[".", ","] | None, Form()] = None,
    sheet: Annotated[str | None, Form()] = None,
    encoding: Annotated[str | None, Form()] = None,
) -> ReadOptions:
    return ReadOptions(
        timezone=timezone or site.timezone,
        zone=zone,
        sensor=sensor,
        units=files.parse_pairs(unit or (), "voc=ppb"),
        columns=files.parse_pairs(column or (), "Temp=temperature"),
        date_order=date_order,
        decimal=decimal,
        sheet=sheet,
        encoding=encoding,
    )


Options = Annotated[ReadOptions, Depends(_read_options)]


@router.post("/loads")
def load_file(
    database: Store,
    site: IngestSite,
    file: UploadFile,
    options: Options,
    dry_run: Annotated[bool, Form(description="Report what would happen, and store nothing.")] = False,
) -> files.LoadResult:
    """Load a CSV, TSV, Excel or Parquet file of readings. The fields are the options of `roomtone ingest`."""
    with saved([file]) as [(name, path)]:
        return files.load_file(database, site, path, options, name=name, dry_run=dry_run)


@router.post("/loads/preview")
def preview_file(
    database: Store, site: IngestSite, file: UploadFile, options: Options
) -> previews.LoadPreview:
    """A dry run with each column's first cells. A file that cannot be loaded yet gives a `question`."""
    with saved([file]) as [(name, path)]:
        return previews.preview_file(database, site, path, options, name=name)


@router.get("/loads")
def list_loads(
    database: Store, site: ReadSite, cursor: Cursor = None, limit: Limit = 1000
) -> Page[files.LoadInfo]:
    """Newest first."""
    return page_of(files.list_loads(database, site), cursor, limit)


@router.delete("/loads/{load}")
def undo_load(database: Store, site: ManageSite, load: int) -> files.UndoResult:
    """Take a load back, restore what it replaced, and rescore."""
    return files.undo(database, site, load)
