"""The store's contents as plain rows, read a part at a time."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import starmap
from operator import attrgetter
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, select, true

from forecaster.diseases.kinds import stored_facts
from forecaster.errors import InputError
from forecaster.faults import Fault, in_words
from forecaster.store.database import snapshot
from forecaster.store.risks import load_risks, risks
from forecaster.store.runs import runs

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_BEFORE_FACTS = (
    *("site", "day", "disease", "hindsight", "run_id", "level", "value", "low", "high"),
    *("moderate_from", "high_from", "reason", "notes", "model_version", "station"),
    *("filled_share", "forecast_share"),
)
_AFTER_FACTS = "spray_from", "last_spray_day"


@dataclass(frozen=True)
class Rows:
    columns: Sequence[str]
    count: int
    values: Iterator[Sequence[Any]]

    def with_constant(self, column: str, value: str) -> "Rows":
        return Rows([*self.columns, column], self.count, ((*row, value) for row in self.values))


def risk_rows(connection: Connection, first: date, last: date, sites: Collection[str]) -> Rows:
    connection = snapshot(connection)
    wanted = of_sites(connection, sites), risks.c.day.between(first, last)
    count = connection.scalars(select(func.count()).select_from(risks).where(*wanted)).one()
    names, before, after = stored_facts(), attrgetter(*_BEFORE_FACTS), attrgetter(*_AFTER_FACTS)
    values = (
        (*before(row), *map(_typed_facts(row.facts).get, names), *after(row))
        for row in load_risks(connection, *wanted)
    )
    return Rows([*_BEFORE_FACTS, *names, *_AFTER_FACTS], count, values)


def _typed_facts(facts: Mapping[str, Any]) -> dict[str, Any]:
    """JSON has no dates, and a spreadsheet wants them."""
    return {
        name: date.fromisoformat(fact) if isinstance(fact, str) and _DATE.fullmatch(fact) else fact
        for name, fact in facts.items()
    }


def run_rows(connection: Connection, first: date, last: date) -> Rows:
    query = select(runs).where(func.date(runs.c.as_of).between(first, last))
    result = connection.execute(query.order_by(runs.c.id))
    columns, stored = list(result.keys()), result.all()
    at = columns.index("faults")
    worded = ((*r[:at], in_words(starmap(Fault, r[at])), *r[at + 1 :]) for r in stored)
    return Rows(columns, len(stored), worded)


def of_sites(connection: Connection, sites: Collection[str]) -> ColumnElement[bool]:
    """The condition on `risks`. With no sites, all are meant."""
    for site in sites:
        if not connection.scalar(select(risks.c.site).where(risks.c.site == site).limit(1)):
            raise InputError(f"--site: no risk is stored for {site!r}")
    return risks.c.site.in_(sites) if sites else true()
