"""The `[fhb]` table of the config."""

from datetime import date
from typing import Annotated

from pydantic import BeforeValidator, Field, model_validator

from forecaster.levels import CutPoints
from forecaster.models import month_day
from forecaster.settings.section import ConfigPath, Section

DayOfYear = Annotated[month_day.MonthDay, BeforeValidator(month_day.parse)]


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
    season: tuple[DayOfYear, DayOfYear] = ((4, 1), (7, 31))
    """When a site with no flowering date shows the outlook for wheat flowering today."""
    spray_days: int = Field(6, ge=0, le=14)
    """How long after the start of flowering a fungicide still works. States advise 5 to 7."""
    estimate_winter_flowering: bool = False
    cut_points: dict[int, CutPointSettings] = Field(default_factory=dict)
    """By horizon, in place of the model's own."""

    def in_season(self, day: date) -> bool:
        return month_day.is_within(day, *self.season)
