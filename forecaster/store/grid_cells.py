"""A grid's cells in a file, since finding a nation's land and time zones takes seconds."""

from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from forecaster.disk.atomic import replacing
from forecaster.weather.cells import Cells
from forecaster.weather.geometry import Curvilinear, Lambert, LatLon

_GEOMETRIES = {kind.__name__: kind for kind in (LatLon, Lambert, Curvilinear)}
_OF_GEOMETRY = "geometry_"


def save_cells(path: Path, cells: Cells) -> None:
    arrays = {f.name: getattr(cells, f.name) for f in fields(cells) if f.name != "geometry"}
    with replacing(path) as file:
        np.savez(file, **arrays, **_as_arrays(cells.geometry))


def load_cells(path: Path) -> Cells:
    """Read once in each process, for as long as the file stays the same."""
    status = path.stat()
    return _load(path, status.st_ino, status.st_mtime_ns)


def _as_arrays(geometry: Any) -> dict[str, Any]:
    values = {_OF_GEOMETRY + f.name: getattr(geometry, f.name) for f in fields(geometry)}
    return {"kind": type(geometry).__name__, **values}


@lru_cache(maxsize=2)
def _load(path: Path, *_version: int) -> Cells:
    with np.load(path) as file:
        saved = {name: array if array.ndim else array.item() for name, array in file.items()}
    own = [name for name in saved if name.startswith(_OF_GEOMETRY)]
    geometry = _GEOMETRIES[saved.pop("kind")](*(saved.pop(name) for name in own))
    return Cells(geometry, zone_names=tuple(saved.pop("zone_names").tolist()), **saved)
