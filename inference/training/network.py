"""Fitting the dual-branch network to a study. PyTorch is imported only once that begins."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from inference.models.interface import TOO_LITTLE, CameraKind
from inference.models.network import SETTINGS, NetworkInput, NetworkSettings, scale_inputs
from inference.training.network_inputs import describe_inputs, labelled_ends, spread_out
from ingest.cameras.models import ENCODER
from ingest.studies.aligned import WINDOW_S, Aligned
from twin.errors import BadInput, NotFound

if TYPE_CHECKING:
    from inference.training.network_fitting import Windows
    from inference.training.network_layers import Network
    from inference.training.network_pictures import Backbone

Variant = Literal["fused", "vision only", "sensors only", "mean pooling"]

_LEAST_DOUBT = 0.05


@dataclass(frozen=True, eq=False)
class FittedNetwork:
    network: "Network"
    backbone: "Backbone | None"
    """Only where it was fine-tuned."""
    inputs: tuple[NetworkInput, ...]
    camera: CameraKind | None
    doubts: dict[str, float]

    @property
    def input_ranges(self) -> dict[str, tuple[float, float]]:
        """Temperature is in °C above the neutral one."""
        return {given.name: (given.least, given.most) for given in self.inputs}

    def predict(self, study: Aligned) -> NDArray[np.float64]:
        """For each row, the last step of the window that it ends, in the target's own level."""
        from inference.training.network_fitting import Windows

        if study.table.empty:
            return np.zeros(0)
        sees = False
        if (footage := study.footage) and self.camera and footage.viewpoint == self.camera.viewpoint:
            sees = bool(footage.read_pictures) if self.backbone else footage.encoder == self.camera.encoder
        windows = Windows(study, self.inputs, sees=sees, backbone=self.backbone)
        return windows.predict(self.network, np.arange(len(study.table))).astype(np.float64)

    def files(self, *, half_width: float) -> dict[str, bytes]:
        from inference.training.network_export import export_graphs

        if not self.camera and all(given.driver in TOO_LITTLE for given in self.inputs):
            raise BadInput(
                "A network of light and geometry alone cannot score a zone; add other readings or video."
            )
        width = self.network.vision.width if self.network.vision else 1
        settings = NetworkSettings(
            inputs=self.inputs,
            camera=self.camera,
            vision_width=width,
            half_width=half_width,
            doubts=self.doubts,
        )
        graphs = export_graphs(self.network, inputs=len(self.inputs), vision_width=width)
        return {SETTINGS: settings.model_dump_json(indent=1).encode(), **graphs}


def fit_network(
    train: Aligned,
    validation: Aligned,
    *,
    variant: Variant = "fused",
    paper: bool = False,
    fine_tune: bool = False,
    seed: int = 0,
    quick: bool = False,
) -> FittedNetwork:
    """Learns `gsr_z` as it is given. `quick` stops early and shrinks the pictures, for tests."""
    try:
        import torch
    except ImportError:
        raise NotFound("Training the network needs PyTorch; install roomtone[train].") from None
    from inference.training.network_fitting import Effort, Windows, train_network
    from inference.training.network_layers import Network
    from inference.training.network_pictures import Backbone

    target = train.table["gsr_z"].to_numpy()[labelled_ends(train)]
    if not len(target) or not len(labelled_ends(validation)):
        raise BadInput(
            f"The network needs {WINDOW_S} unbroken seconds of skin conductance both to train on and to "
            "validate on; add walks."
        )
    inputs = () if variant == "vision only" else describe_inputs(train, paper=paper)
    camera, vectors = (None, None) if variant == "sensors only" else _read_camera(train)
    if not inputs and not camera:
        raise BadInput(f"The training walks have no inputs for the {variant} network; add readings or video.")

    tunes = fine_tune and camera is not None
    on_gpu = tunes and torch.cuda.is_available()
    if tunes:
        effort = Effort(1, 4, 8) if quick else Effort(200, 16, 512)
    else:
        effort = Effort(6, 64, 256) if quick else Effort(80, 128, 2048)
    with (
        torch.random.fork_rng(devices=[0] if on_gpu else []),
        torch.backends.cudnn.flags(enabled=True, deterministic=True),
    ):
        torch.manual_seed(seed)
        network = Network(
            inputs=len(inputs),
            vectors=None if vectors is None else torch.from_numpy(vectors),
            variant=variant,
            target_mean=float(target.mean()),
            target_spread=float(target.std()) or 1.0,
        ).to("cuda" if on_gpu else "cpu")
        backbone = None
        if tunes and network.projection:
            backbone = Backbone(side=32 if quick else ENCODER.side).to(network.projection.mean.device)
            # Tuned features leave the range of the frozen ones.
            network.projection.farthest = 1e9
        ours, theirs = (
            Windows(study, inputs, sees=camera is not None, backbone=backbone)
            for study in (train, validation)
        )
        random = np.random.default_rng(seed)
        train_network(network, backbone, ours, theirs, effort=effort, drop_inputs=not paper, random=random)

    if camera and backbone:
        camera = camera._replace(encoder=backbone.tag())
    fitted = FittedNetwork(network, backbone, inputs, camera, {})
    doubts = _measure_doubts(fitted, ours, spread_out(ours.ends, effort.validation_windows // 4))
    return replace(fitted, inputs=_never_calmer(fitted), doubts=doubts)


def _read_camera(train: Aligned) -> tuple[CameraKind | None, NDArray[np.float32] | None]:
    """The kind of the training frames and their features, if there are any."""
    if train.footage is None or not (train.table["frame"] >= 0).any():
        return None, None
    frames = np.unique(train.table["frame"])
    vectors = train.footage.vectors[frames[frames >= 0]].astype(np.float32)
    return CameraKind(train.footage.encoder, train.footage.viewpoint), vectors


def _measure_doubts(fitted: FittedNetwork, windows: "Windows", ends: NDArray[np.int64]) -> dict[str, float]:
    """How far losing each input moves nine predictions in ten."""
    names = [*(given.name for given in fitted.inputs), *(["camera"] if fitted.camera else [])]
    whole = windows.predict(fitted.network, ends)
    moves = (
        np.abs(windows.predict(fitted.network, ends, without=index) - whole) for index in range(len(names))
    )
    return {
        name: max(float(np.quantile(move, 0.9)), _LEAST_DOUBT)
        for name, move in zip(names, moves, strict=True)
    }


def _never_calmer(fitted: FittedNetwork) -> tuple[NetworkInput, ...]:
    """An input whose median is calmer than its reference is assumed to be at its reference instead."""
    import torch

    network, inputs = fitted.network, fitted.inputs
    values = np.tile(np.array([given.reference for given in inputs], np.float32), (len(inputs) + 1, 1))
    np.fill_diagonal(values[1:], np.nan)
    weights = next(network.parameters())
    sensors = torch.from_numpy(scale_inputs(inputs, values)).to(weights)[:, None].expand(-1, WINDOW_S, -1)
    no_camera = weights.new_zeros(len(values), network.vision.width if network.vision else 1)
    at_reference, *at_median = network.last_step(sensors, no_camera).tolist()
    return tuple(
        given if level >= at_reference else given.model_copy(update={"typical": given.reference})
        for given, level in zip(inputs, at_median, strict=True)
    )
