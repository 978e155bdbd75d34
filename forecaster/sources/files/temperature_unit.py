"""Telling Celsius from Fahrenheit."""

from datetime import tzinfo

import numpy as np

from forecaster.sources.files.columns import Columns
from forecaster.sources.files.input_file import InputFile
from forecaster.sources.files.vocabulary import Role
from forecaster.sources.readings import DAY_S, as_times
from forecaster.weather import humidity
from forecaster.weather.arrays import Floats, Ints
from forecaster.weather.countries import latitude_of

_NAMES = {"C": "Celsius", "F": "Fahrenheit", "K": "kelvin"}
_SAMPLE = 2_000
_MIN_READINGS = 12

# No farmland is above both: the first in half of its hours, and the second in a tenth.
_HOTTEST_TYPICAL_C, _HOTTEST_TENTH_C = 40, 45
_HOTTEST_C, _HOTTEST_F = 52, 130
_HIGHEST_DEW_POINT_C = 32
_MIN_WINTER_DAYS = 3
_FREEZING_F = 32
_LONGEST_LATE_FREEZE_DAYS = 10
_TROPIC_DEGREES = 23
_KELVIN = (200, 340)


def to_celsius(values: Floats, unit: str) -> Floats:
    return (values - 32) / 1.8 if unit == "F" else values - 273.15 if unit == "K" else values


def convert_degrees(columns: Columns, values: dict[Role, Floats]) -> str:
    """Adds the temperature and dew point to `values`, in C, and gives the file's unit."""
    temp, dew = columns.values[Role.TEMP], columns.values.get(Role.DEW_POINT)
    dew_stated = None if dew is None else columns.stated(Role.DEW_POINT)
    unit = columns.stated(Role.TEMP) or dew_stated
    if not unit and columns.layout.units_by_decimals:
        unit = "C" if (columns.known(Role.TEMP) % 1).any() else "F"
    trusted = columns.layout.fixed_units and not columns.file.options.units
    if not (unit and trusted):
        alike = dew if dew_stated in (None, unit) else None
        unit = _unit_of_temperature(columns, alike, values.get(Role.RH), unit)
    columns.tell(Role.TEMP, unit)
    values[Role.TEMP] = to_celsius(temp, unit)
    if unit == "C" and not trusted:
        values[Role.TEMP] = _without_fahrenheit_days(columns.seconds, temp, columns.file)
    if dew is not None:
        if not trusted:
            _check_dew_point(columns, values[Role.TEMP], dew_stated or unit)
        columns.tell(Role.DEW_POINT, dew_stated or unit)
        values[Role.DEW_POINT] = to_celsius(dew, dew_stated or unit)
    return unit


def _unit_of_temperature(
    columns: Columns, dew: Floats | None, rh: Floats | None, stated: str | None
) -> str:
    """The stated unit if the values allow it; with none stated, the only one that they allow."""
    seconds, temp, file = columns.seconds, columns.values[Role.TEMP], columns.file
    place = file.site_zone or file.options.zone
    rows = np.flatnonzero(~np.isnan(temp))
    rows = rows[:: len(rows) // _SAMPLE + 1]
    # A broken sensor reads one wild value; that is for the checks, and says nothing of the unit.
    if len(rows) == 0 or (stated and len(rows) >= _MIN_READINGS and np.ptp(temp[rows]) == 0):
        return stated or "C"
    sample = np.sort(temp[rows])
    typical = sample[len(sample) // 2]
    enough = len(sample) >= _MIN_READINGS

    if _KELVIN[0] < typical < _KELVIN[1]:
        allowed = ["K"]
    elif typical > _HOTTEST_F:
        raise file.error(f"{columns.name(Role.TEMP)} is too hot for C or F; it may be in tenths")
    elif dew is not None and rh is not None and (fit := _fitting(temp[rows], dew[rows], rh[rows])):
        allowed = [fit]
    elif _too_hot_for_celsius(sample) or (
        rh is not None and _too_humid_for_celsius(seconds[rows], temp[rows], rh[rows])
    ):
        allowed = ["F"]
    elif (enough or not stated) and _too_cold_for_fahrenheit(seconds[rows], temp[rows], place):
        allowed = ["C"]
    else:
        allowed = ["C", "F"]

    if stated in allowed:
        return str(stated)
    if not stated and len(allowed) == 1:
        return allowed[0]
    values = f"its values ({sample[0]:g} to {sample[-1]:g})"
    doubt = f"has no unit, and {values} may be C or F; say which"
    if stated:
        doubt = f"is said to be in {_NAMES[stated]}, but {values} look like {_NAMES[allowed[0]]}"
        doubt += "; if they are, say so"
    raise file.error(f"{columns.name(Role.TEMP)} {doubt} with --unit temp={allowed[0]}")


def _too_hot_for_celsius(rising: Floats) -> bool:
    typical, high = rising[len(rising) // 2], rising[len(rising) * 9 // 10]
    if typical > _HOTTEST_C or len(rising) < _MIN_READINGS:
        return bool(typical > _HOTTEST_C)
    # Several different values, since a failing sensor repeats one.
    beyond = np.unique(rising[rising > _HOTTEST_C])
    too_warm = typical > _HOTTEST_TYPICAL_C and high > _HOTTEST_TENTH_C
    return bool(too_warm or (typical > _FREEZING_F and len(beyond) >= 3))


def _too_humid_for_celsius(seconds: Ints, temp: Floats, rh: Floats) -> bool:
    """A damp winter day at 38 F would, in C, hold more vapour than any air does at that season."""
    winter = np.isin(_months(seconds), (11, 12, 1, 2, 3)) & (rh > 0) & (abs(temp) < _HOTTEST_C)
    if len(np.unique(seconds[winter] // DAY_S)) < _MIN_WINTER_DAYS:
        return False
    dew = humidity.dew_point_from_relative_humidity(temp[winter], rh[winter])
    beyond = dew > _HIGHEST_DEW_POINT_C
    return bool(beyond.mean() > 0.1 and len(np.unique(temp[winter][beyond])) >= 3)


def _months(seconds: Ints) -> Ints:
    return as_times(seconds).astype("datetime64[M]").astype(np.int64) % 12 + 1


def _too_cold_for_fahrenheit(seconds: Ints, temp: Floats, place: tzinfo | None) -> bool:
    """In neither hemisphere is farmland mostly frozen in May to September, or for long in April
    or October. South of the northern tropic it never is."""
    month = _months(seconds)
    frozen, summer = temp < _FREEZING_F, (month >= 5) & (month <= 9)
    latitude = latitude_of(place) if place else None
    if frozen.mean() > 0.6 and latitude is not None and latitude < _TROPIC_DEGREES:
        return True
    if summer.mean() > 0.1:
        return bool(frozen[summer].mean() > 0.6)
    between = (month == 4) | (month == 10)
    days = len(np.unique(seconds[between] // DAY_S))
    return bool(days >= _LONGEST_LATE_FREEZE_DAYS and frozen[between].mean() > 0.95)


def _fitting(temp: Floats, dew: Floats, rh: Floats) -> str | None:
    """The unit in which temperature, dew point and humidity agree, if only one does."""
    usable = (rh > 5) & (rh < 90) & (dew > -60) & (dew < temp) & (temp < _HOTTEST_F)
    if usable.sum() < 3:
        return None
    errors = {}
    for unit in "CF":
        pair = to_celsius(temp[usable], unit), to_celsius(dew[usable], unit)
        errors[unit] = np.median(abs(humidity.relative_humidity_from_dew_point(*pair) - rh[usable]))
    best, other = sorted(errors, key=errors.__getitem__)
    return best if errors[best] < 1.5 and errors[other] > 2 + 2 * errors[best] else None


def _check_dew_point(columns: Columns, temp_c: Floats, unit: str) -> None:
    """Refuses a unit in which the dew point is always far above or far below the temperature."""
    dew = columns.values[Role.DEW_POINT]
    both = ~np.isnan(temp_c + dew)
    if both.sum() < _MIN_READINGS or np.ptp(dew[both]) == 0:
        return

    def fits(unit: str) -> bool:
        depression = temp_c[both] - to_celsius(dew[both], unit)
        # Even in a desert, some night comes within 20 C of saturation.
        return bool((depression < -5).mean() < 0.5 and depression.min() < 20)

    if not fits(unit) and (others := [other for other in "CFK" if fits(other)]):
        raise columns.file.error(
            f"{columns.name(Role.DEW_POINT)} does not fit the temperature in {_NAMES[unit]}, and "
            f"does in {_NAMES[others[0]]}; if that is its unit, say so with "
            f"--unit dew_point={others[0]}"
        )


def _without_fahrenheit_days(seconds: Ints, temp_c: Floats, file: InputFile) -> Floats:
    """Days on which a logger was set to F: their cool hours would pass for hot ones in C."""
    days = seconds // DAY_S
    hot_days, hot_readings = np.unique(days[temp_c > _HOTTEST_C], return_counts=True)
    suspect = np.isin(days, hot_days[hot_readings >= 4]) & (temp_c > _HOTTEST_TYPICAL_C)
    if suspect.any():
        first = as_times(seconds[suspect][:1]).astype("datetime64[D]")[0]
        file.warn(
            f"left out {suspect.sum():,} temperatures, the first on {first}, from days too hot "
            "for Celsius; if the unit changes there, split the file"
        )
    return np.where(suspect, np.nan, temp_c)
