"""`forecaster verify`, on simulated weather and made-up ratings."""

import io
import re
from datetime import UTC, date, datetime

import pandas as pd
import pytest
from sqlalchemy import text

from forecaster.models.stages import parse_stage
from forecaster.settings.config import load_config
from forecaster.settings.reports import Report
from forecaster.store.folder import DataFolder
from forecaster.store.phone_reports import Findings, add_report, phone_reports
from forecaster.training.field_trials import TrialWeather
from forecaster.training.intake import gather_trials
from tests.office import weather_table

DRY = {"station": "file:dry.csv"}
SUMMER_CROP = {"wheat_type": "", "resistance": "", "corn_residue": "", "flowering": ""}


def cells(row, names):
    return [row[name] for name in names.split()]


def counts_on(page, table):
    """Hits, misses, false alarms and correct lows, for each row of a table of the page."""
    body = re.search(f'<table id="{table}">(.*?)</table>', page, re.S)[1]
    return [list(map(int, re.findall(r"<td>(\d+)</td>", row))) for row in body.split("<tr")[2:]]


def change_store(office, statement):
    folder = DataFolder.of(load_config(office.config), office.data)
    with folder.writing() as engine, engine.begin() as connection:
        connection.execute(statement)


def test_each_field_is_counted_or_set_apart_and_only_unsprayed_wheat_is_a_trial(season, caplog):
    office = season.office
    office.write_weather(weather_table(days=60), "dead.csv")
    season.list_sites(
        {"site": "=hit", "name": "<b>Ole</b>", "public": "no"},
        {"site": "hit-at-10"},
        {"site": "false-alarm"},
        {"site": "miss"} | DRY,
        {"site": "low-1"} | DRY,
        {"site": "low-2"} | DRY,
        {"site": "sprayed"},
        {"site": "barley", "crop": "barley"},
        {"site": "unrated"},
        {"site": "don-only"},
        {"site": "early"},
        {"site": "dead", "station": "file:dead.csv"},
        {"site": "not-run", "flowering": "2019-05-25"},
        {"site": "undated", "flowering": ""},
        {"site": "maize", "crop": "maize"} | SUMMER_CROP,
    )
    season.run("06-10", "06-22")
    severity = {"=hit": 30, "hit-at-10": 10, "false-alarm": 9.9, "miss": 15, "low-1": 0}
    severity |= {"low-2": 2, "sprayed": 1, "barley": 20, "dead": 40, "not-run": 3, "undated": 5}
    season.report(
        *({"site": site, "severity": figure} for site, figure in severity.items()),
        {"site": "=hit", "date": "2019-06-25", "severity": 4, "incidence": 20},
        {"site": "low-1", "date": "2019-05-10", "sprayed": "yes"},
        {"site": "sprayed", "date": "2019-06-10", "sprayed": "yes"},
        {"site": "don-only", "incidence": 90, "don": 8},
        {"site": "early", "date": "2019-06-14", "severity": 0},
        {"site": "maize", "disease": "nlb", "severity": 12},
    )
    rows = season.verify()

    assert {site: row["result"] or row["set_apart"] for site, row in rows.items()} == {
        "'=hit": "hit",
        "hit-at-10": "hit",
        "false-alarm": "false alarm",
        "miss": "miss",
        "low-1": "correct low",
        "low-2": "correct low",
        "sprayed": "sprayed",
        "barley": "barley or durum",
        "unrated": "not rated",
        "don-only": "incidence or DON, but no severity",
        "early": "rated too soon after flowering",
        "dead": "no data at flowering",
        "not-run": "no nightly run at flowering",
        "undated": "no flowering date",
        "maize": "not a small grain",
    }
    assert cells(rows["'=hit"], "severity incidence rated_on") == ["30.0", "20.0", "2019-07-01"]
    assert cells(rows["sprayed"], "sprayed said_on_spray_day") == ["2019-06-10", "high"]
    assert cells(rows["low-1"], "sprayed other_sprays") == ["", "2019-05-10"]
    assert cells(rows["don-only"], "severity don") == ["", "8.0"]
    assert cells(rows["maize"], "severity nlb_severity") == ["", "12.0"]
    assert cells(rows["dead"], "hindsight_level hindsight_probability") == ["no_data", ""]
    said = {(r["site"], r["day"]): r for r in office.risks() if r["disease"] == "fhb"}
    assert float(rows["miss"]["said_probability"]) == said["miss", "2019-06-10"]["value"]
    assert float(rows["miss"]["hindsight_probability"]) == said["miss", "2019-06-22"]["value"]
    week = weather_table(-8, days=110).loc["2019-06-10T01:00Z":"2019-06-18T00:00Z"]
    assert float(rows["miss"]["temp_after_c"]) == pytest.approx(week.temp_c.mean(), abs=0.06)

    out, page = season.outcome.out, season.page
    assert "6 fields of unsprayed wheat: 2 hits, 1 miss, 1 false alarm, 2 correct lows" in out
    assert counts_on(page, "said-counts") == [[2, 1, 1, 2]] * 4
    for words in "too few to say", "replayed", "1 epidemic came in unsprayed wheat that had no":
        assert words in out
        assert words in page
    assert "AUC" not in page
    assert "&lt;b&gt;Ole" in page
    assert not list((office.data / "site").rglob("verify*"))

    for name in "wet.csv", "dry.csv", "dead.csv":
        (office.folder / name).unlink()
    trials = gather_trials([season.table], TrialWeather())
    assert trials.severity.tolist() == [30, 9.9, 10, 0, 2, 15, 3]
    assert len(set(trials.site_years)) == 2
    for line in "7 of its 15 rows", "sprayed: 1 (sprayed)", "too little weather: 1 (dead)":
        assert line in caplog.text
    scored = pd.read_csv(io.StringIO(office.cli("score", season.table).out), index_col="id")
    hindsight = float(rows["miss"]["hindsight_probability"])
    assert scored.probability["miss"] == pytest.approx(hindsight, abs=2e-4)
    assert (len(scored), scored.level["dead"]) == (14, "no_data")


@pytest.mark.slow
def test_without_a_run_on_the_day_the_next_in_time_is_taken_or_else_the_last_before(season):
    days = {"on-the-day": 10, "next": 11, "before": 15, "none": 17, "booked": 13}
    season.list_sites(*({"site": id_, "flowering": f"2019-06-{n}"} for id_, n in days.items()))
    season.run("06-10", "06-13", "06-30")
    rows = season.verify()
    taken = {site: row["said_on"][-2:] for site, row in rows.items()}
    assert taken == {"on-the-day": "10", "next": "13", "before": "13", "none": "", "booked": "13"}
    assert [site for site, row in rows.items() if row["said_3_days_before"]] == ["booked"]


@pytest.mark.slow
def test_a_backfill_gives_hindsight_and_trials_but_was_never_said(season):
    season.list_sites({"site": "a"}, {"site": "b"} | DRY)
    season.report({"site": "a", "severity": 30}, {"site": "b", "severity": 12})
    assert season.office.command("backfill", "--from", "2019-06-09", "--to", "2019-06-19").code == 0
    rows = season.verify()
    assert cells(rows["a"], "said_level result hindsight_level") == ["", "", "high"]
    assert 'id="said-counts"' not in season.page
    assert counts_on(season.page, "hindsight-counts")[0] == [1, 1, 0, 0]
    assert len(gather_trials([season.table], TrialWeather())) == 2


@pytest.mark.slow
@pytest.mark.parametrize("seasons_kept", [True, False])
def test_late_ratings_count_whatever_next_years_sheet_says(season, seasons_kept):
    season.list_sites(
        {"site": "rotated", "resistance": "MR"},
        {"site": "dropped", "resistance": ""},
        {"site": "phoned"},
    )
    season.run("06-10", "06-22")
    if not seasons_kept:
        change_store(season.office, text("DELETE FROM field_seasons"))
    season.list_sites(
        {"site": "rotated", "crop": "soybean"} | SUMMER_CROP,
        {"site": "phoned", "resistance": "VS", "flowering": "2020-06-15"} | DRY,
    )
    season.report(
        {"site": "rotated", "date": "2019-11-20", "severity": 12},
        {"site": "rotated", "date": "2020-02-03", "don": "2.5 ppm"},
        {"site": "dropped", "severity": 3},
        {"site": "phoned", "date": "2020-07-10", "severity": 77},
        {"site": "mistyped", "severity": 3},
    )
    made = {"reader": "a@example.org", "reader_name": "A", "made_at": datetime.now(UTC)}
    report = made | {"site": "phoned", "day": datetime(2019, 12, 1, tzinfo=UTC).date()}
    change_store(season.office, phone_reports.insert().values(**report, severity=25))
    withdrawn = {"severity": 1, "withdrawn_at": made["made_at"]}
    change_store(season.office, phone_reports.insert().values(**report, **withdrawn))

    rows = season.verify()
    names = "crop resistance assumed flowering result severity don"
    assert {site: cells(row, names) for site, row in rows.items()} == {
        "rotated": ["wheat", "MR", "", "2019-06-10", "hit", "12.0", "2.5"],
        "dropped": [
            "wheat",
            "S",
            "resistance",
            "2019-06-10",
            "false alarm",
            "3.0",
            "",
        ],
        "phoned": ["wheat", "S", "", "2019-06-10", "hit", "25.0", ""],
    }
    assert ("was not kept at the time" in season.outcome.out) is not seasons_kept
    assert re.findall(r"row \d", season.outcome.err) == ["row 6"]
    assert len(gather_trials([season.table], TrialWeather())) == 3


@pytest.mark.slow
def test_a_rating_that_is_corrected_after_the_last_run_replaces_the_stored_one(season):
    season.list_sites({"site": "a"}, {"site": "b"})
    season.report({"site": "a", "severity": 45}, {"site": "b", "severity": 20})
    season.run("06-10", "07-02")
    season.report({"site": "a", "severity": 4.5}, *({"site": "b", "severity": n} for n in (20, 10)))
    assert [row["severity"] for row in season.verify().values()] == ["4.5", "15.0"]
    season.report()
    assert [row["severity"] for row in season.verify().values()] == ["45.0", "20.0"]


@pytest.mark.slow
def test_a_field_that_is_dropped_with_its_rows_keeps_its_rating(season):
    ratings = [{"site": id_, "severity": n} for id_, n in (("a", 45), ("b", 20), ("c", 3))]
    season.list_sites({"site": "a"}, {"site": "b"}, {"site": "c"})
    season.report(*ratings)
    season.run("06-10", "07-02")
    season.list_sites({"site": "a"}, {"site": "b"})
    season.report(*ratings[:2])
    assert [row["severity"] for row in season.verify().values()] == ["45.0", "20.0", "3.0"]


@pytest.mark.slow
def test_a_rating_typed_after_its_field_is_dropped_outlasts_the_table(season):
    season.list_sites({"site": "a"}, {"site": "b"})
    season.run("06-10")
    season.list_sites({"site": "a"})
    for severity in (45, 4.5):
        season.report({"site": "B", "severity": severity})
        season.office.command("run", "--as-of", "2019-07-02T10:00Z")
    season.report()
    season.run("07-03")
    assert season.verify()["b"]["severity"] == "4.5"


@pytest.mark.slow
def test_a_stage_dates_a_field_well_enough_to_learn_from_and_degree_days_do_not(season, caplog):
    sown = {"flowering": "", "planting": "2019-04-10"}
    season.list_sites({"site": "staged"} | sown, {"site": "guessed"} | sown)
    season.run("06-10", "06-15", "06-20", "07-02")
    season.report(
        {"site": "staged", "date": "2019-06-15", "stage": "Feekes 10.5.1"},
        *({"site": id_, "date": "2019-07-08", "severity": 20} for id_ in ("staged", "guessed")),
    )
    rows = season.verify()
    assert rows["guessed"]["flowering_basis"] == "degree_days"
    assert "2019-06-13" <= rows["staged"]["flowering"] <= "2019-06-15"
    assert gather_trials([season.table], TrialWeather()).ids.tolist() == ["staged (2019)"]
    assert "flowering date too uncertain: 1 (guessed)" in caplog.text


@pytest.mark.slow
def test_results_go_neither_into_the_map_nor_over_the_offices_files(season):
    office = season.office
    season.list_sites({"site": "a"})
    assert office.command("verify", 2019).code == 2
    season.run("06-10")
    refusals = {
        "public map": office.data / "site" / "results",
        "your own files": office.folder / "scouting.csv",
        "should be a folder": office.config,
    }
    for words, out in refusals.items():
        outcome = office.command("verify", 2019, "--out", out)
        assert (outcome.code, words in outcome.err) == (2, True)
    assert "No site had a disease in season in 2018" in office.command("verify", 2018).err

    assert office.command("verify", 2019, "--out", office.folder / "x" / "a.xlsx").code == 0
    assert (office.folder / "x" / "a.html").is_file()
    assert office.cli("score", office.folder / "x" / "a.xlsx").out.endswith("a,,no_data\n")


@pytest.mark.slow
def test_an_office_with_no_small_grain_gets_its_own_diseases_levels_sprays_and_ratings(season):
    maize = {"crop": "maize", "planting": "2019-04-20"} | SUMMER_CROP
    season.list_sites({"site": "a"} | maize, {"site": "b"} | maize)
    season.run("06-29", "06-30", "07-01")
    season.report(
        {"site": "a", "date": "2019-06-30", "disease": "nlb", "sprayed": "yes"},
        {"site": "b", "date": "2019-08-20", "disease": "nlb", "severity": 8},
    )
    rows = season.verify()
    levels = [
        r["level"] for r in season.office.risks() if (r["site"], r["disease"]) == ("a", "nlb")
    ]
    assert levels == ["high"] * 3
    names = "nlb_first_warned nlb_days_warned nlb_sprayed nlb_said_on_spray_day nlb_severity"
    assert cells(rows["a"], names) == ["2019-06-29", "3", "2019-06-30", "high", ""]
    assert cells(rows["b"], names) == ["2019-06-29", "3", "", "", "8.0"]
    assert 'id="hindsight"' not in season.page
    trained = season.office.cli("train", season.table, "--out", season.office.folder / "model")
    assert (trained.code, "not a small grain: 2" in trained.err) == (2, True)


@pytest.mark.slow
def test_a_season_may_be_verified_before_its_fields_have_flowered(season):
    season.list_sites({"site": "a"}, {"site": "late", "flowering": "2019-09-20"})
    season.run("06-02")
    assert [cells(row, "said_on hindsight_probability") for row in season.verify().values()] == [
        ["", ""]
    ] * 2


@pytest.mark.slow
def test_with_enough_stations_the_models_are_compared_and_equals_are_not_told_apart(season):
    sites = []
    for number in range(20):
        name = f"{number}.csv"
        (season.office.folder / name).symlink_to("wet.csv" if number % 2 else "dry.csv")
        sites.append({"site": number, "station": f"file:{name}"})
    season.list_sites(*sites)
    season.run("06-10")
    season.report(*({"site": number, "severity": 30 * (number % 2)} for number in range(20)))
    season.verify()
    assert counts_on(season.page, "said-counts")[0] == [10, 0, 0, 10]
    assert "do not tell the two models apart" in season.outcome.out
    assert season.page.count("1.00<small>(1.00 to 1.00)") == 2


@pytest.mark.slow
def test_don_that_comes_after_the_field_is_soybean_outlasts_the_table(season):
    season.list_sites({"site": "a"})
    season.run("06-10")
    season.list_sites({"site": "a", "crop": "soybean"} | SUMMER_CROP)
    season.report({"site": "a", "date": "2019-07-20", "severity": 12, "don": 2.5})
    season.run("07-21")
    season.report()
    season.run("07-22")
    row = season.verify()["a"]
    assert (row["crop"], float(row["don"]), row["result"]) == ("wheat", 2.5, "hit")


@pytest.mark.slow
def test_a_spray_is_known_after_its_cell_is_tidied_or_its_field_dropped(season, time_machine):
    sprayed = {"sprayed": "2019-06-10"}
    season.list_sites({"site": "a"} | sprayed, {"site": "b"} | sprayed, {"site": "c"})
    season.run("06-10")
    season.list_sites({"site": "a", "sprayed": "no"}, {"site": "c"})
    time_machine.move_to("2019-07-10T12:00Z")
    assert [row["sprayed"] for row in season.verify().values()] == ["2019-06-10"] * 2 + [""]


@pytest.mark.slow
def test_a_harvest_by_phone_closes_the_season_for_verify_and_backfill(season, time_machine):
    season.list_sites({"site": "a"})
    season.run("06-10")
    harvest = Findings(Report("a", date(2019, 7, 18), parse_stage("harvested", ("wheat",))))
    folder = DataFolder.of(load_config(season.office.config), season.office.data)
    with folder.writing() as engine, engine.begin() as connection:
        add_report(connection, harvest, "ann@example.org", "Ann", datetime.now(UTC))
    season.list_sites({"site": "a", "resistance": "MR"})
    time_machine.move_to("2019-07-20T12:00Z")
    assert season.verify()["a"]["resistance"] == "S"
    days = "--from", "2019-06-10", "--to", "2019-06-10"
    assert season.office.command("backfill", *days).code == 0
    risks = pd.read_csv(io.StringIO(season.office.command("export", "risk").out))
    assert list(risks.query("hindsight").resistance) == ["S"]


@pytest.mark.slow
def test_a_replay_is_verified_where_it_was_run(season, cli):
    season.list_sites({"site": "a"})
    config = "--config", season.office.config
    assert cli("run", *config, "--as-of", "2019-06-10T10:00Z").code == 0
    assert cli("verify", 2019, *config).code == 0
    assert (load_config(season.office.config).replay_dir / "verify" / "verify-2019.csv").exists()
