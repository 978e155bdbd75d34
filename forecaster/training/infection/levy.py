"""The experiment behind northern leaf blight, and the uncertainty that is shipped with it.

`python -m forecaster.training.infection.levy` writes the shipped file's draws again.
"""

import numpy as np

from forecaster.models.aft import PARAMETERS
from forecaster.models.pathogen import NORTHERN_LEAF_BLIGHT, Pathogen, Uncertainty, load_pathogen
from forecaster.training.infection.bayes import sample_posterior
from forecaster.training.infection.experiment import Experiment
from forecaster.training.infection.fit import fit_infection
from forecaster.training.infection.likelihood import T_MIN
from forecaster.training.infection.pathogen_file import pathogen_toml, thinned

# Conidia of Exserohilum turcicum, of 100, that formed appressoria: 18 of the 36 points digitised
# from figure 4 of Levy and Cohen 1983, Phytopathology 73:722. The other 18 are not at hand.
LEVY_1983 = Experiment.from_arrays(
    lwd=[[8], [7], [6]],
    temp=[10, 15, 20, 25, 30, 35],
    germ=[[2, 20, 70, 40, 21, 1], [2, 11, 50, 30, 16, 1], [2, 6, 25, 18, 9, 1]],
)


def with_uncertainty(published: Pathogen) -> Pathogen:
    """The posterior of the 18 rows, moved so that its medians are the published 36-row fit."""
    draws = sample_posterior(fit_infection(LEVY_1983)).draws.copy()
    centre = np.array([getattr(published.curve, name) for name in PARAMETERS[: draws.shape[1]]])
    medians = np.median(draws, axis=0)
    draws[:, :T_MIN] *= (centre / medians)[:T_MIN]
    draws[:, T_MIN:] += (centre - medians)[T_MIN:]
    source = "The posterior of 18 of the experiment's 36 rows, centred on the published fit."
    uncertainty = Uncertainty(source=source, draws=thinned(draws))
    return Pathogen(**dict(published) | {"uncertainty": uncertainty})


if __name__ == "__main__":
    NORTHERN_LEAF_BLIGHT.write_text(pathogen_toml(with_uncertainty(load_pathogen())), "utf-8")
