"""Zarr arrays of days by cells by 24 hours, with one chunk for each day and tile.

Zarr describes them, and any Zarr reader opens them. The chunks are read and written here: the
library's own way costs several times as much for each, and does not flush them to the disk.
"""

import logging
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forecaster.disk.atomic import replace_file
from forecaster.weather.arrays import Bools, Floats, Ints
from forecaster.weather.cells import TILE_CELLS
from forecaster.weather.variables import Variable

log = logging.getLogger(__name__)

Codes = NDArray[np.signedinteger[Any]]
"""Values as whole numbers of a variable's last decimal. The lowest number means unknown."""

_DAY_ZERO, _DAYS = date(1900, 1, 1), 110_000
_DAMAGED = "damaged"
_BLOSC: dict[str, Any] = {"cname": "lz4", "clevel": 5}


@cache
def code_type(variable: Variable) -> np.dtype[Any]:
    return np.dtype("<i2" if variable.highest * 10**variable.decimals < 2**15 else "<i4")


@cache
def unknown_code(variable: Variable) -> int:
    return int(np.iinfo(code_type(variable)).min)


def encode(variable: Variable, values: Floats) -> Codes:
    """To the decimals that a station's value keeps. What is implausible becomes unknown."""
    plausible = (values >= variable.lowest) & (values <= variable.highest)
    steps = np.where(plausible, np.rint(values * 10.0**variable.decimals), unknown_code(variable))
    return steps.astype(code_type(variable))


def decode(variable: Variable, codes: Codes) -> Floats:
    values = np.empty(codes.shape)
    # A few rows at a time stay in the processor's cache for the second step.
    for rows in (slice(start, start + 32) for start in range(0, len(codes), 32)):
        np.divide(codes[rows], 10.0**variable.decimals, out=values[rows])
        np.copyto(values[rows], np.nan, where=codes[rows] == unknown_code(variable))
    return values


@dataclass(frozen=True)
class DayArray:
    """Hour 0 of a day ends at 01:00 UTC. A chunk that is not there is unknown."""

    path: Path
    variable: Variable
    cells: int

    def read(self, numbers: Ints, first_day: date, days: int) -> Codes:
        """As cells by hours."""
        codes = np.empty((len(numbers), days * 24), code_type(self.variable))
        # A cell's day is copied as one item, which is several times quicker.
        whole_day = np.dtype((np.void, 24 * codes.itemsize))
        by_day = codes.view(whole_day)
        unknown = np.full(24, unknown_code(self.variable), codes.dtype).view(whole_day)
        for tile, here, there in _by_tile(numbers):
            for day in range(days):
                chunk = self._chunk(first_day + timedelta(day), tile)
                by_day[here, day] = unknown if chunk is None else chunk.view(whole_day)[there, 0]
        return codes

    def write(self, numbers: Ints, day: date, codes: Codes, replaced: Bools | bool = False) -> None:
        """One day, as cells by 24 hours. Unknowns are stored only in `replaced` hours."""
        unknown = unknown_code(self.variable)
        for tile, here, there in _by_tile(numbers):
            known = codes[here] != unknown
            if not (known.any() or (np.any(replaced) and self._file(day, tile).exists())):
                continue
            self._describe()
            before = self._chunk(day, tile)
            chunk = np.full(self._shape, unknown, codes.dtype) if before is None else before.copy()
            chunk[there] = np.where(known | replaced, codes[here], chunk[there])
            if before is None or not np.array_equal(chunk, before):
                replace_file(self._file(day, tile), _codec().encode(chunk))

    def days(self) -> list[date]:
        names = (path.name for path in self.path.glob("c/*"))
        return sorted(_DAY_ZERO + timedelta(int(name)) for name in names if name.isdecimal())

    def damaged_days(self) -> list[date]:
        """Those in which a reader has found a chunk that it could not read."""
        return [day for day in self.days() if (self._folder(day) / _DAMAGED).exists()]

    def clear_damage(self) -> None:
        for day in self.days():
            (self._folder(day) / _DAMAGED).unlink(missing_ok=True)

    def remove(self, day: date) -> None:
        shutil.rmtree(self._folder(day), ignore_errors=True)

    @property
    def _shape(self) -> tuple[int, int]:
        return min(TILE_CELLS, self.cells), 24

    def _folder(self, day: date) -> Path:
        return self.path / f"c/{(day - _DAY_ZERO).days}"

    def _file(self, day: date, tile: int) -> Path:
        return self.path / f"c/{(day - _DAY_ZERO).days}/{tile}/0"

    def _chunk(self, day: date, tile: int) -> Codes | None:
        try:
            stored = self._file(day, tile).read_bytes()
            # Blosc trusts the length in its header.
            if int.from_bytes(stored[12:16], "little") != len(stored) or not stored:
                raise ValueError
            content = _codec().decode(stored)
            return np.frombuffer(content, code_type(self.variable)).reshape(self._shape)
        except FileNotFoundError:
            return None
        except (RuntimeError, ValueError):
            log.warning("%s is damaged, so its hours count as missing.", self._file(day, tile))
            with suppress(OSError):
                self._file(day, tile).replace(self._folder(day) / _DAMAGED)
            return None

    def _describe(self) -> None:
        if (self.path / "zarr.json").exists():
            return
        import zarr
        from zarr.codecs import BloscCodec

        zarr.create_array(
            self.path,
            shape=(_DAYS, self.cells, 24),
            chunks=(1, *self._shape),
            dtype=code_type(self.variable),
            fill_value=unknown_code(self.variable),
            compressors=BloscCodec(**_BLOSC, shuffle="shuffle"),
            dimension_names=("day", "cell", "hour"),
            attributes={
                "units": self.variable.unit,
                "scale_factor": 10.0**-self.variable.decimals,
                "day_0": _DAY_ZERO.isoformat(),
            },
        )


@cache
def _codec() -> Any:
    from numcodecs import Blosc, blosc

    # The tiles already have a process for each core.
    blosc.use_threads = False
    return Blosc(**_BLOSC, shuffle=Blosc.SHUFFLE)


def _by_tile(numbers: Ints) -> Iterator[tuple[int, slice | Ints, slice | Ints]]:
    """Each tile, with where its cells are among `numbers` and in its chunks."""
    tiles, places = np.divmod(numbers, TILE_CELLS)
    order = np.argsort(tiles, kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(tiles[order])) + 1):
        if len(group):
            yield int(tiles[group[0]]), _as_slice(group), _as_slice(places[group])


def _as_slice(index: Ints) -> slice | Ints:
    return slice(index[0], index[-1] + 1) if (np.diff(index) == 1).all() else index
