"""Things that go wrong in the demo station, timed from the moment that the demo was first started."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from ingest.simulated.rhythms import Floats, ease
from twin.building import Building
from twin.times import HOUR, MINUTE, to_datetime, to_instant


@dataclass(frozen=True)
class Incident:
    description: str
    start: int
    """Microseconds since 1970, UTC, as is `end`."""
    end: int
    reach: Mapping[str, float]
    """The share of its effect that each zone feels, by long name. The first is where it happens."""
    adds: Mapping[str, float] = field(default_factory=dict)
    """To a channel, in its unit, or to `load`, where 1 is a rush hour's crowd."""
    noise_dba: float = 0
    builds_s: float = 900
    silences_sensors: bool = False

    def strength(self, seconds: Floats) -> Floats:
        """From 0 to 1. It builds up after the start, and has faded by the end."""
        return np.minimum(
            ease(seconds - self.start / 1e6, self.builds_s), ease(self.end / 1e6 - seconds, self.builds_s)
        )


def incidents(building: Building, *, timezone: str, today: int) -> list[Incident]:
    """Those that this building has the zones for, earliest first. At `today`, each level has one."""
    date = to_datetime(today, timezone).date()
    recent = (date - timedelta(days=back) for back in (2, 3, 4))
    weekday = next(day for day in recent if day.weekday() < 5)
    rush = to_instant(datetime.combine(weekday, time(17, 20), ZoneInfo(timezone)))
    now = today - today % (15 * MINUTE)
    planned = (
        Incident(
            "The sensors in North passage are off line",
            now - 126 * HOUR,
            now - 117 * HOUR,
            {"North passage": 1},
            silences_sensors=True,
        ),
        Incident(
            "A signal failure packs Platform 1 in the evening rush",
            rush,
            rush + 110 * MINUTE,
            {
                "Platform 1": 1,
                "West passage 1": 0.8,
                "Middle passage 1": 0.8,
                "East passage 1": 0.8,
                "Waiting room 1": 0.8,
                "Lower hall": 0.6,
            },
            {"load": 0.9, "temperature": 2.5, "co2": 600},
        ),
        Incident(
            "A cooling fault overheats the Food court and the Ring corridor",
            now - 14 * HOUR,
            now + 58 * HOUR,
            {"Food court": 1, "Ring corridor": 0.75, "Noodle bar": 0.6, "Gift shop": 0.4, "Phone shop": 0.4},
            {"temperature": 7.5, "humidity": 16, "voc": 250, "co2": 250},
            builds_s=3 * 3600,
        ),
        Incident(
            "A worn tunnel fan makes Platform 2 loud, warm and dusty",
            now - 6 * HOUR,
            now + 30 * HOUR,
            {"Platform 2": 1, "West passage 2": 0.5, "Middle passage 2": 0.4, "East passage 2": 0.3},
            {"temperature": 2.5, "pm25": 45},
            noise_dba=74,
            builds_s=1800,
        ),
        Incident(
            "Drilling works fill East passage with noise and dust",
            now - 2 * HOUR,
            now + 10 * HOUR,
            {"East passage": 1, "East hall": 0.3, "Central hall": 0.1, "Coffee bar": 0.12, "Florist": 0.12},
            {"pm25": 130, "voc": 300},
            noise_dba=87,
        ),
    )
    names = {zone.long_name for zone in building.zones}
    return [incident for incident in planned if names.issuperset(incident.reach)]
