"""Some cells and days, put together from the files that hold parts of them."""

from datetime import date, datetime, timedelta

import numpy as np

from forecaster.errors import InputError
from forecaster.sources.grids.netcdf.axes import hour_in_words
from forecaster.sources.grids.netcdf.file import GridFile
from forecaster.sources.grids.netcdf.hours import as_variables, hourly_rain, hours_given
from forecaster.sources.grids.netcdf.quantities import RAIN, Quantity
from forecaster.weather.arrays import Bools, Floats, Ints
from forecaster.weather.past_forecasts import hour_number
from forecaster.weather.record import HourlyRecord, Origin, start_of


class Joined:
    """Its arrays start a day early, for the rain."""

    def __init__(self, row: Ints, column: Ints, first_day: date, days: int) -> None:
        self._row, self._column = row, column
        self._empty = HourlyRecord.empty(first_day, days, len(row))
        self._start = hour_number(start_of(first_day - timedelta(1))) + 1
        self._width = 24 * (days + 1)
        self._found: dict[Quantity, Floats] = {}
        self._spanned: dict[Quantity, Bools] = {}
        self._may_be_running = False

    def add(self, file: GridFile) -> None:
        for quantity, series in file.series.items():
            hours, first = series.hours - self._start, 0 if quantity is RAIN else 24
            if len(steps := np.flatnonzero((hours >= first) & (hours < self._width))):
                self._put(quantity, hours[steps], series.read(steps, self._row, self._column))
                self._may_be_running |= quantity is RAIN and not series.unit.is_rate

    def _put(self, quantity: Quantity, hours: Ints, values: Floats) -> None:
        if quantity not in self._found:
            self._found[quantity] = np.full((len(self._row), self._width), np.nan)
            self._spanned[quantity] = np.zeros(self._width, bool)
        if self._spanned[quantity][hours].any():
            other = self._found[quantity][:, hours]
            if (differs := (abs(values - other) > quantity.same_within).any(axis=0)).any():
                raise InputError(
                    f"another file gives a different {quantity.label} for "
                    f"{hour_in_words(self._start + hours[differs].min())}; remove the outdated one"
                )
            values = np.where(np.isnan(other), values, other)
        self._found[quantity][:, hours] = values
        self._spanned[quantity][hours] = True

    def through(self, now: datetime) -> tuple[HourlyRecord, dict[str, Bools]]:
        """With the hours that the files have of each variable, whether or not they hold values."""
        found = dict(self._found)
        if self._may_be_running:
            found[RAIN] = hourly_rain(found[RAIN])
        values = as_variables({quantity: array[:, 24:] for quantity, array in found.items()})
        spanned = hours_given({quantity: had[24:] for quantity, had in self._spanned.items()})
        past = np.arange(self._empty.hours) < self._empty.hours_through(now)
        record = self._empty.with_values(Origin.OBSERVED, **values).keep(past)
        return record, {name: hours & past for name, hours in spanned.items()}
