"""Finding a humidity sensor that has drifted, though each of its readings is plausible.

A place may be humid or dry for good reasons, so no level is a fault. What counts is a change:
in how the station differs from the grid and its neighbours, or in what it shows on fair days.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self, cast

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from forecaster.weather.arrays import Bools, Floats, Ints
from forecaster.weather.checks import FAIR_WEATHER_RANGE_C
from forecaster.weather.record import HourlyRecord

# The last week is compared with the usual state, which is that of 11 to 38 days ago.
RECENT_DAYS, MIN_RECENT_DAYS = 7, 5
USUAL_DAYS, MIN_USUAL_DAYS, USUAL_LAG_DAYS = 28, 12, 11
HISTORY_DAYS = USUAL_DAYS + USUAL_LAG_DAYS - 1

# Against a reference. Warm air moves the dew point and cloud moves RH; only a sensor moves both.
MIN_DEW_SHIFT_C, MIN_RH_SHIFT_PCT = 2.0, 9.0
NOISE_MULTIPLE = 3.0
_FLOORS = np.array([MIN_DEW_SHIFT_C, MIN_RH_SHIFT_PCT])[:, None, None]

# Against itself. Dew forms at night, so a fair day's dew point stays near its lowest temperature.
MOIST_EXCESS_C, MOIST_SHIFT_C = 3.5, 4.0
LEANING_SHIFT_C = 2.0

VOTES_TO_REJECT = 2


@dataclass(frozen=True)
class HumidityDays:
    """Stations by days; NaN on a day that is frosty or badly covered."""

    dew_point_c: Floats
    rh_pct: Floats
    excess_c: Floats
    """On a fair day, the mean dew point above the lowest temperature."""

    @classmethod
    def of(cls, checked: HourlyRecord) -> Self:
        def by_hour(values: Floats) -> np.ndarray:
            # With the hour of the day first, NumPy reduces several times faster.
            return np.ascontiguousarray(values.reshape(-1, 24).T, np.float32)

        temp, dew, rh = map(by_hour, (checked.temp_c, checked.dew_point_c, checked.rh_pct))
        known = np.isfinite(dew + rh)
        lowest = np.fmin.reduce(temp)
        per_quarter = known.reshape(4, 6, -1).sum(axis=1, dtype=np.uint8)
        usable = (per_quarter >= 2).all(axis=0) & (lowest > 0)
        hours = np.maximum(per_quarter.sum(axis=0), 1)
        mean_dew, mean_rh = (np.where(known, values, 0).sum(axis=0) / hours for values in (dew, rh))
        fair = np.fmax.reduce(temp) - lowest >= FAIR_WEATHER_RANGE_C
        days = (mean_dew, mean_rh, np.where(fair, mean_dew - lowest, np.nan))
        shape = (checked.stations, checked.days)
        return cls(*(np.where(usable, values, np.nan).reshape(shape) for values in days))

    def select(self, stations: Ints) -> Self:
        return type(self)(*(getattr(self, field.name)[stations] for field in fields(self)))


@dataclass(frozen=True)
class _DriftTest:
    """Measures that a drift would move together, as measures by stations by days."""

    recent: Floats
    usual: Floats
    limit: Floats
    can_flag: Bools
    votes: int
    can_clear: bool = False

    def shift(self) -> Floats:
        return _weakest((self.recent - self.usual) / self.limit)

    def shift_since(self, station: int, day: int) -> Floats:
        """The shift on each day, against what was usual on `day`."""
        then = np.s_[:, station, day, None]
        return _weakest((self.recent[:, station] - self.usual[then]) / self.limit[then])


def drifting_days(
    own: HumidityDays, grid: HumidityDays | None = None, neighbours: Sequence[HumidityDays] = ()
) -> Bools:
    """The days on which each station's humidity cannot be trusted.

    The grid can reject a sensor alone. One neighbour cannot, as its own sensor may be the one at
    fault. Any of them that has stayed in step with the station clears it.
    """
    tests = [_reference(own, neighbour, votes=1) for neighbour in neighbours]
    tests += _own_history(own)
    if grid is not None:
        tests.append(_reference(own, grid, votes=VOTES_TO_REJECT))
    shifts = [test.shift() for test in tests]

    drifting = np.zeros(own.rh_pct.shape, bool)
    for sign in (1, -1):
        flags = [(sign * s >= 1) & t.can_flag for t, s in zip(tests, shifts, strict=True)]
        votes = np.sum([t.votes * a for t, a in zip(tests, flags, strict=True)], axis=0)
        for test, shift in zip(tests, shifts, strict=True):
            if test.can_clear:
                votes[sign * shift * test.limit[0] < MIN_DEW_SHIFT_C / 2] = 0
        for station, day in np.argwhere(votes >= VOTES_TO_REJECT).tolist():
            if drifting[station, day]:
                continue
            # The usual state is frozen, or a lasting drift would soon become usual.
            flagging = [t for t, a in zip(tests, flags, strict=True) if a[station, day]]
            since = [sign * t.shift_since(station, day)[day:] for t in flagging]
            recovered = np.fmax.reduce(since) < 0.5
            end = day + int(recovered.argmax() if recovered.any() else len(recovered))
            drifting[station, max(day - RECENT_DAYS + 1, 0) : end] = True
    return drifting


def starts_apart(own: HumidityDays, grid: HumidityDays | None) -> Bools:
    """The stations that are so unusual early on that a drift may be older still."""

    def early(values: Floats) -> Floats:
        days = values[..., None, HISTORY_DAYS // 2 : HISTORY_DAYS]
        return _median(days, MIN_RECENT_DAYS)[..., 0]

    apart = early(own.excess_c) >= 0.75 * MOIST_EXCESS_C
    if grid is not None:
        apart |= np.abs(_weakest(early(_gaps(own, grid)) / _FLOORS[..., 0])) >= 0.75
    return apart


def _gaps(own: HumidityDays, other: HumidityDays) -> Floats:
    return np.stack([own.dew_point_c - other.dew_point_c, own.rh_pct - other.rh_pct])


def _reference(own: HumidityDays, other: HumidityDays, votes: int) -> _DriftTest:
    gaps = _gaps(own, other)
    recent, usual = _recent(gaps), _usual(gaps)
    # From day-to-day steps, so that a slow drift does not pass for noise.
    noise = _usual(np.abs(np.diff(gaps, prepend=np.nan)), MIN_USUAL_DAYS // 2)
    # A station that moves towards its reference has had its sensor mended.
    moved_away = (np.abs(recent) - np.abs(usual)).min(axis=0) > 0
    limit = np.maximum(NOISE_MULTIPLE * noise, _FLOORS)
    return _DriftTest(recent, usual, limit, moved_away, votes, can_clear=True)


def _own_history(own: HumidityDays) -> list[_DriftTest]:
    excess = own.excess_c[None]
    recent, usual = _recent(excess), _usual(excess)
    ones = np.ones_like(excess)
    too_moist = (recent[0] >= MOIST_EXCESS_C) & (recent > usual)[0]
    return [
        _DriftTest(recent, usual, LEANING_SHIFT_C * ones, ones[0] > 0, votes=1),
        _DriftTest(recent, usual, MOIST_SHIFT_C * ones, too_moist, VOTES_TO_REJECT),
    ]


def _weakest(shifts: Floats) -> Floats:
    """The smallest of several shifts, or zero where they point different ways."""
    weakest: Floats = np.maximum(shifts.min(axis=0), 0) + np.minimum(shifts.max(axis=0), 0)
    return weakest


def _recent(values: Floats) -> Floats:
    return _median(_windows(values, RECENT_DAYS), MIN_RECENT_DAYS)


def _usual(values: Floats, at_least: int = MIN_USUAL_DAYS) -> Floats:
    return _median(_windows(values, USUAL_DAYS, USUAL_LAG_DAYS), at_least)


def _windows(values: Floats, days: int, lag: int = 0) -> Floats:
    """For each day, the `days` days that end `lag` days before it, on a new last axis."""
    before = np.full((*values.shape[:-1], days + lag - 1), np.nan, np.float32)
    padded = np.concatenate([before, values], axis=-1, dtype=np.float32)
    return cast(Floats, sliding_window_view(padded, days, axis=-1)[..., : values.shape[-1], :])


def _median(windows: Floats, at_least: int) -> Floats:
    """Many times faster than `np.nanmedian`. Sorting puts NaN last."""
    ordered = np.sort(windows)
    # This counts along a short axis several times faster than `sum`.
    count = np.einsum("...i->...", np.isfinite(ordered).view(np.int8))[..., None]
    low, high = (np.take_along_axis(ordered, n // 2, -1) for n in (count - 1, count))
    return np.where(count >= at_least, (low + high) / 2, np.nan)[..., 0]
