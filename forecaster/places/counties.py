"""The outlines of US counties, and the points that each one holds."""

import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from forecaster.places.gazetteer import DATA

STEPS_A_DEGREE = 1000


@dataclass(frozen=True, eq=False)
class County:
    fips: str
    name: str
    state: str
    latitude: float
    longitude: float
    """Of a point inside it, near its middle."""
    box: list[float]
    """West, south, east and north."""
    rings: list[list[int]]
    """Longitude and latitude in steps, each point after the first as a move from the last."""

    def outlines(self) -> list[NDArray[np.float64]]:
        """Closed rings of (longitude, latitude), holes included."""
        return [np.reshape(ring, (-1, 2)).cumsum(axis=0) / STEPS_A_DEGREE for ring in self.rings]


@cache
def us_counties() -> list[County]:
    """By state, then name."""
    rows = json.loads(gzip.decompress((DATA / "counties.json.gz").read_bytes()))
    return [County(*row) for row in rows]


def points_by_county(
    latitudes: NDArray[np.floating], longitudes: NDArray[np.floating]
) -> Iterator[tuple[County, NDArray[np.intp]]]:
    """Every county, with the positions of the points inside it."""
    order = np.argsort(latitudes, kind="stable")
    north, east = latitudes[order].astype(float), longitudes[order].astype(float)
    for county in us_counties():
        west_edge, south_edge, east_edge, north_edge = county.box
        start, stop = np.searchsorted(north, [south_edge, north_edge])
        band = east[start:stop]
        near = start + np.flatnonzero((west_edge <= band) & (band <= east_edge))
        if len(near):
            near = near[inside(county.outlines(), north[near], east[near])]
        yield county, order[near]


def inside(
    rings: list[NDArray[np.float64]], north: NDArray[np.float64], east: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """Whether a line due east from each point crosses the rings an odd number of times."""
    edges = np.vstack([np.hstack([ring[:-1], ring[1:]]) for ring in rings])
    x0, y0, x1, y1 = edges[edges[:, 1] != edges[:, 3]].T
    y = north[:, None]
    crossed = ((y0 > y) != (y1 > y)) & (east[:, None] < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return np.asarray(crossed.sum(axis=1) % 2 == 1)
