from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from forecaster.models.logit import expit
from forecaster.training.effects import interaction_size
from forecaster.training.shah2014.boosting import (
    FAST_SETTINGS,
    Boosting,
    deviance,
    log_odds,
    relative_influence,
    search_tree_count,
    stratified_folds,
)
from forecaster.training.shah2014.candidates import FIELD_TRAITS, candidates_of
from forecaster.training.shah2014.split import read_split
from forecaster.training.skill import auc
from forecaster.training.trial_table import read_trials

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(300, 4))
OUTCOME = RANDOM.random(300) < expit(2 * X[:, 0])


def test_folds_share_each_outcome_evenly():
    folds = stratified_folds(np.arange(100) < 30, 10)
    assert np.bincount(folds).tolist() == [10] * 10
    assert np.bincount(folds[:30]).tolist() == [3] * 10


def test_the_search_reports_the_folds_at_its_chosen_tree_count():
    folds = stratified_folds(OUTCOME, 3)
    found = search_tree_count(X[None], OUTCOME, folds, FAST_SETTINGS)

    def refitted(trees):
        held_out = np.empty(len(X))
        for fold in range(3):
            booster = FAST_SETTINGS.grow(X[folds != fold], OUTCOME[folds != fold], trees, seed=fold)
            held_out[folds == fold] = booster.predict(X[folds == fold])
        return held_out

    assert found.held_out == pytest.approx(refitted(found.trees))
    assert found.deviance == pytest.approx(deviance(OUTCOME, found.held_out))
    for other in (found.trees - FAST_SETTINGS.step, found.trees + FAST_SETTINGS.step, 300):
        assert deviance(OUTCOME, refitted(other)) > found.deviance


def test_noise_gets_few_trees_and_the_deviance_of_a_coin():
    found = search_tree_count(X[None, :, 1:], OUTCOME, stratified_folds(OUTCOME, 5), FAST_SETTINGS)
    assert found.trees <= 16
    assert found.deviance == pytest.approx(2 * np.log(2), abs=0.04)


@pytest.mark.slow
def test_the_ten_full_windows_agree_with_dismo(reference_data):
    data = reference_data / "fhb"
    public = read_trials(data / "trials.csv")
    trials = public.subset(read_split(data / "split_527.csv", public).training)
    dismo = pd.read_csv(data / "r_dismo_527.csv", index_col="w")
    headers = set(pd.read_csv(data / "trials.csv", nrows=0))
    folds = stratified_folds(trials.epidemic, 10)
    for window in candidates_of(trials)[:10]:
        # R's run left out the columns that the table has under their older names.
        inputs = [name for name in window.inputs if name in headers or name in FIELD_TRAITS]
        assert len(inputs) == dismo.p[window.name]
        for names in {tuple(inputs), window.inputs}:
            x = trials.matrix(names)[None]
            found = search_tree_count(x, trials.epidemic, folds, Boosting(window.rate))
            assert found.auc == pytest.approx(dismo.cvauc[window.name], abs=0.04), window.name


@pytest.mark.slow
def test_the_eel_data_agree_with_dismo(reference_data):
    def read(name):
        return pd.read_csv(reference_data / "boosting" / f"{name}.csv")

    train, test = read("Anguilla_train"), read("Anguilla_test")
    names, caught = list(train.columns[2:13]), train.Angaus.to_numpy() == 1
    # R splits a factor in the order of its rates.
    rates = train.groupby("Method").Angaus.mean()
    x = train.assign(Method=train.Method.map(rates))[names].to_numpy()

    boosting = Boosting(0.005)
    found = search_tree_count(
        x[None], caught, read("anguilla_tc3_seed1_folds").fold.to_numpy(), boosting
    )
    model = [boosting.grow(x, caught, found.trees)]
    # The test sites have no method, and R's trees then average over those of the training sites.
    shares = train.Method.value_counts(normalize=True)
    by_method = [
        log_odds(model, test.assign(Method=rates[m])[names].to_numpy()) for m in shares.index
    ]
    probability = expit(shares.to_numpy() @ by_method)
    influence = pd.Series(relative_influence(model), names)
    theirs = read("anguilla_influence").query("tc == 3 and seed == 1").set_index("var")["rel.inf"]
    sizes = {
        (names[a], names[b]): interaction_size(partial(log_odds, model), x, a, b)
        for a, b in combinations(range(len(names)), 2)
    }

    assert found.auc == pytest.approx(0.871, abs=0.01)
    assert found.deviance == pytest.approx(0.690, abs=0.015)
    assert 1400 < found.trees < 3000
    assert auc(test.Angaus_obs.to_numpy() == 1, probability) == pytest.approx(0.860, abs=0.01)
    assert np.corrcoef(probability, read("anguilla_tc3_seed1_testpred").p)[0, 1] > 0.95
    assert influence.idxmax() == "SegSumT"
    assert influence.corr(theirs) > 0.95
    assert "SegSumT" in max(sizes, key=sizes.get)
