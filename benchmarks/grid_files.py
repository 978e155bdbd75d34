"""CPU time and memory to read NetCDF files laid out like ERA5's, for the 48 states.

python -m benchmarks.grid_files
"""

import resource
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import xarray as xr

from forecaster.sources.grids.netcdf.source import NetcdfFiles
from forecaster.sources.grids.source import Wanted
from forecaster.store.grid_weather import GridWeather
from forecaster.weather.cells import Cells
from forecaster.weather.record import start_of
from forecaster.weather.simulation import simulate

NORTH, EAST = np.arange(50, 23.9, -0.25), np.arange(235, 294.1, 0.25)
FIRST, DAYS, DAYS_IN_A_FILE = date(2024, 5, 1), 60, 5


def write_file(path, first_day):
    north, east = (axis.ravel() for axis in np.meshgrid(NORTH, EAST - 360, indexing="ij"))
    record = simulate(north, east, first_day, DAYS_IN_A_FILE, seed=0)
    variables = {
        "t2m": (record.temp_c + 273.15, "K"),
        "d2m": (record.dew_point_c + 273.15, "K"),
        "tp": (record.rain_mm / 1000, "m"),
        "u10": (0.6 * record.wind_ms, "m s**-1"),
        "v10": (0.8 * record.wind_ms, "m s**-1"),
    }
    axes = {"valid_time": record.hour_ends.astype("M8[ns]"), "latitude": NORTH, "longitude": EAST}
    arrays = {
        name: (list(axes), values.T.reshape(-1, len(NORTH), len(EAST)), {"units": units})
        for name, (values, units) in variables.items()
    }
    packing = {"dtype": "f4", "zlib": True, "complevel": 1}
    xr.Dataset(arrays, axes).to_netcdf(path, encoding=dict.fromkeys(arrays, packing))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, f"{day:02}.nc") for day in range(0, DAYS, DAYS_IN_A_FILE)]
        for path in paths:
            write_file(path, FIRST + timedelta(int(path.stem)))
        source, store = NetcdfFiles("*.nc", paths), GridWeather(Path(scratch, "store"))
        store.create(Cells.of(source.geometry()))
        wanted = Wanted(store.cells, {"temp_c": FIRST}, start_of(FIRST + timedelta(DAYS)), 0)
        megabytes = sum(path.stat().st_size for path in paths) / 1e6
        print(f"{len(store.cells):,} land cells, {DAYS} days, {megabytes:.0f} MB of files")
        for night in ("first night", "a night with no change"):
            started = time.process_time()
            assert not list(NetcdfFiles("*.nc", paths).pull(wanted, store, None))
            print(f"{night}: {time.process_time() - started:.2f} s")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
