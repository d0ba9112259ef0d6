import pytest
import sqlalchemy as sql

from api.operations import changes, files, models, retention
from api.schedule import standard_jobs
from tests.support.command import refusal, roomtone, roomtone_json
from tests.support.store import T0, add_building, feed, load, score, steady, stored_readings, stress_of
from tests.support.whole_store import every_row, sample_row
from twin import times
from twin.analysis.upkeep import fingerprints
from twin.errors import Conflict
from twin.settings import read_settings
from twin.store import geometry, schema
from twin.times import DAY, HOUR, MINUTE

NOW = T0 + 40 * DAY
PURGED = {
    "readings",
    "camera_features",
    "predictions",
    "hourly_sums",
    "daily_sums",
    "changes",
    "jobs",
    "outbox",
    "analyses",
    "shadowed_readings",
}
KEPT = {
    *(
        "buildings",
        "revisions",
        "edits",
        "weather_files",
        "ifc_files",
        "zones",
        "series",
        "sensors",
        "rejections",
    ),
    *("feeds", "feed_counts", "assignments", "loads", "load_spans", "stale_marks", "models", "activations"),
    *(
        "api_keys",
        "scenarios",
        "reports",
        "alert_rules",
        "alerts",
        "destinations",
        "retention",
        "frozen_zones",
    ),
}


def purge(database, now=NOW, **days):
    retention.adopt(database, days)
    list(retention.purge(database, now))


def scored(database):
    rows = every_row(database)
    return rows["predictions"], rows["hourly_sums"]


def test_every_table_is_purged_or_kept_on_purpose():
    assert set(schema.metadata.tables) == PURGED | KEPT


def test_purged_history_is_never_rescored_and_the_rest_still_is(database):
    site, (zone, _) = add_building(database, timezone="Asia/Kolkata")
    cutoff = NOW - 10 * DAY
    load(
        database,
        site,
        steady(zone, "noise", 75) + steady(zone, "noise", 70, start=cutoff - HOUR, minutes=120),
    )
    feed(database, site, steady(zone, "temperature", 28) + steady(zone, "noise", 60, start=NOW - DAY))
    purge(database, readings=10)
    assert min(stored_readings(database, site, zone, "noise")) == T0, "unscored readings must wait"
    score(database)
    before, cursor = scored(database), changes.list_changes(database, site, 0).cursor

    purge(database, readings=10)
    assert min(stored_readings(database, site, zone, "noise")) == cutoff
    if database.flavour() == "TimescaleDB":
        with database.read() as transaction:
            assert transaction.scalar(sql.text("SELECT count(*) FROM show_chunks('readings')")) == 2

    feed(database, site, steady(zone, "humidity", 90))
    score(database)
    assert changes.list_changes(database, site, cursor).items == []
    models.activate_model(
        database, site, models.ModelChoice.model_validate({"name": "builtin", "from": "all"})
    )
    assert score(database) > 0
    files.undo(database, site, None)
    score(database)
    assert scored(database) == before

    recent = stress_of(database, site, zone)[NOW - DAY].stress
    feed(database, site, steady(zone, "temperature", 31, start=NOW - DAY))
    score(database)
    assert stress_of(database, site, zone)[NOW - DAY].stress > recent


def test_hourly_sums_outlive_their_minutes_and_late_data(database):
    site, (zone, _) = add_building(database, timezone="Asia/Kolkata")
    cutoff = NOW - 10 * DAY
    feed(database, site, steady(zone, "noise", 75, start=cutoff - 3 * HOUR, minutes=360))
    score(database)
    _, hours = scored(database)
    periods = times.Period(), times.Period(end=cutoff - 30 * MINUTE)
    by_hour = [stress_of(database, site, zone, "1h", period) for period in periods]
    purge(database, minutes=10)
    assert [stress_of(database, site, zone, "1h", period) for period in periods] == by_hour
    assert min(stress_of(database, site, zone)) == cutoff
    feed(database, site, steady(zone, "temperature", 31, start=cutoff - 3 * HOUR, minutes=360))
    score(database)
    _, after = scored(database)
    assert [row.seconds for row in after] == [row.seconds for row in hours]
    assert after[:4] == hours[:4] and after[-1].gsr_z > hours[-1].gsr_z


def test_each_kind_loses_only_its_old_rows_as_the_dry_run_said(database, database_url, monkeypatch):
    site, (zone, _) = add_building(database)
    for value in (60, 65, 70):
        load(database, site, steady(zone, "noise", value, minutes=5))
        score(database)
    later = times.now() + 10 * DAY
    with database.write() as transaction:
        used = fingerprints(transaction, site, geometry.read_building(transaction, site))["space"][0]
        ours = {"building_id": site.id}
        for table, rows in {
            schema.destinations: [ours],
            schema.camera_features: [{"zone_id": zone}, {"zone_id": zone, "time": later}],
            schema.analyses: [{}, {"fingerprint": used}, {"fingerprint": "new", "created_at": later}],
            schema.jobs: [ours | {"id": 1}, ours | {"id": 2, "ended_at": None}, ours],
            schema.outbox: [{"id": 1}, {"id": 2, "ended_at": None}, {}],
        }.items():
            transaction.execute(table.insert(), [sample_row(table, **row) for row in rows])
    monkeypatch.setenv("ROOMTONE_DATABASE_URL", database_url)
    monkeypatch.setattr(times, "now", lambda: later)
    (job,) = (job for job in standard_jobs(database, read_settings()) if job.name == "Retention")
    before, options = every_row(database), [f"--{kind}=5" for kind in retention.KINDS]

    list(job.run())
    foreseen = roomtone_json("retention", *options, "--dry-run")
    assert "add --yes" in refusal("retention", *options)
    assert every_row(database) == before

    roomtone("retention", *options, "--yes")
    after = every_row(database)
    lost = {
        name: len(before[name]) - len(after[name]) for name in before if len(after[name]) < len(before[name])
    }
    assert lost.keys() == PURGED
    assert lost.pop("shadowed_readings") and lost.pop("daily_sums")
    assert sorted(lost.values()) == sorted(kept["rows_to_delete"] for kept in foreseen)
    assert [lost[name] for name in ("camera_features", "analyses", "jobs", "outbox", "changes")] == [
        1,
        1,
        1,
        1,
        2,
    ]

    with pytest.raises(Conflict, match="follow from cursor 3"):
        changes.list_changes(database, site, 1)
    assert changes.list_changes(database, site, 2).cursor == 3
    assert len(changes.read_update(database, site, 1).zones) == 2

    later += 6 * DAY + MINUTE
    list(job.run())
    assert not every_row(database)["camera_features"]
    assert "kept for ever" in roomtone("retention", "--off")


@pytest.mark.parametrize(
    "options", ["--readings=2", "--jobs=soon", "--jobs=0", "--hours=5", "--hours=5 --minutes=6"]
)
def test_an_unusable_policy_is_refused(options):
    assert "days" in refusal("retention", *options.split(), "--yes")
    assert not any(kept["days"] for kept in roomtone_json("retention"))
