"""Correcting a grid's forecast by lead time. It is learned once a night, from a sample of cells."""

from datetime import date, datetime, timedelta

import numpy as np

from forecaster.store import grid_lead_time as kept
from forecaster.store.grid_weather import GridWeather
from forecaster.weather.arrays import Ints
from forecaster.weather.checks import with_both_humidities
from forecaster.weather.hour_numbers import hour_number, moment_of
from forecaster.weather.humidity import dew_point_from_relative_humidity
from forecaster.weather.lead_time import LEAD_DAYS, ForecastHours
from forecaster.weather.past_forecasts import PastForecasts
from forecaster.weather.patches import Patches, patch_keys
from forecaster.weather.record import HUMIDITY, HourlyRecord, utc_day_of
from forecaster.weather.variables import VARIABLES

# Few enough for their hours to stay in the processor's cache.
_ROWS_AT_ONCE = 128


def learn_lead_times(store: GridWeather, now: datetime) -> None:
    """Keep a sample of the forecast in use, and check the earlier ones against what followed."""
    if not (issued := store.issued):
        return
    patches = Patches.of(store.cells)

    def read(first_day: date, days: int, issued: datetime | None = None) -> HourlyRecord:
        names = "temp_c", *HUMIDITY
        return with_both_humidities(store.read(patches.cells, first_day, days, issued, names))

    forecast = read(utc_day_of(issued), LEAD_DAYS + 2, issued)
    hours = np.full(forecast.stations, hour_number(issued))
    kept.keep_forecast(store, PastForecasts.sample(forecast, hours))

    past = kept.load_past_forecasts(store, forecast.stations, now)
    first_day = utc_day_of(moment_of(int(past.issued.min(initial=hour_number(now)))))
    observed = read(first_day, (utc_day_of(now) - first_day) // timedelta(1) + 1).through(now)
    kept.save_correction(store, patches.keys, past.learn(observed, patches.pool(store.cells)))


def correct_forecast(
    store: GridWeather, cells: Ints, forecast: HourlyRecord, issued: datetime
) -> None:
    """The record has a row for each of `cells`, and is changed in place."""
    keys = patch_keys(store.cells.latitude[cells], store.cells.longitude[cells])
    keys, place = np.unique(keys, return_inverse=True)
    if not (correction := kept.load_correction(store, keys)):
        return
    columns = np.arange(forecast.hours)
    lead = columns - forecast.hours_through(issued)
    for start in range(0, len(cells), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        temp, rh = forecast.temp_c[rows], forecast.rh_pct[rows]
        temp, rh = correction.apply(ForecastHours(place[rows, None], lead, columns % 24, temp, rh))
        dew = dew_point_from_relative_humidity(temp, rh)
        for name, values in (("temp_c", temp), ("rh_pct", rh), ("dew_point_c", dew)):
            values.round(VARIABLES[name].decimals, out=forecast.values[name][rows])
