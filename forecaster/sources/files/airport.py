"""Airport reports (METAR), routine and special, as one reading an hour.

A report's rain is the running total since the station's hourly reset, which comes with the routine
report. Specials repeat part of it, so adding every row doubles the rain.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from forecaster.sources.files.cells import TRACE, where
from forecaster.sources.files.vocabulary import Role
from forecaster.sources.readings import DAY_S, HOUR_S, Readings, hour_end, last_known
from forecaster.weather.arrays import Bools, Floats, Ints

# A station's reset minute changes over the years, so it is found afresh for each such stretch.
_STRETCH_S = 30 * DAY_S
# A special this soon before the reset stands in for a routine report that is missing.
_STANDS_IN_S = 10 * 60
_AS_COMMON = 0.8
_PREFERENCE = np.array([m + 60 * (m % 5 > 0 and m > 45) for m in range(1, 61)])
_METAR_TIME = re.compile(b"[0-9]{2}([0-9]{4})Z")
# The remark of a station whose rain gauge is not working.
GAUGE_OUT = " PNO"
# In GHCNh, the other codes are for passed, unchecked, or put right by a person.
_FAILED_CODE, _TRACE_CODE = re.compile("[^01459ACIMPRU]"), re.compile("[T2]")


def hourly_reports(reports: Readings) -> Readings:
    """Each hour's routine report, labelled with the next full hour; else its last other report."""
    seconds, values = reports.seconds, reports.values
    until_reset = seconds_until_reset(seconds, values["temp_c"])
    first, last = hour_end(seconds[[0, -1]] // 60 * 60)
    hours, since = np.arange(first, last + 2 * HOUR_S, HOUR_S), seconds - first + HOUR_S - 60
    own_slots, rain_slots = since // HOUR_S, (since + until_reset) // HOUR_S

    # Temperature and humidity come from one report, or they might not agree.
    humidity = np.fmax(values.get("dew_point_c", np.nan), values.get("rh_pct", np.nan))
    whole = ~np.isnan(values["temp_c"] + humidity)
    order = np.lexsort((until_reset == 0, whole))
    slots = own_slots[order]
    hourly = {
        n: last_known(slots, v[order], len(hours)) for n, v in values.items() if n != "rain_mm"
    }
    if {"rh_pct", "dew_point_c"} <= hourly.keys() and not (hourly["rh_pct"] % 1 > 0).any():
        # Airports measure the dew point. An RH rounded from it would turn 79.97 into 80,
        # and is too near for the checks to replace it.
        hourly["rh_pct"][~np.isnan(hourly["dew_point_c"])] = np.nan
    if "rain_mm" in values:
        hourly["rain_mm"] = _rain(values["rain_mm"], rain_slots, until_reset, len(hours))
    reported = np.flatnonzero(np.bincount(np.append(own_slots, rain_slots))[: len(hours) - 1])
    return Readings(hours[reported], {name: column[reported] for name, column in hourly.items()})


def _rain(totals: Floats, slots: Ints, until_reset: Ints, size: int) -> Floats:
    # Nothing by an early special says nothing of the rest of the hour.
    usable: Bools = (totals > 0) | ((totals == 0) & (until_reset <= _STANDS_IN_S))
    largest = np.full(size, np.nan)
    np.fmax.at(largest, slots[usable], totals[usable])
    final = last_known(slots, np.where(until_reset == 0, totals, np.nan), size)
    return np.where(np.isnan(final), largest, final)


def seconds_until_reset(seconds: Ints, temp: Floats) -> Ints:
    """From each report's minute to the next at which its station's routine reports came."""
    span = int(seconds[-1] - seconds[0]) + 1
    count = max(1, span // _STRETCH_S)
    stretch = (seconds - seconds[0]) * count // span
    minutes = seconds // 60 - 1
    minute = minutes - minutes // 60 * 60
    # Five-minute rows carry no temperature.
    weights = np.where(np.isnan(temp), 1e-3, 1)
    tally = np.bincount(stretch * 60 + minute, weights, count * 60).reshape(count, 60)
    common = tally >= _AS_COMMON * tally.max(axis=1, keepdims=True)
    # Of minutes that are as common, as where there are three reports an hour, the last counts.
    found = np.argmax(common * _PREFERENCE, axis=1)
    # A routine report that moved by a few minutes has its count split between two.
    late = tally * (_PREFERENCE > 60)
    moved = (found < 45) & (late.sum(axis=1) >= _AS_COMMON * tally.max(axis=1))
    found = np.where(moved, late.argmax(axis=1), found)
    until = found[stretch] - minute
    return _follow_moves(minutes, np.where(until < 0, until + 60, until)) * 60


def _follow_moves(minutes: Ints, until: Ints) -> Ints:
    """In an hour with no report at the usual minute, a near one that recurs is the routine one."""
    rows = np.flatnonzero((until > 0) & (np.minimum(until, 60 - until) * 60 <= _STANDS_IN_S))
    nearest = minutes[rows] + (until[rows] + 30) % 60 - 30
    rows = rows[minutes.take(minutes.searchsorted(nearest), mode="clip") != nearest]
    if len(rows) == 0:
        return until
    around = minutes[rows, None] + 60 * np.arange(-12, 13)
    recurs = np.isin(around, minutes[rows]).sum(axis=1)
    rows = rows[np.argsort(recurs, kind="stable")][np.sort(recurs) > 1]
    slots = minutes // 60 - minutes[0] // 60
    own = last_known(slots[rows], (minutes[rows] % 60).astype(np.float64), slots[-1] + 1)[slots]
    return np.where(np.isnan(own), until, (own - minutes) % 60).astype(np.int64)


def has_rain(station: str) -> bool:
    """IEM shows zeros outside the US. It drops the K of the 48 states' ids; others keep theirs."""
    return bool(re.fullmatch(r"\w{3}|K\w{3}|(P[AFGHOP]|T[IJ])\w\w", station))


def code_columns(keys: Sequence[str], places: Mapping[str, int]) -> dict[str, int]:
    """GHCNh follows each variable with codes for its quality and for how it was measured."""
    kinds = ("quality", "measurement")
    codes = {
        f"{role} {kind}": f"{keys[p]}{kind}code" for role, p in places.items() for kind in kinds
    }
    return {name: keys.index(key) for name, key in codes.items() if key in keys}


def as_coded(values: Floats, role: Role, rows: pd.DataFrame) -> Floats:
    """The values, with what the report's codes and remarks say of them."""
    if role is Role.RAIN and "rain measurement" in rows:
        values[where(rows["rain measurement"], _TRACE_CODE.match) & ~(values > 0)] = TRACE
    if role is Role.RAIN and Role.METAR in rows:
        # Under PNO a report has no amount, which IEM shows as zero. One that it has is kept.
        values[rows[GAUGE_OUT].to_numpy() & ~(values > TRACE)] = np.nan
    if f"{role} quality" in rows:
        values[where(rows[f"{role} quality"], _FAILED_CODE.match)] = np.nan
    return values


def offsets_from_metars(local: Ints, metars: Iterable[bytes]) -> Floats:
    """Each row's UTC offset, from the time that opens its METAR; all NaN if they do not tell."""
    digits = [int(found[1]) if (found := _METAR_TIME.match(text, 5)) else np.nan for text in metars]
    hours, minutes = np.divmod(digits, 100)
    offsets = (local - hours * HOUR_S - minutes * 60 + DAY_S // 2) % DAY_S - DAY_S // 2
    sound = offsets % 900 == 0
    usual = np.median(offsets[sound]) if sound.any() else np.nan
    sound &= abs(offsets - usual) <= (HOUR_S if usual else 0)
    # Near the date line, a time of day does not say which day it is.
    if sound.mean() < 0.5 or abs(usual) >= 10 * HOUR_S:
        return np.full(len(local), np.nan)
    # A report whose own time is damaged takes the offset of the one before it.
    latest = np.maximum.accumulate(np.where(sound, np.arange(len(local)), sound.argmax()))
    return np.take(offsets, latest)
