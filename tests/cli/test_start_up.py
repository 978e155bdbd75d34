"""Most of a small command's time goes on imports, so each must leave out what it does not use."""

import subprocess
import sys

import pytest

from tests.grid_office import add_grid

AS_OF = ("--as-of", "2019-07-05T08:00Z")
NEVER = {"alembic", "fastapi", "lightgbm", "matplotlib", "scipy", "sklearn", "xarray"}
NO_RUN = {"forecaster.nightly.pipeline", "jinja2", "rich"}
_LISTING = """
import atexit, sys
from forecaster.cli.main import main
atexit.register(lambda: print(*sys.modules))
main()
"""


def loaded_by(*arguments):
    command = [sys.executable, "-c", _LISTING, *map(str, arguments)]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return set(output.splitlines()[-1].split())


def in_office(office, *arguments):
    return loaded_by(*arguments, "--config", office.config, "--data-dir", office.data)


def test_help_loads_nothing_heavy():
    assert not loaded_by("--help") & {*NEVER, "numpy", "pandas", "pydantic", "sqlalchemy"}


@pytest.mark.slow
def test_a_run_on_stored_weather_loads_no_reader_or_client(office):
    office.write_weather()
    office.write_sites({"site": "a"})
    office.command("run", *AS_OF)
    unused = {*NEVER, "requests", "sqlalchemy.dialects.postgresql", "PIL", "numcodecs"}
    assert not in_office(office, "run", *AS_OF) & unused


@pytest.mark.slow
def test_a_place_near_a_station_needs_no_migration_or_mail(office):
    office.write_weather()
    office.write_sites({"site": "a"})
    assert not in_office(office, "at", "41,-88", *AS_OF) & {*NEVER, *NO_RUN}


@pytest.mark.slow
def test_a_place_on_the_grid_loads_nothing_that_fetches(office):
    store, record = add_grid(office)
    store.write(record)
    office.command("run", *AS_OF)
    unused = {*NEVER, *NO_RUN, "forecaster.gather.pull", "pandas", "requests"}
    assert not in_office(office, "at", "42,-88", *AS_OF) & unused


@pytest.mark.slow
def test_a_files_risk_needs_no_database(office):
    office.write_weather()
    options = "--disease", "fhb", "--timezone", "America/Chicago"
    loaded = loaded_by("risk", office.folder / "weather.csv", *options)
    assert not loaded & {*NEVER, *NO_RUN, "sqlalchemy"}
