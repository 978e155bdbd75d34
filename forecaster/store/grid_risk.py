"""The last run's risk in every cell of the grid: what the map, the export and the API read.

Each disease is a NumPy file of (variant, date, cell), uncompressed, so that a cell and a whole
layer are both quick to read. A run writes a folder of its own and then replaces the small file that
names it, so a reader sees one whole run, and keeps it for as long as it holds it.
"""

import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from forecaster.disk.atomic import replace_file
from forecaster.errors import ServiceError
from forecaster.store.grid_codes import CODE_TYPE, CellRisks

CURRENT_FOR = timedelta(hours=36)
"""If tonight's scoring fails, last night's results still stand, but no older ones."""
_INDEX, _NIGHT = "index.json", "night"


@dataclass(frozen=True)
class Layers:
    """What is kept of one disease: a layer for each variant and date."""

    key: str
    model_version: str
    first_date: date
    days: int
    """A date is a local day or, with `About.dated_by`, the date of that stage."""
    variants: tuple[Mapping[str, str], ...] = ({},)
    """Each as the sites file's columns would give it, such as {"resistance": "MS"}."""
    usual: int = 0
    """The variant of a field of which nothing is said."""
    rain_unknown: bool = False
    """Its model reads rain, and a notable share of the cells lack much of theirs."""

    @property
    def dates(self) -> list[date]:
        return [self.first_date + timedelta(day) for day in range(self.days)]

    def column(self, day: date) -> int | None:
        column = (day - self.first_date).days
        return column if 0 <= column < self.days else None


@dataclass(frozen=True)
class GridRun:
    as_of: datetime
    cells: int
    cells_key: str
    """Of the cells that were scored. With other cells, an index means another place."""
    layers: tuple[Layers, ...]
    """A disease that is out of season or region in every cell has none."""
    dates: tuple[date, date] = (date.min, date.max)
    """The first and the last."""
    forecast_days: int = 0
    weather_had_faults: bool = False
    """Said only of a backfill."""

    @property
    def first_date(self) -> date:
        return self.dates[0]

    @property
    def last_date(self) -> date:
        return self.dates[1]


@dataclass(frozen=True)
class _Index:
    folder: str
    run: GridRun


_INDEX_TYPE = TypeAdapter(_Index)


@dataclass(frozen=True, eq=False)
class GridRisk:
    run: GridRun
    _codes: Mapping[str, NDArray[Any]]
    is_backfill: bool

    @property
    def layers(self) -> dict[str, Layers]:
        """By the disease's key."""
        return {layers.key: layers for layers in self.run.layers}

    def read(self, key: str, variant: Any = ..., column: Any = ..., cells: Any = ...) -> CellRisks:
        """Of (variant, date, cell), each cut by a number or a slice. Cells may also be an array."""
        variant, column, cells = (slice(None) if i is ... else i for i in (variant, column, cells))
        return CellRisks(np.array(self._codes[key][variant, column][..., cells]))

    def layers_of(self, key: str, variant: int) -> NDArray[Any]:
        """The codes of (date, cell), which are read from the disk only as they are used."""
        return np.asarray(self._codes[key][variant])

    def at(self, cell: int) -> dict[str, CellRisks]:
        """Each disease's (variant, date) in one cell."""
        return {key: self.read(key, cells=cell) for key in self._codes}


def risk_folder(data_dir: Path, backfill: tuple[date, date] | None = None) -> Path:
    """The night's, or that of a backfill of these dates."""
    return data_dir / "grid-risk" / ("{}_{}".format(*backfill) if backfill else _NIGHT)


def last_written(data_dir: Path) -> int | None:
    """It changes with each night's run of the grid."""
    index = risk_folder(data_dir) / _INDEX
    return index.stat().st_mtime_ns if index.exists() else None


def stored_runs(data_dir: Path) -> list[GridRisk]:
    """The night's, and then the backfills from the latest back."""
    folders = sorted(risk_folder(data_dir).parent.glob("*"), reverse=True)
    return [stored for folder in folders if folder.is_dir() and (stored := open_grid_risk(folder))]


def drop_backfills_within(data_dir: Path, first: date, last: date) -> None:
    """Those that the backfill of these dates has replaced."""
    own = risk_folder(data_dir, (first, last))
    for folder in own.parent.glob("*_*"):
        start, _, end = folder.name.partition("_")
        if folder != own and str(first) <= start and end <= str(last):
            (folder / _INDEX).unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)


def open_grid_risk(folder: Path) -> GridRisk | None:
    """The last whole run in a `risk_folder`, if any. It is cheap enough for each request."""
    while index := _read_index(folder):
        try:
            codes = {
                kept.key: np.load(_file(folder / index.folder, kept), "r")[:, : kept.days]
                for kept in index.run.layers
            }
            return GridRisk(index.run, codes, folder.name != _NIGHT)
        except (FileNotFoundError, ValueError, EOFError) as error:
            # A newer run may have taken its place this very moment.
            if _read_index(folder) == index:
                raise _damaged(folder) from error
    return None


class GridRiskWriter:
    """Whatever is not written is off season."""

    def __init__(self, files: Mapping[str, BinaryIO], run: GridRun) -> None:
        self.run = run
        """It may be replaced by one that ends on an earlier date."""
        self._files, self._cells = files, run.cells
        self._starts = {key: file.tell() for key, file in files.items()}

    def write(self, key: str, first_cell: int, risks: CellRisks) -> None:
        """Every variant and date of some cells that follow one another."""
        # Not through a memory map, where a full disk would kill the process.
        file, codes = self._files[key], np.ascontiguousarray(risks.codes)
        for layer, row in enumerate(codes.reshape(-1, codes.shape[-1])):
            file.seek(self._starts[key] + (layer * self._cells + first_cell) * codes.itemsize)
            file.write(row.data)


@contextmanager
def writing_grid_risk(folder: Path, run: GridRun) -> Iterator[GridRiskWriter]:
    """For the holder of the data folder's lock. If it fails, the run before stays."""
    _clear_unused(folder)
    own = folder / uuid.uuid4().hex
    own.mkdir(parents=True)
    try:
        with ExitStack() as stack:
            files: dict[str, BinaryIO] = {}
            for layers in run.layers:
                shape = len(layers.variants), layers.days, run.cells
                path = _file(own, layers)
                start = np.lib.format.open_memmap(path, "w+", CODE_TYPE, shape).offset
                files[layers.key] = stack.enter_context(path.open("r+b"))
                files[layers.key].seek(start)
            yield (writer := GridRiskWriter(files, run))
            for file in files.values():
                file.flush()
                os.fsync(file.fileno())
        replace_file(folder / _INDEX, _INDEX_TYPE.dump_json(_Index(own.name, writer.run)))
    finally:
        _clear_unused(folder)


def _file(run_folder: Path, layers: Layers) -> Path:
    return run_folder / f"{layers.key}.npy"


def _read_index(folder: Path) -> _Index | None:
    try:
        return _INDEX_TYPE.validate_json((folder / _INDEX).read_bytes())
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise _damaged(folder) from error


def _damaged(folder: Path) -> ServiceError:
    return ServiceError(f"{folder}: the grid's results are damaged. The next run replaces them.")


def _clear_unused(folder: Path) -> None:
    """Earlier runs, and any that was killed."""
    try:
        index = _read_index(folder)
    except ServiceError:
        index = None
    for path in folder.glob("*"):
        if path.is_dir() and not (index and path.name == index.folder):
            shutil.rmtree(path, ignore_errors=True)
