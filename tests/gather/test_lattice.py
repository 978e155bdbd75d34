"""The `open-meteo` grid."""

from datetime import timedelta

import numpy as np
import pytest

from forecaster.gather.grid_load import load_cells_weather
from forecaster.gather.grid_pull import open_grid, pull_grid
from forecaster.gather.grid_sources import find_cells, grid_source
from forecaster.settings.config import load_config
from forecaster.sources.grids.lattice import finest_lattice
from forecaster.sources.grids.source import Wanted
from forecaster.sources.quota import Usage
from forecaster.store.feeds import save_usage
from forecaster.store.folder import DataFolder
from forecaster.weather.cells import Cells
from forecaster.weather.record import Origin
from forecaster.weather.variables import VARIABLES
from tests.gather.region import NOW, ago
from tests.gather.test_forecast_lead import hedged
from tests.mock_feeds import Failure, seeded_weather

BOUNDS = [-98.0, 46.0, -96.0, 48.0]


class Lattice:
    def __init__(self, office, feeds):
        self.office, self.feeds, self.service = office, feeds, feeds.open_meteo
        self.configure()

    def configure(self, calls=120, bounds=BOUNDS):
        limits = self.feeds.config().replace("calls_per_day = inf", f"calls_per_day = {calls}")
        self.office.configure(tables=f'[grid]\nsource = "open-meteo"\nbounds = {bounds}\n{limits}')
        self.config = load_config(self.office.config)
        self.store = open_grid(self.config, self.office.data)

    def pull(self, days_later=0.0, days=24, as_of=None):
        """Returns the causes of faults, and sets `spent` and `record`."""
        self.feeds.now += timedelta(days_later)
        now, before = as_of or self.feeds.now, self.service.calls
        first = now.date() - timedelta(days)
        with DataFolder.of(self.config, self.office.data).writing() as engine:
            needs = dict.fromkeys(VARIABLES, first)
            faults = pull_grid(engine, self.config, self.store, needs, now, bool(as_of))
        self.spent = self.service.calls - before
        self.record = load_cells_weather(
            self.store, slice(None), first, now, 0 if as_of else 7
        ).record
        self.past = self.record.hours_through(now)
        return " ".join(fault.cause for fault in faults)

    def assert_whole(self, days_ahead=6):
        record, cells, end = self.record, self.store.cells, self.past + 24 * days_ahead
        assert (record.origin[:, : self.past] == Origin.OBSERVED).all()
        assert (record.origin[:, self.past : end] == Origin.FORECAST).all()
        for n in (0, len(cells) - 1):
            truth = seeded_weather(
                cells.latitude[n], cells.longitude[n], record.first_day, record.days
            )
            for name in ("temp_c", "rain_mm", "wind_ms"):
                assert record.values[name][n, :end] == pytest.approx(
                    truth.values[name][0, :end], abs=0.07
                )


@pytest.fixture
def lattice(office, feeds, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    return Lattice(office, feeds)


@pytest.mark.parametrize(
    ("bounds", "states", "places"),
    [
        (None, ["ND"], [(48.99, -104.04), (45.95, -96.6)]),
        (None, ["AK"], [(61.6, -149.1), (52.9, 172.9)]),
        ((-10.6, 49.9, 1.8, 58.7), [], [(50.1, -5.6), (52.6, 1.7)]),
        ((176.8, -19.3, -178.2, -16.0), [], [(-17.8, 178.0), (-16.85, -179.95)]),
    ],
)
def test_the_lattice_covers_the_region_with_most_of_the_cells_allowed(bounds, states, places):
    cells = Cells.of(finest_lattice(bounds, states, 200), bounds, states)
    assert 100 < len(cells) <= 200
    assert (cells.index_at(*np.transpose(places)) >= 0).all()


def test_the_first_night_costs_what_check_said_and_later_ones_a_call_a_cell(lattice):
    source = grid_source(lattice.config)
    cells = find_cells(lattice.config, source)
    said = source.estimate(Wanted(cells, {"temp_c": ago(24).date()}, NOW, 8))
    assert lattice.pull() == ""
    lattice.assert_whole()
    assert f"take {lattice.spent:.0f} calls at first and 9 a night, of the 120" in said.remark
    assert lattice.pull(days_later=1) == ""
    lattice.assert_whole()
    assert lattice.spent == len(cells) == 9
    lattice.pull(days_later=0.1)
    assert lattice.spent == 0


@pytest.mark.slow
def test_the_grid_leaves_the_stations_their_calls_and_finishes_its_past_another_day(lattice):
    lattice.configure(calls=2000, bounds=[-98.0, 46.0, -96.9, 47.0])
    assert "waits for another day's calls" in lattice.pull(days=400)
    assert lattice.spent <= 1500
    assert not lattice.record.complete[-1, :24].any()
    assert lattice.record.complete[:, lattice.past - 400 : lattice.past + 100].all()
    assert lattice.pull(days_later=1.01, days=400) == ""
    lattice.assert_whole()


def test_calls_that_stations_have_spent_are_not_the_grids_to_spend(lattice):
    with (
        DataFolder.of(lattice.config, lattice.office.data).writing() as engine,
        engine.begin() as db,
    ):
        save_usage(db, "Open-Meteo", Usage(spent=[(NOW.timestamp() - 7200, 115)]))
    assert "calls" in lattice.pull()
    assert lattice.spent == 0
    assert not lattice.record.origin.any()


def test_an_outage_keeps_last_nights_forecast_and_is_made_up_for(lattice):
    lattice.pull()
    lattice.service.fail(Failure.OVERLOADED)
    assert lattice.pull(days_later=1)
    assert (
        lattice.record.origin[:, lattice.past - 24 : lattice.past + 96] == Origin.FORECAST
    ).all()
    lattice.feeds.recover()
    assert lattice.pull(days_later=0.05) == ""
    lattice.assert_whole()


@pytest.mark.slow
def test_recent_days_are_revised_and_old_ones_are_final(lattice, feeds):
    lattice.pull()
    feeds.distort_grid = lambda r: r.with_values(Origin.OBSERVED, rain_mm=0 * r.rain_mm + 9)
    lattice.pull(days_later=1)
    revised = (lattice.record.rain_mm[0, : lattice.past] == 9).sum()
    assert 7 * 24 < revised < 10 * 24


@pytest.mark.slow
def test_nightly_pulls_learn_that_the_forecast_runs_warm(lattice, feeds):
    feeds.distort_grid = lambda record: hedged(record, feeds.now)
    for _ in range(12):
        assert lattice.pull(days_later=1, days=14) == ""
    record, cells = lattice.record, lattice.store.cells
    truth = seeded_weather(cells.latitude[0], cells.longitude[0], record.first_day, record.days)
    error = (record.temp_c - truth.temp_c)[0, lattice.past : lattice.past + 24]
    assert 0.3 < error.mean() < 0.9  # of 1.5


def test_a_replay_takes_the_archive_alone(lattice):
    assert lattice.pull(as_of=ago(400)) == ""
    lattice.assert_whole(days_ahead=0)
    assert {request.path for request in lattice.service.requests} == {"/v1/archive"}
    assert lattice.store.issued is None


@pytest.mark.slow
def test_a_plan_without_the_archive_gets_what_recent_days_give(lattice, monkeypatch):
    monkeypatch.setenv("FORECASTER_OPEN_METEO_KEY", "key")
    lattice.service.plan = "standard"
    assert "at most the last 92 days" in lattice.pull(days=100)
    assert lattice.record.complete[:, 8 * 24 : lattice.past].all()
    assert not lattice.record.complete[:, : 7 * 24].any()
