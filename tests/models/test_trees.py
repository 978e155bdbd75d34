import lightgbm
import numpy as np
import pytest

from benchmarks.tree_scoring import as_booster, random_inputs
from forecaster.models.fhb import load_model
from forecaster.models.trees import Forest, Tree
from forecaster.training.boosters import trees_of


def grown(leaves, trees, missing):
    rng = np.random.default_rng(leaves)
    x = rng.normal(size=(400, 5)).round(1)
    y = x[:, 0] * x[:, 1] + x[:, 2] + rng.normal(size=400) > 0
    x[rng.random(x.shape) < missing] = np.nan
    settings = {"objective": "binary", "num_leaves": leaves, "min_data_in_leaf": 5, "verbose": -1}
    return lightgbm.train(settings, lightgbm.Dataset(x, y), trees)


@pytest.mark.parametrize("missing_in_training", [0, 0.2])
@pytest.mark.parametrize(("leaves", "trees"), [(2, 13), (3, 1), (4, 41), (7, 10)])
def test_a_forest_gives_lightgbms_raw_score(leaves, trees, missing_in_training):
    booster = grown(leaves, trees, missing_in_training)
    ours = trees_of(booster)
    rng = np.random.default_rng(1)
    # LightGBM's thresholds of 1e-35 and 1e300 stand for zero and infinity, not for themselves.
    limits = [limit for tree in ours for limit in tree.threshold if 1e-9 < abs(limit) < 1e9]
    edges = [np.nan] * 20 + [0] * 20 + limits
    x = np.where(
        rng.random((9000, 5)) < 0.3, rng.choice(edges, (9000, 5)), rng.normal(size=(9000, 5))
    )
    expected = booster.predict(x, raw_score=True)
    np.testing.assert_allclose(Forest(ours).total(list(x.T)), expected, rtol=0, atol=1e-9)


def test_lightgbm_scores_the_shipped_trees_alike():
    for horizon in load_model().horizons:
        (member,) = horizon.ensemble.members
        columns = random_inputs(horizon, 500, missing_share=0.1)
        expected = as_booster(member.trees, len(columns)).predict(columns.T)
        assert Forest(member.trees).total(list(columns)) == pytest.approx(expected, abs=1e-9)


def test_columns_are_broadcast_and_a_bare_leaf_is_a_constant():
    split = Tree((0, 1), (0.5, 10.0), (True, True), (~0, ~1), (1, ~2), (1.0, 2.0, 4.0))
    forest = Forest([split, Tree((), (), (), (), (), (0.5,))])
    total = forest.total([np.array([[0.0], [1.0]]), np.array([10.0, 11.0])])
    assert total.tolist() == [[1.5, 1.5], [2.5, 4.5]]
    assert forest.total([np.empty(0), np.empty(0)]).shape == (0,)


def test_a_tree_that_loops_is_refused():
    with pytest.raises(ValueError, match="later split"):
        Tree((0,), (0.5,), (True,), (0,), (~1,), (1.0, 2.0))


def test_a_tree_too_large_for_a_table_is_refused():
    with pytest.raises(ValueError, match="at most 6 splits"):
        trees_of(grown(8, 1, 0))


@pytest.mark.parametrize("missing_left", [True, False])
def test_rounding_does_not_move_a_value_across_a_threshold(missing_left):
    forest = Forest([Tree((0,), (0.3,), (missing_left,), (~0,), (~1,), (-1.0, 1.0))])
    assert forest.total([np.array([0.3, 0.1 + 0.2, 0.3001])]).tolist() == [-1, -1, 1]
