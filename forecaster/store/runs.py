"""The log of runs."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from importlib.metadata import version
from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    ColumnElement,
    Connection,
    Integer,
    Table,
    Text,
    func,
    insert,
    select,
    update,
)

from forecaster.errors import InputError
from forecaster.faults import Fault
from forecaster.models.levels import Level
from forecaster.risk.results import SiteRisk
from forecaster.store.schema import UtcTime, metadata
from forecaster.weather.station import is_silent

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("as_of", UtcTime, nullable=False),
    Column("release", Text, nullable=False),
    Column("started_at", UtcTime, nullable=False),
    # Empty while the run lasts, and for ever if it was killed or could not publish.
    Column("finished_at", UtcTime),
    # Each is a list of the fields of a `Fault`.
    Column("faults", JSON, nullable=False),
    Column("sites", Integer),
    Column("silent_sites", Integer),
    Column("silent_stations", JSON),
    # The number of sites by disease and level.
    Column("levels", JSON),
    Column("no_data_at_flowering", JSON, nullable=False, server_default="[]"),
    # The same of the grid's cells, if there is a grid and it was scored.
    Column("cells", Integer),
    Column("silent_cells", Integer),
    Column("cell_levels", JSON),
)


CLOCK_WRONG_FOR = timedelta(14)
_LONG_AGO = datetime(1900, 1, 1, tzinfo=UTC)


class RunKind(StrEnum):
    LIVE = "live"
    REPLAY = "replay"
    """The past as if it were tonight: no later weather, no forecast, and no mail sent."""
    DEMO = "demo"
    """A run on simulated weather."""
    BACKFILL = "backfill"
    """A past season scored from its observations, and stored beside what was said each night."""


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    kind: RunKind
    as_of: datetime
    """The moment that the run takes to be now."""
    started_at: datetime


@dataclass(frozen=True, slots=True)
class LoggedRun(Run):
    finished_at: datetime | None
    faults: Sequence[Fault]
    sites: int | None
    silent_sites: int | None
    silent_stations: Sequence[str] | None
    levels: Mapping[str, Mapping[str, int]] | None
    no_data_at_flowering: Sequence[str]
    """The sites that had no level on a day of their spray window."""
    cells: int | None
    silent_cells: int | None
    cell_levels: Mapping[str, Mapping[str, int]] | None


@dataclass(frozen=True, slots=True)
class CellCounts:
    cells: int
    silent: int
    levels: Mapping[str, Mapping[str, int]]
    """Today's, by disease, for those that are scored anywhere."""

    @property
    def stale_warning(self) -> str:
        return (
            f"{self.silent:,} of the grid's {self.cells:,} cells have no weather for the last day."
        )


def refuse_other_kinds(connection: Connection, kind: RunKind) -> None:
    """A store belongs to one kind of run, whose risk and alerts another would spoil."""
    held = set(connection.scalars(select(runs.c.kind).distinct())) - {kind}
    # Hindsight is stored apart from the nightly rows, so it may join any real weather.
    if RunKind.DEMO not in {kind, *held}:
        held = set() if kind is RunKind.BACKFILL else held - {RunKind.BACKFILL}
    if held:
        raise InputError(
            f"The database holds {min(held)} runs, so a {kind} run needs another: give it another "
            "--data-dir, and another database URL or none."
        )


def start_run(connection: Connection, kind: RunKind, as_of: datetime) -> Run:
    refuse_other_kinds(connection, kind)
    started_at = datetime.now(UTC)
    row = insert(runs).values(
        kind=kind, as_of=as_of, release=version("forecaster"), started_at=started_at, faults=[]
    )
    return Run(connection.scalars(row.returning(runs.c.id)).one(), kind, as_of, started_at)


def finish_run(
    connection: Connection,
    run: Run,
    results: Sequence[SiteRisk],
    faults: Sequence[Fault],
    grid: CellCounts | None = None,
) -> None:
    levels: dict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        for risk in result.risks:
            levels[risk.disease][risk.level.label] += 1
    silent = [r.station.key for r in results if is_silent(r.last_observed, run.as_of)]
    unknown = [
        result.site.id
        for result in results
        for risk in result.risks
        if risk.level is Level.NO_DATA and risk.window and risk.window.holds(result.today)
    ]
    finished = update(runs).values(
        finished_at=datetime.now(UTC),
        faults=[astuple(fault) for fault in faults],
        sites=len(results),
        silent_sites=len(silent),
        silent_stations=sorted(set(silent)),
        levels=levels,
        no_data_at_flowering=unknown,
    )
    if grid:
        finished = finished.values(
            cells=grid.cells, silent_cells=grid.silent, cell_levels=grid.levels
        )
    connection.execute(finished.where(runs.c.id == run.id))


def fail_latest_run(connection: Connection, fault: Fault) -> None:
    if (run := latest_run(connection)) and run.finished_at is None:
        connection.execute(update(runs).values(faults=[astuple(fault)]).where(runs.c.id == run.id))


def surely_past(connection: Connection, now: datetime) -> datetime:
    """What to forget and prune by: a moment that has passed, even if the clock has leapt ahead."""
    earlier = runs.c.kind != RunKind.BACKFILL, runs.c.as_of <= now - CLOCK_WRONG_FOR
    return connection.scalar(select(func.max(runs.c.as_of)).where(*earlier)) or _LONG_AGO


def latest_run(connection: Connection) -> LoggedRun | None:
    """The last nightly run, finished or not."""
    return _latest(connection)


def latest_finished_run(connection: Connection) -> LoggedRun | None:
    return _latest(connection, runs.c.finished_at.is_not(None))


def latest_good_run(connection: Connection) -> LoggedRun | None:
    """The last that published, with fresh weather for most sites or, with none, most cells."""
    of_cells = (runs.c.sites == 0) & (2 * runs.c.silent_cells < runs.c.cells)
    return _latest(connection, (2 * runs.c.silent_sites < runs.c.sites) | of_cells)


def _latest(connection: Connection, *conditions: ColumnElement[bool]) -> LoggedRun | None:
    query = select(*(runs.c[field.name] for field in fields(LoggedRun)))
    query = query.where(runs.c.kind != RunKind.BACKFILL, *conditions)
    row = connection.execute(query.order_by(runs.c.id.desc()).limit(1)).first()
    if row is None:
        return None
    logged: dict[str, Any] = row._asdict() | {"kind": RunKind(row.kind)}
    logged["faults"] = [Fault(*stored) for stored in row.faults]
    return LoggedRun(**logged)
