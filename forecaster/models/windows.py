"""Statistics of the weather over windows of days, for many places and dates at once."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from forecaster.models.daily import DailySummaries, blocks_of
from forecaster.models.measures import Measure, Predictor, Statistic
from forecaster.weather.arrays import Floats, Ints
from forecaster.weather.coverage import is_enough
from forecaster.weather.day_counts import Daily
from forecaster.weather.record import HUMIDITY, HourlyRecord, Origin
from forecaster.weather.variables import VARIABLES

_ROW_WORTH_A_CALL = 128
_COUNTS = (Statistic.HOURS, Statistic.DAILY_HOURS)
_TOTALS = (Statistic.TOTAL, Statistic.DAILY_TOTAL)


def window_statistics(
    record: HourlyRecord,
    predictors: Sequence[Predictor],
    first_date: date,
    dates: int = 1,
    utc_offset_hours: Ints | int = 0,
    day_ends: int = 24,
) -> Floats:
    """Statistics of hourly weather over windows of days, for each place and date.

    Parameters
    ----------
    record : HourlyRecord
        Checked weather, with a row for each place.
    predictors : sequence of Predictor
        Each is a measure and its days, such as ``measure.over_last(30)``.
    first_date, dates : date, int
        The first date, and how many follow one another from it.
    utc_offset_hours : int or array of int, default 0
        How far each place's clock is ahead of UTC, from `local_time.utc_offset_hours`. [h]
    day_ends : int, default 24
        The hour, by that clock, of the last reading that bears a day's date: 24 for the hours
        ending 01:00 to 24:00, 23 for readings stamped 00:00 to 23:00, 12 for noon to noon.

    Returns
    -------
    array of (predictor, place, date)
        In the variable's unit, or in hours or days. NaN where under 90% of the window's hours
        count as weather. Otherwise a count or total is scaled up to the whole window, so that a
        missing hour is taken to be like the known ones, not to be dry.

    Examples
    --------
    Three days with highs of 24, 26 and 28 C, each humid until 04:00. The first date lacks the day
    before it. A night runs past midnight, so its days are cut at noon.

    >>> from forecaster.models.measures import Condition
    >>> from forecaster.weather.variables import RH, TEMPERATURE
    >>> temp = [t for high in (24, 26, 28) for t in [15] * 12 + [high] * 12]
    >>> rh = ([95] * 4 + [60] * 20) * 3
    >>> record = HourlyRecord.from_arrays(date(2027, 7, 1), temp_c=temp, rh_pct=rh)
    >>> highs = Measure(Statistic.DAILY_MAXIMUM, TEMPERATURE)
    >>> window_statistics(record, [highs.over_last(2)], date(2027, 7, 1), dates=3)
    array([[[nan, 25., 27.]]])
    >>> humid = Measure(Statistic.HOURS, RH, (Condition(RH, ">=", 90),), hours_ending=(20, 6))
    >>> window_statistics(record, [humid.over_last(2)], date(2027, 7, 3), day_ends=12)
    array([[[8.]]])
    """
    if np.any(later := np.asarray(day_ends - 24 - utc_offset_hours)):
        # A local day may begin two days from the UTC day that bears its date.
        first = first_date + timedelta(min(predictor.first_day for predictor in predictors))
        last = first_date + timedelta(dates - 1 + max(p.last_day for p in predictors))
        first = max(first, record.first_day - timedelta(2))
        days = (min(last, record.last_day + timedelta(2)) - first).days + 1
        record = record.shifted(later, first, max(days, 1))
    # With places last, each step runs along many of them, however few the dates are.
    values = np.empty((len(predictors), dates, record.stations))
    read = {variable.name for predictor in predictors for variable in predictor.measure.variables}
    for places in blocks_of(record.stations, record.hours):
        block = record.select(places)
        daily = (_WholeDays if _is_whole(block, read) else DailySummaries)(block, day_ends)
        write_windows(daily, predictors, (first_date - record.first_day).days, values[..., places])
    return values.transpose(0, 2, 1)


def write_windows(
    daily: DailySummaries, predictors: Sequence[Predictor], first_date: int, out: Floats
) -> None:
    """Into (predictor, date, place). `first_date` is counted from the first day of `daily`."""
    targets = defaultdict(list)
    for predictor, own in zip(predictors, out, strict=True):
        targets[predictor.measure].append((predictor, own))
    windows = _Windows(daily, predictors, first_date, out.shape[1])
    for measure, pairs in targets.items():
        windows.write(measure, pairs)


def _is_whole(record: HourlyRecord, names: set[str]) -> bool:
    """Whether every hour of these was observed. It is quick to tell, and usual on a grid."""
    if derived := names - VARIABLES.keys():
        names = {"temp_c", *HUMIDITY, *names} - derived
    if any(record.origins[name].max() > Origin.OBSERVED for name in {"temp_c", "rh_pct", *names}):
        return False
    return not any(np.isnan(record.values[name].min()) for name in names)


class _WholeDays(DailySummaries):
    """No hour is lacking, so one place's count of hours stands for all."""

    def known_and_counted(self, measure: Measure) -> tuple[Daily, Daily]:
        hours = np.full((1, self._record.days), self.hours_of_day(measure).sum(), np.int16)
        return hours, hours


def _accumulated(daily: Daily) -> Daily:
    """Running sums down the days. `cumsum` adds one number at a time, where these add rows."""
    if daily.dtype.kind == "i":
        # The order of a sum of whole numbers does not matter, so a few long strides do.
        for stride in (2**power for power in range((len(daily) - 1).bit_length())):
            daily[stride:] = daily[stride:] + daily[:-stride]
    elif daily.shape[1] < _ROW_WORTH_A_CALL:
        daily.cumsum(axis=0, out=daily)
    else:
        for earlier, later in pairwise(daily):
            later += earlier
    return daily


class _Coverage(NamedTuple):
    per_day: int
    known: Daily
    counted: Daily
    factors: dict[tuple[int, int], Floats]


class _Windows:
    """The windows of one block of places, as (day, place). They may reach outside the record."""

    def __init__(
        self, daily: DailySummaries, predictors: Sequence[Predictor], first_date: int, dates: int
    ) -> None:
        self._daily, self._dates = daily, dates
        self._first = min(predictor.first_day for predictor in predictors)
        self._start = first_date + self._first
        self._days = dates + max(predictor.last_day for predictor in predictors) - self._first
        self._coverage: dict[object, _Coverage] = {}

    def write(self, measure: Measure, targets: Sequence[tuple[Predictor, Floats]]) -> None:
        """Write the measure over each predictor's days into its array."""
        daily, statistic = self._daily, measure.statistic
        coverage = self._coverage_of(measure)
        scaled = ((window, out, self._scale_up(coverage, window)) for window, out in targets)

        if statistic is Statistic.LONGEST_RUN:
            runs = [self._fit(run) for run in daily.runs(measure)]
            for window, out, factor in scaled:
                out[:] = np.where(np.isnan(factor), np.nan, self._longest_run(window, *runs))
        elif statistic in _COUNTS + _TOTALS or (
            statistic is Statistic.MEAN and not measure.conditions
        ):
            totals = self._running((daily.hours if statistic in _COUNTS else daily.total)(measure))
            for window, out, factor in scaled:
                np.multiply(self._total(totals, window), factor, out)
                if statistic not in (Statistic.HOURS, Statistic.TOTAL):
                    out /= window.days * (coverage.per_day if statistic is Statistic.MEAN else 1)
        else:
            # A mean of only some hours, or of the days that have a value.
            if statistic is Statistic.MEAN:
                values, weights = daily.total(measure), daily.hours(measure)
            else:
                values = daily.daily_value(measure)
                weights = (~np.isnan(values)).astype(np.int16)
            totals, weights = self._running(np.where(weights, values, 0)), self._running(weights)
            for window, out, factor in scaled:
                count = self._total(weights, window)
                scale = window.days if statistic is Statistic.DAYS else 1
                divisor = np.where(np.isnan(factor) | (count == 0), np.nan, count)
                np.divide(self._total(totals, window) * scale, divisor, out)

    def _coverage_of(self, measure: Measure) -> _Coverage:
        if (kind := (measure.variables, measure.hours_ending)) not in self._coverage:
            per_day = int(self._daily.hours_of_day(measure).sum())
            known, counted = self._daily.known_and_counted(measure)
            # Most variables lack the same hours, and so can share the work.
            same = per_day, known.tobytes(), counted.tobytes()
            if same not in self._coverage:
                totals = self._running(known), self._running(counted)
                self._coverage[same] = _Coverage(per_day, *totals, {})
            self._coverage[kind] = self._coverage[same]
        return self._coverage[kind]

    def _scale_up(self, coverage: _Coverage, window: Predictor) -> Floats:
        """The window's hours over its known ones; NaN where too few of them count."""
        if (days := (window.first_day, window.last_day)) not in coverage.factors:
            possible = np.arange(window.days * coverage.per_day + 1)
            fewest = int(is_enough(possible, possible[-1]).argmax())
            known = self._total(coverage.known, window)
            known *= self._total(coverage.counted, window) >= fewest
            coverage.factors[days] = np.append(np.nan, possible[-1] / possible[1:]).take(known)
        return coverage.factors[days]

    def _longest_run(
        self, window: Predictor, opening: Daily, longest: Daily, closing: Daily
    ) -> Daily:
        best, current = self._on(longest, window.first_day), self._on(closing, window.first_day)
        for day in range(window.first_day + 1, window.last_day + 1):
            carried = current + self._on(opening, day)
            best = np.maximum(best, np.maximum(carried, self._on(longest, day)))
            current = np.where(self._on(opening, day) == 24, carried, self._on(closing, day))
        return best

    def _fit(self, daily: Daily, running: bool = False) -> Daily:
        """Cut or padded with zeros to the days that any window reaches, after one more zero."""
        fitted = np.zeros((self._days + 1, len(daily)), daily.dtype)
        inside = daily[:, max(self._start, 0) : max(self._start + self._days, 0)].T
        start = 1 + min(max(-self._start, 0), self._days)
        fitted[start : start + len(inside)] = inside
        return _accumulated(fitted) if running else fitted

    def _running(self, daily: Daily) -> Daily:
        """Counts may wrap around: the differences, which are all that is read, stay right."""
        return self._fit(daily, running=True)

    def _on(self, fitted: Daily, day: int) -> Daily:
        """The value `day` days from each date."""
        row = day - self._first + 1
        return fitted[row : row + self._dates]

    def _total(self, running: Daily, window: Predictor) -> Daily:
        return self._on(running, window.last_day) - self._on(running, window.first_day - 1)
