from importlib.resources import files
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Path, Query, Response
from fastapi.responses import FileResponse, StreamingResponse

from api.exports.geojson import ZoneFeatures
from api.http.access import At, From, ManageSite, OneStorey, OneZone, ReadKey, ReadSite, Store, To
from api.http.routes.stress import GeoJSONResponse
from api.operations import exports
from twin.store.buildings import Site
from twin.store.database import Database
from twin.wording import labelled

router = APIRouter(tags=["Exports"])

_DASHBOARD = str(files("api.exports") / "grafana.json")


def _choice(
    at: At = None,
    start: From = None,
    end: To = None,
    storey: OneStorey = None,
    zone: OneZone = None,
    step: Annotated[
        str | None, Query(description="Of a table's rows; by default 1h.", examples=["15m"])
    ] = None,
    table: Annotated[
        exports.Table | None, Query(description="What a table holds; by default predictions.")
    ] = None,
) -> exports.Choice:
    return exports.Choice(at, start, end, storey, zone, step, table)


Kind = Annotated[Literal["glb", "bcf", "csv", "parquet"], Path(examples=["csv"])]
Chosen = Annotated[exports.Choice, Depends(_choice)]


def _file_reply(*kinds: exports.Format) -> dict[str, Any]:
    content: dict[str, Any] = {exports.MEDIA_TYPES[kind]: {} for kind in kinds}
    return {"response_class": Response, "responses": {200: {"content": content}}}


@router.get("/buildings/{building}/export.ifc", **_file_reply("ifc"))
def export_ifc(database: Store, site: ManageSite, choice: Chosen) -> Response:
    """The model with a property set on each space. It holds the whole model, so a read key is not enough."""
    return _download(database, site, "ifc", choice)


@router.get("/buildings/{building}/export.ifczip", **_file_reply("ifczip"))
def export_ifczip(database: Store, site: ManageSite, choice: Chosen) -> Response:
    """The same in one archive, as a building of several files needs."""
    return _download(database, site, "ifczip", choice)


@router.get(
    "/buildings/{building}/export.geojson", response_class=GeoJSONResponse, response_model=ZoneFeatures
)
def export_geojson(database: Store, site: ReadSite, choice: Chosen) -> Response:
    """Zones in WGS 84 if the model is georeferenced, and otherwise in local metres."""
    return _download(database, site, "geojson", choice)


@router.get("/buildings/{building}/export.{kind}", **_file_reply("glb", "bcf", "csv", "parquet"))
def export_file(database: Store, site: ReadSite, kind: Kind, choice: Chosen) -> Response:
    """Zones as glTF, hot spots as BCF, or a streamed table. `Roomtone-Note` says what it holds."""
    return _download(database, site, kind, choice)


@router.get("/grafana.json", response_class=FileResponse)
def show_grafana_dashboard(_: ReadKey) -> FileResponse:
    """A Grafana dashboard for the SQL views."""
    return FileResponse(_DASHBOARD, filename="roomtone-grafana.json")


def _download(database: Database, site: Site, kind: exports.Format, choice: exports.Choice) -> Response:
    made = exports.export(database, site, kind, choice)
    name = f"{labelled(site.name, simulated=site.simulated)}.{kind}"
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "Roomtone-Note": made.note,
    }
    return StreamingResponse(iter(made.chunks), media_type=exports.MEDIA_TYPES[kind], headers=headers)
