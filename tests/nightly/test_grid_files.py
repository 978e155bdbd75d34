"""An office whose grid is read from files: what it keeps, and what it says."""

import shutil
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest
import xarray as xr

from forecaster.gather.grid_pull import open_grid
from forecaster.gather.load import LEAD_IN
from forecaster.nightly.grid_check import check_grid
from forecaster.nightly.pipeline import run_night
from forecaster.risk.assess import first_day_needed
from forecaster.service.status import read_status
from forecaster.settings.config import load_config
from forecaster.settings.setup import load_setup
from forecaster.store.folder import DataFolder
from forecaster.store.runs import RunKind
from forecaster.store.weather import load_hours
from forecaster.weather.geometry import LatLon
from forecaster.weather.simulation import simulate
from tests.grid_office import GRID, add_grid, export
from tests.office import OFFLINE

pytestmark = pytest.mark.usefixtures("no_surface")

FIRST, DAYS = date(2019, 4, 1), 110
NOW = datetime(2019, 7, 20, tzinfo=UTC)
NORTH, EAST = np.array([41.1, 41.0]), np.array([-88.1, -88.0])
HOURS = simulate(NORTH.repeat(2), np.tile(EAST, 2), FIRST, DAYS, seed=3)
BACKFILL = "--from", "2019-06-15", "--to", "2019-06-17"


def write(office, name, north=NORTH):
    units = {"temp_c": "degC", "dew_point_c": "degC", "rain_mm": "mm"}
    variables = {
        key: (("time", "lat", "lon"), HOURS.values[key].T.reshape(-1, 2, 2), {"units": unit})
        for key, unit in units.items()
    }
    axes = {"time": HOURS.hour_ends.astype("M8[ns]"), "lat": north, "lon": EAST}
    xr.Dataset(variables, axes).to_netcdf(office.folder / name)


def configure(office, keys='diseases = ["nlb"]', pattern="era*.nc", grid=""):
    office.config.write_text(f'{keys}\n{OFFLINE}[grid]\nsource = "file:{pattern}"\n{grid}')
    return load_config(office.config)


def filled_store(office):
    write(office, "era5.nc")
    store = open_grid(configure(office), office.data)
    store.write(HOURS.window(FIRST, 1))
    return store


def known_hours(office):
    store = open_grid(load_config(office.config), office.data)
    return np.isfinite(store.read([0], FIRST, 1).temp_c).sum()


def test_a_stray_file_that_sorts_first_is_the_one_refused(office):
    filled_store(office)
    write(office, "era0.nc", NORTH + 0.5)
    assert known_hours(office) == 24
    problems = check_grid(load_setup(office.config), NOW, office.data).problems
    assert problems == ["era0.nc: its grid is not that of era5.nc"]


def test_a_new_store_takes_the_grid_that_most_files_share(office):
    for name, north in (("era0.nc", NORTH + 0.5), ("era1.nc", NORTH), ("era2.nc", NORTH)):
        write(office, name, north)
    assert open_grid(configure(office), office.data).cells.latitude.max() == 41.1


def test_weather_is_set_aside_for_another_grid_and_comes_back_with_its_own(office):
    filled_store(office)
    write(office, "era5.nc", NORTH + 0.5)
    assert known_hours(office) == 0
    write(office, "era5.nc")
    assert known_hours(office) == 24


def test_the_same_coordinates_in_single_precision_are_the_same_grid(office):
    filled_store(office)
    write(office, "era5.nc", NORTH.astype("f4"))
    assert known_hours(office) == 24


def test_check_warns_of_late_files_and_of_a_disease_that_they_cannot_serve(office):
    write(office, "era5.nc")
    configure(office, 'diseases = ["nlb", "white_mold"]')
    setup = load_setup(office.config)
    (unserved,) = check_grid(setup, NOW + timedelta(hours=23), office.data).warnings
    assert "no file has wind" in unserved and unserved.endswith("cannot serve white_mold")
    late = check_grid(setup, NOW + timedelta(hours=25), office.data).warnings[0]
    assert "2019-07-20 00:00 UTC, is over a day old" in late


@pytest.mark.slow
def test_files_without_wind_leave_the_service_healthy(office):
    write(office, "era5.nc")
    config = configure(office, 'diseases = ["nlb", "white_mold"]')
    folder = DataFolder.of(config, office.data)
    outcome = run_night(load_setup(office.config), folder, RunKind.LIVE, NOW)
    assert outcome.grid.levels["white_mold"] == {"not_served": 4}
    assert read_status(config, folder, NOW).healthy


def copied_hours(office, first_day=date(2019, 6, 10), days=6):
    (row,) = office.query("select distinct source from weather_blocks")
    folder = DataFolder.of(load_config(office.config), office.data)
    with folder.reading() as engine, engine.connect() as connection:
        return np.isfinite(load_hours(connection, [row["source"]], first_day, days).temp_c).sum()


@pytest.mark.slow
def test_a_station_gets_the_weeks_of_lead_in_that_the_grid_holds(office):
    store, record = add_grid(office, LatLon(NORTH, EAST))
    store.write(record)
    office.write_sites({"site": "a", "station": "grid"})
    office.configure('diseases = ["nlb"]', OFFLINE + GRID)
    office.replay(f"{NOW:%Y-%m-%dT%H:%MZ}")
    setup = load_setup(office.config)
    start = first_day_needed(setup.sites[0], setup.diseases, NOW) - LEAD_IN
    assert copied_hours(office, start, LEAD_IN.days) == 24 * 38


@pytest.mark.slow
def test_a_backfill_without_weather_loses_nothing_until_the_source_changes(office):
    keys = 'diseases = ["nlb"]\nsites = "sites.csv"'
    office.write_sites({"site": "a", "station": "grid"})
    write(office, "era5.nc")
    configure(office, keys)
    assert office.command("backfill", *BACKFILL).code == 0
    before = export(office, "nlb", *BACKFILL).value.values
    assert np.isfinite(before).sum() == 12

    shutil.rmtree(office.data / "grid")
    july = xr.load_dataset(office.folder / "era5.nc").sel(time=slice("2019-07-10", None))
    july.to_netcdf(office.folder / "era5.nc")
    outcome = office.command("backfill", *BACKFILL)
    assert outcome.code == 1 and "earlier backfill" in outcome.err
    np.testing.assert_array_equal(export(office, "nlb", *BACKFILL).value.values, before)
    assert copied_hours(office) == 144

    configure(office, keys, grid="bounds = [-88.05, 40, -87, 42]")
    office.command("backfill", *BACKFILL)
    assert copied_hours(office) == 144
    configure(office, keys, "era5.nc")
    office.command("backfill", *BACKFILL)
    assert copied_hours(office) == 0


@pytest.mark.slow
def test_a_wider_backfill_with_faults_does_not_hide_an_earlier_one(office):
    write(office, "era5.nc")
    configure(office)
    assert office.command("backfill", *BACKFILL).code == 0
    before = export(office, "nlb", *BACKFILL).value.values
    assert np.isfinite(before).sum() == 12

    shutil.rmtree(office.data / "grid")
    july = xr.load_dataset(office.folder / "era5.nc").sel(time=slice("2019-07-10", None))
    july.to_netcdf(office.folder / "era5.nc")
    wider = "--from", "2019-06-15", "--to", "2019-06-20"
    assert office.command("backfill", *wider).code == 1
    joined = export(office, "nlb", *wider)
    np.testing.assert_array_equal(joined.value.values[:3], before)
    assert (joined.level.values[3:] == 1).all()
