"""Pulls from the mock buckets. A fault loses nothing, and the next pull mends it."""

import errno
import shutil
from datetime import UTC, date, datetime, timedelta
from functools import cache

import numpy as np
import pytest
import xarray as xr

from forecaster.faults import in_words
from forecaster.gather.grid_load import load_cells_weather
from forecaster.gather.grid_pull import pull_grid
from forecaster.settings.config import load_config
from forecaster.sources.grids.noaa.blend import fill_between_steps
from forecaster.store import grid_arrays
from forecaster.store.feeds import current_faults
from forecaster.store.folder import DataFolder
from forecaster.store.grid_weather import GridWeather
from forecaster.weather.cells import Cells
from forecaster.weather.geometry import NOAA_GRID
from forecaster.weather.record import HOUR, Origin, utc_day_of
from tests.mock_feeds import Failure
from tests.mock_feeds.noaa import BOUNDS, RTMA_WARMER_C, RTMA_WETTER_MM, MockNoaa

NOW = datetime(2026, 6, 20, 9, tzinfo=UTC)
FIRST_DAY = date(2026, 6, 19)
# Column 4 of the first day.
STRUCK = datetime(2026, 6, 19, 5, tzinfo=UTC)
# The columns that URMA has reached by `NOW`, and those that RTMA has.
URMA_HOURS, RTMA_HOURS = 26, 32
USUAL = ("temp_c", "dew_point_c", "rain_mm")


@cache
def cells_within(bounds):
    return Cells.of(NOAA_GRID, bounds)


class Grid:
    def __init__(self, folder, noaa):
        self.folder, self.noaa = folder, noaa
        self.configure()

    def configure(self, days=2, bounds=BOUNDS):
        path = self.folder / "forecaster.toml"
        grid = f'[grid]\nsource = "noaa"\nbounds = {bounds}\n'
        path.write_text(f"{grid}[weather]\nforecast_days = {days}\n{self.noaa.config()}")
        self.config = load_config(path)
        self.store = GridWeather.of(self.folder, self.config.grid)
        if not self.store.exists:
            self.store.create(cells_within(self.config.grid.bounds))

    def pull(self, names=USUAL, first_day=FIRST_DAY, forecast=False):
        first_days = dict.fromkeys(names, first_day)
        with DataFolder.of(self.config, self.folder).writing() as engine:
            now = self.noaa.now
            faults = pull_grid(engine, self.config, self.store, first_days, now, not forecast)
            with engine.connect() as connection:
                assert len(current_faults(connection)) == len(faults)
        return " ".join(in_words(faults))

    def stored(self, days=2):
        return self.store.read(slice(None), FIRST_DAY, days)

    def truth(self, days=2):
        return self.noaa.truth(self.store.cells, FIRST_DAY, days)

    def loaded(self):
        days = self.config.weather.forecast_days
        return load_cells_weather(self.store, slice(None), FIRST_DAY, self.noaa.now, days).record

    def assert_true(self, hours=URMA_HOURS):
        for name in USUAL:
            stored, truth = (r.values[name][:, :hours] for r in (self.stored(), self.truth()))
            np.testing.assert_allclose(stored, truth, atol=0.006)

    def assert_true_or_unknown(self):
        for name in USUAL:
            error = self.stored().values[name] - self.truth().values[name]
            assert not (abs(error) > RTMA_WARMER_C + 0.01).any()


@pytest.fixture(params=[False, pytest.param(True, marks=pytest.mark.slow)], ids=["small", "real"])
def any_size(request, tmp_path):
    with MockNoaa(NOW, real_size=request.param, days_back=3) as noaa:
        yield Grid(tmp_path, noaa)


@pytest.fixture
def grid(tmp_path):
    with MockNoaa(NOW, days_back=3) as noaa:
        yield Grid(tmp_path, noaa)


def test_urma_gives_the_past_and_rtma_the_newest_hours(any_size):
    grid = any_size
    assert not grid.pull()
    grid.assert_true()
    stored, truth, newest = grid.stored(), grid.truth(), np.s_[:, URMA_HOURS:RTMA_HOURS]
    np.testing.assert_allclose(stored.temp_c[newest], truth.temp_c[newest] + RTMA_WARMER_C)
    np.testing.assert_allclose(stored.rain_mm[newest], truth.rain_mm[newest] + RTMA_WETTER_MM)
    assert np.isnan(stored.temp_c[:, RTMA_HOURS:]).all()
    assert "wind_ms" not in stored.values


def test_a_later_pull_fetches_only_what_is_new_and_puts_urma_in_place_of_rtma(grid):
    grid.pull()
    sent = grid.noaa.bytes_sent
    assert not grid.pull()
    assert grid.noaa.bytes_sent == sent

    grid.noaa.now += 6 * HOUR
    asked = len(grid.noaa.requests)
    assert not grid.pull()
    grid.assert_true(RTMA_HOURS)
    assert sum("2dvaranl" in path for path in grid.noaa.downloads(asked)) == 6 + 6


def test_wind_is_fetched_by_itself_once_a_disease_needs_it(grid):
    grid.pull()
    sent = grid.noaa.bytes_sent
    assert not grid.pull([*USUAL, "wind_ms"])
    past = np.s_[:, :URMA_HOURS]
    np.testing.assert_allclose(grid.stored().wind_ms[past], grid.truth().wind_ms[past])
    assert grid.noaa.bytes_sent - sent < sent / 2


def test_rtma_stands_in_for_an_hour_that_urma_lacks_until_it_comes(grid):
    grid.noaa.absent = lambda product, hour, lead: (product, hour) == ("urma", STRUCK)
    assert not grid.pull()
    assert grid.stored().temp_c[:, 4] == pytest.approx(grid.truth().temp_c[:, 4] + RTMA_WARMER_C)
    grid.noaa.absent = lambda *_: False
    grid.pull()
    grid.assert_true()


def test_an_hour_that_nobody_has_is_bridged_but_its_rain_stays_unknown(any_size):
    any_size.noaa.absent = lambda product, hour, lead: hour == STRUCK
    assert not any_size.pull()
    record = any_size.loaded()
    assert (record.origin[:, 4] == Origin.INTERPOLATED).all()
    assert np.isnan(record.rain_mm[:, 4]).all()


def test_a_long_gap_is_a_fault_and_stays_unknown(grid):
    grid.noaa.absent = lambda product, hour, lead: STRUCK <= hour < STRUCK + 5 * HOUR
    assert "for 5 hours, the latest at 2026-06-19 09:00 UTC" in grid.pull()
    assert np.isnan(grid.loaded().rh_pct[:, 4:9]).all()


@pytest.mark.parametrize("gives_versions", [True, False])
def test_rain_that_urma_lacks_comes_from_rtma_until_it_is_revised(grid, gives_versions):
    def without_the_west(hour, rain):
        return np.where(np.arange(rain.shape[1]) < rain.shape[1] / 2, np.nan, rain)

    grid.noaa.revise_rain, grid.noaa.gives_versions = without_the_west, gives_versions
    assert not grid.pull(["rain_mm"])
    extra = (grid.stored().rain_mm - grid.truth().rain_mm)[:, :URMA_HOURS].round(2)
    assert set(extra.ravel()) == {0, RTMA_WETTER_MM}

    grid.noaa.revise_rain = lambda hour, rain: rain + 3
    assert not grid.pull(["rain_mm"])
    extra = (grid.stored().rain_mm - grid.truth().rain_mm)[:, :URMA_HOURS].round(2)
    assert set(extra.ravel()) == {3}


@pytest.mark.slow
def test_rain_is_asked_for_no_more_once_it_is_final(grid):
    grid.noaa.absent = lambda product, hour, lead: hour > NOW
    grid.pull(["rain_mm"])
    grid.noaa.now, grid.noaa.revise_rain = NOW + timedelta(10), lambda hour, rain: rain + 1
    grid.pull(["rain_mm"])
    assert grid.stored().rain_mm[:, :24].min() >= 1
    asked = len(grid.noaa.requests)
    grid.pull(["rain_mm"])
    assert not [path for path in grid.noaa.downloads(asked) if "20260619" in path]


def test_a_passing_failure_is_tried_again(any_size):
    def of_hour(hour):
        return lambda request: f"t{hour}z" in request.path and "Range" in request.headers

    any_size.noaa.fail(Failure.OVERLOADED, times=2, when=of_hour(10))
    any_size.noaa.fail(Failure.CUT_OFF, times=2, when=of_hour(15))
    any_size.noaa.fail(Failure.CUT_OFF_QUIETLY, times=2, when=of_hour(20))
    assert not any_size.pull()
    any_size.assert_true()


@pytest.mark.parametrize("failure", [Failure.CUT_OFF, Failure.DISCONNECT])
def test_a_download_that_breaks_off_is_told_and_resumes(grid, failure):
    grid.noaa.fail(failure, when=lambda request: "20260619" in request.path)
    assert grid.pull().startswith("Gridded weather, for NOAA: ")
    grid.assert_true_or_unknown()
    assert np.isfinite(grid.stored().temp_c[:, 27:RTMA_HOURS]).all()

    grid.noaa.recover()
    asked = len(grid.noaa.requests)
    assert not grid.pull()
    grid.assert_true()
    assert not [path for path in grid.noaa.downloads(asked) if "rtma2p5.t" in path]


def test_a_server_that_ignores_ranges_gives_the_same_weather(any_size, caplog):
    any_size.noaa.honours_ranges = False
    assert not any_size.pull()
    any_size.assert_true()
    assert "ignores byte ranges" in caplog.text


def test_a_file_of_another_hour_is_not_taken(grid):
    serve = grid.noaa._file
    grid.noaa._file = lambda path: serve(path.replace("t05z", "t06z"))
    assert "not the temperature of the hour" in grid.pull()
    assert np.isnan(grid.stored().temp_c[:, 4]).all()


def test_a_disk_that_fills_up_loses_nothing(grid, monkeypatch):
    write, room = grid_arrays.replace_file, iter(range(4))

    def until_full(path, content):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(grid_arrays, "replace_file", until_full)
        assert "No space left" in grid.pull()
    grid.assert_true_or_unknown()
    assert not grid.pull()
    grid.assert_true()


def test_the_last_of_the_disk_is_left_for_the_database_and_the_mail(grid, monkeypatch):
    nearly_full = shutil.disk_usage(grid.folder)._replace(total=10**11, free=10**8)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: nearly_full)
    assert "No space left" in grid.pull()
    assert not grid.store.variables()


def test_a_damaged_chunk_counts_as_missing_and_is_fetched_again(grid):
    grid.pull()
    chunk = min(grid.store.array("temp_c").path.glob("c/*/0/0"))
    chunk.write_bytes(chunk.read_bytes()[:50])
    assert np.isnan(grid.stored().temp_c[:, :24]).all()
    assert not grid.pull()
    grid.assert_true()


@pytest.mark.slow
def test_other_bounds_start_afresh_and_the_first_ones_can_be_taken_up_again(grid):
    grid.pull()
    grid.configure(bounds=[-97.25, *BOUNDS[1:]])
    assert not grid.stored().has("temp_c")
    grid.pull()
    grid.assert_true()
    grid.configure()
    grid.assert_true()


@pytest.mark.slow
def test_the_forecast_has_every_hour_though_its_steps_grow(grid):
    grid.configure(days=10)
    assert not grid.pull(forecast=True)
    assert grid.store.issued == NOW.replace(hour=7)
    record, truth, ahead = grid.loaded(), grid.truth(11), np.s_[:, RTMA_HOURS : 11 * 24]
    assert (record.origin[ahead] == Origin.FORECAST).all()
    np.testing.assert_allclose(record.rain_mm[ahead], truth.rain_mm[ahead])
    error = abs(record.temp_c[ahead] - truth.temp_c[ahead])
    assert error[:, :47].max() < 0.006
    assert error[:, 47:].mean() < 0.6

    sent = grid.noaa.bytes_sent
    assert not grid.pull(forecast=True)
    assert grid.noaa.bytes_sent == sent


def pull_today(grid):
    return grid.pull(first_day=utc_day_of(grid.noaa.now), forecast=True)


def test_a_run_that_is_late_gives_way_to_the_one_before(grid):
    grid.noaa.absent = lambda product, run, lead: run == NOW.replace(hour=7) and lead > 20
    assert not pull_today(grid)
    assert grid.store.issued == NOW.replace(hour=1)


@pytest.mark.slow
def test_without_new_runs_the_last_forecast_serves_one_more_night(grid):
    pull_today(grid)
    grid.noaa.absent = lambda product, run, lead: product == "blend" and run > NOW
    grid.noaa.now += timedelta(1)
    assert "NBM is late: the forecast is that of 2026-06-20 07:00 UTC" in pull_today(grid)
    assert (grid.loaded().origin == Origin.FORECAST).any()
    grid.noaa.now += timedelta(1)
    assert "there is no forecast" in pull_today(grid)
    assert not (grid.loaded().origin == Origin.FORECAST).any()


@pytest.mark.slow
def test_a_scrap_of_a_run_does_not_replace_a_whole_one_and_is_resumed(grid):
    pull_today(grid)
    grid.noaa.now += 6 * HOUR
    grid.noaa.fail(Failure.OVERLOADED, when=lambda request: "core.f02" in request.path)
    assert "NBM: HTTP 503" in pull_today(grid)
    assert grid.store.issued == NOW.replace(hour=7)

    grid.noaa.recover()
    asked = len(grid.noaa.requests)
    assert not pull_today(grid)
    assert grid.store.issued == NOW.replace(hour=13)
    assert not [path for path in grid.noaa.downloads(asked) if "core.f00" in path]


@pytest.mark.slow
@pytest.mark.parametrize("lost", [range(265), range(10, 16)])
def test_a_run_without_dew_point_does_not_replace_a_whole_one(grid, lost):
    pull_today(grid)
    whole = grid.noaa._steady
    grid.noaa._steady = lambda product, run, lead: [
        (label.replace("DPT", "OTHER") if product == "blend" and lead in lost else label, content)
        for label, content in whole(product, run, lead)
    ]
    grid.noaa.now += 6 * HOUR
    assert "13:00 UTC has no dew point for over 6 hours" in pull_today(grid)
    assert grid.store.issued == NOW.replace(hour=7)


def test_six_hour_steps_keep_the_low_of_the_night():
    cycle = 8 * np.cos(np.arange(49) * np.pi / 12 - 0.8)[None]
    filled = fill_between_steps(cycle, [*range(25), 30, 36, 42, 48])
    np.testing.assert_allclose(filled, cycle, atol=1e-9)
    assert np.isnan(fill_between_steps(cycle, [0, 7])[0, 1:7]).all()


def test_on_real_weather_bent_lines_miss_by_less_than_straight_ones(reference_data):
    with xr.open_dataset(reference_data / "grids/UK_WFDE5_FAPAR_2018_JuneJuly.nc") as file:
        temps = file.Tair.transpose(..., "time").values.reshape(-1, file.time.size)
    temps, steps = temps[np.isfinite(temps).all(axis=1)], [*range(0, 25, 3), *range(30, 97, 6)]
    real = np.vstack([temps[:, start : start + 97] for start in range(0, 1300, 24)]).astype(float)
    straight = np.array([np.interp(np.arange(97), steps, row[steps]) for row in real])
    errors = [abs(way - real)[:, 25:].mean() for way in (straight, fill_between_steps(real, steps))]
    assert errors == pytest.approx([0.67, 0.50], abs=0.005)
