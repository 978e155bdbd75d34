"""The nightly run."""

from collections.abc import Sequence
from contextlib import closing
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
from forecaster.nightly.cores import beside, can_fork, seldom_collecting_garbage
from forecaster.nightly.failures import notify_on_failure, tell_of_settings
from forecaster.nightly.grid import GridWork
from forecaster.nightly.plan import Batch, Plan
from forecaster.nightly.reported import results_to_tell
from forecaster.nightly.scored_batch import ScoredBatch
from forecaster.publish.alerts.queue import queue_alerts
from forecaster.publish.alerts.run_troubles import tell_operator_of_run
from forecaster.publish.mail.delivery import Delivery, deliver
from forecaster.publish.pages import PageWriter, render_pages
from forecaster.publish.site import SiteWriter
from forecaster.risk.assess import assess
from forecaster.risk.results import SiteRisk
from forecaster.settings.setup import Setup
from forecaster.store.dropped_fields import save_reports_of_dropped_fields
from forecaster.store.folder import DataFolder
from forecaster.store.phone_reports import with_stored_reports
from forecaster.store.pruning import reclaim_mail_pages
from forecaster.store.risks import save_risks
from forecaster.store.runs import CellCounts, LoggedRun, Run, RunKind, finish_run, start_run
from forecaster.store.scored_reports import note_scored_reports
from forecaster.store.season_levels import condense_seasons
from forecaster.store.seasons import save_seasons

# Fewer are published at once. With more, the fork would come to hold a copy of too much memory.
SITES_PUBLISHED_BY_A_FORK = range(1000, 50_000)


@dataclass(frozen=True)
class Outcome:
    run: Run
    results: Sequence[SiteRisk]
    alerts: Delivery
    faults: Sequence[Fault]
    """What failed without stopping the run."""
    grid: CellCounts | None = None


@seldom_collecting_garbage()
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
        run, setup = _start(engine, setup, folder, kind, now)

        plan = Plan.of(setup, assign_stations(engine, setup, now, replay=not live), now)
        faults = pull_weather(engine, setup, plan.first_days, now, not live, plan.need_wind)
        grid = GridWork(setup, folder, run, skipped=not with_grid, kept_from=updates)
        grid.pull(engine, plan)
        archive_sample(engine, config, plan.sites)

        condense_seasons(engine, setup.sites, setup.diseases, now)
        site = SiteWriter(folder.site, setup, run)
        results = _score_sites(engine, setup, run, plan, site)
        grid.score()
        grid.add_to(site)
        site.finish(results)

        alerts = _publish_and_alert(engine, setup, folder, run, site, results, bool(updates))
        if not updates:
            alerts = mail_bulletins(engine, setup, folder, run, alerts)
        faults += grid.faults + alerts.faults
        return _finish(engine, setup, folder, Outcome(run, results, alerts, faults, grid.counts))


def _start(
    engine: Engine, setup: Setup, folder: DataFolder, kind: RunKind, now: datetime
) -> tuple[Run, Setup]:
    """The new run, and the sites with the reports from phones."""
    if kind is RunKind.LIVE:
        check_clock(engine, setup, folder, now)
    with engine.begin() as connection:
        run = start_run(connection, kind, now)
        if kind is RunKind.LIVE:
            tell_of_settings(connection, setup, now)
        save_seasons(connection, setup.sites, now)
        save_reports_of_dropped_fields(connection, setup, now)
    with engine.connect() as connection:
        setup = with_stored_reports(connection, setup)
    folder.keep_for(kind)
    return run, setup


def _score_sites(
    engine: Engine, setup: Setup, run: Run, plan: Plan, site: SiteWriter
) -> list[SiteRisk]:
    """In the order of the sites file. Their risks are stored, and their pages added to `site`."""
    batches = plan.batches()
    work = partial(_score, run, None if setup.config.cluster else site.pages)
    results: list[SiteRisk] = []
    with closing(map_batches(work, engine, setup, batches)) as scored_batches:
        for batch, scored in zip(batches, scored_batches, strict=True):
            site.add(scored.pages)
            with engine.begin() as connection:
                save_risks(connection, run, scored.rows)
            results += scored.results(batch)
    return sorted(results, key=lambda result: result.site.row)


def _score(
    run: Run, writer: PageWriter | None, engine: Engine, setup: Setup, batch: Batch
) -> ScoredBatch:
    """From stored weather to each site's risk and its page. It only reads the store."""
    stations, replay = list(batch.sites), run.kind is RunKind.REPLAY
    weather = load_weather(engine, setup.config, stations, batch.first_day, run.as_of, replay)
    if run.kind is RunKind.DEMO:
        # Its forecast is stored where a service's would be, but no service made it.
        weather = replace(weather, credits=frozenset())
    details = assess(setup.diseases, weather, batch.sites, run.as_of)
    pages = render_pages(engine, setup, run, weather, details)
    return ScoredBatch.of(details, writer.write(pages) if writer else pages)


def _publish_and_alert(
    engine: Engine,
    setup: Setup,
    folder: DataFolder,
    run: Run,
    site: SiteWriter,
    results: Sequence[SiteRisk],
    only_reported: bool,
) -> Delivery:
    """Publishing mostly waits for the disk, so the alerts are written meanwhile."""
    fork = len(results) in SITES_PUBLISHED_BY_A_FORK and can_fork()
    with beside(site.publish, fork) as published:
        with engine.begin() as connection:
            news = results_to_tell(connection, results) if only_reported else results
            queue_alerts(connection, setup, run, news)
        try:
            published()
        finally:
            # A map that cannot be written must not hold back the alerts.
            alerts = deliver(engine, setup.config, folder, run.as_of, run.kind is RunKind.LIVE)
    return alerts


def _finish(engine: Engine, setup: Setup, folder: DataFolder, night: Outcome) -> Outcome:
    """Logs the run, and tells the operator what went wrong in it."""
    run, results, alerts = night.run, night.results, night.alerts
    with engine.begin() as connection:
        held = alerts.held > 0
        tell_operator_of_run(connection, setup, run, results, night.faults, held, night.grid)
        faults = [*night.faults, *(Fault(Part.SETTINGS, problem) for problem in setup.faults)]
        finish_run(connection, run, results, faults, night.grid)
        note_scored_reports(connection, setup.sites)
        reclaim_mail_pages(connection, run.as_of)
    if setup.config.operator:
        told = deliver(engine, setup.config, folder, run.as_of, run.kind is RunKind.LIVE)
        faults = list(dict.fromkeys(faults + told.faults))
        alerts = replace(alerts, held=told.held)
    return replace(night, alerts=alerts, faults=faults)
