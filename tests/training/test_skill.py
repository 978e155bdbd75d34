import numpy as np
import pytest
from sklearn import metrics

from forecaster.training import skill

RNG = np.random.default_rng(0)
PROBABILITY = RNG.random(300).round(2)
EPIDEMIC = RNG.random(300) < PROBABILITY
YEARS = np.repeat(np.arange(2001, 2011), 30)


def test_scores_agree_with_scikit_learn_when_there_are_ties():
    pair = EPIDEMIC, PROBABILITY
    assert skill.auc(*pair) == pytest.approx(metrics.roc_auc_score(*pair))
    assert skill.brier(*pair) == pytest.approx(metrics.brier_score_loss(*pair))
    false_alarms, caught, cuts = metrics.roc_curve(*pair, drop_intermediate=False)
    assert skill.youden_point(*pair) == cuts[np.argmax(caught - false_alarms)]
    assert skill.sensitivity_point(*pair) == cuts[np.argmax(caught >= 0.9)]


def test_there_is_no_auc_with_one_outcome():
    assert np.isnan(skill.auc(np.ones(3, bool), np.array([0.1, 0.2, 0.3])))


def test_only_sparse_early_years_are_pooled():
    years = np.repeat([1990, 1991, 1993, 1994, 1995, 1996], [2, 5, 7, 4, 200, 3])
    folds = dict(zip(years.tolist(), skill.year_folds(years).tolist(), strict=True))
    assert folds == {1990: 0, 1991: 0, 1993: 0, 1994: 1, 1995: 2, 1996: 3}
    assert skill.year_folds(np.repeat([2022, 2020, 2021], 2)).tolist() == [2, 2, 0, 0, 1, 1]


def test_years_are_resampled_whole():
    for rows in skill.resample_years(YEARS, 5):
        times_drawn = np.bincount(rows, minlength=300).reshape(10, 30)
        assert (times_drawn == times_drawn[:, :1]).all()
        assert times_drawn[:, 0].sum() == 10
        assert times_drawn.max() > 1


def test_an_interval_is_as_wide_as_years_make_it_not_rows():
    # Five years of ones and five of zeros: the mean is a binomial with n = 10.
    interval = skill.interval_by_year(lambda rows: np.mean(YEARS[rows] % 2), YEARS)
    assert interval == pytest.approx((0.2, 0.8), abs=0.05)


def test_high_stays_clearly_above_moderate_when_the_outcomes_separate():
    cut_points = skill.stable_cut_points(EPIDEMIC, np.where(EPIDEMIC, 0.6, 0.1), YEARS)
    assert (cut_points.moderate, cut_points.high) == (0.55, 0.6)
