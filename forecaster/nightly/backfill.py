"""Scoring a past season: what each night's run would have said from observations alone."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta

from sqlalchemy import Engine

from forecaster.faults import Fault
from forecaster.gather.load import load_weather
from forecaster.gather.pull import pull_weather
from forecaster.gather.stations import assign_stations
from forecaster.nightly.cluster import map_batches, workers_for
from forecaster.nightly.cores import seldom_collecting_garbage
from forecaster.nightly.grid import GridWork
from forecaster.nightly.past_fields import past_seasons, with_diseases_of
from forecaster.nightly.plan import Batch, Plan
from forecaster.risk.nights import assess_nights
from forecaster.settings.setup import Setup
from forecaster.store.folder import DataFolder
from forecaster.store.lesser_risks import without_lesser_risks
from forecaster.store.risk_packing import PackedRisks, pack_risks
from forecaster.store.risks import save_risks
from forecaster.store.runs import RunKind, finish_run, start_run
from forecaster.store.season_levels import outdate_season_levels
from forecaster.weather.local_time import each_day

SITE_NIGHTS_WORTH_A_WORKER = 30_000
# Among all the workers. Either keeps a backfill under 1 GB.
RISKS_AT_ONCE, STATION_DAYS_AT_ONCE = 800_000, 125_000


@dataclass(frozen=True)
class Backfilled:
    rows: int
    kept: int
    """Earlier rows that stayed, since they know more of the field's dates."""
    faults: Sequence[Fault]
    cells: int
    """Those of the grid that were scored."""
    from_the_store: int = 0
    """Fields that were scored as they were that season, and not as the sheet now has them."""


@dataclass(frozen=True)
class _Job:
    batch: Batch
    nights: Sequence[datetime]


def backfill(
    setup: Setup,
    folder: DataFolder,
    first: date,
    last: date,
    progress: Callable[[int, int], None],
    replace_facts: bool = False,
) -> Backfilled:
    """Store the risk of each night from `first` to `last`. Nothing is published or mailed.

    Fields are as they were in that season; with `replace_facts`, as the sheets now have them.
    """
    nights = [setup.config.service.run_time(day, setup.zone) for day in each_day(first, last)]
    with folder.writing() as engine, seldom_collecting_garbage():
        with engine.begin() as connection:
            run = start_run(connection, RunKind.BACKFILL, nights[-1])
            outdate_season_levels(connection, first - timedelta(1))
            seasons = past_seasons(connection, setup, nights, datetime.now(UTC), replace_facts)
        setup = with_diseases_of(setup, [site for season in seasons for site in season.sites])

        jobs: list[_Job] = []
        faults: list[Fault] = []
        pulled = []
        for season in seasons:
            own = replace(setup, sites=season.sites)
            plan = _planned(engine, own, season.nights)
            faults += pull_weather(engine, own, plan.first_days, run.as_of, True, plan.need_wind)
            jobs += _jobs(own, plan, season.nights)
            pulled.append(plan)
        grid = GridWork(setup, folder, run, (first, last))
        grid.pull(engine, Plan.covering(pulled))

        rows = kept = 0
        for done, (scored, packed) in enumerate(map_batches(_score, engine, setup, jobs), 1):
            with engine.begin() as connection:
                save_risks(connection, run, packed)
            rows, kept = rows + len(packed.picks), kept + scored - len(packed.picks)
            progress(done, len(jobs))

        grid.score(progress)
        faults = list(dict.fromkeys(faults + grid.faults))

        with engine.begin() as connection:
            finish_run(connection, run, (), faults)
    unlike = len({id_ for season in seasons for id_ in season.unlike_the_sheet})
    return Backfilled(rows, kept, faults, grid.counts.cells if grid.counts else 0, unlike)


def _planned(engine: Engine, setup: Setup, nights: Sequence[datetime]) -> Plan:
    since = nights[0].astimezone(setup.zone).date()
    stations = assign_stations(engine, setup, nights[-1], replay=True, since=since)
    return Plan.of(setup, stations, *nights)


def _jobs(setup: Setup, plan: Plan, nights: Sequence[datetime]) -> list[_Job]:
    """As large as memory allows, since each has a cost for every night; and one for each worker."""
    sites = len(setup.sites)
    risks = len(nights) * sum(d.about.fits(site) for d in setup.diseases for site in setup.sites)
    workers = max(workers_for(sites, sites * len(nights) // SITE_NIGHTS_WORTH_A_WORKER, True), 1)
    days = (nights[-1].date() - min(plan.first_days.values(), default=date.max)).days
    rounds = max(risks / RISKS_AT_ONCE, len(plan.sites) * days / STATION_DAYS_AT_ONCE)
    return [_Job(batch, nights) for batch in plan.batches(workers * math.ceil(rounds))]


def _score(engine: Engine, setup: Setup, job: _Job) -> tuple[int, PackedRisks]:
    """How many risks were scored, and those that are to be stored."""
    sites, first_day, last_night = job.batch.sites, job.batch.first_day, job.nights[-1]
    weather = load_weather(engine, setup.config, list(sites), first_day, last_night, replay=True)
    results = assess_nights(setup.diseases, weather, sites, job.nights)
    with engine.connect() as connection:
        saved = without_lesser_risks(connection, setup.diseases, results)
    return sum(len(own.risks) for own in results), pack_risks(saved)
