"""A typical day in both designs, through the same replay as any scenario."""

from datetime import UTC, datetime

import numpy as np

from inference.models.interface import Trace
from inference.scenarios.effects import Effect
from inference.scenarios.replay import Replay, Sums
from inference.scenarios.setting import Replayed, Setting
from inference.scenarios.typical import compute_busyness
from twin.progress import OnProgress
from twin.times import DAY, Period, to_instant

# A design has no calendar, and one fixed Wednesday gives the same answer whenever it is asked.
TIMEZONE = "UTC"
_MIDNIGHT = to_instant(datetime(2026, 3, 4, tzinfo=UTC))
WEEKDAY = Period(_MIDNIGHT, _MIDNIGHT + DAY)


def replay_designs(
    a: Setting, b: Setting, *, on_progress: OnProgress
) -> tuple[dict[int, Sums], dict[int, Sums]]:
    """Sums by zone id: for A's floors, with B as the changed side of those in both, and for B's."""
    floors_a, floors_b = ([zone for zone in side.building.zones if not zone.not_floor] for side in (a, b))
    both = frozenset(zone.id for zone in floors_a) & {zone.id for zone in floors_b}
    edges = np.array([WEEKDAY.start, WEEKDAY.end])

    def people_in_b(replayed: Replayed) -> dict[str, Trace]:
        assumed = b.assumed[replayed.zone.id]
        busyness = compute_busyness(assumed.rhythm, replayed.period, TIMEZONE)
        return {"people": np.repeat(assumed.peak_people * busyness, 60)}

    def has_other_crowding(zone_id: int) -> bool:
        first, second = (
            (side.building.zones_by_id[zone_id].area_m2, side.assumed[zone_id].peak_people) for side in (a, b)
        )
        return first != second

    moved = frozenset(filter(has_other_crowding, both))
    crowds = Effect(moved, moved, frozenset({"people"}), people_in_b)
    runs = [
        (Replay(a, b.building, [crowds], edges), [zone for zone in floors_a if zone.id in both]),
        (Replay(a, a.building, [], edges), [zone for zone in floors_a if zone.id not in both]),
        (Replay(b, b.building, [], edges), floors_b),
    ]
    found: list[dict[int, Sums]] = []

    def report(share: float) -> None:
        on_progress((len(found) + share) / len(runs))

    for replay, zones in runs:
        found.append(replay.run(zones, is_typical=True, on_progress=report))
    return found[0] | found[1], found[2]
