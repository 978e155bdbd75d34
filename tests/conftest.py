import logging
import os
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings
from sqlalchemy import NullPool, create_engine

from forecaster.cli.main import main
from forecaster.publish.schemas import schemas
from forecaster.settings.config import DATABASE_URL_VARIABLE
from forecaster.settings.database import parse_database_url
from tests.office import Office

# Tests run in parallel, and LightGBM's threads would only fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def _loopback_only(event, arguments):
    """No test may reach a real weather or mail service, whatever its config leaves at default."""
    if event == "socket.getaddrinfo" and arguments[0] not in (
        "127.0.0.1",
        "localhost",
        "::1",
        None,
    ):
        pytest.fail(f"a test tried to reach {arguments[0]}")


sys.addaudithook(_loopback_only)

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


def pytest_addoption(parser):
    parser.addoption("--postgres", metavar="URL", help="Keep each office's store on this server.")


@pytest.fixture(autouse=True)
def _no_real_settings(monkeypatch):
    """A developer's own database, keys and login must never reach a test."""
    for name in [name for name in os.environ if name.startswith("FORECASTER_")]:
        monkeypatch.delenv(name)


_SCHEMAS = {}


@pytest.fixture(autouse=True)
def _schemas_made_once(monkeypatch):
    """They are a quarter of a small run, and most tests have the same diseases."""

    def remembered(diseases):
        key = tuple((disease.about.key, disease.about.version) for disease in diseases)
        if key not in _SCHEMAS:
            _SCHEMAS[key] = schemas(diseases)
        return _SCHEMAS[key]

    monkeypatch.setattr("forecaster.publish.site.schemas", remembered)


@pytest.fixture
def new_postgres_database(request):
    """A function that makes an empty database, and gives its URL."""
    if not (server := request.config.getoption("--postgres")):
        pytest.skip("give a PostgreSQL server with --postgres")
    url, names = parse_database_url(server), []
    with create_engine(url, isolation_level="AUTOCOMMIT", poolclass=NullPool).connect() as admin:

        def create():
            names.append(f"test_{uuid.uuid4().hex}")
            admin.exec_driver_sql(f"CREATE DATABASE {names[-1]}")
            return url.set(database=names[-1]).render_as_string(hide_password=False)

        yield create
        for name in names:
            admin.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def office(tmp_path, cli, request, monkeypatch):
    if request.config.getoption("--postgres"):
        url = request.getfixturevalue("new_postgres_database")()
        monkeypatch.setenv(DATABASE_URL_VARIABLE, url)
    return Office(tmp_path, cli)


@pytest.fixture
def no_surface(monkeypatch):
    """For tests of a grid's scoring, most of whose time would go on the map and the disk."""
    monkeypatch.setattr("forecaster.nightly.grid.GridWork.add_to", lambda *_: None)
    monkeypatch.setattr("os.fsync", lambda _: None)
