"""When in the year a pathogen is scored."""

from datetime import date, timedelta
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from forecaster.models import month_day
from forecaster.models.month_day import MonthDay
from forecaster.words import day_and_month, full_date

TROPIC_LATITUDE = 23.44
AFTER_PLANTING = "days after planting"


def _checked(text: str) -> str:
    month_day.parse(text, padded=True)
    return text


# Kept as text, which is how a pathogen file is written back.
MonthDayText = Annotated[str, AfterValidator(_checked)]
DayCount = Annotated[int, Field(ge=0, le=366)]


class Season(BaseModel):
    """Days after planting where a site has a date, else calendar dates, else all year.

    With `by_latitude` the dates are those north of the tropics: they fall six months later south
    of the tropics, and the season lasts all year within them. Both ends are included.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    days_after_planting: tuple[DayCount, DayCount] | None = None
    dates: tuple[MonthDayText, MonthDayText] | None = None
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
        dates = self._dates_at(latitude)
        return not dates or month_day.is_within(today, *dates)

    def first_day(self, today: date, latitude: float, planting: date | None) -> date | None:
        """The latest on or before `today`, unless planting puts it later. None if it has none."""
        if planting and self.days_after_planting:
            return planting + timedelta(self.days_after_planting[0])
        dates = self._dates_at(latitude)
        return dates and month_day.latest_anniversary(month_day.as_date(dates[0]), today)

    def text(self, latitude: float, planting: date | None) -> str:
        """Words that follow "is scored"."""
        if planting and self.days_after_planting:
            first, last = self.days_after_planting
            start, end = planting + timedelta(first), planting + timedelta(last)
            span = f"{day_and_month(start)} to {full_date(end)}"
            return f"from {first} to {last} {AFTER_PLANTING} ({span})"
        if not (dates := self._dates_at(latitude)):
            return "all year"
        unless = " where no planting date is given" if self.days_after_planting else ""
        return f"from {month_day.span_in_words(*dates)}{unless}"

    def _dates_at(self, latitude: float) -> tuple[MonthDay, MonthDay] | None:
        if not self.dates or (self.by_latitude and abs(latitude) <= TROPIC_LATITUDE):
            return None
        start, end = map(month_day.parse, self.dates)
        if self.by_latitude and latitude < 0:
            return month_day.six_months_on(start), month_day.six_months_on(end)
        return start, end
