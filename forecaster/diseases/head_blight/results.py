"""From a field's place on its table to its head blight result, or to the reason why it has none."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import cache, partial

import numpy as np

from forecaster.diseases.gaps import (
    REJECTED_HUMIDITY,
    explain_cut_short,
    explain_gap,
    explain_silence,
    good_share,
)
from forecaster.diseases.head_blight import words
from forecaster.diseases.head_blight.about import epidemic_rates
from forecaster.diseases.head_blight.case import TABLE_STARTS_BEFORE_TODAY, Case, shared
from forecaster.diseases.head_blight.scoring import NO_HORIZON, Crop, FloweringWeather
from forecaster.diseases.head_blight.table import FloweringTable, Score
from forecaster.diseases.head_blight.terms import drivers_timed_from, timed_from
from forecaster.diseases.head_blight.wheat import as_arrays
from forecaster.diseases.reported import spray_caveat
from forecaster.diseases.risk import Course, Risk, Shortfall
from forecaster.models.baseline import BASELINE_CUT_POINTS
from forecaster.models.drivers import Driver
from forecaster.models.horizon import Horizon
from forecaster.models.levels import Level
from forecaster.models.predictors import days_needed
from forecaster.weather.record import start_of
from forecaster.weather.station import is_silent


class Results:
    def __init__(self, arrays: FloweringWeather, first_dates: Mapping[Crop, date]) -> None:
        self._arrays, self._tables = arrays, arrays.tables(first_dates)
        self._parameters, self._weather, self._now = arrays.parameters, arrays.weather, arrays.now
        self._rates = {h.days: epidemic_rates(h) for h in arrays.parameters.horizons}
        # These caches do not hold `self`, so a batch's weather goes as soon as it is done.
        tables = self._tables
        self._shown = shown = cache(lambda crop: tables[crop].without_doubtful_lows())
        self._gap = cache(partial(_explain_gap, arrays))
        self.course = cache(
            lambda crop, today: _course(shown(crop), today, arrays.latest_date(crop.row))
        )

    def risks(self, cases: Sequence[Case]) -> list[Risk]:
        risks: dict[Case, Risk] = {}
        scores: dict[Case, Score] = {}
        for case in cases:
            if not case.in_season:
                risks[case] = case.off_season()
            elif isinstance(score := self._score(case), str):
                risks[case] = case.unscored(Level.NO_DATA, score)
            else:
                scores[case] = score
        for horizon in self._parameters.horizons:
            if due := [case for case, score in scores.items() if score.horizon == horizon.days]:
                explained = self._explain(horizon, due, [scores[case] for case in due])
                risks.update(zip(due, explained, strict=True))
        return [risks[case] for case in cases]

    def _score(self, case: Case) -> Score | str:
        """The field's score, or why it has none."""
        day = min(case.target, self._arrays.latest_date(case.row))
        silent = is_silent(self._weather.last_known[case.row], self._now)
        if day < case.first_date or (day < case.target and silent):
            return explain_silence(self._weather, case.row, self._now, self._arrays.zones[case.row])
        table, cultivar = self._tables[case.crop], case.wheat.resistance.rank
        if table.horizon[self._arrays.column(day)] == NO_HORIZON:
            return self._gap(case.row, day)
        if case.flowering.estimate is None or day < case.target:
            return table.score_at(cultivar, day)
        reach = case.first_date, self._arrays.latest_date(case.row)
        score = table.score_over(cultivar, case.flowering.estimate, *reach)
        return score or f"Too much weather is missing around the estimated {case.wheat.stage} date."

    def _explain(self, horizon: Horizon, cases: list[Case], scores: list[Score]) -> Iterator[Risk]:
        rows = np.array([case.row for case in cases])
        columns = np.array([self._arrays.column(score.day) for score in scores])
        predictors = self._arrays.predictors(horizon, rows, columns)
        levels = horizon.cut_points.levels(np.array([score.value for score in scores]))
        baselines = BASELINE_CUT_POINTS.levels(np.array([score.baseline for score in scores]))
        named = (map(Level, codes.tolist()) for codes in (levels, baselines))
        drivers = horizon.drivers(predictors, as_arrays([case.wheat for case in cases]))
        unusual = horizon.unusual(predictors)
        return map(partial(self._risk, horizon), cases, scores, *named, drivers, unusual)

    def _risk(
        self,
        horizon: Horizon,
        case: Case,
        score: Score,
        level: Level,
        baseline_level: Level,
        drivers: tuple[Driver, ...],
        unusual: tuple[str, ...],
    ) -> Risk:
        if cut_short := score.shortfall is Shortfall.WEATHER_MISSING:
            if level is Level.LOW:
                start, zone = start_of(score.day), self._arrays.zones[case.row]
                reason = explain_cut_short(self._weather, case.row, start, self._now, zone)
                return case.unscored(Level.NO_DATA, reason)
            if baseline_level is Level.LOW:
                baseline_level = Level.NO_DATA
        at = case.row, self._arrays.column(score.day)
        if level is Level.LOW and score.high >= self._tables[case.crop].doubt_from[at[1]]:
            return case.unscored(Level.NO_DATA, REJECTED_HUMIDITY)
        facts = replace(
            case.facts,
            baseline_probability=None if baseline_level is Level.NO_DATA else score.baseline,
            baseline_level=baseline_level,
            epidemic_rates=(None, None, None) if case.place.caveats else self._rates[horizon.days],
        )
        notes = (
            *case.notes,
            *[timed_from(case.wheat.stage, words.CUT_SHORT)] * cut_short,
            *words.assumption_note(case.wheat),
            *case.place.notes,
            *words.beyond_the_trials_note(self._parameters.model, score.day),
            *(timed_from(case.wheat.stage, note) for note in unusual),
        )
        levels = self._shown(case.crop).level[case.wheat.resistance.rank]
        tomorrow = self._arrays.column(case.today) + 1
        latest = self._arrays.column(self._arrays.latest_date(case.row))
        return Risk(
            case.about,
            level,
            shared(words.scored(case.flowering, case.wheat, score.day, horizon)),
            value=score.value,
            interval=(score.low, score.high),
            cut_points=horizon.cut_points,
            filled_share=float(self._arrays.filled_share[at]),
            forecast_share=float(self._arrays.forecast_share[at]),
            caveats=shared(
                score.shortfall.caveats + case.place.caveats + spray_caveat(case.settled)
            ),
            place_caveats=case.place.caveats,
            notes=shared(notes),
            ahead=shared(tuple(map(Level, levels[tomorrow : max(tomorrow, latest + 1)].tolist()))),
            window=case.window,
            scored_for=score.day,
            outlook=score.day != case.flowering.day,
            horizon=horizon.days,
            retrospective=horizon.retrospective,
            variant=case.wheat.resistance.rank,
            drivers=drivers_timed_from(case.wheat.stage, drivers),
            stage=case.wheat.stage,
            facts=facts,
            settled=case.settled,
        )


def _course(table: FloweringTable, today: date, latest: date) -> Course:
    first = today - TABLE_STARTS_BEFORE_TODAY
    return table.between(first, max(first, latest)).course()


def _explain_gap(arrays: FloweringWeather, row: int, day: date) -> str:
    windows = {days_needed([name]) for name in arrays.parameters.horizons[0].predictors}
    spans = [
        (start_of(day + timedelta(first)), start_of(day + timedelta(last + 1)))
        for first, last in sorted(windows)
    ]
    worst = min(spans, key=lambda span: good_share(arrays.weather, row, *span))
    return explain_gap(arrays.weather, row, *worst, arrays.now, arrays.zones[row])
