"""The recipe of the shipped model."""

from collections.abc import Callable

import lightgbm
import numpy as np
from sklearn.linear_model import LogisticRegression

from forecaster.models.ensemble import Ensemble, Member
from forecaster.models.logit import expit
from forecaster.models.predictor_table import PREDICTORS, TRIAL_TABLE_NAMES
from forecaster.training import skill
from forecaster.training.assembly import Fit, build_horizon, build_model, trees_of
from forecaster.training.trials import Trials

Progress = Callable[[int, int], None]
HORIZONS = (0, 7)


def train_operational(trials: Trials, progress: Progress | None = None) -> Fit:
    folds = skill.year_folds(trials.years)
    horizons, probability = [], {}
    for days in HORIZONS:
        probability[days] = np.empty(len(trials))
        for fold in range(folds.max() + 1):
            blend, held = _blend(trials.subset(folds != fold), days), trials.subset(folds == fold)
            weather = held.weather(blend.predictors)
            probability[days][folds == fold] = blend.probability(weather, held.fields)
        horizons.append(build_horizon(days, _blend(trials, days), trials, probability[days]))
        if progress:
            progress(len(horizons), len(HORIZONS))
    levels = {h.days: h.cut_points.levels(probability[h.days]) for h in horizons}
    method = "The mean log odds of boosted trees and a ridge logistic."
    return Fit(build_model("operational", method, trials, horizons), probability, levels)


def _blend(trials: Trials, days: int) -> Ensemble:
    inputs = ["resistance", "spring", "winter_residue"] + [
        name
        for name in TRIAL_TABLE_NAMES
        if (p := PREDICTORS[name]).first_day >= -30
        and p.last_day <= days
        and not p.measure.half_day
    ]
    x = trials.matrix(inputs)
    _, site_year, sizes = np.unique(trials.site_years, return_inverse=True, return_counts=True)
    weight = sizes[site_year] ** -0.5
    mean, sd = x.mean(axis=0), x.std(axis=0)
    sd[:3] /= 4
    ridge = LogisticRegression(C=0.02).fit((x - mean) / sd, trials.epidemic, weight)
    settings = {
        "objective": "cross_entropy",
        "num_leaves": 4,
        "learning_rate": 0.04,
        "extra_trees": True,
        "feature_fraction": 0.3,
        "monotone_constraints": [-1] + [0] * (len(inputs) - 1),
        "verbose": -1,
        "num_threads": 1,
    }
    soft = expit(2.5 * np.log((trials.severity + 1) / 11))
    booster = lightgbm.train(settings, lightgbm.Dataset(x, soft, weight=weight), 300)
    slopes = ridge.coef_[0] / sd / 2
    intercept = float(ridge.intercept_[0] / 2 - slopes @ mean)
    trees = trees_of(booster, 0.5)
    return Ensemble((Member(tuple(inputs), trees, 1.0, intercept, tuple(slopes.tolist())),))
