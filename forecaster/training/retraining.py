"""What `forecaster train` does: choose the method, fit, compare, and only then write."""

import logging
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from forecaster.disk.atomic import replace_file
from forecaster.errors import InputError
from forecaster.models.fhb import MODEL_FILE, FhbModel, load_model, save_model
from forecaster.training.assembly import Fit
from forecaster.training.comparison import Comparisons, compare_models
from forecaster.training.held_out import HELD_OUT_FILE, HeldOut
from forecaster.training.intake import TO_FIT, TO_RECALIBRATE
from forecaster.training.operational import Progress, train_operational
from forecaster.training.recalibration import recalibrate
from forecaster.training.shah2014.recipe import train_shah2014
from forecaster.training.shah2014.split import Split
from forecaster.training.shah2014.study import Study
from forecaster.training.trials import Trials
from forecaster.training.verdict import Verdict, verdict_of

log = logging.getLogger(__name__)

PREVIOUS_FILE = "fhb.previous.json"
SINGLES_FOLDER = "windows"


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


def require_writable(folder: Path) -> None:
    """Find out now, not after minutes of fitting."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        why = "it is a file, not a folder" if folder.is_file() else error.strerror
        raise InputError(f"{folder}: cannot write the model there: {why}") from error


def write_results(
    result: Retrained, folder: Path, documents: Mapping[str, str], keep_previous: bool
) -> None:
    """Everything is written aside first, and the model is moved in last."""
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as name:
        aside = Path(name)
        for window, model in result.singles.items():
            (aside / SINGLES_FOLDER).mkdir(exist_ok=True)
            save_model(model, aside / SINGLES_FOLDER / f"{window}.json")
        for file, text in documents.items():
            replace_file(aside / file, text.encode())
        replace_file(aside / HELD_OUT_FILE, HeldOut.of(result.fit, result.trials).as_json())
        old, new = folder / MODEL_FILE, aside / MODEL_FILE
        save_model(result.fit.model, new)
        if keep_previous and old.is_file() and old.read_bytes() != new.read_bytes():
            shutil.copyfile(old, aside / PREVIOUS_FILE)
            log.info("The model that was there is kept as %s.", folder / PREVIOUS_FILE)
        for path in sorted(filter(Path.is_file, aside.rglob("*")), key=lambda path: path == new):
            target = folder / path.relative_to(aside)
            target.parent.mkdir(exist_ok=True)
            path.replace(target)
