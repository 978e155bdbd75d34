"""Slow functions of temperature, looked up instead of worked out, with the very same results.

Instruments and weather models give temperatures in steps, so millions of hours hold only a few
hundred values. An hour that lies between two steps is worked out as usual.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from forecaster.weather.arrays import Floats

_PER_DEGREE, _COLDEST, _HOTTEST = 100, -70, 60
_STEPS = np.arange(_COLDEST * _PER_DEGREE, _HOTTEST * _PER_DEGREE + 1) / _PER_DEGREE
_SAMPLED = 200

OfTemperature = Callable[[Floats], Floats]


def looked_up(function: OfTemperature, temp_c: Floats) -> Floats:
    """`function(temp_c)`, for a function of each value alone that gives NaN for NaN."""
    if temp_c.size < len(_STEPS):
        return function(temp_c)
    sample = temp_c.flat[:: temp_c.size // _SAMPLED | 1]
    if 4 * len(_nearest_steps(sample)[1]) > len(sample):
        return function(temp_c)
    flat = temp_c.ravel()
    steps, between = _nearest_steps(flat)
    values = _table(function).take(steps, mode="clip")
    values[between] = function(flat[between])
    return values.reshape(temp_c.shape)


def _nearest_steps(temp_c: Floats) -> tuple[np.ndarray, np.ndarray]:
    """Also the places of the values that are not on a step."""
    scaled = temp_c * _PER_DEGREE
    scaled += 0.5 - _COLDEST * _PER_DEGREE
    with np.errstate(invalid="ignore"):
        steps = scaled.astype(np.intp)
    return steps, np.flatnonzero(_STEPS.take(steps, mode="clip", out=scaled) != temp_c)


@lru_cache(maxsize=32)
def _table(function: OfTemperature) -> Floats:
    return function(_STEPS)
