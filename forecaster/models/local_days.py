"""Days by each place's own clock, whose offset from UTC may change within the dates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from functools import cached_property

import numpy as np

from forecaster.weather.arrays import Bools, Floats, Ints
from forecaster.weather.local_time import hours_to_noon
from forecaster.weather.record import HOUR, start_of

CALENDAR, NOON_TO_NOON = 23, 12
"""The clock's hour at a day's last reading."""


@dataclass(frozen=True, eq=False)
class LocalDays:
    """`count` dates from `first`, at a place in each of `zones`. Arrays are (place, date)."""

    zones: Sequence[tzinfo]
    first: date
    count: int

    @cached_property
    def _noons(self) -> Ints:
        return hours_to_noon(self.zones, self.first, self.count, since=self.first)

    def on_each_clock(self, work: Callable[[Ints], Floats]) -> Floats:
        """`work` is given an offset for each place, and each date keeps what its own gave."""
        offsets = 12 + 24 * np.arange(self.count) - self._noons
        changes = np.flatnonzero((offsets[:, 1:] != offsets[:, :-1]).any(axis=0)) + 1
        first, *others = {offsets[:, d].tobytes(): offsets[:, d] for d in (0, *changes)}.values()
        result = work(first)
        for clock in others:
            result = np.where(offsets == clock[:, None], work(clock), result)
        return result

    def hours_left(self, moments: Ints | int, since: date, day_ends: int) -> Ints:
        """To each date's end, from a moment at each place, in hours from the start of `since`."""
        ends = self._noons + (self.first - since).days * 24 + day_ends - 12
        return np.asarray(ends - np.reshape(moments, (-1, 1)))

    def hours_to_come(self, now: datetime, day_ends: int) -> Ints:
        """From `now` to each date's end; under 0 for one that is over."""
        return self.hours_left((now - start_of(self.first)) // HOUR, self.first, day_ends)

    def ahead_of(self, now: datetime) -> Bools:
        """The dates after each place's today."""
        return self.hours_to_come(now, CALENDAR) >= 24
