import logging
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from forecaster.cli.main import main
from tests.office import Office

# Tests run in parallel, and LightGBM's threads would only fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

REFERENCE_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def reference_data():
    """Published data sets that may not be redistributed, read in place."""
    if not REFERENCE_DATA.is_dir():
        pytest.skip("the reference data are not beside this checkout")
    return REFERENCE_DATA


@dataclass(frozen=True)
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the `forecaster` command in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["forecaster", *map(str, arguments)])
        # As in a fresh process, so that the command sets up its own logging to standard error.
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as stop:
            patch.setattr(logging.root, "handlers", [])
            main()
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def office(tmp_path, cli):
    return Office(tmp_path, cli)
