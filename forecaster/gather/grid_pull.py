"""Bringing a grid's stored weather up to date."""

from collections.abc import Mapping
from datetime import date, datetime
from pathlib import Path

from sqlalchemy import Engine

from forecaster.errors import InputError
from forecaster.faults import Fault, Part
from forecaster.gather.connection import Pull
from forecaster.gather.grid_lead_time import learn_lead_times
from forecaster.gather.grid_load import CEILING_LEAD_IN
from forecaster.gather.grid_sources import find_cells, grid_source
from forecaster.settings.config import Config
from forecaster.sources.feed import FeedError
from forecaster.sources.grids.source import Wanted
from forecaster.store.grid_pruning import forget_damaged_days, prune_grid
from forecaster.store.grid_weather import GridWeather
from forecaster.store.runs import surely_past
from forecaster.weather.geometry import same_grid
from forecaster.weather.station import FILE

_MOST_CAUSES = 5


def open_grid(config: Config, data_dir: Path) -> GridWeather:
    """The store, with its cells worked out if it is new. It needs no network."""
    assert config.grid
    store = GridWeather.of(data_dir, config.grid)
    if source := grid_source(config, store.geometry):
        geometry, from_files = source.geometry(), config.grid.kind == FILE
        if not (store.geometry and same_grid(store.geometry, geometry)):
            # First, since a grid with no land in the region must leave the store as it is.
            cells = find_cells(config, source)
            store.make_way_for(geometry)
            if not store.exists:
                store.create(cells, source.name, source.credit, from_files)
    if not store.exists:
        raise InputError(f"[grid]: no simulated weather has been written to {data_dir}.")
    return store


def pull_grid(
    engine: Engine,
    config: Config,
    store: GridWeather,
    first_days: Mapping[str, date],
    now: datetime,
    replay: bool,
    prune: bool = True,
) -> list[Fault]:
    """Fetch what is new or revised, for each variable from its first day until `now`."""
    if store.may_top_out:
        first_days = {name: day - CEILING_LEAD_IN for name, day in first_days.items()}
    pull = Pull(engine, config, now, replay)
    if not (source := grid_source(config, store.geometry)):
        return pull.report(Part.GRID_WEATHER, {})
    wanted = Wanted(store.cells, first_days, now, days_ahead(config, replay))
    causes: list[str] = []
    try:
        forget_damaged_days(store)
        # First, so that a disk that has filled up gets room again.
        if prune:
            with engine.connect() as connection:
                prune_grid(store, first_days, now, surely_past(connection, now))
        if first_days:
            causes.extend(source.pull(wanted, store, pull.client))
            if wanted.forecast_days:
                learn_lead_times(store, now)
    except (FeedError, InputError) as error:
        causes.append(str(error))
    except OSError as error:
        causes.append(f"{error.filename or store.path}: {error.strerror}")
    cause = "; ".join(causes[:_MOST_CAUSES])
    return pull.report(Part.GRID_WEATHER, {source.name: cause} if causes else {})


def days_ahead(config: Config, replay: bool) -> int:
    return 0 if replay or config.weather.forecast == "none" else config.weather.forecast_days
