"""Working through batches: on this machine, or on a Dask cluster if the config names one."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from pydantic import SecretStr
from sqlalchemy import Engine, make_url

from forecaster.errors import InputError, ServiceError
from forecaster.nightly.cores import can_fork, core_count, on_workers
from forecaster.settings.setup import Setup
from forecaster.store.database import open_database

Job = TypeVar("Job")
Result = TypeVar("Result")
Work = Callable[[Engine, Setup, Job], Result]

WAIT_FOR_CLUSTER_S = 30
# A run's sites times its jobs. A worker that is no fork must first import everything.
WORTH_FORKING, WORTH_SPAWNING = 500, 15_000
# All of a run's processes share this. Each takes some MB, and more for each thousand of its sites.
MEMORY_MB = 950
_PARENT_MB, _PARENT_MB_PER_THOUSAND = 100, 5.0
_WORKER_MB, _WORKER_MB_PER_THOUSAND = 130, 0.3
# A fork comes to hold its own copy of more and more of the run, so it is then replaced.
JOBS_PER_WORKER = 16


def map_batches(
    work: Work[Job, Result], engine: Engine, setup: Setup, jobs: Sequence[Job]
) -> Generator[Result, None, None]:
    """`work` for each job, in order. A lost worker's job is repeated, so that must be harmless.

    Jobs may run side by side in other processes, where `setup` has no sites or subscribers.
    The caller must hold no connection of `engine` to SQLite when it asks for a result.
    """
    # A worker logs the arguments of a job that fails.
    url = SecretStr(engine.url.render_as_string(hide_password=False))
    # Each job brings its own sites, and no worker needs anyone's address.
    shared = replace(setup, sites=(), subscribers=(), faults=(), warnings=())
    elsewhere = partial(_on_worker, work, url, shared)
    if setup.config.cluster and jobs:
        yield from on_cluster(setup.config.cluster, elsewhere, jobs)
    elif (workers := workers_for(len(setup.sites), len(jobs), can_fork())) > 1:
        turn = workers * JOBS_PER_WORKER if can_fork() else len(jobs)
        for start in range(0, len(jobs), turn):
            # SQLite in a fork would believe that it held the locks of any connection left open.
            engine.dispose()
            task = partial(work, engine, shared) if (fork := can_fork()) else elsewhere
            yield from on_workers(task, jobs[start : start + turn], workers, fork)
    else:
        yield from (work(engine, setup, job) for job in jobs)


def workers_for(sites: int, jobs: int, fork: bool) -> int:
    """As many as the cores, the jobs and the memory allow; none for a small run."""
    if jobs < 2 or sites * jobs < (WORTH_FORKING if fork else WORTH_SPAWNING):
        return 0
    room = MEMORY_MB - _PARENT_MB - _PARENT_MB_PER_THOUSAND * sites / 1000
    fitting = int(room / (_WORKER_MB + _WORKER_MB_PER_THOUSAND * sites / 1000))
    return min(core_count(), jobs, max(fitting, 2))


def on_cluster(
    address: str, work: Callable[[Job], Result], jobs: Sequence[Job]
) -> Iterator[Result]:
    try:
        import distributed
    except ImportError:
        raise InputError("A cluster needs Dask: pip install '.[cluster]'") from None

    try:
        connect: Any = distributed.Client
        with connect(address, timeout=WAIT_FOR_CLUSTER_S) as client:
            client.wait_for_workers(1, timeout=WAIT_FOR_CLUSTER_S)
            ahead = 2 * sum(client.nthreads().values())
            # Only a few jobs are out at once, so that finished ones do not pile up in memory.
            running: deque[Any] = deque()
            for job in jobs:
                running.append(client.submit(work, job, pure=False))
                if len(running) > ahead:
                    yield _result(client, running.popleft())
            while running:
                yield _result(client, running.popleft())
    except (OSError, distributed.KilledWorker, distributed.CancelledError) as error:
        raise ServiceError(f"The cluster at {address} failed: {error}") from error


def _result(client: Any, future: Any) -> Any:
    """Dask would wait for ever once the last worker is gone."""
    while True:
        try:
            return future.result(timeout=WAIT_FOR_CLUSTER_S)
        except TimeoutError:
            client.wait_for_workers(1, timeout=WAIT_FOR_CLUSTER_S)


def _on_worker(work: Work[Job, Result], url: SecretStr, setup: Setup, job: Job) -> Result:
    with open_database(make_url(url.get_secret_value())) as engine:
        return work(engine, setup, job)
