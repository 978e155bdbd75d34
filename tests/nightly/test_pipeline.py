import gzip
import json
import shutil
from datetime import UTC, datetime

import pandas as pd
import pytest

from forecaster.models.levels import Level
from forecaster.nightly.pipeline import run_night
from forecaster.settings.setup import load_setup
from forecaster.store.folder import DataFolder
from forecaster.store.runs import RunKind
from tests.office import weather_table

NIGHT = "2019-06-20T08:00Z"


@pytest.fixture
def damp(office):
    """Two damp fields, one of them on a station of its own, and a subscriber."""
    office.configure('subscribers = "people.csv"\noperator = "admin@example.org"')
    office.write_table("people.csv", [{"email": "agent@example.org"}])
    office.write_weather(weather_table(dampness=5))
    office.write_weather(weather_table(dampness=5, seed=2), "other.csv")
    office.write_sites(
        {"site": "a", "flowering": "2019-06-18"},
        {"site": "b", "flowering": "2019-06-17", "station": "file:other.csv"},
    )
    return office


def test_a_run_stores_publishes_and_alerts_and_a_second_changes_nothing(damp):
    feed, risks, mail = damp.replay(NIGHT), damp.risks(), damp.mail()
    assert [(r["site"], r["day"], r["disease"]) for r in risks] == [
        (site, "2019-06-20", disease)
        for site in "ab"
        for disease in ("fhb", "gray_leaf_spot", "nlb", "tar_spot")
    ]
    assert (risks[0]["level"], risks[0]["value"]) == ("high", feed["a"]["fhb_probability"])
    assert (risks[2]["value"], risks[2]["station"]) == (feed["a"]["nlb_index"], "file:weather.csv")
    assert [message["To"] for message in mail] == ["agent@example.org"]

    assert (damp.replay(NIGHT), damp.risks(), len(damp.mail())) == (feed, risks, 1)


def test_each_night_is_kept(damp):
    damp.replay("2019-06-19T08:00Z")
    first = damp.risks()
    damp.replay(NIGHT)
    assert [row for row in damp.risks() if row["day"] == "2019-06-19"] == first
    assert len(damp.risks()) == 2 * len(first)


def test_a_replay_sees_no_later_weather(damp):
    whole = damp.replay(NIGHT)
    later = weather_table(dampness=5)
    later.loc["2019-06-20 09:00":] = weather_table(dampness=-9, seed=9)
    damp.write_weather(later)
    assert damp.replay(NIGHT) == whole


def test_a_corrected_file_replaces_what_was_stored_and_a_shortened_one_loses_nothing(damp):
    whole = damp.replay(NIGHT)
    damp.write_weather(weather_table(dampness=5).loc["2019-06-18":])
    assert damp.replay(NIGHT) == whole
    damp.write_weather(
        weather_table(dampness=5).drop(
            pd.date_range("2019-04-01", "2019-06-18", freq="h", tz="UTC")
        )
    )
    assert damp.replay(NIGHT) == whole
    damp.write_weather(weather_table(dampness=-7))
    assert damp.replay(NIGHT)["a"]["fhb_level"] == "low"


@pytest.mark.parametrize(
    "content", [None, b"", b"\x1f\x8bnot gzip", b"time,temp_c\n2019-06-01T01:00Z,5"]
)
def test_a_bad_station_fails_alone(damp, content):
    other = damp.folder / "other.csv"
    other.unlink() if content is None else other.write_bytes(content)
    outcome = damp.command("run", "--as-of", NIGHT)
    assert outcome.code == 1
    assert "other.csv" in outcome.err
    assert [site["fhb_level"] for site in damp.feed().values()] == ["high", "no_data"]
    assert "other.csv" not in (damp.data / "site" / "risk.geojson").read_text()
    assert "other.csv" in damp.command("status").out


def test_a_map_that_cannot_be_written_holds_back_neither_risk_nor_alerts(damp):
    damp.data.mkdir()
    (damp.data / "site").write_text("in the way")
    outcome = damp.command("run", "--as-of", NIGHT)
    assert (outcome.code, "site: Not a directory" in outcome.err) == (1, True)
    assert (len(damp.risks()), [message["To"] for message in damp.mail()]) == (
        8,
        ["agent@example.org"],
    )


def test_rows_deleted_from_a_file_are_forgotten_but_not_the_time_between_two_files(damp):
    weather = weather_table(dampness=5)
    damp.write_sites({"site": "a", "flowering": "2019-06-18", "station": "file:log-*.csv"})
    damp.write_weather(weather.loc[:"2019-06-05"], "log-archive.csv")
    damp.write_weather(weather.loc["2019-06-06":], "log-current.csv")
    whole = damp.replay(NIGHT)
    current = weather.loc["2019-06-12":]
    damp.write_weather(current, "log-current.csv")
    assert damp.replay(NIGHT) == whole
    damp.write_weather(
        current.drop(current.loc["2019-06-14":"2019-06-16"].index), "log-current.csv"
    )
    assert damp.replay(NIGHT)["a"]["fhb_level"] == "no_data"


def test_the_result_does_not_depend_on_the_batches(damp, monkeypatch):
    together = damp.replay(NIGHT)
    monkeypatch.setattr("forecaster.nightly.plan.BATCH_STATIONS", 1)
    assert damp.replay(NIGHT) == together


def test_a_private_sites_name_for_a_shared_station_is_not_published(damp):
    damp.write_sites({"site": "a", "public": "no", "station_name": "Secret farm"}, {"site": "b"})
    assert damp.replay(NIGHT)["b"]["station"].startswith("Local station")


def test_a_replay_refuses_a_live_store(damp, monkeypatch):
    setup = load_setup(damp.config)
    night = datetime(2019, 6, 20, 8, tzinfo=UTC)
    run_night(setup, DataFolder.of(setup.config, damp.data), RunKind.LIVE, night)
    before = damp.risks(), damp.feed(), len(damp.mail())
    outcome = damp.command("run", "--as-of", "2019-06-10")
    assert (outcome.code, "holds live runs" in outcome.err) == (2, True)
    assert (damp.risks(), damp.feed(), len(damp.mail())) == before

    monkeypatch.setenv("FORECASTER_DATABASE_URL", f"sqlite:///{damp.folder}/elsewhere.db")
    assert (damp.command("run", "--as-of", "2019-06-10").code, damp.feed()) == (2, before[1])


def test_a_live_run_refuses_a_replays_store(damp):
    damp.replay(NIGHT)
    outcome = damp.command("run")
    assert (outcome.code, "holds replay runs" in outcome.err) == (2, True)


def test_two_runs_never_overlap(damp):
    with DataFolder.of(load_setup(damp.config).config, damp.data).writing():
        outcome = damp.command("run", "--as-of", NIGHT)
    assert (outcome.code, "Another run" in outcome.err) == (1, True)
    assert damp.mail() == []
    assert damp.replay(NIGHT)["a"]["fhb_level"] == "high"


@pytest.mark.parametrize(
    "when", ["yesterday", "07/06/2019", "2019-06-07T08:00", "2999-01-01", "0001-01-01"]
)
def test_an_unclear_as_of_is_refused(damp, when):
    outcome = damp.command("run", "--as-of", when)
    assert (outcome.code, "--as-of" in outcome.err, damp.data.exists()) == (2, True, False)


def test_the_summary_keeps_a_sites_id_as_text(office):
    office.write_weather()
    office.write_sites({"site": "[bold]x[/oops] :smile:"})
    assert "[bold]x[/oops] :smile:" in office.command("run", "--as-of", NIGHT).out


def test_the_demo_shows_every_level_and_always_says_that_it_is_simulated(
    cli, tmp_path, monkeypatch
):
    monkeypatch.setenv("FORECASTER_DATABASE_URL", f"sqlite:///{tmp_path}/real.db")
    outcome = cli("demo", "--data-dir", tmp_path / "demo")
    assert (outcome.code, "SIMULATED" in outcome.out) == (0, True)
    assert not (tmp_path / "real.db").exists()

    feed = json.loads((tmp_path / "demo" / "site" / "risk.geojson").read_bytes())
    sites = [feature["properties"] for feature in feed["features"]]
    assert feed["simulated"] and all(site["simulated"] for site in sites)
    assert feed["credits"] == []
    assert len(sites) >= 30
    assert {site["fhb_level"] for site in sites} == {level.label for level in Level}
    assert [site["site"] for site in sites if site["fhb_filled_share"]] == ["brookings"]
    assert feed["notes"]
    assert {site["nlb_level"] for site in sites} >= {"low", "moderate"}
    assert any(site["fhb_forecast_share"] for site in sites)
    counties = (tmp_path / "demo" / "site" / "surface" / "counties.csv").read_text("utf-8-sig")
    assert all(f",{level}," in counties for level in ("low", "moderate", "high"))
    assert counties.count(",true,") == counties.count("\n") - 1
    mail = list((tmp_path / "demo" / "mail").glob("*.eml"))
    assert mail and all("simulated" in file.read_text().lower() for file in mail)


@pytest.mark.slow
def test_without_the_grids_libraries_the_demo_has_its_sites_alone(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("forecaster.settings.grid.find_spec", lambda name: None)
    assert cli("demo", "--data-dir", tmp_path).code == 0
    assert list(tmp_path.glob("site/sites/*")) and not list(tmp_path.glob("site/surface/*"))


class TestOnRealWeather:
    @pytest.fixture
    def example(self, office, reference_data):
        office.config = reference_data.parent / "examples" / "replay-2019" / "forecaster.toml"
        return office

    def test_the_2019_season_and_the_next(self, example):
        june = example.replay("2019-06-07")
        assert june["louisville"]["fhb_level"] == "off_season"
        assert june["milwaukee"]["fhb_reason"].startswith("Outlook for wheat flowering on 7 June")
        assert (june["kansas-city"]["fhb_level"], june["pasco"]["fhb_level"]) == ("high", "low")
        assert {message["To"].addresses[0].addr_spec for message in example.mail()} >= {
            "all@example.org"
        }

        for as_of in ("2019-07-05T08:00Z", "2019-07-05"):
            july = example.replay(as_of)
            assert july["fargo-wheat"]["fhb_horizon"] == (7 if as_of == "2019-07-05" else 0)
            assert july["fargo-maize"]["nlb_index"] > 0
            assert not any("no_data" in (s["fhb_level"], s["nlb_level"]) for s in july.values())

        omaha = example.replay("2020-06-07")["omaha"]
        assert omaha["fhb_flowering_basis"] == "degree_days"
        assert "last season's" in omaha["fhb_notes"]

    def test_cutting_the_files_off_at_the_as_of_time_changes_nothing(
        self, example, reference_data, tmp_path, monkeypatch
    ):
        whole = example.replay("2019-07-05T08:00Z")
        copy = shutil.copytree(example.config.parent, tmp_path / "cut" / "examples" / "replay")
        files = tmp_path / "cut" / "data" / "weather" / "isd_lite"
        files.mkdir(parents=True)
        for path in (reference_data / "weather" / "isd_lite").glob("*-2019.gz"):
            lines = gzip.decompress(path.read_bytes()).splitlines(keepends=True)
            kept = b"".join(line for line in lines if line[:13] <= b"2019 07 05 08")
            (files / path.name).write_bytes(gzip.compress(kept, 1))
        monkeypatch.delenv("FORECASTER_DATABASE_URL", raising=False)
        example.config, example.data = copy / "forecaster.toml", tmp_path / "cut" / "store"
        assert example.replay("2019-07-05T08:00Z") == whole
