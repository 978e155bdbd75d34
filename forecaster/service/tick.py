"""The service's one job: a run if the night's is due or there are new reports, else a pull."""

import logging
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from forecaster.errors import ServiceError
from forecaster.faults import Part, in_words
from forecaster.gather.pull import pull_weather
from forecaster.gather.stations import assign_stations
from forecaster.nightly.clock import check_clock
from forecaster.nightly.failures import notify_on_failure, report_failure, tell_of_settings
from forecaster.nightly.held_mail import send_held_mail, tell_of_mail
from forecaster.nightly.pipeline import run_night
from forecaster.nightly.plan import Plan
from forecaster.publish.mail.delivery import deliver
from forecaster.publish.shell import CURRENT
from forecaster.service.edits import Edits
from forecaster.settings.config import Config
from forecaster.settings.setup import Setup
from forecaster.store.folder import BusyError, DataFolder
from forecaster.store.phone_reports import with_stored_reports
from forecaster.store.runs import (
    LoggedRun,
    RunKind,
    latest_finished_run,
    latest_good_run,
    latest_run,
)
from forecaster.store.scored_reports import sites_with_new_reports

log = logging.getLogger(__name__)

# A night with faults is run again each hour for this long, in time for the morning.
RETRY_FAULTS_FOR = timedelta(hours=5)

Listening = Mapping[str, str | int]
"""The `host` and `port` that `serve` was given in place of the config's."""


def tick(
    config_path: Path, data_dir: Path | None, now: datetime, listening: Listening | None = None
) -> None:
    """What is due is read from the store, so downtime and runs started by hand are allowed for."""
    started = time.monotonic()
    edits = Edits(config_path, data_dir)
    edits.withdraw_sites()
    setup = _listening_at(edits.load_or_last_valid(), listening or {})
    config = setup.config
    folder = DataFolder.claimed(config_path, setup, edits.data_dir, RunKind.LIVE)
    for problem in (*setup.faults, *setup.warnings):
        log.warning("%s", problem)
    try:
        with notify_on_failure(config, folder, now, live=True, all_clear=False) as engine:
            check_clock(engine, setup, folder, now)
            with engine.begin() as connection:
                tell_of_settings(connection, setup, now)
            with engine.connect() as connection:
                reported = with_stored_reports(connection, setup)
                has_news = bool(sites_with_new_reports(connection, reported.sites))
                finished, good = latest_finished_run(connection), latest_good_run(connection)
                unfinished = latest_run(connection) != finished
            # A restored store has no map, and that of 0.1.0 lacks this file.
            has_map = (folder.site / CURRENT).is_file()
            due = unfinished or not has_map or _is_due(setup, finished, good, now)
            if not (due or has_news):
                plan = Plan.of(reported, assign_stations(engine, reported, now, replay=False), now)
                faults = pull_weather(engine, setup, plan.first_days, now, replay=False)
                mail = deliver(engine, config, folder, now, live=True)
                faults += mail.faults
                with engine.begin() as connection:
                    tell_of_mail(connection, config, now, mail.faults)
        if due or has_news:
            outcome = run_night(setup, folder, RunKind.LIVE, now, updates=None if due else finished)
            mail = outcome.alerts
            faults = [fault for fault in outcome.faults if fault.source != Part.SETTINGS]
            cells = f" and {outcome.grid.cells:,} cells" if outcome.grid else ""
            log.info("Run %d scored %d sites%s.", outcome.run.id, len(outcome.results), cells)
    except BusyError:
        log.info("Another run is at work, so this hour is skipped.")
        return
    next_tick = config.service.next_tick(now, setup.zone)
    since = now + timedelta(seconds=time.monotonic() - started)
    faults += send_held_mail(config, folder, mail.held, since, until=next_tick).faults
    for line in in_words(faults):
        log.warning("%s", line)


def _listening_at(setup: Setup, listening: Listening) -> Setup:
    """It decides whether `site_url` is `serve` itself."""
    service = setup.config.service.model_copy(update=listening)
    return replace(setup, config=setup.config.model_copy(update={"service": service}))


def _is_due(
    setup: Setup, finished: LoggedRun | None, good: LoggedRun | None, now: datetime
) -> bool:
    due = setup.config.service.last_run_time(now, setup.zone)
    if finished is None or finished.as_of < due:
        return True
    sources = [fault.source for fault in finished.faults]
    # Another run helps neither a refused address nor settings that nobody has mended.
    mendable = set(sources) - {Part.MAIL_REFUSED, Part.SETTINGS}
    mended = sources.count(Part.SETTINGS) > len(setup.faults)
    # With most stations cut off the map is of little use, so that is retried all day.
    return bool(mendable or mended) and (now - due <= RETRY_FAULTS_FOR or finished != good)


def report_killed(config: Config, folder: DataFolder, signal: int, now: datetime) -> None:
    """A process that is killed cannot say so itself."""
    cause = f"The run was killed by signal {signal}. It may have run out of memory or time."
    log.warning("%s", cause)
    with (
        suppress(ServiceError, OSError),
        notify_on_failure(config, folder, now, live=True, all_clear=False) as engine,
    ):
        report_failure(engine, config, folder, now, live=True, cause=cause)
