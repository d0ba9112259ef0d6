import pickle
import subprocess
import sys
import time
from functools import partial

import pytest

from tests.support.ifc import IfcBuilder, write_small_office
from twin.errors import BadInput, TooLarge
from twin.ifc import isolated
from twin.ifc.isolated import read_ifc_isolated, run_isolated
from twin.ifc.reader import read_ifc
from twin.ifc.stored import work_on_models


def test_it_gives_what_reading_in_process_gives(tmp_path):
    paths = [write_small_office(tmp_path / "office.ifc")]
    assert read_ifc_isolated(paths) == read_ifc(paths)


def test_a_refusal_comes_through(tmp_path):
    (tmp_path / "upload").write_text("hello")
    with pytest.raises(BadInput, match=r"^House\.ifc is not an IFC"):
        read_ifc_isolated([tmp_path / "upload"], names=["House.ifc"])


def test_a_file_that_crashes_the_kernel_is_refused(tmp_path):
    model = IfcBuilder()
    model.room("1", model.add("IFCCARTESIANPOINT((0.,0.))"))
    with pytest.raises(BadInput, match=r"crashed on a damaged record in part-of-a-point\.ifc"):
        read_ifc_isolated([model.write(tmp_path / "part-of-a-point.ifc")])


def test_a_read_that_outlasts_the_limit_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(isolated, "MAX_READ_MINUTES", 0)
    with pytest.raises(TooLarge, match="took over"):
        read_ifc_isolated([write_small_office(tmp_path / "office.ifc")])
    with pytest.raises(TooLarge, match=r"office\.ifc took over"):
        work_on_models(list, [("office.ifc", (tmp_path / "office.ifc").read_bytes())])


def test_memory_that_the_system_refuses_is_named_as_the_cause():
    with pytest.raises(TooLarge, match=r"huge\.ifc was stopped, most likely for lack of memory"):
        run_isolated(partial(bytes, 2**60), ["huge.ifc"])


def test_a_hang_ends_with_no_parent_to_stop_it(tmp_path):
    asked = pickle.dumps((partial(time.sleep, 600), tmp_path / "answer", 0))
    child = subprocess.run(
        [sys.executable, "-m", isolated.__name__], input=asked, capture_output=True, timeout=60
    )
    assert child.stderr.startswith(b"Timeout")
