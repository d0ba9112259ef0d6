"""A real server, with little memory and little disk, given more than it should take."""

import gzip
import io
import re
import resource
import zipfile
import zlib
from pathlib import Path

import httpx2
import openpyxl
import pytest

from tests.support.ifc import write_small_office
from tests.support.services import Service, free_port, wait_until_healthy
from tests.support.store import add_building, feed, score, steady
from twin.store import keys
from twin.store.database import Database

SPARE_MB = 1500
ALL_YEARS = {"from": "1971-01-01", "to": "2198-12-31"}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("capped"), free_port()
    url = f"sqlite:///{folder / 'store.db'}"
    with Database(url) as database:
        site, zone_ids = add_building(database)
        feed(database, site, steady(zone_ids[0], "noise", 80))
        score(database)
        with database.write() as transaction:
            headers = {"Authorization": f"Token {keys.add_key(transaction, 'test', 'manage', None)}"}
    env = {"ROOMTONE_DATABASE_URL": url, "ROOMTONE_MAX_UPLOAD_MB": "32", "MALLOC_ARENA_MAX": "2"}
    with (
        Service(("serve", "--port", port, "--no-jobs"), env, folder / "server.log") as server,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=60) as client,
    ):
        wait_until_healthy(client)
        pid = server.process.pid
        used_kb = int(re.search(r"VmData:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])
        resource.prlimit(pid, resource.RLIMIT_DATA, ((used_kb << 10) + (SPARE_MB << 20),) * 2)
        yield client, pid


def peak_mb(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) >> 10


@pytest.fixture
def client(served):
    """Whatever a test sends, the server stays small and goes on answering."""
    client, pid = served
    Path(f"/proc/{pid}/clear_refs").write_text("5")
    before = peak_mb(pid)
    yield client
    assert peak_mb(pid) - before < 400
    assert client.get("/api/v1/health").is_success


def endless(start):
    """A deflate stream of `start`, then two gigabytes of one letter."""
    packer = zlib.compressobj(wbits=-15)
    head, block = (packer.compress(part) + packer.flush(zlib.Z_FULL_FLUSH) for part in (start, b"a" * 2**24))
    return head + block * 128 + packer.flush()


def bomb(members, name, start, *, lies):
    """A lying archive states the size and checksum of `start` alone."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for each, content in (members | {name: endless(start)}).items():
            archive.writestr(each, content)
        entry = archive.getinfo(name)
        entry.compress_type, entry.CRC = zipfile.ZIP_DEFLATED, zlib.crc32(start)
        entry.file_size = len(start) + (0 if lies else 2**31)
    return packed.getvalue()


def workbook():
    openpyxl.Workbook().save(packed := io.BytesIO())
    with zipfile.ZipFile(packed) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("lies", [False, True])
@pytest.mark.parametrize(
    ("path", "name", "members", "member", "start"),
    [
        ("/buildings", "a.ifczip", {}, "a.ifc", b"ISO-10303-21;"),
        ("/models", "a.zip", {}, "card.json", b'{"format": 1}'),
        ("/buildings/1/loads", "a.xlsx", workbook(), "xl/sharedStrings.xml", b"<sst></sst>"),
        ("/buildings/1/loads", "a.xlsx", workbook(), "xl/_rels/workbook.xml.rels", b"<a>"),
    ],
    ids=["ifc", "bundle", "strings", "relations"],
)
def test_a_zip_bomb_is_refused(client, path, name, members, member, start, lies):
    reply = client.post(f"/api/v1{path}", files={"file": (name, bomb(members, member, start, lies=lies))})
    assert reply.status_code == (422 if lies else 413), reply.text


def test_a_gzip_bomb_is_refused(client):
    body = gzip.compress(b"\n" * 2**24) * 128
    assert client.post("/api/v2/write", content=body, headers={"Content-Encoding": "gzip"}).status_code == 413


def test_an_oversized_upload_is_refused(client):
    assert client.post("/api/v1/buildings", files={"file": bytes(33 << 20)}).status_code == 413


def test_only_routes_that_take_files_have_the_limit_of_an_upload(client):
    for path, methods in client.get("/api/v1/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            if content := operation.get("requestBody", {}).get("content"):
                # A zone or building may well be named like a route that takes files.
                reply = client.request(
                    method, re.sub(r"{\w+}", "ifc", path), files={"other": bytes(17 << 20)}
                )
                assert (reply.status_code == 413) != ("multipart/form-data" in content), path


def test_every_json_route_refuses_deep_json(client):
    for path, methods in client.get("/api/v1/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            if "application/json" in operation.get("requestBody", {}).get("content", {}):
                for depth in (900, 100_000):
                    deep = "[" * depth + "]" * depth
                    for body in (deep, f'{{"change": [{{"channel": {deep}}}]}}'):
                        url, headers = re.sub(r"{\w+}", "1", path), {"Content-Type": "application/json"}
                        reply = client.request(method, url, content=body, headers=headers)
                        assert reply.status_code in (400, 422), (path, reply.text)


@pytest.mark.parametrize(
    ("path", "around"),
    [
        ("sensors", "%s"),
        ("readings", '{"readings": %s}'),
        ("alert-rules", '{"name": "a", "zones": %s}'),
        ("advice", '{"assume": %s}'),
        ("whatif", '{"change": [{"channel": "noise", "add": 1, "zones": %s}]}'),
    ],
)
def test_millions_of_faults_in_one_body_are_refused(client, path, around):
    body, headers = around % f"[{'0,' * 7_000_000}0]", {"Content-Type": "application/json"}
    assert client.post(f"/api/v1/buildings/1/{path}", content=body, headers=headers).status_code == 413


def test_a_batch_of_readings_with_countless_wrong_keys_is_refused(client):
    wrong = dict.fromkeys(map(str, range(20_000)), 0)
    for body in (wrong, {"readings": [], "units": wrong}, {"readings": [{"units": wrong}]}):
        assert client.post("/api/v1/buildings/1/readings", json=body).status_code == 413


def test_two_centuries_by_the_second_are_answered_or_refused(client):
    [zone, _] = client.get("/api/v1/buildings/1/zones").json()["items"]
    known = {"building": 1, "zone": zone["id"], "storey": "Ground"}
    replies = [
        client.post(f"/api/v1/buildings/1/{path}", json=ALL_YEARS | more)
        for path, more in [
            ("whatif", {"step": "1s", "change": [{"channel": "noise", "add": -6}]}),
            ("advice", {}),
            ("reports", {}),
        ]
    ]
    for path, methods in client.get("/api/v1/openapi.json").json()["paths"].items():
        if {"from", "step"} & {each["name"] for each in methods.get("get", {}).get("parameters", [])}:
            for kind in ("csv", "parquet") if "{kind}" in path else ("",):
                for step in ("1s", "7m"):
                    asked = ALL_YEARS | {"step": step, "channel": "noise"}
                    replies.append(client.get(path.format(**known, kind=kind), params=asked))
    assert [reply.url for reply in replies if reply.is_server_error] == []
    assert sum(reply.is_success for reply in replies) > 10


def test_a_full_disk_fails_the_request_and_nothing_else(served, tmp_path):
    client, pid = served
    model = write_small_office(tmp_path / "office.ifc").read_bytes()
    lines = "\n".join(f"air,zone=B co2={400 + n % 99} {1772409600 + n}" for n in range(50_000))

    def change():
        return [
            client.post("/api/v2/write?precision=s&bucket=1", content=lines),
            client.post("/api/v1/buildings", files={"file": ("office.ifc", model)}),
        ]

    def stored():
        readings = client.get("/api/v1/buildings/1/zones/B/readings?channel=co2").json()["items"]
        return len(readings), len(client.get("/api/v1/buildings").json()["items"])

    resource.prlimit(pid, resource.RLIMIT_FSIZE, (1000, resource.RLIM_INFINITY))
    try:
        replies = [*change(), client.post("/api/v1/buildings", files={"file": bytes(2 << 20)})]
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert [reply.status_code for reply in replies] == [503, 507, 507]
    assert stored() == (0, 1)
    assert [reply.status_code for reply in change()] == [204, 201]
    assert stored() == (1000, 2)
