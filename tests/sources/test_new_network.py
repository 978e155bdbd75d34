"""A copy of the package gains one file and one line, and with them a network."""

import os
import shutil
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import orjson
import pytest

import forecaster
from forecaster.settings.config import load_config
from forecaster.store.folder import DataFolder
from forecaster.store.weather import load_hours
from tests.mock_feeds import MockFeeds, MockStation, seeded_weather
from tests.mock_feeds.server import MockService
from tests.office import OFFLINE

STATIONS = {"12": ("Casselton Farm", (46.88, -97.25)), "31": ("Prosper Farm", (47.0, -97.12))}


class MockPrairie(MockService):
    def answer(self, request, with_data):
        if request.path == "/stations":
            return orjson.dumps([[code, *about] for code, about in STATIONS.items()])
        first = date.fromisoformat(request.one("from"))
        reply = []
        for code in request.many("id"):
            record = seeded_weather(
                *STATIONS[code][1], first, (self.feeds.now.date() - first).days + 1
            )
            names = "temp_c", "dew_point_c", "rain_mm"
            reply.append([code, first, {name: getattr(record, name).tolist() for name in names}])
        return orjson.dumps(reply)


@pytest.fixture
def feeds():
    feeds = MockFeeds(datetime.now(UTC), [MockStation("FAR", 46.92, -96.81)])
    feeds.services["prairie"] = MockPrairie(feeds)
    with feeds:
        yield feeds


@pytest.fixture
def extended(tmp_path_factory):
    """The folder that holds the copy."""
    folder = tmp_path_factory.mktemp("extended")
    sources = shutil.copytree(Path(forecaster.__file__).parent, folder / "forecaster") / "sources"
    shutil.copy(Path(__file__).with_name("prairie.py"), sources)
    registry, start = sources / "registry.py", "_SERVICES = (\n"
    line = '    "forecaster.sources.prairie:Prairie",\n'
    registry.write_text(registry.read_text().replace(start, start + line))
    return folder


@pytest.mark.slow
def test_a_new_networks_weather_reaches_the_store_feed_map_and_mail(office, feeds, extended):
    today = feeds.now.date()
    office.configure('subscribers = "people.csv"', f"{OFFLINE}{feeds.config()}height_m = 3\n")
    office.write_table("people.csv", [{"email": "agent@example.org", "level": "low"}])
    wheat = {"crop": "wheat", "flowering": today - timedelta(2), "station": ""}
    office.write_sites(
        wheat | {"site": "named", "latitude": 47, "longitude": -97.1, "station": "Prairie: 12"},
        wheat | {"site": "near-farm", "latitude": 47, "longitude": -97.1},
        wheat | {"site": "near-airport", "latitude": 46.9, "longitude": -96.8},
    )
    run = subprocess.run(
        [
            sys.executable,
            "-m",
            "forecaster",
            "run",
            "--config",
            office.config,
            "--data-dir",
            office.data,
        ],
        env=os.environ | {"PYTHONPATH": str(extended)},
        cwd=extended,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    assert feeds.services["prairie"].requests[-1].one("height") == "3"

    office.configure()
    week = today - timedelta(8), 7
    folder = DataFolder.of(load_config(office.config), office.data)
    with folder.reading() as engine, engine.connect() as connection:
        stored = load_hours(connection, ["prairie:12"], *week)
    assert stored.temp_c == pytest.approx(seeded_weather(46.88, -97.25, *week).temp_c, abs=0.001)

    assert {
        site: (at["station"], at["fhb_probability"] > 0) for site, at in office.feed().items()
    } == {
        "named": ("Casselton Farm (12)", True),
        "near-farm": ("Prosper Farm (31)", True),
        "near-airport": ("Far Airport (FAR)", True),
    }
    site, credit = office.data / "site", "Observations from the Prairie Mesonet"
    assert credit in (site / "risk.geojson").read_text()
    assert credit in (site / "overview.js").read_text()
    assert "Casselton Farm (12)" in (site / "sites" / "named.js").read_text()
    (mail,) = office.mail()
    assert "Casselton Farm (12)" in mail.get_body(["plain"]).get_content()
