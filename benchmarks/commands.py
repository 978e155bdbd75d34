"""Whole commands as users type them, start-up included, and the Python functions.

    python -m benchmarks.commands [small|files|records|fits|runs ...]

The weather is simulated. It is in files, or on the tests' mock feeds, whose pauses between requests
are set to nothing. Live commands are run in season by `faketime`, and left out without it. The two
fits are on seeded, simulated experiments.
"""

import shutil
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

import numpy as np

import forecaster
from benchmarks import grid, nation
from benchmarks.nightly_run import add_earlier_nights, data_folder, measure
from forecaster.models.pathogen import load_pathogen
from forecaster.sources.files.plain import write_plain_csv
from forecaster.store.weather import replace_hours
from tests.mock_feeds import MockFeeds, MockStation

OFFLINE = '[weather]\nforecast = "none"\nfallback = "none"\n'
ZONE = "America/Chicago"
NIGHT = ("--as-of", nation.NOW.isoformat())


def timed(what, *arguments, at=None):
    clock = ["env", "TZ=UTC", "faketime", f"{at:%F %T}"] if at else []
    if at and not shutil.which("faketime"):
        return
    seconds, cpu, memory = measure([*clock, sys.executable, "-m", "forecaster", *arguments])
    print(f"{what}: {seconds:.2f} s, {cpu:.2f} s of CPU, {memory:.0f} MB", flush=True)


def called(what, function, *arguments, **options):
    """The second time, when all is loaded."""
    function(*arguments, **options)
    started = time.process_time()
    result = function(*arguments, **options)
    print(f"{what}: {time.process_time() - started:.3f} s of CPU", flush=True)
    return result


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
    hours, temps = (axis.ravel() for axis in np.meshgrid(range(4, 10), range(10, 36, 5)))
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


def small_commands(folder):
    timed("--help", "--help")
    timed("diseases", "diseases")
    timed("demo", "demo", "--data-dir", folder / "demo")
    places = np.random.default_rng(0).uniform((46.4, -99), (47.4, -97.2), (20, 2)).round(2).tolist()
    stations = [MockStation(f"A{n:02}", *place, "ND_ASOS") for n, place in enumerate(places)]
    rows = (f"s{n},{north},{east},2024-06-22" for n, (north, east) in enumerate(places))
    (folder / "sites.csv").write_text("\n".join(["site,latitude,longitude,flowering", *rows]))
    config = folder / "forecaster.toml"
    with MockFeeds(nation.NOW, stations) as feeds:
        config.write_text(f'sites = "sites.csv"\n{feeds.config()}')
        for what, *arguments in (
            ("first run, 20 sites on 20 airports", "run"),
            ("run", "run"),
            ("at a town, from an airport", "at", "Casselton, ND"),
            ("at coordinates, from an airport", "at", "46.9,-97.2"),
        ):
            timed(what, *arguments, "--config", config, at=nation.NOW)


def on_a_grid(folder):
    measure([sys.executable, "-m", "benchmarks.grid", "--keep", folder, "RI"])
    options = "--config", folder / "RI" / "forecaster.toml"
    timed("at a town, from a grid", "at", "Providence, RI", *options, at=grid.NOW)
    timed("at coordinates, from a grid", "at", "41.8,-71.5", *options, at=grid.NOW)


def weather_file(folder, days):
    print(f"A file of {days:,} days")
    file, flowering = folder / "weather.csv", str(nation.NOW.date() - timedelta(10))
    with file.open("w") as text:
        write_plain_csv(nation.weather(*nation.places(1), days=days)[1], text)
    zone = "--timezone", ZONE
    timed("  weather", "weather", file)
    timed("  predictors", "predictors", file, "--flowering", flowering)
    timed("  infection", "infection", file, *zone)
    weather = called("  read_weather()", forecaster.read_weather, file)
    predictors = called("  fhb_predictors()", forecaster.fhb_predictors, weather, flowering)
    for disease in ("fhb", "nlb", "tar_spot", "late_blight"):
        timed(f"  risk, {disease}", "risk", file, "--disease", disease, *zone)
        called(f"  daily_risk(), {disease}", forecaster.daily_risk, weather, disease, timezone=ZONE)
    trials = predictors.to_frame().T.iloc[[0] * days].assign(type="spring", resist="S", corn=0)
    trials.to_csv(folder / "trials.csv", index=False)
    timed(f"  score, {days:,} rows", "score", folder / "trials.csv")


def records(folder, stations):
    print(f"{stations * nation.SITES_PER_STATION:,} sites, with a month of nights")
    config, _ = office(folder, stations)
    options, year = ("--config", config), nation.NOW.year
    month = "--from", nation.NOW.date() - timedelta(30), "--to", nation.NOW.date() - timedelta(1)
    for what, *arguments in (
        ("backfill", "backfill", *month),
        ("run", "run"),
        ("check", "check"),
        ("status", "status"),
        ("bulletin", "bulletin"),
        ("mail preview", "mail", "preview"),
        ("verify", "verify", year),
        ("export, CSV", "export", "--out", folder / "out.csv"),
        ("export, xlsx", "export", "--out", folder / "out.xlsx"),
        ("export weather", "export", "weather", "--out", folder / "out.csv"),
        ("export reports", "export", "reports", "--out", folder / "out.csv"),
        ("backup", "backup", folder / "copy.db"),
        ("restore", "restore", folder / "copy.db", "--data-dir", folder / "restored"),
    ):
        timed(f"  {what}", *arguments, *options, at=nation.NOW)


def main(names):
    today = nation.NOW.date()
    parts = {
        "small": [(small_commands,), (on_a_grid,)],
        "files": [(weather_file, 180), (weather_file, 3650)],
        "records": [(records, 20), (records, 200)],
        "fits": [(fits,)],
        "runs": [
            (runs, 4, today - timedelta(89)),
            (runs, 2000, today - timedelta(9)),
            (old_seasons,),
        ],
    }
    for work, *arguments in (step for name in names or parts for step in parts[name]):
        with tempfile.TemporaryDirectory() as scratch:
            work(Path(scratch), *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
