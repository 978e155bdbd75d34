from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from forecaster.gather.grid_lead_time import learn_lead_times
from forecaster.gather.grid_load import load_cells_weather
from forecaster.store.grid_weather import GridWeather
from forecaster.weather.cells import Cells
from forecaster.weather.filling import as_donor
from forecaster.weather.geometry import LatLon
from forecaster.weather.humidity import (
    dew_point_from_relative_humidity,
    relative_humidity_from_dew_point,
)
from forecaster.weather.patches import Patches
from forecaster.weather.record import HourlyRecord, Origin
from forecaster.weather.simulation import simulate

FIRST, NIGHTS = date(2024, 6, 1), 22
START = datetime(2024, 6, 1, 8, tzinfo=UTC)
LAST = START + timedelta(NIGHTS - 1)


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    """A strip of cells whose forecast is too dry and warm east of 86 W, and right to the west.

    Gives the store, the truth, and the forecast as it was loaded on each night.
    """
    geometry = LatLon(np.array([40.05, 40.15]), np.arange(-91.95, -80, 0.1))
    cells = Cells.of(geometry, own_land=np.ones(geometry.shape, bool))
    store = GridWeather(tmp_path_factory.mktemp("grid"))
    store.create(cells)
    truth = as_donor(simulate(cells.latitude, cells.longitude, FIRST, NIGHTS + 8, seed=2))
    biased = cells.longitude[:, None] > -86
    temp = truth.temp_c + 1.0 * biased
    rh = truth.rh_pct - biased * 0.45 * np.maximum(truth.rh_pct - 75, 0)
    dew = dew_point_from_relative_humidity(temp, rh)
    said = HourlyRecord.from_arrays(FIRST, temp_c=temp, dew_point_c=dew)
    loaded = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("os.fsync", lambda _: None)
        store.write(
            HourlyRecord.from_arrays(FIRST, temp_c=truth.temp_c, dew_point_c=truth.dew_point_c)
        )
        for now in (START + timedelta(night) for night in range(NIGHTS)):
            store.write(said.window(now.date(), 8), issued=now)
            store.use_forecast(now)
            learn_lead_times(store, now)
            loaded.append(load_cells_weather(store, slice(None), now.date(), now, 7).record)
    return store, truth, loaded


def humid_hours_a_day(record, cells):
    return 24 * (record.window(LAST.date() + timedelta(1), 7).rh_pct[cells] >= 90).mean()


def test_each_area_regains_the_humid_hours_that_its_own_forecasts_lacked(nights):
    store, truth, loaded = nights
    east, west = store.cells.longitude > -84, store.cells.longitude < -88
    assert humid_hours_a_day(truth, east) > 3
    for area in (east, west):
        expected = humid_hours_a_day(truth, area)
        assert humid_hours_a_day(loaded[-1], area) == pytest.approx(expected, abs=0.4)
        assert abs(loaded[-1].temp_c - truth.window(LAST.date(), 8).temp_c)[area].max() < 0.2


def test_the_first_nights_are_not_corrected(nights):
    store, _, loaded = nights
    assert loaded[2].rh_pct[store.cells.longitude > -86, 8:].max() < 89


def test_observed_hours_stay_and_corrected_ones_agree_with_each_other(nights):
    _, truth, (*_, record) = nights
    np.testing.assert_allclose(record.temp_c[:, :8], truth.window(LAST.date(), 1).temp_c[:, :8])
    assert (record.origin[:, 8:] == Origin.FORECAST).all()
    rh = relative_humidity_from_dew_point(record.temp_c, record.dew_point_c)
    np.testing.assert_allclose(record.rh_pct, rh, atol=0.1)


def test_a_cell_has_the_same_forecast_alone_as_in_its_tile(nights):
    store, _, loaded = nights
    alone = load_cells_weather(store, [200, -1], LAST.date(), LAST, 7).record
    np.testing.assert_array_equal(alone.rh_pct[0], loaded[-1].rh_pct[200])
    assert np.isnan(alone.rh_pct[1]).all()


def test_only_one_cell_of_each_patch_is_kept(nights):
    cells = nights[0].cells
    sample = Patches.of(cells).cells
    assert sorted(cells.longitude[sample]) == pytest.approx(np.arange(-91.75, -80, 0.5))
