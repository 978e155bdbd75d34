"""What it costs to fetch, decode, store and read gridded weather. No service is contacted.

python -m benchmarks.grid_weather [STATE]
"""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from forecaster.gather.grid_load import load_cells_weather
from forecaster.gather.grid_pull import open_grid, pull_grid
from forecaster.settings.config import load_config
from forecaster.store.folder import DataFolder
from forecaster.store.grid_weather import GridWeather
from forecaster.weather.cells import Cells
from forecaster.weather.geometry import NOAA_GRID
from forecaster.weather.simulation import simulate
from tests.mock_feeds.noaa import MockNoaa

NOW = datetime(2026, 6, 20, 9, tzinfo=UTC)
NAMES = ("temp_c", "dew_point_c", "rain_mm")
DAYS = 45


def fetch_a_day(path: Path) -> str:
    """In a process of its own, so that the mock's work is not counted."""
    config, start = load_config(path), time.process_time()
    store = open_grid(config, path.parent)
    found, day = time.process_time(), date(2026, 6, 18)
    with DataFolder.of(config, path.parent).writing() as engine:
        end, began = datetime(2026, 6, 19, tzinfo=UTC), time.process_time()
        assert not pull_grid(engine, config, store, dict.fromkeys(NAMES, day), end, replay=True)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    return (
        f"{len(store.cells):,} cells found in {found - start:.1f} CPU s; a day of URMA fetched, "
        f"decoded and stored in {time.process_time() - began:.1f} CPU s, with {memory:,.0f} MB"
    )


def store_and_read(folder: Path) -> None:
    store, first_day = GridWeather(folder / "simulated"), NOW.date() - timedelta(DAYS - 1)
    store.create(cells := Cells.of(NOAA_GRID, states=["ND"]))
    rng = np.random.default_rng(0)
    for tile in cells.tiles:
        record = simulate(cells.latitude[tile], cells.longitude[tile], first_day, DAYS, seed=1)
        # The simulation is in tenths, and NOAA's analyses in hundredths, which compress less.
        for values in record.values.values():
            values += (values != 0) * rng.uniform(-0.05, 0.05, values.shape)
        store.write(record, tile)
    for name in store.variables():
        size = sum(file.stat().st_size for file in store.array(name).path.glob("c/*/*/0"))
        print(f"{name}: {size / len(cells) / DAYS / 24:.2f} bytes a value")

    start = time.process_time()
    for tile in cells.tiles:
        load_cells_weather(store, tile, first_day, NOW, names=NAMES)
    each = (time.process_time() - start) / len(cells)
    print(f"{DAYS} days made ready for the models: {each * 1e6:.0f} CPU s for a million cells")
    start = time.process_time()
    load_cells_weather(store, [100], first_day, NOW, names=NAMES)
    print(f"One cell: {(time.process_time() - start) * 1000:.0f} CPU ms")


def main(states: list[str]) -> None:
    with TemporaryDirectory() as scratch, MockNoaa(NOW, real_size=True, days_back=3) as noaa:
        path = Path(scratch, "forecaster.toml")
        for state in states:
            path.write_text(f'[grid]\nsource = "noaa"\nstates = "{state}"\n{noaa.config(120)}')
            sent = noaa.bytes_sent
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                told = pool.submit(fetch_a_day, path).result()
            print(f"{state}: {told}; {(noaa.bytes_sent - sent) / 1e6:.0f} MB downloaded")
        store_and_read(Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1:] or ["ND", "all"])
