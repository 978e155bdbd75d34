"""A whole nightly run, from stored weather to database, feed, map data and mail.

    python -m benchmarks.nightly_run [STATIONS[xSITES_EACH] ...]

Each size is a process of its own, start-up included, by default with five sites to a station.
Fetching is left out; weather_loading.py times it. The first night mails everyone. The second is
timed with a month of earlier nights in the store, as in mid-season. CPU time and memory are those
of all its processes together.
"""

import sys
import tempfile
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

from sqlalchemy import insert, literal, select, update

from benchmarks import nation
from benchmarks.measuring import measure
from forecaster.cli.main import tune_process
from forecaster.nightly import pipeline
from forecaster.settings.setup import load_setup
from forecaster.store.folder import DataFolder
from forecaster.store.risk_details import risk_details
from forecaster.store.risks import risks
from forecaster.store.runs import RunKind

A_MONTH = range(1, 31)


def one_night(config):
    tune_process()
    setup = load_setup(config)
    with patch.object(pipeline, "pull_weather", return_value=[]):
        outcome = pipeline.run_night(setup, DataFolder.of(setup.config), RunKind.LIVE, nation.NOW)
    scored = sum(risk.value is not None for site in outcome.results for risk in site.risks)
    assert not outcome.faults and scored > 1.5 * len(setup.sites), (outcome.faults, scored)


def in_own_process(*arguments):
    return measure([sys.executable, "-m", "benchmarks.nightly_run", *arguments])


def data_folder(config):
    return DataFolder.of(load_setup(config).config)


def prepare(folder, stations, sites_each=nation.SITES_PER_STATION):
    config = nation.write_settings(folder, stations, sites_per_station=sites_each)
    with data_folder(config).writing() as engine:
        nation.store_weather(engine, stations)


def add_earlier_nights(config, nights=A_MONTH):
    today = nation.NOW.date()
    with data_folder(config).writing() as engine, engine.begin() as connection:
        for night in nights:
            day = literal(today - timedelta(night))
            columns = [day if column.name == "day" else column for column in risks.c]
            copy = select(*columns).where(risks.c.day == today)
            connection.execute(insert(risks).from_select(risks.c.keys(), copy))
        # The copies share tonight's details.
        uses = risk_details.c.uses * (1 + len(nights))
        connection.execute(update(risk_details).values(uses=uses))


def main(sizes):
    smallest = None
    for size in sizes:
        stations, _, each = size.partition("x")
        stations, each = int(stations), int(each or nation.SITES_PER_STATION)
        with tempfile.TemporaryDirectory() as scratch:
            config = Path(scratch, "forecaster.toml")
            in_own_process("prepare", scratch, stations, each)
            first = in_own_process("night", config)
            in_own_process("history", config)
            later = in_own_process("night", config)
        smallest = smallest or later
        print(f"{stations * each:,} sites on {stations:,} stations")
        for name, (clock, cpu, memory) in (("first night", first), ("mid-season", later)):
            print(f"  {name}: {clock:.1f} s, {cpu:.1f} s of CPU, {memory:.0f} MB", flush=True)
        if later is not smallest:
            clock, _, memory = (new / old for new, old in zip(later, smallest, strict=True))
            print(f"  {clock:.1f}x the time, {memory:.1f}x the memory")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["prepare", folder, *size]:
            prepare(Path(folder), *map(int, size))
        case ["night", config]:
            one_night(Path(config))
        case ["history", config]:
            add_earlier_nights(Path(config))
        case sizes:
            main(sizes or ["2000", "20000", "17x5883", "1x100000"])
