from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from forecaster.nightly import grid_tiles
from forecaster.nightly.pipeline import run_night
from forecaster.settings.setup import load_setup
from forecaster.store.folder import DataFolder
from forecaster.store.runs import RunKind
from forecaster.weather.geometry import LatLon
from tests.grid_office import add_grid

NOW = datetime(2019, 7, 5, 8, tzinfo=UTC)


@pytest.mark.slow
def test_after_failed_scoring_the_last_surface_stays_one_night_and_no_longer(office, monkeypatch):
    cells = LatLon(np.array([41.0, 41.1]), np.array([-89.0, -88.9]))
    store, record = add_grid(office, cells, date(2019, 5, 20), days=50)
    store.write(record)
    setup = load_setup(office.config)
    folder = DataFolder.of(setup.config, office.data)

    def night(days_later):
        outcome = run_night(setup, folder, RunKind.LIVE, NOW + timedelta(days_later))
        return len(outcome.faults), any(folder.site.glob("surface/*.png"))

    assert night(0) == (0, True)
    monkeypatch.setattr(grid_tiles, "load_cells_weather", None)
    assert [night(1), night(2)] == [(1, True), (1, False)]
