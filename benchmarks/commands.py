"""Whole commands as users type them, start-up included.

    python -m benchmarks.commands

The weather is simulated and in files. The two fits are on seeded, simulated experiments.
"""

import sys
import tempfile
from datetime import timedelta
from pathlib import Path

import numpy as np

from benchmarks import nation
from benchmarks.nightly_run import add_earlier_nights, data_folder, measure
from forecaster.models.pathogen import load_pathogen
from forecaster.sources.files.plain import write_plain_csv
from forecaster.store.weather import replace_hours

OFFLINE = '[weather]\nforecast = "none"\nfallback = "none"\n'
NIGHT = ("--as-of", nation.NOW.isoformat())


def timed(what, *arguments):
    clock, cpu, memory = measure([sys.executable, "-m", "forecaster", *arguments])
    print(f"{what}: {clock:.2f} s, {cpu:.2f} s of CPU, {memory:.0f} MB", flush=True)


def office(folder, stations):
    config = nation.write_settings(folder, stations, OFFLINE)
    # One at a time: a command's peak memory is reported as at least that of this process.
    for row, place in enumerate(nation.places(stations).T):
        with (folder / f"{row}.csv").open("w") as file:
            write_plain_csv(nation.weather(*place[:, None])[1], file)
    return config, ("--config", config, "--data-dir", folder / "var")


def runs(folder, stations, backfill_from):
    print(f"{stations * nation.SITES_PER_STATION:,} sites on {stations:,} stations")
    _, options = office(folder, stations)
    timed("  first run, reading the files", "run", *options, *NIGHT)
    timed("  run", "run", *options, *NIGHT)
    nights = (nation.NOW.date() - backfill_from).days + 1
    span = ("--from", backfill_from, "--to", nation.NOW.date())
    timed(f"  backfill, {nights} nights", "backfill", *options, *span)
    timed("  export of all that, CSV", "export", *options, "--out", folder / "out.csv")
    last_night = ("--from", nation.NOW.date(), "--out", folder / "out.xlsx")
    timed("  export of one night, xlsx", "export", *options, *last_night)


def old_seasons(folder, stations=100, years=5):
    print(f"{stations * nation.SITES_PER_STATION:,} sites")
    config, options = office(folder, stations)
    measure([sys.executable, "-m", "forecaster", "run", *options, *NIGHT])
    add_earlier_nights(config)
    timed("  run with a month stored", "run", *options, *NIGHT)
    add_earlier_nights(config, range(31, 365 * years))
    old, _ = nation.weather(*nation.places(1), days=365 * years)
    old = old.through(nation.NOW - timedelta(nation.DAYS + 1))
    with data_folder(config).writing() as engine, engine.begin() as connection:
        for row in range(stations):
            replace_hours(connection, f"file:{row}.csv", old, old.complete[0])
    timed(f"  run with {years} years of weather and risk stored", "run", *options, *NIGHT)


def fits(folder):
    random, curve = np.random.default_rng(0), load_pathogen().curve
    hours, temps = (grid.ravel() for grid in np.meshgrid(range(4, 10), range(10, 36, 5)))
    counts = random.binomial(100, curve.fraction_after(hours * curve.rate(temps.astype(float))))
    table = np.column_stack([hours, temps, counts])
    np.savetxt(folder / "spores.csv", table, "%d", ",", header="lwd,temp,germ", comments="")
    timed("fit-infection", "fit-infection", folder / "spores.csv")
    timed("fit-infection --bayes", "fit-infection", folder / "spores.csv", "--bayes")

    lines = ["group,start,end,count"]
    for group in range(4):
        days = np.where(random.random(100) < 0.85, random.gumbel(5 + group / 4, 0.8, 100), np.inf)
        seen = np.histogram(days, range(15))[0]
        lines += [f"g{group},{day},{day + 1},{count}" for day, count in enumerate(seen)]
        lines.append(f"g{group},14,,{100 - seen.sum()}")
    (folder / "seeds.csv").write_text("\n".join(lines))
    timed("fit-events, 4 groups", "fit-events", folder / "seeds.csv")


def main():
    timed("--help", "--help")
    today = nation.NOW.date()
    for work, *arguments in (
        (fits,),
        (runs, 4, today - timedelta(89)),
        (runs, 2000, today - timedelta(9)),
        (old_seasons,),
    ):
        with tempfile.TemporaryDirectory() as scratch:
            work(Path(scratch), *arguments)


if __name__ == "__main__":
    main()
