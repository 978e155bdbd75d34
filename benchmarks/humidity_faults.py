"""False lows, false highs and lost nights when real seasons get a faulty humidity sensor.

    python -m benchmarks.humidity_faults DATA_FOLDER [NIGHTS_APART [DISEASE ...]]

Each season is stored, then loaded and scored night by night as a run does, knowing nothing later.
The diseases are by default nlb and fhb. It exits with 1 if a limit is passed.
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.weather_repairs import simulated_grid
from forecaster.gather.load import load_weather
from forecaster.models.levels import Level
from forecaster.risk.assess import assess, first_day_needed
from forecaster.settings.setup import load_setup
from forecaster.sources.open_meteo import OpenMeteo
from forecaster.store.feeds import Links, save_links
from forecaster.store.folder import DataFolder
from forecaster.store.weather import add_hours
from forecaster.weather.station import Station
from tests.weather.real_series import airports, long_series, with_cap, with_drift

FIRST_DAY, DAYS = date(2019, 1, 1), 273
SEASONS = {
    "nlb": (date(2019, 6, 15), date(2019, 9, 15)),
    "fhb": (date(2019, 5, 1), date(2019, 7, 31)),
    "tar_spot": (date(2019, 7, 1), date(2019, 8, 15)),
    "white_mold": (date(2019, 6, 15), date(2019, 8, 7)),
    "frogeye": (date(2019, 6, 15), date(2019, 9, 7)),
    **dict.fromkeys(
        ("late_blight", "hutton", "tomcast", "beet_cercospora"),
        (date(2019, 6, 15), date(2019, 9, 15)),
    ),
}
ONSETS = {"the start": FIRST_DAY - timedelta(1), "10 June": date(2019, 6, 10)}
# Each with the share of moderate and high nights that may show low.
FAULTS = {
    "capped at 80": (partial(with_cap, cap=80), 0.05),
    "capped at 85": (partial(with_cap, cap=85), 0.05),
    "capped at 89": (partial(with_cap, cap=89), 0.05),
    "20 low": (partial(with_drift, points=-20), 0.05),
    "10 low": (partial(with_drift, points=-10), 0.15),
    "10 high": (partial(with_drift, points=10), 0.15),
    "20 high": (partial(with_drift, points=20), 0.05),
}
MOST_TURNED_HIGH, MOST_LOST = 0.05, 0.03
# The same two limits for the published rules, whose steps are sharper.
PUBLISHED = 0.15, 0.15
DRY = ("KAPA", "KBZN", "KMSO", "KPSC")
# One field for each of the head blight model's two horizons.
DAYS_SINCE_FLOWERING = (1, 8)


def real_seasons(data):
    """January to September of every nearly whole year, each moved to 2019."""
    seasons = {}
    for name, record in (airports(data, False) | long_series(data, False)).items():
        for year in range(1995, 2024):
            season = record.window(date(year, 1, 1), DAYS)
            if season.complete[:, 60 * 24 :].mean() > 0.85:
                seasons[name, year] = replace(season, first_day=FIRST_DAY)
    return seasons


def nightly_levels(records, grids, nights, diseases):
    """By disease, as (station, field, night)."""
    keys = [f"file:{row}" for row in range(len(records))]
    stations = [Station(key, key) for key in keys]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "sites.csv").write_text("site,latitude,longitude\na,41,-88")
        fallback = "open-meteo" if grids else "none"
        config = Path(scratch, "forecaster.toml")
        config.write_text(
            f'sites = "sites.csv"\ndiseases = {diseases}\n[weather]\nfallback = "{fallback}"'
        )
        setup = load_setup(config)
        with DataFolder.of(setup.config).writing() as engine:
            with engine.begin() as connection:
                add_hours(connection, dict(zip(keys, records, strict=True)))
                add_hours(connection, {OpenMeteo.key_of(keys[n]): g for n, g in enumerate(grids)})
                save_links(connection, [Links(key, key, []) for key in keys])
            levels = [score_night(engine, setup, stations, night) for night in nights]
    shape = len(nights), len(stations), -1
    return {d: np.reshape([n[d] for n in levels], shape).transpose(1, 2, 0) for d in diseases}


def score_night(engine, setup, stations, night):
    now = datetime.combine(night, time(8), UTC)
    fields = [{"crop": crop} for crop in ("maize", "potato", "tomato", "sugar beet")]
    # The irrigated equation is the one that leans on humidity.
    fields += [{"crop": "soybean", "irrigated": True}]
    fields += [{"crop": "wheat", "flowering": night - timedelta(n)} for n in DAYS_SINCE_FLOWERING]
    sites = {
        s: [replace(setup.sites[0], id=f"{s.key}/{n}", **field) for n, field in enumerate(fields)]
        for s in stations
    }
    first_day = min(first_day_needed(site, setup.diseases, now) for site in sites[stations[0]])
    weather = load_weather(engine, setup.config, stations, first_day, now, replay=True)
    risks = [
        r
        for d in assess(setup.diseases, weather, sites, now, detail=False)
        for r in d.summary.risks
    ]
    return {disease: [r.level for r in risks if r.disease == disease] for disease in SEASONS}


def run_case(seasons, nights, diseases, case):
    with_grid, fault, onset = case
    records = list(seasons.values())
    grids = [simulated_grid(r, seed) for seed, r in enumerate(records)] if with_grid else []
    if fault:
        damage = partial(FAULTS[fault][0], onset_day=(ONSETS[onset] - FIRST_DAY).days)
        records = list(map(damage, records))
    return nightly_levels(records, grids, nights, diseases)


def main(data, nights_apart, diseases):
    seasons = real_seasons(data)
    first, last = min(SEASONS[d][0] for d in diseases), max(SEASONS[d][1] for d in diseases)
    nights = np.array([first + timedelta(n) for n in range(0, (last - first).days, nights_apart)])
    damages = [(None, None), *((fault, onset) for fault in FAULTS for onset in ONSETS)]
    cases = [(with_grid, *damage) for with_grid in (False, True) for damage in damages]
    with ProcessPoolExecutor() as pool:
        levels = dict(
            zip(cases, pool.map(partial(run_case, seasons, nights, diseases), cases), strict=True)
        )

    groups = {
        "all": [True] * len(seasons),
        "humid airports": [name[0] == "K" and name not in DRY for name, _ in seasons],
        "dry airports": [name in DRY for name, _ in seasons],
    }
    print("Seasons:", ", ".join(f"{name} {sum(rows)}" for name, rows in groups.items()))
    passed = True

    def shares(label, happened, among, limit):
        nonlocal passed
        found = [happened[rows][among[rows]] for rows in groups.values()]
        passed &= bool(found[0].mean() <= limit)
        return f"{label} " + " / ".join(f"{f.mean():.1%}" if len(f) else "-" for f in found)

    for (with_grid, fault, onset), by_disease in levels.items():
        for disease, (start, end) in ((d, SEASONS[d]) for d in diseases):
            counted = (nights >= max(start, ONSETS.get(onset, start))) & (nights <= end)
            got = by_disease[disease][..., counted]
            # The truth is the healthy sensor's level, with any gap of its own filled.
            truth = levels[True, None, None][disease][..., counted]
            if fault:
                own = disease in ("nlb", "fhb")
                most_low, most_high = (FAULTS[fault][1], MOST_TURNED_HIGH) if own else PUBLISHED
                # Nothing tells a sensor that has always read high from humid air.
                most_high = 1 if "high" in fault else most_high
                figures = (
                    shares("low", got == Level.LOW, truth > Level.LOW, most_low),
                    shares("high", got == Level.HIGH, truth == Level.LOW, most_high),
                )
            else:
                figures = (shares("lost", got == Level.NO_DATA, truth >= Level.LOW, MOST_LOST),)
            damage = f"{fault} from {onset}" if fault else "healthy"
            print("grid" if with_grid else "no grid", damage, disease, *figures, sep=" | ")
    return passed


if __name__ == "__main__":
    apart = int(sys.argv[2]) if sys.argv[2:] else 1
    sys.exit(not main(Path(sys.argv[1]), apart, sys.argv[3:] or ["nlb", "fhb"]))
