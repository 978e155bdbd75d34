"""The nearest stations to many places at once."""

from collections.abc import Sequence

import numpy as np

from forecaster.arrays import Floats
from forecaster.sources.feed import EARTH_RADIUS_KM, Point

_PLACES_AT_ONCE = 256


def within(places: Sequence[Point], candidates: Sequence[Point], km: float) -> list[list[int]]:
    """For each place, the positions of the candidates within `km` of it, nearest first."""
    found: list[list[int]] = [[] for _ in places]
    if not places or not candidates:
        return found
    angle = km / EARTH_RADIUS_KM
    here, there = _unit_vectors(places), _unit_vectors(candidates)
    # Sorted from south to north, each group of places need look only at one band of candidates.
    place_order, order = np.argsort(here[:, 2]), np.argsort(there[:, 2], kind="stable")
    there = there[order]
    for start in range(0, len(places), _PLACES_AT_ONCE):
        group = place_order[start : start + _PLACES_AT_ONCE]
        low, high = np.searchsorted(there[:, 2], here[group[[0, -1]], 2] + [-angle, angle])
        cosines = here[group] @ there[low:high].T
        rows, columns = np.nonzero(cosines >= np.cos(angle))
        nearest_first = np.argsort(-cosines[rows, columns].round(14), kind="stable")
        pairs = group[rows[nearest_first]].tolist(), order[low + columns[nearest_first]].tolist()
        for place, candidate in zip(*pairs, strict=True):
            found[place].append(candidate)
    return found


def _unit_vectors(points: Sequence[Point]) -> Floats:
    north, east = np.radians([(point.latitude, point.longitude) for point in points]).T
    return np.stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], 1)
