from datetime import UTC, date, datetime

import numpy as np
import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import URL, MetaData, create_engine, select

from forecaster.settings.database import parse_database_url
from forecaster.sources.feed import Forecast
from forecaster.store.backup import restore
from forecaster.store.database import MIGRATIONS, open_database
from forecaster.store.weather import (
    add_hours,
    load_forecasts,
    load_hours,
    replace_hours,
    save_forecasts,
)
from forecaster.store.weather_tables import weather_blocks
from forecaster.weather.record import HourlyRecord

BLOCK = 92_150
DAY = date.fromordinal(BLOCK * 8)
ISSUED, LONG_AGO = datetime(2019, 5, 20, tzinfo=UTC), datetime(2000, 1, 1, tzinfo=UTC)
FIRST_RELEASE = {"temp_c": 20.5, "rh_pct": 80, "dew_point_c": 17, "rain_mm": 0.25, "wet": 1}


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return URL.create("sqlite", database=str(tmp_path / "store.db"))
    return parse_database_url(request.getfixturevalue("new_postgres_database")())


@pytest.fixture
def connection(url):
    with open_database(url) as engine, engine.begin() as connection:
        yield connection


def steady(days=8, **values):
    return HourlyRecord.from_arrays(DAY, **{n: np.full(days * 24, v) for n, v in values.items()})


def distinct(record):
    return {n: np.unique(record.values[n]).item() for n in list(record.values) if record.has(n)}


def write_first_release(url):
    blob = np.repeat(list(FIRST_RELEASE.values()), 192).astype("<f4").tobytes()
    engine, tables = create_engine(url), MetaData()
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, "0001")
        tables.reflect(connection)
        for table, row in {
            "weather_blocks": {"block": BLOCK},
            "weather_forecasts": {"first_day": DAY, "issued": ISSUED},
        }.items():
            connection.execute(tables.tables[table].insert(), {"source": "a", "hours": blob} | row)
    engine.dispose()


def assert_whole_and_gains_wind(engine):
    with engine.begin() as connection:
        assert distinct(load_hours(connection, ["a"], DAY, 8)) == FIRST_RELEASE
        forecast = load_forecasts(connection, ["a"], LONG_AGO)["a"]
        assert (distinct(forecast), forecast.days) == (FIRST_RELEASE, 8)
        add_hours(connection, {"a": steady(wind_ms=4)})
        assert distinct(load_hours(connection, ["a"], DAY, 8)) == FIRST_RELEASE | {"wind_ms": 4}


def test_the_first_releases_weather_opens_whole(url):
    write_first_release(url)
    with open_database(url) as engine:
        assert_whole_and_gains_wind(engine)


def test_the_first_releases_backup_restores_whole(url, tmp_path):
    write_first_release(URL.create("sqlite", database=str(tmp_path / "backup.db")))
    with open_database(url) as engine:
        restore(tmp_path / "backup.db", engine, tmp_path)
        assert_whole_and_gains_wind(engine)


def test_each_source_stores_only_the_variables_that_it_has(connection):
    add_hours(connection, {"a": steady(temp_c=9, wet=np.nan), "b": steady(rain_mm=1, wind_ms=2)})
    rows = connection.execute(select(weather_blocks).order_by("source"))
    assert [(r.variables, len(r.hours)) for r in rows] == [
        ("temp_c:1", 192),
        ("rain_mm:1 wind_ms:1", 2 * 192),
    ]
    loaded = load_hours(connection, ["b", "none", "a", "b"], DAY, 8)
    assert loaded.values.keys() == {"temp_c", "rain_mm", "wind_ms"}
    b = {"rain_mm": 1, "wind_ms": 2}
    assert [distinct(loaded.select([row])) for row in range(4)] == [b, {}, {"temp_c": 9}, b]


def test_a_variable_of_another_release_is_passed_over_and_kept(connection):
    blob = np.repeat([777.77, 9], 192).astype("<f4").tobytes()
    row = {"source": "a", "block": BLOCK, "variables": "sun_wm2 temp_c", "hours": blob}
    connection.execute(weather_blocks.insert(), row)
    add_hours(connection, {"a": steady(wind_ms=4)})
    assert distinct(load_hours(connection, ["a"], DAY, 8)) == {"temp_c": 9, "wind_ms": 4}
    assert connection.scalar(select(weather_blocks.c.variables)) == "temp_c:1 wind_ms:1 sun_wm2"


def test_replacing_hours_takes_away_a_variable_that_the_file_has_lost(connection):
    add_hours(connection, {"a": steady(temp_c=9, wind_ms=4)})
    replace_hours(connection, "a", steady(temp_c=10), np.ones(192, bool))
    assert distinct(load_hours(connection, ["a"], DAY, 8)) == {"temp_c": 10}


def test_forecasts_keep_their_own_variables_and_length_even_when_empty(connection):
    records = {"a": steady(3, wind_ms=4, temp_c=9), "b": steady(temp_c=np.nan)}
    save_forecasts(connection, {key: Forecast(record, ISSUED) for key, record in records.items()})
    a, b = (load_forecasts(connection, ["a", "b"], LONG_AGO)[key] for key in "ab")
    assert (distinct(a), a.days, distinct(b)) == ({"temp_c": 9, "wind_ms": 4}, 3, {})


def test_a_files_reading_just_short_of_a_threshold_does_not_come_back_over_it(connection):
    record = HourlyRecord.from_arrays(date(2024, 6, 1), rh_pct=[89.99496, 89.99504, 71.2345] * 8)
    replace_hours(connection, "a", record, np.ones(24, bool))
    back = load_hours(connection, ["a"], record.first_day, 1).rh_pct[0]
    assert back.round(2)[:2].tolist() == [89.99, 90]
    assert back[2] == 71.2345
