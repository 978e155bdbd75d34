"""One NetCDF file."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from forecaster.errors import InputError
from forecaster.sources.grids.netcdf.axes import find_grid, find_time, hour_ends
from forecaster.sources.grids.netcdf.quantities import Quantity, Unit, find_variables, unit_of
from forecaster.weather.arrays import Floats, Ints
from forecaster.weather.geometry import Curvilinear, LatLon, same_grid

if TYPE_CHECKING:
    from xarray import DataArray, Dataset

# Older ERA5 files keep final and preliminary hours apart along it, and each hour is in one.
_VERSION = "expver"
# Beyond it lies the value that NetCDF gives what was never written.
_LARGEST = 1e19


@dataclass(frozen=True)
class Series:
    """A variable, not yet read."""

    array: "DataArray"
    time: str | None
    """Its dimension. A file of one hour may have none."""
    rows: str
    columns: str
    hours: Ints
    """When each ends, in hours since 1970."""
    unit: Unit

    def read(self, steps: Ints, row: Ints, column: Ints) -> Floats:
        """In our units, as cells by `steps`."""
        top, left, first = row.min(), column.min(), steps.min()
        box = {self.rows: slice(top, row.max() + 1), self.columns: slice(left, column.max() + 1)}
        if self.time:
            box[self.time] = slice(first, steps.max() + 1)
        block = self.array.isel(box).load()
        if _VERSION in block.dims:
            block = block.sortby(_VERSION)
        order = [name for name in (_VERSION, self.time) if name in block.dims]
        shape = (
            block.sizes.get(_VERSION, 1),
            -1,
            block.sizes[self.rows],
            block.sizes[self.columns],
        )
        versions = block.transpose(*order, self.rows, self.columns).values.reshape(shape)
        values = np.full((len(steps), len(row)), np.nan)
        for version in versions[::-1, :, row - top, column - left][:, steps - first]:
            np.copyto(values, version, where=abs(version) < _LARGEST)
        return np.asarray(values.T * self.unit.times + self.unit.plus)


@dataclass(frozen=True)
class GridFile:
    geometry: LatLon | Curvilinear
    series: Mapping[Quantity, Series]
    institution: str

    @classmethod
    def of(cls, dataset: "Dataset", stamps_start: bool) -> Self:
        series, grids = {}, []
        for quantity, name in find_variables(dataset).items():
            array = dataset[name]
            geometry, (rows, columns) = find_grid(dataset, array)
            time = next(map(str, find_time(array).dims), None)
            others = [d for d in array.dims if d not in (time, rows, columns, _VERSION)]
            if many := [d for d in others if array.sizes[d] != 1]:
                raise InputError(f"{name} has several values of {many[0]} for an hour; keep one")
            hours, unit = hour_ends(dataset, array, stamps_start), unit_of(quantity, array)
            if not len(hours):
                raise InputError("it has no hours")
            series[quantity] = Series(array.squeeze(others), time, rows, columns, hours, unit)
            grids.append(geometry)
        if not grids:
            raise InputError(
                "it has no temperature, humidity, rain or wind near the ground that can be told by "
                "its name or standard_name"
            )
        if not all(same_grid(grids[0], other) for other in grids[1:]):
            raise InputError("its variables are on different grids")
        return cls(grids[0], series, " ".join(str(dataset.attrs.get("institution", "")).split()))


@contextmanager
def open_file(path: Path, stamps_start: bool) -> Iterator[GridFile]:
    """Whatever is wrong with it, also while it is read, is an `InputError` that names it."""
    import xarray

    try:
        _refuse_cut_off(path)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", xarray.SerializationWarning)
            dataset = xarray.open_dataset(
                path, engine="netcdf4", decode_timedelta=False, cache=False
            )
        with dataset:
            yield GridFile.of(dataset, stamps_start)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    except (OSError, RuntimeError, ValueError, OverflowError) as error:
        cause = getattr(error, "strerror", None) or str(error).partition(". ")[0]
        raise InputError(f"{path.name}: it cannot be read as NetCDF ({cause})") from None


def _refuse_cut_off(path: Path) -> None:
    """The library reads the lost end of a classic file as zeros, which unpack to fair weather."""
    import netCDF4

    with path.open("rb") as file:
        start = file.read(4)
    if kind := {b"PK\x03\x04": "a zip archive; unpack", b"GRIB": "GRIB; convert"}.get(start):
        raise InputError(f"it is {kind} it first")
    if start.startswith(b"CDF"):
        with netCDF4.Dataset(path) as dataset:
            needed = sum(v.size * np.dtype(v.dtype).itemsize for v in dataset.variables.values())
        if path.stat().st_size < needed:
            raise InputError("it is cut off, as by a download that has not finished")
