"""The files that explain a new model: a self-contained HTML page, and its predictions."""

import logging
from pathlib import Path

import pandas as pd

from forecaster.models.levels import Level
from forecaster.publish.spreadsheet import safe_cell
from forecaster.training.comparison import NEW
from forecaster.training.model_folder import SINGLES_FOLDER
from forecaster.training.recalibration import RECALIBRATED
from forecaster.training.report import charts, horizons, paper, wording
from forecaster.training.report.templating import report_templates
from forecaster.training.retraining import Retrained
from forecaster.training.shah2014.statistics import z_test
from forecaster.training.verdict import horizon_name

log = logging.getLogger(__name__)

REPORT_FILE = "report.html"
PREDICTIONS_FILE = "predictions.csv"


def documents_of(result: Retrained, folder: Path) -> dict[str, str]:
    """By file name. `folder` is where the model will be."""
    log.info("Drawing the report.")
    return {REPORT_FILE: _page(result, folder), PREDICTIONS_FILE: _predictions(result)}


def _page(result: Retrained, folder: Path) -> str:
    templates = report_templates("forecaster.training.report")
    shown = (wording.figure, wording.p_value, wording.describe, horizon_name)
    templates.filters.update({function.__name__: function for function in shown})
    templates.globals.update(charts=charts, horizons=horizons, paper=paper, z_test=z_test, NEW=NEW)
    return templates.get_template("report.html").render(
        **vars(result),
        model=result.fit.model,
        recalibrated=result.fit.model.recipe == RECALIBRATED,
        config_line=wording.config_line(folder),
        single_line=wording.config_line(folder / SINGLES_FOLDER / "PRE14.json"),
    )


def _predictions(result: Retrained) -> str:
    trials, fit = result.trials, result.fit
    table = pd.DataFrame({"id": map(safe_cell, trials.ids), "year": trials.years})
    table["severity"] = [f"{severity:g}" for severity in trials.severity]
    rows = pd.concat(
        table.assign(horizon=days, probability=p, level=[Level(n).label for n in fit.levels[days]])
        for days, p in fit.probability.items()
    )
    return rows.to_csv(
        index=False, na_rep=wording.NO_FIGURE, float_format="%.6f", lineterminator="\n"
    )
