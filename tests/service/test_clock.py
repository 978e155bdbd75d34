"""A clock that is wrong for a while. The weather services keep the true time."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from sqlalchemy import select

from forecaster.nightly.clock import WrongClockError
from forecaster.service.status import read_status
from forecaster.service.status_text import describe
from forecaster.service.tick import tick
from forecaster.settings.config import load_config
from forecaster.store.feeds import load_sources
from forecaster.store.folder import DataFolder
from forecaster.store.schema import UtcTime, all_tables
from forecaster.store.weather import load_hours
from tests.mail_server import mail_server
from tests.office import OFFLINE
from tests.service.conftest import KEYS
from tests.service.test_web import wait_until

NIGHT = datetime(2024, 6, 10, 8, tzinfo=UTC)
HOUR, DAY = timedelta(hours=1), timedelta(1)
AGENT, OPERATOR = "agent@example.org", "admin@example.org"


@pytest.fixture
def service(live, feeds):
    """`service.at(moment, error)` is a tick at that true time, by a clock that is so far ahead.

    The weather services do not tell the time, unless a test has them do so.
    """
    feeds.tell_the_time = False
    with mail_server() as inbox:
        mail = f'host = "127.0.0.1"\nport = {inbox.port}\nsecurity = "none"\nsender = "a@b.org"'
        live.configure(KEYS, f"{feeds.config()}[mail]\n{mail}")
        live.write_table("people.csv", [{"email": AGENT, "level": "low"}])

        def at(moment, error=timedelta()):
            feeds.now = moment
            tick(live.config, live.data, moment + error)

        live.at, live.inbox = at, inbox
        yield live


def subjects(service, to):
    return [mail["Subject"] for mail in service.inbox.accepted if mail["To"] == to]


def of_the_clock(service):
    return [text.partition(" (")[0] for text in subjects(service, OPERATOR) if "clock" in text]


def folder_of(service):
    return DataFolder.of(load_config(service.config), service.data)


def status_at(service, now):
    return read_status(load_config(service.config), folder_of(service), now)


def published_as_of(service):
    feed = json.loads((service.data / "site" / "risk.geojson").read_bytes())
    return datetime.fromisoformat(feed["as_of"])


def assert_nothing_after(service, now):
    # The first two are by the real clock, which these tests leave alone.
    exempt = "started_at", "finished_at", "stale_at"
    with folder_of(service).reading() as engine, engine.connect() as connection:
        for column in (column for table in all_tables() for column in table.c):
            if isinstance(column.type, UtcTime) and column.name not in exempt:
                assert not connection.execute(select(column).where(column > now)).all(), column
        sources = load_sources(connection)
        assert max(end for s in sources.values() for _, end in s.settled) < now.toordinal()
        assert not load_hours(connection, list(sources), now.date() + 2 * DAY, 9).reported.any()
    assert max(row["day"] for row in service.risks()) == str(now.date())


@pytest.mark.parametrize(
    "errors",
    [
        [5 * DAY],
        pytest.param([22 * HOUR], marks=pytest.mark.slow),
        pytest.param([5 * DAY] * 3, marks=pytest.mark.slow),
        pytest.param([5 * DAY, 1100 * DAY], marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_it_recovers_at_the_next_tick_from_a_clock_that_was_ahead(service, errors):
    service.at(now := NIGHT)
    for error in errors:
        service.at(now := now + 3 * HOUR, error)
    now += HOUR
    verdict = next(describe(status_at(service, now)))
    assert verdict.startswith("NOT HEALTHY. The clock is wrong") and " -" not in verdict

    service.at(now)
    assert published_as_of(service) == now and status_at(service, now).healthy
    assert_nothing_after(service, now)
    service.at(now + HOUR)
    service.at(NIGHT + DAY)
    assert published_as_of(service) == NIGHT + DAY
    assert of_the_clock(service) == ["The clock was ahead"]


@pytest.mark.slow
def test_a_run_under_a_wrong_clock_that_looked_good_is_not_called_healthy(service):
    service.at(NIGHT + 5 * DAY)
    assert status_at(service, NIGHT + 5 * DAY).healthy
    assert not status_at(service, NIGHT).healthy
    service.at(NIGHT)
    assert published_as_of(service) == NIGHT and status_at(service, NIGHT).healthy


@pytest.mark.slow
@pytest.mark.parametrize("error", [5 * DAY, 30 * DAY, 1100 * DAY], ids=str)
@pytest.mark.parametrize("mail_is_down", [False, True])
def test_later_nights_are_as_if_the_clock_had_never_been_ahead(
    service, error, mail_is_down, request, monkeypatch
):
    def season(wrong):
        service.inbox.accepted.clear()
        service.at(NIGHT)
        if wrong:
            service.inbox.data_reply = "451 Later" if mail_is_down else None
            service.at(NIGHT + HOUR, error)
            service.inbox.data_reply = None
        service.at(NIGHT + 2 * HOUR)
        first_day = subjects(service, AGENT)
        service.inbox.accepted.clear()
        for night in range(1, 8):
            service.at(NIGHT + night * DAY)
        return (
            first_day,
            subjects(service, AGENT),
            [r for r in service.risks() if r["day"] > "2024-06-10"],
        )

    first_day, *undisturbed = season(wrong=False)
    assert first_day and undisturbed[0]
    service.data = service.folder / "disturbed"
    if request.config.getoption("--postgres"):
        url = request.getfixturevalue("new_postgres_database")()
        monkeypatch.setenv("FORECASTER_DATABASE_URL", url)
    disturbed_day, *disturbed = season(wrong=True)
    assert disturbed == undisturbed
    assert disturbed_day.count(first_day[0]) == 1
    assert not mail_is_down or disturbed_day == first_day


@pytest.mark.parametrize(
    "error",
    [
        -6 * HOUR,
        pytest.param(-2 * DAY, marks=pytest.mark.slow),
        pytest.param(-19_000 * DAY, marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_a_clock_that_is_behind_changes_nothing_and_is_told_once(service, error):
    for hours in (0, 24, 48, 49, 52, 55):
        service.at(now := NIGHT + hours * HOUR)
    before = service.risks(), service.feed(), subjects(service, AGENT)
    for _ in range(2):
        with pytest.raises(WrongClockError):
            service.at(now := now + HOUR / 6, error)
        assert not status_at(service, now + error).healthy
    assert (service.risks(), service.feed(), subjects(service, AGENT)) == before

    service.at(NIGHT + 3 * DAY)
    assert published_as_of(service) == NIGHT + 3 * DAY
    assert subjects(service, OPERATOR) == [
        "The clock is behind (Crop disease risk)",
        "The clock is right again (Crop disease risk)",
    ]


@pytest.mark.parametrize(
    "error", [5 * DAY, pytest.param(3 * HOUR, marks=pytest.mark.slow)], ids=str
)
def test_a_leap_that_the_weather_services_deny_changes_nothing(service, feeds, error):
    feeds.tell_the_time = True
    service.at(NIGHT)
    service.at(NIGHT + HOUR)
    assert not any(feed.times_asked for feed in feeds.services.values())
    before = service.risks(), service.feed(), subjects(service, AGENT)
    for hours in (2, 25):
        with pytest.raises(WrongClockError, match="the weather services say that it is 2024-06-1"):
            service.at(NIGHT + hours * HOUR, error)
    assert (service.risks(), service.feed(), subjects(service, AGENT)) == before
    assert service.inbox.accepted[-1]["Date"].datetime == NIGHT + 2 * HOUR

    service.at(now := NIGHT + 26 * HOUR)
    assert published_as_of(service) == now
    assert subjects(service, OPERATOR) == [
        "The clock is ahead (Crop disease risk)",
        "The clock is right again (Crop disease risk)",
    ]


@pytest.mark.parametrize(
    "leads",
    [{"open-meteo": -DAY}, {"open-meteo": -9 * DAY, "iem": -9 * DAY}],
    ids=["one is behind", "all are behind the last run"],
)
def test_services_that_have_the_wrong_time_do_not_stop_the_night(service, feeds, leads):
    feeds.tell_the_time = True
    service.at(NIGHT)
    for name, lead in leads.items():
        feeds.services[name].lead = lead
    service.at(NIGHT + 2 * DAY)
    assert published_as_of(service) == NIGHT + 2 * DAY and not of_the_clock(service)
    assert (feeds.iem.times_asked, feeds.nws.times_asked) == (1, 0)


@pytest.mark.parametrize("time_is_told", [False, True])
def test_a_clock_that_is_catching_up_is_not_taken_for_one_that_was_ahead(
    service, feeds, time_is_told
):
    feeds.tell_the_time = time_is_told
    for hours in (-2, -1, 0):
        service.at(NIGHT + hours * HOUR)
    before = service.risks()
    # At 3.5 only the night's run is still later. At 5 nothing is, and only the services can tell.
    for hours in (1, 3.5, 5)[: 2 + time_is_told]:
        with pytest.raises(WrongClockError):
            service.at(NIGHT + hours * HOUR, -4 * HOUR if hours > 1 else -2.5 * HOUR)
    service.at(NIGHT + 6 * HOUR)
    assert service.risks() == before
    assert of_the_clock(service) == ["The clock is behind", "The clock is right again"]


def test_the_services_show_a_clock_to_be_behind_where_runs_are_a_day_apart(service, feeds):
    feeds.tell_the_time = True
    service.at(NIGHT - DAY)
    service.at(NIGHT)
    with pytest.raises(WrongClockError):
        service.at(NIGHT + DAY, -30 * HOUR)
    assert of_the_clock(service) == ["The clock is behind"]


@pytest.mark.parametrize(
    ("nights", "wrong"),
    [([-250, 0, 1, 2], -160), ([0], -8900), ([0, 1, 2, 3], 0.999)],
    ids=["into the winter's pause", "reset after one night", "two days, under cron"],
)
def test_a_clock_that_falls_back_with_no_service_to_ask_drops_nothing(office, nights, wrong):
    office.write_weather()
    office.write_sites({"site": "a"})
    for night in nights:
        tick(office.config, office.data, NIGHT + night * DAY)
    before = office.risks()
    with pytest.raises(WrongClockError):
        tick(office.config, office.data, NIGHT + wrong * DAY)
    assert office.risks() == before != []


def test_a_service_confirms_a_clock_that_was_years_ahead_from_the_start(service, feeds):
    feeds.tell_the_time = True
    service.at(NIGHT, 1100 * DAY)
    service.at(now := NIGHT + HOUR)
    assert published_as_of(service) == now


def test_a_small_correction_is_no_fault(service):
    service.at(NIGHT)
    service.at(now := NIGHT - HOUR / 12)
    assert "was 0.0 hours ago" in status_at(service, now).verdict
    assert subjects(service, OPERATOR) == []


def test_the_operator_can_confirm_a_clock_that_was_ahead_from_the_start(office):
    office.write_weather()
    office.write_sites({"site": "a"})
    for night in (10, 11, 12):
        tick(office.config, office.data, datetime.now(UTC) + night * DAY)
    outcome = office.command("run")
    assert outcome.code == 1 and "accept --clock" in outcome.err
    assert office.command("accept", "--clock").code == office.command("run").code == 0
    assert len({row["day"] for row in office.risks()}) == 1


@pytest.mark.slow
def test_serve_keeps_its_schedule_after_the_machines_clock_was_ahead(office):
    if not (library := next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)):
        pytest.skip("libfaketime is not installed")
    office.configure(f'operator = "{OPERATOR}"', OFFLINE)
    office.write_weather()
    office.write_sites({"site": "a"})
    (offset := office.folder / "offset").write_text("+5d")
    environment = os.environ | {
        "LD_PRELOAD": str(library),
        "FAKETIME_TIMESTAMP_FILE": str(offset),
        "FAKETIME_CACHE_DURATION": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    }
    command = [sys.executable, "-m", "forecaster", "serve", "--port", "0"]
    command += ["--config", office.config, "--data-dir", office.data]
    with subprocess.Popen(command, env=environment) as process:
        try:
            wait_until((office.data / "site" / "risk.geojson").exists)
            assert published_as_of(office) > datetime.now(UTC) + 4 * DAY
            offset.write_text("+0d")
            wait_until(lambda: published_as_of(office) <= datetime.now(UTC))
        finally:
            process.terminate()
