"""A new model beside the shipped one and the baseline, on the same trials, in unseen years."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from forecaster.models.fhb import FhbModel
from forecaster.models.horizon import Horizon
from forecaster.training import skill
from forecaster.training.assembly import Fit
from forecaster.training.held_out import HeldOut
from forecaster.training.recalibration import RECALIBRATED
from forecaster.training.trials import Trials
from forecaster.weather.arrays import Bools, Floats, Ints

NEW, SHIPPED, BASELINE = "new model", "shipped model", "baseline"

# Differences smaller than these are not worth a word.
_SAME_AUC, _SAME_BRIER = 0.003, 0.001
_FEWEST_YEARS_TO_BE_SURE = 5
"""Resampling fewer years than this gives intervals that are far too narrow."""

Measure = Callable[[Bools, Floats], float]


class Standing(StrEnum):
    WORSE = "worse"
    MIXED = "mixed"
    SAME = "the same"
    BETTER = "better"


@dataclass(frozen=True)
class Estimate:
    """With a 95% interval from resampling years, or other groups of rows."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Skill:
    trials: int
    auc: Estimate
    brier: Estimate


@dataclass(frozen=True)
class Difference:
    """The new model's figures less another's, on the trials that both can score."""

    skill: Skill
    standing: Standing
    clear: bool
    """Whether an interval that supports the standing leaves out zero."""
    by_auc: bool
    """Whether the AUC counted, as well as the Brier score."""


@dataclass(frozen=True)
class Comparison:
    horizon: Horizon
    probability: dict[str, Floats]
    """By model. NaN where it cannot be scored fairly on a trial."""
    skill: dict[str, Skill]
    differences: dict[str, Difference]
    """By the model that the new one is compared with."""


@dataclass(frozen=True)
class Comparisons:
    by_horizon: list[Comparison]
    notes: list[str]
    """What a reader must know of how the shipped model was scored."""


def compare_models(fit: Fit, trials: Trials, shipped: FhbModel, record: HeldOut) -> Comparisons:
    recalibrated = fit.model.recipe == RECALIBRATED
    seen, suspect = record.holds(trials), record.may_hold(trials)
    comparisons = []
    for horizon in fit.model.horizons:
        column = max(sum(other.days <= horizon.days for other in shipped.horizons) - 1, 0)
        theirs = record.out_of_sample_probability(shipped, column, trials)
        everyone = {NEW: fit.probability[horizon.days], SHIPPED: theirs, BASELINE: trials.baseline}
        comparisons.append(_compare(horizon, trials, everyone, by_auc=not recalibrated))
    notes = _of_its_own_trials(seen, suspect, record.model == shipped.version, recalibrated)
    return Comparisons(comparisons, notes + _of_other_trials(trials, ~suspect, shipped))


def _compare(
    horizon: Horizon, trials: Trials, everyone: dict[str, Floats], by_auc: bool
) -> Comparison:
    new = everyone[NEW]
    scorable = {name: np.where(np.isnan(new), np.nan, p) for name, p in everyone.items()}
    present = {n: p for n, p in scorable.items() if skill.has_both(trials.epidemic[~np.isnan(p)])}
    differences = {
        name: _difference(trials, new, other, by_auc or name == BASELINE)
        for name, other in present.items()
        if name != NEW
    }
    skills = {name: _skill(trials, probability) for name, probability in present.items()}
    return Comparison(horizon, present, skills, differences)


def _skill(trials: Trials, probability: Floats, less: Floats | None = None) -> Skill:
    known = np.flatnonzero(~np.isnan(probability if less is None else probability + less))

    def estimate(measure: Measure) -> Estimate:
        def of(drawn: Ints) -> float:
            rows = known[drawn]
            own = measure(epidemic[rows], probability[rows])
            return own if less is None else own - measure(epidemic[rows], less[rows])

        return Estimate(of(np.arange(len(known))), *skill.interval_by_year(of, trials.years[known]))

    epidemic = trials.epidemic
    return Skill(len(known), estimate(skill.auc), estimate(skill.brier))


def _difference(trials: Trials, new: Floats, other: Floats, by_auc: bool) -> Difference:
    """Recalibration cannot change the order of trials, so it is judged by the Brier score alone."""
    difference = _skill(trials, new, less=other)
    auc, brier = difference.auc, difference.brier
    gains = [Estimate(-brier.value, -brier.high, -brier.low)] * (abs(brier.value) > _SAME_BRIER)
    gains += [auc] * (by_auc and abs(auc.value) > _SAME_AUC)
    up, down = any(g.value > 0 for g in gains), any(g.value < 0 for g in gains)
    if up == down:
        return Difference(difference, Standing.MIXED if up else Standing.SAME, False, by_auc)
    enough_years = len(set(trials.years[~np.isnan(other)])) >= _FEWEST_YEARS_TO_BE_SURE
    clear = enough_years and any(gain.low > 0 or gain.high < 0 for gain in gains)
    return Difference(difference, Standing.BETTER if up else Standing.WORSE, clear, by_auc)


def _of_its_own_trials(seen: Bools, suspect: Bools, current: bool, recalibrated: bool) -> list[str]:
    left_out = "the recalibration and of all figures" if recalibrated else "its figures"
    how = "On those it is judged by what its recipe predicted without their year."
    if not current:
        how = f"Those are left out of {left_out}, as its held-out predictions are out of date."
    elif recalibrated:
        how += " The recalibration starts from the same predictions."
    notes = []
    if seen.any():
        count = "all" if seen.all() else seen.sum()
        notes.append(f"The shipped model was trained on {count} of these trials. {how}")
    if alike := int((suspect & ~seen).sum()):
        notes.append(
            f"{alike} of these trials may be among the shipped model's own: they match in "
            f"flowering date and field, though not in the name of the place. Those are left out "
            f"of {left_out}."
        )
    return notes


def _of_other_trials(trials: Trials, other: Bools, shipped: FhbModel) -> list[str]:
    if not other.any():
        return []
    if trials.clock is not shipped.clock:
        return [
            f"The shipped model cannot score new trials whose predictors are on the {trials.clock} "
            f"clock: its own is {shipped.clock}."
        ]
    if absent := [n for h in shipped.horizons for n in h.predictors if not trials.has(n)]:
        return [f"The shipped model needs predictors that the tables lack, such as {absent[0]}."]
    first, last = shipped.provenance.years
    if same_years := int((other & (trials.years >= first) & (trials.years <= last)).sum()):
        return [
            f"{same_years} of these trials are new to the shipped model, but from years that it "
            f"learned from ({first} to {last}). That favours it a little."
        ]
    return []
