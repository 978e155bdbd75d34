"""What was said of each site on earlier days."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from sqlalchemy import Connection, select

from forecaster.store.risks import among_sites, risks

# Few enough that the rows are gone again before the garbage collector has to look at them.
_ROWS_AT_A_TIME = 200

Day = tuple[date, str, float | None, bool]
"""A row of a `History`."""


@dataclass
class History:
    """One disease at one site, as columns by day, the oldest first."""

    day: list[date] = field(default_factory=list)
    level: list[str] = field(default_factory=list)
    value: list[float | None] = field(default_factory=list)
    hindsight: list[bool] = field(default_factory=list)
    """The day comes from a backfill, as no nightly run scored it."""

    def between(self, first: date, last: date) -> "History":
        days = slice(bisect_left(self.day, first), bisect_right(self.day, last))
        return History(self.day[days], self.level[days], self.value[days], self.hindsight[days])

    def after(self, day: date) -> Iterator[Day]:
        start = bisect_right(self.day, day)
        columns = self.day[start:], self.level[start:], self.value[start:], self.hindsight[start:]
        return zip(*columns, strict=True)

    def add(self, day: date, level: str, value: float | None, hindsight: bool) -> None:
        self.day.append(day)
        self.level.append(level)
        self.value.append(value)
        self.hindsight.append(hindsight)


def load_history(
    connection: Connection, sites: Sequence[str], first: date, last: date
) -> dict[tuple[str, str], History]:
    """By site id and disease, the days from `first` to `last` that have a row.

    The query follows the table's key, so other seasons cost nothing.
    """
    c = risks.c
    query = (
        select(c.site, c.disease, c.day, c.level, c.value, c.hindsight)
        .where(c.day.between(first, last))
        .order_by(c.site, c.day, c.disease, c.hindsight)
    )
    histories: dict[tuple[str, str], History] = defaultdict(History)
    for some in among_sites(sites):
        found = connection.execute(query.where(some))
        for rows in found.partitions(_ROWS_AT_A_TIME):
            for site, disease, day, level, value, hindsight in rows:
                history = histories[site, disease]
                # A day's nightly row comes first, and wins.
                if not hindsight or history.day[-1:] != [day]:
                    history.add(day, level, value, hindsight)
    return dict(histories)
