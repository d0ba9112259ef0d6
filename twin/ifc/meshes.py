"""Turns a product's representations into triangles or lines, in metres and the model's axes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import ifcopenshell.geom
import numpy as np
from numpy.typing import NDArray

from twin.ifc.clipping import clipped, split_clipping
from twin.ifc.entities import Entity, first_linked, linked, text
from twin.ifc.files import Model
from twin.ifc.soundness import Soundness

# Representations that show a product's extent, best first. Many exporters leave the identifier out.
_IDENTIFIERS = (
    "body",
    "body-fallback",
    "facetation",
    "mesh",
    "reference",
    "surface",
    "",
    "footprint",
    "plan",
)
# CGAL without booleans is several times faster, and OpenCASCADE takes over whatever it cannot do.
_KERNEL = "hybrid-cgal-simple-opencascade"
# Beyond every map grid, even one whose eastings start with a zone number.
_MAX_COORDINATE_M = 1e9
_STILL = np.eye(4)


@dataclass(frozen=True)
class Mesh:
    vertices: NDArray[np.float64]
    """(n, 3)"""
    faces: NDArray[np.int32]
    """(n, 3) vertex indices. A curve has none."""
    edges: NDArray[np.int32]
    """(n, 2) vertex indices."""


class Mesher:
    """Meshes one product at a time: ifcopenshell's iterator stops silently at the first one that fails."""

    def __init__(self, model: Model) -> None:
        self._unit_m = model.unit_m
        settings = ifcopenshell.geom.settings()
        settings.set("no-normals", True)
        settings.set("disable-opening-subtractions", True)
        settings.set("dimensionality", ifcopenshell.ifcopenshell_wrapper.CURVES_SURFACES_AND_SOLIDS)
        self._kernel = ifcopenshell.geom.kernel(settings, model.ifc, _KERNEL, model.log)
        self._soundness = Soundness()
        self._shared: dict[tuple[object, ...], Mesh | None] = {}

    def meshes(self, product: Entity) -> Iterator[Mesh]:
        """Each of its representations that can be meshed, best first, made only when asked for."""
        return self.placed(product, representations(product))

    def placed(self, product: Entity, shapes: Iterable[Entity]) -> Iterator[Mesh]:
        """Those of some representations or surfaces that can be meshed, moved to the product's place."""
        if not self._soundness.is_placed_soundly(product):
            return
        matrix = (
            self._placement(product) if linked(product, "ObjectPlacement", "IfcObjectPlacement") else _STILL
        )
        if matrix is None:
            return
        # The kernel never sees the product, so a fault in its other attributes cannot matter.
        for mesh in filter(None, map(self._local, shapes)):
            # Placing the mesh afterwards keeps map offsets out of the kernel's tolerances.
            vertices = mesh.vertices @ matrix[:3, :3].T + matrix[:3, 3]
            if np.abs(vertices).max() < _MAX_COORDINATE_M:
                yield Mesh(vertices, mesh.faces, mesh.edges)

    def level_m(self, product: Entity) -> float | None:
        """The height of its placement's origin, where it has one."""
        matrix = self._placement(product)
        return None if matrix is None else float(matrix[2, 3])

    def _placement(self, product: Entity) -> NDArray[np.float64] | None:
        placement = first_linked(product, "ObjectPlacement", "IfcObjectPlacement")
        if placement is None or not self._soundness.is_sound(placement):
            return None
        try:
            return np.array(self._kernel.create_shape(placement).matrix).reshape(4, 4).T
        except RuntimeError:
            return None

    def _local(self, shape: Entity) -> Mesh | None:
        """Meshes a type's shape once for all the products that show it."""
        if not self._soundness.is_sound(shape):
            return None
        items = linked(shape, "Items", "IfcRepresentationItem")
        if len(items) == 1 and (mesh := self._clipped(items[0])):
            return mesh
        if not items or not all(item.is_a("IfcMappedItem") for item in items):
            return self._mesh(shape)
        key = tuple(str(item).partition("=")[2] for item in items)
        if key not in self._shared:
            self._shared[key] = self._mesh(shape)
        return self._shared[key]

    def _clipped(self, item: Entity) -> Mesh | None:
        uncut, halves = split_clipping(item)
        whole = self._mesh(uncut) if halves else None
        cut = clipped(whole.vertices, whole.faces, halves, self._unit_m) if whole else None
        return Mesh(*cut, np.empty((0, 2), np.int32)) if cut else None

    def _mesh(self, shape: Entity) -> Mesh | None:
        try:
            geometry = self._kernel.create_shape(shape)
        except RuntimeError:
            return None
        if geometry is None or not (vertices := geometry.verts_buffer):
            return None
        return Mesh(
            np.frombuffer(vertices).reshape(-1, 3),
            np.frombuffer(geometry.faces_buffer, np.int32).reshape(-1, 3),
            np.frombuffer(geometry.edges_buffer, np.int32).reshape(-1, 2),
        )


def representations(product: Entity, identifiers: tuple[str, ...] = _IDENTIFIERS) -> list[Entity]:
    shape = first_linked(product, "Representation", "IfcProductRepresentation")
    ranked = [
        (identifiers.index(identifier), representation)
        for representation in linked(shape, "Representations", "IfcShapeRepresentation")
        if (identifier := text(representation, "RepresentationIdentifier").lower()) in identifiers
    ]
    return [representation for _, representation in sorted(ranked, key=lambda pair: pair[0])]
