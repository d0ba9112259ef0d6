"""What live sources say, checked and converted on its way to the one write path."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ingest.batch import CLOCK_TOLERANCE, EARLIEST, Batch, Source
from ingest.tables.headers import channel_meaning
from ingest.units import channel_in_unit, parse_unit, to_stored_unit
from ingest.writer import Counts, write_batch
from twin import times
from twin.building import LONGEST_NAME, ZoneDirectory
from twin.channels import CHANNELS
from twin.errors import BadInput, NotFound
from twin.store import feeds, geometry, sensors
from twin.store.buildings import Site
from twin.store.database import Transaction
from twin.store.sensors import Rejection, Sensor
from twin.times import Instants

OUT_OF_RANGE, BAD_TIME, NO_UNIT, NO_PLACE = (
    "out of range",
    "time not plausible",
    "unit not known",
    "no zone or sensor",
)
MAX_READINGS = 500_000

_MOST_REJECTIONS_NOTED = 1_000
_MOST_PLACES_KEPT = 20_000

_Names = tuple[str | None, str | None]
_Place = tuple[int | None, str | None] | None
_Positions = NDArray[np.intp]
Faults = list[tuple[str, _Positions]]

_PLACE_FINDERS: dict[Site, tuple[list[str], Callable[..., _Place]]] = {}


class Signal(NamedTuple):
    """One quantity from one place, as the source names them."""

    field: str
    """A channel, or a name that a sensor file's header could have. Others are passed over."""
    zone: str | None = None
    sensor: str | None = None
    unit: str | None = None
    """The registry's word comes first. Without either, a channel's own name means its stored unit."""


@dataclass
class FeedBatch:
    """Parallel lists, which a parser may also append to directly."""

    signals: dict[Signal, int] = field(default_factory=dict)
    index: list[int] = field(default_factory=list)
    time: list[int] = field(default_factory=list)
    """Microseconds since 1970."""
    value: list[float] = field(default_factory=list)
    malformed: int = 0
    """Lines or messages that could not be read."""
    not_numbers: Counter[str] = field(default_factory=Counter)
    """By field, the texts, booleans and nulls that were passed over."""
    on_change: dict[str, int] = field(default_factory=dict)
    """Sensors that report on change, and the seconds that their readings hold unless the registry has them."""

    def add(self, signal: Signal, time: int, value: float) -> None:
        self.index.append(self.signals.setdefault(signal, len(self.signals)))
        self.time.append(time)
        self.value.append(value)


@dataclass(frozen=True)
class FeedResult:
    counts: Counts
    rejected: list[Rejection]
    passed_over: dict[str, int]
    """Readings by field that is no channel, such as a battery level."""
    faults: Faults
    """Reasons, each with the positions in the batch of readings that were refused for it."""
    unknown_zones: list[str]


def write_feed(transaction: Transaction, site: Site, batch: FeedBatch, *, feed: str) -> FeedResult:
    """Keep the good readings and count the others under `feed`. Acknowledge only once this commits."""
    registry = _read_registry(transaction, site, batch)
    named = {(signal.zone, signal.sensor) for signal in batch.signals}
    place_of = _place_finder(transaction, site)
    places = {names: place_of(*names) for names in named}
    sources, kinds, kind_of_signal = _resolve(batch.signals, places, registry)
    index = np.array(batch.index, dtype=np.int32)
    by_kind = {kind: np.flatnonzero(kind_of_signal[index] == number) for kind, number in kinds.items()}
    time, value, keep, faults = _check(batch, by_kind)

    counts = write_batch(transaction, site, Batch(sources, index[keep], time[keep], value[keep]))
    rejected = _sum_up(faults, batch, sources, time, value)
    sensors.note_rejections(
        transaction, site, [fault for fault in rejected if fault.sensor][:_MOST_REJECTIONS_NOTED]
    )
    passed_over = batch.not_numbers.copy()
    if _PASSED_OVER in by_kind:
        counted = np.bincount(index[by_kind[_PASSED_OVER]]).tolist()
        for signal, count in zip(batch.signals, counted, strict=False):
            if count:
                passed_over[signal.field[:LONGEST_NAME]] += count

    outcomes = Counter(stored=counts.added + counts.corrected, repeated=counts.unchanged + counts.repeated)
    outcomes.update({"passed over": passed_over.total(), "malformed": batch.malformed})
    for reason, positions in faults:
        outcomes[reason] += len(positions)
    feeds.count_outcomes(transaction, site, feed, outcomes)
    unknown_zones = {zone for (zone, _), place in places.items() if zone and place and not place[0]}
    return FeedResult(counts, rejected, dict(passed_over), faults, sorted(unknown_zones))


def _read_registry(transaction: Transaction, site: Site, batch: FeedBatch) -> dict[str, Sensor]:
    """What is registered of the batch's sensors. New ones that report on change are registered as such."""
    names = {signal.sensor or signal.zone or "" for signal in batch.signals}
    registry = sensors.list_sensors(transaction, site, only=list(filter(_is_name, names)))
    new = [
        Sensor(name, hold_s=hold_s)
        for name, hold_s in batch.on_change.items()
        if name not in registry and _is_name(name)
    ]
    sensors.save_sensors(transaction, site, new, overwrite=False)
    return registry


def _resolve(
    signals: Iterable[Signal], places: Mapping[_Names, _Place], registry: Mapping[str, Sensor]
) -> tuple[tuple[Source, ...], dict["_Kind", int], NDArray[np.int32]]:
    """Each signal's source, the kinds among them, and the number of each signal's kind."""
    sources, numbers = [], []
    kinds: dict[_Kind, int] = {}
    for name, zone, sensor, unit in signals:
        place, kind = places[zone, sensor], _kind(name, unit)
        if kind.channel and place is None:
            kind = kind._replace(fault=NO_PLACE)
        elif kind.channel and place and place[1] and (known := registry.get(place[1])):
            kind = _kind(name, known.units.get(kind.channel, unit))
            if known.channels and {kind.channel, kind.channel.removesuffix("_index")}.isdisjoint(
                known.channels
            ):
                kind = _PASSED_OVER
        sources.append(Source(kind.channel, *place or ()))
        numbers.append(kinds.setdefault(kind, len(kinds)))
    return tuple(sources), kinds, np.array(numbers, dtype=np.int32)


def _check(
    batch: FeedBatch, by_kind: Mapping["_Kind", _Positions]
) -> tuple[Instants, NDArray[np.float64], NDArray[np.bool_], Faults]:
    """Times, values in stored units, which readings to keep, and why not the others."""
    now, value = times.now(), np.array(batch.value, dtype=np.float64)
    # Through floats first, since a wild timestamp need not fit an integer.
    claimed = np.array(batch.time, dtype=np.float64)
    plausible = (claimed >= EARLIEST) & (claimed <= now + CLOCK_TOLERANCE)
    keep = np.zeros(len(value), dtype=bool)
    faults = []
    for kind, ours in by_kind.items():
        if kind.fault:
            faults.append((kind.fault, ours))
        elif kind.channel:
            channel = CHANNELS[kind.channel]
            converted = value[ours] = to_stored_unit(value[ours], channel=kind.channel, unit=kind.unit)
            possible = (converted >= channel.lowest) & (converted <= channel.highest)
            faults += [(BAD_TIME, ours[~plausible[ours]]), (OUT_OF_RANGE, ours[plausible[ours] & ~possible])]
            keep[ours] = possible & plausible[ours]
    return np.where(plausible, claimed, now).astype(np.int64), value, keep, faults


def _sum_up(
    faults: Faults, batch: FeedBatch, sources: Sequence[Source], time: Instants, value: NDArray[np.float64]
) -> list[Rejection]:
    """Faults by sensor, channel and reason, each with its latest reading."""
    refused: dict[tuple[str, str, str], Rejection] = {}
    for reason, positions in faults:
        for at in positions[np.argsort(time[positions])].tolist():
            source = sources[batch.index[at]]
            key = source.sensor or "", source.channel, reason
            shown = (
                f"{batch.time[at] / times.SECOND:.0f} s since 1970"
                if reason == BAD_TIME
                else f"{value[at]:g}"
            )
            count = refused[key].readings + 1 if key in refused else 1
            refused[key] = Rejection(*key, count, int(time[at]), shown)
    return list(refused.values())


class _Kind(NamedTuple):
    channel: str = ""
    unit: str = ""
    fault: str | None = None


_PASSED_OVER = _Kind()


@lru_cache(maxsize=10_000)
def _kind(field_name: str, unit_text: str | None) -> _Kind:
    if field_name in CHANNELS:
        channel, unit = field_name, CHANNELS[field_name].unit
    else:
        meaning = channel_meaning(field_name[:LONGEST_NAME])
        # A qualified name, such as "temp_probe_2", may be anything's.
        if meaning.role is None or meaning.rank > 0:
            return _PASSED_OVER
        channel = meaning.role
        unit = meaning.unit or ("" if channel in ("voc", "footfall") else CHANNELS[channel].unit)
    if unit_text and unit_text != CHANNELS[channel].unit:
        unit = parse_unit(unit_text) or ""
    elif unit_text:
        unit = unit_text
    stored = channel if unit == CHANNELS[channel].unit else channel_in_unit(channel, unit)
    return _Kind(stored, unit) if stored else _Kind(channel, fault=NO_UNIT)


def _place_finder(transaction: Transaction, site: Site) -> Callable[[str | None, str | None], _Place]:
    """Kept from batch to batch, for as long as the building's geometry stays the same."""
    digests = [revision.digest for revision in geometry.read_history(transaction, site)]
    kept = _PLACE_FINDERS.get(site)
    if kept is None or kept[0] != digests:
        directory = geometry.read_zone_directory(transaction, site)
        kept = _PLACE_FINDERS[site] = digests, lru_cache(_MOST_PLACES_KEPT)(partial(_place, directory))
    return lambda zone, sensor: kept[1](
        zone and zone[: LONGEST_NAME + 1], sensor and sensor[: LONGEST_NAME + 1]
    )


def _place(directory: ZoneDirectory, zone: str | None, sensor: str | None) -> _Place:
    """A zone that is not known is taken for a sensor's name, so that its readings wait and are not lost."""
    zone_id = None
    if zone:
        try:
            zone_id = directory.find(zone).id
        except (NotFound, BadInput):
            sensor = sensor or zone
    if sensor and not _is_name(sensor):
        return None
    return (zone_id, sensor or None) if zone_id or sensor else None


def _is_name(text: str) -> bool:
    return 0 < len(text) <= LONGEST_NAME and text.isprintable() and text == " ".join(text.split())
