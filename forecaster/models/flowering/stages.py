"""The flowering date from growth stages.

A stage puts the crop within a span of degree-days. The warmth that is left from there to
flowering, laid over the days' temperatures, gives the likelihood of each date.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

import numpy as np

from forecaster.crops import BARLEY, WHEAT, Stage, StageReport, WheatType
from forecaster.models.flowering import degree_days
from forecaster.models.flowering.estimate import RULED_OUT_ODDS, FloweringEstimate
from forecaster.models.flowering.temperatures import DailyTemperatures, project
from forecaster.models.stage_scales import HEADING, JOINTING, PAST_FLOWERING
from forecaster.weather.arrays import Floats

# Degree-days (F) after planting at which each Zadoks code begins, from the North Dakota
# Agricultural Weather Network's tables (Bauer et al. 1984 and 1992). Jointing, and all after
# watery ripe, are our own round figures.
_BEGINS_AT = {
    WHEAT: {9: 180, 30: 900, 31: 950, 37: 1181, 39: 1255, 41: 1396, 49: 1539, 50: 1567, 59: 1682}
    | {61: 1739, 69: 1768, 70: 1825, 73: 1900, 83: 2250, 87: 2600, 100: 3300},
    BARLEY: {9: 176, 30: 850, 31: 900, 39: 1218, 41: 1357, 55: 1426, 59: 1496, 61: 1550}
    | {70: 1745, 73: 1820, 83: 2100, 87: 2400, 100: 3000},
}
# Assumed: a scout judges a field's stage to within a day's warmth, and fields differ in pace by
# these shares. Nothing was found for winter wheat between stages, so it borrows spring wheat's.
_SCOUT_SD = 30.0
_PACE_SD = {WheatType.SPRING: 0.15, WheatType.WINTER: 0.25}
# Reports share the field's pace and the coming weather, so a long series of them is not worth more.
_MOST_REPORTS = 3
_DAYS_AHEAD = 120
_RIPE_WITHIN = timedelta(70)
# From here on, erf is 1 to the last digit.
_ERF_IS_ONE = 6.0


@dataclass(frozen=True, eq=False)
class StageEvidence:
    """`likelihood` is of each date from `first_date`, the highest as 1."""

    first_date: date
    likelihood: Floats
    warmth: Floats
    """Each date's degree-days."""
    at_odds: tuple[StageReport, ...]
    """Those that were left out, as the crop cannot have gone from them to a later report."""

    def rules_out(self, day: date) -> bool:
        at = (day - self.first_date).days
        return not 0 <= at < len(self.likelihood) or bool(self.likelihood[at] < RULED_OUT_ODDS)

    def estimate(self, prior: FloweringEstimate | None) -> FloweringEstimate:
        """Stages that contradict the prior win."""
        days = self.first_date, len(self.likelihood)
        if prior and self.likelihood @ prior.chances(*days) >= RULED_OUT_ODDS:
            weights = self.likelihood * prior.with_long_tails(*days)
        else:
            weights = self.likelihood * self.warmth
        return FloweringEstimate.from_weights(self.first_date, weights)


def weather_from(reports: Sequence[StageReport]) -> date:
    """The first day whose temperatures `stage_evidence` reads."""
    return min(
        report.day - (_RIPE_WITHIN if report.stage.last >= PAST_FLOWERING else timedelta(14))
        for report in _telling(reports)
    )


def stage_evidence(
    reports: Sequence[StageReport],
    wheat_type: WheatType,
    temperatures: DailyTemperatures,
    station: int,
    latitude: float,
    today: date,
) -> StageEvidence:
    """From reports of one small grain, in order of date. For barley it dates head emergence."""
    first_date, reports = weather_from(reports), _telling(reports)
    days = (reports[-1].day - first_date).days + _DAYS_AHEAD
    weather = project(temperatures, station, latitude, first_date, days)
    # A little, even on a frozen day, so that no run of dates is left with no chance at all.
    warmth = np.maximum(degree_days.daily_warmth(weather.extremes_c), 0.1)
    by_noon = warmth.cumsum() - warmth / 2
    unknown = degree_days.unknown_share(weather.known, (today - first_date).days).cumsum()

    def likelihood_of(report: StageReport) -> Floats:
        seen = (report.day - first_date).days
        least, most = _warmth_left(report.stage)
        at = min(int(by_noon.searchsorted(by_noon[seen] + (least + most) / 2)), days - 1)
        weather_sd = degree_days.unknown_days_sd(abs(unknown[at] - unknown[seen]))
        sd = math.hypot(_SCOUT_SD, _PACE_SD[wheat_type] * (least + most) / 2, weather_sd)
        since = by_noon - by_noon[seen]
        within = _erf((since - least) / sd / math.sqrt(2)) - _erf(
            (since - most) / sd / math.sqrt(2)
        )
        return np.asarray(np.maximum(within / (within.max() or 1), 1e-30))

    likelihood, at_odds = np.ones(days), []
    for report in reversed(reports):
        if (both := likelihood * likelihood_of(report)).max() < RULED_OUT_ODDS:
            at_odds.append(report)
        else:
            likelihood = both / both.max()
    return StageEvidence(first_date, likelihood, warmth, tuple(at_odds))


def _erf(values: Floats) -> Floats:
    """SciPy's would add a tenth of a second to every run."""
    result, near = np.sign(values), np.abs(values) < _ERF_IS_ONE
    result[near] = list(map(math.erf, values[near].tolist()))
    return result


def _telling(reports: Sequence[StageReport]) -> list[StageReport]:
    """The latest of each stage. Of grain fill the first, unless the heads were seen to come out."""
    early = [report for report in reports if report.stage.first < PAST_FLOWERING]
    late = [report for report in reports if report.stage.first >= PAST_FLOWERING][:1]
    if late and early and early[-1].stage.first >= HEADING:
        # It adds nothing, unless it comes too soon for the crop to have flowered in between.
        left = max(_warmth_left(early[-1].stage)[0], 0)
        late *= (late[0].day - early[-1].day).days <= 2 + left / 25
    latest = {(report.stage.first, report.stage.last): report for report in early + late}
    return sorted(latest.values(), key=lambda report: report.day)[-_MOST_REPORTS:]


@lru_cache(maxsize=256)
def _warmth_left(stage: Stage) -> tuple[float, float]:
    """The least and the most degree-days from a stage to flowering."""
    begins_at = _BEGINS_AT[BARLEY if stage.crop == BARLEY else WHEAT]
    # Leaves and tillers are counted side by side, so their codes are no order in time.
    first = stage.first if stage.first >= JOINTING else min(stage.first, 9)
    after = stage.last + 1 if stage.last >= JOINTING or stage.first <= 9 else JOINTING
    ends = np.interp((after, first), [0, *begins_at], [0, *begins_at.values()])
    least, most = (degree_days.spring_rule(stage.crop).flowers_at - ends).tolist()
    return least, most
