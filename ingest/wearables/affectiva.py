"""Affectiva Q logs: a header with the start and the rate, then z, y, x, battery, °C and µS."""

import re
from datetime import datetime
from pathlib import Path

from ingest.wearables.recording import Acceleration, Recording, make_recording, read_numbers, regular_times
from twin.errors import BadInput
from twin.times import to_instant

SIGNATURE = re.compile(rb"Log File Created by Q")
_HEADER_LINES = 8
_RATE_AND_START = re.compile(
    r"Sampling Rate: *([\d.]+).*Start Time: *(\S+ \S+) Offset: *([-+][\d:]+)", re.DOTALL
)


def read_affectiva(path: Path) -> Recording:
    with path.open(encoding="latin-1") as file:
        header = _RATE_AND_START.search("".join(file.readline(1000) for _ in range(_HEADER_LINES)))
        try:
            if not header:
                raise ValueError("no start or rate")
            start = to_instant(datetime.fromisoformat(header[2] + header[3]))
            rows = read_numbers(file, (2, 1, 0, 5))
            time = regular_times(start, float(header[1]), len(rows))
        except (ValueError, TypeError):
            raise BadInput(f"{path.name} is not a whole Affectiva Q log; export it again as CSV.") from None
    return make_recording("Affectiva Q", time, rows[:, 3], Acceleration(time, rows[:, :3]), name=path.name)
