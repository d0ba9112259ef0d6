"""A three-level interchange of any size, for benchmarks: a grid of blocks, each a hall with its passages."""

import math
from itertools import product
from pathlib import Path

from shapely import Polygon

from twin.errors import BadInput
from twin.generate.construct import SLAB_M, construct
from twin.generate.design import Design, Flight
from twin.generate.sketch import OUTSIDE, Floor, Link, Room, Shaft, escalator_bank, rectangle, round_column
from twin.generate.writer import write_ifc

FLOORS = (("Platforms", "P"), ("Arcade", "A"), ("Concourse", "C"))
STOREY_M = 5.0
BLOCK_M = (54, 30)
SPACES_PER_BLOCK = 10
FEWEST_SPACES = SPACES_PER_BLOCK * len(FLOORS)


def write_interchange(path: Path, *, spaces: int = 1000) -> None:
    """Exactly that many spaces, of about 120 m² on average."""
    write_ifc(design_interchange(spaces=spaces), path)


def design_interchange(*, spaces: int) -> Design:
    if spaces < FEWEST_SPACES:
        raise BadInput(f"{spaces} spaces are too few for an interchange; ask for {FEWEST_SPACES} or more.")
    # The lowest floor is never the largest, so that every block of it has a way up.
    counts = [(spaces + level) // len(FLOORS) for level in range(len(FLOORS))]
    blocks = [math.ceil(count / SPACES_PER_BLOCK) for count in counts]
    per_row = math.ceil(math.sqrt(blocks[0] * BLOCK_M[1] / BLOCK_M[0]))
    floors = []
    for level, (name, code) in enumerate(FLOORS):
        rooms: list[Room] = []
        columns: list[Polygon] = []
        flights: list[Flight] = []
        for block in range(blocks[level]):
            row, column = divmod(block, per_row)
            x, y = column * BLOCK_M[0], row * BLOCK_M[1]
            rooms += _block(level, row, column)[: counts[level] - block * SPACES_PER_BLOCK]
            if level == 0 and (block + 1) * SPACES_PER_BLOCK <= counts[level]:
                rooms.append(_track(row, column))
            columns += [round_column((x + dx, y + 10)) for dx in (6, 12, 18)]
            if level < len(FLOORS) - 1 and column % 2 == 0:
                flights += escalator_bank(
                    f"Bank {_tag(level, row, column)}",
                    foot_x=x + 6,
                    head_x=x + 19,
                    y=y + 4.5 + 11 * level,
                    rise_m=STOREY_M,
                )
        elevation_m = (level + 1 - len(FLOORS)) * STOREY_M
        floors.append(
            Floor(name, code, elevation_m, STOREY_M - SLAB_M, tuple(rooms), tuple(columns), tuple(flights))
        )
    shafts = [
        Shaft(f"Lift {row + 1}", rectangle(1, 3.6, y + 1, y + 3.6), door=(2.3, y + 3.6))
        for row in range(math.ceil(blocks[0] / per_row))
        for y in [row * BLOCK_M[1]]
    ]
    return construct("Interchange (simulated)", floors, shafts=shafts)


def _block(level: int, row: int, column: int) -> list[Room]:
    """Each room opens on an earlier one, so a block may stop after any of them."""
    x, y = column * BLOCK_M[0], row * BLOCK_M[1]
    tag = _tag(level, row, column)
    hall, passage = f"Hall {tag}", f"East passage {tag}"

    def room(name: str, x0: float, x1: float, y0: float, y1: float, *links: Link) -> Room:
        return Room(name, rectangle(x + x0, x + x1, y + y0, y + y1), links)

    ways_in = []
    if column:
        ways_in.append(Link("open", f"East passage {_tag(level, row, column - 1)}"))
    elif level == len(FLOORS) - 1:
        ways_in.append(Link("glass front", OUTSIDE, ((x, y + 10),)))
    if row and level:
        ways_in.append(Link("open", f"North passage {_tag(level, row - 1, column)}"))
    rooms = [room(hall, 0, 24, 0, 20, *ways_in), room(passage, 24, 54, 8, 12, Link("open", hall))]
    for number, (dx, dy) in enumerate(product((24, 34, 44), (0, 12)), start=1):
        rooms.append(room(f"Shop {tag}-{number}", dx, dx + 10, dy, dy + 8, Link("glass front", passage)))
    if level:
        north = f"North passage {tag}"
        return [
            *rooms,
            room(north, 10, 14, 20, 30, Link("open", hall)),
            room(f"Office {tag}", 0, 10, 20, 30, Link("door", north)),
        ]
    west = f"West platform {tag}"
    onward = [Link("open", f"East platform {_tag(level, row, column - 1)}")] if column else []
    return [
        *rooms,
        room(west, 0, 24, 20, 26, Link("open", hall), *onward),
        room(f"East platform {tag}", 24, 54, 20, 26, Link("open", west)),
    ]


def _track(row: int, column: int) -> Room:
    x, y = column * BLOCK_M[0], row * BLOCK_M[1]
    tag = _tag(0, row, column)
    beside = [f"West platform {tag}", f"East platform {tag}"]
    if column:
        beside.append(f"Track {_tag(0, row, column - 1)}")
    links = tuple(Link("open", name) for name in beside)
    return Room(f"Track {tag}", rectangle(x, x + 54, y + 26, y + 30), links, is_space=False, sunk_m=1.1)


def _tag(level: int, row: int, column: int) -> str:
    return f"{FLOORS[level][1]}{row + 1}.{column + 1}"
