"""The rules that give a day its score: a table, a curve of temperature, or a run of humid days.

Each gives the least and the most that a day can score. The two differ where hours are unknown.
"""

from functools import cached_property
from itertools import pairwise
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from forecaster.disk.toml_file import FileTable
from forecaster.models.daily import DailySummaries
from forecaster.models.local_days import CALENDAR, NOON_TO_NOON
from forecaster.models.measures import Condition, Measure, Statistic
from forecaster.weather.arrays import Floats
from forecaster.weather.coverage import is_enough
from forecaster.weather.day_counts import Daily
from forecaster.weather.variables import RH, TEMPERATURE

_LOWS = Measure(Statistic.DAILY_MINIMUM, TEMPERATURE)
_HIGHS = Measure(Statistic.DAILY_MAXIMUM, TEMPERATURE)
# A table that was made for unbroken spells may ask for more hours than a day has.
Hours = Annotated[int, Field(ge=1, le=48)]
Celsius = Annotated[float, Field(ge=-10, le=50)]


class _Rule(FileTable):
    reads: ClassVar[tuple[str, ...]] = ("temp_c", "rh_pct")

    day: Literal["calendar", "noon to noon"] = "calendar"

    @property
    def day_ends(self) -> int:
        return CALENDAR if self.day == "calendar" else NOON_TO_NOON

    @property
    def reads_sensor(self) -> bool:
        return False

    @property
    def days_before(self) -> int:
        """How many earlier days a day's score rests on."""
        return 0


class _HumidRule(_Rule):
    rh_at_least: float = Field(ge=30, le=100)
    wetness_sensor: bool = False
    """Where there is one, an hour counts if it says wet, whatever the humidity."""

    @property
    def reads_sensor(self) -> bool:
        return self.wetness_sensor

    @property
    def measure(self) -> Measure:
        return Measure(Statistic.MEAN, TEMPERATURE, (Condition(RH, ">=", self.rh_at_least),))

    def _humid_hours(self, days: DailySummaries, known: Daily) -> tuple[Daily, Daily]:
        """The fewest and the most. An hour or two that are unknown count like the rest."""
        seen = days.hours(self.measure)
        whole, scaled = is_enough(known, 24), (48 * seen + known) // np.maximum(2 * known, 1)
        return np.where(whole, scaled, seen), np.where(whole, scaled, seen + 24 - known)


class Row(FileTable):
    """`hours` are the fewest that score 1, 2, 3 and so on, at these temperatures."""

    at_least: float | None = None
    above: float | None = None
    at_most: float | None = None
    below: float | None = None
    hours: tuple[Hours, ...] = Field(min_length=1, max_length=24)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        one_each = (self.at_least is None) != (self.above is None)
        if not one_each or (self.at_most is None) == (self.below is None):
            raise ValueError("a row needs at_least or above, and at_most or below")
        if self.limits[0] >= self.limits[1]:
            raise ValueError("no temperature lies within this row")
        if any(fewer > more for fewer, more in pairwise(self.hours)):
            raise ValueError("hours must not fall: they are the fewest that score 1, 2, 3 ...")
        return self

    @property
    def limits(self) -> tuple[float, float]:
        """The lowest temperature in the row, and the lowest past it."""
        start = self.at_least if self.above is None else np.nextafter(self.above, np.inf)
        stop = self.below if self.at_most is None else np.nextafter(self.at_most, np.inf)
        return float(start or 0), float(stop or 0)


class HoursTable(_HumidRule):
    """A day's humid hours, looked up in the row of their mean temperature."""

    temperature: Literal["C", "whole F"] = "C"
    rows: tuple[Row, ...] = Field(min_length=1, max_length=100)

    @model_validator(mode="after")
    def _rows_are_apart(self) -> Self:
        limits = [row.limits for row in self.rows]
        for number, (row, following) in enumerate(pairwise(limits), 2):
            if following[0] < row[1]:
                raise ValueError(f"row {number} must begin above the end of the row before it")
        if self.temperature == "C" and limits[-1][1] > TEMPERATURE.highest:
            raise ValueError('rows are in C; for Fahrenheit write temperature = "whole F"')
        return self

    @property
    def top(self) -> float:
        return float(self._scores.max())

    @cached_property
    def _scores(self) -> Floats:
        """By span between the rows' limits, then by hours. Every second span is a row."""
        scores = np.zeros((2 * len(self.rows) + 1, 25))
        scores[1::2] = [np.searchsorted(row.hours, np.arange(25), "right") for row in self.rows]
        return scores

    def bounds(self, days: DailySummaries, known: Daily) -> tuple[Floats, Floats]:
        fewest, most = self._humid_hours(days, known)
        mean = days.total(self.measure) / np.maximum(days.hours(self.measure), 1)
        # Rounded, so that the order of a sum cannot move a mean across a limit.
        if self.temperature == "C":
            mean = mean.round(6)
        else:
            mean = np.floor((mean * 1.8 + 32).round(6) + 0.5)
        span = np.searchsorted(np.ravel([row.limits for row in self.rows]), mean, "right")
        least = self._scores[span, fewest]
        return least, np.where(most > fewest, self._scores.max(axis=0)[most], least)


class TemperatureCurve(_Rule):
    """A weighted mean of P at four steps from the day's lowest temperature to its highest.

    P(T) = top (1 - (T - best)^2 / (best - limit)^2), with the limit on T's side, and at least 0.
    """

    reads: ClassVar[tuple[str, ...]] = ("temp_c",)

    lowest: Celsius
    best: Celsius
    highest: Celsius
    top: float = Field(gt=0, le=1000)
    weights: tuple[Annotated[float, Field(ge=0, le=1000)], ...] = Field(min_length=2, max_length=24)
    """Of evenly spaced temperatures, from the day's lowest to its highest."""

    @model_validator(mode="after")
    def _is_a_curve(self) -> Self:
        if not self.lowest < self.best < self.highest:
            raise ValueError("lowest, best and highest must rise in that order")
        if not sum(self.weights):
            raise ValueError("the weights are all 0")
        return self

    @property
    def measure(self) -> Measure:
        return _LOWS

    def bounds(self, days: DailySummaries, known: Daily) -> tuple[Floats, Floats]:
        low, high = days.daily_value(_LOWS), days.daily_value(_HIGHS)
        steps = np.linspace(0, 1, len(self.weights))[:, None, None]
        excess = low - self.best + steps * (high - low)
        reach = np.where(excess < 0, self.best - self.lowest, self.highest - self.best)
        rates = self.top * np.maximum(1 - (excess / reach) ** 2, 0)
        score = np.tensordot(self.weights, rates, 1) / sum(self.weights)
        return np.nan_to_num(score), np.nan_to_num(score, nan=self.top)


class HumidDays(_HumidRule):
    """1 on the last of `days_running` days that were each mild and humid; else 0."""

    top: ClassVar[float] = 1

    hours: int = Field(ge=1, le=24)
    minimum_at_least: Celsius
    days_running: int = Field(ge=1, le=14)

    @property
    def days_before(self) -> int:
        return self.days_running - 1

    def bounds(self, days: DailySummaries, known: Daily) -> tuple[Floats, Floats]:
        fewest, most = self._humid_hours(days, known)
        low = days.daily_value(_LOWS)
        surely = (fewest >= self.hours) & (low >= self.minimum_at_least)
        perhaps = (most >= self.hours) & ~(low < self.minimum_at_least)
        return self._running(surely), np.maximum(self._running(perhaps), 1 - self._running(known))

    def _running(self, met: Daily) -> Floats:
        padded = np.pad(met, ((0, 0), (self.days_running - 1, 0)))
        runs = (padded[:, day : day + met.shape[1]] for day in range(self.days_running))
        return np.asarray(np.logical_and.reduce(list(runs)), float)


Rule = HoursTable | TemperatureCurve | HumidDays
