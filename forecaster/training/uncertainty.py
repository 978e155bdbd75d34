"""How wide a model's intervals must be."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls

from forecaster.models.ensemble import Ensemble
from forecaster.models.horizon import Uncertainty
from forecaster.models.predictor_table import PREDICTORS
from forecaster.models.predictors import days_needed
from forecaster.models.ranges import TrainingRange, distance_from_typical
from forecaster.training.blend import fit_ridge
from forecaster.training.skill import resample_years
from forecaster.training.trials import Trials
from forecaster.weather.arrays import Floats

FORECAST_CORRELATION = 0.7
"""Of a week's forecast mean RH with what followed: 0.68 and 0.72 in benchmarks/lead_time.py."""
REFITS = 24

_SHARES = 29
_DRAWS = 4


def estimate_uncertainty(
    ensemble: Ensemble, ranges: Sequence[TrainingRange], trials: Trials, refits: Sequence[Ensemble]
) -> Uncertainty:
    names = ensemble.predictors
    trials = trials.filled(names)
    weather = trials.weather(names)
    refits = refits or [
        Ensemble((fit_ridge(trials.subset(rows), names),))
        for rows in resample_years(trials.years, REFITS)
    ]
    by_refit = [refit.log_odds(trials.weather(refit.predictors), trials.fields) for refit in refits]
    terms = np.column_stack([np.ones(len(trials)), distance_from_typical(weather, ranges)])
    at_typical, per_distance = nnls(terms, np.var(by_refit, axis=0, ddof=1))[0].tolist()

    first, last = days_needed(names)
    truth = ensemble.log_odds(weather, trials.fields)

    def forecast_variance(share: float) -> float:
        days = share * (last - first + 1)
        forecasts = (simulate_forecast(names, weather, days, seed=seed) for seed in range(_DRAWS))
        errors = [ensemble.log_odds(forecast, trials.fields) - truth for forecast in forecasts]
        return float(np.mean(np.square(errors)))

    forecast = np.maximum.accumulate([forecast_variance(s) for s in np.linspace(0, 1, _SHARES)])
    return Uncertainty(
        round(at_typical, 4), round(per_distance, 4), tuple(forecast.round(4).tolist())
    )


def simulate_forecast(
    names: Sequence[str],
    weather: Floats,
    days: float,
    correlation: float = FORECAST_CORRELATION,
    seed: int = 0,
) -> Floats:
    """The predictors, as (name, row), if the last `days` that they read had been forecast.

    Each row is mixed with another drawn at random, which keeps every predictor's variance and lets
    related predictors err together. A window that is all forecast then has that `correlation` with
    the truth, and one that is partly forecast has that part of the error's variance.
    """
    last = days_needed(names)[1]
    first_days, last_days = np.array(
        [[PREDICTORS[n].first_day, PREDICTORS[n].last_day] for n in names]
    ).T
    forecast_share = np.clip((days - (last - last_days)) / (last_days - first_days + 1), 0, 1)
    kept = 1 - forecast_share[:, None] * (1 - correlation)
    anomaly = weather - weather.mean(axis=1, keepdims=True)
    other = anomaly[:, np.random.default_rng(seed).permutation(weather.shape[1])]
    return np.asarray(weather + (kept - 1) * anomaly + np.sqrt(1 - kept**2) * other)
