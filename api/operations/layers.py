"""A storey in one layer, by zone and by cell."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import AwareDatetime, Field

from api.operations.answers import Answer, as_list
from api.operations.layer_kinds import (
    COLOURS,
    DAYLIGHT_LEVELS,
    GEOMETRY,
    HEALTH,
    LAYERS,
    RESTORATION,
    SEQUENTIAL,
    Group,
    LayerKind,
)
from api.operations.restoration.scores import compute_score
from api.operations.sensed_layers import read_minute, read_sensor_health
from api.operations.zones import ZoneName, name_fields
from inference.models.curves import builtin_model
from inference.models.interface import SENSED
from inference.places import compute_cell_offsets, predict_from_geometry
from inference.restoration.active import read_restoration_model
from inference.restoration.advice import assess_rooms
from twin import times
from twin.building import Building, Storey, Zone
from twin.errors import Conflict, NotFound
from twin.metrics import Metrics
from twin.space.results import Cells, StoreyAnalysis
from twin.store import analyses, geometry
from twin.store.buildings import Site
from twin.store.database import Database
from twin.times import parse_instant


class LayerInfo(Answer):
    name: str = Field(examples=["openness"])
    label: str = Field(examples=["Openness"])
    meaning: str
    unit: str
    group: Group
    timed: bool
    """Whether it changes with `at`."""


class CellGrid(Answer):
    """Square cells as parallel lists. Cell i has its centre at (column[i], row[i]) × grid_m, in local metres."""

    grid_m: float = Field(examples=[0.5])
    column: list[int]
    row: list[int]
    zone_id: list[int]


class CellValues(CellGrid):
    value: list[float | None]


class ZoneValue(ZoneName):
    value: float | None = Field(examples=[0.21])
    low: float | None = None
    high: float | None = None
    """The interval, for restoration and the geometry-only estimate."""
    extrapolated: bool = False
    """The zone is unlike any that the restoration model covers."""
    note: str | None = None
    """For sensor health, the channels that are silent or stuck."""


class Layer(LayerInfo):
    building: str
    storey: str
    simulated: bool
    lowest: float
    highest: float
    colours: list[str]
    """101 even steps from `lowest` to `highest`. Values beyond take the end's."""
    zones: list[ZoneValue]
    cells: CellValues | None
    """Null where the layer has one value a zone, or is not analysed yet."""
    at: AwareDatetime | None = None
    """The minute that a timed layer shows."""
    pending: bool
    """True while the analysis that it needs is still to come."""
    model: str | None = None
    evidence: str | None = None
    assumed: tuple[str, ...] = ()
    """These three are set for restoration and the geometry-only estimate."""


def list_layers() -> list[LayerInfo]:
    return [
        LayerInfo(
            name=name,
            label=layer.label,
            meaning=layer.meaning,
            unit=layer.unit,
            group=layer.group,
            timed=layer.group == "sensed",
        )
        for name, layer in LAYERS.items()
    ]


def grid_fields(cells: Cells, which: Any = slice(None)) -> dict[str, Any]:
    return {"grid_m": cells.grid_m} | {
        name: getattr(cells, name)[which].tolist() for name in ("column", "row", "zone_id")
    }


def read_storey(
    database: Database, site: Site, key: str, at: str | None = None, *, by_cell: bool = True
) -> tuple[Building, Storey, Cells | None]:
    with database.read() as transaction:
        building = geometry.read_building(
            transaction, site, at=parse_instant(at, site.timezone) if at else None
        )
        storey = building.find_storey(key)
        return building, storey, analyses.read_cells(transaction, storey) if by_cell else None


def show_offsets(database: Database, site: Site, storey_key: str, at: str | None) -> CellValues | None:
    cells = read_storey(database, site, storey_key, at)[2]
    return CellValues(**grid_fields(cells), value=as_list(compute_cell_offsets(cells), 3)) if cells else None


def show_layer(
    database: Database, site: Site, storey_key: str, name: str, at: str | None = None
) -> tuple[Layer, Building]:
    if name not in LAYERS:
        raise NotFound(f"There is no layer {name!r}; use one of {', '.join(LAYERS)}.")
    kind = LAYERS[name]
    is_timed = kind.group == "sensed"
    building, storey, cells = read_storey(
        database, site, storey_key, at if is_timed else None, by_cell=not is_timed
    )
    zones = building.zones_on(storey)
    is_daylight = name.startswith("daylight")
    analysed = (storey.daylight_analysis if is_daylight else storey.space_analysis) is not None
    by_cell = kind.of_cells(cells.values) if kind.of_cells and cells and analysed else None
    fields: dict[str, Any] = {"meaning": kind.meaning}
    bounds = kind.bounds
    method = next(filter(None, (zone.metrics.daylight_method for zone in zones)), None)
    if is_daylight and method and by_cell is None:
        fields["meaning"] = f"{kind.meaning[:-1]}, by {method}."
    elif is_daylight and method and by_cell is not None:
        fields["meaning"], factor, bounds = DAYLIGHT_LEVELS[method]
        by_cell = factor * by_cell
    if name == GEOMETRY:
        values, by_cell = _estimate(zones, cells)
        fields |= {"model": builtin_model().name, "evidence": builtin_model().evidence, "assumed": SENSED}
    elif is_timed:
        instant = parse_instant(at or "now", site.timezone)
        values = _sensed(database, building, zones, name, instant)
        fields["at"] = times.to_datetime(instant // times.MINUTE * times.MINUTE, site.timezone)
    elif name == RESTORATION:
        values, more = _restoration(database, site, building, zones)
        fields |= more
    else:
        values = [
            ZoneValue(**name_fields(zone), value=_zone_value(zone, kind, cells, by_cell)) for zone in zones
        ]
    lowest, highest = bounds or _range(
        by_cell if by_cell is not None else np.array([zone.value for zone in values], dtype=float)
    )
    layer = Layer(
        name=name,
        label=kind.label,
        unit=kind.unit,
        group=kind.group,
        timed=is_timed,
        building=site.name,
        storey=storey.name,
        simulated=site.simulated,
        lowest=lowest,
        highest=highest,
        colours=list(COLOURS.get(name, SEQUENTIAL)),
        zones=values,
        cells=CellValues(**grid_fields(cells), value=as_list(by_cell, 3))
        if cells and by_cell is not None
        else None,
        pending=not is_timed and not analysed and not building.unanalysed,
        **fields,
    )
    return layer, building


def _estimate(zones: Sequence[Zone], cells: Cells | None) -> tuple[list[ZoneValue], NDArray[Any] | None]:
    prediction = predict_from_geometry(zones)
    columns = (as_list(each, 3) for each in (prediction.gsr_z, prediction.low, prediction.high))
    values = [
        ZoneValue(**name_fields(zone), value=value, low=low, high=high)
        if zone.footprint is not None and not zone.not_floor
        else ZoneValue(**name_fields(zone), value=None)
        for zone, value, low, high in zip(zones, *columns, strict=True)
    ]
    if not cells:
        return values, None
    of_zone = {zone.id: zone.value for zone in values}
    return values, np.array([of_zone[id_] for id_ in cells.zone_id.tolist()]) + compute_cell_offsets(cells)


def _sensed(
    database: Database, building: Building, zones: Sequence[Zone], name: str, instant: int
) -> list[ZoneValue]:
    with database.read() as transaction:
        found = (
            read_sensor_health(transaction, building, zones, instant)
            if name == HEALTH
            else [(value, None) for value in read_minute(transaction, building, zones, name, instant)]
        )
    return [
        ZoneValue(**name_fields(zone), value=value, note=note)
        for zone, (value, note) in zip(zones, found, strict=True)
    ]


def _restoration(
    database: Database, site: Site, building: Building, zones: Sequence[Zone]
) -> tuple[list[ZoneValue], dict[str, Any]]:
    with database.read() as transaction:
        model = read_restoration_model(transaction, site)
    assessed = assess_rooms(building, model, zones, advise=False)
    values = [
        ZoneValue(
            **name_fields(zone),
            value=compute_score(found.index),
            low=compute_score(found.low),
            high=compute_score(found.high),
            extrapolated=bool(found.unlike),
        )
        if (found := assessed.get(zone.id))
        else ZoneValue(**name_fields(zone), value=None)
        for zone in zones
    ]
    assumed = sorted({metric for found in assessed.values() for metric in found.assumed})
    return values, {"model": model.name, "evidence": model.evidence, "assumed": assumed}


def _zone_value(
    zone: Zone, kind: LayerKind, cells: Cells | None, by_cell: NDArray[Any] | None
) -> float | None:
    if kind.metric:
        value = getattr(zone.metrics, kind.metric)
        return None if value is None else round(value, 3)
    own = by_cell[(cells.zone_id == zone.id) & np.isfinite(by_cell)] if cells and by_cell is not None else ()
    return round(float(np.mean(own)), 3) if len(own) else None


def _range(values: NDArray[Any]) -> tuple[float, float]:
    """Without the few extremes that would wash out the rest."""
    known = values[np.isfinite(values)]
    lowest, highest = (float(f"{end:.2g}") for end in np.percentile(known, [1, 99])) if len(known) else (0, 1)
    return lowest, highest if highest > lowest else lowest + 1


def show_seat(database: Database, site: Site, storey_key: str, x: float, y: float) -> Metrics:
    from twin.space.storeys import analyse_seat

    building, storey, cells = read_storey(database, site, storey_key)
    if cells is None:
        raise Conflict(f"{storey.name} is not analysed yet; run `roomtone analyse`, or wait for a worker.")
    metrics = {zone.id: zone.metrics for zone in building.rooms_on(storey)}
    return analyse_seat(building, storey, StoreyAnalysis(cells, metrics, building.sight_links), x, y)
