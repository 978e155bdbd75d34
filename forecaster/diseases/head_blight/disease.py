"""Head blight behind the protocol of every disease."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any, ClassVar

import numpy as np

from forecaster.crops import CropField
from forecaster.diseases.dates import LAST_SEASON_AFTER, spring_wheat_planting
from forecaster.diseases.display import Passage
from forecaster.diseases.head_blight.about import Figures, describe, levels_card
from forecaster.diseases.head_blight.assessor import WheatAssessor
from forecaster.diseases.head_blight.facts import STORED_FACTS, WheatFacts
from forecaster.diseases.head_blight.flowering import dating_key, temperatures_from
from forecaster.diseases.head_blight.parameters import SEASON_LATITUDES, Parameters
from forecaster.diseases.head_blight.record import place_warning
from forecaster.diseases.head_blight.scoring import FloweringWeather
from forecaster.diseases.head_blight.table import PUBLISHED_TYPE
from forecaster.diseases.head_blight.timing import EARLIEST_SCORED, TABLE_STARTS_BEFORE_TODAY
from forecaster.diseases.head_blight.wheat import (
    VARIANTS,
    as_every_variant,
    is_near_flowering,
    wheat_arrays,
    wheat_field,
)
from forecaster.diseases.head_blight.words import assumption_note
from forecaster.diseases.layers import LayerValues, Variants
from forecaster.diseases.protocol import Assessor, Located
from forecaster.diseases.risk import DailyRisk, Risk, StoredRisk
from forecaster.weather.station import StationWeather


class HeadBlight:
    stored_facts: ClassVar[tuple[str, ...]] = STORED_FACTS
    figures_type: ClassVar[type] = Figures
    variants: ClassVar[Variants] = VARIANTS
    season_latitudes: ClassVar[tuple[float, ...]] = SEASON_LATITUDES

    def __init__(self, parameters: Parameters) -> None:
        self.parameters, self.about = parameters, describe(parameters)

    def course_type(self) -> Any:
        return PUBLISHED_TYPE

    def explain_levels(self, risks: Sequence[Risk]) -> list[Passage]:
        return levels_card(self.about, self.parameters.model, risks)

    def explain_model(self) -> list[Passage]:
        return [Passage(heading="How far to trust it", text=self.about.record)]

    def first_day(self, field: CropField, today: date) -> date:
        warmth_from = temperatures_from(field, self.parameters, today)
        if warmth_from or field.scouting:
            earliest = today - EARLIEST_SCORED
        elif field.flowering and is_near_flowering(field.flowering, today):
            earliest = min(field.flowering, today - TABLE_STARTS_BEFORE_TODAY)
        elif self.parameters.in_season(today, field.latitude):
            earliest = today - TABLE_STARTS_BEFORE_TODAY
        else:
            return today
        return min(earliest - timedelta(self.about.days_read), warmth_from or today)

    def planting_kept_for(self, field: CropField) -> timedelta | None:
        """Winter wheat is sown some 250 days before it flowers, and its date is not read."""
        return LAST_SEASON_AFTER if spring_wheat_planting(field) else None

    def knows_less(self, field: CropField, risk: Risk, stored: StoredRisk) -> bool:
        return isinstance(risk.facts, WheatFacts) and risk.facts.knows_less(risk, stored)

    def daily_risk(
        self,
        weather: StationWeather,
        fields: Sequence[CropField],
        first_date: date,
        days: int,
        now: datetime,
        interval: bool = True,
    ) -> DailyRisk:
        """For wheat that flowers on each day."""
        arrays = self._arrays(weather, fields, first_date, days, now)
        table = arrays.shown_table(wheat_arrays(fields), days, interval)
        columns = {
            "horizon": np.where(arrays.horizon < 0, np.nan, arrays.horizon),
            "baseline": table.baseline,
            "filled_share": arrays.filled_share,
            "forecast_share": arrays.forecast_share,
        }
        value, low, high = (a[:, :days].copy() for a in (table.probability, table.low, table.high))
        columns = {name: array[:, :days] for name, array in columns.items()}
        return DailyRisk(value, low, high, table.level[:, :days], columns)

    def is_in_season(self, field: CropField, day: date) -> bool:
        return day == field.flowering or self.parameters.in_season(day, field.latitude)

    def weather_from(self, field: CropField, day: date) -> date:
        return day - timedelta(self.about.days_read + 1)

    def layers(
        self,
        weather: StationWeather,
        fields: Sequence[CropField],
        first_date: date,
        days: int,
        now: datetime,
        every_variant: bool,
    ) -> LayerValues:
        wheat = as_every_variant(wheat_arrays(fields)) if every_variant else wheat_arrays(fields)
        arrays = self._arrays(weather, fields, first_date, days, now)
        table = arrays.shown_table(wheat, days, interval=False)
        shape = -1, *table.horizon.shape
        value, level = table.probability.reshape(shape), table.level.reshape(shape)
        return LayerValues(value[..., :days], level[..., :days], table.shortfall[:, :days])

    def _arrays(
        self,
        weather: StationWeather,
        fields: Sequence[CropField],
        first_date: date,
        days: int,
        now: datetime,
    ) -> FloweringWeather:
        zones = [field.zone for field in fields]
        return FloweringWeather(self.parameters, weather, zones, first_date, now, days)

    def field_notes(self, field: CropField) -> tuple[str, ...]:
        # A field that is described by arguments may have a latitude alone.
        placed = field if field.longitude else replace(field, latitude=0)
        place_notes = place_warning(self.parameters.model, placed).notes
        return (*assumption_note(wheat_field(field)), *place_notes)

    def place_caveats(self, field: CropField) -> tuple[str, ...]:
        return place_warning(self.parameters.model, field).caveats

    def calendar_key(self, field: CropField) -> Hashable:
        return dating_key(field, self.parameters)

    def assessor(self, fields: Sequence[Located]) -> Assessor:
        return WheatAssessor(self.about, self.parameters, fields)
