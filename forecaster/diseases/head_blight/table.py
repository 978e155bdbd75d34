"""Head blight risk by flowering date and cultivar class, and one field's score from it."""

from dataclasses import dataclass, fields, replace
from datetime import date
from typing import Annotated, NamedTuple, Self

import numpy as np

from forecaster.diseases.feed_types import Code, Share, says, typed_dict
from forecaster.diseases.risk import DECIMALS, Course, Shortfall, WhatIfTable
from forecaster.models.baseline import BASELINE_CUT_POINTS
from forecaster.models.flowering import FloweringEstimate
from forecaster.models.horizon import HALF_WIDTH_IN_SDS
from forecaster.models.levels import Level
from forecaster.weather.arrays import Floats, Ints
from forecaster.weather.coverage import MIN_COVERAGE

_ARRAYS = {
    "horizon": Annotated[list[int], says("By date; -1 where there is no data")],
    "forecast_share": list[Share | None],
    **dict.fromkeys(("probability", "low", "high", "baseline"), list[list[Share | None]]),
    "level": Annotated[list[list[Code]], says("By class (VS, S, MS, MR), then date, as are risks")],
}
_SHORTFALLS = {shortfall.value: shortfall for shortfall in Shortfall}
PUBLISHED_TYPE = typed_dict(
    "FloweringGrid", {"first_date": date, **_ARRAYS, "baseline_level": _ARRAYS["level"]}
)


class Score(NamedTuple):
    day: date
    horizon: int
    shortfall: Shortfall
    value: float
    low: float
    high: float
    baseline: float


@dataclass(frozen=True, slots=True)
class FloweringTable:
    """The risk arrays are (class in the order of `Resistance`, date), and NaN without data."""

    first_date: date
    horizon: Ints
    """By date; -1 where there is no data."""
    shortfall: Ints
    """By date."""
    doubt_from: Floats
    """By date: a low is in doubt if its interval reaches this. Infinite with a sound sensor."""
    forecast_share: Floats
    probability: Floats
    low: Floats
    high: Floats
    level: Ints
    baseline: Floats

    def of_crop(self, crop: int) -> Self:
        """A view of one crop, in a table whose arrays have an axis of crops before the dates."""
        arrays = (getattr(self, f.name)[..., crop, :] for f in fields(self)[1:])
        return type(self)(self.first_date, *arrays)

    def without_doubtful_lows(self) -> Self:
        """With no data in place of each low that a station's fault puts in doubt."""
        cut_short = self.shortfall == Shortfall.WEATHER_MISSING.value
        in_doubt = cut_short | (self.high >= self.doubt_from)
        doubtful = in_doubt & (self.level == Level.LOW.value)
        low_baseline = cut_short & (self.baseline < BASELINE_CUT_POINTS.moderate)
        if not (doubtful.any() or low_baseline.any()):
            return self
        return replace(
            self,
            probability=np.where(doubtful, np.nan, self.probability),
            low=np.where(doubtful, np.nan, self.low),
            high=np.where(doubtful, np.nan, self.high),
            level=np.where(doubtful, Level.NO_DATA, self.level),
            baseline=np.where(doubtful | low_baseline, np.nan, self.baseline),
        )

    def score_at(self, cultivar: int, crop: int, day: date) -> Score:
        """In a table of many crops."""
        at = cultivar, crop, self._column(day)
        numbers = [array.item(at) for array in self._numbers]
        shortfall = _SHORTFALLS[self.shortfall.item(at[1:])]
        return Score(day, self.horizon.item(at[1:]), shortfall, *numbers)

    def score_over(
        self, cultivar: int, estimate: FloweringEstimate, first: date, last: date
    ) -> Score | None:
        """The mean risk over the likely flowering dates, with their disagreement in its interval.

        Dates outside `first` to `last` take the risk of the nearer end.
        """
        columns = self._column(estimate.first_date) + np.arange(len(estimate.weights))
        columns = columns.clip(self._column(first), self._column(last))
        shortfall = _shortfall_over(self.shortfall[columns], estimate.weights)
        known = ~np.isnan(self.probability[cultivar, columns])
        columns, weights = columns[known], estimate.weights[known]
        if weights.sum() < MIN_COVERAGE:
            return None
        weights = weights / weights.sum()
        values, lows, highs, baselines = (array[cultivar, columns] for array in self._numbers)
        value = weights @ values
        spread = HALF_WIDTH_IN_SDS * np.sqrt(weights @ (values - value) ** 2)
        low = max(value - np.hypot(value - weights @ lows, spread), lows.min())
        high = min(value + np.hypot(weights @ highs - value, spread), highs.max())
        rounded = (round(float(n), DECIMALS) for n in (value, low, high, weights @ baselines))
        horizon = self.horizon.item(self._column(estimate.date))
        return Score(estimate.date, horizon, shortfall, *rounded)

    @property
    def _numbers(self) -> tuple[Floats, ...]:
        return self.probability, self.low, self.high, self.baseline

    def _column(self, day: date) -> int:
        return (day - self.first_date).days


class Courses:
    """Each crop's part of a table of many."""

    def __init__(self, table: FloweringTable) -> None:
        self._first_date = table.first_date
        self._published = {name: getattr(table, name) for name in _ARRAYS}
        self._published["baseline_level"] = BASELINE_CUT_POINTS.levels(table.baseline)
        codes = table.level, table.horizon, table.shortfall
        level, horizon, shortfall = (array.astype(np.int8) for array in codes)
        self._what_if: tuple[np.ndarray, ...] = (
            level,
            table.probability.astype(np.float32),
            horizon,
            shortfall,
        )

    def of(self, crop: int, first: date, last: date) -> Course:
        """Neither date is before the table's first."""
        start = (first - self._first_date).days
        own = np.s_[..., crop, start : start + (last - first).days + 1]
        published = {name: array[own].copy() for name, array in self._published.items()}
        what_if = WhatIfTable(first, *[array[own].copy() for array in self._what_if])
        return Course({"first_date": first, **published}, what_if)


def _shortfall_over(shortfalls: Ints, weights: Floats) -> Shortfall:
    """The worst that touches over a tenth of the chance."""
    for shortfall in (Shortfall.WEATHER_MISSING, Shortfall.NO_FORECAST):
        if weights[shortfalls < shortfall.value].sum() < MIN_COVERAGE:
            return shortfall
    return Shortfall.NONE
