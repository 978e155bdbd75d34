"""Working through batches: here, or on a Dask cluster if the config names one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from pydantic import SecretStr
from sqlalchemy import Engine, make_url

from forecaster.errors import InputError, ServiceError
from forecaster.nightly.cores import in_order
from forecaster.settings.setup import Setup
from forecaster.store.database import open_database

Job = TypeVar("Job")
Result = TypeVar("Result")
Work = Callable[[Engine, Setup, Job], Result]

WAIT_FOR_CLUSTER_S = 30


def map_batches(
    work: Work[Job, Result], engine: Engine, setup: Setup, jobs: Sequence[Job]
) -> Iterator[Result]:
    """`work` for each job, in order. A lost worker's job is repeated, so that must be harmless."""
    if setup.config.cluster is None or not jobs:
        yield from (work(engine, setup, job) for job in jobs)
        return
    # A worker logs the arguments of a job that fails.
    url = SecretStr(engine.url.render_as_string(hide_password=False))
    # Each job brings its own sites, and no worker needs anyone's address.
    shared = replace(setup, sites=(), subscribers=(), faults=(), warnings=())
    yield from on_cluster(setup.config.cluster, partial(_on_worker, work, url, shared), jobs)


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
            submit = partial(client.submit, work, pure=False)
            yield from in_order(submit, partial(_result, client), jobs, ahead)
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
