"""`study.toml`: which walks a study has, and where their files are."""

import tomllib
from collections import Counter
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError

from ingest.studies.aligned import Aligned, Origin, Viewpoint
from ingest.tables.options import DateOrder
from ingest.tables.report import shortened
from twin.errors import BadInput, NotFound, TooLarge
from twin.times import find_timezone, parse_instant

MANIFEST = "study.toml"
STORE = "store"
LARGEST_MANIFEST_BYTES = 5_000_000


def _as_text(moment: object) -> object:
    return moment.isoformat() if isinstance(moment, datetime) else moment


Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00]*$")
]
File = Annotated[str, StringConstraints(min_length=1, max_length=1_000, pattern=r"^[^\x00]*$")]
Moment = Annotated[str, BeforeValidator(_as_text)]
Offset = Annotated[float, Field(ge=-2e9, le=2e9)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


Document = TypeVar("Document", bound=Part)


class Offsets(Part):
    """Seconds to add to each clock."""

    wearable: Offset = 0
    sensors: Offset = 0
    video: Offset = 0
    route: Offset = 0


class Camera(Part):
    zone: Name
    video: File
    start: Moment


class StudySite(Part):
    ifc: File | None = None
    building: Name | None = None
    cameras: tuple[Camera, ...] = ()


class Walk(Part):
    name: Name
    participant: Name
    site: Name
    wearable: File | None = None
    sensors: File | None = None
    video: File | None = None
    video_start: Moment | None = None
    route: File | None = None
    start: Moment | None = None
    end: Moment | None = None
    offsets: Offsets = Offsets()


class SensorFiles(Part):
    """What the options of `roomtone ingest` would say."""

    units: dict[str, str] = {}
    columns: dict[str, str] = {}
    date_order: DateOrder | None = None
    decimal: Literal[".", ","] | None = None
    sheet: str | None = None
    encoding: str | None = None


class Manifest(Part):
    origin: Origin | None = None
    timezone: str = "UTC"
    neutral_temperature: float = Field(default=Aligned.neutral_temperature, ge=10, le=35)
    viewpoint: Viewpoint = "chest"
    sensor_files: SensorFiles = SensorFiles()
    sites: dict[str, StudySite] = {}
    walks: tuple[Walk, ...] = ()

    def instant(self, moment: str) -> int:
        return parse_instant(moment, self.timezone)


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise NotFound(f"{folder} has no {MANIFEST}; make one with `roomtone study new`.")
    manifest = read_toml(path, Manifest)
    manifest = manifest.model_copy(update={"timezone": find_timezone(manifest.timezone)})
    _check(manifest)
    return manifest


def read_toml(path: Path, model: type[Document]) -> Document:
    if path.stat().st_size > LARGEST_MANIFEST_BYTES:
        raise TooLarge(f"{path.name} is over {LARGEST_MANIFEST_BYTES // 10**6} MB; split the study.")
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return model.model_validate(document)
    except UnicodeError:
        raise BadInput(f"{path.name} is not UTF-8 text; save it as UTF-8.") from None
    except ValidationError as error:
        raise BadInput(_explain(error, document, model, path.name)) from None
    except (ValueError, RecursionError) as error:
        raise BadInput(
            f"{path.name} is not valid TOML ({error}); put text in quotes, and write paths with /."
        ) from None


def find_file(folder: Path, name: str) -> Path:
    path = folder / name.replace("\\", "/")
    if not path.exists():
        raise NotFound(f"There is no {shortened(name)}; give its path from the folder that holds {MANIFEST}.")
    return path


def _explain(error: ValidationError, document: dict[str, Any], model: type[Part], file: str) -> str:
    # A misspelt key is also a missing one, and the spelling is the cause.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    place, where = list(fault["loc"]), file
    if len(place) > 2 and place[0] == "walks":
        where = (
            f"Walk {shortened(str(document['walks'][place[1]].get('name', int(place[1]) + 1)))} in {where}"
        )
        place = place[2:]
    key = shortened(".".join(str(part) for part in place if isinstance(part, str)))
    if fault["type"] == "missing":
        return f"{where} has no {key}; add it."
    if fault["type"] == "extra_forbidden":
        parts = [part for part in Part.__subclasses__() if part.__module__ == model.__module__]
        known = {name for part in parts for name in part.model_fields}
        near = get_close_matches(str(place[-1]), known, 1)
        cure = f"write {near[0]}" if near and place[-1] not in known else "move or remove it"
        return f"{where} has the key {key}, which is not known there; {cure}."
    if fault["type"] == "tuple_type" and isinstance(fault["input"], dict):
        return f"{where} has a single {key} table; head each one with double brackets, as in [[{key}]]."
    return f"{where} has an unusable {key}: {fault['msg'][0].lower()}{fault['msg'][1:]}."


def _check(manifest: Manifest) -> None:
    if not manifest.walks:
        raise BadInput(f"{MANIFEST} has no walks; add a [[walks]] table for each.")
    name, count = Counter(walk.name for walk in manifest.walks).most_common(1)[0]
    if count > 1:
        raise BadInput(f"{MANIFEST} has {count} walks called {name!r}; give each a name of its own.")
    for name, site in manifest.sites.items():
        if site.ifc and site.building:
            raise BadInput(f"Site {name!r} in {MANIFEST} has both ifc and building; keep one.")
        if site.cameras and manifest.viewpoint != "fixed":
            raise BadInput(f'Site {name!r} in {MANIFEST} has fixed cameras; set viewpoint = "fixed".')
    for walk in manifest.walks:
        if fault := _fault_of(walk, manifest.sites.get(walk.site, StudySite())):
            raise BadInput(f"Walk {walk.name} in {MANIFEST} {fault}.")


def _fault_of(walk: Walk, site: StudySite) -> str | None:
    if not (walk.wearable or walk.sensors or walk.video or walk.route):
        return "has no files; give it a wearable, sensors, a video or a route"
    if walk.route and not (site.ifc or site.building):
        return f"has a route but its site has no model; give [sites.{walk.site}] an ifc or a building"
    if walk.sensors == STORE and not (site.building and walk.route):
        return f"takes readings from the store; give it a route, and give [sites.{walk.site}] a building"
    if walk.video and not walk.video_start:
        return "has a video but no video_start; add the time of its first frame"
    return None
