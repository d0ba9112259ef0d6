from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse

from api.http.access import At, From, Limit, OneStorey, ReadKey, ReadSite, Store, StoreyKey, To
from api.operations import estimates, heatmaps, stress, timeline
from twin.times import parse_period

router = APIRouter(tags=["Stress"])

_HEATMAP = "/buildings/{building}/storeys/{storey:path}/heatmap"

ByCell = Annotated[bool, Query(description="Also give each cell of the zones with data.")]


class GeoJSONResponse(JSONResponse):
    media_type = "application/geo+json"


@router.get("/scale")
def show_scale(_: ReadKey) -> estimates.Scale:
    """The fixed bands and colours, for a legend."""
    return estimates.show_scale()


@router.get("/buildings/{building}/latest")
def show_latest(database: Store, site: ReadSite) -> stress.Latest:
    """Every zone's last value, with its age, band, colour and GlobalId."""
    return stress.show_latest(database, site)


@router.get("/buildings/{building}/worst")
def rank_zones(
    database: Store,
    site: ReadSite,
    start: From = None,
    end: To = None,
    by: Annotated[
        stress.RankBy | None,
        Query(
            description="By default person-hours in the high band if every zone counts people, else hours."
        ),
    ] = None,
    limit: Limit = 10,
) -> stress.Ranking:
    """The worst zones of a period, each with its coverage."""
    return stress.rank_zones(database, site, parse_period(start, end, site.timezone), by=by, limit=limit)


@router.get("/buildings/{building}/timeline")
def show_timeline(
    database: Store,
    site: ReadSite,
    storey: OneStorey = None,
    step: Annotated[str, Query(description="A whole number of h, d or w.", examples=["6h"])] = "1d",
) -> timeline.Timeline:
    """When there is data, for how many zones, and how high the worst of them was."""
    return timeline.show_timeline(database, site, storey, step)


@router.get("/buildings/{building}/nearest")
def find_nearest(
    database: Store, site: ReadSite, storey: OneStorey = None, at: At = None
) -> timeline.Nearest:
    """The minutes with data on either side of an instant, which is now by default."""
    return timeline.find_nearest(database, site, storey, at)


@router.get(_HEATMAP, response_model=heatmaps.Heatmap)
def show_heatmap(
    database: Store,
    site: ReadSite,
    storey: StoreyKey,
    at: At = None,
    start: From = None,
    end: To = None,
    cells: ByCell = False,
) -> Response:
    """Each zone's stress in the minute of `at`, or its mean over a period."""
    period = heatmaps.parse_moment(at, start, end, site.timezone)
    return Response(
        heatmaps.show_heatmap_as_json(database, site, storey, period, by_cell=cells),
        media_type="application/json",
    )


@router.get(f"{_HEATMAP}/compact")
def show_compact_heatmap(
    database: Store, site: ReadSite, storey: StoreyKey, at: At = None, start: From = None, end: To = None
) -> heatmaps.CompactHeatmap:
    """The same as a list for each field, without names and drivers, for clients that ask often."""
    period = heatmaps.parse_moment(at, start, end, site.timezone)
    return heatmaps.show_compact_heatmap(database, site, storey, period)


@router.get(f"{_HEATMAP}.geojson", response_class=GeoJSONResponse)
def show_heatmap_as_geojson(
    database: Store,
    site: ReadSite,
    storey: StoreyKey,
    at: At = None,
    start: From = None,
    end: To = None,
    cells: ByCell = False,
) -> heatmaps.FeatureCollection:
    """The same, as outlines in local metres."""
    period = heatmaps.parse_moment(at, start, end, site.timezone)
    return heatmaps.heatmap_as_geojson(*heatmaps.show_heatmap(database, site, storey, period, by_cell=cells))


@router.get(f"{_HEATMAP}.png", response_class=Response, responses={200: {"content": {"image/png": {}}}})
def show_heatmap_as_png(
    database: Store, site: ReadSite, storey: StoreyKey, at: At = None, start: From = None, end: To = None
) -> Response:
    """The same, as a picture with its legend."""
    from api.pictures.heatmap import draw_heatmap

    period = heatmaps.parse_moment(at, start, end, site.timezone)
    return Response(
        draw_heatmap(*heatmaps.show_heatmap(database, site, storey, period, by_cell=True)),
        media_type="image/png",
    )
