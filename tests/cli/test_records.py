import io
from functools import partial

import pandas as pd
import pytest
from openpyxl import load_workbook

from tests.office import weather_table

HOSTILE = '=HYPERLINK("x")'


@pytest.fixture
def season(office):
    office.configure('subscribers = "people.csv"')
    office.write_table("people.csv", [{"email": "agent@example.org", "level": "low"}])
    office.write_weather(weather_table(dampness=2))
    office.write_sites(
        {"site": "dated", "flowering": "2019-06-18", "planting": "2019-05-05"},
        {"site": "sown", "crop": "wheat", "planting": "2019-04-05"},
        {"site": HOSTILE},
    )
    return office


@pytest.mark.slow
def test_a_backfill_says_what_each_night_would_have_and_tells_nobody(season):
    outcome = season.command("backfill", "--from", "2019-06-01", "--to", "2019-06-25")
    assert (outcome.code, "100%" in outcome.err) == (0, True)
    assert (season.mail(), (season.data / "site").exists()) == ([], False)
    days = ["2019-06-01", "2019-06-08", "2019-06-15", "2019-06-25"]
    for day in days:
        season.replay(f"{day}T08:00Z")

    rows = season.risks()
    backfilled = [row | {"hindsight": 0} for row in rows if row["hindsight"]]
    assert len(backfilled) == 25 * (4 + 1 + 4)
    assert [row for row in backfilled if row["day"] in days] == [
        r for r in rows if not r["hindsight"]
    ]
    assert {row["level"] for row in backfilled} >= {"off_season", "moderate", "high"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Name the season"),
        (["2999"], "no past night"),
        (["--from", "2001-01-01"], "at most 366"),
        (["--from", "1/6/2019"], "not a date"),
    ],
)
def test_an_unclear_backfill_is_refused(season, arguments, cause):
    outcome = season.command("backfill", *arguments)
    assert (outcome.code, cause in outcome.err, season.data.exists()) == (2, True, False)


def test_csv_and_xlsx_hold_the_stored_risk_and_no_formula(season):
    season.replay("2019-06-19")
    feed = season.replay("2019-06-20")
    printed = pd.read_csv(io.StringIO(season.command("export", "--from", "2019-06-20").out))
    assert set(printed.site) == {"dated", "sown", f"'{HOSTILE}"}
    dated = printed.query("site == 'dated' and level != 'off_season'")
    assert dated.value.tolist() == [feed["dated"]["fhb_probability"], feed["dated"]["nlb_index"]]

    for name, read in (
        ("risk.xlsx", partial(pd.read_excel, engine="openpyxl")),
        ("risk.csv", pd.read_csv),
    ):
        assert (
            season.command("export", "--from", "2019-06-20", "-o", season.folder / name).code == 0
        )
        columns = ["site", "level", "value", "reason"]
        pd.testing.assert_frame_equal(read(season.folder / name)[columns], printed[columns])
    cells = [cell for row in load_workbook(season.folder / "risk.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n", "d", "b"}


def test_weather_and_runs_are_exported(season):
    season.replay("2019-06-20")
    day = ("--from", "2019-06-10", "--to", "2019-06-10")
    hours = pd.read_csv(
        io.StringIO(season.command("export", "weather", "--site", "dated", *day).out)
    )
    expected = weather_table(dampness=2).loc["2019-06-10 01:00":"2019-06-11 00:00"]
    assert hours.temp_c.tolist() == expected.temp_c.tolist()
    assert (hours.time[0], set(hours.origin)) == ("2019-06-10T01:00Z", {"observed"})
    runs = pd.read_csv(io.StringIO(season.command("export", "runs").out))
    assert runs[["kind", "as_of", "sites"]].values.tolist() == [
        ["replay", "2019-06-21T00:00:00Z", 3]
    ]


def test_each_station_of_a_weather_export_has_its_own_hours(office, monkeypatch):
    monkeypatch.setattr("forecaster.export.weather._STATIONS_AT_ONCE", 2)
    tables = {f"file:{seed}.csv": weather_table(seed=seed) for seed in (1, 2, 3)}
    for station, table in tables.items():
        office.write_weather(table, station.removeprefix("file:"))
    office.write_sites(*({"site": key[5], "station": key} for key in tables))
    office.replay("2019-06-20")
    day = ("--from", "2019-06-10", "--to", "2019-06-10")
    hours = pd.read_csv(io.StringIO(office.command("export", "weather", *day).out))
    assert hours.groupby("station").temp_c.agg(list).to_dict() == {
        station: table.temp_c["2019-06-10 01:00":"2019-06-11 00:00"].tolist()
        for station, table in tables.items()
    }


def test_a_refused_export_leaves_the_old_file(season, monkeypatch):
    season.replay("2019-06-20")
    monkeypatch.setattr("forecaster.export.writing.MAX_XLSX_ROWS", 2)
    (old := season.folder / "risk.xlsx").write_text("old")
    for arguments, cause in (
        (["-o", old], "do not fit"),
        (["--site", "nope"], "'nope'"),
        (["-o", season.folder / "sites.csv"], "your own"),
    ):
        outcome = season.command("export", *arguments)
        assert (outcome.code, cause in outcome.err) == (2, True)
    assert old.read_text() == "old"
