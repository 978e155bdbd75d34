"""A disease whose daily scores add up: over the last days, or from emergence or a spray."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from typing_extensions import TypedDict

from forecaster.crops import CropField
from forecaster.diseases.about import Measure
from forecaster.diseases.daily import Scores, describe
from forecaster.diseases.daily_season import CropSeason
from forecaster.diseases.dates import LAST_SEASON_AFTER
from forecaster.diseases.display import Column, Display, Passage
from forecaster.diseases.feed_types import says
from forecaster.diseases.humidity_doubt import HumidityDoubt, with_humidity_moved
from forecaster.diseases.page import record_passages
from forecaster.diseases.published import PublishedRule, after_silence
from forecaster.diseases.risk import DECIMALS, DailyRisk, Risk, Shortfall, StoredRisk
from forecaster.diseases.sum_words import rule_passages, span_in_words
from forecaster.models.daily_sums import WEEK, SumFile, add_up, day_scores
from forecaster.models.levels import Level
from forecaster.models.local_days import LocalDays
from forecaster.models.season import TROPIC_LATITUDE
from forecaster.models.shared_days import known_span
from forecaster.weather.arrays import Ints
from forecaster.weather.record import HourlyRecord
from forecaster.weather.station import StationWeather
from forecaster.weather.wetness import WetnessRule
from forecaster.words import capitalised, day_and_month, full_date

_NEVER = timedelta(2000)
_WEEK_UNKNOWN = f"Weather is missing or in doubt in the last {WEEK} days, which may have been bad."
_NO_START = "The sum has no start here: it needs the planting date."


class _Properties(TypedDict):
    scored_for: Annotated[date, says("The last day in the sum")]
    since: Annotated[date, says("The first day in the sum")]


@dataclass(frozen=True, slots=True)
class _SumFacts:
    crop: str
    since: date
    dated: bool
    """Its season is the field's own."""
    sprayed: bool
    """It began again after a spray."""

    def properties(self, risk: Risk, us_units: bool) -> Mapping[str, Any]:
        return _Properties(scored_for=risk.scored_for or self.since, since=self.since)

    def particulars(self, risk: Risk) -> Mapping[str, str]:
        return {"Crop": self.crop.capitalize(), "Added up from": day_and_month(self.since)}

    def stored(self, risk: Risk) -> Mapping[str, Any]:
        return {"dated": self.dated, "sprayed": self.sprayed}


class DailySums(PublishedRule):
    file_type = SumFile

    def __init__(self, file: SumFile, wetness: WetnessRule) -> None:
        self.file, self._use_sensor = file, wetness.use_sensor
        self.season = CropSeason(file.name, file.crop, file.season, file.stages)
        self._longest = max(LAST_SEASON_AFTER, file.season.length)
        days, name = file.sum.days, capitalised(file.measure)
        top = file.rule.top * days if days else round(1.5 * file.levels.high)
        phrase = name.replace("{", "{{").replace("}", "}}") + " {}"
        measure = Measure("sum", phrase, top, False, file.decimals, bool(days), file.measure)
        self.about = replace(
            describe(file, measure, days or WEEK, file.levels.cut_points),
            source=file.source,
            season=file.season.description,
            variables=frozenset(file.rule.reads) | ({"wet"} if file.rule.reads_sensor else set()),
            properties=_Properties,
            display=Display(
                heading="Sum" if days != 1 else "Score",
                summary=f"The {file.measure} in {file.crop} {span_in_words(file)}.",
                columns=(Column("daily", "The day's score", "measure"),),
                no_drivers=file.explanation,
            ),
        )

    @property
    def restarts_after_spray(self) -> bool:
        return self.file.sum.restart_after_spray

    def what_matters(self, field: CropField) -> object:
        if self.file.sum.days and not self.file.sum.restart_after_spray:
            return None
        latitude = field.latitude
        hemisphere = latitude > TROPIC_LATITUDE, latitude < -TROPIC_LATITUDE
        return hemisphere, field.planting, field.emergence, field.sprays, field.stages

    def reads(self, field: CropField) -> Collection[str]:
        return self.file.rule.reads

    def is_in_season(self, field: CropField, day: date) -> bool:
        """A sum with no start is for fields with a date, and a map leaves it out."""
        return super().is_in_season(field, day) and self._start(field, day) is not None

    def shortfalls(self, level: ArrayLike, columns: Mapping[str, Any]) -> Ints:
        """A sum that is already high can only stay so. A season's sum may hide a bad last week."""
        may_rise = super().shortfalls(level, columns) * np.not_equal(level, Level.HIGH.value)
        week_is_lost = np.isnan(columns["last_7_days"]) & (not self.file.sum.days)
        return np.asarray(may_rise | week_is_lost * Shortfall.WEATHER_MISSING.value)

    def days_behind(self, field: CropField, day: date) -> int:
        start = self._start(field, day) or day
        return max((day - start).days + 1, 1) + self.file.rule.days_before

    def score(
        self,
        record: HourlyRecord,
        fields: Sequence[CropField],
        first_date: date,
        days: int,
        now: datetime,
        interval: bool,
    ) -> Scores:
        starts = self._starts(fields, first_date, days)
        # Only days that the record could hold are scored; a sum from before them has no value.
        lead = max(min(-int(starts.min()), (first_date - record.first_day).days + 366), WEEK)
        local = LocalDays([f.zone for f in fields], first_date - timedelta(lead), lead + days)
        rule = self.file.rule
        scores = day_scores(record, rule, local, self._use_sensor)
        to_come = local.hours_to_come(now, rule.day_ends)
        # The days before the first date are only added up, and have no sum of their own.
        padded = np.pad((starts + lead).clip(min=0), ((0, 0), (lead, 0)), constant_values=lead)
        sums = add_up(self.file, scores, padded, to_come, local.ahead_of(now))

        sensed = self._use_sensor and rule.reads_sensor and record.has("wet")
        _, last = known_span(record, ["temp_c"] if sensed else rule.reads)
        is_low = sums.value.round(DECIMALS) < self.file.levels.cut_points.moderate
        value = np.where(is_low & after_silence(local, record, last, now), np.nan, sums.value)
        value[:, lead:][starts < -lead] = np.nan
        columns = {
            "daily": sums.daily,
            "last_7_days": sums.last_week,
            "lost_days": sums.lost_days,
            "at_most": sums.most,
            "filled_share": sums.filled_share,
            "forecast_share": sums.forecast_share,
            "night_to_come": sums.unfinished.astype(float),
            "hours_to_come": to_come.clip(min=0).astype(float),
        }
        return Scores(value[:, lead:], columns={n: a[:, lead:] for n, a in columns.items()})

    def daily_risk(
        self,
        weather: StationWeather,
        fields: Sequence[CropField],
        first_date: date,
        days: int,
        now: datetime,
        interval: bool = True,
    ) -> DailyRisk:
        """A week that lets a spray wait is unknown, if moister air would change its advice."""
        risk = super().daily_risk(weather, fields, first_date, days, now, interval)
        if not (steps := self.file.sum.weekly_advice):
            return risk
        limits = sorted(step.at_least for step in steps)
        due_from = min((step.at_least for step in steps if step.remind), default=np.inf)
        week = risk.columns["last_7_days"]
        can_wait = (risk.level == Level.HIGH) & (week < due_from)
        (points,) = HumidityDoubt.of(weather, drier_matters=False).shifts(drier_matters=False)
        if len(rows := np.flatnonzero(points.any(axis=1) & can_wait.any(axis=1))):
            moved = with_humidity_moved(weather.record, rows, points)
            own = [fields[row] for row in rows.tolist()]
            moister = self.score(moved, own, first_date, days, now, False).columns["last_7_days"]
            worse = np.digitize(moister.round(DECIMALS), limits) > np.digitize(week[rows], limits)
            week[rows] = np.where(can_wait[rows] & worse, np.nan, week[rows])
        return risk

    def day_shown(self, days: DailyRisk, row: int, today: int) -> int:
        """A sum of a few days falls again, so what has just happened must not pass unseen."""
        if not self.file.sum.days or not days.columns["hours_to_come"][row, today]:
            return today
        before, level = days.level[row, today - 1 : today + 1].tolist()
        settled = level == before == Level.LOW and not days.columns["night_to_come"][row, today]
        return today if settled or level >= max(before, Level.MODERATE) else today - 1

    def explain(self, risk: Risk, field: CropField, figures: Mapping[str, float]) -> Risk:
        day, text = risk.scored_for or date.max, self.about.measure.text
        since = self._start(field, day) or day
        weekly, week = self.file.sum.weekly_advice, figures["last_7_days"]
        steps = [step for step in weekly if week >= step.at_least and risk.level is Level.HIGH]
        step = max(steps, key=lambda step: step.at_least, default=None)
        # A week that is unknown may have been one that calls for a spray.
        may_be_due = not weekly or math.isnan(week) or (step and step.remind)
        if math.isnan(week):
            lately = _WEEK_UNKNOWN
        else:
            lately = f"In the last {WEEK} days the scores came to {text(week)}."
        reason = " ".join([self._period(field, day, since), lately, *([step.text] if step else [])])
        notes = self._assumed(field, day)
        if lost := int(figures["lost_days"]):
            notes += (
                f"Weather is missing for {lost} of the days, which count like the rest. At worst "
                f"the sum is {text(figures['at_most'])}.",
            )
        return risk._replace(
            reason=reason,
            notes=notes,
            remind_days=risk.remind_days if may_be_due else None,
            counted_from=since if self.file.sum.restart_after_spray else None,
            facts=_SumFacts(
                self.about.crop,
                since,
                bool(self.season.basis(field, day)),
                self._follows_a_spray(field, since),
            ),
        )

    def explain_no_data(
        self, weather: StationWeather, row: int, field: CropField, now: datetime, in_doubt: bool
    ) -> str:
        if self._start(field, field.today(now)) is None:
            return _NO_START
        return super().explain_no_data(weather, row, field, now, in_doubt)

    def field_notes(self, field: CropField) -> tuple[str, ...]:
        day = field.emergence or field.planting or date(2001, 12, 31)
        own = self._assumed(field, day) if self._start(field, day) else (_NO_START,)
        if not self.file.sum.days and self.season.basis(field, day):
            # A file may hold other years than the one that the field's dates are for.
            first = self.season.first_day(field, day) or day
            own += (f"The sum starts on {full_date(first)}. Other years go by the calendar.",)
        return own + super().field_notes(field)

    def knows_less(self, field: CropField, risk: Risk, stored: StoredRisk) -> bool:
        undated = not self.file.sum.days and not self.season.basis(field, stored.day)
        lost_its_start = undated and bool(stored.facts.get("dated"))
        # The sites file holds only the latest spray, so an earlier one is written over.
        unsprayed = not self._follows_a_spray(field, self._start(field, stored.day))
        lost_its_spray = unsprayed and bool(stored.facts.get("sprayed"))
        return lost_its_start or lost_its_spray or super().knows_less(field, risk, stored)

    def explain_model(self) -> list[Passage]:
        return [*rule_passages(self.file), *record_passages(self.about, self.file.record)]

    def _start(self, field: CropField, day: date) -> date | None:
        """The first day in a date's sum. It is after the date if the sum is still empty."""
        if days := self.file.sum.days:
            start = day - timedelta(days - 1)
        elif (first := self.season.first_day(field, day)) is None:
            return None
        else:
            is_over = day - first > self._longest
            start = day + timedelta(1) if is_over else first
        if not (field.sprays and self.file.sum.restart_after_spray):
            return start
        sprays = field.sprayed_against(self.about.key)
        return max([start, *(spray + timedelta(1) for spray in sprays if spray <= day)])

    def _starts(self, fields: Sequence[CropField], first_date: date, days: int) -> Ints:
        """As (field, date), in days from `first_date`."""
        distinct = {id(field): field for field in fields}
        keys = {id_: self.what_matters(field) for id_, field in distinct.items()}
        alike = {keys[id_]: field for id_, field in distinct.items()}
        rows = {key: row for row, key in enumerate(alike)}
        starts = np.array([self._starts_of(field, first_date, days) for field in alike.values()])
        return starts[[rows[keys[id(field)]] for field in fields]]

    @lru_cache(maxsize=64)  # noqa: B019 (it keeps few, and a disease is small)
    def _starts_of(self, field: CropField, first_date: date, days: int) -> Ints:
        dates = (first_date + timedelta(day) for day in range(days))
        return np.array([((self._start(field, d) or d - _NEVER) - first_date).days for d in dates])

    def _follows_a_spray(self, field: CropField, since: date | None) -> bool:
        sprays = field.sprayed_against(self.about.key) * self.file.sum.restart_after_spray
        return any(spray + timedelta(1) == since for spray in sprays)

    def _period(self, field: CropField, day: date, since: date) -> str:
        through = f"{'noon on ' * (self.file.rule.day != 'calendar')}{day_and_month(day)}"
        if self._follows_a_spray(field, since):
            return f"The sum began again after the spray of {day_and_month(since - timedelta(1))}."
        if days := self.file.sum.days:
            return f"This is for {f'the {days} days to ' * (days > 1)}{through}."
        return f"The sum runs from {day_and_month(since)}."

    def _assumed(self, field: CropField, day: date) -> tuple[str, ...]:
        season, basis = self.file.season, self.season.basis(field, day)
        first = self.season.first_day(field, day)
        if self.file.sum.days or first is None or basis == "emergence":
            return ()
        if not basis and season.days_after_planting:
            return (
                f"With no planting date, the season is taken to start on {day_and_month(first)}.",
            )
        if season.from_emergence and season.days_after_planting:
            return (f"Emergence is put at {season.days_after_planting[0]} days after planting.",)
        return ()
