"""Where and when the values of a NetCDF variable are."""

import math
import re
from typing import TYPE_CHECKING

import numpy as np

from forecaster.errors import InputError
from forecaster.weather.arrays import Ints, Times
from forecaster.weather.geometry import Curvilinear, LatLon
from forecaster.weather.hour_numbers import moment_of

if TYPE_CHECKING:
    from xarray import DataArray, Dataset

_NAMES = {
    "latitude": ("lat", "latitude", "xlat", "nav_lat", "degrees_north", "degree_north"),
    "longitude": ("lon", "longitude", "xlong", "nav_lon", "degrees_east", "degree_east"),
}
# The whole world at a tenth of a degree has 6.5 million.
MOST_CELLS = 10_000_000
_INSTANT = re.compile(r"time\w*: *point")


def find_grid(dataset: "Dataset", array: "DataArray") -> tuple[LatLon | Curvilinear, list[str]]:
    """With the dimensions of its rows and columns."""
    north, east = (_coordinate(dataset, array, axis) for axis in _NAMES)
    if (cells := math.prod({**north.sizes, **east.sizes}.values())) > MOST_CELLS:
        raise InputError(f"its grid has {cells:,} cells, and at most {MOST_CELLS:,} can be read")
    if north.ndim == east.ndim == 1 and north.dims != east.dims:
        kind: type[LatLon | Curvilinear] = LatLon
        dimensions = [*north.dims, *east.dims]
        steps = np.diff(north.values), np.diff(np.unwrap(east.values, period=360))
        if not all((step > 0).all() or (step < 0).all() for step in steps):
            raise InputError("its latitudes or longitudes are not in order")
    elif north.ndim == 2 and set(north.dims) == set(east.dims):
        kind, dimensions, east = Curvilinear, list(north.dims), east.transpose(*north.dims)
    else:
        raise InputError(f"{array.name} is for a list of places, and not a grid")
    latitudes, longitudes = north.values.astype(np.float64), east.values.astype(np.float64)
    if not (latitudes.size and (abs(latitudes) <= 90).all() and (abs(longitudes) <= 720).all()):
        raise InputError("some of its latitudes or longitudes are missing, or are not in degrees")
    return kind(latitudes, longitudes), list(map(str, dimensions))


def _coordinate(dataset: "Dataset", array: "DataArray", axis: str) -> "DataArray":
    for name, variable in dataset.variables.items():
        said = str(name).lower(), variable.attrs.get("standard_name"), variable.attrs.get("units")
        is_ours = 0 < variable.ndim <= 3 and set(variable.dims) <= set(array.dims)
        if is_ours and any(str(word) in _NAMES[axis] for word in said):
            # WRF repeats its coordinates for every hour.
            return dataset[name][0] if variable.ndim == 3 else dataset[name]
    raise InputError(f"it gives no {axis} for the cells of {array.name}")


def find_time(array: "DataArray") -> "DataArray":
    """ECMWF's `time` may be when a forecast began, so `valid_time` comes first."""
    times: dict[str, DataArray] = {
        str(name): c for name, c in array.coords.items() if c.dtype.kind == "M"
    }
    for name, time in sorted(
        times.items(), key=lambda item: (item[0] != "valid_time", -item[1].ndim)
    ):
        if time.ndim > 1:
            raise InputError(f"its {name} has {time.ndim} dimensions; give one series of hours")
        if time.attrs.get("standard_name") != "forecast_reference_time" or len(times) == 1:
            return time
    raise InputError(
        f'{array.name} has no time in "hours since ..." or the like, on the standard calendar'
    )


def hour_ends(dataset: "Dataset", array: "DataArray", stamps_start: bool) -> Ints:
    """As hours since 1970. A time within an hour, such as its middle, belongs to that hour."""
    time = find_time(array)
    minutes = _minutes(time.values.reshape(-1))
    steps = np.diff(np.sort(minutes))
    if len(steps) and steps.min() == 0:
        raise InputError("it has some of its times twice")
    if len(steps):
        refuse_other_than_hourly(int(steps.min()))

    bounds = time.attrs.get("bounds") or time.encoding.get("bounds")
    if _INSTANT.search(str(array.attrs.get("cell_methods"))):
        pass
    elif bounds in dataset.variables and dataset[bounds].dtype.kind == "M":
        edges = _minutes(dataset[bounds].transpose(*time.dims, ...).values.reshape(-1, 2))
        if longest := int(np.ptp(edges, axis=1).max(initial=0)):
            refuse_other_than_hourly(longest)
        minutes = edges.max(axis=1)
    elif stamps_start:
        minutes = minutes // 60 * 60 + 60
    return -(-minutes // 60)


def refuse_other_than_hourly(minutes: int) -> None:
    if minutes < 60:
        raise InputError(f"it has a value every {minutes} minutes; average it to hours first")
    if minutes > 60:
        every = {24 * 60: "daily values"}.get(minutes, f"one value in {minutes / 60:g} hours")
        raise InputError(f"it has {every}, and the models need hourly weather")


def hour_in_words(hour: int) -> str:
    return f"{moment_of(int(hour)):%Y-%m-%d %H:%M} UTC"


def _minutes(times: Times) -> Ints:
    """To the nearest, since times in fractions of a day miss the hour by a little."""
    if np.isnat(times).any():
        raise InputError("some of its times are missing")
    return (times.astype("datetime64[s]").astype(np.int64) + 30) // 60
