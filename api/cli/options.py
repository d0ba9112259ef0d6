"""The options and the store that commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Context, Option

from ingest.tables.options import DateOrder

if TYPE_CHECKING:
    from inference.models.interface import Model
    from twin.store.buildings import Site
    from twin.store.database import Database

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
BuildingKey = Annotated[
    str | None, Option("--building", "-b", help="Its id or name. Optional when there is one.")
]
ZoneKey = Annotated[str, Option("--zone", "-z", help="Its id, GlobalId or unique name.")]
OneZone = Annotated[str | None, Option("--zone", "-z", help="Only this zone, by id, GlobalId or name.")]
OneStorey = Annotated[str | None, Option(help="Only this storey, by name or GlobalId.")]
From = Annotated[str | None, Option("--from", help="ISO 8601; without an offset, the building's local time.")]
To = Annotated[str | None, Option("--to", help="Not included. Left out, all that is stored.")]
Dates = Annotated[DateOrder | None, Option(help="For dates such as 01/02/2026.")]
DecimalMark = Annotated[Literal[".", ","] | None, Option(help="The decimal mark.")]
SheetName = Annotated[str | None, Option(help="One sheet of a workbook.")]
Encoding = Annotated[str | None, Option(help="Of text that is not UTF-8, such as cp1252.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show what would happen, and store nothing.")]


def has_subcommand(context: Context) -> bool:
    """If so, it takes the --building and --json that were typed before its name."""
    if name := context.invoked_subcommand:
        context.default_map = {name: {key: context.params.get(key) for key in ("building", "as_json")}}
    return name is not None


def open_store() -> "Database":
    from twin.settings import read_settings
    from twin.store.database import Database

    return Database(read_settings().store_url)


@contextmanager
def open_building(key: str | None) -> "Iterator[tuple[Database, Site]]":
    from api.operations.buildings import find_site

    with open_store() as database:
        yield database, find_site(database, key)


def find_model(key: str) -> "Model":
    """Only a stored model's name opens the store."""
    from api.operations.models import BUILTIN, read_bundle
    from inference.models.bundles import MAX_BUNDLE_MB, load_model, unpack_bundle
    from inference.models.curves import builtin_model

    if key in (BUILTIN, builtin_model().name):
        return builtin_model()
    path = Path(key)
    if path.is_file() or path.stem != key:
        with path.open("rb") as file:
            content = file.read(MAX_BUNDLE_MB << 20)
    else:
        with open_store() as database:
            content = read_bundle(database, key)
    return load_model(unpack_bundle(content, path.name))
