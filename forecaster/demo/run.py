"""Writes the demo's input as a user would keep it, then runs the night on it."""

import shutil
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np

from forecaster.demo.grid import with_grid
from forecaster.nightly.pipeline import Outcome, run_night
from forecaster.settings.config import Config
from forecaster.settings.feeds import WeatherSettings
from forecaster.settings.setup import Setup, load_setup
from forecaster.sources.feed import Forecast, Point
from forecaster.sources.files.plain import write_plain_csv
from forecaster.sources.registry import DEFAULT_GRIDDED, GRIDDED
from forecaster.store.feeds import Source, save_sources
from forecaster.store.folder import DataFolder
from forecaster.store.runs import RunKind, refuse_other_kinds
from forecaster.store.weather import add_hours, save_forecasts
from forecaster.weather.simulation import simulate
from forecaster.weather.variables import VARIABLES

NOW = datetime(2026, 6, 10, 8, tzinfo=UTC)
FIRST_DAY = date(2026, 3, 20)
DAYS = 92
FORECAST_DAYS = 9
SEED = 1
# One logger lost a day and a half, which the grid fills. Another has died, and has no grid.
GAP_SITE, GAP = "brookings", (NOW - timedelta(days=5), NOW - timedelta(days=3.5))
DEAD_SITE, DIED = "dickinson", NOW - timedelta(days=4)

_INPUT = Path(__file__).with_name("input")


def run_demo(data_dir: Path) -> tuple[Setup, DataFolder, Outcome]:
    # Not the config's store: a database named in the environment is a real one.
    folder = DataFolder.of(Config(sites=Path()), data_dir)
    folder.refuse_other_kind(RunKind.DEMO)
    inputs = data_dir / "simulated-input"
    shutil.copytree(_INPUT, inputs, copy_function=shutil.copyfile, dirs_exist_ok=True)
    setup = load_setup(inputs / "forecaster.toml")
    setup = replace(setup, config=setup.config.model_copy(update={"weather": WeatherSettings()}))
    ids = [site.id for site in setup.sites]

    latitudes, longitudes = np.array([(s.latitude, s.longitude) for s in setup.sites]).T
    weather = simulate(latitudes, longitudes, FIRST_DAY, DAYS, SEED)
    observed = weather.through(NOW)
    for site_id, span in {GAP_SITE: GAP, DEAD_SITE: (DIED, NOW)}.items():
        lost = ids.index(site_id), slice(*map(observed.hours_through, span))
        observed.discard(VARIABLES, lost)
    for row, station in enumerate(site.station for site in setup.sites if site.station):
        with (inputs / station.code).open("w") as file:
            file.write("Simulated weather\n")
            write_plain_csv(observed.select([row]), file)

    # No service is asked: the simulation is stored as the grid, and marked as fetched for good.
    feed = GRIDDED[DEFAULT_GRIDDED]
    keys = [feed.key_of(Point.rounded(site.latitude, site.longitude)) for site in setup.sites]
    ahead = weather.window(NOW.date(), FORECAST_DAYS)
    forecasts = {key: Forecast(ahead.select([row]), NOW) for row, key in enumerate(keys)}
    gap_row = ids.index(GAP_SITE)
    with folder.writing() as engine, engine.begin() as connection:
        refuse_other_kinds(connection, RunKind.DEMO)
        save_sources(connection, [Source(key).settle(date.min, date.max) for key in keys])
        add_hours(connection, {keys[gap_row]: weather.select([gap_row]).through(NOW)})
        save_forecasts(connection, forecasts)
        setup = with_grid(setup, data_dir, NOW, partial(simulate, seed=SEED))
    return setup, folder, run_night(setup, folder, RunKind.DEMO, NOW)
