"""The files of a glob as one source. They may be split by time, by variable, or both."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path

import numpy as np

from forecaster.errors import InputError
from forecaster.sources.grids.netcdf import quantities as given
from forecaster.sources.grids.netcdf.file import GridFile, open_file
from forecaster.sources.grids.netcdf.hours import variables_lacking
from forecaster.sources.grids.netcdf.joined import Joined
from forecaster.sources.grids.netcdf.leading import leading_file
from forecaster.sources.grids.netcdf.listing import Listed, hours_held, sample_days, why_unusable
from forecaster.sources.grids.source import Connect, Download, GridStore, Holdings, Wanted
from forecaster.weather.arrays import Bools
from forecaster.weather.cells import TILE_CELLS, Cells
from forecaster.weather.geometry import Geometry, same_grid
from forecaster.weather.hour_numbers import hour_number, moment_of
from forecaster.weather.land import Land
from forecaster.weather.local_time import each_day
from forecaster.weather.record import start_of, utc_day_of

# These bound the memory that reading takes. The values are those of one variable.
_VALUES_AT_ONCE, _CELLS_AT_ONCE, _DAYS_AT_ONCE = 4_000_000, 16 * TILE_CELLS, 16
_FILE = "file "


@dataclass(frozen=True)
class NetcdfFiles:
    pattern: str
    paths: Sequence[Path]
    stamps_start: bool = False
    stored: Geometry | None = None
    name = "NetCDF"

    @property
    def credit(self) -> str:
        institution = self._first[1].institution[:120]
        return f"Gridded weather by {institution}" if institution else ""

    def geometry(self) -> Geometry:
        own = self._first[1].geometry
        return self.stored if self.stored and same_grid(own, self.stored) else own

    def own_land(self) -> Bools | None:
        """Where it has a temperature, and any land where it has none, which is to show as such."""
        if given.TEMPERATURE not in self._first[1].series:
            return None
        rows, columns = np.indices(self.geometry().shape).reshape(2, -1)
        known = np.zeros(len(rows), bool)
        with open_file(self._first[0], self.stamps_start) as file:
            series = file.series[given.TEMPERATURE]
            for step in {0, len(series.hours) // 2, len(series.hours) - 1}:
                known |= np.isfinite(series.read(np.array([step]), rows, columns)[:, 0])
        if known.all() or not known.any():
            return None
        known[~known] = Land().holds(*self.geometry().centres(rows[~known], columns[~known]))
        return known.reshape(self.geometry().shape)

    def inspect(self, cells: Cells) -> Holdings:
        """Every file is opened, and some days of one area are read as a run reads them."""
        listed, areas = self._all, _areas(cells)
        area = areas[len(areas) // 2]
        problems = []
        for block in _blocks(sample_days(listed), cells, [area]):
            try:
                joined = self._join(listed, cells, area, block)
                problems += joined.disputes
                joined.through(start_of(block[-1] + timedelta(1)))
            except InputError as error:
                problems.append(str(error))
        if problems:
            raise InputError(*dict.fromkeys(problems))
        spans = [item for one in listed for item in one.spans.items()]
        newest = max(last for label, (_, last) in spans if label == given.TEMPERATURE.label)
        return Holdings(moment_of(newest), variables_lacking({label for label, _ in spans}))

    def estimate(self, wanted: Wanted) -> Download:
        return Download(0, 0, f"{hours_held(self._all)}.")

    def pull(self, wanted: Wanted, store: GridStore, connect: Connect) -> Iterator[str]:
        notes = store.notes()
        listed, problems = self._list(notes)
        yield from problems
        notes = {key: note for key, note in notes.items() if not key.startswith(_FILE)}
        notes |= {f"{_FILE}{f.path}": json.dumps([f.version, f.spans]) for f in listed}
        store.save_notes(notes)
        if lacking := why_unusable(listed):
            raise InputError(*lacking)

        days = each_day(wanted.first_day, utc_day_of(wanted.now))
        states = {day: state for day in days if (state := _state(listed, day, wanted))}
        if not states:
            yield f"{hours_held(listed)}, and none from {wanted.first_day} to {wanted.now:%Y-%m-%d}"
        due = [day for day, state in states.items() if state != notes.get(f"{day} files")]
        areas = _areas(wanted.cells)
        faults: dict[str, None] = {}
        for block in _blocks(due, wanted.cells, areas):
            disputed: set[date] = set()
            try:
                for area in areas:
                    joined = self._join(listed, wanted.cells, area, block)
                    faults |= dict.fromkeys(joined.disputes)
                    disputed |= joined.disputed_days
                    record, replacing = joined.through(wanted.now)
                    store.write(record, area, replacing=replacing)
            except InputError as error:
                faults[str(error)] = None
                disputed = set(block)
            # Such a day is read again each night, so its fault lasts until it is mended.
            notes |= {f"{day} files": "" if day in disputed else states[day] for day in block}
            store.save_notes(notes)
        yield from faults

    def _join(
        self, listed: Sequence[Listed], cells: Cells, area: slice, days: Sequence[date]
    ) -> Joined:
        joined = Joined(cells.row[area], cells.column[area], days[0], len(days))
        for one in listed:
            # The day before helps to tell a running total of rain.
            if one.reaches(days[0] - timedelta(1), len(days) + 1):
                with open_file(one.path, self.stamps_start) as file:
                    joined.add(file, one.path.name)
        return joined

    @cached_property
    def _first(self) -> tuple[Path, GridFile]:
        """The file whose grid the others must share."""
        return leading_file(self.pattern, self.paths, self.stamps_start, self.stored)

    @cached_property
    def _all(self) -> list[Listed]:
        listed, problems = self._list({})
        if problems := problems or why_unusable(listed):
            raise InputError(*problems)
        return listed

    def _list(self, notes: Mapping[str, str]) -> tuple[list[Listed], list[str]]:
        """The files that can be read, and what is wrong with the others."""
        listed, problems = [], []
        first, grid = self._first[0], self.geometry()
        for path in self.paths:
            status = path.stat()
            version = f"{status.st_size} {status.st_mtime_ns} {self.stamps_start}"
            noted, spans = json.loads(notes.get(f"{_FILE}{path}", "[0, 0]"))
            try:
                if noted != version:
                    with open_file(path, self.stamps_start) as file:
                        if not same_grid(file.geometry, grid):
                            raise InputError(f"its grid is not that of {first.name}")
                        spans = {
                            quantity.label: [int(series.hours.min()), int(series.hours.max())]
                            for quantity, series in file.series.items()
                        }
                listed.append(Listed(path, version, spans))
            except InputError as error:
                problems.append(str(error))
        return listed, problems


def _state(listed: Sequence[Listed], day: date, wanted: Wanted) -> str | None:
    """All that decides what is stored for a day; None if no file has any of it."""
    if not (versions := [(f.path.name, f.version) for f in listed if f.reaches(day, 1)]):
        return None
    ended = min(hour_number(wanted.now) - hour_number(start_of(day)), 24)
    needed = sorted(name for name, first in wanted.first_days.items() if first <= day)
    return hashlib.sha256(repr((versions, ended, needed)).encode()).hexdigest()[:16]


def _areas(cells: Cells) -> list[slice]:
    return [slice(n, n + _CELLS_AT_ONCE) for n in range(0, len(cells), _CELLS_AT_ONCE)]


def _blocks(days: Sequence[date], cells: Cells, areas: Sequence[slice]) -> Iterator[list[date]]:
    """Runs of days, each short enough to read an area at once."""
    box = max(int(np.ptp(cells.row[a]) + 1) * int(np.ptp(cells.column[a]) + 1) for a in areas)
    longest = min(max(_VALUES_AT_ONCE // (24 * box), 1), _DAYS_AT_ONCE)
    block: list[date] = []
    for day in days:
        if block and (len(block) == longest or day - block[-1] > timedelta(1)):
            yield block
            block = []
        block.append(day)
    if block:
        yield block
