"""A record's local days, summarised once for all the diseases that read them.

The record must not be changed once a disease has read it.
"""

from collections.abc import Callable, Collection, Hashable
from dataclasses import replace
from datetime import date, timedelta
from functools import reduce
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from forecaster.models.daily import DailySummaries
from forecaster.models.measures import Measure
from forecaster.weather.arrays import Floats, Ints
from forecaster.weather.day_counts import Daily, hours_per_day
from forecaster.weather.record import HourlyRecord, Origin

# The rule for missing hours reads these.
_ALWAYS = ("temp_c", "rh_pct")
# A local day may begin this far from the UTC day that bears its date.
_MARGIN = timedelta(2)
_KEPT: WeakKeyDictionary[HourlyRecord, dict[Hashable, Any]] = WeakKeyDictionary()
T = TypeVar("T")


class SharedDays(DailySummaries):
    """Its arrays start at `first_day`, and are not to be written to."""

    def __init__(self, local: HourlyRecord, day_ends: int) -> None:
        super().__init__(local, day_ends)
        self.local, self.first_day = local, local.first_day

    def known_and_counted(self, measure: Measure) -> tuple[Daily, Daily]:
        key = "known", measure.variables, measure.hours_ending
        return _once(self.local, key, super().known_and_counted, measure)

    def hours(self, measure: Measure) -> Daily:
        return _once(self.local, ("hours", measure), super().hours, measure)

    def total(self, measure: Measure) -> Floats:
        return _once(self.local, ("total", measure), super().total, measure)

    def daily_value(self, measure: Measure) -> Floats:
        return _once(self.local, ("value", measure), super().daily_value, measure)

    def filled_and_forecast(self, names: tuple[str, ...]) -> tuple[Daily, Daily]:
        """Each day's hours in which one of these was filled or interpolated, and was forecast."""
        return _once(self.local, ("origins", names), self._by_origin, names)

    def _by_origin(self, names: tuple[str, ...]) -> tuple[Daily, Daily]:
        origin = reduce(np.maximum, (self.local.origins[name] for name in names))
        forecast = hours_per_day(origin == Origin.FORECAST.value)
        return hours_per_day(origin > Origin.OBSERVED.value) - forecast, forecast


def shared_days(
    record: HourlyRecord, names: Collection[str], utc_offset_hours: Ints, day_ends: int
) -> SharedDays:
    """With at least these variables. The other arguments are as for `window_statistics`."""
    later = day_ends - 24 - utc_offset_hours

    def moved(kept: Collection[str]) -> HourlyRecord:
        values = {name: record.values[name] for name in kept}
        only = replace(record, values=values, origins={n: record.origins[n] for n in kept})
        return only.shifted(later, record.first_day - _MARGIN, record.days + 2 * _MARGIN.days)

    key = later.tobytes(), day_ends
    days = _once(record, key, lambda kept: SharedDays(moved(kept), day_ends), {*_ALWAYS, *names})
    if lacking := set(names) - days.local.values.keys():
        more, local = moved(lacking), days.local
        for name in lacking:
            local.values[name][:], local.origins[name][:] = more.values[name], more.origins[name]
    return days


def fitted(daily: Floats, first_day: date, first: date, days: int, empty: Floats) -> Floats:
    """Arrays whose last axis starts at `first_day`, over other days. The rest are `empty`."""
    start = (first - first_day).days
    left, right = np.clip((-start, daily.shape[-1] - start), 0, days).tolist()
    if right - left == days:
        return daily[..., start : start + days]
    result = np.broadcast_to(empty, (*daily.shape[:-1], days)).copy()
    result[..., left:right] = daily[..., left + start : right + start]
    return result


def known_span(record: HourlyRecord, names: Collection[str]) -> tuple[Ints, Ints]:
    """The ends of each station's first and last hour with all these, counted from its start."""

    def span(names: Collection[str]) -> tuple[Ints, Ints]:
        known = reduce(np.minimum, (record.origins[name] for name in names)) > 0
        first, last = known.argmax(axis=1) + 1, record.hours - known[:, ::-1].argmax(axis=1)
        some = known[np.arange(len(known)), first - 1]
        return np.where(some, first, record.hours + 1), last * some

    return _once(record, frozenset(names), span, names)


def _once(record: HourlyRecord, key: Hashable, work: Callable[[Any], T], argument: object) -> T:
    kept = _KEPT.setdefault(record, {})
    if key not in kept:
        kept[key] = work(argument)
    result: T = kept[key]
    return result
