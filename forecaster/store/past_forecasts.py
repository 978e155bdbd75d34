"""A thin sample of each day's forecast, kept to learn how it errs by lead time.

Every place's is kept for a month, and a few stations' for good, to check a whole season.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, datetime

import numpy as np
from sqlalchemy import Column, Connection, Integer, LargeBinary, Table, Text, delete, func, select

from forecaster.sources.feed import Forecast
from forecaster.store.schema import metadata, upsert
from forecaster.weather.filling import as_donor
from forecaster.weather.hour_numbers import hour_number
from forecaster.weather.interpolation import interpolate_short_gaps
from forecaster.weather.lead_time import KEPT_HOURS, LEAD_DAYS, LEARNED_DAYS
from forecaster.weather.past_forecasts import PastForecasts
from forecaster.weather.record import HourlyRecord, start_of, utc_day_of
from forecaster.weather.station import StationId

past_forecasts = Table(
    "past_forecasts",
    metadata,
    Column("source", Text, primary_key=True),
    # The day of issue, modulo LEARNED_DAYS: each forecast takes the place of one that is too old.
    Column("slot", Integer, primary_key=True),
    # An hour_number, which reads far faster than a time.
    Column("issued", Integer, nullable=False),
    # As PastForecasts.as_bytes gives them.
    Column("hours", LargeBinary, nullable=False),
)
forecast_archive = Table(
    "forecast_archive",
    metadata,
    # The day of issue, as an hour_number over 24. It leads the key, so a season lies together.
    Column("day", Integer, primary_key=True),
    # Whose observations it will be checked against.
    Column("station", Text, primary_key=True),
    Column("service", Text, nullable=False),
    Column("issued", Integer, nullable=False),
    Column("hours", LargeBinary, nullable=False),
    sqlite_with_rowid=False,
)


def keep_forecasts(connection: Connection, forecasts: Mapping[str, Forecast]) -> None:
    """Of several that were issued on one day, the last stays."""
    if not forecasts:
        return
    days = [utc_day_of(forecast.issued) for forecast in forecasts.values()]
    records = [forecast.record for forecast in forecasts.values()]
    stacked = HourlyRecord.stack(records, min(days), (max(days) - min(days)).days + LEAD_DAYS + 1)
    issued = [hour_number(forecast.issued) for forecast in forecasts.values()]
    kept = PastForecasts.sample(interpolate_short_gaps(as_donor(stacked)), np.array(issued))
    rows = [
        {"source": key, "slot": hour // 24 % LEARNED_DAYS, "issued": hour, "hours": row.tobytes()}
        for key, hour, row in zip(forecasts, issued, kept.as_bytes(), strict=True)
    ]
    upsert(connection, past_forecasts, rows)


def load_past_forecasts(
    connection: Connection, sources: Sequence[str], now: datetime
) -> PastForecasts:
    """Their places are positions in `sources`, which may repeat."""
    places = defaultdict(list)
    for place, source in enumerate(sources):
        places[source].append(place)
    table, hour = past_forecasts.c, hour_number(now)
    query = select(table.source, table.issued, table.hours).where(
        table.source.in_(list(places)), table.issued.between(hour - LEARNED_DAYS * 24, hour)
    )
    rows = [
        (place, issued, blob)
        for source, issued, blob in connection.execute(query.order_by(table.source, table.slot))
        for place in places[source]
    ]
    return _unpacked(rows)


def archive_forecasts(connection: Connection, sources: Mapping[str, Sequence[str]]) -> None:
    """Keep each station's recent forecasts for good: of each day, the first of its sources'."""
    recent, keys = past_forecasts.c, [key for own in sources.values() for key in own]
    last_day = connection.scalar(select(func.max(forecast_archive.c.day))) or 0
    query = select(recent.source, recent.issued, recent.hours).where(
        recent.source.in_(keys), recent.issued >= (last_day - 1) * 24
    )
    found = defaultdict(list)
    for source, issued, hours in connection.execute(query):
        service = StationId.of(source).source
        found[source].append({"service": service, "issued": issued, "hours": hours})
    rows = {
        (day := row["issued"] // 24, station): {"day": day, "station": station, **row}
        for station, own in sources.items()
        for source in reversed(own)
        for row in found[source]
    }
    upsert(connection, forecast_archive, list(rows.values()))


def load_archive(
    connection: Connection, first: date, last: date
) -> dict[str, tuple[list[str], PastForecasts]]:
    """By service: stations, and the forecasts for them that were issued on these UTC days."""
    table = forecast_archive.c
    days = hour_number(start_of(first)) // 24, hour_number(start_of(last)) // 24
    query = select(table.service, table.station, table.issued, table.hours)
    places: dict[str, dict[str, int]] = defaultdict(dict)
    rows = defaultdict(list)
    for service, station, issued, blob in connection.execute(query.where(table.day.between(*days))):
        place = places[service].setdefault(station, len(places[service]))
        rows[service].append((place, issued, blob))
    return {service: (list(places[service]), _unpacked(rows[service])) for service in sorted(rows)}


def _unpacked(rows: Sequence[tuple[int, int, bytes]]) -> PastForecasts:
    at, issues, blobs = zip(*rows, strict=True) if rows else ((), (), ())
    codes = np.frombuffer(b"".join(blobs), np.uint8).reshape(-1, 2, KEPT_HOURS)
    return PastForecasts.from_bytes(np.array(at, np.int64), np.array(issues, np.int64), codes)


def forget_forecasts(connection: Connection, surely_past: datetime) -> None:
    """Those of places that are no longer served, which no newer forecast replaces."""
    too_old = hour_number(surely_past) - LEARNED_DAYS * 24
    connection.execute(delete(past_forecasts).where(past_forecasts.c.issued < too_old))


def undo_forecasts(connection: Connection, now: datetime) -> None:
    """Those that were stored while the clock was ahead."""
    for table in past_forecasts, forecast_archive:
        connection.execute(delete(table).where(table.c.issued > hour_number(now)))
