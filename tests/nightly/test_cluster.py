import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

from forecaster.nightly import grid_tiles, pipeline
from forecaster.settings.config import DATABASE_URL_VARIABLE
from tests.grid_office import add_grid, configure, export
from tests.mail_server import free_port
from tests.office import weather_table


def test_a_cluster_needs_postgresql(office, monkeypatch):
    monkeypatch.delenv(DATABASE_URL_VARIABLE, raising=False)
    office.configure('cluster = "tcp://127.0.0.1:1"')
    office.write_sites({"site": "a"})
    outcome = office.command("run", "--as-of", "2019-06-20")
    assert (outcome.code, "PostgreSQL" in outcome.err) == (2, True)


@pytest.fixture
def cluster(new_postgres_database, tmp_path):
    """A real scheduler's address, and its two worker processes."""
    distributed = pytest.importorskip("distributed")
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1"]
            command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", str(port))
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with distributed.Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers


@pytest.mark.slow
def test_a_cluster_gives_the_local_results_also_when_a_worker_is_killed(
    office, cluster, new_postgres_database, monkeypatch
):
    address, workers = cluster
    monkeypatch.setattr("forecaster.nightly.plan.BATCH_STATIONS", 1)
    for number in range(12):
        office.write_weather(weather_table(number % 4, seed=number), f"{number}.csv")
    office.write_sites(
        *(
            {"site": f"s{n}", "station": f"file:{n}.csv", "flowering": "2019-06-15"}
            for n in range(12)
        )
    )

    def everything():
        assert office.command("backfill", "--from", "2019-06-10", "--to", "2019-06-12").code == 0
        feed = office.replay("2019-06-20")
        return feed, office.risks(), (office.data / "site" / "sites" / "s11.json").read_bytes()

    local = everything()

    monkeypatch.setenv(DATABASE_URL_VARIABLE, new_postgres_database())
    office.data = office.folder / "on-cluster"
    office.config.write_text(f'cluster = "{address}"\n{office.config.read_text()}')
    save_risks = pipeline.save_risks

    def kill_a_worker_and_save(*arguments):
        workers[0].kill()
        save_risks(*arguments)

    monkeypatch.setattr(pipeline, "save_risks", kill_a_worker_and_save)
    assert everything() == local
    assert workers[0].wait(10) < 0

    workers[1].kill()
    monkeypatch.setattr("forecaster.nightly.cluster.WAIT_FOR_CLUSTER_S", 2)
    outcome = office.command("run", "--as-of", "2019-06-21")
    assert (outcome.code, "The cluster at" in outcome.err) == (1, True)
    assert office.feed() == local[0]


@pytest.mark.slow
def test_a_cluster_scores_a_grid_as_this_machine_does(
    office, cluster, new_postgres_database, monkeypatch
):
    store, record = add_grid(office)
    store.write(record)
    office.replay("2019-07-05")
    local = export(office, "fhb")
    shutil.rmtree(office.data / "grid-risk")

    monkeypatch.setenv(DATABASE_URL_VARIABLE, new_postgres_database())
    configure(office, f'cluster = "{cluster[0]}"')
    monkeypatch.setattr(grid_tiles, "TILE_CELLS", 2)
    monkeypatch.setattr(grid_tiles, "load_cells_weather", None)
    # The workers start in another folder.
    monkeypatch.chdir(office.data)
    assert (
        office.cli("run", "-c", office.config, "--data-dir", ".", "--as-of", "2019-07-05").code == 0
    )
    assert export(office, "fhb").identical(local)
    assert export(office, "fhb", "--set", "corn_residue=no").value.equals(local.value)
