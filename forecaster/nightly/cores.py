"""Working through jobs on every core of this machine."""

import ctypes
import multiprocessing
import os
import platform
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from threading import Thread
from typing import Any, TypeVar

from forecaster.errors import ServiceError

Job = TypeVar("Job")
Result = TypeVar("Result")

# A process takes about as long to start as this many tiles take to score.
JOBS_WORTH_A_PROCESS = 3
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def on_every_core(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """`work` for each job, in order. A few jobs are simply done here."""
    # It knows of a container's limit, which the standard library does not.
    from joblib import cpu_count

    workers = min(cpu_count(), len(jobs) // JOBS_WORTH_A_PROCESS)
    if workers < 2:
        _reuse_memory()
        yield from map(work, jobs)
        return
    # A fork would inherit the lock on the data folder, and the database's connections.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield from in_order(lambda job: pool.submit(work, job), Future.result, jobs, 2 * workers)
    except BrokenProcessPool as error:
        raise ServiceError("A worker was killed. It may have run out of memory.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def in_order(
    submit: Callable[[Job], Any], result: Callable[[Any], Result], jobs: Sequence[Job], ahead: int
) -> Iterator[Result]:
    """Only a few jobs are out at once, so that finished ones do not pile up in memory."""
    running: deque[Any] = deque()
    for job in jobs:
        running.append(submit(job))
        if len(running) > ahead:
            yield result(running.popleft())
    while running:
        yield result(running.popleft())


def _start_worker() -> None:
    # Ctrl-C is for the parent, which stops its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, daemon=True).start()
    _reuse_memory()


def _end_with_parent() -> None:
    """Otherwise the workers of a run that was killed would wait for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _reuse_memory() -> None:
    """Have glibc keep freed memory for the next array, instead of handing it back.

    Fresh pages from the system cost more than most of the arithmetic that is done in them.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)
