from dataclasses import replace

import pytest

from tests.support.store import room
from twin.zoning.types import infer_type


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Platform 2", "platform"),
        ("Platform store", "storage"),
        ("Flur EG West", "corridor"),
        ("Flur Keller Ost", "corridor"),
        ("Loft bedroom", "living"),
        ("Keller", "storage"),
        ("HALLWAY", "corridor"),
        ("Central hall", "hall"),
        ("Büro Meier", "office"),
        ("Buero_Studenten", "office"),
        ("Chiller plant room", "plant"),
        ("Café", "shop"),
        ("WC-Damen", "toilet"),
        ("Коридор", "corridor"),
        ("1号站台", "platform"),
        ("Barn", "other"),
        ("Upstairs bedroom", "living"),
        ("Backstairs", "stair"),
        ("Marketing", "other"),
        ("Workshop", "other"),
        ("Bookshop", "shop"),
        ("Electronics shop", "shop"),
        ("Servery", "other"),
        ("Oficina planta 2", "office"),
        ("Drop-off", "other"),
        ("Platform supervisor's office 2", "office"),
        ("Office corridor", "corridor"),
    ],
)
def test_a_name_tells_the_type(name, kind):
    assert infer_type(replace(room(1, "101"), long_name=name), 1) == infer_type(room(1, name), 1) == kind


def test_with_no_telling_name_the_shape_does():
    long, tall = room(1, "7", width=2, length=20), room(1, "8", width=15, length=20, height=6)
    assert [infer_type(long, 5), infer_type(long, 1), infer_type(tall, 3)] == ["corridor", "other", "hall"]
