"""`forecaster train`: a head blight model from field trials."""

import logging
from pathlib import Path
from typing import Annotated, Literal

import typer

from forecaster.cli.options import DEFAULT_CONFIG
from forecaster.errors import InputError

commands = typer.Typer()
log = logging.getLogger(__name__)


@commands.command()
def train(
    tables: Annotated[
        list[Path], typer.Argument(metavar="TRIALS...", help="One table of trials, or several.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the model and report.")],
    recipe: Annotated[
        Literal["operational", "shah2014"],
        typer.Option(help="That of the shipped model, or all of Shah et al. (2014)."),
    ] = "operational",
    split: Annotated[
        Path | None,
        typer.Option(
            help="For shah2014: a table of id and train (yes or no). Default: 70% at random."
        ),
    ] = None,
    clock: Annotated[
        Literal["utc", "local"],
        typer.Option(help="For your own trials: UTC days, or the paper's from 08:00 local time."),
    ] = "utc",
    config: Annotated[
        Path | None,
        typer.Option(
            envvar="FORECASTER_CONFIG",
            help="For your own trials: whose feeds to use. Default: forecaster.toml, if any.",
        ),
    ] = None,
    model_only: Annotated[
        bool, typer.Option("--model-only", help="Write no report, and no copy of an earlier model.")
    ] = False,
) -> None:
    """Fit a head blight model, and test it on unseen years.

    A report comes with it. With only a few dozen trials, the shipped model is recalibrated.
    """
    from forecaster.cli.progress import progress_bar
    from forecaster.models.predictors import Clock
    from forecaster.settings.config import load_config
    from forecaster.training.comparison import Standing
    from forecaster.training.field_trials import TrialWeather
    from forecaster.training.intake import gather_trials
    from forecaster.training.model_folder import require_writable, write_results
    from forecaster.training.report.page import REPORT_FILE, documents_of
    from forecaster.training.report.summary import summary_of
    from forecaster.training.retraining import require_enough, retrain
    from forecaster.training.shah2014.split import random_split, read_split

    by_the_paper = recipe == "shah2014"
    if split and not by_the_paper:
        raise InputError(
            "--split is for --recipe shah2014; the other is tested on whole years only"
        )
    if config is None and DEFAULT_CONFIG.is_file():
        config = DEFAULT_CONFIG
    settings = load_config(config) if config else None
    trials = gather_trials(tables, TrialWeather(settings, Clock(clock)))
    require_enough(trials, by_the_paper)
    paper_split = None
    if by_the_paper:
        paper_split = read_split(split, trials) if split else random_split(trials)
    require_writable(out)

    counts = len(trials), len(set(trials.years)), trials.epidemic.sum()
    log.info("%d trials from %d years, with %d epidemics.", *counts)
    with progress_bar("Fitting") as progress:
        result = retrain(trials, paper_split, progress)
    in_use = settings and settings.fhb.model
    replaces_it = in_use and in_use.resolve().is_relative_to(out.resolve())
    if replaces_it and result.verdict.standing is Standing.WORSE:
        log.warning("The config uses %s, so a worse model does not replace it.", out)
        out /= "rejected"
        require_writable(out)
    documents = {} if model_only else documents_of(result, out)
    write_results(result, out, documents, keep_previous=not model_only)
    print(summary_of(result, out, None if model_only else out / REPORT_FILE))
