"""All that is common to diseases which give a value for each day: a new kind adds its model."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from dataclasses import field as default
from datetime import date, datetime, timedelta
from functools import partial
from pathlib import Path
from types import GenericAlias
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from typing_extensions import TypedDict

from forecaster.crops import CropField
from forecaster.diseases.about import About, Advice, Measure, Scale
from forecaster.diseases.daily_assessor import DailyAssessor
from forecaster.diseases.daily_findings import DAYS_SHOWN
from forecaster.diseases.daily_season import CropSeason
from forecaster.diseases.display import LevelsTable, Passage
from forecaster.diseases.feed_types import Amount, Codes, says, typed_dict
from forecaster.diseases.gaps import (
    REJECTED_HUMIDITY,
    explain_gap,
    lacks_rain,
    rests_on_rejected_humidity,
    window_shares,
)
from forecaster.diseases.layers import LayerValues, Variants
from forecaster.diseases.protocol import Assessor, Located
from forecaster.diseases.risk import (
    DECIMALS,
    DailyRisk,
    Risk,
    Shortfall,
    SprayWindow,
    StoredRisk,
)
from forecaster.diseases.warmth_season import Planted, outside_stages
from forecaster.models.disease_file import DiseaseFile
from forecaster.models.flowering.temperatures import daily_temperatures
from forecaster.models.levels import CutPoints, Level, level_codes
from forecaster.models.season import TROPIC_LATITUDE, DegreeDays
from forecaster.weather.arrays import Bools, Floats, Ints
from forecaster.weather.countries import country_at
from forecaster.weather.local_time import NOON, utc_offset_hours
from forecaster.weather.record import HourlyRecord
from forecaster.weather.station import StationWeather
from forecaster.weather.wetness import WetnessRule

UNTESTED_HERE = "model untested here"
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


class Period(NamedTuple):
    """What is asked of a model, beside the weather."""

    fields: Sequence[CropField]
    first_date: date
    days: int
    now: datetime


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
        region=file.region,
        record=file.record.skill or About.record,
        caveat=file.record.caveat,
        advice=Advice.of(file.advice),
        guide=file.guide,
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
    lead_in_days: int = 0
    """How much further back than `about.days_read` it may look."""

    about: About
    season: CropSeason
    path: Path | None = None
    """Of its file."""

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

    def explain(self, risk: Risk, field: CropField, figures: Mapping[str, float]) -> Risk:
        """With its reason, notes and caveats. `figures` are the columns on the day scored."""
        return risk

    def scale_of(self, field: CropField) -> Scale:
        """For a kind whose levels depend on the field."""
        return self.about.scales[0]

    def day_shown(self, days: DailyRisk, row: int, today: int) -> int:
        """The column whose value stands for today: its own, or the one before."""
        return today

    def extras(self, record: HourlyRecord, since: datetime) -> Sequence[Mapping[str, Any]]:
        """For each row, whatever else a site's file shows."""
        return [{}] * record.stations

    def spray_window(self, field: CropField, today: date) -> SprayWindow | None:
        """For a kind with `about.spray`. The field has no dates left over from other seasons."""
        return None

    def explain_levels(self, risks: Sequence[Risk]) -> list[Passage]:
        about = self.about
        columns = {
            scale.case or about.heading: about.measure.level_ranges(scale.cut_points)
            for scale in about.scales
        }
        if spray := about.spray:
            terms = {"Spray window": spray.explanation}
        else:
            cuts = about.scales[0].cut_points
            levels = Level.HIGH, *[Level.MODERATE] * (cuts.moderate < cuts.high), Level.LOW
            terms = {level.label.capitalize(): about.advice.by_level[level] for level in levels}
        table = LevelsTable(f"Levels of {about.name}", columns)
        return [Passage(table=table, terms=terms), Passage(text=about.record)]

    def explain_model(self) -> list[Passage]:
        return [Passage(heading="How far to trust it", text=self.about.record)]

    @property
    def restarts_after_spray(self) -> bool:
        """Its value allows for sprays, so one does not end its advice."""
        return False

    def course_type(self) -> Any:
        key, value = self.about.measure.key, self.about.measure.type
        keys: dict[str, Any] = {c.key: list[float | None] for c in self.about.display.columns}
        keys |= dict.fromkeys((key, f"{key}_low", f"{key}_high"), GenericAlias(list, value | None))
        extras = self.extras_type.__annotations__ if self.extras_type else {}
        return typed_dict(f"{self.about.key}_course", _COURSE_KEYS | keys | extras)

    def first_day(self, field: CropField, today: date) -> date:
        if not self.season.holds(field, today):
            return today
        shown_from = today - DAYS_SHOWN
        firsts = (day - timedelta(self.days_behind(field, day)) for day in (shown_from, today))
        earliest = min(firsts) - timedelta(self.lead_in_days + 1)
        return min(earliest, self.season.warmth_from(field, today) or today)

    def place_caveats(self, field: CropField) -> tuple[str, ...]:
        region, own = self.about.region, self.about.caveat
        home = not region.countries or region.is_home(country_at(field.latitude, field.longitude))
        return (own,) * bool(own) + (UNTESTED_HERE,) * (not home)

    def field_notes(self, field: CropField) -> tuple[str, ...]:
        abroad = field.is_placed and UNTESTED_HERE in self.place_caveats(field)
        return ("The model is untested in this country.",) * abroad

    def planting_kept_for(self, field: CropField) -> timedelta | None:
        is_read = self.season.rule.days_after_planting and field.planting_of(self.about.crop)
        return self.season.planting_kept_for(field) if is_read else None

    def is_in_season(self, field: CropField, day: date) -> bool:
        return self.season.holds(field, day)

    def weather_from(self, field: CropField, day: date) -> date:
        first = day - timedelta(self.days_behind(field, day) + self.lead_in_days + 2)
        return min(first, self.season.warmth_from(field, day) or first)

    def shortfalls(self, level: ArrayLike, columns: Mapping[str, Any]) -> Ints:
        """The `Shortfall` beside each level, for sites and cells alike, from its day's columns."""
        to_come = np.broadcast_to(columns.get("night_to_come", 0), np.shape(level))
        return np.asarray((to_come > 0) * Shortfall.NO_FORECAST.value)

    def layers(
        self,
        weather: StationWeather,
        fields: Sequence[CropField],
        first_date: date,
        days: int,
        now: datetime,
        every_variant: bool,
    ) -> LayerValues:
        """Today has what stands for it at a site, which may be the day before."""
        start = first_date - timedelta(1)
        risk = self.daily_risk(weather, fields, start, days + 1, now, interval=False)
        shortfall = self.shortfalls(risk.level, risk.columns)
        arrays = risk.value, risk.level, shortfall
        if type(self).day_shown is not DailyDisease.day_shown:
            zones = [field.zone for field in fields]
            columns = {zone: (now.astimezone(zone).date() - start).days for zone in set(zones)}
            todays = np.array([columns[zone] for zone in zones])
            rows = np.flatnonzero((todays > 0) & (todays <= days))
            shown = list(map(partial(self.day_shown, risk), rows.tolist(), todays[rows].tolist()))
            for array in arrays:
                array[rows, todays[rows]] = array[rows, shown]
        layers = LayerValues(risk.value[:, 1:], risk.level[:, 1:], shortfall[:, 1:])
        if "rain_mm" in self.about.variables:
            layers = layers._replace(rain_unknown=lacks_rain(weather.record)[:, None])
        if span := self.season.degree_days:
            self._rest_outside_stages(span, layers.level, weather.record, fields, first_date, now)
        return layers

    def _rest_outside_stages(
        self,
        span: DegreeDays,
        levels: Ints,
        record: HourlyRecord,
        fields: Sequence[CropField],
        first_date: date,
        now: datetime,
    ) -> None:
        distinct = {id(field): field for field in fields}
        planted = {key: self.season.warmth_from(f, first_date) for key, f in distinct.items()}
        crops = [
            Planted(day, row, round(field.latitude))
            for row, field in enumerate(fields)
            if (day := planted[id(field)])
        ]
        if crops:
            offsets = utc_offset_hours([field.zone for field in fields], now.date())
            warmth, rows = daily_temperatures(record, offsets), [crop.row for crop in crops]
            _, resting = outside_stages(span, crops, first_date, levels.shape[1], warmth)
            levels[rows] = np.where(resting, Level.OFF_SEASON.value, levels[rows])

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

        scales = self.about.scales
        own = [self.scale_of(field) for field in fields] if len(scales) > 1 else scales
        cuts = np.array([(s.cut_points.moderate, s.cut_points.high) for s in own]).T[..., None]

        period = Period(fields, first_date, days, now)
        is_low = (value < cuts[0]) & ~(high < cuts[0])
        in_doubt = self.doubtful_lows(weather, period, scores, is_low, cuts[0])
        value[in_doubt] = low[in_doubt] = high[in_doubt] = np.nan

        columns = {name: array.round(DECIMALS) for name, array in scores.columns.items()}
        if "filled_share" not in columns:
            shares = window_shares(weather, *self._window(weather, period))
            columns["filled_share"], columns["forecast_share"] = shares
        columns["in_doubt"] = in_doubt.astype(float)
        return DailyRisk(value, low, high, level_codes(value, *cuts), columns)

    def doubtful_lows(
        self, weather: StationWeather, period: Period, scores: Scores, is_low: Bools, limit: Floats
    ) -> Bools:
        """Those of the lows that a faulty humidity sensor may have kept under their `limit`."""
        rejected = rests_on_rejected_humidity(weather, *self._window(weather, period))
        return is_low & rejected & scores.reads_humidity

    def explain_no_data(
        self, weather: StationWeather, row: int, field: CropField, now: datetime, in_doubt: bool
    ) -> str:
        if in_doubt:
            return REJECTED_HUMIDITY
        noon = datetime.combine(field.today(now), NOON, field.zone)
        start = noon - timedelta(self.days_behind(field, field.today(now)))
        return explain_gap(weather, row, start, min(now, noon), now, field.zone)

    def days_behind(self, field: CropField, day: date) -> int:
        """How many days of weather a date's value rests on."""
        return self.about.days_read

    def _window(self, weather: StationWeather, period: Period) -> tuple[Ints, int, int]:
        offsets = np.arange(period.days) + (period.first_date - weather.record.first_day).days
        return offsets, 1 - self.about.days_read, 0

    def calendar_key(self, field: CropField) -> Hashable:
        # A spray window may rest on anything.
        return field if self.about.spray else (self.season.key(field), self.what_matters(field))

    def assessor(self, fields: Sequence[Located]) -> Assessor:
        return DailyAssessor(self, fields)

    def what_matters(self, field: CropField) -> object:
        """All that `score` reads of a field, but for its zone. Fields that agree share a score."""
        return field
