"""Daily figures of a record that gains hours from night to night. Only the new days are read."""

from collections.abc import Hashable
from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from forecaster.models.daily import DailySummaries
from forecaster.models.measures import Measure
from forecaster.weather.arrays import Floats
from forecaster.weather.day_counts import Daily
from forecaster.weather.record import HourlyRecord


class DayLog:
    """`reach` is how many UTC days on either side a day's figure may read.

    Each night must ask for the same figures.
    """

    def __init__(self, reach: int = 0) -> None:
        self._reach, self._first_day, self._days = reach, date.max, 0
        self._arrays: dict[Hashable, Daily] = {}

    def advance(self, record: HourlyRecord) -> HourlyRecord:
        """Move on to this record. Returns the part of it that is yet to be summarised."""
        dropped = (record.first_day - self._first_day).days
        # The last day was unfinished.
        settled = max(self._days - dropped - 1 - self._reach, 0) if dropped >= 0 else 0
        start = max(settled - self._reach, 0)
        self._kept = {key: a[:, dropped : dropped + settled] for key, a in self._arrays.items()}
        self._first_day, self._days, self._overlap = record.first_day, record.days, settled - start
        latest = record.rearranged(lambda hours: np.ascontiguousarray(hours[:, 24 * start :]))
        return replace(latest, first_day=record.first_day + timedelta(start))

    def whole(self, key: Hashable, latest: Daily) -> Daily:
        """From a figure for the days that `advance` returned, to one for all the record's."""
        kept = self._kept.get(key)
        whole = latest if kept is None else np.concatenate((kept, latest[:, self._overlap :]), 1)
        self._arrays[key] = whole
        return whole


class LoggedDays(DailySummaries):
    """Of UTC days."""

    def __init__(self, log: DayLog, record: HourlyRecord) -> None:
        super().__init__(log.advance(record), day_ends=24)
        self._whole = log.whole

    def known_and_counted(self, measure: Measure) -> tuple[Daily, Daily]:
        known, counted = super().known_and_counted(measure)
        return self._whole(("known", measure), known), self._whole(("counted", measure), counted)

    def hours(self, measure: Measure) -> Daily:
        return self._whole(("hours", measure), super().hours(measure))

    def total(self, measure: Measure) -> Floats:
        return self._whole(("total", measure), super().total(measure))

    def daily_value(self, measure: Measure) -> Floats:
        return self._whole(("value", measure), super().daily_value(measure))

    def runs(self, measure: Measure) -> tuple[Daily, Daily, Daily]:
        runs = enumerate(super().runs(measure))
        opening, longest, closing = (self._whole((n, measure), run) for n, run in runs)
        return opening, longest, closing
