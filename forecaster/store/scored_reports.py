"""Which reports the last run used, so that the hourly pass can tell when there are others.

Their content is compared and not their time, so one made during a run is never missed.
"""

import hashlib
from collections.abc import Sequence

import orjson
from sqlalchemy import Column, Connection, Table, Text, bindparam, delete, select

from forecaster.risk.site import Site
from forecaster.store.schema import metadata, upsert

scored_reports = Table(
    "scored_reports",
    metadata,
    Column("site", Text, primary_key=True),
    Column("digest", Text, nullable=False),
)


def sites_with_new_reports(connection: Connection, sites: Sequence[Site]) -> list[Site]:
    """Also those that have lost one."""
    scored = _load(connection)
    return [site for site in sites if _digest(site) != scored.get(site.id)]


def note_scored_reports(connection: Connection, sites: Sequence[Site]) -> None:
    scored = _load(connection)
    digests = {site.id: digest for site in sites if (digest := _digest(site))}
    if gone := [{"gone": site} for site in scored if site not in digests]:
        one = scored_reports.c.site == bindparam("gone")
        connection.execute(delete(scored_reports).where(one), gone)
    changed = digests.items() - scored.items()
    upsert(connection, scored_reports, [{"site": site, "digest": new} for site, new in changed])


def _load(connection: Connection) -> dict[str, str]:
    return {row.site: row.digest for row in connection.execute(select(scored_reports))}


def _digest(site: Site) -> str | None:
    if not any(reports := (site.scouting, site.stages, site.sprays, site.ratings)):
        return None
    # Sets are sorted, since their order differs from one process to the next.
    return hashlib.blake2b(orjson.dumps(reports, default=sorted), digest_size=8).hexdigest()
