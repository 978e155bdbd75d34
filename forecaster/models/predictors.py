"""Predictors for many stations and flowering dates at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from enum import StrEnum

import numpy as np

from forecaster.arrays import Bools, Floats, Ints
from forecaster.models.daily import DailySummaries, Runs
from forecaster.models.predictor_table import PREDICTORS, Measure, Statistic, Variable
from forecaster.weather.coverage import is_enough
from forecaster.weather.record import VARIABLES, HourlyRecord

# Stations are taken in blocks of about this many hours, so that the work stays in the CPU's cache.
_BLOCK_HOURS = 200_000
_LOCAL_DAY_STARTS = 8

Window = tuple[int, int]


class Clock(StrEnum):
    """How days are cut. A model must be fed predictors on the clock that it was trained on."""

    UTC = "utc"
    """The trial table's. Days are UTC days, PRE7 is days -7 to 0, and `12H` is the hours ending
    01:00-08:00 and 21:00-24:00 UTC: afternoon and evening in the US, not night."""
    LOCAL = "local"
    """The 2014 paper's. Days run from 08:00 local time, PRE7 is the seven days that end on the
    morning of flowering, and `12H` is 20:00 to 08:00."""

    @property
    def half_day(self) -> Bools:
        hour = np.arange(24)
        return (hour < 8) | (hour >= 20) if self is Clock.UTC else hour >= 12

    def window(self, name: str) -> Window:
        """The first and last of this clock's days, from flowering, that a predictor reads."""
        predictor = PREDICTORS[name]
        return predictor.first_day, predictor.last_day - (self is Clock.LOCAL)


def days_needed(names: Iterable[str]) -> Window:
    """The first and last day, from flowering, that any of these predictors reads."""
    predictors = [PREDICTORS[name] for name in names]
    return min(p.first_day for p in predictors), max(p.last_day for p in predictors)


def compute_predictors(
    record: HourlyRecord,
    names: Sequence[str],
    first_date: date,
    dates: int = 1,
    clock: Clock = Clock.UTC,
    utc_offset_hours: Ints | None = None,
) -> Floats:
    """The named predictors for `dates` flowering dates in a row, as (name, station, date).

    `record` must be checked. A predictor is NaN where its window has too little weather.
    Otherwise counts and totals are scaled up to the whole window, so that a missing hour is taken
    to be like the known ones, not to be dry. The local clock needs each station's UTC offset.
    """
    if clock is Clock.LOCAL:
        if utc_offset_hours is None:
            raise ValueError("the local clock needs each station's UTC offset")
        record = _on_local_days(record, utc_offset_hours)
    rows_by_measure: dict[Measure, list[tuple[int, Window]]] = defaultdict(list)
    for row, name in enumerate(names):
        rows_by_measure[PREDICTORS[name].measure].append((row, clock.window(name)))

    first, last = days_needed(names)
    span = _Span((first_date - record.first_day).days, dates, first, last)
    values = np.empty((len(names), record.stations, dates))
    block = max(1, _BLOCK_HOURS // max(1, record.hours))
    for start in range(0, record.stations, block):
        stations = slice(start, start + block)
        windows = _Windows(DailySummaries(record.select(stations), clock.half_day), span)
        for measure, rows in rows_by_measure.items():
            write = windows.writer(measure)
            for row, window in rows:
                write(window, values[row, stations])
    return values


class _Span:
    """The days that the windows of all flowering dates reach, which may lie outside the record."""

    def __init__(self, first_date: int, dates: int, first: int, last: int) -> None:
        self._start = first_date + first
        self._days = dates + last - first
        self._first = first
        self._dates = dates

    def fit(self, daily: Floats | Ints) -> Floats:
        """`daily`, cut to the span or padded with zeros."""
        fitted = np.zeros((len(daily), self._days))
        start, stop = max(self._start, 0), min(self._start + self._days, daily.shape[1])
        if start < stop:
            fitted[:, start - self._start : stop - self._start] = daily[:, start:stop]
        return fitted

    def running_total(self, daily: Floats | Ints) -> Floats:
        totals = np.zeros((len(daily), self._days + 1))
        np.cumsum(self.fit(daily), axis=1, out=totals[:, 1:])
        return totals

    def on_day(self, fitted: Floats, day: int) -> Floats:
        """The value `day` days from each flowering date."""
        return fitted[:, day - self._first : day - self._first + self._dates]

    def total(self, running: Floats, window: Window) -> Floats:
        return self.on_day(running, window[1] + 1) - self.on_day(running, window[0])


class _Windows:
    """Window statistics for one block of stations."""

    def __init__(self, daily: DailySummaries, span: _Span) -> None:
        self._daily = daily
        self._span = span
        self._hours: dict[tuple[frozenset[Variable], bool], tuple[Floats, Floats]] = {}
        self._shares: dict[tuple[frozenset[Variable], bool, Window], Floats] = {}

    def writer(self, measure: Measure) -> Callable[[Window, Floats], None]:
        """A function that writes the measure over any window into an array."""
        span = self._span
        match measure.statistic:
            case Statistic.MEAN | Statistic.HOURS | Statistic.TOTAL | Statistic.DAILY_TOTAL:
                totals = span.running_total(self._daily.hourly_total(measure))

                def write(window: Window, out: Floats) -> None:
                    np.divide(span.total(totals, window), self._known_share(measure, window), out)
                    if measure.statistic is Statistic.MEAN:
                        out /= _hours_in(measure, window)
                    elif measure.statistic is Statistic.DAILY_TOTAL:
                        out /= _days_in(window)

            case Statistic.LONGEST_RUN:
                runs = self._daily.runs(measure)

                def write(window: Window, out: Floats) -> None:
                    out[:] = self._longest_run(runs, window)
                    out[np.isnan(self._known_share(measure, window))] = np.nan

            case _:
                values = self._daily.daily_value(measure)
                totals = span.running_total(np.nan_to_num(values))
                known_days = span.running_total((~np.isnan(values)).astype(np.float64))

                def write(window: Window, out: Floats) -> None:
                    scale = _days_in(window) if measure.statistic is Statistic.DAYS else 1
                    days = span.total(known_days, window)
                    days[np.isnan(self._known_share(measure, window))] = np.nan
                    np.divide(span.total(totals, window) * scale, days, out)

        return write

    def _known_share(self, measure: Measure, window: Window) -> Floats:
        """The share of the window's hours that have a value; NaN where there are too few."""
        kind = (measure.variables, measure.half_day)
        if kind not in self._hours:
            self._hours[kind] = (
                self._span.running_total(self._daily.known_hours(measure)),
                self._span.running_total(self._daily.counted_hours(measure)),
            )
        if (*kind, window) not in self._shares:
            known, counted = (self._span.total(hours, window) for hours in self._hours[kind])
            hours = _hours_in(measure, window)
            self._shares[*kind, window] = np.where(is_enough(counted, hours), known / hours, np.nan)
        return self._shares[*kind, window]

    def _longest_run(self, runs: Runs, window: Window) -> Floats:
        span = self._span
        opening, longest, closing = map(span.fit, (runs.opening, runs.longest, runs.closing))
        best, current = span.on_day(longest, window[0]), span.on_day(closing, window[0])
        for day in range(window[0] + 1, window[1] + 1):
            carried = current + span.on_day(opening, day)
            best = np.maximum(best, np.maximum(carried, span.on_day(longest, day)))
            current = np.where(span.on_day(opening, day) == 24, carried, span.on_day(closing, day))
        return best


def _days_in(window: Window) -> int:
    return window[1] - window[0] + 1


def _hours_in(measure: Measure, window: Window) -> int:
    return _days_in(window) * (12 if measure.half_day else 24)


def _on_local_days(record: HourlyRecord, utc_offset_hours: Ints) -> HourlyRecord:
    """The record shifted so that each day's first hour ends at 09:00 local time."""
    padded = record.window(record.first_day - timedelta(2), record.days + 4)
    starts = 24 + _LOCAL_DAY_STARTS - utc_offset_hours
    columns = starts[:, None] + np.arange(record.hours + 48)
    shifted = {
        name: np.take_along_axis(getattr(padded, name), columns, axis=1)
        for name in (*VARIABLES, "origin")
    }
    return replace(record, first_day=record.first_day - timedelta(1), **shifted)
