"""A storey's plan, and its stress at an instant or over a period."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import orjson
import shapely
from pydantic import AwareDatetime, Field

from api.operations.answers import Answer
from api.operations.estimates import EstimateColumns, compute_estimate_columns, fields_by_row
from api.operations.layers import CellGrid, grid_fields
from api.operations.stress import ZoneStress, ZoneWithoutData
from api.operations.zones import name_fields
from inference.models.interface import Evidence
from inference.places import compute_cell_offsets
from inference.scale import colour_of, compute_stress
from inference.summaries.periods import read_zone_totals, whole_minutes
from twin import times
from twin.building import Building, Zone
from twin.errors import BadInput
from twin.shapes import Footprint
from twin.space.results import Cells
from twin.store import analyses, geometry, predictions
from twin.store.buildings import Site
from twin.store.database import Database
from twin.times import Period

_NO_DATA = {
    name: field.default for name, field in ZoneWithoutData.model_fields.items() if not field.is_required()
}


class CellStress(CellGrid):
    gsr_z: list[float]
    """The zone's, plus the cell's fixed offset. Interval, model and evidence are the zone's."""
    stress: list[float]


class Heading(Answer):
    building: str
    storey: str
    simulated: bool
    start: AwareDatetime | None = Field(serialization_alias="from")
    end: AwareDatetime | None = Field(serialization_alias="to")
    """The minutes that are averaged. An open end is where this storey's predictions end, or null with none."""


class Heatmap(Heading):
    zones: list[ZoneStress | ZoneWithoutData]
    cells: CellStress | None = None
    """Those of the zones with data. Null unless asked for and analysed."""


class Basis(Answer):
    model: str = Field(examples=["builtin-1f0c62aa"])
    evidence: Evidence
    inputs: list[str] = Field(examples=[["temperature", "noise", "crowding", "geometry"]])
    assumed: list[str] = Field(examples=[["humidity", "voc", "pm25"]])


class CompactHeatmap(Heading):
    """The lists from `id` to `basis` have an item for each zone with data, and mean what a zone's fields do."""

    id: list[int] = Field(examples=[[1000012]])
    global_id: list[str] = Field(examples=[["3UEb2iq7D2tOgbX6Mufs$X"]])
    gsr_z: list[float]
    low: list[float]
    high: list[float]
    stress: list[float]
    stress_low: list[float]
    stress_high: list[float]
    coverage: list[float]
    covered_s: list[int]
    outside_s: list[int]
    basis: list[int] = Field(examples=[[0]])
    """A position in `bases`."""
    bases: list[Basis]
    without_data: list[int]
    """The ids of the storey's other zones."""


class _Found(NamedTuple):
    heading: Heading
    building: Building
    zones: Sequence[Zone]
    estimates: EstimateColumns
    cells: Cells | None


class Feature(Answer):
    type: Literal["Feature"] = "Feature"
    id: int | None = None
    """A zone's."""
    geometry: dict[str, Any] | None = Field(
        examples=[{"type": "Polygon", "coordinates": [[[0, 0], [6, 0], [6, 4], [0, 4], [0, 0]]]}]
    )
    properties: dict[str, Any]


class FeatureCollection(Answer):
    type: Literal["FeatureCollection"] = "FeatureCollection"
    coordinate_system: Literal["local"] = "local"
    """Metres along the IFC model's own axes, not longitude and latitude."""
    roomtone: dict[str, Any]
    """The building, storey and period."""
    features: list[Feature]


def parse_moment(at: str | None, start: str | None, end: str | None, timezone: str) -> Period:
    if not at:
        return times.parse_period(start, end, timezone)
    if start or end:
        raise BadInput("Both an instant and a period were given; use either `at`, or `from` and `to`.")
    instant = times.parse_instant(at, timezone)
    return Period(instant, instant + 1)


def show_heatmap(
    database: Database, site: Site, storey_key: str, period: Period, *, by_cell: bool = False
) -> tuple[Heatmap, Building]:
    """Also gives the geometry of that time."""
    found = _read_heatmap(database, site, storey_key, period, by_cell)
    zones, cells = _by_zone(found)
    return Heatmap(**dict(found.heading), zones=zones, cells=cells), found.building


def show_heatmap_as_json(
    database: Database, site: Site, storey_key: str, period: Period, *, by_cell: bool = False
) -> bytes:
    """The same answer. Making and dumping a model for each zone would take longer than all the rest."""
    found = _read_heatmap(database, site, storey_key, period, by_cell)
    zones, cells = _by_zone(found)
    return orjson.dumps(
        found.heading.model_dump(mode="json") | {"zones": zones, "cells": cells and cells.model_dump()}
    )


def show_compact_heatmap(database: Database, site: Site, storey_key: str, period: Period) -> CompactHeatmap:
    heading, building, zones, estimates, _ = _read_heatmap(database, site, storey_key, period, by_cell=False)
    ids = estimates.totals["zone_id"].tolist()
    return CompactHeatmap(
        **dict(heading),
        id=ids,
        global_id=[building.zones_by_id[id_].global_id for id_ in ids],
        **{name: column.tolist() for name, column in estimates.numbers._asdict().items()},
        basis=estimates.provenance.tolist(),
        bases=[Basis.model_validate(each, from_attributes=True) for each in estimates.provenances],
        without_data=sorted({zone.id for zone in zones}.difference(ids)),
    )


def _read_heatmap(database: Database, site: Site, storey_key: str, period: Period, by_cell: bool) -> _Found:
    period = whole_minutes(period)
    start, end = period.start, period.end
    with database.read() as transaction:
        building = geometry.read_building(transaction, site, at=end - 1)
        storey = building.find_storey(storey_key)
        zones = building.zones_on(storey)
        cells = analyses.read_cells(transaction, storey) if by_cell else None
        sums = read_zone_totals(transaction, [zone.id for zone in zones], period, site.timezone)
        estimates = compute_estimate_columns(transaction, sums, ["zone_id"])
        if estimates.provenances and (start == times.BEGINNING or end == times.FOREVER):
            scored = predictions.read_summed_extents(transaction, estimates.totals["zone_id"], period)
            start = int(scored.start.min()) if start == times.BEGINNING else start
            end = int(scored.end.max()) + times.MINUTE if end == times.FOREVER else end
    heading = Heading(
        building=site.name,
        storey=storey.name,
        simulated=site.simulated,
        start=None if start == times.BEGINNING else times.to_datetime(start, site.timezone),
        end=None if end == times.FOREVER else times.to_datetime(end, site.timezone),
    )
    return _Found(heading, building, zones, estimates, cells)


def _by_zone(found: _Found) -> tuple[list[Any], CellStress | None]:
    """The fields of each ZoneStress or ZoneWithoutData, and any cells."""
    estimates = fields_by_row(found.estimates, "zone_id")
    zones = [name_fields(zone) | estimates.get(zone.id, _NO_DATA) for zone in found.zones]
    return zones, _cell_stress(found.cells, estimates) if found.cells else None


def _cell_stress(cells: Cells, estimates: Mapping[int, Mapping[str, Any]]) -> CellStress:
    shown = np.isin(cells.zone_id, list(estimates))
    of_zone = np.array([estimates[zone_id]["gsr_z"] for zone_id in cells.zone_id[shown].tolist()])
    gsr_z = of_zone + compute_cell_offsets(cells)[shown]
    return CellStress(
        **grid_fields(cells, shown),
        gsr_z=gsr_z.round(4).tolist(),
        stress=compute_stress(gsr_z).round(1).tolist(),
    )


def heatmap_as_geojson(heatmap: Heatmap, building: Building) -> FeatureCollection:
    """The zones, then any cells as squares."""
    features = [
        _feature("zone", building.zones_by_id[zone.id].footprint, zone.model_dump(mode="json"), zone.id)
        for zone in heatmap.zones
    ]
    if cells := heatmap.cells:
        corners = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5)])
        rings = (
            ((np.column_stack([cells.column, cells.row])[:, None] + corners) * cells.grid_m).round(3).tolist()
        )
        features += [
            Feature(
                geometry={"type": "Polygon", "coordinates": [ring]},
                properties={
                    "kind": "cell",
                    "zone_id": zone_id,
                    "gsr_z": gsr_z,
                    "stress": stress,
                    "colour": colour_of(stress),
                },
            )
            for ring, zone_id, gsr_z, stress in zip(
                rings, cells.zone_id, cells.gsr_z, cells.stress, strict=True
            )
        ]
    return FeatureCollection(
        roomtone=heatmap.model_dump(mode="json", exclude={"zones", "cells"}), features=features
    )


def show_plan(database: Database, site: Site, storey_key: str, at: str | None) -> FeatureCollection:
    with database.read() as transaction:
        building = geometry.read_building(
            transaction, site, at=times.parse_instant(at, site.timezone) if at else None
        )
    storey = building.find_storey(storey_key)
    features = []
    for zone in building.zones_on(storey):
        facts = {
            "label": zone.label,
            "label_at": zone.label_spot,
            "area_m2": zone.area_m2,
            "not_floor": zone.not_floor,
        }
        features.append(_feature("zone", zone.footprint, name_fields(zone) | facts, zone.id))
    plan = storey.plan
    fabric = [
        *(
            (flight.kind, flight.footprint, {"foot": flight.foot, "head": flight.head, "runs": flight.runs})
            for flight in building.flights_at(storey)
        ),
        *(
            (opening.kind, opening.footprint, {})
            for opening in plan.openings
            if opening.kind in ("door", "skylight")
        ),
        *(
            (kind, shape, {})
            for kind, shape in (("barrier", plan.barriers), ("glass", plan.glass), ("wall", plan.solid))
        ),
    ]
    return FeatureCollection(
        roomtone={"building": site.name, "storey": storey.name, "simulated": site.simulated},
        features=features
        + [_feature(kind, shape, facts) for kind, shape, facts in fabric if not shape.is_empty],
    )


def _feature(
    kind: str, shape: Footprint | None, properties: Mapping[str, Any], zone_id: int | None = None
) -> Feature:
    # GeoJSON wants outer rings anticlockwise; millimetres are plenty.
    outline = shape and shapely.transform(shapely.orient_polygons(shape), lambda points: np.round(points, 3))
    return Feature(
        id=zone_id,
        geometry=shapely.geometry.mapping(outline) if outline else None,
        properties={"kind": kind, **properties},
    )
