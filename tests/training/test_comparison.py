from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from forecaster.models.fhb import load_model
from forecaster.models.predictors import Clock
from forecaster.training.assembly import Fit
from forecaster.training.comparison import NEW, SHIPPED, Standing, compare_models
from forecaster.training.held_out import HeldOut, fingerprints
from forecaster.training.skill import auc
from forecaster.training.trial_table import read_trials
from forecaster.training.verdict import verdict_of
from tests.training.trial_tables import local_table, saved

MODEL = load_model()
NOTHING_SEEN = HeldOut(MODEL.version, {})


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    return read_trials(saved(local_table(years=6), tmp_path_factory.mktemp("t") / "trials.csv"))


def comparisons(trials, probability, record=NOTHING_SEEN):
    fit = Fit(replace(MODEL, horizons=MODEL.horizons[1:]), {7: probability}, {})
    return compare_models(fit, trials, MODEL, record)


def as_shipped(trials):
    horizon = MODEL.horizons[1]
    return horizon.probability(trials.weather(horizon.predictors), trials.fields)


@pytest.mark.parametrize(
    ("predict", "standing", "words"),
    [
        (lambda t: 0.4 - 0.3 * t.epidemic, Standing.WORSE, "worse than the shipped one. Do not"),
        (lambda t: 0.1 + 0.8 * t.epidemic, Standing.BETTER, "is better than the shipped one on"),
        (lambda t: 0.001 * t.epidemic, Standing.MIXED, "worse in part"),
        (as_shipped, Standing.SAME, "and no better"),
    ],
)
def test_the_verdict_says_how_the_new_model_stands(trials, predict, standing, words):
    verdict = verdict_of(comparisons(trials, predict(trials)).by_horizon, is_shipped=False)
    assert verdict.standing is standing
    assert words in verdict.headline


def test_three_years_never_make_a_difference_clear(trials):
    few = trials.subset(trials.years < 2018)
    verdict = verdict_of(comparisons(few, 0.1 + 0.8 * few.epidemic).by_horizon, is_shipped=False)
    assert "may be chance" in verdict.headline


def test_on_its_own_trials_the_shipped_model_is_judged_by_its_held_out_predictions(trials):
    record = HeldOut(MODEL.version, {key: [0.9, 0.123] for key in fingerprints(trials)[:20]})
    result = comparisons(trials, as_shipped(trials), record)
    theirs = result.by_horizon[0].probability[SHIPPED]
    assert theirs.tolist() == [0.123] * 20 + as_shipped(trials)[20:].tolist()
    assert "trained on 20 of these trials" in result.notes[0]


def test_its_own_trials_under_other_place_names_do_not_flatter_the_shipped_model(trials):
    record = HeldOut(MODEL.version, {key: [0.9, 0.123] for key in fingerprints(trials)[:20]})
    result = comparisons(replace(trials, site_years=trials.ids), as_shipped(trials), record)
    left_out = np.isnan(result.by_horizon[0].probability[SHIPPED])
    assert left_out.tolist() == [True] * 20 + [False] * 40
    assert result.notes[0].startswith("20 of these trials may be among")


def test_with_a_stale_record_both_models_are_compared_on_the_other_trials(trials):
    record = HeldOut("older", {key: [0.9, 0.123] for key in fingerprints(trials)[:20]})
    new = np.linspace(0.1, 0.9, len(trials))
    (comparison,) = comparisons(trials, new, record).by_horizon
    own, theirs = (roc_auc_score(trials.epidemic[20:], p[20:]) for p in (new, as_shipped(trials)))
    gap = comparison.differences[SHIPPED].skill
    assert (comparison.skill[NEW].trials, gap.trials) == (60, 40)
    assert gap.auc.value == pytest.approx(own - theirs)


def test_the_shipped_model_is_not_fed_predictors_on_another_clock(trials):
    result = comparisons(replace(trials, clock=Clock.LOCAL), as_shipped(trials))
    assert verdict_of(result.by_horizon, is_shipped=False).standing is None
    assert "local clock" in result.notes[0]


def test_the_shipped_record_belongs_to_the_shipped_model():
    assert HeldOut.shipped().model == MODEL.version, "rebuild both, as docs/fhb-model.md says"


def test_the_shipped_record_gives_the_shipped_models_stated_skill(reference_data):
    public = read_trials(reference_data / "fhb" / "trials.csv")
    record = HeldOut.shipped().probability
    by_horizon = np.array([record[key] for key in fingerprints(public)]).T
    stated = [horizon.validation.auc for horizon in MODEL.horizons]
    assert [auc(public.epidemic, p) for p in by_horizon] == pytest.approx(stated, abs=1e-4)
