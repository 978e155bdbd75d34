"""A night on NOAA's 2.5 km grid, from stored weather to the published map.

    python -m benchmarks.grid [--keep FOLDER] [--diseases KEY,...] [REGION ...]

A region is "all" for the 48 states, or their codes, as in ND or ND,SD,MN. The night is a process of
its own, start-up included. Its CPU time and memory are those of all its processes together. The
weather is simulated and stored first, which is not timed; --keep saves that for another time.
"""

import argparse
import json
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measuring import output_and_cost
from forecaster.cli.main import tune_process

# Wheat may flower, and maize is in season.
NOW = datetime(2024, 7, 15, 8, tzinfo=UTC)
DISEASES = "fhb,nlb,tar_spot"
# Simulating every cell would take far longer than scoring it.
CELLS_PER_SIMULATED_PLACE = 16


def write_config(folder, region, diseases):
    config = folder / "forecaster.toml"
    config.write_text(
        f"diseases = {json.dumps(diseases.split(','))}\nsimulated = true\n"
        f'[grid]\nsource = "simulated"\nstates = {json.dumps(region.split(","))}\n'
    )
    return config


def store_tile(store, first_day, forecast_days, tile):
    """Each cell differs from its simulated place in every hour. One in 100 lacks some hours."""
    from forecaster.weather.record import HourlyRecord
    from forecaster.weather.simulation import simulate

    cells, random = store.cells, np.random.default_rng(tile.start)
    places = (a[tile][::CELLS_PER_SIMULATED_PLACE] for a in (cells.latitude, cells.longitude))
    days = (NOW.date() - first_day).days + 1
    coarse = simulate(*places, first_day, days + forecast_days, seed=0)
    place = np.arange(tile.stop - tile.start) // CELLS_PER_SIMULATED_PLACE
    noise = random.integers(-30, 31, (len(place), coarse.hours)) / 100
    temp = coarse.temp_c[place] + noise
    dew_point = np.minimum(coarse.dew_point_c[place] + noise[::-1], temp)
    for row in range(0, len(place), 100):
        start = random.integers(24 * days - 48)
        temp[row, start : start + random.integers(1, 9)] = np.nan
    values = {"temp_c": temp, "dew_point_c": dew_point, "rain_mm": coarse.rain_mm[place]}
    record = HourlyRecord.from_arrays(first_day, **values)
    store.write(record.window(first_day, days).through(NOW), tile)
    store.write(record.window(NOW.date(), forecast_days + 1), tile, NOW - timedelta(hours=1))


def prepare(config):
    from forecaster.nightly.cores import on_every_core
    from forecaster.risk.cells import GridPlan
    from forecaster.settings.setup import load_setup
    from forecaster.store.grid_weather import GridWeather
    from forecaster.weather.cells import Cells
    from forecaster.weather.geometry import NOAA_GRID

    setup = load_setup(config)
    store = GridWeather.of(setup.config.data_dir, setup.config.grid)
    if store.exists and store.issued:
        return
    store.create(Cells.of(NOAA_GRID, states=setup.config.grid.states))
    ahead = setup.config.weather.forecast_days
    first_day = min(GridPlan.of(store.cells, setup.diseases, NOW, ahead).first_days().values())
    write = partial(store_tile, store, first_day, ahead)
    # The first makes the arrays, which the others then share.
    first, *others = store.cells.tiles
    write(first)
    list(on_every_core(write, others))
    store.use_forecast(NOW - timedelta(hours=1))


def one_night(config):
    from forecaster.nightly.pipeline import run_night
    from forecaster.settings.setup import load_setup
    from forecaster.store.folder import DataFolder
    from forecaster.store.grid_risk import open_grid_risk, risk_folder
    from forecaster.store.runs import RunKind

    setup = load_setup(config)
    folder = DataFolder.of(setup.config)
    outcome = run_night(setup, folder, RunKind.LIVE, NOW)
    assert not outcome.faults, outcome.faults
    grid = outcome.grid
    for disease in setup.diseases:
        levels = grid.levels[disease.about.key]
        assert sum(levels.get(level, 0) for level in ("low", "moderate", "high")) > 0.9 * grid.cells
    layers = sum(
        len(k.variants) * k.days for k in open_grid_risk(risk_folder(folder.path)).run.layers
    )
    print(json.dumps([grid.cells, layers]))


def ask_for_points(config):
    """The milliseconds of the first request to the API, and the median and most of 100 more."""
    import time_machine
    from fastapi.testclient import TestClient

    from forecaster.service.web import create_app
    from forecaster.settings.config import load_config
    from forecaster.store.folder import DataFolder
    from forecaster.store.grid_weather import GridWeather

    settings, spent = load_config(config), []
    cells = GridWeather.of(settings.data_dir, settings.grid).cells
    with time_machine.travel(NOW), TestClient(create_app(settings, DataFolder.of(settings))) as web:
        for cell in np.random.default_rng(0).integers(len(cells), size=101):
            point = {"latitude": cells.latitude[cell], "longitude": cells.longitude[cell]}
            started = time.perf_counter()
            found = web.get("/api/v1/at", params=point).json()
            spent.append(1000 * (time.perf_counter() - started))
            assert found["properties"]["nlb_level_code"] > 0
    print(json.dumps([spent[0], np.median(spent[1:]), max(spent[1:])]))


def measure(*arguments):
    return output_and_cost([sys.executable, "-m", "benchmarks.grid", *arguments])


def megabytes(folder):
    return sum(path.stat().st_blocks for path in folder.rglob("*") if path.is_file()) * 512 / 1e6


def main(regions, diseases, keep):
    for region in regions:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(keep or scratch, region)
            folder.mkdir(parents=True, exist_ok=True)
            config = write_config(folder, region, diseases)
            measure("--prepare", config)
            output, clock, cpu, memory = measure("--night", config)
            cells, layers = json.loads(output)
            disk = (megabytes(folder / "var" / part) for part in ("grid", "grid-risk", "site"))
            print(f"{region}: {cells:,} cells, {layers} layers")
            print(f"  {clock:.1f} s, {cpu:.1f} s of CPU, {memory:,.0f} MB")
            print(f"  {cpu / cells * 1e6:.0f} microseconds of CPU a cell")
            print("  on disk: weather {:,.0f} MB, risk {:,.0f} MB, map {:,.0f} MB".format(*disk))
            first, usual, most = json.loads(measure("--points", config)[0])
            print(f"  a point from the API: {usual:.0f} ms, at most {most:.0f}; first {first:.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("regions", nargs="*", default=["ND", "all"])
    parser.add_argument("--diseases", default=DISEASES)
    parser.add_argument("--keep", type=Path)
    for step in ("--prepare", "--night", "--points"):
        parser.add_argument(step, type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    tune_process()
    if options.prepare:
        prepare(options.prepare)
    elif options.night:
        one_night(options.night)
    elif options.points:
        ask_for_points(options.points)
    else:
        main(options.regions, options.diseases, options.keep)
