"""The flowering date from counts of heads that have begun to flower.

The share of such heads follows a Gompertz curve in time, and the flowering date is its half time:
the day on which half of the heads show anthers (Feekes 10.5.1). The posterior is summed exactly
over every date and speed.

Humplik et al. (2020) follow the same plants, so their counts are multinomial. A scout sees other
heads on each visit, so here the visits are independent binomials.
"""

import math
from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np

from forecaster.crops import ScoutingVisit
from forecaster.models.flowering.estimate import RULED_OUT_ODDS, FloweringEstimate
from forecaster.models.survival import gompertz_cdf
from forecaster.weather.arrays import Floats

# Heads seen on one visit are alike, since a field flowers in patches. With this correlation
# (assumed) no count is worth more than 20 independent heads.
PATCHINESS = 0.05

# The days from 10% to 90% of heads: log-normal around 4.5, and nearly always 2 to 10 (assumed).
_STEPS = np.linspace(-2.4, 2.4, 7)
_DURATIONS = 4.5 * np.exp(0.4 * _STEPS)
_DURATION_PRIOR = np.exp(-0.5 * _STEPS**2)

# A stray early head, or a late tiller, says nothing of the field.
_LEAST_SHARE, _MOST_SHARE = 0.002, 0.99

# Beyond this many days from flowering, a count no longer depends on the date.
_REACH = 30
# Each day is tried at these times, in days from the hour of a visit.
_TIMES_OF_DAY = np.array([-0.25, 0.25])

# Counts date flowering by themselves only if they make a far date this much less likely.
_FAR_DATE_ODDS = 0.2
# Heads are counted when flowering is at hand. With nothing else to go by, a date is e times less
# likely for each this many days that it lies from the visits (assumed).
_NEAR_VISITS_DAYS = 4


def _log_shares() -> Floats:
    """The log shares (flowering, not) by the days that flowering lies after a visit, and speed."""
    rates = math.log(math.log(0.1) / math.log(0.9)) / _DURATIONS
    half_times = np.arange(-_REACH, _REACH + 1)[:, None, None] + _TIMES_OF_DAY[:, None]
    curve = gompertz_cdf(0, rates, half_times + math.log(math.log(2)) / rates)
    share = (_LEAST_SHARE + (_MOST_SHARE - _LEAST_SHARE) * curve).reshape(len(curve), -1)
    return np.log([share, 1 - share])


_LOG_FLOWERING, _LOG_NOT_YET = _log_shares()
_SPEED_PRIOR = np.tile(_DURATION_PRIOR, len(_TIMES_OF_DAY))


def flowering_from_scouting(
    visits: Sequence[ScoutingVisit], prior: FloweringEstimate | None
) -> FloweringEstimate | None:
    """The estimate after these visits, in any order. None if there are none.

    With no `prior` it is also None if the counts only say "not yet". If they only say "already",
    or rule out the `prior`, flowering is taken to be near the visits.
    """
    if not visits:
        return None
    visits = _before_anthers_fell(visits)
    span = (prior.first_date, prior.first_date + timedelta(len(prior.weights))) if prior else ()
    first, likelihood = _likelihood(visits, *span)
    if prior:
        if likelihood @ prior.chances(first, len(likelihood)) >= RULED_OUT_ODDS:
            weights = likelihood * prior.with_long_tails(first, len(likelihood))
            return FloweringEstimate.from_weights(first, weights)
    elif likelihood[-1] > _FAR_DATE_ODDS:
        return None
    if (far := max(likelihood[0], likelihood[-1])) > _FAR_DATE_ODDS:
        day = np.arange(len(likelihood))
        beyond = day - day.clip((visits[0].day - first).days, (visits[-1].day - first).days)
        weights = likelihood * np.exp(-np.abs(beyond) / _NEAR_VISITS_DAYS)
        return FloweringEstimate.from_weights(first, weights)
    # What is left at far dates would otherwise weigh more, the more dates are tried.
    return FloweringEstimate.from_weights(first, np.maximum(likelihood - far, 0))


def counts_rule_out(visits: Sequence[ScoutingVisit], day: date) -> bool:
    """Most heads flowered before `day`, or few did after it, by more than chance would explain."""
    visits = _before_anthers_fell(visits)
    if not any((2 * v.flowering - v.heads) * (day - v.day).days > 0 for v in visits):
        return False
    first, likelihood = _likelihood(visits, day)
    return bool(likelihood[(day - first).days] < RULED_OUT_ODDS)


def _before_anthers_fell(visits: Sequence[ScoutingVisit]) -> list[ScoutingVisit]:
    """The visits in order, without those that come after most heads flowered and show few.

    Anthers drop within days, and a scout who counts only those still out sees the share fall.
    """
    kept: list[ScoutingVisit] = []
    peak, peak_day = 0.0, date.max
    for visit in sorted(visits, key=lambda visit: visit.day):
        share = visit.flowering / visit.heads
        if peak >= 0.5 and share < peak / 2 and (visit.day - peak_day).days > 1:
            continue
        kept.append(visit)
        if share > peak and visit.heads >= 1 / PATCHINESS / 2:
            peak, peak_day = share, visit.day
    return kept


def _likelihood(visits: Sequence[ScoutingVisit], *reaching: date) -> tuple[date, Floats]:
    """A first date, and the likelihood over all speeds of each from then on, the highest as 1."""
    ends = (visits[0].day - timedelta(_REACH), visits[-1].day + timedelta(_REACH), *reaching)
    first = min(ends)
    log_likelihood = np.zeros(((max(ends) - first).days + 1, len(_SPEED_PRIOR)))
    for visit in visits:
        worth = 1 / (1 + (visit.heads - 1) * PATCHINESS)
        flowering, not_yet = worth * visit.flowering, worth * (visit.heads - visit.flowering)
        near = flowering * _LOG_FLOWERING + not_yet * _LOG_NOT_YET
        start = (visit.day - first).days - _REACH
        log_likelihood[:start] += near[0]
        log_likelihood[start : start + len(near)] += near
        log_likelihood[start + len(near) :] += near[-1]
    likelihood: Floats = np.exp(log_likelihood - log_likelihood.max()) @ _SPEED_PRIOR
    return first, likelihood / likelihood.max()
