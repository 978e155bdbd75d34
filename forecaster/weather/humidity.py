"""Conversions between measures of humidity. Temperatures are in C and pressures in kPa."""

import numpy as np

from forecaster.weather.arrays import Floats

# Tetens' constants as in FAO Irrigation and Drainage Paper 56, which the FHB trials also use.
_PRESSURE_AT_ZERO_KPA = 0.6108
_SLOPE = 17.27
_OFFSET_C = 237.3


def _exponent(temp_c: Floats) -> Floats:
    return _SLOPE * temp_c / (temp_c + _OFFSET_C)


def saturation_vapour_pressure(temp_c: Floats) -> Floats:
    """e_s = 0.6108 exp(17.27 T / (T + 237.3))."""
    return _PRESSURE_AT_ZERO_KPA * np.exp(_exponent(temp_c))


def relative_humidity_from_dew_point(temp_c: Floats, dew_point_c: Floats) -> Floats:
    """RH = 100 e_s(dew point) / e_s(T), in %."""
    return 100 * np.exp(_exponent(dew_point_c) - _exponent(temp_c))


def dew_point_from_relative_humidity(temp_c: Floats, rh_pct: Floats) -> Floats:
    """The inverse of `relative_humidity_from_dew_point`, for RH above zero."""
    exponent = np.log(rh_pct / 100) + _exponent(temp_c)
    return _OFFSET_C * exponent / (_SLOPE - exponent)


def relative_humidity_from_specific_humidity(
    temp_c: Floats, specific_humidity: Floats, pressure_kpa: Floats
) -> Floats:
    """RH = 100 e / e_s(T), where e = q p / (0.622 + 0.378 q) and q is in kg/kg."""
    vapour_kpa = specific_humidity * pressure_kpa / (0.622 + 0.378 * specific_humidity)
    return 100 * vapour_kpa / saturation_vapour_pressure(temp_c)
