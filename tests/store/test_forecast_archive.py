from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from forecaster.faults import Fault
from forecaster.gather.forecast_archive import archive_sample
from forecaster.settings.config import load_config
from forecaster.sources.feed import Forecast
from forecaster.store.clock import undo_future
from forecaster.store.feeds import Links, save_links
from forecaster.store.folder import DataFolder
from forecaster.store.past_forecasts import load_archive
from forecaster.store.weather import save_forecasts
from forecaster.weather.record import HourlyRecord
from forecaster.weather.station import Station

NOW = datetime(2024, 5, 1, 8, tzinfo=UTC)
STATIONS = {"iem:A": "1,1", "iem:B": "2,2", "open-meteo:3,3": "3,3"}


@pytest.fixture
def store(office):
    office.configure(tables='[weather]\nforecast = "nws"\nfallback = "open-meteo"\n')
    config = load_config(office.config)
    with DataFolder.of(config, office.data).writing() as engine:
        with engine.begin() as connection:
            save_links(connection, [Links(key, point, []) for key, point in STATIONS.items()])
        yield engine, config


def night(store, days_later, *sources):
    engine, config = store
    moment = NOW + timedelta(days_later)
    hours = np.full(24 * 9, 1.0)
    record = HourlyRecord.from_arrays(moment.date(), temp_c=hours * days_later, rh_pct=hours * 70)
    with engine.begin() as connection:
        save_forecasts(connection, dict.fromkeys(sources, Forecast(record, moment)))
    archive_sample(engine, config, [Station(key, "") for key in STATIONS])


def archived(store):
    with store[0].connect() as connection:
        return load_archive(connection, date(2024, 1, 1), date(2026, 1, 1))


def test_a_stations_forecasts_outlast_the_month_and_a_cells_are_not_kept(store):
    for day in 0, 0, 30, 60:
        night(store, day, "nws:1,1", "open-meteo:1,1", "open-meteo:2,2", "open-meteo:3,3")
    found = archived(store)
    assert {service: own[0] for service, own in found.items()} == {
        "nws": ["iem:A"],
        "open-meteo": ["iem:B"],
    }
    assert sorted(found["nws"][1].temp_c[:, 5]) == [0, 30, 60]


def test_only_so_many_stations_are_kept_and_the_same_each_night(store, monkeypatch):
    monkeypatch.setattr("forecaster.gather.forecast_archive.ARCHIVED_STATIONS", 1)
    for day in range(3):
        night(store, day, "nws:1,1", "nws:2,2")
    stations, forecasts = archived(store)["nws"]
    assert (len(stations), len(forecasts.issued)) == (1, 3)


def test_a_clock_that_was_ahead_leaves_none_and_holds_up_no_later_one(store):
    for day in 0, 40:
        night(store, day, "nws:1,1")
    with store[0].begin() as connection:
        undo_future(connection, NOW + timedelta(1), Fault("clock", "ahead"))
    night(store, 1, "nws:1,1")
    assert sorted(archived(store)["nws"][1].temp_c[:, 5]) == [0, 1]
