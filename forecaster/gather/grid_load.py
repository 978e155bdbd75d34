"""A grid's stored weather, as the models receive it.

A nation has over a billion hours of each variable, so they are gone over as few times as may be.
"""

from collections.abc import Collection
from datetime import date, datetime, timedelta
from functools import cache

import numpy as np

from forecaster.gather.grid_lead_time import correct_forecast
from forecaster.sources.feed import FRESH_FOR
from forecaster.store.grid_arrays import Codes, decode, unknown_code
from forecaster.store.grid_weather import GridWeather
from forecaster.weather.arrays import Floats, Ints
from forecaster.weather.ceiling import CEILING_DAYS, hourly_shortfall
from forecaster.weather.cells import Selection
from forecaster.weather.checks import with_both_humidities
from forecaster.weather.humidity import saturation_vapour_pressure
from forecaster.weather.interpolation import interpolate_in_place
from forecaster.weather.record import HUMIDITY, HourlyRecord, Origin, utc_day_of
from forecaster.weather.station import GRID, SILENT_AFTER, Station, StationWeather
from forecaster.weather.variables import RH, TEMPERATURE, VARIABLES

CEILING_LEAD_IN = timedelta(CEILING_DAYS + 1)
# Few enough for their hours to stay in the processor's cache.
_ROWS_AT_ONCE = 32


def load_cells_weather(
    store: GridWeather,
    cells: Selection,
    first_day: date,
    now: datetime,
    forecast_days: int = 0,
    names: Collection[str] = VARIABLES,
) -> StationWeather:
    """The weather as known at `now`, with a row for each cell, to the end of the forecast.

    All rows share one `Station`. Leaving variables out of `names` saves reading them.
    """
    today, numbers, issued = utc_day_of(now), store.numbers(cells), store.issued
    first_day = min(first_day, today)
    if not (forecast_days and issued and now - FRESH_FOR < issued <= now):
        issued, forecast_days = None, 0
    days = (today - first_day).days + 1 + forecast_days
    record = _read(store, numbers, first_day, days, names, until=now)
    if store.may_top_out:
        _find_ceilings(store, numbers, record, now)
    interpolate_in_place(record)
    if issued:
        start = max(utc_day_of(now - SILENT_AFTER), first_day)
        ahead = _forecast(store, numbers, start, (record.last_day - start).days + 1, names, issued)
        _continue_with(record, ahead, now)
    station = Station(f"{GRID}:", f"{store.name} grid", credit=store.credit)
    return StationWeather((station,) * record.stations, record, {})


def _find_ceilings(store: GridWeather, numbers: Ints, record: HourlyRecord, now: datetime) -> None:
    """So that leaves are wet from the same RH as with these hours in a station's file. In place."""
    start, days = record.first_day - CEILING_LEAD_IN, record.days + CEILING_LEAD_IN.days
    weeks = _read(store, numbers, start, days, ["temp_c", "rain_mm", *HUMIDITY], until=now)
    record.rh_shortfall[:] = hourly_shortfall(weeks)[:, -record.hours :]


def _forecast(
    store: GridWeather,
    numbers: Ints,
    first_day: date,
    days: int,
    names: Collection[str],
    issued: datetime,
) -> HourlyRecord:
    forecast = _read(store, numbers, first_day, days, names, issued)
    correct_forecast(store, numbers, forecast, issued)
    return forecast


def _read(
    store: GridWeather,
    numbers: Ints,
    first_day: date,
    days: int,
    names: Collection[str],
    issued: datetime | None = None,
    until: datetime | None = None,
) -> HourlyRecord:
    """With both RH and dew point, whichever is stored."""
    empty = HourlyRecord.empty(first_day, days, len(numbers))
    codes: dict[str, Codes] = {}
    for name in store.variables(issued):
        if name in names or (name in HUMIDITY and not set(HUMIDITY).isdisjoint(names)):
            codes[name] = store.array(name, issued).read(numbers, first_day, days)
            if until:
                codes[name][:, empty.hours_through(until) :] = unknown_code(VARIABLES[name])
    from_dew_point = codes.keys() & {"temp_c", *HUMIDITY} == {"temp_c", "dew_point_c"}
    if from_dew_point:
        temp, dew = codes["temp_c"], codes["dew_point_c"]
        # The unknown code is the lowest, so a dew point without a temperature is dropped too.
        np.minimum(dew, temp, out=dew)
        codes["rh_pct"] = _relative_humidity(temp, dew)
    values = {name: decode(VARIABLES[name], array) for name, array in codes.items()}
    # True is 1, which is `Origin.OBSERVED`.
    origins = {n: (a != unknown_code(VARIABLES[n])).view(np.uint8) for n, a in codes.items()}
    record = HourlyRecord(first_day, values, origins, empty.rh_shortfall)
    return record if from_dew_point else with_both_humidities(record)


def _relative_humidity(temp: Codes, dew: Codes) -> Codes:
    rh, pressure = np.empty_like(temp), _vapour_pressures()
    for start in range(0, len(temp), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        share = pressure.take(dew[rows].view(np.uint16), mode="clip")
        share /= pressure.take(temp[rows].view(np.uint16), mode="clip")
        share *= 100 * 10**RH.decimals
        rh[rows] = np.rint(share, out=share)
        np.copyto(rh[rows], unknown_code(RH), where=dew[rows] == unknown_code(RH))
    return rh


@cache
def _vapour_pressures() -> Floats:
    """At saturation, by a temperature's code read as unsigned."""
    temps = np.arange(2**16).astype(np.int16) / 10**TEMPERATURE.decimals
    return saturation_vapour_pressure(temps.clip(-100, 100))


def _continue_with(record: HourlyRecord, ahead: HourlyRecord, now: datetime) -> None:
    """After each cell's last known hour, in place. `ahead` spans the record's last days.

    A cell whose weather has stopped coming gets none, so that it cannot look up to date.
    """
    latest = np.s_[:, record.hours - ahead.hours :]
    known = record.origins["rh_pct"][latest] > 0
    last = ahead.hours - 1 - known[:, ::-1].argmax(axis=1)
    current = known.any(axis=1) & (last + 1 >= ahead.hours_through(now - SILENT_AFTER))
    wanted = np.arange(ahead.hours) > np.where(current, last, ahead.hours)[:, None]
    for name, values in ahead.values.items():
        origins = record.origins[name][latest]
        given = wanted & (ahead.origins[name] > 0) & (origins == 0)
        np.copyto(record.values[name][latest], values, where=given)
        origins += given.view(np.uint8) * np.uint8(Origin.FORECAST)
