"""What a tap reads: each square of latitude and longitude has a file of its cells' centres, and
one for each disease with every date and variant of those cells.

A square also holds the cells that reach into it, so the page needs only the square that was tapped.
It takes the nearest centre, and so needs to know no projection.
"""

import base64
import math
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forecaster.publish.surface.extent import Extent

_CELLS_ACROSS = 56
_STEPS_A_DEGREE = 10**6


class Squares:
    def __init__(self, extent: Extent) -> None:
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
        return {"scale": _STEPS_A_DEGREE, "north": north, "east": east, "reach": reach}

    def _spanned(self, offset: NDArray[Any], reach: NDArray[Any]) -> list[NDArray[np.int64]]:
        """The first and the last square that each cell touches, along one axis."""
        ends = np.maximum(offset - reach, 0), offset + reach
        return [(end / self._side).astype(np.int64) for end in ends]


def packed(numbers: NDArray[Any]) -> str:
    """Deflated, in base 64: the lowest byte of every number, then the next, if any."""
    planes = [(numbers >> 8 * n).astype(np.uint8) for n in range(numbers.itemsize)]
    return base64.b64encode(zlib.compress(np.stack(planes).data, 1)).decode()
