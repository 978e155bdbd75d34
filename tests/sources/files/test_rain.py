"""Rain that is logged as a rate or as a total is counted once."""

import numpy as np
import pytest

from forecaster.errors import InputError
from tests.sources.files.test_units import CELSIUS, FAHRENHEIT, table

START = "2027-06-15T00:05Z"


def showers(days=4, seed=1):
    """Millimetres in each five minutes, from a gauge that tips at 0.2."""
    random = np.random.default_rng(seed)
    rain = np.zeros(days * 288)
    for start in range(40, len(rain) - 60, 130):
        length = random.integers(3, 20)
        rain[start : start + length] = 0.2 * random.integers(0, 4, length)
    return rain


def last_hour(rain):
    return np.convolve(rain, np.ones(12))[: len(rain)].round(1)


def today(rain):
    return rain.reshape(-1, 288).cumsum(axis=1).ravel().round(1)


def hourly(rain):
    return rain.reshape(-1, 12).sum(axis=1).round(3).tolist()


def logged(name, values, minutes=5):
    step = minutes // 5
    return table({name: values[step - 1 :: step]}, f"2027-06-15T00:{minutes:02}Z", minutes)


@pytest.mark.parametrize("minutes", [5, 10, 30])
@pytest.mark.parametrize("name", ["Hourly Rain(mm)", "precip_1h_mm", "rain last hour (mm)"])
@pytest.mark.parametrize("units", [{}, {"rain": "mm"}])
def test_the_last_hours_total_is_counted_once(read, name, minutes, units):
    text = logged(name, last_hour(showers()), minutes)
    weather = read(text, columns={"rain": name}, units=units)
    assert (weather["rain_mm"], weather.warnings) == (hourly(showers()), "")


@pytest.mark.parametrize("minutes", [5, 30])
@pytest.mark.parametrize("units", [{}, {"rain": "mm"}])
def test_a_last_hours_total_that_is_not_named_so_is_asked_about(read, minutes, units):
    text = logged("rain_mm", last_hour(showers()), minutes)
    weather = read(text, units=units)
    assert set(weather["rain_mm"]) == {None}
    assert "--unit rain=last-hour-mm" in weather.warnings
    assert read(text, units={"rain": "last-hour-mm"})["rain_mm"] == hourly(showers())


@pytest.mark.parametrize("seed", range(20))
def test_what_fell_in_each_row_is_added_up(read, seed):
    weather = read(logged("rain_mm", showers(seed=seed).round(1)))
    assert (weather["rain_mm"], weather.warnings) == (hourly(showers(seed=seed)), "")


def test_hours_of_rain_shared_among_their_rows_are_added_up(read):
    shared = np.repeat(hourly(showers()), 12) / 12
    assert read(logged("rain_mm", shared))["rain_mm"] == hourly(showers())


def test_days_of_rain_shared_among_their_hours_are_asked_about(read):
    shared = np.repeat([0.5, 0.2, 0.9, 0.3, 0], 24)
    text = table({"rain_mm": shared}, "2027-06-15T01:00Z", 60)
    weather = read(text)
    assert set(weather["rain_mm"]) == {None}
    assert "--unit rain=per-row-mm" in weather.warnings
    assert read(text, units={"rain": "per-row-mm"})["rain_mm"] == shared.tolist()


def test_hours_of_rain_shared_among_their_minutes_are_no_daily_total(read):
    shared = np.repeat(np.resize([0.01, 0.03, 0.02, 0], 96), 60)
    weather = read(table({"rain_mm": shared}, "2027-06-15T00:01Z", 1))
    assert weather["rain_mm"][:4] == [0.6, 1.8, 1.2, 0]


def test_a_name_that_the_values_belie_is_asked_about(read):
    for name in ("Hourly Rain (mm)", "Accumulated rain (mm)"):
        text, columns = logged(name, showers().round(1)), {"rain": name}
        assert "per-row-mm" in read(text, columns=columns).warnings
        stated = read(text, columns=columns, units={"rain": "per-row-mm"})
        assert stated["rain_mm"] == hourly(showers())


def test_an_hour_whose_last_rows_are_lost_has_no_total(read):
    totals = last_hour(showers()).astype(object)
    totals[42:48] = ""
    rain = read(logged("Hourly Rain (mm)", totals))["rain_mm"]
    assert rain[3] is None
    assert rain[4:] == hourly(showers())[4:]


@pytest.mark.parametrize("name", ["Daily Rain (mm)", "rain_since_9am_mm", "cumulative rain (mm)"])
def test_a_running_total_that_is_named_so_gives_what_fell(read, name):
    weather = read(logged(name, today(showers())), columns={"rain": name})
    assert (weather["rain_mm"], weather.warnings) == (hourly(showers()), "")


def test_a_counter_that_dips_or_drops_out_has_not_been_emptied(read):
    text = table({"rain_mm": [300, 301, 300.9, 301, 0, 301, 301, 0.4]})
    assert read(text, units={"rain": "cumulative-mm"})["rain_mm"] == [
        None,
        1,
        None,
        None,
        None,
        None,
        0,
        0.4,
    ]


@pytest.mark.parametrize(
    ("name", "factor"), [("Rain (mm/h)", 12), ("precip [mm day-1]", 288), ("Rain in/hr", 12 / 25.4)]
)
@pytest.mark.parametrize("stated", [False, True])
def test_a_rate_is_multiplied_by_the_time_between_rows(read, name, factor, stated):
    units = {"rain": "in" if "in/" in name else "mm"} if stated else {}
    assert read(logged(name, showers() * factor), units=units)["rain_mm"] == hourly(showers())


@pytest.mark.parametrize("name", ["Rain Rate", "rain_24h"])
def test_a_rate_with_no_period_or_a_longer_total_is_not_added_up(read, name):
    weather = read(logged(name, showers()), columns={"rain": name}, units={"rain": "mm"})
    assert set(weather["rain_mm"]) == {None}


REPORTS = [
    *((f"0{hour}:53", "FM-15", 0) for hour in range(5, 9)),
    *(("09:53", "FM-15", 0), ("10:13", "FM-16", 1), ("10:28", "FM-16", 2.5)),
    *(("10:53", "FM-15", 4.1), ("10:58", "FM-16", 0.3), ("11:53", "FM-15", 2)),
    *((f"{hour}:53", "FM-15", 0) for hour in range(12, 20)),
]


@pytest.mark.parametrize(
    ("names", "counted"),
    [("report_type,rain_mm", True), ("remark,precip_1hr_mm", True), ("remark,rain_mm", False)],
)
def test_running_totals_in_special_reports_are_never_added_up(read, names, counted):
    rows = [f"2027-06-15T{time}Z,15,80,{kind},{mm}" for time, kind, mm in REPORTS]
    weather = read("\n".join([f"time,temp_c,rh,{names}", *rows]))
    assert weather["rain_mm"][5:8] == ([4.1, 2, 0] if counted else [None] * 3)


@pytest.mark.parametrize(
    ("amounts", "mm"),
    [
        ([0.12, 0.35, 1.1], None),
        ([0.25, 0.5, 0.75], None),
        ([0.01, 0.02, 88.8], None),
        ([0.2, 0.4, 1.2], 1),
        ([0.25, 0.51, 1.02], 1),
        ([0.03, 0.47, 12.36], 1),
    ],
)
def test_unnamed_rain_beside_celsius_is_mm_only_if_a_metric_gauge_shows(read, amounts, mm):
    weather = read(table({"rain": amounts}))
    assert weather["rain_mm"] == (amounts if mm else [None] * 3)
    assert mm or "may be inches" in weather.warnings


def test_unnamed_hundredths_beside_fahrenheit_are_inches(read):
    assert read(table({"temp_f": FAHRENHEIT, "rain": [0.01] + [0] * 11}))["rain_mm"][0] == 0.254


def test_rain_may_be_in_metres(read):
    amounts = [0, 0.0001, 0.0015]
    for name, units in (("Rain (m)", {}), ("precip_m", {}), ("rain", {"rain": "m"})):
        assert read(table({name: amounts}), units=units)["rain_mm"] == [0, 0.1, 1.5]


@pytest.mark.parametrize(("days", "mm"), [(2, 60), (30, 8), (3, 900)])
def test_rain_that_no_climate_gives_is_refused(read, days, mm):
    rain = np.random.default_rng(2).uniform(0.5 * mm, 1.5 * mm, days * 24).round(1)
    with pytest.raises(InputError, match="'rain_mm' has more rain than any climate gives"):
        read(table({"temp_c": CELSIUS * days * 2, "rain_mm": rain}))


def test_a_flood_is_read_and_a_wild_day_costs_only_itself(read):
    flood = np.random.default_rng(3).uniform(5, 45, 48).round(1).tolist()
    wild = np.random.default_rng(3).uniform(100, 190, 24).round(1).tolist()
    weather = read(table({"rain_mm": [*flood, *wild, 0, 6553.5, 0.2]}, "2027-06-15T00:00Z"))
    assert weather["rain_mm"][:73] == [*flood, *[None] * 24, 0]
    assert "rain is left out" in weather.warnings


def test_a_wavering_gauge_gains_no_rain(read):
    text = table({"rain_mm": [300.1, 300, 299.9, 300.05, 299.95, 300.1, 301.1]})
    assert sum(read(text, units={"rain": "cumulative-mm"})["rain_mm"][1:]) == 1


def test_a_last_hours_total_shows_through_lost_rows(read):
    header, *rows = logged("rain_mm", last_hour(showers())).splitlines()
    text = "\n".join([header, *(row for n, row in enumerate(rows) if n % 37)])
    assert "last-hour-mm" in read(text).warnings


def test_a_counter_that_is_reset_on_the_hour_is_not_read_as_dry(read):
    since = showers().reshape(-1, 12).copy()
    since[:, -1] = 0
    rain = hourly(since.ravel())
    since = since.cumsum(axis=1) * (np.arange(12) < 11)
    text = logged("Hourly Rain (mm)", since.ravel().round(1))
    assert read(text, units={"rain": "last-hour-mm"})["rain_mm"] == rain


@pytest.mark.parametrize("units", [{}, {"rain": "mm"}])
def test_one_shower_on_a_counter_is_not_a_day_of_rain(read, units):
    weather = read(table({"rain_mm": [0, 2, 5] + [5] * 20 + [0]}), units=units)
    assert set(weather["rain_mm"]) == {None}
    assert "cumulative-mm" in weather.warnings


def test_a_question_about_a_total_suggests_no_unit_that_the_file_does_not_give(read):
    assert "cumulative-UNIT" in read(table({"rain": [0, 0.002, 0.005] + [0.005] * 20})).warnings


@pytest.mark.parametrize(("name", "factor"), [("rain (0.1 mm)", 10), ("rain (mm/s)", 1 / 300)])
def test_tenths_and_rates_by_the_second(read, name, factor):
    assert read(logged(name, showers() * factor))["rain_mm"] == hourly(showers())


def test_a_column_of_report_types_alone_does_not_make_an_airport(read):
    text = table({"rain_mm": [0.2] * 4, "report type": ["auto"] * 4}, "2027-06-15T00:15Z", 15)
    assert read(text)["rain_mm"] == [0.8]
