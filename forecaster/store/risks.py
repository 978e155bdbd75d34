"""Risk for each site, day and disease."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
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
    delete,
    select,
)

from forecaster.diseases.protocol import Disease
from forecaster.diseases.risk import Risk, StoredRisk
from forecaster.models.levels import Level
from forecaster.risk.results import SiteRisk
from forecaster.store.risk_details import Address, load_details, release_details, save_details
from forecaster.store.runs import Run, RunKind, runs
from forecaster.store.schema import metadata, upsert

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


def save_risks(connection: Connection, run: Run, results: Sequence[SiteRisk]) -> None:
    # In the order in which they are read.
    ordered = sorted(results, key=lambda result: result.site.id)
    scored = [(result, risk) for result in ordered for risk in result.risks]
    if not scored:
        return
    hindsight = run.kind is RunKind.BACKFILL
    _delete_replaced(connection, scored, hindsight)
    addresses = save_details(connection, [_details(risk) for _, risk in scored])
    rows = [
        {
            "site": result.site.id,
            "day": result.today,
            "disease": risk.disease,
            "hindsight": hindsight,
            "run_id": run.id,
            "level": risk.level.label,
            "value": risk.value,
            "station": result.station.key,
            "details_id": address.details_id,
            "line": address.line,
        }
        for (result, risk), address in zip(scored, addresses, strict=True)
    ]
    # A worker that was given up for lost may be saving the same rows.
    upsert(connection, risks, rows)


def _delete_replaced(
    connection: Connection, scored: Sequence[tuple[SiteRisk, Risk]], hindsight: bool
) -> None:
    sites = defaultdict(list)
    for result, risk in scored:
        sites[result.today, risk.disease].append(result.site.id)
    c = risks.c
    released: list[int] = []
    for (day, disease), ids in sites.items():
        replaced = delete(risks).where(c.day == day, c.disease == disease, c.hindsight == hindsight)
        for some in among_sites(ids):
            released += connection.scalars(replaced.where(some).returning(c.details_id))
    release_details(connection, released)


def among_sites(ids: Sequence[str]) -> Iterator[ColumnElement[bool]]:
    """A condition for each of as many queries as these sites need."""
    return map(risks.c.site.in_, in_parts(ids))


def in_parts(sites: Sequence[T]) -> Iterator[Sequence[T]]:
    """As many at a time as one query takes."""
    return (sites[n : n + SITES_PER_QUERY] for n in range(0, len(sites), SITES_PER_QUERY))


def _details(risk: Risk) -> bytes:
    cuts, window = risk.cut_points, risk.window
    numbers = (
        *(risk.interval or (None, None)),
        *((cuts.moderate, cuts.high) if cuts else (None, None)),
        risk.filled_share,
        risk.forecast_share,
    )
    return orjson.dumps(
        [
            risk.reason,
            "\n".join(risk.notes),
            risk.about.version,
            risk.facts.stored(risk) if risk.facts else {},
            *(None if number is None else float(number) for number in numbers),
            *((window.opens, window.deadline) if window else (None, None)),
        ]
    )


def load_risks(connection: Connection, *conditions: ColumnElement[bool]) -> Iterator[RiskRow]:
    """In key order. It takes several queries, so beside a run it needs a `snapshot`."""
    query = select(risks).where(*conditions).order_by(*risks.primary_key)
    found = connection.execute(query.execution_options(yield_per=RISKS_AT_A_TIME))
    for rows in found.partitions():
        lines = load_details(connection, [Address(*row[-2:]) for row in rows])
        for row, line in zip(rows, lines, strict=True):
            *details, opens, deadline = orjson.loads(line)
            window = (day and date.fromisoformat(day) for day in (opens, deadline))
            yield RiskRow._make((*row[:-2], *details, *window))


def without_lesser_risks(
    connection: Connection, diseases: Sequence[Disease], results: Sequence[SiteRisk]
) -> list[SiteRisk]:
    """The results, less each risk that would replace one made with the field's own dates."""
    c, days = risks.c, {result.today for result in results}
    rows = {
        (row.site, row.day, row.disease): row
        for some in among_sites(sorted({result.site.id for result in results}))
        for row in load_risks(connection, some, c.hindsight, c.day.between(min(days), max(days)))
    }
    by_key = {disease.about.key: disease for disease in diseases}

    def is_lesser(result: SiteRisk, risk: Risk) -> bool:
        if (row := rows.get((result.site.id, result.today, risk.disease))) is None:
            return False
        level = Level[row.level.upper()]
        stored = StoredRisk(row.day, level, row.value, row.reason, row.model_version, row.facts)
        return by_key[risk.disease].knows_less(result.site, risk, stored)

    return [
        replace(result, risks=tuple(risk for risk in result.risks if not is_lesser(result, risk)))
        for result in results
    ]
