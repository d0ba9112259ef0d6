"""The back-up file: a zip of `manifest.json` and one compressed Arrow stream per table."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import pyarrow as pa
from pydantic import BaseModel, ValidationError

from twin.errors import BadInput, Conflict
from twin.files import replacing
from twin.progress import OnProgress
from twin.store.contents import Contents


class _Manifest(BaseModel):
    format: Literal["roomtone-backup"]
    revision: str
    rows: dict[str, int]


def write_archive(path: Path, contents: Contents, on_progress: OnProgress) -> None:
    """The file appears only when it is whole, and only its owner can read it."""
    if path.exists():
        raise Conflict(f"{path} exists already; choose another name, or remove it first.")
    manifest = _Manifest(format="roomtone-backup", revision=contents.revision, rows=dict(contents.rows))
    options, done = pa.ipc.IpcWriteOptions(compression="zstd"), 0
    try:
        with replacing(path) as partial:
            partial.touch(mode=0o600)
            with partial.open("wb") as file:
                with zipfile.ZipFile(file, "w") as archive:
                    archive.writestr("manifest.json", manifest.model_dump_json(indent=2))
                    for name in contents.rows:
                        batches = contents.read(name)
                        with (
                            archive.open(f"{name}.arrows", "w", force_zip64=True) as member,
                            pa.ipc.new_stream(member, batches.schema, options=options) as writer,
                        ):
                            for batch in batches:
                                writer.write_batch(batch)
                                done += batch.num_rows
                                on_progress(done / sum(contents.rows.values()))
                file.flush()
                os.fsync(file.fileno())
    except OSError as error:
        raise BadInput(
            f"Cannot write {path} ({error.strerror}); check its folder and the free space."
        ) from None


@contextmanager
def open_archive(path: Path) -> Iterator[Contents]:
    """Every checksum is verified first."""
    unusable = BadInput(f"{path} is damaged, or is not from `roomtone backup`; use another file.")
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            manifest = _Manifest.model_validate_json(archive.open("manifest.json").read(1 << 20))
            members = {name: archive.getinfo(f"{name}.arrows") for name in manifest.rows}
            if archive.testzip():
                raise unusable
        except (zipfile.BadZipFile, KeyError, ValidationError, EOFError, RuntimeError, OSError):
            raise unusable from None
        try:
            yield Contents(
                manifest.revision, manifest.rows, lambda name: pa.ipc.open_stream(archive.open(members[name]))
            )
        except pa.ArrowInvalid:
            raise unusable from None
