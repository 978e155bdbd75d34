"""What was said of each site on earlier days."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from sqlalchemy import Connection, select

from forecaster.store.risks import risks

# Well within each database's limit on the parameters of one statement.
_SITES_PER_QUERY = 500


class PastRisk(NamedTuple):
    day: date
    level: str
    value: float | None
    hindsight: bool
    """It comes from a backfill, as no nightly run scored that day."""


def load_history(
    connection: Connection, sites: Sequence[str], first: date, last: date
) -> dict[tuple[str, str], list[PastRisk]]:
    """By site id and disease, the days from `first` to `last` that have a row, oldest first.

    The query follows the table's key, so other seasons cost nothing.
    """
    c = risks.c
    query = (
        select(c.site, c.disease, c.day, c.level, c.value, c.hindsight)
        .where(c.day.between(first, last))
        .order_by(c.site, c.day, c.disease, c.hindsight)
    )
    history: dict[tuple[str, str], list[PastRisk]] = defaultdict(list)
    for start in range(0, len(sites), _SITES_PER_QUERY):
        rows = connection.execute(query.where(c.site.in_(sites[start : start + _SITES_PER_QUERY])))
        for site, disease, day, level, value, hindsight in rows.all():
            days = history[site, disease]
            # A day's nightly row comes first, and wins.
            if not hindsight or not days or days[-1].day != day:
                days.append(PastRisk(day, level, value, hindsight))
    return dict(history)
