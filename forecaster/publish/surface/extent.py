"""How far the cells reach, and how large each is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from forecaster.places.place import Box
from forecaster.weather.arrays import Floats
from forecaster.weather.cells import Cells
from forecaster.weather.geometry import wrapped

_LONE_CELL_DEGREES = 0.1
# A file may repeat a coordinate.
_NARROWEST = 1e-4


@dataclass(frozen=True, eq=False)
class Extent:
    latitude: Floats
    longitude: Floats
    """Of each cell. A grid that crosses the date line runs on past 180, so it is in one piece."""
    narrowest: float
    """The shortest side of any cell, in degrees of longitude where it lies."""
    reach: Floats
    """From each cell's centre to its corners, in degrees of latitude."""

    @classmethod
    def of(cls, cells: Cells) -> Self:
        eastward = cells.longitude % 360
        crosses = np.ptp(eastward) < min(180, np.ptp(cells.longitude) - 1)
        shrink = np.cos(np.radians(cells.latitude))
        sides = [_side(cells, axis, shrink) for axis in (0, 1) if cells.geometry.shape[axis] > 1]
        sides = sides or [np.full(len(cells), _LONE_CELL_DEGREES)]
        return cls(
            cells.latitude,
            eastward if crosses else cells.longitude,
            max(min(float((side / shrink).min()) for side in sides), _NARROWEST),
            np.hypot(sides[0], sides[-1]) / 2,
        )

    @property
    def reach_east(self) -> Floats:
        """`reach` in degrees of longitude."""
        across = self.reach / np.cos(np.radians(self.latitude))
        return np.asarray(np.minimum(across, 4 * self.reach.max()))

    @property
    def box(self) -> Box:
        across = self.reach_east
        return Box(
            float((self.longitude - across).min()),
            float((self.latitude - self.reach).min()),
            float((self.longitude + across).max()),
            float((self.latitude + self.reach).max()),
        )


def _side(cells: Cells, axis: int, shrink: Floats) -> Floats:
    """The distance to the next cell along an axis, in degrees of latitude."""
    at = [cells.row, cells.column]
    at[axis] = np.where(at[axis] > 0, at[axis] - 1, 1)
    north, east = cells.geometry.centres(*at)
    return np.hypot(north - cells.latitude, wrapped(east - cells.longitude) * shrink)
