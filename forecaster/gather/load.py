"""Stored weather, made ready for the models.

Nothing that is made here is stored, so the result depends only on the observations at hand:
a season of nightly runs and one backfill agree.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

import numpy as np
from sqlalchemy import Connection, Engine

from forecaster.arrays import Bools, Ints
from forecaster.gather import grid, nws
from forecaster.settings.config import Config
from forecaster.settings.feeds import WeatherSettings
from forecaster.sources import iem, open_meteo
from forecaster.sources.feed import FRESH_FOR
from forecaster.sources.nws import CREDIT as NWS_CREDIT
from forecaster.store.feeds import Links, load_links
from forecaster.store.weather import load_forecasts, load_hours
from forecaster.weather.checks import Fault, check
from forecaster.weather.drift import HISTORY_DAYS, HumidityDays, drifting_days, starts_apart
from forecaster.weather.filling import as_donor, fill, fill_rain, hours_to_fill
from forecaster.weather.interpolation import MAX_GAP_HOURS, interpolate_short_gaps
from forecaster.weather.record import VARIABLES, HourlyRecord, Origin, utc_day_of
from forecaster.weather.station import Station, StationWeather, is_silent

# A sensor that stuck or drifted, and a source's bias, are known only from the weeks before.
LEAD_IN = timedelta(HISTORY_DAYS)
# How much further back the start of a lasting drift is looked for, in what happens to be stored.
LOOK_BACK = timedelta(180)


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
        store = _Store(connection, settings, start, (today - start).days + 1, now)
        batch = store.trusted(keys)
        record, credits = interpolate_short_gaps(batch.record), set()
        if settings.fallback != "none":
            credits |= _fill_gaps(store, batch, record)
        if settings.forecast != "none" and not replay:
            record = record.window(start, record.days + settings.forecast_days)
            credits |= _add_forecast(store, batch, record)

    covered = np.flatnonzero(record.origin.any(axis=0))
    last_day = max(today, start + timedelta(int(covered.max(initial=0)) // 24))
    record = record.window(first_day, (last_day - first_day).days + 1)
    removed = {}
    for fault, hours in batch.removed.items():
        past = hours[:, LEAD_IN.days * 24 :]
        removed[fault] = np.pad(past, ((0, 0), (0, record.hours - past.shape[1])))
    return StationWeather(tuple(stations), record, removed, frozenset(credits))


@dataclass(frozen=True)
class _Trusted:
    """Observations that passed every check, and the grid at the same places."""

    links: Sequence[Links]
    record: HourlyRecord
    removed: Mapping[Fault, Bools]
    grid: HourlyRecord | None

    def neighbours(self, among: Bools) -> tuple[Ints, list[str]]:
        """The rows that have a neighbour, and the key of the nearest."""
        rows = [row for row in np.flatnonzero(among).tolist() if self.links[row].neighbours]
        return np.array(rows, np.int64), [self.links[row].neighbours[0] for row in rows]


@dataclass(frozen=True)
class _Store:
    connection: Connection
    settings: WeatherSettings
    start: date
    days: int
    now: datetime
    looks_back: bool = True

    def hours(self, keys: Sequence[str]) -> HourlyRecord:
        record = load_hours(self.connection, keys, self.start, self.days)
        # As `through`, without its copy.
        later = np.s_[:, record.hours_through(self.now) :]
        for name in VARIABLES:
            getattr(record, name)[later] = np.nan
        record.origin[later] = Origin.MISSING
        return record

    def trusted(self, keys: Sequence[str], ask_neighbours: bool = True) -> _Trusted:
        stored = load_links(self.connection, keys)
        links = [stored.get(key) or Links(key, "", ()) for key in keys]
        checked = check(self.hours(keys))
        reference = None
        if self.settings.fallback != "none":
            reference = as_donor(self.hours([grid.PREFIX + link.point for link in links]))
        batch = _Trusted(links, checked.record, checked.removed, reference)

        record = batch.record
        drifted = self._drifting(batch, ask_neighbours).repeat(24, axis=1)
        drifted &= np.isfinite(record.rh_pct)
        record.rh_pct[drifted] = record.dew_point_c[drifted] = np.nan
        record.origin[drifted & np.isnan(record.temp_c)] = Origin.MISSING
        return replace(batch, removed={**checked.removed, Fault.DRIFTING_HUMIDITY: drifted})

    def _drifting(self, batch: _Trusted, ask_neighbours: bool) -> Bools:
        own = HumidityDays.of(batch.record)
        reference = HumidityDays.of(batch.grid) if batch.grid else None
        drifting = drifting_days(own, reference)

        # Neighbours are loaded only where they can matter: to acquit, or where the grid is absent.
        gridless = np.isfinite(own.rh_pct)
        if reference:
            gridless &= np.isnan(reference.rh_pct)
        in_doubt = drifting.any(axis=1) | (gridless.mean(axis=1) > 0.25)
        rows, _ = batch.neighbours(in_doubt & ask_neighbours)
        if len(rows):
            ranks = zip(*([*batch.links[row].neighbours, ""][:2] for row in rows), strict=True)
            neighbours = [HumidityDays.of(check(self.hours(rank)).record) for rank in ranks]
            at_grid = reference.select(rows) if reference else None
            drifting[rows] = drifting_days(own.select(rows), at_grid, neighbours)
        if reference and self.looks_back and (apart := starts_apart(own, reference)).any():
            start, days = self.start - LOOK_BACK, self.days + LOOK_BACK.days
            longer = replace(self, start=start, days=days, looks_back=False)
            keys = [batch.links[row].station for row in np.flatnonzero(apart).tolist()]
            removed = longer.trusted(keys, ask_neighbours).removed
            hours = removed[Fault.DRIFTING_HUMIDITY][:, LOOK_BACK.days * 24 :]
            drifting[apart] = hours.reshape(len(keys), -1, 24).any(axis=2)
        drifting[[link.station.startswith(grid.PREFIX) for link in batch.links]] = False
        return drifting


def _fill_gaps(store: _Store, batch: _Trusted, record: HourlyRecord) -> set[str]:
    """From the nearest neighbour, then from the grid, in place. Returns whom to credit."""
    hour = np.arange(record.hours)
    shown = (hour >= LEAD_IN.days * 24) & (hour < record.hours_through(store.now))
    wanted = hours_to_fill(record) & shown
    credits = set()

    # A last hour or two that are merely late are not worth loading a neighbour for.
    overdue = wanted[:, : record.hours_through(store.now) - MAX_GAP_HOURS]
    rows, keys = batch.neighbours(overdue.sum(axis=1) > 0)
    if len(rows):
        donor = store.trusted(keys, ask_neighbours=False).record
        given = fill(record, rows, donor, wanted[rows], Origin.FILLED)
        fill_rain(record, rows, donor, given)
        wanted[rows] &= ~given
        credits |= {iem.CREDIT} if given.any() else set()
    if batch.grid:
        rows = np.arange(record.stations)
        given = fill(record, rows, batch.grid, wanted, Origin.FILLED)
        given |= fill_rain(record, rows, batch.grid, shown)
        credits |= {open_meteo.CREDIT} if given.any() else set()
    return credits


def _add_forecast(store: _Store, batch: _Trusted, record: HourlyRecord) -> set[str]:
    """After each station's last known hour, in place. Returns whom to credit."""
    known = record.complete & (record.origin != Origin.INTERPOLATED.value)
    last = record.hours - 1 - known[:, ::-1].argmax(axis=1)
    # A station that has gone silent gets none, so that it cannot look up to date.
    current = [not is_silent(record.end_of_hour(hour), store.now) for hour in last.tolist()]
    ahead = (np.arange(record.hours) > last[:, None]) & (known.any(axis=1) & current)[:, None]

    feeds = {nws.PREFIX: NWS_CREDIT} if store.settings.forecast == "nws" else {}
    if "open-meteo" in (store.settings.forecast, store.settings.fallback):
        feeds[grid.PREFIX] = open_meteo.CREDIT
    credits = set()
    rows = np.arange(record.stations)
    for prefix, credit in feeds.items():
        keys = [prefix + link.point for link in batch.links]
        forecasts = load_forecasts(store.connection, keys, store.now - FRESH_FOR)
        if not forecasts:
            continue
        loaded = batch.grid if prefix == grid.PREFIX else None
        donor = (loaded or as_donor(store.hours(keys))).window(record.first_day, record.days)
        _continue_with(donor, [forecasts.get(key) for key in keys], store.now)
        wanted = ahead & np.array([key in forecasts for key in keys])[:, None]
        given = fill(record, rows, donor, wanted & ~record.complete, Origin.FORECAST)
        given |= fill_rain(record, rows, donor, wanted)
        credits |= {credit} if given.any() else set()
    return credits


def _continue_with(
    donor: HourlyRecord, forecasts: Sequence[HourlyRecord | None], now: datetime
) -> None:
    """Give a source's past its forecast, in place."""
    first_day = utc_day_of(now - FRESH_FOR)
    none = HourlyRecord.empty(first_day, 1)
    days = (donor.last_day - first_day).days + 1
    stacked = HourlyRecord.stack([forecast or none for forecast in forecasts], first_day, days)
    ahead = interpolate_short_gaps(as_donor(stacked))
    for name in ("temp_c", "rh_pct", "rain_mm"):
        latest = getattr(donor, name)[:, -ahead.hours :]
        np.copyto(latest, getattr(ahead, name), where=np.isnan(latest))
