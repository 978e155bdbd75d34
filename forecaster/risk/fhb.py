"""Fusarium head blight at each site: which flowering date is scored, and what is said of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cache

import numpy as np

from forecaster.crops import Resistance, WheatType
from forecaster.levels import Level
from forecaster.models.baseline import BASELINE_CUT_POINTS
from forecaster.models.drivers import Driver
from forecaster.models.fhb import Fields, Horizon
from forecaster.models.flowering import daily_temperatures
from forecaster.models.predictors import days_needed
from forecaster.risk import fhb_words
from forecaster.risk.dates import local_today
from forecaster.risk.fhb_grid import NO_HORIZON, Crop, FhbWeather
from forecaster.risk.fhb_spread import Score, score_at, score_over
from forecaster.risk.gaps import explain_gap, explain_silence, good_share
from forecaster.risk.results import FHB, FhbFacts, FloweringGrid, Risk, WheatField
from forecaster.risk.wheat import (
    SCORED_AFTER_FLOWERING,
    Flowering,
    degree_days_from,
    find_flowering,
    is_near_flowering,
    wheat_field,
)
from forecaster.settings.setup import Setup
from forecaster.settings.sites import Site
from forecaster.weather.local_time import utc_offset_hours
from forecaster.weather.record import start_of
from forecaster.weather.station import StationWeather, is_silent

GRID_STARTS_BEFORE_TODAY = timedelta(7)
# An estimated date's early tail is cut off here.
_EARLIEST_SCORED = SCORED_AFTER_FLOWERING + timedelta(14)
_CLASSES = {resistance: index for index, resistance in enumerate(Resistance)}


@dataclass(frozen=True, slots=True)
class FhbResult:
    risk: Risk
    grid: FloweringGrid | None


@dataclass(frozen=True, slots=True)
class _Case:
    site: Site
    row: int
    today: date
    field: WheatField
    flowering: Flowering
    in_season: bool

    @property
    def crop(self) -> Crop:
        return Crop(self.row, self.field.wheat_type is WheatType.SPRING, self.field.corn_residue)

    @property
    def target(self) -> date:
        return self.flowering.day or self.today

    @property
    def first_date(self) -> date:
        """The earliest flowering date that its result or its grid uses."""
        own = self.flowering.estimate.first_date if self.flowering.estimate else self.target
        own = max(own, self.today - _EARLIEST_SCORED) if self.in_season else self.today
        return min(own, self.today - GRID_STARTS_BEFORE_TODAY)


def first_day_for_fhb(site: Site, setup: Setup, today: date) -> date:
    """The first day of weather that `assess_fhb` may read for a site."""
    warmth_from = degree_days_from(site, setup, today)
    if site.flowering and is_near_flowering(site.flowering, today):
        earliest = min(site.flowering, today - GRID_STARTS_BEFORE_TODAY)
    elif warmth_from or site.id in setup.scouting:
        earliest = today - _EARLIEST_SCORED
    elif setup.config.fhb.in_season(today):
        earliest = today - GRID_STARTS_BEFORE_TODAY
    else:
        return today
    return min(earliest + setup.fhb_history, warmth_from or today)


def assess_fhb(
    setup: Setup,
    weather: StationWeather,
    sites: Sequence[tuple[Site, int]],
    now: datetime,
    detail: bool,
) -> list[FhbResult]:
    """A result for each wheat site, given with its row of `weather`. A row has one time zone."""
    zones = {row: site.zone for site, row in sites}
    row_zones = [zones.get(row, sites[0][0].zone) for row in range(weather.record.stations)]
    offsets = utc_offset_hours(row_zones, now.date())
    temperatures = cache(lambda: daily_temperatures(weather.record, offsets))

    cases = []
    for site, row in sites:
        today = local_today(site, now)
        flowering = find_flowering(site, setup, today, temperatures, row)
        in_season = (
            is_near_flowering(flowering.day, today)
            if flowering.day
            else setup.config.fhb.in_season(today)
        )
        cases.append(_Case(site, row, today, wheat_field(site), flowering, in_season))

    def has_grid(case: _Case) -> bool:
        return detail and (case.in_season or setup.config.fhb.in_season(case.today))

    first_dates: dict[Crop, date] = {}
    for case in (case for case in cases if case.in_season or has_grid(case)):
        first_dates[case.crop] = min(case.first_date, first_dates.get(case.crop, date.max))
    if not first_dates:
        return [FhbResult(_off_season(setup, case), None) for case in cases]

    todays = [now.astimezone(zone).date() for zone in row_zones]
    arrays = FhbWeather(setup, weather, min(first_dates.values()), todays, offsets)
    grids = arrays.grids(first_dates)

    @cache
    def shown(crop: Crop) -> FloweringGrid:
        first = todays[crop.row] - GRID_STARTS_BEFORE_TODAY
        return grids[crop].between(first, max(first, arrays.latest_date(crop.row)))

    risks = _Scorer(setup, weather, arrays, grids, now).risks(cases)
    return [
        FhbResult(risk, shown(case.crop) if has_grid(case) else None)
        for case, risk in zip(cases, risks, strict=True)
    ]


def _facts(setup: Setup, case: _Case) -> FhbFacts:
    estimate = case.flowering.estimate
    dated = case.flowering.day or case.in_season
    return FhbFacts(
        case.field,
        case.flowering.basis,
        case.flowering.day,
        flowering_range=(estimate.earliest, estimate.latest) if estimate else None,
        last_spray_day=case.target + timedelta(setup.config.fhb.spray_days) if dated else None,
    )


def _unscored(setup: Setup, case: _Case, level: Level, reason: str) -> Risk:
    notes = case.flowering.notes + fhb_words.estimate_note(case.flowering)
    return Risk(FHB, level, reason, setup.fhb.version, notes=notes, fhb=_facts(setup, case))


def _off_season(setup: Setup, case: _Case) -> Risk:
    reason = fhb_words.off_season(case.flowering, case.today, setup.config.fhb)
    return _unscored(setup, case, Level.OFF_SEASON, reason)


class _Scorer:
    def __init__(
        self,
        setup: Setup,
        weather: StationWeather,
        arrays: FhbWeather,
        grids: dict[Crop, FloweringGrid],
        now: datetime,
    ) -> None:
        self._setup = setup
        self._weather = weather
        self._arrays = arrays
        self._grids = grids
        self._now = now
        self._gap = cache(self._explain_gap)

    def risks(self, cases: Sequence[_Case]) -> list[Risk]:
        risks: dict[int, Risk] = {}
        scores: dict[int, Score] = {}
        for number, case in enumerate(cases):
            if not case.in_season:
                risks[number] = _off_season(self._setup, case)
            elif isinstance(score := self._score(case), str):
                risks[number] = _unscored(self._setup, case, Level.NO_DATA, score)
            else:
                scores[number] = score
        for horizon in self._setup.fhb.horizons:
            numbers = [n for n, score in scores.items() if score.horizon == horizon.days]
            if numbers:
                scored = self._explain(horizon, [(cases[n], scores[n]) for n in numbers])
                risks.update(zip(numbers, scored, strict=True))
        return [risks[number] for number in range(len(cases))]

    def _score(self, case: _Case) -> Score | str:
        """The site's score, or why it has none."""
        day = min(case.target, self._arrays.latest_date(case.row))
        silent = is_silent(self._weather.last_known[case.row], self._now)
        if day < case.first_date or (day < case.target and silent):
            return explain_silence(self._weather, case.row, self._now)
        grid, cultivar = self._grids[case.crop], _CLASSES[case.field.resistance]
        if grid.horizon[self._arrays.column(day)] == NO_HORIZON:
            return self._gap(case.row, day)
        if case.flowering.estimate is None or day < case.target:
            return score_at(grid, cultivar, day)
        reach = case.first_date, self._arrays.latest_date(case.row)
        score = score_over(grid, cultivar, case.flowering.estimate, *reach)
        return score or "Too much weather is missing around the estimated flowering date."

    def _explain_gap(self, row: int, day: date) -> str:
        windows = {days_needed([name]) for name in self._setup.fhb.horizons[0].predictors}
        spans = [
            (start_of(day + timedelta(first)), start_of(day + timedelta(last + 1)))
            for first, last in sorted(windows)
        ]
        worst = min(spans, key=lambda span: good_share(self._weather, row, *span))
        return explain_gap(self._weather, row, *worst, self._now)

    def _explain(self, horizon: Horizon, scored: Sequence[tuple[_Case, Score]]) -> list[Risk]:
        rows = np.array([case.row for case, _ in scored])
        columns = np.array([self._arrays.column(score.day) for _, score in scored])
        predictors = self._arrays.predictors(horizon, rows, columns)
        fields = Fields(
            np.array([_CLASSES[case.field.resistance] for case, _ in scored]),
            np.array([case.crop.spring for case, _ in scored]),
            np.array([case.crop.corn_residue for case, _ in scored]),
        )
        levels = self._setup.cut_points(horizon).levels(np.array([s.value for _, s in scored]))
        baselines = BASELINE_CUT_POINTS.levels(np.array([s.baseline for _, s in scored]))
        return [
            self._risk(horizon, case, score, Level(level), Level(baseline), drivers, unusual)
            for (case, score), level, baseline, drivers, unusual in zip(
                scored,
                levels.tolist(),
                baselines.tolist(),
                horizon.drivers(predictors, fields),
                horizon.unusual(predictors),
                strict=True,
            )
        ]

    def _risk(
        self,
        horizon: Horizon,
        case: _Case,
        score: Score,
        level: Level,
        baseline_level: Level,
        drivers: tuple[Driver, ...],
        unusual: tuple[str, ...],
    ) -> Risk:
        setup = self._setup
        facts = replace(
            _facts(setup, case),
            scored_for=score.day,
            outlook=score.day != case.flowering.day,
            horizon=horizon.days,
            retrospective=horizon.retrospective,
            baseline_probability=None if baseline_level is Level.NO_DATA else score.baseline,
            baseline_level=baseline_level,
            drivers=drivers,
        )
        notes = (
            *case.flowering.notes,
            *fhb_words.estimate_note(case.flowering),
            *fhb_words.shortened_horizon_note(setup.fhb, horizon, score.day, case.today),
            *fhb_words.assumption_note(case.field),
            *fhb_words.beyond_the_trials_notes(setup.fhb, case.site, score.day),
            *unusual,
        )
        at = case.row, self._arrays.column(score.day)
        levels = self._grids[case.crop].level[_CLASSES[case.field.resistance]]
        tomorrow = self._arrays.column(case.today) + 1
        latest = self._arrays.column(self._arrays.latest_date(case.row))
        return Risk(
            FHB,
            level,
            fhb_words.scored(case.flowering, score.day, horizon),
            setup.fhb.version,
            value=score.value,
            interval=(score.low, score.high),
            cut_points=setup.cut_points(horizon),
            filled_share=float(self._arrays.filled_share[at]),
            forecast_share=float(self._arrays.forecast_share[at]),
            notes=notes,
            ahead=tuple(map(Level, levels[tomorrow : max(tomorrow, latest + 1)].tolist())),
            fhb=facts,
        )
