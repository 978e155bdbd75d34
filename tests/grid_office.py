"""A small grid of simulated weather in an office's data folder."""

from datetime import date

import numpy as np
import pandas as pd
import xarray as xr

from forecaster.settings.config import load_config
from forecaster.store.grid_weather import GridWeather
from forecaster.weather.cells import Cells
from forecaster.weather.geometry import LatLon
from forecaster.weather.simulation import simulate
from tests.office import OFFLINE

GRID = '[grid]\nsource = "simulated"\nbounds = [-100, 20, -80, 50]\n'
# Central and Eastern time, and both sides of the latitude where wheat's season changes.
SOUTH_AND_NORTH = LatLon(np.array([42.0, 37.0, 32.0]), np.array([-92.0, -88.0, -84.0]))
FIRST_DAY = date(2019, 4, 1)


def configure(office, keys="", sites=False, diseases=("fhb", "nlb")):
    keys += f"\ndiseases = {list(diseases)}" if diseases else ""
    keys += '\nsites = "sites.csv"' * sites
    office.config.write_text(f"{keys}\n{OFFLINE}{GRID}")


def add_grid(office, geometry=SOUTH_AND_NORTH, first_day=FIRST_DAY, days=110, **where):
    """The store, and weather for it that is not yet written."""
    configure(office)
    store = GridWeather.of(office.data, load_config(office.config).grid)
    store.create(Cells.of(geometry, **where))
    return store, simulate(store.cells.latitude, store.cells.longitude, first_day, days, seed=3)


def add_sites_in_cells(office, store, record, **columns):
    """One in each cell, with that cell's hours as its file."""
    cells, times = store.cells, pd.DatetimeIndex(record.hour_ends, name="time", tz="UTC")
    sites = []
    for n in range(len(cells)):
        hours = {name: record.values[name][n] for name in ("temp_c", "dew_point_c", "rain_mm")}
        office.write_weather(pd.DataFrame(hours, index=times), f"{n}.csv")
        place = {"latitude": cells.latitude[n], "longitude": cells.longitude[n]}
        sites.append({"site": f"c{n}", "station": f"file:{n}.csv", **place, **columns})
    office.write_sites(*sites)
    configure(office, sites=True)


def export(office, disease, *options):
    out = office.folder / "out.nc"
    outcome = office.command("export", "grid", "--disease", disease, "--out", out, *options)
    assert outcome.code == 0, outcome.err
    return xr.load_dataset(out)
