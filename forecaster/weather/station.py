"""Stations, and the weather of a batch of them as the models receive it."""

import math
import operator
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property, reduce
from typing import Self

import numpy as np

from forecaster.weather.arrays import Bools, Ints
from forecaster.weather.checks import HUMIDITY_FAULTS, SensorFault
from forecaster.weather.record import HourlyRecord, Origin, Origins, utc_day_of

SILENT_AFTER = timedelta(hours=24)
EARTH_RADIUS_KM = 6371.0
FILE, GRID = "file", "grid"


def great_circle_km(north: float, east: float, other_north: float, other_east: float) -> float:
    here, there = math.radians(north), math.radians(other_north)
    across = math.cos(math.radians(other_east - east))
    cosine = math.sin(here) * math.sin(there) + math.cos(here) * math.cos(there) * across
    return EARTH_RADIUS_KM * math.acos(max(min(cosine, 1.0), -1.0))


@dataclass(frozen=True, slots=True)
class StationId:
    source: str
    """A feed's key, `FILE`, or `GRID` for a cell of the office's own grid."""
    code: str
    """What the source knows it by: a station's code, a place or a path."""

    @classmethod
    def of(cls, key: str) -> Self:
        source, _, code = key.partition(":")
        return cls(source, code)

    @property
    def key(self) -> str:
        return f"{self.source}:{self.code}"


@dataclass(frozen=True, slots=True)
class Station:
    key: str
    """Its `StationId` as the store spells it. It may hold a path, so it is never published."""
    name: str
    """What the public may be told."""
    latitude: float | None = None
    longitude: float | None = None
    credit: str = ""
    """Whom its data must be credited to."""

    def distance_km(self, latitude: float, longitude: float) -> float | None:
        """To a place, if the station's own is known."""
        if self.latitude is None or self.longitude is None:
            return None
        return great_circle_km(self.latitude, self.longitude, latitude, longitude)


@dataclass(frozen=True)
class StationWeather:
    """Checked, gap-filled weather with its forecast: one row of `record` for each station."""

    stations: tuple[Station, ...]
    record: HourlyRecord
    removed: Mapping[SensorFault, Bools]
    """The hours that the checks emptied, whether or not they were filled afterwards."""
    credits: frozenset[str] = frozenset()
    """Whom filled and forecast hours must be credited to."""

    def select(self, rows: list[int]) -> "StationWeather":
        if rows == list(range(len(self.stations))):
            return self
        stations = tuple(self.stations[row] for row in rows)
        removed = {fault: hours[rows] for fault, hours in self.removed.items()}
        return StationWeather(stations, self.record.select(rows), removed, self.credits)

    def since(self, day: date) -> "StationWeather":
        """A view without the days before this one, though it keeps the last."""
        skipped = min((day - self.record.first_day).days, self.record.days - 1)
        if skipped <= 0:
            return self
        hours = np.s_[:, 24 * skipped :]
        record = self.record.rearranged(lambda array: array[hours])
        record = replace(record, first_day=record.first_day + timedelta(skipped))
        return replace(self, record=record, removed={f: a[hours] for f, a in self.removed.items()})

    def through(self, moment: datetime) -> "StationWeather":
        """Without the hours that end after `moment`."""
        days = (utc_day_of(moment) - self.record.first_day).days + 1
        record = self.record.window(self.record.first_day, days).through(moment)
        removed = {fault: hours[:, : record.hours] for fault, hours in self.removed.items()}
        return replace(self, record=record, removed=removed)

    @cached_property
    def rejected_humidity(self) -> Ints:
        """The hours of each station and UTC day that a sensor lost for reading wrong."""
        lost = [self.removed[fault] for fault in HUMIDITY_FAULTS if fault in self.removed]
        if not lost:
            return np.zeros((self.record.stations, self.record.days), np.int64)
        hours = reduce(operator.or_, lost)
        return np.asarray(hours.reshape(len(hours), -1, 24).sum(axis=2))

    @cached_property
    def origin(self) -> Origins:
        """The record's, worked out once for every disease."""
        return self.record.origin

    @cached_property
    def last_observed(self) -> list[datetime | None]:
        """Each station's own latest good hour."""
        return self._last(Origin.OBSERVED)

    @cached_property
    def last_known(self) -> list[datetime | None]:
        """Each station's latest hour that is observed, or filled from another source."""
        return self._last(Origin.OBSERVED, Origin.FILLED)

    @cached_property
    def last_covered(self) -> list[datetime | None]:
        """How far each station's weather reaches, with its forecast."""
        return self._last(Origin.OBSERVED, Origin.FILLED, Origin.FORECAST)

    def _last(self, *origins: Origin) -> list[datetime | None]:
        hours = reduce(operator.or_, (self.origin == wanted.value for wanted in origins))
        # Searching backwards is slow, so only the last day that has any is searched.
        words = np.ascontiguousarray(hours).view(np.uint64)
        days = (words[:, ::3] | words[:, 1::3] | words[:, 2::3]) > 0
        rows, day = np.arange(len(days)), days.shape[1] - 1 - days[:, ::-1].argmax(axis=1)
        hour = 23 - hours.reshape(*days.shape, 24)[rows, day, ::-1].argmax(axis=1)
        columns = np.where(days[rows, day], 24 * day + hour, -1).tolist()
        ends = {column: self.record.end_of_hour(column) for column in set(columns) - {-1}}
        return list(map(ends.get, columns))


def is_silent(last_hour: datetime | None, now: datetime) -> bool:
    return last_hour is None or now - last_hour > SILENT_AFTER
