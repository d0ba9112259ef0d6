from typing import Annotated

from fastapi import APIRouter, Query, Response, UploadFile

from api.http.access import (
    At,
    Cursor,
    Limit,
    ManageSite,
    OneZone,
    ReadKey,
    ReadSite,
    Store,
    StoreyKey,
)
from api.http.limits import LimitedRoute
from api.operations import analysis, edits, layers, zones
from api.operations.answers import Page, page_of
from api.operations.buildings import BuildingInfo
from twin.metrics import Metrics

router = APIRouter(tags=["Space"], route_class=LimitedRoute)

_STOREY = "/buildings/{building}/storeys/{storey:path}"
Coordinate = Annotated[float, Query(ge=-1e9, le=1e9, description="In local metres.")]


@router.get("/layers")
def list_layers(_: ReadKey) -> Page[layers.LayerInfo]:
    """What a plan can show besides stress."""
    return Page(items=layers.list_layers(), next=None)


@router.get(
    f"{_STOREY}/layers/{{layer}}.png",
    response_class=Response,
    responses={200: {"content": {"image/png": {}}}},
)
def show_layer_as_png(
    database: Store, site: ReadSite, storey: StoreyKey, layer: str, at: At = None
) -> Response:
    from api.pictures.layers import draw_layer

    return Response(draw_layer(*layers.show_layer(database, site, storey, layer, at)), media_type="image/png")


@router.get(f"{_STOREY}/layers/{{layer}}")
def show_layer(database: Store, site: ReadSite, storey: StoreyKey, layer: str, at: At = None) -> layers.Layer:
    """Restoration, a spatial metric, a channel in the minute of `at`, or sensor health."""
    return layers.show_layer(database, site, storey, layer, at)[0]


@router.get(f"{_STOREY}/offsets")
def show_offsets(
    database: Store, site: ReadSite, storey: StoreyKey, at: At = None
) -> layers.CellValues | None:
    """What each cell adds to its zone's gsr_z, which never changes with time. Null until analysed."""
    return layers.show_offsets(database, site, storey, at)


@router.get(f"{_STOREY}/seat")
def show_seat(database: Store, site: ReadSite, storey: StoreyKey, x: Coordinate, y: Coordinate) -> Metrics:
    """The spatial metrics at one point."""
    return layers.show_seat(database, site, storey, x, y)


@router.get("/buildings/{building}/links")
def list_links(
    database: Store, site: ReadSite, zone: OneZone = None, cursor: Cursor = None, limit: Limit = 1000
) -> Page[zones.LinkInfo]:
    """The ways between zones, and the entrances."""
    return page_of(zones.list_links(database, site, zone=zone), cursor, limit)


@router.put("/buildings/{building}/links")
def change_link(database: Store, site: ManageSite, change: edits.LinkChange) -> Page[zones.LinkInfo]:
    """Replace whatever was found between two ends. Gives the first zone's links."""
    return Page(items=edits.change_link(database, site, change), next=None)


@router.delete("/buildings/{building}/links")
def reset_link(
    database: Store, site: ManageSite, ends: Annotated[edits.LinkEnds, Query()]
) -> Page[zones.LinkInfo]:
    """Drop the correction between two ends, and go back to what the model shows."""
    return Page(items=edits.change_link(database, site, ends), next=None)


@router.put("/buildings/{building}/weather")
def set_weather(database: Store, site: ManageSite, file: UploadFile) -> BuildingInfo:
    """An EPW file, with which daylight becomes sDA 300/50%. A worker then analyses it."""
    return analysis.set_weather(database, site, file.filename or "weather.epw", file.file)


@router.delete("/buildings/{building}/weather")
def remove_weather(database: Store, site: ManageSite) -> BuildingInfo:
    return analysis.set_weather(database, site, "", None)
