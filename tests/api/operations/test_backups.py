import json
import stat
import zipfile

import pyarrow as pa
import pytest
import sqlalchemy as sql

from api.operations import backups
from tests.support.command import refusal, roomtone
from tests.support.databases import fresh_database
from tests.support.store import T0, add_building, feed, score, steady
from tests.support.whole_store import every_row, sample_row
from twin.errors import BadInput
from twin.store import schema
from twin.store.database import Database


def quiet(_):
    pass


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """A SQLite store with a row in every table, its rows, and its back-up."""
    folder = tmp_path_factory.mktemp("sample")
    with Database(f"sqlite:///{folder}/roomtone.db") as database:
        with database.write() as transaction:
            for table in schema.metadata.sorted_tables:
                transaction.execute(table.insert(), sample_row(table))
            empty = {column.name: None for column in schema.buildings.c if column.nullable}
            transaction.execute(
                schema.buildings.insert(), sample_row(schema.buildings, id=9, name="", **empty)
            )
        backups.back_up(database, folder / "sample.zip", quiet)
        return folder, every_row(database), folder / "sample.zip"


def rewritten(path, target, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["manifest.json"])
    change(manifest, members)
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return target


def as_before_retention(manifest, members):
    manifest["revision"] = "0006"
    for name in ("retention", "frozen_zones", "daily_sums"):
        del manifest["rows"][name]
    for name in ("changes.arrows", "analyses.arrows"):
        table, sink = (
            pa.ipc.open_stream(members[name]).read_all().drop(["created_at"]),
            pa.BufferOutputStream(),
        )
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
        members[name] = sink.getvalue().to_pybytes()


def test_every_table_survives_a_round_trip_and_new_ids_follow(
    database, database_url, sample, tmp_path, monkeypatch
):
    _, rows, archive = sample
    assert all(rows.values())
    with database.read() as transaction:
        assert set(sql.inspect(transaction).get_table_names()) == {*rows, "roomtone_version"}
    monkeypatch.setenv("ROOMTONE_DATABASE_URL", database_url)
    roomtone("restore", archive)
    assert every_row(database) == rows
    assert "not empty" in refusal("restore", archive)

    roomtone("backup", tmp_path / "again.zip")
    assert stat.S_IMODE((tmp_path / "again.zip").stat().st_mode) == 0o600
    assert "exists already" in refusal("backup", tmp_path / "again.zip")
    with Database(f"sqlite:///{tmp_path}/other.db") as other:
        backups.restore(other, tmp_path / "again.zip", quiet)
        assert every_row(other) == rows

    with database.write() as transaction:
        for table in (
            table for table in schema.metadata.sorted_tables if table.autoincrement_column is not None
        ):
            unique = dict.fromkeys({"name", "digest", "sensor"} & set(table.c.keys()), "new")
            row = sample_row(table, **unique, **({"night": None} if "night" in table.c else {}))
            del row["id"]
            assert transaction.scalar(table.insert().returning(table.c.id), row) > 7, table.name


def test_a_failed_restore_leaves_nothing_and_an_older_schema_is_migrated(database, sample, tmp_path):
    _, rows, archive = sample

    def lose_a_row(manifest, members):
        as_before_retention(manifest, members)
        manifest["rows"]["outbox"] += 1

    with pytest.raises(BadInput, match="lacks rows of outbox"):
        backups.restore(database, rewritten(archive, tmp_path / "short.zip", lose_a_row), quiet)
    assert not any(every_row(database).values())

    flavour = database.flavour()
    backups.restore(database, rewritten(archive, tmp_path / "old.zip", as_before_retention), quiet)
    restored = every_row(database)
    assert {name for name in rows if restored[name] != rows[name]} == {
        "retention",
        "frozen_zones",
        "changes",
        "analyses",
        "daily_sums",
    }
    ((day,), (hour,)) = restored["daily_sums"], rows["hourly_sums"]
    assert (day.time, day.gsr_z, day.seconds) == (T0, hour.gsr_z, hour.seconds)
    assert restored["changes"][0][:-1] == rows["changes"][0][:-1]
    with database.read() as transaction:
        assert transaction.scalar(sql.text("SELECT count(*) FROM roomtone_minutes")) == 1
        if flavour == "TimescaleDB":
            assert (
                transaction.scalar(sql.text("SELECT count(*) FROM timescaledb_information.hypertables")) == 3
            )


def test_a_back_up_is_one_snapshot_and_the_restored_store_works(database, tmp_path):
    site, (zone, _) = add_building(database)
    feed(database, site, steady(zone, "noise", 70, every_s=15))
    score(database)
    before, written = every_row(database), []

    def write_meanwhile(_):
        if not written:
            written.append(feed(database, site, steady(zone, "temperature", 29)))
            score(database)

    backups.back_up(database, tmp_path / "live.zip", write_meanwhile)
    with Database(f"sqlite:///{tmp_path}/other.db") as other:
        backups.restore(other, tmp_path / "live.zip", quiet)
        assert every_row(other) == before != every_row(database)
        feed(other, site, steady(zone, "temperature", 29))
        score(other)
        assert every_row(other)["predictions"] == every_row(database)["predictions"]


@pytest.mark.parametrize("kind", ["postgres", "timescale"])
def test_a_store_moves_from_sqlite(kind, sample, tmp_path, monkeypatch):
    folder, rows, _ = sample
    monkeypatch.setenv("ROOMTONE_HOME", str(folder))
    with fresh_database(kind, tmp_path) as url:
        assert url not in roomtone("move", url)
        with Database(url) as moved:
            assert every_row(moved) == rows
        assert "not empty" in refusal("move", url)


def test_what_cannot_be_used_is_refused(sample, tmp_path):
    _, _, archive = sample
    whole = archive.read_bytes()
    flipped = bytearray(whole)
    flipped[whole.index(b"readings.arrows") + 200] ^= 1
    for content in (b"", whole[:-30], flipped):
        (tmp_path / "bad.zip").write_bytes(content)
        assert "is damaged" in refusal("restore", tmp_path / "bad.zip")
    newer = rewritten(archive, tmp_path / "newer.zip", lambda manifest, _: manifest.update(revision="9999"))
    assert "newer Roomtone" in refusal("restore", newer)
    assert "is empty" in refusal("backup", tmp_path / "none.zip")
    assert "not a PostgreSQL address" in refusal("move", "elsewhere")


def test_an_interrupted_back_up_leaves_no_file(sample, tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    with Database(f"sqlite:///{sample[0]}/roomtone.db") as database, pytest.raises(KeyboardInterrupt):
        backups.back_up(database, tmp_path / "half.zip", interrupt)
    assert not list(tmp_path.iterdir())
