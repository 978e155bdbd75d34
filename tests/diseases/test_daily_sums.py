"""Daily scores that add up."""

from datetime import date

import numpy as np
import pytest

from forecaster.crops import Spraying
from forecaster.models.levels import Level
from tests.diseases.hours import nights, scored, tonight

JUNE = "2019-06-10"


@pytest.mark.parametrize(
    ("disease", "night_c", "hours", "score"),
    [
        *(("late_blight", 20, hours, score) for hours, score in ((9, 0), (10, 1), (12, 1))),
        ("late_blight", 15.0, 12, 0),
        ("late_blight", 15.1, 12, 1),
        ("late_blight", 26.7, 12, 0),
        *(("tomcast", 21, hours, score) for hours, score in ((2, 0), (3, 1), (6, 2), (12, 2))),
        ("tomcast", 20.9, 3, 0),
        ("tomcast", 13, 7, 1),
        ("tomcast", 12.9, 12, 0),
        # 17.4 C is 63.3 F, and 17.5 C rounds up to 64.
        ("beet_cercospora", 17.4, 4, 0),
        ("beet_cercospora", 17.5, 4, 1),
        ("beet_cercospora", 27.5, 10, 7),
    ],
)
def test_a_day_is_looked_up_in_its_table(disease, night_c, hours, score):
    assert scored(nights(hours, night_c, night_c + 4), disease).daily[JUNE] == score


def test_a_night_is_not_split_at_midnight():
    weather = nights(10).shift(-5, freq="h")
    assert scored(weather, "late_blight").daily[JUNE] == 1


def test_p_days_take_the_days_highest_temperature_in_their_last_term():
    # P(14), P(18), P(22) and P(26), with weights 5, 8, 8 and 3.
    rates = 10 * (1 - np.array([49 / 196, 9 / 196, 1 / 81, 25 / 81]))
    daily = scored(nights(10, 14, 25.76), "early_blight").daily[JUNE]
    assert daily == pytest.approx(rates @ [5, 8, 8, 3] / 24, abs=1e-4)


def test_hutton_flags_the_second_of_two_mild_humid_days():
    risk = scored(nights([6, 6, 6, 5, 6, 0], 10, 16), "hutton")[:7]
    assert risk.level.tolist() == ["no_data", "high", "high", "low", "low", "low", "low"]
    assert set(scored(nights(12, 9.9, 16), "hutton").level[1:]) == {"low"}


@pytest.mark.parametrize(
    ("field", "days", "assumed"),
    [
        ({}, 10, "With no planting date, the season is taken to start on 1 June."),
        ({"planting": "2019-05-05"}, 16, "Emergence is put at 21 days after planting."),
        ({"planting": "2019-05-05", "emergence": "2019-06-07"}, 4, ""),
        ({"emergence": "2019-05-20"}, 22, ""),
        ({"planting": "2019-06-01"}, 0, "Emergence is put at 21 days after planting."),
    ],
)
def test_a_sum_runs_from_emergence(field, days, assumed):
    risk = scored(nights(), "late_blight", **field)
    said, _, start = risk.attrs["notes"].partition("The sum starts on ")
    assert (risk.value[JUNE], said.strip(), "2019" in start) == (days, assumed, bool(field))


def test_tomcast_starts_again_after_a_spray_and_wallin_does_not():
    options = {"planting": "2019-05-02", "sprayed": "2019-06-08"}
    tomcast = scored(nights(), "tomcast", **options).value["2019-06-07":JUNE]
    assert tomcast.tolist() == [2 * 37, 0, 2, 4]
    assert scored(nights(), "late_blight", **options).value[JUNE] == 19


def test_a_spray_against_another_disease_starts_nothing_again():
    def value(*against):
        sprays = (Spraying(date(2019, 6, 8), frozenset(against)),)
        return tonight(nights(), "tomcast", JUNE, hour=13, sprays=sprays).value

    assert [value(), value("tomcast"), value("late_blight")] == [4, 4, 20]


def test_tomcast_reads_a_wetness_sensor_where_there_is_one():
    weather = nights(2)
    weather["wet"] = np.where(weather.index.hour.isin(range(1, 7)), 1.0, 0.0)
    weather.loc["2019-06-11":, "wet"] = np.nan
    assert scored(weather, "tomcast").daily[[JUNE, "2019-06-13"]].tolist() == [2, 0]


def test_a_lost_day_counts_like_the_rest_and_is_never_left_low_in_doubt():
    weather = nights([10, 0])
    weather.loc["2019-06-03 13:00":"2019-06-04 12:00"] = np.nan
    risk = scored(weather, "late_blight")
    assert np.isnan(risk.daily["2019-06-04"])
    # One of its first nine days is over a tenth; from 11 known, the lost day could make 15.
    assert risk.level[["2019-06-09", JUNE, "2019-06-22", "2019-06-24"]].tolist() == [
        *("no_data", "low", "low", "no_data")
    ]
    assert risk.loc["2019-07-10", ["value", "at_most", "lost_days"]].tolist() == [19, 23, 1]


def test_a_sum_that_is_already_high_stays_high_when_the_station_dies():
    weather = nights()[:"2019-06-25"]
    dead = tonight(weather, "late_blight", "2019-07-20")
    assert (dead.level, dead.caveats) == (Level.HIGH, ("weather missing",))
    assert dead.reason.endswith("missing or in doubt in the last 7 days, which may have been bad.")
    assert dead.remind_days == 7
    assert tonight(weather[:JUNE], "late_blight", "2019-06-13").level is Level.NO_DATA


def test_a_file_that_begins_after_the_sum_does_is_not_low():
    assert set(scored(nights(0, first="2019-07-01", days=40), "late_blight").level) == {"no_data"}


def test_no_weather_is_not_low_before_emergence_or_after_a_spray():
    weather = nights()
    weather.loc["2019-05-10":"2019-05-12"] = np.nan
    assert scored(weather, "early_blight").level["2019-05-11"] == "no_data"
    sprays = (Spraying(date(2019, 6, 10)),)
    assert tonight(nights()[:"2019-06-07"], "tomcast", JUNE, sprays=sprays).level is Level.NO_DATA


def test_early_blight_needs_no_humidity():
    weather = nights()
    weather.loc["2019-06-01":, "rh_pct"] = np.nan
    assert (
        scored(weather, "early_blight").value[JUNE] == scored(nights(), "early_blight").value[JUNE]
    )


@pytest.mark.parametrize("forecast", [False, True])
def test_a_hutton_period_that_has_just_ended_is_shown_at_night(forecast):
    humid = np.zeros(100, int)
    humid[38:40] = 8  # 8 and 9 June
    weather, britain = nights(humid, 12, 16), {"latitude": 52, "longitude": 0}
    found = [
        tonight(weather, "hutton", f"2019-06-{day:02}", forecast=forecast, **britain)
        for day in (9, 10, 11)
    ]
    assert [risk.level.label for risk in found] == ["high" if forecast else "low", "high", "low"]
    assert (found[1].scored_for, found[1].caveats) == (date(2019, 6, 9), ())


def test_a_night_that_is_not_over_says_so():
    risk = tonight(nights(), "late_blight", JUNE)
    assert (risk.value, risk.level, risk.caveats) == (9, Level.LOW, ("no forecast",))
    risk = tonight(nights(), "late_blight", JUNE, forecast=True)
    assert (risk.value, risk.caveats, risk.ahead[3:5]) == (10, (), (Level.LOW, Level.MODERATE))


def test_once_wallin_is_high_the_last_week_says_how_often_to_spray():
    reason = tonight(nights(), "late_blight", "2019-06-25", forecast=True).reason
    assert reason == (
        "The sum runs from 1 June. In the last 7 days the scores came to 7. BLITECAST then calls "
        "for a spray every 5 days."
    )


def test_the_calendar_follows_the_hemisphere_and_the_tropics_need_a_planting_date():
    weather = nights(first="2019-11-01")
    south = tonight(weather, "late_blight", "2019-12-10", 13, latitude=-38, longitude=145)
    assert (south.value, south.caveats) == (10, ("model untested here",))
    tropical = tonight(weather, "late_blight", "2019-12-10", latitude=-1, longitude=36)
    assert (tropical.level, "needs the planting date" in tropical.reason) == (Level.NO_DATA, True)
