"""The rows of the table that stands in for the map: US counties, and towns elsewhere."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from forecaster.diseases.risk import URGENCY
from forecaster.models.levels import Level
from forecaster.places.counties import County, inside, points_by_county
from forecaster.places.place import Place
from forecaster.publish.surface.remarks import MORE_THAN_A_BORDER
from forecaster.store.grid_codes import CellRisks
from forecaster.weather.cells import Cells

MOST_TOWNS = 500
# Shares of a county that are on the grid. A strip along the region's border gets no row.
_WHOLE, _STRIP = 0.9, 0.2
# By level, in the bits above a stored code. Within a level, codes rise with the value.
_URGENCY = np.argsort(URGENCY[::-1]) << 32
_UP, _ACROSS = (np.array(np.divmod(np.arange(64), 8)) + 0.5) / 8


class Area(NamedTuple):
    fips: str
    """Empty for a town."""
    name: str
    region: str
    latitude: float
    longitude: float
    """Of a point on the grid that stands for it."""
    kind: str


class Summary(NamedTuple):
    """One layer, by area."""

    worst: CellRisks
    """Its most urgent cell."""
    rank: NDArray[np.intp]
    """Its place among the areas, from the least urgent."""
    percents: NDArray[np.int64]
    """Of its cells at each level, as (level, area). Only none is 0, and only all is 100."""


class Areas:
    def __init__(self, cells: Cells, towns: Sequence[Place]) -> None:
        found = _counties(cells) + _towns_abroad(cells, towns)
        self.listed = [area for area, _ in found]
        self.sizes = np.array([len(members) for _, members in found], np.int64)
        self._members = np.concatenate([np.zeros(0, np.intp), *(members for _, members in found)])
        self._starts = self.sizes.cumsum() - self.sizes
        self.examples = self._members[self._starts + self.sizes // 2]
        """A cell of each."""

    def summary(self, codes: NDArray[Any], levels: NDArray[Any]) -> Summary:
        own = levels.take(self._members)
        urgency = np.maximum.reduceat(_URGENCY.take(own) | codes.take(self._members), self._starts)
        worst = CellRisks(urgency.astype(codes.dtype))
        counts = np.array(
            [np.add.reduceat(own == level.value, self._starts, dtype=np.int32) for level in Level]
        )
        percents = np.rint(100 * counts / self.sizes).astype(np.int64)
        partial = (counts > 0) & (counts < self.sizes)
        percents[partial] = percents[partial].clip(1, 99)
        return Summary(worst, np.unique(urgency, return_inverse=True)[1], percents)


def _counties(cells: Cells) -> list[tuple[Area, NDArray[np.intp]]]:
    """Each with the cells whose centre it holds; if there are none, with the cell at its middle."""
    if "US" not in cells.countries:
        return []
    held = list(points_by_county(cells.latitude, cells.longitude))
    middles = cells.index_at(*np.array([(c.latitude, c.longitude) for c, _ in held]).T)
    found = []
    for (county, within), middle in zip(held, middles.tolist(), strict=True):
        if middle < 0 and not len(within):
            continue
        members = np.sort(within) if len(within) else np.array([middle])
        covered = _share_on_grid(county, cells)
        if covered < _STRIP and len(members) < _STRIP * len(cells):
            continue
        name = county.name if covered >= _WHOLE else f"{county.name} (part)"
        point = county.latitude, county.longitude
        if middle < 0:
            own = members[len(members) // 2]
            point = round(cells.latitude[own].item(), 4), round(cells.longitude[own].item(), 4)
        found.append((Area(county.fips, name, county.state, *point, "county"), members))
    return found


def _share_on_grid(county: County, cells: Cells) -> float:
    """Of a lattice of points within it."""
    west, south, east, north = county.box
    latitudes, longitudes = south + (north - south) * _UP, west + (east - west) * _ACROSS
    on_grid = cells.index_at(latitudes, longitudes) >= 0
    if not on_grid.all():
        on_grid = on_grid[inside(county.outlines(), latitudes, longitudes)]
    return float(on_grid.mean()) if len(on_grid) else 1.0


def _towns_abroad(cells: Cells, towns: Sequence[Place]) -> list[tuple[Area, NDArray[np.intp]]]:
    """The largest town of each cell, for the `MOST_TOWNS` largest."""
    outside = np.array([country != "US" for country in cells.countries])[cells.zone_number]
    if outside.mean() <= MORE_THAN_A_BORDER:
        return []
    abroad = sorted((t for t in towns if t.country != "United States"), key=lambda t: -t.population)
    numbers = cells.index_at([t.latitude for t in abroad], [t.longitude for t in abroad])
    largest: dict[int, Place] = {}
    for number, town in zip(numbers.tolist(), abroad, strict=True):
        if number >= 0 and len(largest) < MOST_TOWNS:
            largest.setdefault(number, town)
    return [
        (Area("", t.name, t.region or t.country, t.latitude, t.longitude, "town"), np.array([cell]))
        for cell, t in sorted(largest.items(), key=lambda item: (item[1].region, item[1].name))
    ]
