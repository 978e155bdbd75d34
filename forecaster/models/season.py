"""When in the year a pathogen is scored."""

from datetime import date, timedelta
from typing import Annotated, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from forecaster.disk.toml_file import FileTable
from forecaster.models import month_day
from forecaster.models.month_day import MonthDay
from forecaster.weather.arrays import Floats
from forecaster.words import capitalised, day_and_month, full_date

TROPIC_LATITUDE = 23.44
AFTER_PLANTING = "days after planting"


def _checked(text: str) -> str:
    month_day.parse_padded(text)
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

    @property
    def length(self) -> timedelta:
        """The longest that it lasts, by either rule that has an end."""
        first, last = self.days_after_planting or (0, 0)
        start, end = (month_day.as_date(month_day.parse(d)) for d in self.dates or ("1-1", "1-1"))
        return timedelta(max(last - first, (end - start).days % 366))

    @property
    def description(self) -> str:
        """For any field, as a sentence."""
        if self.dates:
            dates = f"from {month_day.span_in_words(*map(month_day.parse_padded, self.dates))}"
            dates += (
                " (in the south, six months later; in the tropics, all year)" * self.by_latitude
            )
        else:
            dates = "all year"
        if not self.days_after_planting:
            return f"{capitalised(dates)}."
        return f"{self._span_in_words(*self.days_after_planting)}; with no date, {dates}."

    def _span_in_words(self, first: int, last: int) -> str:
        return f"From {first} to {last} {AFTER_PLANTING}"

    def _dates_at(self, latitude: float) -> tuple[MonthDay, MonthDay] | None:
        if not self.dates or (self.by_latitude and abs(latitude) <= TROPIC_LATITUDE):
            return None
        start, end = map(month_day.parse_padded, self.dates)
        if self.by_latitude and latitude < 0:
            return month_day.six_months_on(start), month_day.six_months_on(end)
        return start, end


class DegreeDays(FileTable):
    """A span of the crop's growth, in degree-days (F) from the day after planting."""

    first: float = Field(ge=0)
    last: float = Field(gt=0)
    base_f: float = Field(50, ge=25, le=70)
    cap_f: float = Field(86, ge=60, le=120)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.first >= self.last or self.base_f >= self.cap_f:
            raise ValueError("first must be under last, and base_f under cap_f")
        return self

    def by_day(self, extremes_c: Floats) -> Floats:
        """From days' minima and maxima, each held between the base and the cap."""
        above_base = (extremes_c * 1.8 + 32).clip(self.base_f, self.cap_f) - self.base_f
        return np.asarray(above_base.sum(axis=0) / 2)


class StageSeason(Season):
    """A season that may follow the crop more closely than days after planting do."""

    from_emergence: bool = False
    """Its first day after planting stands for emergence, so a site's own date replaces it."""
    degree_days: DegreeDays | None = None
    """Within the days after planting, it is only this span."""
    late_crop_days: DayCount | None = None
    """A season by the calendar lasts until at least this long after planting."""

    @model_validator(mode="after")
    def _counts_from_planting(self) -> Self:
        if (self.from_emergence or self.degree_days) and not self.days_after_planting:
            raise ValueError("from_emergence and degree_days need days_after_planting")
        return self

    @property
    def description(self) -> str:
        late = f" A late crop is scored until {self.late_crop_days} {AFTER_PLANTING}."
        return super().description + late * bool(self.late_crop_days)

    def _span_in_words(self, first: int, last: int) -> str:
        if span := self.degree_days:
            return (
                f"From {span.first:,.0f} to {span.last:,.0f} degree-days after planting (base "
                f"{span.base_f:g} °F, cap {span.cap_f:g} °F)"
            )
        if self.from_emergence:
            return f"For {last - first} days from emergence, or from {first} {AFTER_PLANTING}"
        return super()._span_in_words(first, last)
