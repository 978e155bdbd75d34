"""Regression trees as plain numbers, scored without the library that grew them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forecaster.arrays import Floats


@dataclass(frozen=True)
class Tree:
    """Splits by number, the root first. A value up to the threshold goes left.

    A child is a later split or, if negative, the leaf `~child`.
    """

    column: tuple[int, ...]
    threshold: tuple[float, ...]
    missing_left: tuple[bool, ...]
    left: tuple[int, ...]
    right: tuple[int, ...]
    leaves: tuple[float, ...]

    def value(self, columns: Sequence[Floats], node: int = 0) -> Floats:
        if node < 0 or not self.column:
            return np.array(self.leaves[~node])
        values, limit = columns[self.column[node]], self.threshold[node]
        goes_left = ~(values > limit) if self.missing_left[node] else values <= limit
        return np.where(
            goes_left, self.value(columns, self.left[node]), self.value(columns, self.right[node])
        )


class Forest:
    def __init__(self, trees: Sequence[Tree]) -> None:
        self._trees = trees

    def total(self, columns: Sequence[Floats]) -> Floats:
        """The sum of the trees. The columns broadcast against each other."""
        total = np.zeros(np.broadcast_shapes(*(column.shape for column in columns)))
        for tree in self._trees:
            total += tree.value(columns)
        return total
