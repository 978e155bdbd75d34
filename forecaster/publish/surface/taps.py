"""What a tap reads: each square of latitude and longitude has a file of its cells' centres, and
one for each disease with every date and variant of those cells.

A square also holds the cells that reach into it, so the page needs only the square that was tapped.
It takes the nearest centre, and so needs to know no projection. The centres of the absent cells
along a shore or edge are there too: a place that is nearer to one of them has no cell.
"""

import base64
import math
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forecaster.publish.surface.extent import Extent
from forecaster.weather.cells import Cells
from forecaster.weather.geometry import wrapped

_CELLS_ACROSS = 56
_STEPS_A_DEGREE = 10**6


class Squares:
    def __init__(self, grid: Cells, extent: Extent) -> None:
        self._beside, self._absent = _absent_neighbours(grid, extent)
        self._extent, box = extent, extent.box
        self._side = _CELLS_ACROSS * math.sqrt(2) * float(np.median(extent.reach))
        self._south, self._west = box.south, box.west
        self._across = int((box.east - box.west) / self._side) + 1
        rows = self._spanned(extent.latitude - box.south, extent.reach)
        columns = self._spanned(extent.longitude - box.west, extent.reach_east)
        count = len(extent.latitude)
        own = rows[0] * self._across + columns[0]
        pairs = [own * count + np.arange(count)]
        for row, column in ((0, 1), (1, 0), (1, 1)):
            square = rows[row] * self._across + columns[column]
            other = np.flatnonzero(square != own)
            pairs.append(square[other] * count + other)
        ordered = np.sort(np.concatenate(pairs))
        squares, cells = np.divmod(ordered[np.diff(ordered, prepend=-1) > 0], count)
        starts = np.flatnonzero(np.diff(squares, prepend=-1))
        self.cells = dict(zip(squares[starts].tolist(), np.split(cells, starts[1:]), strict=True))
        """By the square's number."""

    def described(self) -> dict[str, Any]:
        corner = {"south": self._south, "west": self._west}
        return {**corner, "side": self._side, "across": self._across, "numbers": list(self.cells)}

    def centres(self, cells: NDArray[np.intp]) -> dict[str, Any]:
        """Each coordinate is given in steps from the cell before, which is far shorter."""
        north, east = (
            np.diff(np.rint(degrees[cells] * _STEPS_A_DEGREE).astype(np.int64), prepend=0)
            for degrees in (self._extent.latitude, self._extent.longitude)
        )
        reach = float(self._extent.reach[cells].max())
        absent = self._absent[np.isin(self._beside, cells, kind="table")]
        return {
            "scale": _STEPS_A_DEGREE,
            "north": north,
            "east": east,
            "reach": reach,
            "absent": np.rint(absent * _STEPS_A_DEGREE).astype(np.int64).tolist(),
        }

    def _spanned(self, offset: NDArray[Any], reach: NDArray[Any]) -> list[NDArray[np.int64]]:
        """The first and the last square that each cell touches, along one axis."""
        ends = np.maximum(offset - reach, 0), offset + reach
        return [(end / self._side).astype(np.int64) for end in ends]


def _absent_neighbours(cells: Cells, extent: Extent) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Each cell that lacks a neighbour, and the latitude and longitude where that would be."""
    geometry = cells.geometry
    present = np.zeros(np.add(geometry.shape, 2), bool)
    present[cells.row + 1, cells.column + 1] = True
    last = np.array(geometry.shape)[:, None] - 1
    beside, places = [], []
    for step in np.array([(0, 1), (0, -1), (1, 0), (-1, 0)])[..., None]:
        own = np.flatnonzero(~present[cells.row + 1 + step[0], cells.column + 1 + step[1]])
        at = np.array([cells.row[own], cells.column[own]])
        # Past the source's own edge it mirrors the neighbour on the other side.
        sign = np.where(((at + step < 0) | (at + step > last)).any(axis=0), -1, 1)
        north, east = geometry.centres(*(at + sign * step).clip(0, last))
        north = cells.latitude[own] + sign * (north - cells.latitude[own])
        east = extent.longitude[own] + sign * wrapped(east - cells.longitude[own])
        # There may be a cell after all: across a global grid's seam, or if it is one cell wide.
        absent = cells.index_at(north, wrapped(east)) < 0
        beside.append(own[absent])
        places.append(np.column_stack([north, east])[absent])
    return np.concatenate(beside), np.vstack(places)


def packed(numbers: NDArray[Any]) -> str:
    """Deflated, in base 64: the lowest byte of every number, then the next, if any."""
    planes = [(numbers >> 8 * n).astype(np.uint8) for n in range(numbers.itemsize)]
    return base64.b64encode(zlib.compress(np.stack(planes).data, 1)).decode()
