from types import SimpleNamespace

import numpy as np
import pytest

from inference.designs.journeys import compare_journeys


def journey(**drivers):
    parts = {name: np.full(5, value) for name, value in drivers.items()}
    return SimpleNamespace(prediction=SimpleNamespace(contributions=parts), mean_gsr_z=sum(drivers.values()))


def test_only_what_follows_from_geometry_is_more_than_an_assumption():
    a = journey(geometry=0.5, cell=0.1, noise=0.3, transitions=0.2)
    assert compare_journeys(a, journey(geometry=0.3, cell=0, noise=0.3, transitions=0.2)) == pytest.approx(
        (-0.3, 0.3 * 0.3)
    )
    assert compare_journeys(a, journey(geometry=0.5, cell=0.1, noise=0.2, transitions=0)) == pytest.approx(
        (-0.3, 1.3 * 0.3)
    )
