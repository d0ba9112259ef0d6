"""Sums by day, made from the hourly ones."""

import sqlalchemy as sql
from alembic import op

from twin.store.dialects.days import start_of_utc_day
from twin.store.schema import Instant

revision = "0008"
down_revision = "0007"

KEY = ("zone_id", "time", "model_id")


def upgrade() -> None:
    connection = op.get_bind()
    hours = sql.Table("hourly_sums", sql.MetaData(), autoload_with=connection)
    sums = [column for column in hours.c if column.name not in KEY]
    days = op.create_table(
        "daily_sums",
        sql.Column("zone_id", sql.Integer, primary_key=True),
        sql.Column("time", Instant, primary_key=True),
        sql.Column("model_id", sql.Integer, primary_key=True),
        *(
            sql.Column(
                each.name, sql.Integer if isinstance(each.type, sql.Integer) else sql.Double, nullable=False
            )
            for each in sums
        ),
        sqlite_with_rowid=False,
    )
    key = hours.c.zone_id, start_of_utc_day(connection, hours.c.time), hours.c.model_id
    op.execute(
        days.insert().from_select(days.c.keys(), sql.select(*key, *map(sql.func.sum, sums)).group_by(*key))
    )
