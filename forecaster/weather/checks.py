"""Quality checks: remove what a sensor cannot have measured, and complete the humidity."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from forecaster.weather.arrays import Bools, Floats, Ints
from forecaster.weather.ceiling import low_ceiling_days, saturation_signs, shortfall_pct
from forecaster.weather.humidity import (
    dew_point_from_relative_humidity,
    relative_humidity_from_dew_point,
)
from forecaster.weather.record import HourlyRecord, Origin
from forecaster.weather.rolling import from_each_hour
from forecaster.weather.variables import DEW_POINT, RH, TEMPERATURE, VARIABLES

DEW_POINT_EXCESS_C = 1.2
TEMP_SPIKE_C = 10.0
DEW_POINT_SPIKE_C = 12.0

STUCK_TEMP_HOURS = 48
STUCK_RH_HOURS = 24
# Under a still, grey sky a station that reports whole degrees can repeat itself for a day.
CALM_RANGE_C = 2.0
# Fog and cold rain really do keep the air saturated and leaves wet: for six days at Ellsworth,
# South Dakota, in May 2019. But they also flatten the daily swing of temperature.
HUMID_PCT = 90.0
SUSPECT_HUMID_HOURS = 72
FAIR_WEATHER_RANGE_C = 7.0
STUCK_HUMID_HOURS = 9 * 24
# A failed sensor may jitter at either end of its scale.
PEGGED_LOW_PCT, PEGGED_HIGH_PCT = 5.0, 98.0
# Or in between. Only in moist air can the dew point follow the temperature and keep RH steady.
JITTER_PCT, JITTER_RANGE_C, JITTER_BELOW_PCT = 2.0, 5.0, 60.0
# Leaves do not stay dry through this many hours of rain; nor, for days, through saturated nights.
SOAKING_MM, SOAKING_HOURS = 1.0, 3
DEWY_RH_PCT, DEWY_HOURS, STUCK_DRY_LEAF_HOURS = 95.0, 16, 96
# The points by which a dew point's RH may differ from the measured one. Rounding explains a few.
# Some networks work the dew point out by a rule of thumb that only holds in moist air.
MOIST_PCT, MOST_APART_IN_MOIST_AIR, MOST_APART_IN_DRY_AIR = 70, 6, 10
# A seized or iced anemometer reads calm. So does still air, but not for two days on end.
STUCK_WIND_HOURS = 48


class SensorFault(StrEnum):
    OUT_OF_RANGE = "values out of range"
    SPIKE = "spikes"
    STUCK_TEMPERATURE = "a stuck temperature sensor"
    LOW_CEILING = "a humidity sensor that tops out or reads low"
    STUCK_HUMIDITY = "a stuck humidity sensor"
    DRIFTING_HUMIDITY = "a drifting humidity sensor"
    STUCK_WETNESS = "a stuck leaf wetness sensor"
    STUCK_WIND = "a stuck anemometer"
    DEAD_RAIN_GAUGE = "a dead rain gauge"
    DEW_POINT_ABOVE_TEMPERATURE = "a dew point above the temperature"
    DEW_POINT_AGAINST_RH = "a dew point that does not fit the RH"


# Each reading is plausible, so the sensor may have been wrong before the fault could be told.
HUMIDITY_FAULTS = (SensorFault.LOW_CEILING, SensorFault.DRIFTING_HUMIDITY)


@dataclass(frozen=True)
class Checked:
    record: HourlyRecord
    removed: Mapping[SensorFault, Bools]
    """The hours that lost a value to each fault."""


def check(record: HourlyRecord, modelled: Bools | None = None) -> Checked:
    """Remove faulty values, and give each hour both an RH and a dew point that agree.

    Where the source has a dew point, RH comes from it: a whole-number RH turns 89.6 into 90,
    which inflates every count of hours at or above 90%. Where they are further apart than
    rounding explains, the measured RH holds. `modelled` marks the stations that are a weather
    model's cells, whose humidity has no sensor's ceiling.
    """
    out_of_range = np.zeros(record.temp_c.shape, bool)
    values = {}
    for name, raw in record.values.items():
        bad = VARIABLES[name].implausible(raw)
        out_of_range |= bad
        plausible = np.where(bad, np.nan, raw) if bad.any() else raw
        values[name] = plausible.round(VARIABLES[name].decimals)
    record = record.with_values(Origin.OBSERVED, **values)
    temp, rh, dew = record.temp_c, record.rh_pct, record.dew_point_c

    temp_spikes = _spikes(temp, TEMP_SPIKE_C)
    stuck_temp = _stuck(temp, STUCK_TEMP_HOURS)
    temp[temp_spikes | stuck_temp] = np.nan

    stuck_dew, too_high, at_odds = np.zeros((3, *temp.shape), bool)
    if record.has("dew_point_c"):
        stuck_dew = _stuck(dew, STUCK_TEMP_HOURS)
        too_high = dew > temp + DEW_POINT_EXCESS_C
        dew[too_high | stuck_dew] = np.nan
        at_odds = _at_odds(temp, rh, dew)
        dew[at_odds] = np.nan
    reported_rh = rh
    rh, dew = _reconcile(temp, rh, dew)

    # RH swings with every shower; the dew point shows a humidity spike for what it is.
    dew_spikes = _spikes(dew, DEW_POINT_SPIKE_C)
    # A logger's dew point is rounded, so an RH derived from it would hide a stuck sensor's.
    sensed_rh = np.where(np.isnan(reported_rh), rh, reported_rh)
    stuck_rh = _stuck_humidity(sensed_rh, temp) | _flat_rh_days(sensed_rh, temp)
    implausible = RH.implausible(rh) | DEW_POINT.implausible(dew)
    faulty = dew_spikes | stuck_rh | implausible
    rh[faulty] = dew[faulty] = np.nan

    low_ceiling, shortfall = np.zeros(temp.shape, bool), np.zeros(temp.shape, np.uint8)
    if modelled is None or not modelled.all():
        signs = saturation_signs(temp, rh, dew, record.rain_mm)
        if modelled is not None:
            signs[modelled] = 0
        low_ceiling = low_ceiling_days(rh, signs).repeat(24, axis=1) & ~np.isnan(rh)
        rh[low_ceiling] = dew[low_ceiling] = np.nan
        shortfall = shortfall_pct(rh, signs).astype(np.uint8).repeat(24, axis=1)

    record = record.with_values(Origin.OBSERVED, temp_c=temp, rh_pct=rh, dew_point_c=dew)
    stuck_wet, stuck_wind = np.zeros((2, *temp.shape), bool)
    if record.has("wet"):
        stuck_wet = _stuck_wetness(record.wet, temp, rh, record.rain_mm)
        record.discard(["wet"], stuck_wet)
    if record.has("wind_ms"):
        stuck_wind = _stuck(record.wind_ms, STUCK_WIND_HOURS)
        record.discard(["wind_ms"], stuck_wind)

    return Checked(
        replace(record, rh_shortfall=shortfall),
        {
            SensorFault.OUT_OF_RANGE: out_of_range | implausible,
            SensorFault.SPIKE: temp_spikes | dew_spikes,
            SensorFault.STUCK_TEMPERATURE: stuck_temp,
            SensorFault.STUCK_HUMIDITY: stuck_dew | stuck_rh,
            SensorFault.LOW_CEILING: low_ceiling,
            SensorFault.STUCK_WETNESS: stuck_wet,
            SensorFault.STUCK_WIND: stuck_wind,
            SensorFault.DEW_POINT_ABOVE_TEMPERATURE: too_high,
            SensorFault.DEW_POINT_AGAINST_RH: at_odds,
        },
    )


def with_both_humidities(record: HourlyRecord) -> HourlyRecord:
    """What `check` does to weather that has no sensors to fail."""
    rh, dew = _reconcile(record.temp_c, record.rh_pct, record.dew_point_c)
    return record.with_values(Origin.OBSERVED, rh_pct=rh, dew_point_c=dew)


def mostly_disagree(temp: Floats, rh: Floats, dew: Floats, points: float) -> bool:
    """Whether RH and dew point are further apart than this in most moist hours, and over six."""
    apart, moist = _disagreement(temp, rh, dew)
    return bool(2 * (apart[moist] > points).sum() > max(moist.sum(), 12))


def _at_odds(temp: Floats, rh: Floats, dew: Floats) -> Bools:
    """The hours whose RH and dew point are further apart than rounding explains."""
    at_odds = np.zeros(temp.shape, bool)
    both = ~(np.isnan(rh) | np.isnan(dew)).all(axis=1)
    apart, moist = _disagreement(temp[both], rh[both], dew[both])
    at_odds[both] = apart > np.where(moist, MOST_APART_IN_MOIST_AIR, MOST_APART_IN_DRY_AIR)
    return at_odds


def _disagreement(temp: Floats, rh: Floats, dew: Floats) -> tuple[Floats, Bools]:
    """In points of RH. NaN in a frost, where either may be over ice, and from a dead sensor."""
    wild = (temp <= 0) | (rh <= PEGGED_LOW_PCT) | TEMPERATURE.implausible(temp) | RH.implausible(rh)
    temp = np.where(wild | DEW_POINT.implausible(dew), np.nan, temp)
    derived, rh = relative_humidity_from_dew_point(temp, np.minimum(dew, temp)), rh.clip(max=100)
    return abs(derived - rh), np.maximum(derived, rh) >= MOIST_PCT


def _reconcile(temp: Floats, rh: Floats, dew: Floats) -> tuple[Floats, Floats]:
    """RH and dew point, each derived from the other where needed, and at most saturated."""
    rh = np.minimum(rh, 100.0)
    if np.isnan(dew).all():
        return rh, _dew_point(temp, rh)
    dew = np.where(dew > temp, temp, dew)
    derived = relative_humidity_from_dew_point(temp, dew).round(RH.decimals)
    if np.isnan(rh).all():
        return derived, dew
    implied = _dew_point(temp, rh)
    # An RH that gives this very dew point is kept, so that checking twice changes nothing.
    rh = np.where(np.isnan(derived) | (implied == dew), rh, derived)
    return rh, np.where(np.isnan(dew), implied, dew)


def _dew_point(temp: Floats, rh: Floats) -> Floats:
    dew = dew_point_from_relative_humidity(temp, rh)
    return dew.round(DEW_POINT.decimals, out=dew)


def _spikes(values: Floats, limit: float) -> Bools:
    """One or two hours that leap by more than `limit` and come straight back."""
    step = np.diff(values, axis=1)
    up, down = step > limit, step < -limit
    spikes = np.zeros(values.shape, bool)
    for width in (1, 2) if up.any() else ():
        starts = (up[:, :-width] & down[:, width:]) | (down[:, :-width] & up[:, width:])
        for offset in range(1, width + 1):
            spikes[:, offset : offset + starts.shape[1]] |= starts
    return spikes


def _constant_runs(values: Floats, hours: int) -> Iterator[tuple[int, Ints]]:
    """The station and columns of each run of at least `hours` equal readings.

    A run carries on across missing hours, so a sensor that also drops out is still caught.
    """
    # Most stations have no such run. Any that has one repeats itself, or is missing, for as long.
    earlier, later = values[:, :-1], values[:, 1:]
    repeats = ~((later > earlier) | (later < earlier))
    possible = from_each_hour(np.logical_and, repeats, hours - 1).any(axis=1)
    for station in np.flatnonzero(possible & ~np.isnan(values).all(axis=1)).tolist():
        series = values[station]
        columns = np.flatnonzero(~np.isnan(series))
        readings = series[columns]
        changes = np.flatnonzero(readings[1:] != readings[:-1]) + 1
        edges = np.concatenate(([0], changes, [len(columns)]))
        for run in np.flatnonzero(edges[1:] - edges[:-1] >= hours):
            yield station, columns[edges[run] : edges[run + 1]]


def _stuck(values: Floats, hours: int) -> Bools:
    stuck = np.zeros(values.shape, bool)
    for station, columns in _constant_runs(values, hours):
        stuck[station, columns] = True
    return stuck


def _outlasts_fog(temp: Floats) -> bool:
    """Whether a humid run with these temperatures is too long, or too sunny, to be real."""
    if len(temp) < SUSPECT_HUMID_HOURS:
        return False
    days = temp[: len(temp) // 24 * 24].reshape(-1, 24)
    fair = np.fmax.reduce(days, axis=1) - np.fmin.reduce(days, axis=1) >= FAIR_WEATHER_RANGE_C
    return len(temp) >= STUCK_HUMID_HOURS or bool(fair.mean() > 0.5)


def _stuck_humidity(rh: Floats, temp: Floats) -> Bools:
    pegged = rh.clip(PEGGED_LOW_PCT, PEGGED_HIGH_PCT)
    stuck = np.zeros(rh.shape, bool)
    for station, columns in _constant_runs(pegged, STUCK_RH_HOURS):
        temps = temp[station, columns]
        if pegged[station, columns[0]] >= HUMID_PCT:
            stuck[station, columns] = _outlasts_fog(temps)
        else:
            calm = np.fmax.reduce(temps) - np.fmin.reduce(temps) < CALM_RANGE_C
            stuck[station, columns] = not calm or len(columns) >= STUCK_TEMP_HOURS
    return stuck


def _flat_rh_days(rh: Floats, temp: Floats) -> Bools:
    """Days on which a low RH barely moved although the temperature did."""
    stuck = np.zeros(rh.shape, bool)
    # Few stations have a whole day of dry air.
    dry = np.flatnonzero(~from_each_hour(np.logical_or, rh >= JITTER_BELOW_PCT, 24).all(axis=1))
    highest, lowest = (from_each_hour(extreme, rh[dry], 24) for extreme in (np.fmax, np.fmin))
    flat = (highest - lowest <= JITTER_PCT) & (highest < JITTER_BELOW_PCT)
    for row in np.flatnonzero(flat.any(axis=1)).tolist():
        station = dry[row]
        known = ~np.isnan(rh[station])
        temps = np.where(known, temp[station], np.nan)[None]
        swing = from_each_hour(np.fmax, temps, 24) - from_each_hour(np.fmin, temps, 24)
        well_covered = np.convolve(known, np.ones(24), "valid") >= STUCK_RH_HOURS * 0.75
        days = flat[row] & (swing[0] >= JITTER_RANGE_C) & well_covered
        stuck[station] = known & (np.convolve(days, np.ones(24)) > 0)
    return stuck


def _stuck_wetness(wet: Floats, temp: Floats, rh: Floats, rain: Floats) -> Bools:
    """Wet for days on end, or dry for a day or more in weather that must have wetted the leaves."""
    stuck = np.zeros(wet.shape, bool)
    for station, columns in _constant_runs(wet, 24):
        at = station, columns
        if wet[station, columns[0]] > 0:
            stuck[at] = _outlasts_fog(temp[at])
        else:
            dewy = (
                len(columns) >= STUCK_DRY_LEAF_HOURS and (rh[at] >= DEWY_RH_PCT).sum() >= DEWY_HOURS
            )
            stuck[at] = dewy or (rain[at] >= SOAKING_MM).sum() >= SOAKING_HOURS
    return stuck
