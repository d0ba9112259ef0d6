"""A simulated study: walks through the demo station, with video, sensors and a planted response."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
import pandas as pd
import shapely

from inference.studies import simulation_pictures as pictures
from inference.studies.simulation_response import CLOSE_M, compute_gsr, compute_response
from inference.studies.simulation_routes import Crowd, Floats, Level, draw_crowd, draw_route, lay_out_level
from ingest.simulated.wander import quirk, wander
from ingest.studies.aligned import Viewpoint
from twin.building import Zone
from twin.errors import BadInput, Conflict, TooLarge
from twin.generate.station import write_station
from twin.ifc.reader import read_ifc
from twin.progress import OnProgress

SHORTEST_WALK_S = 30
MOST_SECONDS = 500_000

_FIRST_START = pd.Timestamp("2026-03-02T08:00:00Z")
_CHEST_M, _MOUNT_M = 1.35, 2.4
_SENSOR_PERIOD_S = 15
_WEARABLE_HZ = 4

# Unit, usual value, how far sites differ from it, and how far it swings during a walk.
_CHANNELS = {
    "temperature": ("°C", 25.5, 1.0, 3.5),
    "humidity": ("%", 58.0, 4.0, 14.0),
    "noise": ("dBA", 68.0, 2.0, 9.0),
    "voc": ("ppb", 260.0, 80.0, 90.0),
    "pm25": ("µg/m³", 22.0, 7.0, 9.0),
}


@dataclass(frozen=True, eq=False)
class _Walk:
    """One participant's walk through a site of their own."""

    number: str
    key: str
    """Of the site's randomness."""
    start: pd.Timestamp
    level: Level
    palette: Floats
    crowd: Crowd
    zones: list[Zone]
    views: list[pictures.View]
    """From the chest. This and `zones` have one item a second."""


def write_simulated_study(
    folder: Path,
    *,
    sites: int = 30,
    walk_s: int = 720,
    viewpoint: Viewpoint = "chest",
    seed: int = 0,
    on_progress: OnProgress = lambda _: None,
) -> None:
    """Each site is the station under other conditions. The viewpoint changes nothing but the videos."""
    if sites < 1 or walk_s < SHORTEST_WALK_S or seed < 0:
        raise BadInput(f"Ask for at least one site, walks of {SHORTEST_WALK_S} s and a seed of 0 or more.")
    if sites * walk_s > MOST_SECONDS:
        raise TooLarge(f"That is over {MOST_SECONDS:,} s of walking; ask for fewer sites or shorter walks.")
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise Conflict(f"{folder} is not empty; name a new folder, so that no study is written over.")
    write_station(folder / "station.ifc")
    building = read_ifc([folder / "station.ifc"]).building
    levels = [lay_out_level(building, storey) for storey in building.storeys]
    manifest = [f'origin = "simulated"\ntimezone = "UTC"\nviewpoint = "{viewpoint}"\n']
    truths = []
    for index in range(sites):
        random = np.random.default_rng([seed, index])
        walk = _draw_walk(index, levels[index % len(levels)], random, walk_s=walk_s)
        truths.append(_compute_truth(walk))
        manifest.append(_write_walk(folder, walk, truths[-1], random, viewpoint))
        on_progress((index + 1) / sites)
    _write_table(folder / "truth.csv", pd.concat(truths))
    # Last, so that a folder left half written is no study.
    (folder / "study.toml").write_text("\n".join(manifest), encoding="utf-8")


def _draw_walk(index: int, level: Level, random: np.random.Generator, *, walk_s: int) -> _Walk:
    key = str(random.integers(2**62))
    seconds = np.arange(walk_s, dtype=np.float64)
    along_m = random.uniform(1.1, 1.4) * seconds
    # The way goes on past the walk's end, for those who come the other way.
    route = draw_route(level, random, length_m=along_m[-1] + 30)
    busyness = (0.3 + 0.1 * quirk(f"{key} crowd") + 0.5 * _swing(f"{key} crowd", seconds, 45)).clip(0, 1)
    crowd = draw_crowd(level, route, random, along_m=along_m, busyness=busyness)
    spots, headings = route.position(along_m), route.heading(along_m)
    zones = level.zones_at(spots)
    views = [
        pictures.View(x, y, heading, _CHEST_M, zone.height_m or 3.0, _light(key, zone, second))
        for second, ((x, y), heading, zone) in enumerate(zip(spots, headings, zones, strict=True))
    ]
    start = _FIRST_START + pd.Timedelta(days=index)
    return _Walk(f"{index + 1:02}", key, start, level, pictures.draw_palette(random), crowd, zones, views)


def _swing(key: str, seconds: Floats, cycle_s: float) -> Floats:
    """Between -1 and 1 and back, so that every walk meets both ends, each at its own uneven pace."""
    cycles = seconds / cycle_s * (1 + 0.25 * quirk(f"{key} pace")) + quirk(f"{key} phase")
    return np.sin(2 * np.pi * (cycles + 0.2 * wander(key, seconds, period_s=cycle_s)))


def _light(key: str, zone: Zone, second: int) -> float:
    dimming = _swing(f"{key} light", np.array([second], np.float64), 60)[0]
    usual = 0.58 + 0.05 * quirk(f"{key} light") + 0.15 * quirk(f"{key} light {zone.name}")
    return float(np.clip(usual + 0.33 * dimming, 0.15, 1))


def _compute_truth(walk: _Walk) -> pd.DataFrame:
    seconds = np.arange(len(walk.views), dtype=np.float64)
    plan = walk.level.storey.plan
    shapely.prepare(plan.solid)
    truth = pd.DataFrame(
        {
            "origin": "simulated",
            "walk": f"w{walk.number}",
            "time": walk.start + pd.to_timedelta(seconds, "s"),
            "zone": [zone.long_name for zone in walk.zones],
            "light": [view.light for view in walk.views],
            "close_figures": [
                pictures.count_in_view(plan, view, walk.crowd.at(second), within_m=CLOSE_M)
                for second, view in enumerate(walk.views)
            ],
        }
    )
    for channel, (_, usual, between_sites, swing) in _CHANNELS.items():
        key = f"{walk.key} {channel}"
        truth[channel] = usual + between_sites * quirk(key) + swing * _swing(key, seconds, 110)
    return truth.assign(truth=compute_response(truth))


def _write_walk(
    folder: Path, walk: _Walk, truth: pd.DataFrame, random: np.random.Generator, viewpoint: Viewpoint
) -> str:
    """Returns its part of the manifest."""
    name, site = f"w{walk.number}", f"simulated-{walk.number}"
    (folder / name).mkdir()
    gsr = compute_gsr(truth["truth"].to_numpy(), random, rate_hz=_WEARABLE_HZ)
    times = walk.start + pd.to_timedelta(np.arange(len(gsr)) / _WEARABLE_HZ, "s")
    _write_table(folder / name / "wearable.csv", pd.DataFrame({"time": times, "gsr": gsr}))
    headers = {channel: f"{channel} ({unit})" for channel, (unit, *_) in _CHANNELS.items()}
    readings = truth[["time", *headers]].iloc[::_SENSOR_PERIOD_S].round(dict.fromkeys(headers, 1))
    _write_table(folder / name / "sensors.csv", readings.rename(columns=headers))
    _write_table(folder / name / "route.csv", truth[["time", "zone"]])

    site_lines = [f"[sites.{site}]", 'ifc = "station.ifc"']
    walk_lines = ["", "[[walks]]", f'name = "{name}"', f'participant = "p{walk.number}"', f'site = "{site}"']
    walk_lines += [f'{part} = "{name}/{part}.csv"' for part in ("wearable", "sensors", "route")]
    if viewpoint == "chest":
        _write_video(folder / name / "chest.mp4", walk, enumerate(walk.views))
        walk_lines += [f'video = "{name}/chest.mp4"', f"video_start = {walk.start.isoformat()}"]
    else:
        for zone in {zone.id: zone for zone in walk.zones}.values():
            video, views = f"{name}/camera-{zone.name}.mp4", _watch(walk, zone)
            _write_video(folder / video, walk, views.items())
            site_lines += [f"[[sites.{site}.cameras]]", f'zone = "{zone.long_name}"', f'video = "{video}"']
            site_lines.append(f"start = {truth['time'].iloc[min(views)].isoformat()}")
    return "\n".join([*site_lines, *walk_lines, ""])


def _watch(walk: _Walk, zone: Zone) -> dict[int, pictures.View]:
    """By second, from the walker's first there to their last. The camera hangs where they come in."""
    inside = [second for second, each in enumerate(walk.zones) if each is zone]
    mounted = walk.views[inside[0]]._replace(eye_m=_MOUNT_M)
    return {
        second: mounted._replace(light=_light(walk.key, zone, second))
        for second in range(inside[0], inside[-1] + 1)
    }


def _write_video(path: Path, walk: _Walk, views: Iterable[tuple[int, pictures.View]]) -> None:
    edges = pictures.trace_edges(walk.level.storey.plan)
    with av.open(str(path.absolute()), "w") as container:
        container.metadata["title"] = "Simulated"
        stream = container.add_stream("libx264", rate=1, options={"preset": "ultrafast", "qp": "22"})
        stream.width, stream.height, stream.thread_count = pictures.WIDTH, pictures.HEIGHT, 1
        for second, view in views:
            picture = pictures.render(edges, walk.palette, view, walk.crowd.at(second))
            frame = av.VideoFrame.from_ndarray(picture, "rgb24").reformat(format="yuv420p", threads=1)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def _write_table(path: Path, table: pd.DataFrame) -> None:
    times = [time.isoformat(timespec="milliseconds") for time in table["time"]]
    table.assign(time=times).round(4).to_csv(path, index=False)
