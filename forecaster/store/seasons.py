"""Each field's facts by season, so that next year's sheet rewrites nothing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from itertools import starmap
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    LargeBinary,
    SmallInteger,
    Table,
    Text,
    delete,
    select,
    update,
)

from forecaster.crops import Rating, StageReport
from forecaster.risk.crop_year import (
    last_growing_day,
    season_of,
    season_of_rating,
    seasons_named,
    seasons_of_dates,
)
from forecaster.risk.site import Site
from forecaster.store.database import let_others_write
from forecaster.store.phone_reports import phoned_stages
from forecaster.store.risks import in_parts
from forecaster.store.schema import UtcTime, metadata, upsert
from forecaster.store.season_packing import fingerprint, pack, unpack
from forecaster.store.season_record import SeasonRecord

field_seasons = Table(
    "field_seasons",
    metadata,
    Column("site", Text, primary_key=True),
    Column("season", SmallInteger, primary_key=True),
    Column("facts", Text, nullable=False),
    Column("assumed", Boolean, nullable=False),
    # Of the site as last read. While it stays the same, a night has nothing to write.
    Column("fingerprint", LargeBinary),
    # Empty where a backfill wrote the row.
    Column("first_seen", UtcTime),
    sqlite_with_rowid=False,
)

Records = dict[int, SeasonRecord]
"""One site's, by season."""

# A date further back is a slip of the pen.
_EARLIEST_SEASON = 1940
_ROWS_AT_A_TIME = 500


def save_seasons(connection: Connection, sites: Sequence[Site], now: datetime) -> None:
    """From the sites as the office's files have them. Phone reports stay in their own table."""
    c = field_seasons.c
    recent = select(c.site, c.season, c.fingerprint).where(c.season >= now.year - 1)
    known = {(site, season): mark for site, season, mark in connection.execute(recent)}
    changed = []
    for site in sites:
        season = season_of(site, site.today(now))
        mark = fingerprint(site, season)
        if mark != known.get((site.id, season), known.get((site.id, season + 1))):
            changed.append(site)
    if not changed:
        return
    standing = seasons_whose_ratings_stand(connection, sites, changed)
    phoned = phoned_stages(connection)
    for some in in_parts(changed):
        let_others_write(connection)
        stored = load_records(connection, [site.id for site in some])
        new, revised = [], []
        for site in some:
            today, before = site.today(now), stored.get(site.id, {})
            current = season_of(site, today)
            mark = fingerprint(site, current)
            after = _revised(site, before, today, standing, phoned.get(site.id.casefold(), ()))
            for season, record in after.items():
                row = _row(record) | {"fingerprint": mark}
                if season not in before:
                    new.append(row | {"first_seen": now})
                elif season >= current or record != before[season]:
                    revised.append(row)
        upsert(connection, field_seasons, new)
        upsert(connection, field_seasons, revised)


def _revised(
    site: Site, stored: Records, today: date, standing: set[int], phoned: Sequence[StageReport]
) -> Records:
    current = season_of(site, today)
    records = {}
    for season, record in stored.items():
        if record.is_open_to(site, today, phoned):
            records[season] = record.corrected(site, today, season in standing)
        else:
            record = record.completed(site, today, season in standing)
            records[season] = replace(record, facts=replace(record.facts, public=site.public))
    named = {season for season in seasons_named(site) if _EARLIEST_SEASON <= season <= current + 1}
    over = today > last_growing_day(site, current)
    # A field that is first listed in autumn for next year had no season this year.
    if not (over and current + 1 in seasons_of_dates(site).values()):
        named.add(current)
    for season in named - stored.keys():
        records[season] = SeasonRecord.of(site, season, assumed=season < current + over)
    return records


def seasons_whose_ratings_stand(
    connection: Connection, sites: Sequence[Site], changed: Sequence[Site]
) -> set[int]:
    """Those that keep at least as many of their ratings as they lose: the table was not emptied."""
    balance: dict[int, int] = defaultdict(int)
    changed_ids = {site.id for site in changed}
    for site in sites:
        for rating in site.ratings if site.id not in changed_ids else ():
            balance[season_of_rating(site, rating)] += 1
    ratings = {site.id: site.ratings for site in changed if site.ratings}
    for record in _records(connection, field_seasons.c.facts.contains('["rating",')):
        for seen in record.listed if record.facts.id in changed_ids else ():
            if isinstance(seen, Rating):
                balance[record.season] += 1 if seen in ratings.get(record.facts.id, ()) else -1
    return {season for season, count in balance.items() if count >= 0}


def records_of(connection: Connection, season: int) -> list[SeasonRecord]:
    records = _records(connection, field_seasons.c.season == season)
    return sorted(records, key=lambda record: record.facts.id)


def save_records(connection: Connection, records: Iterable[SeasonRecord]) -> None:
    upsert(connection, field_seasons, [_row(r) | {"fingerprint": None} for r in records])


def load_records(connection: Connection, sites: Sequence[str]) -> dict[str, Records]:
    by_site: dict[str, Records] = defaultdict(dict)
    for ids in in_parts(sites):
        for record in _records(connection, field_seasons.c.site.in_(ids)):
            by_site[record.facts.id][record.season] = record
    return dict(by_site)


def undo_seasons(connection: Connection, now: datetime) -> None:
    """Forgets what was first seen after `now`. The next night reads every site afresh."""
    connection.execute(delete(field_seasons).where(field_seasons.c.first_seen > now))
    connection.execute(update(field_seasons).values(fingerprint=None))


def _records(connection: Connection, condition: ColumnElement[bool]) -> Iterator[SeasonRecord]:
    c = field_seasons.c
    found = connection.execute(select(c.site, c.season, c.facts, c.assumed).where(condition))
    for rows in found.partitions(_ROWS_AT_A_TIME):
        yield from starmap(unpack, rows)


def _row(record: SeasonRecord) -> dict[str, Any]:
    key = {"site": record.facts.id, "season": record.season}
    return key | {"facts": pack(record), "assumed": record.assumed}
