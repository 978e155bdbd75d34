"""The `[fhb]` table of the config."""

import re
from datetime import date
from typing import Annotated

from pydantic import BeforeValidator, Field, model_validator

from forecaster.levels import CutPoints
from forecaster.settings.section import ConfigPath, Section

_LEAP_YEAR = 2000


def _day_of_year(text: object) -> date:
    if isinstance(text, str) and (match := re.fullmatch(r"(\d\d?)-(\d\d?)", text.strip())):
        return date(_LEAP_YEAR, int(match[1]), int(match[2]))
    raise ValueError(f'{text!r} is not a month and day, such as "04-01" for 1 April')


DayOfYear = Annotated[date, BeforeValidator(_day_of_year)]


class CutPointSettings(Section):
    moderate: float = Field(gt=0, lt=1)
    high: float = Field(gt=0, lt=1)

    @model_validator(mode="after")
    def _in_order(self) -> "CutPointSettings":
        self.as_cut_points()
        return self

    def as_cut_points(self) -> CutPoints:
        return CutPoints(self.moderate, self.high)


class FhbSettings(Section):
    model: ConfigPath | None = None
    season: tuple[DayOfYear, DayOfYear] = (date(_LEAP_YEAR, 4, 1), date(_LEAP_YEAR, 7, 31))
    """When a site with no flowering date shows the outlook for wheat flowering today."""
    spray_days: int = Field(6, ge=0, le=14)
    """How long after the start of flowering a fungicide still works. States advise 5 to 7."""
    estimate_winter_flowering: bool = False
    cut_points: dict[int, CutPointSettings] = Field(default_factory=dict)
    """By horizon, in place of the model's own."""

    def in_season(self, day: date) -> bool:
        start, end = self.season
        day = day.replace(year=_LEAP_YEAR)
        return start <= day <= end if start <= end else not end < day < start
