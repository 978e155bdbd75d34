"""Everything that the page may say of a cell, worded here and numbered.

The page gets the list once, and then only numbers into it, so it neither rounds nor ranks.
"""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from forecaster.diseases.about import About
from forecaster.diseases.risk import URGENCY, Shortfall
from forecaster.models.levels import Level
from forecaster.store.grid_codes import CellRisks

_SEVERITY = np.argsort(URGENCY[::-1])


class Reading(NamedTuple):
    level: Level
    text: str
    """The value as people read it; empty without one."""
    value: float | None
    """The least that is written so, for the height of a bar."""
    caveats: tuple[str, ...]


class Readings:
    """The codes that a disease's layers hold, from the least urgent to the most."""

    def __init__(self, about: About, layers: Iterable[NDArray[Any]]) -> None:
        found = CellRisks(_distinct(layers))
        self.ranked = found[np.lexsort((found.codes, _SEVERITY[found.level]))]
        self.listed: list[Reading] = []
        numbers = np.zeros(len(found.codes), np.intp)
        kinds = 2 * self.ranked.level + self.ranked.no_forecast
        for kind in np.unique(kinds).tolist():
            level, caveats = Level(kind // 2), Shortfall(kind % 2).caveats
            positions = np.flatnonzero(kinds == kind)
            for start, stop, text in _runs(about, level, self.ranked.value[positions].tolist()):
                numbers[positions[start:stop]] = len(self.listed)
                value = self.ranked.value[positions[start]].item() if text else None
                self.listed.append(Reading(level, text, value, caveats))

        self.number_of_rank = numbers
        self.number_of = self._by_code(numbers)
        """For each code, its place in `listed`."""
        self.rank_of = self._by_code(np.arange(len(numbers)))
        """For each code, its place in `ranked`."""

    def _by_code(self, numbers: NDArray[np.intp]) -> NDArray[Any]:
        table = np.zeros(int(self.ranked.codes.max()) + 1, np.min_scalar_type(numbers.max()))
        table[self.ranked.codes] = numbers
        return table


def _distinct(layers: Iterable[NDArray[Any]]) -> NDArray[Any]:
    seen = np.zeros(0, bool)
    for codes in layers:
        if (needed := int(codes.max()) + 1) > len(seen):
            seen = np.pad(seen, (0, needed - len(seen)))
        seen[codes] = True
    return np.flatnonzero(seen)


def _runs(about: About, level: Level, values: list[float]) -> Iterable[tuple[int, int, str]]:
    """The stretches of rising values that are written alike. Few of the values need be written."""
    start = 0
    while start < len(values):
        text = _shown(about, level, values[start])
        stop = bisect_left(values, True, start, key=lambda v: _shown(about, level, v) != text)
        yield start, stop, text
        start = stop


def _shown(about: About, level: Level, value: float) -> str:
    """A cell does not keep its scale, so it gets the extra digit of any that gives its level."""
    if level < Level.LOW:
        return ""
    measure = about.measure
    scales = [scale.cut_points for scale in about.scales]
    texts = [
        measure.shown(value, cuts)
        for cuts in scales
        if level == Level.LOW + (value >= cuts.moderate) + (value >= cuts.high)
    ]
    plain = measure.text(value)
    return next((text for text in texts if text != plain), plain)
