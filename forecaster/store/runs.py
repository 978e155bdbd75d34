"""The log of runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from importlib.metadata import version

from sqlalchemy import JSON, Column, Connection, Integer, Table, Text, insert, select, update

from forecaster.errors import InputError
from forecaster.store.schema import UtcTime, metadata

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
    Column("faults", JSON, nullable=False),
)


class RunKind(StrEnum):
    LIVE = "live"
    REPLAY = "replay"
    """The past as if it were tonight: no later weather, no forecast, and no mail sent."""
    DEMO = "demo"
    """A run on simulated weather."""
    BACKFILL = "backfill"
    """A past season scored with hindsight, and stored beside what was said each night."""


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    kind: RunKind
    as_of: datetime
    """The moment that the run takes to be now."""
    started_at: datetime


def start_run(connection: Connection, kind: RunKind, as_of: datetime) -> Run:
    """Log a run, unless the store belongs to another kind, whose risk and alerts it would spoil."""
    held = set(connection.scalars(select(runs.c.kind).distinct())) - {kind}
    # Hindsight is stored apart from the nightly rows, so it may join any real weather.
    if RunKind.DEMO not in {kind, *held}:
        held = set() if kind is RunKind.BACKFILL else held - {RunKind.BACKFILL}
    if held:
        raise InputError(
            f"This data folder or database holds {min(held)} runs, so a {kind} run needs another: "
            "give it one with --data-dir."
        )
    started_at = datetime.now(UTC)
    row = insert(runs).values(
        kind=kind, as_of=as_of, release=version("forecaster"), started_at=started_at, faults=[]
    )
    return Run(connection.scalars(row.returning(runs.c.id)).one(), kind, as_of, started_at)


def finish_run(connection: Connection, run: Run, faults: Sequence[str]) -> None:
    finished = update(runs).values(finished_at=datetime.now(UTC), faults=list(faults))
    connection.execute(finished.where(runs.c.id == run.id))
