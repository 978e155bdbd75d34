"""Reports beside a run that is writing, with real threads and a real database."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from forecaster.service.forms import routes
from forecaster.store import database
from forecaster.store.clock import note_reading, reading_before
from tests.service.forms.desk import ANN, BOB, NOW, words

pytestmark = pytest.mark.slow


@pytest.fixture
def pool(desk):
    with desk.web, ThreadPoolExecutor(12) as pool:
        assert desk.web.get(desk.links.report(ANN, "Open")).is_success
        yield pool


def test_a_report_between_a_runs_read_and_its_write_fails_neither(desk, pool):
    with desk.folder.writing() as engine, engine.begin() as run:
        reading_before(run, NOW)
        sent = pool.submit(desk.send, ANN, "Open", stage="milk")
        time.sleep(0.5)
        assert desk.web.get(desk.links.report(BOB, "Open")).is_success
        note_reading(run, NOW)
    assert sent.result().is_success
    assert len(desk.exported()) == len(desk.office.query("SELECT * FROM clock_readings")) == 1


def test_reports_and_double_taps_get_in_during_a_long_transaction(desk, pool, monkeypatch):
    monkeypatch.setattr(database, "_LONGEST_TURN_S", 0.1)
    written, deadline = 0, time.monotonic() + 30
    with desk.folder.writing() as engine, engine.begin() as run:
        sent = [pool.submit(desk.send, ANN, "Open", severity=n // 2) for n in range(10)]
        while not all(each.done() for each in sent):
            assert time.monotonic() < deadline
            note_reading(run, NOW + timedelta(seconds=(written := written + 1)))
            time.sleep(0.01)
            database.let_others_write(run)
    assert sorted(float(row["severity"]) for row in desk.exported()) == [0, 1, 2, 3, 4]
    with desk.folder.reading() as engine, engine.connect() as connection:
        assert reading_before(connection, NOW + timedelta(1)) == NOW + timedelta(seconds=written)


def test_if_the_database_stays_locked_she_gets_her_form_back(desk, monkeypatch):
    if desk.folder.database_url.get_backend_name() != "sqlite":
        pytest.skip("only SQLite has one lock for all writers")
    monkeypatch.setattr(routes, "WAIT_FOR_RUN_S", 0.1)
    with desk.folder.writing() as engine, engine.begin():
        reply = desk.send(ANN, "Open", stage="wheat milk")
    assert (reply.status_code, "not saved yet" in words(reply)) == (503, True)
    assert 'value="wheat milk" selected' in reply.text
    assert desk.exported() == []
