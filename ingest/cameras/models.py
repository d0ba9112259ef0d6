"""The exported networks: where they are kept, and opening them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from filelock import FileLock

from twin.errors import BadInput, NotFound
from twin.machine import usable_cores
from twin.settings import read_settings


@dataclass(frozen=True)
class Model:
    tag: str
    """Names its file and what it computes. Change it with anything that changes the results."""
    weights: str
    side: int
    """Pixels of the square picture that it takes."""


DETECTOR = Model("detr-resnet-50-480-v1", "facebook/detr-resnet-50", 480)
ENCODER = Model("resnet18-a1-224-int8-v1", "timm/resnet18.a1_in1k", 224)


def ensure_exported(model: Model, folder: Path | None = None, *, weights: Path | None = None) -> Path:
    """The model's file. If it is missing, one process exports it while the others wait."""
    path = (folder or read_settings().models) / f"{model.tag}.onnx"
    if path.exists():
        return path
    try:
        from ingest.cameras.export import export_model
    except ImportError:
        raise NotFound(
            f"{path.parent} has no {path.name}; install roomtone[train], or set ROOMTONE_MODELS to a folder "
            "that `roomtone camera export` filled on another machine."
        ) from None
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")), TemporaryDirectory(dir=path.parent) as scratch:
        if not path.exists():
            source = str(weights or model.weights)
            try:
                export_model(model, source, Path(scratch) / path.name)
            except (OSError, ValueError) as error:
                raise NotFound(
                    f"The weights {source} could not be exported ({type(error).__name__}); check the network "
                    "and the disk, or give their folder to `roomtone camera export`."
                ) from error
            (Path(scratch) / path.name).replace(path)
    return path


@cache
def open_session(path: Path, threads: int = 0) -> Any:
    """Shared by all cameras of a process. By default it uses up to four cores."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or min(usable_cores(), 4)
    # Threads that spin between frames would take the cores that other cameras need.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Sums of eight-bit products overflow on x86 processors that lack VNNI. The cure halves the speed.
    if "AVX512_ICL" not in np.show_config(mode="dicts")["SIMD Extensions"].get("found", ()):
        options.add_session_config_entry("session.x64quantprecision", "1")
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Its errors share no narrower class.
        raise BadInput(f"{path} is damaged; delete it and run `roomtone camera export`.") from error
