"""Real files, against their raw rows as read here by other means."""

import numpy as np
import pandas as pd
import pytest

from forecaster.errors import InputError
from forecaster.sources.iem_reply import parse_iem


def assert_hours(weather, name, times, values, how="mean"):
    """Every hour, from UTC times and values in the record's units."""
    raw = pd.Series(np.asarray(values, float), pd.DatetimeIndex(times).tz_localize(None)).dropna()
    expected = raw.groupby(raw.index.ceil("h")).agg(how)
    actual = pd.Series(getattr(weather.record, name)[0], weather.record.hour_ends).dropna()
    assert len(actual) == len(expected) > 0
    np.testing.assert_allclose(actual[expected.index], expected, atol=1e-9)


def celsius(fahrenheit):
    return (fahrenheit - 32) * 5 / 9


def test_laguardias_rain_adds_up_to_noaas_daily_totals(read, reference_data):
    path = reference_data / "feeds/iem/asos_lga_2013-06-01_2013-08-01.csv"
    for record in (read(path).record, parse_iem(path.read_text())["LGA"]):
        ends = record.hour_ends
        days = (ends > np.datetime64("2013-06-01T05")) & (ends <= np.datetime64("2013-07-31T05"))
        assert np.nansum(record.rain_mm[0, days]) / 25.4 == pytest.approx(10.96, rel=0.03)


@pytest.mark.parametrize(
    ("name", "minute"),
    [
        *[(f"asos_{s}_2010.txt", m) for s, m in {"CLE": 51, "ORD": 51, "CXTO": 0}.items()],
        *[(f"asos_{station}_2010.txt", 53) for station in ("GRB", "MSP")],
        ("asos_lga_2013-06-01_2013-08-01.csv", 51),
        ("jfk_onlycomma_all_columns.csv", 51),
        ("riem_measures.tsv", 40),
        ("riem_measures-multiple-data.tsv", 40),
    ],
)
def test_iem_downloads_give_their_routine_reports(read, reference_data, name, minute):
    path = reference_data / "feeds/iem" / name
    layout = {"sep": "\t", "skiprows": 5} if name.endswith("tsv") else {}
    raw = pd.read_csv(path, na_values="M", low_memory=False, **layout).rename(columns=str.strip)
    raw.index = pd.to_datetime(raw.valid).dt.tz_localize(None)
    raw = raw[(raw.index.minute == minute) & ~raw.index.duplicated("last")]
    expected = raw[["tmpc", "dwpc"]] if "tmpc" in raw else celsius(raw[["tmpf", "dwpf"]])
    expected = expected.dropna()
    record = read(path).record
    actual = pd.DataFrame(
        {"temp": record.temp_c[0], "dew": record.dew_point_c[0]}, record.hour_ends
    )
    assert len(expected) > 100
    np.testing.assert_allclose(actual.loc[expected.index.ceil("h")], expected, atol=1e-9)


def test_isd_lite(read, reference_data):
    path = reference_data / "weather/isd_lite/727530-14914-2019.gz"
    raw = pd.read_csv(path, sep=r"\s+", header=None, na_values=-9999)
    times = pd.to_datetime(raw[[0, 1, 2, 3]].set_axis(["year", "month", "day", "hour"], axis=1))
    weather = read(path)
    for name, tenths in {"temp_c": 4, "dew_point_c": 5, "rain_mm": 10}.items():
        values = raw[tenths].replace(-1, 0.01) if name == "rain_mm" else raw[tenths]
        assert_hours(weather, name, times, values / 10)


@pytest.mark.parametrize("station", ["A828", "A837", "A853"])
def test_inmet(read, reference_data, station):
    (path,) = reference_data.glob(f"formats/inmet/*{station}*")
    raw = pd.read_csv(path, sep=";", decimal=",", skiprows=8, encoding="latin-1")
    times = pd.to_datetime(raw["Data"] + raw["Hora UTC"], format="%Y/%m/%d%H%M UTC")
    weather = read(path)
    for name, column in {"rain_mm": 2, "temp_c": 7, "dew_point_c": 8, "rh_pct": 15}.items():
        assert_hours(weather, name, times, raw.iloc[:, column])


def test_one_hobo_logger_saved_in_three_ways(read, reference_data):
    folder = reference_data / "formats/hobo"
    raw = pd.read_csv(folder / "20024354_semicolon.txt", sep=";", skiprows=1)
    times = pd.to_datetime(raw.iloc[:, 1], format="%y.%m.%d %H:%M:%S") - pd.Timedelta(hours=2)
    assert_hours(read(folder / "20024354_semicolon.txt"), "rh_pct", times, raw.iloc[:, 3])
    for path in folder.glob("20024354*"):
        # The exports end at different readings.
        expected = raw.iloc[:, 2].groupby(times.dt.ceil("h")).mean()[:12].tolist()
        assert read(path)["temp_c"][:12] == pytest.approx(expected, abs=0.002)
        assert read(path).first == "2021-04-08T21"


def test_a_hobo_stations_air_is_told_from_its_soil(read, reference_data):
    path = reference_data / "formats/hobo/hsle_weather.csv"
    raw = pd.read_csv(path, skiprows=1)
    times = pd.to_datetime(raw.iloc[:, 1], format="%m/%d/%y %I:%M:%S %p") + pd.Timedelta(hours=4)
    assert_hours(read(path), "temp_c", times, raw.iloc[:, 10])
    assert_hours(read(path), "rh_pct", times, raw.iloc[:, 11])


def test_toa5(read, reference_data):
    path = reference_data / "formats/toa5/cr6_hour_helsinki.dat"
    raw = pd.read_csv(path, skiprows=[0, 2, 3], encoding="latin-1", na_values="NAN")
    times = pd.to_datetime(raw.TIMESTAMP) - pd.Timedelta(hours=3)
    weather = read(path, site="Europe/Helsinki")
    assert_hours(weather, "temp_c", times, raw.AirTemp_Avg)
    assert_hours(weather, "rh_pct", times, raw.RelHumidity_Avg)
    assert "running total" in weather.warnings


def test_a_resaved_lcd_file_finds_its_zone_from_its_coordinates(read, reference_data):
    path = reference_data / "formats/lcd/ord_2014_old_columns_resaved.csv"
    raw = pd.read_csv(path).query("reportType == 'FM-15'")
    times = pd.to_datetime(raw.DATE, format="%m/%d/%Y %H:%M") + pd.Timedelta(hours=6)
    assert_hours(read(path), "temp_c", times, celsius(raw.HourlyDryBulbTemperatureF))


@pytest.mark.parametrize("station", ["FORT-WAYNE", "LANSING"])
def test_ten_years_of_lcd(read, reference_data, station):
    (path,) = reference_data.glob(f"weather/lcd/*{station}*")
    raw = pd.read_csv(path, parse_dates=["DATE"], low_memory=False)
    dew = celsius(pd.to_numeric(raw.HourlyDewPointTemperature, errors="coerce"))
    times = raw.DATE + pd.Timedelta(hours=5)
    record = read(path, site="America/Detroit").record
    actual = pd.Series(record.dew_point_c[0], record.hour_ends)[times.dt.ceil("h")]
    alone = ~times.dt.ceil("h").duplicated(keep=False)
    assert alone.sum() > 87_000
    np.testing.assert_allclose(actual.to_numpy()[alone], dew[alone], atol=1e-9)


def test_champaign_by_day_of_year_with_humidity_as_a_fraction(read, reference_data):
    path = reference_data / "weather/other/champaign_il_1995-2023.csv.gz"
    raw = pd.read_csv(path)
    hours = pd.to_timedelta((raw.doy - 1) * 24 + raw.hour + 6, "h")
    times = pd.to_datetime(raw.year.astype(int).astype(str), format="%Y") + hours
    weather = read(path)
    assert_hours(weather, "temp_c", times, raw.temp)
    assert_hours(weather, "rh_pct", times, raw.rh * 100)
    assert "daily rain spread over the hours" in weather.warnings
    assert not weather.record.has("rain_mm")


def test_freeville_with_wetness_in_minutes(read, reference_data):
    path = reference_data / "weather/other/freeville_leaf_wetness.csv"
    raw = pd.read_csv(path).query("location == 'NY'")
    times = pd.to_datetime(raw.date_time, format="%m/%d/%Y %H:%M") + pd.Timedelta(hours=4)
    weather = read(path, station="NY", timezone="EDT")
    assert_hours(weather, "temp_c", times, raw.temp)
    assert_hours(weather, "rain_mm", times, raw.precip)
    assert_hours(weather, "wet", times, raw["leaf.wet.min"] // 30 - raw["leaf.wet.min"] // 60)


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("formats/toa5/cr1000*", "air temperature"),
        ("formats/inmet/*CASTRO*", "none of its 3,624 rows"),
        ("feeds/iem/riem_measures2.tsv", "relative humidity or dew point"),
        ("feeds/iem/riem_measures-routine.tsv", "air temperature"),
        ("feeds/iem/riem_warnings.tsv", "no readings"),
    ],
)
def test_samples_without_temperature_and_humidity_say_so(read, reference_data, pattern, cause):
    with pytest.raises(InputError, match=cause):
        read(*reference_data.glob(pattern), site="UTC")


def test_kennedys_zeros_under_pno_in_a_snowstorm_are_unknown(read, reference_data):
    path = reference_data / "feeds/iem/jfk_onlycomma_all_columns.csv"
    for record in (read(path).record, parse_iem(path.read_text())["JFK"]):
        rain = pd.Series(record.rain_mm[0], record.hour_ends)
        assert rain["2020-12-17 13:00":"2020-12-17 19:00"].isna().all()
        assert rain["2019-11-01 01:00"] == 0
