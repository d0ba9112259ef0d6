"""Where on Earth a model is, by its map conversion or else by its site's latitude and longitude."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyproj
from ifcopenshell.util import geolocation
from ifcopenshell.util.placement import get_local_placement
from ifcopenshell.util.unit import get_unit_scale
from numpy.typing import NDArray

from twin.ifc.entities import Entity, records
from twin.ifc.files import Model
from twin.ifc.soundness import Soundness
from twin.shapes import Point

# What a site says until somebody places it: nowhere, and the city centres of authoring tools' templates.
_STOCK_PLACES = (
    (0.0, 0.0),
    (42.35843, -71.05978),  # Boston, Revit
    (42.35866, -71.05674),
    (42.41486, -71.25807),  # Waltham, Revit
    (41.87440, -87.63940),  # Chicago, Revit
    (51.50015, -0.12624),  # London, Revit
    (47.55971, 19.05478),  # Budapest, Archicad
)
_STOCK_WITHIN_DEG = 0.0001
# ifcopenshell's helpers trust the schema, and a grid may have a name that only its author knows.
_BROKEN_RECORD = (AttributeError, LookupError, RuntimeError, TypeError, ValueError)
# Grids are used a little beyond their stated area.
_BEYOND_AREA_DEG = 3
_NEAR_ORIGIN_M, _SITE_REACH_M = 1000, 5000


@dataclass(frozen=True)
class Georeference:
    source: Literal["map conversion", "site"]
    crs: str
    origin: Point
    """The model's point that lies at `offset`."""
    offset: Point
    """East and north on the map, in metres."""
    turn: float
    """From the map's east to the model's x axis, anticlockwise in radians."""
    scale: float = 1.0

    def to_map(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        return (points - self.origin) @ np.array([(cos, sin), (-sin, cos)]) * self.scale + self.offset

    def to_wgs84(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """Rows of the model's x and y in metres, as rows of longitude and latitude."""
        pyproj.network.set_network_enabled(False)
        crs = pyproj.CRS(self.crs).to_2d()
        on_map = self.to_map(points) / crs.axis_info[0].unit_conversion_factor
        return np.column_stack(pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform(*on_map.T))


def find_georeference(models: Iterable[Model], middle: Point, north_deg: float) -> Georeference | None:
    """The first that puts the building's `middle` somewhere believable, from the file with the most spaces on."""
    found = []
    for model in models:
        believable = [each for each in _conversions(model) if _is_on_its_map(each, middle)]
        believable += [
            each for each in _sites(model, north_deg) if math.dist(each.origin, middle) < _SITE_REACH_M
        ]
        spaces = len(model.ifc.by_type("IfcSpace"))
        found += [((each.source == "site", -spaces, model.name), each) for each in believable]
    return min(found, key=lambda pair: pair[0])[1] if found else None


def _conversions(model: Model) -> Iterator[Georeference]:
    """One for each unit that the offset may be in, the standard's first."""
    try:
        stated = geolocation.get_helmert_transformation_parameters(model.ifc)
        target = geolocation.get_crs(model.ifc)
        if not stated or not target:
            return
        crs = pyproj.CRS(target["Name"]).to_2d()
        world = geolocation.get_wcs(model.ifc)
    except _BROKEN_RECORD:
        return
    if not crs.is_projected:
        return
    unit_m = model.unit_m
    origin, turn = (0.0, 0.0), math.atan2(stated.xao, stated.xaa)
    if world is not None:
        origin = (world[0, 3] * unit_m, world[1, 3] * unit_m)
        turn -= math.atan2(world[1, 0], world[0, 0])
    units = records(target.get("MapUnit"))
    for map_unit_m in (
        get_unit_scale(units[0]) if units else unit_m,
        crs.axis_info[0].unit_conversion_factor,
    ):
        # Scale should also convert units, but exporters disagree on that; no grid stretches by a tenth.
        scale = stated.scale * stated.factor_x * map_unit_m / unit_m
        offset = (stated.e * map_unit_m, stated.n * map_unit_m)
        yield Georeference(
            "map conversion", target["Name"], origin, offset, turn, scale if 0.9 < scale < 1.1 else 1.0
        )


def _is_on_its_map(place: Georeference, middle: Point) -> bool:
    point = np.array([middle])
    if np.hypot(*place.to_map(point)[0]) < _NEAR_ORIGIN_M:
        return False
    longitude, latitude = place.to_wgs84(point)[0]
    area = pyproj.CRS(place.crs).area_of_use
    if not math.isfinite(longitude + latitude) or area is None:
        return math.isfinite(longitude + latitude)
    width = (area.east - area.west) % 360 or 360
    return bool(
        (longitude - area.west + _BEYOND_AREA_DEG) % 360 <= width + 2 * _BEYOND_AREA_DEG
        and area.south - _BEYOND_AREA_DEG <= latitude <= area.north + _BEYOND_AREA_DEG
    )


def _sites(model: Model, north_deg: float) -> Iterator[Georeference]:
    for site in model.ifc.by_type("IfcSite"):
        latitude, longitude = _degrees(site.RefLatitude), _degrees(site.RefLongitude)
        if not (abs(latitude) < 90 and abs(longitude) <= 180) or any(
            math.dist((latitude, longitude), stock) < _STOCK_WITHIN_DEG for stock in _STOCK_PLACES
        ):
            continue
        x, y = _origin(site) * model.unit_m
        yield Georeference(
            "site",
            f"+proj=aeqd +lat_0={latitude:.9f} +lon_0={longitude:.9f} +datum=WGS84",
            (x, y),
            (0.0, 0.0),
            -math.radians(north_deg),
        )


def _origin(site: Entity) -> NDArray[np.float64]:
    """In the model's unit. A site whose placement is broken stands at the model's origin."""
    with suppress(*_BROKEN_RECORD):
        if Soundness().is_placed_soundly(site):
            return get_local_placement(site.ObjectPlacement)[:2, 3]
    return np.zeros(2)


def _degrees(angle: object) -> float:
    """From degrees, minutes, seconds and millionths. Some exporters sign only the first part."""
    if not isinstance(angle, tuple) or not angle:
        return math.nan
    size = sum(abs(part) / per for part, per in zip(angle, (1, 60, 3600, 3600e6), strict=False))
    return -size if min(angle) < 0 else size
