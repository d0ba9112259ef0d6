import pytest

from tests.support.store import room
from twin.links.lifts import is_lift


@pytest.mark.parametrize("name", ["Lift", "Lift 2", "Lift A", "Goods lift L1", "Elevator shaft E-1"])
def test_a_lift_may_be_numbered_or_lettered(name):
    assert is_lift(room(1, name))


@pytest.mark.parametrize("name", ["Lift lobby", "Lift motor room", "Lifts", "Forklift"])
def test_a_room_that_only_mentions_a_lift_is_none(name):
    assert not is_lift(room(1, name))
