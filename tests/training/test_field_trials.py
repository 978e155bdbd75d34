"""The weather is simulated and the severities are made up, so these models are never shipped."""

import io
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from forecaster.models.fhb import load_model
from forecaster.models.predictor_table import PREDICTORS
from forecaster.models.predictors import Clock
from forecaster.settings.config import load_config
from forecaster.training.field_trials import TrialWeather
from forecaster.training.intake import gather_trials
from tests.mock_feeds import Failure, MockFeeds, MockStation
from tests.office import OFFLINE, weather_table

TRIAL = {"site": "plot", "latitude": 41, "longitude": -88, "station": "file:weather.csv"}


@pytest.mark.parametrize("clock", Clock)
def test_a_trial_gets_the_predictors_that_the_predictors_command_prints(office, cli, clock, caplog):
    office.write_weather()
    dates = ("2019-06-05", "2019-03-22")
    office.write_table("mine.csv", [TRIAL | {"flowering": d, "severity": "12%"} for d in dates])
    trials = gather_trials([office.folder / "mine.csv"], TrialWeather(clock=clock))

    assert (len(trials), trials.clock, trials.us_only, trials.severity[0]) == (1, clock, True, 12)
    assert "too little weather: id plot (row 3)" in caplog.text
    options = ("--flowering", dates[0], "--all", "--clock", clock, "--timezone", "America/Chicago")
    printed = cli("predictors", office.folder / "weather.csv", *options).out
    expected = pd.read_csv(io.StringIO(printed), index_col="predictor")["value"]
    names = [name for name in PREDICTORS if trials.has(name)]
    assert {"R.S.POST7.24H", "RH.MXRLG80.PRE7.24H", "RH.A.PRE14.12H"} <= set(names)
    assert trials.weather(names).ravel() == pytest.approx(expected[names].to_numpy(), abs=1e-3)


def test_every_problem_in_the_table_is_named_before_any_weather_is_fetched(office, cli):
    office.write_weather()
    good = TRIAL | {"flowering": "2019-06-05", "severity": 5}
    slips = [
        {"severity": 120},
        {"flowering": ""},
        {"flowering": "2099-06-05"},
        {"station": "file:x"},
    ]
    office.write_table("mine.csv", [good | slip for slip in slips])
    outcome = cli("train", office.folder / "mine.csv", "--out", office.folder / "model")
    assert (outcome.code, (office.folder / "model").exists()) == (2, False)
    assert [f"row {row}" in outcome.err for row in range(2, 6)] == [True] * 4


def test_a_trial_cannot_take_its_weather_from_the_nightly_grid(office, cli):
    office.configure(tables='[grid]\nsource = "noaa"\nstates = ["IL"]\n')
    trial = TRIAL | {"flowering": "2019-06-05", "severity": 5, "station": "grid"}
    office.write_table("mine.csv", [trial])
    options = "--out", office.folder / "model", "--config", office.config
    outcome = cli("train", office.folder / "mine.csv", *options)
    assert outcome.code == 2
    assert "the nightly grid does not keep past seasons" in outcome.err


def test_a_few_dozen_trials_on_live_feeds_recalibrate_the_model_that_the_run_then_uses(office, cli):
    stations = [
        MockStation("FAR", 46.92, -96.81, "ND_ASOS"),
        MockStation("OMA", 41.31, -95.9, "NE_ASOS"),
    ]
    rows = [
        {"site": station.id, "latitude": station.latitude, "longitude": station.longitude}
        | {"resistance": resistance, "flowering": f"{year}-06-10", "severity": severity}
        for station in stations
        for year in (2019, 2020, 2021)
        for resistance, severity in (("VS", 40), ("S", 25), ("MS", 15), ("MR", 4))
    ]
    office.write_table("mine.csv", rows)
    train = ("train", office.folder / "mine.csv", "--out", office.folder / "model", "--model-only")
    with MockFeeds(datetime(2024, 1, 1, tzinfo=UTC), stations) as feeds:
        office.configure(tables=feeds.config())
        feeds.iem.fail(Failure.SERVER_ERROR)
        assert cli(*train, "--config", office.config).code == 1
        feeds.recover()
        outcome = cli(*train, "--config", office.config)
        assert outcome.code == 0, outcome.err
    assert load_model(office.folder / "model").recipe == "recalibrated"
    assert not (load_config(office.config).data_dir / "forecaster.db").exists()

    office.write_weather()
    office.write_sites({"site": "a", "flowering": "2019-06-05"})
    office.configure()
    shipped = office.replay("2019-06-15")["a"]["fhb_probability"]
    office.configure(tables=f'{OFFLINE}[fhb]\nmodel = "model"')
    assert office.replay("2019-06-15")["a"]["fhb_probability"] > shipped


@pytest.mark.slow
def test_a_model_on_the_local_clock_with_rain_and_runs_is_scored_on_that_clock(office, cli):
    random, rows = np.random.default_rng(0), []
    for number in range(36):
        year, dampness = 2014 + number % 6, random.uniform(-5, 3)
        weather = weather_table(dampness, seed=number, days=110)
        weather.index += date(year, 3, 20) - date(2019, 3, 20)
        office.write_weather(weather, f"{number}.csv")
        place = {"latitude": -28 - number // 6, "longitude": -53, "station": f"file:{number}.csv"}
        for step, resistance in enumerate(("VS", "S", "MR")):
            severity = max(0, 15 + 3 * dampness - 4 * step + random.normal(0, 3))
            flowering = date(year, 6, 1) + timedelta(number % 9)
            rows.append(
                TRIAL
                | place
                | {"resistance": resistance, "flowering": flowering, "severity": severity}
            )
    office.write_table("mine.csv", rows)
    outcome = cli(
        "train", office.folder / "mine.csv", "--out", office.folder / "model", "--clock", "local"
    )
    assert outcome.code == 0, outcome.err
    model = load_model(office.folder / "model")
    horizon = model.horizons[-1]
    assert model.clock is Clock.LOCAL
    assert {"R", "MXRLG80"} <= {part for name in horizon.predictors for part in name.split(".")}

    trial = gather_trials([office.folder / "mine.csv"], TrialWeather(clock=Clock.LOCAL)).subset(
        [15]
    )
    office.write_sites({key: value for key, value in rows[15].items() if key != "severity"})
    office.configure(tables=f'{OFFLINE}[fhb]\nmodel = "model"')
    risk = office.replay("2019-06-20")["plot"]
    expected = horizon.probability(trial.weather(horizon.predictors), trial.fields)[0]
    assert risk["fhb_probability"] == pytest.approx(expected, abs=1e-4)
    assert "US trials" not in risk["fhb_notes"]


def test_a_trials_cultivar_is_looked_up_in_the_offices_ratings(office):
    office.write_weather()
    office.configure('varieties = "varieties.csv"')
    office.write_table("varieties.csv", [{"variety": "Early Red", "resistance": "MR"}])
    trial = TRIAL | {"flowering": "2019-06-05", "severity": 3, "cultivar": "early red"}
    office.write_table("mine.csv", [trial, trial | {"resistance": "VS"}])
    trials = gather_trials([office.folder / "mine.csv"], TrialWeather(load_config(office.config)))
    assert trials.fields.resistance.tolist() == [3, 0]
