"""The tree-count search beside `gbm.step` of R's dismo, on the same rows and folds.

    python -m benchmarks.tree_count DATA_FOLDER

Both sides search and then fit the chosen number of trees, on one thread. R's side is left out
when `Rscript` is not on the PATH; conda-forge has r-base, r-gbm and r-dismo.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from forecaster.training.shah2014.boosting import Boosting, search_tree_count, stratified_folds
from forecaster.training.shah2014.candidates import candidates_of
from forecaster.training.shah2014.split import read_split
from forecaster.training.trial_table import read_trials

MODELS = ("PRE14", "POST10", "unrestricted")

GBM_STEP = """
suppressMessages({library(gbm); library(dismo)})
given <- commandArgs(TRUE)
rows <- read.csv(given[1], header = FALSE)
set.seed(1)
used <- system.time(fit <- gbm.step(
  rows, gbm.x = 3:ncol(rows), gbm.y = 1, fold.vector = rows[[2]], n.folds = 10,
  tree.complexity = 3, learning.rate = as.numeric(given[2]), bag.fraction = 0.75,
  silent = TRUE, plot.main = FALSE
))
cat("\\n", used[[1]] + used[[2]], fit$n.trees, fit$cv.statistics$discrimination.mean)
"""


def ours(x, epidemic, folds, rate):
    start, boosting = time.process_time(), Boosting(rate)
    found = search_tree_count(x[None], epidemic, folds, boosting)
    boosting.grow(x, epidemic, found.trees)
    return time.process_time() - start, found.trees, found.auc


def dismo(x, epidemic, folds, rate):
    with tempfile.TemporaryDirectory() as folder:
        table, script = Path(folder, "rows.csv"), Path(folder, "step.R")
        np.savetxt(table, np.column_stack([epidemic, folds + 1, x]), "%.10g", ",")
        script.write_text(GBM_STEP)
        printed = subprocess.check_output(["Rscript", script, table, str(rate)], text=True)
    return [float(figure) for figure in printed.splitlines()[-1].split()]


def described(seconds, trees, auc):
    return f"{seconds:.1f} CPU s, {trees:.0f} trees, cv AUC {auc:.3f}"


if __name__ == "__main__":
    data = Path(sys.argv[1], "fhb")
    public = read_trials(data / "trials.csv")
    trials = public.subset(read_split(data / "split_527.csv", public).training)
    folds = stratified_folds(trials.epidemic, 10)
    for model in (c for c in candidates_of(trials) if c.name in MODELS):
        task = trials.matrix(model.inputs), trials.epidemic, folds, model.rate
        mine = ours(*task)
        line = f"{model.name} ({len(trials)} x {len(model.inputs)}): {described(*mine)}"
        if shutil.which("Rscript"):
            theirs = dismo(*task)
            line += f" | dismo: {described(*theirs)} | {theirs[0] / mine[0]:.1f}x"
        else:
            line += " | dismo: skipped, as there is no Rscript"
        print(line, flush=True)
