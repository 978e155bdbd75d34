"""All that is common to diseases which give a value for each day: a new kind adds its model."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from dataclasses import field as default
from datetime import date, datetime, timedelta
from types import GenericAlias
from typing import Annotated, Any, ClassVar

import numpy as np
from typing_extensions import TypedDict

from forecaster.crops import CropField
from forecaster.diseases.about import About, Measure, Scale
from forecaster.diseases.daily_season import CropSeason
from forecaster.diseases.display import LevelsTable, Passage
from forecaster.diseases.feed_types import Amount, Codes, says, typed_dict
from forecaster.diseases.gaps import (
    REJECTED_HUMIDITY,
    explain_gap,
    rests_on_rejected_humidity,
    window_shares,
)
from forecaster.diseases.layers import LayerValues, Variants
from forecaster.diseases.protocol import Located
from forecaster.diseases.risk import (
    DECIMALS,
    Course,
    DailyRisk,
    Finding,
    Risk,
    SprayWindow,
    StoredRisk,
)
from forecaster.models.levels import CutPoints, Level
from forecaster.models.pathogen import DiseaseFile
from forecaster.models.season import TROPIC_LATITUDE
from forecaster.weather.arrays import Bools, Floats
from forecaster.weather.local_time import NOON
from forecaster.weather.record import HourlyRecord
from forecaster.weather.station import StationWeather
from forecaster.weather.wetness import WetnessRule

DAYS_SHOWN = timedelta(14)
_COURSE_KEYS = {
    "first_date": date,
    "current": Annotated[int, says("The position of today")],
    "level": Codes,
}


@dataclass(frozen=True, eq=False)
class Scores:
    """A model's arrays of (place, day), with NaN where there is too little weather."""

    value: Floats
    interval: tuple[Floats, Floats] | None = None
    columns: Mapping[str, Floats] = default(default_factory=dict)
    reads_humidity: Bools | bool = True


class DailyFigures(TypedDict):
    moderate_from: Amount
    high_from: Amount


def describe(file: DiseaseFile, measure: Measure, days_read: int, cut_points: CutPoints) -> About:
    """All that a daily disease must say of itself. It adds the rest with `replace`."""
    return About(
        file.key,
        file.name,
        file.crop,
        measure,
        file.version,
        days_read,
        course_path=("daily", file.key),
        figures=DailyFigures(moderate_from=cut_points.moderate, high_from=cut_points.high),
        scales=(Scale(cut_points),),
    )


class DailyDisease(ABC):
    """A kind sets `file_type`, `about` and `season`, and writes `score`."""

    file_type: ClassVar[type[DiseaseFile]]
    stored_facts: ClassVar[tuple[str, ...]] = ()
    figures_type: ClassVar[type] = DailyFigures
    variants: ClassVar[Variants] = Variants()
    season_latitudes: ClassVar[tuple[float, ...]] = (-TROPIC_LATITUDE, 0, TROPIC_LATITUDE)
    extras_type: ClassVar[type | None] = None
    """A `TypedDict` of its `extras`, and of any shown column that is not just any number."""
    lead_in_days: ClassVar[int] = 0
    """How much further back than `about.days_read` it may look."""

    about: About
    season: CropSeason

    @abstractmethod
    def __init__(self, file: Any, wetness: WetnessRule) -> None: ...

    @abstractmethod
    def score(
        self,
        record: HourlyRecord,
        fields: Sequence[CropField],
        first_date: date,
        days: int,
        now: datetime,
        interval: bool,
    ) -> Scores:
        """On checked and filled weather, with a field for each of its rows."""

    def explain(self, risk: Risk, past: Mapping[str, Floats]) -> Risk:
        """With its reason, notes and caveats. `past` is each column through today."""
        return risk

    def extras(self, record: HourlyRecord, since: datetime) -> Sequence[Mapping[str, Any]]:
        """For each row, whatever else a site's file shows."""
        return [{}] * record.stations

    def spray_window(self, field: CropField, today: date) -> SprayWindow | None:
        """For a kind with `about.spray`. The field has no dates left over from other seasons."""
        return None

    def explain_levels(self, risks: Sequence[Risk]) -> list[Passage]:
        about = self.about
        columns = {about.heading: about.measure.level_ranges(self.cut_points)}
        terms = None
        if spray := about.spray:
            terms = {"Spray window": spray.explanation}
        else:
            levels = Level.HIGH, Level.MODERATE, Level.LOW
            columns["Advice"] = [about.advice.by_level[level] for level in levels]
        table = LevelsTable(f"Levels of {about.name}", columns)
        return [Passage(table=table, terms=terms), Passage(text=about.record)]

    @property
    def cut_points(self) -> CutPoints:
        return self.about.scales[0].cut_points

    def course_type(self) -> Any:
        key, value = self.about.measure.key, self.about.measure.type
        keys: dict[str, Any] = {c.key: list[float | None] for c in self.about.display.columns}
        keys |= dict.fromkeys((key, f"{key}_low", f"{key}_high"), GenericAlias(list, value | None))
        extras = self.extras_type.__annotations__ if self.extras_type else {}
        return typed_dict(f"{self.about.key}_course", _COURSE_KEYS | keys | extras)

    def first_day(self, field: CropField, today: date) -> date:
        if not self.season.holds(field, today):
            return today
        return today - DAYS_SHOWN - timedelta(self.about.days_read + self.lead_in_days + 1)

    def field_notes(self, field: CropField) -> tuple[str, ...]:
        return ()

    def planting_kept_for(self, field: CropField) -> timedelta | None:
        is_read = self.season.rule.days_after_planting and field.planting_of(self.about.crop)
        return self.season.planting_kept_for(field) if is_read else None

    def is_in_season(self, field: CropField, day: date) -> bool:
        return self.season.holds(field, day)

    def weather_from(self, field: CropField, day: date) -> date:
        return day - timedelta(self.about.days_read + self.lead_in_days + 2)

    def layers(
        self,
        weather: StationWeather,
        fields: Sequence[CropField],
        first_date: date,
        days: int,
        now: datetime,
        every_variant: bool,
    ) -> LayerValues:
        risk = self.daily_risk(weather, fields, first_date, days, now, interval=False)
        no_forecast = np.asarray(risk.columns.get("night_to_come", 0)) > 0
        return LayerValues(risk.value, risk.level, no_forecast)

    def knows_less(self, field: CropField, risk: Risk, stored: StoredRisk) -> bool:
        return self.season.knows_less(field, risk, stored)

    def daily_risk(
        self,
        weather: StationWeather,
        fields: Sequence[CropField],
        first_date: date,
        days: int,
        now: datetime,
        interval: bool = True,
    ) -> DailyRisk:
        scores = self.score(weather.record, fields, first_date, days, now, interval)
        ends = scores.interval or np.full((2, *scores.value.shape), np.nan)
        # Rounded first, so that a level always agrees with the number shown beside it.
        value, low, high = np.round([scores.value, *ends], DECIMALS)

        offsets = np.arange(days) + (first_date - weather.record.first_day).days
        window = offsets, 1 - self.about.days_read, 0
        in_doubt = rests_on_rejected_humidity(weather, *window) & scores.reads_humidity
        in_doubt &= (value < self.cut_points.moderate) & ~(high < self.cut_points.moderate)
        value[in_doubt] = low[in_doubt] = high[in_doubt] = np.nan

        columns = {name: array.round(DECIMALS) for name, array in scores.columns.items()}
        if "filled_share" not in columns:
            columns["filled_share"], columns["forecast_share"] = window_shares(weather, *window)
        columns["in_doubt"] = in_doubt.astype(float)
        return DailyRisk(value, low, high, self.cut_points.levels(value), columns)

    def assess(
        self, weather: StationWeather, fields: Sequence[Located], now: datetime, detail: bool
    ) -> list[Finding]:
        in_season = [self.season.holds(field, field.today(now)) for field, _ in fields]
        keys = [(row, self.what_matters(field)) for field, row in fields]
        due = {k: field for k, (field, _), yes in zip(keys, fields, in_season, strict=True) if yes}
        scored = {}
        if due:
            rows = weather.select([row for row, _ in due])
            scored = dict(zip(due, self._today(rows, [*due.values()], now, detail), strict=True))

        findings = []
        for (field, _), key, yes in zip(fields, keys, in_season, strict=True):
            today = field.today(now)
            risk, course = scored[key] if yes else Finding(self._off_season(field, today))
            notes, window = self.season.notes(field, today), None
            if self.about.spray:
                window = self.spray_window(self.season.dated(field, today), today)
            if notes or window:
                risk = replace(risk, notes=notes + risk.notes, window=window)
            findings.append(Finding(risk, course))
        return findings

    def what_matters(self, field: CropField) -> object:
        """All that `score` reads of a field, but for its zone. Fields that agree share a score."""
        return field

    def _off_season(self, field: CropField, today: date) -> Risk:
        return Risk(self.about, Level.OFF_SEASON, self.season.reason(field, today))

    def _today(
        self, weather: StationWeather, fields: Sequence[CropField], now: datetime, detail: bool
    ) -> list[Finding]:
        first_date = now.date() - max(DAYS_SHOWN * detail, timedelta(self.about.days_read))
        count = (weather.record.last_day - first_date).days + 3
        days = self.daily_risk(weather, fields, first_date, count, now)
        extras = self.extras(weather.record, now - DAYS_SHOWN) if detail else None
        key = self.about.measure.key
        shown: dict[str, np.ndarray] = {"level": days.level}
        shown |= {c.key: days.columns[c.key] for c in self.about.display.columns}
        shown |= {key: days.value, f"{key}_low": days.low, f"{key}_high": days.high}

        findings = []
        for row, field in enumerate(fields):
            today = field.today(now)
            column = (today - first_date).days
            # To today, and on as far as the forecast gives a value.
            stop = max(column, np.flatnonzero(~np.isnan(days.value[row])).max(initial=0)) + 1
            if math.isnan(days.value[row, column]):
                in_doubt = days.columns["in_doubt"][row, column]
                reason = REJECTED_HUMIDITY if in_doubt else self._gap(weather, row, field, now)
                risk = Risk(self.about, Level.NO_DATA, reason)
            else:
                risk = self._risk(days, row, column, stop, today)
            course = None
            if extras:
                arrays = {name: array[row, :stop].copy() for name, array in shown.items()}
                dates = {"first_date": first_date, "current": column}
                course = Course({**dates, **arrays, **extras[row]})
            findings.append(Finding(risk, course))
        return findings

    def _gap(self, weather: StationWeather, row: int, field: CropField, now: datetime) -> str:
        noon = datetime.combine(field.today(now), NOON, field.zone)
        return explain_gap(
            weather, row, noon - timedelta(self.about.days_read), min(now, noon), now
        )

    def _risk(self, days: DailyRisk, row: int, column: int, stop: int, today: date) -> Risk:
        at = row, column
        level, low, high = Level(days.level.item(at)), days.low.item(at), days.high.item(at)
        risk = Risk(
            self.about,
            level,
            f"From the weather of the last {self.about.days_read} days.",
            value=days.value.item(at),
            interval=None if math.isnan(low) else (low, high),
            cut_points=self.cut_points,
            filled_share=days.columns["filled_share"].item(at),
            forecast_share=days.columns["forecast_share"].item(at),
            ahead=tuple(map(Level, days.level[row, column + 1 : stop].tolist())),
            scored_for=today,
        )
        past = {name: array[row, : column + 1] for name, array in days.columns.items()}
        return self.explain(risk, past)
