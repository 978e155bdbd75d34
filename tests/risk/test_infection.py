"""What a maize site shows, through the whole run."""

import io

import numpy as np
import pandas as pd
import pytest

from tests.office import weather_table


def maize(office, as_of="2019-07-20T08:00Z", weather=None, **columns):
    office.write_weather(weather_table(dampness=2) if weather is None else weather)
    office.write_sites({"site": "a", "crop": "corn"} | columns)
    properties = office.replay(as_of)["a"]
    return {key.removeprefix("nlb_"): v for key, v in properties.items() if key.startswith("nlb_")}


def test_the_index_is_the_sum_of_the_last_seven_days_that_the_infection_command_prints(office, cli):
    risk = maize(office, "2019-07-20T17:00Z")
    printed = cli("infection", office.folder / "weather.csv", "--timezone", "America/Chicago").out
    days = pd.read_csv(io.StringIO(printed), index_col="date")
    assert risk["index"] == pytest.approx(days.fraction["2019-07-14":"2019-07-20"].sum(), abs=5e-3)
    assert risk["index"] > 0.5


def test_a_run_at_three_in_the_morning_counts_last_nights_dew(office):
    weather = weather_table()[["temp_c"]].assign(wet=0)
    weather["rh_pct"] = (100 - 2 * weather.temp_c).clip(20, 80)
    weather.loc["2019-07-20 01:00":"2019-07-20 08:00", ["temp_c", "wet"]] = 20, 1
    # Eight wet hours at 20 C, in the published fit.
    assert maize(office, weather=weather)["index"] == pytest.approx(0.508, abs=1e-3)


@pytest.mark.parametrize(
    ("as_of", "columns", "scored"),
    [
        ("2019-06-14", {}, False),
        ("2019-06-15", {}, True),
        ("2019-05-29", {"planting": "2019-04-20"}, False),
        ("2019-05-30", {"planting": "2019-04-20"}, True),
        ("2019-08-29", {"planting": "2019-04-20"}, False),
        ("2019-07-20", {"latitude": -34, "longitude": -60}, False),
        ("2019-05-01", {"latitude": 0, "longitude": 35}, True),
    ],
)
def test_the_season_follows_planting_or_latitude(office, as_of, columns, scored):
    risk = maize(office, as_of, **columns)
    assert (risk["level"] != "off_season") == (risk["index"] is not None) == scored


def test_last_seasons_planting_date_counts_as_empty_and_is_named(office):
    risk = maize(office, planting="2018-05-01")
    assert risk["index"] is not None
    assert "last season's" in risk["notes"]


def test_two_lost_days_give_no_data(office):
    weather = weather_table()
    weather.loc["2019-07-16":"2019-07-17"] = np.nan
    risk = maize(office, weather=weather)
    assert (risk["level"], risk["index"]) == ("no_data", None)
    assert "90% are needed" in risk["reason"]


def test_unknown_rain_is_said(office):
    assert "humidity alone" not in maize(office)["notes"]
    office.write_weather(weather_table().drop(columns="rain_mm"), "no-rain.csv")
    assert "humidity alone" in maize(office, station="file:no-rain.csv")["notes"]
