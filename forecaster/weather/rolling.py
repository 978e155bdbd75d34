"""Extremes of the last few hours, for arrays of stations by hours."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from forecaster.weather.arrays import Floats


def spread(values: Floats, hours: int) -> Floats:
    """The range of the `hours` hours that end with each one; NaN if any of them is missing."""
    spreads = np.empty_like(values)
    spreads[:, : hours - 1] = np.nan
    highest, lowest = (from_each_hour(f, values, hours) for f in (np.maximum, np.minimum))
    np.subtract(highest, lowest, out=spreads[:, hours - 1 :])
    return spreads


def from_each_hour(extreme: np.ufunc, values: NDArray[Any], hours: int) -> NDArray[Any]:
    """The extreme of the `hours` hours from each column on, for the columns that have as many."""
    covered = 1
    while covered < hours:
        step = min(covered, hours - covered)
        values = extreme(values[:, :-step], values[:, step:])
        covered += step
    return values
