"""Trusted observations with their gaps filled and their forecast: what the models receive.

Nothing that is made here is stored, so the result depends only on the observations at hand:
a season of nightly runs and one backfill agree.
"""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

import numpy as np
from sqlalchemy import Engine

from forecaster.gather.trust import StoredSpan, Trusted
from forecaster.settings.config import Config
from forecaster.sources.feed import FRESH_FOR
from forecaster.store.past_forecasts import load_past_forecasts
from forecaster.store.weather import load_forecasts
from forecaster.weather.arrays import Bools, Ints
from forecaster.weather.checks import SensorFault
from forecaster.weather.coverage import counted_hours
from forecaster.weather.drift import HISTORY_DAYS
from forecaster.weather.filling import as_donor, fill, fill_uncorrected, hours_to_fill
from forecaster.weather.interpolation import MAX_GAP_HOURS, interpolate_short_gaps
from forecaster.weather.past_forecasts import correct_by_lead
from forecaster.weather.record import HourlyRecord, Origin, utc_day_of
from forecaster.weather.station import FILE, GRID, Station, StationId, StationWeather, is_silent

# A sensor that stuck or drifted, and a source's bias, are known only from the weeks before.
LEAD_IN = timedelta(HISTORY_DAYS)


def load_weather(
    engine: Engine,
    config: Config,
    stations: Sequence[Station],
    first_day: date,
    now: datetime,
    replay: bool,
) -> StationWeather:
    """The weather as known at `now`, from `first_day` to the end of the forecast."""
    settings, today = config.weather, utc_day_of(now)
    first_day = min(first_day, today)
    start = first_day - LEAD_IN
    keys = [station.key for station in stations]
    with engine.connect() as connection:
        from_files = bool(config.grid and config.grid.kind == FILE)
        store = StoredSpan(connection, settings, start, (today - start).days + 1, now, from_files)
        batch = store.trusted(keys)
        record, used = interpolate_short_gaps(batch.record), set()
        if settings.fallback != "none":
            used |= _fill_gaps(store, batch, record)
        if settings.forecast != "none" and not replay:
            record = record.window(start, record.days + settings.forecast_days)
            used |= _add_forecast(store, batch, record)

    covered = np.flatnonzero(record.reported.any(axis=0))
    last_day = max(today, start + timedelta(int(covered.max(initial=0)) // 24))
    record = record.window(first_day, (last_day - first_day).days + 1)
    removed = {}
    for fault, hours in batch.removed.items():
        past = hours[:, LEAD_IN.days * 24 :]
        removed[fault] = np.pad(past, ((0, 0), (0, record.hours - past.shape[1])))
    credits = frozenset(filter(None, map(config.credit_of, used)))
    return StationWeather(tuple(stations), record, removed, credits)


def _fill_gaps(store: StoredSpan, batch: Trusted, record: HourlyRecord) -> set[str]:
    """From the nearest neighbour, then from the grid, in place. Returns the sources to credit."""
    hour = np.arange(record.hours)
    shown = (hour >= LEAD_IN.days * 24) & (hour < record.hours_through(store.now))
    wanted = hours_to_fill(record) & shown
    credits = set()

    # A last hour or two that are merely late are not worth loading a neighbour for.
    overdue = hour < record.hours_through(store.now) - MAX_GAP_HOURS
    rows, donor = _neighbours(store, batch, (wanted & overdue).sum(axis=1) > 0)
    if donor:
        given = fill(record, rows, donor, wanted[rows], Origin.FILLED)
        fill_uncorrected(record, rows, donor, given, Origin.FILLED)
        wanted[rows] &= ~given
        credits |= _neighbours_credits(batch, rows, given)
    if batch.grid:
        rows = np.arange(record.stations)
        given = fill(record, rows, batch.grid, wanted, Origin.FILLED)
        given |= fill_uncorrected(record, rows, batch.grid, shown, Origin.FILLED)
        credits |= {store.settings.fallback} if given.any() else set()

    # A gauge that is out while the rest of its station works, where the grid could not help.
    unknown = np.isnan(record.rain_mm) & shown
    gauged = (record.origins["rain_mm"] == Origin.OBSERVED.value).any(axis=1)
    gauged |= batch.removed[SensorFault.DEAD_RAIN_GAUGE].any(axis=1)
    rows, donor = _neighbours(store, batch, gauged & (unknown & overdue).any(axis=1))
    if donor:
        given = fill_uncorrected(record, rows, donor, shown, Origin.FILLED, ["rain_mm"])
        credits |= _neighbours_credits(batch, rows, given)
    return credits


def _neighbours_credits(batch: Trusted, rows: Ints, given: Bools) -> set[str]:
    keys = (batch.links[row].neighbours[0] for row in rows[given.any(axis=1)].tolist())
    return {StationId.of(key).source for key in keys}


def _neighbours(
    store: StoredSpan, batch: Trusted, among: Bools
) -> tuple[Ints, HourlyRecord | None]:
    """Those of the rows that have a neighbour, and the checked weather of the nearest."""
    rows, keys = batch.neighbours(among)
    if not keys:
        return rows, None
    return rows, store.trusted(keys, ask_neighbours=False).record


def _add_forecast(store: StoredSpan, batch: Trusted, record: HourlyRecord) -> set[str]:
    """After each station's last known hour, in place. Returns the sources to credit."""
    known = counted_hours(record, record.complete)
    last = record.hours - 1 - known[:, ::-1].argmax(axis=1)
    # A station that has gone silent gets none, so that it cannot look up to date.
    current = [not is_silent(record.end_of_hour(hour), store.now) for hour in last.tolist()]
    reporting = known.any(axis=1) & np.array(current)
    ahead = (np.arange(record.hours) > last[:, None]) & reporting[:, None]

    settings, credits = store.settings, set()
    rows = np.arange(record.stations)
    _continue_cells(store, batch, record, ahead)
    # The fallback's forecast takes over where the chosen one has none.
    sources = dict.fromkeys((settings.forecast, settings.fallback))
    for source in (source for source in sources if source != "none"):
        keys = [link.key_at(source) for link in batch.links]
        forecasts = load_forecasts(store.connection, keys, store.now - FRESH_FOR)
        if not forecasts:
            continue
        loaded = batch.grid if source == settings.fallback else None
        donor = (loaded or as_donor(store.hours(keys))).window(record.first_day, record.days)
        _continue_with(donor, [forecasts.get(key) for key in keys], store.now)
        wanted = ahead & np.array([key in forecasts for key in keys])[:, None]
        given = fill(record, rows, donor, wanted & ~record.complete, Origin.FORECAST)
        # The grid has corrected its own forecast by lead time.
        if given.any() and source != GRID:
            past = load_past_forecasts(store.connection, keys, store.now)
            correct_by_lead(record, given, donor, past)
        given |= fill_uncorrected(record, rows, donor, wanted, Origin.FORECAST)
        credits |= {source} if given.any() else set()
    return credits


def _continue_cells(store: StoredSpan, batch: Trusted, record: HourlyRecord, ahead: Bools) -> None:
    """A station that is a cell of the grid takes its forecast, which is already corrected."""
    keys = [link.station for link in batch.links]
    cells = [key for key in keys if StationId.of(key).source == GRID]
    if cells and (forecasts := load_forecasts(store.connection, cells, store.now - FRESH_FOR)):
        rows = np.array([keys.index(key) for key in forecasts])
        donor = HourlyRecord.stack(list(forecasts.values()), record.first_day, record.days)
        fill_uncorrected(record, rows, donor, ahead[rows], Origin.FORECAST, list(donor.values))


def _continue_with(
    donor: HourlyRecord, forecasts: Sequence[HourlyRecord | None], now: datetime
) -> None:
    """Give a source's past its forecast, in place."""
    first_day = utc_day_of(now - FRESH_FOR)
    none = HourlyRecord.empty(first_day, 1)
    days = (donor.last_day - first_day).days + 1
    stacked = HourlyRecord.stack([forecast or none for forecast in forecasts], first_day, days)
    ahead = interpolate_short_gaps(as_donor(stacked))
    for name, values in ahead.values.items():
        latest = donor.values[name][:, -ahead.hours :]
        np.copyto(latest, values, where=np.isnan(latest))
