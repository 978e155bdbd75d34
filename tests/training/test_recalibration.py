from dataclasses import replace

import numpy as np
import pytest

from forecaster.errors import InputError
from forecaster.models.fhb import load_model
from forecaster.models.logit import expit, logit
from forecaster.models.predictor_table import PREDICTORS
from forecaster.models.predictors import Clock
from forecaster.training import comparison
from forecaster.training.held_out import HeldOut, fingerprints
from forecaster.training.recalibration import recalibrate
from forecaster.training.retraining import retrain
from forecaster.training.skill import auc
from forecaster.training.trial_table import read_trials
from tests.training.made_up_trials import AFTER, made_up_trials, weather_for

SHIPPED = load_model()
WEEK = SHIPPED.horizons[1]


def recalibrated(trials, learned=None):
    return recalibrate(trials, SHIPPED, HeldOut(SHIPPED.version, learned or {}))


def region(per_year, shift):
    """Trials where the true log odds are the shipped model's plus `shift`."""
    trials = made_up_trials(3, per_year)
    weather = weather_for(WEEK, len(trials))
    truth = expit(logit(WEEK.probability(weather, trials.fields)) + shift)
    severity = 30.0 * (np.random.default_rng(5).random(len(trials)) < truth)
    predictors = dict(zip(map(PREDICTORS.get, WEEK.predictors), weather, strict=True))
    return replace(trials, predictors=predictors, severity=severity)


def shift_found(trials):
    weather = trials.weather(WEEK.predictors)
    new = recalibrated(trials).model.horizons[1]
    return np.mean(
        logit(new.probability(weather, trials.fields))
        - logit(WEEK.probability(weather, trials.fields))
    )


def test_many_trials_find_a_regions_shift_and_a_few_go_part_of_the_way():
    assert shift_found(region(1000, 1.5)) == pytest.approx(1.5, abs=0.12)
    assert 0.3 < shift_found(region(10, 1.5)) < 1.3


def test_a_years_labels_do_not_reach_its_own_predictions():
    trials = region(12, 1)
    held = trials.years == 2002
    flipped = replace(trials, severity=np.where(held, 30 - trials.severity, trials.severity))
    first, second = (recalibrated(table).probability[7] for table in (trials, flipped))
    assert (first[held] == second[held]).all()
    assert (first[~held] != second[~held]).all()


def test_trials_that_the_model_learned_from_enter_with_their_held_out_predictions():
    trials = region(12, 1)
    # Held out, the model got every one of them wrong.
    wrong = np.where(trials.epidemic, 0.1, 0.9)
    learned = {key: [p, p] for key, p in zip(fingerprints(trials), wrong, strict=True)}
    assert recalibrated(trials).model.horizons[1].validation.auc > 0.5
    assert recalibrated(trials, learned).model.horizons[1].validation.auc == 0


def test_trials_that_it_may_have_learned_under_another_name_are_left_out():
    trials = region(12, 1)
    learned = {key: [0.5, 0.5] for key in fingerprints(trials)[:5]}
    fit = recalibrated(replace(trials, site_years=np.char.add("farm ", trials.ids)), learned)
    assert np.isnan(fit.probability[7]).tolist() == [True] * 5 + [False] * 31


def test_one_states_public_trials_do_not_flatter_a_recalibration(reference_data):
    public = read_trials(reference_data / "fhb" / "trials.csv")
    trials = public.subset(np.flatnonzero(np.char.startswith(public.site_years, "nd "))[::3][:80])
    in_sample = auc(
        trials.epidemic, WEEK.probability(trials.weather(WEEK.predictors), trials.fields)
    )
    result = retrain(trials, None, lambda *_: None)
    assert result.fit.model.recipe == "recalibrated"
    for name in (comparison.NEW, comparison.SHIPPED):
        assert result.comparisons.by_horizon[1].skill[name].auc.value < in_sample - 0.05
    with pytest.raises(InputError, match="may have learned from them"):
        retrain(replace(trials, site_years=trials.ids), None, lambda *_: None)


def test_the_new_model_credits_the_old_and_keeps_its_cut_points():
    model = recalibrated(replace(region(12, 1), sources=("mine.csv",))).model
    assert model.provenance.sources == ("mine.csv", *SHIPPED.provenance.sources)
    assert SHIPPED.version in model.provenance.method
    assert (model.season, model.horizons[1].cut_points) == (SHIPPED.season, WEEK.cut_points)


def test_a_trial_without_the_week_after_counts_only_at_day_0():
    trials = region(12, 1)
    trials.predictors[PREDICTORS[AFTER]][0] = np.nan
    fit = recalibrated(trials)
    assert [sum(horizon.validation.trials) for horizon in fit.model.horizons] == [36, 35]
    assert np.isnan(fit.probability[7][0])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"clock": Clock.LOCAL}, "clock"),
        ({"predictors": {}}, "lack predictors"),
        ({"severity": np.zeros(36)}, "some with an epidemic"),
    ],
)
def test_unsuitable_trials_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        recalibrated(replace(region(12, 0), **change))
