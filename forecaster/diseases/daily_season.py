"""Whether a field's crop is at a stage when a daily disease is scored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import cache

import numpy as np

from forecaster.crops import WHEAT, CropField
from forecaster.diseases.dates import (
    LAST_SEASON_AFTER,
    last_season_note,
    spring_wheat_planting,
    this_season,
)
from forecaster.diseases.protocol import Located
from forecaster.diseases.reported import current_stages, unused_stage_notes
from forecaster.diseases.risk import Risk, StoredRisk
from forecaster.diseases.stage_season import StageVerdict, stage_verdict
from forecaster.models import month_day
from forecaster.models.disease_file import Stages
from forecaster.models.flowering.degree_days import unknown_days_sd
from forecaster.models.flowering.temperatures import DailyTemperatures, daily_temperatures, project
from forecaster.models.horizon import HALF_WIDTH_IN_SDS
from forecaster.models.levels import Level
from forecaster.models.season import AFTER_PLANTING, DegreeDays, Season, StageSeason
from forecaster.models.stage_scales import EMERGED
from forecaster.weather.arrays import Bools, Floats
from forecaster.weather.countries import latitude_of
from forecaster.weather.local_time import utc_offset_hours
from forecaster.weather.station import StationWeather
from forecaster.words import full_date

_WHEAT_RIPE_AFTER_FLOWERING = timedelta(60)
_NORTH = 45
_SINCE_PLANTING = "degree-days (F) since planting"
_YEAR = timedelta(365)
# A crop is harvested within this long of the end of a disease's season.
_HARVESTED_WITHIN_DAYS = 70
# A night belongs to the crop that is planted within these spans of it.
_BEFORE_PLANTING, _AFTER_PLANTING = timedelta(60), timedelta(270)


@dataclass(frozen=True)
class CropSeason:
    disease_name: str
    crop: str
    rule: Season
    stages: Stages | None = None

    @property
    def from_emergence(self) -> bool:
        return isinstance(self.rule, StageSeason) and self.rule.from_emergence

    def warmth_from(self, field: CropField, today: date) -> date | None:
        """The planting date, if the season follows degree-days from it."""
        by_warmth = isinstance(self.rule, StageSeason) and self.rule.degree_days
        return self._planting(field, today) if by_warmth else None

    def why_off_season(
        self, weather: StationWeather, fields: Sequence[Located], now: datetime
    ) -> Callable[[CropField, int, date], str]:
        """For one of these fields with its row, on a day. It is empty in season."""
        zones = {row: field.zone for field, row in fields}

        @cache
        def temperatures() -> DailyTemperatures:
            by_row = [zones.get(row, UTC) for row in range(weather.record.stations)]
            return daily_temperatures(weather.record, utc_offset_hours(by_row, now.date()))

        by_warmth = cache(self._outside_stages)

        def why(field: CropField, row: int, today: date) -> str:
            if verdict := self._by_stage(field, today):
                return verdict.why_not
            if not self.holds(field, today):
                return self.reason(field, today)
            if planting := self.warmth_from(field, today):
                return by_warmth(planting, today, round(field.latitude), temperatures(), row)
            return ""

        return why

    def _by_stage(self, field: CropField, today: date) -> StageVerdict | None:
        reports = current_stages(field, self.crop, today)
        return stage_verdict(self.stages, self.crop, reports[-1], today) if reports else None

    def _outside_stages(
        self, planting: date, today: date, latitude: float, weather: DailyTemperatures, row: int
    ) -> str:
        """Why the crop is too young or too old, by the warmth that it has had; else empty."""
        if not (isinstance(self.rule, StageSeason) and (span := self.rule.degree_days)):
            return ""
        (total,), (is_outside,) = _stages(span, planting, today, 1, latitude, weather, row)
        if not is_outside:
            return ""
        return (
            f"The crop is {'too young' if total < span.first else 'past the susceptible stages'}: "
            f"it has had about {round(total, -1):,.0f} {_SINCE_PLANTING}, and is "
            f"scored from {span.first:,.0f} to {span.last:,.0f}."
        )

    def dates_outside_stages(
        self, field: CropField, first: date, days: int, weather: DailyTemperatures, row: int
    ) -> Bools | bool:
        """`_outside_stages` for dates that follow one another."""
        planting = self.warmth_from(field, first)
        if not (
            planting and isinstance(self.rule, StageSeason) and (span := self.rule.degree_days)
        ):
            return False
        return _stages(span, planting, first, days, round(field.latitude), weather, row)[1]

    def first_day(self, field: CropField, today: date) -> date | None:
        """Of this year's season, or of the last; None if it has none, or it is unknown."""
        latitude = field.latitude if field.is_placed else latitude_of(field.zone) or _NORTH
        planting = self._planting(field, today)
        grown = [
            r.day for r in current_stages(field, self.crop, today) if r.stage.first > EMERGED[1]
        ]
        if grown and self.from_emergence:
            # A sum from the usual day would leave out weeks of a crop that was up by then.
            usual = self.rule.first_day(grown[0] + _YEAR / 4, latitude, planting)
            if usual and usual > grown[0]:
                return None
        return self.rule.first_day(today, latitude, planting)

    def basis(self, field: CropField, today: date) -> str:
        """What the first day rests on: emergence, planting, or nothing but the calendar."""
        if self._emergence(field, today):
            return "emergence"
        given = this_season(field.planting_of(self.crop), today, self.planting_kept_for(field))
        return "planting" if given and self.rule.days_after_planting else ""

    def holds(self, field: CropField, today: date) -> bool:
        if verdict := self._by_stage(field, today):
            return not verdict.why_not
        in_season = self.rule.holds(today, field.latitude, self._planting(field, today))
        in_season = in_season or self._is_a_late_crop(field, today)
        return in_season and not self._ripe_wheat_flowered(field, today)

    def reason(self, field: CropField, today: date) -> str:
        """Why the field is off season."""
        if flowered := self._ripe_wheat_flowered(field, today):
            return f"The wheat flowered on {full_date(flowered)}, so it is ripe or harvested."
        name = self.disease_name[0].upper() + self.disease_name[1:]
        if (emerged := self._emergence(field, today)) and (days := self.rule.days_after_planting):
            span = f"{days[1] - days[0]} days from emergence ({full_date(emerged)})"
            return f"{name} is scored for {span}."
        text = f"{name} is scored {self.rule.text(field.latitude, self._planting(field, today))}"
        if isinstance(self.rule, StageSeason) and (late := self.rule.late_crop_days):
            text += f", or in a late crop until {late} days from its planting date"
        return f"{text}."

    def notes(self, field: CropField, today: date) -> tuple[str, ...]:
        given = field.planting_of(self.crop)
        notes = last_season_note("planting", given, today, self.planting_kept_for(field))
        if notes and self._planting(field, today):
            notes += ("The crop is taken to be planted on that day each year.",)
        if self.from_emergence:
            kept_for = self.planting_kept_for(field)
            notes += last_season_note("emergence", field.emergence, today, kept_for)
        return notes + unused_stage_notes(field, self.crop, today)

    def dated(self, field: CropField, today: date) -> CropField:
        """The field with only those dates that are this crop's, this season."""
        planting = this_season(field.planting_of(self.crop), today, self.planting_kept_for(field))
        return replace(field, planting=planting, flowering=this_season(field.flowering, today))

    def planting_kept_for(self, field: CropField) -> timedelta:
        """Through the disease's season and the harvest; winter wheat's until it is next sown."""
        _, last_day = self.rule.days_after_planting or (0, 0)
        winter_wheat = field.crop == WHEAT and spring_wheat_planting(field) is None
        least = _YEAR if winter_wheat else LAST_SEASON_AFTER
        return max(least, timedelta(last_day + _HARVESTED_WITHIN_DAYS))

    def knows_less(self, field: CropField, risk: Risk, stored: StoredRisk) -> bool:
        """A planting date decides which nights are scored, but not their values."""
        planting = field.planting
        if planting and planting - _BEFORE_PLANTING <= stored.day <= planting + _AFTER_PLANTING:
            return False
        if stored.level is Level.OFF_SEASON:
            # The date is not stored, but it is named in the reason.
            return AFTER_PLANTING in stored.reason or _SINCE_PLANTING in stored.reason
        new = risk.level, risk.value, risk.about.version
        same = new == (stored.level, stored.value, stored.model_version)
        # With another season's date, the same value would only gain a note that it was not used.
        return risk.level is Level.OFF_SEASON or (same and planting is not None)

    def _is_a_late_crop(self, field: CropField, today: date) -> bool:
        days = self.rule.late_crop_days if isinstance(self.rule, StageSeason) else None
        if not (days and (planting := field.planting_of(self.crop))):
            return False
        opened = self.first_day(field, today) or today
        return 0 <= (today - planting).days <= days and today - opened < _YEAR / 2

    def _emergence(self, field: CropField, today: date) -> date | None:
        """As given; else the day it was reported, unless planting puts it sooner."""
        if not (self.from_emergence and (field.emergence or field.stages)):
            return None
        kept_for = self.planting_kept_for(field)
        if given := this_season(field.emergence, today, kept_for):
            return given
        reports = current_stages(field, self.crop, today)
        seen = next((r.day for r in reports if EMERGED[0] <= r.stage.first <= EMERGED[1]), None)
        planting = this_season(field.planting_of(self.crop), today, kept_for)
        if seen and planting and (days := self.rule.days_after_planting):
            return seen if (seen - planting).days < days[0] else None
        return seen

    def _planting(self, field: CropField, today: date) -> date | None:
        """The date that the season counts from, if it counts from one."""
        if (emerged := self._emergence(field, today)) and (days := self.rule.days_after_planting):
            return emerged - timedelta(days[0])
        given = field.planting_of(self.crop)
        if given is None or not self.rule.days_after_planting:
            return None
        if this_season(given, today, self.planting_kept_for(field)):
            return given
        # With no calendar to fall back on, a bare field would otherwise be in season all year.
        return None if self.rule.dates else month_day.latest_anniversary(given, today)

    def _ripe_wheat_flowered(self, field: CropField, today: date) -> date | None:
        """The flowering date, if it shows the wheat is over and no planting date says more."""
        flowering = this_season(field.flowering, today)
        if self.crop != WHEAT or not flowering or self._planting(field, today):
            return None
        sown_again = (field.planting_of(WHEAT) or date.min) > flowering
        ripe = today - flowering > _WHEAT_RIPE_AFTER_FLOWERING
        return flowering if ripe and not sown_again else None


def _stages(
    span: DegreeDays,
    planting: date,
    first: date,
    days: int,
    latitude: float,
    weather: DailyTemperatures,
    row: int,
) -> tuple[Floats, Bools]:
    """For each date from `first`: the degree-days before it, and whether they miss the span."""
    grown = np.maximum((first - planting).days - 1 + np.arange(days), 0)
    past = project(weather, row, latitude, planting + timedelta(1), int(grown[-1]))
    totals = np.append(0.0, span.by_day(past.extremes_c).cumsum())[grown]
    unknown = np.append(0, (~past.known).cumsum())[grown]
    # Days with no weather are the usual ones, and must not put a crop out of season.
    margins = HALF_WIDTH_IN_SDS * np.array(list(map(unknown_days_sd, unknown.tolist())))
    return totals, (totals < span.first - margins) | (totals > span.last + margins)
