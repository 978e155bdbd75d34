from datetime import timedelta

import numpy as np
import pytest

from forecaster.gather.load import load_weather
from forecaster.settings.config import load_config
from forecaster.sources.feed import Forecast
from forecaster.store.weather import save_forecasts
from forecaster.weather.record import Origin
from tests.gather.region import FIRST_DAY, NOW, ago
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


def test_the_grids_forecast_is_not_corrected_by_lead_time_again(region, feeds):
    """Its earlier ones may be from before the grid had learned its correction."""
    region.gather()
    config = load_config(region.office.config)
    settings = config.weather.model_copy(update={"forecast": "grid", "fallback": "none"})
    with region.folder.writing() as engine:
        with engine.begin() as connection:
            for issued in map(ago, range(29, -1, -1)):
                record = feeds.station_weather(feeds.stations["FAR"], issued.date(), 8)
                said = record if issued == NOW else hedged(record, issued)
                save_forecasts(connection, {"grid:46.92,-96.81": Forecast(said, issued)})
        config = config.model_copy(update={"weather": settings})
        region.weather = load_weather(
            engine, config, region.weather.stations, FIRST_DAY, NOW, False
        )
    assert errors(region, region.hours(NOW, NOW + timedelta(7)))[0] < 0.1


def test_a_bias_that_the_sources_past_shares_is_not_removed_twice(region, feeds):
    after_a_month_of(region, feeds, lambda record, _: warm_and_dry(record))
    assert np.less(errors(region, region.hours(NOW, NOW + timedelta(7))), (0.1, 2.5)).all()
