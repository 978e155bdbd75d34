"""Which places are on land, or in a state, by the outlines that the map draws."""

import json
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from forecaster.weather.arrays import Bools, Floats, Ints

OUTLINES = Path(__file__).with_name("outlines")
# About 3,500 km2. The outlines of smaller lakes are too coarse: they would drown fields.
_LARGE_LAKE_SQUARE_DEGREES = 0.38
# Places are tested on the nearest of these parallels, 140 m away at most.
_PARALLELS_A_DEGREE = 400
_LONGER_THAN_A_PARALLEL = 1000.0


class Land:
    """Some US states or, with none given, all land."""

    def __init__(self, states: Collection[str] = ()) -> None:
        named = zip(_world()["state_codes"], outlines("states"), strict=True)
        self._states = [ring for code, ring in named if not states or code in states]
        self._abroad = [] if states else outlines("countries")
        self._lakes = _large_lakes()

    @property
    def middle(self) -> tuple[float, float]:
        """The latitude and longitude of its states' centre."""
        centres = [(ring.min(axis=0) + ring.max(axis=0)) / 2 for ring in self._states]
        east, north = np.average(centres, axis=0, weights=[abs(_area(r)) for r in self._states])
        return float(north), float(east)

    def holds(self, latitude: Floats, longitude: Floats) -> Bools:
        # The states' outlines leave out the Great Lakes, and follow their shores more closely.
        enclosed = _lakes_within_the_states()
        home = inside(self._states, latitude, longitude) & ~inside(enclosed, latitude, longitude)
        abroad = inside(self._abroad, latitude, longitude)
        return home | (abroad & ~inside(self._lakes, latitude, longitude))

    def edge(self, latitude: Floats, longitude: Floats) -> tuple[Floats, Floats]:
        """Places close together along its coasts and borders, in and around the places given."""
        sure, rough = (
            points_along(rings, latitude, longitude) for rings in (self._states, self._abroad)
        )
        # Other countries' outlines run through the lakes that they share.
        east, north = np.vstack([sure, rough[~inside(self._lakes, rough[:, 1], rough[:, 0])]]).T
        return north, east


def state_codes() -> frozenset[str]:
    return frozenset(_world()["state_codes"])


def region_labels() -> list[tuple[str, float, float]]:
    """The code, longitude and latitude of each state and province."""
    return list(map(tuple, _world()["names"]))


def inside(rings: Sequence[Floats], latitude: Floats, longitude: Floats) -> Bools:
    """Whether each place is in any of the rings, which are rows of longitude and latitude.

    Every crossing of a parallel by an edge goes into one sorted list, so that a place costs one
    binary search: it is inside if more rings were entered than left to the west of it.
    """
    if not latitude.size or not (rings := _between(rings, latitude.min(), latitude.max())):
        return np.zeros(latitude.shape, bool)
    rings = [ring if _area(ring) > 0 else ring[::-1] for ring in rings]
    # A ring that crosses the date line is needed on both sides of it.
    rings += [r - (360 * np.sign(r[0, 0]), 0) for r in rings if np.abs(r[:, 0]).max() > 180]
    start = np.vstack(rings) * (1, _PARALLELS_A_DEGREE)
    end = np.vstack([np.roll(ring, -1, axis=0) for ring in rings]) * (1, _PARALLELS_A_DEGREE)
    low, high = np.rint(np.sort([start[:, 1], end[:, 1]], axis=0)).astype(np.int64)
    edge, nth = _counted_out(high - low)
    parallel, start, run = low[edge] + nth, start[edge], (end - start)[edge]
    east = start[:, 0] + run[:, 0] * (parallel + 0.5 - start[:, 1]) / run[:, 1]
    crossings = parallel * _LONGER_THAN_A_PARALLEL + east
    order = np.argsort(crossings)
    depth = np.concatenate([[0], np.cumsum(-np.sign(run[order, 1]))])
    places = np.floor(latitude * _PARALLELS_A_DEGREE) * _LONGER_THAN_A_PARALLEL + longitude
    return np.asarray(depth[np.searchsorted(crossings[order], places)] > 0)


def _between(rings: Sequence[Floats], south: float, north: float) -> list[Floats]:
    return [ring for ring in rings if ring[:, 1].max() >= south and ring[:, 1].min() <= north]


def _area(ring: Floats) -> float:
    """In square degrees; negative if it runs clockwise."""
    x, y = ring.T
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def points_along(rings: Sequence[Floats], latitude: Floats, longitude: Floats) -> Floats:
    """A point every 0.005 degrees of the edges that pass within a degree of these places' box."""
    if not rings:
        return np.empty((0, 2))
    start, end = np.vstack([ring[:-1] for ring in rings]), np.vstack([ring[1:] for ring in rings])
    near = np.maximum(start, end) >= (longitude.min() - 1, latitude.min() - 1)
    near &= np.minimum(start, end) <= (longitude.max() + 1, latitude.max() + 1)
    kept = near[:, 1] & (near[:, 0] | (np.abs(start[:, 0]) > 180))
    start, run = start[kept], (end - start)[kept]
    counts = np.ceil(np.abs(run).max(axis=1) / 0.005).astype(np.int64)
    edge, nth = _counted_out(counts)
    return np.asarray(start[edge] + run[edge] * (nth / counts[edge])[:, None])


def _counted_out(counts: Ints) -> tuple[Ints, Ints]:
    """For 2 and 3: 0 0 1 1 1, and 0 1 0 1 2."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


@cache
def _large_lakes() -> list[Floats]:
    return [ring for ring in outlines("lakes") if abs(_area(ring)) > _LARGE_LAKE_SQUARE_DEGREES]


@cache
def _lakes_within_the_states() -> list[Floats]:
    lakes = _large_lakes()
    east, north = np.vstack(lakes).T
    ashore = np.split(inside(outlines("states"), north, east), np.cumsum([len(r) for r in lakes]))
    return [lake for lake, shore in zip(lakes, ashore, strict=False) if shore.all()]


@cache
def _world() -> Any:
    return json.loads((OUTLINES / "world.json").read_bytes())


@cache
def outlines(name: str) -> list[Floats]:
    """Of the countries, states, provinces or lakes, as rows of longitude and latitude."""
    layer = _world()[name]
    return [np.reshape(line, (-1, 2)).cumsum(axis=0) / layer["scale"] for line in layer["lines"]]
