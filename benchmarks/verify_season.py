"""CPU time of `forecaster verify`, on a simulated season with made-up ratings.

python -m benchmarks.verify_season FIELDS [FOLDER]

Ten fields share a station. One in ten is maize, and a third of the rest are dated by their stages.
The season is backfilled, and its rows are then marked as nightly ones, which is far quicker than
running each night. So its figures are no record of skill.
"""

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import numpy as np
from sqlalchemy import update

from forecaster.gather.forecast_archive import ARCHIVED_STATIONS
from forecaster.settings.config import load_config
from forecaster.sources.feed import Forecast
from forecaster.store.folder import DataFolder
from forecaster.store.past_forecasts import archive_forecasts, keep_forecasts
from forecaster.store.risks import risks
from forecaster.store.weather import load_hours
from tests.office import OFFLINE, Office, weather_table

FIRST, NIGHTS = date(2019, 5, 1), 92


def write_office(office, count):
    random, sites, reports = np.random.default_rng(0), [], []
    dampness = random.uniform(-8, 1, max(count // 10, 1))
    for number, damp in enumerate(dampness):
        office.write_weather(weather_table(damp, seed=number, days=140), f"{number}.csv")
    for number in range(count):
        station, day = (
            number % len(dampness),
            date(2019, 6, 1) + timedelta(int(random.integers(30))),
        )
        site = {"site": f"field-{number}", "station": f"file:{station}.csv", "crop": "wheat"}
        seen = {"site": site["site"], "date": day + timedelta(21)}
        severity = round(float(np.clip(random.normal(14 + 2 * dampness[station], 7), 0, 90)), 1)
        if number // len(dampness) == 9:
            sites.append(site | {"crop": "maize"})
            reports.append(seen | {"disease": "nlb", "severity": severity})
            continue
        site |= {"wheat_type": "spring", "resistance": random.choice(["S", "MS", "MR"])}
        sites.append(site | {"flowering": day if number % 3 else ""})
        if not number % 3:
            reports.append(seen | {"date": day - timedelta(8), "stage": "boot"})
            reports.append(seen | {"date": day, "stage": "Feekes 10.5.1"})
        if random.random() < 0.2:
            reports.append(seen | {"date": day, "sprayed": "yes"})
        if random.random() < 0.9:
            reports.append(seen | {"severity": severity, "don": round(severity / 6, 1)})
    office.configure('scouting = "scouting.csv"', OFFLINE)
    office.write_sites(*sites)
    office.write_table("scouting.csv", reports)
    return [f"file:{number}.csv" for number in range(len(dampness))]


def as_if_nightly(office, stations):
    """Each day's forecast is that the week before will come again."""
    folder = DataFolder.of(load_config(office.config))
    with folder.writing() as engine, engine.begin() as connection:
        connection.execute(update(risks).values(hindsight=False))
        for day in (FIRST + timedelta(night) for night in range(NIGHTS)):
            before = load_hours(connection, stations, day - timedelta(7), 8)
            issued = datetime(day.year, day.month, day.day, 8, tzinfo=UTC)
            forecasts = {
                f"nws:{row}": Forecast(replace(before.select([row]), first_day=day), issued)
                for row in range(len(stations))
            }
            keep_forecasts(connection, forecasts)
            archive_forecasts(connection, {s: [f"nws:{row}"] for row, s in enumerate(stations)})


def timed(folder, *words):
    command = [sys.executable, "-m", "forecaster", *words]
    _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder).pid, 0)
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print(f"{words[0]}: {seconds:.1f} CPU s, {megabytes:.0f} MB, status {status}", flush=True)


def main(count, folder):
    office = Office(folder, None)
    stations = write_office(office, count)
    timed(folder, "backfill", "--from", str(FIRST), "--to", str(FIRST + timedelta(NIGHTS - 1)))
    as_if_nightly(office, stations[:ARCHIVED_STATIONS])
    timed(folder, "verify", "2019")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]), Path(sys.argv[2] if len(sys.argv) > 2 else scratch))
