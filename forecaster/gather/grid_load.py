"""A grid's stored weather, as the models receive it."""

from collections.abc import Collection
from datetime import date, datetime

import numpy as np

from forecaster.sources.feed import FRESH_FOR
from forecaster.store.grid_weather import GridWeather
from forecaster.weather.cells import Selection
from forecaster.weather.checks import with_both_humidities
from forecaster.weather.interpolation import interpolate_short_gaps
from forecaster.weather.record import HourlyRecord, Origin, utc_day_of
from forecaster.weather.station import SILENT_AFTER, Station, StationWeather
from forecaster.weather.variables import VARIABLES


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
    today = utc_day_of(now)
    first_day = min(first_day, today)
    days = (today - first_day).days + 1
    record = store.read(cells, first_day, days, names=names).through(now)
    record = interpolate_short_gaps(with_both_humidities(record))
    issued = store.issued
    if forecast_days and issued and now - FRESH_FOR < issued <= now:
        record = record.window(first_day, days + forecast_days)
        start = max(utc_day_of(now - SILENT_AFTER), first_day)
        ahead = store.read(cells, start, (record.last_day - start).days + 1, issued, names)
        _continue_with(record, with_both_humidities(ahead), now)
    station = Station("grid:", f"{store.name} grid", credit=store.credit)
    return StationWeather((station,) * record.stations, record, {})


def _continue_with(record: HourlyRecord, ahead: HourlyRecord, now: datetime) -> None:
    known = record.complete
    last = record.hours - 1 - known[:, ::-1].argmax(axis=1)
    current = known.any(axis=1) & (last + 1 >= record.hours_through(now - SILENT_AFTER))
    skipped = record.hours - ahead.hours
    wanted = (np.arange(skipped, record.hours) > last[:, None]) & current[:, None]
    rows, hours = np.nonzero(wanted)
    for name, values in ahead.values.items():
        record.put(name, (rows, hours + skipped), values[wanted], Origin.FORECAST)
