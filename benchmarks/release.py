"""This checkout beside release 0.1.0, on the same work, in one run.

    python -m benchmarks.release [night|backfill|small[:STATIONS] ...]

The release is taken from git. The two take turns, and each time is the median of its turns, from
start-up to exit. Both have their bytecode compiled, as an installed package does.
"""

import compileall
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks import nation
from benchmarks.measuring import measure
from forecaster.sources.files.plain import write_plain_csv
from forecaster.weather.simulation import simulate

RELEASE = "a321e3f"
CHECKOUT = Path(__file__).parents[1]
TWO_DISEASES = 'diseases = ["fhb", "nlb"]\n'
OFFLINE = '[weather]\nforecast = "none"\nfallback = "none"\n'


@dataclass(frozen=True)
class Side:
    name: str
    code: Path
    office: Path
    first_lines: str = ""

    @property
    def config(self):
        return self.office / "forecaster.toml"

    def python(self, *arguments):
        return measure(["env", f"PYTHONPATH={self.code}", sys.executable, "-P", "-m", *arguments])

    def command(self, *words):
        return self.python("forecaster", *words, "--config", self.config)

    def configure(self):
        self.config.write_text(self.first_lines + self.config.read_text())

    def stored(self):
        """The level and value of each risk of the two diseases that the release has."""
        query = (
            "SELECT site, day, disease, level, value FROM risks WHERE disease IN ('fhb', 'nlb') "
            "ORDER BY site, day, disease"
        )
        with closing(sqlite3.connect(self.office / "var/forecaster.db")) as connection:
            yield from connection.execute(query)


def compare(title, sides, work, turns):
    print(title)
    times = [[work(side) for side in sides] for _ in range(turns)]
    medians = [list(map(median, zip(*own, strict=True))) for own in zip(*times, strict=True)]
    for side, (clock, cpu, memory) in zip(sides, medians, strict=True):
        ratio = f"; {medians[0][0] / clock:.2f}x as fast" * (side is not sides[0])
        print(f"  {side.name}: {clock:.2f} s, {cpu:.1f} s of CPU, {memory:.0f} MB{ratio}")


def report_agreement(sides):
    """With no forecast leaf blight differs, since the release took the rest of a night as dry."""
    rows, levels, values = Counter(), Counter(), Counter()
    for old, new in zip(sides[0].stored(), sides[1].stored(), strict=True):
        assert old[:3] == new[:3], (old, new)
        rows[old[2]] += 1
        levels[old[2]] += old[3] != new[3]
        values[old[2]] += old[4] != new[4]
    for key, count in rows.items():
        print(f"  {key}: of {count:,}, {levels[key]:,} differ in level, {values[key]:,} in value")
    assert levels["fhb"] < rows["fhb"] / 1000, "that is not the same work"


def night(sides, stations=2000):
    """From stored weather and forecasts, with a month of earlier nights stored."""
    for side in sides:
        side.python("benchmarks.nightly_run", "prepare", side.office, stations)
        side.configure()
        side.python("benchmarks.nightly_run", "night", side.config)
    report_agreement(sides)
    for side in sides:
        side.python("benchmarks.nightly_run", "history", side.config)
    title = f"A night for {stations * nation.SITES_PER_STATION:,} sites"
    compare(
        title, sides, lambda side: side.python("benchmarks.nightly_run", "night", side.config), 5
    )


def write_offices(sides, stations):
    """A year of weather in files. Every tenth station has gaps, and every fiftieth long ones."""
    first, random = sides[0].office, np.random.default_rng(5)
    nation.write_settings(first, stations, OFFLINE)
    for row, place in enumerate(nation.places(stations).T):
        record = simulate(*place[:, None], date(2023, 12, 1), 310, seed=row)
        present = np.ones(record.origin.shape, bool)
        for start in random.integers(record.hours, size=3) if row % 10 == 0 else ():
            present[0, start : start + random.integers(1, 9 if row % 50 else 200)] = False
        with (first / f"{row}.csv").open("w") as file:
            write_plain_csv(record.keep(present), file)
    for side in sides[1:]:
        shutil.copytree(first, side.office, dirs_exist_ok=True)
        side.configure()


def backfill(sides, stations=200):
    """1 March to 30 September, into a store that has read the weather files and has no risks."""
    write_offices(sides, stations)
    for side in sides:
        side.command("backfill", "--from", "2024-02-28", "--to", "2024-02-28")
        shutil.copytree(side.office / "var", side.office / "before")

    def season(side):
        shutil.rmtree(side.office / "var")
        shutil.copytree(side.office / "before", side.office / "var")
        return side.command("backfill", "2024")

    title = f"A season's backfill for {stations * nation.SITES_PER_STATION:,} sites"
    compare(title, sides, season, 3 if stations < 1000 else 1)
    report_agreement(sides)


def small(sides, stations=4):
    write_offices(sides, stations)
    as_of, sites = ("--as-of", nation.NOW.isoformat()), stations * nation.SITES_PER_STATION
    for side in sides:
        side.command("run", *as_of)
    compare(f"run, {sites} sites", sides, lambda side: side.command("run", *as_of), 9)
    compare("--help", sides[:2], lambda side: side.python("forecaster", "--help"), 9)


def main(names):
    with tempfile.TemporaryDirectory() as release:
        command = ["git", "-C", CHECKOUT, "archive", RELEASE, "forecaster", "benchmarks"]
        archive = subprocess.run(command, capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x"], input=archive, cwd=release, check=True)
        for code in (Path(release), CHECKOUT):
            for package in ("forecaster", "benchmarks"):
                compileall.compile_dir(code / package, quiet=1)
        for name, _, stations in (name.partition(":") for name in names):
            with tempfile.TemporaryDirectory() as scratch:
                sides = [
                    Side("0.1.0", Path(release), Path(scratch, "release")),
                    Side(
                        "now, the same two diseases", CHECKOUT, Path(scratch, "two"), TWO_DISEASES
                    ),
                    Side("now, every disease", CHECKOUT, Path(scratch, "every")),
                ]
                for side in sides:
                    side.office.mkdir()
                work = {"night": night, "backfill": backfill, "small": small}[name]
                work(sides, *[int(stations)] if stations else [])


if __name__ == "__main__":
    main(sys.argv[1:] or ["small", "night", "backfill:200", "backfill:2000"])
