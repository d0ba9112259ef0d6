"""Days in each database's SQL."""

import sqlalchemy as sql

from twin.times import DAY


def start_of_utc_day(connection: sql.Connection, time: sql.ColumnElement[int]) -> sql.ColumnElement[int]:
    """With no parameters, since PostgreSQL must see that what is selected is what is grouped by."""
    if connection.dialect.name == "sqlite":
        return time - time % sql.literal_column(str(DAY))
    return sql.func.date_trunc(sql.literal_column("'day'"), time, sql.literal_column("'UTC'"))
