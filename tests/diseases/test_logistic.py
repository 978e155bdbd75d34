"""Equations on the last weeks' weather."""

import math
from datetime import date

import numpy as np
import pytest

from forecaster.models.levels import Level
from tests.diseases.hours import breezy, edited, nights, scored, tonight

JULY = "2019-07-10"


def expit(x):
    return 1 / (1 + math.exp(-x))


def test_tar_spot_is_the_mean_of_its_two_equations():
    # Ten humid hours from 01:00, of which six fall in the night that ends at 06:00.
    mean_c = (10 * 18 + 14 * 23) / 24
    first = expit(32.06987 - 0.89471 * mean_c - 0.14373 * 96)
    second = expit(20.35950 - 0.91093 * mean_c - 0.29240 * 6)
    day = scored(nights(10, 18, 23), "tar_spot").loc[JULY]
    assert (day.value, day.N90_14) == (pytest.approx((first + second) / 2, abs=1e-4), 6)


def test_the_three_dryland_equations_agree_at_the_weather_that_tells_the_slip():
    # At 27 C, 95% and 5 m/s the logits are -1.09, -1.17 and -1.17; with -0.86 the last is -9.27.
    weather = breezy(nights(day_c=26.76)).replace({"rh_pct": {96.0: 95.0}})
    expected = np.mean([expit(x) for x in (-1.09, -1.17, -1.17)])
    assert scored(weather, "white_mold").value[JULY] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("spacing", "wide"),
    [(None, 0), (15, 0), ("7.5 in", 0), ("38 cm", 0), (30, 1), ('30"', 1), (76, 1), ("0,76 m", 1)],
)
def test_irrigated_white_mold_goes_by_row_spacing_and_needs_no_wind(spacing, wide):
    risk = scored(nights(day_c=24.76), "white_mold", irrigated="yes", row_spacing=spacing)
    value = expit(-52.65 - 2.38 * wide + 0.65 * 25 + 0.38 * 96)
    assert risk.value[JULY] == pytest.approx(value, abs=1e-4)
    # Both are over 5%, which is moderate only under irrigation.
    assert risk.level[JULY] == ("moderate" if wide else "high")
    assert ("taken to be narrow" in risk.attrs["notes"]) == (spacing is None)


def test_a_model_that_lacks_wind_has_no_data_and_says_why():
    risk = tonight(nights(), "white_mold", JULY)
    assert risk.level is Level.NO_DATA
    assert risk.reason == "The model needs 30 days of wind, and the station has none."
    assert set(scored(nights(), "white_mold").level) == {"no_data"}


def test_a_part_window_is_not_taken_as_whole():
    assert scored(nights(), "frogeye").value.first_valid_index().date() == date(2019, 5, 30)


def test_a_tenth_of_a_window_may_be_missing_and_no_more():
    weather = nights()
    whole = scored(weather, "frogeye").value[JULY]
    weather.loc["2019-06-20":"2019-06-22"] = np.nan
    assert scored(weather, "frogeye").value[JULY] == whole
    weather.loc["2019-06-23 00:00"] = np.nan
    assert scored(weather, "frogeye").level[JULY] == "no_data"


def test_a_station_that_has_stopped_is_not_low_though_its_window_is_nearly_whole():
    weather = nights()[:"2019-07-08 12:00"]
    assert tonight(weather, "frogeye", "2019-07-09").level is Level.LOW
    silent = tonight(weather, "frogeye", JULY)
    assert (silent.level, "last good reading was on 8 July" in silent.reason) == (1, True)


def test_it_runs_to_the_end_of_the_forecast_and_no_further():
    weather = nights()[:"2019-07-14 10:00"]
    assert tonight(weather, "frogeye", JULY, forecast=True).ahead == (Level.LOW,) * 3
    assert tonight(weather, "frogeye", JULY).ahead == ()


def test_a_date_has_the_same_value_whatever_the_clocks_do_elsewhere_in_the_file():
    weather = nights(np.arange(7) + 3, 18, 23, days=330, first="2019-01-01")
    year = scored(weather, "tar_spot", timezone="America/Chicago").value
    for start, day in (("2019-01-01", "2019-02-20"), ("2019-05-01", JULY)):
        part = scored(
            weather[start:][: 75 * 24 - 240 * (day < JULY)], "tar_spot", timezone="America/Chicago"
        )
        assert year[day] == part.value[day]


def test_the_reason_gives_the_weather_in_both_units():
    assert tonight(breezy(nights(day_c=26.76)), "white_mold", JULY).reason == (
        "Over the last 30 days, mean daily maximum temperature: 27 °C (81 °F); mean daily maximum "
        "wind: 5 m/s (11 mph); mean daily maximum relative humidity: 96%."
    )


@pytest.mark.parametrize(
    ("night_c", "day_c", "opens", "closes"),
    # (68 - 50 + 78.8 - 50) / 2 = 23.6 degree-days a day; and (50 - 50 + 68.4 - 50) / 2 = 9.2.
    [(20, 26, 33, 82), (10, 20, 82, 150)],
)
def test_a_maize_season_follows_the_crops_warmth(night_c, day_c, opens, closes):
    weather, planting = nights(10, night_c, day_c, days=200, first="2019-04-01"), date(2019, 5, 1)

    def on(day):
        today = date.fromordinal(planting.toordinal() + day)
        return tonight(weather, "tar_spot", str(today), planting=planting)

    in_season = [on(day).level > 0 for day in (opens - 1, opens, closes, closes + 1)]
    assert in_season == [False, True, True, False]
    assert on(opens - 1).reason.startswith("The crop is too young: it has had about 7")


def test_an_office_can_write_its_own(tmp_path):
    own = edited(
        tmp_path,
        "frogeye",
        (
            '"daily_hours", of = "rh_pct", at_least = 80, days = 30',
            '"total", of = "rain_mm", days = 5',
        ),
        ("H80_30 = 0.17326", "H80_30 = 0.25"),
    )
    weather = nights(day_c=24.76)
    weather["rain_mm"] = np.where(weather.index.hour == 2, 2.0, 0.0)
    expected = expit(-5.92485 + 0.12208 * 25 + 0.25 * 10)
    assert scored(weather, own).value[JULY] == pytest.approx(expected, abs=1e-4)
    assert set(scored(weather.drop(columns="rain_mm"), own).level) == {"no_data"}


def test_days_with_no_weather_do_not_put_maize_out_of_season():
    weather, planting = nights(10, 12, 22)[:"2019-05-24"], date(2019, 5, 10)
    levels = [
        tonight(weather, "tar_spot", d, planting=planting).level
        for d in ("2019-06-10", "2019-06-27")
    ]
    assert levels == [Level.OFF_SEASON, Level.NO_DATA]


def test_a_late_or_southern_soybean_crop_is_in_season_when_it_flowers():
    def in_season(day, **field):
        weather = breezy(nights(days=270))
        return tonight(weather, "white_mold", day, **field).level is not Level.OFF_SEASON

    assert not in_season("2019-08-10", planting=date(2019, 5, 10))
    assert not in_season("2019-06-01", planting=date(2019, 4, 20))
    assert in_season("2019-08-10", planting=date(2019, 6, 20))
    assert [in_season(day, latitude=-34.6) for day in ("2020-01-20", JULY)] == [True, False]
