"""Imputation, simplification, the split and the paper's tests."""

from dataclasses import replace

import numpy as np
import pytest

from forecaster.errors import InputError
from forecaster.models.logit import expit
from forecaster.training.effects import Dependence
from forecaster.training.report.paper import steepest_rise
from forecaster.training.shah2014.boosting import CrossValidation, stratified_folds
from forecaster.training.shah2014.candidates import FIELD_TRAITS, Candidates, candidates_of
from forecaster.training.shah2014.fitting import assess
from forecaster.training.shah2014.imputation import impute
from forecaster.training.shah2014.simplify import drop_curve, final_inputs
from forecaster.training.shah2014.split import random_split, read_split
from forecaster.training.shah2014.statistics import deviance_weights, mcnemar, scores_of, z_test
from forecaster.training.trial_table import read_trials
from tests.training.made_up_trials import made_up_trials
from tests.training.trial_tables import saved, window_table

RANDOM = np.random.default_rng(1)
X = RANDOM.normal(size=(1, 300, 13))
EPIDEMIC = RANDOM.random(300) < expit(2 * (X[0, :, 4] - X[0, :, 7] + X[0, :, 9]))
WINDOW = Candidates("test", (*FIELD_TRAITS, *"abcdefghij"), 0.01, keep=3, votes=2)


def test_simplifying_keeps_the_true_predictors_and_a_useless_resistance():
    assert final_inputs(X, EPIDEMIC, WINDOW, trees=30, at_once=0) == [0, 4, 7, 9]


@pytest.mark.parametrize(("votes", "final"), [(2, [0, 4, 7, 9, 10]), (5, [0, 4, 7])])
def test_final_predictors_need_the_votes_of_enough_imputations(votes, final):
    x = X.repeat(5, axis=0)
    for imputation, other in (0, 10), (1, 10), (2, 11):
        x[imputation][:, [9, other]] = x[imputation][:, [other, 9]]
    assert final_inputs(x, EPIDEMIC, replace(WINDOW, votes=votes), 30, 0) == final


def test_held_out_deviance_rises_only_when_a_true_predictor_is_dropped():
    curve = drop_curve(X, EPIDEMIC, stratified_folds(EPIDEMIC, 3), trees=40)
    change = dict(zip(curve.predictors.tolist(), curve.deviance_change, strict=True))
    assert change[10] == 0
    assert change[3] < 0.02 < 0.1 < change[2]


def test_test_labels_have_no_say_in_any_choice():
    training = np.arange(300) < 200
    first, second = (
        assess(WINDOW, X, labels, training) for labels in (EPIDEMIC, EPIDEMIC ^ ~training)
    )
    assert first.trees.tolist() == second.trees.tolist()
    assert first.logistic.tolist() == second.logistic.tolist()


def test_masked_values_are_imputed_near_the_truth_with_an_honest_spread():
    random = np.random.default_rng(0)
    truth = 70 + 8 * (random.normal(size=(300, 1)) + 0.3 * random.normal(size=(300, 8)))
    masked = random.random(truth.shape) < 0.15
    drawn = impute(np.where(masked, np.nan, truth))
    assert drawn.shape == (5, 300, 8)
    assert (drawn[:, ~masked] == truth[~masked]).all()
    # Given the six or so others in its row, a value has an sd of 8 * 0.3 * sqrt(1 + 1/6) = 2.6.
    assert drawn.var(axis=0, ddof=1)[masked].mean() ** 0.5 == pytest.approx(2.6, rel=0.2)
    assert (drawn.mean(axis=0) - truth)[masked].std() == pytest.approx(2.6 * 1.2**0.5, rel=0.2)


def test_a_complete_table_is_its_own_single_imputation():
    assert impute(X[0]).tolist() == X.tolist()


def test_rain_is_a_candidate_unless_most_trials_lack_it(tmp_path):
    table = window_table()
    table.loc[:70, "R.S.PRE7.24H"] = np.nan
    models = {c.name: c for c in candidates_of(read_trials(saved(table, tmp_path / "t.csv")))}
    assert models["PRE5"].inputs[3:] == ("RH.A.PRE5.24H", "R.S.PRE5.24H")
    assert models["PRE7"].inputs[3:] == ("RH.A.PRE7.24H",)
    assert len(models["unrestricted"].inputs) == 3 + 19
    assert (models["PRE5"].rate, models["POST5"].rate) == (0.005, 0.01)


def test_trials_that_lack_a_window_are_refused():
    with pytest.raises(InputError, match="no predictor for PRE5, PRE10"):
        candidates_of(made_up_trials())


def test_the_random_split_tests_on_three_tenths_of_each_outcome():
    trials = made_up_trials(years=10)
    test = random_split(trials).test
    assert test.sum() == 90
    assert test[trials.epidemic].mean() == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("x,1", "0 trials have the id x"), ("1,1\n1,0", "listed twice"), ("1,1\n2,0", "at least 14")],
)
def test_a_split_that_cannot_be_used_is_refused(tmp_path, rows, cause):
    (tmp_path / "split.csv").write_text(f"id,train\n{rows}\n")
    with pytest.raises(InputError, match=cause):
        read_split(tmp_path / "split.csv", made_up_trials())


def test_scores_of_a_two_by_two_table():
    epidemic = np.repeat([True, True, False, False], [20, 5, 10, 15])
    warned = np.repeat([True, False, True, False], [20, 5, 10, 15])
    scores = scores_of(epidemic, warned.astype(float), warned)
    figures = scores.auc, scores.sensitivity, scores.specificity, scores.misclassified
    assert figures == pytest.approx((0.7, 0.8, 0.6, 0.3))
    assert scores.kappa == pytest.approx((0.7 - 0.5) / (1 - 0.5))


def test_mcnemar_is_a_binomial_test_of_the_disagreements():
    epidemic = np.ones(20, bool)
    first = np.arange(20) != 0
    result = mcnemar(epidemic, first, (np.arange(20) >= 10) | ~first)
    assert (result.only_first, result.only_second) == (9, 1)
    assert result.p == pytest.approx(2 * (1 + 10) / 2**10)
    assert mcnemar(epidemic, first, first).p == 1


def test_the_z_test_assumes_perfect_correlation():
    full, simplified = (
        CrossValidation(1, 1, a, e, np.empty(0)) for a, e in ((0.87, 0.03), (0.8504, 0.02))
    )
    result = z_test(full, simplified)
    assert (result.z, result.p) == pytest.approx((-1.96, 0.05), abs=1e-4)
    assert result.p_if_independent == pytest.approx(0.587, abs=1e-3)


def test_a_deviance_higher_by_two_log_two_halves_the_weight():
    assert deviance_weights([1, 1 + 2 * np.log(2)]) == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.parametrize(
    ("at", "height", "shown"), [(70, 1, True), (78, 1, False), (70, 0.1, False)]
)
def test_a_jump_is_found_where_it_is(at, height, shown):
    grid = np.linspace(50, 90, 40)
    jump = steepest_rise(Dependence("RH", grid, height * (grid > at), grid))
    assert jump.at == pytest.approx(at, abs=1)
    assert jump.as_in_paper == shown
