"""Hourly weather reduced to days, from which any window is quick to add up."""

import math
import operator
from functools import cache, partial, reduce

import numpy as np

from forecaster.models.measures import Measure, Statistic
from forecaster.models.tabulated import looked_up
from forecaster.weather.arrays import Bools, Floats
from forecaster.weather.coverage import MIN_HOURS_IN_A_DAY, counted_hours
from forecaster.weather.day_counts import WHOLE_DAY, Daily, hours_per_day
from forecaster.weather.humidity import saturation_vapour_pressure
from forecaster.weather.record import HourlyRecord
from forecaster.weather.variables import (
    DEW_POINT,
    DEW_POINT_DEPRESSION,
    RH,
    TEMPERATURE,
    VPD,
    Variable,
)

_BLOCK_HOURS = 800_000
# The same hours count for all of these.
_OF_THE_AIR = {TEMPERATURE, RH, DEW_POINT, DEW_POINT_DEPRESSION, VPD}


def blocks_of(places: int, hours: int) -> list[slice]:
    """Places in blocks of about one size, small enough that the work stays in the CPU's cache."""
    size = max(1, math.ceil(places / max(1, math.ceil(places * hours / _BLOCK_HOURS))))
    return [slice(start, start + size) for start in range(0, places, size)]


def _hourly_values(record: HourlyRecord, variable: Variable) -> Floats:
    if variable == DEW_POINT_DEPRESSION:
        # Rounded, so that 10.3 - 9.3 is not below 1.
        depression = record.temp_c - record.dew_point_c
        return depression.round(6, out=depression)
    if variable == VPD:
        # e_s(T) (1 - RH / 100), with e_s looked up to save its exponentials.
        dryness = record.rh_pct / -100
        dryness += 1
        dryness *= looked_up(saturation_vapour_pressure, record.temp_c)
        return dryness
    return record.values[variable.name]


def _counted(record: HourlyRecord, variables: frozenset[Variable]) -> Bools:
    """The hours that count as weather if they are known."""
    return counted_hours(record, np.ones((record.stations, record.hours), bool), variables)


def _zero_filled(values: Floats, known: Bools) -> Floats:
    if known.all():
        return values
    filled = values.copy()
    filled.reshape(-1)[np.flatnonzero(~known)] = 0
    return filled


class DailySummaries:
    """Arrays of places by days for one record. Whatever measures share is worked out once."""

    def __init__(self, record: HourlyRecord, day_ends: int) -> None:
        self._record = record
        self._clock = day_ends + np.arange(1, 25)
        # These caches do not hold `self`, so the arrays go as soon as their block is done.
        self._hourly = hourly = cache(partial(_hourly_values, record))
        self._has_value = has_value = cache(lambda variable: ~np.isnan(hourly(variable)))
        self._meets = cache(lambda condition: condition.met_by(hourly(condition.variable)))
        self._zero_filled = cache(lambda v: _zero_filled(hourly(v), has_value(v)))
        self._counted = cache(partial(_counted, record))
        self._counts: list[tuple[Bools, Bools, Daily]] = []

    def hours_of_day(self, measure: Measure) -> Bools:
        if not measure.hours_ending:
            return WHOLE_DAY
        first, last = measure.hours_ending
        return (self._clock - first) % 24 <= (last - first) % 24

    def known_and_counted(self, measure: Measure) -> tuple[Daily, Daily]:
        """Each day's hours that have a value, and those of them that count as weather."""
        known, among = self._known(measure.variables), self.hours_of_day(measure)
        counted = known & self._counted(measure.variables - _OF_THE_AIR)
        return self._count(known, among), self._count(counted, among)

    def hours(self, measure: Measure) -> Daily:
        """Those that meet the conditions."""
        return hours_per_day(self._qualifying(measure), self.hours_of_day(measure))

    def total(self, measure: Measure) -> Floats:
        """Over each day's known hours that meet the conditions, if there are any."""
        hourly = self._zero_filled(measure.variable)
        hourly = hourly * self._qualifying(measure) if measure.conditions else hourly
        return self._sum(hourly, measure)

    def daily_value(self, measure: Measure) -> Floats:
        """One value a day, or NaN where the day has too few hours."""
        among = self.hours_of_day(measure)
        known = self._count(self._known(measure.variables), among)
        hours = np.where(24 * known >= MIN_HOURS_IN_A_DAY * among.sum(), known, np.nan)
        values: Floats
        match measure.statistic:
            case Statistic.DAILY_MINIMUM:
                values = self._extreme(np.fmin, measure)
            case Statistic.DAILY_MAXIMUM:
                values = self._extreme(np.fmax, measure)
            case Statistic.DAILY_RANGE:
                values = self._extreme(np.fmax, measure) - self._extreme(np.fmin, measure)
            case Statistic.DAILY_SD:
                hourly = self._zero_filled(measure.variable)
                by_day = hourly.reshape(len(hourly), -1, 24)
                by_day = by_day if among.all() else by_day[..., among]
                squares = np.einsum("sdh,sdh->sd", by_day, by_day)
                squares -= self._sum(hourly, measure) ** 2 / hours
                values = np.sqrt(np.maximum(squares, 0) / (hours - 1))
            case _:
                # Rounded, so that the order of a sum cannot move a mean across a limit.
                mean = (self._sum(self._zero_filled(measure.variable), measure) / hours).round(9)
                met = (condition.met_by(mean) for condition in measure.conditions)
                values = reduce(operator.and_, met).astype(np.float64)
        return np.where(np.isnan(hours), np.nan, values)

    def runs(self, measure: Measure) -> tuple[Daily, Daily, Daily]:
        """Each day's runs of hours: the one that opens it, the longest, and the one that ends it.

        A missing hour continues a run, so that a gap never shortens one.
        """
        hours = self._qualifying(measure) | ~self._known(measure.variables)
        hours &= np.tile(self.hours_of_day(measure), self._record.days)
        packed = np.packbits(hours, bitorder="little").reshape(len(hours), -1, 3).astype(np.int32)
        # Bit i of `remaining` is set while the run that ends at hour i is longer than `length`.
        remaining = packed[..., 0] | packed[..., 1] << 8 | packed[..., 2] << 16
        opening, longest, closing = np.zeros((3, *remaining.shape), np.int32)
        for length in range(24):
            opening += remaining >> length & 1
            longest += remaining != 0
            closing += remaining >> 23
            remaining &= remaining << 1
        return opening, longest, closing

    def _known(self, variables: frozenset[Variable]) -> Bools:
        return reduce(operator.and_, map(self._has_value, variables))

    def _qualifying(self, measure: Measure) -> Bools:
        met: Bools = reduce(operator.and_, map(self._meets, measure.conditions))
        is_tested = any(condition.variable == measure.variable for condition in measure.conditions)
        return met if is_tested else met & self._known(measure.variables)

    def _count(self, hours: Bools, among: Bools) -> Daily:
        """Most variables lack the same hours, and comparing is quicker than counting."""
        for earlier, earlier_among, counts in self._counts:
            if np.array_equal(earlier_among, among) and np.array_equal(earlier, hours):
                return counts
        self._counts.append((hours, among, hours_per_day(hours, among)))
        return self._counts[-1][2]

    def _extreme(self, pick: np.ufunc, measure: Measure) -> Floats:
        """By halving, which is quicker than reducing many short rows."""
        hours, among = self._hourly(measure.variable).reshape(-1, 24), self.hours_of_day(measure)
        left, each = (hours if among.all() else hours[:, among]).ravel(), int(among.sum())
        while each % 2 == 0:
            left, each = pick(left[::2], left[1::2]), each // 2
        extremes: Floats = reduce(pick, (left[hour::each] for hour in range(each)))
        return extremes.reshape(self._record.stations, -1)

    def _sum(self, hourly: Floats, measure: Measure) -> Floats:
        weights = self.hours_of_day(measure).astype(np.float64)
        return (hourly.reshape(-1, 24) @ weights).reshape(len(hourly), -1)
