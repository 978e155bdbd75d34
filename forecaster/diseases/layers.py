"""What a disease gives a map of many places: a value and a level, and no explanation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from forecaster.weather.arrays import Bools, Floats, Ints

RAIN_UNKNOWN = "Rain is unknown for much of the grid's weather, so the risk may be higher."


@dataclass(frozen=True)
class Variants:
    """The kinds of field that a map has layers for."""

    settings: tuple[Mapping[str, str], ...] = ({},)
    """Each as the sites file's columns would give it."""
    usual: int = 0
    """The one that a field is taken to be if nothing is said."""


class LayerValues(NamedTuple):
    """Arrays of (variant, place, day), or that can be broadcast to that."""

    value: Floats
    """It counts only where the level is low or above."""
    level: Ints
    shortfall: Ints
    """The `Shortfall` that a site's level would have beside it."""
    rain_unknown: Bools = np.zeros((), bool)
    """The model reads rain, and much of the place's weather has none."""
