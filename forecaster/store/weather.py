"""Stored weather. It is kept unchecked, so that better checks can later see what was sent."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

import numpy as np
from sqlalchemy import Connection, select

from forecaster.store.schema import upsert
from forecaster.store.weather_tables import weather_days, weather_files
from forecaster.weather.record import VARIABLES, HourlyRecord

_STORED = np.dtype("<f4")
# float32 holds a reading to about six digits; rounding gives back the number that was saved.
_DECIMALS = 4


def load_hours(
    connection: Connection, stations: Sequence[str], first_day: date, days: int
) -> HourlyRecord:
    """One row for each station; whatever is not stored is missing."""
    table = weather_days.c
    last_day = first_day + timedelta(days - 1)
    rows = connection.execute(
        select(weather_days).where(
            table.station.in_(stations), table.day.between(first_day, last_day)
        )
    ).all()
    values = np.full((len(VARIABLES), len(stations), days, 24), np.nan)
    if rows:
        keys, dates, blobs = zip(*rows, strict=True)
        row_of = {station: row for row, station in enumerate(stations)}
        stored = np.frombuffer(b"".join(blobs), _STORED).reshape(-1, len(VARIABLES), 24)
        day_numbers = np.array([day.toordinal() for day in dates]) - first_day.toordinal()
        values[:, [row_of[key] for key in keys], day_numbers] = stored.transpose(1, 0, 2)
    hourly = values.round(_DECIMALS).reshape(len(VARIABLES), len(stations), -1)
    return HourlyRecord.from_arrays(first_day, **dict(zip(VARIABLES, hourly, strict=True)))


def replace_hours(
    connection: Connection, station: str, record: HourlyRecord, first: datetime, last: datetime
) -> None:
    """Make one station's hours ending `first` to `last` those of `record`, gaps included."""
    old = load_hours(connection, [station], record.first_day, record.days)
    number = np.arange(1, record.hours + 1)
    replaced = (number >= record.hours_through(first)) & (number <= record.hours_through(last))
    before, new = _by_day(old), _by_day(record)
    after = np.where(replaced.reshape(-1, 1, 24), new, before)
    same = (after == before) | (np.isnan(after) & np.isnan(before))
    rows = [
        {"station": station, "day": record.first_day + timedelta(d), "hours": after[d].tobytes()}
        for d in np.flatnonzero(~same.all(axis=(1, 2))).tolist()
    ]
    upsert(connection, weather_days, rows)


def _by_day(record: HourlyRecord) -> np.ndarray:
    by_variable = [getattr(record, name).reshape(-1, 24) for name in VARIABLES]
    return np.stack(by_variable, axis=1).clip(-1e30, 1e30).astype(_STORED)


def file_fingerprints(connection: Connection) -> dict[str, str]:
    return dict(connection.execute(select(weather_files)).tuples().all())


def save_file_fingerprint(connection: Connection, station: str, fingerprint: str) -> None:
    upsert(connection, weather_files, [{"station": station, "fingerprint": fingerprint}])
