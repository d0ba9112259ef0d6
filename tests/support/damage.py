"""Damages sound input at random. ROOMTONE_TEST_EXAMPLES sets how often."""

import io
import os
import re
import warnings
import zipfile
from contextlib import suppress

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from twin.errors import RoomtoneError

EXAMPLES = int(os.environ.get("ROOMTONE_TEST_EXAMPLES", 40))
ODD = [
    *b"0 -1 nan inf -inf 1e308 -1e308 1e-320 1e18 0001 9999 4294967295 null {} NaN".split(),
    *(b"", b"9" * 19, b"9" * 400, b"9" * 5000, b"[" * 5000, b"\0", b"\xff", b"\n", b"\r", b'"', b","),
    *(b"\\ud800", "²".encode(), "٣".encode()),
]


def rows(header, row):
    return "\n".join([header, *(row.format(n=n) for n in range(10, 16))]).encode()


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def packed_as(pack, read):
    def pack_and_read(path):
        path.write_bytes(pack(path.read_bytes()))
        return read(path)

    return pack_and_read


def text(read):
    return lambda path: read(path.read_text(errors="replace"))


def read_damaged(path, sound, read):
    """Only a RoomtoneError may come out: no other error, and no warning."""
    is_binary = sound.startswith((b"PK", b"Obj", b"PAR1"))
    pieces = re.findall(rb"." if is_binary else rb"[\d.]+|[A-Za-z]+|.", sound[:6000], re.DOTALL)
    odd = st.binary(min_size=1, max_size=1) if is_binary else st.sampled_from(ODD)

    @settings(max_examples=EXAMPLES, phases=[Phase.generate])
    @given(st.dictionaries(st.sampled_from(range(len(pieces))), odd, min_size=1, max_size=4))
    def check(edits):
        path.write_bytes(b"".join(edits.get(at, piece) for at, piece in enumerate(pieces)) + sound[6000:])
        with suppress(RoomtoneError), warnings.catch_warnings():
            for kind in (RuntimeWarning, UserWarning):
                warnings.simplefilter("error", kind)
            read(path)

    check()
