"""Empatica EmbracePlus raw data: Avro files of up to half an hour each."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ingest.tables.cells import without_absurd
from ingest.wearables.beats import Beats, beats_of_peaks
from ingest.wearables.recording import Acceleration, Recording, check_size, make_recording, regular_times
from twin.errors import BadInput

LARGEST_AVRO_BYTES = 50 * 10**6
_SYNC_BYTES = 16
# MemoryError comes from a damaged length, which fastavro tries to read in one piece.
_DAMAGE = (ValueError, LookupError, TypeError, ArithmeticError, EOFError, MemoryError, zlib.error)

_Taken = TypeVar("_Taken")


def read_embrace(paths: Sequence[Path], *, name: str) -> Recording:
    def take(raw: dict[str, Any]) -> tuple[NDArray[Any], ...]:
        eda = raw["eda"]
        return (
            _times(eda, "values"),
            np.array(eda["values"], np.float64),
            *_acceleration(raw["accelerometer"]),
        )

    time, gsr, *motion = map(np.concatenate, zip(*_from_each(paths, take, name), strict=True))
    return make_recording("EmbracePlus", time, gsr, Acceleration(*motion), name=name)


def read_embrace_beats(paths: Sequence[Path], *, name: str) -> Beats:
    nanoseconds = _from_each(
        paths, lambda raw: np.array(raw["systolicPeaks"]["peaksTimeNanos"], np.int64), name
    )
    return beats_of_peaks(np.concatenate(nanoseconds) // 1000)


def _from_each(paths: Sequence[Path], take: Callable[[dict[str, Any]], _Taken], name: str) -> list[_Taken]:
    try:
        from fastavro.schema import SchemaParseException
    except ImportError:
        raise BadInput("Reading EmbracePlus files needs fastavro; install roomtone[train].") from None
    devices, taken = set(), []
    for path in paths:
        try:
            for record in _records(path):
                devices.add(record["deviceSn"])
                taken.append(take(record["rawData"]))
        except (*_DAMAGE, SchemaParseException):
            raise BadInput(
                f"{path.name} is damaged, or not EmbracePlus raw data; download it again."
            ) from None
    if not devices:
        raise BadInput(f"{name} holds no records; download it again.")
    if len(devices) > 1:
        raise BadInput(f"{name} mixes {len(devices)} wristbands; give each a folder of its own.")
    return taken


def _records(path: Path) -> Iterator[Any]:
    import fastavro

    check_size(path.stat().st_size, path.name, largest=LARGEST_AVRO_BYTES)
    with path.open("rb") as file:
        codec = fastavro.reader(file).codec
        if codec == "deflate":
            _check_unpacked_size(file, path)
        elif codec != "null":
            raise ValueError("not a codec that Empatica writes")
        file.seek(0)
        yield from fastavro.reader(file)


def _check_unpacked_size(blocks: IO[bytes], path: Path) -> None:
    """fastavro unpacks each block whole, whatever its size."""
    from fastavro import schemaless_reader

    unpacked, end = 0, path.stat().st_size
    while blocks.tell() < end:
        _, length = schemaless_reader(blocks, "long", None), schemaless_reader(blocks, "long", None)
        if not isinstance(length, int) or not 0 <= length <= end:
            raise ValueError("a block runs past the end")
        block = zlib.decompressobj(-zlib.MAX_WBITS).decompress(blocks.read(length), LARGEST_AVRO_BYTES + 1)
        unpacked += len(block)
        check_size(unpacked, path.name, largest=LARGEST_AVRO_BYTES)
        blocks.read(_SYNC_BYTES)


def _times(signal: dict[str, Any], samples: str) -> NDArray[np.int64]:
    return regular_times(int(signal["timestampStart"]), signal["samplingFrequency"], len(signal[samples]))


def _acceleration(signal: dict[str, Any]) -> Acceleration:
    scale = signal["imuParams"]
    counts = without_absurd(np.array([signal[axis] for axis in "xyz"], np.float64).T)
    physical, digital = (scale[f"{kind}Max"] - scale[f"{kind}Min"] for kind in ("physical", "digital"))
    return Acceleration(_times(signal, "x"), counts * without_absurd(np.array(physical / digital)))
