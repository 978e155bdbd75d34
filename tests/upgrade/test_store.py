"""A store that a release wrote opens whole, and the service carries on from it."""

import io
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from forecaster.settings.config import DATABASE_URL_VARIABLE
from tests.mail_server import mail_server
from tests.office import OFFLINE, weather_table

pytestmark = pytest.mark.slow

TOLD, WAITING = "told@example.org", "waiting@example.org"
HOURS_AGO = 18
EARLIER_RUN = f"""
import datetime, pathlib, sys
from forecaster.service.tick import tick
then = datetime.datetime.now(datetime.UTC) - datetime.timedelta(hours={HOURS_AGO})
tick(*map(pathlib.Path, sys.argv[1:]), then)
"""


@pytest.fixture
def inbox():
    with mail_server() as inbox:
        yield inbox


@pytest.fixture
def inherited(office, release, inbox):
    """The release ran yesterday. It sent one alert, and the server put another off."""
    now = datetime.now(UTC)
    weather = weather_table(dampness=6, days=120)
    weather.index += pd.Timestamp(now).floor("h") - weather.index[-1]
    office.write_weather(weather[:-HOURS_AGO])
    # It is about noon at the sites, so that their date holds through the test.
    zone = {"timezone": f"Etc/GMT{now.hour - 12:+d}"}
    office.write_sites(
        {"site": "wheat", "crop": "wheat", "flowering": now.date() - timedelta(2)} | zone,
        {"site": "spring", "wheat_type": "spring", "corn_residue": "yes", "crop": "wheat"}
        | {"flowering": now.date() - timedelta(1), "resistance": "MS"}
        | zone,
        {"site": "maize", "crop": "maize", "planting": now.date() - timedelta(70)} | zone,
    )
    office.write_table("people.csv", [{"email": to, "level": "moderate"} for to in (TOLD, WAITING)])
    server = f'host = "127.0.0.1"\nport = {inbox.port}\nsecurity = "none"\nsender = "a@example.org"'
    office.configure('subscribers = "people.csv"', f"{OFFLINE}[mail]\n{server}")

    def old(name, *arguments):
        return release.cli(name, "--config", office.config, "--data-dir", office.data, *arguments)

    inbox.replies[WAITING] = "451 Try again later"
    release.python("-c", EARLIER_RUN, office.config, office.data)
    assert inbox.recipients == [TOLD]
    assert all(word in inbox.accepted[0].as_string() for word in ("head blight", "leaf blight"))
    inbox.replies.clear()
    office.exported = {name: table(old("export", name)) for name in ("risk", "weather", "runs")}
    office.old, office.todays_weather = old, weather
    return office


def table(text):
    return pd.read_csv(io.StringIO(text), dtype=str)


def assert_whole(office):
    for name, before in office.exported.items():
        after = table(office.command("export", name).out)
        assert len(before)
        # New columns come after the old ones, for programs that count them.
        pd.testing.assert_frame_equal(after.iloc[:, : before.shape[1]], before)


def assert_carries_on(office, inbox):
    levels = office.exported["risk"].set_index(["site", "disease"]).level.to_dict()
    office.write_weather(office.todays_weather)
    assert office.command("run").code == 0
    assert {key: office.feed()[key[0]][f"{key[1]}_level"] for key in levels} == levels
    assert inbox.recipients == [TOLD, WAITING]


def test_the_store_opens_whole_and_no_mail_is_repeated_or_lost(inherited, inbox):
    assert_whole(inherited)
    assert_carries_on(inherited, inbox)


def test_its_backup_restores_whole(inherited, inbox, request, monkeypatch):
    backup = inherited.folder / "backup.db"
    inherited.old("backup", backup)
    saved = backup.read_bytes()
    inherited.data = inherited.folder / "restored"
    if request.config.getoption("--postgres"):
        empty = request.getfixturevalue("new_postgres_database")()
        monkeypatch.setenv(DATABASE_URL_VARIABLE, empty)
    assert inherited.command("restore", backup).code == 0
    assert backup.read_bytes() == saved
    assert_whole(inherited)
    assert_carries_on(inherited, inbox)


def test_a_backup_or_preview_by_the_new_release_leaves_a_way_back(inherited, request):
    backup = inherited.folder / "backup.db"
    outcomes = (
        inherited.command("backup", backup),
        inherited.cli(
            "mail", "preview", "--config", inherited.config, "--data-dir", inherited.data
        ),
    )
    assert table(inherited.old("export", "risk")).equals(inherited.exported["risk"])
    if request.config.getoption("--postgres"):
        assert all("Another release wrote" in outcome.err for outcome in outcomes)
        return
    assert [outcome.code for outcome in outcomes] == [0, 0]
    inherited.data = inherited.folder / "restored"
    inherited.old("restore", backup)
    assert table(inherited.old("export", "risk")).equals(inherited.exported["risk"])


def test_a_site_made_private_leaves_the_releases_map(inherited):
    sites, published = inherited.folder / "sites.csv", inherited.data / "site"
    assert list(published.glob("map/*.js"))
    edited = pd.read_csv(sites).assign(public=["no", "yes", "yes"], latitude=[41, 41, "north"])
    edited.to_csv(sites, index=False)
    assert inherited.command("run").code == 2
    assert set(inherited.feed()) == {"spring", "maize"}
    assert not list(published.glob("map/*.js"))


def test_a_season_of_risks_opens_whole_and_can_be_scored_again(office, release):
    office.write_weather(weather_table(dampness=3))
    office.write_sites(
        *({"site": site, "flowering": "2019-06-15"} for site in ("b", "C", "a-1", "a1", 'é"\\')),
        {"site": "sown", "wheat_type": "spring", "planting": "2019-04-20"},
    )
    season = "--from", "2019-05-25", "--to", "2019-07-10"
    store = "--config", office.config, "--data-dir", office.data
    release.cli("backfill", *store, *season)
    release.cli("run", *store, "--as-of", "2019-06-20")
    office.exported = {n: table(release.cli("export", *store, n)) for n in ("risk", "weather")}
    assert_whole(office)
    assert len(office.query("SELECT id FROM risk_details")) > 4

    nightly = [row for row in office.risks() if not row["hindsight"]]
    office.configure('diseases = ["fhb", "nlb"]')
    assert office.command("backfill", *season).code == 0
    assert [row for row in office.risks() if not row["hindsight"]] == nightly
    (counted,) = office.query("SELECT sum(uses) AS uses FROM risk_details")
    assert counted["uses"] == len(office.exported["risk"])
