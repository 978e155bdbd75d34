"""Batches on several cores. Each command is a fresh process, since one with threads never forks."""

import shutil
import signal
import sys
from subprocess import PIPE

import psutil
import pytest

from forecaster.nightly import cluster
from tests.office import weather_table

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks"),
]

NIGHT = ("run", "--as-of", "2019-06-20T08:00Z")
SEASON = ("backfill", "--from", "2019-06-05", "--to", "2019-06-18")
ON_CORES = """
import os, signal, sys, time, joblib, time_machine
from forecaster.cli.main import main
from forecaster.nightly import cluster, pipeline, plan

# A shell's background job ignores Ctrl-C, and so would all that it starts.
signal.signal(signal.SIGINT, signal.default_int_handler)
time_machine.travel(1_600_000_000, tick=False).start()
joblib.cpu_count = lambda: {cores}
cluster.WORTH_FORKING = cluster.WORTH_SPAWNING = 0
pipeline.SITES_PUBLISHED_BY_A_FORK = range(100 * ({cores} > 1))
cluster.JOBS_PER_WORKER = 1
plan.BATCH_SITES = 3
{change}
main()
"""
# No fresh process has these changes.
NEVER_FORK = "cluster.can_fork = lambda: False; pipeline.assess = None"
HANG = "pipeline.assess = lambda *_: (os.write(1, b'at work\\n'), time.sleep(600))"


@pytest.fixture
def fields(office):
    for number in range(3):
        office.write_weather(weather_table(dampness=2 * number, seed=number), f"{number}.csv")
    office.write_sites(
        *(
            {"site": f"s{n}", "station": f"file:{n % 3}.csv", "public": "yes" if n else "no"}
            | ({"flowering": f"2019-06-{10 + n}"} if n % 4 else {"planting": f"2019-04-{10 + n}"})
            | {"wheat_type": "spring"}
            for n in range(12)
        )
    )
    office.write_table("people.csv", [{"email": "ann@example.org", "level": "moderate"}])
    office.configure('subscribers = "people.csv"')
    return office


def start(office, arguments, cores=2, change=""):
    command = [sys.executable, "-c", ON_CORES.format(cores=cores, change=change), *arguments]
    command += ["--config", office.config, "--data-dir", office.data]
    return psutil.Popen(command, stdout=PIPE, stderr=PIPE, text=True, start_new_session=True)


def finish(run):
    _, errors = run.communicate(timeout=300)
    return run.returncode, errors


def everything(office, **options):
    for arguments in (SEASON, NIGHT):
        code, errors = finish(start(office, arguments, **options))
        assert code == 0, errors
    site = office.data / "site"
    files = {
        path.relative_to(site): path.read_bytes() for path in site.rglob("*") if path.is_file()
    }
    mail = [message.get_body("plain").get_content() for message in office.mail()]
    return office.risks(), mail, files


@pytest.mark.parametrize("change", ["", NEVER_FORK], ids=["forked", "spawned"])
def test_several_cores_give_what_one_gives(fields, change, request):
    alone = everything(fields, cores=1)
    assert all(alone)
    shutil.rmtree(fields.data)
    if request.config.getoption("--postgres"):
        url = request.getfixturevalue("new_postgres_database")()
        request.getfixturevalue("monkeypatch").setenv("FORECASTER_DATABASE_URL", url)
    assert everything(fields, change=change) == alone


def test_a_small_run_starts_no_worker(fields, monkeypatch):
    monkeypatch.setattr("forecaster.nightly.plan.BATCH_SITES", 3)
    monkeypatch.setattr("joblib.cpu_count", lambda: 8)
    monkeypatch.setattr(cluster, "on_workers", None)
    assert len(fields.replay("2019-06-20")) == 11


@pytest.mark.parametrize(
    ("cores", "sites", "workers"),
    [(2, 10_000, 2), (64, 10_000, 6), (64, 100_000, 2), (1, 10**6, 1)],
)
def test_workers_are_bounded_by_cores_and_by_memory(monkeypatch, cores, sites, workers):
    monkeypatch.setattr("joblib.cpu_count", lambda: cores)
    assert cluster.workers_for(sites, jobs=200, fork=True) == workers


def test_a_map_that_cannot_be_moved_into_place_holds_back_no_alert(fields):
    change = "from forecaster.publish import staging; staging._move = lambda *_: os.stat('')"
    code, errors = finish(start(fields, NIGHT, change=change))
    assert (code, "No such file" in errors, len(fields.mail())) == (1, True, 1), errors


def test_a_disk_that_fills_under_a_worker_leaves_the_map_and_stores_every_risk(fields):
    before = fields.replay("2019-06-19")
    change = (
        "from forecaster.publish.staging import Staging\n"
        "Staging.write = lambda *_: os.write(os.open('/dev/full', os.O_WRONLY), b'x')"
    )
    code, errors = finish(start(fields, NIGHT, change=change))
    assert (code, "No space left" in errors) == (1, True), errors
    assert fields.feed() == before
    assert len({row["site"] for row in fields.risks() if row["day"] == "2019-06-20"}) == 12


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        ("os.kill(os.getpid(), 9)", "A worker was killed"),
        ("bytearray(1 << 60)", "not enough memory"),
        ("1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_worker_that_fails_ends_the_run_and_leaves_the_map(fields, failure, message):
    before = fields.replay("2019-06-19")
    code, errors = finish(start(fields, NIGHT, change=f"pipeline.assess = lambda *_: {failure}"))
    assert (code, message in errors) == (1, True), errors
    assert fields.feed() == before


def test_ctrl_c_ends_the_workers_without_a_traceback(fields):
    run = start(fields, NIGHT, change=HANG)
    assert [run.stdout.readline(), run.stdout.readline()] == ["at work\n"] * 2
    workers = run.children()
    for process in (*workers, run):
        process.send_signal(signal.SIGINT)
    code, errors = finish(run)
    assert (code, "Traceback" in errors) == (130, False)
    assert not any(worker.is_running() for worker in workers)


def test_a_killed_run_leaves_no_lock_and_no_worker(fields):
    run = start(fields, NIGHT, change=HANG)
    assert [run.stdout.readline(), run.stdout.readline()] == ["at work\n"] * 2
    workers = run.children()
    for worker in workers:
        worker.suspend()
    run.kill()
    run.wait()
    try:
        assert len(fields.replay("2019-06-20")) == 11
    finally:
        for worker in workers:
            worker.resume()
    # The output ends only once every process that shares it has.
    assert run.communicate(timeout=60)[0] == ""
