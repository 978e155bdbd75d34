from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest
import zarr

from forecaster.gather.grid_load import load_cells_weather
from forecaster.store.grid_pruning import prune_grid
from forecaster.store.grid_weather import GridWeather
from forecaster.weather.cells import Cells
from forecaster.weather.checks import check
from forecaster.weather.geometry import LatLon
from forecaster.weather.interpolation import interpolate_short_gaps
from forecaster.weather.record import HOUR, Origin
from forecaster.weather.simulation import simulate

FIRST_DAY, DAYS = date(2026, 6, 1), 6
END = datetime(2026, 6, 7, tzinfo=UTC)
ALL = slice(None)


def filled(path, side=3):
    store, axis = GridWeather(path / "weather" / "here"), np.arange(side) / 50
    store.create(Cells.of(LatLon(41 + axis, axis - 95), own_land=np.ones((side, side), bool)))
    record = simulate(store.cells.latitude, store.cells.longitude, FIRST_DAY, DAYS, seed=2)
    return store, record


def test_any_cells_come_back_in_the_order_asked_and_zarr_reads_the_same(tmp_path):
    store, record = filled(tmp_path, side=70)
    record.rain_mm[4500, 30] = 0.001
    store.write(record)
    some = [4500, 3, 4500, 4095, 4096]
    read = store.read([*some, -1], FIRST_DAY, DAYS)
    for name, values in record.values.items():
        np.testing.assert_array_equal(read.values[name][:-1], values[some])
        assert np.isnan(read.values[name][-1]).all()
    array = zarr.open_array(store.array("temp_c").path)
    day = (FIRST_DAY - date.fromisoformat(array.attrs["day_0"])).days
    np.testing.assert_allclose(array[day] * array.attrs["scale_factor"], record.temp_c[:, :24])


def test_a_value_that_cannot_be_is_stored_as_unknown(tmp_path):
    store, record = filled(tmp_path)
    record.temp_c[0, :3] = 9999, -np.inf, 675.36
    store.write(record)
    assert np.isnan(store.read([0], FIRST_DAY, 1).temp_c[0, :3]).all()


@pytest.mark.parametrize("humidity", ["dew_point_c", "rh_pct"])
def test_cells_reach_the_models_as_a_stations_hours_do(tmp_path, humidity):
    store, record = filled(tmp_path)
    record = check(record).record
    del record.values["rh_pct" if humidity == "dew_point_c" else "dew_point_c"]
    record.origins["rh_pct" if humidity == "dew_point_c" else "dew_point_c"][:] = 0
    for row, gap in enumerate([np.s_[:2], np.s_[22:25], np.s_[26:27], np.s_[50:54], np.s_[-2:]]):
        record.discard(list(record.values), (row, gap))
    store.write(record)
    ours = load_cells_weather(store, ALL, FIRST_DAY, END).record
    stations = interpolate_short_gaps(check(record).record)
    assert (ours.origin == Origin.INTERPOLATED).sum() == 4
    for name in ("temp_c", "rh_pct", "dew_point_c", "rain_mm", "wind_ms"):
        np.testing.assert_array_equal(ours.values[name], stations.values[name])
        np.testing.assert_array_equal(ours.origins[name], stations.origins[name])


def test_a_cell_whose_weather_has_stopped_gets_no_forecast(tmp_path):
    store, record = filled(tmp_path)
    now = END - timedelta(2)
    past = record.through(now)
    past.discard(list(past.values), np.s_[0, 70:])
    store.write(past)
    store.write(record, issued=now - HOUR)
    assert not (load_cells_weather(store, ALL, FIRST_DAY, now, 2).record.origin == 4).any()
    store.use_forecast(now - HOUR)
    weather = load_cells_weather(store, ALL, FIRST_DAY, now, 2)
    assert weather.last_covered[:2] == [record.end_of_hour(69), END]
    assert weather.last_observed[1] == now


def test_pruning_keeps_each_variables_days_and_forgets_the_notes_of_the_others(tmp_path):
    store, record = filled(tmp_path)
    store.write(record)
    store.save_notes({f"2026-06-0{day} {n}": "" for day in (1, 3, 5) for n in record.values})
    first_days = {"temp_c": date(2026, 6, 2), "dew_point_c": date(2026, 6, 2)}
    prune_grid(store, first_days | {"rain_mm": date(2026, 6, 4)}, END, END)
    kept = {name: store.array(name).days()[0].day for name in store.variables()}
    assert kept == {"temp_c": 2, "dew_point_c": 2, "rain_mm": 4, "wind_ms": 6}
    assert {key[9:] for key in store.notes() if "rain" in key or "wind" in key} == {"5 rain_mm"}


def test_a_clock_that_leaps_ahead_prunes_nothing(tmp_path):
    store, record = filled(tmp_path)
    store.write(record)
    leap = timedelta(400)
    prune_grid(store, dict.fromkeys(record.values, FIRST_DAY + leap), END + leap, END)
    assert len(store.array("temp_c").days()) == DAYS


def test_another_regions_weather_goes_after_a_week_unused(tmp_path):
    old, _ = filled(tmp_path)
    prune_grid(old, {}, END, END)
    new = GridWeather(old.path.with_name("there"))
    new.create(old.cells)
    for days, stays in ((7, True), (8, False)):
        prune_grid(new, {}, END + timedelta(days), END + timedelta(days))
        assert old.exists is stays
