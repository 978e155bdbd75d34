"""An uncertain flowering date."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from forecaster.models.levels import INTERVAL_LEVEL
from forecaster.weather.arrays import Floats

# Reports rule out an expected date, or degree-days, that they make this much less likely.
RULED_OUT_ODDS = 0.01
# The chance that an estimate is far out, as with a mistyped planting date.
_FAR_OUT = 0.05
# The chance in each tail that is dropped, so that nobody scores dates of no consequence.
_TAIL = 0.001
_QUANTILES = np.array([_TAIL, (1 - INTERVAL_LEVEL) / 2, 0.5, (1 + INTERVAL_LEVEL) / 2, 1 - _TAIL])


@dataclass(frozen=True, eq=False, slots=True)
class FloweringEstimate:
    """`weights` is the chance of each day from `first_date` on, and sums to 1.

    `date` is the median; `earliest` to `latest` is the central 90% interval.
    """

    first_date: dt.date
    weights: Floats
    date: dt.date
    earliest: dt.date
    latest: dt.date
    final: bool = False
    """No later weather can change it."""

    @classmethod
    def from_weights(cls, first_date: dt.date, weights: Floats) -> Self:
        """From weights on any scale."""
        return cls.from_rows([first_date.toordinal()], weights[None], [False])[0]

    @classmethod
    def from_rows(
        cls, first_days: Sequence[int], weights: Floats, final: Sequence[bool]
    ) -> list[Self]:
        """One for each row of weights, whose first day is given as an ordinal."""
        running = weights.cumsum(axis=1)
        quantiles = (running < (_QUANTILES[:, None] * running[:, -1])[..., None]).sum(axis=2)
        estimates = []
        rows = zip(first_days, weights, quantiles.T.tolist(), final, strict=True)
        for start, row, places, is_final in rows:
            first, earliest, median, latest, last = places
            kept = row[first : last + 1]
            days = [dt.date.fromordinal(start + day) for day in (first, median, earliest, latest)]
            estimates.append(cls(days[0], kept / kept.sum(), days[1], days[2], days[3], is_final))
        return estimates

    def chances(self, first_date: dt.date, days: int) -> Floats:
        """Of each of these days."""
        at = np.arange(days) + (first_date - self.first_date).days
        return np.interp(at, np.arange(len(self.weights)), self.weights, 0, 0)

    def with_long_tails(self, first_date: dt.date, days: int) -> Floats:
        """`chances`, mixed with a Student's t (3 degrees of freedom), which rules out no date."""
        scale = max((self.latest - self.earliest).days / 3, 2)
        distance = (np.arange(days) - (self.date - first_date).days) / scale
        tails: Floats = 0.3676 / scale / (1 + distance**2 / 3) ** 2
        return _FAR_OUT * tails + (1 - _FAR_OUT) * self.chances(first_date, days)
