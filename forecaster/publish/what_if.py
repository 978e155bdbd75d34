"""A disease's layers for other dates and variants than the sites' own: a file for each date."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from typing import Any

import numpy as np

from forecaster.diseases.risk import WhatIfTable
from forecaster.models.levels import Level
from forecaster.risk.results import SiteDetail


def what_if_tables(details: Sequence[SiteDetail], disease: str) -> dict[str, WhatIfTable]:
    """By site id. Sites that share a course share its table."""
    courses = {d.summary.site.id: d.courses[disease] for d in details if disease in d.courses}
    return {site: course.what_if for site, course in courses.items() if course.what_if}


def layer_path(disease: str, day: date | str) -> str:
    return f"map/{disease}-{day}.js"


class WhatIfLayers:
    def __init__(self, by_site: Mapping[str, WhatIfTable], also: Sequence[date] = ()) -> None:
        """`also` are dates that must be on offer, whatever the sites have."""
        tables = list({id(table): table for table in by_site.values()}.values())
        numbers = {id(table): number for number, table in enumerate(tables)}
        self.positions = {site: numbers[id(table)] for site, table in by_site.items()}
        """Each site's place in the layers."""
        self._first = min([*(table.first_date for table in tables), *also], default=date.min)
        offered = [(day - self._first).days for day in also]
        starts = [(table.first_date - self._first).days for table in tables]
        spans = [slice(n, n + len(table.horizon)) for n, table in zip(starts, tables, strict=True)]
        days = max([*(span.stop for span in spans), *(n + 1 for n in offered)], default=0)
        shape = days, len(tables[0].level) if tables else 0, len(tables)
        self._level = np.full(shape, Level.NO_DATA, np.int8)
        self._value = np.full(shape, np.nan, np.float32)
        self._horizon, self._shortfall = np.zeros((2, days, len(tables)), np.int8)
        for n, (table, span) in enumerate(zip(tables, spans, strict=True)):
            self._level[span, :, n], self._value[span, :, n] = table.level.T, table.value.T
            self._horizon[span, n], self._shortfall[span, n] = table.horizon, table.shortfall
        scored = np.flatnonzero((self._level > Level.NO_DATA).any(axis=(1, 2))).tolist()
        offered += scored
        self._offsets = range(min(offered), max(offered) + 1) if offered else range(0)
        self.dates = [self._first + timedelta(offset) for offset in self._offsets]
        """From the first that some site has a risk for, to the last."""

    def shortfalls(self) -> list[str]:
        """For each position, a `Shortfall` digit for each of `dates`."""
        return ["".join(map(str, codes)) for codes in self._shortfall[self._offsets].T.tolist()]

    def layers(self) -> Iterator[tuple[date, dict[str, Any]]]:
        arrays: dict[str, Any] = {
            "level": self._level,
            "value": self._value,
            "horizon": self._horizon,
        }
        for day, offset in zip(self.dates, self._offsets, strict=True):
            yield day, {name: array[offset] for name, array in arrays.items()}
