"""From a fit to the pathogen file that the nightly run reads."""

import numpy as np
import tomli_w

from forecaster.models.aft import PARAMETERS, InfectionCurve
from forecaster.models.disease_file import DESCRIPTIVE, FORMAT
from forecaster.models.infection_interval import DRAWS_PER_CASE, WETNESS_CASES
from forecaster.models.pathogen import Disease, Pathogen, Uncertainty
from forecaster.training.infection.fit import InfectionFit
from forecaster.weather.arrays import Floats

DRAWS_KEPT = WETNESS_CASES * DRAWS_PER_CASE


def fitted_pathogen(disease: Disease, fit: InfectionFit, draws: Floats, source: str) -> Pathogen:
    """`draws` are (draw, parameter), and `source` says what experiment was fitted."""
    doubts = f" The data do not identify {', '.join(fit.unidentified)}." * bool(fit.unidentified)
    return Pathogen(
        **dict(disease),
        source=f"Fitted to {source} ({len(fit.data.n)} counts, NLL {fit.nll:.4f}).{doubts}",
        curve=_rounded(fit.parameters, 4),
        uncertainty=Uncertainty(source="Posterior draws of the same fit.", draws=thinned(draws)),
    )


def thinned(draws: Floats) -> tuple[InfectionCurve, ...]:
    """As many draws as the index's interval uses."""
    kept = np.linspace(0, len(draws) - 1, DRAWS_KEPT).astype(int)
    return tuple(_rounded(draw, 3) for draw in draws[kept])


def _rounded(parameters: Floats, decimals: int) -> InfectionCurve:
    values = parameters.round(decimals).tolist()
    return InfectionCurve(**dict(zip(PARAMETERS, values, strict=False)))


def pathogen_toml(pathogen: Pathogen) -> str:
    """The text of a pathogen file, with the tables that people edit above the draws."""
    content = pathogen.model_dump(exclude_none=True, exclude={"uncertainty", *DESCRIPTIVE})
    content |= pathogen.model_dump(include=DESCRIPTIVE, exclude_defaults=True)
    text = tomli_w.dumps({"format": FORMAT, **content})
    text += "\n" + tomli_w.dumps({"uncertainty": {"source": pathogen.uncertainty.source}})
    # One line a draw, however long: tomli_w would spread the longer ones over seven.
    draws = (draw.model_dump(exclude_defaults=True) for draw in pathogen.uncertainty.draws)
    rows = (", ".join(f"{name} = {value}" for name, value in draw.items()) for draw in draws)
    return text + "draws = [\n" + "".join(f"    {{ {row} }},\n" for row in rows) + "]\n"
