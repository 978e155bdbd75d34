"""The feed and the API under 100 connections, while a run for 10,000 sites is writing.

    python -m benchmarks.serving [STATIONS]

It needs wrk. The server, the run and wrk share this machine. The load lasts as long as the run.
"""

import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import requests

from benchmarks.nightly_run import in_own_process

PATHS = {
    "the whole feed": "risk.geojson",
    "a region": "api/v1/risk?region=R3&min_level=moderate",
    "a site": "api/v1/sites/s7-2",
    "the map's data": "overview.js",
}


def under_load(url, config):
    requests.get(url, timeout=60).raise_for_status()
    options = ["--threads=1", "--connections=100", "--duration=300s", "--timeout=10s", "--latency"]
    command = ["wrk", *options, "--header=Accept-Encoding: gzip", url]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
        try:
            in_own_process("night", config)
        finally:
            wrk.send_signal(signal.SIGINT)
        report = wrk.stdout.read()
    figures = re.findall(r"(?m)^ *(?:50%|99%|Requests/sec:|Socket errors:|Non-2xx).*", report)
    errors = "" if re.search("Socket errors|Non-2xx", report) else "; no errors"
    return "; ".join(" ".join(figure.split()) for figure in figures) + errors


def main(stations):
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "forecaster.toml")
        in_own_process("prepare", scratch, stations)
        in_own_process("night", config)
        serve = ["-m", "forecaster", "serve", "--config", config, "--port", "0", "--no-schedule"]
        with subprocess.Popen(
            [sys.executable, *serve], stderr=subprocess.PIPE, text=True
        ) as server:
            try:
                address = next(line for line in server.stderr if "http://" in line).split()[-1]
                for name, path in PATHS.items():
                    print(f"{name}: {under_load(address + path, config)}", flush=True)
            finally:
                server.terminate()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
