"""Risk for each site, day and disease."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import orjson
from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Date,
    Double,
    ForeignKey,
    Integer,
    SmallInteger,
    Table,
    Text,
    select,
)

from forecaster.store.risk_details import load_details, release_details, save_details
from forecaster.store.risk_packing import PackedRisks, PackedSite
from forecaster.store.runs import Run, RunKind, runs
from forecaster.store.schema import metadata, upsert_tuples

risks = Table(
    "risks",
    metadata,
    Column("site", Text, primary_key=True),
    # The site's local date. A later run on the same date replaces the row; earlier dates stay as
    # they were said, forecast and all, so that they can be compared with what happened.
    Column("day", Date, primary_key=True),
    Column("disease", Text, primary_key=True),
    # True for a backfill's rows, which rest on observed weather alone.
    Column("hindsight", Boolean, primary_key=True),
    Column("run_id", ForeignKey(runs.c.id), nullable=False),
    Column("level", Text, nullable=False),
    Column("value", Double),
    Column("station", Text, nullable=False),
    # Its `Address` in risk_details. A foreign key would need an index as large as this table.
    Column("details_id", Integer, nullable=False),
    Column("line", SmallInteger, nullable=False),
    # The key is then stored once, and a site's days lie together.
    sqlite_with_rowid=False,
)

T = TypeVar("T")

SITES_PER_QUERY = 500
# Risks that share a row of details lie far apart in key order, so many are read at once.
RISKS_AT_A_TIME = 20_000
_SAVED_COLUMNS = "site", "station", "day", "disease", "level", "value", "details_id", "line"
_as_text = lru_cache(maxsize=1024)(date.isoformat)


class RiskRow(NamedTuple):
    """All that is stored of a risk. The fields after `station` are its line of details."""

    site: str
    day: date
    disease: str
    hindsight: bool
    run_id: int
    level: str
    value: float | None
    station: str
    reason: str
    notes: str
    """One to a line."""
    model_version: str
    facts: Mapping[str, Any]
    """Whatever else the disease keeps."""
    low: float | None
    high: float | None
    moderate_from: float | None
    high_from: float | None
    filled_share: float | None
    forecast_share: float | None
    spray_from: date | None
    last_spray_day: date | None


def save_risks(connection: Connection, run: Run, packed: PackedRisks) -> None:
    """In place of any that those sites have for the same days and diseases."""
    if not packed.sites:
        return
    hindsight = run.kind is RunKind.BACKFILL
    addresses = save_details(connection, packed.blocks)
    results = [
        (disease, level, value, *addresses[line]) for disease, level, value, line in packed.results
    ]
    picked = map(results.__getitem__, packed.picks.tolist())
    rows = [
        (site, station, day, *result)
        for site, station, days in packed.sites
        for day, result in zip(map(_as_text, days), picked, strict=False)
    ]
    if stored := _stored_details(connection, packed.sites, hindsight):
        keys = ((site, day, disease) for site, _, day, disease, *_ in rows)
        release_details(connection, filter(None, map(stored.get, keys)))
    upsert_tuples(connection, risks, _SAVED_COLUMNS, rows, hindsight=hindsight, run_id=run.id)


def _stored_details(
    connection: Connection, sites: Sequence[PackedSite], hindsight: bool
) -> dict[tuple[str, str, str], int]:
    """The `details_id` of what these sites have in the span of their days, by key."""
    c, days = risks.c, [day for site in sites for day in (site.days[0], site.days[-1])]
    query = select(c.site, c.day, c.disease, c.details_id).where(
        c.day.between(min(days), max(days)), c.hindsight == hindsight
    )
    return {
        (site, _as_text(day), disease): details_id
        for some in among_sites([site.id for site in sites])
        for site, day, disease, details_id in connection.execute(query.where(some)).all()
    }


def among_sites(ids: Sequence[str]) -> Iterator[ColumnElement[bool]]:
    """A condition for each of as many queries as these sites need."""
    return map(risks.c.site.in_, in_parts(ids))


def in_parts(sites: Sequence[T]) -> Iterator[Sequence[T]]:
    """As many at a time as one query takes."""
    return (sites[n : n + SITES_PER_QUERY] for n in range(0, len(sites), SITES_PER_QUERY))


def load_risks(connection: Connection, *conditions: ColumnElement[bool]) -> Iterator[RiskRow]:
    """In key order. It takes several queries, so beside a run it needs a `snapshot`."""
    query = select(risks).where(*conditions).order_by(*risks.primary_key)
    found = connection.execute(query.execution_options(yield_per=RISKS_AT_A_TIME))
    for rows in found.partitions():
        lines = load_details(connection, [row[-2:] for row in rows])
        for row, line in zip(rows, lines, strict=True):
            *details, opens, deadline = orjson.loads(line)
            window = (day and date.fromisoformat(day) for day in (opens, deadline))
            yield RiskRow._make((*row[:-2], *details, *window))
