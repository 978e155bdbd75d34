"""The towns and counties that the map's search knows: those of the office's region."""

from collections.abc import Iterable, Sequence
from itertools import product
from math import floor
from typing import Any

import numpy as np

from forecaster.places.gazetteer import places_in_squares, places_within, region_of
from forecaster.places.names import PLAIN_LETTERS, SHORT_FORMS
from forecaster.places.place import Box, Place
from forecaster.weather.cells import Cells

TOWNS = "assets/towns.js"
# Whole degrees, so that the edge of the list does not mark out a site.
_NEIGHBOURS = list(product((-1, 0, 1), repeat=2))
# Ten metres.
_NUDGE = 1e-4


def towns_near(public_sites: Iterable[tuple[float, float]]) -> Sequence[Place]:
    """Those within a degree or two of some latitudes and longitudes."""
    own = {(floor(north), floor(east)) for north, east in public_sites}
    around = {(north + up, east + right) for north, east in own for up, right in _NEIGHBOURS}
    return places_in_squares(frozenset(around))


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
        "short_forms": SHORT_FORMS,
        "plain_letters": PLAIN_LETTERS,
        "regions": [(region.names, region.country_names) for region in regions],
        "name": [place.name for place in places],
        "region": [regions[region_of(place)] for place in places],
        "counties_from": sum(place.kind == "town" for place in places),
        "latitude": points[:, 0].tolist(),
        "longitude": points[:, 1].tolist(),
    }


def _cells_of(places: Sequence[Place], cells: Cells) -> np.ndarray:
    return cells.index_at([p.latitude for p in places], [p.longitude for p in places])
