from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form, HTTPException, Query, Response, UploadFile

from api.http.access import At, Cursor, Limit, ManageKey, ManageSite, ReadKey, ReadSite, Store, StoreyKey
from api.http.limits import LimitedRoute
from api.http.uploads import saved
from api.operations import buildings, choices, edits, heatmaps, imports, zones
from api.operations.answers import Page, page_of
from api.operations.buildings import BuildingChange, BuildingInfo
from api.operations.imports import ImportResult
from twin.errors import NotFound

router = APIRouter(tags=["Buildings"], route_class=LimitedRoute)

Yes = Annotated[bool, Form(description="Confirms a revision that removes zones.")]
DryRun = Annotated[bool, Form(description="Preview the result, and store nothing.")]
Since = Annotated[str | None, Form(description="When a revision took effect; by default now.")]


@router.get("/choices")
def list_choices(_: ReadKey) -> choices.Choices:
    """Channels with their units, zone types and kinds of link."""
    return choices.list_choices()


@router.get("/buildings")
def list_buildings(
    database: Store, key: ReadKey, cursor: Cursor = None, limit: Limit = 1000
) -> Page[BuildingInfo]:
    return page_of(buildings.list_buildings(database, only=key.building_id), cursor, limit)


@router.post("/buildings", status_code=201)
def import_building(
    database: Store,
    key: ManageKey,
    file: list[UploadFile],
    name: Annotated[str | None, Form(examples=["Central station"])] = None,
    timezone: Annotated[str | None, Form(examples=["Asia/Singapore"])] = None,
    neutral_temperature: Annotated[float | None, Form(allow_inf_nan=False, examples=[26])] = None,
    new: Annotated[bool, Form(description="Never a revision: a name that is taken is refused.")] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> ImportResult:
    """Import one or more IFC files as a building. A known name, or mostly known zones, makes it a revision."""
    if key.building_id is not None:
        raise HTTPException(403, "This key is limited to one building; post to that building's /ifc instead.")
    settings = BuildingChange(name=name, timezone=timezone, neutral_temperature=neutral_temperature)
    with saved(file) as files:
        return imports.import_files(
            database, files, settings, is_new=new, dry_run=dry_run, confirm=lambda _: yes
        )


@router.get("/buildings/{building}")
def show_building(database: Store, site: ReadSite) -> BuildingInfo:
    return buildings.list_buildings(database, only=site.id)[0]


@router.patch("/buildings/{building}")
def change_building(database: Store, site: ManageSite, change: BuildingChange) -> BuildingInfo:
    """A new time zone or neutral temperature rescores the building."""
    return buildings.change_building(database, site, change)


@router.post("/buildings/{building}/ifc")
def revise_building(
    database: Store,
    site: ManageSite,
    file: list[UploadFile],
    yes: Yes = False,
    dry_run: DryRun = False,
    since: Since = None,
) -> ImportResult:
    """Import a newer export. Zones keep their ids and history."""
    with saved(file) as files:
        return imports.import_files(
            database,
            files,
            BuildingChange(),
            revises=site,
            since=since,
            dry_run=dry_run,
            confirm=lambda _: yes,
        )


@router.get(
    "/buildings/{building}/ifc",
    response_class=Response,
    responses={200: {"content": {"application/octet-stream": {}}}},
)
def download_ifc(
    database: Store,
    site: ManageSite,
    number: Annotated[int, Query(ge=1, description="Which, of several.")] = 1,
) -> Response:
    """A file of the newest import, as it was given."""
    files = imports.read_ifc_files(database, site)
    if number > len(files):
        raise NotFound(f"{site.name} was imported from {len(files)} files; ask for a number up to that.")
    name, content = files[number - 1]
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(
        content, headers={"Content-Disposition": disposition}, media_type="application/octet-stream"
    )


@router.get("/buildings/{building}/corrections")
def list_corrections(database: Store, site: ReadSite) -> edits.Corrections:
    """The zones and links that differ from the model, removed links included."""
    return edits.list_corrections(database, site)


@router.get("/buildings/{building}/storeys")
def list_storeys(
    database: Store, site: ReadSite, cursor: Cursor = None, limit: Limit = 1000
) -> Page[zones.StoreyInfo]:
    """Lowest first."""
    return page_of(zones.list_storeys(database, site), cursor, limit)


@router.get("/buildings/{building}/storeys/{storey:path}/plan")
def show_plan(
    database: Store, site: ReadSite, storey: StoreyKey, at: At = None
) -> heatmaps.FeatureCollection:
    """Zones, walls, glass, doors and stairs as GeoJSON in local metres, told apart by `kind`.

    A zone's `label_at` is x, y and the free radius there.
    """
    return heatmaps.show_plan(database, site, storey, at)
