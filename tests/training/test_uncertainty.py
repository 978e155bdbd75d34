import numpy as np
import pytest

from forecaster.models.ensemble import Ensemble, Member
from forecaster.training.assembly import build_horizon
from forecaster.training.uncertainty import simulate_forecast
from tests.training.made_up_trials import AFTER, BEFORE, made_up_trials


def test_a_simulated_forecast_has_the_stated_correlation_and_spares_the_past():
    weather = np.random.default_rng(0).normal(70, 8, (3, 20_000))
    forecast = simulate_forecast(["T.A.2", BEFORE, AFTER], weather, days=8, correlation=0.6)
    correlations = [np.corrcoef(pair)[0, 1] for pair in zip(weather, forecast, strict=True)]
    # The week before flowering shares one of its eight days with the week after.
    assert correlations == pytest.approx([1, 0.95, 0.6], abs=0.01)
    assert forecast.std(axis=1) == pytest.approx(8, rel=0.02)


def test_variances_come_from_the_refits_and_from_the_forecasts_error():
    trials = made_up_trials(per_year=500)
    final, *refits = (
        Ensemble((Member((AFTER,), (), intercept=-8.75 + shift, slopes=(1 / 8,)),))
        for shift in (0, -0.5, 0, 0.5)
    )
    probability = final.probability(trials.weather([AFTER]), trials.fields)
    spread = build_horizon(7, final, trials, probability, refits).uncertainty
    assert (spread.at_typical, spread.per_distance) == (0.25, 0)
    # Two standard normals with a correlation of 0.7 differ with a variance of 2 (1 - 0.7).
    assert (spread.forecast[0], spread.forecast[-1]) == pytest.approx((0, 0.6), abs=0.04)
