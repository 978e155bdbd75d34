"""The towns and counties that the map's search knows: those of the office's region."""

from collections.abc import Iterable, Sequence
from itertools import product
from math import floor
from typing import Any

import numpy as np

from forecaster.places.gazetteer import places_in_squares, places_within, region_of
from forecaster.places.place import Box, Place
from forecaster.weather.cells import Cells

TOWNS = "assets/towns.js"
# Whole degrees, so that the edge of the list does not mark out a site.
_NEIGHBOURS = list(product((-1, 0, 1), repeat=2))
# Ten metres.
_NUDGE = 1e-4


def towns_near(public_sites: Iterable[tuple[float, float]]) -> Sequence[Place]:
    """Those within a degree or two of some latitudes and longitudes."""
    return places_in_squares(_squares_around(public_sites))


def still_near(
    towns: dict[str, Any], public_sites: Iterable[tuple[float, float]]
) -> dict[str, Any]:
    """A `towns_file`, cut down to fewer sites. It spares a server the gazetteer's memory."""
    squares = _squares_around(public_sites)
    points = zip(towns["latitude"], towns["longitude"], strict=True)
    kept = [n for n, (north, east) in enumerate(points) if (floor(north), floor(east)) in squares]
    columns = {
        name: [towns[name][n] for n in kept] for name in ("name", "region", "latitude", "longitude")
    }
    regions = {old: new for new, old in enumerate(dict.fromkeys(columns["region"]))}
    return {
        **towns,
        **columns,
        "region": [regions[old] for old in columns["region"]],
        "regions": [towns["regions"][old] for old in regions],
        "counties_from": sum(n < towns["counties_from"] for n in kept),
    }


def _squares_around(points: Iterable[tuple[float, float]]) -> frozenset[tuple[int, int]]:
    own = {(floor(north), floor(east)) for north, east in points}
    return frozenset((north + up, east + right) for north, east in own for up, right in _NEIGHBOURS)


def towns_on_grid(cells: Cells, box: Box) -> list[Place]:
    places = places_within(box)
    held = _cells_of(places, cells) >= 0
    return [place for place, on_grid in zip(places, held.tolist(), strict=True) if on_grid]


def towns_file(places: Sequence[Place], cells: Cells | None = None) -> dict[str, Any]:
    """The largest come first, and counties last."""
    places = sorted(places, key=lambda place: (place.kind == "county", -place.population))
    points = np.array([(place.latitude, place.longitude) for place in places]).reshape(-1, 2)
    if cells:
        # Towards its cell's centre, so that the page agrees on the cell of a town on an edge.
        numbers = _cells_of(places, cells)
        centres = np.column_stack([cells.latitude[numbers], cells.longitude[numbers]])
        points = (points + _NUDGE * np.sign(centres - points)).round(4)
    regions = {region: n for n, region in enumerate(dict.fromkeys(map(region_of, places)))}
    return {
        "regions": [(region.names, region.country_names) for region in regions],
        "name": [place.name for place in places],
        "region": [regions[region_of(place)] for place in places],
        "counties_from": sum(place.kind == "town" for place in places),
        "latitude": points[:, 0].tolist(),
        "longitude": points[:, 1].tolist(),
    }


def _cells_of(places: Sequence[Place], cells: Cells) -> np.ndarray:
    return cells.index_at([p.latitude for p in places], [p.longitude for p in places])
