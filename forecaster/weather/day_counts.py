"""Counting hours by the day."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from forecaster.weather.arrays import Bools

WHOLE_DAY = np.ones(24, bool)

Daily = NDArray[Any]
"""Places by days. Counts are int16, which is several times quicker to add up than floats."""


def hours_per_day(hours: Bools, among: Bools = WHOLE_DAY) -> Daily:
    """How many of each day's hours are true, `among` the given hours of the day."""
    # A day of 24 booleans is three 64-bit words; counting bits is far quicker than summing.
    words = np.ascontiguousarray(hours).view(np.uint64).reshape(len(hours), -1, 3)
    if not among.all():
        words = words & np.tile(among.view(np.uint64), (words.shape[1], 1))
    bits = np.bitwise_count(words).ravel()
    days: Daily = (bits[:-2] + bits[1:-1] + bits[2:])[::3]
    return days.astype(np.int16).reshape(words.shape[:2])
