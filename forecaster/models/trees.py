"""Regression trees as plain numbers, scored without the library that grew them.

Walking a tree costs a branch at every split. Here every question that the trees ask is answered
for many rows at once, and the answers, read as the bits of a number, index a table of the sums of
several trees' leaves. With four-leaf trees that is one look-up for five trees, and no branch.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import numpy as np

from forecaster.weather.arrays import Floats, Ints

MAX_SPLITS = 6
# A table for this many questions fits the CPU's nearest cache.
_BITS = 12
_ANSWERS = (np.arange(2**_BITS) >> np.arange(_BITS)[::-1, None] & 1).astype(np.uint8)
# Enough rows to hide the cost of a NumPy call, and few enough to stay in the CPU's cache.
_BLOCK_ROWS = 8192
# A window's sum carries rounding that depends on the other dates in its batch. A value that is
# on a threshold must take the same branch in any batch. It is a share, since LightGBM sets zero
# apart with thresholds of 1e-35.
_ROUNDING = 1e-10

Question = tuple[int, bool, float]
"""A column, whether missing values go left, and a threshold."""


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

    def __post_init__(self) -> None:
        splits = len(self.leaves) - 1
        parts = (self.column, self.threshold, self.missing_left, self.left, self.right)
        if any(len(part) != splits for part in parts):
            raise ValueError("a tree must have one leaf more than it has splits")
        if splits > MAX_SPLITS:
            raise ValueError(f"a tree may have at most {MAX_SPLITS} splits")
        _leaf_by_answers(self.left, self.right, self.missing_left)

    @property
    def questions(self) -> list[Question]:
        return list(zip(self.column, self.missing_left, self.threshold, strict=True))

    @property
    def table(self) -> Floats:
        """The tree's value for each set of answers, the first question's as the highest bit."""
        return np.take(self.leaves, _leaf_by_answers(self.left, self.right, self.missing_left))


@cache
def _leaf_by_answers(
    left: tuple[int, ...], right: tuple[int, ...], missing_left: tuple[bool, ...]
) -> Ints:
    """Any comparison with NaN is false, so "yes" always leads away from the missing values."""
    splits = len(left)
    answers = np.arange(2**splits)
    node = np.full(len(answers), 0 if splits else ~0)
    for split in range(splits):
        if not all(split < c < splits or ~splits <= c < 0 for c in (left[split], right[split])):
            raise ValueError("a split's child must be a later split or a leaf")
        yes = (answers >> (splits - 1 - split) & 1).astype(bool)
        child = np.where(yes == missing_left[split], right[split], left[split])
        node = np.where(node == split, child, node)
    return ~node


class Forest:
    """The sum of some trees."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        questions = sorted({question for tree in trees for question in tree.questions})
        number = {question: position for position, question in enumerate(questions)}
        asked = [[number[question] for question in tree.questions] for tree in trees]
        bundles = _bundles(asked, len(questions))
        # A bundle's spare bits read one more row of answers, which is always "no".
        self._questions = len(questions)
        self._bits = np.full((_BITS, len(bundles)), len(questions))
        self._tables = np.zeros((len(bundles), 2**_BITS))
        for bits, table, bundle in zip(self._bits.T, self._tables, bundles, strict=True):
            own = sorted({question for tree in bundle for question in asked[tree]})
            bits[: len(own)] = own
            for tree in bundle:
                code = np.zeros(len(table), np.uint8)
                for question in asked[tree]:
                    code += code + _ANSWERS[own.index(question)]
                table += trees[tree].table.take(code)
        self._comparisons = [
            (
                column,
                np.greater if missing_left else np.less_equal,
                np.c_[[t + abs(t) * _ROUNDING for _, _, t in same]],
            )
            for (column, missing_left), same in groupby(questions, lambda question: question[:2])
        ]

    def total(self, columns: Sequence[Floats]) -> Floats:
        """The columns that the trees use are broadcast against each other."""
        used = {column: columns[column] for column, _, _ in self._comparisons}
        total = np.zeros(np.broadcast_shapes(*{values.shape for values in used.values()}))
        flat = {
            c: (a if a.shape == total.shape else np.broadcast_to(a, total.shape)).ravel()
            for c, a in used.items()
        }
        for start in range(0, total.size, _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            block = total.reshape(-1)[rows]
            codes = self._codes({c: values[rows] for c, values in flat.items()}, len(block))
            for table, code in zip(self._tables, codes, strict=True):
                block += table.take(code, mode="wrap")
        return total

    def _codes(self, columns: dict[int, Floats], rows: int) -> Ints:
        """Each row's place in each table."""
        answers = np.empty((self._questions + 1, rows), np.bool_)
        answers[-1], question = False, 0
        for column, compare, thresholds in self._comparisons:
            out = answers[question : question + len(thresholds)]
            compare(columns[column], thresholds, out=out)
            question += len(thresholds)
        # Bytes add up quickest, so each half of a code is made by itself.
        bits, halves = answers.view(np.uint8), []
        for half in np.split(self._bits, 2):
            halves.append(bits[half[0]])
            for asked in half[1:]:
                halves[-1] += halves[-1]
                halves[-1] += bits[asked]
        codes: Ints = halves[0] * np.uint16(2 ** (_BITS // 2))
        codes += halves[1]
        return codes


def _bundles(asked: Sequence[Sequence[int]], questions: int) -> list[list[int]]:
    """The trees in groups of at most `_BITS` questions. Those that share some go together."""
    asks = np.zeros((questions, len(asked)), np.int64)
    for tree, own in enumerate(asked):
        asks[list(own), tree] = 1
    bundles: list[list[int]] = []
    # How many questions each tree brings. One that has its place brings too many for another.
    brings = asks.sum(axis=0)
    while brings.min(initial=_BITS + 1) <= _BITS:
        bundles.append([])
        held: set[int] = set()
        new = brings.copy()
        while len(held) + new[tree := int(new.argmin())] <= _BITS:
            bundles[-1].append(tree)
            brings[tree] = new[tree] = 2 * _BITS
            for question in set(asked[tree]) - held:
                held.add(question)
                new -= asks[question]
    return bundles
