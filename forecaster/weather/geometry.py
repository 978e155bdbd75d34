"""Where a grid's cells lie. Rows and columns are numbered as the source numbers them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from forecaster.weather.arrays import Floats, Ints

# Coordinates that were once float32 differ by less.
SAME_PLACE_DEGREES = 1e-3


class Geometry(ABC):
    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""

    @abstractmethod
    def centres(self, rows: Ints, columns: Ints) -> tuple[Floats, Floats]:
        """Latitudes, and longitudes from -180 to 180. The arguments are broadcast."""

    @abstractmethod
    def _nearest(self, latitude: Floats, longitude: Floats) -> tuple[Ints, Ints]:
        """Either is -1 outside."""

    def locate(self, latitude: ArrayLike, longitude: ArrayLike) -> tuple[Ints, Ints]:
        """The row and column of the cell that holds each place; both are -1 outside the grid."""
        north, east = np.broadcast_arrays(np.asarray(latitude, float), np.asarray(longitude, float))
        real = (np.abs(north) <= 90) & np.isfinite(east)
        rows, columns = self._nearest(np.where(real, north, 0.0), np.where(real, east, 0.0))
        inside = real & (rows >= 0) & (columns >= 0)
        return np.where(inside, rows, -1), np.where(inside, columns, -1)

    @property
    def grid_mapping(self) -> dict[str, Any]:
        """The attributes of a CF grid mapping variable."""
        return {"grid_mapping_name": "latitude_longitude"}


@dataclass(frozen=True, eq=False)
class LatLon(Geometry):
    """Rows along parallels and columns along meridians. Either axis may run backwards."""

    latitudes: Floats
    longitudes: Floats
    """As the source gives them, which may be from 0 to 360."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.latitudes), len(self.longitudes)

    def centres(self, rows: Ints, columns: Ints) -> tuple[Floats, Floats]:
        north, east = np.broadcast_arrays(self.latitudes[rows], wrapped(self.longitudes)[columns])
        return north, east

    def _nearest(self, latitude: Floats, longitude: Floats) -> tuple[Ints, Ints]:
        axis = np.unwrap(self.longitudes, period=360)
        middle = (axis.min() + axis.max()) / 2
        east = middle + wrapped(longitude - middle)
        return _along(self.latitudes, latitude, axis), _along(axis, east, self.latitudes)


@dataclass(frozen=True)
class Lambert(Geometry):
    """A conformal cone that touches a sphere at one parallel (Snyder 1987, section 15).

    Row 0 is the southernmost, and column 0 the westernmost.
    """

    rows: int
    columns: int
    first_latitude: float
    first_longitude: float
    step_m: float
    parallel: float
    meridian: float
    radius_m: float

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @cached_property
    def x(self) -> Floats:
        """Of each column, in metres from where the parallel and the meridian cross."""
        return self._corner[0] + self.step_m * np.arange(self.columns, dtype=float)

    @cached_property
    def y(self) -> Floats:
        return self._corner[1] + self.step_m * np.arange(self.rows, dtype=float)

    @property
    def grid_mapping(self) -> dict[str, Any]:
        return {
            "grid_mapping_name": "lambert_conformal_conic",
            "standard_parallel": self.parallel,
            "latitude_of_projection_origin": self.parallel,
            "longitude_of_central_meridian": self.meridian,
            "false_easting": 0.0,
            "false_northing": 0.0,
            "earth_radius": self.radius_m,
        }

    def centres(self, rows: Ints, columns: Ints) -> tuple[Floats, Floats]:
        x, down = self.x[columns], self._apex_m - self.y[rows]
        stretch = _stretch(self.parallel) * (self._apex_m / np.hypot(x, down)) ** (1 / self._cone)
        east = self.meridian + np.degrees(np.arctan2(x, down)) / self._cone
        return 2 * np.degrees(np.arctan(stretch)) - 90, wrapped(east)

    def _nearest(self, latitude: Floats, longitude: Floats) -> tuple[Ints, Ints]:
        x, y = self._project(np.clip(latitude, -89, 89), longitude)
        rows = np.rint((y - self.y[0]) / self.step_m).astype(np.int64)
        columns = np.rint((x - self.x[0]) / self.step_m).astype(np.int64)
        return np.where(rows < self.rows, rows, -1), np.where(columns < self.columns, columns, -1)

    def _project(self, latitude: Floats, longitude: Floats) -> tuple[Floats, Floats]:
        radius = self._apex_m * (_stretch(self.parallel) / _stretch(latitude)) ** self._cone
        angle = self._cone * np.radians(wrapped(longitude - self.meridian))
        return radius * np.sin(angle), self._apex_m - radius * np.cos(angle)

    @property
    def _corner(self) -> tuple[Floats, Floats]:
        return self._project(np.array(self.first_latitude), np.array(self.first_longitude))

    @property
    def _cone(self) -> float:
        return float(np.sin(np.radians(self.parallel)))

    @property
    def _apex_m(self) -> float:
        return float(self.radius_m / np.tan(np.radians(self.parallel)))


@dataclass(frozen=True, eq=False)
class Curvilinear(Geometry):
    """Any other grid, known by the coordinates of each cell, as arrays of rows by columns."""

    latitudes: Floats
    longitudes: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return self.latitudes.shape[0], self.latitudes.shape[1]

    def centres(self, rows: Ints, columns: Ints) -> tuple[Floats, Floats]:
        return self.latitudes[rows, columns], wrapped(self.longitudes[rows, columns])

    def _nearest(self, latitude: Floats, longitude: Floats) -> tuple[Ints, Ints]:
        tree, reach = self._search
        distance, found = tree.query(on_sphere(latitude, longitude))
        rows, columns = np.divmod(found, self.shape[1])
        return np.where(distance <= reach[rows, columns], rows, -1), columns

    @cached_property
    def _search(self) -> tuple[Any, Floats]:
        """A tree of the centres, and the distance from each to its cell's corners."""
        from scipy.spatial import KDTree

        points = on_sphere(self.latitudes, self.longitudes)
        steps = [np.gradient(points, axis=axis) for axis in (0, 1) if self.shape[axis] > 1]
        squares = sum((np.square(step).sum(axis=-1) for step in steps), np.zeros(self.shape))
        return KDTree(points.reshape(-1, 3)), 0.51 * np.sqrt(squares)


def same_grid(one: Geometry, other: Geometry) -> bool:
    if not (isinstance(one, LatLon | Curvilinear) and isinstance(other, LatLon | Curvilinear)):
        return one == other
    pairs = (one.latitudes, other.latitudes), (one.longitudes, other.longitudes)
    return all(
        a.shape == b.shape and abs(wrapped(a - b)).max() < SAME_PLACE_DEGREES for a, b in pairs
    )


def wrapped(longitude: Floats) -> Floats:
    """From -180 to 180. One that is already so keeps its last digit."""
    return np.asarray(longitude - 360 * np.floor((longitude + 180) / 360))


def _along(axis: Floats, values: Floats, other_axis: Floats) -> Ints:
    """The nearest index, or -1 beyond the end cells. A lone row is as tall as it is wide."""
    order = np.argsort(axis)
    centres = axis[order]
    steps = np.diff(centres) if len(axis) > 1 else np.abs(np.diff(other_axis))
    first, last = steps[[0, -1]] if len(steps) else (0.1, 0.1)
    found = order[np.searchsorted((centres[1:] + centres[:-1]) / 2, values, side="right")]
    inside = (values >= centres[0] - first / 2) & (values <= centres[-1] + last / 2)
    return np.where(inside, found, -1)


def _stretch(latitude: Floats | float) -> Floats:
    return np.asarray(np.tan(np.radians(45 + latitude / 2)))


def on_sphere(latitude: Floats, longitude: Floats) -> Floats:
    north, east = np.radians(latitude), np.radians(longitude)
    return np.stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], -1)


NOAA_GRID = Lambert(1597, 2345, 19.228976, 233.723448 - 360, 2539.703, 25.0, -95.0, 6371200.0)
"""The 2.5 km grid of URMA, RTMA and NBM."""
