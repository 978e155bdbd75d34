"""The grid as a site's station, and as other stations' forecast and fallback.

The cells that stations need are copied to the stations' store, so everything that reads a station
reads these too, also on a cluster's workers.
"""

import json
from collections.abc import Mapping, Sequence
from datetime import date, timedelta

import numpy as np
from sqlalchemy import Connection

from forecaster.faults import Fault, Part
from forecaster.gather.connection import Pull
from forecaster.gather.grid_load import CEILING_LEAD_IN, load_cells_weather
from forecaster.gather.load import LEAD_IN
from forecaster.risk.site import Site
from forecaster.settings.config import Config
from forecaster.sources.feed import Forecast
from forecaster.store.feeds import load_links
from forecaster.store.grid_weather import GridWeather
from forecaster.store.weather import (
    file_fingerprints,
    load_hours,
    remove_forecasts,
    replace_hours,
    save_file_fingerprint,
    save_forecasts,
)
from forecaster.weather.arrays import Bools
from forecaster.weather.geometry import SAME_PLACE_DEGREES
from forecaster.weather.record import HUMIDITY, HourlyRecord, Origin, utc_day_of
from forecaster.weather.station import GRID, SILENT_AFTER, Station, StationId

OUTSIDE = "it lies outside the grid, or on water"
_AT_ONCE = 500


def uses_grid(config: Config, station: Station) -> bool:
    return _is_cell(station.key) or GRID in (config.weather.forecast, config.weather.fallback)


def copy_cells(
    pull: Pull,
    store: GridWeather,
    sites: Mapping[Station, Sequence[Site]],
    first_days: Mapping[Station, date],
) -> list[Fault]:
    """For each station in `first_days`. One that is outside the grid takes its sites' cell."""
    with pull.engine.connect() as connection:
        links = load_links(connection, [station.key for station in first_days])
    cell_of: dict[str, int] = {}
    outside = []
    for station in (station for station in first_days if station.key in links):
        link = links[station.key]
        places = [(site.latitude, site.longitude) for site in sites[station]]
        if not _is_cell(station.key):
            north, east = map(float, link.point.split(","))
            places.insert(0, (north, east))
        found = store.cells.index_at(*np.transpose(places))
        cell_of[link.key_at(GRID)] = int(found[(found >= 0).argmax()])
        outside += [station.key] if found.max() < 0 else []

    keys = sorted(cell_of, key=cell_of.__getitem__)
    # The checks read the weeks before, so they get as much of those as the grid happens to hold.
    first_day = min(first_days.values()) - max(LEAD_IN, CEILING_LEAD_IN)
    for some in (keys[n : n + _AT_ONCE] for n in range(0, len(keys), _AT_ONCE)):
        _copy(pull, store, some, [cell_of[key] for key in some], first_day)
    # A real station still has its own weather.
    failed = dict.fromkeys(filter(_is_cell, outside), OUTSIDE)
    return pull.report(Part.GRID_STATIONS, failed, dict.fromkeys(outside, OUTSIDE))


def _is_cell(key: str) -> bool:
    return StationId.of(key).source == GRID


def _copy(
    pull: Pull, store: GridWeather, keys: Sequence[str], cells: Sequence[int], first_day: date
) -> None:
    """The grid is pruned and has no backup, so its gaps replace only another cell's hours."""
    now = pull.now
    past = store.read(cells, first_day, (utc_day_of(now) - first_day).days + 1)
    forecasts = {}
    if (issued := store.issued) and not pull.replay:
        since = utc_day_of(now - SILENT_AFTER) - timedelta(1)
        days = pull.config.weather.forecast_days
        ahead = load_cells_weather(store, cells, since, now, days).record
        for name, origins in ahead.origins.items():
            ahead.discard([name], origins != Origin.FORECAST.value)
        forecasts = {
            keys[row]: Forecast(ahead.select([row]), issued)
            for row in np.flatnonzero(ahead.complete.any(axis=1)).tolist()
        }
    with pull.engine.begin() as connection:
        assert pull.config.grid
        moved = _note_cells(connection, pull.config.grid.source, store, keys, cells)
        past = _keep_in_gaps(past, load_hours(connection, keys, first_day, past.days), ~moved)
        replace_hours(connection, keys, past, np.arange(past.hours) < past.hours_through(now))
        if not pull.replay:
            remove_forecasts(connection, keys)
            save_forecasts(connection, forecasts)


def _note_cells(
    connection: Connection,
    source: str,
    store: GridWeather,
    keys: Sequence[str],
    cells: Sequence[int],
) -> Bools:
    """Returns which of `keys` were last copied from another source or cell."""
    noted, moved, grid = file_fingerprints(connection), np.zeros(len(keys), bool), store.cells
    for row, (key, cell) in enumerate(zip(keys, cells, strict=True)):
        if cell < 0:
            continue
        place = [grid.latitude.item(cell), grid.longitude.item(cell)]
        if (note := json.dumps([source, place])) != noted.get(key):
            old_source, old_place = json.loads(noted.get(key, note))
            apart = abs(np.subtract(place, old_place)).max()
            moved[row] = old_source != source or apart >= SAME_PLACE_DEGREES
            save_file_fingerprint(connection, key, note)
    return moved


def _keep_in_gaps(new: HourlyRecord, old: HourlyRecord, rows: Bools) -> HourlyRecord:
    """Either humidity replaces both, so that an hour never has two that disagree."""
    no_humidity = np.logical_and.reduce([np.isnan(new.values[name]) for name in HUMIDITY])
    values = {}
    for name in dict.fromkeys([*new.values, *old.values]):
        gaps = no_humidity if name in HUMIDITY else np.isnan(new.values[name])
        values[name] = np.where(gaps & rows[:, None], old.values[name], new.values[name])
    return new.with_values(Origin.OBSERVED, **values)
