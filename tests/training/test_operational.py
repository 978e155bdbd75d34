from dataclasses import replace

import numpy as np
import pytest

from forecaster.errors import InputError
from forecaster.models.baseline import BASELINE_PREDICTOR, baseline_probability
from forecaster.models.fhb import load_model, save_model
from forecaster.models.predictor_table import PREDICTORS
from forecaster.models.predictors import Clock
from forecaster.training import blend, skill
from forecaster.training.operational import train_operational
from forecaster.training.trial_table import read_trials
from tests.training.made_up_trials import AFTER, BEFORE, made_up_trials

TRIALS = made_up_trials(years=3, per_year=40)


@pytest.fixture(scope="module")
def fit():
    return train_operational(TRIALS)


@pytest.mark.slow
def test_a_years_labels_do_not_reach_its_own_predictions_or_levels(fit):
    held = TRIALS.years == 2002
    severity = np.where(held, np.where(TRIALS.epidemic, 0.0, 60.0), TRIALS.severity)
    other = train_operational(replace(TRIALS, severity=severity))
    for days in (0, 7):
        assert (other.probability[days][held] == fit.probability[days][held]).all()
        assert (other.levels[days][held] == fit.levels[days][held]).all()
        assert len(set(fit.levels[days][held])) == 3
        assert (other.probability[days][~held] != fit.probability[days][~held]).all()


def test_the_week_after_flowering_is_used_only_by_the_longer_horizon(fit):
    short, long = fit.model.horizons
    assert (short.predictors, long.predictors) == ((BEFORE,), (BEFORE, AFTER))
    assert 0.65 < short.validation.auc < long.validation.auc - 0.05


def test_a_fitted_model_survives_its_file(fit, tmp_path):
    save_model(fit.model, tmp_path)
    assert load_model(tmp_path) == fit.model


def test_resistance_cannot_raise_the_risk_even_if_the_trials_say_so():
    fields = replace(TRIALS.fields, resistance=np.where(TRIALS.epidemic, 3, 0))
    fitted = blend.fit_blend(replace(TRIALS, fields=fields), [BEFORE])
    classes = [replace(fields, resistance=np.full(len(TRIALS), cls)) for cls in range(4)]
    probability = [fitted.probability(TRIALS.weather([BEFORE]), cls) for cls in classes]
    assert (np.diff(probability, axis=0) <= 0).all()


def test_rain_with_gaps_on_the_local_clock_is_used_and_progress_is_told():
    rain, runs = "R.S.PRE7.24H", "RH.MXRLG90.PRE7.24H"
    values = TRIALS.weather([BEFORE])[0] - 40
    columns = {
        PREDICTORS[rain]: np.where(np.arange(120) % 20, values, np.nan),
        PREDICTORS[runs]: np.where(np.arange(120) % 2, values, np.nan),
    }
    steps = []
    fit = train_operational(
        replace(TRIALS, predictors=columns, clock=Clock.LOCAL), lambda *step: steps.append(step)
    )
    (horizon,) = fit.model.horizons
    assert (horizon.predictors, fit.model.clock) == ((rain,), Clock.LOCAL)
    assert np.corrcoef(values, fit.probability[0])[0, 1] > 0.3
    assert steps == [(done, len(steps)) for done in range(1, len(steps) + 1)]


@pytest.mark.parametrize(
    ("trials", "message"),
    [
        (TRIALS.subset(TRIALS.years < 2003), "three years"),
        (replace(TRIALS, severity=TRIALS.severity * (TRIALS.years == 2001)), "epidemics in two"),
        (replace(TRIALS, predictors={}), "no weather predictor"),
    ],
)
def test_trials_that_cannot_be_validated_are_refused(trials, message):
    with pytest.raises(InputError, match=message):
        train_operational(trials)


@pytest.mark.slow
def test_the_public_table_gives_the_shipped_model_and_its_skill(reference_data):
    trials = read_trials(reference_data / "fhb" / "trials.csv")
    baseline = baseline_probability(
        trials.weather([BASELINE_PREDICTOR])[0], trials.fields.resistance
    )
    assert skill.auc(trials.epidemic, baseline) == pytest.approx(0.690, abs=0.001)

    refitted = train_operational(trials).model.horizons
    assert refitted[0].validation.auc >= 0.74
    assert refitted[1].validation.auc >= 0.78
    assert refitted[1].validation.brier <= 0.165
    for new, shipped in zip(refitted, load_model().horizons, strict=True):
        assert new.predictors == shipped.predictors
        assert new.cut_points.high >= new.cut_points.moderate + 0.1
        # Another LightGBM release may draw other random splits.
        pair = [h.probability(trials.weather(h.predictors), trials.fields) for h in (new, shipped)]
        assert np.abs(pair[0] - pair[1]).mean() < 0.02
