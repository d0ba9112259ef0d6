"""The zone and sensor of each row, from its cells, the options or the name of its sheet."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ingest.tables.cells import Labels, labels
from ingest.tables.headers import names_other_air
from ingest.tables.layout import Layout
from ingest.tables.options import ReadOptions
from ingest.tables.report import FileReport, shortened
from ingest.tables.table import Chunk, Table
from twin.building import LONGEST_NAME
from twin.errors import BadInput, NotFound, TooLarge

MOST_PLACES = 100_000
MOST_ZONE_FAULTS_NAMED = 20

Place = tuple[int | None, str | None]
Reject = Callable[[str, Chunk, NDArray[np.bool_]], None]


class Places:
    def __init__(
        self,
        table: Table,
        layout: Layout,
        options: ReadOptions,
        *,
        name: str,
        find_zone: Callable[[str], int],
        report: FileReport,
    ) -> None:
        self.known: list[Place] = []
        self._table, self._roles, self._options, self._name = table, layout.roles, options, name
        self._find_zone = find_zone
        self._found: dict[tuple[str, str], int | str] = {}
        self._zone_faults: set[str] = set()
        self._indices: dict[Place, int] = {}
        self._zone = find_zone(options.zone) if options.zone else None
        sheet_zone = self._zone_called(table.sheet) if table.sheet and "zone" not in layout.roles else None
        if isinstance(sheet_zone, int) and self._zone is None and not options.sensor:
            self._zone = sheet_zone
            report.note(f"Sheet {table.sheet!r} was loaded into the zone of that name.")
        elif isinstance(sheet_zone, int) and self._zone not in (None, sheet_zone) and not options.sheet:
            raise BadInput(f"{name} is named after another zone than --zone; drop --zone, or give --sheet.")
        if self._zone is None and not options.sensor and not {"zone", "sensor"} & layout.roles.keys():
            raise BadInput(f"{name} has no zone or sensor column; say where it was measured with --zone.")

    def of_rows(self, chunk: Chunk, wanted: NDArray[np.bool_], reject: Reject) -> NDArray[np.int64]:
        """Each wanted row's index in `known`, or -1 where it is rejected."""
        zones, sensors = self._labels(chunk, "zone"), self._labels(chunk, "sensor")
        pair = zones.codes.astype(np.int64) * len(sensors.names) + sensors.codes
        pairs, pair_of = np.unique(pair[wanted], return_inverse=True)
        indices = np.full(len(pairs), -1)
        faults: dict[str, list[int]] = {}
        for position, code in enumerate(pairs.tolist()):
            cells = zones.names[code // len(sensors.names)], sensors.names[code % len(sensors.names)]
            if cells not in self._found:
                if len(self._found) >= MOST_PLACES:
                    raise TooLarge(f"{self._name} names over {MOST_PLACES:,} zones and sensors; split it.")
                self._found[cells] = self._place(*cells)
            found = self._found[cells]
            if isinstance(found, str):
                faults.setdefault(found, []).append(code)
            else:
                indices[position] = found
        for reason, codes in faults.items():
            reject(reason, chunk, wanted & (np.isin(pair, codes) if codes[1:] else pair == codes[0]))
        place = np.full(len(pair), -1)
        place[wanted] = indices[pair_of]
        return place

    def _labels(self, chunk: Chunk, role: str) -> Labels:
        if role in self._roles:
            return labels(chunk.columns[self._roles[role]])
        return Labels([""], np.zeros(len(chunk.lines), np.int32))

    def _place(self, zone_cell: str, sensor_cell: str) -> int | str:
        """An index in `known`, or why there is none."""
        if max(len(zone_cell), len(sensor_cell)) > LONGEST_NAME or "\0" in sensor_cell:
            return f"The zone or sensor is not a name of at most {LONGEST_NAME} characters."
        # As the registry spells it, or no command could assign it.
        sensor_cell = " ".join(sensor_cell.split())
        zone = self._zone_called(zone_cell) if zone_cell else self._zone
        if self._options.zone and zone != self._zone:
            raise self._contradiction("zone", zone_cell)
        if self._options.sensor and sensor_cell not in ("", self._options.sensor):
            raise self._contradiction("sensor", sensor_cell)
        if isinstance(zone, str):
            if len(self._zone_faults) < MOST_ZONE_FAULTS_NAMED:
                self._zone_faults.add(zone)
            return zone if zone in self._zone_faults else "More zones are not known; see `roomtone zones`."
        if zone is not None and not zone_cell and not self._options.sensor and names_other_air(sensor_cell):
            return f"Sensor {sensor_cell!r} is not in the room, by its name; if it is, give it a zone column."
        place = zone, sensor_cell or self._options.sensor
        if place == (None, None):
            return "The row names no zone or sensor."
        if place not in self._indices:
            self._indices[place] = len(self.known)
            self.known.append(place)
        return self._indices[place]

    def _zone_called(self, key: str) -> int | str:
        try:
            return self._find_zone(key)
        except (NotFound, BadInput) as error:
            return str(error)

    def _contradiction(self, role: str, cell: str) -> BadInput:
        header = shortened(self._table.headers[self._roles[role]])
        return BadInput(
            f"{self._name} names the {role} {shortened(cell)!r}, which is not the one given with --{role}; "
            f'drop --{role}, or overrule the file with --column "{header}=ignore".'
        )
