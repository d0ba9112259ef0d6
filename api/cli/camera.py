"""Commands on cameras."""

import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from api.cli.options import AsJson, BuildingKey, open_building
from api.cli.output import Columns, as_text, print_json, print_list, progress, say, warn
from twin.errors import BadInput

camera_group = Typer(help="Count people with cameras. No frame is kept.", no_args_is_help=True)

Zones = Annotated[list[str], Option("--zone", "-z", help="A zone in view. Repeat it for several.")]
Regions = Annotated[
    list[str] | None,
    Option(
        "--region", help="For each zone: its floor's corners x,y,x,y,... in pixels or fractions, or `all`."
    ),
]
Areas = Annotated[
    list[str] | None, Option("--area", help="For each zone: the m² of floor in view, or `all` (the default).")
]
WithFeatures = Annotated[
    bool, Option("--features", help="Also store a feature vector each second, for a study.")
]
Every = Annotated[int, Option("--every", min=1, max=3600, help="Seconds between counts.")]

COUNT_COLUMNS: Columns = {
    "time": "time",
    "zone": "zone",
    "seen": "count",
    "people": "people",
    "brightness": "brightness",
    "motion": "motion",
}


@camera_group.command("run")
def run_camera(
    source: Annotated[str, Argument(help="A video file, a folder of frames or an rtsp:// address.")],
    zones: Zones,
    regions: Regions = None,
    areas: Areas = None,
    start: Annotated[str | None, Option(help="The time of a recording's first frame.")] = None,
    fps: Annotated[float | None, Option(help="Frames a second in a folder.")] = None,
    features: WithFeatures = False,
    every: Every = 15,
    length: Annotated[str | None, Option("--for", help="Stop after this much video, such as 10m.")] = None,
    name: Annotated[str | None, Option(help="The sensor that the readings are stored under.")] = None,
    building: BuildingKey = None,
    as_json: AsJson = False,
) -> None:
    """Count people in a recording, or in a stream until Ctrl-C, and store the counts."""
    from api.operations import cameras
    from ingest.cameras.address import is_address
    from ingest.cameras.recorder import Camera
    from twin import times

    length_s = times.parse_step(length) / times.SECOND if length else math.inf
    if is_address(source) and (start or fps):
        raise BadInput("A stream is stamped with the present time; leave out --start and --fps.")
    with open_building(building) as (database, site):
        views = cameras.plan_views(database, site, zones, regions or [], areas or [], warn)
        camera = Camera(
            cameras.checked_camera_name(name or cameras.default_name(source)), views, features, every
        )
        if not is_address(source):
            with progress("Counting people") as advance:
                counts = list(
                    cameras.count_recording(
                        database,
                        site,
                        camera,
                        Path(source),
                        start=start,
                        fps=fps,
                        length_s=length_s,
                        tell=warn,
                        advance=advance,
                    )
                )
            print_list(counts, COUNT_COLUMNS, as_json=as_json, if_empty="No frames.")
            return
        live = cameras.count_stream(database, site, camera, source, length_s=length_s, tell=warn)
        if as_json:
            print_json(live)
            return
        for count in live:
            say(f"{as_text(count.time)}  {count.zone}: {count.count} seen, {count.people:.1f} in the zone")


@camera_group.command("add")
def add_camera(
    name: str,
    address: Annotated[str, Argument(help="Such as rtsp://user:password@host:554/path.")],
    zones: Zones,
    regions: Regions = None,
    areas: Areas = None,
    features: WithFeatures = False,
    every: Every = 15,
    building: BuildingKey = None,
) -> None:
    """Have `serve` or a worker keep reading a camera. The same name again replaces it."""
    from api.operations import cameras
    from ingest.cameras.recorder import Camera

    with open_building(building) as (database, site):
        views = cameras.plan_views(database, site, zones, regions or [], areas or [], warn)
        camera = Camera(cameras.checked_camera_name(name), views, features, every)
        shown = cameras.add_camera(database, site, camera, address)
    say(f"Added {camera.name} at {shown}. `roomtone serve` or `worker` reads it; `roomtone feeds` shows how.")


@camera_group.command("export")
def export_models(
    folder: Annotated[Path | None, Argument(help="By default ROOMTONE_MODELS, or the user's cache.")] = None,
    detector: Annotated[
        Path | None, Option(exists=True, help="A local copy of facebook/detr-resnet-50.")
    ] = None,
    encoder: Annotated[
        Path | None, Option(exists=True, help="A local copy of timm/resnet18.a1_in1k.")
    ] = None,
) -> None:
    """Export the detector and the encoder, once. This needs the `train` extra; using the folder does not."""
    from ingest.cameras.models import DETECTOR, ENCODER, ensure_exported

    for model, weights in ((DETECTOR, detector), (ENCODER, encoder)):
        with progress(f"Exporting {model.weights}"):
            path = ensure_exported(model, folder, weights=weights)
        say(str(path))
