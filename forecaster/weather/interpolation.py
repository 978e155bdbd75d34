"""Bridging short gaps in a checked record."""

from operator import itemgetter

import numpy as np

from forecaster.weather.arrays import Floats
from forecaster.weather.humidity import (
    dew_point_from_relative_humidity,
    relative_humidity_from_dew_point,
)
from forecaster.weather.record import HourlyRecord, Origin
from forecaster.weather.variables import DEW_POINT, RH, TEMPERATURE, VARIABLES, Variable

MAX_GAP_HOURS = 3


def interpolate_short_gaps(record: HourlyRecord) -> HourlyRecord:
    """Draw a straight line across gaps of up to three hours, and mark them.

    That is done for temperature, dew point and wind; RH follows from the first two. Rain and leaf
    wetness stay unknown.
    """
    temp = _bridge(record.temp_c, TEMPERATURE)
    new_temp = np.isnan(record.temp_c) & ~np.isnan(temp)

    dew = record.dew_point_c.copy()
    from_rh = new_temp & np.isnan(dew)
    dew[from_rh] = dew_point_from_relative_humidity(temp[from_rh], record.rh_pct[from_rh])
    dew = _bridge(dew, DEW_POINT)
    dew = np.where(dew > temp, temp, dew)

    rh = record.rh_pct.copy()
    new_rh = np.isnan(rh) & ~np.isnan(dew) & ~np.isnan(temp)
    rh[new_rh] = relative_humidity_from_dew_point(temp[new_rh], dew[new_rh]).round(RH.decimals)

    bridged = {"temp_c": temp, "rh_pct": rh, "dew_point_c": dew}
    for name, values in record.values.items():
        if VARIABLES[name].interpolated and name not in bridged:
            bridged[name] = _bridge(values, VARIABLES[name])
    return record.with_values(Origin.INTERPOLATED, **bridged)


def interpolate_in_place(record: HourlyRecord) -> None:
    """The same, but quick where many rows share a few gaps: only the hours near one are touched."""
    resumes = np.zeros(record.hours, bool)
    for name in record.values:
        if VARIABLES[name].interpolated:
            origins = record.origins[name]
            resumes[1:] |= (origins[:, 1:] > origins[:, :-1]).any(axis=0)
    reach = MAX_GAP_HOURS + 1
    near = np.convolve(resumes, np.ones(reach + 1))[reach:] > 0
    for start, stop in np.flatnonzero(np.diff(near, prepend=False, append=False)).reshape(-1, 2):
        hours = np.s_[:, start:stop]
        bridged = interpolate_short_gaps(record.rearranged(itemgetter(hours)))
        for name, values in bridged.values.items():
            record.values[name][hours] = values
            record.origins[name][hours] = bridged.origins[name]


def _bridge(values: Floats, variable: Variable) -> Floats:
    bridged = values.copy()
    missing = np.isnan(values)
    edges = ~missing[:, :-1] & missing[:, 1:]
    stations, before = np.divmod(np.flatnonzero(edges), edges.shape[1])
    for length in range(1, MAX_GAP_HOURS + 1):
        after = np.minimum(before + length + 1, values.shape[1] - 1)
        closed = ~missing[stations, after]
        rows, left = stations[closed], before[closed]
        start, end = values[rows, left], values[rows, after[closed]]
        for step in range(1, length + 1):
            line = start + (end - start) * step / (length + 1)
            bridged[rows, left + step] = line.round(variable.decimals)
        stations, before = stations[~closed], before[~closed]
    return bridged
