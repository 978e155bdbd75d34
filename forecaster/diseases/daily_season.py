"""Whether a field's crop is at a stage when a daily disease is scored."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from forecaster.crops import WHEAT, CropField
from forecaster.diseases.dates import (
    LAST_SEASON_AFTER,
    last_season_note,
    spring_wheat_planting,
    this_season,
)
from forecaster.diseases.reported import current_stages, unused_stage_notes
from forecaster.diseases.risk import Risk, StoredRisk
from forecaster.diseases.stage_season import StageVerdict, stage_verdict
from forecaster.diseases.warmth_season import SINCE_PLANTING
from forecaster.models import month_day
from forecaster.models.disease_file import Stages
from forecaster.models.levels import Level
from forecaster.models.season import (
    AFTER_PLANTING,
    TROPIC_LATITUDE,
    DegreeDays,
    Season,
    StageSeason,
)
from forecaster.models.stage_scales import EMERGED
from forecaster.weather.countries import latitude_of
from forecaster.words import capitalised, full_date

_WHEAT_RIPE_AFTER_FLOWERING = timedelta(60)
_NORTH = 45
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
        return self._planting(field, today) if self.degree_days else None

    @property
    def degree_days(self) -> DegreeDays | None:
        return self.rule.degree_days if isinstance(self.rule, StageSeason) else None

    def key(self, field: CropField) -> Hashable:
        """Fields that agree on this have the same season, but for the warmth that they get."""
        latitude, flowering = field.latitude, field.flowering if self.crop == WHEAT else None
        belt = latitude < -TROPIC_LATITUDE, latitude < 0, latitude > TROPIC_LATITUDE
        dates = field.planting, field.emergence, flowering, field.stages, field.sprays
        spring_sown = self.crop == WHEAT and field.wheat_type
        return field.crop, spring_sown, dates, belt, field.is_placed, field.zone

    def verdict(self, field: CropField, today: date) -> str | date:
        """Why it is out of season, or empty; or the planting date, if its warmth since decides."""
        if verdict := self._by_stage(field, today):
            return verdict.why_not
        if not self.holds(field, today):
            return self.reason(field, today)
        return self.warmth_from(field, today) or ""

    def _by_stage(self, field: CropField, today: date) -> StageVerdict | None:
        reports = current_stages(field, self.crop, today)
        return stage_verdict(self.stages, self.crop, reports[-1], today) if reports else None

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
        name = capitalised(self.disease_name)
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
            return AFTER_PLANTING in stored.reason or SINCE_PLANTING in stored.reason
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
