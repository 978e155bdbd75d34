"""GRIB2 messages on NOAA's 2.5 km grid, and the index files that say where each starts."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np

from forecaster.weather.arrays import Floats, Ints
from forecaster.weather.geometry import NOAA_GRID

# From the south-west corner along the rows: all one way, or every second one backwards.
_SCANNING_MODES = (64, 80)
_SAME_PLACE_DEGREES = 0.002
# Not every build of ecCodes may be used from two threads at once.
_DECODING = threading.Lock()


@dataclass(frozen=True, order=True)
class IndexLine:
    start: int
    stop: int | None
    """None for the last message of a file."""
    label: str
    """Name, level, time and anything more, as in "TMP:2 m above ground:anl"."""


def parse_index(content: bytes) -> dict[str, IndexLine]:
    """By label. A probability or a spread has more in its label, so is not taken for the value."""
    rows = [line.split(":", 3) for line in content.decode("ascii").splitlines() if line.strip()]
    starts = [int(row[1]) for row in rows]
    stops = [*starts[1:], None]
    lines = map(IndexLine, starts, stops, (row[3].strip().rstrip(":") for row in rows))
    return {line.label: line for line in lines}


@dataclass(frozen=True)
class Message:
    parameter: tuple[int, int]
    """Its category and number in WMO's table 4.2."""
    valid: datetime
    """Of a total, the end of its period."""
    values: Floats
    """As rows from the south by columns from the west. A missing cell is NaN."""
    corner: tuple[int, int]
    """The row and column of its first cell in the whole grid, of which it may cover a part."""

    def at(self, rows: Ints, columns: Ints) -> Floats:
        """At cells of the whole grid."""
        rows, columns = rows - self.corner[0], columns - self.corner[1]
        height, width = self.values.shape
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        return np.where(inside, self.values.take(rows * width + columns, mode="clip"), np.nan)


def split_messages(content: bytes) -> Iterator[bytes]:
    """Raises ValueError unless it is whole messages and nothing else."""
    while content:
        length = int.from_bytes(content[8:16])
        message, content = content[:length], content[length:]
        if not (message[:4] == b"GRIB" and len(message) == length and message[-4:] == b"7777"):
            raise ValueError("it is not a whole GRIB2 message")
        yield message


def decode(content: bytes) -> Message:
    """Raises ValueError if it is damaged, or on another grid."""
    import pygrib

    try:
        with _DECODING:
            message = pygrib.fromstring(content)
            corner = _corner(message)
            valid = f"{message['validityDate']}{message['validityTime']:04}"
            return Message(
                (message["parameterCategory"], message["parameterNumber"]),
                datetime.strptime(valid, "%Y%m%d%H%M").replace(tzinfo=UTC),
                # pygrib turns the backward rows round, and masks both kinds of missing cell.
                np.ma.filled(message.values, np.nan),
                corner,
            )
    except RuntimeError as error:
        raise ValueError(f"a damaged GRIB2 message: {error}") from None


def _corner(message: Any) -> tuple[int, int]:
    if (
        message["gridType"] == "lambert"
        and message["scanningMode"] in _SCANNING_MODES
        and abs(message["DxInMetres"] - NOAA_GRID.step_m) < 0.1
        and message["LoVInDegrees"] % 360 == NOAA_GRID.meridian % 360
        and message["Latin1InDegrees"] == NOAA_GRID.parallel
    ):
        north = message["latitudeOfFirstGridPointInDegrees"]
        east = message["longitudeOfFirstGridPointInDegrees"] % 360 - 360
        row, column = NOAA_GRID.locate(north, east)
        centre = NOAA_GRID.centres(row, column)
        if row >= 0 and np.allclose(centre, (north, east), rtol=0, atol=_SAME_PLACE_DEGREES):
            return int(row), int(column)
    raise ValueError("it is not on NOAA's 2.5 km grid")
