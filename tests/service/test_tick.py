from datetime import UTC, datetime, timedelta

import pytest

from forecaster.service.status import read_status
from forecaster.service.tick import report_killed
from forecaster.settings.setup import load_setup
from forecaster.store.folder import DataFolder
from tests.mock_feeds import Failure
from tests.office import OFFLINE


def run_times(office):
    return [str(row["as_of"])[:16] for row in office.query("SELECT as_of FROM runs ORDER BY id")]


def told_operator(office):
    messages = [message for message in office.mail() if message["To"] == "admin@example.org"]
    return [message["Subject"] for message in sorted(messages, key=lambda m: m["Date"].datetime)]


def folder_of(office):
    return DataFolder.of(load_setup(office.config).config, office.data)


def test_it_runs_at_start_then_pulls_until_the_next_night_and_catches_up(live, feeds):
    live.tick("2024-06-10T15:00Z")
    asked = len(feeds.iem.requests)
    live.tick("2024-06-11T07:10Z")
    assert len(feeds.iem.requests) > asked
    for moment in ("2024-06-11T08:00Z", "2024-06-11T08:10Z", "2024-06-15T20:10Z"):
        live.tick(moment)
    assert run_times(live) == ["2024-06-10 15:00", "2024-06-11 08:00", "2024-06-15 20:10"]
    assert live.feed()["omaha"]["fhb_horizon"] == 7
    assert told_operator(live) == []


@pytest.mark.parametrize(
    ("run_at", "start", "expected"),
    [
        ("02:30", "2024-03-09T12:00Z", ["03-10 03:30", "03-11 02:30"]),
        ("01:30", "2024-11-02T12:00Z", ["11-03 01:30", "11-04 01:30"]),
        ("03:00", "2024-11-02T12:00Z", ["11-03 03:00", "11-04 03:00"]),
    ],
)
def test_each_night_falls_due_once_across_daylight_saving(office, run_at, start, expected):
    office.configure(tables=f'{OFFLINE}[service]\nrun_at = "{run_at}"')
    office.write_sites({"site": "chicago"})
    setup, now = load_setup(office.config), datetime.fromisoformat(start)
    last_run, end, runs = now, now + timedelta(2), []
    while (now := setup.config.service.next_tick(now, setup.zone)) < end:
        if last_run < setup.config.service.last_run_time(now, setup.zone):
            last_run = now
            runs.append(f"{now.astimezone(setup.zone):%m-%d %H:%M}")
    assert runs == expected


@pytest.mark.slow
@pytest.mark.parametrize("lost", ["site", "site/current.js"], ids=["restored", "upgraded"])
def test_a_map_that_is_gone_or_an_earlier_releases_is_made_anew_at_once(live, lost):
    live.tick("2024-06-10T08:00Z")
    mailed = len(live.mail())
    (live.data / lost).rename(live.folder / "aside")
    live.tick("2024-06-10T15:10Z")
    live.tick("2024-06-10T16:10Z")
    assert run_times(live) == ["2024-06-10 08:00", "2024-06-10 15:10"]
    assert live.feed()["fargo"]["date"] == "2024-06-10"
    assert len(live.mail()) == mailed


def test_it_waits_for_a_run_started_by_hand(live):
    with folder_of(live).writing():
        live.tick("2024-06-10T08:00Z")
    assert (run_times(live), live.mail()) == ([], [])
    live.tick("2024-06-10T08:10Z")
    assert run_times(live) == ["2024-06-10 08:10"]


@pytest.mark.parametrize(
    ("broken", "edit"),
    [
        ("sites.csv", "{}what,is,this"),
        ("people.csv", "{}nobody"),
        ("forecaster.toml", "{}what,is,this"),
        ("forecaster.toml", 'cluster = "tcp://127.0.0.1:1"\ncluster_size = 2\n{}'),
    ],
)
def test_edits_apply_and_a_broken_one_leaves_the_last_valid_files(live, broken, edit):
    live.tick("2024-06-10T08:00Z")
    live.write_sites(*live.sites, live.sites[0] | {"site": "new", "flowering": "2024-06-11"})
    live.tick("2024-06-11T08:00Z")
    assert live.feed()["new"]["fhb_probability"] > 0

    good = (live.folder / broken).read_text()
    (live.folder / broken).write_text(edit.format(good))
    live.tick("2024-06-11T09:10Z")
    live.tick("2024-06-12T08:00Z")
    assert live.feed()["new"]["date"] == "2024-06-12"
    (live.folder / broken).write_text(good)
    live.tick("2024-06-12T09:10Z")
    problem, mended = told_operator(live)
    assert "settings have problems" in problem and "valid again" in mended


def test_with_every_feed_down_it_publishes_retries_fails_health_and_tells_the_operator_once(
    live, feeds
):
    live.tick("2024-06-10T08:00Z")
    feeds.fail(Failure.SERVER_ERROR)
    for moment in (
        "2024-06-11T08:00Z",
        "2024-06-11T09:10Z",
        "2024-06-11T20:10Z",
        "2024-06-13T08:00Z",
    ):
        live.tick(moment)
    fargo = live.feed()["fargo"]
    assert (fargo["date"], fargo["fhb_level"]) == ("2024-06-13", "no_data")
    assert fargo["last_observed"].startswith("2024-06-10")
    config = load_setup(live.config).config
    assert not read_status(config, folder_of(live), feeds.now).healthy
    assert "IEM" in live.command("status").out

    feeds.recover()
    live.tick("2024-06-13T20:10Z")
    assert live.feed()["fargo"]["fhb_probability"] > 0
    assert read_status(config, folder_of(live), feeds.now).healthy
    failed, recovered = told_operator(live)
    assert "failed" in failed and "recovered" in recovered


def test_a_run_that_cannot_publish_is_reported_and_retried(live):
    live.data.mkdir()
    (live.data / "site").write_text("in the way")
    for moment in ("2024-06-10T08:00Z", "2024-06-10T09:10Z"):
        with pytest.raises(OSError):
            live.tick(moment)
    assert "failed" in live.command("status").out
    (live.data / "site").unlink()
    live.tick("2024-06-10T10:10Z")
    failed, recovered = told_operator(live)
    assert "failed" in failed and "recovered" in recovered


def test_a_station_far_from_its_site_is_said_to_be(live):
    live.write_sites(live.sites[1] | {"station": "iem:FAR"})
    live.tick("2024-06-10T08:00Z")
    assert "The station is 629 km away" in live.feed()["omaha"]["fhb_notes"]


def test_a_killed_run_is_reported(live):
    live.tick("2024-06-10T08:00Z")
    now = datetime(2024, 6, 11, 8, tzinfo=UTC)
    report_killed(load_setup(live.config).config, folder_of(live), 9, now)
    (subject,) = told_operator(live)
    assert "failed" in subject


@pytest.mark.slow
def test_a_season_with_outages_agrees_with_one_backfill(live, feeds):
    start = datetime(2024, 5, 25, 8, tzinfo=UTC)
    live.write_sites(*live.sites, live.sites[0] | {"site": "dated", "flowering": "2024-06-25"})
    feeds.stations["FAR"].outages.append((start + timedelta(50), start + timedelta(52)))
    failures = {
        4: Failure.SERVER_ERROR,
        20: Failure.CUT_OFF,
        21: Failure.CUT_OFF,
        33: Failure.EMPTY_BODY,
    }
    for night in range(70):
        feeds.recover()
        if night in failures:
            feeds.fail(failures[night])
        if night not in (12, 13, 14, 40):
            live.tick(start + timedelta(night))
    nightly = live.risks()

    live.data = live.folder / "backfill"
    assert live.command("backfill", "--from", "2024-05-25", "--to", "2024-08-02").code == 0
    backfilled = {(r["site"], r["day"], r["disease"]): r for r in live.risks() if r["hindsight"]}

    observed = [row for row in nightly if row["filled_share"] == 0 == row["forecast_share"]]
    assert len([row for row in observed if row["disease"] == "fhb"]) > 20
    for row in observed:
        assert backfilled[row["site"], row["day"], row["disease"]] | {"hindsight": 0} == row
    forecast = [row for row in nightly if row["forecast_share"]]
    assert {row["disease"] for row in forecast} == {"fhb", "nlb", "tar_spot", "gray_leaf_spot"}
