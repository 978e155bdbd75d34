"""A season's stored risks, picked out or counted by the database, since they are millions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from forecaster.models.levels import Level
from forecaster.store.risks import RiskRow, among_sites, load_risks, risks
from forecaster.store.runs import RunKind, runs

IN_SEASON = risks.c.level != Level.OFF_SEASON.label


class LevelDays(NamedTuple):
    """The days on which a site had one level of one disease."""

    site: str
    disease: str
    hindsight: bool
    level: Level
    days: int
    first: date
    last: date


def sites_scored(connection: Connection, first: date, last: date) -> list[str]:
    """Those that had a disease in season."""
    query = select(risks.c.site).where(risks.c.day.between(first, last), IN_SEASON)
    return list(connection.scalars(query.distinct()))


def level_days(
    connection: Connection, sites: Sequence[str], first: date, last: date
) -> Iterator[LevelDays]:
    """Of the days in season."""
    c = risks.c
    key = c.site, c.disease, c.hindsight, c.level
    query = select(*key, func.count(), func.min(c.day), func.max(c.day)).group_by(*key)
    for some in among_sites(sites):
        for row in connection.execute(query.where(some, c.day.between(first, last), IN_SEASON)):
            yield LevelDays._make((*row[:3], Level[row.level.upper()], *row[4:]))


def risks_between(
    connection: Connection,
    disease: str,
    spans: Mapping[str, tuple[date, date]],
    *conditions: ColumnElement[bool],
) -> Iterator[RiskRow]:
    """From each site's own first day to its last. A site's rows come together, in order."""
    sites = defaultdict(list)
    for site, span in spans.items():
        sites[span].append(site)
    for span, ids in sites.items():
        wanted = risks.c.disease == disease, risks.c.day.between(*span), *conditions
        for some in among_sites(ids):
            yield from load_risks(connection, some, *wanted)


def kinds_of_run(connection: Connection) -> set[RunKind]:
    return set(map(RunKind, connection.scalars(select(runs.c.kind).distinct())))


def latest_moment(connection: Connection) -> datetime | None:
    """That any run or backfill took to be now. The store has no observation after it."""
    latest: datetime | None = connection.scalar(select(func.max(runs.c.as_of)))
    return latest
