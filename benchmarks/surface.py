"""Every route that reads, and the commands that do, on the demo station and on 1,000 zones."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from urllib.parse import quote

import httpx2

from benchmarks.measure import run_command, scratch_store, seconds_of
from benchmarks.stations import FIRST_DAY, load_station, station_api
from tests.support.interchange import write_interchange
from twin.generate.station import write_station

_BUILDING = "/api/v1/buildings/{building}"
_EXPORTS = ("csv", "parquet", "geojson", "glb", "bcf", "ifc")
# A stream has no end, and the others need something to have been made first.
_LEFT_OUT = ("/events", "{name}", "{report}", "{job}", "{alert}")
_AT = "2026-03-02T08:30"
COMMANDS = {
    "status": "",
    "zones": "",
    "links": "",
    "sensors": "",
    "models": "",
    "latest": "",
    "worst": "",
    "readings": "--zone {zone} --channel noise",
    "stress": "--zone {zone}",
    "heatmap": "--storey {storey} -o {folder}/heatmap.png",
    "restoration zones": "",
    "journey": "{zone} {other}",
    "transitions": "",
    "advise": "--zone {zone}",
    "export": "-o {folder}/day.parquet",
}


def is_timed_here(method: str, path: str) -> bool:
    return method == "get" and not any(part in path for part in _LEFT_OUT)


def name_route(method: str, path: str) -> str:
    return f"{method.upper()} {path.removeprefix(_BUILDING) or '/'}"


def _routes(api: httpx2.Client, zone: dict, other: dict) -> Iterator[tuple[str, Callable[[], object]]]:
    places = {"building": 1, "zone": zone["id"], "storey": quote(zone["storey"]), "layer": "openness"}
    needs = {
        "readings": {"channel": "noise"},
        "seat": dict(zip("xy", zone["label_at"][:2], strict=True)),
        "journey": {"from": zone["id"], "to": other["id"], "at": _AT},
        "transitions": {"at": _AT},
        "heatmap": {"at": _AT},
        "compact": {"at": _AT},
        "export": FIRST_DAY,
    }
    for path, methods in api.get(api.base_url.join("/api/v1/openapi.json")).json()["paths"].items():
        if any(is_timed_here(method, path) for method in methods):
            for each in [path.replace("{kind}", kind) for kind in _EXPORTS] if "{kind}" in path else [path]:
                asked = needs.get(each.rpartition("/")[2].partition(".")[0], {})
                url = api.base_url.join(each.format(**places))
                yield name_route("get", each), partial(_get, api, url, asked)


def _get(api: httpx2.Client, url: httpx2.URL, asked: dict) -> None:
    reply = api.get(url, params=asked)
    assert reply.is_success, f"{url}: {reply.text}"


def time_everything(folder: Path, env: Mapping[str, str]) -> dict[str, float]:
    with station_api(env) as api:
        zone, other = worst_and_another(api)
        seconds = {name: seconds_of(call, repeats=2) for name, call in _routes(api, zone, other)}
    places = {"zone": zone["id"], "other": other["id"], "storey": zone["storey"], "folder": folder}
    for name, arguments in COMMANDS.items():
        words = [word.format(**places) for word in f"{name} {arguments}".split()]
        seconds[name] = run_command(*words, env=env).seconds
    return seconds


def worst_and_another(api: httpx2.Client) -> tuple[dict, dict]:
    worst, *_, other = api.get("worst").json()["zones"]
    features = api.get(f"storeys/{quote(worst['storey'])}/plan").json()["features"]
    return next(feature["properties"] for feature in features if feature["id"] == worst["id"]), other


def print_growth(timer: Callable[[Path, Mapping[str, str]], dict[str, float]], *, zones: int) -> list[str]:
    """Times a scored day of the demo station, then of an interchange of so many zones. Gives what was timed."""
    timings = []
    for write in (write_station, partial(write_interchange, spaces=zones)):
        with scratch_store() as (folder, env):
            load_station(write, folder, env)
            run_command("infer", env=env)
            timings.append(timer(folder, env))
    small, large = timings
    print(f"Seconds on 60 zones, on {zones:,}, and their ratio; the slowest first")
    for name in sorted(large, key=lambda name: -large[name]):
        print(f"{small[name]:7.3f} {large[name]:7.3f} {large[name] / small[name]:5.1f}  {name}")
    return list(large)


def main() -> None:
    print_growth(time_everything, zones=1000)
