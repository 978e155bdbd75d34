from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from sqlalchemy import func, select

from forecaster.faults import Fault
from forecaster.settings.config import load_config
from forecaster.sources.feed import Forecast
from forecaster.store.clock import undo_future
from forecaster.store.folder import DataFolder
from forecaster.store.past_forecasts import forget_forecasts, load_past_forecasts, past_forecasts
from forecaster.store.weather import save_forecasts
from forecaster.weather.hour_numbers import hour_number
from forecaster.weather.past_forecasts import PastForecasts
from tests.mock_feeds import seeded_weather

NOW = datetime(2024, 6, 20, 8, tzinfo=UTC)


@pytest.fixture
def connection(office):
    office.configure()
    folder = DataFolder.of(load_config(office.config), office.data)
    with folder.writing() as engine, engine.begin() as connection:
        yield connection


def issue(connection, source, days_later):
    moment = NOW + timedelta(days_later)
    record = seeded_weather(47, -97, moment.date(), 7)
    save_forecasts(connection, {source: Forecast(record, moment)})
    return record


def count(connection):
    return connection.scalar(select(func.count()).select_from(past_forecasts))


def test_a_forecast_comes_back_to_a_quarter_of_a_degree_for_each_station_that_shares_it(connection):
    expected = PastForecasts.sample(issue(connection, "a", 0), np.array([hour_number(NOW)]))
    past = load_past_forecasts(connection, ["a", "unknown", "a"], NOW)
    assert past.place.tolist() == [0, 2]
    assert 50 < np.isfinite(past.temp_c[1]).sum() < 56
    np.testing.assert_allclose(past.temp_c[1:], expected.temp_c, atol=0.25)
    np.testing.assert_allclose(past.rh_pct[1:], expected.rh_pct, atol=0.25)


def test_a_place_never_holds_more_than_one_forecast_for_each_of_thirty_days(connection):
    for days_later in np.arange(0, 35, 0.5):
        issue(connection, "a", days_later)
    assert count(connection) == 30
    assert len(load_past_forecasts(connection, ["a"], NOW + timedelta(60)).place) == 5


def test_a_place_that_is_no_longer_served_is_forgotten(connection):
    issue(connection, "gone", 0)
    issue(connection, "kept", 2)
    forget_forecasts(connection, NOW + timedelta(31))
    assert connection.scalars(select(past_forecasts.c.source)).all() == ["kept"]


def test_forecasts_of_a_clock_that_was_ahead_are_taken_back(connection):
    for days_later in (-1, 0, 400):
        issue(connection, "a", days_later)
    undo_future(connection, NOW, Fault("clock", "ahead"))
    assert count(connection) == 2
