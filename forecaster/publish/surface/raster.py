"""A layer's levels as a PNG in Web Mercator, the projection of the map."""

import io
import math
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from forecaster.models.levels import Level
from forecaster.publish.surface.extent import Extent
from forecaster.publish.surface.mercator import latitude_at, northing
from forecaster.weather.arrays import Floats
from forecaster.weather.cells import Cells
from forecaster.weather.geometry import wrapped
from forecaster.weather.land import Land

# They darken with the level, so their order does not rest on hue. No data is striped, which no
# level is. Off season is clear.
COLOURS = {
    Level.NO_DATA: "#e4e6ea",
    Level.LOW: "#cbead0",
    Level.MODERATE: "#f7c86e",
    Level.HIGH: "#e37a66",
}
STRIPE = "#69717c"
_PALETTE = b"\0\0\0" + bytes.fromhex("".join(c[1:] for c in (*COLOURS.values(), STRIPE)))
_STRIPE_CODE = len(Level)
_STRIPE_EVERY, _STRIPE_WIDTH = 6, 2

# A pixel that is under 0.71 of a cell's side misses no cell, however the grid is turned. A small
# region gets finer ones. Phones refuse to draw larger images than the last limit.
_LARGEST_PIXEL, _SMALLEST_PIXEL = 0.7, 1 / 16
_USUAL_PIXELS, _MOST_PIXELS = 500_000, 16_000_000
_ROWS_AT_A_TIME = 128
# That of cells of about 0.1 degrees. Smaller ones follow a shore as well as the outlines do.
_COARSE_REACH = 0.05


class Raster:
    """Which cell each pixel's centre is in. That is worked out once, and serves every layer."""

    def __init__(self, cells: Cells, extent: Extent, states: Collection[str] = ()) -> None:
        """`states` are those of the config, if it names any."""
        box = extent.box
        top, bottom = northing(np.array([box.north, box.south])).tolist()
        area = (box.east - box.west) * (top - bottom)
        share = math.sqrt(area / _USUAL_PIXELS) / extent.narrowest
        pixel = extent.narrowest * min(max(share, _SMALLEST_PIXEL), _LARGEST_PIXEL)
        pixel = max(pixel, math.sqrt(area / _MOST_PIXELS))
        width, height = (math.ceil(side / pixel) for side in (box.east - box.west, top - bottom))
        self.size = width, height
        north, south = latitude_at(np.array([top, top - height * pixel])).tolist()
        self.corners = [[south, box.west], [north, box.west + width * pixel]]

        latitudes = latitude_at(top - pixel * (np.arange(height) + 0.5))
        longitudes = box.west + pixel * (np.arange(width) + 0.5)
        self._cell = np.empty((height, width), np.intp)
        for start in range(0, height, _ROWS_AT_A_TIME):
            rows = slice(start, start + _ROWS_AT_A_TIME)
            self._cell[rows] = cells.index_at(latitudes[rows, None], longitudes) + 1
        if np.median(extent.reach) >= _COARSE_REACH:
            self._trim(Land(states), cells, latitudes, wrapped(longitudes))
        diagonal = np.arange(height + width) % _STRIPE_EVERY < _STRIPE_WIDTH
        self._striped = np.lib.stride_tricks.sliding_window_view(diagonal, width)[:height]

    def _trim(self, land: Land, cells: Cells, latitudes: Floats, longitudes: Floats) -> None:
        """Clears what large cells cover beyond the shore or border. A cell on an island that the
        outlines lack stays whole."""
        ashore = land.holds(*np.broadcast_arrays(latitudes[:, None], longitudes))
        has_land = np.zeros(len(cells) + 1, bool)
        has_land[self._cell[ashore]] = True
        has_land[cells.index_at(*land.edge(cells.latitude, cells.longitude)) + 1] = True
        self._cell[~ashore & has_land[self._cell]] = 0

    def png(self, levels: NDArray[np.uint8]) -> bytes:
        """`levels` has one for each cell. A pixel's palette number is its `Level`."""
        pixels = np.insert(levels, 0, Level.OFF_SEASON).take(self._cell, mode="clip")
        if (levels == Level.NO_DATA.value).any():
            pixels[(pixels == Level.NO_DATA.value) & self._striped] = _STRIPE_CODE
        image, file = Image.fromarray(pixels), io.BytesIO()
        image.putpalette(_PALETTE)
        image.save(file, "PNG", bits=4, transparency=Level.OFF_SEASON.value, compress_level=3)
        return file.getvalue()
