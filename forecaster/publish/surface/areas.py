"""The rows of the table that stands in for the map: US counties, and towns elsewhere."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from forecaster.diseases.risk import URGENCY
from forecaster.models.levels import Level
from forecaster.places.counties import County, points_by_county
from forecaster.places.place import Place
from forecaster.publish.surface.remarks import MORE_THAN_A_BORDER
from forecaster.store.grid_codes import CellRisks
from forecaster.weather.arrays import Floats, Ints
from forecaster.weather.cells import Cells

MOST_TOWNS = 500
# Shares of a county that are on the grid. A strip along the region's border gets no row.
_WHOLE, _STRIP = 0.9, 0.2
# By level, in the bits above a stored code. Within a level, codes rise with the value.
_URGENCY = np.argsort(URGENCY[::-1]) << 32
# A county with this many cells' centres is measured by them; a smaller one by a finer lattice.
_ENOUGH_CENTRES = 100
_ROUGH, _FINE = 8, 32
# The weight of a cell that only the border crosses: it counts, though it adds no area.
_SLIVER = 1e-6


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
    """Of its area at each level, as (level, area). Only none is 0, and only all is 100."""


class _Row(NamedTuple):
    area: Area
    example: int
    """The cell at its point."""
    cells: Ints
    weights: Floats
    """How much of it lies in each."""


class Areas:
    def __init__(self, cells: Cells, towns: Sequence[Place], states: Collection[str] = ()) -> None:
        """`states` are those of the config, if it names any."""
        rows = _counties(cells, states) + ([] if states else _towns_abroad(cells, towns))
        self.listed = [row.area for row in rows]
        self.sizes = np.array([len(row.cells) for row in rows], np.int64)
        self.examples = np.array([row.example for row in rows], np.intp)
        """A cell of each."""
        self._members = np.concatenate([np.zeros(0, np.intp), *(row.cells for row in rows)])
        self._shares = np.concatenate([np.zeros(0), *(r.weights / r.weights.sum() for r in rows)])
        self._starts = self.sizes.cumsum() - self.sizes
        self._bins = np.repeat(np.arange(len(rows)) * len(Level), self.sizes)

    def summary(self, codes: NDArray[Any], levels: NDArray[Any]) -> Summary:
        own = levels.take(self._members)
        urgency = np.maximum.reduceat(_URGENCY.take(own) | codes.take(self._members), self._starts)
        worst = CellRisks(urgency.astype(codes.dtype))
        shares = np.bincount(self._bins + own, self._shares, len(self.listed) * len(Level))
        shares = shares.reshape(-1, len(Level)).T
        percents = np.rint(100 * shares).astype(np.int64, order="C")
        partial = (shares > 0) & (np.count_nonzero(shares, axis=0) > 1)
        percents[partial] = percents[partial].clip(1, 99)
        return Summary(worst, np.unique(urgency, return_inverse=True)[1], percents)


def _counties(cells: Cells, states: Collection[str]) -> list[_Row]:
    """Each with every cell that overlaps it."""
    if "US" not in cells.countries:
        return []
    held = list(points_by_county(cells.latitude, cells.longitude, states))
    middles = cells.index_at([c.latitude for c, _ in held], [c.longitude for c, _ in held])
    # Counties that are degrees from any cell need no closer look.
    south, north = cells.latitude.min() - 2, cells.latitude.max() + 2
    west, east = cells.longitude.min() - 2, cells.longitude.max() + 2
    found = []
    for (county, within), middle in zip(held, middles.tolist(), strict=True):
        left, bottom, right, top = county.box
        if middle < 0 and (right < west or left > east or top < south or bottom > north):
            continue
        covered = _share_on_grid(county, cells)
        if covered < _STRIP and len(within) < _STRIP * len(cells):
            continue
        members, weights = _overlaps(county, cells, np.append(within, middle), within)
        if not len(members):
            continue
        name = county.name if covered >= _WHOLE else f"{county.name} (part)"
        own, point = middle, (county.latitude, county.longitude)
        if middle < 0 and len(within):
            own = np.sort(within)[len(within) // 2]
            point = round(cells.latitude[own].item(), 4), round(cells.longitude[own].item(), 4)
        elif middle < 0:
            own, point = _point_on_grid(county, cells) or (members[0], point)
        area = Area(county.fips, name, county.state, *point, "county")
        found.append(_Row(area, own, members, weights))
    return found


def _overlaps(county: County, cells: Cells, known: Ints, centred: Ints) -> tuple[Ints, Floats]:
    """The cells that hold any of it, and how much."""
    samples = centred
    if len(centred) < _ENOUGH_CENTRES:
        samples = cells.index_at(*_points_in(county, _FINE))
    touched = np.concatenate([samples, known, cells.index_at(*county.border())])
    members, position = np.unique(touched, return_inverse=True)
    weights = np.bincount(position[: len(samples)], minlength=len(members)) + _SLIVER
    return members[members >= 0], weights[members >= 0].astype(np.float64)


def _lattice(county: County, side: int) -> tuple[Floats, Floats]:
    west, south, east, north = county.box
    up, across = (np.array(np.divmod(np.arange(side**2), side)) + 0.5) / side
    return south + (north - south) * up, west + (east - west) * across


def _points_in(county: County, side: int) -> tuple[Floats, Floats]:
    north, east = _lattice(county, side)
    held = county.holds(north, east)
    return north[held], east[held]


def _share_on_grid(county: County, cells: Cells) -> float:
    if (cells.index_at(*_lattice(county, _ROUGH)) >= 0).all():
        return 1.0
    on_grid = cells.index_at(*_points_in(county, _ROUGH)) >= 0
    return float(on_grid.mean()) if len(on_grid) else 1.0


def _point_on_grid(county: County, cells: Cells) -> tuple[int, tuple[float, float]] | None:
    """A cell, and a place of the county in it."""
    north, east = np.round(_points_in(county, _FINE), 4)
    numbers = cells.index_at(north, east)
    if not len(on_grid := np.flatnonzero(numbers >= 0)):
        return None
    n = on_grid[len(on_grid) // 2]
    return numbers.item(n), (north.item(n), east.item(n))


def _towns_abroad(cells: Cells, towns: Sequence[Place]) -> list[_Row]:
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
        _Row(
            Area("", t.name, t.region or t.country, t.latitude, t.longitude, "town"),
            cell,
            np.array([cell]),
            np.ones(1),
        )
        for cell, t in sorted(largest.items(), key=lambda item: (item[1].region, item[1].name))
    ]
