"""From the files that `train` is given to one set of trials, and what can be learned from it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from forecaster.errors import InputError
from forecaster.models.predictors import Clock
from forecaster.training import skill
from forecaster.training.field_trials import TrialWeather, holds_field_trials, read_field_trials
from forecaster.training.held_out import fingerprints
from forecaster.training.season_table import is_season_table, read_season_trials
from forecaster.training.trial_table import read_trials
from forecaster.training.trials import MOST_TRIALS, Trials
from forecaster.words import some_of

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Minimum:
    trials: int
    site_years: int
    years: int
    each_outcome: int
    """Of epidemics, and of trials without one. Half of them must outlast the loss of any year."""

    def shortfalls(self, trials: Trials) -> list[str]:
        folds = skill.year_folds(trials.years)
        outcomes = {
            "epidemics (severity of 10% or more)": trials.epidemic,
            "trials without an epidemic": ~trials.epidemic,
        }
        counts = [
            ("trials", len(trials), self.trials),
            ("site-years", len(set(trials.site_years)), self.site_years),
            ("years", len(set(folds)), self.years),
            *((what, int(rows.sum()), self.each_outcome) for what, rows in outcomes.items()),
        ]
        lacking = [
            f"too few {what}: {n}, and {need} are needed" for what, n, need in counts if n < need
        ]
        if lacking:
            return lacking
        for what, rows in outcomes.items():
            in_fullest = folds == np.bincount(folds[rows]).argmax()
            if (left := int(rows[~in_fullest].sum())) < self.each_outcome // 2:
                lacking.append(
                    f"too few {what} outside {trials.years[in_fullest].max()}: {left}, and "
                    f"{self.each_outcome // 2} are needed to test on that year unseen"
                )
        return lacking


TO_FIT = Minimum(trials=100, site_years=30, years=5, each_outcome=20)
TO_RECALIBRATE = Minimum(trials=20, site_years=6, years=3, each_outcome=5)


def trials_in(path: Path, weather: TrialWeather) -> Trials | None:
    """The one place where a path becomes trials. None if all its rows were left out."""
    if is_season_table(path):
        return read_season_trials(path, weather.clock)
    if holds_field_trials(path):
        return read_field_trials(path, weather)
    if weather.clock is not Clock.UTC:
        raise InputError(f"{path}: its predictors are ready made, on the UTC clock; drop --clock")
    return read_trials(path)


def gather_trials(paths: Sequence[Path], weather: TrialWeather) -> Trials:
    read = [(path, trials) for path in paths if (trials := trials_in(path, weather))]
    if not read:
        raise InputError(
            "There is no trial to learn from: it takes unsprayed wheat with a severity."
        )
    paths = [path for path, _ in read]
    tables = [_with_weather(trials, path) for path, trials in read]
    if (count := sum(map(len, tables))) > MOST_TRIALS:
        raise InputError(f"there are {count:,} trials, and `train` takes up to {MOST_TRIALS:,}")
    _refuse_repeats(paths, tables)
    joined = Trials.concatenate(tables)
    if not joined.predictors:
        raise InputError("the tables have no weather predictor in common")
    for path, table in zip(paths, tables, strict=True):
        if lost := len(table.predictors) - len(joined.predictors):
            log.warning("%s: %d predictors are not used, as another table lacks them.", path, lost)
    return joined


def _with_weather(trials: Trials, path: Path) -> Trials:
    """A trial with no weather at all teaches nothing, whatever is filled in for it."""
    known = np.isfinite(list(trials.predictors.values())).reshape(-1, len(trials)).any(axis=0)
    if not known.any():
        raise InputError(f"{path}: no trial has enough weather around its flowering date")
    if not known.all():
        log.warning(
            "%s: left out, having too little weather: id %s.",
            path,
            some_of(trials.ids[~known].tolist()),
        )
    return trials.subset(np.flatnonzero(known))


def _refuse_repeats(paths: Sequence[Path], tables: Sequence[Trials]) -> None:
    """Within a table, equal rows may be two cultivars of one class. Between tables they are not."""
    earlier: dict[tuple[str, float], Path] = {}
    for path, table in zip(paths, tables, strict=True):
        keys = list(zip(fingerprints(table), table.severity.round(1).tolist(), strict=True))
        if again := [row for row, key in enumerate(keys) if key in earlier]:
            raise InputError(
                f"{path}: some trials are also in {earlier[keys[again[0]]]}, and would count "
                f"twice: id {some_of(table.ids[again].tolist())}"
            )
        earlier |= dict.fromkeys(keys, path)
