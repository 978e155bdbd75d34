"""A disease's layers as CF NetCDF, on the source's own cells."""

from collections.abc import Mapping
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np

from forecaster.diseases.layers import RAIN_UNKNOWN
from forecaster.diseases.protocol import Disease
from forecaster.diseases.risk import Shortfall
from forecaster.disk.atomic import replacing_path
from forecaster.errors import ServiceError
from forecaster.models.levels import Level
from forecaster.nightly.grid_answer import CellAnswer
from forecaster.weather.arrays import Floats, Ints
from forecaster.weather.cells import Cells
from forecaster.weather.geometry import Lambert, LatLon

_DAY_ZERO = date(1970, 1, 1)
_NORTH = {"standard_name": "latitude", "units": "degrees_north"}
_EAST = {"standard_name": "longitude", "units": "degrees_east"}
_PACKED: dict[str, Any] = {"compression": "zlib", "complevel": 1}
_HINDSIGHT = (
    "Days from a backfill ({}) are scored on observed weather up to nine days after its last date. "
    "They are not what each night would have said."
)
_NOTES = (
    "Level 0 is also where there is no cell: on water, and outside the region. No data is not low "
    "risk."
)


def write_grid(
    path: Path, disease: Disease, answer: CellAnswer, attributes: Mapping[str, str]
) -> None:
    """If writing fails, a file of that name stays as it was."""
    about = disease.about
    kept = [stored.layers.get(about.key) for stored in answer.sources]
    notes = [RAIN_UNKNOWN] * any(layers and layers.rain_unknown for layers in kept)
    past = ["{} to {}".format(*s.run.dates) for s in answer.sources if s.is_backfill]
    hindsight = {"hindsight": _HINDSIGHT.format(", ".join(past))} if past else {}
    try:
        with replacing_path(path) as partial, netCDF4.Dataset(partial, "w") as file:
            file.setncatts(
                {
                    "Conventions": "CF-1.8",
                    "title": f"{about.title}: {about.measure.name}",
                    "source": f"forecaster {version('forecaster')}",
                    "disease": about.key,
                    "model_version": answer.model_version,
                    "as_of": f"{answer.as_of:%Y-%m-%dT%H:%M:%SZ}",
                    "weather": answer.store.credit or answer.store.name,
                    "comment": " ".join([*disease.field_notes(answer.field), *notes, _NOTES]),
                    **hindsight,
                    **attributes,
                }
            )
            _write_layers(file, disease, answer)
    except RuntimeError as error:
        # The library's word for a full disk.
        raise ServiceError(f"{path} could not be written: {error}") from error


def _write_layers(file: netCDF4.Dataset, disease: Disease, answer: CellAnswer) -> None:
    about, cells = disease.about, answer.store.cells
    days = np.array([(day - _DAY_ZERO).days for day in answer.dates], np.int32)
    meaning = f"date of {about.dated_by}" if about.dated_by else "local date"
    calendar = {"units": f"days since {_DAY_ZERO}", "calendar": "standard"}
    _axis(file, "time", days, standard_name="time", long_name=meaning, axis="T", **calendar)
    rows, columns = _window(cells)
    plane, placed = _write_coordinates(file, cells, rows, columns)
    shape = len(rows), len(columns)

    def variable(name: str, kind: str, fill: Any, **own: Any) -> Any:
        made = file.createVariable(
            name, kind, ("time", *plane), fill_value=fill, chunksizes=(1, *shape), **_PACKED
        )
        made.setncatts(own | placed)
        return made

    value = variable("value", "f8", np.nan, long_name=about.measure.name, units="1")
    codes, names = np.array(list(Level), np.int8), " ".join(level.label for level in Level)
    level = variable(
        "level", "i1", False, long_name="level", flag_values=codes, flag_meanings=names
    )
    flags = [
        (
            variable(
                flag.name.lower(), "i1", False, long_name=f'1 with the caveat "{flag.caveats[0]}"'
            ),
            flag.value,
        )
        for flag in (Shortfall.NO_FORECAST, Shortfall.WEATHER_MISSING)
    ]

    at = _place_in(rows, cells.row), _place_in(columns, cells.column)
    for day in range(len(days)):
        risks = answer.risks[day]
        layers = (
            (value, risks.value, np.nan),
            (level, risks.level, 0),
            *((target, risks.shortfall & bit > 0, 0) for target, bit in flags),
        )
        for target, own, elsewhere in layers:
            layer = np.full(shape, elsewhere, target.dtype)
            layer[at] = own
            target[day] = layer


def _window(cells: Cells) -> tuple[Ints, Ints]:
    """The source's rows and columns that span the cells, even across the seam of a global grid."""
    rows = np.arange(cells.row.min(), cells.row.max() + 1)
    used, geometry = np.unique(cells.column), cells.geometry
    columns = np.arange(used[0], used[-1] + 1)
    if isinstance(geometry, LatLon) and len(used) > 1:
        east, width = np.unwrap(geometry.longitudes, period=360), geometry.shape[1]
        is_global = np.isclose(abs(east[-1] - east[0]) * width / (width - 1), 360)
        gap = int(np.diff(used).argmax())
        if is_global and used[gap + 1] - used[gap] > width // 2:
            columns = np.arange(used[gap + 1], used[gap] + width + 1) % width
    return rows, columns


def _place_in(axis: Ints, numbers: Ints) -> Ints:
    order = np.argsort(axis)
    return order[np.searchsorted(axis, numbers, sorter=order)]


def _write_coordinates(
    file: netCDF4.Dataset, cells: Cells, rows: Ints, columns: Ints
) -> tuple[tuple[str, str], dict[str, str]]:
    """Returns the two dimensions, and the attributes that tie a variable to its place."""
    geometry = cells.geometry
    file.createVariable("crs", "i4").setncatts(geometry.grid_mapping)
    placed = {"grid_mapping": "crs"}
    if isinstance(geometry, LatLon):
        east = geometry.longitudes[columns]
        if not (np.diff(east) > 0).all() and not (np.diff(east) < 0).all():
            east = np.unwrap(east, period=360)
            east -= 360 * (east.max() >= 360)
        _axis(file, "latitude", geometry.latitudes[rows], axis="Y", **_NORTH)
        _axis(file, "longitude", east, axis="X", **_EAST)
        return ("latitude", "longitude"), placed

    for name, numbers in (("y", rows), ("x", columns)):
        if isinstance(geometry, Lambert):
            metres = getattr(geometry, name)[numbers]
            kind = f"projection_{name}_coordinate"
            _axis(file, name, metres, standard_name=kind, units="m", axis=name.upper())
        else:
            file.createDimension(name, len(numbers))
    centres = geometry.centres(rows[:, None], columns)
    for own, degrees in zip((_NORTH, _EAST), centres, strict=True):
        made = file.createVariable(own["standard_name"], "f8", ("y", "x"), **_PACKED)
        made.setncatts(own)
        made[:] = degrees
    return ("y", "x"), placed | {"coordinates": "latitude longitude"}


def _axis(file: netCDF4.Dataset, name: str, values: Floats | np.ndarray, **attributes: str) -> None:
    file.createDimension(name, len(values))
    axis = file.createVariable(name, values.dtype, (name,))
    axis.setncatts(attributes)
    axis[:] = values
