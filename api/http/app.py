"""The web application: the API, and the page that uses it."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.staticfiles import StaticFiles

from api.analysis_job import STAGES
from api.http.access import ReadKey, Store
from api.http.gate import Gate
from api.http.limits import MAX_BODY_MB, new_queues
from api.http.problems import MEDIA_TYPE, Problem, explain_failures
from api.http.routes import (
    alerts,
    buildings,
    changes,
    comparisons,
    exports,
    jobs,
    journeys,
    keys,
    loads,
    models,
    patterns,
    reports,
    restoration,
    sensors,
    spaces,
    stress,
    whatif,
    write,
    zones,
)
from api.operations.answers import MAX_PAGE, Answer
from twin.settings import Settings
from twin.store.database import Database

_PREFIX = "/api/v1"
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_PROBLEM = {
    "description": "An RFC 9457 problem.",
    "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
}


class Health(Answer):
    status: Literal["ok"] = "ok"


class KeyRights(Answer):
    scope: str
    building_id: int | None
    """The one building that it is limited to, if any."""


class Service(Answer):
    analyses: tuple[str, ...]
    """Those that this server starts by itself."""


class _Viewer(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        reply = super().file_response(*arguments, **options)
        reply.headers.update(_PAGE_HEADERS)
        return reply


def create_app(
    database: Database,
    settings: Settings,
    *,
    sign_in_key: str | None = None,
    is_stopping: Callable[[], bool] = lambda: False,
) -> FastAPI:
    app = FastAPI(
        title="Roomtone",
        version=version("roomtone"),
        summary="Predicted stress by zone and time, for a building's digital twin.",
        description=(
            f"Limits: {MAX_PAGE:,} items a page, {settings.max_upload_mb} MB an upload, and {MAX_BODY_MB} MB any "
            "other body. Times come out in the building's zone, with their offset."
        ),
        openapi_url=f"{_PREFIX}/openapi.json",
        # The stock documentation pages load their scripts from the internet.
        docs_url=None,
        redoc_url=None,
        responses={"4XX": _PROBLEM, "5XX": _PROBLEM},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.database, app.state.is_stopping = database, is_stopping
    app.state.max_upload_mb, app.state.queues = settings.max_upload_mb, new_queues()
    explain_failures(app)
    for module in (
        buildings,
        restoration,
        zones,
        stress,
        spaces,
        loads,
        sensors,
        write,
        changes,
        models,
        whatif,
        journeys,
        keys,
        comparisons,
        reports,
        exports,
        jobs,
        alerts,
        patterns,
    ):
        app.include_router(module.router, prefix=_PREFIX)
    app.include_router(write.influx_router)

    @app.get(f"{_PREFIX}/health", tags=["Service"])
    def check_health(database: Store) -> Health:
        """Whether the database answers. It tells nothing else, and needs no key."""
        database.flavour()
        return Health()

    @app.get(f"{_PREFIX}/key", tags=["Service"])
    def show_key(key: ReadKey) -> KeyRights:
        """What the key of this request may do."""
        return KeyRights(scope=key.scope, building_id=key.building_id)

    @app.get(f"{_PREFIX}/service", tags=["Service"])
    def show_service(_: ReadKey) -> Service:
        return Service(analyses=STAGES[settings.analyse])

    viewer = _Viewer(directory=Path(__file__).parents[1] / "viewer", html=True)
    app.mount("/viewer", viewer)

    @app.get("/", include_in_schema=False)
    async def show_page(request: Request) -> Response:
        return await viewer.get_response("index.html", request.scope)

    app.add_middleware(
        Gate,
        database=database,
        sign_in_key=sign_in_key,
        open_paths={f"{_PREFIX}/health", f"{_PREFIX}/openapi.json"},
    )
    app.add_middleware(GZipMiddleware, minimum_size=4096, compresslevel=1)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=settings.cors_origins,
        allow_methods=["*"],
        allow_headers=["Authorization", "Content-Type", "Last-Event-ID"],
    )
    return app
