from dataclasses import astuple

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from forecaster.verification.tally import Share, compare


def wilson(count, total):
    return tuple(binomtest(count, total).proportion_ci(method="wilson"))


def test_fields_with_their_own_weather_get_wilsons_interval():
    share = Share.of(np.arange(12) < 9, np.arange(12))
    assert astuple(share) == pytest.approx((9, 12, *wilson(9, 12)), abs=1e-4)


def test_a_hundred_fields_on_four_stations_are_as_sure_as_four():
    share = Share.of(np.arange(100) < 75, np.arange(100) // 25)
    assert astuple(share) == pytest.approx((75, 100, *wilson(3, 4)), abs=1e-4)


@pytest.fixture
def fields():
    random = np.random.default_rng(1)
    epidemic = np.arange(200) < 100
    return epidemic + random.normal(0, 0.5, 200), random.normal(size=200), epidemic


def test_no_number_of_fields_makes_up_for_too_few_groups(fields):
    assert compare(*fields, np.arange(200) // 12) is None


def test_with_enough_groups_a_model_that_knows_something_beats_noise(fields):
    own, noise, epidemic = fields
    skill = compare(*fields, np.arange(200) // 10)
    assert skill.auc.value == pytest.approx(roc_auc_score(epidemic, own))
    assert skill.baseline_auc.value == pytest.approx(roc_auc_score(epidemic, noise))
    assert 0 < skill.difference.low < skill.difference.value < skill.difference.high
