"""Bringing a grid's stored weather up to date."""

from collections.abc import Mapping
from datetime import date, datetime
from pathlib import Path

from sqlalchemy import Engine

from forecaster.errors import InputError
from forecaster.faults import Fault
from forecaster.gather.connection import Pull
from forecaster.gather.grid_sources import find_cells, grid_source
from forecaster.settings.config import Config
from forecaster.sources.feed import FeedError
from forecaster.sources.grids.source import Wanted
from forecaster.store.grid_cells import fingerprint
from forecaster.store.grid_weather import GridWeather


def pull_grid(
    engine: Engine,
    config: Config,
    data_dir: Path,
    first_days: Mapping[str, date],
    now: datetime,
    replay: bool,
) -> list[Fault]:
    """Fetch what is new or revised, for each variable from its first day until `now`."""
    source = grid_source(config)
    if not (config.grid and source):
        return []
    pull, store = Pull(engine, config, now, replay), GridWeather.of(data_dir, config.grid)
    causes: list[str] = []
    try:
        if not store.exists or fingerprint(store.cells.geometry) != fingerprint(source.geometry()):
            store.create(find_cells(config, source), source.name, source.credit)
        wanted = Wanted(store.cells, first_days, now, 0 if replay else config.weather.forecast_days)
        causes.extend(source.pull(wanted, store, pull.client))
    except (FeedError, InputError, OSError) as error:
        causes.append(str(error))
    return pull.report(source.name, {"the grid": "; ".join(causes)} if causes else {})
