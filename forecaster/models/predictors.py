"""The head blight predictors, for many stations and flowering dates at once."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from enum import StrEnum

import numpy as np

from forecaster.models.day_log import DayLog, LoggedDays
from forecaster.models.predictor_table import PREDICTORS
from forecaster.models.windows import window_statistics, write_windows
from forecaster.weather.arrays import Floats, Ints
from forecaster.weather.record import HourlyRecord


class Clock(StrEnum):
    """How days are cut. A model must be fed predictors on the clock that it was trained on."""

    UTC = "utc"
    """The trial table's. Days are UTC days, PRE7 is days -7 to 0, and `12H` is the hours ending
    01:00-08:00 and 21:00-24:00 UTC: afternoon and evening in the US, not night."""
    LOCAL = "local"
    """The 2014 paper's. Days run from 08:00 local time, PRE7 is the seven days that end on the
    morning of flowering, and `12H` is 20:00 to 08:00."""


def days_needed(names: Iterable[str]) -> tuple[int, int]:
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
    log: DayLog | None = None,
) -> Floats:
    """The named `window_statistics` for `dates` flowering dates, as (name, station, date).

    A `log` saves reading the same days again on later nights.
    """
    predictors = [PREDICTORS[name] for name in names]
    if clock is Clock.UTC and log:
        values = np.empty((len(names), dates, record.stations))
        lead = (first_date - record.first_day).days
        write_windows(LoggedDays(log, record), predictors, lead, values)
        return values.transpose(0, 2, 1)
    if clock is Clock.UTC:
        return window_statistics(record, predictors, first_date, dates)
    if utc_offset_hours is None:
        raise ValueError("the local clock needs each station's UTC offset")
    # A window opens at 08:00 on its first day, which is in the day that ends on the next.
    predictors = [replace(p, first_day=p.first_day + 1) for p in predictors]
    return window_statistics(record, predictors, first_date, dates, utc_offset_hours, day_ends=8)
