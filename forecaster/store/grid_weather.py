"""A grid's observed hours and its forecast, in the data folder.

Each chunk is replaced whole, and the ledger only after the chunks that it speaks of. So a run
that is killed, or fills the disk, leaves true values, and the next fetches what was not noted.
"""

import errno
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any, Self

import numpy as np

from forecaster.disk.atomic import replace_file
from forecaster.settings.grid import GridSettings
from forecaster.store.grid_arrays import DayArray, decode, encode
from forecaster.store.grid_cells import load_cells, save_cells
from forecaster.weather.arrays import Bools, Ints
from forecaster.weather.cells import Cells, Selection
from forecaster.weather.geometry import Geometry, same_grid
from forecaster.weather.record import HourlyRecord
from forecaster.weather.variables import VARIABLES

EVERY_CELL = slice(None)
_RESERVE_BYTES = 200_000_000
_OBSERVED = "observed"
_RUN = "%Y%m%dT%H%M%S"


@dataclass(frozen=True)
class GridWeather:
    """It holds only a path, so it is cheap to send to another process."""

    path: Path

    @classmethod
    def of(cls, data_dir: Path, settings: GridSettings) -> Self:
        """Each source and region has its own folder, so that a change of either mixes nothing."""
        region = json.dumps([settings.source, settings.bounds, settings.states])
        return cls(data_dir / "grid" / "weather" / hashlib.sha256(region.encode()).hexdigest()[:12])

    @property
    def exists(self) -> bool:
        return (self.path / "cells.npz").exists()

    def create(
        self, cells: Cells, name: str = "Simulated", credit: str = "", may_top_out: bool = False
    ) -> None:
        """Start afresh. `name` and `credit` are the source's."""
        (self.path / "cells.npz").unlink(missing_ok=True)
        if self.path.exists():
            shutil.rmtree(self.path)
        self._save("source", {"name": name, "credit": credit, "may_top_out": may_top_out})
        save_cells(self.path / "cells.npz", cells)

    @property
    def geometry(self) -> Geometry | None:
        return self.cells.geometry if self.exists else None

    def make_way_for(self, geometry: Geometry) -> None:
        """Set the stored weather aside, and bring back any of this grid that once was."""
        earlier = map(GridWeather, sorted(self.path.parent.glob(f"{self.path.name}-*")))
        ours = next((e for e in earlier if e.geometry and same_grid(e.geometry, geometry)), None)
        if self.exists:
            self.path.rename(f"{self.path}-{uuid.uuid4().hex[:8]}")
        if ours:
            shutil.rmtree(self.path, ignore_errors=True)
            ours.path.rename(self.path)

    @property
    def cells(self) -> Cells:
        return load_cells(self.path / "cells.npz")

    @property
    def key(self) -> str:
        return self.cells.key

    @property
    def name(self) -> str:
        return str(self._load("source")["name"])

    @property
    def credit(self) -> str:
        return str(self._load("source")["credit"])

    @property
    def may_top_out(self) -> bool:
        """Whether its RH may stop short of saturation, as a sensor's may. A user's files may."""
        return bool(self._load("source").get("may_top_out"))

    def numbers(self, cells: Selection) -> Ints:
        if isinstance(cells, slice):
            return np.arange(*cells.indices(len(self.cells)))
        return np.asarray(cells, np.int64)

    def write(
        self,
        record: HourlyRecord,
        cells: Selection = EVERY_CELL,
        issued: datetime | None = None,
        replacing: Mapping[str, Bools] | None = None,
    ) -> None:
        """Observed hours or, with `issued`, that forecast's. A NaN leaves what is stored.

        The record has a row for each of `cells`. A forecast is not read until `use_forecast`.
        `replacing` gives, by variable, the hours in which a NaN is stored too.
        """
        self._leave_room()
        numbers = self.numbers(cells)
        for name in dict.fromkeys([*record.values, *(replacing or ())]):
            array, values = self.array(name, issued), record.values[name]
            replaced = (replacing or {}).get(name, np.zeros(record.hours, bool)).reshape(-1, 24)
            for day in range(record.days):
                codes = encode(array.variable, values[:, day * 24 : day * 24 + 24])
                array.write(numbers, record.first_day + timedelta(day), codes, replaced[day])

    def read(
        self,
        cells: Selection,
        first_day: date,
        days: int,
        issued: datetime | None = None,
        names: Collection[str] = VARIABLES,
    ) -> HourlyRecord:
        """As it was written. A number of -1, which is no cell, has no weather."""
        numbers = self.numbers(cells)
        values = {
            name: decode(VARIABLES[name], self.array(name, issued).read(numbers, first_day, days))
            for name in self.variables(issued)
            if name in names
        }
        if not values:
            return HourlyRecord.empty(first_day, days, len(numbers))
        return HourlyRecord.from_arrays(first_day, **values)

    def array(self, name: str, issued: datetime | None = None) -> DayArray:
        return DayArray(self._group(issued) / name, VARIABLES[name], len(self.cells))

    def variables(self, issued: datetime | None = None) -> list[str]:
        return [name for name in VARIABLES if (self._group(issued) / name).exists()]

    @property
    def issued(self) -> datetime | None:
        """When the forecast in use was made."""
        run = self._load("forecast").get("run")
        return datetime.strptime(run, _RUN).replace(tzinfo=UTC) if run else None

    def use_forecast(self, issued: datetime) -> None:
        """Make this the forecast that is read. The one before stays, for whoever is reading it."""
        before = self.issued
        if before == issued.replace(microsecond=0):
            return
        self._save("forecast", {"run": self._group(issued).name})
        kept = [self._group(run) for run in (before, issued) if run]
        for folder in self.path.glob("forecasts/*"):
            if folder not in kept:
                shutil.rmtree(folder)

    def notes(self) -> dict[str, str]:
        """The ledger: what the source has noted of what it wrote, to know what is new."""
        try:
            return self._load("ledger")
        except ValueError:
            # Without it everything is fetched again, which mends it.
            return {}

    def save_notes(self, notes: Mapping[str, str]) -> None:
        self._save("ledger", notes)

    def _leave_room(self) -> None:
        """The database, the map and the mail that tells of a full disk need some too."""
        disk = shutil.disk_usage(self.path)
        if disk.free < min(_RESERVE_BYTES, disk.total // 50):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self.path))

    def _group(self, issued: datetime | None) -> Path:
        return self.path / (f"forecasts/{issued.astimezone(UTC):{_RUN}}" if issued else _OBSERVED)

    def _load(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.path / f"{name}.json").read_bytes()))
        except FileNotFoundError:
            return {}

    def _save(self, name: str, content: Mapping[str, Any]) -> None:
        replace_file(self.path / f"{name}.json", json.dumps(content).encode())
