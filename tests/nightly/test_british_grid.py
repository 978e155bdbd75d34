"""WFDE5 over Britain and Ireland: each cell against a site that has that cell's hours as a file."""

import io
import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from tests.grid_office import export
from tests.office import OFFLINE

pytestmark = pytest.mark.slow
AS_OF = "2018-07-20T12:00Z"
CROPS = {
    "fhb": "wheat",
    "nlb": "maize",
    "tar_spot": "maize",
    "frogeye": "soybean",
    "hutton": "potato",
}


def write_cell_files(office, path):
    """Returns each cell's place. RH is worked out here, apart from the reader of grids."""
    grid = (
        xr.load_dataset(path)
        .astype(float)
        .stack(cell=["lat", "lon"])
        .dropna("cell", subset=["Tair"])
    )
    temp, vapour_pa = grid.Tair - 273.15, grid.Qair * grid.PSurf / (0.622 + 0.378 * grid.Qair)
    rh = 100 * vapour_pa / (610.8 * np.exp(17.27 * temp / (temp + 237.3)))
    times = pd.DatetimeIndex(grid.time.values, name="time", tz="UTC")
    for n in range(grid.sizes["cell"]):
        hours = {"temp_c": temp.values[:, n], "rh_pct": rh.values[:, n]}
        office.write_weather(pd.DataFrame(hours, times), f"{n}.csv")
    return grid.cell.values.tolist()


def course_of(page, key):
    """A site's value and level by date; for head blight, of a susceptible cultivar."""
    if key == "fhb":
        days = page["flowering_grid"]
        value, level = days["probability"][1], days["level"][1]
    else:
        days = (page["infection"] | page["daily"])[key]
        value, level = days.get("index") or days.get("probability") or days["sum"], days["level"]
    if key == "hutton":
        # Today shows the worse of yesterday and the day so far.
        value[-1], level[-1] = max(value[-2:], key=lambda v: v or 0), max(level[-2:])
    dates = pd.date_range(days["first_date"], periods=len(level))
    return pd.DataFrame({"value": np.array(value, float), "level": level}, dates)


def test_a_site_on_the_grid_has_its_cells_leaf_blight(office, reference_data):
    path = reference_data / "grids" / "UK_WFDE5_FAPAR_2018_JuneJuly.nc"
    places = write_cell_files(office, path)[::3]
    office.configure('diseases = ["nlb"]', f"{OFFLINE}[grid]\nsource = 'file:{path}'")
    office.write_sites(
        *(
            {"site": f"c{n}", "station": "grid", "latitude": north, "longitude": east}
            for n, (north, east) in enumerate(places)
        )
    )
    feed, today = office.replay(AS_OF), export(office, "nlb").value[-1]
    for n, (north, east) in enumerate(places):
        cell = today.sel(latitude=north, longitude=east).item()
        assert feed[f"c{n}"]["nlb_index"] == (None if np.isnan(cell) else cell)
    assert today.notnull().sum() > 200


def test_every_cell_has_the_values_of_its_hours_as_a_station(office, reference_data):
    path = reference_data / "grids" / "UK_WFDE5_FAPAR_2018_JuneJuly.nc"
    places = write_cell_files(office, path)
    office.configure(
        f"diseases = {json.dumps(list(CROPS))}", f"{OFFLINE}[grid]\nsource = 'file:{path}'"
    )
    office.write_sites(
        *(
            {"site": f"{crop}{n}", "crop": crop, "station": f"file:{n}.csv"}
            | {"latitude": north, "longitude": east}
            for n, (north, east) in enumerate(places)
            for crop in dict.fromkeys(CROPS.values())
        )
    )
    office.replay(AS_OF)
    hours = pd.read_csv(io.StringIO(office.command("export", "weather").out), dtype=str)
    repaired = set(hours.query("origin != 'observed' and time <= @AS_OF").station)
    assert len(places) == 275
    assert len(repaired) < 15

    for key, crop in CROPS.items():
        grid = export(office, key)
        # The file has no rain, which leaves nine cells' leaf blight in doubt throughout.
        assert grid.value.notnull().any("time").sum() == 275 - 9 * (key == "nlb")
        assert grid.value.std() > 0.01
        for n, (north, east) in enumerate(places):
            if f"file:{n}.csv" not in repaired:
                page = json.loads((office.data / "site/sites" / f"{crop}{n}.json").read_bytes())
                site = course_of(page, key).loc["2018-07-13":]
                cell = grid.sel(latitude=north, longitude=east, time=site.index)
                assert len(site) >= 7
                np.testing.assert_allclose(cell.value, site.value, atol=0.005, err_msg=f"{key} {n}")
                np.testing.assert_array_equal(cell.level, site.level, err_msg=f"{key} {n}")
