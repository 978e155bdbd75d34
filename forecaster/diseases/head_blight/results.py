"""From a field's place on its table to its head blight result, or to the reason why it has none."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from functools import cache, partial
from typing import NamedTuple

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
from forecaster.diseases.head_blight.case import Case, shared
from forecaster.diseases.head_blight.scoring import NO_HORIZON, Crop, FloweringWeather
from forecaster.diseases.head_blight.table import Courses, Score
from forecaster.diseases.head_blight.terms import drivers_timed_from, timed_from
from forecaster.diseases.head_blight.timing import TABLE_STARTS_BEFORE_TODAY, Standing, Timing
from forecaster.diseases.head_blight.wheat import as_arrays
from forecaster.diseases.reported import spray_caveat
from forecaster.diseases.risk import Course, Risk, Shortfall
from forecaster.models.baseline import BASELINE_CUT_POINTS
from forecaster.models.drivers import Driver
from forecaster.models.horizon import Horizon
from forecaster.models.levels import LEVELS, Level
from forecaster.models.predictors import days_needed
from forecaster.weather.record import start_of
from forecaster.weather.station import StationWeather, is_silent

Due = tuple[Case, Timing]


class _Reading(NamedTuple):
    """All that the weather gives a field's result."""

    score: Score
    filled_share: float
    forecast_share: float
    ahead: tuple[Level, ...]
    predictors: bytes


class Results:
    def __init__(
        self, arrays: FloweringWeather, first_dates: Mapping[Crop, date], weather: StationWeather
    ) -> None:
        """`weather` may go further back than that of `arrays`, to explain a long silence."""
        self._arrays, self._table = arrays, arrays.table(first_dates)
        self._parameters, self._weather, self._now = arrays.parameters, weather, arrays.now
        self._shown = self._table.without_doubtful_lows()
        self._place = {crop: number for number, crop in enumerate(first_dates)}
        self._moderate_from = {h.days: h.cut_points.moderate for h in arrays.parameters.horizons}
        # These caches do not hold `self`, so a batch's weather goes as soon as it is done.
        self._latest = cache(arrays.latest_date)
        self._gap = cache(partial(_explain_gap, arrays, weather))

    def courses(self, due: Sequence[Due]) -> dict[Case, Course]:
        every, made = Courses(self._shown), {}
        for crop, today in {(case.crop, timing.today) for case, timing in due}:
            first = today - TABLE_STARTS_BEFORE_TODAY
            last = max(first, self._latest(crop.row))
            made[crop, today] = every.of(self._place[crop], first, last)
        return {case: made[case.crop, timing.today] for case, timing in due}

    def risks(self, due: Sequence[Due]) -> dict[Case, Risk]:
        risks: dict[Case, Risk] = {}
        by_horizon = defaultdict(list)
        for case, timing in due:
            if isinstance(score := self._score(case, timing), str):
                risks[case] = case.unscored(timing.standing, Level.NO_DATA, score)
            else:
                by_horizon[score.horizon].append((case, timing, score))
        for horizon in self._parameters.horizons:
            if scored := by_horizon[horizon.days]:
                risks.update(self._explained(horizon, scored))
        return risks

    def _score(self, case: Case, timing: Timing) -> Score | str:
        """The field's score, or why it has none."""
        row, crop, target = case.row, self._place[case.crop], timing.target
        day = min(target, self._latest(row))
        if day < target and (
            day < timing.first_date or is_silent(self._weather.last_known[row], self._now)
        ):
            return explain_silence(self._weather, row, self._now, self._arrays.zones[row])
        score = self._table.score_at(case.cultivar, crop, day)
        if score.horizon == NO_HORIZON:
            return self._gap(row, day)
        if (estimate := timing.flowering.estimate) and day == target:
            reach = timing.first_date, self._latest(row)
            if not (over := self._table.of_crop(crop).score_over(case.cultivar, estimate, *reach)):
                return f"Too much weather is missing around the estimated {case.wheat.stage} date."
            score = over
        return self._doubt(case, crop, score) or score

    def _doubt(self, case: Case, crop: int, score: Score) -> str:
        """Why a low score cannot be trusted; else empty."""
        if score.value >= self._moderate_from[score.horizon]:
            return ""
        if score.shortfall is Shortfall.WEATHER_MISSING:
            start, zone = start_of(score.day), self._arrays.zones[case.row]
            return explain_cut_short(self._weather, case.row, start, self._now, zone)
        doubt_from = self._table.doubt_from.item(crop, self._arrays.column(score.day))
        return REJECTED_HUMIDITY if score.high >= doubt_from else ""

    def _explained(
        self, horizon: Horizon, scored: Sequence[tuple[Case, Timing, Score]]
    ) -> Iterator[tuple[Case, Risk]]:
        """A field whose standing and reading are last night's keeps last night's result."""
        arrays, changed = self._arrays, []
        rows = np.array([case.row for case, _, _ in scored])
        columns = np.array([arrays.column(score.day) for _, _, score in scored])
        predictors = arrays.predictors(horizon, rows, columns)
        shares = (a[rows, columns].tolist() for a in (arrays.filled_share, arrays.forecast_share))
        as_bytes = map(bytes, np.ascontiguousarray(predictors.T))
        for n, ((case, timing, score), filled, forecast, values) in enumerate(
            zip(scored, *shares, as_bytes, strict=True)
        ):
            reading = _Reading(score, filled, forecast, self._ahead(case, timing.today), values)
            if case.last_scored and case.last_scored[0] == (timing.standing, reading):
                yield case, case.last_scored[1]
            else:
                changed.append((n, case, timing.standing, reading))
        if not changed:
            return

        places, cases, standings, readings = zip(*changed, strict=True)
        predictors = predictors[:, places]
        levels = horizon.cut_points.levels(np.array([each.score.value for each in readings]))
        baselines = BASELINE_CUT_POINTS.levels(np.array([r.score.baseline for r in readings]))
        named = (map(LEVELS.__getitem__, codes.tolist()) for codes in (levels, baselines))
        drivers = horizon.drivers(predictors, as_arrays([case.wheat for case in cases]))
        made = partial(self._risk, horizon, epidemic_rates(horizon))
        risks = map(made, cases, standings, readings, *named, drivers, horizon.unusual(predictors))
        for case, standing, reading, risk in zip(cases, standings, readings, risks, strict=True):
            case.last_scored = (standing, reading), risk
            yield case, risk

    def _ahead(self, case: Case, today: date) -> tuple[Level, ...]:
        if (latest := self._latest(case.row)) <= today:
            return ()
        days = slice(self._arrays.column(today) + 1, self._arrays.column(latest) + 1)
        codes = self._shown.level[case.cultivar, self._place[case.crop], days]
        return shared(tuple(map(LEVELS.__getitem__, codes.tolist())))

    def _risk(
        self,
        horizon: Horizon,
        rates: tuple[float | None, ...],
        case: Case,
        standing: Standing,
        reading: _Reading,
        level: Level,
        baseline_level: Level,
        drivers: tuple[Driver, ...],
        unusual: tuple[str, ...],
    ) -> Risk:
        score, stage = reading.score, case.wheat.stage
        cut_short = score.shortfall is Shortfall.WEATHER_MISSING
        if cut_short and baseline_level is Level.LOW:
            baseline_level = Level.NO_DATA
        baseline = None if baseline_level is Level.NO_DATA else score.baseline
        notes = (
            *standing.notes,
            *[timed_from(stage, words.CUT_SHORT)] * cut_short,
            *words.assumption_note(case.wheat),
            *case.place.notes,
            *words.beyond_the_trials_note(self._parameters.model, score.day),
            *[timed_from(stage, note) for note in unusual],
        )
        caveats = score.shortfall.caveats + case.place.caveats + spray_caveat(standing.settled)
        return Risk(
            case.about,
            level,
            shared(words.scored(standing.flowering, case.wheat, score.day, horizon)),
            value=score.value,
            interval=(score.low, score.high),
            cut_points=horizon.cut_points,
            filled_share=reading.filled_share,
            forecast_share=reading.forecast_share,
            caveats=shared(caveats),
            place_caveats=case.place.caveats,
            notes=shared(notes),
            ahead=reading.ahead,
            window=standing.window,
            scored_for=score.day,
            outlook=score.day != standing.flowering,
            horizon=horizon.days,
            retrospective=horizon.retrospective,
            variant=case.cultivar,
            drivers=drivers_timed_from(stage, drivers),
            stage=stage,
            facts=case.facts(standing, baseline, baseline_level, rates),
            settled=standing.settled,
        )


def _explain_gap(arrays: FloweringWeather, weather: StationWeather, row: int, day: date) -> str:
    windows = {days_needed([name]) for name in arrays.parameters.horizons[0].predictors}
    spans = [
        (start_of(day + timedelta(first)), start_of(day + timedelta(last + 1)))
        for first, last in sorted(windows)
    ]
    worst = min(spans, key=lambda span: good_share(weather, row, *span))
    return explain_gap(weather, row, *worst, arrays.now, arrays.zones[row])
