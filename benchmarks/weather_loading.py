"""CPU time to choose stations, pull from mock feeds, and load with every repair.

python -m benchmarks.weather_loading [STATIONS]
"""

import resource
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from forecaster.gather.load import load_weather
from forecaster.gather.pull import pull_weather
from forecaster.gather.stations import assign_stations
from forecaster.nightly.plan import BATCH_STATIONS
from forecaster.settings.setup import load_setup
from forecaster.sources.feed import FRESH_FOR, Forecast
from forecaster.store.folder import DataFolder
from forecaster.store.past_forecasts import keep_forecasts
from forecaster.store.weather import forecast_issue_times, load_forecasts
from forecaster.weather.lead_time import LEARNED_DAYS
from tests.mock_feeds import MockFeeds, MockStation

NOW = datetime(2024, 7, 20, 8, tzinfo=UTC)
SITES_PER_STATION = 5
STATES = {"IA": (41, 43, -96, -91), "KS": (37, 40, -102, -95), "ND": (46, 48.5, -104, -97)}


def region(count):
    """A third of the stations have an outage of up to three days."""
    random = np.random.default_rng(0)
    stations, rows = [], ["site,latitude,longitude"]
    for number in range(count):
        state = list(STATES)[number % len(STATES)]
        south, north, west, east = STATES[state]
        place = random.uniform((south, west), (north, east))
        code = np.base_repr(number, 36).zfill(3)
        stations.append(MockStation(code, *place.round(4).tolist(), f"{state}_ASOS"))
        if random.random() < 1 / 3:
            start = NOW - timedelta(random.uniform(5, 120))
            stations[-1].outages.append((start, start + timedelta(random.uniform(0, 3))))
        for n, (lat, lon) in enumerate(random.normal(place, 0.003, (SITES_PER_STATION, 2))):
            rows.append(f"{code}-{n},{lat:.4f},{lon:.4f}")
    return stations, "\n".join(rows)


@contextmanager
def timed(what):
    # This thread's alone, which leaves out the mock services and the reading of sockets.
    started = time.thread_time()
    yield
    print(f"{what}: {time.thread_time() - started:.2f} s", flush=True)


def add_past_forecasts(engine, now):
    """The latest, as if it had been issued on each earlier day too. Returns the table's bytes."""
    with engine.begin() as connection:
        latest = load_forecasts(connection, list(forecast_issue_times(connection)), now - FRESH_FOR)
        for age in map(timedelta, range(1, LEARNED_DAYS)):
            earlier = {
                key: Forecast(replace(record, first_day=record.first_day - age), now - age)
                for key, record in latest.items()
            }
            keep_forecasts(connection, earlier)
        size = "SELECT sum(pgsize) FROM dbstat WHERE name LIKE '%past_forecasts%'"
        return connection.exec_driver_sql(size).scalar()


def main(count):
    stations, sites = region(count)
    with tempfile.TemporaryDirectory() as scratch, MockFeeds(NOW, stations) as feeds:
        config = Path(scratch, "forecaster.toml")
        config.write_text('sites = "sites.csv"\n' + feeds.config(timeout=120))
        Path(scratch, "sites.csv").write_text(sites)
        setup = load_setup(config)
        with DataFolder.of(setup.config).writing() as engine:
            for night in ("first night", "next night"):
                now = feeds.now = feeds.now + timedelta(1)
                with timed(f"{night}, choosing for {len(setup.sites)} sites"):
                    used = list(dict.fromkeys(assign_stations(engine, setup, now, False).values()))
                first_days = dict.fromkeys(used, now.date() - timedelta(120))
                with timed(f"{night}, pulling {len(used)} stations"):
                    assert not pull_weather(engine, setup, first_days, now, False)

            def load(days, remark=""):
                first_day = now.date() - timedelta(days)
                with timed(f"loading {days} days{remark}"):
                    for n in range(0, len(used), BATCH_STATIONS):
                        batch = used[n : n + BATCH_STATIONS]
                        load_weather(engine, setup.config, batch, first_day, now, False)

            load(60)
            load(120)
            print(f"a month of past forecasts: {add_past_forecasts(engine, now) / 1e6:.1f} MB")
            load(120, ", with those")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
