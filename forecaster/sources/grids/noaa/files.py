"""Fetching single fields from NOAA's files, cut to the region's cells."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from forecaster.sources.feed import FeedError
from forecaster.sources.grids.noaa.grib import IndexLine, decode, parse_index, split_messages
from forecaster.weather.cells import Cells
from forecaster.weather.record import HOUR
from forecaster.weather.variables import RAIN, VARIABLES

if TYPE_CHECKING:
    from forecaster.sources.http import Client

Field = NDArray[np.float32]
"""One variable in one hour, by cell."""


@dataclass(frozen=True)
class Element:
    """A variable as NOAA's files have it."""

    label: str
    parameter: tuple[int, int]
    analysis_bytes: float
    forecast_bytes: float
    """Both are of one message, as real index files give them."""
    offset: float = 0.0


ELEMENTS = {
    "temp_c": Element("TMP:2 m above ground", (0, 0), 6.09e6, 1.87e6, -273.15),
    "dew_point_c": Element("DPT:2 m above ground", (0, 6), 6.09e6, 1.88e6, -273.15),
    "rain_mm": Element("APCP:surface", (1, 8), 0.6e6, 1.29e6),
    "wind_ms": Element("WIND:10 m above ground", (2, 1), 5.62e6, 1.89e6),
}


@dataclass(frozen=True)
class Files:
    client: "Client"
    cells: Cells

    def index(self, url: str, product: str) -> dict[str, IndexLine] | None:
        return self.client.find(f"{url}.idx", parse_index, product)

    def fields(
        self, url: str, product: str, lines: Mapping[str, IndexLine], valid: datetime
    ) -> dict[str, Field]:
        """The variables at these lines of a file's index. Neighbours come in one request."""
        fields: dict[str, Field] = {}
        for names in _adjacent(lines):
            span = lines[names[0]].start, lines[names[-1]].stop
            fields |= self.client.get_range(url, span, partial(self._cut, names, valid), product)
        return fields

    def rain(
        self, url: str, product: str, valid: datetime, version: str = ""
    ) -> tuple[Field | None, str]:
        """A file of rain alone, and its version. None if it is still `version`, or absent."""
        parse = partial(self._cut, [RAIN.name], valid)
        try:
            fields, version = self.client.get_if_changed(url, version, parse, product)
        except FeedError as error:
            if error.status != 404:
                raise
            return None, version
        return fields[RAIN.name] if fields else None, version

    def _cut(self, names: Collection[str], valid: datetime, content: bytes) -> dict[str, Field]:
        fields = {}
        for name, part in zip(names, split_messages(content), strict=True):
            message, element, variable = decode(part), ELEMENTS[name], VARIABLES[name]
            # Rain may be stamped with either end of its hour.
            early = HOUR if variable is RAIN else timedelta(0)
            if (
                message.parameter != element.parameter
                or not valid - early <= message.valid <= valid
            ):
                raise ValueError(f"it is not the {variable.label} of the hour that was asked for")
            values = message.at(self.cells.row, self.cells.column) + element.offset
            # Packing can leave a dry hour a hair below zero.
            values = values.round(variable.decimals) + 0.0
            values[variable.implausible(values)] = np.nan
            fields[name] = values.astype(np.float32)
        return fields


def _adjacent(lines: Mapping[str, IndexLine]) -> Iterator[list[str]]:
    names: list[str] = []
    for name in sorted(lines, key=lambda name: lines[name].start):
        if names and lines[names[-1]].stop != lines[name].start:
            yield names
            names = []
        names.append(name)
    if names:
        yield names
