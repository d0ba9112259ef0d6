"""Counting people in a recording or a stream, and registering cameras for the workers."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

from api.operations.answers import Answer, checked_name, printable
from ingest.cameras import frames
from ingest.cameras.address import is_address, parse_address
from ingest.cameras.recorder import Camera, Count, Recorder
from ingest.cameras.stream import Stream
from ingest.cameras.views import View, parse_region
from ingest.cameras.watcher import watch
from twin import times
from twin.errors import BadInput, Conflict, NotFound
from twin.progress import OnProgress
from twin.store import feeds, geometry
from twin.store.buildings import Site
from twin.store.database import Database

Tell = Callable[[str], None]

_ALL = "all"


class CameraCount(Answer):
    time: datetime
    zone_id: int
    zone: str
    count: int
    """People seen in the zone's region."""
    people: float
    """The count, scaled from the floor in view to the whole zone."""
    brightness: float
    motion: float | None


def plan_views(
    database: Database,
    site: Site,
    zones: Sequence[str],
    regions: Sequence[str],
    areas: Sequence[str],
    tell: Tell,
) -> list[View]:
    """The nth region and area belong to the nth zone."""
    if len(regions) != len(zones) and (regions or len(zones) > 1):
        raise BadInput(
            f"Regions and zones do not pair up; give each --zone one --region, or `--region {_ALL}`."
        )
    if areas and len(areas) != len(zones):
        raise BadInput(f"Areas and zones do not pair up; give each --zone one --area, or `--area {_ALL}`.")
    with database.read() as transaction:
        directory = geometry.read_zone_directory(transaction, site)
    views: dict[int, View] = {}
    for key, region, area in zip(zones, regions or [_ALL], areas or [_ALL] * len(zones), strict=True):
        zone = directory.find(key)
        if zone.id in views:
            raise BadInput(f"{zone.label} is given twice; give it once, with one region around all of it.")
        if area != _ALL and not zone.area_m2:
            raise BadInput(f"{zone.label} has no floor area to scale a count to; leave out --area.")
        if not areas:
            tell(f"With no --area, the camera is taken to see all of {zone.label}, so counts are not scaled.")
        views[zone.id] = View(
            zone.id,
            None if region == _ALL else parse_region(region),
            None if area == _ALL else _parse_area(area),
        )
    return list(views.values())


def default_name(source: str) -> str:
    return parse_address(source).shown if is_address(source) else printable(Path(source).absolute().name)


def add_camera(database: Database, site: Site, camera: Camera, url: str) -> str:
    """Replaces a camera of the same name. Gives the address as it may be shown."""
    address = parse_address(url)
    with database.write() as transaction:
        if any(
            feed.name == camera.name and feed.kind != "camera" for feed in feeds.list_feeds(transaction, site)
        ):
            raise Conflict(f"Another feed is called {camera.name!r}; choose another name.")
        settings = {"url": address.url, "camera": asdict(camera)}
        feeds.save_feed(
            transaction, site, camera.name, kind="camera", address=address.shown, settings=settings
        )
    return address.shown


def checked_camera_name(name: str) -> str:
    if "@" in name and is_address(name):
        raise BadInput(
            "A camera's name is shown to others, so it cannot be its address; give the name first."
        )
    return checked_name(name, "camera's")


def count_recording(
    database: Database,
    site: Site,
    camera: Camera,
    path: Path,
    *,
    start: str | None,
    fps: float | None,
    length_s: float,
    tell: Tell,
    advance: OnProgress,
) -> Iterator[CameraCount]:
    if not path.exists():
        # It may be a mistyped address, with a password in it.
        named = "of that name" if {"@", "="} & set(str(path)) else path
        raise NotFound(
            f"There is no file or folder {named}; give one, or an address that starts with rtsp://."
        )
    if fps is not None and not (path.is_dir() and 1e-5 <= fps <= 1000):
        raise BadInput(
            "--fps is the rate of a folder of frames, such as 2 or 0.1; correct it or leave it out."
        )
    if path.is_dir() and fps is None:
        tell(f"With no --fps, the frames are taken to be {camera.every_s} s apart, and each is counted.")
    recording = (
        frames.open_folder(path, fps=fps or 1 / camera.every_s) if path.is_dir() else frames.open_video(path)
    )
    first = _start_of(recording, start, site, tell)
    recorder, total_s = (
        Recorder(database, site, camera, start=first),
        min(recording.length_s or math.inf, length_s),
    )
    for frame in recording.frames:
        if frame.seconds >= length_s:
            break
        if first + frame.seconds * times.SECOND > times.now() + times.MINUTE:
            raise _in_the_future()
        yield from _answers(recorder.see(frame), site)
        advance(frame.seconds / total_s)
    recorder.flush()


def count_stream(
    database: Database, site: Site, camera: Camera, url: str, *, length_s: float, tell: Tell
) -> Iterator[CameraCount]:
    """Until the time is up or the user interrupts. A stream that has never given a frame is not tried again."""
    address, recorder, told = parse_address(url), Recorder(database, site, camera), "starting"
    with Stream(address) as stream:
        end = time.monotonic() + length_s
        try:
            for counts, state, _ in watch(stream, recorder):
                yield from _answers(counts, site)
                if stream.fault and not stream.received:
                    raise BadInput(f"{stream.fault}.")
                if state != told:
                    tell(f"{camera.name}: {(told := state)}")
                if stream.received and time.monotonic() > end:
                    break
        except KeyboardInterrupt:
            tell("Stopped.")
    yield from _answers(recorder.flush(), site)


def _start_of(recording: frames.Recording, start: str | None, site: Site, tell: Tell) -> int:
    if start:
        first = times.parse_instant(start, site.timezone) // times.SECOND * times.SECOND
    elif recording.length_s is None:
        raise BadInput(
            "This recording does not say how long it is; give the time of its first frame with --start."
        )
    else:
        first = int(recording.modified_s - recording.length_s) * times.SECOND
        began = times.to_datetime(first, site.timezone).isoformat()
        tell(
            f"With no --start, the recording is taken to end when it was last saved, so it starts at {began}."
        )
    if first + (recording.length_s or 0) * times.SECOND > times.now() + times.MINUTE:
        raise _in_the_future()
    return first


def _in_the_future() -> BadInput:
    return BadInput("This recording would end in the future; give the time of its first frame with --start.")


def _parse_area(text: str) -> float:
    try:
        area = float(text)
    except ValueError:
        area = math.nan
    if not 1 <= area <= 1e6:
        raise BadInput(f"{text!r} is not a floor area; give the square metres in view, such as 120.")
    return area


def _answers(counts: Sequence[Count], site: Site) -> Iterator[CameraCount]:
    for when, zone, sight, people in counts:
        yield CameraCount(
            time=times.to_datetime(when, site.timezone),
            zone_id=zone.id,
            zone=zone.label,
            count=sight.people,
            people=people,
            brightness=sight.brightness,
            motion=sight.motion,
        )
