"""From the quantities that files give to the variables of a record."""

from collections.abc import Mapping

import numpy as np

from forecaster.errors import InputError
from forecaster.sources.grids.netcdf import quantities as given
from forecaster.sources.grids.netcdf.quantities import Quantity
from forecaster.weather.arrays import Bools, Floats
from forecaster.weather.humidity import relative_humidity_from_specific_humidity
from forecaster.weather.variables import DEW_POINT, RAIN, RH, TEMPERATURE, VARIABLES, WIND

_DIRECT = {
    given.TEMPERATURE: TEMPERATURE,
    given.DEW_POINT: DEW_POINT,
    given.RH: RH,
    given.RAIN: RAIN,
    given.WIND: WIND,
}
_HUMIDITIES = given.DEW_POINT, given.RH, given.SPECIFIC_HUMIDITY
_GIVEN_BY = {
    TEMPERATURE: (given.TEMPERATURE,),
    DEW_POINT: _HUMIDITIES,
    RH: _HUMIDITIES,
    RAIN: (given.RAIN,),
    WIND: (given.WIND, given.EAST_WIND),
}
# Packing moves a total by less than this.
_NOISE_MM = 0.01
# Hourly amounts of real rain do not go this many cell-hours without once easing.
_SURELY_RUNNING = 48
_PRESSURES_KPA = 30, 115


def as_variables(found: Mapping[Quantity, Floats]) -> dict[str, Floats]:
    values = {variable.name: found[q] for q, variable in _DIRECT.items() if q in found}
    _refuse_wrong_units(values)
    if given.RAIN in found:
        rain = found[given.RAIN]
        values[RAIN.name] = np.where((rain < 0) & (rain > -5 * _NOISE_MM), 0.0, rain)

    def add(name: str, derived: Floats) -> None:
        _refuse_wrong_units({name: derived})
        values[name] = np.where(np.isnan(own := values.get(name, derived)), derived, own)

    if given.EAST_WIND in found and given.NORTH_WIND in found:
        add(WIND.name, np.hypot(found[given.EAST_WIND], found[given.NORTH_WIND]))
    parts = given.TEMPERATURE, given.SPECIFIC_HUMIDITY, given.PRESSURE
    if all(part in found for part in parts):
        temp, specific, pressure = (found[part] for part in parts)
        _refuse_outside(given.PRESSURE.label, pressure, *_PRESSURES_KPA, "kPa")
        temp = np.where(TEMPERATURE.implausible(temp), np.nan, temp)
        rh = relative_humidity_from_specific_humidity(temp, specific, pressure)
        add(RH.name, np.where(np.isnan(values.get(DEW_POINT.name, np.nan)), rh, np.nan))
    return values


def hours_given(spanned: Mapping[Quantity, Bools]) -> dict[str, Bools]:
    """The hours of each variable for which files speak, from those of each quantity."""
    return {
        variable.name: np.logical_or.reduce(hours)
        for variable, quantities in _GIVEN_BY.items()
        if (hours := [spanned[quantity] for quantity in quantities if quantity in spanned])
    }


def _refuse_wrong_units(values: Mapping[str, Floats]) -> None:
    for name, array in values.items():
        variable = VARIABLES[name]
        lowest = -1 if variable is RAIN else variable.lowest
        _refuse_outside(variable.label, array, lowest, variable.highest, variable.unit)


def _refuse_outside(label: str, values: Floats, lowest: float, highest: float, unit: str) -> None:
    wild = (values < lowest) | (values > highest)
    if 2 * wild.sum() > np.isfinite(values).sum():
        raise InputError(
            f"the {label} comes to about {np.median(values[wild]):.3g} {unit}, which cannot be; "
            "check the units that the file states"
        )


def hourly_rain(amounts: Floats) -> Floats:
    """From each hour's amount, or the total since 00:00 UTC, as cells by whole days of hours.

    ERA5 gives the first and ERA5-Land the second, under the same name and attributes. So the values
    must tell: a running total never falls but at 01:00. Hours that could be either are unknown.
    """
    before = np.pad(amounts[:, :-1], ((0, 0), (1, 0)), constant_values=np.nan)
    change, hour = amounts - before, np.arange(amounts.shape[1]) % 24
    falls, rises = change < -_NOISE_MM, change > _NOISE_MM
    holds = (before > _NOISE_MM) & (change >= -_NOISE_MM)
    within_day = hour != 0

    def hours_of_day(cells: Bools) -> int:
        return len(np.unique(hour[cells.any(axis=0)]))

    grows_and_rests = (holds & rises).any() and (holds & ~rises).sum() >= _SURELY_RUNNING
    if (falls & within_day).any():
        if grows_and_rests and hours_of_day(falls) <= 4 and hours_of_day(holds) >= 20:
            raise InputError(_OTHER_TOTAL)
        return amounts
    if not (holds & within_day).any() or not (falls.any() or rises.any()):
        return amounts
    if not falls.any():
        if (holds & ~within_day).sum() > 1 and holds.sum() >= _SURELY_RUNNING:
            raise InputError(_OTHER_TOTAL)
        if holds.sum() < _SURELY_RUNNING:
            return np.where(holds & within_day, np.nan, amounts)
    # A total of nothing needs no hour before it.
    return np.where(within_day & ~(amounts <= 0), np.maximum(change, 0), amounts)


_OTHER_TOTAL = (
    "the rain looks like a running total that does not start afresh at 00:00 UTC; give each "
    "hour's amount"
)
