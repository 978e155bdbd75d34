"""Correcting a forecast by its lead time, from how earlier forecasts turned out.

A forecast hedges towards the usual, and more so further ahead, so it has too few of the very humid
hours that diseases need. Humid hours are therefore mapped, quantile to quantile, onto those that
were observed. Temperature loses its mean error at each hour of the day.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from forecaster.weather.arrays import Floats, Ints
from forecaster.weather.filling import HOUR_SHARING, LOWEST_RH_PCT

LEARNED_DAYS = 30
"""Forecasts older than this are forgotten, so that the correction follows the season."""
LEAD_DAYS = 8
"""Later days take the last one's correction."""
# One hour in so many of a past forecast is kept. The hours between would say much the same.
_KEPT_EVERY = 3
KEPT_HOURS = LEAD_DAYS * 24 // _KEPT_EVERY

# A few days' errors are mostly those days' weather. Between these numbers of forecasts that have
# been checked, the correction grows from nothing to its whole size.
_FORECASTS_NEEDED = 3, 15
# Each lead day borrows from the others, less with each day between them.
_LEAD_SHARING = 0.6 ** np.abs(np.arange(LEAD_DAYS) - np.arange(LEAD_DAYS)[:, None])
# The mapping fades in over this RH. On real forecasts, mapping the dry hours only added error.
_HUMID_FROM_PCT = 70, 85
# The few most extreme hours are chance. RH beyond these ranks moves as far as RH at them.
_TRUSTED_RANKS = 0.02, 0.98
_WHOLE_RH = np.arange(101.0)

Pool = Callable[[Floats], Floats]
"""Gives each place a weighted mean of the places around it, along the first axis."""


def kept_leads(issued: Ints) -> Ints:
    """Which hours after each issue are kept, as (forecast, `KEPT_HOURS`).

    `issued` counts hours from any midnight UTC. The choice moves on each day, so that every hour of
    the day is seen, and also those that a three-hourly forecast only interpolates.
    """
    first = (issued // 24 - issued) % _KEPT_EVERY
    return first[:, None] + _KEPT_EVERY * np.arange(KEPT_HOURS)


@dataclass(frozen=True)
class ForecastHours:
    """The arrays broadcast against each other."""

    place: Ints
    lead: Ints
    """0 for the first hour that ends after the forecast was issued."""
    hour_of_day: Ints
    """0 for the hour that ends at 01:00 UTC, as the columns of a record."""
    temp_c: Floats
    rh_pct: Floats

    @property
    def group(self) -> Ints:
        """A number for each place and lead day."""
        return np.asarray(self.place * LEAD_DAYS + (self.lead // 24).clip(0, LEAD_DAYS - 1))


@dataclass(frozen=True)
class Correction:
    """What is added to a forecast. The first two axes are place and lead day."""

    temp_c: Floats
    """By hour of the day."""
    rh_pct: Floats
    """By whole RH from 0 to 100."""

    @classmethod
    def learn(
        cls,
        past: ForecastHours,
        temp_c: Floats,
        rh_pct: Floats,
        places: int,
        pool: Pool = np.asarray,
    ) -> Self:
        """From the `kept_leads` of one forecast a day, and what was observed in those hours.

        An hour that lacks any value is left out.
        """
        error = temp_c - past.temp_c
        known = np.isfinite(error + past.rh_pct + rh_pct)
        group, hour = (
            np.broadcast_to(index, known.shape)[known] for index in (past.group, past.hour_of_day)
        )

        def totals(index: Ints, size: int, weights: Floats | None = None) -> Floats:
            sums = np.bincount(group * size + index, weights, places * LEAD_DAYS * size)
            pooled = pool(sums.reshape(places, LEAD_DAYS, size).astype(np.float64))
            return np.asarray(_LEAD_SHARING @ pooled)

        counts = totals(hour, 24)
        forecasts = counts.sum(axis=2) * _KEPT_EVERY / 24 / _LEAD_SHARING.sum(axis=1)
        weight = np.interp(forecasts, _FORECASTS_NEEDED, (0, 1))[..., None]
        warmer = totals(hour, 24, error[known]) @ HOUR_SHARING
        warmer /= np.maximum(counts @ HOUR_SHARING, 1)
        said, seen = (totals(_nearest(rh[known]), len(_WHOLE_RH)) for rh in (past.rh_pct, rh_pct))
        return cls(weight * warmer, weight * _humid_shifts(said, seen))

    def apply(self, forecast: ForecastHours) -> tuple[Floats, Floats]:
        """Its temperature and RH, corrected. What is unknown stays so."""
        group = forecast.group
        warmer = self.temp_c.take(group * 24 + forecast.hour_of_day)
        moister = self.rh_pct.take(group * len(_WHOLE_RH) + _nearest(forecast.rh_pct))
        return forecast.temp_c + warmer, (forecast.rh_pct + moister).clip(LOWEST_RH_PCT, 100)


def _nearest(rh_pct: Floats) -> Ints:
    return np.fmin(np.fmax(rh_pct + 0.5, 0), 100).astype(np.int64)


def _humid_shifts(said: Floats, seen: Floats) -> Floats:
    """From counts of each whole RH: how far each must move to have the same rank among `seen`."""
    shifts = np.zeros(said.shape)
    some = said.sum(axis=-1) > 0
    if not some.any():
        return shifts
    said, seen = (counts[some] / counts[some].sum(axis=1, keepdims=True) for counts in (said, seen))
    # Each row's ranks are set apart from the others', so that one interpolation serves all.
    apart = 2.0 * np.arange(len(said))[:, None]
    ranks = (said.cumsum(axis=1) - said / 2).clip(*_TRUSTED_RANKS)

    def quantiles(shares: Floats) -> Floats:
        below = np.pad(shares.cumsum(axis=1), ((0, 0), (1, 0)))
        edges = np.tile(np.arange(len(_WHOLE_RH) + 1) - 0.5, len(shares))
        return np.asarray(np.interp(_exact(ranks) + apart, (_exact(below) + apart).ravel(), edges))

    whole = quantiles(seen) - quantiles(said)
    humid = np.interp(_WHOLE_RH + np.maximum(whole, 0), _HUMID_FROM_PCT, (0, 1))
    # A more humid hour never ends up the drier.
    shifts[some] = np.maximum.accumulate(_WHOLE_RH + humid * whole, axis=1) - _WHOLE_RH
    return shifts


def _exact(ranks: Floats) -> Floats:
    """In steps that survive being set apart, so that a place's result is alike in any batch."""
    return np.rint(ranks * 2**20) / 2**20
