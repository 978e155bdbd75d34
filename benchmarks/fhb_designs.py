"""Every design that was compared for the shipped FHB model, and what choosing among them costs.

    python -m benchmarks.fhb_designs DATA_FOLDER

A design is a weighted mean of the log odds of one or two parts, before calibration. The best of
many looks better than it is, so the last lines choose a design anew without each year's labels.
It takes about ten minutes.
"""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.fhb_validation import season_of, stations_of_2019, with_smaller_range
from forecaster.models.ensemble import Fields
from forecaster.models.logit import expit
from forecaster.models.measures import Statistic
from forecaster.models.predictor_table import PREDICTORS, TRIAL_TABLE_NAMES
from forecaster.models.predictor_words import Theme, theme_of
from forecaster.training import blend, skill
from forecaster.training.operational import HORIZONS, inner_folds
from forecaster.training.trial_table import read_trials
from forecaster.training.trials import Trials
from forecaster.weather.variables import DEW_POINT

STEADY = 0.03


def is_swing(predictor):
    return theme_of(predictor.measure) is Theme.SWING


def since(day, half_days=False):
    return [
        name
        for name in TRIAL_TABLE_NAMES
        if PREDICTORS[name].first_day >= day
        and (half_days or not PREDICTORS[name].measure.hours_ending)
    ]


def of_kind(statistic):
    return [name for name in since(-20) if PREDICTORS[name].measure.statistic is statistic]


SETS = {
    "30 days": since(-30),
    "20 days": since(-20),
    "15 days": since(-15),
    "half days too": since(-20, half_days=True),
    "no swings": [name for name in since(-20) if not is_swing(PREDICTORS[name])],
    "means": of_kind(Statistic.MEAN),
    "textbook": [
        *("RH.A.PRE14.24H", "RH7", "T.A.PRE7.24H", "T.A.PRE15.24H", "TRH807"),
        *("RH.A.POST7.24H", "T.A.POST7.24H", "TRH.15T30nRHG80.POST7.24H"),
    ],
    "thinned": blend.candidates(TRIAL_TABLE_NAMES, 7) + of_kind(Statistic.DAILY_RANGE),
    "no ranges": blend.candidates(TRIAL_TABLE_NAMES, 7),
}


def ridge(trials, names):
    member = blend.fit_ridge(trials, names)
    return lambda x: member.intercept + x @ member.slopes


def monotone(trials, names, **changes):
    booster = blend.fit_trees(trials, names, feature_contri=[], **changes)
    return partial(booster.predict, raw_score=True)


def free(trials, names):
    signs = [*blend.FIELD_SIGNS.values(), *[0] * len(names)]
    return monotone(trials, names, monotone_constraints=signs)


def stumps(trials, names):
    return monotone(trials, names, num_leaves=2, learning_rate=0.08, num_iterations=450)


def wary(trials, names):
    return partial(blend.fit_trees(trials, names).predict, raw_score=True)


def jittered(learner):
    """Also shown each trial as thermometers with a 15% smaller and larger range would see it."""

    def learn(trials, names):
        swings = [p for p in trials.predictors if is_swing(p) and p.measure.variable != DEW_POINT]
        copies = [
            replace(
                trials, predictors=trials.predictors | {p: trials.predictors[p] * k for p in swings}
            )
            for k in (0.85, 1, 1.15)
        ]
        return learner(_Thirds(**vars(Trials.concatenate(copies))), names)

    return learn


class _Thirds(Trials):
    """Three copies of each trial that together weigh as much as one."""

    @property
    def weights(self):
        return super().weights / np.sqrt(3)


LEARNERS = {
    "ridge": ridge,
    "trees": free,
    "monotone": monotone,
    "stumps": stumps,
    "monotone wary of swings": wary,
    "jittered ridge": jittered(ridge),
    "jittered monotone": jittered(monotone),
}


def pair(linear_set, trees, tree_set=None, linear="ridge", share=0.5):
    return {(linear, linear_set): 1 - share, (trees, tree_set or linear_set): share}


DESIGNS = [
    *(pair(name, "trees") for name in list(SETS)[:7]),
    *(pair(name, "monotone") for name in ("30 days", "20 days", "no swings", "means")),
    {("ridge", "20 days"): 1},
    {("monotone", "20 days"): 1},
    pair("20 days", "monotone", "textbook"),
    *(pair(name, "jittered monotone", linear="jittered ridge") for name in ("30 days", "20 days")),
    *(pair("means", "monotone", name) for name in ("30 days", "20 days", "thinned", "no ranges")),
    pair("no swings", "monotone", "thinned"),
    pair("means", "stumps", "thinned"),
    pair("means", "monotone", "no ranges", share=0.4),
    pair("means", "monotone wary of swings", "no ranges"),  # Shipped.
]


def study_part(learner, names, trials, sensors):
    """Log odds as (fold, row), and at the stations as (sensor, row).

    Row f of the first never saw fold f's labels. It holds that fold's own predictions, and inner
    held-out predictions for the rest.
    """
    inputs = [*blend.FIELD_SIGNS, *names]
    x, folds = trials.matrix(inputs), skill.year_folds(trials.years)
    log_odds = np.empty((folds.max() + 1, len(trials)))
    for fold, row in enumerate(log_odds):
        seen = folds != fold
        row[~seen] = learner(trials.subset(seen), names)(x[~seen])
        groups = np.full(len(trials), -1)
        groups[seen] = inner_folds(folds[seen])
        for held in (groups == group for group in range(groups.max() + 1)):
            row[held] = learner(trials.subset(seen & ~held), names)(x[held])

    final, at_stations = learner(trials, names), []
    for weather in (season_of(record, names) for record in sensors):
        ones = np.ones(weather.shape[1], np.int64)
        traits = Fields(ones, spring=ones == 0, corn_residue=ones == 1).inputs()
        scores = final(np.column_stack([*map(traits.get, blend.FIELD_SIGNS), *weather]))
        at_stations.append(np.where(np.isnan(weather).any(axis=0), np.nan, scores))
    return log_odds, np.array(at_stations)


def study_horizon(days, trials, sensors):
    parts = {}
    for learner, group in dict.fromkeys(part for design in DESIGNS for part in design):
        names = [name for name in SETS[group] if PREDICTORS[name].last_day <= days]
        parts[learner, group] = study_part(LEARNERS[learner], names, trials, sensors)

    folds, epidemic = skill.year_folds(trials.years), trials.epidemic
    print(f"\nDay {days}\n  AUC  Brier  shift (susceptible winter wheat in corn residue)")
    every, steady = [], []
    for design in DESIGNS:
        nested, stations = (
            expit(sum(share * parts[part][i] for part, share in design.items())) for i in (0, 1)
        )
        held_out = nested[folds, np.arange(len(trials))]
        shift = np.nanmean(np.abs(stations[0] - stations[1]))
        label = " + ".join(f"{share:g} {kind} ({on})" for (kind, on), share in design.items())
        scores = skill.auc(epidemic, held_out), skill.brier(epidemic, held_out), shift
        print(*(f"{score:.3f} " for score in scores), label)
        every.append(nested)
        steady += [nested] * bool(shift <= STEADY)

    for label, choices in (("all", every), ("the steady", steady)):
        held_out = np.empty(len(trials))
        for fold in np.unique(folds):
            seen = folds != fold
            best = np.argmax([skill.auc(epidemic[seen], p[fold, seen]) for p in choices])
            held_out[~seen] = choices[best][fold, ~seen]
        print(
            f"Chosen inside each fold from {label} {len(choices)}: AUC "
            f"{skill.auc(epidemic, held_out):.3f}, Brier {skill.brier(epidemic, held_out):.3f}",
            flush=True,
        )


def main(data):
    trials, record = read_trials(data / "fhb" / "trials.csv"), stations_of_2019(data)
    for days in HORIZONS:
        study_horizon(days, trials, (record, with_smaller_range(record)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
