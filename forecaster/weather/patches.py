"""Patches of a grid about 40 km across. One cell stands for each when forecasts are checked."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from forecaster.weather.arrays import Floats, Ints
from forecaster.weather.cells import Cells
from forecaster.weather.geometry import on_sphere
from forecaster.weather.lead_time import Pool
from forecaster.weather.station import EARTH_RADIUS_KM

_DEGREES_NORTH, _DEGREES_EAST = 0.4, 0.5
# Patches share what they learn, which steadies it and leaves no seams on the map.
_SHARED_WITHIN_KM, _SHARING_SD_KM = 150, 60


def patch_keys(latitude: Floats, longitude: Floats) -> Ints:
    """A number that all places of one patch share."""
    row, column = (latitude + 90) // _DEGREES_NORTH, (longitude + 180) // _DEGREES_EAST
    return (row * 1000 + column).astype(np.int64)


@dataclass(frozen=True)
class Patches:
    keys: Ints
    """In order."""
    cells: Ints
    """The middle one of each."""

    @classmethod
    def of(cls, cells: Cells) -> Self:
        of_cell = patch_keys(cells.latitude, cells.longitude)
        off_centre = np.hypot(
            (cells.latitude + 90) / _DEGREES_NORTH % 1 - 0.5,
            (cells.longitude + 180) / _DEGREES_EAST % 1 - 0.5,
        )
        order = np.argsort(of_cell + off_centre, kind="stable")
        keys, first = np.unique(of_cell[order], return_index=True)
        return cls(keys, order[first])

    def pool(self, cells: Cells) -> Pool:
        from scipy.spatial import KDTree

        tree = KDTree(
            EARTH_RADIUS_KM * on_sphere(cells.latitude[self.cells], cells.longitude[self.cells])
        )
        weights = tree.sparse_distance_matrix(tree, _SHARED_WITHIN_KM, output_type="coo_matrix")
        weights.data = np.exp(-0.5 * (weights.data / _SHARING_SD_KM) ** 2)
        weights.data /= np.bincount(weights.row, weights.data)[weights.row]
        rows = weights.tocsr()
        return lambda values: (rows @ values.reshape(len(values), -1)).reshape(values.shape)
