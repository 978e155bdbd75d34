import numpy as np
import pytest
from scipy import stats

from forecaster.models import survival

TIMES = np.array([0, 0.5, 3, 8, 20, 60])


@pytest.mark.parametrize(
    ("name", "parameters", "reference"),
    [
        ("weibull", (1.9, 8.64), stats.weibull_min(1.9, scale=8.64)),
        ("gompertz", (1.25, 4), stats.gumbel_r(4, 1 / 1.25)),
        ("log_logistic", (5, 4), stats.fisk(5, scale=4)),
    ],
)
def test_the_curves_and_their_tails_are_scipys(name, parameters, reference):
    cdf, rest = (getattr(survival, f"{name}_{part}") for part in ("cdf", "survival"))
    assert cdf(TIMES, *parameters) == pytest.approx(reference.cdf(TIMES), rel=1e-9, abs=0)
    assert rest(TIMES, *parameters) == pytest.approx(reference.sf(TIMES), rel=1e-9, abs=0)


def test_the_binomial_likelihood_is_scipys_also_for_fractions_of_none_and_all():
    seen, total, fraction = np.array([[0, 7, 50], [20, 30, 50], [0, 0.3, 1]])
    ours = survival.binomial_log_likelihood(seen, total, fraction)
    ours += survival.log_binomial_coefficient(seen, total)
    assert ours == pytest.approx(stats.binom.logpmf(seen, total, fraction).sum())
