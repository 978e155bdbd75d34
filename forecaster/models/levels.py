"""Risk levels, and the cut-points that turn a number into one."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Literal, cast

import numpy as np

from forecaster.weather.arrays import Floats, Ints

LevelName = Literal["off_season", "no_data", "low", "moderate", "high"]
INTERVAL_LEVEL = 0.9
"""The chance that a result's interval is meant to cover."""


class Level(IntEnum):
    """The values are the status codes of the IPM Decisions standard."""

    OFF_SEASON = 0
    NO_DATA = 1
    LOW = 2
    MODERATE = 3
    HIGH = 4

    @cached_property
    def label(self) -> LevelName:
        """The spelling in the feed, the database and users' files."""
        return cast(LevelName, self.name.lower())


LEVELS = tuple(Level)
"""By code: far quicker than calling `Level`."""


@dataclass(frozen=True, slots=True)
class CutPoints:
    """The values from which a risk is moderate, and high."""

    moderate: float
    high: float

    def __post_init__(self) -> None:
        if not 0 < self.moderate < self.high:
            raise ValueError(
                f"the moderate cut-point ({self.moderate:g}) must be above 0 and below the "
                f"high one ({self.high:g})"
            )

    def levels(self, values: Floats) -> Ints:
        """The `Level` code of each value. A missing value is `NO_DATA`, never low."""
        return level_codes(values, self.moderate, self.high)


@dataclass(frozen=True, slots=True)
class OneCutPoint(CutPoints):
    """For a rule that is met or not. Both are the same, so no value is moderate."""

    def __post_init__(self) -> None:
        pass


def level_codes(values: Floats, moderate: Floats | float, high: Floats | float) -> Ints:
    """As `CutPoints.levels`, where the cut-points may differ from value to value."""
    scored = Level.LOW.value + (values >= moderate).astype(np.int64) + (values >= high)
    return np.where(np.isnan(values), Level.NO_DATA.value, scored)
