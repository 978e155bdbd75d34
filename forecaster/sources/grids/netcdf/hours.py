"""From the quantities that files give to the variables of a record."""

from collections.abc import Collection, Mapping

import numpy as np

from forecaster.errors import InputError
from forecaster.sources.grids.netcdf import quantities as given
from forecaster.sources.grids.netcdf.quantities import Quantity
from forecaster.sources.rain_sums import NOISE_MM, never_eases
from forecaster.weather.arrays import Bools, Floats
from forecaster.weather.humidity import relative_humidity_from_specific_humidity
from forecaster.weather.variables import DEW_POINT, RAIN, RH, TEMPERATURE, VARIABLES, WIND, Variable

_DIRECT = {
    given.TEMPERATURE: TEMPERATURE,
    given.DEW_POINT: DEW_POINT,
    given.RH: RH,
    given.RAIN: RAIN,
    given.WIND: WIND,
}
_FOR_RH = given.TEMPERATURE, given.SPECIFIC_HUMIDITY, given.PRESSURE
_HUMIDITIES = (given.DEW_POINT,), (given.RH,), _FOR_RH
# Each way to a variable, with all the quantities that it takes.
_GIVEN_BY: dict[Variable, tuple[tuple[Quantity, ...], ...]] = {
    TEMPERATURE: ((given.TEMPERATURE,),),
    DEW_POINT: _HUMIDITIES,
    RH: _HUMIDITIES,
    RAIN: ((given.RAIN,),),
    WIND: ((given.WIND,), (given.EAST_WIND, given.NORTH_WIND)),
}
# Hourly amounts of real rain do not go this many cell-hours without once easing.
_SURELY_RUNNING = 48
_PRESSURES_KPA = 30, 115


def as_variables(found: Mapping[Quantity, Floats]) -> dict[str, Floats]:
    values = {variable.name: found[q] for q, variable in _DIRECT.items() if q in found}
    _refuse_wrong_units(values)
    if given.RAIN in found:
        rain = found[given.RAIN]
        values[RAIN.name] = np.where((rain < 0) & (rain > -5 * NOISE_MM), 0.0, rain)

    def add(name: str, derived: Floats) -> None:
        _refuse_wrong_units({name: derived})
        values[name] = np.where(np.isnan(own := values.get(name, derived)), derived, own)

    if given.EAST_WIND in found and given.NORTH_WIND in found:
        add(WIND.name, np.hypot(found[given.EAST_WIND], found[given.NORTH_WIND]))
    if all(part in found for part in _FOR_RH):
        temp, specific, pressure = (found[part] for part in _FOR_RH)
        _refuse_outside(given.PRESSURE.label, pressure, *_PRESSURES_KPA, "kPa")
        temp = np.where(TEMPERATURE.implausible(temp), np.nan, temp)
        rh = relative_humidity_from_specific_humidity(temp, specific, pressure)
        add(RH.name, np.where(np.isnan(values.get(DEW_POINT.name, np.nan)), rh, np.nan))
    return values


def hours_given(spanned: Mapping[Quantity, Bools]) -> dict[str, Bools]:
    """The hours of each variable for which files have all that it is made from."""
    hours: dict[str, Bools] = {}
    for variable, ways in _GIVEN_BY.items():
        for way in (way for way in ways if all(quantity in spanned for quantity in way)):
            whole = np.logical_and.reduce([spanned[quantity] for quantity in way])
            hours[variable.name] = whole | hours.get(variable.name, False)
    return hours


def variables_lacking(labels: Collection[str]) -> list[str]:
    """Those that the quantities with these labels cannot give."""
    return [
        variable.name
        for variable, ways in _GIVEN_BY.items()
        if not any(all(quantity.label in labels for quantity in way) for way in ways)
    ]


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
    falls, rises = change < -NOISE_MM, change > NOISE_MM
    holds = (before > NOISE_MM) & (change >= -NOISE_MM)
    within_day = hour != 0
    if never_eases(change[(falls | holds) & within_day]):
        falls &= ~within_day

    def hours_of_day(cells: Bools) -> int:
        return len(np.unique(hour[cells.any(axis=0)]))

    grows_and_rests = (holds & rises).any() and (holds & ~rises).sum() >= _SURELY_RUNNING
    if (falls & within_day).any():
        if grows_and_rests and hours_of_day(falls) <= 4 and hours_of_day(holds) >= 20:
            raise InputError(_OTHER_TOTAL)
        return amounts
    # Nothing shows these to be hourly, and without the hour before one may be a whole day's rain.
    sure = np.where(within_day & np.isnan(before) & (amounts > NOISE_MM), np.nan, amounts)
    if not (holds & within_day).any() or not (falls.any() or rises.any()):
        return sure
    if not falls.any():
        if (holds & ~within_day).sum() > 1 and holds.sum() >= _SURELY_RUNNING:
            raise InputError(_OTHER_TOTAL)
        if holds.sum() < _SURELY_RUNNING:
            return np.where(holds & within_day, np.nan, sure)
    # A total of nothing needs no hour before it.
    return np.where(within_day & ~(amounts <= 0), np.maximum(change, 0), amounts)


_OTHER_TOTAL = (
    "the rain looks like a running total that does not start afresh at 00:00 UTC; give each "
    "hour's amount"
)
