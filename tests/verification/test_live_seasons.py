"""Live nights on mock feeds, whose weather is simulated. The ratings are made up."""

import re
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from forecaster.models.fhb import load_model
from forecaster.nightly.pipeline import run_night
from forecaster.settings.setup import load_setup
from forecaster.store.folder import DataFolder
from forecaster.store.runs import RunKind
from forecaster.weather.record import Origin
from tests.mock_feeds import MockFeeds, MockStation

pytestmark = pytest.mark.slow

SEVERITY = {"VS": 40, "S": 25, "MS": 15, "MR": 4}


def airports():
    return [MockStation("FAR", 46.9, -96.8, "ND_ASOS"), MockStation("OMA", 41.3, -95.9, "NE_ASOS")]


def run_season(office, feeds, year, days):
    office.configure('scouting = "scouting.csv"', feeds.config())
    sites = [
        {"site": f"{station.id}-{resistance}", "resistance": resistance, "crop": "wheat"}
        | {"latitude": station.latitude, "longitude": station.longitude}
        | {"station": f"iem:{station.id}", "flowering": f"{year}-06-10"}
        for station in feeds.stations.values()
        for resistance in SEVERITY
    ]
    office.write_table("sites.csv", sites)
    (office.folder / "scouting.csv").write_text("site,date,severity\n")
    setup = load_setup(office.config)
    for day in days:
        feeds.now = datetime(year, 6, 10, 10, tzinfo=UTC) + timedelta(day)
        run_night(setup, DataFolder.of(setup.config, office.data), RunKind.LIVE, feeds.now)
    rated = {"date": f"{year}-07-01"}
    ratings = [rated | {"site": s["site"], "severity": SEVERITY[s["resistance"]]} for s in sites]
    office.write_table("scouting.csv", ratings)
    assert (outcome := office.command("verify", year)).code == 0, outcome.err
    return office.data / "verify" / f"verify-{year}.csv"


def test_a_forecasts_bias_is_found_months_later_and_filled_hours_do_not_dilute_it(office):
    stations = airports()
    lost = datetime(2024, 6, 9, tzinfo=UTC)
    stations[1].outages.append((lost, lost + timedelta(12)))
    with MockFeeds(lost, stations) as feeds:
        feeds.distort_grid = lambda r: r.with_values(Origin.OBSERVED, temp_c=r.temp_c + 2)
        table = run_season(office, feeds, 2024, [0, 12, 45, 70, 90])
    page = table.with_suffix(".html").read_text("utf-8")
    assert "2 days of forecasts at 2 stations" in page
    leads = re.search('<table class="leads">(.*?)</table>', page, re.S)[1]
    first, *later = (re.findall("<td[^>]*>(.*?)<", row) for row in leads.split("<tr")[3:])
    # Eight hours a day of three forecasts: the fourth's station was out.
    assert first[0] == "24"
    assert [float(row[2]) for row in (first, *later)] == pytest.approx([2] * 8, abs=0.3)
    assert set(pd.read_csv(table).query("station == 'iem:FAR'").said_horizon) == {7}


def test_three_seasons_with_the_same_ids_recalibrate_the_model_with_no_feed(office, cli):
    with MockFeeds(datetime(2022, 1, 1, tzinfo=UTC), airports()) as feeds:
        tables = [run_season(office, feeds, year, [0, 12]) for year in (2022, 2023, 2024)]
    out = "--out", office.folder / "model"

    too_few = cli("train", *tables[:2], *out)
    assert too_few.code == 2
    assert "too few years: 2, and 3 are needed" in too_few.err
    assert "name the public table" in too_few.err
    assert "would count twice" in cli("train", *tables, tables[0], *out).err
    assert "on the utc clock" in cli("train", *tables, *out, "--clock", "local").err

    outcome = cli("train", *tables, *out)
    assert outcome.code == 0, outcome.err
    model = load_model(office.folder / "model")
    assert (model.recipe, model.provenance.trials) == ("recalibrated", 24)
    assert "FAR-S (2023)" in (office.folder / "model" / "predictions.csv").read_text()

    edited = pd.read_csv(tables[0], dtype=str)
    edited.loc[0, "flowering"] = "2022-06-14"
    edited.to_csv(tables[0], index=False)
    assert "row 2: flowering was changed" in cli("train", *tables, *out).err
    edited.assign(crop="wheet").to_csv(tables[0], index=False)
    assert "row 3: crop: 'wheet' is not one of" in cli("train", *tables, *out).err
    edited.drop(columns="sprayed").to_csv(tables[0], index=False)
    assert "sprayed" in cli("train", *tables, *out).err
