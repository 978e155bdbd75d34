"""Whole nights of an office whose grid is NOAA's, against the mock buckets."""

import signal
import subprocess
import sys
import time
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from forecaster.models.levels import Level
from forecaster.service.tick import tick
from forecaster.settings.config import load_config
from forecaster.store.grid_weather import GridWeather
from tests.grid_office import export
from tests.mock_feeds import Failure, MockFeeds, MockStation
from tests.mock_feeds.noaa import BOUNDS, MockNoaa

NOW = datetime(2026, 6, 20, 9, tzinfo=UTC)
GRID = f'[grid]\nsource = "noaa"\nbounds = {BOUNDS}\n'
CASSELTON = {"site": "field", "latitude": 46.9003, "longitude": -97.2112, "station": "grid"}


@pytest.fixture
def noaa():
    with MockNoaa(NOW, dampness=3) as noaa:
        yield noaa


def configure(office, noaa, keys="", tables=""):
    keys += '\ndiseases = ["fhb", "nlb"]\noperator = "admin@example.org"\n'
    office.config.write_text(f"{keys}{GRID}[weather]\nforecast_days = 3\n{noaa.config()}{tables}")


def at_casselton(office, disease, day, *options):
    cells = GridWeather.of(office.data, load_config(office.config).grid).cells
    cell = cells.index_at(CASSELTON["latitude"], CASSELTON["longitude"])
    grid = export(office, disease, *options).sel(time=day)
    apart = abs(grid.latitude - cells.latitude[cell]) + abs(grid.longitude - cells.longitude[cell])
    return grid.value.values.ravel()[apart.values.argmin()]


def test_check_says_what_will_be_downloaded_and_stored_without_asking_anyone(
    office, noaa, time_machine
):
    time_machine.move_to(NOW)
    configure(office, noaa)
    outcome = office.command("check")
    assert outcome.code == 0, outcome.err
    assert "25 land cells" in outcome.out
    assert "first night will download about 9 GB, and store about 0.1 MB: 29 days" in outcome.out
    assert "Each later night will download about 780 MB" in outcome.out
    assert (noaa.requests, noaa.times_asked) == ([], 0)
    assert not office.data.exists()


def test_check_finds_sites_that_the_grid_does_not_reach(office, noaa):
    configure(office, noaa, 'sites = "sites.csv"')
    office.write_sites(CASSELTON, {"site": "far", "station": "iem:ORD"})
    outcome = office.command("check")
    assert outcome.code == 0
    assert "row 3: it lies outside the grid, or on water, so it may get no forecast" in outcome.err
    office.write_sites(CASSELTON, {"site": "far", "station": "grid"})
    outcome = office.command("check")
    assert outcome.code == 2
    assert "row 3: station: it lies outside the grid" in outcome.err


def test_the_grid_cannot_be_a_station_without_a_grid(office):
    office.write_sites(CASSELTON)
    assert "row 2: station: grid needs a valid [grid]" in office.command("check").err


@pytest.mark.slow
def test_the_grid_is_station_forecast_and_fallback_and_open_meteo_is_never_asked(office, noaa):
    with MockFeeds(NOW, [MockStation("FAR", 46.92, -96.81, "ND_ASOS")]) as feeds:
        feeds.stations["FAR"].outages.append((NOW - timedelta(4), NOW - timedelta(2)))
        configure(office, noaa, 'sites = "sites.csv"', feeds.config())
        field = CASSELTON | {"flowering": "2026-06-20", "wheat_type": "spring", "resistance": "S"}
        # This airport is outside the grid, so it takes its site's cell.
        office.write_sites(field, field | {"site": "by-airport", "station": "iem:FAR"})
        tick(office.config, office.data, NOW)
        assert (feeds.open_meteo.requests, feeds.open_meteo.times_asked) == ([], 0)

        feed = office.feed()
        settings = "--set", "wheat_type=spring", "--set", "resistance=S"
        on_map = at_casselton(office, "fhb", "2026-06-20", *settings)
        assert feed["field"]["fhb_probability"] == pytest.approx(on_map, abs=1e-4)
        assert feed["by-airport"]["fhb_probability"] is not None
        assert "NOAA's URMA" in (office.data / "site/risk.geojson").read_text()
        (told,) = office.mail()
        assert "iem:FAR: 29% of the hours behind a result were filled" in told.get_content()

        # Two days without NOAA: nothing is left to say, and the operator hears why.
        noaa.fail(Failure.OVERLOADED)
        feeds.now = noaa.now = NOW + timedelta(2)
        tick(office.config, office.data, noaa.now)
    assert office.feed()["field"]["nlb_level"] == "no_data"
    today = export(office, "nlb").sel(time="2026-06-22").level
    assert today.max() == Level.NO_DATA
    assert any("NOAA: URMA: HTTP 503" in m.get_body(["plain"]).get_content() for m in office.mail())
    assert "Gridded weather" in office.command("status").out


@pytest.mark.slow
def test_a_run_that_is_killed_resumes_and_a_gap_is_never_low(office, noaa):
    configure(office, noaa)
    as_of = "--as-of", NOW.isoformat()
    where = "--config", office.config, "--data-dir", office.data
    with subprocess.Popen([sys.executable, "-m", "forecaster", "run", *where, *as_of]) as run:
        while len(noaa.requests) < 300 and run.poll() is None:
            time.sleep(0.01)
        run.kill()
    assert run.returncode == -signal.SIGKILL

    # Only the newest days have come, and now nothing else does.
    noaa.fail(Failure.OVERLOADED)
    assert office.command("run", *as_of).code == 1
    assert export(office, "fhb").level.max() == Level.NO_DATA

    noaa.recover()
    asked = len(noaa.requests)
    assert office.command("run", *as_of).code == 0
    assert not [path for path in noaa.downloads(asked) if "20260619/urma2p5.t" in path]
    assert export(office, "fhb").level.max() >= Level.LOW
    store = GridWeather.of(office.data, load_config(office.config).grid)
    span = date(2026, 6, 6), 14
    stored, truth = store.read(slice(None), *span), noaa.truth(store.cells, *span)
    for name, values in stored.values.items():
        np.testing.assert_allclose(values, truth.values[name], atol=0.006)


@pytest.mark.slow
def test_a_backfill_fetches_past_days_for_the_cells_and_for_a_site_on_the_grid(office, noaa):
    office.config.write_text(f'sites = "sites.csv"\ndiseases = ["nlb"]\n{GRID}{noaa.config()}')
    office.write_sites(CASSELTON)
    noaa.now += timedelta(10)
    outcome = office.command("backfill", "--from", "2026-06-17", "--to", "2026-06-19")
    assert outcome.code == 0, outcome.err
    assert [risk["value"] is not None for risk in office.risks()] == [True] * 3
    assert not [path for path in noaa.downloads() if "blend" in path]
