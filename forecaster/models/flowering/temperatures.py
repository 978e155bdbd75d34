"""Daily lowest and highest temperatures, as measured and as expected where they are not."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta, tzinfo
from functools import lru_cache, partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from forecaster.models.day_log import DayLog
from forecaster.weather import local_time
from forecaster.weather.arrays import Bools, Floats, Ints
from forecaster.weather.coverage import MIN_HOURS_IN_A_DAY
from forecaster.weather.record import HourlyRecord

# The usual daily minimum and maximum in C. Each is a + b cos(angle) + c sin(angle) of the time of
# year, at 42 N and per degree of latitude: a least-squares fit to 20 US stations from 35 to 48 N
# (NOAA ISD-Lite and LCD; SURFRAD and Illinois WARM).
_USUAL_AT_42 = np.array([[5.26, -11.87, -4.41], [15.35, -13.46, -4.38]])
_USUAL_PER_DEGREE = np.array([[-0.94, -0.16, -0.12], [-0.81, -0.40, -0.02]])
_USUAL_LATITUDES = 30.0, 50.0
_YEAR = 365.25

# At those stations in spring, 70% of the last 30 days' departure from the usual fades at once and
# the rest lasts for weeks. A departure too large to be weather is the place's climate, and stays.
_RECENT_DAYS = 30
_FADING_SHARE = 0.7
_MOST_THAT_FADES_C = 3.0


@dataclass(frozen=True, eq=False)
class DailyTemperatures:
    """Local calendar days from `first_day`, as arrays of stations by days. A thin day is NaN."""

    first_day: date
    min_c: Floats
    max_c: Floats


@dataclass(frozen=True, eq=False, slots=True)
class Projection:
    """Days with none missing, along the last axis. Only those that are `known` are measured."""

    extremes_c: Floats
    """The minima, then the maxima."""
    known: Bools


def daily_temperatures(record: HourlyRecord, utc_offset_hours: Ints) -> DailyTemperatures:
    """The extremes of each local day of a checked record, its forecast hours included."""
    padded = np.pad(record.temp_c, ((0, 0), (24, 24)), constant_values=np.nan)
    starts = np.arange(record.stations), 24 - utc_offset_hours
    local = sliding_window_view(padded, record.hours, axis=1)[starts]
    # With the hour of the day first, each step runs along all the days.
    hours = np.ascontiguousarray(local.reshape(-1, 24).T).reshape(24, record.stations, record.days)
    thin = np.isnan(hours).sum(axis=0) > 24 - MIN_HOURS_IN_A_DAY
    min_c, max_c = (np.where(thin, np.nan, each.reduce(hours)) for each in (np.fmin, np.fmax))
    return DailyTemperatures(record.first_day, min_c, max_c)


class TemperatureLog:
    """`daily_temperatures` of a record that gains hours from one call to the next."""

    def __init__(self) -> None:
        self._logs: dict[bytes, DayLog] = defaultdict(partial(DayLog, reach=1))

    def of(self, record: HourlyRecord, zones: Sequence[tzinfo], today: date) -> DailyTemperatures:
        offsets = local_time.utc_offset_hours(zones, today)
        log = self._logs[offsets.tobytes()]
        new = daily_temperatures(log.advance(record), offsets)
        min_c, max_c = log.whole("min", new.min_c), log.whole("max", new.max_c)
        return DailyTemperatures(record.first_day, min_c, max_c)


def project(
    temperatures: DailyTemperatures, station: int, latitude: float, start: date, days: int
) -> Projection:
    """`project_places` for one."""
    one = project_places(temperatures, [station], [latitude], start, days)
    return Projection(one.extremes_c[:, 0], one.known[0])


def project_places(
    temperatures: DailyTemperatures,
    stations: Sequence[int],
    latitudes: Sequence[float],
    start: date,
    days: int,
) -> Projection:
    """`days` days from `start`. Those not in hand are the usual, moved by the station's departure.

    In a gap the departure is interpolated. Beyond the record it is what lasts of the recent one.
    """
    first_day = min(start, temperatures.first_day)
    skipped, lag = (start - first_day).days, (temperatures.first_day - first_day).days
    usual = (_usual(usual_latitude(latitude), start, skipped, days) for latitude in latitudes)
    extremes = np.array(list(usual)).transpose(1, 0, 2)
    width = max(min(temperatures.min_c.shape[1], skipped + days - lag), 0)
    in_hand = np.s_[..., lag : lag + width]
    measured = np.array([a[stations, :width] for a in (temperatures.min_c, temperatures.max_c)])

    low, high = measured - extremes[in_hand]
    departure = (low + high) / 2
    known = np.zeros((len(stations), skipped + days), bool)
    known[in_hand] = is_known = departure == departure
    recent = is_known & (is_known[:, ::-1].cumsum(axis=1)[:, ::-1] <= _RECENT_DAYS)
    mean = np.where(recent, departure, 0).sum(axis=1) / np.maximum(recent.sum(axis=1), 1)
    lasting = mean - (_FADING_SHARE * mean).clip(-_MOST_THAT_FADES_C, _MOST_THAT_FADES_C)

    moved = np.repeat(lasting[:, None], skipped + days, axis=1)
    runs = (is_known[:, 1:] > is_known[:, :-1]).sum(axis=1) + is_known[:, :1].sum(axis=1)
    for row in np.flatnonzero(runs > 1).tolist():
        at, ends = np.flatnonzero(is_known[row]), [lasting[row]] * 2
        moved[row, lag : lag + width] = np.interp(np.arange(width), at, departure[row, at], *ends)
    extremes += moved
    np.copyto(extremes[in_hand], measured, where=is_known)
    return Projection(extremes[..., skipped:], known[:, skipped:])


def usual_latitude(latitude: float) -> float:
    """The usual weather is known to a quarter of a degree."""
    return round(latitude * 4) / 4


@lru_cache(maxsize=512)
def _usual(latitude: float, start: date, before: int, days: int) -> Floats:
    lowest, highest = _USUAL_LATITUDES
    north_of_42 = min(max(abs(latitude), lowest), highest) - 42
    harmonics: Floats = _USUAL_AT_42 + _USUAL_PER_DEGREE * north_of_42
    return harmonics @ _seasons(start, before, days, latitude < 0)


@lru_cache(maxsize=1024)
def _seasons(start: date, before: int, days: int, southern: bool) -> Floats:
    # Counted from `start`, so that it makes no difference when the weather in hand begins.
    day_before = (start + timedelta(183 * southern - 1)).timetuple().tm_yday
    angle = 2 * np.pi * (day_before + 1 + np.arange(-before, days)) / _YEAR
    return np.array([np.ones(len(angle)), np.cos(angle), np.sin(angle)])
