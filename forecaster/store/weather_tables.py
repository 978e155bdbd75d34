"""The tables of stored weather."""

from sqlalchemy import Column, Date, LargeBinary, Table, Text

from forecaster.store.schema import metadata

# One row a day, not an hour: SQLite reads that about thirty times faster.
weather_days = Table(
    "weather_days",
    metadata,
    Column("station", Text, primary_key=True),
    Column("day", Date, primary_key=True),
    # Little-endian float32: 24 hours of each of record.VARIABLES in turn, as the source gave them.
    Column("hours", LargeBinary, nullable=False),
    sqlite_with_rowid=False,
)

weather_files = Table(
    "weather_files",
    metadata,
    Column("station", Text, primary_key=True),
    Column("fingerprint", Text, nullable=False),
)
