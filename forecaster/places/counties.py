"""The outlines of US counties, and the points that each one holds."""

import gzip
import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from forecaster.places.gazetteer import DATA
from forecaster.weather.arrays import Bools, Floats
from forecaster.weather.land import inside, points_along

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

    def holds(self, latitudes: Floats, longitudes: Floats) -> Bools:
        """A point in a hole is in two rings."""
        within = [inside([ring], latitudes, longitudes) for ring in self.outlines()]
        return np.asarray(np.logical_xor.reduce(within))

    def border(self) -> tuple[Floats, Floats]:
        """The latitudes and longitudes of places close together along it."""
        box = np.array(self.box)
        east, north = points_along(self.outlines(), box[1::2], box[::2]).T
        return north, east


@cache
def us_counties() -> list[County]:
    """By state, then name."""
    rows = json.loads(gzip.decompress((DATA / "counties.json.gz").read_bytes()))
    return [County(*row) for row in rows]


def points_by_county(
    latitudes: Floats, longitudes: Floats, states: Collection[str] = ()
) -> Iterator[tuple[County, NDArray[np.intp]]]:
    """Every county, or those of some states, with the positions of the points inside it."""
    order = np.argsort(latitudes, kind="stable")
    north, east = latitudes[order].astype(float), longitudes[order].astype(float)
    for county in us_counties():
        if states and county.state not in states:
            continue
        west_edge, south_edge, east_edge, north_edge = county.box
        start, stop = np.searchsorted(north, [south_edge, north_edge])
        band = east[start:stop]
        near = start + np.flatnonzero((west_edge <= band) & (band <= east_edge))
        if len(near):
            near = near[county.holds(north[near], east[near])]
        yield county, order[near]
