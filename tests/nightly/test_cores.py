import os
import signal
import subprocess
import sys
import time
from datetime import date

import numpy as np
import psutil
import pytest

from forecaster.errors import ServiceError
from forecaster.nightly import grid_tiles
from forecaster.nightly.cores import on_every_core
from forecaster.store.grid_risk import open_grid_risk, risk_folder
from tests.grid_office import add_grid

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _two_cores(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)


def test_tiles_on_several_cores_give_what_one_core_gives(office, monkeypatch):
    store, record = add_grid(office, first_day=date(2019, 5, 20), days=50)
    store.write(record)
    office.replay("2019-07-05")
    alone = open_grid_risk(risk_folder(office.data))
    monkeypatch.setattr(grid_tiles, "TILE_CELLS", 1)
    # So only another process can do the work.
    monkeypatch.setattr(grid_tiles, "load_cells_weather", None)
    office.replay("2019-07-05")
    shared = open_grid_risk(risk_folder(office.data))
    for key in alone.layers:
        np.testing.assert_array_equal(shared.read(key).codes, alone.read(key).codes)


def test_a_worker_that_dies_is_an_error_and_no_wait():
    with pytest.raises(ServiceError, match="A worker was killed"):
        list(on_every_core(os._exit, [1] * 6))


def test_workers_end_when_their_run_is_killed():
    code = (
        "import time, joblib; joblib.cpu_count = lambda: 2\n"
        "from forecaster.nightly.cores import on_every_core\n"
        "for _ in on_every_core(time.sleep, [0] + [600] * 6): print(flush=True)"
    )
    with psutil.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        workers = run.children()
        run.send_signal(signal.SIGKILL)

    def is_working(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 60
    while any(map(is_working, workers)) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert len(workers) >= 2 and not any(map(is_working, workers))
