from datetime import timedelta

import numpy as np
import pytest

from forecaster.sources.feed import Forecast
from forecaster.store.weather import save_forecasts
from forecaster.weather.record import Origin
from tests.gather.region import NOW, ago
from tests.gather.test_load import errors, warm_and_dry

PLACE = "open-meteo:46.92,-96.81"


def hedged(record, issued):
    """Too warm and short of humid hours, but only ahead: the source's own past shows none of it."""
    ahead = record.hour_ends > np.datetime64(issued.replace(tzinfo=None))
    rh = record.rh_pct - ahead * 0.5 * np.maximum(record.rh_pct - 78, 0)
    return record.with_values(Origin.OBSERVED, temp_c=record.temp_c + 1.5 * ahead, rh_pct=rh)


def after_a_month_of(region, feeds, distort):
    """Tonight's record, before and after the store has the forecasts of the month gone by."""
    feeds.distort_grid = lambda record: distort(record, NOW)
    first = region.gather()
    with region.folder.writing() as engine, engine.begin() as connection:
        for issued in map(ago, range(1, 30)):
            record = feeds.station_weather(feeds.stations["FAR"], issued.date(), 8)
            save_forecasts(connection, {PLACE: Forecast(distort(record, issued), issued)})
    return first, region.gather()


def test_a_stations_forecast_regains_the_humid_hours_that_earlier_ones_lacked(region, feeds):
    first, later = after_a_month_of(region, feeds, hedged)
    week = region.hours(NOW, NOW + timedelta(7))
    without, with_past, truth = (
        (r.rh_pct[week] >= 90).sum() for r in (first, later, region.truth())
    )
    assert without == 0
    assert truth > 15
    assert with_past == pytest.approx(truth, abs=3)
    assert errors(region, week)[0] < 0.1
    assert (later.origin[week] == Origin.FORECAST).all()
    past = region.hours(ago(30), NOW)
    np.testing.assert_array_equal(later.rh_pct[past], first.rh_pct[past])


def test_a_bias_that_the_sources_past_shares_is_not_removed_twice(region, feeds):
    after_a_month_of(region, feeds, lambda record, _: warm_and_dry(record))
    assert np.less(errors(region, region.hours(NOW, NOW + timedelta(7))), (0.1, 2.5)).all()
