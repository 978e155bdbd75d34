import numpy as np
import pytest

from forecaster.training.posterior import sample_posterior

SD = np.array([0.01, 1, 5, 100, 0.3])
CORRELATION = 0.9 ** abs(np.subtract.outer(range(5), range(5)))
PRECISION = np.linalg.inv(CORRELATION * np.outer(SD, SD))


def correlated_normal(points):
    return -0.5 * np.sum((points - 3) @ PRECISION * (points - 3), axis=1)


def exponential(points):
    return np.where((points >= 0).all(axis=1), -points.sum(axis=1), -np.inf)


def test_a_correlated_normal_is_recovered_from_a_poor_guess_at_its_spread():
    posterior = sample_posterior(correlated_normal, np.full(5, 3.0), SD * [10, 0.1, 1, 3, 0.3])
    assert posterior.warning is None
    assert (posterior.draws.mean(axis=0) - 3) / SD == pytest.approx(0, abs=0.12)
    assert posterior.draws.std(axis=0) == pytest.approx(SD, rel=0.08)
    assert np.corrcoef(posterior.draws.T) == pytest.approx(CORRELATION, abs=0.06)


def test_a_mode_on_a_bound_is_sampled_and_the_seed_fixes_the_draws():
    first, again = (sample_posterior(exponential, np.zeros(2), np.ones(2)) for _ in range(2))
    assert first.converged
    assert np.median(first.draws, axis=0) == pytest.approx(np.log(2), abs=0.08)
    assert np.array_equal(first.draws, again.draws)


@pytest.mark.slow
def test_chains_that_cannot_mix_are_reported():
    def thin_ring(points):
        return -0.5 * ((np.hypot(*points.T) - 1) / 1e-4) ** 2

    posterior = sample_posterior(thin_ring, np.zeros(2), np.full(2, 10.0))
    assert "did not converge" in posterior.warning
