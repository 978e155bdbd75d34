"""Stored weather, made ready for the models."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from sqlalchemy import Engine

from forecaster.settings.config import Config
from forecaster.store.weather import load_hours
from forecaster.weather.checks import STUCK_HUMID_HOURS, check
from forecaster.weather.interpolation import interpolate_short_gaps
from forecaster.weather.record import utc_day_of
from forecaster.weather.station import Station, StationWeather

# A sensor that stuck just before the first day can be recognised only from the days before it.
_LEAD_IN = timedelta(hours=STUCK_HUMID_HOURS)


def load_weather(
    engine: Engine,
    config: Config,
    stations: Sequence[Station],
    first_day: date,
    now: datetime,
    replay: bool,
) -> StationWeather:
    """The weather as known at `now`, from `first_day` or earlier to the end of the forecast."""
    start = first_day - _LEAD_IN
    days = (utc_day_of(now) - start).days + 1
    with engine.connect() as connection:
        stored = load_hours(connection, [station.key for station in stations], start, days)
    checked = check(stored.through(now))
    return StationWeather(tuple(stations), interpolate_short_gaps(checked.record), checked.removed)
