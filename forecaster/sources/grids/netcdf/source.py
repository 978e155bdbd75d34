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
from forecaster.sources.grids.netcdf.axes import refuse_other_than_hourly
from forecaster.sources.grids.netcdf.file import GridFile, open_file, same_grid
from forecaster.sources.grids.netcdf.hours import as_variables, hourly_rain, hours_given
from forecaster.sources.grids.netcdf.quantities import Quantity
from forecaster.sources.grids.source import Connect, Download, GridStore, Wanted
from forecaster.weather.arrays import Bools, Floats
from forecaster.weather.cells import Cells
from forecaster.weather.geometry import Curvilinear, LatLon
from forecaster.weather.land import Land
from forecaster.weather.past_forecasts import hour_number, moment_of
from forecaster.weather.record import HourlyRecord, Origin, start_of, utc_day_of

# Of one variable at a time, which bounds the memory that reading takes.
_VALUES_AT_ONCE = 8_000_000
_FILE = "file "


@dataclass(frozen=True)
class _Listed:
    """What the ledger knows of a file, so that one that has not changed need not be opened."""

    path: Path
    version: str
    spans: Mapping[str, Sequence[int]]
    """By the label of each quantity, when its first and last hours end, in hours since 1970."""

    def reaches(self, first_day: date, days: int) -> bool:
        """With the hour before, which a running total needs."""
        start = hour_number(start_of(first_day))
        return any(a <= start + 24 * days and b >= start for a, b in self.spans.values())


@dataclass(frozen=True)
class NetcdfFiles:
    pattern: str
    paths: Sequence[Path]
    stamps_start: bool = False
    name = "NetCDF"

    @property
    def credit(self) -> str:
        institution = self._first[1].institution[:120]
        return f"Gridded weather by {institution}" if institution else ""

    def geometry(self) -> LatLon | Curvilinear:
        return self._first[1].geometry

    def own_land(self) -> Bools | None:
        """Where it has a temperature, and any land where it has none, which is to show as such."""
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

    def estimate(self, wanted: Wanted) -> Download:
        listed, problems = self._list({})
        if problems := problems or _lacking(listed):
            raise InputError(*problems)
        first, last = (
            pick(h for f in listed for s in f.spans.values() for h in s) for pick in (min, max)
        )
        files = f"{len(listed)} files hold" if len(listed) > 1 else "The file holds"
        return Download(0, 0, f"{files} the hours from {_told(first)} to {_told(last)}.")

    def pull(self, wanted: Wanted, store: GridStore, connect: Connect) -> Iterator[str]:
        notes = store.notes()
        listed, problems = self._list(notes)
        yield from problems
        notes = {key: note for key, note in notes.items() if not key.startswith(_FILE)}
        notes |= {f"{_FILE}{f.path}": json.dumps([f.version, f.spans]) for f in listed}
        store.save_notes(notes)
        if lacking := _lacking(listed):
            raise InputError(*lacking)

        due = {}
        for number in range((utc_day_of(wanted.now) - wanted.first_day).days + 1):
            day = wanted.first_day + timedelta(number)
            if (state := _state(listed, day, wanted)) and state != notes.get(f"{day} files"):
                due[day] = state
        faults: dict[str, None] = {}
        for days in _blocks(list(due), wanted.cells):
            try:
                record, spanned = self._read(listed, wanted.cells, days[0], len(days))
            except InputError as error:
                faults[str(error)] = None
                continue
            past = np.arange(record.hours) < record.hours_through(wanted.now)
            store.write(record.keep(past), replacing={n: h & past for n, h in spanned.items()})
            notes |= {f"{day} files": due[day] for day in days}
            store.save_notes(notes)
        yield from faults

    @cached_property
    def _first(self) -> tuple[Path, GridFile]:
        """The first file with a temperature, whose grid the others must share."""
        problems = [] if self.paths else [f"{self.pattern}: no such file"]
        for path in self.paths:
            try:
                with open_file(path, self.stamps_start) as file:
                    if given.TEMPERATURE in file.series:
                        return path, file
            except InputError as error:
                problems.append(str(error))
        raise InputError(*problems[:3] or [f"{self.pattern}: {_NO_TEMPERATURE}"])

    def _list(self, notes: Mapping[str, str]) -> tuple[list[_Listed], list[str]]:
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
                listed.append(_Listed(path, version, spans))
            except InputError as error:
                problems.append(str(error))
        return listed, problems

    def _read(
        self, listed: Sequence[_Listed], cells: Cells, first_day: date, days: int
    ) -> tuple[HourlyRecord, dict[str, Bools]]:
        """With the hours that the files have of each variable, whether or not they hold values."""
        # The day before helps to tell a running total of rain.
        eve = first_day - timedelta(1)
        start, width = hour_number(start_of(eve)) + 1, 24 * (days + 1)
        found: dict[Quantity, Floats] = {}
        spanned: dict[Quantity, Bools] = {}
        are_rates = True
        for one in (one for one in listed if one.reaches(eve, days + 1)):
            with open_file(one.path, self.stamps_start) as file:
                for quantity, series in file.series.items():
                    columns = series.hours - start
                    first = 0 if quantity is given.RAIN else 24
                    if not len(steps := np.flatnonzero((columns >= first) & (columns < width))):
                        continue
                    if quantity not in found:
                        found[quantity] = np.full((len(cells), width), np.nan)
                        spanned[quantity] = np.zeros(width, bool)
                    at, values = columns[steps], series.read(steps, cells.row, cells.column)
                    other = found[quantity][:, at]
                    if (differs := (abs(values - other) > quantity.same_within).any(axis=0)).any():
                        raise InputError(
                            f"another file gives a different {quantity.label} for "
                            f"{_told(start + at[differs].min())}; remove the outdated one"
                        )
                    found[quantity][:, at] = np.where(np.isnan(other), values, other)
                    spanned[quantity][at] = True
                    are_rates &= quantity is not given.RAIN or series.unit.is_rate
        try:
            if given.RAIN in found and not are_rates:
                found[given.RAIN] = hourly_rain(found[given.RAIN])
            hours = as_variables({quantity: array[:, 24:] for quantity, array in found.items()})
        except InputError as error:
            raise InputError(f"{self.pattern}: {error}") from None
        record = HourlyRecord.empty(first_day, days, len(cells)).with_values(
            Origin.OBSERVED, **hours
        )
        return record, hours_given({q: had[24:] for q, had in spanned.items()})


_NO_TEMPERATURE = "no variable is the air temperature near the ground, by its name or standard_name"


def _lacking(listed: Sequence[_Listed]) -> list[str]:
    """Why these files, taken together, cannot be scored."""
    labels = {label for one in listed for label in one.spans}
    spans = [s for one in listed if (s := one.spans.get(given.TEMPERATURE.label))]
    if len(hours := np.unique(spans)) > 1 and all(first == last for first, last in spans):
        try:
            refuse_other_than_hourly(60 * int(np.diff(hours).min()))
        except InputError as error:
            return [f"{listed[0].path.name} and the files after it: {error}"]
    if labels & {given.DEW_POINT.label, given.RH.label}:
        return []
    if given.SPECIFIC_HUMIDITY.label not in labels:
        return ["No file has a dew point, relative humidity or specific humidity."]
    if given.PRESSURE.label not in labels:
        return ["Specific humidity needs the surface pressure, and no file has it."]
    return []


def _state(listed: Sequence[_Listed], day: date, wanted: Wanted) -> str | None:
    """All that decides what is stored for a day; None if no file has any of it."""
    if not (versions := [(f.path.name, f.version) for f in listed if f.reaches(day, 1)]):
        return None
    ended = min(hour_number(wanted.now) - hour_number(start_of(day)), 24)
    needed = sorted(name for name, first in wanted.first_days.items() if first <= day)
    return hashlib.sha256(repr((versions, ended, needed)).encode()).hexdigest()[:16]


def _blocks(days: Sequence[date], cells: Cells) -> Iterator[list[date]]:
    """Runs of days, each short enough to read at once."""
    box = int(np.ptp(cells.row) + 1) * int(np.ptp(cells.column) + 1)
    longest = min(max(_VALUES_AT_ONCE // (24 * box), 1), 16)
    block: list[date] = []
    for day in days:
        if block and (len(block) == longest or day - block[-1] > timedelta(1)):
            yield block
            block = []
        block.append(day)
    if block:
        yield block


def _told(hour: int) -> str:
    return f"{moment_of(int(hour)):%Y-%m-%d %H:%M} UTC"
