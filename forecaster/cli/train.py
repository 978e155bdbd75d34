"""`forecaster train`: a head blight model from field trials."""

import logging
import time
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from forecaster.errors import InputError

commands = typer.Typer()
log = logging.getLogger(__name__)

_SECONDS_BETWEEN_NEWS = 10


class Recipe(StrEnum):
    OPERATIONAL = "operational"
    SHAH2014 = "shah2014"


@commands.command()
def train(
    tables: Annotated[
        list[Path], typer.Argument(metavar="TRIALS...", help="One table of trials, or several.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the model and report.")],
    recipe: Annotated[
        Recipe, typer.Option(help="That of the shipped model, or all of Shah et al. (2014).")
    ] = Recipe.OPERATIONAL,
    split: Annotated[
        Path | None,
        typer.Option(
            help="For shah2014: a table of id and train (yes or no). Default: 70% at random."
        ),
    ] = None,
    model_only: Annotated[
        bool, typer.Option("--model-only", help="Write no report, and no copy of an earlier model.")
    ] = False,
) -> None:
    """Fit a head blight model, test it on unseen years, and write it with a report.

    With only a few dozen trials, the shipped model is recalibrated instead.
    """
    from forecaster.training.intake import gather_trials
    from forecaster.training.report.page import REPORT_FILE, documents_of
    from forecaster.training.report.summary import summary_of
    from forecaster.training.retraining import (
        require_enough,
        require_writable,
        retrain,
        write_results,
    )
    from forecaster.training.shah2014.split import random_split, read_split

    by_the_paper = recipe is Recipe.SHAH2014
    if split and not by_the_paper:
        raise InputError(
            "--split is for --recipe shah2014; the other is tested on whole years only"
        )
    trials = gather_trials(tables)
    require_enough(trials, by_the_paper)
    paper_split = None
    if by_the_paper:
        paper_split = read_split(split, trials) if split else random_split(trials)
    require_writable(out)

    log.info(
        "%d trials from %d years, with %d epidemics.",
        len(trials),
        len(set(trials.years)),
        trials.epidemic.sum(),
    )
    result = retrain(trials, paper_split, _progress())
    documents = {} if model_only else documents_of(result, out)
    write_results(result, out, documents, keep_previous=not model_only)
    print(summary_of(result, out, None if model_only else out / REPORT_FILE))


def _progress() -> Callable[[int, int], None]:
    """Plain lines, which read as well in a log as on a terminal."""
    start = last = time.monotonic()

    def tell(done: int, total: int) -> None:
        nonlocal last
        now = time.monotonic()
        if done == total:
            log.info("Fitting: 100%%, in %.0f s.", now - start)
        elif now - last >= _SECONDS_BETWEEN_NEWS:
            last, left = now, (now - start) * (total - done) / done
            log.info("Fitting: %d%%, about %.0f s to go.", 100 * done // total, left)

    return tell
