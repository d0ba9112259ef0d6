"""The routes and commands that `surface` leaves, on the demo station and on ten times its zones."""

import json
import shlex
import sys
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import httpx2
from typer.main import get_command
from typer.testing import CliRunner

from api.cli.main import app
from api.http.app import create_app
from benchmarks import surface
from benchmarks.ingest import COLUMNS, write_file
from benchmarks.measure import scratch_store
from benchmarks.stations import FIRST_DAY, station_api
from tests.support.alerts import LOUD
from tests.support.bundles import write_bundle
from tests.support.receivers import web_receiver
from tests.support.server import wait_for
from tests.support.weather import synthetic_epw
from twin.settings import Settings

_SCENARIO = FIRST_DAY | {"name": "Quieter", "change": [{"channel": "noise", "add": -6}]}
_WHY_NOT_HERE = {
    "never ends; see `live` and `soak`": ("serve", "worker", "demo", "GET /events"),
    "timed by `line_protocol`": ("POST /api/v2/write",),
    "timed by `whatif`": ("POST /whatif",),
    "timed by `report`": ("report",),
    "timed by `backfill`": ("infer",),
    "timed by `space`": ("space",),
    "timed by `study`": ("study simulate", "train"),
    "timed by `restoration`": ("restoration simulate", "restoration train"),
    "the feed is timed by `mqtt` and `camera`": ("mqtt add", "camera add", "camera run", "feeds remove"),
    "its route is timed, and to repeat it would be slow": ("compare", "reports delete"),
    "needs PyTorch and downloaded weights": ("camera export",),
    "its size is a study's, not a building's": (
        *("study new", "study check", "walk", "models evaluate"),
        *("restoration new", "restoration prepare", "restoration scenes"),
    ),
}


@dataclass
class Stopwatch:
    """Names each timing as the OpenAPI document and the command tree do."""

    api: httpx2.Client
    env: Mapping[str, str]
    places: dict[str, object]
    seconds: dict[str, float] = field(default_factory=dict)

    def route(self, name: str, **request: Any) -> Any:
        method, path = name.partition(",")[0].split()
        path = path.format(**self.places)
        url = self.api.base_url.join(
            path if path.startswith("/api/") else f"/api/v1/buildings/1{path}".rstrip("/")
        )
        start = time.perf_counter()
        reply = self.api.request(method, url, **request)
        assert reply.is_success, f"{name}: {reply.text}"
        is_json = reply.content and reply.headers["content-type"] == "application/json"
        answer = reply.json() if is_json else None
        if reply.status_code == 202:
            self.places["job"] = answer["id"]
            wait_for(partial(self._is_done, answer["id"]), seconds=600)
        self.seconds[name] = time.perf_counter() - start
        return answer

    def _is_done(self, job: int) -> bool:
        found = self.api.get(self.api.base_url.join(f"/api/v1/jobs/{job}")).json()
        assert found["error"] is None, found["error"]
        return found["state"] == "done"

    def command(self, name: str, arguments: str = "", **env: str) -> str:
        """In this process, as start-up would hide how the short ones grow."""
        words = [word.format(**self.places) for word in shlex.split(f"{name.partition(',')[0]} {arguments}")]
        start = time.perf_counter()
        done = CliRunner().invoke(app, words, env={**self.env, **env}, catch_exceptions=False)
        self.seconds[name] = time.perf_counter() - start
        assert done.exit_code == 0, f"{name}: {done.output}"
        return done.stdout


def _write_inputs(folder: Path, zones: list[int]) -> None:
    """The sensor list and the readings, an hour of each zone, grow with the building."""
    write_file(folder / "readings.csv", list(map(str, zones)), 60 * len(zones) * len(COLUMNS))
    for name in ("a", "b"):
        (folder / f"{name}.csv").write_text("sensor,zone\n" + "".join(f"{name}{z},{z}\n" for z in zones))
    (folder / "scenario.json").write_text(json.dumps(_SCENARIO))
    (folder / "weather.epw").write_bytes(synthetic_epw())
    write_bundle(folder / "model.zip")


def _upload(folder: Path, name: str, field: str = "file") -> dict[str, tuple[str, bytes]]:
    return {field: (name, (folder / name).read_bytes())}


def _computing_routes(watch: Stopwatch, folder: Path) -> None:
    route, places = watch.route, watch.places
    places["name"] = _SCENARIO["name"]
    route("POST /scenarios", json=_SCENARIO)
    for name in ("GET /scenarios/{name}", "GET /scenario-results/{name}", "DELETE /scenarios/{name}"):
        route(name)
    route("POST /advice", json=FIRST_DAY | {"zone": str(places["zone"]), "geometry": False})
    route("POST /reports", json={"date": FIRST_DAY["from"]})
    places["report"] = route("GET /api/v1/jobs/{job}/result")["id"]
    for part in ("", "/html", "/figures"):
        route(f"GET /reports/{{report}}{part}")
    watch.command("reports get", "{report} -o {folder}/report.html")
    route("DELETE /reports/{report}")
    designs = _upload(folder, "station.ifc", "a") | _upload(folder, "station.ifc", "b")
    route("POST /api/v1/comparisons, no daylight", files=designs, data={"options": '{"daylight": false}'})
    route("GET /api/v1/jobs/{job}")
    route("GET /api/v1/jobs/{job}/report")
    watch.command("jobs result", "{job}")
    for cancel in (
        partial(route, "POST /api/v1/jobs/{job}/cancel"),
        partial(watch.command, "jobs cancel", "{job}"),
    ):
        places["job"] = watch.api.post("whatif", params={"job": True}, json=_SCENARIO).json()["id"]
        cancel()


def _alerts(watch: Stopwatch, zones: list[int], url: str) -> None:
    route, command, places = watch.route, watch.command, watch.places
    places |= {"name": "High", "url": url}
    route("POST /alert-rules", json={"name": "High", "threshold": 60, "duration": "1m"})
    command("alerts rules set", "Higher --threshold 99")
    route("POST /destinations", json={"name": "High", "kind": "webhook", "url": url})
    command("destinations set", "Other webhook {url}")
    now = int(time.time())
    rows = [{"zone": str(zone), "time": now - 60 * ago, **LOUD} for zone in zones for ago in range(4)]
    route("POST /readings, four of each zone", json={"readings": rows})
    alerts = wait_for(lambda: watch.api.get("alerts").json()["items"])
    places |= {"alert": alerts[0]["id"], "another": alerts[-1]["id"]}
    route("GET /alerts/{alert}")
    for verb in ("acknowledge", "clear"):
        route(f"POST /alerts/{{alert}}/{verb}")
        command(f"alerts {verb}", "{another}")
    for method, verb in (("POST", "test"), ("POST", "retry"), ("GET", "messages")):
        route(f"{method} /destinations/{{name}}/{verb}")
        command(f"destinations {verb}", "Other")
    for name in ("alerts", "alerts rules", "destinations"):
        command(name)
    route("DELETE /alert-rules/{name}")
    command("alerts rules remove", "Higher")
    route("DELETE /destinations/{name}")
    command("destinations remove", "Other")


def _editing_routes(watch: Stopwatch, folder: Path, zones: list[int]) -> None:
    route, places = watch.route, watch.places
    route("POST /api/v1/keys", json={"name": places["name"], "scope": "read"})
    route("DELETE /api/v1/keys/{name}")
    route("POST /sensors, one a zone", json=[{"name": f"c{zone}", "zone": str(zone)} for zone in zones])
    route("POST /sensors/import, one a zone", files=_upload(folder, "a.csv"))
    route("POST /loads/preview", files=_upload(folder, "readings.csv"))
    places["load"] = route("POST /loads", files=_upload(folder, "readings.csv"))["load_id"]
    route("DELETE /loads/{load}")
    route("PATCH /zones/{zone}", json={"hours": "Mo-Fr 06:00-22:00"})
    route("PUT /zones/{zone}/parts", json={"parts": 2})
    route("DELETE /zones/{zone}/parts")
    ends = {"source": str(places["zone"]), "target": "outside"}
    route("PUT /links", json=ends)
    route("DELETE /links", params=ends)
    route("PUT /weather", files=_upload(folder, "weather.epw"))
    route("DELETE /weather")
    route("POST /ifc", files=_upload(folder, "station.ifc"))
    places["model"] = route("POST /api/v1/models", files=_upload(folder, "model.zip"))["name"]
    route("POST /models", json={"name": places["model"]})
    route("DELETE /models/last")
    route("PATCH /", json={"neutral_temperature": 25})


def _commands(watch: Stopwatch) -> None:
    command = watch.command
    command("analyse")
    command("whatif", "{folder}/scenario.json --save")
    for verb in ("show", "run", "delete"):
        command(f"scenarios {verb}", "Quieter")
    command("keys add", "gateway")
    command("keys revoke", "gateway")
    command("sensors import, one a zone", "{folder}/b.csv")
    command("sensors set", "omni --zone {zone}")
    command("sensors retire", "omni")
    command("ingest", "{folder}/readings.csv")
    for name in ("loads", "buildings", "feeds", "scenarios", "reports", "jobs", "keys list"):
        command(name)
    command("undo")
    command("zones set", "{zone} --hours 'Mo-Fr 07:00-22:00'")
    command("zones split", "{zone} --parts 2")
    command("zones join", "{zone}")
    for verb in ("set", "remove", "reset"):
        command(f"links {verb}", "{zone} outside")
    command("import, again", "{folder}/station.ifc --building 1")
    command("models add", "{folder}/model.zip")
    command("models show", "{model}")
    command("models activate", "{model}")
    command("models rollback")
    command("buildings set", "--neutral-temperature 24")
    command("backup", "{folder}/backup")
    with scratch_store() as (_, empty):
        command("restore", "{folder}/backup", **empty)
    with scratch_store() as (_, empty):
        command("move", empty["ROOMTONE_DATABASE_URL"])
    command("retention, purging the day", "--readings 30 --minutes 30 --hours 30 --yes")


def _command_names(command: Any, words: tuple[str, ...] = ()) -> Iterator[str]:
    children = getattr(command, "commands", {})
    if not children or command.invoke_without_command:
        yield " ".join(words)
    for word, child in children.items():
        yield from _command_names(child, (*words, word))


def _route_names() -> Iterator[str]:
    for path, methods in create_app(None, Settings()).openapi()["paths"].items():
        yield from (
            surface.name_route(each, path) for each in methods if not surface.is_timed_here(each, path)
        )


def time_everything(folder: Path, env: Mapping[str, str]) -> dict[str, float]:
    with station_api(env) as api:
        zones = [zone["id"] for zone in api.get("zones").json()["items"]]
        _write_inputs(folder, zones)
        places = {"folder": folder, "zone": surface.worst_and_another(api)[0]["id"]}
        watch = Stopwatch(api, {**env, "ROOMTONE_ANALYSE": "none"}, places)
        _computing_routes(watch, folder)
        _editing_routes(watch, folder, zones)
    _commands(watch)
    with station_api(env) as watch.api, web_receiver() as receiver:
        _alerts(watch, zones, receiver.url)
        another = {"name": "Another", "new": True, "timezone": "UTC"}
        watch.route("POST /api/v1/buildings", files=_upload(folder, "station.ifc"), data=another)
    return watch.seconds


def main() -> None:
    timed = {name.partition(",")[0] for name in surface.print_growth(time_everything, zones=600)}
    left = {*_route_names(), *_command_names(get_command(app))} - timed - surface.COMMANDS.keys()
    print("Timed neither here nor by `surface`")
    for reason, names in _WHY_NOT_HERE.items():
        print(f"  {', '.join(names)}: {reason}")
        left -= set(names)
    if left:
        sys.exit(f"No timing and no reason: {', '.join(sorted(left))}")
