"""How long a live reading takes to reach a viewer as a stored prediction, across a network of buildings."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.measure import run_command, scratch_store
from benchmarks.traffic import Gateway, Served, add_buildings, add_history, lags_between, serving, streaming
from inference.models.bundles import Bundle, pack_bundle
from tests.support.bundles import make_card
from tests.support.networks import small_study
from twin.store.database import Database
from twin.times import HOUR, now

ZONES_A_BUILDING = 1000
# A zone's first, partly covered minute does not tell up to which second it is scored.
WARM_S, TIMED_S, SETTLE_S = 75, 60, 6


@contextmanager
def live_network(buildings: int, *, network: bool = False) -> Iterator[tuple[Served, list[Gateway]]]:
    with scratch_store() as (folder, env), Database(env["ROOMTONE_DATABASE_URL"]) as database:
        add_buildings(database, buildings=buildings, zones=ZONES_A_BUILDING)
        if network:
            _activate_network(folder, env, buildings)
        # An hour's sums are rebuilt from its minutes, so an empty store would flatter.
        add_history(database, start=(end := now()) - HOUR, end=end, every_s=60)
        run_command("infer", env=env)
        with (
            serving(database, folder, env) as served,
            streaming(served, buildings=buildings, zones=ZONES_A_BUILDING) as gateways,
        ):
            time.sleep(WARM_S)
            yield served, gateways


def _activate_network(folder: Path, env: Mapping[str, str], buildings: int) -> None:
    from inference.training.network import fit_network

    fitted = fit_network(small_study(0, viewpoint=None), small_study(1, viewpoint=None), quick=True)
    path = folder / "network.zip"
    path.write_bytes(
        pack_bundle(Bundle(make_card("network", origin="simulated"), fitted.files(half_width=0.5)))
    )
    name = json.loads(run_command("models", "add", path, "--json", env=env).output)["name"]
    for building in range(1, buildings + 1):
        run_command("models", "activate", name, "--building", building, env=env)


def describe(lags: np.ndarray) -> str:
    return f"median {np.median(lags):.1f} s, p99 {np.percentile(lags, 99):.1f} s, longest {lags.max():.1f} s"


def measure(buildings: int, *, network: bool) -> None:
    with live_network(buildings, network=network) as (_, gateways):
        start = time.time()
        time.sleep(TIMED_S + SETTLE_S)
        lags = lags_between(gateways, start, start + TIMED_S)
    model = "the network" if network else "the built-in model"
    print(
        f"{buildings * ZONES_A_BUILDING:,} zones, {model}, a viewer a building: {describe(lags)} (target 5 s)"
    )


def main() -> None:
    measure(5, network=False)
    measure(2, network=True)
