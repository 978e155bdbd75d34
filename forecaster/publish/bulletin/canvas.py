"""A patch of the world in Web Mercator, with its outlines and the grid's surface."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from forecaster.models.levels import Level
from forecaster.places.counties import us_counties
from forecaster.places.place import Box
from forecaster.publish.surface.mercator import northing
from forecaster.publish.surface.raster import COLOURS, STRIPE
from forecaster.weather.arrays import Floats
from forecaster.weather.land import outlines, region_labels

INK, FAINT, WATER = "#1c1c1c", "#555b66", "#eef3f8"
# In degrees of longitude. A lone site is shown with its surroundings.
_SMALLEST_SPAN, _COUNTIES_UP_TO = 2.5, 16
_MARGIN = 1.14
_TEXTURE_EVERY = 14


@cache
def font(size: int, bold: bool = False) -> ImageFont.FreeTypeFont:
    """Pillow's own lacks most accents. Matplotlib's is found without loading Matplotlib."""
    package = Path(str(getattr(find_spec("matplotlib"), "origin", ""))).parent
    path = package / "mpl-data" / "fonts" / "ttf" / f"DejaVuSans{'-Bold' * bold}.ttf"
    # Some distributions keep that font with the system's, where Pillow looks for a bare name.
    return ImageFont.truetype(path if path.exists() else path.name, size)


@dataclass(frozen=True)
class View:
    west: float
    top: float
    scale: float
    """Pixels for each degree of longitude."""
    size: tuple[int, int]

    @classmethod
    def around(cls, box: Box, width: int) -> Self:
        top, bottom = northing(np.array([box.north, box.south])).tolist()
        across, down = (max(s, _SMALLEST_SPAN) for s in (box.east - box.west, top - bottom))
        height = round(width * min(max(down / across, 0.5), 0.85))
        scale = min(width / across, height / down) / _MARGIN
        west, top = (box.west + box.east - width / scale) / 2, (top + bottom + height / scale) / 2
        return cls(west, top, scale, (width, height))

    @property
    def span(self) -> float:
        return self.size[0] / self.scale

    def pixels(self, places: Sequence[tuple[float, float]]) -> list[list[float]]:
        """Of each latitude and longitude."""
        north, east = np.reshape(places, (-1, 2)).T
        # To the west of the view is less than 0, and not most of a turn to the east.
        across = (east - self.west - self.span / 2 + 180) % 360 - 180 + self.span / 2
        pixels = np.column_stack([across, self.top - northing(north)]) * self.scale
        return list(pixels.tolist())

    def shapes(self, rings: Iterable[Floats]) -> Iterator[list[float]]:
        """Those in view, in pixels. A view across the date line has some a turn further east."""
        for ring in rings:
            y = northing(ring[:, 1])
            for turn in (0, 360) if self.west + self.span > 180 else (0,):
                points = np.column_stack([ring[:, 0] + turn - self.west, self.top - y]) * self.scale
                if (points.max(axis=0) > 0).all() and (points.min(axis=0) < self.size).all():
                    yield points.ravel().tolist()

    def surface(self, png: bytes, box: Box) -> Image.Image:
        """The map's own image of a layer, as the `Level` of each pixel of the view."""
        image = Image.open(io.BytesIO(png))
        zoom = image.width / (box.east - box.west)
        left, upper = (self.west - box.west) * zoom, (northing(box.north).item() - self.top) * zoom
        extent = left, upper, left + self.span * zoom, upper + self.size[1] / self.scale * zoom
        codes = np.array(image.transform(self.size, Image.Transform.EXTENT, extent))
        return Image.fromarray(np.where(codes < len(Level), codes, np.uint8(Level.NO_DATA)))


def shaded(levels: Image.Image) -> Image.Image:
    """Without colour, no data is striped, low is plain, moderate dotted, and high dark."""
    codes = np.asarray(levels)
    fills = {**COLOURS, Level.HIGH: "#d9604a"}
    palette = [bytes.fromhex(fills[level][1:]) + b"\xff" for level in list(Level)[1:]]
    marks = bytes.fromhex(f"{STRIPE[1:]}ff"), bytes.fromhex("8a6210ff")
    y, x = np.ogrid[: levels.height, : levels.width]
    stripes = (codes == Level.NO_DATA.value) & ((x + y) % _TEXTURE_EVERY < 3)
    dots = (codes == Level.MODERATE.value) & (x % _TEXTURE_EVERY < 3) & (y % _TEXTURE_EVERY < 3)
    codes = np.where(stripes, len(Level), np.where(dots, len(Level) + 1, codes)).astype(np.uint8)
    image = Image.fromarray(codes)
    image.putpalette(b"".join([bytes(4), *palette, *marks]), "RGBA")
    return image.convert("RGBA")


def land(view: View) -> Image.Image:
    image = Image.new("RGBA", view.size, WATER)
    draw = ImageDraw.Draw(image)
    for layer, fill in (("countries", "white"), ("states", "white"), ("lakes", WATER)):
        for shape in view.shapes(outlines(layer)):
            draw.polygon(shape, fill)
    return image


def borders(view: View, size: int) -> Image.Image:
    """With the states' names, in type of this size."""
    image = Image.new("RGBA", view.size)
    draw, (width, height) = ImageDraw.Draw(image), view.size
    if view.span <= _COUNTIES_UP_TO:
        # A county's middle may lie outside the view that it reaches.
        counties, reach = us_counties(), 2 * view.scale
        middles = view.pixels([(county.latitude, county.longitude) for county in counties])
        near = (
            county
            for county, (x, y) in zip(counties, middles, strict=True)
            if -reach < x < width + reach and -reach < y < height + reach
        )
        for shape in view.shapes(ring for county in near for ring in county.outlines()):
            draw.line(shape, "#9aa1ab", 1)
    for layer in ("countries", "provinces", "states"):
        for shape in view.shapes(outlines(layer)):
            draw.line(shape, FAINT, 2)
    for name, east, north in region_labels() if view.scale > size / 2 else ():
        ((x, y),) = view.pixels([(north, east)])
        if size < x < width - size and size < y < height - size:
            draw.text((x, y), name, FAINT, font(size), "mm", stroke_width=2, stroke_fill="white")
    return image
