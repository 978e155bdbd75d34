"""The hourly record: the one form that weather takes between its source and the models."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from enum import IntEnum
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from forecaster.weather.arrays import Bools, Floats, Ints, Times
from forecaster.weather.variables import VARIABLES

HUMIDITY = ("rh_pct", "dew_point_c")

# A trace of rain: stored apart from a dry hour, and far below any amount that wets a leaf.
TRACE_MM = 0.001

HOUR = timedelta(hours=1)


class Origin(IntEnum):
    """Where a value came from. After MISSING, each is less direct than the one before."""

    MISSING = 0
    OBSERVED = 1
    INTERPOLATED = 2
    FILLED = 3
    FORECAST = 4


Origins = NDArray[np.uint8]


def utc_day_of(moment: datetime) -> date:
    """The UTC day whose hours hold `moment`. Midnight ends a day; it does not start one."""
    return (moment.astimezone(UTC) - timedelta(microseconds=1)).date()


def start_of(day: date) -> datetime:
    """Midnight UTC at the start of `day`, which is the end of the day before."""
    return datetime.combine(day, time(), UTC)


@dataclass(frozen=True, eq=False)
class HourlyRecord:
    """Whole UTC days of weather, as arrays of stations by hours.

    Column 0 is the hour that ends at 01:00 UTC on `first_day`. An unknown value is NaN. Each of
    `VARIABLES` is an attribute, as in `record.temp_c`. One that the source lacks gets its array
    only when it is asked for, and until then costs nothing.
    """

    first_day: date
    values: Mapping[str, Floats]
    origins: Mapping[str, Origins]
    """By variable, each value's `Origin`. `put`, `discard` and `with_values` keep it in step."""
    rh_shortfall: NDArray[np.uint8]
    """The points of RH by which the sensor tops out below a usual one, as the checks found."""

    def __post_init__(self) -> None:
        if unknown := self.values.keys() - VARIABLES.keys():
            raise TypeError(f"not a weather variable: {', '.join(sorted(unknown))}")
        shape = self.rh_shortfall.shape
        values = defaultdict(partial(np.full, shape, np.nan), self.values)
        origins = defaultdict(partial(_all_missing, shape), self.origins)
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "origins", origins)

    def __getattr__(self, name: str) -> Floats:
        if name not in VARIABLES:
            raise AttributeError(name)
        return self.values[name]

    @classmethod
    def empty(cls, first_day: date, days: int, stations: int = 1) -> Self:
        return cls(first_day, {}, {}, np.zeros((stations, days * 24), np.uint8))

    @classmethod
    def from_arrays(
        cls, first_day: date, origin: Origin = Origin.OBSERVED, /, **values: ArrayLike
    ) -> Self:
        """A record from arrays that already span whole days. Variables left out are unknown."""
        given = {name: np.atleast_2d(np.asarray(v, np.float64)) for name, v in values.items()}
        stations, hours = next(iter(given.values())).shape
        return cls.empty(first_day, hours // 24, stations).with_values(origin, **given)

    @classmethod
    def from_hours(
        cls, hour_ends: Times, origin: Origin = Origin.OBSERVED, /, **values: ArrayLike
    ) -> Self:
        """From values whose last axis is of distinct UTC hour ends, in any order."""
        hours = hour_ends.astype("datetime64[h]")
        first_day = (hours.min() - 1).astype("datetime64[D]")
        columns = (hours - first_day).astype(np.int64) - 1
        width = (columns.max() // 24 + 1) * 24
        arrays = {name: np.full((*np.shape(v)[:-1], width), np.nan) for name, v in values.items()}
        # A slice is filled several times as fast.
        in_order = (np.diff(columns) == 1).all()
        at = slice(columns[0], columns[-1] + 1) if in_order else columns
        for name, array in arrays.items():
            array[..., at] = values[name]
        return cls.from_arrays(first_day.item(), origin, **arrays)

    @classmethod
    def stack(cls, records: Sequence["HourlyRecord"], first_day: date, days: int) -> Self:
        """The stations of several records over one span, each as its `window`."""
        stacked = cls.empty(first_day, days, sum(record.stations for record in records))
        row = 0
        for record in records:
            shift = (record.first_day - first_day).days * 24
            start, stop = max(shift, 0), min(shift + record.hours, stacked.hours)
            if start < stop:
                here = np.s_[row : row + record.stations, start:stop]
                there = np.s_[:, start - shift : stop - shift]
                for name, values in record.values.items():
                    stacked.values[name][here] = values[there]
                    stacked.origins[name][here] = record.origins[name][there]
                stacked.rh_shortfall[here] = record.rh_shortfall[there]
                stacked.rh_shortfall[here[0], stop:] = record.rh_shortfall[:, -1:]
            row += record.stations
        return stacked

    @property
    def stations(self) -> int:
        return int(self.rh_shortfall.shape[0])

    @property
    def hours(self) -> int:
        return int(self.rh_shortfall.shape[1])

    @property
    def days(self) -> int:
        return self.hours // 24

    @property
    def last_day(self) -> date:
        return self.first_day + timedelta(self.days - 1)

    @property
    def hour_ends(self) -> Times:
        return np.datetime64(self.first_day, "h") + np.arange(1, self.hours + 1)

    @property
    def complete(self) -> Bools:
        """The hours that have both temperature and humidity."""
        humidity = np.isfinite(self.rh_pct) | np.isfinite(self.dew_point_c)
        return np.isfinite(self.temp_c) & humidity

    @property
    def reported(self) -> Bools:
        """The hours that have a temperature or a humidity."""
        hours: Bools = (self.origins["temp_c"] | self._humidity_origin()) > 0
        return hours

    @property
    def origin(self) -> Origins:
        """The less direct of each hour's temperature and humidity; missing if either is."""
        temp, humidity = self.origins["temp_c"], self._humidity_origin()
        origin: Origins = np.maximum(temp, humidity)
        origin *= np.logical_and(temp, humidity).view(np.uint8)
        # It is worked out afresh, so a write to it would be lost.
        origin.flags.writeable = False
        return origin

    def _humidity_origin(self) -> Origins:
        rh, dew = (self.origins[name] for name in HUMIDITY)
        origin: Origins = dew * (rh == 0).view(np.uint8)
        origin += rh
        return origin

    def has(self, name: str) -> bool:
        """Whether any hour has a value of this variable."""
        return name in self.values and not np.isnan(self.values[name]).all()

    def put(self, name: str, hours: Any, values: Floats, origin: Origin) -> None:
        """Set a variable at `hours`, which is any NumPy index, in place."""
        self.values[name][hours] = values
        self.origins[name][hours] = _known(values) * np.uint8(origin)

    def discard(self, names: Iterable[str], hours: Any) -> None:
        """Make these variables missing at `hours`, which is any NumPy index, in place."""
        for name in self.values.keys() & names:
            self.values[name][hours] = np.nan
            self.origins[name][hours] = Origin.MISSING

    def with_values(self, origin: Origin, /, **values: Floats) -> Self:
        """With these variables replaced. A value that was missing before takes `origin`."""
        origins = dict(self.origins)
        for name, array in values.items():
            before = origins.get(name)
            if_known = origin.value if before is None else before + (before == 0) * np.uint8(origin)
            origins[name] = if_known * _known(array)
        return replace(self, values={**self.values, **values}, origins=origins)

    def rearranged(self, pick: Callable[[NDArray[Any]], NDArray[Any]]) -> Self:
        """With `pick` applied alike to every variable and to its origins."""
        values = {name: pick(array) for name, array in self.values.items()}
        origins = {name: pick(self.origins[name]) for name in values}
        return type(self)(self.first_day, values, origins, pick(self.rh_shortfall))

    def hours_through(self, moment: datetime) -> int:
        """How many columns have ended by `moment`; it may lie outside the record."""
        return (moment - start_of(self.first_day)) // HOUR

    def end_of_hour(self, column: int) -> datetime:
        return start_of(self.first_day) + (column + 1) * HOUR

    def window(self, first_day: date, days: int) -> Self:
        """A copy over another span, cut or padded to it."""
        moved = self.shifted(np.zeros(1, np.int64), first_day, days)
        # A forecast is corrected towards the station, and so shares its ceiling.
        if 0 < (known := (self.last_day - first_day).days + 1) < days:
            moved.rh_shortfall[:, known * 24 :] = self.rh_shortfall[:, -1:]
        return moved

    def shifted(self, hours: Ints, first_day: date, days: int) -> Self:
        """As `window`, with each station's days starting that many hours later."""
        starts = np.broadcast_to(hours + (first_day - self.first_day).days * 24, self.stations)
        distinct = np.unique(starts).tolist()

        def moved(array: NDArray[Any]) -> NDArray[Any]:
            out = np.empty((self.stations, days * 24), array.dtype)
            missing = np.nan if array.dtype.kind == "f" else 0
            for start in distinct:
                rows = starts == start if len(distinct) > 1 else slice(None)
                left, right = np.clip((-start, self.hours - start), 0, days * 24).tolist()
                out[rows, :left] = out[rows, right:] = missing
                out[rows, left:right] = array[rows, left + start : right + start]
            return out

        return replace(self.rearranged(moved), first_day=first_day)

    def select(self, stations: slice | Ints | list[int]) -> Self:
        return self.rearranged(lambda array: array[stations])

    def keep(self, hours: Bools) -> Self:
        """A copy in which every other hour is missing."""
        values = {name: np.where(hours, array, np.nan) for name, array in self.values.items()}
        origins = {name: self.origins[name] * hours for name in values}
        return replace(self, values=values, origins=origins)

    def through(self, moment: datetime) -> Self:
        """A copy that knows nothing of the hours that end after `moment`."""
        return self.keep(np.arange(self.hours) < self.hours_through(moment))


def _all_missing(shape: tuple[int, ...]) -> Origins:
    return np.zeros(shape, np.uint8)


def _known(values: Floats) -> NDArray[np.uint8]:
    return (~np.isnan(values)).view(np.uint8)
