"""When the service works: at start, every hour, at the nightly time, and after an edit."""

import logging
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from threading import Event, Lock, Thread

from forecaster.service.edits import Edits
from forecaster.service.tick import Listening, report_killed
from forecaster.settings.setup import Setup
from forecaster.store.clock import TOLERANCE
from forecaster.store.folder import DataFolder

log = logging.getLogger(__name__)

# A job may finish for this long after a stop is asked for. It is then ended, and redone at start.
GRACE_S = 8
LONGEST_JOB_S = 6 * 3600
WATCH_EVERY_S = 10


def is_tick_due(setup: Setup, last: datetime | None, now: datetime) -> bool:
    """Asked every few seconds: a timer that is set by a wrong clock might not ring for years."""
    if last is None or now < last - TOLERANCE:
        return True
    return now >= setup.config.service.next_tick(last, setup.zone)


class _Job:
    """Runs `tick` in a process of its own, which neither slows the web server nor keeps memory."""

    def __init__(
        self, config_path: Path, setup: Setup, folder: DataFolder, listening: Listening
    ) -> None:
        arguments = ["tick", f"--config={config_path}", f"--data-dir={folder.path}"]
        arguments += [f"--{name}={value}" for name, value in listening.items()]
        self._command = [sys.executable, "-P", "-m", "forecaster", *arguments]
        self._setup = setup
        self._last_started: datetime | None = None
        # Without its claim, which has the sites and subscribers as they were at the start.
        self._folder = DataFolder.of(setup.config, folder.path)
        self._process: subprocess.Popen[bytes] | None = None
        self._stopping = False
        self._lock = Lock()

    def run_if_due(self) -> None:
        now = datetime.now(UTC)
        if not is_tick_due(self._setup, self._last_started, now):
            return
        self._last_started = now
        with self._lock:
            if self._stopping:
                return
            # In its own session, so that Ctrl-C reaches it only through `stop`.
            process = self._process = subprocess.Popen(self._command, start_new_session=True)
        _wait_or_end(process, LONGEST_JOB_S)
        if process.returncode < 0 and not self._stopping:
            report_killed(self._setup.config, self._folder, -process.returncode, datetime.now(UTC))

    def stop(self) -> None:
        with self._lock:
            self._stopping = True
        if self._process:
            _wait_or_end(self._process, GRACE_S)


def _wait_or_end(process: subprocess.Popen[bytes], seconds: float) -> None:
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _repeat(work: Callable[[], None], stopping: Event) -> None:
    while not stopping.is_set():
        try:
            work()
        except Exception:
            log.exception("The schedule met an error, and carries on.")
        stopping.wait(WATCH_EVERY_S)


@contextmanager
def scheduled(
    config_path: Path, setup: Setup, folder: DataFolder, listening: Listening | None = None
) -> Iterator[None]:
    """Keeps the schedule while the block lasts."""
    job, stopping = _Job(config_path, setup, folder, listening or {}), Event()
    # Edits have a thread of their own, so that they never wait for a run or a weather service.
    works = job.run_if_due, Edits(config_path, folder.path).watch
    threads = [Thread(target=_repeat, args=(work, stopping)) for work in works]
    for thread in threads:
        thread.start()
    log.info("The nightly run is at %s, %s.", f"{setup.config.service.run_at:%H:%M}", setup.zone)
    try:
        yield
    finally:
        stopping.set()
        job.stop()
        for thread in threads:
            thread.join()
