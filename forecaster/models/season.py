"""When in the year a pathogen is scored."""

import calendar
import re
from datetime import date, timedelta
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

TROPIC_LATITUDE = 23.44
_LEAP_YEAR = 2000

_Day = tuple[int, int]


def _month_and_day(text: str) -> _Day:
    month, day = text.split("-")
    return int(month), int(day)


def _check_day(text: str) -> str:
    if re.fullmatch(r"\d\d-\d\d", text):
        month, day = _month_and_day(text)
        if 1 <= month <= 12 and 1 <= day <= calendar.monthrange(_LEAP_YEAR, month)[1]:
            return text
    raise ValueError(f'{text!r} is not a month and day, such as "06-15" for 15 June')


def _six_months_on(month: int, day: int) -> _Day:
    month = (month + 5) % 12 + 1
    return month, min(day, calendar.monthrange(_LEAP_YEAR, month)[1])


def _in_words(month: int, day: int) -> str:
    return f"{day} {calendar.month_name[month]}"


MonthDay = Annotated[str, AfterValidator(_check_day)]
DayCount = Annotated[int, Field(ge=0, le=366)]


class Season(BaseModel):
    """Days after planting where a site has a date, else calendar dates, else all year.

    With `by_latitude` the dates are those north of the tropics: they fall six months later south
    of the tropics, and the season lasts all year within them. Both ends are included.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    days_after_planting: tuple[DayCount, DayCount] | None = None
    dates: tuple[MonthDay, MonthDay] | None = None
    by_latitude: bool = False

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.days_after_planting and self.days_after_planting[0] > self.days_after_planting[1]:
            raise ValueError("days_after_planting must give the first day, then the last")
        return self

    def holds(self, today: date, latitude: float, planting: date | None) -> bool:
        if planting and self.days_after_planting:
            first, last = self.days_after_planting
            return first <= (today - planting).days <= last
        if not (dates := self._dates_at(latitude)):
            return True
        start, end = dates
        day = (today.month, today.day)
        return start <= day <= end if start <= end else not end < day < start

    def text(self, latitude: float, planting: date | None) -> str:
        """Words that follow "is scored"."""
        if planting and self.days_after_planting:
            first, last = self.days_after_planting
            start, end = planting + timedelta(first), planting + timedelta(last)
            return (
                f"from {first} to {last} days after planting ({_in_words(start.month, start.day)} "
                f"to {_in_words(end.month, end.day)} {end.year})"
            )
        if not (dates := self._dates_at(latitude)):
            return "all year"
        unless = " where no planting date is given" if self.days_after_planting else ""
        return f"from {_in_words(*dates[0])} to {_in_words(*dates[1])}{unless}"

    def _dates_at(self, latitude: float) -> tuple[_Day, _Day] | None:
        if not self.dates or (self.by_latitude and abs(latitude) <= TROPIC_LATITUDE):
            return None
        start, end = map(_month_and_day, self.dates)
        if self.by_latitude and latitude < 0:
            return _six_months_on(*start), _six_months_on(*end)
        return start, end
