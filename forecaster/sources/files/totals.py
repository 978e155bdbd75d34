"""Totals of rain that overlap from row to row: how they show, and what fell in between."""

import numpy as np
import pandas as pd

from forecaster.sources.files.airport import seconds_until_reset
from forecaster.sources.rain_sums import NOISE_MM, never_eases
from forecaster.sources.readings import DAY_S, HOUR_S, hour_end, intervals, last_known
from forecaster.weather.arrays import Floats, Ints

_MIN_WET_READINGS, _ENOUGH_SIGNS, _ROWS_JUDGED = 24, 6, 20_000
_CLOSES_WITHIN_S = 10 * 60
# A weighing gauge wavers by this share of its total.
_WAVER = 0.05


def is_running_total(amounts: Floats, step_s: float = HOUR_S) -> bool:
    """Showers ease as often as they build. A counter climbs, holds, and falls only to reset."""
    wet = amounts[:-1] > 0
    steps, then = np.diff(amounts)[wet], amounts[1:][wet]
    rises, eases = (steps > 0).sum(), ((steps < 0) & (then > 0)).sum()
    holds = (steps == 0).sum()
    enough = holds * step_s >= DAY_S / 2 or (rises >= 3 and len(steps) >= _MIN_WET_READINGS)
    return bool(enough and 2 * holds > len(steps) and rises > 4 * eases)


def may_be_running_total(seconds: Ints, amounts: Floats) -> bool:
    """Counters are reset once a day at most, and seldom while it rains."""
    falls = amounts[1:] < amounts[:-1] * (1 - _WAVER)
    eases, rises = (falls & (amounts[1:] > 0)).sum(), (np.diff(amounts) > 0).sum()
    return bool((np.diff(seconds[1:][falls]) > DAY_S / 2).all() and eases <= 1 + rises / 4)


def is_daily_total(seconds: Ints, amounts: Floats) -> bool:
    """Whether each wet day has one amount of its own throughout, on three days or more."""
    wet = amounts[:-1] > 0
    if len(np.unique(amounts[amounts > 0])) < 3:
        return False
    changes = (np.diff(amounts)[wet] != 0).sum()
    return bool(wet.sum() * np.median(np.diff(seconds)) >= 20 * HOUR_S * max(changes, 3))


def is_hourly_total(seconds: Ints, amounts: Floats, named: bool) -> bool:
    """Whether it is that of the last 60 minutes, or one that climbs until an hourly reset.

    The first counts each drop once at every minute past the hour at which it is logged, so within
    a wet spell the sums by that minute are even. Less is asked of a column that is `named` so.
    """
    per_hour = int(np.clip(round(HOUR_S / np.median(np.diff(seconds))), 1, 60))
    start = seconds[max(int((amounts > 0).argmax()) - 1, 0)]
    end = min(start + _ROWS_JUDGED * HOUR_S / per_hour, seconds[-1] + 1)
    regular = np.interp(np.arange(start, end, HOUR_S / per_hour), seconds, amounts)
    wet = np.flatnonzero(regular > 0)
    spells = np.cumsum(np.diff(wet, prepend=wet[:1]) > 1)
    sums = np.zeros((spells.max(initial=-1) + 1, per_hour))
    np.add.at(sums, (spells, wet % per_hour), regular[wet])
    whole = sums[int(regular[0] > 0) : len(sums) - int(regular[-1] > 0)]
    evenness = whole.min(axis=1) / whole.max(axis=1)
    if named:
        lone = np.ptp(seconds[amounts > 0] % HOUR_S) == 0
        return bool(lone or per_hour == 1 or 2 * (evenness >= 0.75).sum() >= max(len(evenness), 1))

    steps, raining = np.diff(amounts), amounts[:-1] > 0
    # An hour's rain that was shared out among its rows is as even, but changes only on the hour.
    minutes = np.unique(seconds[1:][raining & (amounts[1:] > 0) & (steps != 0)] % HOUR_S)
    telling = per_hour > 1 and len(minutes) > 1 and len(evenness) * per_hour >= _ENOUGH_SIGNS
    within = steps[raining & (np.diff(_period_ends(seconds)) == 0)]
    # Between hourly rows, the others are special reports.
    climbs = (within >= 0).all() and (within > 0).sum() >= (_ENOUGH_SIGNS if per_hour > 1 else 2)
    return bool(
        climbs or (telling and (evenness >= (0.9 if per_hour < 6 else 0.75)).mean() >= 0.75)
    )


def _period_ends(seconds: Ints) -> Ints:
    """The full hours; or the routine reports, if many rows are an hour apart."""
    if np.quantile(np.diff(seconds, prepend=0), 0.75) < 0.9 * HOUR_S:
        return hour_end(seconds // 60 * 60)
    return seconds // 60 * 60 + seconds_until_reset(seconds, np.zeros(len(seconds)))


def once_an_hour(seconds: Ints, totals: Floats) -> Floats:
    """The last hour's total on the row that closes each hour, and nothing on its others."""
    ends = _period_ends(seconds)
    slots = np.unique(ends, return_inverse=True)[1]
    final, most = last_known(slots, totals, slots[-1] + 1), pd.Series(totals).groupby(slots).max()
    # A counter may have been reset by then. The last 60 minutes' total would not have climbed.
    final = np.where((final == 0) & (most > np.append(np.inf, final[:-1])), most, final)
    closing = last_known(slots, np.where(totals >= 0, seconds, np.nan), len(final))[slots]
    timely = ends - closing <= np.maximum(intervals(seconds, totals >= 0) - 1, _CLOSES_WITHIN_S)
    return np.where(timely, np.where(seconds == closing, final[slots], 0), np.nan)


def increments(seconds: Ints, totals: Floats) -> Floats:
    counter = pd.Series(totals)[totals >= 0]
    # After a reset, the counter shows what has fallen since. One low row is a glitch.
    counter = counter[~((counter < counter.shift()) & (counter.shift(-1) == counter.shift()))]
    counter += counter.shift().where(counter < counter.shift() * (1 - _WAVER), 0).cumsum()
    steps = (counter - counter.rolling(_MIN_WET_READINGS, 1).max().shift()).clip(lower=0)
    # After a gap, nobody knows when.
    rows, usual = counter.index.to_numpy(), np.maximum(HOUR_S, intervals(seconds, totals >= 0))
    timely = np.diff(seconds[rows], prepend=0) <= usual[rows]
    return np.asarray(steps[timely].reindex(range(len(totals))).round(6))


def without_sums_from_midnight(seconds: Ints, rain: Floats) -> tuple[Floats, str]:
    """ERA5-Land adds up each UTC day's rain. ERA5, and its own time series, give each hour's."""
    rain, first = np.where(rain < -NOISE_MM, np.nan, rain.clip(0)), seconds % DAY_S == HOUR_S
    steps = np.diff(rain)[(np.diff((seconds - 1) // DAY_S) == 0) & (rain[:-1] > NOISE_MM)]
    if not (never_eases(steps) and (abs(steps) < NOISE_MM).any()):
        return rain, ""
    steps = np.where(np.diff(seconds) == HOUR_S, np.diff(rain).clip(0), np.nan)
    return np.where(first, rain, np.append(np.nan, steps)), "cumulative"
