"""Opens .ifc and .ifczip files, mends what ifcopenshell would misread, and refuses what is not whole."""

import codecs
import re
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

import ifcopenshell
from ifcopenshell.util.unit import get_unit_scale

from twin.archives import DAMAGE
from twin.errors import BadInput, TooLarge
from twin.ifc.doubts import Doubt, Doubts
from twin.ifc.entities import first_linked, linked, text

# Of one file, or of all the models in one archive once unpacked.
MAX_IFC_BYTES = 2**30
MAX_MODELS_IN_ARCHIVE = 200

_START = re.compile(rb"\s*(?:/\*.*?\*/\s*)*+ISO-10303-21\s*;", re.DOTALL)
_END = re.compile(rb"END-ISO-10303-21\s*;")
_SCHEMA = re.compile(rb"FILE_SCHEMA\s*\(\s*\(\s*'([^']{0,80})'")
# A header's schema, the nearest one that ifcopenshell has, and whether the two are the same standard.
_NEAREST_SCHEMAS = (
    (r"IFC2X3(_TC1|_FINAL)?", b"IFC2X3", True),
    (r"IFC2X.*", b"IFC2X3", False),
    (r"IFC4(_ADD\d)?(_TC1)?", b"IFC4", True),
    (r"IFC4X3(_ADD\d|_TC1)?", b"IFC4X3_ADD2", True),
    (r"IFC4X[3-9].*", b"IFC4X3_ADD2", False),
    (r"IFC4.*", b"IFC4", False),
)
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")
_ESCAPE_OR_BACKSLASH = re.compile(
    rb"\\(\\|X[24]\\[0-9A-Fa-f]*\\X0\\|X\\[0-9A-Fa-f]{2}|S\\.|P[A-I]\\|[NF]\\)?"
)


@dataclass(frozen=True)
class Model:
    name: str
    """What messages call the file."""
    ifc: ifcopenshell.file
    log: ifcopenshell.logger
    """Takes ifcopenshell's messages, which would otherwise pile up for the life of the process."""

    @cached_property
    def unit_m(self) -> float:
        return self.stated_unit("LENGTHUNIT") or 1.0

    def stated_unit(self, kind: str) -> float | None:
        """The size of its project's unit of this kind, in metres or square metres."""
        project = next(iter(self.ifc.by_type("IfcProject")), None)
        units = linked(first_linked(project, "UnitsInContext", "IfcUnitAssignment"), "Units", "IfcNamedUnit")
        return next((float(get_unit_scale(unit)) for unit in units if text(unit, "UnitType") == kind), None)


def open_models(path: Path, name: str, doubts: Doubts) -> Iterator[Model]:
    """The one model in a file, or each in an archive. Goes by content, since uploads lose their suffix."""
    for model_name, step in _contents(path, name):
        yield _parse(_mend(step, model_name, doubts), model_name, doubts)


def _contents(path: Path, name: str) -> Iterator[tuple[str, bytes]]:
    try:
        with path.open("rb") as file:
            if file.read(2) == b"PK":
                yield from _unpack(path, name)
            else:
                _check_size(path.stat().st_size, name)
                yield name, path.read_bytes()
    except OSError as error:
        cause = (error.strerror or "it is damaged").lower()
        raise BadInput(
            f"{name} cannot be read ({cause}); give the path of an .ifc or .ifczip file."
        ) from error


def _unpack(path: Path, name: str) -> Iterator[tuple[str, bytes]]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if _is_model(member.filename)]
            _check_members(members, name)
            for member in members:
                member_name = name if len(members) == 1 else f"{name}/{member.filename}"
                with archive.open(member) as file:
                    # Asking for the stated size bounds memory even where that size is a lie.
                    yield member_name, file.read(member.file_size)
    except DAMAGE as error:
        raise BadInput(f"{name} is a damaged or unfinished archive; copy or export it again.") from error


def _is_model(member_name: str) -> bool:
    path = PurePosixPath(member_name)
    return path.suffix.lower() == ".ifc" and not path.name.startswith("._")  # macOS's side files


def _check_members(members: list[zipfile.ZipInfo], name: str) -> None:
    if not members:
        raise BadInput(f"{name} is an archive with no .ifc file in it; export the model as .ifc or .ifczip.")
    if len(members) > MAX_MODELS_IN_ARCHIVE:
        raise TooLarge(f"{name} holds over {MAX_MODELS_IN_ARCHIVE} models; pack only one building's.")
    _check_size(sum(member.file_size for member in members), name)
    for member in members:
        # zipfile cannot bound what the other methods unpack to, and ifcZIP allows none of them.
        is_encrypted = member.flag_bits & 1
        if is_encrypted or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadInput(f"{name} has a password or unusual compression; unpack it and give the .ifc file.")


def _check_size(size: int, name: str) -> None:
    if size > MAX_IFC_BYTES:
        raise TooLarge(
            f"{name} holds over {MAX_IFC_BYTES // 2**20:,} MB of IFC; "
            "export only the architecture, or one file for each storey."
        )


def _mend(step: bytes, name: str, doubts: Doubts) -> bytes:
    step = step.removeprefix(codecs.BOM_UTF8)
    if not step:
        raise BadInput(f"{name} is empty; copy or export it again.")
    if not _START.match(step):
        raise BadInput(f"{name} is not an IFC text file; export the model as .ifc or .ifczip.")
    # ifcopenshell opens a file that stops at the end of any record without a word.
    end = _END.match(step, max(step.rfind(b"END-ISO-10303-21"), 0))
    if not end:
        raise BadInput(f"{name} is cut short, with no END-ISO-10303-21 line; copy or export it again.")
    return _escape_text(_with_known_schema(step[: end.end()], name, doubts), name, doubts)


def _with_known_schema(step: bytes, name: str, doubts: Doubts) -> bytes:
    header = _SCHEMA.search(step)
    if not header:
        raise BadInput(f"{name} does not state its IFC version; export it again as IFC2x3 or IFC4.")
    stated = header[1].decode(errors="replace").strip().upper()
    for pattern, nearest, is_same in _NEAREST_SCHEMAS:
        if re.fullmatch(pattern, stated):
            if not is_same:
                doubts.add(Doubt.OTHER_SCHEMA, name)
            return b"".join((step[: header.start(1)], nearest, step[header.end(1) :]))
    raise BadInput(f"{name} is in the format {stated!r}; export the model as IFC2x3, IFC4 or IFC4.3.")


def _escape_text(step: bytes, name: str, doubts: Doubts) -> bytes:
    """ifcopenshell drops unescaped UTF-8 letters, and fails on a lone backslash, as in a Windows path."""
    step = _ESCAPE_OR_BACKSLASH.sub(lambda match: match[0] if match[1] else rb"\\", step)
    if step.isascii():
        return step
    step = _NOT_ASCII.sub(lambda match: _escaped(match[0].decode(errors="replace")), step)
    if b"0000FFFD" in step:
        doubts.add(Doubt.GARBLED_TEXT, name)
    return step


def _escaped(letters: str) -> bytes:
    return rb"\X4\%b\X0" % letters.encode("utf-32-be").hex().upper().encode() + b"\\"


def _parse(step: bytes, name: str, doubts: Doubts) -> Model:
    log = ifcopenshell.logger()
    log.output_format(log.FMT_INMEMORY)
    # Only opening by path takes a logger.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.ifc"
        path.write_bytes(step)
        try:
            ifc = ifcopenshell.open(path, logger=log)
        except (ifcopenshell.Error, RuntimeError) as error:
            raise BadInput(f"{name} is damaged, with text that is not valid IFC; export it again.") from error
    if any(
        entry.severity == log.LOG_ERROR and "GlobalId" not in entry.message for entry in log.log_messages()
    ):
        doubts.add(Doubt.UNREADABLE_RECORDS, name)
    return Model(name, ifc, log)
