"""The highest RH that a sensor shows when the air is saturated.

Low readings alone prove nothing, as the place may be dry. But saturated air can be told without
knowing its RH: it rains on, or RH stops answering to the temperature. The limits were chosen on
real seasons (docs/validation/weather.md).
"""

import numpy as np

from forecaster.weather.arrays import Bools, Floats, Ints
from forecaster.weather.day_counts import hours_per_day
from forecaster.weather.record import HourlyRecord
from forecaster.weather.rolling import spread

# A sensor that reads this much in a day can still show saturation.
SATURATED_PCT = 90.5

# The signs of saturation. RH holds still although the temperature moves;
STILL_HOURS, STILL_RANGE_PCT, STILL_TEMP_RANGE_C = 5, 2.0, 0.5
# or it levels off while dew takes water from the air;
DEW_HOURS, DEW_RANGE_PCT, DEW_POINT_FALL_C = 8, 8.0, 0.2
# or it rains for a second hour, which says less: rain often falls through drier air.
RAIN_MM, RAIN_WEIGHT = 0.25, 0.5
# Cold, overcast air is steady at any humidity.
MIN_TEMP_C = 10.0
# Dry air's RH answers less to the temperature, so below this it must be steadier still.
DRY_AIR_PCT = 70.0

# A ceiling is shown by hours with a sign, this near to it, while no reading passes it.
NEAR_PCT = 8
# Healthy sensors often pause in the high 80s, so a higher ceiling takes more such hours.
_CEILINGS_PCT = np.arange(40, 91)
_HOURS_NEEDED = np.interp(_CEILINGS_PCT, (80, 85, 88, 90), (1.5, 5, 11, 20))
# One odd night is not enough, and the odd nights of a long dry season do not add up.
MOST_IN_A_DAY = 0.65
_LOST_IN_A_DAY = np.interp(_CEILINGS_PCT, (65, 75, 85), (0.04, 0.01, 0))
_ALL_EVIDENCE = 10_000
# With less than this multiple of the evidence, one higher reading clears the sensor.
CONCLUSIVE = 3.0
MIN_DAYS = 7

# A healthy sensor's ceiling is the mean of its most humid hours in the weeks before, if enough
# of those days had a sign. A drought is no low ceiling.
CEILING_DAYS, TOP_SHARE, MIN_DAYS_WITH_SIGNS = 38, 0.02, 8
USUAL_CEILING_PCT, MAX_SHORTFALL_PCT = 97, 7
# Readings that crowd under a ceiling would all pass a lowered threshold at once. But a threshold
# within the noise of the ceiling would cut every wet spell into pieces.
HUMID_PCT, MAX_HUMID_SHARE, NOISE_PCT = 90, 0.2, 2


def saturation_signs(temp: Floats, rh: Floats, dew: Floats, rain: Floats) -> Floats:
    """How strongly each hour suggests saturated air, whatever its RH; 0 for not at all."""
    scale = np.minimum(rh / DRY_AIR_PCT, 1) ** 2
    warm = temp >= MIN_TEMP_C
    still = warm & (spread(rh, STILL_HOURS) <= STILL_RANGE_PCT * scale)
    dewy = warm & (spread(rh, DEW_HOURS) <= DEW_RANGE_PCT * scale)
    wet = rain >= RAIN_MM
    # Few hours get this far, so only they are asked the rest.
    signs = np.zeros(rh.shape)
    by_hour, at = signs.reshape(-1), np.flatnonzero(still)
    temps = temp.take(at - np.arange(STILL_HOURS)[:, None])
    by_hour[at] += np.ptp(temps, axis=0) >= STILL_TEMP_RANGE_C
    at = np.flatnonzero(dewy)
    by_hour[at] += dew.take(at - (DEW_HOURS - 1)) - dew.take(at) >= DEW_POINT_FALL_C
    at = np.flatnonzero(wet & np.pad(wet[:, :-1], ((0, 0), (1, 0))))
    by_hour[at] += RAIN_WEIGHT * ((temp.take(at) > 0) & ~np.isnan(rh.take(at)))
    return signs


def low_ceiling_days(rh_pct: Floats, signs: Floats) -> Bools:
    """The days, as (station, day), of a sensor that tops out or reads low.

    It is rejected from its last saturated reading to its next, so a dry spell is no recovery.
    """
    stations = len(rh_pct)
    # A saturated day after each station's last keeps the stations apart.
    top = np.pad(_daily_highest(rh_pct), ((0, 0), (0, 1)), constant_values=100).ravel()
    sign_days = np.pad(hours_per_day(signs > 0) > 0, ((0, 0), (0, 1))).ravel()
    saturated = top >= SATURATED_PCT
    spell: Ints = np.cumsum(saturated) - saturated
    suspect = np.bincount(spell, sign_days & ~saturated) * MOST_IN_A_DAY >= 1
    days = np.flatnonzero(suspect[spell])

    width = len(top) // stations
    station, day = np.divmod(days, width)
    at = station, np.minimum(day, width - 2)
    by_hour = (values.reshape(stations, -1, 24)[at] for values in (rh_pct, signs))
    evidence = _evidence(top[days], *by_hour)
    proven = evidence >= np.where(day == width - 2, 1, CONCLUSIVE)
    rejected = (np.isin(spell, spell[days[proven]]) & ~saturated).reshape(stations, width)
    measured = np.isfinite(top).reshape(stations, width)[:, :-1].sum(axis=1, keepdims=True)
    return np.asarray(rejected[:, :-1] & (measured >= MIN_DAYS))


def _evidence(top: Floats, rh_pct: Floats, signs: Floats) -> Floats:
    """For each of a run of days, the share of the hours needed that its best-shown ceiling has."""
    day, hour = np.nonzero(signs)
    below = _CEILINGS_PCT - np.rint(rh_pct[day, hour, None])
    hours = np.zeros((len(top), len(_CEILINGS_PCT)))
    np.add.at(hours, day, signs[day, hour, None] * (below < NEAR_PCT))
    passed = np.rint(top[:, None]) > _CEILINGS_PCT
    gained = np.minimum(hours / _HOURS_NEEDED, MOST_IN_A_DAY) - _LOST_IN_A_DAY
    running = np.where(passed, -_ALL_EVIDENCE, gained).cumsum(axis=0)
    evidence = running - np.minimum.accumulate(running.clip(max=0), axis=0)
    return np.asarray(evidence.max(axis=1, initial=0).round(6))


def shortfall_pct(rh_pct: Floats, signs: Floats) -> Floats:
    """How many whole points each day's sensor tops out below a usual one, as (station, day).

    Only earlier days count, so later weather never changes it. It is 0 until saturation is seen.
    """
    stations, days = len(rh_pct), rh_pct.shape[1] // 24
    floor = HUMID_PCT - MAX_SHORTFALL_PCT
    levels = 101 - floor
    humid = np.flatnonzero(rh_pct >= floor - 0.5)
    cell = humid // 24 * levels + 100 - (rh_pct.take(humid) + 0.5).astype(np.int64)
    counts = np.bincount(cell, minlength=stations * days * levels).reshape(stations, days, levels)
    # Hours at or above 100%, 99% and so on down to the floor.
    at_least = _weeks_before(counts.cumsum(axis=2))
    hours = _weeks_before(hours_per_day(np.isfinite(rh_pct)))
    top_hours = np.maximum(TOP_SHARE * hours, 1)[..., None]
    ceiling = floor - 1 + np.minimum(at_least / top_hours, 1).sum(axis=2)
    room = (at_least[..., -MAX_SHORTFALL_PCT:] <= MAX_HUMID_SHARE * hours[..., None]).sum(axis=2)

    shown = _weeks_before(hours_per_day((signs > 0) & (rh_pct >= floor)) > 0) >= MIN_DAYS_WITH_SIGNS
    points = np.maximum(
        np.minimum(USUAL_CEILING_PCT - ceiling, room), HUMID_PCT + NOISE_PCT - ceiling
    )
    shortfall: Floats = np.rint(points).clip(0, MAX_SHORTFALL_PCT) * shown
    return shortfall


def hourly_shortfall(record: HourlyRecord) -> Floats:
    """`shortfall_pct` for each hour of a record that has both RH and dew point."""
    signs = saturation_signs(record.temp_c, record.rh_pct, record.dew_point_c, record.rain_mm)
    return shortfall_pct(record.rh_pct, signs).repeat(24, axis=1)


def _weeks_before(daily: np.ndarray) -> np.ndarray:
    running = np.zeros(daily.shape, np.int32)
    np.cumsum(daily[:, :-1], axis=1, out=running[:, 1:])
    running[:, CEILING_DAYS:] = running[:, CEILING_DAYS:] - running[:, :-CEILING_DAYS]
    return running


def never_saturated(rh_pct: Floats) -> Bools:
    """The stations that have readings, and none of them as high as a sound sensor can show."""
    unproven: Bools = np.fmax.reduce(rh_pct, axis=1) < SATURATED_PCT
    return unproven


def _daily_highest(rh_pct: Floats) -> Floats:
    return np.fmax.reduceat(rh_pct, np.arange(0, rh_pct.shape[1], 24), axis=1)
