import gzip
import io
import zlib
from typing import Annotated, Literal

from fastapi import APIRouter, Header, HTTPException, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from api.http.access import BucketSite, IngestSite, Store
from api.http.limits import MAX_BODY_MB, LimitedRoute, Limits
from api.operations import write
from twin.errors import TooLarge

router = APIRouter(tags=["Sensors"], route_class=LimitedRoute)
influx_router = APIRouter(prefix="/api/v2", tags=["Sensors"], route_class=LimitedRoute)

_LINES = {"type": "string", "examples": ["air,zone=101 temperature=23.5,co2=640i 1772409600000000000"]}
_REFUSED = {"description": "How many lines and readings were refused, and one.", "schema": {"type": "string"}}


@router.post("/buildings/{building}/readings")
@Limits(most_values=1_000_000)
def write_readings(database: Store, site: IngestSite, batch: write.ReadingBatch) -> write.WriteResult:
    """Store up to 100,000 rows and 500,000 readings. The good ones are kept, and the reply names the others."""
    return write.write_rows(database, site, batch)


@influx_router.post(
    "/write",
    status_code=204,
    responses={204: {"description": "Committed.", "headers": {"Roomtone-Refused": _REFUSED}}},
    openapi_extra={"requestBody": {"content": {"text/plain": {"schema": _LINES}}}},
)
async def write_line_protocol(
    request: Request,
    database: Store,
    site: BucketSite,
    precision: Annotated[Literal["ns", "us", "ms", "s"], Query(description="Of the timestamps.")] = "ns",
    content_encoding: Annotated[str, Header(examples=["gzip"])] = "identity",
) -> Response:
    """InfluxDB line protocol, up to 500,000 fields. A `zone` or `sensor` tag places a line; fields are channels."""
    body = await request.body()
    refused = await run_in_threadpool(
        lambda: write.write_lines(database, site, _unpacked(body, content_encoding), precision=precision)
    )
    return Response(status_code=204, headers={"Roomtone-Refused": refused} if refused else None)


def _unpacked(body: bytes, encoding: str) -> bytes:
    if encoding.lower() in ("", "identity"):
        return body
    if encoding.lower() != "gzip":
        raise HTTPException(415, "That Content-Encoding is not supported; use gzip or none.")
    try:
        body = gzip.GzipFile(fileobj=io.BytesIO(body)).read((MAX_BODY_MB << 20) + 1)
    except (OSError, EOFError, zlib.error):
        raise HTTPException(400, "The body is not whole gzip; check its Content-Encoding.") from None
    if len(body) > MAX_BODY_MB << 20:
        raise TooLarge(f"The request unpacks to over {MAX_BODY_MB} MB; send it in smaller parts.")
    return body
