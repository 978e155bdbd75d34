"""The infection index's interval, from doubt about leaf wetness and about the curve."""

from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from forecaster.models.aft import InfectionCurve
from forecaster.models.levels import INTERVAL_LEVEL
from forecaster.models.noon_days import NoonDays, window_sums
from forecaster.models.pathogen import Pathogen
from forecaster.models.spells import Spells
from forecaster.models.survival import weibull_cdf
from forecaster.weather.arrays import Bools, Floats
from forecaster.weather.record import HourlyRecord
from forecaster.weather.wetness import WetnessRule, wet_hours

# How far, in points of RH, the humidity at which a crop's leaves get wet may lie from the rule's.
# It was checked against one leaf wetness sensor (docs/validation/diseases.md).
RH_SHIFT_SD = 6.0
WETNESS_CASES = 10
DRAWS_PER_CASE = 10
_RH_SHIFTS = [
    NormalDist(0, RH_SHIFT_SD).inv_cdf((case + 0.5) / WETNESS_CASES)
    for case in range(WETNESS_CASES)
]
# The interval looks rates up by temperature, in steps of this size.
_STEPS_PER_DEGREE = 10


class _Members(NamedTuple):
    """The interval's parameter draws, for each wetness case."""

    rates: Floats
    """As (case, draw, step of temperature)."""
    first_step: float
    curves: Floats
    """As (case, parameter, draw): the shape, the scale and the viable share."""


@lru_cache(maxsize=16)
def _members(draws: tuple[InfectionCurve, ...]) -> _Members:
    count = WETNESS_CASES * DRAWS_PER_CASE
    curves = [draws[member * len(draws) // count] for member in range(count)]
    coldest, hottest = min(c.t_min for c in curves), max(c.t_max for c in curves)
    steps = np.arange(np.floor(coldest * _STEPS_PER_DEGREE), hottest * _STEPS_PER_DEGREE + 1)
    cases = [curves[case::WETNESS_CASES] for case in range(WETNESS_CASES)]
    rates = np.array([[curve.rate(steps / _STEPS_PER_DEGREE) for curve in own] for own in cases])
    parameters = np.array([[(c.shape, c.scale, c.viable) for c in own] for own in cases])
    return _Members(rates, steps[0], parameters.transpose(0, 2, 1))


def index_interval(
    record: HourlyRecord,
    pathogen: Pathogen,
    rule: WetnessRule,
    by_day: NoonDays,
    known: Bools,
    dry_break: int,
) -> tuple[Floats, Floats]:
    """Quantiles of the index over wetness cases, each with parameter draws of its own."""
    members = _members(pathogen.uncertainty.draws or (pathogen.curve,))
    indices = []
    for rh_shift, rates, curves in zip(_RH_SHIFTS, members.rates, members.curves, strict=True):
        spells = Spells.find(wet_hours(record, rule, rh_shift) & known, dry_break)
        spells = spells.reaching(by_day.noons[:, 0], record.hours)
        step = np.rint(record.temp_c.take(spells.hours) * _STEPS_PER_DEGREE) - members.first_step
        peaks = by_day.peaks(spells, rates.take(step.astype(np.intp), axis=1, mode="clip"))
        # As (draw, day, station), so that windows are added up along whole rows of stations.
        peaks = np.ascontiguousarray(peaks.transpose(0, 2, 1))
        shape, scale, viable = curves[..., None]
        wet = peaks.any(axis=0)
        peaks[:, wet] = viable * weibull_cdf(peaks[:, wet], shape, scale)
        indices.append(window_sums(peaks.transpose(0, 2, 1), pathogen.index_days))
    ranked = np.sort(np.concatenate(indices).transpose(1, 2, 0), axis=-1)
    outside = round(WETNESS_CASES * DRAWS_PER_CASE * (1 - INTERVAL_LEVEL) / 2)
    return ranked[..., outside - 1], ranked[..., -outside]
