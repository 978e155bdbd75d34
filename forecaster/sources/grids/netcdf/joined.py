"""Some cells and days, put together from the files that hold parts of them."""

from datetime import date, datetime, timedelta

import numpy as np

from forecaster.sources.grids.netcdf.axes import hour_in_words
from forecaster.sources.grids.netcdf.file import GridFile
from forecaster.sources.grids.netcdf.hours import as_variables, hourly_rain, hours_given
from forecaster.sources.grids.netcdf.quantities import RAIN, Quantity
from forecaster.weather.arrays import Bools, Floats, Ints
from forecaster.weather.hour_numbers import hour_number, moment_of
from forecaster.weather.record import HourlyRecord, Origin, start_of, utc_day_of


class Joined:
    """Its arrays start a day early, for the rain."""

    def __init__(self, row: Ints, column: Ints, first_day: date, days: int) -> None:
        self._row, self._column = row, column
        self._empty = HourlyRecord.empty(first_day, days, len(row))
        self._start = hour_number(start_of(first_day - timedelta(1))) + 1
        self._width = 24 * (days + 1)
        self._found: dict[Quantity, Floats] = {}
        self._spanned: dict[Quantity, Bools] = {}
        self._disputed: dict[Quantity, Bools] = {}
        self._may_be_running = False
        self.disputes: list[str] = []
        """A fault for each file and quantity that disagrees with a file before it."""

    def add(self, file: GridFile, name: str) -> None:
        for quantity, series in file.series.items():
            hours, first = series.hours - self._start, 0 if quantity is RAIN else 24
            if len(steps := np.flatnonzero((hours >= first) & (hours < self._width))):
                values = series.read(steps, self._row, self._column)
                self._put(quantity, hours[steps], values, name)
                self._may_be_running |= quantity is RAIN and not series.unit.is_rate

    def _put(self, quantity: Quantity, hours: Ints, values: Floats, name: str) -> None:
        if quantity not in self._found:
            self._found[quantity] = np.full((len(self._row), self._width), np.nan)
            self._spanned[quantity] = np.zeros(self._width, bool)
        if self._spanned[quantity][hours].any():
            other = self._found[quantity][:, hours]
            differs = abs(values - other) > quantity.same_within
            if differs.any():
                disputed = np.zeros(self._found[quantity].shape, bool)
                self._disputed.setdefault(quantity, disputed)[:, hours] |= differs
            if len(own := hours[differs.any(axis=0) & (hours >= 24)]):
                self.disputes.append(
                    f"{name}: another file gives a different {quantity.label} for "
                    f"{hour_in_words(self._start + own.min())}, so the values that differ count "
                    "as missing; remove the outdated one"
                )
            values = np.where(np.isnan(other), values, other)
        self._found[quantity][:, hours] = values
        self._spanned[quantity][hours] = True

    @property
    def disputed_days(self) -> set[date]:
        hours = (np.flatnonzero(cells.any(axis=0)).tolist() for cells in self._disputed.values())
        return {utc_day_of(moment_of(self._start + n)) for some in hours for n in some if n >= 24}

    def through(self, now: datetime) -> tuple[HourlyRecord, dict[str, Bools]]:
        """With the hours that the files have of each variable, whether or not they hold values."""
        found, had = dict(self._found), dict(self._spanned)
        for quantity, disputed in self._disputed.items():
            found[quantity] = np.where(disputed, np.nan, found[quantity])
        if self._may_be_running:
            found[RAIN] = hourly_rain(found[RAIN])
            # A total gives an hour's rain only with the one before, but for the day's first.
            needed = np.roll(had[RAIN], 1) | (np.arange(self._width) % 24 == 0)
            had[RAIN] = had[RAIN] & needed
            if RAIN in self._disputed:
                had[RAIN] |= self._disputed[RAIN].any(axis=0)
        values = as_variables({quantity: array[:, 24:] for quantity, array in found.items()})
        spanned = hours_given({quantity: hours[24:] for quantity, hours in had.items()})
        past = np.arange(self._empty.hours) < self._empty.hours_through(now)
        record = self._empty.with_values(Origin.OBSERVED, **values).keep(past)
        return record, {name: hours & past for name, hours in spanned.items()}
