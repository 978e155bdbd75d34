"""Every speed benchmark, one after another. It takes about an hour.

    python -m benchmarks [DATA]

DATA is the folder of published data sets that tree_count.py and recipes.py describe. Without it,
those two are left out. The studies of accuracy in this folder are run by themselves.
"""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

data = sys.argv[1:]
benchmarks = {
    "predictors": [],
    "beside_xclim": [] if find_spec("xclim") else "xclim",
    "diseases": ["speed"],
    "tree_scoring": [],
    "reading": [],
    "weather_loading": [],
    "grid_files": [],
    "commands": [],
    "nightly_run": [],
    "release": [],
    "grid": [],
    "map_site": [] if shutil.which("chromium") else "chromium",
    "surface": [] if shutil.which("chromium") else "chromium",
    "serving": [] if shutil.which("wrk") else "wrk",
    "tree_count": data or "DATA",
    "recipes": data or "DATA",
}
# A library's own threads would blur a ratio of CPU times.
one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
for name, arguments in benchmarks.items():
    print(f"\n== {name}", flush=True)
    if isinstance(arguments, str):
        print(f"Left out: it needs {arguments}.")
    else:
        command = [sys.executable, "-m", f"benchmarks.{name}", *arguments]
        subprocess.run(command, env=one_thread, check=True)
