"""Everything that the page may say of a cell, worded here and numbered.

The page gets the list once, and then only numbers into it, so it does no rounding.
"""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from forecaster.diseases.about import About
from forecaster.diseases.risk import Shortfall
from forecaster.models.levels import Level
from forecaster.store.grid_codes import CellRisks
from forecaster.weather.arrays import Floats


class Reading(NamedTuple):
    level: Level
    text: str
    """The value as people read it; empty without one."""
    value: float | None
    """The least that is written so, for the height of a bar."""
    caveats: tuple[str, ...]


class Readings:
    def __init__(self, about: About, layers: Iterable[NDArray[Any]]) -> None:
        """`layers` are the stored codes of every variant and date."""
        found = CellRisks(_distinct(layers))
        self.listed: list[Reading] = []
        numbers = np.zeros(len(found.codes), np.uint32)
        kinds = len(Shortfall) * found.level + found.shortfall
        for kind in np.flatnonzero(np.bincount(kinds)).tolist():
            code, shortfall = divmod(kind, len(Shortfall))
            level, caveats = Level(code), Shortfall(shortfall).caveats
            positions = np.flatnonzero(kinds == kind)
            values = found.value[positions]
            for start, stop, text in _runs(about, level, values):
                numbers[positions[start:stop]] = len(self.listed)
                value = values[start].item() if text else None
                self.listed.append(Reading(level, text, value, caveats))
        self._by_code = np.zeros(int(found.codes[-1]) + 1, np.min_scalar_type(numbers.max()))
        self._by_code[found.codes] = numbers
        self._levels = np.array([reading.level for reading in self.listed], np.uint8)

    def numbers(self, codes: NDArray[Any]) -> NDArray[Any]:
        """Their places in `listed`, in the fewest bytes that will do."""
        return np.asarray(self._by_code.take(codes))

    def levels(self, codes: NDArray[Any]) -> NDArray[np.uint8]:
        return np.asarray(self._levels.take(self.numbers(codes)))


def _distinct(layers: Iterable[NDArray[Any]]) -> NDArray[Any]:
    seen = np.zeros(0, bool)
    for codes in layers:
        if (needed := int(codes.max()) + 1) > len(seen):
            seen = np.pad(seen, (0, needed - len(seen)))
        seen[codes] = True
    return np.flatnonzero(seen).astype(np.uint32)


def _runs(about: About, level: Level, values: Floats) -> Iterable[tuple[int, int, str]]:
    """The stretches of rising values that are written alike. Few of the values need be written."""
    start = 0

    def differs(position: int) -> bool:
        return _shown(about, level, values.item(position)) != text

    while start < len(values):
        text = _shown(about, level, values.item(start))
        stop = bisect_left(range(len(values)), True, start, key=differs)
        yield start, stop, text
        start = stop


def _shown(about: About, level: Level, value: float) -> str:
    """A cell does not keep its horizon, so it gets the extra digit of any that gives its level."""
    if level < Level.LOW:
        return ""
    measure = about.measure
    scales = [scale.cut_points for scale in about.scales if scale.case == about.scales[0].case]
    texts = [
        measure.shown(value, cuts)
        for cuts in scales
        if level == Level.LOW + (value >= cuts.moderate) + (value >= cuts.high)
    ]
    plain = measure.text(value)
    return next((text for text in texts if text != plain), plain)
