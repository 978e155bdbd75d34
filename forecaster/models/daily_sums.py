"""Daily scores that add up, over the last days or from a start date."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from forecaster.disk.toml_file import FileTable
from forecaster.models.day_rules import HoursTable, HumidDays, Rule, TemperatureCurve
from forecaster.models.disease_file import DiseaseFile, Levels, Sentences, Words
from forecaster.models.local_days import LocalDays
from forecaster.models.season import StageSeason
from forecaster.models.shared_days import fitted, shared_days
from forecaster.weather.arrays import Bools, Floats, Ints
from forecaster.weather.coverage import MIN_COVERAGE, is_enough
from forecaster.weather.record import HourlyRecord, Origin

DAILY_SCORES = "daily_scores"
WEEK = 7
_LONGEST_SEASON_DAYS = 366
# The last reports of the day in progress may not have arrived yet.
_LATE_HOURS = 6


class WeeklyAdvice(FileTable):
    at_least: float = Field(ge=0)
    """The sum of the last 7 days."""
    text: Sentences
    remind: bool = False
    """Only such a week brings the reminder of `[advice]`."""


class Sum(FileTable):
    """Without `days`, it runs from the first day of the season."""

    days: int | None = Field(None, ge=1, le=90)
    restart_after_spray: bool = False
    weekly_advice: tuple[WeeklyAdvice, ...] = Field((), max_length=20)
    """Once the level is high."""


class SumFile(DiseaseFile):
    source: Sentences = ""
    measure: Words = Field("sum", min_length=1)
    """What the value is called, in the middle of a sentence."""
    explanation: Sentences = ""
    decimals: int = Field(0, ge=0, le=3)
    season: StageSeason = StageSeason()
    table: HoursTable | None = None
    curve: TemperatureCurve | None = None
    humid_days: HumidDays | None = None
    sum: Sum = Sum()
    levels: Levels

    @model_validator(mode="after")
    def _can_be_scored(self) -> Self:
        if len(self._rules) != 1:
            raise ValueError("it needs exactly one of the tables [table], [curve] and [humid_days]")
        if not (self.sum.days or self.season.dates or self.season.days_after_planting):
            raise ValueError("the sum needs a start: give days under [sum], or a [season]")
        if self.levels.high > (most := self.rule.top * (self.sum.days or _LONGEST_SEASON_DAYS)):
            raise ValueError(
                f"levels: high ({self.levels.high:g}) can never be reached: the sum is at most "
                f"{most:g}"
            )
        return self

    @property
    def rule(self) -> Rule:
        return self._rules[0]

    @property
    def _rules(self) -> list[Rule]:
        return [rule for rule in (self.table, self.curve, self.humid_days) if rule]


@dataclass(frozen=True, eq=False)
class DayScores:
    """Arrays of (place, date): the least and most that each day can score, and its hours."""

    least: Floats
    most: Floats
    known: Floats
    counted: Floats
    """Those that count as weather."""
    filled: Floats
    forecast: Floats


def day_scores(record: HourlyRecord, rule: Rule, days: LocalDays, use_sensor: bool) -> DayScores:
    """On checked and filled weather. `use_sensor` lets a rule that asks for one read it."""
    if use_sensor and rule.reads_sensor and record.has("wet"):
        # As a humidity that is saturated where the leaf is wet, and nil where it is dry.
        rh = np.where(np.isnan(record.wet), record.rh_pct, 100.0 * (record.wet > 0))
        record = record.with_values(Origin.OBSERVED, rh_pct=rh)

    def on_one_clock(offsets: Ints) -> Floats:
        daily = shared_days(record, rule.reads, offsets, rule.day_ends)
        known, counted = daily.known_and_counted(rule.measure)
        kinds = daily.filled_and_forecast(rule.reads)
        stacked = np.stack([*rule.bounds(daily, known), known, counted, *kinds])
        unknown = np.array([0, rule.top, 0, 0, 0, 0], float)[:, None, None]
        return fitted(stacked, daily.first_day, days.first, days.count, unknown)

    return DayScores(*days.on_each_clock(on_one_clock))


@dataclass(frozen=True, eq=False)
class Sums:
    """Arrays of (place, date).

    `value` counts a lost day like the known ones, and is NaN where too much is lost to tell the
    level. `daily` is NaN for a day whose score is not known.
    """

    value: Floats
    daily: Floats
    last_week: Floats
    """NaN if it lost a day."""
    most: Floats
    """What it would be if every lost hour had been as bad as can be."""
    lost_days: Floats
    unfinished: Bools
    """The day's last hours have neither happened nor been forecast, and may raise its score."""
    filled_share: Floats
    forecast_share: Floats


def add_up(
    file: SumFile, scores: DayScores, starts: Ints, hours_to_come: Ints, ahead: Bools
) -> Sums:
    """`starts` is the first column in each date's sum; one past the date's own leaves it empty.

    A low sum is NaN if its lost hours could make it moderate. With under 90% of its hours, only a
    sum that is already high has a value. A date `ahead` of today needs its own hours.
    """
    column = np.arange(scores.least.shape[1])
    starts = np.broadcast_to(np.minimum(starts, column + 1), scores.least.shape)

    rows = (len(column) + 1) * np.arange(len(starts))[:, None]
    from_start, from_week = rows + starts, rows + np.maximum(column + 1 - WEEK, 0)
    running = np.zeros((len(starts), len(column) + 1))

    def since(first: Ints, daily: Floats | Bools) -> Floats:
        if not daily.any():
            return np.zeros(daily.shape)
        np.cumsum(daily, axis=1, out=running[:, 1:])
        return np.asarray(running[:, 1:] - running.take(first))

    excused = np.where(hours_to_come > 0, hours_to_come + _LATE_HOURS, 0)
    to_come = np.minimum(excused, 24 - scores.known)
    whole, whole_so_far = is_enough(scores.known, 24), is_enough(scores.known + to_come, 24)
    uncertain = scores.most > scores.least
    lost = uncertain & ~(whole_so_far & (to_come > 0))
    unscored = np.where(ahead, ~whole, (starts > column) & ~whole_so_far)

    # Rounded, since running sums differ in their last bits with the day that they start on.
    value = most = least = since(from_start, scores.least).round(6)
    lost_days = since(from_start, lost)
    if lost_days.any():
        most = least + since(from_start, (scores.most - scores.least) * lost).round(6)
        whole_days = column + 1 - starts - since(from_start, uncertain)
        usual = since(from_start, scores.least * ~uncertain) / np.maximum(whole_days, 1)
        estimate = (least + lost_days * usual).round(file.decimals).clip(least, most)
        value = np.where(lost_days > 0, estimate, least)

    cuts = file.levels.cut_points
    covered = since(from_start, scores.counted - MIN_COVERAGE * (24 - to_come)) >= -1e-6
    in_doubt = (value < cuts.moderate) & (most >= cuts.moderate)
    value = np.where(covered & ~in_doubt, value, np.where(least >= cuts.high, least, np.nan))
    all_observed = not (scores.filled.any() or scores.forecast.any())
    hours = 1 if all_observed else np.maximum(since(from_start, scores.known), 1)
    return Sums(
        value=np.where(unscored, np.nan, value),
        daily=np.where(uncertain | ~whole, np.nan, scores.least),
        last_week=np.where(since(from_week, lost) > 0, np.nan, since(from_week, scores.least)),
        most=most,
        lost_days=lost_days,
        unfinished=uncertain & ~lost & (starts <= column),
        filled_share=since(from_start, scores.filled) / hours,
        forecast_share=since(from_start, scores.forecast) / hours,
    )
