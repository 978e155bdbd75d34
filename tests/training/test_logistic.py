import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from forecaster.training.logistic import fit_logistic


def test_the_ridge_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    x, weight = rng.normal(size=(200, 3)), rng.random(200)
    label = x @ [2, -1, 0] + rng.logistic(size=200) > 0
    theirs = LogisticRegression(C=0.2, fit_intercept=False, tol=1e-10).fit(x, label, weight)
    ours = fit_logistic(x, label * 1.0, weight, np.full(3, 5.0))
    assert ours == pytest.approx(theirs.coef_[0], abs=1e-4)


def test_a_far_offset_is_undone():
    ones = np.ones(10)
    (intercept,) = fit_logistic(ones[:, None], ones * 0.5, ones, np.array([1e-9]), offset=12.0)
    assert intercept == pytest.approx(-12, abs=1e-3)
