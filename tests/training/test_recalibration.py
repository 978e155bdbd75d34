from dataclasses import replace

import numpy as np
import pytest

from forecaster.errors import InputError
from forecaster.models.fhb import load_model
from forecaster.models.logit import expit, logit
from forecaster.models.predictor_table import PREDICTORS
from forecaster.models.predictors import Clock
from forecaster.training.recalibration import recalibrate
from tests.training.made_up_trials import AFTER, made_up_trials, weather_for

SHIPPED = load_model()
WEEK = SHIPPED.horizons[1]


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
    new = recalibrate(trials).model.horizons[1]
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
    first, second = (recalibrate(table).probability[7] for table in (trials, flipped))
    assert (first[held] == second[held]).all()
    assert (first[~held] != second[~held]).all()


def test_the_new_model_credits_the_old_and_keeps_its_cut_points():
    model = recalibrate(replace(region(12, 1), sources=("mine.csv",))).model
    assert model.provenance.sources == ("mine.csv", *SHIPPED.provenance.sources)
    assert SHIPPED.version in model.provenance.method
    assert (model.season, model.horizons[1].cut_points) == (SHIPPED.season, WEEK.cut_points)


def test_a_trial_without_the_week_after_counts_only_at_day_0():
    trials = region(12, 1)
    trials.predictors[PREDICTORS[AFTER]][0] = np.nan
    fit = recalibrate(trials)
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
        recalibrate(replace(region(12, 0), **change))
