"""Radiance's programs, run on a scene. Each run is one process with a fixed seed, so results repeat."""

import math
import shlex
import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pyradiance import BINPATH

from twin.daylight.scene import Scene
from twin.daylight.weather import DAYS, OCCUPIED_HOURS, Weather

REFLECTANCE = {"floor": 0.2, "wall": 0.5, "ceiling": 0.7}
GROUND_REFLECTANCE = 0.2
# Glazing is two such panes. Together they pass 0.60 at right angles, frames and dirt included.
_PANE_TRANSMISSIVITY = 0.843
_SKY_PATCHES = 146
_LUX_PER_RGB = 179 * np.array([0.265, 0.670, 0.065], dtype=np.float32)
_TARGET_LX = 300
# No ambient cache, which can leak through walls. Russian roulette ends paths without bias.
_PATH_TRACING = shlex.split("-h -w -fff -u- -aa 0 -as 0 -ab 10 -ad 1 -lr -40 -lw 0.6")


def compile_scene(scene: Scene, folder: Path) -> Path:
    """An octree under a CIE overcast sky that gives 100 on open ground, so that irradiance is a percentage."""
    zenith = 100 / (7 * np.pi / 9)
    ground = GROUND_REFLECTANCE * 100 / np.pi
    lines = [
        *(f"void plastic {name} 0 0 5 {value} {value} {value} 0 0" for name, value in REFLECTANCE.items()),
        f"void glass pane 0 0 3{f' {_PANE_TRANSMISSIVITY}' * 3}",
        f"void brightfunc overcast 2 if(Dz,{zenith}*(1+2*Dz)/3,{ground}) . 0 0",
        "overcast glow sky 0 0 4 1 1 1 0",
        "sky source above 0 0 4 0 0 1 180",
        "sky source below 0 0 4 0 0 -1 180",
    ]
    for material, faces in scene.faces:
        count = 3 * faces.shape[1]
        template = f"{material} polygon f 0 0 {count}" + " %.6f" * count
        lines += [template % tuple(face) for face in faces.reshape(-1, count).tolist()]
    octree = folder / "scene.oct"
    octree.write_bytes(_run("oconv", "-f", "-w", "-r", "32768", "-", given="\n".join([*lines, ""]).encode()))
    return octree


def trace_daylight_factor(octree: Path, sensors: NDArray[np.float64], *, rays: int) -> NDArray[np.float32]:
    """In %, on a level surface at each sensor (x, y, z)."""
    output = _run("rtrace", *_PATH_TRACING, str(octree), given=_upward_rays(sensors, rays))
    return np.pi * np.frombuffer(output, np.float32)[1::3].reshape(-1, rays).mean(axis=1)


def trace_autonomy(
    octree: Path, sensors: NDArray[np.float64], skies: NDArray[np.float32], *, rays: int
) -> NDArray[np.float32]:
    """The share of `skies` under which each sensor has 300 lx or more."""
    patches = ("-e", "MF:1", "-f", "reinhart.cal", "-b", "rbin", "-bn", str(_SKY_PATCHES), "-m", "sky")
    output = _run(
        "rcontrib", *_PATH_TRACING, "-c", str(rays), *patches, str(octree), given=_upward_rays(sensors, rays)
    )
    coefficients = np.pi * np.frombuffer(output, np.float32)[1::3].reshape(len(sensors), _SKY_PATCHES)
    # einsum keeps to this thread, where a matrix product would start a pool beside each Radiance process.
    return (np.einsum("sp,ph->sh", coefficients, skies) >= _TARGET_LX).mean(axis=1, dtype=np.float32)


def occupied_skies(weather: Weather, north_deg: float) -> NDArray[np.float32]:
    """The luminance in cd/m² of the ground and Tregenza's 145 patches, sun included, by occupied hour."""
    lines = [
        "place site",
        f"latitude {weather.latitude_deg}",
        f"longitude {-weather.longitude_deg}",
        f"time_zone {-15 * weather.utc_offset_h}",
        "site_elevation 0",
        "weather_data_file_units 1",
    ]
    lines += [
        f"{month} {day} {hour + 0.5} {weather.direct_normal[row, hour]} {weather.diffuse_horizontal[row, hour]}"
        for row, (month, day) in enumerate(DAYS)
        for hour in range(24)[OCCUPIED_HOURS]
    ]
    options = ("-h", "-of", "-m", "1", "-r", str(north_deg), "-g", *[str(GROUND_REFLECTANCE)] * 3)
    output = _run("gendaymtx", *options, given="\n".join([*lines, ""]).encode())
    return np.frombuffer(output, np.float32).reshape(_SKY_PATCHES, -1, 3) @ _LUX_PER_RGB


def _upward_rays(sensors: NDArray[np.float64], rays: int) -> bytes:
    """A square number of rays from each sensor, cosine-weighted and stratified.

    Radiance can do this itself, but when it is made repeatable its pattern is biased by up to 13%.
    """
    side = math.isqrt(rays)
    strata = np.array(np.divmod(np.arange(rays), side), dtype=np.float32)
    spots = (strata + np.random.default_rng(0).random((len(sensors), 2, rays), np.float32)) / side
    outward, turn = np.sqrt(spots[:, 0]), 2 * np.pi * spots[:, 1]
    table = np.empty((len(sensors), rays, 6), np.float32)
    table[..., :3] = sensors[:, None]
    table[..., 3], table[..., 4] = outward * np.cos(turn), outward * np.sin(turn)
    table[..., 5] = np.sqrt(1 - spots[:, 0])
    return table.tobytes()


def _run(program: str, *arguments: str, given: bytes) -> bytes:
    # Only Radiance's own library is searched, never the working folder or another installation.
    environment = {"RAYPATH": str(BINPATH.parent / "lib")}
    done = subprocess.run([BINPATH / program, *arguments], input=given, capture_output=True, env=environment)
    if done.returncode:
        raise RuntimeError(f"Radiance's {program} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
