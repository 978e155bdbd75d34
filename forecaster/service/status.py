"""How the service is doing, as `status`, /health and /metrics tell it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from forecaster.faults import Part
from forecaster.models.levels import Level
from forecaster.settings.config import Config
from forecaster.store.clock import TOLERANCE, readings_after
from forecaster.store.feeds import FeedFault, current_faults
from forecaster.store.folder import DataFolder
from forecaster.store.outbox import count_waiting, why_waiting
from forecaster.store.runs import (
    LoggedRun,
    RunKind,
    latest_finished_run,
    latest_good_run,
    latest_run,
)
from forecaster.store.unsubscribed import load_unsubscribed


@dataclass(frozen=True)
class Status:
    now: datetime
    stale_after: timedelta
    last_run: LoggedRun | None = None
    last_good_run: LoggedRun | None = None
    feed_faults: Sequence[FeedFault] = ()
    mail_waiting: int = 0
    last_finished_run: LoggedRun | None = None
    mail_error: str | None = None
    later_readings: Sequence[datetime] = ()
    """Of the clock, at times that by `now` have not come."""
    unsubscribed: Sequence[str] = ()

    @property
    def _last_good_at(self) -> datetime | None:
        """A replay or a demo is as old as the day on which it was made."""
        if (run := self.last_good_run) is None:
            return None
        return run.as_of if run.kind is RunKind.LIVE else run.started_at

    @property
    def age(self) -> timedelta | None:
        """Of the last good run."""
        then = self._last_good_at
        return max(self.now - then, timedelta()) if then else None

    @property
    def clock_problem(self) -> str | None:
        latest = max([*self.later_readings, self._last_good_at or self.now])
        if latest <= self.now + TOLERANCE:
            return None
        return (
            f"The clock is wrong, or has been: it reads {self.now:%Y-%m-%d %H:%M} UTC, but the "
            f"last work is dated {latest:%Y-%m-%d %H:%M} UTC."
        )

    @property
    def data_problems(self) -> list[str]:
        """Where the last results leave people without an answer. It is public, so names no site."""
        # The demo breaks a station on purpose.
        if (run := self.last_finished_run) is None or run.kind is RunKind.DEMO:
            return []
        problems = []
        if flowering := len(run.no_data_at_flowering):
            problems.append(f"Fields in their spray window with no data: {flowering:,}.")
        for places, levels in (("Sites", run.levels), ("Cells", run.cell_levels)):
            for disease, counts in (levels or {}).items():
                unknown = counts.get(Level.NO_DATA.label, 0)
                in_season = sum(counts.values()) - counts.get(Level.OFF_SEASON.label, 0)
                if unknown and 2 * unknown >= in_season:
                    share = f"{unknown:,} of {in_season:,}"
                    problems.append(f"{places} in season with no data for {disease}: {share}.")
        if run.cells is None and any(fault.source == Part.GRID for fault in run.faults):
            problems.append("The grid could not be scored.")
        return problems

    @property
    def healthy(self) -> bool:
        fresh = self.age is not None and self.age <= self.stale_after
        return fresh and not self.data_problems and not self.clock_problem

    @property
    def verdict(self) -> str:
        if self.clock_problem:
            return self.clock_problem
        if self.age is None:
            return "No run has yet published with fresh weather for most sites."
        age, limit = (span / timedelta(hours=1) for span in (self.age, self.stale_after))
        fresh = f"The last good run was {age:.1f} hours ago; the limit is {limit:g}."
        return " ".join([*self.data_problems, fresh])


def read_status(config: Config, folder: DataFolder, now: datetime) -> Status:
    stale_after = timedelta(hours=config.service.stale_after_hours)
    if not folder.has_database:
        return Status(now, stale_after)
    with folder.reading() as engine, engine.connect() as connection:
        return Status(
            now,
            stale_after,
            latest_run(connection),
            latest_good_run(connection),
            current_faults(connection),
            count_waiting(connection),
            latest_finished_run(connection),
            why_waiting(connection),
            later_readings=readings_after(connection, now),
            unsubscribed=list(load_unsubscribed(connection)),
        )
