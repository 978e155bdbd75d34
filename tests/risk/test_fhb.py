"""What a wheat site shows, through the whole run."""

import io

import numpy as np
import pandas as pd
import pytest

from tests.office import OFFLINE, weather_table

SCORED = {"low", "moderate", "high"}


def wheat(office, as_of="2019-06-15", weather=None, **columns):
    office.write_weather(weather)
    office.write_sites({"site": "a", "crop": "wheat"} | columns)
    properties = office.replay(as_of)["a"]
    return {key.removeprefix("fhb_"): v for key, v in properties.items() if key.startswith("fhb_")}


def test_the_run_scores_what_the_predictors_and_score_commands_give(office, cli):
    field = {"wheat_type": "winter", "resistance": "MS", "corn_residue": "yes"}
    risk = wheat(office, flowering="2019-06-01", **field)

    printed = cli("predictors", office.folder / "weather.csv", "--flowering", "2019-06-01").out
    predictors = pd.read_csv(io.StringIO(printed), index_col="predictor")["value"].dropna()
    trial = {"id": 1, "type": "winter", "resist": "MS", "corn": 1} | predictors.to_dict()
    office.write_table("trial.csv", [trial])
    scored = pd.read_csv(io.StringIO(cli("score", office.folder / "trial.csv", "--horizon", 7).out))

    assert (risk["horizon"], risk["outlook"], risk["level"]) == (7, False, scored.level[0])
    assert risk["probability"] == pytest.approx(scored.probability[0], abs=1e-3)
    assert risk["interval_low"] < risk["probability"] < risk["interval_high"]
    logit = -3.6432643 - 1.4812696 + 0.051459669 * predictors["RH.A.PRE14.24H"]
    assert risk["baseline_probability"] == pytest.approx(1 / (1 + np.exp(-logit)), abs=1e-4)
    assert risk["last_spray_day"] == "2019-06-07"


def test_damp_weather_is_riskier_than_dry(office):
    office.write_weather(weather_table(dampness=5), "damp.csv")
    office.write_weather(weather_table(dampness=-7), "dry.csv")
    office.write_sites(
        *(
            {"site": n, "flowering": "2019-06-05", "station": f"file:{n}.csv"}
            for n in ("damp", "dry")
        )
    )
    feed = office.replay("2019-06-15")
    assert (feed["damp"]["fhb_level"], feed["dry"]["fhb_level"]) == ("high", "low")


@pytest.mark.parametrize(
    ("flowering", "horizon", "scored_for"),
    [
        ("2019-05-24", None, None),
        ("2019-05-25", 7, "2019-05-25"),
        ("2019-06-08", 7, "2019-06-08"),
        ("2019-06-09", 0, "2019-06-09"),
        ("2019-06-15", 0, "2019-06-15"),
        ("2019-06-16", 0, "2019-06-15"),
        ("2019-06-25", 0, "2019-06-15"),
        ("2019-06-26", None, None),
    ],
)
def test_the_season_and_the_horizon_follow_the_flowering_date(
    office, flowering, horizon, scored_for
):
    risk = wheat(office, flowering=flowering)
    assert (risk["horizon"], risk["scored_for"]) == (horizon, scored_for)
    assert (risk["level"] == "off_season") == (risk["probability"] is None) == (horizon is None)
    assert risk["outlook"] == ("Outlook" in risk["reason"]) == (scored_for not in (None, flowering))


def test_a_day_that_is_not_over_is_not_scored_as_if_it_were(office):
    risk = wheat(office, "2019-06-15T16:00Z", flowering="2019-06-15")
    assert (risk["scored_for"], risk["outlook"]) == ("2019-06-14", True)


def test_today_is_the_sites_own_date(office):
    office.write_weather()
    office.write_sites({"site": "here"}, {"site": "east", "timezone": "Asia/Tokyo"})
    feed = office.replay("2019-06-15")
    assert (feed["here"]["date"], feed["east"]["date"]) == ("2019-06-15", "2019-06-16")


def test_without_a_date_there_is_an_outlook_only_within_the_season(office):
    risk = wheat(office, "2019-07-31")
    assert risk["level"] in SCORED
    assert (risk["outlook"], risk["flowering_basis"]) == (True, "none")
    assert risk["assumed"] == "wheat_type;resistance;corn_residue"
    assert wheat(office, "2019-08-01")["level"] == "off_season"
    office.configure(tables=OFFLINE + '[fhb]\nseason = ["08-01", "01-31"]')
    risk = wheat(office, "2019-08-01")
    assert risk["level"] in SCORED
    assert "this date is outside" in risk["notes"]


def test_a_place_outside_the_us_is_said_to_be(office):
    assert "US trials" not in wheat(office)["notes"]
    assert "US trials" in wheat(office, latitude=43.5, longitude=-80.2)["notes"]


def test_the_config_overrides_one_horizons_cut_points(office):
    office.configure(tables=OFFLINE + "[fhb.cut_points.7]\nmoderate = 0.001\nhigh = 0.999")
    risk = wheat(office, flowering="2019-06-01")
    assert (risk["level"], risk["moderate_from"], risk["high_from"]) == ("moderate", 0.001, 0.999)
    assert wheat(office, flowering="2019-06-14")["high_from"] < 0.9


def test_last_seasons_date_counts_as_empty_and_is_named(office):
    risk = wheat(office, flowering="2018-06-10")
    assert (risk["outlook"], risk["flowering"]) == (True, None)
    assert "10 June 2018, is last season's" in risk["notes"]


def test_an_autumn_sowing_is_winter_wheat_and_not_last_seasons(office):
    risk = wheat(office, planting="2018-10-05")
    assert (risk["wheat_type"], risk["flowering_basis"]) == ("winter", "none")
    assert "last season" not in risk["notes"]
    assert wheat(office, planting="2018-10-05", wheat_type="spring")["flowering_basis"] == "none"


@pytest.mark.parametrize("flowering", ["", "2019-06-12", "2019-06-20"])
@pytest.mark.parametrize(
    ("reading", "cause"),
    [(np.nan, "Humidity is missing"), (0, "out of range"), (3, "stuck"), (100, "stuck")],
)
def test_a_humidity_sensor_that_dies_gives_no_data(office, flowering, reading, cause):
    weather = weather_table()[["temp_c"]]
    weather["rh_pct"] = (120 - 2.5 * weather.temp_c).clip(20, 97)
    weather.loc["2019-06-05":, "rh_pct"] = reading
    risk = wheat(office, weather=weather, flowering=flowering)
    assert (risk["level"], risk["probability"]) == ("no_data", None)
    assert cause in risk["reason"]


@pytest.mark.parametrize("flowering", ["", "2019-06-15"])
def test_two_days_of_weather_give_no_data(office, flowering):
    risk = wheat(office, weather=weather_table().loc["2019-06-14":], flowering=flowering)
    assert risk["level"] == "no_data"
    assert "90% are needed" in risk["reason"]


def test_a_silent_station_gives_no_outlook(office):
    risk = wheat(office, weather=weather_table().loc[:"2019-06-12"], flowering="2019-06-18")
    assert risk["level"] == "no_data"
    assert "12 June 2019" in risk["reason"]


def test_a_gap_after_flowering_leaves_the_shorter_horizon_and_says_so(office):
    weather = weather_table()
    weather.loc["2019-06-04":"2019-06-06"] = np.nan
    risk = wheat(office, weather=weather, flowering="2019-06-01")
    assert risk["horizon"] == 0
    assert "missing after flowering" in risk["notes"]


def test_short_gaps_are_bridged_and_their_share_is_given(office):
    weather = weather_table()
    weather.loc["2019-05-30 03:00":"2019-05-30 05:00"] = np.nan
    risk = wheat(office, weather=weather, flowering="2019-06-01")
    assert 0 < risk["filled_share"] < 0.01
    assert risk["forecast_share"] == 0


def test_an_estimated_date_averages_the_risk_of_the_dates_it_might_be(office):
    spring = {"crop": "wheat", "planting": "2019-03-25"}
    estimated = wheat(office, "2019-06-15", **spring)
    assert (estimated["flowering_basis"], estimated["wheat_type"]) == ("degree_days", "spring")
    days = pd.date_range(estimated["flowering_earliest"], estimated["flowering_latest"])
    office.write_sites(*({"site": f"{d:%j}", "flowering": d.date()} | spring for d in days))
    given = list(office.replay("2019-06-15").values())

    assert {site["fhb_flowering_basis"] for site in given} == {"given"}
    risks = [site["fhb_probability"] for site in given]
    assert min(risks) < estimated["probability"] < max(risks)
    assert estimated["probability"] == pytest.approx(np.mean(risks), abs=0.03)


def test_scouting_gives_a_date_but_a_replay_sees_no_later_visit(office):
    office.configure('scouting = "scouting.csv"')
    counts = {"2019-06-03": 2, "2019-06-05": 30, "2019-06-07": 85}
    visits = [{"site": "A", "date": d, "heads": 100, "flowering": n} for d, n in counts.items()]
    office.write_table("scouting.csv", visits)
    risk = wheat(office, "2019-06-15")
    assert risk["flowering_basis"] == "scouting"
    assert "2019-06-03" <= risk["flowering"] <= "2019-06-07"
    assert wheat(office, "2019-06-01")["flowering_basis"] == "none"
    assert wheat(office, flowering="2019-06-10")["flowering"] == "2019-06-10"


def test_winter_wheat_is_estimated_only_when_asked_for(office):
    weather = weather_table()
    winter = weather.iloc[: 24 * 80].set_axis(weather.index[: 24 * 80] - pd.Timedelta(days=80))
    year = pd.concat([winter - [8, 8, 0], weather])
    assert wheat(office, "2019-05-25", year)["flowering_basis"] == "none"
    office.configure(tables=OFFLINE + "[fhb]\nestimate_winter_flowering = true")
    assert wheat(office, "2019-05-25", year)["flowering_basis"] == "degree_days"
