"""The tables. A change here needs a revision in migrations/versions."""

from datetime import datetime
from typing import Any

from sqlalchemy import (
    REAL,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)
from sqlalchemy.types import TypeEngine

from twin.times import now, to_datetime, to_instant


class Instant(TypeDecorator[int]):
    """Microseconds since 1970 in Python and SQLite; timestamptz in PostgreSQL, where others' SQL reads it."""

    impl = BigInteger
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        return dialect.type_descriptor(BigInteger() if dialect.name == "sqlite" else DateTime(timezone=True))

    def process_bind_param(self, value: int | None, dialect: Dialect) -> int | datetime | None:
        if value is None:
            return None
        return int(value) if dialect.name == "sqlite" else to_datetime(value)

    def process_result_value(self, value: int | datetime | None, dialect: Dialect) -> int | None:
        return to_instant(value) if isinstance(value, datetime) else value


# What a prediction is split into. Each also has a column of the seconds in which it was measured.
DRIVERS = (
    "temperature",
    "humidity",
    "noise",
    "voc",
    "pm25",
    "crowding",
    "geometry",
    "co2",
    "illuminance",
    "camera",
)
MEANS = ("gsr_z", "low", "high", *DRIVERS)
DURATIONS = (
    "seconds",
    "stressed_seconds",
    "people_seconds",
    "outside_seconds",
    *(f"{driver}_seconds" for driver in DRIVERS),
)
EXPOSURES = ("person_seconds", "stressed_person_seconds")
SUMS = (*MEANS, *DURATIONS, *EXPOSURES)

metadata = MetaData()


def _required(name: str, *kind: Any, **options: Any) -> Column[Any]:
    return Column(name, *kind, nullable=False, **options)


def _id() -> Column[int]:
    return Column("id", Integer, primary_key=True)


def _building_id() -> Column[int]:
    return _required("building_id", Integer, ForeignKey("buildings.id"), index=True)


def _of_building(*key: str) -> list[Column[Any]]:
    building = Column("building_id", Integer, ForeignKey("buildings.id"), primary_key=True)
    return [building, *(Column(name, Text, primary_key=True) for name in key)]


buildings = Table(
    "buildings",
    metadata,
    _id(),
    _required("name", Text, unique=True),
    _required("timezone", Text),
    _required("neutral_temperature", Double),
    _required("simulated", Boolean),
    _required("created_at", Instant),
    Column("report_hour", Integer, server_default="6"),
    Column("reports_since", Instant),
)

revisions = Table(
    "revisions",
    metadata,
    _id(),
    _building_id(),
    _required("valid_from", Instant),
    _required("created_at", Instant),
    # As the files gave it, and then with the edits and the analyses so far.
    _required("imported", LargeBinary),
    _required("geometry", LargeBinary),
    _required("digest", Text),
    Column("awaits", Text),
)

edits = Table(
    "edits",
    metadata,
    *_of_building(),
    _required("document", Text),
)

weather_files = Table(
    "weather_files",
    metadata,
    *_of_building(),
    _required("name", Text),
    _required("digest", Text),
    _required("gzipped", LargeBinary),
)

# One storey's results, under a fingerprint of all that they depend on.
analyses = Table(
    "analyses",
    metadata,
    Column("fingerprint", Text, primary_key=True),
    _required("findings", Text),
    _required("cells", LargeBinary),
    Column("created_at", Instant, default=now),
)

ifc_files = Table(
    "ifc_files",
    metadata,
    _id(),
    _required("revision_id", Integer, ForeignKey("revisions.id"), index=True),
    _required("name", Text),
    _required("gzipped", LargeBinary),
)

# The newest facts of every zone that there has ever been, for keys, locks and others' SQL.
zones = Table(
    "zones",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    _building_id(),
    _required("global_id", Text),
    _required("name", Text),
    Column("long_name", Text),
    _required("storey", Text),
    Column("area_m2", Double),
    Column("height_m", Double),
    _required("type", Text),
    _required("excluded", Boolean),
    Column("part_of", Integer, index=True),
    Column("removed_at", Instant),
)

# With no zone of its own (0), a series is placed by its sensor's assignments. No sensor is ''.
series = Table(
    "series",
    metadata,
    _id(),
    _building_id(),
    _required("zone_id", Integer, index=True),
    _required("sensor", Text),
    _required("channel", Text),
    UniqueConstraint("building_id", "sensor", "zone_id", "channel"),
)

sensors = Table(
    "sensors",
    metadata,
    *_of_building("name"),
    Column("hold_s", Integer),
    Column("interval_s", Integer),
    _required("details", Text),
)

rejections = Table(
    "rejections",
    metadata,
    *_of_building("sensor", "channel", "reason"),
    _required("readings", BigInteger),
    _required("last_time", Instant),
    _required("last_value", Text),
)

feeds = Table(
    "feeds",
    metadata,
    *_of_building("name"),
    _required("kind", Text),
    _required("address", Text),
    _required("settings", Text),
    Column("owner", Text),
    Column("lease_until", Instant),
    _required("healthy", Boolean),
    _required("state", Text),
)

feed_counts = Table("feed_counts", metadata, *_of_building("feed", "outcome"), _required("total", BigInteger))

changes = Table(
    "changes",
    metadata,
    *_of_building(),
    Column("number", BigInteger, primary_key=True),
    _required("ranges", LargeBinary),
    Column("created_at", Instant, default=now),
)

assignments = Table(
    "assignments",
    metadata,
    _id(),
    _building_id(),
    _required("sensor", Text, index=True),
    _required("zone_id", Integer, ForeignKey("zones.id"), index=True),
    _required("across", Integer),
    _required("valid_from", Instant),
    _required("valid_to", Instant),
)

# The large tables have no foreign keys, whose checks would cost more than the inserts.
readings = Table(
    "readings",
    metadata,
    Column("series_id", Integer, primary_key=True),
    _required("load_id", Integer),
    Column("time", Instant, primary_key=True),
    _required("value", Double),
    sqlite_with_rowid=False,
)

# One row per zone, camera and second: a vector in bytes, which `scale` turns back into numbers.
camera_features = Table(
    "camera_features",
    metadata,
    Column("zone_id", Integer, primary_key=True),
    Column("encoder", Text, primary_key=True),
    Column("time", Instant, primary_key=True),
    Column("camera", Text, primary_key=True),
    _required("scale", REAL),
    _required("vector", LargeBinary),
)

loads = Table(
    "loads",
    metadata,
    _id(),
    _building_id(),
    _required("file", Text),
    _required("digest", Text),
    _required("loaded_at", Instant),
    Column("undone_at", Instant),
    _required("added", BigInteger),
    _required("corrected", BigInteger),
    _required("unchanged", BigInteger),
)

load_spans = Table(
    "load_spans",
    metadata,
    Column("load_id", Integer, ForeignKey("loads.id"), primary_key=True),
    Column("series_id", Integer, ForeignKey("series.id"), primary_key=True),
    _required("first", Instant),
    _required("last", Instant),
)

# A load's readings whose row belongs to another load, kept so that any load can be undone.
shadowed_readings = Table(
    "shadowed_readings",
    metadata,
    _id(),
    _required("load_id", Integer, index=True),
    _required("series_id", Integer, ForeignKey("series.id"), index=True),
    _required("first", Instant),
    _required("last", Instant),
    _required("packed", LargeBinary),
)

stale_marks = Table(
    "stale_marks",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    _required("zone_id", Integer, ForeignKey("zones.id")),
    _required("start_time", Instant),
    _required("end_time", Instant, index=True),
    _required("widened", Boolean),
    _required("marked_at", Instant),
)

models = Table(
    "models",
    metadata,
    _id(),
    _required("name", Text, unique=True),
    _required("evidence", Text),
    _required("drivers", Text),
    Column("card", Text),
    Column("bundle", LargeBinary),
)

# No model stands for the built-in one.
activations = Table(
    "activations",
    metadata,
    _id(),
    _building_id(),
    Column("model", Text, ForeignKey("models.name")),
    _required("valid_from", Instant),
    _required("created_at", Instant),
    Column("rolled_back_at", Instant),
    _required("predicts", Text, server_default="stress"),
)

# One row per zone and minute. The MEANS are over its covered seconds.
predictions = Table(
    "predictions",
    metadata,
    Column("zone_id", Integer, primary_key=True),
    _required("model_id", Integer),
    Column("time", Instant, primary_key=True),
    *(_required(name, REAL) for name in ("stress", *MEANS, *EXPOSURES)),
    *(_required(name, SmallInteger) for name in DURATIONS),
    Column("packed_seconds", LargeBinary),
    sqlite_with_rowid=False,
)


def _sums(name: str, duration: type[Integer]) -> Table:
    """One row per zone, stretch of time and model. Every other column is a sum over the covered seconds."""
    return Table(
        name,
        metadata,
        Column("zone_id", Integer, primary_key=True),
        Column("time", Instant, primary_key=True),
        Column("model_id", Integer, primary_key=True),
        *(_required(name, Double) for name in (*MEANS, *EXPOSURES)),
        *(_required(name, duration) for name in DURATIONS),
        sqlite_with_rowid=False,
    )


# By local hour.
hourly_sums = _sums("hourly_sums", SmallInteger)
# Of the hours that start in a UTC day. They only shorten long sums, so they need no time zone.
daily_sums = _sums("daily_sums", Integer)

api_keys = Table(
    "api_keys",
    metadata,
    _id(),
    _required("name", Text),
    _required("digest", Text, unique=True),
    _required("scope", Text),
    Column("building_id", Integer, ForeignKey("buildings.id")),
    _required("created_at", Instant),
    Column("revoked_at", Instant),
)

# `last_run` says what `result`, which is gzipped JSON, ran on.
scenarios = Table(
    "scenarios",
    metadata,
    *_of_building("name"),
    _required("document", Text),
    _required("saved_at", Instant),
    Column("last_run", Text),
    Column("result", LargeBinary),
)

# A running job whose lease has ended has lost its worker, and any other may take it.
jobs = Table(
    "jobs",
    metadata,
    _id(),
    Column("building_id", Integer, ForeignKey("buildings.id")),
    _required("kind", Text),
    _required("state", Text, index=True),
    _required("progress", Double),
    Column("error", Text),
    _required("created_at", Instant),
    Column("ended_at", Instant),
    _required("attempts", Integer),
    Column("owner", Text),
    Column("lease_until", Instant),
    _required("request", Text),
    Column("files", LargeBinary),
    Column("result", LargeBinary),
    Column("report", LargeBinary),
)

# Only a nightly report has a `night`: the local day that it covers. `document` is JSON; it and `html` are gzipped.
reports = Table(
    "reports",
    metadata,
    _id(),
    _building_id(),
    Column("night", Date),
    _required("start_time", Instant),
    _required("end_time", Instant),
    _required("created_at", Instant),
    _required("summary", Text),
    _required("document", LargeBinary),
    _required("html", LargeBinary),
    UniqueConstraint("building_id", "night"),
)

alert_rules = Table(
    "alert_rules",
    metadata,
    *_of_building("name"),
    _required("document", Text),
)

# `inputs` are all that the zone has had since it opened, and `opening` is JSON of what was predicted then.
alerts = Table(
    "alerts",
    metadata,
    _id(),
    _building_id(),
    _required("rule", Text),
    _required("zone_id", Integer, ForeignKey("zones.id")),
    _required("opened_at", Instant),
    Column("acknowledged_at", Instant),
    Column("note", Text),
    Column("cleared_at", Instant),
    Column("cleared_because", Text),
    _required("peak", Double),
    # Inputs, and words such as noise:17 for the series that share one.
    _required("inputs", Text),
    _required("missing", Text),
    _required("opening", Text),
    Index("ix_alerts_cleared", "building_id", "cleared_at"),
)

destinations = Table(
    "destinations",
    metadata,
    _id(),
    _building_id(),
    _required("name", Text),
    _required("kind", Text),
    _required("sends", Text),
    _required("settings", Text),
    Column("values_at", Instant),
    _required("failures", Integer),
    _required("retry_at", Instant),
    Column("error", Text),
    Column("sent_at", Instant),
    Column("owner", Text),
    _required("lease_until", Instant),
    UniqueConstraint("building_id", "name"),
)

outbox = Table(
    "outbox",
    metadata,
    _id(),
    _required("destination_id", Integer, ForeignKey("destinations.id")),
    _required("key", Text),
    _required("event", Text),
    _required("payload", Text),
    _required("state", Text),
    _required("attempts", Integer),
    _required("created_at", Instant),
    _required("give_up_at", Instant),
    Column("ended_at", Instant),
    Column("error", Text),
    Index("ix_outbox_state", "destination_id", "state", "id"),
)

# A kind of data with no row here is kept for ever.
retention = Table("retention", metadata, Column("kind", Text, primary_key=True), _required("days", Integer))

# Before `until`, some of what a zone's predictions rest on has been purged, so they are never scored again.
frozen_zones = Table(
    "frozen_zones",
    metadata,
    Column("zone_id", Integer, primary_key=True, autoincrement=False),
    _required("until", Instant),
)
