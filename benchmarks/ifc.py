"""Zones, plans and links for the whole IFC set, against a plain ifcopenshell pass."""

import tempfile
import time
from pathlib import Path

import ifcopenshell.geom

from benchmarks.measure import SHARED_DATA
from tests.support.interchange import write_interchange
from twin.ifc.reader import read_ifc


def mesh_plainly(path: Path) -> None:
    """Every product, with the default settings. A file that ifcopenshell refuses counts as free."""
    try:
        model = ifcopenshell.open(path)
    except ifcopenshell.Error:
        return
    iterator = ifcopenshell.geom.iterator(ifcopenshell.geom.settings(), model, 1)
    has_more = iterator.initialize()
    while has_more:
        iterator.get()
        has_more = iterator.next()


def main() -> None:
    ours = plain = 0.0
    for path in sorted((SHARED_DATA / "ifc").glob("*.ifc")):
        start = time.process_time()
        read_ifc([path])
        middle = time.process_time()
        mesh_plainly(path)
        ours, plain = ours + middle - start, plain + time.process_time() - middle
    print(f"Roomtone {ours:.1f} s of CPU, plain pass {plain:.1f} s: {ours / plain:.0%}")
    with tempfile.TemporaryDirectory() as folder:
        write_interchange(path := Path(folder) / "interchange.ifc")
        start = time.process_time()
        read_ifc([path])
        print(f"Interchange of 1,000 spaces: {time.process_time() - start:.1f} s of CPU")
