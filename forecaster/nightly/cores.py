"""Working through jobs on every core of this machine."""

import ctypes
import gc
import multiprocessing
import os
import platform
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, TypeVar

from forecaster.errors import ServiceError
from forecaster.nightly.pickling import pickled

Job = TypeVar("Job")
Result = TypeVar("Result")

# A process takes about as long to start as this many tiles take to score.
JOBS_WORTH_A_PROCESS = 3
_OBJECTS_BETWEEN_COLLECTIONS = 500_000
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def core_count() -> int:
    # It knows of a container's limit, which the standard library does not.
    from joblib import cpu_count

    return int(cpu_count())


def can_fork() -> bool:
    """A fork starts at once, but could inherit another thread's lock. On macOS it may crash."""
    return sys.platform == "linux" and threading.active_count() == 1


@contextmanager
def seldom_collecting_garbage() -> Iterator[None]:
    """For work that keeps many objects and leaves few cycles: the search is a twentieth of it."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def on_every_core(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """`work` for each job, in order, in fresh processes. A few jobs are simply done here."""
    workers = min(core_count(), len(jobs) // JOBS_WORTH_A_PROCESS)
    if workers < 2:
        _reuse_memory()
        return map(work, jobs)
    return on_workers(work, jobs, workers, fork=False)


def on_workers(
    work: Callable[[Job], Result], jobs: Sequence[Job], count: int, fork: bool
) -> Iterator[Result]:
    """`work` for each job, in order. No worker outlasts the loop over them, or this process.

    Each has a pipe of its own. The standard library's pools share one, and wait for ever on a
    worker that is killed while it writes to it.
    """
    # A fork has the jobs already, and is told only their numbers.
    task = (lambda number: work(jobs[number])) if fork else work
    with ExitStack() as stack:
        idle = [stack.enter_context(_worker(task, fork)) for _ in range(count)]
        busy: dict[Any, int] = {}
        replies: dict[int, tuple[Result, Exception | None]] = {}
        given = 0
        for due in range(len(jobs)):
            # Only a few jobs are out at once, so that finished ones do not pile up in memory.
            last = min(len(jobs), due + 2 * count)
            with _reporting_killed_worker():
                while True:
                    while idle and given < last:
                        idle[-1].send(given if fork else jobs[given])
                        busy[idle.pop()], given = given, given + 1
                    if due in replies:
                        break
                    ready: list[Any] = wait(list(busy))
                    for pipe in ready:
                        replies[busy.pop(pipe)] = pipe.recv()
                        idle.append(pipe)
            result, error = replies.pop(due)
            if error:
                raise error
            yield result


@contextmanager
def beside(work: Callable[[], object], fork: bool) -> Iterator[Callable[[], None]]:
    """Does `work` in a fork while the block runs, or else before it.

    Gives a function that waits for the work, and raises its error. The work is finished even if
    the block fails.
    """
    with ExitStack() as stack:
        if fork:
            pipe = stack.enter_context(_worker(lambda _: work(), fork))
            pipe.send(None)
            reply = cache(pipe.recv)
        else:
            reply = cache(lambda: _reply(lambda _: work(), None))
            reply()

        def finish() -> None:
            with _reporting_killed_worker():
                _, error = reply()
            if error:
                raise error

        try:
            yield finish
        except Exception:
            with suppress(Exception):
                finish()
            raise


@contextmanager
def _reporting_killed_worker() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError) as error:
        raise ServiceError("A worker was killed. It may have run out of memory.") from error


@contextmanager
def _worker(work: Callable[[Any], Any], fork: bool) -> Iterator[Any]:
    """The pipe to a new process, which answers each job with its result and its error."""
    context: Any = multiprocessing.get_context("fork" if fork else "spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, work, fork), daemon=True)
    with theirs:
        process.start()
    try:
        yield ours
    finally:
        process.kill()
        process.join()
        ours.close()


def _serve(pipe: Connection, work: Callable[[Any], Any], forked: bool) -> None:
    # Ctrl-C is for the parent, which stops its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if forked:
        _let_go_of_inherited_files(pipe)
        # Looking for garbage among the parent's objects would copy every page that holds one.
        gc.freeze()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _reuse_memory()
    with suppress(EOFError, ConnectionError), seldom_collecting_garbage():
        while True:
            result, error = _reply(work, pipe.recv())
            if error:
                error.add_note("In a worker:\n" + "".join(traceback.format_exception(error)))
            pipe.send_bytes(pickled((result, error)))
            del result
            # Now that little is left, this is quick, and no cycle keeps a job's arrays.
            gc.collect(0)


def _reply(work: Callable[[Job], Result], job: Job) -> tuple[Result | None, Exception | None]:
    try:
        return work(job), None
    except Exception as error:
        return None, error


def _let_go_of_inherited_files(pipe: Connection) -> None:
    """The locks on the data folder and the database must die with the parent.

    The numbers stay taken, since inherited objects may yet close them.
    """
    parent, nothing = multiprocessing.parent_process(), os.open(os.devnull, os.O_RDWR)
    kept = {0, 1, 2, nothing, pipe.fileno(), parent and parent.sentinel}
    for number in {int(path.name) for path in Path("/proc/self/fd").iterdir()} - kept:
        os.dup2(nothing, number)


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
