"""Choosing the places at which a service is asked, so that they cover a region."""

import math
from collections.abc import Sequence

import numpy as np

from forecaster.weather.arrays import Floats
from forecaster.weather.cells import Bounds, Cells, width_of
from forecaster.weather.geometry import LatLon, wrapped
from forecaster.weather.land import Land

# In degrees. Few global models are finer than the first.
_STEPS = 0.1, 0.125, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.75, 1, 1.25, 1.5, 2, 3, 4, 5, 10, 20, 45
_SAMPLED_SIDE = 100


def finest_lattice(bounds: Bounds | None, states: Sequence[str], most_cells: int) -> LatLon:
    """The finest that has at most so many land cells in the region."""
    land = Land(states)
    box = west, south, _, north = bounds or _around(land)
    width = width_of(box)
    # A sample of the land rules out most steps, at far less cost than finding their cells.
    across, up = np.meshgrid(*[(np.arange(_SAMPLED_SIDE) + 0.5) / _SAMPLED_SIDE] * 2)
    share = land.holds(south + up * (north - south), wrapped(west + across * width)).mean()
    finest = math.sqrt(share * width * (north - south) / most_cells)
    for step in [step for step in _STEPS if step >= finest] or _STEPS[-1:]:
        lattice = LatLon(_axis(south, north - south, step), _axis(west, width, step))
        if len(Cells.of(lattice, bounds, states)) <= most_cells:
            break
    return lattice


def _around(land: Land) -> Bounds:
    north, east = land.edge(np.array([-90.0, 90.0]), np.array([-180.0, 180.0]))
    # Alaska reaches over the date line.
    east = land.middle[1] + wrapped(east - land.middle[1])
    return east.min(), north.min(), east.max(), north.max()


def _axis(start: float, length: float, step: float) -> Floats:
    """Centres that all lie in the span, and whose cells cover it."""
    count = max(math.ceil(length / step - 0.01), 1)
    return (start + length / 2 + (np.arange(count) - (count - 1) / 2) * step).round(4)
