"""A cell's value, level and caveats as one whole number, which is how a grid's risk is kept."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from forecaster.diseases.about import Measure
from forecaster.diseases.risk import DECIMALS, Shortfall
from forecaster.models.levels import Level
from forecaster.weather.arrays import Floats, Ints

_STEPS = 10**DECIMALS
# A scored code is 2 + 12 steps + 4 (level - low) + shortfall. Off season is 0, so that what was
# never written is off season and takes no disk. No data is 1.
_LOW, _PER_LEVEL = Level.LOW.value, len(Shortfall)
_PER_STEP = 3 * _PER_LEVEL
CODE_TYPE = np.uint32


@dataclass(frozen=True, eq=False)
class CellRisks:
    """Arrays of one shape. Each is worked out from `codes` when it is first asked for."""

    codes: NDArray[Any]

    @classmethod
    def of(
        cls, measure: Measure, value: Floats, level: NDArray[Any], shortfall: Ints | int = 0
    ) -> Self:
        """`value` is read only where the level is low or above."""
        steps = np.where(level >= _LOW, np.rint(value * _STEPS), 0)
        most = np.iinfo(CODE_TYPE).max // _PER_STEP - 2
        if not 0 <= steps.min(initial=0) <= steps.max(initial=0) <= most:
            raise ValueError(f"a grid keeps a {measure.key} from 0 to {most / _STEPS:g}")
        levels, flags = level.astype(CODE_TYPE), np.asarray(shortfall, CODE_TYPE)
        scored = steps.astype(CODE_TYPE) * _PER_STEP + (levels - _LOW) * _PER_LEVEL + flags + _LOW
        return cls(np.where(level >= _LOW, scored, levels))

    def __getitem__(self, index: Any) -> Self:
        return type(self)(np.asarray(self.codes[index]))

    @cached_property
    def level(self) -> NDArray[np.uint8]:
        """The codes of `Level`."""
        scored = _LOW + (self._above_no_data % _PER_STEP // _PER_LEVEL)
        return np.where(self.codes < _LOW, self.codes, scored).astype(np.uint8)

    @cached_property
    def value(self) -> Floats:
        """The very number that a site gets. NaN unless the level is low or above."""
        return np.where(self.codes < _LOW, np.nan, self._above_no_data // _PER_STEP / _STEPS)

    @cached_property
    def shortfall(self) -> NDArray[np.uint8]:
        """The codes of `Shortfall`: the caveats that a site's level would have beside it."""
        return np.asarray(self._above_no_data % _PER_LEVEL, np.uint8)

    @property
    def _above_no_data(self) -> NDArray[Any]:
        return np.asarray(np.maximum(self.codes, _LOW) - _LOW)
