"""Every layout is written from the same simulated hours, and must give them back."""

import os
import zipfile
from datetime import UTC, date, datetime, timedelta

import netCDF4
import numpy as np
import pytest
import xarray as xr

from forecaster.errors import InputError
from forecaster.gather.grid_load import load_cells_weather
from forecaster.sources.grids.netcdf.hours import hourly_rain
from forecaster.sources.grids.netcdf.source import NetcdfFiles
from forecaster.sources.grids.source import Wanted
from forecaster.store.grid_weather import GridWeather
from forecaster.weather.cells import Cells
from forecaster.weather.checks import check, with_both_humidities
from forecaster.weather.filling import as_donor
from forecaster.weather.geometry import LatLon
from forecaster.weather.humidity import relative_humidity_from_dew_point
from forecaster.weather.record import HourlyRecord
from forecaster.weather.simulation import simulate

FIRST, DAYS = date(2024, 6, 1), 6
NOW = datetime(2024, 6, 7, tzinfo=UTC)
HOUR = np.timedelta64(1, "h")
NORTH, EAST = np.array([42.0, 41.5, 41.0]), np.array([-91.0, -90.5, -90.0, -89.5])
PLACES = [axis.ravel() for axis in np.meshgrid(NORTH, EAST, indexing="ij")]
TRUTH = simulate(*PLACES, FIRST, DAYS, seed=3)
RH = relative_humidity_from_dew_point(TRUTH.temp_c, TRUTH.dew_point_c)


def variable(values, units, **attributes):
    on_grid = values.T.reshape(-1, len(NORTH), len(EAST))
    return ("time", "lat", "lon"), on_grid, {"units": units, **attributes}


def era5(**changes):
    variables = {
        "t2m": variable(TRUTH.temp_c + 273.15, "K", standard_name="unknown"),
        "d2m": variable(TRUTH.dew_point_c + 273.15, "K"),
        "tp": variable(TRUTH.rain_mm / 1000, "m"),
        "u10": variable(-0.6 * TRUTH.wind_ms, "m s**-1", long_name="10 metre U wind component"),
        "v10": variable(0.8 * TRUTH.wind_ms, "m s**-1"),
    } | changes
    times = TRUTH.hour_ends.astype("M8[ns]")
    given = {name: value for name, value in variables.items() if value}
    return xr.Dataset(given, {"time": times, "lat": NORTH, "lon": EAST})


def running_rain(hours=24):
    totals = TRUTH.rain_mm.reshape(len(RH), -1, hours).cumsum(axis=2).reshape(RH.shape)
    return era5(tp=variable(totals / 1000, "m"))


def specific(**changes):
    vapour = 0.6108 * np.exp(17.27 * TRUTH.dew_point_c / (TRUTH.dew_point_c + 237.3))
    grams = variable(622 * vapour / (85 - 0.378 * vapour), "g kg-1")
    return era5(**{"d2m": None, "Qair": grams, "PSurf": variable(0 * RH + 850, "hPa")} | changes)


def by_standard_names():
    return era5(
        **dict.fromkeys(["t2m", "d2m", "tp", "u10", "v10"]),
        a=variable(TRUTH.temp_c, "degC", standard_name="air_temperature"),
        top=variable(RH, "degC", standard_name="air_temperature", cell_methods="time: maximum"),
        b=variable(RH / 100, "1", standard_name="relative_humidity"),
        c=variable(TRUTH.rain_mm / 3600, "kg m-2 s-1", standard_name="precipitation_flux"),
        # FAO 56, table 2.9: the speed at 2 m is 0.748 of that at 10 m.
        d=variable(0.748 * TRUTH.wind_ms, "m/s", standard_name="wind_speed", long_name="2 m wind"),
    )


def two_versions():
    late = era5().time > np.datetime64("2024-06-04T05")
    versions = xr.concat([era5().where(~late), era5().where(late)], "expver")
    return versions.assign_coords(expver=[1, 5]).transpose("time", "expver", ...)


def packed():
    dataset = era5()
    for array in dataset.data_vars.values():
        low, high = float(array.min()), float(array.max())
        scale = {"scale_factor": (high - low) / 65000, "add_offset": (high + low) / 2}
        array.encoding = {"dtype": "i2", "_FillValue": -32767, **scale}
    return dataset


def bounded(stamp_before_end, hours=1):
    dataset = era5()
    ends = dataset.time.values
    dataset["time_bnds"] = ("time", "nv"), np.stack([ends - hours * HOUR, ends], axis=1)
    dataset = dataset.assign_coords(time=("time", ends - stamp_before_end, {"bounds": "time_bnds"}))
    dataset.time.encoding["units"] = "minutes since 2000-01-01"
    return dataset


def in_fractions_of_days():
    days = np.arange(1, DAYS * 24 + 1, dtype="f4") / 24
    return era5().assign_coords(
        time=("time", days, {"units": "days since 2024-05-31 18:00 -06:00"})
    )


def curvilinear():
    north, east = ((("y", "x"), axis.reshape(3, 4)) for axis in PLACES)
    return era5().drop_vars(["lat", "lon"]).rename(lat="y", lon="x").assign(XLAT=north, XLONG=east)


LAYOUTS = {
    "ERA5": lambda: [era5()],
    "the new ERA5": lambda: [
        era5()
        .rename(time="valid_time", lat="latitude", lon="longitude")
        .assign_coords(number=0, expver=("valid_time", ["0001"] * DAYS * 24))
    ],
    "two versions": lambda: [two_versions()],
    "packed": lambda: [packed()],
    "ERA5-Land": lambda: [running_rain()],
    "ERA5-Land, split within a day": lambda: [
        running_rain().isel(time=part) for part in (slice(71), slice(71, None))
    ],
    "specific humidity": lambda: [specific()],
    "standard names": lambda: [by_standard_names()],
    "east to 360, south first": lambda: [era5().assign_coords(lon=EAST + 360).sortby("lat")],
    "other order": lambda: [era5().transpose("lon", "time", "lat").sortby("time", ascending=False)],
    "the thermometer's height on every variable": lambda: [era5().assign_coords(height=2.0)],
    "one level": lambda: [era5().expand_dims(height=[10.0], axis=1).drop_vars("height")],
    "bounds, stamped at the start": lambda: [bounded(HOUR)],
    "bounds, stamped at the end": lambda: [bounded(0 * HOUR)],
    "stamped in the middle": lambda: [
        era5().assign_coords(time=era5().time - np.timedelta64(30, "m"))
    ],
    "fractions of days": lambda: [in_fractions_of_days()],
    "two-dimensional coordinates": lambda: [curvilinear()],
    "a file for each variable": lambda: [specific()[[name]] for name in specific()],
    "files that overlap": lambda: [
        era5().isel(time=slice(90)),
        packed().isel(time=slice(50, None)),
    ],
}


class Folder:
    def __init__(self, path):
        self.path, self.store = path, GridWeather(path / "store")

    def write(self, *datasets, **options):
        for number, dataset in enumerate(datasets):
            dataset.to_netcdf(self.path / f"{number:03}.nc", **options)
        return self

    def source(self, **options):
        return NetcdfFiles(
            "*.nc", sorted(self.path.glob("*.nc")), stored=self.store.geometry, **options
        )

    def pull(self, now=NOW, **options):
        """Returns the faults."""
        source = self.source(**options)
        try:
            if not self.store.exists:
                geometry = source.geometry()
                self.store.create(Cells.of(geometry, own_land=np.ones(geometry.shape, bool)))
            wanted = Wanted(self.store.cells, {"temp_c": FIRST}, now, 0)
            return list(source.pull(wanted, self.store, None))
        except InputError as error:
            return list(error.problems)

    def stored(self):
        return with_both_humidities(
            self.store.read(self.store.cells.index_at(*PLACES), FIRST, DAYS)
        )


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    return Folder(tmp_path)


def assert_true(record):
    assert (TRUTH.rain_mm > 0).sum() > 30
    for name in ("temp_c", "dew_point_c", "rain_mm", "wind_ms"):
        np.testing.assert_allclose(
            record.values[name], TRUTH.values[name], atol=0.021, err_msg=name
        )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_hours(folder, layout):
    assert folder.write(*LAYOUTS[layout]()).pull() == []
    assert_true(folder.stored())


@pytest.mark.slow
def test_a_running_total_is_followed_through_a_file_for_each_hour(folder):
    totals = running_rain()
    assert folder.write(*(totals.isel(time=hour) for hour in range(DAYS * 24))).pull() == []
    assert_true(folder.stored())


def test_stamps_without_bounds_can_be_said_to_start_their_hour(folder):
    folder.write(era5().assign_coords(time=era5().time - HOUR)).pull(stamps_start=True)
    assert_true(folder.stored())


def test_rain_after_a_missing_total_is_unknown_and_not_the_whole_days(folder):
    cell, hour = np.argwhere((TRUTH.rain_mm > 0) & (np.arange(DAYS * 24) % 24 > 1))[0]
    folder.write(running_rain().drop_isel(time=hour - 1)).pull()
    assert np.isnan(folder.stored().rain_mm[cell, hour - 1 : hour + 1]).all()


@pytest.mark.parametrize("hours", [[20], [14, 16, 18, 20, 22]])
def test_a_running_total_may_dip_by_rounding(hours):
    rain = np.zeros((3, 72))
    rain[:, 3::24], rain[:, 6::24] = 1.5, 0.5
    totals = rain.reshape(3, 3, 24).cumsum(axis=2).reshape(3, 72)
    totals[0, hours] -= 0.02
    np.testing.assert_allclose(hourly_rain(totals), rain, atol=0.021)


def test_drizzle_that_eases_is_not_taken_for_a_running_total():
    rain = np.resize([0.0, 0.03, 0.06, 0.06, 0.08, 0.04, 0.02], (3, 72))
    np.testing.assert_array_equal(hourly_rain(rain), rain)


def test_steady_rain_is_not_taken_for_a_running_total(folder):
    folder.write(era5(tp=variable(0 * RH + 0.5, "mm"))).pull()
    assert (folder.stored().rain_mm == 0.5).all()


def twice():
    return era5(t2m=None, **dict.fromkeys("ab", variable(RH, "K", standard_name="air_temperature")))


def on_another_calendar():
    units = {"units": "hours since 2024-06-01", "calendar": "360_day"}
    return era5().assign_coords(time=("time", np.arange(DAYS * 24), units))


REFUSED = {
    "daily values": lambda: [era5().isel(time=slice(0, None, 24))],
    "after it: it has daily values": lambda: [era5().isel(time=hour) for hour in (0, 24, 48)],
    "000.nc: it has daily": lambda: [bounded(HOUR, hours=24).isel(time=[0])],
    "one value in 3 hours": lambda: [era5().isel(time=slice(0, None, 3))],
    "every 30 minutes": lambda: [
        era5().assign_coords(time=era5().time[0].values + np.arange(144) * np.timedelta64(30, "m"))
    ],
    "times twice": lambda: [era5().isel(time=[0, 1, 1])],
    "standard calendar": lambda: [on_another_calendar()],
    "several values of member": lambda: [era5().expand_dims(member=2)],
    "a and b could each be the temperature": lambda: [twice()],
    "near the ground": lambda: [era5().assign_coords(level=((), 850, {"units": "hPa"}))],
    "t2m has no units": lambda: [era5(t2m=variable(TRUTH.temp_c, ""))],
    "tp is in 'furlongs'": lambda: [era5(tp=variable(RH, "furlongs"))],
    "temperature comes to about -25": lambda: [era5(t2m=variable(TRUTH.temp_c, "K"))],
    "humidity comes to about 0.": lambda: [era5(d2m=None, rh=variable(RH / 101, "%"))],
    "pressure comes to about 0.85": lambda: [specific(PSurf=variable(0 * RH + 850, "Pa"))],
    "needs the surface pressure": lambda: [specific(PSurf=None)],
    "No file has a dew point": lambda: [era5(d2m=None)],
    "no latitude": lambda: [era5().rename(lat="y", lon="x")],
    "not in order": lambda: [era5().isel(lat=[1, 0, 2])],
    "does not start afresh": lambda: [running_rain(DAYS * 24)],
    "running total": lambda: [running_rain(12)],
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_be_read_with_certainty_is_refused_and_nothing_is_stored(folder, message):
    assert message in "\n".join(folder.write(*REFUSED[message]()).pull())
    assert not folder.store.variables()


def test_only_a_disputed_value_is_missing_and_only_until_a_file_is_removed(folder):
    folder.write(era5()).pull()
    other = era5().isel(time=[47]).copy(deep=True)
    other.t2m[0, 0, 1] += 0.1
    other.to_netcdf(folder.path / "001.nc")
    era5().isel(time=[47]).to_netcdf(folder.path / "002.nc")
    for _ in range(2):
        (fault,) = folder.pull()
        assert "001.nc: another file gives a different temperature for 2024-06-03 00:00" in fault
    assert np.argwhere(np.isnan(folder.stored().temp_c)).tolist() == [[1, 47]]
    with pytest.raises(InputError, match="different temperature"):
        folder.source().inspect(folder.store.cells)
    for name in ("001.nc", "002.nc"):
        (folder.path / name).unlink()
    assert folder.pull() == []
    assert_true(folder.stored())


@pytest.mark.parametrize("message", ["humidity comes to about 0.", "does not start afresh"])
def test_a_sample_finds_values_that_a_run_would_refuse(folder, message):
    source = folder.write(*REFUSED[message]()).source()
    with pytest.raises(InputError, match=message):
        source.inspect(Cells.of(source.geometry(), own_land=np.ones((3, 4), bool)))


def test_humidity_and_wind_stay_when_a_file_that_they_were_made_from_is_gone(folder):
    parts = specific()[["PSurf", "v10"]]
    halves = parts.isel(time=slice(60)), parts.isel(time=slice(60, None))
    folder.write(*halves, specific(PSurf=None, v10=None)).pull()
    (folder.path / "000.nc").unlink()
    assert folder.pull() == []
    assert_true(folder.stored())


def test_a_days_total_is_not_an_hours_rain_when_the_file_before_is_gone(folder):
    day = TRUTH.rain_mm.reshape(12, DAYS, 24)[:, :-1, :-1].sum(axis=(0, 2)).argmax()
    midnight, totals = 24 * day + 23, running_rain()
    folder.write(totals.isel(time=slice(midnight)), totals.isel(time=slice(midnight, None))).pull()
    (folder.path / "000.nc").unlink()
    assert folder.pull() == []
    assert_true(folder.stored())


def test_a_bad_file_is_named_and_the_others_are_read(folder):
    folder.write(era5(), era5().assign_coords(lon=EAST + 1))
    (folder.path / "text.nc").write_text("<html>Sign in</html>")
    zipfile.ZipFile(folder.path / "zip.nc", "w").writestr("data_0.nc", "x")
    faults = folder.pull()
    assert faults[0] == "001.nc: its grid is not that of 000.nc"
    assert faults[1].startswith("text.nc: it cannot be read as NetCDF")
    assert faults[2] == "zip.nc: it is a zip archive; unpack it first"
    assert_true(folder.stored())


@pytest.mark.parametrize("kind", ["NETCDF4", "NETCDF3_64BIT"])
def test_a_download_that_was_cut_off_is_refused_until_it_is_whole(folder, kind):
    path = folder.write(packed(), format=kind).path / "000.nc"
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) * 3 // 4])
    assert "000.nc: it " in folder.pull()[0]
    path.write_bytes(whole)
    assert folder.pull() == []
    assert_true(folder.stored())


def test_only_new_and_changed_files_are_read(folder):
    folder.write(*(era5().isel(time=slice(n, n + 48)) for n in (0, 48))).pull()
    # Altered behind the ledger's back, which would show if it were read again.
    first = folder.path / "000.nc"
    status = first.stat()
    with netCDF4.Dataset(first, "a") as dataset:
        dataset["t2m"][:20] += 5
    os.utime(first, ns=(status.st_atime_ns, status.st_mtime_ns))
    era5().isel(time=slice(96, None)).to_netcdf(folder.path / "002.nc")
    assert folder.pull() == []
    assert_true(folder.stored())

    first.touch()
    folder.pull()
    np.testing.assert_allclose(folder.stored().temp_c[:, :20], TRUTH.temp_c[:, :20] + 5, atol=0.01)


def test_a_changed_file_takes_back_its_own_values_and_leaves_hours_that_it_dropped(folder):
    folder.write(era5()).pull()
    later = era5(d2m=None, rh=variable(0 * RH + 50, "%")).isel(time=slice(30, None)).copy(deep=True)
    later.t2m[0] = np.nan
    folder.write(later).pull()
    stored = folder.stored()
    assert np.isnan(stored.temp_c).any(axis=0).nonzero()[0].tolist() == [30]
    np.testing.assert_allclose(stored.rh_pct[:, :30], RH[:, :30], atol=0.01)
    assert (stored.dew_point_c[:, 31:] < stored.temp_c[:, 31:] - 8).all()


def test_hours_that_have_not_ended_wait_for_a_later_run(folder):
    folder.write(era5()).pull(NOW - timedelta(hours=30))
    assert np.isfinite(folder.stored().temp_c).sum(axis=1).tolist() == [DAYS * 24 - 30] * 12
    folder.pull()
    assert_true(folder.stored())


def test_a_cell_that_tops_out_low_has_the_ceiling_of_the_same_hours_at_a_station(tmp_path):
    record = as_donor(simulate(np.array([41.0]), np.array([-86.0]), FIRST, 60, seed=1))
    rh = np.minimum(record.rh_pct, 93 + 0.3 * np.sin(np.arange(record.hours)))
    hours = HourlyRecord.from_arrays(FIRST, temp_c=record.temp_c, rh_pct=rh)
    store = GridWeather(tmp_path)
    store.create(Cells.of(LatLon(np.array([41.0]), np.array([-86.0]))), may_top_out=True)
    store.write(hours)
    cell = load_cells_weather(store, [0], FIRST + timedelta(50), hours.end_of_hour(1439)).record
    assert cell.rh_shortfall.max() >= 2
    np.testing.assert_array_equal(cell.rh_shortfall, check(hours).record.rh_shortfall[:, 1200:])


def test_files_that_have_none_of_the_days_needed_say_which_they_have(folder):
    folder.write(era5().assign_coords(time=era5().time - 240 * HOUR))
    (fault,) = folder.pull()
    assert "2024-05-22 01:00 UTC to 2024-05-28 00:00 UTC, and none from 2024-06-01" in fault


def test_a_large_grid_is_read_an_area_and_a_day_at_a_time(folder, monkeypatch):
    monkeypatch.setattr("forecaster.sources.grids.netcdf.source._CELLS_AT_ONCE", 8)
    monkeypatch.setattr("forecaster.sources.grids.netcdf.source._VALUES_AT_ONCE", 200)
    assert folder.write(era5()).pull() == []
    assert_true(folder.stored())


def test_a_grid_past_the_limit_is_refused_unread(folder):
    with netCDF4.Dataset(folder.path / "vast.nc", "w") as file:
        for name in ("lat", "lon"):
            file.createDimension(name, 4000)
            file.createVariable(name, "f8", name)[:] = np.linspace(0, 80, 4000)
        file.createVariable("t2m", "f4", ("lat", "lon"), compression="zlib")
    assert "16,000,000 cells, and at most 10,000,000" in folder.pull()[0]


def test_the_sea_of_a_file_is_left_out_but_land_without_values_is_kept(folder):
    dataset = era5().assign_coords(lon=[-80.0, -76.0, -60.0, -55.0]).copy(deep=True)
    dataset.t2m[:, :, [0, 3]] = np.nan
    assert folder.write(dataset).source().own_land()[2].tolist() == [True, True, True, False]
