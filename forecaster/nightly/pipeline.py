"""The nightly run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from sqlalchemy import Engine

from forecaster.faults import Fault, Part
from forecaster.gather.forecast_archive import archive_sample
from forecaster.gather.load import load_weather
from forecaster.gather.pull import pull_weather
from forecaster.gather.stations import assign_stations
from forecaster.nightly.bulletins import mail_bulletins
from forecaster.nightly.clock import check_clock
from forecaster.nightly.cluster import map_batches
from forecaster.nightly.failures import notify_on_failure, tell_of_settings
from forecaster.nightly.grid import GridWork
from forecaster.nightly.plan import Batch, Plan
from forecaster.nightly.reported import results_to_tell
from forecaster.publish.alerts.operator import tell_operator_of_run
from forecaster.publish.alerts.queue import queue_alerts
from forecaster.publish.mail.delivery import Delivery, deliver
from forecaster.publish.site import Pages, SiteWriter, render_pages
from forecaster.risk.assess import assess
from forecaster.risk.results import SiteRisk
from forecaster.settings.setup import Setup
from forecaster.store.folder import DataFolder
from forecaster.store.phone_reports import with_stored_reports
from forecaster.store.pruning import reclaim_mail_pages
from forecaster.store.risk_packing import pack_risks
from forecaster.store.risks import save_risks
from forecaster.store.runs import CellCounts, LoggedRun, Run, RunKind, finish_run, start_run
from forecaster.store.scored_reports import note_scored_reports
from forecaster.store.season_levels import condense_seasons
from forecaster.store.seasons import save_seasons


@dataclass(frozen=True)
class Outcome:
    run: Run
    results: Sequence[SiteRisk]
    alerts: Delivery
    faults: Sequence[Fault]
    """What failed without stopping the run."""
    grid: CellCounts | None = None


def run_night(
    setup: Setup,
    folder: DataFolder,
    kind: RunKind,
    now: datetime,
    with_grid: bool = True,
    updates: LoggedRun | None = None,
) -> Outcome:
    """Every step can be repeated, so a run that dies is mended by running it again.

    One that `updates` the last run for new reports keeps its grid, and mails only their news.
    """
    config, live = setup.config, kind is RunKind.LIVE
    folder.refuse_other_kind(kind)
    with notify_on_failure(config, folder, now, live) as engine:
        if live:
            check_clock(engine, setup, folder, now)
        with engine.begin() as connection:
            run = start_run(connection, kind, now)
            if live:
                tell_of_settings(connection, setup, now)
            save_seasons(connection, setup.sites, now)
        with engine.connect() as connection:
            setup = with_stored_reports(connection, setup)
        folder.keep_for(kind)

        plan = Plan.of(setup, assign_stations(engine, setup, now, replay=not live), now)
        faults = pull_weather(engine, setup, plan.first_days, now, not live, plan.need_wind)
        grid = GridWork(setup, folder, run, skipped=not with_grid, kept_from=updates)
        grid.pull(engine, plan)
        archive_sample(engine, config, plan.sites)

        condense_seasons(engine, setup.sites, setup.diseases, now)
        results: list[SiteRisk] = []
        site = SiteWriter(folder.site, setup, run)
        for scored, pages in map_batches(partial(_score, run), engine, setup, plan.batches()):
            with engine.begin() as connection:
                save_risks(connection, run, pack_risks(result.dated for result in scored))
            site.add(pages)
            results += scored
        results.sort(key=lambda result: result.site.row)

        grid.score()
        grid.add_to(site)
        try:
            site.publish(results)
        finally:
            # A map that cannot be written must not hold back the alerts.
            with engine.begin() as connection:
                news = results_to_tell(connection, results) if updates else results
                queue_alerts(connection, setup, run, news)
            alerts = deliver(engine, config, folder, now, live)
        if not updates:
            alerts = mail_bulletins(engine, setup, folder, run, alerts)
        faults += grid.faults + alerts.faults

        with engine.begin() as connection:
            held = alerts.held > 0
            tell_operator_of_run(connection, setup, run, results, faults, held, grid.counts)
            faults += [Fault(Part.SETTINGS, problem) for problem in setup.faults]
            finish_run(connection, run, results, faults, grid.counts)
            note_scored_reports(connection, setup.sites)
            reclaim_mail_pages(connection, now)
        if config.operator:
            told = deliver(engine, config, folder, now, live)
            faults = list(dict.fromkeys(faults + told.faults))
            alerts = replace(alerts, held=told.held)
    return Outcome(run, results, alerts, faults, grid.counts)


def _score(run: Run, engine: Engine, setup: Setup, batch: Batch) -> tuple[list[SiteRisk], Pages]:
    """From stored weather to each site's risk and its page. It only reads the store."""
    stations, replay = list(batch.sites), run.kind is RunKind.REPLAY
    weather = load_weather(engine, setup.config, stations, batch.first_day, run.as_of, replay)
    if run.kind is RunKind.DEMO:
        # Its forecast is stored where a service's would be, but no service made it.
        weather = replace(weather, credits=frozenset())
    details = assess(setup.diseases, weather, batch.sites, run.as_of)
    pages = render_pages(engine, setup, run, weather, details)
    return [detail.summary for detail in details], pages
