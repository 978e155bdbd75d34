"""The nightly run."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Engine

from forecaster.gather.load import load_weather
from forecaster.gather.pull import pull_weather
from forecaster.gather.stations import assign_stations
from forecaster.plan import Batch, Plan
from forecaster.publish.site import Pages, SiteWriter, render_pages
from forecaster.risk.assess import assess
from forecaster.risk.results import SiteRisk
from forecaster.settings.setup import Setup
from forecaster.store.folder import DataFolder
from forecaster.store.risks import save_risks
from forecaster.store.runs import Run, RunKind, finish_run, start_run


@dataclass(frozen=True)
class Outcome:
    run: Run
    results: Sequence[SiteRisk]
    faults: Sequence[str]
    """What failed without stopping the run."""


def run_night(setup: Setup, folder: DataFolder, kind: RunKind, now: datetime) -> Outcome:
    """Every step can be repeated, so a run that dies is mended by running it again."""
    replay = kind is not RunKind.LIVE
    with folder.writing() as engine:
        with engine.begin() as connection:
            run = start_run(connection, kind, now)

        plan = Plan.of(setup, assign_stations(engine, setup, now, replay), now)
        faults = pull_weather(engine, setup, plan.first_days, now, replay)

        results: list[SiteRisk] = []
        site = SiteWriter(folder.site, setup, run)
        for batch in plan.batches():
            scored, pages = score_batch(engine, setup, run, batch)
            with engine.begin() as connection:
                save_risks(connection, run, scored)
            site.add(pages)
            results += scored
        results.sort(key=lambda result: result.site.row)
        site.publish(results)

        with engine.begin() as connection:
            finish_run(connection, run, results, faults)
    return Outcome(run, results, faults)


def score_batch(
    engine: Engine, setup: Setup, run: Run, batch: Batch
) -> tuple[list[SiteRisk], Pages]:
    """From stored weather to each site's risk and its page. It only reads the store."""
    replay = run.kind is not RunKind.LIVE
    weather = load_weather(
        engine, setup.config, list(batch.sites), batch.first_day, run.as_of, replay
    )
    details = assess(setup, weather, batch.sites, run.as_of)
    return [detail.summary for detail in details], render_pages(
        engine, setup, run, weather, details
    )
