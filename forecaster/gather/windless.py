"""Days that were stored from a service without their wind, as the first release stored them."""

from collections.abc import Mapping
from datetime import date, timedelta

import numpy as np

from forecaster.gather.connection import Pull
from forecaster.store.weather import load_hours
from forecaster.weather.record import utc_day_of
from forecaster.weather.variables import TEMPERATURE, WIND

_STATIONS_AT_A_TIME = 200


def fetch_again_for_wind(pull: Pull, first_days: Mapping[str, date]) -> None:
    """Marks them as still to be fetched, for the stations whose sites now need wind."""
    keys = [key for key in first_days if pull.sources[key].settled]
    for start in range(0, len(keys), _STATIONS_AT_A_TIME):
        some = keys[start : start + _STATIONS_AT_A_TIME]
        first = min(first_days[key] for key in some)
        days = (utc_day_of(pull.now) - first).days + 1
        with pull.engine.connect() as connection:
            stored = load_hours(connection, some, first, days, [TEMPERATURE.name, WIND.name])
        temp, wind = (
            np.isfinite(hours).reshape(len(some), days, 24).any(axis=2)
            for hours in (stored.temp_c, stored.wind_ms)
        )
        for key, windless in zip(some, np.asarray(temp & ~wind), strict=True):
            dates = [first + timedelta(day) for day in np.flatnonzero(windless).tolist()]
            if dates := [day for day in dates if day >= first_days[key]]:
                pull.sources[key] = pull.sources[key].reopen(dates[0], dates[-1])
