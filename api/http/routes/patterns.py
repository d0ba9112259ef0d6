from fastapi import APIRouter

from api.http.access import From, Limit, OneStorey, OneZone, ReadSite, Store, To
from api.operations import episodes, week
from twin.times import parse_period

router = APIRouter(prefix="/buildings/{building}", tags=["Stress"])


@router.get("/episodes")
def list_episodes(
    database: Store,
    site: ReadSite,
    zone: OneZone = None,
    start: From = None,
    end: To = None,
    order: episodes.Order = "worst",
    limit: Limit = 20,
) -> episodes.Episodes:
    """The events of high stress, each with its peak and its driver."""
    period = parse_period(start, end, site.timezone)
    return episodes.list_episodes(database, site, period, zone=zone, limit=limit, order=order)


@router.get("/week")
def show_week(
    database: Store,
    site: ReadSite,
    zone: OneZone = None,
    storey: OneStorey = None,
    start: From = None,
    end: To = None,
) -> week.Week:
    """Each zone's mean for every hour of every weekday."""
    return week.show_week(database, site, parse_period(start, end, site.timezone), zone=zone, storey=storey)
