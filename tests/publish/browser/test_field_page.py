"""A field's page: its seasons, its reports, its units and its downloads."""

import csv
import json
from datetime import UTC, datetime

import jsonschema
import pandas as pd
import pytest

from forecaster.nightly.pipeline import run_night
from forecaster.settings.setup import load_setup
from forecaster.sources.feed import Forecast, Point
from forecaster.sources.open_meteo import OpenMeteo
from forecaster.store.feeds import Links, save_links
from forecaster.store.folder import DataFolder
from forecaster.store.runs import RunKind
from forecaster.store.weather import add_hours, save_forecasts
from forecaster.weather.record import HourlyRecord
from tests.office import FIRST_DAY, weather_table

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow

WHEAT = {"site": "a", "crop": "wheat", "variety": "Faller", "resistance": "VS"}


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    return download.value.path()


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def site_file(office, site="a"):
    return json.loads((office.data / "site" / "sites" / f"{site}.json").read_bytes())


def test_a_field_keeps_its_result_until_harvest_beside_last_years(visit, office):
    office.write_weather(weather_table(dampness=3, days=500))
    office.write_sites(WHEAT | {"flowering": "2019-06-12", "variety": "<b>Old</b>"})
    office.replay("2019-06-12")
    assert office.command("backfill", "--from", "2019-05-30", "--to", "2019-07-05").code == 0
    office.write_sites(WHEAT | {"flowering": "2020-06-03"})
    said = office.replay("2020-06-03")["a"]
    reports = [
        {"site": "a", "date": "2020-06-04", "sprayed": "yes"},
        {"site": "a", "date": "2020-06-25", "stage": "soft dough", "severity": 37.25, "don": 8.75},
    ]
    office.write_table("scouting.csv", reports)
    office.configure("scouting = 'scouting.csv'")
    flat = office.replay("2020-07-10")["a"]
    names = "fhb_level", "variety", "stage", "fhb_sprayed"
    assert [flat[name] for name in names] == ["off_season", "Faller", "soft dough", "2020-06-04"]
    site = office.data / "site"
    jsonschema.validate(site_file(office), json.loads((site / "schema/site.json").read_bytes()))
    assert "37.25" not in json.dumps(site_file(office)) and "8.75" not in json.dumps(flat)

    visitor = visit(site, "phone")
    page = visitor.open("#site=a")
    expect(page.locator(".verdict h2")).to_have_text("Off season")
    result = f"{said['fhb_level'].capitalize()} {said['fhb_probability']:.0%} As said on Wed 3 Jun."
    expect(page.locator(".facts dd")).to_contain_text([result, "4 Jun", "Soft dough"])
    expect(page.locator(".seasons li")).to_contain_text(
        ["2020 Wheat, Faller", "2019 Wheat, <b>Old</b>"]
    )
    expect(page.locator(".seasons li").last).to_contain_text("on 12 Jun")
    expect(page.locator(".spray-mark")).to_have_count(1)
    visitor.check_page()

    office.write_table(
        "scouting.csv", [*reports, {"site": "a", "date": "2020-07-11", "stage": "harvested"}]
    )
    office.write_sites({"site": "a", "crop": "wheat"}, {"site": "b"})
    office.replay("2020-07-12")
    visitor.open("#site=a")
    expect(page.locator(".verdict")).not_to_contain_text("At spray time")
    expect(page.locator(".seasons li").first).to_contain_text("2020 Wheat, Faller")

    office.write_sites(WHEAT | {"public": "no"}, {"site": "b"})
    office.replay("2020-07-13")
    assert not [f for f in site.rglob("*") if f.is_file() and b"Faller" in f.read_bytes()]


def test_reports_replace_advice_and_an_estimate_looks_like_one(visit, office):
    office.write_weather(weather_table(dampness=3))
    office.write_sites(
        WHEAT | {"flowering": "2019-06-12", "sprayed": "2019-06-13"},
        {"site": "barley", "crop": "barley", "flowering": "2019-06-13"},
        {"site": "guess", "crop": "wheat", "wheat_type": "spring"},
        {"site": "corn", "crop": "maize", "variety": "DKC 62", "planting": "2019-04-20"},
    )
    reports = [
        {"site": "guess", "date": "2019-06-08", "stage": "headed"},
        {"site": "corn", "date": "2019-06-10", "stage": "V10"},
    ]
    office.write_table("scouting.csv", reports)
    office.configure("scouting = 'scouting.csv'")
    feed = office.replay("2019-06-14")
    visitor = visit(office.data / "site", "phone")

    for view in ("", "&date=2019-06-13"):
        page = visitor.open(f"#site=a{view}")
        expect(page.locator(".advice")).to_have_text(feed["a"]["fhb_settled"])
        expect(page.locator(".verdict")).not_to_contain_text("Spray window")
    expect(visitor.open("#site=barley").locator(".facts")).to_contain_text("from head emergence")
    pairs = visitor.open("#site=corn").locator(".pairs").first
    expect(pairs.locator("dd")).to_contain_text(["Maize", "DKC 62", "V10, on 10 June"])

    visitor.open("#site=guess")
    expect(page.locator(".facts dt").first).to_have_text("Spray window (estimated)")
    expect(page.locator(".facts strong").first).to_contain_text("About")
    expect(page.locator(".verdict")).to_contain_text("a mean over the likely flowering dates")
    page.get_by_text("What the words mean").click()
    expect(page.locator(".words")).to_contain_text("Outlook")
    page.get_by_text("Risk by flowering date").click()
    expect(page.get_by_role("row", name="This field")).to_contain_text("mean of")
    visitor.check_page()
    rows = rows_of(downloaded(page, "Download risk"))
    (own,) = [row for row in rows if row["row"] == "own"]
    assert float(own["probability"]) == feed["guess"]["fhb_probability"]
    assert own["note"].startswith("A mean over the likely flowering dates")
    assert [row["row"] for row in rows if row["flowering"] == own["flowering"]] == [
        "own",
        "what_if",
    ]

    visitor.open("#site=barley&date=2019-05-01&cultivar=MR")
    notice = page.get_by_role("status").filter(has_text="1 May 2019")
    expect(notice).to_contain_text("has passed, so this is the field’s own result")  # noqa: RUF001
    visitor.check_page()
    page.get_by_role("link", name="Dismiss").click()
    expect(notice).to_have_count(0)


def test_barleys_page_is_timed_from_head_emergence_even_with_no_date(visit, office):
    office.write_weather(weather_table(dampness=3))
    barley = {"crop": "barley", "region": "IL;Kane County"}
    office.write_sites({"site": "a", **barley}, {"site": "b", **barley, "flowering": "2019-06-13"})
    assert "13 Jun (head emergence)" in office.command("run", "--as-of", "2019-06-14").out
    visitor = visit(office.data / "site", "phone")
    page = visitor.open("#site=a")
    expect(page.locator("main")).to_contain_text("IL · Kane County")
    expect(page.locator(".facts")).to_contain_text("It opens at head emergence")
    page.get_by_label("Head emergence date", exact=True).select_option("2019-06-12")
    expect(page.locator(".verdict")).to_contain_text("If head emergence is on 12 Jun")
    expect(page.locator(".verdict")).not_to_contain_text("flower")
    assert "flowering" in rows_of(downloaded(page, "Download risk"))[0]
    visitor.check_page()


def test_the_download_has_kansas_citys_own_row_and_its_history(
    visit, cli, reference_data, tmp_path
):
    config = reference_data.parent / "examples" / "replay-2019" / "forecaster.toml"
    for night in ("2019-06-06", "2019-06-07"):
        assert cli("run", "--config", config, "--data-dir", tmp_path, "--as-of", night).code == 0
    page = visit(tmp_path / "site").open("#site=kansas-city&disease=fhb")
    expect(page.locator(".figure strong")).to_have_text("64%")
    rows = rows_of(downloaded(page, "Download risk"))
    assert [
        (row["row"], row["flowering"], row["said_on"], f"{float(row['probability']):.0%}")
        for row in rows
        if row["row"] != "what_if"
    ] == [("own", "2019-05-20", "2019-06-07", "64%"), ("history", "", "2019-06-06", "64%")]


def test_a_loggers_numbers_come_back_as_written_in_local_time(visit, office):
    table = weather_table()
    logged = pd.DataFrame(
        {
            "temp_f": (table.temp_c * 1.8 + 32).round(),
            "dew_point_f": (table.dew_point_c * 1.8 + 32).round(),
            "rain_in": (table.rain_mm / 25.4).round(2),
        }
    )
    office.write_weather(logged)
    office.write_sites({"site": "a"})
    office.configure("units = 'us'")
    office.replay("2019-06-20")
    page = visit(office.data / "site").open("#site=a")
    expect(page.locator(".chart")).to_contain_text("Central Time")
    expect(page.locator(".readout")).to_contain_text("19:00 CDT")
    expect(page.locator(".plot")).to_contain_text("Rain, inches per hour")

    saved = office.folder / "saved.csv"
    saved.write_bytes(downloaded(page, "Download weather").read_bytes())
    hours = pd.read_csv(saved, index_col="time", parse_dates=True)
    columns = ["temp_f", "rain_in"]
    assert (hours.temp_f == 65).any() and hours.rain_in.any()
    assert (
        hours[columns].to_numpy().tolist() == logged.loc[hours.index, columns].to_numpy().tolist()
    )
    assert hours.iloc[-1][["local_time", "local_zone"]].tolist() == [
        f"{hours.index[-1].tz_convert('America/Chicago'):%Y-%m-%d %H:%M}",
        "CDT",
    ]
    read_back = office.cli("weather", saved)
    assert read_back.out.splitlines()[-1].startswith(f"{hours.index[-1]:%Y-%m-%dT%H:%M}")


def test_a_low_verdict_names_a_forecast_rise(visit, office, monkeypatch):
    now, point = datetime(2019, 7, 10, 8, tzinfo=UTC), str(Point.rounded(41, -88))

    def record_of(dampness):
        columns = weather_table(dampness).items()
        return HourlyRecord.from_arrays(FIRST_DAY, **{k: v.to_numpy()[None] for k, v in columns})

    def pull_weather(engine, *_):
        wet_week = Forecast(record_of(9).window(now.date(), 8), now)
        with engine.begin() as connection:
            add_hours(connection, {"file:weather.csv": record_of(-6).through(now)})
            save_forecasts(connection, {OpenMeteo.key_of(point): wet_week})
            save_links(connection, [Links("file:weather.csv", point, [])])
        return []

    monkeypatch.setattr("forecaster.nightly.pipeline.pull_weather", pull_weather)
    office.write_weather()
    office.write_sites({"site": "a", "crop": "maize"})
    office.configure(tables="")
    setup = load_setup(office.config)
    run_night(setup, DataFolder.of(setup.config, office.data), RunKind.LIVE, now)
    flat = office.feed()["a"]
    assert flat["nlb_level"] == "low"
    first_high = 11 + flat["nlb_ahead"].split(";").index("high")
    visitor = visit(office.data / "site", "phone")
    visitor.page.clock.set_fixed_time(now)
    page = visitor.open("#site=a&disease=nlb")
    expect(page.locator(".rise")).to_contain_text("forecast to rise to high")
    expect(page.locator(".rise")).to_contain_text(f"{first_high} Jul")
    visitor.check_page()
