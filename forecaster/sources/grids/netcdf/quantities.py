"""What the variables of a NetCDF file are, by their names and units."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from forecaster.errors import InputError
from forecaster.sources.files.units import MS_PER, WIND_HEIGHT_M, to_standard_height

if TYPE_CHECKING:
    from xarray import DataArray, Dataset

_HIGHEST_SCREEN_M = 10
_HEIGHT = re.compile(r"\b(\d+(?:\.\d+)?)[ -]?(?:m|metres?|meters?)\b(?! ?(?:/|s))", re.IGNORECASE)
_EXTREME = re.compile(r"time\w*: *(max|min)", re.IGNORECASE)
_ELSEWHERE = re.compile("soil|sea_|^surface_temperature")
_AT_TEN_METRES = re.compile("[uv]10m?|10[uv]|si10|[uv]as|sfcwind", re.IGNORECASE)
_LEVEL_UNITS = {"hpa", "pa", "millibars", "millibar", "mb", "mbar"}


@dataclass(frozen=True)
class Unit:
    """Ours is `times` the file's value, `plus` so much."""

    times: float = 1.0
    plus: float = 0.0
    is_rate: bool = False


@dataclass(frozen=True, eq=False)
class Quantity:
    label: str
    standard_names: str
    names: str
    """Those of ECMWF, CMIP, WFDE5, NASA and WRF, which often come without a standard name."""
    units: Mapping[str, Unit]
    """Each key lists its spellings, the usual one first, as `_spelling` leaves them."""
    same_within: float
    """How far two files may differ through the way that each was packed."""


_DEGREES = {
    "k kelvin kelvins degk degreek degreesk": Unit(plus=-273.15),
    "degc c °c celsius degreec degreesc degreecelsius degreescelsius": Unit(),
    "degf f °f fahrenheit degreef degreesf degreefahrenheit": Unit(1 / 1.8, -32 / 1.8),
}
_SPEEDS = {
    "m/s ms-1 meter/second meters/second meterspersecond": Unit(),
    "km/h kmh-1": Unit(MS_PER["km/h"]),
    "knots knot kt": Unit(MS_PER["knots"]),
    "mph": Unit(MS_PER["mph"]),
}
_RAIN_UNITS = {
    "mm kgm-2 kg/m2 millimeters millimetres": Unit(),
    "m meters metres mofwaterequivalent": Unit(1000),
    "in inch inches": Unit(25.4),
    "mm/h mmh-1 mm/hr mmhr-1 mm/hour kgm-2h-1": Unit(is_rate=True),
    "kg/m2/s kgm-2s-1 mm/s mms-1": Unit(3600, is_rate=True),
    "m/s ms-1": Unit(3_600_000, is_rate=True),
    "mm/day mmday-1 mmd-1 mm/d": Unit(1 / 24, is_rate=True),
}

TEMPERATURE = Quantity(
    "temperature",
    "air_temperature",
    "t2m 2t var_2t tas tair t2 temp_c temperature temp",
    _DEGREES,
    0.05,
)
DEW_POINT = Quantity(
    "dew point",
    "dew_point_temperature",
    "d2m 2d var_2d tdps t2mdew dew_point_c dew_point dewpoint",
    _DEGREES,
    0.05,
)
RH = Quantity(
    "relative humidity",
    "relative_humidity",
    "r2 2r hurs rh2m rh_pct rh relative_humidity",
    {"% percent pct": Unit(), "1 fraction 0-1": Unit(100)},
    0.5,
)
SPECIFIC_HUMIDITY = Quantity(
    "specific humidity",
    "specific_humidity",
    "sh2 huss qair qv2m specific_humidity",
    {"kg/kg kgkg-1 1 g/g": Unit(), "g/kg gkg-1 1e-3": Unit(0.001)},
    5e-5,
)
PRESSURE = Quantity(
    "surface pressure",
    "surface_air_pressure air_pressure",
    "sp ps psurf psfc surface_pressure",
    {"pa": Unit(0.001), "hpa mb mbar millibar millibars": Unit(0.1), "kpa": Unit()},
    0.05,
)
RAIN = Quantity(
    "rain",
    "precipitation_amount precipitation_flux lwe_thickness_of_precipitation_amount "
    "lwe_precipitation_rate rainfall_amount rainfall_flux rainfall_rate "
    "thickness_of_rainfall_amount",
    "tp avg_tprate mtpr pr rainf prectot rain_mm precipitation precip rain",
    _RAIN_UNITS,
    0.05,
)
WIND = Quantity("wind speed", "wind_speed", "si10 sfcwind wind_ms wind wind_speed", _SPEEDS, 0.05)
EAST_WIND = Quantity(
    "eastward wind", "eastward_wind x_wind", "u10 10u uas u10m wind_e", _SPEEDS, 0.05
)
NORTH_WIND = Quantity(
    "northward wind", "northward_wind y_wind", "v10 10v vas v10m wind_n", _SPEEDS, 0.05
)
_WINDS = WIND, EAST_WIND, NORTH_WIND
QUANTITIES = TEMPERATURE, DEW_POINT, RH, SPECIFIC_HUMIDITY, PRESSURE, RAIN, *_WINDS


def find_variables(dataset: "Dataset") -> dict[Quantity, str]:
    """The name of each quantity that it has near the ground."""
    usable = {str(name): array for name, array in dataset.data_vars.items() if array.ndim >= 2}
    found = {}
    for quantity in QUANTITIES:
        near = {name: a for name, a in usable.items() if _is_near_ground(quantity, a)}
        standard = {name: str(a.attrs.get("standard_name", "unknown")) for name, a in near.items()}
        ours = quantity.standard_names.split()
        named = [name for name in near if name.lower() in quantity.names.split()]
        candidates = (
            [name for name in named if standard[name] in ours]
            or [name for name in named if not _ELSEWHERE.search(standard[name])]
            or [name for name in near if standard[name] in ours]
        )
        if len(candidates) > 1:
            raise InputError(
                f"{' and '.join(candidates)} could each be the {quantity.label}; keep one"
            )
        if candidates:
            found[quantity] = candidates[0]
    return found


def unit_of(quantity: Quantity, array: "DataArray") -> Unit:
    stated = str(array.attrs.get("units", ""))
    for spellings, unit in quantity.units.items():
        if _spelling(stated) in spellings.split():
            if quantity in _WINDS:
                return Unit(unit.times * to_standard_height(_height_m(array) or WIND_HEIGHT_M))
            return unit
    usual = ", ".join(spellings.split()[0] for spellings in quantity.units)
    has = f"is in {stated!r}" if stated else "has no units attribute"
    raise InputError(f"{array.name} {has}; {quantity.label} can be read in {usual}")


def _spelling(units: str) -> str:
    return re.sub(r"[\s_*^.()]", "", units.lower())


def _is_near_ground(quantity: Quantity, array: "DataArray") -> bool:
    """And is no hour's extreme, which has the standard name of its mean."""
    levels = (_spelling(str(c.attrs.get("units"))) in _LEVEL_UNITS for c in array.coords.values())
    high = quantity not in _WINDS and (_height_m(array) or 0) > _HIGHEST_SCREEN_M
    return not (high or any(levels) or _EXTREME.search(str(array.attrs.get("cell_methods"))))


def _height_m(array: "DataArray") -> float | None:
    """From its names or else a coordinate, which xarray gives to every variable of a file."""
    if stated := _HEIGHT.search(str(array.attrs.get("long_name"))):
        return float(stated[1])
    if _AT_TEN_METRES.fullmatch(str(array.name)):
        return WIND_HEIGHT_M
    own = str(array.encoding.get("coordinates", "")).split()
    for name, coordinate in array.coords.items():
        is_height = coordinate.attrs.get("standard_name", name) == "height" and coordinate.size == 1
        if is_height and (name in own or name in array.dims):
            return float(coordinate.item())
    return None
