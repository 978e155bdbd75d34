"""Local dates. A noon-to-noon day keeps a night's dew whole, and bears the morning's date."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from functools import lru_cache

import numpy as np

from forecaster.weather.arrays import Ints
from forecaster.weather.record import HOUR, start_of

NOON = time(12)


def each_day(first: date, last: date) -> list[date]:
    """Both ends are included."""
    return [first + timedelta(day) for day in range((last - first).days + 1)]


def day_in_progress(now: datetime, zone: tzinfo) -> date:
    """The noon-to-noon day that holds `now`. Noon ends a day; it does not start one."""
    local = now.astimezone(zone)
    return local.date() + timedelta(local.time() > NOON)


def utc_offset_hours(zones: Sequence[tzinfo], day: date) -> Ints:
    """How far each zone is ahead of UTC at its noon on `day`. Part of an hour is rounded up."""
    return 12 - hours_to_noon(zones, day, 1, since=day)[:, 0]


def hours_to_noon(zones: Sequence[tzinfo], first_date: date, days: int, since: date) -> Ints:
    """Whole hours from the start of the UTC day `since` to each local noon, as (zone, day).

    In a record that starts on `since`, that is the first column of the next noon-to-noon day.
    """
    rows = {zone: row for row, zone in enumerate(dict.fromkeys(zones))}
    hours = np.array([_noons(zone, first_date, days) for zone in rows], np.int64)
    hours += 24 * (first_date - since).days
    return hours.reshape(len(rows), days)[[rows[zone] for zone in zones]]


@lru_cache(maxsize=256)
def _noons(zone: tzinfo, first_date: date, days: int) -> tuple[int, ...]:
    noons = (datetime.combine(first_date + timedelta(day), NOON, zone) for day in range(days))
    return tuple((noon - start_of(first_date)) // HOUR for noon in noons)
