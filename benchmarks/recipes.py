"""The CPU time of each whole `forecaster train` command on the public table, report included.

python -m benchmarks.recipes DATA_FOLDER
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

if __name__ == "__main__":
    table = Path(sys.argv[1], "fhb", "trials.csv")
    for recipe in ("operational", "shah2014"):
        with tempfile.TemporaryDirectory() as folder:
            command = ["train", table, "--out", folder, "--recipe", recipe]
            before, start = os.times(), time.perf_counter()
            subprocess.run([sys.executable, "-m", "forecaster", *command], check=True)
            elapsed, after = time.perf_counter() - start, os.times()
        cpu = sum(after[2:4]) - sum(before[2:4])
        print(f"{recipe}: {cpu:.0f} CPU s, {elapsed:.0f} s on {os.cpu_count()} cores", flush=True)
