"""Days of the year that belong to no one year, as the ends of a season do."""

import calendar
import re
from contextlib import suppress
from datetime import date
from functools import lru_cache

from forecaster.words import day_and_month

MonthDay = tuple[int, int]

_LEAP_YEAR = 2000


def as_date(day: MonthDay) -> date:
    """In a year that has 29 February. Raises `ValueError` if there is no such day."""
    return date(_LEAP_YEAR, *day)


@lru_cache(maxsize=256)
def parse_padded(text: str) -> MonthDay:
    return parse(text, padded=True)


def parse(text: object, padded: bool = False) -> MonthDay:
    """From "06-15" or, unless it must be `padded`, "6-15"."""
    pattern = r"(\d\d)-(\d\d)" if padded else r"\s*(\d\d?)-(\d\d?)\s*"
    if isinstance(text, str) and (match := re.fullmatch(pattern, text)):
        with suppress(ValueError):
            day = as_date((int(match[1]), int(match[2])))
            return day.month, day.day
    raise ValueError(f'{text!r} is not a month and day, such as "06-15" for 15 June')


def is_within(day: date, start: MonthDay, end: MonthDay) -> bool:
    """Both ends are included, and the span may run over the new year."""
    own = day.month, day.day
    return start <= own <= end if start <= end else not end < own < start


def six_months_on(day: MonthDay) -> MonthDay:
    month = (day[0] + 5) % 12 + 1
    return month, min(day[1], calendar.monthrange(_LEAP_YEAR, month)[1])


def latest_anniversary(day: date, today: date) -> date:
    """On or before `today`. That of 29 February is the 28th."""
    month, of_month = (2, 28) if (day.month, day.day) == (2, 29) else (day.month, day.day)
    return date(today.year - ((month, of_month) > (today.month, today.day)), month, of_month)


def span_in_words(start: MonthDay, end: MonthDay) -> str:
    return f"{day_and_month(as_date(start))} to {day_and_month(as_date(end))}"
