"""The time and memory of a command, with all the processes that it starts."""

import os
import subprocess
import tempfile
import threading
import time
from contextlib import suppress

import psutil

# Reading a process's memory takes milliseconds, which must not slow what is being timed.
REST_PER_SAMPLE, LEAST_REST_S = 30, 0.05


def measure(command):
    """Seconds on the clock and of CPU, and the most memory in MB at any one time."""
    return output_and_cost(command)[1:]


def output_and_cost(command):
    """Its standard output, then what `measure` gives."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started, ended, samples = time.perf_counter(), threading.Event(), []
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors)
        sampler = threading.Thread(target=_sample_memory, args=(process.pid, ended, samples))
        sampler.start()
        try:
            # This counts the workers that it has waited for, but the memory of only the largest.
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
        finally:
            ended.set()
            sampler.join()
        output.seek(0)
        errors.seek(0)
        assert status == 0, output.read() + errors.read()
        memory = max(usage.ru_maxrss / 1024, *samples, 0)
        return output.read(), seconds, usage.ru_utime + usage.ru_stime, memory


def _sample_memory(pid, ended, samples):
    """A page that several processes share counts once."""
    rest = LEAST_REST_S
    while not ended.wait(rest):
        started = time.thread_time()
        with suppress(psutil.Error):
            parent = psutil.Process(pid)
            if workers := parent.children(recursive=True):
                samples.append(sum(p.memory_full_info().pss for p in (parent, *workers)) / 2**20)
        rest = max(LEAST_REST_S, REST_PER_SAMPLE * (time.thread_time() - started))
