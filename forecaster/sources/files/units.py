"""Settling each column's unit, and converting it to the record's.

A unit that nothing states is taken only where the values allow no other.
"""

from typing import Any

import numpy as np

from forecaster.sources.files.columns import Columns
from forecaster.sources.files.rain import MM_PER, in_millimetres, read_rain
from forecaster.sources.files.temperature_unit import convert_degrees, to_celsius
from forecaster.sources.files.vocabulary import VARIABLE_OF, Role, height_in
from forecaster.sources.readings import intervals
from forecaster.weather.arrays import Floats
from forecaster.weather.checks import mostly_disagree

MS_PER = {"m/s": 1.0, "0.1 m/s": 0.1, "km/h": 1 / 3.6, "mph": 0.44704, "knots": 1852 / 3600}
WIND_HEIGHT_M = 10.0
_MAX_FRACTION = 1.1
# A logger may sample one and average the other, which parts them by two or three points.
_RH_APART = 5


def convert(columns: Columns) -> dict[str, Floats]:
    """The record's variables in C, %, mm, m/s and the share of time spent wet."""
    values = {}
    if Role.RH in columns.values:
        values[Role.RH] = _humidity(columns)
    degrees = convert_degrees(columns, values) if Role.TEMP in columns.sources else ""
    air = [values[role] for role in (Role.TEMP, Role.RH, Role.DEW_POINT) if role in values]
    # Nothing tells which of the two is wrong, and the risk depends on it.
    if len(air) == 3 and mostly_disagree(air[0], air[1], air[2], _RH_APART):
        raise columns.file.error(
            f"{columns.name(Role.RH)} and {columns.name(Role.DEW_POINT)} disagree, so one may be "
            "from indoors; leave out the wrong one with --column dew_point=none, or with rh=none"
        )
    for role, read in {Role.RAIN: read_rain, Role.WET: _wetness, Role.WIND: _wind}.items():
        if role in columns.values and (column := read(columns, degrees)) is not None:
            values[role] = column
    return {VARIABLE_OF[role]: column for role, column in values.items()}


def in_record_units(values: Floats, unit: str) -> Floats:
    if unit in MM_PER:
        return in_millimetres(values, unit)
    return values * MS_PER[unit] if unit in MS_PER else to_celsius(values, unit)


def _humidity(columns: Columns) -> Floats:
    rh, temp = columns.values[Role.RH], columns.values[Role.TEMP]
    unit = columns.file.options.units.get(Role.RH)
    if not unit and len(known := columns.known(Role.RH)) and (known <= _MAX_FRACTION).mean() > 0.95:
        # Under a name that says %, values near 0 are a dead sensor unless they fall as it warms.
        if columns.stated(Role.RH) != "%" or _falls_with(rh, temp):
            unit = "fraction"
        else:
            text = "stays near 0%; if it is a fraction, say so with --unit rh=fraction"
            columns.file.warn(f"{columns.name(Role.RH)} {text}")
    columns.tell(Role.RH, unit or "%")
    return rh * 100 if unit == "fraction" else rh


def _falls_with(rh: Floats, temp: Floats) -> bool:
    both = (rh <= _MAX_FRACTION) & np.isfinite(temp)
    a, b = np.diff(rh[both]), np.diff(temp[both])
    return bool(len(a) > 2 and np.ptp(rh[both]) > 0.05 and a @ b < -0.3 * np.sqrt(a @ a * (b @ b)))


def _wetness(columns: Columns, _degrees: str) -> Floats | None:
    raw, known = columns.values[Role.WET], columns.known(Role.WET)
    minutes = intervals(columns.seconds, np.isfinite(raw)) / 60
    unit = columns.stated(Role.WET)
    if unit is None:
        if len(known) == 0 or (known > 1).sum() <= (known == 1).sum() // 4:
            unit = "fraction"
        elif (raw == minutes).any() and not (raw > minutes).any():
            unit = "minutes"
    if unit and unit.startswith(("above", "below")):
        side, limit = unit.split()
        columns.file.tell(Role.WET, f"{columns.name(Role.WET)}, wet {unit}")
        wet = raw > float(limit) if side == "above" else raw < float(limit)
        return np.where(np.isnan(raw), np.nan, wet)
    scales: dict[str, Any] = {"fraction": 1, "%": 100, "minutes": minutes, "hours": minutes / 60}
    whole = scales.get(unit or "")
    if not unit or whole is None or (raw > 1.05 * whole).sum() > len(known) / 10:
        units = "minutes, or as %, or as a sensor's threshold such as 'above 280'"
        columns.ask(Role.WET, "has no clear scale; state it", units)
        return None
    columns.tell(Role.WET, unit)
    share = raw / whole
    return np.where((share > 1) & (share <= 1.05), 1, share)


def _wind(columns: Columns, degrees: str) -> Floats | None:
    name, known, layout = columns.name(Role.WIND), columns.known(Role.WIND), columns.layout
    if len(known) == 0:
        return None
    unit, _, stated_height = (columns.stated(Role.WIND) or "").partition(" at ")
    if not unit and layout.units_by_decimals:
        unit = {("F", False): "mph", ("C", True): "m/s"}.get((degrees, bool((known % 1).any())), "")
    if not unit:
        columns.ask(Role.WIND, "has no unit; state it", "m/s, or as km/h, mph or knots")
        return None
    height = height_in(stated_height) or height_in(name)
    where = f"at {height:g} m" if height else f"taken to be at {WIND_HEIGHT_M:g} m"
    if not (height or layout.airport or layout.fixed_units):
        where += f"; if it is not, give its unit as '{unit} at 2 m' or the like"
    columns.file.tell(Role.WIND, f"{name} in {unit}, {where}")
    speed = in_record_units(columns.values[Role.WIND], unit)
    return speed * to_standard_height(height or WIND_HEIGHT_M)


def to_standard_height(height_m: float) -> float:
    """The factor for wind, by the profile of FAO Irrigation and Drainage Paper 56, eq. 47."""
    standard, own = np.log(67.8 * np.array([WIND_HEIGHT_M, height_m]) - 5.42)
    return float(standard / own)
