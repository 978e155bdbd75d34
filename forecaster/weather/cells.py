"""The land cells of a region, in the order in which they are stored and scored."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self
from zoneinfo import ZoneInfo

import numpy as np
import tzfpy
from numpy.typing import ArrayLike, NDArray

from forecaster.weather.arrays import Bools, Floats, Ints
from forecaster.weather.countries import country_of
from forecaster.weather.geometry import Geometry, wrapped
from forecaster.weather.land import Land

TILE_SIDE = 64
TILE_CELLS = TILE_SIDE**2

Bounds = tuple[float, float, float, float]
"""West, south, east and north. A west that is east of the east crosses the date line."""
Selection = slice | Ints | Sequence[int]
"""Some cells, by their numbers."""


@dataclass(frozen=True, eq=False)
class Cells:
    """Each array has a value for each cell. Cells with near numbers are near on the ground."""

    geometry: Geometry
    row: Ints
    column: Ints
    latitude: Floats
    longitude: Floats
    zone_number: NDArray[np.uint16]
    """Into `zones` and `countries`."""
    zone_names: tuple[str, ...]

    @classmethod
    def of(
        cls,
        geometry: Geometry,
        bounds: Bounds | None = None,
        states: Sequence[str] = (),
        own_land: Bools | None = None,
    ) -> Self:
        """Those with their centre within `bounds`, and any land, or any part of `states`.

        `own_land`, as rows by columns, is for a source that has values only on land.
        """
        height, width = geometry.shape
        latitude, longitude = geometry.centres(np.arange(height)[:, None], np.arange(width))
        kept = np.ones(geometry.shape, bool) if own_land is None else own_land.copy()
        if bounds:
            kept &= _within(bounds, latitude, longitude)
        ashore = latitude, longitude
        if kept.any() and (states or own_land is None):
            kept, ashore = _on_land(Land(states), geometry, kept, latitude, longitude)
        row, column = np.nonzero(kept)
        order = np.argsort(_rank(geometry, row, column))
        at = row[order], column[order]
        names: dict[str, int] = {}
        zones = map(tzfpy.get_tz, ashore[1][at].tolist(), ashore[0][at].tolist())
        numbers = np.array([names.setdefault(z or "UTC", len(names)) for z in zones], np.uint16)
        return cls(geometry, *at, latitude[at], longitude[at], numbers, tuple(names))

    def __len__(self) -> int:
        return len(self.row)

    @property
    def tiles(self) -> list[slice]:
        """Each is one chunk of the store, and so the cheapest to read."""
        return [slice(n, min(n + TILE_CELLS, len(self))) for n in range(0, len(self), TILE_CELLS)]

    @cached_property
    def key(self) -> str:
        """A short hash, which differs if the cells or their order do."""
        places = np.stack([self.latitude, self.longitude]).round(4)
        return hashlib.sha256(places.tobytes()).hexdigest()[:12]

    @cached_property
    def zones(self) -> tuple[ZoneInfo, ...]:
        return tuple(map(ZoneInfo, self.zone_names))

    @cached_property
    def countries(self) -> tuple[str | None, ...]:
        return tuple(map(country_of, self.zone_names))

    @property
    def main_zone(self) -> ZoneInfo:
        return self.zones[int(np.bincount(self.zone_number).argmax())]

    def index_at(self, latitude: ArrayLike, longitude: ArrayLike) -> Ints:
        """The number of the cell that holds each place; -1 on water and outside the region."""
        return self.index_of(*self.geometry.locate(latitude, longitude))

    def index_of(self, row: Ints, column: Ints) -> Ints:
        rank = _rank(self.geometry, row, column)
        found = np.minimum(np.searchsorted(self._ranks, rank), len(self) - 1)
        return np.where((self._ranks[found] == rank) & (row >= 0), found, -1)

    @cached_property
    def _ranks(self) -> Ints:
        return _rank(self.geometry, self.row, self.column)


def width_of(bounds: Bounds) -> float:
    """In degrees of longitude."""
    west, _, east, _ = bounds
    return east - west + 360 * (east < west)


def _rank(geometry: Geometry, row: Ints, column: Ints) -> Ints:
    """Square by square, and within a square row by row."""
    square = row // TILE_SIDE * (geometry.shape[1] // TILE_SIDE + 1) + column // TILE_SIDE
    return square * TILE_CELLS + row % TILE_SIDE * TILE_SIDE + column % TILE_SIDE


def _within(bounds: Bounds, latitude: Floats, longitude: Floats) -> Bools:
    west, south, _, north = bounds
    # Coordinates are often single precision, so a centre on the edge may just miss it.
    margin = 1e-5
    across = (longitude - west + margin) % 360 <= width_of(bounds) + 2 * margin
    return across & (latitude >= south - margin) & (latitude <= north + margin)


def _on_land(
    land: Land, geometry: Geometry, among: Bools, latitude: Floats, longitude: Floats
) -> tuple[Bools, tuple[Floats, Floats]]:
    """The cells that have any land, so that a field on a coast or a border has a cell.

    With them come the places that give each its time zone: the centre, unless that is at sea.
    """
    kept = among.copy()
    kept[among] = land.holds(latitude[among], longitude[among])
    north, east = land.edge(latitude[among], longitude[among])
    row, column = geometry.locate(north, east)
    shore = np.flatnonzero((row >= 0) & among[row, column] & ~kept[row, column])
    shore = shore[np.unique(_rank(geometry, row[shore], column[shore]), return_index=True)[1]]
    kept[row[shore], column[shore]] = True
    latitude, longitude = latitude.copy(), longitude.copy()
    for n in shore.tolist():
        at = row[n], column[n]
        if country_of(tzfpy.get_tz(longitude[at], latitude[at])) is None:
            latitude[at], longitude[at] = north[n], wrapped(east[n])
    return kept, (latitude, longitude)
