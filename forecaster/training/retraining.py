"""What `forecaster train` does: choose the method, fit, and compare."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field

from forecaster.errors import InputError
from forecaster.models.fhb import FhbModel, load_model
from forecaster.training.assembly import Fit
from forecaster.training.comparison import Comparisons, compare_models
from forecaster.training.held_out import HeldOut
from forecaster.training.intake import TO_FIT, TO_RECALIBRATE
from forecaster.training.operational import Progress, train_operational
from forecaster.training.recalibration import recalibrate
from forecaster.training.shah2014.recipe import train_shah2014
from forecaster.training.shah2014.split import Split
from forecaster.training.shah2014.study import Study
from forecaster.training.trials import Trials
from forecaster.training.verdict import Verdict, verdict_of

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Retrained:
    trials: Trials
    fit: Fit
    comparisons: Comparisons
    verdict: Verdict
    study: Study | None = None
    singles: Mapping[str, FhbModel] = field(default_factory=dict)


def require_enough(trials: Trials, by_the_paper: bool) -> None:
    if lacking := TO_RECALIBRATE.shortfalls(trials):
        raise InputError(
            "These trials are too few even to recalibrate the shipped model:",
            *lacking,
            "Add more seasons, or name the public table of trials beside them.",
        )
    if by_the_paper and (lacking := TO_FIT.shortfalls(trials)):
        raise InputError(
            "These trials are too few for the shah2014 recipe:",
            *lacking,
            "Add the public table, or leave out --recipe to recalibrate the shipped model.",
        )


def retrain(trials: Trials, paper_split: Split | None, progress: Progress) -> Retrained:
    """With a split, by the paper's recipe. Else as the shipped model, or by recalibrating that."""
    shipped, record = load_model(), HeldOut.shipped()
    study, singles = None, dict[str, FhbModel]()
    if paper_split:
        made = train_shah2014(trials, paper_split, progress)
        fit, study, singles = made.fit, made.study, dict(made.singles)
    elif lacking := TO_FIT.shortfalls(trials):
        _require_enough_unlearned(trials, record)
        log.info("Recalibrating the shipped model. For a new one there are %s.", "; ".join(lacking))
        fit = recalibrate(trials, shipped, record)
    else:
        fit = train_operational(trials, progress)
    comparisons = compare_models(fit, trials, shipped, record)
    verdict = verdict_of(comparisons.by_horizon, fit.model.version == shipped.version)
    return Retrained(trials, fit, comparisons, verdict, study, singles)


def _require_enough_unlearned(trials: Trials, record: HeldOut) -> None:
    left_out = record.may_hold(trials) & ~record.holds(trials)
    if left_out.any() and (lacking := TO_RECALIBRATE.shortfalls(trials.subset(~left_out))):
        raise InputError(
            f"{left_out.sum()} of these trials match the shipped model's own in flowering date and "
            "field, so it may have learned from them. The rest are too few to recalibrate it:",
            *lacking,
        )
